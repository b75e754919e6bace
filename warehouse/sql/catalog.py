"""`catalog.duckdb`: the views, for clients outside this package. It is only a cache."""

import contextlib
import fcntl
import json
import logging
import os
import shutil
import uuid
from pathlib import Path

from warehouse.basics.hashing import hash_values
from warehouse.basics.lazy import lazily
from warehouse.sql.annotations import ANNOTATION_COLUMNS
from warehouse.sql.connection import OFFLINE, Session
from warehouse.sql.definitions import definitions
from warehouse.store import Snapshot
from warehouse.store.snapshot import FORMAT_VERSION, manifest_name
from warehouse.store.storage import Folder

with lazily():
    import duckdb
    import filelock

logger = logging.getLogger(__name__)


def renew_catalog(snapshot: Snapshot) -> None:
    """Replace the catalog, atomically, unless it already shows `snapshot` at this location."""
    if not isinstance(snapshot.storage, Folder):
        return
    root = snapshot.storage.local
    catalog, stamp_path = root / "catalog.duckdb", root / "catalog.json"
    is_current = snapshot.number and snapshot.format_version == FORMAT_VERSION
    if not is_current or not os.access(root, os.W_OK):
        return
    stamp = {
        "state": hash_values(str(root), snapshot.number, snapshot.created_at),
        "code": _code(snapshot),
    }
    if stamp.items() <= _read_stamp(stamp_path, catalog).items():
        return
    try:
        with filelock.FileLock(root / "catalog.lock", timeout=10):
            if (root / manifest_name(snapshot.number + 1)).exists():
                return  # the writer of that one renews it, and a catalog must never go back
            old = _read_stamp(stamp_path, catalog)
            for name, entry in definitions(snapshot.schema).items():
                if callable(entry.source):
                    stamp[name] = hash_values(entry.source(snapshot))
            stamp_path.unlink(missing_ok=True)
            changed = [name for name in stamp if name != "state" and stamp[name] != old.get(name)]
            draft = _write_draft(snapshot, catalog, changed)
            prune_catalogs(root)
            # A second name for the file lets `vacuum` see whether a client still has it open.
            (root / "catalogs").mkdir(exist_ok=True)
            os.link(draft, root / "catalogs" / f"{snapshot.number}-{uuid.uuid4().hex}")
            draft.replace(catalog)
            stamp_path.write_text(json.dumps(stamp | {"file": _identity(catalog)}))
    except (OSError, duckdb.Error) as error:
        logger.warning("%s is out of date and could not be renewed: %s", catalog, error)


def _code(snapshot: Snapshot) -> str:
    """Changes with any view that is not made from the snapshot's files, or with an annotation's."""
    texts = [
        (entry.name, entry.description, entry.meanings, callable(entry.source) or entry.source)
        for entry in definitions(snapshot.schema).values()
    ]
    return hash_values(texts, snapshot.fingerprint(ANNOTATION_COLUMNS))


def _identity(path: Path) -> str:
    status = path.stat()
    return f"{status.st_size} {status.st_mtime_ns}"


def _read_stamp(path: Path, catalog: Path) -> dict[str, str]:
    """What the catalog was made from, unless something else has written to it since."""
    with contextlib.suppress(OSError, ValueError):
        stamp = json.loads(path.read_text())
        if stamp.get("file") == _identity(catalog):
            return stamp
    return {}


def _write_draft(snapshot: Snapshot, catalog: Path, changed: list[str]) -> Path:
    """Making every view takes ten times as long as replacing the few that a commit changes."""
    draft = catalog.with_name("catalog-draft.duckdb")
    for leftover in (draft, draft.with_suffix(".duckdb.wal")):
        leftover.unlink(missing_ok=True)
    is_patch = "code" not in changed and not _is_open_here(catalog)
    if is_patch:
        shutil.copyfile(catalog, draft)
    # The old storage version lets DuckDB 1.x clients, such as R's, open the file.
    config: dict = OFFLINE | {"storage_compatibility_version": "v1.0.0", "threads": 1}
    with duckdb.connect(draft, config=config) as connection:
        session = Session(connection.begin(), snapshot)
        if is_patch:
            session.define(changed, with_comments=True)
        else:
            session.define_all()
        connection.commit()
    return draft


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
    if _is_open_here(path):
        return True
    try:
        with path.open("rb+") as stream:
            fcntl.lockf(stream, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except (BlockingIOError, PermissionError):
        return True
    return False


def _is_open_here(path: Path) -> bool:
    """A process cannot see its own record locks, and ends them by closing the file just once."""
    status = path.stat()
    for descriptor in Path("/dev/fd").glob("*"):
        with contextlib.suppress(OSError):
            if os.path.samestat(status, os.fstat(int(descriptor.name))):
                return True
    return False
