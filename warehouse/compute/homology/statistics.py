"""Karlin-Altschul statistics for BLOSUM62, corrected for biased composition."""

import numpy as np

from warehouse.compute.homology.alignment_kernels import HIGHEST_SCORE, LOWEST_SCORE

MAX_EVALUE = 1e-3

# BLAST's parameters without gaps, and with gaps that cost 11 + k.
_UNGAPPED_LAMBDA, _UNGAPPED_K = 0.3176, 0.134
_LAMBDA, _K = 0.267, 0.041

# Robinson and Robinson's residue percentages, in the order of `LETTERS`.
_PERCENTAGES = np.array(
    [
        *(7.8, 5.1, 4.5, 5.4, 1.9, 4.3, 6.3, 7.4, 2.2, 5.1, 9.0, 5.7),
        *(2.2, 3.9, 5.2, 7.1, 5.8, 1.3, 3.2, 6.4, 0.0, 0.0, 0.0),
    ]
)
BACKGROUND = _PERCENTAGES / _PERCENTAGES.sum()
# Twenty ordinary residues added to each span, so that being short does not look like bias.
COMPOSITION_PRIOR = 20 * BACKGROUND

_SCALES = np.linspace(0, 1, 101)
_GROWTH = np.expm1(np.outer(np.arange(LOWEST_SCORE, HIGHEST_SCORE + 1), _UNGAPPED_LAMBDA * _SCALES))


def bit_scores(scores: np.ndarray, identity: np.ndarray, chance_weights: np.ndarray) -> np.ndarray:
    """Raw scores in bits, scaled down where composition alone makes high scores likely.

    The scale is the pair's own lambda, the root of E[exp(lambda * score)] = 1, over the standard
    one. Without it, low-complexity regions and coiled coils pass for homologues.
    """
    # einsum, because a threaded BLAS would compete with our own threads.
    below_root = (np.einsum("ps,sl->pl", chance_weights, _GROWTH[:, 1:]) < 0).sum(axis=1)
    # Repetitive proteins, such as collagens, have no root; their close copies must still count.
    scale = np.maximum(_SCALES[below_root], identity - 0.5)
    return plain_bits(scale * scores)


def plain_bits(scores: np.ndarray) -> np.ndarray:
    return (_LAMBDA * scores - np.log(_K)) / np.log(2)


def evalues(bits: np.ndarray, query_lengths: np.ndarray, target_residues: int) -> np.ndarray:
    """How many alignments this good each query would have with unrelated targets."""
    with np.errstate(under="ignore"):
        return np.exp2(-bits) * query_lengths * target_residues


def ungapped_scores(evalue: float, query_lengths: np.ndarray, target_residues: int) -> np.ndarray:
    """The gap-free raw score that each query reaches `evalue` times by chance."""
    space = np.maximum(query_lengths * float(target_residues), 1)
    return np.log(_UNGAPPED_K * space / evalue) / _UNGAPPED_LAMBDA
