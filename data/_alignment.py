"""Pairwise sequence alignment, for choosing diverse chains and transferring labels."""

from functools import cache
from typing import NamedTuple

from Bio.Align import PairwiseAligner, substitution_matrices

_ALIGNER = PairwiseAligner(
    substitution_matrix=substitution_matrices.load("BLOSUM62"),
    open_gap_score=-11,
    extend_gap_score=-1,
    end_gap_score=-0.5,
)


class Alignment(NamedTuple):
    identity: float  # over the shorter sequence
    positions: dict[int, int]  # from the first sequence to the second


@cache
def align(first: str, second: str) -> Alignment:
    columns = _ALIGNER.align(first, second)[0].indices.T.tolist()
    positions = {i: j for i, j in columns if i >= 0 and j >= 0}
    identical = sum(first[i] == second[j] for i, j in positions.items())
    return Alignment(identical / min(len(first), len(second)), positions)
