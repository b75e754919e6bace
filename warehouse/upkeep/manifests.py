"""The first half of `repair`: give the store a latest manifest that can be read."""

import uuid
from collections.abc import Iterable, Iterator
from contextlib import suppress

from warehouse.basics.errors import DamageError
from warehouse.store import Snapshot, Storage, Store
from warehouse.store.files import TABLES
from warehouse.store.snapshot import manifest_name
from warehouse.store.spare import last_commit, read_spare
from warehouse.store.storage.interface import SET_ASIDE
from warehouse.store.writer import publish
from warehouse.upkeep.losses import Loss


def mend_manifests(store: Store) -> Iterator[Loss]:
    """The caller holds the write lock."""
    storage, numbers = store.storage, store.snapshot_numbers()
    last = max([last_commit(storage), *numbers])
    unreadable = damaged_manifests(store)
    readable = [number for number in numbers if number not in unreadable]
    for number in unreadable:
        if number != last:
            _set_aside(storage, [manifest_name(number)])
            yield Loss("snapshots", f"snapshot {number}", "its manifest is damaged", "")
    if last in readable or last == 0:
        return
    if spare := read_spare(storage, last):
        _set_aside(storage, [manifest_name(last)])
        publish(Snapshot.parse(storage, spare, last))
        yield Loss("snapshots", "nothing", f"manifest {last} was restored from its spare copy", "")
        return
    earlier = store.snapshot(max(readable, default=0))
    # `vacuum` would delete the files of the lost snapshot, which may be all that is left of them.
    listed = {path for number in readable for path in store.snapshot(number).paths()}
    _set_aside(storage, storage.listing(TABLES).keys() - listed)
    publish(earlier.succeeded("repair", number=last + 1))
    _set_aside(storage, [manifest_name(last)])
    yield Loss(
        "snapshots",
        f"all changes after snapshot {earlier.number}",
        f"manifest {last} is lost; its files are in {storage.locate(SET_ASIDE)}",
        "run the commands since then again",
    )


def damaged_manifests(store: Store) -> list[int]:
    damaged = []
    for number in store.snapshot_numbers():
        try:
            Snapshot.load(store.storage, number, is_leased=False)
        except FileNotFoundError:
            continue  # `vacuum` has just removed it
        except DamageError:
            damaged.append(number)
    return damaged


def _set_aside(storage: Storage, names: Iterable[str]) -> None:
    taken = storage.listing(SET_ASIDE)
    for name in names:
        target = f"{SET_ASIDE}/{name}"
        with suppress(FileNotFoundError):
            storage.move(name, target + f".{uuid.uuid4().hex}" * (target in taken))
