"""The one training protein that a prediction names, aligned in full."""

from typing import NamedTuple

import numpy as np

from warehouse.basics.process import core_count
from warehouse.compute.homology.alignment import align_pairs
from warehouse.compute.homology.sequences import Packed
from warehouse.compute.homology.statistics import MAX_EVALUE, evalues
from warehouse.quaternary.methods.votes import Matches

_CLOSE_IDENTITY = 0.3
_CLOSE_COVERAGE = 0.5
_HOPELESS_EVALUE = 0.1  # of a score in a band, which the full alignment seldom beats by much


class Nearest(NamedTuple):
    """For each query."""

    target: np.ndarray  # its best match if that is significant, or -1
    identity: np.ndarray  # or NaN
    is_close: np.ndarray  # whether that is plainly of its family

    @classmethod
    def find(
        cls, queries: Packed, targets: Packed, matches: Matches, twins: np.ndarray, jobs: int | None
    ) -> "Nearest":
        """`twins` has the target with each query's very sequence, or -1."""
        rows = np.unique(matches.query, return_index=True)[1]
        has_hope = matches.bits[rows] >= np.log2(targets.size / _HOPELESS_EVALUE)
        rows = rows[has_hope & (twins[matches.query[rows]] < 0)]
        query, target = matches.query[rows], matches.target[rows]
        found = align_pairs(queries, targets, query, target, core_count(jobs))
        lengths = queries.lengths[query]
        is_sure = evalues(found.bit_score, lengths, len(targets.codes)) <= MAX_EVALUE
        is_covered = found.query_span >= _CLOSE_COVERAGE * lengths

        nearest = cls(twins.copy(), np.where(twins < 0, np.nan, 1), twins >= 0)
        nearest.target[query[is_sure]] = target[is_sure]
        nearest.identity[query[is_sure]] = found.identity[is_sure]
        nearest.is_close[query] = is_sure & is_covered & (found.identity >= _CLOSE_IDENTITY)
        return nearest
