"""Tables of oligomeric states, with or without the sequences."""

import re
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa

from warehouse.basics.errors import InputError
from warehouse.basics.oligomers import MIXED, SIZES
from warehouse.ingest.formats.proteins.fasta_headers import accession_in
from warehouse.ingest.formats.proteins.sequences import entry_rows, typed_sequence
from warehouse.ingest.formats.spreadsheets.tabular import (
    Field,
    means_nothing,
    normal_name,
    read_rows,
    whole_number,
)

MAX_SUBUNITS = 10_000

_MIXED = re.compile(r"hetero[- _]?(?:[\w-]*mer|complex)?|mixed(?:[- _]complex)?", re.IGNORECASE)
_LABEL_SCHEMA = pa.schema(
    {"accession": pa.string(), "subunits": pa.int32(), "evidence": pa.string(), "line": pa.int64()}
)


class LabelTable(NamedTuple):
    labels: pa.Table  # accession, subunits (or MIXED), evidence and line
    proteins: pa.Table  # the rows that have a sequence, as `ENTRY_SCHEMA`


def read_labels(path: Path) -> LabelTable:
    rows = read_rows(
        path,
        {
            "accession": Field(_accession, aliases=("entry", "uniprot", "uniprot_id", "id")),
            "subunits": Field(_subunits, aliases=("subunit_count", "oligomeric_state")),
            "evidence": Field(_optional_text, None),
            "organism": Field(_optional_text, None),
            "sequence": Field(_optional_text, None, ("seq",)),
        },
    )
    try:
        proteins = entry_rows([_protein(row) for row in rows if row["sequence"]])
    except ValueError as error:
        raise InputError(path, str(error)) from error
    return LabelTable(pa.Table.from_pylist(rows, _LABEL_SCHEMA), proteins)


def _protein(row: dict) -> dict:
    try:
        sequence = typed_sequence(row["sequence"])
    except ValueError as error:
        raise ValueError(f"line {row['line']}: {row['accession']} {error}") from error
    kept = {name: row[name] for name in ("accession", "organism", "line")}
    return kept | {"origin": "labels", "sequence": sequence}


def _accession(text: str) -> str:
    if means_nothing(text) or normal_name(text) in ("total", "grand_total"):
        raise ValueError("the id of a protein")
    return accession_in(text)


def _subunits(text: str) -> int:
    if _MIXED.fullmatch(text):
        return MIXED
    word = re.sub("^homo[- ]*", "", text.lower())
    if count := SIZES.get(word):
        return count
    if not 1 <= (count := whole_number(re.sub("-?mer$", "", word))) <= MAX_SUBUNITS:
        raise ValueError(f"between 1 and {MAX_SUBUNITS:,}")
    return count


def _optional_text(text: str) -> str | None:
    return None if means_nothing(text) else text
