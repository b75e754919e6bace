"""Align the store's annotated sites to stored structures."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import polars as pl

from warehouse.basics.progress import track
from warehouse.basics.residue_labels import chain_label
from warehouse.ingest.tables.structures import CHAINS, RESIDUES, SYMMETRY_COPIES
from warehouse.sites.methods.transfer import Chain, Chains, Site, transfer_sites
from warehouse.sql import connect
from warehouse.store import Snapshot

TARGETS_AT_A_TIME = 1000

# A much-studied enzyme has hundreds of identical sites, and as many structures to align each to.
_SOURCE_RESIDUES = """
    select
        structure_id as source_structure_id, site_id as source_site_id, sites.family, sites.role,
        residues.chain, sites.symmetry_copy, residues.sequence_position,
        residues.parent_name as source_parent
    from site_residues as sites
    join site_twins using (structure_id, site_id)
    join residues using (structure_id, residue_index)
    where (structure_id, site_id) = (first_structure_id, first_site_id)
        and sites.source_structure_id is null and sequence_position is not null
    order by all
"""
_SITE = ["source_structure_id", "source_site_id"]
_PLACE = ["chain", "symmetry_copy", "sequence_position"]
_FACING = {
    "transfer": pl.Int64,
    "structure_id": pl.String,
    "identity": pl.Float64,
    **dict.fromkeys(_SITE, pl.String),
    "member": pl.Int32,
    "chain": pl.String,
    "chain_label": pl.String,
    "sequence_position": pl.Int32,
}


class Sources(NamedTuple):
    residues: pl.DataFrame
    sites: list[Site]
    chains: Chains


def aligned_residues(
    snapshot: Snapshot, target_ids: Iterable[str], min_identity: float, jobs: int | None
) -> Iterator[pl.DataFrame]:
    """For some targets at a time: a row per transfer of a site to one, and residue of that site.

    The columns of `residues` describe what faces it, and are null where nothing does.
    """
    sources, ids = _read_sources(snapshot), sorted(target_ids)
    starts = range(0, max(len(ids), 1), TARGETS_AT_A_TIME)
    for start in track(starts, "Aligning sites", len(starts)):
        yield _align(snapshot, sources, ids[start : start + TARGETS_AT_A_TIME], min_identity, jobs)


def _read_sources(snapshot: Snapshot) -> Sources:
    with connect(snapshot) as session:
        residues = session.frame(_SOURCE_RESIDUES)
    residues = residues.with_columns(member=pl.int_range(pl.len(), dtype=pl.Int32).over(_SITE))
    places = residues.select(*_SITE, "family", *_PLACE).rows_by_key([*_SITE, "family"])
    sites = [
        Site._make((*key, [(Chain(chain, copy), position) for chain, copy, position in own]))
        for key, own in places.items()
    ]
    chains = _chains(snapshot, {site.structure_id for site in sites})
    return Sources(residues.drop(_PLACE), sites, chains)


def _align(
    snapshot: Snapshot, sources: Sources, ids: list[str], min_identity: float, jobs: int | None
) -> pl.DataFrame:
    targets = _chains(snapshot, ids)
    transfers = transfer_sites(sources.sites, sources.chains, targets, min_identity, jobs)
    rows = [
        (number, found.structure_id, found.identity, *found.site[:2], member, *_place(at))
        for number, found in enumerate(transfers)
        for member, at in enumerate(found.residues)
    ]
    facing = pl.DataFrame(rows, _FACING, orient="row")
    residues = pl.DataFrame(snapshot.read(RESIDUES, keys=facing["structure_id"].unique().to_list()))
    facing = facing.join(sources.residues, on=[*_SITE, "member"])
    return facing.join(residues, on=["structure_id", "chain", "sequence_position"], how="left")


def _place(at: tuple[Chain, int] | None) -> tuple:
    return (at[0].name, chain_label(*at[0]), at[1]) if at else (None, None, None)


def _chains(snapshot: Snapshot, ids: Iterable[str]) -> Chains:
    chains: dict[str, dict[Chain, str]] = {}
    keys = list(ids)
    for row in snapshot.read(CHAINS, ["structure_id", "chain", "sequence"], keys=keys).to_pylist():
        chains.setdefault(row["structure_id"], {})[Chain(row["chain"])] = row["sequence"]
    for row in snapshot.read(SYMMETRY_COPIES, SYMMETRY_COPIES.key, keys=keys).to_pylist():
        own = chains[row["structure_id"]]
        own[Chain(row["chain"], row["symmetry_copy"])] = own[Chain(row["chain"])]
    return chains
