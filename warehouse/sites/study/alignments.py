"""The step `site_alignments`: where alignment alone would put each site, as a baseline."""

import polars as pl

from warehouse.sites.annotation.homologues import aligned_residues
from warehouse.sites.study.tables import SITE_ALIGNMENTS
from warehouse.sql import connect
from warehouse.store import Snapshot, Writer


def content(snapshot: Snapshot) -> list[tuple]:
    query = """
        select
            structure_id, geometry_hash, site_id, family, residue_indexes, symmetry_copies,
            source_structure_id
        from annotated_sites join structures using (structure_id) where is_complete order by all
    """
    with connect(snapshot) as session:
        return session.rows(query)


def run(writer: Writer, jobs: int | None) -> str:
    with connect(writer.snapshot) as session:
        targets = [structure_id for (structure_id,) in session.rows("from annotated_structures")]
    writer.clear(SITE_ALIGNMENTS)
    count = 0
    for rows in aligned_residues(writer.snapshot, targets, 0.0, jobs):
        alignments = rows.group_by("transfer").agg(
            pl.first("structure_id", "source_structure_id", "source_site_id", "family", "identity"),
            pl.min("chain"),
            residue_indexes=pl.col("residue_index").drop_nulls().unique().sort(),
        )
        writer.add(SITE_ALIGNMENTS, alignments.sort(SITE_ALIGNMENTS.key).to_arrow())
        count += len(alignments)
    return f"{count:,} alignments of a site to a chain"
