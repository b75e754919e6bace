"""How a command gets at a store: in today's format, with a current catalog."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from warehouse.basics.errors import StoreError
from warehouse.basics.lazy import lazily
from warehouse.sql import Session, catalog
from warehouse.sql.connection import Parameters
from warehouse.sql.engine import sharing_an_engine
from warehouse.store import Snapshot, Store, Writer
from warehouse.store.snapshot import FORMAT_VERSION
from warehouse.store.spare import last_commit
from warehouse.upkeep.releases import When, number_of
from warehouse.upkeep.unbuilt import warn_of_unbuilt

with lazily():
    import duckdb

    from warehouse.sql import statements
    from warehouse.upkeep import migration

logger = logging.getLogger(__name__)


def reading(store: Store, when: When | None = None) -> Snapshot:
    """That snapshot, or else the latest."""
    snapshot = store.snapshot(number := number_of(store, when))
    is_latest = number is None and snapshot.format_version == FORMAT_VERSION
    if snapshot.format_version < FORMAT_VERSION:
        snapshot = migration.readable(store, number)
    _opened(snapshot if is_latest else store.snapshot())
    return snapshot


def run_query(
    store: Store, session: Session, text: str, parameters: Parameters = None
) -> "duckdb.DuckDBPyRelation":
    """A user's statements."""
    views = dict(session.own.texts)
    warn_of_unbuilt(session, text)
    rows = statements.run(session, text, parameters)
    if session.own.texts != views:
        catalog.renew_catalog(store.snapshot(is_leased=False))
    return rows


def searchable(snapshot: Snapshot) -> Snapshot:
    """For commands that read templates, but leave the store's format alone."""
    return migration.searchable(snapshot) if snapshot.format_version < FORMAT_VERSION else snapshot


def open_latest(store: Store) -> Snapshot:
    """As it is, in whatever format."""
    return _opened(store.snapshot())


def _opened(latest: Snapshot) -> Snapshot:
    if latest.number == 0:
        logger.warning("nothing is stored in %s yet", latest.storage)
    catalog.renew_catalog(latest)
    return latest


@contextmanager
def writing(store: Store, operation: str) -> Iterator[Writer]:
    if store.snapshot(is_leased=False).format_version < FORMAT_VERSION:
        migration.migrate_store(store)
    with store.writing(operation, on_commit=catalog.renew_catalog) as writer, sharing_an_engine():
        before = writer.snapshot
        before.require_sound(before.all_files(), is_thorough=False)
        catalog.renew_catalog(before)
        yield writer
    count_removed(before, writer.snapshot)


def require_store(store: Store) -> None:
    if not (store.snapshot_numbers() or last_commit(store.storage)):
        raise StoreError(f"nothing is stored in {store.storage}")


def count_removed(before: Snapshot, after: Snapshot) -> None:
    fewer = {t.name: before.row_count(t) - after.row_count(t) for t in after.schema.tables}
    if counts := [f"{name} {count:,}" for name, count in fewer.items() if count > 0]:
        logger.info("Rows fewer than in snapshot %d: %s", before.number, "; ".join(counts))
