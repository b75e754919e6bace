"""What every part of the API shares: the store, and how it is read and written."""

import logging
import os
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from warehouse.errors import WarehouseError
from warehouse.store import Snapshot, Store, Writer
from warehouse.store.tables import TABLES

PathLike = str | os.PathLike[str]
Paths = PathLike | Iterable[PathLike]
Names = str | Iterable[str]

logger = logging.getLogger(__name__)


def listed(arguments: Iterable[Any]) -> list[Any]:
    """The paths or names among `arguments`, each of which may also be a list or a series."""
    found: list[Any] = []
    for argument in arguments:
        is_one = isinstance(argument, str | os.PathLike) or not isinstance(argument, Iterable)
        found.extend([argument] if is_one else argument)
    for wrong in (item for item in found if not isinstance(item, str | os.PathLike)):
        raise WarehouseError(f"expected a path or a name, or a list of them, not {wrong!r}")
    return found


class Base:
    def __init__(
        self,
        store: PathLike | None = None,
        *,
        jobs: int | None = None,
        scheduler: str | None = None,
    ) -> None:
        self.store = Store(Path(store or os.environ.get("WAREHOUSE_STORE") or "warehouse-store"))
        self.jobs = jobs
        self.scheduler = scheduler

    def __repr__(self) -> str:
        return f"Warehouse({str(self.store.root)!r})"

    def _snapshot(self, number: int | None = None) -> Snapshot:
        from warehouse.sql import renew_catalog

        latest = self.store.snapshot()
        if latest.number == 0:
            logger.warning("nothing is stored in %s yet", self.store.root)
        renew_catalog(latest)
        return latest if number is None else self.store.snapshot(number)

    @contextmanager
    def _writing(self, operation: str) -> Iterator[Writer]:
        from warehouse.sql import renew_catalog

        latest = self.store.snapshot()
        latest.require_sound(latest.all_files(), is_thorough=False)
        renew_catalog(latest)
        del latest  # its lease would keep `vacuum` from it
        with self.store.writing(operation, on_commit=renew_catalog) as writer, ExitStack() as stack:
            if self.scheduler:
                from warehouse.cluster import on_cluster

                stack.enter_context(on_cluster(self.scheduler, self.store.root))
            before = writer.snapshot
            yield writer
        count_removed(before, writer.snapshot)


def count_removed(before: Snapshot, after: Snapshot) -> None:
    fewer = {name: before.row_count(t) - after.row_count(t) for name, t in TABLES.items()}
    if counts := [f"{name} {count:,}" for name, count in fewer.items() if count > 0]:
        logger.info("Rows fewer than in snapshot %d: %s", before.number, "; ".join(counts))
