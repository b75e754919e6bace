"""The step `uniprot_mapping`: settle which protein each chain is, residue by residue."""

import itertools
from collections.abc import Iterator
from operator import itemgetter
from typing import Any

import numpy as np
import polars as pl

from warehouse.basics.progress import track
from warehouse.ingest.tables.sequences import PROTEINS
from warehouse.ingest.tables.structures import CHAINS, RESIDUES
from warehouse.mapping.placement import (
    Chain,
    Placement,
    file_positions,
    place,
    runs,
    sifts_positions,
)
from warehouse.mapping.steps import MAPPING_STEP
from warehouse.mapping.tables import CHAIN_MAPPINGS, MAPPED_SEGMENTS
from warehouse.sql import connect
from warehouse.store import Snapshot, Writer

STRUCTURES_PER_PART = 2000
MIN_NEW_RESIDUES = 20  # that a protein must add to a chain, if nothing names it for that chain

_SOURCES = ("sifts", "file", "uniprot", "sequence")
_RUN_COLUMNS = ("first_index", "last_index", "first_position")
# A structure that has lost all its claims gets one row without a chain, so that it is cleared.
_STALE_CLAIMS = """
    with segments as (
        select structure_id, chain, list(sifts_uniprot order by sifts_uniprot) as segments
        from sifts_uniprot
        semi join structures using (structure_id)
        group by all
    ),

    claims as (
        select chain_claims.*, segments, structures.content_hash, sequence_hash
        from chain_claims
        join structures using (structure_id)
        left join proteins using (accession)
        left join segments using (structure_id, chain)
    ),

    hashed as (
        select
            structure_id,
            md5($1 || string_agg(to_json(claims) order by chain, accession)) as input_hash
        from claims
        group by structure_id
    )

    select structure_id, input_hash, claims.* exclude (structure_id)
    from (from hashed anti join chain_mappings using (structure_id, input_hash))
    join claims using (structure_id)
    union all by name
    select distinct structure_id from chain_mappings anti join hashed using (structure_id)
    order by structure_id, chain, accession
"""

Claim = dict[str, Any]


def run(writer: Writer, jobs: int | None) -> str:
    with connect(writer.snapshot) as session:
        claims = session.frame(_STALE_CLAIMS, [str(MAPPING_STEP.version)])
    part = (pl.col("structure_id").rle_id() // STRUCTURES_PER_PART).alias("part")
    parts = claims.with_columns(part).partition_by("part")
    chain_count = 0
    for rows in track(parts, "Mapping chains", len(parts)):
        mappings, segments = [], []
        for own, chain, residues, proteins in _chains(writer.snapshot, rows.drop_nulls("chain")):
            for claim, placement, is_accepted in _settle(own, chain, residues, proteins):
                mappings.append(claim | _summary(placement) | {"is_accepted": is_accepted})
                for edges in runs(residues["residue_index"].to_numpy(), placement.positions):
                    segments.append(claim | dict(zip(_RUN_COLUMNS, edges, strict=True)))
        for table, records in ((CHAIN_MAPPINGS, mappings), (MAPPED_SEGMENTS, segments)):
            writer.retire(table, "structure_id", set(rows["structure_id"]))
            writer.add(table, table.from_records(records))
        chain_count += len({(m["structure_id"], m["chain"]) for m in mappings if m["is_accepted"]})
        writer.checkpoint()
    return f"mapped {chain_count:,} chains"


def _chains(
    snapshot: Snapshot, claims: pl.DataFrame
) -> Iterator[tuple[list[Claim], Chain, pl.DataFrame, dict[str, str]]]:
    """Each chain's claims and residues, with the sequences of the proteins that are stored."""
    ids = set(claims["structure_id"])
    residues = pl.DataFrame(snapshot.read(RESIDUES, keys=ids)).drop_nulls("sequence_position")
    by_chain = residues.partition_by("structure_id", "chain", as_dict=True)
    chains = {
        (c["structure_id"], c["chain"]): c for c in snapshot.read(CHAINS, keys=ids).to_pylist()
    }
    stored = snapshot.read(PROTEINS, ["accession", "sequence"], keys=set(claims["accession"]))
    proteins = dict(pl.DataFrame(stored).rows())
    for key, own in itertools.groupby(claims.to_dicts(), itemgetter("structure_id", "chain")):
        rows = by_chain[key]
        chain = Chain(
            chains[key]["sequence"],
            rows["residue_number"].to_numpy(),
            (rows["insertion_code"] != "").to_numpy(),
            chains[key]["deposited_sequence"],
            chains[key]["deposited_start"],
        )
        yield list(own), chain, rows, proteins


def _settle(
    claims: list[Claim], chain: Chain, residues: pl.DataFrame, proteins: dict[str, str]
) -> Iterator[tuple[Claim, Placement, bool]]:
    """Share the residues out among the claims, the best checked first, and say which stand."""
    placed = [
        (claim, place(chain, proteins.get(claim["accession"]), _stated(claim, chain, residues)))
        for claim in claims
    ]
    placed.sort(key=lambda pair: _precedence(*pair))
    is_free, is_settled = np.ones(len(chain.sequence), bool), False
    for claim, placement in placed:
        gained = int(np.count_nonzero(placement.positions * is_free))
        is_mostly_new = 2 * gained > int(np.count_nonzero(placement.positions))
        if claim["given_accessions"]:
            # A file may still name an accession that SIFTS has since replaced.
            is_unplaced_part = claim["source"] == "sifts" and not placement.method
            is_accepted = is_mostly_new or is_unplaced_part or not is_settled
        else:
            is_accepted = is_mostly_new and gained >= min(MIN_NEW_RESIDUES, len(is_free))
        positions = placement.positions * is_free * is_accepted
        is_free &= positions == 0
        is_settled |= is_accepted
        yield claim, placement._replace(positions=positions), is_accepted


def _stated(claim: Claim, chain: Chain, residues: pl.DataFrame) -> dict[str, np.ndarray]:
    given = claim["given_accessions"]
    segments = [row for row in claim["segments"] or [] if row["uniprot_accession"] in given]
    stated = {"sifts": sifts_positions(chain, segments)}
    in_file = residues["uniprot_accession"].is_in(given).fill_null(False).to_numpy()
    if in_file.any():
        offsets = residues["uniprot_position"].fill_null(0).to_numpy() * in_file
        stated["file"] = file_positions(chain, offsets)
    return stated


def _precedence(claim: Claim, placement: Placement) -> tuple:
    is_named = bool(claim["given_accessions"])
    source = _SOURCES.index(claim["source"])
    return not placement.identical, not placement.method, not is_named, source, -placement.identical


def _summary(placement: Placement) -> dict[str, Any]:
    known = placement.positions[placement.positions > 0].tolist()
    span = {"first_position": min(known, default=None), "last_position": max(known, default=None)}
    return span | {"method": placement.method, "identity": placement.identity}
