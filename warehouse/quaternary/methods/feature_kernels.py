"""The loops behind `features`.

Sequence i is `letters[offsets[i]:offsets[i + 1]]`, with 0 for A up to 25 for Z.
"""

import numpy as np

from warehouse.compute.jit import allocating


@allocating
def count_letters(letters: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """How often each letter occurs: (sequences, 26)."""
    counts = np.zeros((len(offsets) - 1, 26))
    for i in range(len(counts)):
        for letter in letters[offsets[i] : offsets[i + 1]]:
            counts[i, letter] += 1
    return counts


@allocating
def autocorrelations(
    letters: np.ndarray, offsets: np.ndarray, values: np.ndarray, lags: int
) -> np.ndarray:
    """Mean product of the values of residues 1 to `lags` apart: (sequences, lags).

    `values` (sequences, 26) holds each letter's value in each sequence. A sequence with no pair
    `lags` apart gets zeros.
    """
    result = np.zeros((len(values), lags))
    for i in range(len(values)):
        length = offsets[i + 1] - offsets[i]
        if length <= lags:
            continue
        # With zeros past the end, every residue adds to every lag. That inner loop vectorises
        # without reordering any sum, so all processors give the same bits.
        profile = np.zeros(length + lags)
        for position in range(length):
            profile[position] = values[i, letters[offsets[i] + position]]
        sums = np.zeros(lags)
        for position in range(length):
            value, following = profile[position], profile[position + 1 :]
            for lag in range(lags):
                sums[lag] += value * following[lag]
        for lag in range(lags):
            result[i, lag] = sums[lag] / (length - lag - 1)
    return result
