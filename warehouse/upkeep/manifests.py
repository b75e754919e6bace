"""The first half of `repair`: give the store a latest manifest that can be read."""

import uuid
from collections.abc import Iterator
from pathlib import Path

from warehouse.basics.errors import DamageError
from warehouse.store import Snapshot, Store
from warehouse.store.snapshot import manifest_path
from warehouse.store.spare import last_commit, read_spare
from warehouse.store.writer import publish
from warehouse.upkeep.losses import Loss


def mend_manifests(store: Store) -> Iterator[Loss]:
    """The caller holds the write lock."""
    root, numbers = store.root, store.snapshot_numbers()
    last = max([last_commit(root), *numbers])
    unreadable = damaged_manifests(store)
    readable = [number for number in numbers if number not in unreadable]
    for number in unreadable:
        if number != last:
            _set_aside(root, manifest_path(root, number))
            yield Loss("snapshots", f"snapshot {number}", "its manifest is damaged", "")
    if last in readable or last == 0:
        return
    if spare := read_spare(root, last):
        _set_aside(root, manifest_path(root, last))
        publish(Snapshot.parse(root, spare, manifest_path(root, last)))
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


def damaged_manifests(store: Store) -> list[int]:
    damaged = []
    for number in store.snapshot_numbers():
        try:
            Snapshot.load(store.root, number)
        except FileNotFoundError:
            continue  # `vacuum` has just removed it
        except DamageError:
            damaged.append(number)
    return damaged


def _set_aside(root: Path, path: Path) -> None:
    target = root / "set-aside" / path.relative_to(root)
    if path.exists():
        target.parent.mkdir(parents=True, exist_ok=True)
        path.rename(target.with_stem(uuid.uuid4().hex) if target.exists() else target)
