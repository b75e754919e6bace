"""A second copy of the latest manifest. It shows that the first is lost, and can replace it."""

import re
from contextlib import suppress
from pathlib import Path


def spare_path(root: Path, number: int) -> Path:
    return root / "spare" / f"{number:08d}.json"


def keep_spare(root: Path, number: int, manifest: str) -> None:
    """The commit stands even if this fails, as on a full disk."""
    path = spare_path(root, number)
    with suppress(OSError):
        path.parent.mkdir(exist_ok=True)
        path.write_text(manifest, encoding="utf-8")
        for older in set(path.parent.iterdir()) - {path}:
            older.unlink()


def last_commit(root: Path) -> int:
    """The latest snapshot that has left a trace outside `snapshots/`, or 0."""
    traces = (path.name for folder in ("spare", "catalogs") for path in root.glob(f"{folder}/*"))
    return max((int(m[1]) for name in traces if (m := re.match(r"(\d+)[.-]", name))), default=0)
