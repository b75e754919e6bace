"""Join what geometry and homologues say of a protein into its sites."""

from collections.abc import Iterator, Sequence

import numpy as np

from warehouse.basics.confidence import CONFIDENT_PLDDT, CONFIDENT_PROBABILITY
from warehouse.compute.network import Network
from warehouse.enzymes.methods import ec
from warehouse.enzymes.methods.chains import Place, Protein
from warehouse.enzymes.methods.curated import CLOSE, OVERHANG, Homologues
from warehouse.enzymes.methods.from_homologues import carried_sites
from warehouse.enzymes.methods.matches import SAME_SITE, Match
from warehouse.enzymes.methods.naming import HomologueVotes, weigh_claims
from warehouse.enzymes.methods.site import Site

LEAST_PROBABILITY = 0.05  # of a match that counts as evidence
VOTING_EVALUE = 1.0
# A hit stands for an enzyme's domain if it has this share of the enzyme, or this many residues.
DOMAIN_SHARE, DOMAIN_PAIRS = 0.5, 95


def find_sites(
    protein: Protein, homologues: Sequence[Homologues], matches: Sequence[Match], network: Network
) -> list[Site]:
    """With `claims` for the confident ones. `matches` come likeliest first."""
    chain_of = (
        {i: n for n, chain in enumerate(protein.chains) for i in chain.indexes} if matches else {}
    )
    leads = [Site(_main_chain(m, chain_of), lead=m) for m in matches if m.is_lead]
    sites = [site for site in leads if site.lead and site.lead.probability >= CONFIDENT_PROBABILITY]
    unlikely = leads[len(sites) :]
    for chain, own in enumerate(homologues):
        for carried in carried_sites(protein, chain, own, network):
            if host := _host(carried, sites, protein):
                host.absorb(carried)
            else:
                sites.append(carried)
    evidence = [match for match in matches if match.probability >= LEAST_PROBABILITY]
    for site in sites:
        site.matches = [match for match in evidence if _is_on(match, site)]
        site.is_confident = _is_well_modelled(site, protein)
    taken = {match.candidate_id for site in sites if not site.lead for match in site.matches}
    unlikely = [site for site in unlikely if site.lead and site.lead.candidate_id not in taken]
    for site in unlikely:
        site.is_confident, site.is_doubted = False, True

    places = {id(site): _places_in_chain(site, protein) for site in sites}
    for site in sites:
        if homologues and _is_refuted(site, homologues[site.chain], places[id(site)]):
            site.is_confident, site.is_doubted = False, True
    confident = [site for site in sites if site.is_confident]
    for site in confident:
        has_others = any(s is not site and s.chain == site.chain and s.residues for s in confident)
        own = homologues[site.chain]
        _weigh(site, protein, own, _covering(own, places[id(site)]), places[id(site)], has_others)
    for chain, own in enumerate(homologues):
        held = [p for s in confident if (p := _places_in_chain(s, protein, chain))]
        for hits in _other_domains(own, held):
            sites.append(site := Site(chain))
            _weigh(site, protein, own, hits, [], bool(held))
    return [*sites, *unlikely]


def _main_chain(match: Match, chain_of: dict[int, int]) -> int:
    chains = [chain_of[place.index] for place in match.residues if place.index in chain_of]
    return max(chains, key=chains.count, default=0)


def _host(carried: Site, sites: Sequence[Site], protein: Protein) -> Site | None:
    """The site that `carried` is, or of which another chain holds the rest."""
    indexes = {place.index for place in carried.residues}

    def shared(site: Site) -> int:
        return sum(place.index in indexes for place in site.lead.residues) if site.lead else 0

    if (best := max(sites, key=shared, default=None)) and shared(best):
        return best
    for site in sites:
        is_rest = carried.missing.keys() & site.found and site.missing.keys() & carried.found
        if is_rest and protein.atoms:
            distances = protein.atoms.distances([*carried.residues, *site.residues])
            if distances[: len(indexes), len(indexes) :].min() <= SAME_SITE:
                return site
    return None


def _is_on(match: Match, site: Site) -> bool:
    own = {place.index for place in match.residues}
    groups = (site.lead.residues if site.lead else (), site.residues)
    return any(len(own.intersection(p.index for p in group)) >= 2 for group in groups)


def _all_places(site: Site) -> list[Place]:
    return [*site.listed, *(site.lead.residues if site.lead else ())]


def _is_well_modelled(site: Site, protein: Protein) -> bool:
    plddt = protein.atoms.min_plddt(_all_places(site)) if protein.atoms else None
    return plddt is None or plddt >= CONFIDENT_PLDDT


def _places_in_chain(site: Site, protein: Protein, chain: int | None = None) -> list[int]:
    if not protein.chains:
        return []
    indexes = protein.chains[site.chain if chain is None else chain].indexes
    return sorted({indexes.index(p.index) for p in _all_places(site) if p.index in indexes})


def _covering(homologues: Homologues, places: Sequence[int]) -> np.ndarray:
    """The hits that span at least half of `places`."""
    first, last = homologues.first[:, None] - OVERHANG, homologues.last[:, None] + OVERHANG
    spanned = (first <= places) & (last >= places)
    is_voter = homologues.hits.evalue <= VOTING_EVALUE
    return np.flatnonzero(is_voter & (2 * spanned.sum(axis=1) >= max(len(places), 1)))


def _is_refuted(site: Site, homologues: Homologues, places: Sequence[int]) -> bool:
    """Whether it is a chance match: a close relative does other chemistry, and not there."""
    hits = _covering(homologues, places)
    if site.residues or not site.lead or site.lead.spacing >= 0.5 or not len(hits):
        return False
    stated = homologues.entries[hits[0]].ecs
    guesses = [number for match in site.matches for number in match.template.ecs]
    is_close = homologues.likeness[hits[0]] >= CLOSE and homologues.is_significant[hits[0]]
    return bool(is_close and stated and guesses) and not any(
        ec.agree(a[:2], b[:2]) for a in stated for b in guesses
    )


def _other_domains(homologues: Homologues, held: Sequence[Sequence[int]]) -> Iterator[np.ndarray]:
    """The hits of each stretch that is like an enzyme, and has none of the sites at `held`."""
    is_free = homologues.hits.evalue <= VOTING_EVALUE
    for places in held:
        is_free[_covering(homologues, places)] = False
    is_domain = (homologues.hits.target_coverage >= DOMAIN_SHARE) | (
        homologues.pairs >= DOMAIN_PAIRS
    )
    is_numbered = np.array([bool(entry.ecs) for entry in homologues.entries], bool)
    can_lead = is_free & homologues.is_significant & is_domain & is_numbered
    first, last = homologues.first, homologues.last
    while can_lead.any():
        lead = can_lead.argmax()
        overlap = np.minimum(last, last[lead]) - np.maximum(first, first[lead]) + 1
        spans = 2 * overlap >= last[lead] - first[lead]
        can_lead &= 3 * overlap < np.minimum(last - first, last[lead] - first[lead])
        # A stretch beside a site belongs to that enzyme, if one homologue has both and no more.
        whole = np.flatnonzero(spans & ~is_free & homologues.is_significant)
        is_part = len(whole) and whole[0] < lead and len(homologues.entries[whole[0]].ecs) < 2
        if not is_part:
            yield np.flatnonzero(spans & (homologues.hits.evalue <= VOTING_EVALUE))


def _less_dead_relatives(
    site: Site, protein: Protein, homologues: Homologues, hits: np.ndarray
) -> np.ndarray:
    """A non-enzyme that has lost a catalytic residue says nothing of one that has them all."""
    if any(residue.lost for residue in site.residues.values()):
        return hits
    indexes = protein.chains[site.chain].indexes
    key = [
        p.index for p in site.listed if p.index in indexes and not site.residues[p].is_main_chain
    ]
    has_all = homologues.is_same[hits][:, [*map(indexes.index, key)]].all(axis=1)
    return hits[has_all | homologues.is_enzyme[hits]]


def _weigh(
    site: Site,
    protein: Protein,
    homologues: Homologues,
    hits: np.ndarray,
    places: Sequence[int],
    has_other_sites: bool,
) -> None:
    guides = {number for match in site.likely_matches for number in match.template.ecs}
    voters = _less_dead_relatives(site, protein, homologues, hits)
    votes = HomologueVotes(homologues, voters, places, list(guides), has_other_sites)
    site.claims = weigh_claims(votes, site.matches, protein.atoms is not None, site.probability)
    if len(hits) and (site.residues or homologues.is_significant[hits[0]]):
        site.homologue = int(hits[0])
