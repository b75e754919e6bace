"""Run a user's SQL. Its views are kept, and nothing else that it makes is lost in silence."""

import logging
import re
from collections.abc import Iterator
from typing import NamedTuple

import duckdb

from warehouse.basics.errors import QueryError, WarehouseError
from warehouse.sql import own_views
from warehouse.sql.connection import Parameters, Session, connect
from warehouse.sql.text import identifier

_GAP = r"(?:\s|--[^\n]*|/\*.*?\*/)*+"
_WORD = r'(?:"(?:[^"]|"")*+"|\w++)'
_CHANGE = re.compile(
    rf"(?P<comment>{_GAP})(?P<verb>create|drop|alter|comment\s+on)\b{_GAP}"
    rf"(?P<replaces>or\b{_GAP}replace\b{_GAP})?"
    rf"(?P<is_temporary>temp(?:orary)?\b{_GAP})?"
    rf"(?P<kind>(?:recursive\s+)?view|table|column|macro|function|schema|sequence|type)\b{_GAP}"
    rf"(?P<is_lenient>if\s+(?:not\s+)?exists\b{_GAP})?"
    rf"(?P<place>(?:{_WORD}\s*\.\s*)*)(?P<name>{_WORD}){_GAP}"
    rf"(?:(?P<columns>\([^)]*\))?{_GAP}as\b(?P<query>.*))?",
    re.IGNORECASE | re.DOTALL,
)
_STATE = """
    select current_database(), list(lower(table_name)), txid_current()
    from information_schema.tables
    where table_catalog = 'temp'
"""
_OWN_PLACES = ("", "main", "memory")
_RESULTS = ("SELECT", "COPY", "EXPLAIN", "EXPORT")
_KEEP_A_TABLE = (
    "a table is not kept. To keep the query, use `create view`; to keep its rows, write them with "
    "`sql QUERY -o rows.parquet` and run `warehouse ingest annotations rows.parquet --name NAME`. "
    "For this run alone, use `create temp table`"
)

logger = logging.getLogger(__name__)


class Change(NamedTuple):
    """A statement that makes or removes something in the session's own database."""

    verb: str
    kind: str
    place: str
    name: str
    text: bytes  # of a view's file
    replaces: bool
    is_lenient: bool
    may_be_undone: bool
    is_used: bool  # a later statement gives rows, so this may be meant for them alone


def run(session: Session, text: str, parameters: Parameters = None) -> duckdb.DuckDBPyRelation:
    before, views = dict(session.own.texts), dict(session.own.texts)
    changes, kept = list(_changes(session, text)), {}
    for change in changes:
        try:
            views = _applied(session, change, views)
            kept[change.name] = change
        except QueryError as error:
            _refuse_or_warn(change, error)
    # The statement makes it anew, and would find the kept one in its way.
    remade = {c.name for c in kept.values() if c.verb == "create" and c.text == before.get(c.name)}
    session.own.forget(remade | (broken := kept.keys() & session.own.define(kept)))
    for name in broken - views.keys():  # so that there is something to drop
        session.connection.execute(f"create view {identifier(name)} as select null")
    try:
        rows = session.execute(text, parameters)
    finally:
        session.own.texts = before
    for name, change in kept.items():
        if name in views:
            session.own.made.add(name)
        try:
            _save(session, name, before.get(name), views.get(name))
        except (WarehouseError, OSError) as error:
            _refuse_or_warn(change, QueryError(f"the change to {name} is not kept: {error}"))
    return rows


def _changes(session: Session, text: str) -> Iterator[Change]:
    if not re.search(r"(?i)\b(create|drop|alter|comment)\b", text):
        return
    statements = session.connection.extract_statements(text)
    database, temporary, transaction = session.connection.execute(_STATE).fetchall()[0]
    may_be_undone = transaction == session.connection.execute(_STATE).fetchall()[0][2]
    may_be_undone |= any(re.match(rf"(?is){_GAP}(rollback|abort)\b", s.query) for s in statements)
    temporary = set(temporary or ())
    for place, statement in enumerate(statements):
        if used := re.match(rf"(?is){_GAP}use\s+(\w+)", statement.query):
            database = used[1].lower()
        if not (found := _CHANGE.match(statement.query)):
            continue
        name, is_drop = _unquoted(found["name"]), found["verb"].lower() == "drop"
        if found["is_temporary"] or (is_drop and name in temporary and not found["place"]):
            temporary = temporary - {name} if is_drop else temporary | {name}
            continue
        where = [_unquoted(word) for word in re.findall(_WORD, found["place"])] or [database]
        if where[0] in (*_OWN_PLACES, "internal") or found["kind"].lower() == "column":
            yield Change(
                found["verb"].lower(),
                found["kind"].lower(),
                where[-1],
                name,
                _file_text(found),
                bool(found["replaces"]),
                bool(found["is_lenient"]),
                may_be_undone,
                any(later.type.name in _RESULTS for later in statements[place + 1 :]),
            )


def _unquoted(word: str) -> str:
    return word.strip('"').lower()


def _file_text(statement: re.Match) -> bytes:
    """The query as it was typed, under any comment before the statement."""
    query = (statement["query"] or "").strip().rstrip(";").rstrip()
    if statement["columns"]:
        query = f"from (\n{query}\n) as named {statement['columns']}"
    return f"{statement['comment'].strip()}\n{query}\n".lstrip().encode()


def _applied(session: Session, change: Change, views: dict[str, bytes]) -> dict[str, bytes]:
    """The views after `change`. Raises `QueryError` if it cannot be kept."""
    name = change.name
    if change.kind == "view" and change.may_be_undone:
        raise QueryError(f"the change to {name} is not kept, as a rollback could not undo it")
    is_built_in = name in session.definitions or change.place == "internal"
    if change.verb != "create":
        if name in session.annotations:
            raise QueryError(
                f"{name} is a table of annotations; use `warehouse remove annotations`"
            )
        if is_built_in:
            raise QueryError(f"{name} is built in, and a change to it is not kept")
        if change.verb != "drop" and (name in views or change.place in views):
            raise QueryError(
                "that is not kept; use `create or replace view`, or edit the view's file"
            )
        return {own: text for own, text in views.items() if (own, "view") != (name, change.kind)}
    if change.kind == "table":
        raise QueryError(_KEEP_A_TABLE)
    if change.kind != "view":
        advice = "use it in the same command, or make it `temp`"
        raise QueryError(f"a {change.kind} is not kept, as only plain views are; {advice}")
    if is_built_in:
        raise QueryError(f"{name} is taken by a built-in view; try my_{name}")
    if views.get(name, change.text) != change.text and not change.replaces:
        if change.is_lenient:
            return views
        raise QueryError(f"the view {name} exists; use `create or replace view`")
    views = views | {name: change.text}
    with connect(session.snapshot, own_views=views) as fresh:
        if cause := fresh.own.define([name]).get(name):
            raise QueryError(f"the view {name} is not kept: {cause}")
    return views


def _save(session: Session, name: str, old: bytes | None, new: bytes | None) -> None:
    storage = session.snapshot.storage
    if new == old:
        return
    if new is None:
        own_views.remove_views(storage, [name])
        del session.own.texts[name]
        session.own.made.discard(name)
        logger.info("Removed the view %s.", name)
        return
    file = own_views.view_files(storage).get(name, own_views.file_of(name))
    try:
        (storage.create if old is None else storage.write)(file, new)
    except FileExistsError:
        raise QueryError("another command has just made a view of that name") from None
    session.own.texts[name] = new
    logger.info("Kept the view as %s.", storage.locate(file))


def _refuse_or_warn(change: Change, error: QueryError) -> None:
    if not change.is_used:
        raise error
    logger.warning("%s", error)
