"""A template's match, and what the template's family says of the residues that it leaves out."""

import math
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from warehouse.basics.ec import Digits
from warehouse.enzymes.methods.chains import Coordinates, Place
from warehouse.enzymes.methods.roles import takes_part

SHORT_GAP = 8  # residues, over which homologues seldom differ in length
MIN_ANCHORS = 4  # residues at the template's own spacing, which vouch for the rest
BEYOND_CHANCE = 0.9  # the probability of a match from which one fewer will do
SAME_SPACING = 0.7  # the share of exact gaps in a match of the same protein, or nearly
NOWHERE = Place(-1)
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
    # The positions of `members` and then `left_out`, in the family's chains; and in whose.
    layouts: Mapping[tuple[int, ...], Collection[str]] = {}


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

    @property
    def is_of_kin(self) -> bool:
        """Whether it is spaced like the template's own protein, and too large for chance."""
        return self.spacing >= SAME_SPACING and len(self.residues) >= MIN_ANCHORS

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
    match = _as_spaced_alike(match)
    members = [member for member in match.template.left_out if not member.is_main_chain]
    nearby = atoms.residues_near(match.residues, SAME_SITE) if members else []
    for member in members:
        expected, is_exact = _by_spacing(match, member)
        free = [place for place in nearby if place not in match.residues]
        alike = [place for place in free if atoms.parent(place) == member.name]
        if expected in free:
            # An insertion or an unseen loop shifts the residue, but leaves it near.
            shifted = [p for p in alike if abs(p.index - expected.index) <= 2 and not is_exact]
            yield (
                member,
                min(shifted, key=lambda p: abs(p.index - expected.index), default=expected),
            )
        elif not alike:
            yield member, None


def _as_spaced_alike(match: Match) -> Match:
    """With the positions of a chain that has the very gaps of the match, if there is one."""
    template, count = match.template, len(match.residues)
    for layout in template.layouts if count >= MIN_ANCHORS else ():
        if len({place.index - at for place, at in zip(match.residues, layout, strict=False)}) == 1:
            pairs = zip((*template.members, *template.left_out), layout, strict=True)
            moved = tuple(member._replace(position=at) for member, at in pairs)
            return replace(
                match, template=template._replace(members=moved[:count], left_out=moved[count:])
            )
    return match


def _by_spacing(match: Match, member: Member) -> tuple[Place, bool]:
    """Where the gaps to the matched residues put `member`, and whether that is beyond doubt."""
    pairs = zip(match.template.members, match.residues, strict=True)
    anchors = [(member.position - m.position, at) for m, at in pairs if m.chain == member.chain]
    guesses = {gap: Place(at.index + gap, at.copy) for gap, at in anchors}
    nearest = min(guesses, key=abs)
    agreeing = [gap for gap, guess in guesses.items() if guess == guesses[nearest]]
    enough = MIN_ANCHORS - (match.probability >= BEYOND_CHANCE and takes_part(member.role))
    is_borne_out = min(agreeing) < 0 < max(agreeing) or len(agreeing) == len(guesses) >= enough
    if not (is_borne_out or abs(nearest) <= SHORT_GAP):
        return NOWHERE, False
    return guesses[nearest], is_borne_out or abs(nearest) <= SHORT_GAP // 2
