"""The SQL behind every name that a query can use.

Each `.sql` file in a topic's `views/` is a view, in `views/internal/` a working one, and in
`views/macros/` what follows `create macro NAME`. Its opening comment says what a row is. That may
go on with lines `column: meaning`, each indented by two spaces, and end in `Example: QUERY`.
"""

import functools
import json
import re
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from warehouse.sql.snapshot_views import builds_query, settings_query, table_query
from warehouse.sql.text import identifier, literal
from warehouse.store import Snapshot
from warehouse.store.schema import Schema

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

INTERNAL = "internal."


class Definition(NamedTuple):
    name: str
    topic: str
    description: str
    source: str | Callable[[Snapshot], str]  # the query, or what makes it for a snapshot
    meanings: tuple[tuple[str, str], ...] = ()  # of its columns
    example: str | None = None
    is_macro: bool = False

    @property
    def is_public_view(self) -> bool:
        return not (self.is_macro or self.name.startswith(INTERNAL))

    def create_statement(self, snapshot: Snapshot, guard: str | None, *, is_bound: bool) -> str:
        """To bind a view finds its columns, but costs as much as to plan all that it reads."""
        if self.is_macro:
            return f"create or replace macro {self.name}{self.source}"
        query = self.source(snapshot) if callable(self.source) else self.source
        if guard and callable(self.source):
            query = f"from ({query}) where (from {guard})"
        options = "" if is_bound else "with (defer_binding) "
        return f"create or replace view {self.name} {options}as {query}"

    def comment_statements(self) -> list[str]:
        comments = {f"view {self.name}": self.description}
        comments |= {f"column {self.name}.{identifier(c)}": text for c, text in self.meanings}
        statements = [f"comment on {what} is {literal(text)}" for what, text in comments.items()]
        return statements if self.is_public_view else []


Definitions = dict[str, Definition]

_OF_THE_SNAPSHOT = (
    Definition(
        "settings", "The store", "One row: the settings, a struct per section.", settings_query
    ),
    Definition("builds", "The store", "One row per step that has run, and input.", builds_query),
)


@functools.cache
def definitions(schema: Schema) -> Definitions:
    found = list(_OF_THE_SNAPSHOT)
    for table, title in schema.topic_of.items():
        meanings = tuple((column.name, column.meaning) for column in table.columns)
        query = functools.partial(table_query, table)
        found.append(Definition(table.sql_name, title, table.grain, query, meanings, table.example))
    for title, package, _ in schema.topics:
        found += (
            _read(path, title) for path in sorted(Path(*package.__path__).glob("views/**/*.sql"))
        )
    return {definition.name: definition for definition in found}


def _read(path: Path, topic: str) -> Definition:
    heading, _, query = path.read_text(encoding="utf-8").partition("\n\n")
    heading, _, example = re.sub("(?m)^-- ", "", heading).partition("\nExample: ")
    description, *columns = heading.split("\n  ")
    return Definition(
        INTERNAL * (path.parent.name == "internal") + path.stem,
        topic,
        description.replace("\n", " "),
        query,
        tuple(line.partition(": ")[::2] for line in columns),
        example.replace("\n", " ") or None,
        is_macro=path.parent.name == "macros",
    )


def names_in(known: Definitions, words: set[str]) -> list[str]:
    """Those among the `words` of a user's query, which may be any statement, even faulty."""
    return [name for name in known if words.issuperset(name.split("."))]


def with_inputs(
    connection: "DuckDBPyConnection", known: Definitions, names: Iterable[str]
) -> list[str]:
    """`names` and all that they read, each after its inputs."""
    ordered: dict[str, None] = {}

    def visit(name: str) -> None:
        if name not in ordered:
            for source in _references(connection, known[name]):
                if source in known:
                    visit(source)
            ordered[name] = None

    for name in names:
        visit(name)
    return list(ordered)


_parsed: dict[str, list[str]] = {}


def _references(connection: "DuckDBPyConnection", definition: Definition) -> list[str]:
    """The tables and functions that DuckDB's parser finds in it."""
    if callable(text := definition.source):
        return []
    if text not in _parsed:
        found, own = [], set[str]()

        def note(node: dict) -> dict:
            if name := node.get("table_name") or node.get("function_name"):
                found.append(INTERNAL * (node.get("schema_name") == "internal") + name)
            own.update(entry["key"] for entry in node.get("cte_map", {}).get("map", ()))
            return node

        body = text.partition(") as ")[2] if definition.is_macro else "table " + text
        query = body.removeprefix("table") if body.startswith("table") else f"select {body}"
        [(tree,)] = connection.execute(f"select json_serialize_sql({literal(query)})").fetchall()
        json.loads(tree, object_hook=note)
        _parsed[text] = [name for name in found if name not in own]
    return _parsed[text]
