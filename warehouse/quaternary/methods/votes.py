"""The training proteins that a sequence resembles, and what they say about its state."""

from typing import NamedTuple

import numpy as np

from warehouse.compute.homology.ranking import Targets, rank_targets, self_scores
from warehouse.compute.homology.sequences import Packed
from warehouse.compute.homology.statistics import plain_bits

_DOUBT = 0.15  # the share that no vote can win, as labels err and relatives differ
_FAINTEST_BITS = -7  # even a score that 100 families reach by chance is a little better than none
_SURE_BITS = 12
_STEEPNESS = 16


class Matches(NamedTuple):
    """Pairs by query, and then from the best down."""

    query: np.ndarray
    target: np.ndarray
    bits: np.ndarray  # less the logarithm of the two lengths, so that chance gives about 0
    closeness: np.ndarray  # the score over the geometric mean of their scores with themselves

    @classmethod
    def find(
        cls, queries: Packed, targets: Targets, jobs: int | None, *, is_thorough: bool = False
    ) -> "Matches":
        query, target, score = rank_targets(queries, targets, jobs, is_thorough=is_thorough)
        cells = queries.lengths[query] * targets.sequences.lengths[target]
        best = np.sqrt(self_scores(queries)[query] * self_scores(targets.sequences)[target])
        return cls(query, target, plain_bits(score) - np.log2(cells), score / best)

    def among(self, family_count: int) -> "Matches":
        """With bits that allow for so many chances to match."""
        return self._replace(bits=self.bits - np.log2(family_count))

    @property
    def significance(self) -> np.ndarray:
        return np.clip(self.bits / _SURE_BITS, 0, 1)

    def nearness(self, count: int) -> np.ndarray:
        """The closeness of each query's nearest significant match, or 0."""
        nearest = np.zeros(count)
        np.maximum.at(nearest, self.query, self.closeness * self.significance)
        return nearest

    def votes(
        self, count: int, classes: np.ndarray, confidence: np.ndarray, prior: np.ndarray
    ) -> list[np.ndarray]:
        """Two estimates (queries, classes) of the state, each drawn towards `prior`.

        One polls the superfamily. The other is steep, and so follows the closest relatives.
        """
        broad = np.clip(self.bits - _FAINTEST_BITS, 0, 80) / 16
        steep = 0.15 * self.significance * np.exp(_STEEPNESS * self.closeness)
        cells, trust = self.query * len(prior) + classes[self.target], confidence[self.target] ** 2
        estimates = []
        for weights in (broad, steep):
            tally = np.bincount(cells, weights * trust, count * len(prior)).reshape(count, -1)
            shares = (tally + prior) / (tally.sum(axis=1, keepdims=True) + 1)
            estimates.append((1 - _DOUBT) * shares + _DOUBT * prior)
        return estimates
