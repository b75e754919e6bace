"""Which of a homologue's EC numbers belong to the part of it that faces a site."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from warehouse.basics import ec
from warehouse.basics.ec import Digits
from warehouse.enzymes.methods.curated import Homologues

WHOLE = 0.75  # the share of a homologue that an alignment must cover to have all of its domains
ONE_DOMAIN = 550  # residues of an alignment, beyond which it may span several activities


class Locus(NamedTuple):
    """A site, or a stretch with no `places`."""

    places: Sequence[int]
    guides: Sequence[Digits] = ()  # the numbers of the templates that match there
    is_alone: bool = True  # its chain has no other site


def numbers_at(homologues: Homologues, hits: np.ndarray, locus: Locus) -> list[Sequence[Digits]]:
    """For each hit. One with unrelated activities keeps those that plainer evidence puts here."""
    found = [_not_elsewhere(homologues, hit, locus.places) for hit in hits.tolist()]
    plain = {
        number
        for hit, (numbers, is_settled) in zip(hits.tolist(), found, strict=True)
        if is_settled and homologues.is_significant[hit] and homologues.pairs[hit] <= ONE_DOMAIN
        for number in numbers
    }
    guides = [number[:3] for number in locus.guides]  # sister enzymes share a geometry
    chosen: list[Sequence[Digits]] = []
    for hit, (numbers, is_settled) in zip(hits.tolist(), found, strict=True):
        if not is_settled:
            backed = ec.closest(ec.closest(numbers, guides) or numbers, plain)
            backed = backed or ec.closest(numbers, guides)
            if locus.is_alone and homologues.hits.target_coverage[hit] >= WHOLE:
                numbers = backed or numbers
            elif backed and (len(backed) == 1 or not ec.are_unrelated(backed)):
                numbers = backed if locus.is_alone else [ec.common(backed)]
            else:
                numbers = [ec.common(backed or homologues.entries[hit].ecs)]
        chosen.append([number for number in numbers if number])
    return chosen


def _not_elsewhere(
    homologues: Homologues, hit: int, places: Sequence[int]
) -> tuple[Sequence[Digits], bool]:
    """The numbers that are not known to belong elsewhere in it, and whether all belong here."""
    entry = homologues.entries[hit]
    is_simple = len(entry.ecs) < 2 or not ec.are_unrelated(entry.ecs)
    if not entry.residues:
        return entry.ecs, is_simple
    faced = list(zip(homologues.residue_places[hit], entry.residues, strict=True))
    if is_simple:
        is_outside = all(place < 0 for place, _ in faced)
        is_other_part = is_outside and homologues.hits.target_coverage[hit] < WHOLE
        return () if is_other_part else entry.ecs, True
    here = [r for place, r in faced if place in places or (place >= 0 and not places)]
    sites = {residue.site for residue in here}
    if len(sites) == 1 and here[0].ecs:
        return here[0].ecs, True
    elsewhere = {number for _, r in faced if r.site not in sites for number in r.ecs}
    return [number for number in entry.ecs if number not in elsewhere], False
