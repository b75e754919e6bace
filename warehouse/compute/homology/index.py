"""A seed index that is made once and then only read, so that one query costs milliseconds.

`find_homologues` has richer seeds, but they take six times the room and are made for each call.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from warehouse.compute.columns import offsets_of
from warehouse.compute.homology import index_kernels as kernels
from warehouse.compute.homology.alignment import Summaries, align_to
from warehouse.compute.homology.index_kernels import DIAGONAL, FLANK, SCORE, START, STOP, TARGET
from warehouse.compute.homology.seeds import FLANK_ALPHABET, SEED_ALPHABET, classes_of
from warehouse.compute.homology.sequences import BLOSUM62, UNKNOWN, Packed
from warehouse.compute.homology.statistics import MAX_EVALUE, evalues, ungapped_scores

GAP = 255  # in place of a residue's code

# Chance seeds grow with the targets, so many of them get fewer shapes and stricter flanks.
_SMALL_SHAPES, _LARGE_SHAPES = ("111011", "110010101"), ("1101011",)
_SMALL_FLANK_MATCHES, _LARGE_FLANK_MATCHES = 6, 7
_LARGE_RESIDUES = 1 << 25
# A weak hit is no likelier to be true for there being few targets, so E-values assume this many.
_LEAST_RESIDUES = 20_000_000
_SURE_EVALUE = 1e-3  # of a chain of seeds that is aligned even when others are better
_MAX_REPEATS = 3  # further copies of a domain that are sought
_MARGIN = 150  # residues that an alignment may need beyond the diagonals of its seeds


class Shard(NamedTuple):
    """The seeds of the targets' residues from `offset` on."""

    offset: int
    bounds: np.ndarray
    seeds: np.ndarray


class Hits(NamedTuple):
    """One query's alignments, best first. The last two have a column per residue of the query.

    A target has a row for each copy of it in the query.
    """

    target: np.ndarray
    identity: np.ndarray
    target_coverage: np.ndarray
    bit_score: np.ndarray
    evalue: np.ndarray
    facing: np.ndarray  # the target's position, or -1
    codes: np.ndarray  # the target's residue, or GAP


def make_shards(targets: Packed) -> Iterator[Shard]:
    pattern, _ = seed_pattern(targets)
    key_count = len(pattern[0]) * len(SEED_ALPHABET) ** pattern[0].shape[1]
    for start in range(0, len(targets.codes), kernels.SHARD_RESIDUES):
        stop = min(start + kernels.SHARD_RESIDUES, len(targets.codes))
        yield Shard(start, *kernels.build_shard(targets.codes, start, stop, pattern, key_count))


def search_index(
    queries: Sequence[np.ndarray],
    targets: Packed,
    shards: Iterable[Shard],
    *,
    groups: np.ndarray,
    limits: Sequence[int],
    max_evalue: float,
) -> Iterator[Hits]:
    """The hits of each encoded query. Only one shard need be in memory at a time.

    Of the targets whose entry in `groups` is g, a query is aligned with the `limits[g]` most
    promising, and with more where those leave a part of it uncovered.
    """
    pattern, flank_matches = seed_pattern(targets)
    row_of = np.zeros(targets.size, np.int32)

    def best(query: np.ndarray, chains: np.ndarray) -> np.ndarray:
        chains = chains[np.lexsort((chains[:, TARGET], -chains[:, SCORE]))]
        sure = int(ungapped_scores(_SURE_EVALUE, np.array(len(query)), len(targets.codes)))
        group = groups[chains[:, TARGET]]
        return chains[kernels.choose_chains(chains, group, np.array(limits), sure, len(query))]

    found = [np.empty((0, 5), np.int64)] * len(queries)
    for shard in shards:
        for number, query in enumerate(queries):
            seeds = kernels.similar_seeds(query, tuple(shard), pattern, flank_matches, 1)
            chains = kernels.chain_seeds(
                query, tuple(targets), seeds, BLOSUM62, row_of, kernels.MIN_SEGMENT
            )
            found[number] = best(query, np.concatenate([found[number], chains]))
    for query, chains in zip(queries, found, strict=True):
        yield _aligned(query, targets, chains, max_evalue)


def _aligned(query: np.ndarray, targets: Packed, chains: np.ndarray, max_evalue: float) -> Hits:
    chains = chains[np.unique(chains[:, TARGET], return_index=True)[1]]  # one may span two shards
    target = chains[:, TARGET]
    begin, end = targets.starts[target], targets.starts[target + 1]
    # Only the part of a long target that the query can reach.
    margin = _MARGIN + (len(query) + chains[:, STOP] - chains[:, START]) // 4
    low = np.maximum(chains[:, DIAGONAL] - margin, begin)
    high = np.minimum(chains[:, DIAGONAL] + len(query) + margin, end)
    windows = _pieces(targets.codes, low, high)
    summary, facing = align_to(query, windows)
    space = max(len(targets.codes), _LEAST_RESIDUES)
    source = np.arange(len(target))
    for own, more, more_facing in _repeats(query, windows, summary, facing, space):
        summary = Summaries(*map(np.concatenate, zip(summary, more, strict=True)))
        facing, source = np.concatenate([facing, more_facing]), np.concatenate([source, own])
    evalue = evalues(summary.bit_score, np.array(len(query)), space)
    limit = np.where(np.arange(len(source)) < len(target), max_evalue, MAX_EVALUE)
    rows = np.flatnonzero((evalue <= limit) & (summary.pairs > 0))
    rows = rows[np.argsort(-summary.bit_score[rows], kind="stable")]
    facing, is_gap, source = facing[rows], facing[rows] < 0, source[rows]
    return Hits(
        target[source],
        summary.identity[rows],
        summary.target_span[rows] / (end - begin)[source],
        summary.bit_score[rows],
        evalue[rows],
        np.where(is_gap, -1, facing + (low - begin)[source, None].astype(np.int32)),
        np.where(is_gap, GAP, windows.codes[facing + windows.starts[source, None]]),
    )


def _pieces(codes: np.ndarray, starts: np.ndarray, stops: np.ndarray) -> Packed:
    pieces = [codes[start:stop] for start, stop in zip(starts, stops, strict=True)]
    return Packed(np.concatenate([np.empty(0, np.uint8), *pieces]), offsets_of(stops - starts))


def _repeats(
    query: np.ndarray, windows: Packed, summary: Summaries, facing: np.ndarray, space: int
) -> Iterator[tuple[np.ndarray, Summaries, np.ndarray]]:
    """If the query has its best domain again: the rows that have that domain, aligned anew."""

    def is_significant(found: Summaries) -> np.ndarray:
        return evalues(found.bit_score, np.array(len(query)), space) <= MAX_EVALUE

    def aligned(rest: np.ndarray, rows: np.ndarray) -> tuple[Summaries, np.ndarray]:
        return align_to(
            rest, _pieces(windows.codes, windows.starts[rows], windows.starts[rows + 1])
        )

    rest, rows = query.copy(), np.arange(windows.size)
    for _ in range(_MAX_REPEATS if len(rows) else 0):
        best = summary.bit_score.argmax()
        paired = np.flatnonzero(facing[best] >= 0)
        if not is_significant(summary)[best] or 3 * len(paired) > 2 * np.sum(rest != UNKNOWN):
            return
        rest[paired[0] : paired[-1] + 1] = UNKNOWN
        if not is_significant(aligned(rest, rows[[best]])[0])[0]:
            return
        # Those that prefer the other copy have matched it already.
        rows, found = rows[is_significant(summary)], facing[is_significant(summary)]
        is_done = (found[:, rest != UNKNOWN] >= 0).sum(axis=1) > (found >= 0).sum(axis=1) / 2
        rows = rows[~is_done]
        summary, facing = aligned(rest, rows)
        yield rows, summary, facing


def seed_pattern(targets: Packed) -> tuple[tuple, int]:
    """What the kernels need to know of the seeds, and how much of their flanks must match."""
    is_large = len(targets.codes) > _LARGE_RESIDUES
    keys = [
        [i for i, mark in enumerate(shape) if mark == "1"]
        for shape in (_LARGE_SHAPES if is_large else _SMALL_SHAPES)
    ]
    flanks = [
        sorted(set(range(-FLANK, 2 * FLANK)) - set(key), key=lambda i: (abs(2 * i - key[-1]), i))
        for key in keys
    ]
    flank_class = classes_of(FLANK_ALPHABET, 0)
    planes = sum((flank_class >> bit & 1) << bit * FLANK for bit in range(3))
    offsets = np.array(keys), np.array(flanks)[:, :FLANK].copy()
    pattern = (*offsets, classes_of(SEED_ALPHABET, -1), len(SEED_ALPHABET), planes)
    return pattern, _LARGE_FLANK_MATCHES if is_large else _SMALL_FLANK_MATCHES
