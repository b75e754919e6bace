"""Tables that UniProt exports, under the column names from before and after 2022."""

import re
from collections.abc import Callable, Iterator
from datetime import date
from pathlib import Path
from typing import Any

from warehouse.errors import InputError
from warehouse.ingest import swissprot
from warehouse.ingest.sequences import Record, typed_sequence
from warehouse.ingest.tabular import (
    Field,
    field_positions,
    iter_rows,
    normal_name,
    open_table,
    whole_number,
)

_FEATURE_START = re.compile(rf"(?:^|; )({'|'.join(swissprot.FEATURE_KINDS)}) (?=[\w-]*:?[<>?\d])")
_FEATURE_COLUMNS = {
    "active_site": ("sequence_annotation_active_site",),
    "binding_site": ("sequence_annotation_binding_site",),
    "metal_binding": (),
    "nucleotide_binding": ("sequence_annotation_np_binding",),
    "calcium_binding": (),
    "site": (),
    "signal_peptide": (),
    "transmembrane": (),
}


def _items(text: str) -> list[str]:
    return [item.strip() for item in text.split(";") if item.strip()]


def _comments(topic: str) -> Callable[[str], str]:
    return lambda text: "\n".join(filter(None, re.split(rf";? ?{topic}: +", text)))


def _lineage(text: str) -> list[str]:
    taxa = (re.sub(r" \([a-z ]+\)$", "", taxon) for taxon in text.split(", "))
    return [taxon for taxon in taxa if taxon != "cellular organisms"]


def _day(text: str) -> str:
    try:
        return date.fromisoformat(text).isoformat()
    except ValueError:
        raise ValueError("a date such as 2024-01-31") from None


_FIELDS = {
    "accession": Field(aliases=("entry", "uniprot", "uniprot_id", "id")),
    "sequence": Field(default="", aliases=("seq",)),
    "entry_name": Field(default=None),
    "name": Field(default=None, aliases=("protein_names", "protein_name")),
    "is_reviewed": Field(
        lambda text: text.lower() in ("reviewed", "true"), None, ("reviewed", "status")
    ),
    "fragment": Field(default=None),
    "revised_on": Field(_day, None, ("date_of_last_modification",)),
    "gene_names": Field(str.split, None),
    "locus_tags": Field(
        lambda text: text.replace(";", " ").split(), None, ("gene_names_ordered_locus",)
    ),
    "organism": Field(default=None),
    "taxon_id": Field(whole_number, None, ("organism_id",)),
    "lineage": Field(_lineage, None, ("taxonomic_lineage", "taxonomic_lineage_all")),
    "location": Field(_comments("SUBCELLULAR LOCATION"), None, ("subcellular_location_cc",)),
    "subunit_text": Field(
        _comments("SUBUNIT"), None, ("subunit_structure", "subunit_structure_cc")
    ),
    "keywords": Field(_items, None, ("general_annotation_keywords",)),
    "ec": Field(_items, None, ("ec_number",)),
    "pdb_ids": Field(lambda text: _items(text.lower()), None, ("pdb", "cross_reference_pdb")),
    **{name: Field(default="", aliases=aliases) for name, aliases in _FEATURE_COLUMNS.items()},
}


def read_entries(path: Path) -> Iterator[Record]:
    with open_table(path, _FIELDS) as (header, _):
        present = field_positions(path, header, _FIELDS)
    if "sequence" not in present:
        raise InputError(
            path,
            "the table has no Sequence column, and a protein needs its sequence; export it with "
            "that column, or load it with `ingest annotations` to query it as it is",
        )
    states_ec = "ec" in present or "protein_names" in map(normal_name, header)
    for row in iter_rows(path, _FIELDS):
        if row["name"] and re.fullmatch(
            r"(?:de)?merged(?: into .*)?|deleted\.?", row["name"], re.I
        ):
            continue  # an obsolete accession, which UniProt lists without an entry
        try:
            yield _record(row, states_ec=states_ec)
        except ValueError as error:
            raise InputError(path, f"line {row['line']}: {row['accession']} {error}") from error


def _record(row: dict[str, Any], *, states_ec: bool) -> Record:
    description, fragment = row["name"] or "", row.pop("fragment")
    features: list[tuple[str, str]] = []
    for column in _FEATURE_COLUMNS:
        _, *parts = _FEATURE_START.split(row.pop(column))
        features += zip(parts[::2], parts[1::2], strict=True)
    ec = row["ec"] or list(dict.fromkeys(swissprot.EC_NUMBER.findall(description)))
    return row | {
        "origin": "table",
        "name": swissprot.parse_name(description),
        "is_fragment": bool(fragment or swissprot.FRAGMENT.search(description)),
        "ec": ec if ec or states_ec else None,
        "sequence": typed_sequence(row["sequence"]),
        "features": [
            swissprot.parse_feature(row["accession"], number, kind, re.sub("; +/", " /", text))
            for number, (kind, text) in enumerate(features, start=1)
        ],
    }
