"""Rows as aligned text. rich's tables would take over a second for one screenful."""

import re
import shutil
import sys
from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import pairwise, zip_longest
from typing import Any

from warehouse.basics.lazy import lazily

with lazily():
    from rich import cells as rich_cells

LIST_ITEMS = 8
PIPE_WIDTH = 100
GAP = "  "
SHORT_COLUMN = 16  # one that is no wider wraps only after the others are down to a word a line
LONG_WORD = 20  # a path or a sequence is broken sooner than a column is kept this wide for it

_CHAIN = r"(?:[A-Z\d][A-Za-z\d]{0,3}|[a-z])(?:-\d+)?"
# In `HIS 57 ASP 102`, ASP is no chain.
_RESIDUE = rf"[A-Z\d]?[A-Z][A-Z\d]{{0,3}} -?\d+[A-Za-z]?(?: (?![A-Z]{{3}} -?\d){_CHAIN})?"
_EC_NUMBER = r"\d+(?:\.(?:n?\d+|-)){3}"
_DECIMAL = r"-?\d+(?:\.\d+(?:e[+-]\d+)?|e-\d+)"
# What would be misread if it were broken, with the punctuation around it.
_UNIT = re.compile(
    rf"( *[(\[]*(?<![\w.])(?:{_EC_NUMBER}|{_DECIMAL}|{_RESIDUE})(?!\w|\.\d)[)\],;:.]*)"
)


def format_table(
    names: Sequence[str], rows: Sequence[Sequence[Any]], width: int | None = None
) -> str:
    """The widest columns are wrapped so that the table fits in `width`, if one is given."""
    is_number = [
        any(type(row[place]) in (int, float, Decimal) for row in rows)
        for place in range(len(names))
    ]
    cells = [[[printable(name)] for name in names], *([*map(_lines, row)] for row in rows)]
    columns = [[line for cell in column for line in cell] for column in zip(*cells, strict=True)]
    widths = [max(map(_width, lines)) for lines in columns]
    gaps = len(GAP) * (len(names) - 1)
    if width and sum(widths) + gaps > width:
        widths = _narrowed(list(map(_stages, columns, is_number)), width - gaps)
    heading, *body = ("\n".join(_row_lines(row, widths, is_number)) for row in cells)
    return "\n".join([heading, "─" * (sum(widths) + gaps), *body])


def screen_width() -> int:
    return shutil.get_terminal_size().columns if sys.stdout.isatty() else PIPE_WIDTH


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


def _pieces(line: str, width: int) -> Iterator[str]:
    """The units and other words of `line`, each with the spaces before it."""
    for place, part in enumerate(_UNIT.split(line)):
        for word in [part] if place % 2 else re.findall(r" *[^ ]+", part):
            yield from [word] if _width(word.lstrip()) <= width else re.split(r"(?<=_)", word)


def _stages(lines: list[str], is_number: bool) -> list[int]:
    """The widths that a column gives way to in turn, each at a higher cost to the reader."""
    heading, *values = lines
    whole = max(map(_width, lines))
    units = values if is_number else [unit for line in values for unit in _UNIT.findall(line)]
    unit = max([1, *(_width(text.strip()) for text in units)])

    def for_words(texts: list[str]) -> int:
        longest = max((_width(word) for text in texts for word in text.split()), default=0)
        return max(unit, min(longest, LONG_WORD))

    words = for_words([heading, *values])
    short = whole if whole <= SHORT_COLUMN else words
    return [whole, short, words, for_words(values), unit, 1]


def _narrowed(stages: list[list[int]], room: int) -> list[int]:
    """No column goes past a stage while another can give way, and the widest give way first."""
    for wide, narrow in pairwise(zip(*stages, strict=True)):
        if sum(narrow) > room:
            continue
        widths = list(narrow)
        for _ in range(min(room, sum(wide)) - sum(narrow)):
            growing = (place for place, width in enumerate(widths) if width < wide[place])
            widths[min(growing, key=widths.__getitem__)] += 1
        return widths
    return [1] * len(stages)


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
    lines = [""]
    for piece in _pieces(line, width):
        if _width(lines[-1] + piece) <= width:
            lines[-1] += piece
        else:
            lines += rich_cells.chop_cells(piece.lstrip(), width)
    return [text for text in lines if text]


def _padded(text: str, width: int, is_number: bool) -> str:
    padding = " " * (width - _width(text))
    return padding + text if is_number else text + padding
