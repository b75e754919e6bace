"""Labelled matches of many templates, with their features, from outside the held-out clusters."""

import random
from pathlib import Path

import numpy as np
import polars as pl

from training.holdout import split_structures
from warehouse import Warehouse
from warehouse.sites.matching.pipeline import read_batch
from warehouse.sites.ranker.features import FEATURE_COLUMNS, FEATURES, Describer
from warehouse.sites.study.labelled import read_candidates, read_templates
from warehouse.store.settings import SearchSettings

# Tolerance and largest RMSD of the templates that are cut from sites: the paper's, and tighter.
LIMITS = ((6.0, 4.0), (3.0, 2.5))
NEGATIVES_PER_TEMPLATE = 2000

# A structure with no EC number has no site, though the store cannot know that. A library template
# often has a residue that a family's annotation lacks, so its matches on a site are not negatives.
_LABELLED = """
    with on_sites as (
        select candidate_id from candidates join annotated_sites as sites using (structure_id)
        where len(list_intersect(candidates.residue_indexes, sites.residue_indexes)) > 1
    )
    select
        candidate_id, template_id, structure_id, family, origin, tolerance, rmsd,
        coalesce(is_positive, false) as is_positive
    from candidate_labels
    join (select candidate_id, rmsd from candidates) using (candidate_id)
    join templates using (template_id)
    where (is_positive is not null or structure_id in (select unnest($no_ec)))
        and (is_positive or origin != 'mcsa' or candidate_id not in (from on_sites))
"""


def make_examples(data: Path, work: Path) -> tuple[pl.DataFrame, list[str], list[str]]:
    """The examples, each standing for `weight` matches, and their structures and sequences."""
    everything = Warehouse(work / "everything")
    everything.ingest_structures(data / "structures")
    structures = split_structures(data, everything.store.snapshot()).filter(~pl.col("is_held_out"))
    structures = structures.filter(pl.col("label_class").is_in(["labelled", "no_ec"]))

    warehouse = Warehouse(work / "fitted")
    warehouse.ingest_structures(*(data / "structures" / name for name in structures["file"]))
    warehouse.ingest_sites(data / "enzymes" / "sites.tsv.gz")
    warehouse.ingest_templates(library="mcsa")
    for (tolerance, max_rmsd), table in zip(LIMITS, _cut_templates(warehouse), strict=True):
        path = work / f"templates_{tolerance}.tsv"
        table.write_csv(path, separator="\t")
        warehouse.ingest_templates(path, tolerance=tolerance, max_rmsd=max_rmsd)
    warehouse.build("candidates")

    no_ec = structures.filter(label_class="no_ec")["structure_id"].to_list()
    rows = _thin_negatives(warehouse.sql(_LABELLED, {"no_ec": no_ec}))
    rows = rows.join(
        structures.select("structure_id", "cluster_id", "label_class"), on="structure_id"
    )
    sequences = warehouse.sql("select distinct sequence from chains")["sequence"].to_list()
    return _with_features(warehouse, rows), structures["structure_id"].to_list(), sequences


def _cut_templates(warehouse: Warehouse) -> list[pl.DataFrame]:
    """For each of `LIMITS`, two to four residues of one site in each family that recurs."""
    residues = warehouse.sql(
        """
        select distinct on (structure_id, site_id, residue_index) *
        from site_residues
        semi join (from annotated_sites where is_complete) using (structure_id, site_id)
        qualify count(distinct structure_id) over (partition by family) > 1
        order by structure_id, site_id, residue_index, role
        """
    )
    chance = random.Random(0)
    tables: list[list[pl.DataFrame]] = [[] for _ in LIMITS]
    for (family,), rows in sorted(residues.partition_by("family", as_dict=True).items()):
        sites = [site for site in rows.partition_by("structure_id", "site_id") if len(site) > 1]
        for index, table in enumerate(tables if sites else []):
            site = chance.choice(sites)
            size = min(chance.choice([2, 3, 3, 4, 4, 4]), len(site))
            chosen = site[sorted(chance.sample(range(len(site)), size))]
            # Main-chain atoms match any residue, so two such residues give millions of matches.
            is_general = (chosen["role"] == "main_chain") | (chosen["residue_name"] == "GLY")
            if is_general.sum() <= (size == 4):
                table.append(chosen.with_columns(template_id=pl.lit(f"{family}_{index}")))
    return [pl.concat(table) for table in tables]


def _thin_negatives(rows: pl.DataFrame) -> pl.DataFrame:
    """Keep each template's closest negatives, and a weighted sample of the rest."""
    rows = rows.sort("template_id", "is_positive", "rmsd", "candidate_id")
    place = pl.int_range(1, pl.len() + 1).over("template_id", "is_positive")
    stride = pl.when("is_positive").then(1).otherwise((4 * place / NEGATIVES_PER_TEMPLATE).ceil())
    rows = rows.with_columns(weight=stride.cast(pl.Float64))
    return rows.filter(np.random.default_rng(0).random(len(rows)) * rows["weight"].to_numpy() < 1)


def _with_features(warehouse: Warehouse, rows: pl.DataFrame) -> pl.DataFrame:
    snapshot = warehouse.store.snapshot()
    templates = read_templates(snapshot)
    rows = rows.sort("structure_id", "candidate_id").drop("rmsd")
    parts = []
    for part in rows.with_columns(part=pl.col("structure_id").rle_id() // 100).partition_by("part"):
        batch = read_batch(snapshot, part["structure_id"].unique().to_list(), SearchSettings())
        features = Describer(templates, batch).features(
            read_candidates(snapshot, part, FEATURE_COLUMNS)
        )
        parts.append(part.drop("part").hstack(pl.DataFrame(features, schema=list(FEATURES))))
    # A template's own structure matches as no other does.
    own = warehouse.sql("select template_id, source_structure_id as structure_id from templates")
    return pl.concat(parts).join(own, on=own.columns, how="anti", maintain_order="left")
