"""`verify`: check a snapshot's files and rows against the tables' declarations."""

from collections.abc import Iterator

import duckdb
import polars as pl

from warehouse.basics.errors import BatchError, DamageError, StoreError
from warehouse.basics.progress import track
from warehouse.sql import Session, connect
from warehouse.sql.text import identifier
from warehouse.store import DataFile, Snapshot, Store, Table
from warehouse.store.indexes import damaged_parts
from warehouse.store.snapshot import FORMAT_VERSION
from warehouse.upkeep.access import open_latest, reading, require_store
from warehouse.upkeep.manifests import damaged_manifests

KEYS_PER_CHECK = 20_000_000  # rows whose keys are held in memory at a time


def verify(store: Store, number: int | None) -> pl.DataFrame:
    require_store(store)
    open_latest(store)
    found = _check_tables(store, store.snapshot(number))
    found += [("snapshots", 1, 0, f"manifest {n} is damaged") for n in damaged_manifests(store)]
    found += [
        ("indexes", 1, 0, f"{part.name}: its checksum differs")
        for part in damaged_parts(store.storage)
    ]
    schema = {"table": pl.String, "files": pl.Int64, "rows": pl.Int64, "problem": pl.String}
    rows = pl.DataFrame(found, schema, orient="row")
    if failures := [StoreError(f"{name}: {problem}") for name, _, _, problem in found if problem]:
        raise BatchError(failures, f"{store.storage} is damaged; {DamageError.ADVICE}", rows)
    return rows


def _check_tables(store: Store, snapshot: Snapshot) -> list[tuple[str, int, int, str | None]]:
    """Each table's name, files and rows, and what is wrong with it, if anything."""
    tables = [table for table in snapshot.schema.tables if snapshot.files(table)]
    problems: dict[Table, list[str]] = {table: [] for table in tables}
    for table, file, cause in damaged_files(snapshot):
        problems[table].append(f"{file.path}: {cause}")
    unreadable = {table for table in tables if problems[table]}
    readable = [table for table in tables if table not in unreadable]
    is_old = snapshot.format_version < FORMAT_VERSION  # the declarations hold once it is migrated
    readable = [] if is_old and unreadable else readable
    with connect(reading(store, snapshot.number) if is_old and readable else snapshot) as session:
        for table in track(readable, "Checking rows", len(readable)):
            try:
                problems[table] += _row_problems(session, table, unreadable)
            except duckdb.Error as error:
                if session.has_failed_to_fetch():
                    raise
                problems[table].append(f"cannot be read: {str(error).splitlines()[0]}")
    return [
        (
            table.name,
            len(snapshot.files(table)),
            snapshot.row_count(table),
            "; ".join(found) or None,
        )
        for table, found in problems.items()
    ]


def damaged_files(snapshot: Snapshot) -> Iterator[tuple[Table, DataFile, str]]:
    tables = {file: table for table in snapshot.schema.tables for file in snapshot.files(table)}
    files = track(tables, "Checking files", len(tables))
    for file, cause in snapshot.damaged(files, is_thorough=True):
        yield tables[file], file, cause


def _row_problems(session: Session, table: Table, unreadable: set[Table]) -> Iterator[str]:
    def count(query: str) -> int:
        return session.rows(f"select count(*) from {query}")[0][0]

    name, key = table.sql_name, [identifier(column) for column in table.key]
    view = session.execute(f"from {name}")  # `describe` would open the other tables' files too
    described = [(c, str(kind).lower()) for c, kind in zip(view.columns, view.types, strict=True)]
    if described != [(column.name, column.type) for column in table.columns]:
        yield "its columns are not the declared ones"
        return
    rows = count(name)
    if rows != session.snapshot.row_count(table):
        yield f"{rows:,} rows, but the manifest says {session.snapshot.row_count(table):,}"
    if missing := count(f"{name} where {' or '.join(f'{column} is null' for column in key)}"):
        yield f"{missing:,} rows have no key"
    parts = rows // KEYS_PER_CHECK + 1
    twice = f"group by {', '.join(key)} having count(*) > 1"
    groups = f"(select 1 from {name} where hash({key[0]}) % {parts} = {{}} {twice})"
    if repeated := sum(count(groups.format(part)) for part in range(parts)):
        yield f"{repeated:,} keys are repeated"
    for parent in (parent for parent in table.references if parent not in unreadable):
        columns = ", ".join(map(identifier, parent.key))
        if orphans := count(f"{name} anti join {parent.sql_name} using ({columns})"):
            yield f"{orphans:,} rows have no row in {parent.name}"
