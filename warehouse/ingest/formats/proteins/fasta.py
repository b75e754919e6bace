"""Protein FASTA."""

import re

from warehouse.ingest.formats.proteins.fasta_headers import parse_header
from warehouse.ingest.formats.proteins.sequences import (
    NUCLEIC_ACID,
    Record,
    left_out,
    typed_sequence,
)

ENTRY_START = ">"

_COMMENT = re.compile(r"\n[;#].*")
_BASES = re.compile(r"[ACGTUINX\s]*[ACGTUINX]\s*")


def parse_entry(text: str) -> Record:
    """One record, from its `>` to the end of its sequence."""
    header = text.partition("\n")[0]
    words = header.removeprefix(ENTRY_START).split()
    if not words:
        raise ValueError("the header has no id")
    record = parse_header(words[0], " ".join(words[1:]))
    letters = _COMMENT.sub("", text[len(header) :])
    # The PDB lists a complex's DNA and RNA beside its proteins.
    if record.get("is_nucleic") or (record.get("may_be_nucleic") and _BASES.fullmatch(letters)):
        return left_out(record["accession"], NUCLEIC_ACID)
    try:
        return record | {"origin": "fasta", "sequence": typed_sequence(letters)}
    except ValueError as error:
        raise ValueError(f"{record['accession'][:60]} {error}") from error
