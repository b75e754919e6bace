"""Catalogs: the views, for outside clients. A folder keeps `catalog.duckdb` current."""

import contextlib
import fcntl
import json
import logging
import os
import uuid
from pathlib import Path
from typing import Any

from warehouse.basics.errors import InputError, StoreError, WarehouseError
from warehouse.basics.hashing import hash_bytes, hash_values
from warehouse.basics.lazy import lazily
from warehouse.basics.outputs import writing_to
from warehouse.sql.annotations import ANNOTATION_COLUMNS
from warehouse.sql.catalog_file import define_all, define_some, drafting, modes_open_here
from warehouse.sql.definitions import definitions
from warehouse.sql.own_views import Views, read_views
from warehouse.store import Snapshot
from warehouse.store.snapshot import FORMAT_VERSION, manifest_name
from warehouse.store.storage import Folder
from warehouse.store.storage.interface import SET_ASIDE

with lazily():
    import duckdb
    import filelock

logger = logging.getLogger(__name__)


def write_catalog(snapshot: Snapshot, path: Path) -> None:
    """One that reads the store where this machine has it, wherever the file is taken."""
    if path.is_relative_to(snapshot.storage.address):
        raise InputError(path, "it is inside the store, so a copy of that would read this one")
    if any(file.path.startswith("/") for file in snapshot.all_files()):
        raise StoreError(
            "that snapshot has an earlier format, which needs temporary files; use `export`"
        )
    draft = path.with_name(f".{uuid.uuid4().hex}.duckdb")
    try:
        with writing_to(path), drafting(path, draft):
            define_all(snapshot, read_views(snapshot.storage), draft)
    except duckdb.Error as error:
        raise InputError(path, str(error).replace(str(draft), str(path))) from error
    finally:
        draft.unlink(missing_ok=True)


def renew_catalog(snapshot: Snapshot) -> None:
    """Replace the catalog, atomically, unless it already shows `snapshot` at this location."""
    is_current = snapshot.number and snapshot.format_version == FORMAT_VERSION
    if not (is_current and isinstance(snapshot.storage, Folder)):
        return
    if not os.access(root := snapshot.storage.local, os.W_OK):
        return
    catalog, stamp_path = root / "catalog.duckdb", root / "catalog.json"
    try:
        views = read_views(snapshot.storage)
        stamp: dict[str, Any] = {
            "state": hash_values(snapshot.number, snapshot.created_at),
            "code": _code(snapshot, views),
        }
        if stamp.items() <= _read_stamp(stamp_path, catalog).items():
            return
        with filelock.FileLock(root / "catalog.lock", timeout=10):
            if (root / manifest_name(snapshot.number + 1)).exists():
                return  # the writer of that one renews it, and a catalog must never go back
            old = _read_stamp(stamp_path, catalog)
            stamp |= _replace(
                snapshot, views, catalog, old, is_patch=old.get("code") == stamp["code"]
            )
            stamp_path.write_text(json.dumps(stamp | {"file": _identity(catalog)}))
    except (OSError, duckdb.Error, WarehouseError) as error:
        cause = getattr(error, "cause", error)
        logger.warning("%s is out of date and could not be renewed: %s", catalog, cause)


def _replace(
    snapshot: Snapshot, views: Views, catalog: Path, old: dict[str, Any], *, is_patch: bool
) -> dict[str, Any]:
    """Making every view takes ten times as long as replacing the few that a commit changes."""
    root, draft = catalog.parent, catalog.with_name("catalog-draft.duckdb")
    made: dict[str, Any] = {
        name: hash_values(entry.source(snapshot))
        for name, entry in definitions(snapshot.schema).items()
        if callable(entry.source)
    }
    has_own = old.get("has_own", not old)
    with drafting(catalog, draft, is_fresh=not (is_patch or has_own)):
        if is_patch:
            define_some(snapshot, draft, [name for name in made if made[name] != old.get(name)])
        else:
            _set_aside_if_unreadable(draft)
            has_own = define_all(snapshot, views, draft, home=catalog)
        prune_catalogs(root)
        # A second name for the file lets `vacuum` see whether a client still has it open.
        (root / "catalogs").mkdir(exist_ok=True)
        os.link(draft, root / "catalogs" / f"{snapshot.number}-{uuid.uuid4().hex}")
    return made | {"has_own": has_own}


def _set_aside_if_unreadable(draft: Path) -> None:
    try:
        if draft.exists():
            duckdb.connect(draft, read_only=True).close()
    except duckdb.Error:
        (folder := draft.with_name(SET_ASIDE)).mkdir(exist_ok=True)
        kept = draft.rename(folder / f"catalog-{uuid.uuid4().hex}.duckdb")
        logger.warning("the catalog could not be read, and is made anew; the old one is %s", kept)


def _code(snapshot: Snapshot, views: Views) -> str:
    """Changes with the store's place, and with any view that is not made from its files."""
    texts = [
        (entry.name, entry.description, entry.meanings, callable(entry.source) or entry.source)
        for entry in definitions(snapshot.schema).values()
    ]
    own = {name: hash_bytes(text) for name, text in views.items()}
    return hash_values(
        snapshot.storage.address, texts, snapshot.fingerprint(ANNOTATION_COLUMNS), own
    )


def _identity(path: Path) -> str:
    status = path.stat()
    return f"{status.st_size} {status.st_mtime_ns}" + " and a log" * Path(f"{path}.wal").exists()


def _read_stamp(path: Path, catalog: Path) -> dict[str, Any]:
    """What the catalog was made from, unless something else has written to it since."""
    with contextlib.suppress(OSError, ValueError):
        stamp = json.loads(path.read_text())
        if stamp.get("file") == _identity(catalog):
            return stamp
    return {}


def prune_catalogs(root: Path) -> set[int]:
    """Delete the replaced catalogs that no client has open. Returns the snapshots of the rest."""
    numbers = set()
    for path in root.glob("catalogs/*"):
        with contextlib.suppress(FileNotFoundError):
            if path.stat().st_nlink > 1 or _is_open(path):
                numbers.add(int(path.name.partition("-")[0]))
            else:
                path.unlink()
    return numbers


def _is_open(path: Path) -> bool:
    """DuckDB holds a record lock on a database for as long as it has it open."""
    if modes_open_here(path):
        return True
    try:
        with path.open("rb+") as stream:
            fcntl.lockf(stream, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except (BlockingIOError, PermissionError):
        return True
    return False
