"""Propose pairs to align, in rounds that each index the targets by another spaced seed."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from warehouse.compute.homology import seed_kernels as kernels
from warehouse.compute.homology.sequences import BLOSUM62, LETTERS, Packed
from warehouse.compute.homology.statistics import ungapped_scores
from warehouse.compute.homology.threads import map_chunks

SEED_ALPHABET = ("KR", "EQZ", "DNB", "C", "G", "H", "ILVM", "FYW", "P", "ST", "A")
FLANK_ALPHABET = ("CH", "KRQ", "DENBZ", "G", "ILVM", "FYW", "P", "AST")

# Chance seeds grow with the square of the input, so a large one gets seeds of one more residue
# and needs more of the 42 flanking residues to match.
_SMALL_SHAPES = ("111011", "1101011", "11001101", "101100101", "1100100011", "1010010011")
_LARGE_SHAPES = ("11011011", "1110010101", "11001001011", "101100011001")
_SMALL_FLANK_MATCHES, _LARGE_FLANK_MATCHES = 17, 20
_LARGE_RESIDUES = 5_000_000
# Seeds indexed at once, at 24 bytes each. With more, a shape takes several rounds.
_INDEX_SEEDS = 25_000_000

# Unrelated targets that each round may propose for a query, on average.
_MAX_UNGAPPED_EVALUE = 10.0


class Round(NamedTuple):
    """The seeds of `shape` whose key leaves the remainder `part` when divided by `parts`."""

    shape: str
    part: int
    parts: int
    flank_matches: int


class Candidates(NamedTuple):
    """One row per pair, with its gap-free score."""

    query: np.ndarray
    target: np.ndarray
    score: np.ndarray


def plan_rounds(targets: Packed) -> list[Round]:
    is_large = len(targets.codes) > _LARGE_RESIDUES
    shapes = _LARGE_SHAPES if is_large else _SMALL_SHAPES
    flank_matches = _LARGE_FLANK_MATCHES if is_large else _SMALL_FLANK_MATCHES
    parts = len(targets.codes) // _INDEX_SEEDS + 1
    return [Round(shape, part, parts, flank_matches) for shape in shapes for part in range(parts)]


def propose(
    queries: Packed,
    targets: Packed,
    seeds: Round,
    *,
    limit: int,
    is_wanted: Callable[[int, np.ndarray], np.ndarray],
    jobs: int,
) -> Candidates:
    """Each query's best `limit` targets among those that `is_wanted(query, targets)` marks.

    Rows are sorted by query, and best first within a query.
    """
    pattern = _pattern(seeds)
    index = kernels.build_index(*targets, pattern, len(SEED_ALPHABET) ** seeds.shape.count("1"))
    min_scores = ungapped_scores(_MAX_UNGAPPED_EVALUE, queries.lengths, len(targets.codes))

    def search(start: int, stop: int) -> np.ndarray:
        votes, _, diagonal, voted = tally = np.zeros((4, targets.size), np.int64)
        found = [np.empty((3, 0), np.int32)]
        for query in range(start, stop):
            codes = queries.codes[queries.starts[query] : queries.starts[query + 1]]
            met = voted[: kernels.collect_votes(codes, pattern, index, seeds.flank_matches, tally)]
            target = met[is_wanted(query, met)]
            # Votes rank more roughly than scores do, so more than `limit` get a score.
            target = _best(target, votes[target], limit + 100)
            votes[met] = 0
            score = kernels.score_diagonals(codes, tuple(targets), target, diagonal, BLOSUM62)
            good = np.flatnonzero(score >= min_scores[query])
            if len(good):
                good = good[np.argsort(-score[good], kind="stable")[:limit]]
                found.append(np.array([[query] * len(good), target[good], score[good]], np.int32))
        return np.hstack(found)

    return Candidates(*np.hstack(map_chunks(search, queries.size, jobs)))


def ranks(query: np.ndarray) -> np.ndarray:
    """Each row's place among the rows of its query, given that queries are sorted."""
    return np.arange(len(query)) - np.searchsorted(query, query)


def _best(target: np.ndarray, votes: np.ndarray, limit: int) -> np.ndarray:
    if len(target) <= limit:
        return target
    # The target breaks ties, which partitioning would otherwise settle differently on each CPU.
    return np.sort(np.partition(target - (votes << 32), limit)[:limit]) & 0xFFFFFFFF


def _pattern(seeds: Round) -> tuple:
    offsets = np.array([i for i, mark in enumerate(seeds.shape) if mark == "1"])
    seed_class, flank_class = classes_of(SEED_ALPHABET, -1), classes_of(FLANK_ALPHABET, 0)
    return offsets, seed_class, len(SEED_ALPHABET), flank_class, seeds.part, seeds.parts


def classes_of(alphabet: tuple[str, ...], default: int) -> np.ndarray:
    class_of = {letter: i for i, letters in enumerate(alphabet) for letter in letters}
    return np.array([class_of.get(letter, default) for letter in LETTERS])
