"""`log`: the store's history, from its manifests."""

from collections.abc import Iterator

import polars as pl

from warehouse.store import Snapshot, Store
from warehouse.upkeep.releases import is_midway, releases_among


def history(store: Store) -> pl.DataFrame:
    texts = ("created_at", "command", "changes", "release")
    schema = {"snapshot": pl.Int64} | dict.fromkeys(texts, pl.String)
    return pl.DataFrame(list(_entries(store)), schema, orient="row").reverse()


def _entries(store: Store) -> Iterator[tuple]:
    """Oldest first. A release is one entry, however many snapshots its syncs made."""
    previous, releases = Snapshot(store.storage), releases_among(store.history())
    for snapshot in store.history():
        if is_midway(snapshot, releases):
            continue
        release = releases.get(snapshot.number)
        since = release.since if release else snapshot.number - 1
        changes = _changes(previous, snapshot) if previous.number >= since else None
        yield (
            snapshot.number,
            snapshot.created_at,
            snapshot.operation,
            changes,
            release and release.name,
        )
        previous = snapshot


def _changes(old: Snapshot, new: Snapshot) -> str:
    if new.operation == "vacuum":
        return "files compacted"
    changes = []
    for table in new.schema.tables:
        known = {file.path for file in old.files(table)}
        added = sum(file.live_rows for file in new.files(table) if file.path not in known)
        removed = old.row_count(table) + added - new.row_count(table)
        if added or removed:
            counts = f" +{added:,}" * bool(added) + f" -{removed:,}" * bool(removed)
            changes.append(table.name + counts)
    return "; ".join(changes) or ("settings" if old.settings != new.settings else "no rows")
