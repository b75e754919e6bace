"""Cut a file of proteins, in any format and of any size, into chunks that can be parsed apart."""

import itertools
import logging
import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from warehouse.basics.errors import InputError
from warehouse.ingest.formats.files import format_suffix, open_text
from warehouse.ingest.formats.proteins import (
    fasta,
    swissprot,
    uniprot_json,
    uniprot_table,
    uniprot_xml,
)
from warehouse.ingest.formats.proteins.sequences import (
    MAX_ENTRY_CHARACTERS,
    NUCLEIC_ACID,
    Record,
    entry_rows,
    long_entry,
)
from warehouse.ingest.formats.spreadsheets.sheets import BINARY_SUFFIXES
from warehouse.ingest.formats.spreadsheets.tabular import TABLE_SUFFIXES

PROTEIN_SUFFIXES = (
    ".dat",
    ".sw",
    ".swiss",
    ".spr",
    ".fasta",
    ".fa",
    ".faa",
    ".fas",
    ".pep",
    ".xml",
    ".json",
    *TABLE_SUFFIXES,
)
CHUNK_CHARACTERS = 2**23
CHUNK_RECORDS = 2000

_PARSERS = {module.ENTRY_START: module.parse_entry for module in (swissprot, fasta)}
_PREAMBLE = re.compile(r"(?:\s+|[;#].*)*+")
_OTHER_FORMATS = {
    "CLUSTAL": "a Clustal alignment",
    "# STOCKHOLM": "a Stockholm alignment",
    "LOCUS ": "a GenBank file",
    "HEADER ": "a PDB structure",
    "data_": "an mmCIF structure",
    "@": "FASTQ, which holds nucleotide reads",
}
_TABLE_HEADER = re.compile(
    r"""^\W*entry\W*[\t,;|]
    | [\t,;|]\W*(?:entry|sequence)\W*(?:[\t,;|]|$)
    | ^(?:"[^"\n]*"[ ])*"(?:entry|sequence)"
    | ^(?:entry|accession|id)[ ](?:.*[ ])?sequence\b""",
    re.IGNORECASE | re.MULTILINE | re.VERBOSE,
)

logger = logging.getLogger(__name__)


class Chunk(NamedTuple):
    """Whole entries of one file."""

    path: Path
    entry_start: str  # how each entry begins, which tells the format
    first_line: int
    text: str
    records: Sequence[
        Record
    ] = ()  # in place of text, from formats that are parsed as they are read


class Parsed(NamedTuple):
    entries: pa.Table  # rows of `ENTRY_SCHEMA`
    left_out: list[Record]


def read_chunks(path: Path) -> Iterator[Chunk]:
    if read := _record_reader(path):
        records = read(path)
        while part := list(itertools.islice(records, CHUNK_RECORDS)):
            yield Chunk(path, "", part[0]["line"], "", part)
        return
    with open_text(path) as stream:
        opening = stream.read(CHUNK_CHARACTERS)
        text = _PREAMBLE.sub("", opening, count=1)
        entry_start = _entry_start(path, opening, text)
        line = 1 + opening.count("\n", 0, len(opening) - len(text))
        while block := stream.read(CHUNK_CHARACTERS):
            if cut := text.rfind("\n" + entry_start) + 1:
                yield Chunk(path, entry_start, line, text[:cut])
                line += int(np.count_nonzero(_codes(text)[:cut] == ord("\n")))
            elif len(text) > MAX_ENTRY_CHARACTERS:
                raise InputError(path, long_entry(line))
            text = text[cut:] + block
        yield Chunk(path, entry_start, line, text)


def parse_chunk(chunk: Chunk) -> Parsed:
    try:
        records = chunk.records or _parse_text(chunk)
        entries = entry_rows([record for record in records if "left_out" not in record])
        return Parsed(entries, [record for record in records if "left_out" in record])
    except (ValueError, pa.ArrowTypeError) as error:
        raise InputError(chunk.path, str(error)) from error


def report_left_out(path: Path, records: list[Record], *, has_others: bool) -> None:
    """Name what a file lists but is no protein. A file that has nothing else is refused."""
    records = sorted(records, key=lambda record: record["line"])
    names = [
        f"{r['accession']} ({r['left_out']})" for r in records if r["left_out"] != NUCLEIC_ACID
    ]
    if nucleic := [r["accession"] for r in records if r["left_out"] == NUCLEIC_ACID]:
        names.append(f"{', '.join(nucleic[:3])} ({NUCLEIC_ACID}; {len(nucleic):,} in all)")
    if names and not has_others:
        raise InputError(path, f"it holds no protein, only {', '.join(names)}")
    if names:
        logger.warning("%s: left out %s", path, ", ".join(names))


def _parse_text(chunk: Chunk) -> list[Record]:
    parse = _PARSERS[chunk.entry_start]
    records = []
    for line, entry in _split(chunk):
        try:
            record = parse(entry)
        except ValueError as error:
            raise InputError(chunk.path, f"line {line}: {error}") from error
        record["line"] = line
        records.append(record)
    return records


def _split(chunk: Chunk) -> Iterator[tuple[int, str]]:
    """Each entry's line number and text."""
    text, start = chunk.text.replace("\xa0", " "), chunk.entry_start
    codes = _codes(text)
    breaks = np.flatnonzero(codes[:-1] == ord("\n"))
    lines = np.flatnonzero(codes[breaks + 1] == ord(start[0]))
    line, first = chunk.first_line, 0
    for number, end in zip(lines.tolist(), breaks[lines].tolist(), strict=True):
        if text.startswith(start, end + 1):
            yield line, text[first:end]
            line, first = chunk.first_line + number + 1, end + 1
    yield line, text[first:]


def _codes(text: str) -> np.ndarray:
    """A byte for each character, in which NumPy finds lines several times as fast as `str` does."""
    return np.frombuffer(text.encode("latin-1", "replace"), np.uint8)


def read_proteins(path: Path) -> pa.Table:
    """All entries of a file that fits in memory, repeats included."""
    parts = list(map(parse_chunk, read_chunks(path)))
    entries = pa.concat_tables(part.entries for part in parts)
    report_left_out(path, [r for part in parts for r in part.left_out], has_others=len(entries) > 0)
    return entries


def _record_reader(path: Path) -> Callable[[Path], Iterator[Record]] | None:
    """The reader of a file that is neither FASTA nor a flat file."""
    if format_suffix(path.name) in BINARY_SUFFIXES:
        return uniprot_table.read_entries
    with open_text(path) as stream:
        text = _PREAMBLE.sub("", stream.read(2**16), count=1)
    if text.startswith((*_PARSERS, *_OTHER_FORMATS)):
        return None
    if text.startswith("<"):
        return uniprot_xml.read_entries
    if text.startswith(("{", "[")) or '"primaryAccession":' in text:
        return uniprot_json.read_entries
    return uniprot_table.read_entries if _TABLE_HEADER.search(text) else None


def _entry_start(path: Path, opening: str, text: str) -> str:
    if not opening.strip():
        raise InputError(path, "the file is empty")
    for start in _PARSERS:
        if text.startswith(start):
            return start
    known = (name for start, name in _OTHER_FORMATS.items() if opening.startswith(start))
    found = next(known, None)
    raise InputError(
        path,
        "not FASTA (which starts with >), a Swiss-Prot flat file (which starts with ID), "
        "or UniProt's XML, JSON or table: "
        + (f"it is {found}" if found else f"it starts with {(text or opening)[:30]!r}"),
    )
