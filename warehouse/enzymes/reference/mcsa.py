"""M-CSA's sites as reference: on the proteins that they describe, and on stored chains."""

import functools
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby, pairwise
from typing import Any, NamedTuple

import pyarrow as pa

from warehouse.basics.chemistry import AMINO_ACIDS
from warehouse.basics.ec import Digits, shared_depth
from warehouse.basics.ids import to_pdb_id
from warehouse.compute.homology.sequences import encode
from warehouse.enzymes.methods.curated import Curated, CuratedResidue
from warehouse.enzymes.methods.roles import METAL_LIGAND, is_by_main_chain, main_role
from warehouse.enzymes.reference.activities import common_number, with_sites
from warehouse.enzymes.reference.wild_types import with_wild_types
from warehouse.ingest.formats.enzyme.nomenclature import Nomenclature
from warehouse.ingest.tables.sites import SITES
from warehouse.sql import connect
from warehouse.store import Snapshot

MIN_UNAIDED = 3  # residues whose spacing alone is proof of their place in a protein

# Sites that were inferred from homology, by M-CSA or by us, are no reference.
_STORED_SITES = """
    with template_ecs as (
        select family, source_structure_id as structure_id, min(ec) as ec
        from templates
        group by all
    )
    select
        structure_id, chain, sequence, family, ec, role, sequence_position, sites.residue_number
    from site_residues as sites
    join residues using (structure_id, chain, residue_index)
    join chains using (structure_id, chain)
    left join template_ecs using (structure_id, family)
    where sites.source_structure_id is null and evidence is distinct from 'homology'
        and problem is null and sequence_position is not null
    order by all
"""


class Listed(NamedTuple):
    """A residue of a family's site, in one PDB chain."""

    family: str
    family_ec: Digits
    letter: str
    role: str | None
    is_main_chain: bool
    position: int  # along the chain's full sequence, from 0
    number: int | None  # the author's


@functools.cache
def residue_code(letter: str) -> int:
    return int(encode(letter)[0])


def sites_by_protein(
    families: pa.Table, nomenclature: Nomenclature
) -> dict[str, list[list[Listed]]]:
    """From `family_residues`. Those of reference chains come last."""
    found = defaultdict(list)

    def site(row: dict[str, Any]) -> tuple:
        return row["is_reference"], row["family"], row["structure_id"], row["chain"]

    for _, group in groupby(sorted(with_wild_types(families.to_pylist()), key=site), site):
        rows = list(group)
        listed = {row["chain_position"]: _listed(row, nomenclature) for row in rows}
        for accession in rows[0]["accessions"]:
            found[accession].append([listed[position] for position in sorted(listed)])
    return found


def _listed(row: Mapping[str, Any], nomenclature: Nomenclature) -> Listed:
    """It has the family's amino acid, since the chain may be a mutant's."""
    role = main_role(row["roles"])
    is_main_chain = is_by_main_chain(row["is_main_chain"], role)
    name = row["residue_name" if is_main_chain else "family_residue_name"]
    return Listed(
        row["family"],
        common_number([row["family_ec"]], nomenclature),
        AMINO_ACIDS[name].letter if name in AMINO_ACIDS else ".",
        role,
        is_main_chain,
        row["chain_position"] - 1,
        row["residue_number"],
    )


def place_families(
    sequence: str,
    numbers: Sequence[Digits],
    sites: Sequence[list[Listed]],
    active: Mapping[int, CuratedResidue],
) -> dict[int, CuratedResidue]:
    """The residues of each site that fits the sequence in just one place, by position.

    Where families overlap, the one that is nearest to the protein's EC `numbers` prevails.
    """

    def fit(site: list[Listed]) -> int:
        return max((shared_depth(site[0].family_ec, number) for number in numbers), default=0)

    placed: dict[int, CuratedResidue] = {}
    for site in sorted(sites, key=fit):
        shift = _shift(sequence, site, active)
        for listed in site if shift is not None else ():
            at = listed.position + (shift or 0)
            has_side_chain_role = at in active or (at in placed and not placed[at].is_main_chain)
            is_main_chain = listed.is_main_chain and not has_side_chain_role
            placed[at] = CuratedResidue(
                *(at, residue_code(sequence[at]), at in active, is_main_chain),
                listed.role or (active[at].role if at in active else None),
                listed.family,
                listed.family_ec,
            )
    return placed


def _shift(sequence: str, site: list[Listed], active: Mapping[int, CuratedResidue]) -> int | None:
    """From the chain's positions to the sequence's."""
    gaps = [0, *(b.position - a.position - 1 for a, b in pairwise(site))]
    pattern = "".join(f".{{{gap}}}{listed.letter}" for gap, listed in zip(gaps, site, strict=True))
    shifts = [found.start() - site[0].position for found in re.finditer(f"(?={pattern})", sequence)]
    on_active = [s for s in shifts if any(listed.position + s in active for listed in site)]
    as_numbered = [s for s in shifts if s == 0 or site[0].position + s + 1 == site[0].number]
    choices = (on_active, as_numbered, shifts if len(site) >= MIN_UNAIDED else [])
    return next((choice[0] for choice in choices if len(choice) == 1), None)


def stored_sites(snapshot: Snapshot) -> list[tuple]:
    """The residues of the curated sites in stored structures, with their chains."""
    if not snapshot.row_count(SITES):
        return []
    with connect(snapshot) as session:
        return session.rows(_STORED_SITES)


def curated_chains(
    rows: Sequence[tuple], families: pa.Table, nomenclature: Nomenclature
) -> Iterator[tuple[Curated, str]]:
    """From `stored_sites`, each with its sequence."""
    described = [
        row for row in with_wild_types(families.to_pylist() if rows else []) if row["is_reference"]
    ]
    family_ecs = {row["family"]: row["family_ec"] for row in described}
    listed = {
        (row["family"], row["structure_id"], row["residue_number"]): _listed(row, nomenclature)
        for row in described
    }
    for (structure_id, chain, sequence), members in groupby(rows, lambda row: row[:3]):
        residues: dict[int, CuratedResidue] = {}
        for *_, family, template_ec, kind, position, number in members:
            at, known = position - 1, listed.get((family, structure_id, number))
            if kind == "main_chain" and at in residues:
                continue
            stated = (family_ecs.get(family) or template_ec or "").split(",")
            residues[at] = CuratedResidue(
                at,
                residue_code(known.letter if known else sequence[at]),
                is_active_site=not known and kind == "catalytic",
                is_main_chain=known.is_main_chain if known else kind == "main_chain",
                role=known.role if known else METAL_LIGAND if kind == "cofactor_binding" else None,
                family=family,
                family_ec=common_number(stated, nomenclature),
            )
        numbers = tuple(dict.fromkeys(r.family_ec for r in residues.values() if r.family_ec))
        name = f"{to_pdb_id(structure_id) or structure_id}:{chain}"
        sites = with_sites(residues, {}, numbers, nomenclature)
        yield Curated(name, None, numbers, sites, is_construct=True), sequence
