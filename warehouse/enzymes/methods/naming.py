"""The EC numbers that homologues and matches vote for, and what tells how far to trust each."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from warehouse.basics import ec
from warehouse.basics.ec import Digits
from warehouse.enzymes.methods.curated import POINT_MUTANT, Homologues
from warehouse.enzymes.methods.matches import Match

SURE = 0.9  # the probability from which a digit is stated

_SIDE = ("bits", "identity", "count")
_SEQUENCE = (
    *("has_support", "log_bits", "identity", "likeness", "coverage", "target_coverage", "bits"),
    *("count", "numbers", *(f"{side}_{name}" for side in ("rival", "inert") for name in _SIDE)),
    *("vague_bits", "unnumbered_bits", "sharp_share", "broad_share", "depth_share", "variety"),
    *("breadth", "breadth_margin", "rival_margin", "conserved_kept"),
    *("catalytic_kept", "catalytic_lost", "binding_kept", "binding_lost", "best_bits"),
    *("distance", "is_same_protein"),
)
_MATCH = ("odds", "residues", "rmsd", "spacing", "sources")
_GEOMETRY = (
    *(f"{side}_{name}" for side in ("match", "rival_match") for name in _MATCH),
    *("has_match", "match_share", "family_share", "match_variety"),
)
FEATURES = (
    *(f"depth_{depth}" for depth in (1, 2, 3, 4)),
    *("is_structure", "has_homologues", "site_probability"),
    *_SEQUENCE,
    *_GEOMETRY,
)
# When curators have named the very same protein, neither a mutation nor a template says otherwise.
_BESIDE_THE_POINT = np.array(
    [
        name in _GEOMETRY or name.endswith(("_kept", "_lost", "_margin", "_share", "variety"))
        for name in FEATURES
    ]
)


class Claims(NamedTuple):
    """EC numbers, each after its parent, and their rows of `FEATURES`."""

    numbers: list[Digits]
    features: np.ndarray


class Name(NamedTuple):
    number: Digits
    probability: float


def weigh_claims(
    votes: "HomologueVotes", matches: Sequence[Match], is_structure: bool, site_probability: float
) -> Claims:
    geometry = _MatchVotes(matches)
    # Of the nearest relative's numbers, the one that the others like best.
    ballots = list(votes.ballots())
    nearest = [(numbers, 1e9) for numbers, _ in ballots if numbers][:1]
    winners = map(_winner, (ballots, ballots + nearest, geometry.ballots()))
    numbers = list(dict.fromkeys(w[: depth + 1] for w in winners for depth in range(len(w))))
    rows = [
        [
            *(len(number) == depth for depth in (1, 2, 3, 4)),
            *(is_structure, len(votes.hits) > 0, site_probability),
            *votes.features(number),
            *geometry.features(number),
        ]
        for number in numbers
    ]
    features = np.array(rows, np.float32).reshape(-1, len(FEATURES))
    is_same = features[:, [FEATURES.index("is_same_protein")]] > 0
    features[is_same & _BESIDE_THE_POINT] = 0
    return Claims(numbers, features)


def deepest_sure(numbers: Sequence[Digits], probabilities: np.ndarray) -> list[Name]:
    """The deepest number that is sure, after each of its parents; empty if no class is."""
    chance: dict[Digits, float] = {}
    for number, probability in zip(numbers, probabilities.tolist(), strict=True):
        chance[number] = min(probability, chance.get(number[:-1], 1.0))
    sure = [number for number in numbers if chance[number] >= SURE]
    best = max(sure, key=lambda number: (len(number), chance[number]), default=())
    return [Name(best[:depth], chance[best[:depth]]) for depth in range(1, len(best) + 1)]


def _winner(ballots: Iterable[tuple[Sequence[Digits], float]]) -> Digits:
    """Digit by digit, the one with the most weight; of equals, the one that is listed first."""
    tally: dict[Digits, float] = defaultdict(float)
    for numbers, weight in ballots:
        for prefix in dict.fromkeys(n[: depth + 1] for n in numbers for depth in range(len(n))):
            tally[prefix] += weight
    best: Digits = ()
    while children := [prefix for prefix in tally if prefix[:-1] == best]:
        best = max(children, key=tally.__getitem__)
    return best


def _supports(numbers: Iterable[Digits], claim: Digits) -> bool:
    return any(number[: len(claim)] == claim for number in numbers)


class HomologueVotes:
    """What the `hits` of one sequence say, each by its own `numbers`."""

    def __init__(
        self, homologues: Homologues, hits: np.ndarray, numbers: list[Sequence[Digits]]
    ) -> None:
        self.homologues, self.hits, self.numbers = homologues, hits, numbers
        self.bits = homologues.hits.bit_score[hits]
        self.ratio = self.bits / self.bits.max(initial=1)
        self._weights = np.exp(8 * self.ratio)
        self._is_enzyme = homologues.is_enzyme[hits]
        self._is_numbered = np.array(list(map(bool, numbers)), bool)

    def ballots(self) -> Iterable[tuple[Sequence[Digits], float]]:
        return zip(self.numbers, self._weights.tolist(), strict=True)

    def features(self, claim: Digits) -> list[float]:
        if not len(self.hits):
            return [0.0] * len(_SEQUENCE)
        homologues, hits = self.homologues, self.homologues.hits
        agrees = np.array([_supports(numbers, claim) for numbers in self.numbers])
        allows = np.array([any(ec.agree(n, claim) for n in numbers) for numbers in self.numbers])
        rival, inert = self._is_numbered & ~allows, ~self._is_enzyme
        sharp, broad = self._weights, np.exp(3 * self.ratio)
        counted = self._is_numbered | inert
        below = np.array([_supports(numbers, claim[:-1]) for numbers in self.numbers])
        against = [
            *self._side(rival),
            *self._side(inert),
            self.ratio[allows & ~agrees].max(initial=0),
            self.ratio[~counted].max(initial=0),
            sharp[agrees].sum() / (sharp[counted].sum() + 1e-9),
            broad[agrees].sum() / (broad[counted].sum() + 1e-9),
            agrees.sum() / (below.sum() + 1),
            math.log1p(len({n[: len(claim)] for numbers in self.numbers for n in numbers})),
        ]
        if not agrees.any():
            return [*[0.0] * 9, *against, *[0.0] * 8, math.log(self.bits[0]), 0.0, 0.0]
        row = int(agrees.argmax())
        best, friends = self.hits[row], self.hits[agrees]
        is_same = homologues.likeness[best] >= POINT_MUTANT and self.ratio[row] >= POINT_MUTANT
        return [
            1.0,
            math.log(self.bits[row]),
            hits.identity[best],
            homologues.likeness[best],
            homologues.pairs[best] / len(homologues.codes),
            hits.target_coverage[best],
            self.ratio[row],
            math.log(len(friends)),
            math.log(len(self.numbers[row])),
            *against,
            *self._spread(best, friends, self.hits[rival | inert]),
            *self._catalytic(friends),
            *self._binding(friends),
            math.log(self.bits[0]),
            math.log(1.01 - homologues.likeness[best]),
            is_same,
        ]

    def _side(self, is_member: np.ndarray) -> list[float]:
        if not is_member.any():
            return [0.0] * len(_SIDE)
        row = is_member.argmax()
        identity = self.homologues.hits.identity[self.hits[row]]
        return [self.ratio[row], identity, math.log1p(is_member.sum())]

    def _spread(self, best: int, friends: np.ndarray, foes: np.ndarray) -> list[float]:
        """Is the sequence nearer to its best supporter than others that agree, or that do not?"""
        homologues, codes = self.homologues, self.homologues.hits.codes
        is_paired = homologues.is_paired & homologues.is_paired[best]
        alike = (is_paired & (codes == codes[best])).sum(axis=1) / (is_paired.sum(axis=1) + 10)
        own, breadth = homologues.likeness[best], alike[friends].min()
        is_conserved = (is_paired[friends] & (codes[friends] == codes[best])).mean(axis=0) > 0.85
        kept = (is_conserved & homologues.is_same[best]).sum() / (is_conserved.sum() + 1)
        return [breadth, own - breadth, own - alike[foes].max(initial=0), kept]

    def _catalytic(self, friends: np.ndarray) -> list[float]:
        """Of the best supporter that has such residues: how many are kept, and lost."""
        homologues = self.homologues
        hit = next((h for h in friends.tolist() if h in homologues.residue_places), None)
        if hit is None:
            return [0.0, 0.0]
        faced = zip(homologues.residue_places[hit], homologues.entries[hit].residues, strict=True)
        kept = [p >= 0 and homologues.is_same[hit, p] for p, r in faced if not r.is_main_chain]
        return _kept_and_lost(sum(kept), len(kept))

    def _binding(self, friends: np.ndarray) -> list[float]:
        homologues = self.homologues
        hit = next((h for h in friends.tolist() if homologues.entries[h].binding), None)
        if hit is None:
            return [0.0, 0.0]
        places = homologues.places(hit, homologues.entries[hit].binding)
        return _kept_and_lost(homologues.is_same[hit, places[places >= 0]].sum(), len(places))


def _kept_and_lost(kept: int, count: int) -> list[float]:
    return [math.log1p(kept), (count - kept) / max(count, 1)]


class _MatchVotes:
    """What the matches on one site say. They come likeliest first."""

    def __init__(self, matches: Sequence[Match]) -> None:
        self._matches = [match for match in matches if match.template.ecs]
        self._weights = [match.weight for match in self._matches]

    def ballots(self) -> Iterable[tuple[Sequence[Digits], float]]:
        return zip((match.template.ecs for match in self._matches), self._weights, strict=True)

    def features(self, claim: Digits) -> list[float]:
        if not (matches := self._matches):
            return [0.0] * len(_GEOMETRY)
        weighed = list(zip(matches, self._weights, strict=True))
        friends = [(m, w) for m, w in weighed if _supports(m.template.ecs, claim)]
        foes = [(m, w) for m, w in weighed if not any(ec.agree(n, claim) for n in m.template.ecs)]
        total = sum(self._weights)
        likely = [match for match in matches if match.probability > 0.5]
        return [
            *_best_match(friends),
            *_best_match(foes),
            1.0,
            sum(weight for _, weight in friends) / total,
            sum(w for m, w in weighed if _supports([m.template.family_ec], claim)) / total,
            math.log1p(len({n[: len(claim)] for match in likely for n in match.template.ecs})),
        ]


def _best_match(weighed: list[tuple[Match, float]]) -> list[float]:
    if not weighed:
        return [0.0] * len(_MATCH)
    best, _ = max(weighed, key=lambda pair: pair[1])
    sources = {match.template.source for match, _ in weighed if match.probability > 0.5}
    return [best.odds + 4, len(best.residues), best.rmsd, best.spacing, math.log1p(len(sources))]
