"""Tables as people and spreadsheets save them: text, Excel or Parquet, with or without a title."""

import itertools
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from warehouse.basics.errors import InputError
from warehouse.basics.lazy import lazily
from warehouse.ingest.formats.spreadsheets.delimited import COMMENT_STARTS, Row
from warehouse.ingest.formats.spreadsheets.sheets import (
    EXCEL_SUFFIXES,
    PARQUET_SUFFIXES,
    Sheet,
    open_sheets,
)

with lazily():
    import polars as pl

TABLE_SUFFIXES = (".csv", ".tsv", ".tab", ".txt", *EXCEL_SUFFIXES, *PARQUET_SUFFIXES)
MAX_ROWS = 5_000_000  # SIFTS' largest table has about a million
MAX_CELLS = 50_000_000
REQUIRED = object()

_WHOLE_NUMBER = re.compile(r"([+-]?\d{1,9})(?:[.,]0{1,2})?")
_RULE = re.compile(r"[-:=]*")
_TRUTH = dict.fromkeys(("true", "t", "yes", "y", "1", "1.0"), True)
_TRUTH |= dict.fromkeys(("false", "f", "no", "n", "0", "0.0"), False)
NO_VALUE = {"", "na", "n/a", "nan", "null", "none", "#n/a", "-", ".", "?"}


class Field(NamedTuple):
    """How to read one column. `parse` raises `ValueError` with what it expected."""

    parse: Callable[[str], Any] = str
    default: Any = REQUIRED  # for an absent column or an empty cell
    aliases: tuple[str, ...] = ()


def whole_number(text: str) -> int:
    if match := _WHOLE_NUMBER.fullmatch(text.replace("−", "-")):
        return int(match[1])
    if re.fullmatch(r"[+-]?\d(\.\d+)?[eE]\+0?[0-8]", text) and float(text).is_integer():
        return int(float(text))
    raise ValueError("a whole number")


def truth(text: str) -> bool:
    if text.lower() in _TRUTH:
        return _TRUTH[text.lower()]
    raise ValueError("true or false")


def means_nothing(text: str) -> bool:
    """Whether `text` is how R, pandas, a spreadsheet or mmCIF writes an absent value."""
    return text.lower() in NO_VALUE


def normal_name(text: str) -> str:
    """`residue_number` for `Residue Number` or `# residue-number`."""
    return re.sub(r"[\W_]+", "_", text.lower()).strip("_")


def read_rows(path: Path, fields: Mapping[str, Field]) -> list[dict[str, Any]]:
    """One dictionary per row, with each of `fields` and the row's `line` in the file."""
    return list(iter_rows(path, fields))


def iter_rows(path: Path, fields: Mapping[str, Field]) -> Iterator[dict[str, Any]]:
    with open_table(path, fields) as (header, rows):
        positions = field_positions(path, header, fields)
        for line, cells in rows:
            row = {"line": line}
            try:
                for name, field in fields.items():
                    text = cells[positions[name]] if name in positions else ""
                    row[name] = _parse(name, field, text)
            except ValueError as error:
                raise InputError(path, f"line {line}: {error}") from error
            yield row


@contextmanager
def open_table(
    path: Path, fields: Mapping[str, Field]
) -> Iterator[tuple[list[str], Iterator[Row]]]:
    """The first line that names every required column, and the rows below it."""
    required = [name for name, field in fields.items() if field.default is REQUIRED]
    fewest_missing = required
    with open_sheets(path) as sheets:
        for sheet in sheets:
            for header in sheet.opening:
                names = set(map(normal_name, header[1]))
                missing = [n for n in required if names.isdisjoint((n, *fields[n].aliases))]
                if not missing:
                    yield header[1], rows_below(path, sheet, header)
                    return
                fewest_missing = min(fewest_missing, missing, key=len)
    raise InputError(
        path,
        f"no column named {', '.join(fewest_missing)}; "
        f"expected a table with the columns {', '.join(required)}",
    )


def rows_below(path: Path, sheet: Sheet, header: Row) -> Iterator[Row]:
    """The rows with data, each as wide as the header."""
    header_line, names = header
    width, count = len(names), 0
    limit = min(MAX_ROWS, MAX_CELLS // width)
    for line, cells in sheet.rows:
        if line <= header_line or not any(cells) or cells == names:
            continue
        if cells[0].startswith(COMMENT_STARTS) and _is_comment(cells, width):
            continue
        if not count and _RULE.fullmatch("".join(cells)):  # the header is underlined
            continue
        if len(cells) != width:
            # Between spaces, an empty cell leaves no trace, and the others would shift.
            if any(cells[width:]) or (sheet.is_text and sheet.name == " "):
                cause = f"line {line}: {len(cells)} cells, but the header has {width}"
                if not count and len(cells) == width + 1:
                    cause += "; if each row starts with its name, give that column a name too"
                raise InputError(path, cause)
            cells = cells[:width] + [""] * (width - len(cells))
        if (count := count + 1) > limit:
            raise too_many_cells(path)
        yield line, cells
    if not count:
        raise InputError(path, "the table has a header but no rows")


def _is_comment(cells: list[str], width: int) -> bool:
    """A remark may hold a separator, but `#1` may also be the first cell of a row."""
    return not any(cells[1:]) or (cells[0].startswith("# ") and len(cells) != width)


def too_many_cells(path: Path) -> InputError:
    return InputError(path, f"past the limit of {MAX_ROWS:,} rows or {MAX_CELLS:,} cells")


def text_frame(rows: Iterator[Row], names: Sequence[str]) -> "pl.DataFrame":
    """`rows` as columns of text, after a first column, `line`."""
    parts = []
    while part := list(itertools.islice(rows, 500)):  # so few that they die before a collection
        lines, cells = zip(*part, strict=True)
        columns = dict(zip(names, zip(*cells, strict=True), strict=True))
        parts.append(pl.DataFrame({"line": lines} | columns))
    return pl.concat(parts, rechunk=True)


def _parse(name: str, field: Field, text: str) -> Any:
    if not text and field.default is REQUIRED:
        raise ValueError(f"{name} is empty")
    # R writes NA for an empty cell. A column that is "" by default keeps it, as a chain's name.
    if text == "NA" and field.default not in (REQUIRED, ""):
        return field.default
    try:
        return field.parse(text) if text else field.default
    except ValueError as error:
        raise ValueError(f"{name} is {text[:40]!r}, but must be {error}") from error


def field_positions(
    path: Path, header: Sequence[str], fields: Mapping[str, Field]
) -> dict[str, int]:
    names = [normal_name(cell) for cell in header]
    positions = {}
    for name, field in fields.items():
        if spelling := next((alias for alias in (name, *field.aliases) if alias in names), None):
            if names.count(spelling) > 1:
                raise InputError(path, f"two columns are named {spelling}")
            positions[name] = names.index(spelling)
    return positions
