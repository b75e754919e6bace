"""The SQL behind every name that a query can use."""

import functools
import glob
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

from warehouse.settings import Settings
from warehouse.store import Snapshot
from warehouse.store.schema import Table
from warehouse.store.tables import SQL_TABLES

# The views whose text depends on the snapshot.
DATA_VIEWS = (*SQL_TABLES, "settings", "builds")


class View(NamedTuple):
    description: str
    query: str


def literal(text: str) -> str:
    """`text` as an SQL string."""
    return "'" + text.replace("'", "''") + "'"


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


@functools.cache
def file_views() -> dict[str, View]:
    """The views in `views/`. The comment that opens a file is its view's description."""
    return _read_folder("views")


@functools.cache
def macros() -> dict[str, View]:
    """The macros in `macros/`. Each file has what follows `create macro NAME`."""
    return _read_folder("macros")


def _read_folder(name: str) -> dict[str, View]:
    views = {}
    for path in sorted(Path(__file__).with_name(name).rglob("*.sql")):
        heading, _, query = path.read_text(encoding="utf-8").partition("\n\n")
        description = " ".join(line.removeprefix("-- ") for line in heading.splitlines())
        views[path.stem] = View(description, query)
    return views


def all_names() -> list[str]:
    return [*DATA_VIEWS, *file_views()]


def names_in(query: str) -> list[str]:
    """The tables, views and macros whose names occur as words in `query`."""
    words = set(re.findall(r"\w+", query.lower()))
    return [name for name in (*all_names(), *macros()) if name in words]


def with_inputs(names: Iterable[str]) -> list[str]:
    """`names` and all that they read, each after its inputs."""
    ordered: dict[str, None] = {}

    def visit(name: str) -> None:
        if name not in ordered:
            for source in _inputs(name):
                visit(source)
            ordered[name] = None

    for name in names:
        visit(name)
    return list(ordered)


def create_statement(snapshot: Snapshot, name: str) -> str:
    if name in macros():
        return f"create or replace macro {name}{macros()[name].query}"
    return f"create or replace view {name} as {_view(snapshot, name).query}"


def comment_statements(snapshot: Snapshot, name: str) -> list[str]:
    if name in macros():
        return []
    columns = SQL_TABLES[name].columns if name in SQL_TABLES else ()
    return [
        f"comment on view {name} is {literal(_view(snapshot, name).description)}",
        *(
            f"comment on column {name}.{identifier(c.name)} is {literal(c.meaning)}"
            for c in columns
        ),
    ]


@functools.cache
def _inputs(name: str) -> list[str]:
    if not (view := file_views().get(name) or macros().get(name)):
        return []
    query = re.sub("--.*", "", view.query)
    sources = re.findall(r"\b(?:from|join|unpivot)\s+(\w+)", query)
    views = [source for source in all_names() if source in sources and source != name]
    return views + [macro for macro in macros() if f"{macro}(" in query]


def _view(snapshot: Snapshot, name: str) -> View:
    if name in SQL_TABLES:
        return View(SQL_TABLES[name].grain, _table_query(snapshot, SQL_TABLES[name]))
    if name == "settings":
        return View("One row: the snapshot's settings, a struct per section.", _settings(snapshot))
    if name == "builds":
        grain = "One row per step that has run, and what its rows were computed from."
        return View(grain, _builds(snapshot))
    return file_views()[name]


def _table_query(snapshot: Snapshot, table: Table) -> str:
    # Files with the same retired values share a scan; most have none.
    scans: dict[str, list[str]] = {}
    root = glob.escape(snapshot.root.as_posix())
    for files, retired in snapshot.segments(table):
        is_live = " and ".join(
            f"{identifier(column)} not in ({', '.join(map(literal, values))})"
            for column, values in retired.items()
        )
        for file in files:
            test = is_live if file.live_rows < file.rows else "true"
            scans.setdefault(test, []).append(literal(f"{root}/{file.path}"))
    if not scans:
        nulls = ", ".join(f"null::{c.type} as {identifier(c.name)}" for c in table.columns)
        return f"select {nulls} where false"
    return " union all ".join(
        f"select * from read_parquet([{', '.join(paths)}], hive_partitioning = false) where {test}"
        for test, paths in scans.items()
    )


def _builds(snapshot: Snapshot) -> str:
    rows = [
        f"({literal(step)}, {literal(name)}, {literal(value)})"
        for step, inputs in snapshot.steps.items()
        for name, value in inputs.items()
    ]
    values = ", ".join(["('', '', '')", *rows])
    return f"from (values {values}) as inputs (step, input, value) where step != ''"


def _settings(snapshot: Snapshot) -> str:
    def value(setting: Any) -> str:
        if isinstance(setting, dict):
            pairs = ", ".join(f"{literal(key)}: {value(item)}" for key, item in setting.items())
            return "{" + pairs + "}"
        if isinstance(setting, float):
            return f"{setting}::double"
        return literal(setting) if isinstance(setting, str) else str(setting)

    # An older snapshot lacks settings that came later; those have their defaults.
    sections = {
        name: defaults | snapshot.settings.get(name, {})
        for name, defaults in Settings().recorded().items()
    }
    return "select " + ", ".join(f"{value(items)} as {name}" for name, items in sections.items())
