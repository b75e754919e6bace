"""The SQL types of columns of text. What is in doubt, such as 007, 1E5 or 1,500, stays text."""

import logging
import re
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

import polars as pl

from warehouse.ingest.formats.spreadsheets.number_formats import NUMBER, WHOLE, NumberFormat
from warehouse.ingest.formats.spreadsheets.sheets import Sheet
from warehouse.ingest.formats.spreadsheets.tabular import NO_VALUE

_FAILED_FORMULAS = ("#div/0!", "#value!", "#num!", "#ref!", "#name?")
# Columns of ids, which can look like numbers: chain 1, EC 3.4, the entry 1e10.
_ID_COLUMN = re.compile(
    r"(?:^|_)(?:chain|ec|pdb|pdbid|accession|locus|insertion)(?:_id|_code|_tag|_number)?$"
)
_NEARLY_A_NUMBER = r"^(?:\( ?[\d.,]+\)?|[\d.,]+ ?[-%]|-?\d{1,3}(?:[ ,.']\d{3})+(?:[.,]\d+)?)$"
_BOUND = r"^([<>]=?|[≤≥~≈]) ?([+\-−]?[\d.,])"
_DATE_FORMATS = {
    r"^\d{4}-\d\d-\d\d$": ("%F",),
    r"^\d{4}/\d\d?/\d\d?$": ("%Y/%m/%d",),
    r"^\d\d?\.\d\d?\.(?:19|20)\d\d$": ("%d.%m.%Y",),
    r"^\d\d?/\d\d?/(?:19|20)\d\d$": ("%d/%m/%Y", "%m/%d/%Y"),
    r"^\d\d? [a-z]{3} \d{4}$": ("%d %b %Y",),
    r"^\d\d?-[a-z]{3}-\d{4}$": ("%d-%b-%Y",),
}

logger = logging.getLogger(__name__)


class Typed(NamedTuple):
    type: str
    values: pl.Series
    bounds: pl.Series | None = None  # the sign of each value that was written like <0.01


def typed_columns(path: Path, table: pl.DataFrame, sheet: Sheet) -> list[Typed]:
    """The narrowest type that holds each column unharmed, and its values spelled to cast to it."""
    stated = stated_values(table)
    signs = {name: column.str.extract(_BOUND) for name, column in stated.items()}
    values = {n: c.str.replace(_BOUND, "$2") if signs[n].count() else c for n, c in stated.items()}
    number_format = NumberFormat.of(values.values(), sheet)
    typed = []
    for column in table:
        found = None
        try:
            if column.name in values:
                found = _typed(values[column.name], number_format)
        except ValueError as doubt:
            logger.warning("%s: the column %s stays text, since %s", path, column.name, doubt)
        if not (found and signs[column.name].count()):
            typed.append(Typed(*found or ("VARCHAR", column)))
        elif found[0] in ("BIGINT", "DOUBLE"):
            typed.append(
                Typed(*found, signs[column.name].replace({"≤": "<=", "≥": ">=", "≈": "~"}))
            )
        else:
            typed.append(Typed("VARCHAR", column))
    return typed


def stated_values(table: pl.DataFrame) -> dict[str, pl.Series]:
    """The columns that may be more than text, with null for NA and the like."""
    absent = [*NO_VALUE, *_FAILED_FORMULAS]
    columns = (
        column.set(column.str.to_lowercase().is_in(absent), None)
        for column in table
        if not _ID_COLUMN.search(column.name)
    )
    return {column.name: column for column in columns if column.count()}


def _typed(column: pl.Series, number_format: NumberFormat) -> tuple[str, pl.Series] | None:
    first = column.drop_nulls()[0].lower()
    if first in (truths := ["true", "yes", "false", "no"]):
        words = column.str.to_lowercase()
        if words.is_in(truths).all():
            return "BOOLEAN", words.is_in(truths[:2]).cast(pl.String)
    for pattern, formats in _DATE_FORMATS.items():
        if re.match(pattern, first) and column.str.contains("(?i)" + pattern).all():
            return _dates(column, formats)
    if first[0].isalpha() and 2 * column.str.contains("^[A-HJ-Za-hj-z]").sum() > column.count():
        return None  # mostly words; one that starts with i may be inf
    numbers = number_format.plain(column)
    if numbers.str.contains(WHOLE).all():
        return "BIGINT", numbers.str.replace(r"\.0*$", "")
    others = column.filter(~numbers.str.contains(NUMBER))
    if not len(others):
        _refuse_codes(column, numbers)
        return "DOUBLE", numbers
    if 2 * len(others) < column.count() or others.str.contains(_NEARLY_A_NUMBER).all():
        raise ValueError(f"{others[0][:40]!r} is not a plain number")
    return None


def _dates(column: pl.Series, formats: Collection[str]) -> tuple[str, pl.Series] | None:
    readings = [column.str.to_date(spelling, strict=False) for spelling in formats]
    readings = [dates for dates in readings if dates.count() == column.count()]
    if not readings:
        return None
    if len(unclear := column.filter(readings[0] != readings[-1])):
        raise ValueError(f"{unclear[0]} may have the day or the month first")
    return "DATE", readings[0].cast(pl.String)


def _refuse_codes(column: pl.Series, numbers: pl.Series) -> None:
    """Wells, clones and PDB entries are named like 1E5. A point or a sign shows a number."""
    if not numbers.str.contains(r"[.+-]").any():
        for code in column.filter(numbers.str.contains("[eE]")).head(1):
            signed = code.upper().replace("E", "E+")
            raise ValueError(f"{code} may be a code; write {signed} if it is a number")
