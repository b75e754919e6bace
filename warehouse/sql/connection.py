"""In-memory DuckDB connections with views of one snapshot."""

import functools
import re
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import duckdb

from warehouse.errors import DamageError, QueryError
from warehouse.interrupts import stopping
from warehouse.sql import definitions
from warehouse.sql.annotations import SOURCE_VIEW, annotation_statements
from warehouse.sql.hints import with_hints
from warehouse.store import Snapshot
from warehouse.store.schema import Table
from warehouse.store.tables.annotations import ANNOTATION_COLUMNS
from warehouse.store.tables.sites import CANDIDATES

if TYPE_CHECKING:
    import polars as pl
    import pyarrow as pa

Parameters = Sequence[Any] | Mapping[str, Any] | None

# A query must never reach the network by way of an extension.
OFFLINE: dict[str, Any] = {"autoinstall_known_extensions": False}
FRUGAL_MEGABYTES = 700
FRUGAL_BYTES_PER_CANDIDATE = 90  # past that; the heaviest view is known to work in this much

_READS_CATALOG = re.compile(r"\b(show|describe|pragma|information_schema|duckdb_\w+)\b", re.I)


def define_all(connection: duckdb.DuckDBPyConnection, snapshot: Snapshot) -> None:
    define(connection, snapshot, definitions.with_inputs(definitions.all_names()))
    for statement in annotation_statements(connection, snapshot).values():
        connection.execute(statement)


def define(connection: duckdb.DuckDBPyConnection, snapshot: Snapshot, names: Iterable[str]) -> None:
    """Create or replace these views, with their comments."""
    statements = [
        statement
        for name in names
        for statement in (
            definitions.create_statement(snapshot, name),
            *definitions.comment_statements(snapshot, name),
        )
    ]
    connection.execute(";\n".join(["begin", *statements, "commit"]))


class Session:
    """A connection that creates each view when a query first names it, which starts faster."""

    def __init__(self, connection: duckdb.DuckDBPyConnection, snapshot: Snapshot) -> None:
        self.connection = connection
        self.snapshot = snapshot
        self._defined: set[str] = set()

    @functools.cached_property
    def annotations(self) -> dict[str, str]:
        """The names of the user's own tables, with the statements that create their views."""
        if self.snapshot.row_count(ANNOTATION_COLUMNS):
            self._define([ANNOTATION_COLUMNS.name])
        return annotation_statements(self.connection, self.snapshot)

    def names(self) -> list[str]:
        """Every table and view that a query can use."""
        return [*definitions.all_names(), *self.annotations]

    def explain(self, error: Exception) -> str:
        if f"{self.snapshot.root.as_posix()}/tables/" in str(error):
            return f"{str(error).splitlines()[0]}; {DamageError.ADVICE}"
        return with_hints(str(error), self.names)

    def execute(self, query: str, parameters: Parameters = None) -> duckdb.DuckDBPyRelation:
        """Run `query`. A statement that returns nothing gives a relation without rows."""
        if _READS_CATALOG.search(query):
            self._define(definitions.all_names(), with_comments=True)
            self._define_annotations(self.annotations)
        self._define(definitions.names_in(query))
        self._define_annotations(re.findall(r"\w+", query.lower()))
        try:
            result = self.connection.sql(query, params=parameters)
        except (duckdb.BinderException, duckdb.CatalogException):
            # Only `execute` shows the place of the error, and only a select is safe to repeat.
            statements = self.connection.extract_statements(query)
            if all(statement.type == duckdb.StatementType.SELECT for statement in statements):
                self.connection.execute(query, parameters)
            raise
        return self.connection.sql("select true as done limit 0") if result is None else result

    def rows(self, query: str, parameters: Parameters = None) -> list[tuple]:
        return self.execute(query, parameters).fetchall()

    def arrow(self, query: str, parameters: Parameters = None) -> "pa.Table":
        return self.execute(query, parameters).to_arrow_table()

    def frame(self, query: str, parameters: Parameters = None) -> "pl.DataFrame":
        import polars as pl

        # Selecting from the result numbers its repeated column names, which Polars refuses.
        rows: Any = self.execute(query, parameters)
        if len(set(rows.columns)) < len(rows.columns):
            rows = rows.query("_result", "from _result")
        return pl.DataFrame(rows.to_arrow_table())

    def materialize(self, *names: str) -> None:
        """Compute these views once, for a caller that is about to read them many times."""
        self._define(names)
        for name in names:
            self.connection.execute(f"create temp table {name} as from memory.main.{name}")

    @contextmanager
    def frugal(self) -> Iterator[None]:
        """Meanwhile, sort and join on disk what would take gigabytes: views of all candidates."""
        query = "select current_setting('threads')"
        [(threads,)] = self.connection.execute(query).fetchall()
        needed = FRUGAL_BYTES_PER_CANDIDATE * self.snapshot.row_count(CANDIDATES) // 10**6
        limit = max(needed, FRUGAL_MEGABYTES)
        # Each thread needs room of its own.
        self.connection.execute(f"set threads = {min(threads, 2)}; set memory_limit = '{limit}MB'")
        yield
        self.connection.execute(f"set threads = {threads}; reset memory_limit")

    def substitute(self, table: Table, rows: "pa.Table") -> None:
        """Let queries and views see `rows` in place of a stored table."""
        self.connection.register(table.name, rows)
        self._defined.add(table.name)

    def _define_annotations(self, words: Iterable[str]) -> None:
        for name in (self.annotations.keys() & set(words)) - self._defined:
            self._define([SOURCE_VIEW])
            self.connection.execute(self.annotations[name])
            self._defined.add(name)

    def _define(self, names: Iterable[str], *, with_comments: bool = False) -> None:
        for name in definitions.with_inputs(names):
            if name not in self._defined:
                self.connection.execute(definitions.create_statement(self.snapshot, name))
                self._defined.add(name)
            if with_comments and name not in definitions.macros():
                self.connection.execute(
                    ";".join(definitions.comment_statements(self.snapshot, name))
                )


@contextmanager
def connect(snapshot: Snapshot, *, threads: int | None = None) -> Iterator[Session]:
    """A session on `snapshot`. DuckDB's errors leave it as `QueryError`."""
    with tempfile.TemporaryDirectory(prefix="warehouse-") as spill:
        # A join with so many ids skips the row groups that hold none of them.
        config: dict = OFFLINE | {"temp_directory": spill, "dynamic_or_filter_threshold": 1000}
        if threads:
            config["threads"] = threads
        with duckdb.connect(config=config) as connection, stopping(connection.interrupt):
            # In a notebook without ipywidgets the bar is off, and setting that is an error.
            if connection.execute("select current_setting('enable_progress_bar')").fetchall()[0][0]:
                connection.execute("set enable_progress_bar = false")
            session = Session(connection, snapshot)
            try:
                yield session
            except duckdb.Error as error:
                raise QueryError(session.explain(error)) from error
