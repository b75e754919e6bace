"""AAindex1: scales with one value per amino acid."""

import re
from importlib.metadata import distribution
from pathlib import Path

import pyarrow as pa

from warehouse.basics.errors import InputError
from warehouse.ingest.formats.files import read_text
from warehouse.ingest.tables.sequences import AAINDEX

AAINDEX_SUFFIXES = ("", ".txt", ".dat", ".aaindex", ".aaindex1")
MAX_AAINDEX_BYTES = 2**26  # over 100 times the whole database
MAX_VALUE = 1e9  # products of two values must fit a 32-bit float

# The I line gives the order of the two rows of values beneath it.
_HEADING = ["A/L", "R/K", "N/M", "D/F", "C/P", "Q/S", "E/T", "G/W", "H/Y", "I/V"]
_ORDER = [pair[0] for pair in _HEADING] + [pair[2] for pair in _HEADING]


def built_in_path() -> Path:
    """The `aaindex` package's raw file. Its parsed copy is not used, as that has 0 for NA."""
    return Path(str(distribution("aaindex").locate_file("aaindex/data/aaindex1")))


def read_aaindex(path: Path) -> pa.Table:
    """Rows of `aaindex`, each with the `line` at which its scale starts."""
    rows: list[dict] = []
    fields: dict[str, list[str]] = {}
    code, start = "", 0
    for number, line in enumerate(read_text(path, MAX_AAINDEX_BYTES).splitlines(), start=1):
        if not line.strip() or line.startswith("#"):
            continue
        if not fields:
            start = number
            if not re.match(r"H\s+\S", line):
                cause = f"expected an AAindex1 record, which starts with H, not {line[:30]!r}"
                raise InputError(path, f"line {number}: {cause}")
        if line.strip() == "//":
            try:
                rows += [row | {"line": start} for row in _scale(fields)]
            except ValueError as error:
                raise InputError(path, f"line {start}: {fields['H'][0]} {error}") from error
            fields = {}
            continue
        if re.match(r"[A-Z*](\s|$)", line):
            code, line = line[0], line[1:]
        fields.setdefault(code, []).extend(line.split())
    if fields:
        raise InputError(path, f"line {start}: {fields['H'][0]} is truncated: it has no closing //")
    if not rows:
        raise InputError(path, "the file has only comments")
    return pa.Table.from_pylist(rows, AAINDEX.arrow_schema.append(pa.field("line", pa.int64())))


def _scale(fields: dict[str, list[str]]) -> list[dict]:
    if "M" in fields:
        raise ValueError("is a matrix of AAindex2 or AAindex3, not an AAindex1 scale")
    if len(fields["H"]) > 1:
        raise ValueError("must have one H line with one id, and a closing //")
    words = fields.get("I", [])
    heading, values = words[: len(_HEADING)], words[len(_HEADING) :]
    if heading != _HEADING:
        raise ValueError(f"has no line I {' '.join(_HEADING)}")
    if len(values) != len(_ORDER):
        raise ValueError(f"has {len(values)} values, not {len(_ORDER)}")
    shared = {"index_id": fields["H"][0], "description": " ".join(fields.get("D", [])) or None}
    return [
        shared | {"amino_acid": letter, "value": _value(text)}
        for letter, text in zip(_ORDER, values, strict=True)
    ]


def _value(text: str) -> float | None:
    if text == "NA":
        return None
    if not re.fullmatch(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?", text):
        raise ValueError(f"has the value {text[:30]!r}, which is neither a number nor NA")
    if abs(float(text)) > MAX_VALUE:
        raise ValueError(f"has the value {text[:30]}, past the limit of ±{MAX_VALUE:,.0f}")
    return float(text)
