"""The targets that score best with each query, down to the faintest likeness, without alignments.

A few seeds find a query's close relatives. Only a query without any gets the thorough search.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from warehouse.basics.process import core_count
from warehouse.compute.columns import offsets_of
from warehouse.compute.homology import band_kernels, index_kernels
from warehouse.compute.homology.index import Shard, make_shards, seed_pattern
from warehouse.compute.homology.index_files import load_sequences, load_shards
from warehouse.compute.homology.index_kernels import DIAGONAL, SCORE, START, STOP, TARGET
from warehouse.compute.homology.sequences import BLOSUM62, UNKNOWN, Packed
from warehouse.compute.homology.statistics import BACKGROUND
from warehouse.compute.homology.threads import map_chunks

CLOSE = 0.4  # of a query's score with itself; about 50% identity
MAX_HITS = 48
MAX_PER_FAMILY = 16

TABLE = np.full((len(BLOSUM62), band_kernels.CODES), -100, np.int8)
TABLE[:, : len(BLOSUM62)] = BLOSUM62
_EXPECTED = BLOSUM62 @ BACKGROUND
_REPEAT_BIAS = -3  # a residue with as much is in a mere repeat, whose seeds would meet all others

# The matches that a seed's flank needs, up to so many million target residues. Each further one
# stops three in four chance seeds, which keeps the cost of a query about level.
_FLANK_MATCHES = ((5, 2.5), (6, 10), (7, 60), (8, np.inf))


class _Effort(NamedTuple):
    stride: int  # between the query's seeds
    flank_matches: int
    min_segment: int
    candidates: int


class Ranked(NamedTuple):
    """One row per pair, by query and then from the best down."""

    query: np.ndarray
    target: np.ndarray
    score: np.ndarray


class Targets(NamedTuple):
    sequences: Packed
    shards: Sequence[Shard]
    families: np.ndarray  # numbered below their count, so that no large one crowds out the rest

    @classmethod
    def of(cls, sequences: Packed, families: np.ndarray) -> "Targets":
        return cls(sequences, list(make_shards(sequences)), families)

    @classmethod
    def load(cls, folder: Path, families: np.ndarray) -> "Targets":
        sequences = load_sequences(folder)
        return cls(sequences, list(load_shards(folder, sequences)), families)


def rank_targets(
    queries: Packed, targets: Targets, jobs: int | None, *, is_thorough: bool = False
) -> Ranked:
    pattern, _ = seed_pattern(targets.sequences)
    millions = len(targets.sequences.codes) / 1e6
    flank_matches = next(count for count, limit in _FLANK_MATCHES if millions <= limit)
    quick = _Effort(5, 8, index_kernels.MIN_SEGMENT, band_kernels.LANES)
    thorough = _Effort(1, flank_matches, 22, 4 * band_kernels.LANES)
    sequences, shards = tuple(targets.sequences), list(map(tuple, targets.shards))
    own_scores = self_scores(queries)

    def search(start: int, stop: int) -> np.ndarray:
        row_of = np.zeros(targets.sequences.size, np.int32)

        def best(query: np.ndarray, bias: np.ndarray, effort: _Effort) -> np.ndarray:
            found = [np.empty((0, 5), np.int64)]
            seeded = np.where(bias > _REPEAT_BIAS, query, np.uint8(UNKNOWN))
            for shard in shards:
                seeds = index_kernels.similar_seeds(
                    seeded, shard, pattern, effort.flank_matches, effort.stride
                )
                found.append(
                    index_kernels.chain_seeds(
                        query, sequences, seeds, BLOSUM62, row_of, effort.min_segment
                    )
                )
            chains = np.concatenate(found)
            rows = index_kernels.best_of_families(
                chains[:, SCORE], chains[:, TARGET], targets.families, MAX_PER_FAMILY, row_of
            )
            chains = chains[rows[: effort.candidates]]
            target, diagonal = chains[:, TARGET].copy(), chains[:, DIAGONAL].copy()
            score = band_kernels.band_scores(query, bias, sequences, target, diagonal, TABLE)
            # A chain can cross a gap that is wider than the band.
            biases = offsets_of(bias)
            chained = chains[:, SCORE] + biases[chains[:, STOP]] - biases[chains[:, START]]
            score = chained.clip(score, band_kernels.MAX_SCORE)
            rows = np.argsort(-score, kind="stable")[:MAX_HITS]
            return np.array([rows, target[rows], score[rows]], np.int32)

        parts = [np.empty((3, 0), np.int32)]
        for number in range(start, stop):
            query = queries.codes[queries.starts[number] : queries.starts[number + 1]]
            bias = band_kernels.local_bias(query, TABLE, _EXPECTED)
            hits = parts[0] if is_thorough else best(query, bias, quick)
            if not hits.size or hits[2, 0] < CLOSE * own_scores[number]:
                hits = best(query, bias, thorough)
            hits[0] = number
            parts.append(hits)
        return np.hstack(parts)

    return Ranked(*np.hstack(map_chunks(search, queries.size, core_count(jobs))))


def self_scores(sequences: Packed) -> np.ndarray:
    scores = np.maximum(BLOSUM62.diagonal(), 0).astype(np.uint8)
    return np.clip(index_kernels.sums(*sequences, scores), 1, band_kernels.MAX_SCORE)
