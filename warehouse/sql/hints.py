"""Near-miss names for SQL errors."""

import difflib
import re
from collections.abc import Callable, Collection

from warehouse.store.tables import SQL_TABLES

_NO_TABLE = re.compile(r'Table with name "?([^\n]+?)"? does not exist!(\nDid you mean [^\n]*)?')
_NO_COLUMN = re.compile(r'Referenced column "([^\n"]+)" [^\n]*(\nCandidate bindings[^\n]*)?')


def near_misses(name: str, known: Collection[str]) -> str:
    close = difflib.get_close_matches(name.lower(), known, n=3)
    return f"Did you mean {' or '.join(close)}?" if close else ""


def with_hints(message: str, names: Callable[[], list[str]]) -> str:
    """DuckDB's message. Its own guess at a table knows only the views that were made so far."""
    if missing := _NO_TABLE.search(message):
        hint = near_misses(missing[1], names()) or "`show tables` lists them all."
        return message.replace(missing[0], f"There is no table or view named {missing[1]}. {hint}")
    if missing := _NO_COLUMN.search(message):
        holders = [name for name, table in SQL_TABLES.items() if missing[1] in table.column_names]
        if holders:
            hint = f"\nThere is such a column in {', '.join(holders[:5])}."
            return message.replace(missing[0], missing[0] + hint)
    return message
