"""Group sequences so that homologues share a group."""

from __future__ import annotations

import re
from collections.abc import Sequence

import numpy as np

from warehouse.basics.lazy import lazily
from warehouse.basics.process import core_count
from warehouse.compute.homology.alignment import align_pairs
from warehouse.compute.homology.seeds import Candidates, Round, plan_rounds, propose, ranks
from warehouse.compute.homology.sequences import Packed, pack
from warehouse.compute.homology.statistics import MAX_EVALUE, evalues

with lazily():
    from scipy import sparse
    from scipy.sparse import csgraph

# A link pairs half of the shorter sequence, so that fragments join their proteins. It is also
# too long to be a motif or covers most of the longer one, so that peptides bridge nothing.
_MIN_SHORTER_COVERAGE = 0.5
_MIN_PAIRS = 50
_MIN_LONGER_COVERAGE = 0.7

# Alignments that one sequence may ask for, over all rounds. Only failures use many.
_ATTEMPTS = 60

# Purification tags and protease sites, which unrelated PDB chains share.
_TAGS = re.compile(
    "(?:M?GSS|M?RGS|LE)?H{5,}(?:SSG)?|LVPRGSH?|ENLYFQ[GS]?|LEVLFQGP|ASMTGGQQMGR?"
    "|DYKDDDDK|DLYDDDDK|WSHPQFEK|EQKLISEEDL|YPYDVPDYA|GKPIPNPLLGLDST|GLNDIFEAQKIEWHE"
)


def cluster(
    sequences: Sequence[str], *, identity: float = 0.3, jobs: int | None = None
) -> np.ndarray:
    """For each sequence, the index of its cluster's representative.

    Clusters are the connected components of links. Identical sequences are always linked. Others
    are when their alignment has at least `identity` and an E-value of at most 0.001, and pairs
    half of the shorter sequence and either 50 residues or 70% of the longer one. X and common
    purification tags count for nothing.

    The representative is the longest member, then the alphabetically first, then its first copy.
    Neither the order of the input nor `jobs` changes the clusters.
    """
    if isinstance(sequences, str):
        raise TypeError("expected a list of sequences, not one string")
    if not 0 <= identity <= 1:
        raise ValueError(f"identity must be from 0 to 1, not {identity}")
    jobs = core_count(jobs)
    first_copy: dict[str, int] = {}
    copy_of = [first_copy.setdefault(s.upper(), i) for i, s in enumerate(sequences)]
    distinct = sorted(first_copy, key=lambda s: (-len(s), s))
    originals = np.array([first_copy[s] for s in distinct], np.int64)

    labels = _components([_mask_tags(s) for s in distinct], identity, jobs)
    _, leaders = np.unique(labels, return_index=True)
    representative = np.empty(len(copy_of), np.int64)
    representative[originals] = originals[leaders[labels]]
    return representative[copy_of]


def _mask_tags(sequence: str) -> str:
    return _TAGS.sub(lambda tag: "X" * len(tag[0]), sequence)


def _components(masked: list[str], identity: float, jobs: int) -> np.ndarray:
    """Component labels from 0. Sequences already in one component are never aligned."""
    sequences = pack(masked)
    known = np.array([len(s) - s.count("X") for s in masked])
    labels = np.arange(sequences.size)
    failed = sparse.csr_array((sequences.size, sequences.size), dtype=bool)
    rounds = plan_rounds(sequences)
    limit = max(2, _ATTEMPTS // len(rounds))
    for seeds in rounds:
        query, target, _ = _outsiders(sequences, seeds, labels, failed, limit, jobs)
        rank = ranks(query)
        # Best candidates first: their links make most of the others needless.
        for wave in range(limit):
            rows = np.flatnonzero((rank == wave) & (labels[query] != labels[target]))
            a, b = np.unique(np.sort([query[rows], target[rows]], axis=0), axis=1)
            if len(a) == 0:
                continue
            is_link = _are_links(sequences, known, a, b, identity, jobs)
            links = _graph(labels[a[is_link]], labels[b[is_link]], labels.max() + 1)
            labels = csgraph.connected_components(links, directed=False)[1][labels]
            failures = _graph(a[~is_link], b[~is_link], sequences.size)
            failed = failed + failures + failures.T
    return labels


def _outsiders(
    sequences: Packed,
    seeds: Round,
    labels: np.ndarray,
    failed: sparse.csr_array,
    limit: int,
    jobs: int,
) -> Candidates:
    """Untried candidates in other components, so that close kin can't crowd out distant kin."""

    def is_wanted(query: int, target: np.ndarray) -> np.ndarray:
        is_new = labels[target] != labels[query]
        tried = failed.indices[failed.indptr[query] : failed.indptr[query + 1]]
        if len(tried):
            is_new &= tried.take(tried.searchsorted(target), mode="clip") != target
        return is_new

    failed.sort_indices()
    return propose(sequences, sequences, seeds, limit=limit, is_wanted=is_wanted, jobs=jobs)


def _are_links(
    sequences: Packed, known: np.ndarray, a: np.ndarray, b: np.ndarray, identity: float, jobs: int
) -> np.ndarray:
    found = align_pairs(sequences, sequences, a, b, jobs)
    shorter, longer = np.sort([known[a], known[b]], axis=0)
    return (
        (found.identity >= identity)
        & (evalues(found.bit_score, shorter, len(sequences.codes)) <= MAX_EVALUE)
        & (found.pairs >= _MIN_SHORTER_COVERAGE * shorter)
        & (found.pairs >= np.minimum(_MIN_PAIRS, _MIN_LONGER_COVERAGE * longer))
    )


def _graph(a: np.ndarray, b: np.ndarray, size: int) -> sparse.csr_array:
    return sparse.coo_array((np.ones(len(a), bool), (a, b)), shape=(size, size)).tocsr()
