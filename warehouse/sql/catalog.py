"""`catalog.duckdb`: the views, for clients outside this package. It is only a cache."""

import contextlib
import logging
import os
import sys
import uuid
from pathlib import Path

import duckdb

from warehouse.hashing import hash_values
from warehouse.sql.connection import OFFLINE, define_all
from warehouse.sql.definitions import all_names, file_views
from warehouse.store import Snapshot
from warehouse.store.snapshot import manifest_path

logger = logging.getLogger(__name__)


def renew_catalog(snapshot: Snapshot) -> None:
    """Replace the catalog, atomically, unless it already shows `snapshot` at this location."""
    catalog = snapshot.root / "catalog.duckdb"
    stamp_path = snapshot.root / "catalog.stamp"
    stamp = hash_values(
        str(snapshot.root), snapshot.number, snapshot.created_at, all_names(), file_views()
    )
    if snapshot.number == 0 or not os.access(snapshot.root, os.W_OK):
        return
    if catalog.exists() and stamp_path.exists() and stamp_path.read_text() == stamp:
        return
    import filelock

    draft = snapshot.root / "catalog-draft.duckdb"
    try:
        with filelock.FileLock(snapshot.root / "catalog.lock", timeout=10):
            if manifest_path(snapshot.root, snapshot.number + 1).exists():
                return  # the writer of that one renews it, and a catalog must never go back
            for leftover in (draft, draft.with_suffix(".duckdb.wal"), stamp_path):
                leftover.unlink(missing_ok=True)
            # The old storage version lets DuckDB 1.x clients, such as R's, open the file.
            config = OFFLINE | {"storage_compatibility_version": "v1.0.0"}
            with duckdb.connect(draft, config=config) as connection:
                define_all(connection, snapshot)
            # A second name for the file lets `vacuum` see whether a client still has it open.
            snapshots_open_in_clients(snapshot.root)
            (versions := snapshot.root / "catalogs").mkdir(exist_ok=True)
            os.link(draft, versions / f"{snapshot.number}-{uuid.uuid4().hex}")
            draft.replace(catalog)
            stamp_path.write_text(stamp)
    except (OSError, duckdb.Error) as error:
        logger.warning("%s is out of date and could not be renewed: %s", catalog, error)


def snapshots_open_in_clients(root: Path) -> set[int]:
    """Those whose catalog is current, or open in a client. The other catalogs are deleted."""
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
    try:
        with path.open("rb+") as stream:
            if sys.platform != "win32":
                import fcntl

                fcntl.lockf(stream, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except (BlockingIOError, PermissionError):
        return True
    return False
