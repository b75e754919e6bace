"""What every reader of protein sequences shares: the checks, the limits and the rows."""

import re
from typing import Any

import pyarrow as pa

from warehouse.basics.hashing import hash_bytes
from warehouse.ingest.tables.sequences import PROTEIN_FEATURES, PROTEINS

MAX_RESIDUES = 100_000  # the longest known protein has about 45,000
MAX_ID_LENGTH = 250
MAX_ENTRY_CHARACTERS = 2**24
NUCLEIC_ACID = "DNA or RNA"

Record = dict[str, Any]

# A protein as read: its row, its features, and where it starts in its file.
ENTRY_SCHEMA = pa.schema(
    [
        *PROTEINS.arrow_schema,
        ("features", pa.list_(pa.struct(PROTEIN_FEATURES.arrow_schema))),
        ("line", pa.int64()),
    ]
)

_COLUMNS = ENTRY_SCHEMA.names
_LINE, _SEQUENCE, _LENGTH, _SEQUENCE_HASH, _CONTENT_HASH, _DATE = map(
    _COLUMNS.index, ("line", "sequence", "length", "sequence_hash", "content_hash", "revised_on")
)
_ROW_TYPE = pa.struct(ENTRY_SCHEMA.set(_DATE, pa.field("revised_on", pa.string())))  # as ISO text
_NOT_BASES = str.maketrans("", "", "ACGTUN")


def clean_sequence(text: str) -> str:
    """`text` in upper case, less white space and a final `*`, if that leaves a protein."""
    sequence = "".join(text.split()).removesuffix("*")
    if not sequence:
        raise ValueError("has no sequence")
    if len(sequence) > MAX_RESIDUES:
        raise ValueError(f"has {len(sequence):,} letters, past the limit of {MAX_RESIDUES:,}")
    if not (sequence.isascii() and sequence.encode().isalpha()):
        raise ValueError(_describe_stray(sequence))
    return sequence.upper()


def typed_sequence(text: str) -> str:
    """Like `clean_sequence`, for a format that could as well hold DNA or RNA."""
    sequence = clean_sequence(text)
    # Asking for every base spares proteins that merely repeat Ala, Gly or Thr.
    has_each_base = set("ACGT") <= set(sequence.replace("U", "T"))
    is_mostly_bases = len(sequence.translate(_NOT_BASES)) <= 0.05 * len(sequence)
    if len(sequence) >= 20 and is_mostly_bases and has_each_base:
        raise ValueError("is a nucleotide sequence; translate it first")
    return sequence


def left_out(accession: str, reason: str) -> Record:
    """Stands for what a database lists among its proteins, but is none: a deleted entry, say."""
    return {"accession": accession, "left_out": reason}


def entry_rows(records: list[Record]) -> pa.Table:
    """Rows of `ENTRY_SCHEMA`. Each record has at least accession, origin, sequence and line."""
    rows = []
    for record in records:
        if len(record["accession"]) > MAX_ID_LENGTH:
            raise ValueError(
                f"line {record['line']}: the id is past the limit of {MAX_ID_LENGTH} characters"
            )
        row = [*map(record.get, _COLUMNS)]
        line, sequence = row[_LINE], row[_SEQUENCE]
        row[_LINE] = row[_SEQUENCE] = None  # where an entry stands is no part of its content
        row[_SEQUENCE_HASH] = hash_bytes(sequence.encode())
        row[_CONTENT_HASH] = hash_bytes(ascii(row).encode())
        row[_LINE], row[_SEQUENCE], row[_LENGTH] = line, sequence, len(sequence)
        rows.append(tuple(row))
    return pa.Table.from_struct_array(pa.array(rows, _ROW_TYPE)).cast(ENTRY_SCHEMA)


def long_entry(line: int) -> str:
    return f"line {line}: the entry is past the limit of {MAX_ENTRY_CHARACTERS >> 20} MB"


def _describe_stray(sequence: str) -> str:
    stray = re.findall("[^A-Za-z]", sequence)[0]
    place = f"{stray!r} at position {sequence.index(stray) + 1}"
    if stray in "-.~":
        return f"has a gap ({place}), as in an alignment; remove the gaps first"
    if stray == "*":
        return f"has a stop ({place}) before its end"
    return f"has {place}, which is not an amino acid"
