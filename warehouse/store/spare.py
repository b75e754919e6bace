"""A second copy of the latest manifest. It shows that the first is harmed, and can replace it.

Its name has its hash, which tells which of the two is right.
"""

import re
from contextlib import suppress
from pathlib import Path

from warehouse.basics.hashing import hash_bytes


def _spare_path(root: Path, number: int, manifest: bytes) -> Path:
    return root / "spare" / f"{number:08d}.{hash_bytes(manifest)}.json"


def keep_spare(root: Path, number: int, manifest: bytes) -> None:
    """The commit stands even if this fails, as on a full disk."""
    path = _spare_path(root, number, manifest)
    with suppress(OSError):
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(manifest)
        for older in set(path.parent.iterdir()) - {path}:
            older.unlink()


def read_spare(root: Path, number: int, *, unless: bytes | None = None) -> bytes | None:
    """Manifest `number`, if it has an intact spare and that is not the same as `unless`."""
    if unless is not None and _spare_path(root, number, unless).exists():
        return None
    for path in root.glob(f"spare/{number:08d}.*"):
        with suppress(OSError):
            if path == _spare_path(root, number, manifest := path.read_bytes()):
                return manifest
    return None


def last_commit(root: Path) -> int:
    """The latest snapshot that has left a trace outside `snapshots/`, or 0."""
    traces = (path.name for folder in ("spare", "catalogs") for path in root.glob(f"{folder}/*"))
    return max((int(m[1]) for name in traces if (m := re.match(r"(\d+)[.-]", name))), default=0)
