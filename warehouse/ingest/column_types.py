"""The SQL type of a column of text. What is in doubt, such as 007 or 1,500, stays text."""

import logging
import re
from pathlib import Path

import polars as pl

from warehouse.ingest.tabular import NO_VALUE

_INTEGER = "(?:0|[1-9][0-9]{0,17})"
_WHOLE = rf"^[+-]?{_INTEGER}(?:\.0*)?$"
_NUMBER = rf"^[+-]?(?:(?:{_INTEGER}(?:\.[0-9]*)?|\.[0-9]+)(?:e[+-]?[0-9]{{1,3}})?|inf)$"
_FAILED_FORMULAS = ("#div/0!", "#value!", "#num!", "#ref!", "#name?")
# Columns of ids, which can look like numbers: chain 1, EC 3.4, the entry 1e10.
_ID_COLUMN = re.compile(
    r"(?:^|_)(?:chain|ec|pdb|pdbid|accession|locus|insertion)(?:_id|_code|_tag|_number)?$"
)

logger = logging.getLogger(__name__)


def typed_column(path: Path, column: pl.Series, separator: str) -> tuple[str, pl.Series]:
    """The narrowest type that holds every value unharmed, and the values spelled to cast to it."""
    values = column.str.to_lowercase().replace([*NO_VALUE, *_FAILED_FORMULAS], None)
    if _ID_COLUMN.search(column.name) or values.null_count() == len(values):
        return "VARCHAR", column
    if values.is_in(["true", "false", "yes", "no"]).all():
        return "BOOLEAN", values.is_in(["true", "yes"]).cast(pl.String)
    is_iso = values.str.contains(r"^\d{4}-\d\d-\d\d$").all()
    if is_iso and values.str.to_date("%F", strict=False).null_count() == values.null_count():
        return "DATE", values
    numbers = values.str.replace("−", "-")
    # Where semicolons separate cells, a point may group digits as a comma does elsewhere.
    for mark in ",." if separator == ";" else ",":
        marked = numbers.filter(numbers.str.contains(mark, literal=True))
        if len(marked) and marked.str.contains(rf"^[+-]?[1-9]\d?\d?([{mark}]\d{{3}})+$").all():
            return _as_text(path, column, f"{marked[0]} may have thousands or decimals")
    if not numbers.str.contains(".", literal=True).any():
        numbers = numbers.str.replace(",", ".")
    if numbers.str.contains(_WHOLE).all():
        return "BIGINT", numbers.str.replace(r"\.0*$", "")
    others = column.filter(~numbers.str.contains(_NUMBER))
    if 0 < 2 * len(others) < numbers.count():
        return _as_text(path, column, f"{others[0][:40]!r} is not a plain number")
    return ("VARCHAR", column) if len(others) else ("DOUBLE", numbers)


def _as_text(path: Path, column: pl.Series, reason: str) -> tuple[str, pl.Series]:
    logger.warning("%s: the column %s stays text, since %s", path, column.name, reason)
    return "VARCHAR", column
