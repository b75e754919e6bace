"""Indexes: folders that are made from the tables, named by their content, and never changed."""

import os
import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path

from warehouse.store.files import sync_folder
from warehouse.store.snapshot import Snapshot


def index_path(root: Path, content: str) -> Path:
    return root / "indexes" / content


def keep_index(folder: Path, write: Callable[[Path], None]) -> None:
    """Make it unless it is there. It appears whole or not at all."""
    if folder.is_dir():
        return
    folder.parent.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(prefix="draft-", dir=folder.parent) as scratch:
        (draft := Path(scratch, "index")).mkdir()
        write(draft)
        for path in draft.iterdir():
            with path.open("rb+") as stream:
                os.fsync(stream.fileno())
        sync_folder(draft)
        draft.rename(folder)
    sync_folder(folder.parent)


def delete_old_indexes(latest: Snapshot) -> list[int]:
    """Queries of earlier snapshots need none. Returns the sizes of the deleted files."""
    needed = {step.get("content") for step in latest.steps.values()}
    sizes = []
    for folder in latest.root.glob("indexes/*/"):
        if folder.name not in needed:
            sizes += [path.stat().st_size for path in folder.rglob("*") if path.is_file()]
            shutil.rmtree(folder)
    return sizes
