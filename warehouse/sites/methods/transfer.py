"""Carry annotated sites over to homologous chains, by sequence alignment alone."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from warehouse.compute.homology import align, find_homologues


class Chain(NamedTuple):
    name: str
    symmetry_copy: int = 1


Chains = Mapping[str, Mapping[Chain, str]]  # sequences by structure and chain


class Site(NamedTuple):
    structure_id: str
    site_id: str
    family: str
    residues: list[tuple[Chain, int]]  # chain, and sequence position from 1


class Transfer(NamedTuple):
    site: Site
    structure_id: str
    identity: float  # the lowest of the chains' alignments
    residues: list[tuple[Chain, int] | None]  # what faces each of the site's, if anything


class _Aligned(NamedTuple):
    identity: float
    facing: np.ndarray  # the target's position at each of the source's, both from 1; 0 at a gap


def transfer_sites(
    sites: Sequence[Site], sources: Chains, targets: Chains, min_identity: float, jobs: int | None
) -> Iterator[Transfer]:
    """Each site on each chain of the targets that its first chain is homologous to.

    Sequences cannot say which chains lie together. So a site's further chains are found only in a
    structure with just as many matching chains as the site has, and are paired in order. Symmetry
    copies count as chains for a site that has any.
    """
    sequences = sorted({sources[s.structure_id][chain] for s in sites for chain, _ in s.residues})
    aligned = _align_to_chains(sequences, targets, min_identity, jobs)
    for site in sites:
        own_chains = sorted({chain for chain, _ in site.residues})
        hits = [aligned[sources[site.structure_id][chain]] for chain in own_chains]
        has_copies = any(chain.symmetry_copy > 1 for chain in own_chains)
        for structure_id in sorted(hits[0]):
            options = [by_structure.get(structure_id, {}) for by_structure in hits]
            for pairing in _pairings(options, has_copies):
                faced: dict[tuple[Chain, int], tuple[Chain, int]] = {}
                identity = 1.0
                for own, chain, found_chains in zip(own_chains, pairing, options, strict=False):
                    chain_identity, facing = found_chains[chain]
                    identity = min(identity, chain_identity)
                    faced |= {
                        (name, position): (chain, int(facing[position]))
                        for name, position in site.residues
                        if name == own and facing[position]
                    }
                if faced:
                    yield Transfer(
                        site, structure_id, identity, list(map(faced.get, site.residues))
                    )


def _align_to_chains(
    sources: list[str], targets: Chains, min_identity: float, jobs: int | None
) -> dict[str, dict[str, dict[Chain, _Aligned]]]:
    """By source sequence, target structure and chain: the alignment, if they are homologous."""
    holders = defaultdict(list)
    for structure_id, chains in sorted(targets.items()):
        for chain, sequence in sorted(chains.items()):
            holders[sequence].append((structure_id, chain))
    # Each target looks for its own best sources, so that none is lost in a large family.
    sequences = sorted(holders)
    found = find_homologues(sequences, sources, min_identity=min_identity, jobs=jobs)
    aligned: dict[str, dict[str, dict[Chain, _Aligned]]] = {source: {} for source in sources}
    for query, hit in zip(found.query.tolist(), found.target.tolist(), strict=True):
        source, target = sources[hit], sequences[query]
        alignment = align(source, target)
        facing = np.zeros(len(source) + 1, np.int32)
        facing[alignment.a_positions + 1] = alignment.b_positions + 1
        result = _Aligned(alignment.identity, facing)
        for structure_id, chain in holders[target]:
            aligned[source].setdefault(structure_id, {})[chain] = result
    return aligned


def _pairings(options: Sequence[Iterable[Chain]], with_copies: bool) -> list[list[Chain]]:
    """A target chain for each of the site's, from those it aligns to; else only for its first."""
    usable = [sorted(c for c in found if with_copies or c.symmetry_copy == 1) for found in options]
    chosen: list[Chain] = []
    for chains in usable:
        chosen += [chain for chain in chains if chain not in chosen][:1]
    if len(chosen) == len(usable) == len(set().union(*usable)):
        return [chosen]
    return [[chain] for chain in usable[0] if chain.symmetry_copy == 1]
