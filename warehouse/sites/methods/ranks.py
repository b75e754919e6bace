"""Count the negatives that outrank each positive. Every ROC measure follows from these counts."""

import numpy as np

from warehouse.compute.columns import offsets_of
from warehouse.compute.jit import kernel


def count_ranks(
    positive_unit: np.ndarray,
    positive_scores: np.ndarray,
    negative_unit: np.ndarray,
    negative_scores: np.ndarray,
) -> np.ndarray:
    """For each positive and column of scores: the negatives of its unit above it, tied, and in all.

    Higher scores are better. Counts for separate batches of negatives add up.
    """
    units = max(positive_unit.max(initial=0), negative_unit.max(initial=0)) + 1
    offsets = offsets_of(np.bincount(positive_unit, minlength=units))
    counts = np.empty((*positive_scores.shape, 3), np.int32)
    for column, scores in enumerate(positive_scores.T):
        order = np.lexsort((scores, positive_unit))
        changes = np.zeros((len(order) + 1, 2), np.int32)
        _count(offsets, scores[order], negative_unit, negative_scores[:, column].copy(), changes)
        counts[order, column, :2] = changes[:-1].cumsum(axis=0)
    counts[:, :, 2] = np.bincount(negative_unit, minlength=units)[positive_unit, None]
    return counts


@kernel
def _count(
    offsets: np.ndarray,
    rising: np.ndarray,
    negative_unit: np.ndarray,
    negative_scores: np.ndarray,
    changes: np.ndarray,
) -> None:
    """Note how the two counts change from one positive to the next, in the order of `rising`."""
    for negative, unit in enumerate(negative_unit):
        start, stop, score = offsets[unit], offsets[unit + 1], negative_scores[negative]
        if start < stop and score >= rising[start]:  # few are
            tied = start + np.searchsorted(rising[start:stop], score)
            higher = start + np.searchsorted(rising[start:stop], score, side="right")
            changes[start, 0] += 1
            changes[tied, 0] -= 1
            changes[tied, 1] += 1
            changes[higher, 1] -= 1
