"""Reading the store."""

import weakref
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING

from warehouse.api.base import Base
from warehouse.interrupts import interruptible
from warehouse.store import Snapshot
from warehouse.store.tables import TABLES

if TYPE_CHECKING:
    import duckdb
    import polars as pl

    from warehouse.sql import Session
    from warehouse.sql.connection import Parameters


class Querying(Base):
    @interruptible()
    def sql(
        self, query: str, parameters: "Parameters" = None, *, snapshot: int | None = None
    ) -> "pl.DataFrame":
        """Run a DuckDB query, with `?` or `$name` parameters, on the latest or a given snapshot."""
        from warehouse.sql.unbuilt import warn_of_unbuilt

        with self.session(snapshot) as session:
            warn_of_unbuilt(session, query)
            return session.frame(query, parameters)

    @interruptible()
    def connect(self, *, snapshot: int | None = None) -> "duckdb.DuckDBPyConnection":
        """An in-memory DuckDB connection with every view. Later commits do not change it."""
        import duckdb

        from warehouse.sql.connection import OFFLINE, define_all

        connection = duckdb.connect(config=OFFLINE)
        define_all(connection, state := self._snapshot(snapshot))
        weakref.finalize(connection, id, state)  # holds the snapshot's lease while it lives
        return connection

    def session(self, snapshot: int | None = None) -> "AbstractContextManager[Session]":
        """Like `connect`, but each view is created only when a query names it."""
        from warehouse.sql import connect

        return connect(self._snapshot(snapshot))

    @interruptible()
    def status(self) -> "pl.DataFrame":
        """The rows, files and bytes of each table that has any."""
        import polars as pl

        schema = {"table": pl.String, "rows": pl.Int64, "files": pl.Int64, "bytes": pl.Int64}
        return pl.DataFrame(table_sizes(self._snapshot()), schema, orient="row")


def table_sizes(snapshot: Snapshot) -> list[tuple[str, int, int, int]]:
    """Name, live rows, files and bytes of each table that has rows."""
    return [
        (name, snapshot.row_count(table), len(files), sum(file.size for file in files))
        for name, table in TABLES.items()
        if (files := snapshot.files(table))
    ]
