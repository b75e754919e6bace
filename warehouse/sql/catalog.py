"""`catalog.duckdb`: the views, for clients outside this package. It is only a cache."""

import logging
import os

import duckdb

from warehouse.hashing import hash_values
from warehouse.sql.connection import OFFLINE, define_all
from warehouse.sql.definitions import all_names, file_views, macros
from warehouse.store import Snapshot

logger = logging.getLogger(__name__)


def renew_catalog(snapshot: Snapshot) -> None:
    """Replace the catalog, atomically, unless it already shows `snapshot` at this location."""
    catalog = snapshot.root / "catalog.duckdb"
    stamp_path = snapshot.root / "catalog.stamp"
    stamp = hash_values(
        str(snapshot.root),
        snapshot.number,
        snapshot.created_at,
        all_names(),
        file_views(),
        macros(),
    )
    if snapshot.number == 0 or not os.access(snapshot.root, os.W_OK):
        return
    if catalog.exists() and stamp_path.exists() and stamp_path.read_text() == stamp:
        return
    import filelock

    draft = snapshot.root / "catalog-draft.duckdb"
    try:
        with filelock.FileLock(snapshot.root / "catalog.lock", timeout=10):
            for leftover in (draft, draft.with_suffix(".duckdb.wal"), stamp_path):
                leftover.unlink(missing_ok=True)
            # The old storage version lets DuckDB 1.x clients, such as R's, open the file.
            config = OFFLINE | {"storage_compatibility_version": "v1.0.0"}
            with duckdb.connect(draft, config=config) as connection:
                define_all(connection, snapshot)
            draft.replace(catalog)
            stamp_path.write_text(stamp)
    except (OSError, duckdb.IOException) as error:
        logger.warning("%s is out of date and could not be renewed: %s", catalog, error)
