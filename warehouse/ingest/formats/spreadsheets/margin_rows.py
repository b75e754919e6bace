"""Rows that describe a table's data and are no part of it: units above it, and totals below."""

import logging
import re
from pathlib import Path

import polars as pl

from warehouse.ingest.formats.spreadsheets.column_types import stated_values
from warehouse.ingest.formats.spreadsheets.number_formats import NUMBER, NumberFormat
from warehouse.ingest.formats.spreadsheets.sheets import Sheet
from warehouse.ingest.formats.spreadsheets.tabular import means_nothing, normal_name

_SUMMARY = re.compile(r"(?:grand_)?totals?|sum|mean|average")
_UNIT = re.compile(r"[(\[]?(?:[^\W\d]|[%°]|1/).{0,20}")

logger = logging.getLogger(__name__)


def split_units(table: pl.DataFrame, sheet: Sheet) -> tuple[list[str | None], pl.DataFrame]:
    """Each column's unit, if the first row has only units over numbers, and the rows of data."""
    first = list(table.row(0))
    if len(table) > 1 and normal_name(first[0] or "") in ("", "unit", "units"):
        units = [None, *(None if not cell or means_nothing(cell) else cell for cell in first[1:])]
        named = {name: unit for name, unit in zip(table.columns, units, strict=True) if unit}
        is_worded = named and all(map(_UNIT.fullmatch, named.values()))
        if is_worded and named.keys() <= _numbers(table[1:], sheet).keys():
            return [unit and unit.strip("()[]") for unit in units], table[1:]
    return [None] * table.width, table


def without_totals(path: Path, table: pl.DataFrame, sheet: Sheet) -> pl.DataFrame:
    """`table` less a last row that is named as a total or mean, and is that of the rows above."""
    last = {name: cell for name, cell in table.row(-1, named=True).items() if cell}
    label, *filled = last.items()
    if len(table) < 3 or not filled or not _SUMMARY.fullmatch(normal_name(label[1])):
        return table
    numbers = _numbers(table, sheet)
    stated = [name for name, cell in filled if not means_nothing(cell)]
    if stated and all(name in numbers and _is_summary(numbers[name]) for name in stated):
        logger.info("%s: left out the last row, %s, which sums up the others", path, label[1])
        return table[:-1]
    logger.warning("%s: kept the last row, %s, as data; delete it if it is none", path, label[1])
    return table


def _numbers(table: pl.DataFrame, sheet: Sheet) -> dict[str, pl.Series]:
    """The columns of numbers, as plain text."""
    values = stated_values(table)
    number_format, found = NumberFormat.of(values.values(), sheet), {}
    for name, column in values.items():
        try:
            numbers = number_format.plain(column)
        except ValueError:
            continue
        if numbers.str.contains(NUMBER).all():
            found[name] = numbers
    return found


def _is_summary(numbers: pl.Series) -> bool:
    if numbers[-1] is None:  # a formula that failed
        return True
    last, above = float(numbers[-1]), numbers[:-1].cast(pl.Float64)
    total = float(above.sum())
    rounding = 0.51 * 10 ** -len(numbers[-1].partition(".")[2]) + 1e-9 * abs(last)
    return any(abs(last - value) <= rounding for value in (total, total / max(above.count(), 1)))
