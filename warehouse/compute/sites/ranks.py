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
    order = np.argsort(positive_unit, kind="stable")
    offsets = offsets_of(np.bincount(positive_unit, minlength=units))
    lowest = np.full((units, positive_scores.shape[1]), np.inf)
    np.minimum.at(lowest, positive_unit, positive_scores)
    counts = np.zeros((*positive_scores.shape, 3), np.int32)
    _count(offsets, order, lowest, positive_scores, negative_unit, negative_scores, counts)
    counts[:, :, 2] = np.bincount(negative_unit, minlength=units)[positive_unit, None]
    return counts


@kernel
def _count(
    offsets: np.ndarray,
    order: np.ndarray,
    lowest: np.ndarray,
    positive_scores: np.ndarray,
    negative_unit: np.ndarray,
    negative_scores: np.ndarray,
    counts: np.ndarray,
) -> None:
    for negative, unit in enumerate(negative_unit):
        for column in range(negative_scores.shape[1]):
            score = negative_scores[negative, column]
            if score >= lowest[unit, column]:  # few are
                for positive in order[offsets[unit] : offsets[unit + 1]]:
                    counts[positive, column, 0] += score > positive_scores[positive, column]
                    counts[positive, column, 1] += score == positive_scores[positive, column]
