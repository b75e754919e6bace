"""Tables that UniProt exports, under the column names from before and after 2022."""

import re
import unicodedata
from collections.abc import Callable, Collection, Iterator
from datetime import date
from itertools import zip_longest
from pathlib import Path
from typing import Any

from warehouse.basics.errors import InputError
from warehouse.basics.ids import UNIPROT_ACCESSION
from warehouse.ingest.formats.proteins import swissprot
from warehouse.ingest.formats.proteins.sequences import Record, left_out, typed_sequence
from warehouse.ingest.formats.spreadsheets.tabular import (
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
_NAME_COLUMNS = ("gene_names_primary", "gene_names_synonym")
_TAG_COLUMNS = ("gene_names_ordered_locus", "gene_names_orf")
_INACTIVE = re.compile(r"(?:deleted|(?:de)?merged|obsolete)\b.*", re.IGNORECASE)
_REVIEWED = dict.fromkeys(("reviewed", "true", "yes"), True)
_REVIEWED |= dict.fromkeys(("unreviewed", "false", "no"), False)


def _items(text: str) -> list[str]:
    return [item.strip() for item in text.split(";") if item.strip()]


def _comments(topic: str) -> Callable[[str], str]:
    return lambda text: "\n".join(filter(None, re.split(rf";? ?{topic}: +", text)))


def _lineage(text: str) -> list[str]:
    taxa = (re.sub(r" \([a-z ]+\)$", "", taxon) for taxon in text.split(", "))
    return [taxon for taxon in taxa if taxon != "cellular organisms"]


def _reviewed(text: str) -> bool | None:
    """A column named Status may be about something else."""
    return _REVIEWED.get(normal_name(unicodedata.normalize("NFKC", text)))


def _day(text: str) -> str:
    try:
        return date.fromisoformat(text).isoformat()
    except ValueError:
        raise ValueError("a date such as 2024-01-31") from None


_FIELDS = {
    "accession": Field(aliases=("entry", "uniprot", "uniprot_id", "id")),
    "sequence": Field(default=None, aliases=("seq",)),
    "entry_name": Field(default=None),
    "name": Field(default=None, aliases=("protein_names", "protein_name")),
    "is_reviewed": Field(_reviewed, None, ("reviewed", "status")),
    "fragment": Field(default=None),
    "revised_on": Field(_day, None, ("date_of_last_modification",)),
    **dict.fromkeys(("gene_names", *_NAME_COLUMNS), Field(default="")),
    "gene_names_ordered_locus": Field(default=None, aliases=("locus_tags",)),
    "gene_names_orf": Field(default=None),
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
    absent = {name: field.default for name, field in _FIELDS.items() if name not in present}
    has_genes = any(name.startswith("gene_names") for name in present)
    for cells in iter_rows(path, {name: _FIELDS[name] for name in present}):
        row = absent | cells
        if reason := _why_inactive(row):
            yield left_out(row["accession"], reason) | {"line": row["line"]}
            continue
        try:
            genes = _genes(row, present) if has_genes else {"gene_names": None}
            yield _record(row, states_ec=states_ec) | genes
        except ValueError as error:
            raise InputError(path, f"line {row['line']}: {row['accession']} {error}") from error


def _why_inactive(row: dict[str, Any]) -> str | None:
    """UniProt keeps a row for an obsolete accession, with at most its entry name and the reason."""
    if row["sequence"]:
        return None
    if row["name"]:
        reason = row["name"].removesuffix(".")
        return reason[0].lower() + reason[1:] if _INACTIVE.fullmatch(reason) else None
    is_bare = not row["organism"] and re.fullmatch(UNIPROT_ACCESSION, row["accession"])
    return "no sequence: deleted or merged" if is_bare else None


def _genes(row: dict[str, Any], present: Collection[str]) -> Record:
    """Names and locus tags as in the flat file. The column Gene Names has both, undivided."""
    # R writes NA for an empty cell, but it is also the gene of influenza's neuraminidase.
    absent = "NA" if row["name"] and "neuraminidase" not in row["name"].lower() else None

    def listed(*columns: str) -> list[str]:
        cells = [(row[name] or "").split(";") if row[name] != absent else [] for name in columns]
        by_gene = zip_longest(*cells, fillvalue="")
        return [name for gene in by_gene for part in gene for name in part.split()]

    tags, names = listed(*_TAG_COLUMNS), listed("gene_names")
    for tag in tags:
        if tag in names:
            del names[-1 - names[::-1].index(tag)]
    if "gene_names" not in present or all(name in present for name in _NAME_COLUMNS):
        names = listed(*_NAME_COLUMNS)
    has_names = any(name in present for name in ("gene_names", *_NAME_COLUMNS))
    has_tags = any(name in present for name in _TAG_COLUMNS)
    return {"gene_names": names if has_names else None, "locus_tags": tags if has_tags else None}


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
        "sequence": typed_sequence(row["sequence"] or ""),
        "features": [
            swissprot.parse_feature(row["accession"], number, kind, re.sub("; +/", " /", text))
            for number, (kind, text) in enumerate(features, start=1)
        ],
    }
