"""Which columns of a user's table hold the ids of proteins and of structures."""

import re
from pathlib import Path

import polars as pl

from warehouse.basics.errors import InputError
from warehouse.basics.ids import UNIPROT_ACCESSION, archive_id
from warehouse.ingest.formats.annotations import column_name
from warehouse.ingest.formats.proteins.fasta_headers import accession_in
from warehouse.ingest.formats.spreadsheets.tabular import means_nothing
from warehouse.sql import Session

SAMPLED_VALUES = 500

_PROTEIN_HEADER = re.compile(
    r"(?:uniprot(?:kb)?_?)?(?:accession|entry)|uniprot(?:kb)?(?:_?(?:id|acc?))?|locus(?:_?tag)?|protein_id"
)
_GENE_HEADER = re.compile(r"gene(?:_?(?:name|symbol)s?)?")
_STRUCTURE_HEADER = re.compile(r"pdb(?:_?(?:id|code|entry))?|structure_id")
_WITH_CHAIN = re.compile(r"((?:pdb_\w{4})?[0-9][0-9a-z]{3})(?:[_:. -](\w{1,4})|([0-9a-z]))", re.I)

_STORED = """
    with sampled as (select unnest($1::varchar[]) as name)
    select
        name,
        alias_of(name) in (select alias from protein_ids),
        upper(name) in (select gene from internal.gene_names),
        name in (select structure_id from structures)
    from sampled
"""


def find_key_columns(
    session: Session, path: Path, rows: pl.DataFrame, protein: str | None, structure: str | None
) -> tuple[str | None, str | None]:
    """The column of proteins and that of structures: as given, or by header, or by content."""
    samples = {
        column.name: [v for v in values if not means_nothing(v)]
        for column in rows
        if len(values := column.drop_nulls().unique(maintain_order=True).head(SAMPLED_VALUES))
    }
    names = {value for values in samples.values() for value in values}
    names |= {split_chain(name)[0] or "" for name in names}
    stored = session.rows(_STORED, [list(names)])
    proteins, genes, structures = ({row[0] for row in stored if row[n]} for n in (1, 2, 3))

    def protein_score(name: str) -> float:
        values = [value for value in samples[name] if not value.isdigit()]
        hits = sum(
            v in proteins or bool(re.fullmatch(UNIPROT_ACCESSION, bare_id(v))) for v in values
        )
        return hits / max(len(samples[name]), 1) + 0.5 * bool(_PROTEIN_HEADER.fullmatch(name))

    def gene_score(name: str) -> float:
        hits = sum(v in genes or v in proteins for v in samples[name] if not v.isdigit())
        return hits / max(len(samples[name]), 1) + 0.5 * bool(_GENE_HEADER.fullmatch(name))

    def structure_score(name: str) -> float:
        # A year, or 10mM, is spelled like a PDB id, so a header or the store must agree.
        ids = {v: split_chain(v)[0] for v in samples[name] if not v.isdigit()}
        is_backed = "pdb" in name or not structures.isdisjoint([*ids, *ids.values()])
        hits = is_backed * sum(bool(entry) or v in structures for v, entry in ids.items())
        return hits / max(len(samples[name]), 1) + 0.5 * bool(_STRUCTURE_HEADER.fullmatch(name))

    protein, structure = (_named(path, rows, name) for name in (protein, structure))
    if structure is None:
        scores = {name: structure_score(name) for name in samples if name != protein}
        structure = _best(scores)
    if protein is None:
        others = [name for name in samples if name != structure]
        protein = _best({name: protein_score(name) for name in others})
        protein = protein or _best({name: gene_score(name) for name in others})
    return protein, structure


def _best(scores: dict[str, float]) -> str | None:
    return max(
        (name for name in scores if scores[name] >= 0.5), key=scores.__getitem__, default=None
    )


def _named(path: Path, rows: pl.DataFrame, name: str | None) -> str | None:
    if name is not None and column_name(name) not in rows.columns:
        raise InputError(path, f"no column named {name}; it has {', '.join(rows.columns)}")
    return name and column_name(name)


def bare_id(name: str) -> str:
    """`P00722` for `sp|P00722|BGAL_ECOLI` and `UniProtKB:P00722`."""
    return re.sub(r"(?i)^(?:(?:sp|tr)\||uniprot(?:kb)?:)([^|]+).*", r"\1", accession_in(name))


def split_chain(name: str) -> tuple[str | None, str | None]:
    """The archive entry that `name` spells, if any, and the chain after it, as in `1abc_A`."""
    if (entry := archive_id(name)) is None and (parts := _WITH_CHAIN.fullmatch(name)):
        return archive_id(parts[1]), parts[2] or parts[3]
    return entry, None
