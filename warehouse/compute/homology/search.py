"""Find each query's homologues among the targets."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from warehouse.basics.process import core_count
from warehouse.compute.homology.alignment import Summaries, align_pairs
from warehouse.compute.homology.seeds import Candidates, plan_rounds, propose, ranks
from warehouse.compute.homology.sequences import Packed, pack
from warehouse.compute.homology.statistics import MAX_EVALUE, evalues

# The gap-free score only approximates the final order, so even `max_hits=1` aligns this many.
_MIN_CANDIDATES = 25


class Homologues(NamedTuple):
    """One row per (query, target) pair, sorted by query and then by falling bit score.

    `query` and `target` index the inputs. A coverage is the share of that sequence from its
    first aligned residue to its last.
    """

    query: np.ndarray
    target: np.ndarray
    identity: np.ndarray
    query_coverage: np.ndarray
    target_coverage: np.ndarray
    bit_score: np.ndarray
    evalue: np.ndarray


def find_homologues(
    queries: Sequence[str],
    targets: Sequence[str] | None = None,
    *,
    min_identity: float = 0.3,
    max_evalue: float = MAX_EVALUE,
    max_hits: int = 100,
    jobs: int | None = None,
) -> Homologues:
    """The significant local alignments of queries with targets.

    Parameters
    ----------
    targets
        None searches the queries against each other. A pair then has a row under each of its
        two queries, and no sequence is paired with itself.
    min_identity
        As a fraction, defined as in `align`. With 0, significance alone decides.
    max_evalue
        Chance hits to expect per query.
    max_hits
        Only a query's `max_hits` most promising targets (at least 25) are aligned, and it gets
        at most `max_hits` rows. This keeps large families from costing quadratic time.
    jobs
        Threads; None uses every core. The result does not depend on it.
    """
    if not 0 <= min_identity <= 1:
        raise ValueError(f"min_identity must be from 0 to 1, not {min_identity}")
    if max_hits < 1:
        raise ValueError(f"max_hits must be at least 1, not {max_hits}")
    jobs = core_count(jobs)
    packed_queries = pack(queries)
    packed_targets = packed_queries if targets is None else pack(targets)

    limit = max(max_hits, _MIN_CANDIDATES)
    query, target, _ = _candidates(packed_queries, packed_targets, limit, jobs)
    if targets is None:
        query, target, found = _align_both_ways(packed_queries, query, target, jobs)
    else:
        found = align_pairs(packed_queries, packed_targets, query, target, jobs)

    evalue = evalues(found.bit_score, packed_queries.lengths[query], len(packed_targets.codes))
    rows = np.flatnonzero((evalue <= max_evalue) & (found.identity >= min_identity))
    rows = rows[np.lexsort((target[rows], -found.bit_score[rows], query[rows]))]
    rows = rows[ranks(query[rows]) < max_hits]
    query, target = query[rows].astype(np.int64), target[rows].astype(np.int64)
    return Homologues(
        query,
        target,
        found.identity[rows],
        found.query_span[rows] / packed_queries.lengths[query],
        found.target_span[rows] / packed_targets.lengths[target],
        found.bit_score[rows],
        evalue[rows],
    )


def _candidates(queries: Packed, targets: Packed, limit: int, jobs: int) -> Candidates:
    """Each query's best `limit` targets over all rounds."""

    def is_wanted(query: int, target: np.ndarray) -> np.ndarray:
        return target != (query if queries is targets else -1)

    best = np.empty((3, 0), np.int32)
    for seeds in plan_rounds(targets):
        new = propose(queries, targets, seeds, limit=limit, is_wanted=is_wanted, jobs=jobs)
        best = _merge(np.hstack([best, new]), limit)
    return Candidates(*best)


def _merge(rows: np.ndarray, limit: int) -> np.ndarray:
    """Keep each pair's highest score, and each query's best `limit` pairs."""
    rows = rows[:, np.argsort((rows[0].astype(np.int64) << 32) - rows[2], kind="stable")]
    _, firsts = np.unique(rows[0].astype(np.int64) << 32 | rows[1], return_index=True)
    rows = rows[:, np.sort(firsts)]
    return rows[:, ranks(rows[0]) < limit]


def _align_both_ways(
    sequences: Packed, query: np.ndarray, target: np.ndarray, jobs: int
) -> tuple[np.ndarray, np.ndarray, Summaries]:
    """A row for each pair from either side, though only one side is aligned."""
    pairs = np.minimum(query, target).astype(np.int64) << 32 | np.maximum(query, target)
    pairs, inverse = np.unique(pairs, return_inverse=True)
    found = align_pairs(sequences, sequences, pairs >> 32, pairs & 0xFFFFFFFF, jobs)
    found = Summaries(*(column[inverse] for column in found))
    swap = query > target
    found.query_span[swap], found.target_span[swap] = (
        found.target_span[swap],
        found.query_span[swap],
    )
    return query, target, found
