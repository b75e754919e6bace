"""Print rows as a table, or write them as CSV, TSV, JSON or Parquet."""

import logging
import re
import sys
from collections.abc import Callable, Sequence
from decimal import Decimal
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, NamedTuple

import click

from warehouse.errors import BatchError, InputError
from warehouse.outputs import replacing

if TYPE_CHECKING:
    import duckdb
    import polars as pl

FORMATS = ("table", "csv", "tsv", "json", "parquet")
SCREEN_ROWS = 1000
SCREEN_LIST_ITEMS = 8

_COPY_OPTIONS = {
    "csv": "format csv",
    "tsv": "format csv, delimiter '\t'",
    "json": "format json, array true",
    "parquet": "format parquet, compression zstd",
}
# Text that a spreadsheet would run as a formula: all that starts like one, but for plain numbers.
_FORMULA = r"\s*(?:[=@]|[+-].*[^0-9.eE+-]|[+-].*[0-9.][+-])(?s:.*)"

logger = logging.getLogger(__name__)


class Output(NamedTuple):
    layout: str = "table"
    path: Path | None = None

    @classmethod
    def choose(cls, layout: str | None, path: Path | None) -> "Output":
        if path and not layout:
            layout = (
                path.name.lower().removesuffix(".gz").rpartition(".")[2].replace("txt", "table")
            )
            if layout not in FORMATS:
                raise click.UsageError(f"give --format, since the name {path.name} does not say")
        if path and not path.parent.is_dir():
            raise InputError(path, "its folder does not exist")
        if layout == "parquet" and not path and sys.stdout.isatty():
            raise click.UsageError("Parquet cannot be shown on screen; add -o FILE")
        return cls(layout or "table", path)

    @property
    def is_terminal(self) -> bool:
        return self.layout == "table" and not self.path and sys.stdout.isatty()

    def write_result(self, work: Callable[[], "pl.DataFrame"]) -> None:
        """Write what `work` returns or, if part of it fails, the rows of the rest."""
        try:
            self.write_frame(work())
        except BatchError as error:
            self.write_frame(error.rows)
            raise

    def write_frame(self, frame: "pl.DataFrame") -> None:
        import duckdb

        with duckdb.connect() as connection:
            self.write(connection.from_arrow(frame.to_arrow()))

    def write(self, rows: "duckdb.DuckDBPyRelation") -> None:
        """A file is replaced only once the whole result has been written."""
        if self.layout == "table" and not self.path:
            shown = rows.limit(SCREEN_ROWS + 1).fetchall()
            print_table(rows.columns, shown[:SCREEN_ROWS])
            if len(shown) > SCREEN_ROWS:
                logger.info(
                    "These are the first %d rows; --format csv or -o gives all.", SCREEN_ROWS
                )
            return
        with replacing(self.path) as draft:
            self._write_file(rows, draft)

    def _write_file(self, rows: "duckdb.DuckDBPyRelation", path: Path) -> None:
        from warehouse.sql.definitions import literal

        if self.layout == "table":
            with path.open("w", encoding="utf-8") as stream:
                print_table(rows.columns, rows.fetchall(), stream)
            return
        _made_safe(rows, self.layout).query(
            "_result", f"copy _result to {literal(str(path))} ({_COPY_OPTIONS[self.layout]})"
        )


def _made_safe(rows: "duckdb.DuckDBPyRelation", layout: str) -> "duckdb.DuckDBPyRelation":
    """An apostrophe tells a spreadsheet that text is no formula; and JSON has no NaN."""
    from warehouse.sql.definitions import identifier, literal

    columns = []
    for place, (name, kind) in enumerate(zip(rows.columns, rows.types, strict=True), start=1):
        cell, is_for_spreadsheets = f"#{place}", layout in ("csv", "tsv")
        if is_for_spreadsheets and kind.id in ("varchar", "enum"):
            cell = f"if(regexp_full_match({cell}, {literal(_FORMULA)}), '''' || {cell}, {cell})"
        elif layout == "json" and kind.id in ("float", "double"):
            cell = f"if(isfinite({cell}), {cell}, null)"
        if is_for_spreadsheets and re.fullmatch(_FORMULA, name):
            name = f"'{name}"
        columns.append(f"{cell} as {identifier(name)}")
    return rows.project(", ".join(columns))


def print_table(
    names: Sequence[str], rows: Sequence[Sequence[Any]], stream: IO[str] | None = None
) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for place, name in enumerate(names):
        is_number = any(type(row[place]) in (int, float, Decimal) for row in rows)
        table.add_column(printable(name), justify="right" if is_number else "left", overflow="fold")
    for row in rows:
        table.add_row(*map(_cell, row))
    width = None if (stream or sys.stdout).isatty() else 100_000
    Console(file=stream, width=width, markup=False, emoji=False, highlight=False).print(table)


def printable(text: str) -> str:
    """`text` without the characters that would command a terminal."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", lambda match: repr(match[0])[1:-1], text)


def _cell(value: Any) -> str:
    if value is None:
        return ""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        return f"{value:.3f}" if abs(value) >= 0.01 or value == 0 else f"{value:.2g}"
    if isinstance(value, list):
        items = [_cell(item) for item in value[:SCREEN_LIST_ITEMS]]
        return "[" + ", ".join(items + ["…"] * (len(value) > SCREEN_LIST_ITEMS)) + "]"
    return "\n".join(map(printable, str(value).split("\n")))
