"""Find the pairs worth aligning: a shared seed, then similar flanks, then a gap-free match.

A seed is a few spaced residues in a reduced alphabet. Its flanks are the 21 residues on either
side of its middle, at three bits each in two words. The index keeps them beside each seed, so
nearly all chance seeds are dismissed by a few bit operations on consecutive memory.
"""

import numpy as np

from warehouse.compute.jit import allocating

FLANK = 21
# Entries read per look-up. Larger buckets are sampled, so that a huge family is not quadratic.
BUCKET_LIMIT = 1024

_LOW_BITS = sum(1 << 3 * k for k in range(FLANK))


@allocating
def _describe(codes: np.ndarray, pattern: tuple) -> tuple:
    """The seed key (negative for none) and the two flanks at each place that a seed fits."""
    offsets, seed_class, seed_classes, flank_class, part, parts = pattern
    keys = np.zeros(max(0, len(codes) - offsets[-1]), np.int64)
    classes = np.empty(len(codes), np.int64)
    for i in range(len(codes)):
        classes[i] = seed_class[codes[i]]
    for offset in offsets:
        shifted = classes[offset:]
        for i in range(len(keys)):
            is_unknown = (keys[i] | shifted[i]) < 0
            keys[i] = -1 if is_unknown else keys[i] * seed_classes + shifted[i]
    if parts > 1:
        for i in range(len(keys)):
            if keys[i] % parts != part:
                keys[i] = -1

    words = np.empty(len(codes) + FLANK, np.int64)
    word = 0
    for i in range(len(words)):
        word = word << 3 | (flank_class[codes[i]] if i < len(codes) else 0)
        words[i] = word
    middle = offsets[-1] // 2
    return keys, words[middle:], words[middle + FLANK :]


@allocating
def build_index(codes: np.ndarray, starts: np.ndarray, pattern: tuple, key_count: int) -> tuple:
    """Counting sort by key: bucket k is `bounds[k]:bounds[k + 1]` of positions and flanks."""
    bounds = np.zeros(key_count + 2, np.int64)
    for s in range(len(starts) - 1):
        for key in _describe(codes[starts[s] : starts[s + 1]], pattern)[0]:
            if key >= 0:
                bounds[key + 2] += 1
    for key in range(key_count):
        bounds[key + 2] += bounds[key + 1]

    entries = np.empty(bounds[-1], np.int64)
    lefts, rights = np.empty(bounds[-1], np.int64), np.empty(bounds[-1], np.int64)
    for s in range(len(starts) - 1):
        keys, left, right = _describe(codes[starts[s] : starts[s + 1]], pattern)
        for i in range(len(keys)):
            if keys[i] >= 0:
                slot = bounds[keys[i] + 1]
                bounds[keys[i] + 1] += 1
                entries[slot], lefts[slot], rights[slot] = s << 32 | i, left[i], right[i]
    return bounds, entries, lefts, rights


@allocating
def _flank_matches(left: int, right: int) -> int:
    """How many three-bit fields of two words are zero."""
    left = (left | left >> 1 | left >> 2) & _LOW_BITS
    right = (right | right >> 1 | right >> 2) & _LOW_BITS
    # Compilers recognise this loop as one population count.
    bits, count = left | right << 1, 0
    while bits:
        bits &= bits - 1
        count += 1
    return 2 * FLANK - count


@allocating
def collect_votes(
    codes: np.ndarray, pattern: tuple, index: tuple, min_matches: int, tally: np.ndarray
) -> int:
    """Let one query's seeds vote for targets; return how many targets got votes.

    `tally` has rows of votes, best flank match and its diagonal, each by target, and a row that
    receives the targets voted for.
    """
    bounds, entries, lefts, rights = index
    votes, best, diagonal, voted = tally[0], tally[1], tally[2], tally[3]
    keys, left, right = _describe(codes, pattern)
    matches = np.empty(BUCKET_LIMIT, np.int64)
    count = 0
    for i in range(len(keys)):
        if keys[i] < 0:
            continue
        start, stop = bounds[keys[i]], bounds[keys[i] + 1]
        if stop - start > BUCKET_LIMIT:
            # Each position reads another page, so that together they meet the whole family.
            page = i % ((stop - start + BUCKET_LIMIT - 1) // BUCKET_LIMIT)
            start = min(start + page * BUCKET_LIMIT, stop - BUCKET_LIMIT)
            stop = start + BUCKET_LIMIT
        their_left, their_right, top = lefts[start:stop], rights[start:stop], 0
        own_left, own_right = left[i], right[i]
        for k in range(stop - start):
            match = _flank_matches(own_left ^ their_left[k], own_right ^ their_right[k])
            matches[k], top = match, max(top, match)
        if top < min_matches:
            continue
        for k in range(stop - start):
            if matches[k] >= min_matches:
                target, position = entries[start + k] >> 32, entries[start + k] & 0xFFFFFFFF
                if votes[target] == 0:
                    voted[count], best[target] = target, 0
                    count += 1
                votes[target] += matches[k] - min_matches + 1
                if matches[k] > best[target]:
                    best[target], diagonal[target] = matches[k], position - i
    return count


@allocating
def score_diagonals(
    query: np.ndarray, targets: tuple, target: np.ndarray, diagonal: np.ndarray, matrix: np.ndarray
) -> np.ndarray:
    """The best gap-free score of `query` against each `target[k]`, on `diagonal[target[k]]`."""
    codes, starts = targets
    scores = np.empty(len(target), np.int64)
    for k in range(len(target)):
        t = target[k]
        a = query[max(0, -diagonal[t]) :]
        b = codes[starts[t] + max(0, diagonal[t]) : starts[t + 1]]
        total = lowest = best = 0
        for i in range(min(len(a), len(b))):
            total += matrix[a[i], b[i]]
            lowest = min(lowest, total)
            best = max(best, total - lowest)
        scores[k] = best
    return scores
