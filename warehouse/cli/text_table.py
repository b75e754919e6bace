"""Rows as aligned text. rich's tables would take over a second for one screenful."""

import re
import textwrap
from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import zip_longest
from typing import Any

from warehouse.basics.lazy import lazily

with lazily():
    from rich import cells as rich_cells

LIST_ITEMS = 8
GAP = "  "


def format_table(
    names: Sequence[str], rows: Sequence[Sequence[Any]], width: int | None = None
) -> str:
    """The widest columns are wrapped so that the table fits in `width`, if one is given."""
    is_number = [
        any(type(row[place]) in (int, float, Decimal) for row in rows)
        for place in range(len(names))
    ]
    cells = [[[printable(name)] for name in names], *([*map(_lines, row)] for row in rows)]
    widths = [
        max(_width(line) for cell in column for line in cell) for column in zip(*cells, strict=True)
    ]
    if width:
        widths = _narrowed(widths, width - len(GAP) * (len(names) - 1))
    heading, *body = ("\n".join(_row_lines(row, widths, is_number)) for row in cells)
    return "\n".join([heading, "─" * (sum(widths) + len(GAP) * (len(names) - 1)), *body])


def printable(text: str) -> str:
    """`text` without the characters that would command a terminal."""
    if text.isprintable():
        return text
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", lambda match: repr(match[0])[1:-1], text)


def _lines(value: Any) -> list[str]:
    return [printable(line) for line in _text(value).split("\n")]


def _text(value: Any) -> str:
    if value is None:
        return ""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        return f"{value:.3f}" if abs(value) >= 0.01 or value == 0 else f"{value:.2g}"
    if isinstance(value, list):
        items = [_text(item) for item in value[:LIST_ITEMS]]
        return "[" + ", ".join(items + ["…"] * (len(value) > LIST_ITEMS)) + "]"
    return str(value)


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    return rich_cells.cell_len(text)


def _narrowed(widths: list[int], room: int) -> list[int]:
    """`widths`, capped at the highest limit with which they fit in `room`."""
    limits = range(room, 1, -1)
    limit = next((n for n in limits if sum(min(width, n) for width in widths) <= room), 1)
    return [min(width, limit) for width in widths]


def _row_lines(row: list[list[str]], widths: list[int], is_number: list[bool]) -> Iterator[str]:
    wrapped = (
        [part for line in cell for part in _wrapped(line, width)]
        for cell, width in zip(row, widths, strict=True)
    )
    for texts in zip_longest(*wrapped, fillvalue=""):
        yield GAP.join(map(_padded, texts, widths, is_number)).rstrip()


def _wrapped(line: str, width: int) -> list[str]:
    if _width(line) <= width:
        return [line]
    # textwrap counts characters, and those of Chinese or Japanese take two places.
    return textwrap.wrap(line, max(width // max(map(_width, line)), 1), break_on_hyphens=False)


def _padded(text: str, width: int, is_number: bool) -> str:
    padding = " " * (width - _width(text))
    return padding + text if is_number else text + padding
