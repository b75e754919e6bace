"""The first half of `repair`: give the store a latest manifest that can be read."""

import uuid
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from warehouse.errors import DamageError
from warehouse.store import Snapshot, Store
from warehouse.store.snapshot import manifest_path
from warehouse.store.spare import last_commit, spare_path
from warehouse.store.writer import publish


class Loss(NamedTuple):
    """A row of what `repair` prints."""

    table: str
    lost: str
    cause: str
    remedy: str


def mend_manifests(store: Store) -> Iterator[Loss]:
    """The caller holds the write lock."""
    root, numbers = store.root, store.snapshot_numbers()
    last = max([last_commit(root), *numbers])
    unreadable = [number for number in numbers if not _is_readable(store, number)]
    readable = [number for number in numbers if number not in unreadable]
    for number in unreadable:
        if number != last:
            _set_aside(root, manifest_path(root, number))
            yield Loss("snapshots", f"snapshot {number}", "its manifest is damaged", "")
    if last in readable or last == 0:
        return
    with suppress(OSError, DamageError):
        spare = Snapshot.parse(root, spare_path(root, last).read_bytes(), spare_path(root, last))
        _set_aside(root, manifest_path(root, last))
        publish(spare)
        yield Loss("snapshots", "nothing", f"manifest {last} was restored from its spare copy", "")
        return
    earlier = store.snapshot(max(readable, default=0))
    # `vacuum` would delete the files of the lost snapshot, which may be all that is left of them.
    listed = {path for number in readable for path in store.snapshot(number).paths()}
    for path in set(root.glob("tables/*/*.parquet")) - listed:
        _set_aside(root, path)
    publish(earlier.succeeded("repair", number=last + 1))
    _set_aside(root, manifest_path(root, last))
    yield Loss(
        "snapshots",
        f"all changes after snapshot {earlier.number}",
        f"manifest {last} is lost; its files are in {root / 'set-aside'}",
        "run the commands since then again",
    )


def _is_readable(store: Store, number: int) -> bool:
    try:
        store.snapshot(number)
    except DamageError:
        return False
    return True


def _set_aside(root: Path, path: Path) -> None:
    target = root / "set-aside" / path.relative_to(root)
    if path.exists():
        target.parent.mkdir(parents=True, exist_ok=True)
        path.rename(target.with_stem(uuid.uuid4().hex) if target.exists() else target)
