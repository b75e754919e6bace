"""In-memory DuckDB connections with views of one snapshot."""

from __future__ import annotations

import difflib
import functools
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from warehouse.basics.errors import DamageError, QueryError, WarehouseError
from warehouse.basics.interrupts import stopping
from warehouse.basics.lazy import lazily
from warehouse.sql.annotations import ANNOTATION_COLUMNS, SOURCE_VIEW, annotation_statement
from warehouse.sql.definitions import INTERNAL, definitions, names_in, with_inputs
from warehouse.sql.engine import empty_database, own_engine
from warehouse.sql.own_views import OwnViews, Views, words_of
from warehouse.store import Snapshot
from warehouse.store.storage import Folder

with lazily():
    import duckdb
    import polars as pl
    import pyarrow as pa

    from warehouse.sql import bucket_files

Parameters = Sequence[Any] | Mapping[str, Any] | None

FRUGAL_MEGABYTES = 700
FRUGAL_BYTES_PER_ROW = 90  # past that; the heaviest view is known to work in this much

_READS_CATALOG = re.compile(r"\b(show|describe|pragma|information_schema|duckdb_\w+)\b", re.I)
_NO_TABLE = re.compile(r'Table with name "?([^\n]+?)"? does not exist!(\nDid you mean [^\n]*)?')
_NO_COLUMN = re.compile(r'Referenced column "([^\n"]+)" [^\n]*(\nCandidate bindings[^\n]*)?')


class Session:
    """A connection that creates each view when a query first names it, which starts faster."""

    def __init__(
        self,
        connection: duckdb.DuckDBPyConnection,
        snapshot: Snapshot,
        own_views: Views | None = None,
        guard: str | None = None,  # a view of one true value, which each table then reads
    ) -> None:
        self.own, self._guard = OwnViews(self, own_views or {}), guard
        self.connection = connection
        self.snapshot = snapshot
        self.definitions = definitions(snapshot.schema)
        self._defined: set[str] = set()
        self._stand_ins: set[str] = set()
        self._has_comments = False
        self.bucket_files = None
        if not isinstance(snapshot.storage, Folder):
            self.bucket_files = bucket_files.register(connection, snapshot)
        connection.execute(f"create schema if not exists {INTERNAL[:-1]}")

    @functools.cached_property
    def annotations(self) -> dict[str, str]:
        """The names of the user's own tables, with the statements that create their views."""
        if not self.snapshot.row_count(ANNOTATION_COLUMNS):
            return {}
        self.define([ANNOTATION_COLUMNS.name])
        query = "select name, list(c order by position) from annotation_columns as c group by name"
        return {
            name: annotation_statement(name, columns)
            for name, columns in sorted(self.connection.sql(query).fetchall())
            if name not in self.definitions  # a later version may bring a view of that name
        }

    def names(self) -> list[str]:
        """Every public table and view."""
        public = (name for name, entry in self.definitions.items() if entry.is_public_view)
        return list(dict.fromkeys([*public, *self.annotations, *self.own.texts]))

    def resolve(self, name: str) -> str:
        """The public table or view that a user's `name` means."""
        if name.lower() not in self.names():
            raise WarehouseError(self._no_such_table(name))
        return name.lower()

    def with_inputs(self, names: Iterable[str]) -> list[str]:
        return with_inputs(self.connection, self.definitions, names)

    def read_by(self, query: str) -> list[str]:
        """All that `query` may read, however indirectly."""
        words = words_of(query)
        words = words.union(*self.own.named_by(words).values())
        return self.with_inputs(names_in(self.definitions, words))

    def explain(self, error: Exception) -> str:
        """DuckDB's message. Its own guess at a table knows only the views that were made so far."""
        message = str(error)
        if self.bucket_files and self.bucket_files.failure:
            return self.bucket_files.take_failure()
        if self.snapshot.storage.locate("tables/") in message:
            return f"{message.splitlines()[0]}; {DamageError.ADVICE}"
        if missing := _NO_TABLE.search(message):
            return message.replace(missing[0], self._no_such_table(missing[1]))
        if missing := _NO_COLUMN.search(message):
            public = (entry for entry in self.definitions.values() if entry.is_public_view)
            if holders := [entry.name for entry in public if missing[1] in dict(entry.meanings)]:
                hint = f"\nThere is such a column in {', '.join(holders[:5])}."
                return message.replace(missing[0], missing[0] + hint)
        return message

    def _no_such_table(self, name: str) -> str:
        if name.lower() in self.own.causes:
            return self.own.about(name.lower())
        close = difflib.get_close_matches(name.lower(), self.names(), n=3)
        hint = f"Did you mean {' or '.join(close)}?" if close else "`warehouse tables` lists them."
        if INTERNAL + name in self.definitions:
            hint = f"The working table {INTERNAL}{name} is free to change; use `warehouse tables`."
        return f"There is no table or view named {name}. {hint}"

    def execute(self, query: str, parameters: Parameters = None) -> duckdb.DuckDBPyRelation:
        """Run `query`. A statement that returns nothing gives a relation without rows."""
        self._define_for(query)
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
        self._define_for(query)
        return self.connection.execute(query, parameters).fetchall()  # a relation is planned twice

    def arrow(self, query: str, parameters: Parameters = None) -> pa.Table:
        return self.execute(query, parameters).to_arrow_table()

    def frame(self, query: str, parameters: Parameters = None) -> pl.DataFrame:
        return self.to_frame(self.execute(query, parameters))

    @staticmethod
    def to_frame(rows: Any) -> pl.DataFrame:
        # Selecting from the result numbers its repeated column names, which Polars refuses.
        if len(set(rows.columns)) < len(rows.columns):
            rows = rows.query("_result", "from _result")
        return pl.DataFrame(rows.to_arrow_table())

    def materialize(self, *names: str) -> None:
        """Compute these views once, for a caller that is about to read them many times."""
        self.define(self.with_inputs(names))
        for name in names:
            self.connection.execute(f"create temp table {name} as from {name}")

    def stand_in(self, name: str, rows: pa.Table) -> None:
        """From now on, whatever reads the table or view `name` gets these rows."""
        self.connection.register("_rows", rows)
        drop = f"drop view if exists {name}; " * (name not in self._stand_ins)
        self.connection.execute(f"{drop}create or replace table {name} as from _rows")
        self.connection.unregister("_rows")
        self._stand_ins.add(name)
        self._defined.add(name)

    @contextmanager
    def frugal(self, rows: int) -> Iterator[None]:
        """Meanwhile, sort and join on disk what would take gigabytes: views of so many `rows`."""
        query = "select current_setting('threads')"
        [(threads,)] = self.connection.execute(query).fetchall()
        limit = max(FRUGAL_BYTES_PER_ROW * rows // 10**6, FRUGAL_MEGABYTES)
        # Each thread needs room of its own.
        self.connection.execute(f"set threads = {min(threads, 2)}; set memory_limit = '{limit}MB'")
        yield
        self.connection.execute(f"set threads = {threads}; reset memory_limit")

    def define(self, names: Iterable[str], *, with_comments: bool = False) -> None:
        """Create these views and macros, in this order, unless that is done."""
        for name in names:
            entry, statements = self.definitions[name], []
            if name not in self._defined:
                statements.append(
                    entry.create_statement(self.snapshot, self._guard, is_bound=with_comments)
                )
            if statements := statements + (entry.comment_statements() if with_comments else []):
                self.connection.execute(";\n".join(statements))
            self._defined.add(name)

    def define_built_in(self) -> None:
        if not self._has_comments:
            self.define(self.with_inputs(self.definitions), with_comments=True)
            self._has_comments = True

    def define_all(self) -> None:
        self.define_built_in()
        self._define_annotations(self.annotations)
        self.own.warn_of_broken()

    def define_named(self, words: set[str]) -> None:
        """The built-in views and the annotations among these words."""
        self.define(self.with_inputs(names_in(self.definitions, words)))
        self._define_annotations(words)

    def has_failed_to_fetch(self) -> bool:
        """Whether DuckDB's last error was the network's fault."""
        return bool(self.bucket_files and self.bucket_files.failure)

    def _define_for(self, query: str) -> None:
        if _READS_CATALOG.search(query):
            self.define_all()
        self.define_named(words := words_of(query))
        self.own.define(words)

    def _define_annotations(self, words: Iterable[str]) -> None:
        for name in sorted((self.annotations.keys() & set(words)) - self._defined):
            self.define(self.with_inputs([SOURCE_VIEW]))
            self.connection.execute(self.annotations[name])
            self._defined.add(name)


@contextmanager
def connect(
    snapshot: Snapshot, *, threads: int | None = None, own_views: Views | None = None
) -> Iterator[Session]:
    """A session on `snapshot`. DuckDB's errors leave it as `QueryError`."""
    is_plain = threads is None and own_views is None and isinstance(snapshot.storage, Folder)
    database = empty_database() if is_plain else own_engine(threads)
    with database as connection, stopping(connection.interrupt):
        # In a notebook without ipywidgets the bar is off, and setting that is an error.
        if connection.execute("select current_setting('enable_progress_bar')").fetchall()[0][0]:
            connection.execute("set enable_progress_bar = false")
        session = Session(connection, snapshot, own_views)
        try:
            yield session
        except duckdb.Error as error:
            raise QueryError(session.explain(error)) from error
