"""The alignments within a dataset, by which the study tells near relatives from far ones."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from warehouse.compute.homology import find_homologues
from warehouse.compute.homology.statistics import MAX_EVALUE
from warehouse.quaternary.methods.pairs import where

MAX_HITS = 50
MAX_WEAK_EVALUE = 10.0


class Hits(NamedTuple):
    """Alignments, by query and then from the best down. Coverage is that of the query."""

    query: np.ndarray
    target: np.ndarray
    identity: np.ndarray
    coverage: np.ndarray
    evalue: np.ndarray

    @classmethod
    def find(cls, sequences: Sequence[str], jobs: int | None) -> "Hits":
        found = find_homologues(
            sequences,
            min_identity=0,
            max_evalue=MAX_WEAK_EVALUE,
            max_hits=MAX_HITS,
            jobs=jobs,
        )
        return cls(found.query, found.target, found.identity, found.query_coverage, found.evalue)

    def significant(self) -> "Hits":
        return where(self, self.evalue <= MAX_EVALUE)

    def nearest(self, count: int) -> tuple[np.ndarray, np.ndarray]:
        """Each query's best significant target and their identity; else -1 and NaN."""
        hits = self.significant()
        queries, firsts = np.unique(hits.query, return_index=True)
        target, identity = np.full(count, -1), np.full(count, np.nan)
        target[queries], identity[queries] = hits.target[firsts], hits.identity[firsts]
        return target, identity
