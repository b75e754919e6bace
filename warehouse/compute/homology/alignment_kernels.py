"""Smith-Waterman alignment with affine gaps (Gotoh), in bounded memory."""

import numpy as np
from numba import int32 as i32
from numba import uint64 as u64

from warehouse.compute.jit import allocating

# A gap of k residues costs GAP_OPEN + k, as in BLAST.
GAP_OPEN = 11
# Scores held at once. A larger matrix is filled in blocks of rows, and refilled on the way back.
BLOCK_CELLS = 1 << 23
LOWEST_SCORE, HIGHEST_SCORE = -4, 11  # of BLOSUM62


@allocating
def _fill(a: np.ndarray, profile: np.ndarray, scores: np.ndarray, gaps: np.ndarray) -> tuple:
    """Fill `scores[1 : len(a) + 1]` from `scores[0]`; return the best score and its first row.

    `profile[code, j]` scores a code against column j, and `gaps[j]` is the best score that ends
    in a vertical gap. Every inner loop vectorises: the casts keep lanes at 32 bits, and unsigned
    indices spare the check for negative ones.
    """
    width = len(gaps)
    # Two rows that take turns, each behind a margin of zeros for shifted reads.
    reach = np.zeros(8 * width, np.int32)
    best, best_row = 0, 0
    for i in range(len(a)):
        code, now, then, top = a[i], 3 * width, 7 * width, i32(0)
        scores[i + 1, 0] = 0
        for j in range(width):
            gap = i32(max(gaps[j], i32(scores[i, j + 1] - GAP_OPEN)) - 1)
            score = max(i32(scores[i, j] + profile[code, j]), gap, i32(0))
            gaps[j], reach[u64(now + j)], top = gap, score, max(top, score)
        for j in range(width):
            scores[i + 1, j + 1] = reach[u64(now + j)]
        # Horizontal gaps: each pass looks four times as far left, while any score can pay for it.
        step = 1
        while step < min(width, int(top) - GAP_OPEN):
            for j in range(width):
                reach[u64(then + j)] = max(
                    reach[u64(now + j)],
                    i32(reach[u64(now + j - step)] - step),
                    i32(reach[u64(now + j - 2 * step)] - 2 * step),
                    i32(reach[u64(now + j - 3 * step)] - 3 * step),
                )
            now, then, step = then, now, 4 * step
        for j in range(width):
            scores[i + 1, j + 1] = max(scores[i + 1, j + 1], i32(reach[u64(now + j)] - GAP_OPEN))
        if top > best:
            best, best_row = int(top), i + 1
    return best, best_row


@allocating
def _copy(source: np.ndarray, destination: np.ndarray) -> None:
    # Slice assignment does the same, but takes seconds to compile.
    for j in range(len(source)):
        destination[j] = source[j]


@allocating
def local_alignment(a: np.ndarray, b: np.ndarray, matrix: np.ndarray, block_cells: int) -> tuple:
    """The best score, and the positions in `a` and in `b` that it pairs."""
    # Whole vectors leave no scalar remainder. The added columns score 0, so they improve nothing.
    width = (len(b) + 31) // 32 * 32
    profile = np.zeros((len(matrix), width), np.int32)
    for code in range(len(matrix)):
        for j in range(len(b)):
            profile[code, j] = matrix[code, b[j]]

    height = max(1, min(len(a), max(block_cells // (width + 1), int(len(a) ** 0.5))))
    blocks = (len(a) + height - 1) // height
    scores = np.empty((height + 1, width + 1), np.int32)
    first_scores = np.zeros((blocks + 1, width + 1), np.int32)
    first_gaps = np.zeros((blocks + 1, width), np.int32)
    best = i = j = 0
    for block in range(blocks):
        _copy(first_scores[block], scores[0])
        _copy(first_gaps[block], first_gaps[block + 1])
        rows = a[block * height : (block + 1) * height]
        top, row = _fill(rows, profile, scores, first_gaps[block + 1])
        _copy(scores[len(rows)], first_scores[block + 1])
        if top > best:
            best, i, j = top, block * height + row, 0
            while scores[row, j] != best:
                j += 1

    # Walk back. `owed` is the score that the path has on reaching the cell (i, j).
    in_a, in_b = np.empty(min(i, j), np.int64), np.empty(min(i, j), np.int64)
    first, block, owed, is_climbing = len(in_a), blocks - 1, best, False
    while owed > 0:
        if i <= block * height:
            block = (i - 1) // height
            _copy(first_scores[block], scores[0])
            _fill(a[block * height : i], profile, scores, first_gaps[block])
        row = i - block * height
        if is_climbing:
            i, owed = i - 1, owed + 1
            if scores[row - 1, j] == owed + GAP_OPEN:
                owed, is_climbing = owed + GAP_OPEN, False
        elif scores[row - 1, j - 1] + profile[a[i - 1], j - 1] == owed:
            i, j, first, owed = i - 1, j - 1, first - 1, scores[row - 1, j - 1]
            in_a[first], in_b[first] = i, j
        else:
            left = j - 1
            while left > 0 and scores[row, left] - GAP_OPEN - (j - left) != owed:
                left -= 1
            if left > 0:
                j, owed = left, scores[row, left]
            else:
                is_climbing = True
    return best, in_a[first:], in_b[first:]


@allocating
def identity(
    a: np.ndarray, b: np.ndarray, in_a: np.ndarray, in_b: np.ndarray, unknown: int
) -> tuple:
    """Identical pairs over columns, and the number of pairs. Unknown residues pair nothing."""
    if len(in_a) == 0:
        return 0.0, 0
    same = known = 0
    for k in range(len(in_a)):
        if a[in_a[k]] != unknown and b[in_b[k]] != unknown:
            known += 1
            same += a[in_a[k]] == b[in_b[k]]
    gapped = in_a[-1] - in_a[0] + in_b[-1] - in_b[0] + 2 - 2 * len(in_a)
    return same / max(1, known + gapped), known


@allocating
def _chance_scores(
    a: np.ndarray, b: np.ndarray, matrix: np.ndarray, prior: np.ndarray, weights: np.ndarray
) -> None:
    """Add to `weights[s - lowest]` how often the two compositions would score s by chance."""
    in_a, in_b = prior.copy(), prior.copy()
    for code in a:
        in_a[code] += 1
    for code in b:
        in_b[code] += 1
    for x in range(len(prior)):
        for y in range(len(prior)):
            weights[matrix[x, y] - LOWEST_SCORE] += in_a[x] * in_b[y]


@allocating
def summarise_pairs(
    queries: tuple,
    targets: tuple,
    query: np.ndarray,
    target: np.ndarray,
    matrix: np.ndarray,
    unknown: int,
    prior: np.ndarray,
    block_cells: int,
    facing: np.ndarray,
) -> tuple:
    """Align each `query[k]` with `target[k]`.

    Returns rows of (score, identity, pairs, query span, target span), and rows of weights for
    the chance scores of the two spans, whose residue counts start from `prior`. If `facing` has
    rows, `facing[k, i]` gets the target's position that is paired with the query's position i.
    """
    summary = np.zeros((len(query), 5), np.float64)
    weights = np.zeros((len(query), HIGHEST_SCORE - LOWEST_SCORE + 1), np.float64)
    for k in range(len(query)):
        a = queries[0][queries[1][query[k]] : queries[1][query[k] + 1]]
        b = targets[0][targets[1][target[k]] : targets[1][target[k] + 1]]
        score, in_a, in_b = local_alignment(a, b, matrix, block_cells)
        if score > 0:
            summary[k, 0] = score
            summary[k, 1], summary[k, 2] = identity(a, b, in_a, in_b, unknown)
            a, b = a[in_a[0] : in_a[-1] + 1], b[in_b[0] : in_b[-1] + 1]
            summary[k, 3], summary[k, 4] = len(a), len(b)
            _chance_scores(a, b, matrix, prior, weights[k])
            for pair in range(len(in_a) if len(facing) else 0):
                facing[k, in_a[pair]] = in_b[pair]
    return summary, weights
