"""The EC number of a library template's site, which its chain's other domains may not share."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import NamedTuple

from warehouse.basics.ec import Digits, common, digits, written
from warehouse.ingest.formats.enzyme.nomenclature import Nomenclature


class Evidence(NamedTuple):
    """What is known of one site, in current numbers."""

    family: str
    family_ecs: Sequence[str]
    chain_ecs: Collection[str]  # of the chains that hold the site
    entry_ecs: Collection[str]  # of any chain of the PDB entry
    is_reference: bool  # whether it is the site that the family's number was curated for


def site_ecs(sites: Sequence[Evidence]) -> list[list[str]]:
    """Each site's own numbers, or else the class that all known sites of its family are in."""
    own = [_own(site) for site in sites]
    known: dict[str, set[str]] = defaultdict(set)
    for site, ecs in zip(sites, own, strict=True):
        known[site.family].update(ecs, site.family_ecs)
    # Homologues often differ in their substrate, which the last level names.
    classes = {family: _shared(ecs)[:3] for family, ecs in known.items()}
    return [
        ecs or ([written(levels)] if (levels := classes[site.family]) else [])
        for site, ecs in zip(sites, own, strict=True)
    ]


def enzyme_name(ecs: Sequence[str], nomenclature: Nomenclature) -> str | None:
    """The names of the numbers or, if none has one, of their nearest classes that do."""
    for depth in range(4, 0, -1):
        names = (nomenclature.name(written(digits(ec)[:depth])) for ec in ecs)
        if joined := "; ".join(dict.fromkeys(filter(None, names))):
            return joined
    return None


def _own(site: Evidence) -> list[str]:
    ecs = _most_specific(site.chain_ecs or site.entry_ecs)
    depths = [max((len(_shared([ec, f])) for f in site.family_ecs), default=0) for ec in ecs]
    depth = max(depths, default=0)
    closest = [ec for ec, own in zip(ecs, depths, strict=True) if own == depth]
    if site.is_reference and (depth < 2 or len(closest) > 1):
        return list(site.family_ecs)
    if depth >= 3 or (depth == 2 and _is_one_activity(closest)):
        return closest
    # A chain with one activity is most often a homologue that catalyses another reaction.
    return ecs if site.chain_ecs and _is_one_activity(ecs) else []


def _most_specific(ecs: Collection[str]) -> list[str]:
    classes = {written(digits(ec)[:n]) for ec in ecs for n in range(len(digits(ec)))}
    return sorted(set(ecs) - classes)


def _is_one_activity(ecs: Sequence[str]) -> bool:
    return len(ecs) == 1 or len(_shared(ecs)) >= 3


def _shared(ecs: Collection[str]) -> Digits:
    """The leading levels that all of `ecs` have in common."""
    return common(map(digits, ecs)) if ecs else ()
