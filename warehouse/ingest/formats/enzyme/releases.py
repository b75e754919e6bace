"""The files of an ENZYME release: enzyme.dat has the numbers, and enzclass.txt their classes."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa

from warehouse.basics.errors import InputError
from warehouse.ingest.formats.enzyme.class_names import class_names, parent_class
from warehouse.ingest.formats.files import read_text
from warehouse.ingest.tables.sequences import ENZYME_NUMBERS

ENZYME_SUFFIXES = (".dat", ".txt")
MAX_ENZYME_BYTES = 2**27  # over 10 times the whole database

_NUMBER = r"\d+\.\d+\.\d+\.n?\d+"
_CLASS = re.compile(r"(\d+\. *(?:\d+|-)\. *(?:\d+|-)\. *-)\s+(\S.*)")
_RULE = "-" * 20

Lines = list[tuple[int, str]]


class _Row(NamedTuple):
    ec: str
    name: str | None
    replaced_by: list[str]
    line: int


def read_enzyme(path: Path) -> pa.Table:
    """Rows of `enzyme_numbers` from either file, each with the `line` at which it starts."""
    numbered = enumerate(read_text(path, MAX_ENZYME_BYTES).splitlines(), start=1)
    lines = [(number, text) for number, line in numbered if (text := " ".join(line.split()))]
    if any(re.match(r"ID\s", text) for _, text in lines):
        rows = list(_numbers(path, lines))
    elif any(_CLASS.match(text) for _, text in lines):
        rows = _classes(path, lines)
    else:
        cause = "it has no EC number: expected ENZYME's enzyme.dat or enzclass.txt, whole"
        raise InputError(path, cause)
    schema = ENZYME_NUMBERS.arrow_schema.append(pa.field("line", pa.int64()))
    return pa.Table.from_pylist([row._asdict() for row in rows], schema)


def _numbers(path: Path, lines: Lines) -> Iterator[_Row]:
    ec, description, start = "", "", 0
    for number, text in lines:
        code, content = text[:2], text[2:].strip()
        if code == "ID":
            if ec:
                raise InputError(path, f"line {start}: {ec} has no closing //")
            if not re.fullmatch(_NUMBER, content):
                cause = f"expected an EC number, as in enzyme.dat, not {content[:30]!r}"
                raise InputError(path, f"line {number}: {cause}")
            ec, description, start = content, "", number
        elif not ec:
            if code not in ("CC", "//") and not text.startswith("#"):
                raise InputError(path, f"line {number}: expected an ID line, not {text[:30]!r}")
        elif code == "DE":
            description = _continued(description, content)
        elif code == "//":
            yield _entry(path, ec, description.removesuffix("."), start)
            ec = ""
    if ec:
        raise InputError(path, f"line {start}: {ec} is truncated: it has no closing //")


def _entry(path: Path, ec: str, description: str, line: int) -> _Row:
    if not description:
        raise InputError(path, f"line {line}: {ec} has no DE line")
    if description.lower().startswith("deleted entry"):
        return _Row(ec, None, [], line)
    if description.lower().startswith("transferred entry"):
        if successors := re.findall(_NUMBER, description):
            return _Row(ec, None, successors, line)
        raise InputError(path, f"line {line}: {ec} is transferred, but not to an EC number")
    # Names have a capital everywhere else, unless they start like mRNA.
    if re.match(r"[a-z]{3}", description):
        description = description[0].upper() + description[1:]
    return _Row(ec, description, [], line)


def _continued(text: str, more: str) -> str:
    """Lines break at spaces, and after hyphens."""
    return text + more if not text or text.endswith("-") else f"{text} {more}"


def _classes(path: Path, lines: Lines) -> list[_Row]:
    headings: dict[str, str] = {}
    starts: dict[str, int] = {}
    ec, is_in_rules = "", False
    for number, text in lines:
        if found := _CLASS.match(text):
            ec = found[1].replace(" ", "")
            if headings.setdefault(ec, found[2]) != found[2]:
                raise InputError(path, f"line {number}: {ec} has another name at line {starts[ec]}")
            starts[ec] = number
        elif text.startswith(_RULE):
            ec, is_in_rules = "", not headings
        elif ec and not headings[ec].endswith("."):
            headings[ec] = _continued(headings[ec], text)
        elif ec and not text.startswith("#"):
            raise InputError(path, f"line {number}: expected a class, not {text[:30]!r}")
    # The list lies between two rules, unless someone has taken both away.
    if ec and (is_in_rules or not headings[ec].endswith(".")):
        raise InputError(path, f"line {starts[ec]}: the file is truncated: it ends at {ec}")
    for ec, line in starts.items():
        if ec.count("-") < 3 and parent_class(ec) not in headings:
            raise InputError(path, f"line {line}: {ec} cannot be named without {parent_class(ec)}")
    return [_Row(ec, name, [], starts[ec]) for ec, name in class_names(headings).items()]
