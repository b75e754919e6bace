"""`log`: the store's history, from its manifests."""

from collections.abc import Iterator

import polars as pl

from warehouse.store import Snapshot, Store


def history(store: Store) -> pl.DataFrame:
    schema = {"snapshot": pl.Int64} | dict.fromkeys(("created_at", "command", "changes"), pl.String)
    return pl.DataFrame(list(_entries(store)), schema, orient="row").reverse()


def _entries(store: Store) -> Iterator[tuple[int, str | None, str | None, str | None]]:
    """Each snapshot's number, time, command and changes in rows, oldest first."""
    previous = Snapshot(store.storage)
    for snapshot in store.history():
        changes = _changes(previous, snapshot) if previous.number == snapshot.number - 1 else None
        yield snapshot.number, snapshot.created_at, snapshot.operation, changes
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
