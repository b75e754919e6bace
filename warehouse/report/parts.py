"""What a page is made of.

Backticks mark code in captions, introductions, reasons and terms, so a user's text goes only into
other fields.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Literal, NamedTuple

import polars as pl
from markupsafe import Markup

from warehouse.basics.errors import WarehouseError
from warehouse.report.links import Link
from warehouse.report.wording import plain

MAX_ROWS = 200_000
MAX_FAILURES = 10

Pairs = tuple[tuple[str, str], ...]
Scene = dict[str, Any]
Tone = Literal["good", "bad", "unsure"]


class Column(NamedTuple):
    """A column of a table, or a line of a card. One without any value is left out."""

    heading: str
    names: str  # of the rows' columns that `text` takes; where the first is null, so is the cell
    text: Callable[..., str | Pairs] = plain
    meaning: str = ""
    is_low_best: bool = False  # the first click on a heading puts the best first
    is_clipped: bool = False  # to one line, since the card has all of it
    links: Sequence[Link] = ()  # on a card
    tones: Mapping[str, Tone] = {}


class Table(NamedTuple):
    title: str
    caption: str
    rows: pl.DataFrame
    columns: Sequence[Column]
    card: Sequence[Column] = ()  # what is said of the chosen row, under the first of these
    scenes: Mapping[int, Scene] = {}  # by row
    query: str = ""  # gives the rows in their order, for those past `MAX_ROWS`
    total: int = 0  # if `rows` are only the first of so many
    is_folded: bool = False


class Figure(NamedTuple):
    title: str
    caption: str
    svg: Markup
    finding: str = ""


class Tallies(NamedTuple):
    """Bar charts, side by side."""

    counts: Mapping[str, Mapping[str, int]]  # by title, and then by label


class Terms(NamedTuple):
    title: str
    meanings: Mapping[str, str]


class Missing(NamedTuple):
    title: str
    reason: str
    commands: Sequence[str] = ()


Block = Figure | Table | Tallies | Terms | Missing


class Section(NamedTuple):
    title: str
    introduction: str
    blocks: Sequence[Block]
    findings: Sequence[str] = ()


class Notice(NamedTuple):
    text: str
    command: str = ""


class Page(NamedTuple):
    title: str  # the answer, where there is one
    subject: str  # what was asked about
    findings: Sequence[str]
    sections: Sequence[Section]
    warnings: Sequence[Notice] = ()
    counts: Mapping[str, int] = {}


def columns_of(headings: Mapping[str, str]) -> list[Column]:
    return [Column(heading, name) for name, heading in headings.items()]


def tally(labels: Iterable[str | None], most: int = 8) -> dict[str, int]:
    """The commonest first."""
    counts = pl.Series("label", labels, pl.String).drop_nulls().value_counts()
    rows = counts.sort("count", "label", descending=[True, False]).rows()
    if len(rows) > most:
        rest = rows[most - 1 :]
        rows[most - 1 :] = [(f"{len(rest):,} others", sum(count for _, count in rest))]
    return dict(rows)


def failure_notices(failures: Sequence[WarehouseError]) -> list[Notice]:
    notices = [Notice(f"Left out: {failure}") for failure in failures[:MAX_FAILURES]]
    if len(failures) > MAX_FAILURES:
        notices.append(Notice(f"And {len(failures) - MAX_FAILURES:,} more, as the command listed."))
    return notices
