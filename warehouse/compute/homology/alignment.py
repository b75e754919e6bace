"""Local alignment of one pair of sequences, or of many."""

from typing import NamedTuple

import numpy as np

from warehouse.compute.homology import alignment_kernels as kernels
from warehouse.compute.homology.sequences import BLOSUM62, UNKNOWN, Packed, encode
from warehouse.compute.homology.statistics import COMPOSITION_PRIOR, bit_scores
from warehouse.compute.homology.threads import map_chunks


class Alignment(NamedTuple):
    """`a[a_positions[k]]` is aligned with `b[b_positions[k]]`; positions count from 0."""

    a_positions: np.ndarray
    b_positions: np.ndarray
    identity: float
    score: int


class Summaries(NamedTuple):
    """One row per alignment. `pairs` counts known residues that face each other."""

    identity: np.ndarray
    pairs: np.ndarray
    query_span: np.ndarray
    target_span: np.ndarray
    bit_score: np.ndarray


def align(a: str, b: str) -> Alignment:
    """The best local alignment under BLOSUM62, where a gap of k residues costs 11 + k.

    Identity is identical pairs over alignment columns: gaps count, and pairs with an X don't.
    When nothing aligns, the positions are empty and identity and score are 0.

    >>> align("MKWCHY", "WCHF").a_positions.tolist()
    [2, 3, 4, 5]
    """
    a_codes, b_codes = encode(a), encode(b)
    score, in_a, in_b = kernels.local_alignment(a_codes, b_codes, BLOSUM62, kernels.BLOCK_CELLS)
    identity, _ = kernels.identity(a_codes, b_codes, in_a, in_b, UNKNOWN)
    return Alignment(in_a, in_b, identity, score)


def align_pairs(
    queries: Packed, targets: Packed, query: np.ndarray, target: np.ndarray, jobs: int
) -> Summaries:
    """Align each `query[k]` with `target[k]`."""

    def summarise(start: int, stop: int) -> np.ndarray:
        no_positions = np.empty((0, 0), np.int32)
        return _summarise(queries, targets, query[start:stop], target[start:stop], no_positions)

    return Summaries(*np.concatenate(map_chunks(summarise, len(query), jobs)).T)


def align_to(query: np.ndarray, targets: Packed) -> tuple[Summaries, np.ndarray]:
    """Align one query with all targets.

    Also returns, by target and position in the query, the target's position there, or -1.
    """
    facing = np.full((targets.size, len(query)), -1, np.int32)
    queries, target = Packed(query, np.array([0, len(query)])), np.arange(targets.size)
    return Summaries(*_summarise(queries, targets, 0 * target, target, facing).T), facing


def _summarise(
    queries: Packed, targets: Packed, query: np.ndarray, target: np.ndarray, facing: np.ndarray
) -> np.ndarray:
    summary, chance_weights = kernels.summarise_pairs(
        tuple(queries),
        tuple(targets),
        query.astype(np.int64),
        target.astype(np.int64),
        BLOSUM62,
        UNKNOWN,
        COMPOSITION_PRIOR,
        kernels.BLOCK_CELLS,
        facing,
    )
    bits = bit_scores(summary[:, 0], summary[:, 1], chance_weights)
    return np.column_stack([summary[:, 1:], bits])
