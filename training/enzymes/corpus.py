"""The proteins and structures of known activity, and which of them are set aside."""

import hashlib
from collections.abc import Collection, Iterator
from pathlib import Path

import polars as pl

from training.holdout import split_structures
from warehouse import Warehouse
from warehouse.basics.ec import Digits
from warehouse.compute.homology import cluster
from warehouse.enzymes.families import TemplateFacts
from warehouse.enzymes.identify import Evidence, of_structures
from warehouse.enzymes.methods.joining import LEAST_PROBABILITY
from warehouse.enzymes.reference.activities import current_numbers
from warehouse.enzymes.reference.build import index_curated
from warehouse.enzymes.reference.index import Reference
from warehouse.enzymes.reference.mcsa import stored_sites
from warehouse.enzymes.steps import REFERENCE_STEP
from warehouse.ingest.formats.enzyme.nomenclature import Nomenclature
from warehouse.ingest.formats.templates.families import family_residues
from warehouse.ingest.loading.targets import read_stored
from warehouse.sites.matching.ranking import of_templates, ranked
from warehouse.sites.matching.templates import Templates
from warehouse.sites.tables import SITE_PROBABILITIES
from warehouse.store.indexes import Index
from warehouse.store.storage import open_storage

NOMENCLATURE = Nomenclature()

_PROTEINS = """
    with sites as (
        select accession, list(first_position - 1) as active_site
        from protein_features where kind = 'ACT_SITE' group by accession
    )
    select accession, sequence, ec, active_site
    from proteins left join sites using (accession) order by accession
"""
_CHAINS = "select structure_id, sequence from chains where length(sequence) >= 30 order by all"


class Corpus:
    """All test data in one store. `proteins` and `structures` have `is_held_out` and `is_fitted`.

    Proteins and chains are clustered together at 30% identity. A cluster is set aside if it has a
    structure that the ranker set aside, and so is a third of those with no structure.
    """

    def __init__(self, data: Path, work: Path) -> None:
        self.data, self.work = data, work
        self.warehouse = searched_store(work / "everything", data / "structures")
        self.warehouse.ingest_proteins(data / "reference" / "proteins.tsv.gz")
        self.warehouse.ingest_sites(data / "enzymes" / "sites.tsv.gz")
        snapshot = self.warehouse.store.snapshot()
        structures = split_structures(data, snapshot)
        proteins, chains = self.warehouse.sql(_PROTEINS), self.warehouse.sql(_CHAINS)
        if not (kept := work / "clusters.parquet").exists():
            leaders = cluster([*proteins["sequence"], *chains["sequence"]])
            pl.DataFrame({"cluster": leaders}).write_parquet(kept)
        leaders = pl.read_parquet(kept)
        proteins = proteins.hstack(leaders[: len(proteins)])
        chains = chains.hstack(leaders[len(proteins) :])
        chains = chains.join(structures.select("structure_id", "is_held_out"), on="structure_id")
        of_chains = dict(chains.group_by("cluster").agg(pl.any("is_held_out")).rows())
        is_held_out = pl.Series(
            of_chains.get(n, int(hashlib.md5(str(n).encode()).hexdigest(), 16) % 3 == 0)
            for n in proteins["cluster"]
        )
        self.proteins = proteins.with_columns(is_held_out=is_held_out, is_fitted=~is_held_out)
        linked = chains.filter(pl.col("is_held_out").any().over("cluster"))["structure_id"]
        self.structures = structures.with_columns(
            pl.col("ec").fill_null("").str.split(";"),
            is_fitted=~pl.col("is_held_out") & ~pl.col("structure_id").is_in(linked.implode()),
        )
        self.chains = chains

    def reference(
        self, name: str, *, has_chains: bool = False, unlisted: Collection[str] = ()
    ) -> Reference:
        """All proteins, and perhaps M-CSA's chains; less its sites in the `unlisted` structures."""

        def write(folder: Path) -> None:
            snapshot = self.warehouse.store.snapshot()
            listed = pl.DataFrame(family_residues()).filter(
                ~pl.col("structure_id").is_in([*unlisted, ""])
            )
            sites = [row for row in stored_sites(snapshot) if has_chains and row[0] not in unlisted]
            index_curated(snapshot, folder, listed.to_arrow(), sites)

        index = Index(open_storage(self.work), f"{name}-{REFERENCE_STEP.version}")
        if not index.is_whole():
            index.keep(write)
        return Reference(index.local())


def searched_store(folder: Path, structures: Path) -> Warehouse:
    warehouse = Warehouse(folder)
    warehouse.ingest_structures(structures)
    warehouse.ingest_templates(library="mcsa")
    warehouse.build("site_probabilities")
    return warehouse


def structure_evidence(
    warehouse: Warehouse,
    ids: list[str],
    reference: Reference,
) -> Iterator[Evidence]:
    """As `scan` has it, but without the templates cut from each structure."""
    snapshot = warehouse.store.snapshot()
    templates = Templates.read(snapshot)
    facts = TemplateFacts(templates, NOMENCLATURE)
    for start in range(0, len(ids), 100):
        keys = ids[start : start + 100]
        rows = snapshot.read(SITE_PROBABILITIES, keys=keys)
        source = pl.Series(of_templates(rows, templates.rows, "source_structure_id"))
        is_foreign = pl.Series(rows["structure_id"]) != source
        rows = rows.filter(
            (is_foreign & (pl.Series(rows["probability"]) >= LEAST_PROBABILITY)).to_arrow()
        )
        found = of_structures(
            reference, read_stored(snapshot, keys), ranked(rows, templates.rows), facts
        )
        yield from map(_unaided, found)


def _unaided(evidence: Evidence) -> Evidence:
    """Without the spacing that M-CSA lists for this very structure."""
    for match in evidence.matches:
        layouts = match.template.layouts.items()
        others = {layout: ids for layout, ids in layouts if set(ids) != {evidence.protein.name}}
        match.template = match.template._replace(layouts=others)
    return evidence


def true_numbers(stated: Collection[str]) -> tuple[Digits, ...]:
    return current_numbers(stated, NOMENCLATURE)


def is_right(number: Digits, truth: Collection[Digits]) -> bool:
    return any(known[: len(number)] == number for known in truth)
