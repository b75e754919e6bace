"""Any table, with its header found and its columns named and typed."""

import logging
import re
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import duckdb
import polars as pl

from warehouse.basics.errors import InputError
from warehouse.basics.ids import UNIPROT_ACCESSION, archive_id
from warehouse.ingest.formats.files import format_suffix
from warehouse.ingest.formats.spreadsheets import tabular
from warehouse.ingest.formats.spreadsheets.column_types import typed_columns
from warehouse.ingest.formats.spreadsheets.delimited import COMMENT_STARTS, Row
from warehouse.ingest.formats.spreadsheets.margin_rows import split_units, without_totals
from warehouse.ingest.formats.spreadsheets.sheets import (
    PARQUET_SUFFIXES,
    Sheet,
    open_parquet,
    open_sheets,
)

MAX_COLUMNS = 2000

_NOT_A_WORD = re.compile(rf"{UNIPROT_ACCESSION}|[+-]?\d[\w.,+-]*|NA")

logger = logging.getLogger(__name__)


class Annotations(NamedTuple):
    headers: list[str]
    given: pl.DataFrame  # text, under names that SQL can use
    cells: pl.DataFrame  # the same, spelled so that each column casts to its type
    types: list[str]


def read_annotations(path: Path, sheet: str | None, header_line: int | None) -> Annotations:
    if format_suffix(path.name) in PARQUET_SUFFIXES:
        return _read_parquet(path)
    with open_sheets(path) as sheets:
        chosen = _choose_sheet(path, list(sheets), sheet)
        line, headers = _find_header(path, chosen, header_line)
        rows = tabular.rows_below(path, chosen, (line, headers))
        given = tabular.text_frame(rows, [str(place) for place in range(len(headers))]).drop("line")
    kept = [n for n, header in enumerate(headers) if header or (given[:, n] != "").any()]
    headers, given = [headers[n] for n in kept], given[:, kept].select(pl.all().replace("", None))
    given.columns = _column_names(headers)
    units, given = split_units(given, chosen)
    headers = [f"{h} ({unit})" if unit else h for h, unit in zip(headers, units, strict=True)]
    given = without_totals(path, given, chosen)
    typed = typed_columns(path, given, chosen)
    table = Annotations(
        headers, given, pl.DataFrame([c.values for c in typed]), [c.type for c in typed]
    )
    for header, column in zip(headers, typed, strict=True):
        if column.bounds is not None:
            table = _with_bounds(path, table, header, column.bounds)
    return table


def _with_bounds(path: Path, table: Annotations, header: str, signs: pl.Series) -> Annotations:
    name = unused_name(f"{signs.name}_bound", table.given.columns)
    logger.info("%s: %s has bounds, whose signs are in the column %s", path, signs.name, name)
    given, cells = (rows.with_columns(signs.alias(name)) for rows in (table.given, table.cells))
    return Annotations(
        [*table.headers, f"The sign before {header}"], given, cells, [*table.types, "VARCHAR"]
    )


def _read_parquet(path: Path) -> Annotations:
    with open_parquet(path) as parquet:
        headers, count = parquet.schema_arrow.names, parquet.metadata.num_rows
        if count > tabular.MAX_ROWS or count * len(headers) > tabular.MAX_CELLS:
            raise tabular.too_many_cells(path)
        _check_width(path, len(headers))
        rows = parquet.read().rename_columns(_column_names(headers))
    if not count:
        raise InputError(path, "the table has a header but no rows")
    try:
        with duckdb.connect() as connection:
            relation = connection.from_arrow(rows)
            types = [str(kind).replace('"NULL"', "VARCHAR") for kind in relation.types]
            cells = pl.DataFrame(relation.project("columns(*)::varchar").to_arrow_table())
    except duckdb.Error as error:
        raise InputError(path, str(error)) from error
    return Annotations(headers, cells, cells, types)


def _choose_sheet(path: Path, sheets: list[Sheet], name: str | None) -> Sheet:
    """The worksheet `name` or the only one with content; of text, the best separator."""
    if name is None and sheets[0].is_text:
        return max(sheets, key=_regularity)
    filled = [s for s in sheets if not s.is_text and any(any(cells) for _, cells in s.opening)]
    wanted = [sheet for sheet in filled if name is None or sheet.name.lower() == name.lower()]
    if len(wanted) == 1:
        return wanted[0]
    if not filled:
        raise InputError(path, "it has no worksheet with any content")
    names = ", ".join(sheet.name for sheet in filled)
    raise InputError(path, f"choose one of its worksheets with --sheet: {names}")


def _content(sheet: Sheet) -> list[Row]:
    return [(line, cells) for line, cells in sheet.opening if any(cells)]


def _regularity(sheet: Sheet) -> int:
    """How many rows the separator cuts into the same number of cells."""
    rows = [cells for _, cells in _content(sheet) if not cells[0].startswith(COMMENT_STARTS)]
    if sheet.name == " " and not (sheet.is_quoted or _has_spaced_columns(rows)):
        return 0
    widths = Counter(len(cells) for cells in rows if len(cells) > 1)
    count = max(widths.values(), default=0)
    return count if count > max(1, len(rows) / 4) else 0  # a lone column may have a stray comma


def _has_spaced_columns(rows: list[list[str]]) -> bool:
    """Whether these are columns, and not one column of `Homo sapiens`, `Run 1` or `5 mg`."""
    if len(rows) < 2 or len(set(map(len, rows))) > 1:
        return False
    first, *others = zip(*rows[1:], strict=True)
    if any(all(map(_NOT_A_WORD.fullmatch, column)) for column in others):
        return len(set(first)) > 1 or len(first) == 1
    return all(archive_id(cell) or re.fullmatch(UNIPROT_ACCESSION, cell) for cell in first)


def _find_header(path: Path, sheet: Sheet, header_line: int | None) -> Row:
    """The first row that fills over half of the table's width, which a title does not."""
    rows = _content(sheet)
    if not rows:
        raise InputError(path, "the file is empty")
    widths = [sum(map(bool, cells)) for _, cells in rows if not cells[0].startswith(COMMENT_STARTS)]
    width = max(widths, default=1)
    lines = {line for line, _ in rows}
    for place, (line, cells) in enumerate(rows):
        filled = sum(map(bool, cells)) + (not cells[0])  # pandas leaves its index unnamed
        stands_apart = line + 1 not in lines or cells[0].startswith(COMMENT_STARTS)
        is_title = 2 * filled <= width or (stands_apart and filled < width)
        if width == 1:
            is_title = stands_apart and place + 2 < len(rows)
        if line == header_line or (header_line is None and not is_title):
            break
    else:
        raise InputError(path, "no header was found; give its line with --header-line")
    if header_line is None and (ids := [c for c in cells if re.fullmatch(UNIPROT_ACCESSION, c)]):
        raise InputError(
            path,
            f"line {line} holds {ids[0]}, so it is no header; add a line of column names, "
            "or confirm this one with --header-line",
        )
    if not sheet.is_text:  # a worksheet's row stops at its last value
        cells = cells + [""] * (max(len(cells) for _, cells in rows) - len(cells))
    _check_width(path, len(cells))
    return line, cells


def _check_width(path: Path, width: int) -> None:
    if width > MAX_COLUMNS:
        raise InputError(path, f"{width:,} columns, which is past the limit of {MAX_COLUMNS:,}")


def column_name(header: str) -> str:
    """How SQL spells `header` without quotes: `km_mm` for `Km (mM)`, `_1st` for `1st`."""
    name = tabular.normal_name(header)
    return f"_{name}" if name[:1].isdigit() else name


def _column_names(headers: list[str]) -> list[str]:
    names: list[str] = []
    for place, header in enumerate(headers, start=1):
        names.append(unused_name(column_name(header) or f"column_{place}", names))
    return names


def unused_name(name: str, taken: list[str]) -> str:
    spellings = (name, *(f"{name}_{number}" for number in range(2, len(taken) + 2)))
    return next(spelling for spelling in spellings if spelling not in taken)
