"""The rows of `predict` as a table for people, which leads with the answer."""

from typing import Any

from warehouse.cli.text_table import format_table, screen_width
from warehouse.quaternary.explanations import explanation, row_name

_HEADINGS = ("id", "state", "basis", "confidence", "evidence")


def format_states(rows: list[dict[str, Any]]) -> str:
    cells = [
        (row_name(row), row["state"], row["basis"], row["confidence"], explanation(row))
        for row in rows
    ]
    return format_table(_HEADINGS, cells, screen_width())
