"""Join what geometry and homologues say of a protein into its sites."""

from collections.abc import Iterator, Sequence

import numpy as np

from warehouse.basics import ec
from warehouse.basics.confidence import CONFIDENT_PLDDT, CONFIDENT_PROBABILITY
from warehouse.compute.network import Network
from warehouse.enzymes.methods.chains import Place, Protein
from warehouse.enzymes.methods.curated import CLOSE, OVERHANG, POINT_MUTANT, Homologues
from warehouse.enzymes.methods.domains import Locus, numbers_at
from warehouse.enzymes.methods.from_homologues import carried_sites
from warehouse.enzymes.methods.matches import SAME_SITE, Match
from warehouse.enzymes.methods.naming import HomologueVotes, weigh_claims
from warehouse.enzymes.methods.site import Site

LEAST_PROBABILITY = 0.05  # of a match that counts as evidence
VOTING_EVALUE = 1.0
DOMAIN_SHARE = 0.5  # of an enzyme that a stretch must match, or it may be just another domain of it
ALL_DOMAINS = 0.9
ADJACENT = 8.0  # Å between side chains of two chains, which cannot be of two sites

Votes = tuple[np.ndarray, list[Sequence[ec.Digits]]]  # some hits, and the numbers of each


def find_sites(
    protein: Protein, homologues: Sequence[Homologues], matches: Sequence[Match], network: Network
) -> list[Site]:
    """With `claims`, but for chance matches. `matches` come likeliest first."""
    sites = _joined(protein, homologues, matches, network)
    likely = [site for site in sites if not site.is_doubted]
    for site in likely if homologues else ():
        own, places = homologues[site.chain], _places_in_chain(site, protein)
        is_alone = sum(other.chain == site.chain for other in likely) == 1
        guides = [number for match in site.likely_matches for number in match.template.ecs]
        hits = _covering(own, places)
        voters = _less_dead_relatives(site, protein, own, hits)
        _weigh(site, protein, own, voters, numbers_at(own, voters, Locus(places, guides, is_alone)))
        if len(hits) and (site.residues or own.is_significant[hits[0]]):
            site.homologue = int(hits[0])
    for chain, own in enumerate(homologues):
        held = [p for s in likely if s.is_confident and (p := _places_in_chain(s, protein, chain))]
        for hits, numbers in [*_other_domains(own, held), *_curated_activities(own)]:
            sites.append(site := Site(chain, homologue=int(hits[0])))
            _weigh(site, protein, own, hits, numbers)
    return sites


def _joined(
    protein: Protein, homologues: Sequence[Homologues], matches: Sequence[Match], network: Network
) -> list[Site]:
    chains = enumerate(protein.chains if matches else ())
    chain_of = {index: number for number, chain in chains for index in chain.indexes}
    leads = [Site(_main_chain(m, chain_of), lead=m) for m in matches if m.is_lead]
    sites = [site for site in leads if site.lead and site.lead.probability >= CONFIDENT_PROBABILITY]
    unlikely = leads[len(sites) :]
    for chain, own in enumerate(homologues):
        for carried in carried_sites(protein, chain, own, network):
            if host := _host(carried, sites, protein):
                host.absorb(_within_reach(carried, host, protein))
            else:
                sites.append(carried)
    evidence = [match for match in matches if match.probability >= LEAST_PROBABILITY]
    for site in sites:
        site.matches = [match for match in evidence if _is_on(match, site)]
        places = _places_in_chain(site, protein)
        site.is_doubted = bool(places) and _is_refuted(site, homologues[site.chain], places)
        site.is_confident = _is_well_modelled(site, protein) and not site.is_doubted
    taken = {match.candidate_id for site in sites if not site.lead for match in site.matches}
    for site in unlikely:
        site.is_confident, site.is_doubted = False, True
    return [*sites, *(s for s in unlikely if s.lead and s.lead.candidate_id not in taken)]


def _main_chain(match: Match, chain_of: dict[int, int]) -> int:
    chains = [chain_of[place.index] for place in match.residues if place.index in chain_of]
    return max(chains, key=chains.count, default=0)


def _host(carried: Site, sites: Sequence[Site], protein: Protein) -> Site | None:
    """The site that `carried` is, or is a part of."""
    indexes = {place.index for place in carried.residues}

    def shared(site: Site) -> int:
        return sum(place.index in indexes for place in site.lead.residues) if site.lead else 0

    if (best := max(sites, key=shared, default=None)) and shared(best):
        return best
    for site in sites if protein.atoms else ():
        is_rest = carried.missing.keys() & site.found and site.missing.keys() & carried.found
        gaps = _gaps(carried.listed, _all_places(site), protein)
        if gaps.min(initial=np.inf) <= (
            SAME_SITE if is_rest or site.chain == carried.chain else ADJACENT
        ):
            return site
    return None


def _gaps(places: Sequence[Place], others: Sequence[Place], protein: Protein) -> np.ndarray:
    """From each of `places` to the nearest of `others`."""
    assert protein.atoms
    distances = protein.atoms.distances([*places, *others])[: len(places), len(places) :]
    return distances.min(axis=1, initial=np.inf)


def _within_reach(carried: Site, host: Site, protein: Protein) -> Site:
    """Between subunits, a chain's residues serve two sites. A change counts for both."""
    if host.lead:
        gaps = _gaps(list(carried.residues), host.lead.residues, protein)
        pairs = zip(carried.residues.items(), gaps, strict=True)
        carried.residues = {p: r for (p, r), gap in pairs if gap <= SAME_SITE or r.lost}
    return carried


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
    if site.residues or not site.lead or site.lead.is_of_kin or not len(hits):
        return False
    stated = homologues.entries[hits[0]].ecs
    guesses = [number for match in site.matches for number in match.template.ecs]
    is_close = homologues.likeness[hits[0]] >= CLOSE and homologues.is_significant[hits[0]]
    return bool(is_close and stated and guesses) and not any(
        ec.agree(a[:2], b[:2]) for a in stated for b in guesses
    )


def _other_domains(homologues: Homologues, held: Sequence[Sequence[int]]) -> Iterator[Votes]:
    """For each stretch that is like an enzyme, and has none of the sites at `held`."""
    is_voter = homologues.hits.evalue <= VOTING_EVALUE
    is_free = is_voter.copy()
    for places in held:
        is_free[_covering(homologues, places)] = False
    is_numbered = np.array([bool(entry.ecs) for entry in homologues.entries], bool)
    is_domain = homologues.hits.target_coverage >= DOMAIN_SHARE
    can_lead = is_free & homologues.is_significant & is_domain & is_numbered
    first, last = homologues.first, homologues.last
    while can_lead.any():
        lead = can_lead.argmax()
        overlap = np.minimum(last, last[lead]) - np.maximum(first, first[lead]) + 1
        hits = np.flatnonzero(is_voter & (2 * overlap >= last[lead] - first[lead]))
        can_lead &= 3 * overlap < np.minimum(last - first, last[lead] - first[lead])
        # A stretch beside a site belongs to that enzyme, if a better hit has both and no more.
        if is_free[hits[0]] or len(homologues.entries[hits[0]].ecs) > 1:
            yield hits, numbers_at(homologues, hits, Locus([], is_alone=not held))


def _curated_activities(homologues: Homologues) -> Iterator[Votes]:
    """The whole of a curated protein has each of its activities, wherever their sites may be."""
    if len(homologues.entries) and len(numbers := homologues.entries[0].ecs) > 1:
        is_same = homologues.likeness[0] >= POINT_MUTANT and homologues.is_significant[0]
        if is_same and homologues.hits.target_coverage[0] >= ALL_DOMAINS:
            for number in sorted(numbers, key=len, reverse=True):
                yield np.array([0]), [[number]]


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
    numbers: list[Sequence[ec.Digits]],
) -> None:
    votes = HomologueVotes(homologues, hits, numbers)
    site.claims = weigh_claims(votes, site.matches, protein.atoms is not None, site.probability)
