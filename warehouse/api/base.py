"""What every part of the API shares: the store, and how it is read and written."""

import logging
import os
from contextlib import AbstractContextManager
from pathlib import Path

from warehouse.store import Snapshot, Store, Writer

PathLike = str | os.PathLike[str]

logger = logging.getLogger(__name__)


class Base:
    def __init__(self, store: PathLike | None = None, *, jobs: int | None = None) -> None:
        self.store = Store(Path(store or os.environ.get("WAREHOUSE_STORE") or "warehouse-store"))
        self.jobs = jobs

    def __repr__(self) -> str:
        return f"Warehouse({str(self.store.root)!r})"

    def _snapshot(self, number: int | None = None) -> Snapshot:
        from warehouse.sql import renew_catalog

        latest = self.store.snapshot()
        if latest.number == 0:
            logger.warning("nothing is stored in %s yet", self.store.root)
        renew_catalog(latest)
        return latest if number is None else self.store.snapshot(number)

    def _writing(self, operation: str) -> AbstractContextManager[Writer]:
        from warehouse.sql import renew_catalog

        renew_catalog(self.store.snapshot())
        return self.store.writing(operation, on_commit=renew_catalog)
