"""A DuckDB file with a snapshot's views. What its users have made in it stays."""

import contextlib
import fcntl
import logging
import os
import subprocess
from collections.abc import Iterator, Sequence
from pathlib import Path

from warehouse.basics.errors import InputError
from warehouse.basics.lazy import lazily
from warehouse.sql.connection import Session, connect
from warehouse.sql.definitions import INTERNAL
from warehouse.sql.engine import OFFLINE
from warehouse.sql.own_views import Views, description_of
from warehouse.sql.text import identifier, literal
from warehouse.store import Snapshot

with lazily():
    import duckdb

# The old storage version lets DuckDB 1.x clients, such as R's, open the file.
_CONFIG: dict = OFFLINE | {"storage_compatibility_version": "v1.0.0", "threads": 1}
_OBJECTS = """
    with objects as (
        select 'view' as kind, view_name as name, * from duckdb_views()
        union all by name
        select 'table' as kind, table_name as name, * from duckdb_tables()
        union all by name
        select
            if(function_type = 'macro', 'macro', 'macro table') as kind,
            function_name as name, database_name, schema_name, internal
        from duckdb_functions()
    )
    select kind, schema_name, name from objects
    where database_name = current_database() and not internal
"""
# DuckDB 1.x, which R has, knows `if` only in its parser, and a stored view has passed that.
_IF = 'create or replace macro {}."if"(test, a, b) as case when test then a else b end'
# Each of ours has a comment, which is lost when a user replaces it.
_UNCOMMENTED = """
    select view_name, sql from duckdb_views()
    where schema_name = 'main' and comment is null and not internal
"""
_GUARD = "internal.at_home"
_MADE = "internal.made_by_warehouse"
_AT_HOME = """
    create or replace view internal.at_home as
    select if(bool_and(path = {path}), true, error({message})) as is_at_home
    from duckdb_databases()
    where database_name in (select database_name from duckdb_schemas() where schema_name = {mark})
"""

logger = logging.getLogger(__name__)


@contextlib.contextmanager
def drafting(path: Path, draft: Path, *, is_fresh: bool = False) -> Iterator[None]:
    """Start `draft` as a copy of `path`, which nobody can write to until the draft replaces it."""
    for leftover in (draft, _log_of(draft)):
        leftover.unlink(missing_ok=True)
    with _unwritten(path):
        for old, new in ((path, draft), (_log_of(path), _log_of(draft))):
            if old.exists() and not is_fresh:
                # To close the file in this process would end the locks of its other connections.
                if subprocess.run(["cp", old, new], capture_output=True).returncode:
                    raise InputError(old, "it cannot be copied; is the disk full?")
                new.chmod(new.stat().st_mode | 0o200)
        yield
        _log_of(path).unlink(missing_ok=True)
        draft.replace(path)


def _log_of(path: Path) -> Path:
    return path.with_name(f"{path.name}.wal")


def define_some(snapshot: Snapshot, draft: Path, names: Sequence[str]) -> None:
    """In the store's own catalog."""
    with duckdb.connect(draft, config=_CONFIG) as connection:
        Session(connection.begin(), snapshot, guard=_GUARD).define(names, with_comments=True)
        connection.commit()


def define_all(snapshot: Snapshot, views: Views, draft: Path, home: Path | None = None) -> bool:
    """One with a `home` cannot be read elsewhere. Returns whether users have made things in it."""
    with connect(snapshot, threads=1) as elsewhere:  # the draft is not at home, and cannot be read
        annotations = elsewhere.annotations
    with duckdb.connect(draft, config=_CONFIG) as connection:
        session = Session(connection.begin(), snapshot, views, guard=_GUARD if home else None)
        session.annotations = annotations
        theirs = _drop_what_we_made(session)
        if home:
            _note_home(connection, home)
        session.define_built_in()
        _reach_from_internal(session)
        connection.commit()  # a broken view of a user's would undo all
        taken = {name.lower() for _, schema, name in theirs if schema == "main"}
        for name in sorted(taken & {*session.annotations, *views}):
            logger.warning("the catalog has a %s of your own, which hides the store's", name)
            session.annotations.pop(name, None)
            session.own.texts.pop(name, None)
        session.define_all()
        for name in session.own.made:
            comment = literal(description_of(views[name]))
            connection.execute(f"comment on view {identifier(name)} is {comment}")
        ours = sorted(set(connection.execute(_OBJECTS).fetchall()) - theirs)
        values = ", ".join(f"({', '.join(map(literal, row))})" for row in ours)
        connection.execute(f"create table {_MADE} as values {values}")
    return bool(theirs)


def _drop_what_we_made(session: Session) -> set[tuple]:
    """Returns what users made. Without our list, a view or a macro of one of our names is ours."""
    connection, own_list = session.connection, ("table", *_MADE.split("."))
    found = set(connection.execute(_OBJECTS).fetchall())
    if own_list in found:
        made = found & {*connection.execute(f"from {_MADE}").fetchall(), own_list}
    else:
        names = {*session.definitions, *session.annotations}
        made = {(k, s, n) for k, s, n in found if k != "table" and (s == "internal" or n in names)}
    for name, statement in connection.execute(_UNCOMMENTED).fetchall():
        if ("view", "main", name) in made:
            logger.warning("the catalog gets the store's %s back, in place of: %s", name, statement)
    for kind, schema, name in made:
        connection.execute(f"drop {kind} {identifier(schema)}.{identifier(name)}")
    return found - made


def _note_home(connection: "duckdb.DuckDBPyConnection", home: Path) -> None:
    """A schema marks the file, since a view cannot ask which database it is in."""
    message = (
        f"this catalog was copied from {home}, and would read that store; renew it with "
        "`warehouse status`, or write another with `warehouse catalog -o FILE`"
    )
    mark = f"at {home.parent}"
    connection.execute(f"create schema if not exists {identifier(mark)}")
    connection.execute(
        _AT_HOME.format(path=literal(str(home)), message=literal(message), mark=literal(mark))
    )


def _reach_from_internal(session: Session) -> None:
    """Under ATTACH, a working view sees only the names of its own schema."""
    working = [name for name in session.definitions if name.startswith(INTERNAL)]
    statements = [
        f"create or replace macro {INTERNAL}{name}{entry.source}"
        if (entry := session.definitions[name]).is_macro
        else f"create or replace view {INTERNAL}{name} as from main.{name}"
        for name in session.with_inputs(working)
        if name not in working and INTERNAL + name not in working
    ]
    session.connection.execute(
        ";\n".join([*statements, _IF.format("main"), _IF.format("internal")])
    )


@contextlib.contextmanager
def _unwritten(path: Path) -> Iterator[None]:
    """What a client wrote after the copy was made would be lost."""
    busy = InputError(path, "a client has it open for writing; close that, or open it read-only")
    modes = modes_open_here(path) if path.exists() else None
    if modes and modes != {os.O_RDONLY}:
        raise busy
    with contextlib.ExitStack() as held:
        if modes == set():
            try:
                fcntl.lockf(held.enter_context(path.open("rb")), fcntl.LOCK_SH | fcntl.LOCK_NB)
            except (BlockingIOError, PermissionError):
                raise busy from None
        yield


def modes_open_here(path: Path) -> set[int]:
    """A process cannot see its own record locks, and ends them by closing the file just once."""
    status, modes = path.stat(), set()
    for descriptor in Path("/dev/fd").glob("*"):
        with contextlib.suppress(OSError):
            if os.path.samestat(status, os.fstat(number := int(descriptor.name))):
                modes.add(fcntl.fcntl(number, fcntl.F_GETFL) & os.O_ACCMODE)
    return modes
