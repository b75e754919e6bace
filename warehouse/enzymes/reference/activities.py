"""Which of a protein's EC numbers belongs to which of its sites."""

import re
from collections.abc import Iterable, Mapping

from msgspec.structs import replace

from warehouse.basics import ec
from warehouse.basics.ec import Digits
from warehouse.enzymes.methods.curated import CuratedResidue
from warehouse.ingest.formats.enzyme.nomenclature import Nomenclature

DOMAIN_GAP = 150  # residues between two catalytic ones, beyond which they are of two sites

_EC_NUMBER = re.compile(r"(?<![\d.])[1-7](?:\.(?:n?\d+|-)){1,3}")
_PURPOSE = re.compile(r"\bfor (.+?)(?: activity|[;.]|$)", re.IGNORECASE)
_PEPTIDASE = re.compile("protease|proteinase|peptidase")


def current_numbers(
    numbers: Iterable[str | None], nomenclature: Nomenclature
) -> tuple[Digits, ...]:
    """Replaced numbers count as their successors."""
    stated = (match[0] for text in numbers if (match := _EC_NUMBER.search(text or "")))
    found = (ec.digits(new) for old in stated for new in nomenclature.current(old))
    return tuple(dict.fromkeys(filter(None, found)))


def common_number(numbers: Iterable[str | None], nomenclature: Nomenclature) -> Digits:
    """The digits that these numbers, or their successors, share."""
    return ec.common(current_numbers(numbers, nomenclature) or [()])


def with_sites(
    residues: Mapping[int, CuratedResidue],
    notes: Mapping[int, str | None],
    numbers: tuple[Digits, ...],
    nomenclature: Nomenclature,
) -> tuple[CuratedResidue, ...]:
    """`residues` in order, each with its `site` and that site's share of `numbers`."""
    ordered = [residues[position] for position in sorted(residues)]
    if not ec.are_unrelated(numbers):
        return tuple(ordered)
    sites: list[tuple[list[Digits], list[CuratedResidue]]] = []
    for residue in ordered:
        noted = _noted(notes.get(residue.position), numbers, nomenclature)
        own = ec.closest(noted or numbers, [residue.family_ec]) or noted
        site = next((site for site in sites if own and site[0] == own), None)
        if not site and sites and not (own and sites[-1][0]):
            is_near = residue.position - sites[-1][1][-1].position <= DOMAIN_GAP
            site = sites[-1] if is_near else None
        if not site:
            sites.append(site := ([], []))
        site[0][:] = site[0] or own
        site[1].append(residue)
    return tuple(
        replace(residue, site=number, ecs=tuple(own))
        for number, (own, members) in enumerate(sites)
        for residue in members
    )


def _noted(
    note: str | None, numbers: tuple[Digits, ...], nomenclature: Nomenclature
) -> list[Digits]:
    """The numbers that a note such as "For protease activity" points at."""
    if not (purpose := _PURPOSE.search(note or "")):
        return []
    words = _words(purpose[1])
    shared = {n: len(words & _words(nomenclature.name(ec.written(n)) or "")) for n in numbers}
    if _PEPTIDASE.search(purpose[1].lower()):
        shared = {n: count + 1 for n, count in shared.items() if n[:2] == ("3", "4")}
    most = max([1, *shared.values()])
    return [number for number, count in shared.items() if count == most]


def _words(text: str) -> set[str]:
    return set(re.findall(r"[a-z]{4,}", text.lower()))
