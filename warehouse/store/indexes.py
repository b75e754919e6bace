"""Indexes: folders that are made from the tables, named by their content, and never changed.

An index that grows with the store names *parts*: files that it shares with its successors.
"""

import os
import shutil
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from warehouse.store.files import checksum, sync_folder
from warehouse.store.snapshot import Snapshot

_PARTS, _LISTING = "parts", "parts.txt"


def index_path(root: Path, content: str) -> Path:
    return root / "indexes" / content


def part_path(root: Path, name: str) -> Path:
    return index_path(root, _PARTS) / name


def keep_index(folder: Path, write: Callable[[Path], None]) -> None:
    """Make it unless it is there. It appears whole or not at all."""
    if is_whole(folder):
        return
    with _draft(folder.parent) as draft:
        draft.mkdir()
        write(draft)
        for path in draft.iterdir():
            _sync_file(path)
        sync_folder(draft)
        if folder.is_dir():
            folder.rename(draft.with_name("incomplete"))
        draft.rename(folder)
    sync_folder(folder.parent)


def keep_part(root: Path, suffix: str, write: Callable[[Path], None]) -> str:
    """Returns its name, which holds its checksum and size. Safe in workers."""
    (folder := index_path(root, _PARTS)).mkdir(parents=True, exist_ok=True)
    with _draft(folder.parent) as draft:
        write(draft)
        _sync_file(draft)
        name = f"{checksum(draft)}-{draft.stat().st_size}{suffix}"
        draft.rename(folder / name)
    sync_folder(folder)
    return name


def name_parts(folder: Path, names: Iterable[str]) -> None:
    (folder / _LISTING).write_text("\n".join(names))


def parts_of(folder: Path) -> list[Path]:
    listing = folder / _LISTING
    names = listing.read_text(errors="replace").split() if listing.exists() else []
    return [folder.with_name(_PARTS) / name for name in names]


def is_whole(folder: Path) -> bool:
    return any(folder.glob("*")) and all(map(_has_its_size, parts_of(folder)))


def whole_parts(root: Path, suffix: str) -> list[Path]:
    """Oldest first."""
    paths = filter(_has_its_size, index_path(root, _PARTS).glob(f"*{suffix}"))
    return sorted(paths, key=lambda path: (path.stat().st_mtime_ns, path.name))


def damaged_parts(root: Path) -> list[Path]:
    paths = sorted(index_path(root, _PARTS).glob("*"))
    return [path for path in paths if not path.name.startswith(checksum(path))]


def delete_old_indexes(latest: Snapshot) -> list[int]:
    """Queries of earlier snapshots need none. Returns the sizes of the deleted files."""
    needed = {_PARTS, *(step.get("content") for step in latest.steps.values())}
    sizes, parts = [], set(index_path(latest.root, _PARTS).glob("*"))
    for folder in latest.root.glob("indexes/*/"):
        if folder.name in needed:
            parts -= set(parts_of(folder))
        else:
            sizes += [path.stat().st_size for path in folder.rglob("*") if path.is_file()]
            shutil.rmtree(folder)
    for path in parts:
        sizes.append(path.stat().st_size)
        path.unlink()
    return sizes


@contextmanager
def _draft(indexes: Path) -> Iterator[Path]:
    indexes.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(prefix="draft-", dir=indexes) as scratch:
        yield Path(scratch, "index")


def _sync_file(path: Path) -> None:
    with path.open("rb+") as stream:
        os.fsync(stream.fileno())


def _has_its_size(part: Path) -> bool:
    return part.is_file() and part.stem.endswith(f"-{part.stat().st_size}")
