"""A template's match, and what the template's family says of the residues that it leaves out."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from warehouse.enzymes.methods.chains import Coordinates, Place
from warehouse.enzymes.methods.ec import Digits

SHORT_GAP = 8  # residues, over which homologues seldom differ in length
SAME_SITE = 14.0  # Å between two side chains


class Member(NamedTuple):
    """A residue of a family's site, in the structure that a template was cut from."""

    name: str | None  # the amino acid that the family has there, if it is known
    role: str | None
    is_main_chain: bool
    chain: str
    position: int  # along that chain
    variants: frozenset[str] = frozenset()  # amino acids that working homologues have there


class Template(NamedTuple):
    template_id: str
    family: str | None
    ecs: tuple[Digits, ...]
    family_ec: Digits
    source: str | None
    members: tuple[Member, ...]  # in the order of a match's residues
    left_out: tuple[Member, ...]  # the rest of the family's site


@dataclass
class Match:
    candidate_id: str
    template: Template
    residues: list[Place]
    probability: float
    rmsd: float
    is_lead: bool  # no likelier match has any of its residues

    @cached_property
    def odds(self) -> float:
        """The logarithm, within bounds that the ranker can tell apart."""
        probability = min(max(self.probability, 0.02), 1 - 1e-6)
        return math.log(probability / (1 - probability))

    @cached_property
    def weight(self) -> float:
        """Of its vote. Among true sites, the template's exact spacing marks its own family."""
        return math.exp(0.7 * self.odds + 4 * self.spacing)

    @cached_property
    def spacing(self) -> float:
        """The share of the template's gaps along the chain that the match has exactly."""
        pairs = sorted(
            (member.chain, member.position, place.index)
            for member, place in zip(self.template.members, self.residues, strict=True)
        )
        gaps = [b[1] - a[1] == b[2] - a[2] for a, b in pairwise(pairs) if a[0] == b[0]]
        return sum(gaps) / (len(gaps) + 0.5)


def left_out_residues(match: Match, atoms: Coordinates) -> Iterator[tuple[Member, Place | None]]:
    """Where the rest of the family's site lies; None for a residue that is nowhere near.

    A residue of another kind is given only where its spacing leaves no doubt.
    """
    members = [member for member in match.template.left_out if not member.is_main_chain]
    nearby = atoms.residues_near(match.residues, SAME_SITE) if members else []
    for member in members:
        expected = _by_spacing(match, member)
        alike = [place for place in nearby if atoms.parent(place) == member.name]
        alike = [place for place in alike if place not in match.residues]
        if expected in nearby and expected not in match.residues:
            # An insertion or an unseen loop shifts the residue, but leaves it near.
            shifted = [p for p in alike if abs(p.index - expected.index) <= 2]
            is_same = expected in alike or not shifted or _is_short(match, member)
            yield member, expected if is_same else shifted[0]
        elif not alike:
            yield member, None


def _anchors(match: Match, member: Member) -> list[tuple[int, Place]]:
    """The matched residues of its chain, nearest first, each with the gap from it to `member`."""
    pairs = zip(match.template.members, match.residues, strict=True)
    gaps = [(member.position - m.position, place) for m, place in pairs if m.chain == member.chain]
    return sorted(gaps, key=lambda pair: abs(pair[0]))


def _is_short(match: Match, member: Member) -> bool:
    return abs(_anchors(match, member)[0][0]) <= SHORT_GAP // 2


def _by_spacing(match: Match, member: Member) -> Place | None:
    anchors = _anchors(match, member)
    guesses: Sequence[Place] = [Place(place.index + gap, place.copy) for gap, place in anchors]
    if not guesses:
        return None
    agreeing = Counter(guesses)[guesses[0]]
    sides = {
        gap > 0 for (gap, _), guess in zip(anchors, guesses, strict=True) if guess == guesses[0]
    }
    is_sure = abs(anchors[0][0]) <= SHORT_GAP or len(sides) == 2 or agreeing == len(guesses) >= 3
    return guesses[0] if is_sure else None
