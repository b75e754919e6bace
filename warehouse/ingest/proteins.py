"""Cut a flat file or FASTA file of any size into chunks that can be parsed apart."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa

from warehouse.errors import InputError
from warehouse.ingest import fasta, swissprot
from warehouse.ingest.files import open_text
from warehouse.ingest.sequences import entry_rows

PROTEIN_SUFFIXES = (
    ".dat",
    ".txt",
    ".sw",
    ".swiss",
    ".spr",
    ".fasta",
    ".fa",
    ".faa",
    ".fas",
    ".pep",
)
CHUNK_CHARACTERS = 2**22
MAX_ENTRY_CHARACTERS = 2**24

_PARSERS = {module.ENTRY_START: module.parse_entry for module in (swissprot, fasta)}
_PREAMBLE = re.compile(r"(?:\s+|[;#].*)*+")
_OTHER_FORMATS = {
    "CLUSTAL": "a Clustal alignment",
    "# STOCKHOLM": "a Stockholm alignment",
    "LOCUS ": "a GenBank file",
    "HEADER ": "a PDB structure",
    "data_": "an mmCIF structure",
    "@": "FASTQ, which holds nucleotide reads",
    "<": "XML or HTML",
    "{": "JSON",
}


class Chunk(NamedTuple):
    """Whole entries of one file."""

    path: Path
    entry_start: str  # how each entry begins, which tells the format
    first_line: int
    text: str


def read_chunks(path: Path) -> Iterator[Chunk]:
    with open_text(path) as stream:
        opening = stream.read(CHUNK_CHARACTERS)
        text = _PREAMBLE.sub("", opening, count=1)
        entry_start = _entry_start(path, opening, text)
        line = 1 + opening.count("\n", 0, len(opening) - len(text))
        while block := stream.read(CHUNK_CHARACTERS):
            if cut := text.rfind("\n" + entry_start) + 1:
                yield Chunk(path, entry_start, line, text[:cut])
                line += text.count("\n", 0, cut)
            elif len(text) > MAX_ENTRY_CHARACTERS:
                limit = f"{MAX_ENTRY_CHARACTERS >> 20} MB"
                raise InputError(path, f"line {line}: the entry is past the limit of {limit}")
            text = text[cut:] + block
        yield Chunk(path, entry_start, line, text)


def parse_chunk(chunk: Chunk) -> pa.Table:
    """The chunk's entries, as rows of `ENTRY_SCHEMA`."""
    parse = _PARSERS[chunk.entry_start]
    records, line = [], chunk.first_line
    for entry in re.split(f"\n(?={chunk.entry_start})", chunk.text):
        try:
            record = parse(entry)
        except ValueError as error:
            raise InputError(chunk.path, f"line {line}: {error}") from error
        record["line"] = line
        records.append(record)
        line += entry.count("\n") + 1
    try:
        return entry_rows(records)
    except ValueError as error:
        raise InputError(chunk.path, str(error)) from error


def read_proteins(path: Path) -> pa.Table:
    """All entries of a file that fits in memory, repeats included."""
    return pa.concat_tables(map(parse_chunk, read_chunks(path)))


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
        "not FASTA (which starts with >) or a Swiss-Prot flat file (which starts with ID): "
        + (f"it is {found}" if found else f"it starts with {(text or opening)[:30]!r}"),
    )
