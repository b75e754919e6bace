"""Seeds small enough to store: a position and its flank share one word.

The flank is the classes of 13 residues in and around a seed, beside those of its key, as three
planes of bits. Nearly all chance seeds are dismissed by comparing flanks, in consecutive memory.
"""

import numpy as np
from numba import uint64 as u64

from warehouse.compute.jit import allocating
from warehouse.compute.lanes import prefetch

FLANK = 13
POSITION_SHIFT = 3 * FLANK
SHARD_RESIDUES = 1 << 64 - POSITION_SHIFT
BUCKET_LIMIT = 16_384  # a seed that is commoner than this in one shard is a mere repeat
DROP = 20  # how far the score of a gap-free match may fall before the match ends
MIN_SEGMENT = 36  # the score of a gap-free match that counts
JOIN_COST, MAX_SHIFT = 24, 120  # of adding one to a chain of them, on a nearby diagonal

# The columns of a chain. Its span is in the query, and its diagonal is that of its last match.
TARGET, SCORE, START, STOP, DIAGONAL = range(5)

_PLANE = (1 << FLANK) - 1
_BLOCK = 4096


@allocating
def _describe(codes: np.ndarray, start: int, stop: int, pattern: tuple) -> tuple:
    """For each shape and each place from `start` to `stop`: its key (or -1), and its flank."""
    key_offsets, flank_offsets, seed_class, seed_classes, flank_bits = pattern
    margin, size = 2 * FLANK, stop - start
    classes = np.full(size + 2 * margin, -1, np.int32)
    bits = np.zeros(size + 2 * margin, np.int64)
    for i in range(max(0, start - margin), min(len(codes), stop + margin)):
        classes[i - start + margin] = seed_class[codes[i]]
        bits[i - start + margin] = flank_bits[codes[i]]
    keys = np.empty((len(key_offsets), size), np.int32)
    flanks = np.zeros((len(key_offsets), size), np.int64)
    for shape in range(len(key_offsets)):
        key, flank = keys[shape], flanks[shape]
        for i in range(size):
            key[i] = shape
        for offset in key_offsets[shape]:
            shifted = classes[margin + offset :]
            for i in range(size):
                is_unknown = (key[i] | shifted[i]) < 0
                key[i] = -1 if is_unknown else key[i] * seed_classes + shifted[i]
        for offset in flank_offsets[shape]:
            planes = bits[margin + offset :]
            for i in range(size):
                flank[i] = flank[i] << 1 | planes[i]
    return keys, flanks


@allocating
def build_shard(codes: np.ndarray, start: int, stop: int, pattern: tuple, key_count: int) -> tuple:
    """Counting sort by key: bucket k is `seeds[bounds[k] : bounds[k + 1]]`."""
    bounds = np.zeros(key_count + 2, np.int64)
    for first in range(start, stop, _BLOCK):
        keys, _ = _describe(codes, first, min(first + _BLOCK, stop), pattern)
        for key in keys.ravel():
            if key >= 0:
                bounds[key + 2] += 1
    for key in range(key_count):
        bounds[key + 2] += bounds[key + 1]
    seeds = np.empty(bounds[-1], np.int64)
    for first in range(start, stop, _BLOCK):
        keys, flanks = _describe(codes, first, min(first + _BLOCK, stop), pattern)
        for shape in range(len(keys)):
            for i in range(keys.shape[1]):
                key = keys[shape, i]
                if key >= 0:
                    seeds[bounds[key + 1]] = first - start + i << POSITION_SHIFT | flanks[shape, i]
                    bounds[key + 1] += 1
    return bounds, seeds


@allocating
def _flag_similar(seeds: np.ndarray, flank: int, min_matches: int, flags: np.ndarray) -> None:
    for k in range(len(seeds)):
        unlike = seeds[k] ^ flank
        unlike = (unlike | unlike >> FLANK | unlike >> 2 * FLANK) & _PLANE
        mismatches = 0
        while unlike:  # compilers recognise this loop as one population count
            unlike &= unlike - 1
            mismatches += 1
        flags[k] = mismatches <= FLANK - min_matches
    for k in range(len(seeds), len(seeds) + 8):
        flags[k] = 0


@allocating
def similar_seeds(
    query: np.ndarray, shard: tuple, pattern: tuple, min_matches: int, stride: int
) -> np.ndarray:
    """The seeds that a shard shares with `query`, in its order: rows of their places in each."""
    offset, bounds, seeds = shard
    keys, flanks = _describe(query, 0, len(query), pattern)
    flags = np.zeros(BUCKET_LIMIT + 8, np.uint8)
    words = flags.view(np.int64)
    found, count = np.empty((2 * BUCKET_LIMIT, 2), np.int64), 0
    for i in range(0, len(query), stride):
        for shape in range(len(keys)):
            # Buckets lie far apart, so the next ones are asked for while this one is read.
            prefetch(bounds, keys[shape, min(i + 4 * stride, len(query) - 1)])
            ahead = max(keys[shape, min(i + 2 * stride, len(query) - 1)], 0)
            for place in range(bounds[ahead], min(bounds[ahead + 1], bounds[ahead] + 256), 8):
                prefetch(seeds, place)
            key = keys[shape, i]
            if key < 0 or bounds[key + 1] - bounds[key] > BUCKET_LIMIT:
                continue
            if count + BUCKET_LIMIT > len(found):
                found = np.concatenate((found, found))
            bucket = seeds[bounds[key] : bounds[key + 1]]
            _flag_similar(bucket, flanks[shape, i], min_matches, flags)
            for word in range((len(bucket) + 7) // 8):
                if words[word]:
                    for k in range(8 * word, min(8 * word + 8, len(bucket))):
                        place = bucket[u64(k)] >> POSITION_SHIFT & SHARD_RESIDUES - 1
                        found[u64(count), 0], found[u64(count), 1] = i, offset + place
                        count += flags[u64(k)]
    return found[:count]


@allocating
def _extend(query: np.ndarray, i: int, codes: np.ndarray, j: int, matrix: np.ndarray) -> tuple:
    """The best gap-free match through `query[i]` and `codes[j]`: its score and span in `query`."""
    best = total = 0
    first = stop = i
    for k in range(min(len(query) - i, len(codes) - j)):
        total += matrix[query[u64(i + k)], codes[u64(j + k)]]
        stop, best = (i + k + 1 if total > best else stop), max(best, total)
        if total < best - DROP:
            break
    total = best
    for k in range(1, min(i, j) + 1):
        total += matrix[query[u64(i - k)], codes[u64(j - k)]]
        first, best = (i - k if total > best else first), max(best, total)
        if total < best - DROP:
            break
    return best, first, stop


@allocating
def _owner(starts: np.ndarray, place: int) -> int:
    """The sequence that holds `place`. With `np.searchsorted`, loading this would import SciPy."""
    low, size = 0, len(starts) - 1
    while size > 1:
        half = size // 2
        low, size = low + half * (starts[u64(low + half)] <= place), size - half
    return low


@allocating
def chain_seeds(
    query: np.ndarray,
    targets: tuple,
    seeds: np.ndarray,
    matrix: np.ndarray,
    row_of: np.ndarray,
    min_segment: int,
) -> np.ndarray:
    """For each target that `seeds` lead to: its best chain of gap-free matches.

    `row_of` is scratch by target, all zero before and after.
    """
    codes, starts = targets
    recent = np.full((4096, 2), -1, np.int64)  # by diagonal: itself, and how far it was extended
    chains, size = np.zeros((256, 5), np.int64), 1
    fetched = np.empty(64, np.uint8)
    for k in range(len(seeds)):
        if k % len(fetched) == 0:  # read ahead, so that the waits for memory overlap
            for ahead in range(min(len(fetched), len(seeds) - k)):
                fetched[ahead] = codes[u64(seeds[k + ahead, 1])]
        i, place = seeds[k, 0], seeds[k, 1]
        diagonal, slot = place - i, (place - i) % len(recent)
        if recent[slot, 0] == diagonal and recent[slot, 1] > i:
            continue
        score, first, stop = _extend(query, i, codes, place, matrix)
        if score < min_segment:
            continue
        recent[slot, 0], recent[slot, 1] = diagonal, stop
        target = _owner(starts, diagonal + (first + stop) // 2)
        if row_of[target] == 0:
            if size == len(chains):
                chains = np.concatenate((chains, np.zeros_like(chains)))
            row_of[target], size = size, size + 1
        chain = chains[row_of[target]]
        gain = score * min(stop - chain[STOP], stop - first) // (stop - first) - JOIN_COST
        if abs(diagonal - chain[DIAGONAL]) <= MAX_SHIFT and chain[SCORE] + gain > score:
            score, first = chain[SCORE] + gain, chain[START]
        if score > chain[SCORE]:
            chain[TARGET], chain[SCORE], chain[DIAGONAL] = target, score, diagonal
            chain[START], chain[STOP] = first, stop
    for row in range(1, size):
        row_of[chains[row, TARGET]] = 0
    return chains[1:size]


@allocating
def choose_chains(
    chains: np.ndarray, group: np.ndarray, limits: np.ndarray, sure_score: int, length: int
) -> np.ndarray:
    """Flags for `chains`, which come best first: the first `limits[g]` of each group g of targets.

    So that one domain cannot crowd out another, a chain of `sure_score` is also taken while the
    middle of its span has fewer than half as many.
    """
    is_chosen = np.zeros(len(chains), np.bool_)
    depth = np.zeros((len(limits), length), np.int32)
    taken = np.zeros(len(limits), np.int64)
    for row in range(len(chains)):
        own, start, stop = group[row], chains[row, START], chains[row, STOP]
        is_sure = chains[row, SCORE] >= sure_score and taken[own] < 4 * limits[own]
        if taken[own] < limits[own] or (
            is_sure and 2 * depth[own, (start + stop) // 2] < limits[own]
        ):
            is_chosen[row] = True
            taken[own] += 1
            for i in range(start, stop):
                depth[own, i] += 1
    return is_chosen


@allocating
def best_of_families(
    score: np.ndarray, target: np.ndarray, families: np.ndarray, limit: int, taken: np.ndarray
) -> np.ndarray:
    """Rows from the best down, with at most `limit` of a family.

    `taken` is scratch by family, all zero before and after.
    """
    top = 0
    for value in score:
        top = max(top, value)
    bounds, order = np.zeros(top + 3, np.int64), np.empty(len(score), np.int64)
    for value in score:
        bounds[top - value + 2] += 1
    for value in range(top + 1):
        bounds[value + 2] += bounds[value + 1]
    for row in range(len(score)):
        order[bounds[top - score[row] + 1]] = row
        bounds[top - score[row] + 1] += 1
    count = 0
    for best in order:
        if taken[families[target[best]]] < limit:
            taken[families[target[best]]] += 1
            order[count], count = best, count + 1
    for best in order[:count]:
        taken[families[target[best]]] = 0
    return order[:count]


@allocating
def sums(codes: np.ndarray, starts: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Of `values` by code, over each sequence."""
    totals = np.zeros(len(starts) - 1, np.int64)
    for number in range(len(totals)):
        for code in codes[starts[number] : starts[number + 1]]:
            totals[number] += values[code]
    return totals
