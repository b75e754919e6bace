"""A second copy of the latest manifest. It shows that the first is harmed, and can replace it.

Its name has its hash, which tells which of the two is right.
"""

import re
from contextlib import suppress

from warehouse.basics.errors import StoreError
from warehouse.basics.hashing import hash_bytes
from warehouse.store.storage import Storage


def _spare_name(number: int, manifest: bytes) -> str:
    return f"spare/{number:08d}.{hash_bytes(manifest)}.json"


def keep_spare(storage: Storage, number: int, manifest: bytes) -> None:
    """The commit stands even if this fails, as on a full disk."""
    name = _spare_name(number, manifest)
    with suppress(OSError, StoreError):
        storage.write(name, manifest)
        storage.delete(storage.listing("spare").keys() - {name})


def read_spare(storage: Storage, number: int, *, unless: bytes | None = None) -> bytes | None:
    """Manifest `number`, if it has an intact spare and that is not the same as `unless`."""
    names = [name for name in storage.listing("spare") if name.startswith(f"spare/{number:08d}.")]
    if unless is not None and _spare_name(number, unless) in names:
        return None
    for name in names:
        with suppress(OSError):
            if name == _spare_name(number, manifest := storage.read(name)):
                return manifest
    return None


def last_commit(storage: Storage) -> int:
    """The latest snapshot that has left a trace outside `snapshots/`, or 0."""
    traces = (name for folder in ("spare", "catalogs") for name in storage.listing(folder))
    return max((int(m[1]) for name in traces if (m := re.match(r"\w+/(\d+)[.-]", name))), default=0)
