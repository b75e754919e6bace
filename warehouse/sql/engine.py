"""Empty in-memory databases. To start DuckDB takes longer than most queries of a step do."""

import functools
import tempfile
import uuid
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from typing import Any

from warehouse.basics.lazy import lazily

with lazily():
    import duckdb

# A query must never reach the network by way of an extension.
OFFLINE: dict[str, Any] = {"autoinstall_known_extensions": False}

_shared: ContextVar[Callable[[], "duckdb.DuckDBPyConnection"] | None] = ContextVar(
    "engine", default=None
)


@contextmanager
def own_engine(threads: int | None = None) -> Iterator["duckdb.DuckDBPyConnection"]:
    with tempfile.TemporaryDirectory(prefix="warehouse-") as spill:
        # A join with so many ids skips the row groups that hold none of them.
        config: dict = OFFLINE | {"temp_directory": spill, "dynamic_or_filter_threshold": 1000}
        if threads:
            config["threads"] = threads
        with duckdb.connect(config=config) as connection:
            yield connection


@contextmanager
def sharing_an_engine() -> Iterator[None]:
    """Meanwhile `empty_database` starts DuckDB only once."""
    with ExitStack() as stack:
        token = _shared.set(functools.cache(lambda: stack.enter_context(own_engine())))
        stack.callback(_shared.reset, token)
        yield


@contextmanager
def empty_database() -> Iterator["duckdb.DuckDBPyConnection"]:
    """Its tables and views are its own, but its settings may be shared."""
    with ExitStack() as stack:
        if shared := _shared.get():
            name = f"session_{uuid.uuid4().hex}"
            stack.callback(shared().execute, f"detach database if exists {name}")
            connection = stack.enter_context(shared().cursor())
            yield connection.execute(f"attach ':memory:' as {name}; use {name}")
        else:
            yield stack.enter_context(own_engine())
