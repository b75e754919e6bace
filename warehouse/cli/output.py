"""Print rows as a table, or write them as CSV, TSV, JSON or Parquet."""

from __future__ import annotations

import logging
import re
import shutil
import sys
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import click

from warehouse.basics.errors import BatchError
from warehouse.basics.lazy import lazily
from warehouse.basics.outputs import destination, replacing
from warehouse.cli.text_table import format_table
from warehouse.sql.text import identifier, literal

with lazily():
    import duckdb
    import polars as pl

FORMATS = ("table", "csv", "tsv", "json", "parquet")
SCREEN_ROWS = 1000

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
    def choose(cls, layout: str | None, path: Path | None) -> Output:
        if path and not layout:
            layout = (
                path.name.lower().removesuffix(".gz").rpartition(".")[2].replace("txt", "table")
            )
            if layout not in FORMATS:
                raise click.UsageError(f"give --format, since the name {path.name} does not say")
        if layout == "parquet" and not path and sys.stdout.isatty():
            raise click.UsageError("Parquet cannot be shown on screen; add -o FILE")
        return cls(layout or "table", path and destination(path))

    @property
    def is_terminal(self) -> bool:
        return self.is_screen and sys.stdout.isatty()

    @property
    def is_screen(self) -> bool:
        return self.layout == "table" and not self.path

    def write_frame(self, frame: pl.DataFrame) -> None:
        if self.is_screen:  # spares a connection
            return self._print(frame.columns, frame.head(SCREEN_ROWS + 1).rows())
        with duckdb.connect() as connection:
            self.write(connection.from_arrow(frame.to_arrow()))

    def write(self, rows: duckdb.DuckDBPyRelation) -> None:
        """A file is replaced only once the whole result has been written."""
        if self.is_screen:
            return self._print(rows.columns, rows.limit(SCREEN_ROWS + 1).fetchall())
        with replacing(self.path) as draft:
            self._write_file(rows, draft)

    def _print(self, names: list[str], rows: list[tuple]) -> None:
        width = shutil.get_terminal_size().columns if self.is_terminal else None
        self.print_with(lambda shown: format_table(names, shown, width), rows)

    def print_with(self, as_text: Callable[[list], str], rows: list) -> None:
        click.echo(as_text(rows[:SCREEN_ROWS]))
        if len(rows) > SCREEN_ROWS:
            logger.info("These are the first %d rows; --format csv or -o gives all.", SCREEN_ROWS)

    def _write_file(self, rows: duckdb.DuckDBPyRelation, path: Path) -> None:
        if self.layout == "table":
            path.write_text(format_table(rows.columns, rows.fetchall()) + "\n", encoding="utf-8")
            return
        _made_safe(rows, self.layout).query(
            "_result", f"copy _result to {literal(str(path))} ({_COPY_OPTIONS[self.layout]})"
        )


def write_result(work: Callable[[], pl.DataFrame], write: Callable[[pl.DataFrame], None]) -> None:
    """Write what `work` returns or, if part of it fails, the rows of the rest."""
    try:
        write(work())
    except BatchError as error:
        write(error.rows)
        raise


def _made_safe(rows: duckdb.DuckDBPyRelation, layout: str) -> duckdb.DuckDBPyRelation:
    """An apostrophe tells a spreadsheet that text is no formula; and JSON has no NaN."""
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
