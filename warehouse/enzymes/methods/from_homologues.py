"""A chain's sites as its homologues tell them, checked in 3D where there are coordinates."""

from collections.abc import Iterator

import numpy as np

from warehouse.basics.chemistry import NAME_OF_LETTER
from warehouse.compute.homology.sequences import LETTERS
from warehouse.compute.network import Network
from warehouse.enzymes.methods.carrying import FEATURES, Column, find_columns, group_columns
from warehouse.enzymes.methods.chains import Coordinates, Place, Protein
from warehouse.enzymes.methods.changes import lost_residue
from warehouse.enzymes.methods.curated import CLOSE, SAME_PROTEIN, CuratedResidue, Homologues
from warehouse.enzymes.methods.matches import SAME_SITE
from warehouse.enzymes.methods.roles import UNKNOWN_RESIDUE, takes_part, wanted
from warehouse.enzymes.methods.site import Residue, Site

LIKELY_SITE, LIKELY_RESIDUE = 0.5, 0.4
MIN_LENGTH = 30  # residues; a peptide that is cut from an enzyme has no site
CERTAIN = 0.9  # a residue this likely stays even if it lies apart, as in a site between subunits
CURATED_SITE = 0.9  # the probability of M-CSA's site in the very protein that it describes


def carried_sites(
    protein: Protein, chain: int, homologues: Homologues, network: Network
) -> Iterator[Site]:
    if not (columns := find_columns(homologues)):
        return
    probabilities = network.probabilities(
        np.array([c.features for c in columns], np.float32), FEATURES
    )
    for group in group_columns(columns, probabilities):
        site = Site(chain)
        for index in sorted(group):
            _add(site, protein, homologues, columns[index], float(probabilities[index]))
        best_hit, best = min(
            (witness for index in group for witness in columns[index].witnesses),
            key=lambda witness: witness.hit,
        )
        site.probability = max((r.probability for r in site.residues.values()), default=0.0)
        likeness = homologues.likeness[best_hit] * homologues.is_significant[best_hit]
        if likeness >= SAME_PROTEIN and site.residues:
            _trust_curators(site)
        if site.probability >= LIKELY_SITE and len(homologues.codes) >= MIN_LENGTH:
            if likeness >= CLOSE:
                _note_missing(site, homologues, best_hit, best.site)
            if protein.atoms:
                _check_in_space(site, protein.atoms)
            yield site


def _add(
    site: Site, protein: Protein, homologues: Homologues, column: Column, chance: float
) -> None:
    place = Place(protein.chains[site.chain].indexes[column.place])
    hit, first = column.witnesses[0]
    is_key = chance >= LIKELY_RESIDUE
    is_kept = first.is_main_chain or first.code == homologues.codes[column.place]
    if not (is_key or homologues.is_significant[hit]):
        return
    # M-CSA's roles are the more exact: "nucleophile", where UniProt has "charge relay system".
    described = [witness.residue for witness in column.witnesses if witness.residue.role]
    role = min(described, key=lambda residue: residue.family is None).role if described else None
    lost = None
    if not is_kept:
        lost = lost_residue(homologues, column.place, _name(first), is_key, column.witnesses)
        is_unread = is_key and LETTERS[homologues.codes[column.place]] not in NAME_OF_LETTER
        if is_unread or (lost and protein.atoms and protein.atoms.is_beside_a_gap(place, 1)):
            site.missing[homologues.entries[hit].accession, first.position] = _named(role, first)
            return
        if not lost:
            return
    site.residues[place] = Residue(role, is_key, first.is_main_chain, lost, chance)
    for hit, residue in column.witnesses:
        site.found.add((homologues.entries[hit].accession, residue.position))
        if residue.family and homologues.is_significant[hit]:
            known = (residue.family_ec, float(homologues.likeness[hit]))
            site.families[residue.family] = max(known, site.families.get(residue.family, known))


def _trust_curators(site: Site) -> None:
    """M-CSA describes sites of which UniProt would list no residue."""
    for residue in site.residues.values() if site.probability < LIKELY_SITE else ():
        residue.is_listed = True
    site.probability = max(site.probability, CURATED_SITE)


def _note_missing(site: Site, homologues: Homologues, hit: int, number: int) -> None:
    """Beyond the alignment, a protein with several activities may have just another domain."""
    entry = homologues.entries[hit]
    low, high = homologues.hits.facing[hit, [homologues.first[hit], homologues.last[hit]]]
    for place, residue in zip(homologues.residue_places[hit], entry.residues, strict=True):
        is_key = residue.is_active_site or takes_part(residue.role)
        is_here = residue.site == number and (len(entry.ecs) < 2 or low < residue.position < high)
        if place < 0 and is_here and is_key:
            site.missing[entry.accession, residue.position] = _named(residue.role, residue)


def _check_in_space(site: Site, atoms: Coordinates) -> None:
    """Drop doubtful residues that lie far from the surest, and note if the rest is one site."""
    places = list(site.residues)
    chances = np.array([site.residues[place].probability for place in places])
    is_near = atoms.distances(places) <= SAME_SITE
    is_joined = is_near[is_near[chances.argmax()]].any(axis=0)
    for place, chance, joined in zip(places, chances, is_joined, strict=True):
        if not joined and chance < CERTAIN and not site.residues[place].lost:
            site.residues[place].is_listed = False
    is_listed = np.array([site.residues[place].is_listed for place in places])
    site.is_compact = bool(is_joined[is_listed].all() and is_joined.sum() > 1)


def _name(residue: CuratedResidue) -> str:
    return NAME_OF_LETTER.get(LETTERS[residue.code], UNKNOWN_RESIDUE)


def _named(role: str | None, residue: CuratedResidue) -> str:
    return wanted(role, _name(residue))
