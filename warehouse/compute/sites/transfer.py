"""Carry annotated sites over to homologous chains, by sequence alignment alone."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from warehouse.compute.homology import align, find_homologues

Chains = Mapping[str, Mapping[str, str]]  # sequences by structure and chain


class Site(NamedTuple):
    structure_id: str
    site_id: str
    family: str
    residues: list[tuple[str, int]]  # chain, and sequence position from 1


class Transfer(NamedTuple):
    site: Site
    structure_id: str
    identity: float  # the lowest of the chains' alignments
    residues: list[tuple[str, int] | None]  # what faces each of the site's, if anything


def transfer_sites(
    sites: Sequence[Site], sources: Chains, targets: Chains, min_identity: float, jobs: int | None
) -> Iterator[Transfer]:
    """Each site on each chain of another structure that its first chain is homologous to.

    Sequences cannot say which chains lie together. So a site's further chains are found only in a
    structure with just as many matching chains as the site has, and are paired in order.
    """
    queries = sorted({sources[s.structure_id][chain] for s in sites for chain, _ in s.residues})
    holders = defaultdict(list)
    for structure_id, chains in sorted(targets.items()):
        for chain, sequence in sorted(chains.items()):
            holders[sequence].append((structure_id, chain))
    # Each target looks for its own best sources, so that none is lost in a large family.
    sequences = sorted(holders)
    found = find_homologues(sequences, queries, min_identity=min_identity, jobs=jobs)
    aligned: dict[str, dict[str, dict[str, tuple[float, np.ndarray]]]] = {q: {} for q in queries}
    for target, query in zip(found.query.tolist(), found.target.tolist(), strict=True):
        alignment = align(queries[query], sequences[target])
        facing = np.zeros(len(queries[query]) + 1, np.int32)
        facing[alignment.a_positions + 1] = alignment.b_positions + 1
        for structure_id, chain in holders[sequences[target]]:
            aligned[queries[query]].setdefault(structure_id, {})[chain] = alignment.identity, facing

    for site in sites:
        own_chains = sorted({chain for chain, _ in site.residues})
        hits = [aligned[sources[site.structure_id][chain]] for chain in own_chains]
        for structure_id in hits[0].keys() - {site.structure_id}:
            options = [by_structure.get(structure_id, {}) for by_structure in hits]
            for pairing in _pairings(options):
                used = {
                    own: (c, *o[c]) for own, c, o in zip(own_chains, pairing, options, strict=False)
                }
                residues = [
                    (used[chain][0], facing)
                    if chain in used and (facing := int(used[chain][2][position]))
                    else None
                    for chain, position in site.residues
                ]
                if any(residues):
                    identity = min(identity for _, identity, _ in used.values())
                    yield Transfer(site, structure_id, identity, residues)


def _pairings(options: Sequence[Mapping[str, object]]) -> list[list[str]]:
    """Target chains for the site's chains, from those that each aligns to; else only its first's."""
    chosen: list[str] = []
    for chains in options:
        chosen += [chain for chain in sorted(chains) if chain not in chosen][:1]
    if len(chosen) == len(options) == len(set().union(*options)):
        return [chosen]
    return [[chain] for chain in sorted(options[0])]
