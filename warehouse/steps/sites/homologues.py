"""Align the store's annotated sites to other stored structures."""

from collections.abc import Collection

import polars as pl

from warehouse.compute.sites.transfer import Site, transfer_sites
from warehouse.sql import Session
from warehouse.store import Snapshot
from warehouse.store.tables.structures import CHAINS, RESIDUES

_SOURCE_RESIDUES = """
    select
        structure_id as source_structure_id, site_id as source_site_id, sites.family, sites.role,
        residues.chain, residues.sequence_position, residues.parent_name as source_parent
    from site_residues as sites
    join annotated_sites using (structure_id, site_id)
    join residues using (structure_id, residue_index)
    where annotated_sites.is_complete and sites.source_structure_id is null
        and sequence_position is not null
    order by all
"""
_SITE = ["source_structure_id", "source_site_id"]


def aligned_residues(
    session: Session, target_ids: Collection[str], min_identity: float, jobs: int | None
) -> pl.DataFrame:
    """One row per transfer of a site to a target, and residue of that site.

    The columns of `residues` describe what faces it, and are null where nothing does.
    """
    snapshot = session.snapshot
    sources = session.frame(_SOURCE_RESIDUES)
    sources = sources.with_columns(member=pl.int_range(pl.len(), dtype=pl.Int32).over(_SITE))
    grouped = sources.select(*_SITE, "family", "chain", "sequence_position").rows_by_key(
        [*_SITE, "family"]
    )
    sites = [Site._make((*key, residues)) for key, residues in grouped.items()]
    source_chains = _chains(snapshot, {site.structure_id for site in sites})
    transfers = transfer_sites(
        sites, source_chains, _chains(snapshot, target_ids), min_identity, jobs
    )
    schema = {"transfer": pl.Int64, "structure_id": pl.String, "identity": pl.Float64}
    schema |= dict.fromkeys(_SITE, pl.String)
    schema |= {"member": pl.Int32, "chain": pl.String, "sequence_position": pl.Int32}
    rows = pl.DataFrame(
        [
            (
                number,
                found.structure_id,
                found.identity,
                *found.site[:2],
                member,
                *(facing or (None, None)),
            )
            for number, found in enumerate(transfers)
            for member, facing in enumerate(found.residues)
        ],
        schema,
        orient="row",
    )
    residues = pl.DataFrame(snapshot.read(RESIDUES, keys=rows["structure_id"].unique().to_list()))
    rows = rows.join(sources.drop("chain", "sequence_position"), on=[*_SITE, "member"])
    return rows.join(residues, on=["structure_id", "chain", "sequence_position"], how="left")


def _chains(snapshot: Snapshot, ids: Collection[str]) -> dict[str, dict[str, str]]:
    chains: dict[str, dict[str, str]] = {}
    for row in snapshot.read(CHAINS, keys=ids).to_pylist():
        chains.setdefault(row["structure_id"], {})[row["chain"]] = row["sequence"]
    return chains
