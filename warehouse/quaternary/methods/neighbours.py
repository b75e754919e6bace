"""Labelled homologues of a sequence, and what they say about its state."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from warehouse.compute.homology import find_homologues
from warehouse.compute.homology.statistics import MAX_EVALUE

MAX_HITS = 50
MAX_WEAK_EVALUE = 10.0  # even doubtful hits are a little better than chance

_CLOSE_IDENTITY = 0.3
_CLOSE_COVERAGE = 0.5
_DOUBT = 0.2  # the share that no vote can win, as labels err and relatives differ


class Hits(NamedTuple):
    """Alignments, by query and then from the best down. Coverage is that of the query."""

    query: np.ndarray
    target: np.ndarray
    identity: np.ndarray
    coverage: np.ndarray
    evalue: np.ndarray

    @classmethod
    def find(
        cls, queries: Sequence[str], targets: Sequence[str] | None, jobs: int | None
    ) -> "Hits":
        found = find_homologues(
            queries,
            targets,
            min_identity=0,
            max_evalue=MAX_WEAK_EVALUE,
            max_hits=MAX_HITS,
            jobs=jobs,
        )
        return cls(found.query, found.target, found.identity, found.query_coverage, found.evalue)

    def where(self, is_kept: np.ndarray) -> "Hits":
        return Hits(*(column[is_kept] for column in self))

    def significant(self) -> "Hits":
        return self.where(self.evalue <= MAX_EVALUE)

    def between(self, queries: np.ndarray, targets: np.ndarray, count: int) -> "Hits":
        """The hits among these rows of `count` sequences, numbered by their places in each list."""
        places = np.full((2, count), -1)
        places[0, queries], places[1, targets] = np.arange(len(queries)), np.arange(len(targets))
        moved = self._replace(query=places[0, self.query], target=places[1, self.target])
        return moved.where((moved.query >= 0) & (moved.target >= 0))

    def nearest(self, count: int) -> tuple[np.ndarray, np.ndarray]:
        """Each query's best significant target and their identity; else -1 and NaN."""
        hits = self.significant()
        queries, firsts = np.unique(hits.query, return_index=True)
        target, identity = np.full(count, -1), np.full(count, np.nan)
        target[queries], identity[queries] = hits.target[firsts], hits.identity[firsts]
        return target, identity

    def has_close(self, count: int) -> np.ndarray:
        """Whether each query has a homologue that is plainly of its family."""
        is_close = (self.identity >= _CLOSE_IDENTITY) & (self.coverage >= _CLOSE_COVERAGE)
        return np.bincount(self.where(is_close).significant().query, minlength=count) > 0

    def votes(self, count: int, classes: np.ndarray, prior: np.ndarray) -> list[np.ndarray]:
        """Two estimates (queries, classes) of the state, each drawn towards `prior`.

        One weighs hits by significance and so polls the superfamily. The other weighs them
        steeply by identity, and so follows the closest relatives.
        """
        significance = np.clip(1.5 - np.log10(np.maximum(self.evalue, 1e-300)), 0, 12) / 12
        closeness = significance * self.coverage * np.exp(12 * (self.identity - 0.3))
        cells = self.query * len(prior) + classes[self.target]
        estimates = []
        for weights in (significance, closeness):
            tally = np.bincount(cells, weights, count * len(prior)).reshape(count, len(prior))
            shares = (tally + prior) / (tally.sum(axis=1, keepdims=True) + 1)
            estimates.append((1 - _DOUBT) * shares + _DOUBT * prior)
        return estimates
