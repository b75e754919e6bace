"""Tables as people and spreadsheets save them: CSV or TSV, with or without a title."""

import csv
import io
import itertools
import re
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from warehouse.errors import InputError
from warehouse.ingest.files import read_text

TABLE_SUFFIXES = (".csv", ".tsv", ".tab", ".txt")
MAX_TITLE_LINES = 50
REQUIRED = object()

_SEPARATORS = "\t,;|"
_WHOLE_NUMBER = re.compile(r"([+-]?\d{1,9})(?:[.,]0{1,2})?")
_TRUTH = dict.fromkeys(("true", "t", "yes", "y", "1", "1.0"), True)
_TRUTH |= dict.fromkeys(("false", "f", "no", "n", "0", "0.0"), False)
_NO_VALUE = {"", "na", "n/a", "nan", "null", "none", "#n/a", "-", ".", "?"}


class Field(NamedTuple):
    """How to read one column. `parse` raises `ValueError` with what it expected."""

    parse: Callable[[str], Any] = str
    default: Any = REQUIRED  # for an absent column or an empty cell
    aliases: tuple[str, ...] = ()


def whole_number(text: str) -> int:
    if match := _WHOLE_NUMBER.fullmatch(text.replace("−", "-")):
        return int(match[1])
    if re.fullmatch(r"[+-]?\d(\.\d+)?[eE]\+0?\d", text) and float(text).is_integer():
        return int(float(text))
    raise ValueError("a whole number")


def truth(text: str) -> bool:
    if text.lower() in _TRUTH:
        return _TRUTH[text.lower()]
    raise ValueError("true or false")


def means_nothing(text: str) -> bool:
    """Whether `text` is how R, pandas, a spreadsheet or mmCIF writes an absent value."""
    return text.lower() in _NO_VALUE


def normal_name(text: str) -> str:
    """`residue_number` for `Residue Number` or `# residue-number`."""
    return re.sub(r"[\W_]+", "_", text.lower()).strip("_")


def read_rows(path: Path, fields: Mapping[str, Field]) -> list[dict[str, Any]]:
    """One dictionary per row, with each of `fields` and the row's `line` in the file."""
    stream = io.StringIO(read_text(path), newline=None)
    skipped, separator, header = _find_header(path, stream, fields)
    positions = _positions(path, header, fields)
    reader = csv.reader(stream, delimiter=separator, skipinitialspace=True, strict=True)
    rows = []
    try:
        for raw in reader:
            cells = [
                unicodedata.normalize("NFC", cell).replace("\xa0", " ").strip() for cell in raw
            ]
            is_comment = cells and cells[0].startswith("#") and not any(cells[1:])
            if not any(cells) or is_comment or cells == header:
                continue
            if any(cells[len(header) :]):
                raise ValueError(f"{len(cells)} cells, but the header has {len(header)}")
            if len(cells) <= max(positions.values()) and _is_cut_off(stream):
                raise ValueError("the file is truncated: its last row stops short")
            cells += [""] * (len(header) - len(cells))
            row = {"line": skipped + reader.line_num}
            for name, field in fields.items():
                row[name] = _parse(name, field, cells[positions[name]] if name in positions else "")
            rows.append(row)
    except (ValueError, csv.Error) as error:
        raise InputError(path, f"line {skipped + reader.line_num}: {error}") from error
    if not rows:
        raise InputError(path, "the table has a header but no rows")
    return rows


def _is_cut_off(stream: io.StringIO) -> bool:
    """Whether the row just read ended the file, and with no line ending."""
    stream.seek(stream.tell() - 1)
    return stream.read(1) != "\n"


def _parse(name: str, field: Field, text: str) -> Any:
    if not text and field.default is REQUIRED:
        raise ValueError(f"{name} is empty")
    try:
        return field.parse(text) if text else field.default
    except ValueError as error:
        raise ValueError(f"{name} is {text[:40]!r}, but must be {error}") from error


def _find_header(
    path: Path, stream: io.StringIO, fields: Mapping[str, Field]
) -> tuple[int, str, list[str]]:
    """Read up to the first line that names every required column, under any separator."""
    required = [name for name, field in fields.items() if field.default is REQUIRED]
    fewest_missing = required
    for number, line in enumerate(itertools.islice(stream, MAX_TITLE_LINES), start=1):
        for separator in _SEPARATORS:
            cells = next(csv.reader([line[:100_000]], delimiter=separator, skipinitialspace=True))
            names = {normal_name(cell) for cell in cells}
            missing = [n for n in required if names.isdisjoint((n, *fields[n].aliases))]
            if not missing:
                return number, separator, [cell.strip() for cell in cells]
            fewest_missing = min(fewest_missing, missing, key=len)
    raise InputError(
        path,
        f"no column named {', '.join(fewest_missing)}; "
        f"expected a CSV or TSV table with the columns {', '.join(required)}",
    )


def _positions(path: Path, header: Sequence[str], fields: Mapping[str, Field]) -> dict[str, int]:
    names = [normal_name(cell) for cell in header]
    positions = {}
    for name, field in fields.items():
        if spelling := next((alias for alias in (name, *field.aliases) if alias in names), None):
            if names.count(spelling) > 1:
                raise InputError(path, f"two columns are named {spelling}")
            positions[name] = names.index(spelling)
    return positions
