"""The stored seed index, against aligning every pair with Biopython."""

import numpy as np
import pytest
from Bio.Align import PairwiseAligner, substitution_matrices

from warehouse.compute.homology import index_kernels
from warehouse.compute.homology.index import GAP, make_shards, search_index
from warehouse.compute.homology.sequences import BLOSUM62, encode, pack

ACIDS = list("ACDEFGHIKLMNPQRSTVWY")
ALIGNER = PairwiseAligner(
    mode="local",
    substitution_matrix=substitution_matrices.load("BLOSUM62"),
    open_gap_score=-12,
    extend_gap_score=-1,
)


def protein(rng, length):
    return "".join(rng.choice(ACIDS, length))


def relative(rng, sequence, identity):
    letters = [own if rng.random() < identity else rng.choice(ACIDS) for own in sequence]
    at = rng.integers(30, len(letters) - 30)
    return "".join(letters[:at] + letters[at + rng.integers(6) :])


def search(queries, targets, groups=None, limits=(25,)):
    packed = pack(targets)
    # Read-only, as a stored index is, so that the kernels are not compiled again for the tests.
    shards = list(make_shards(packed))
    for array in (*packed, *(array for shard in shards for array in shard[1:])):
        array.flags.writeable = False
    groups = np.zeros(len(targets), np.int8) if groups is None else np.array(groups, np.int8)
    options = {"groups": groups, "limits": limits, "max_evalue": 1e-3}
    return list(search_index(list(map(encode, queries)), packed, shards, **options))


def score_of(query, facing, codes):
    places = np.flatnonzero(facing >= 0)
    gaps = np.concatenate([np.diff(places), np.diff(facing[places])]) - 1
    return BLOSUM62[encode(query)[places], codes[places]].sum() - (11 + gaps[gaps > 0]).sum()


@pytest.mark.parametrize("seed", range(3))
def test_just_the_relatives_are_found_and_best_aligned(seed):
    rng = np.random.default_rng(seed)
    queries = [protein(rng, rng.integers(120, 300)) for _ in range(8)]
    targets = [
        protein(rng, rng.integers(900)) + relative(rng, query, identity) + protein(rng, 40)
        for query in queries
        for identity in (1, 0.7, 0.5)
    ]
    for number, (query, hits) in enumerate(zip(queries, search(queries, targets), strict=True)):
        assert hits.target.tolist() == [3 * number, 3 * number + 1, 3 * number + 2]
        for target, facing, codes in zip(hits.target, hits.facing, hits.codes, strict=True):
            assert (codes == np.where(facing < 0, GAP, encode(targets[target])[facing])).all()
            assert score_of(query, facing, codes) == ALIGNER.score(query, targets[target])


def test_shards_that_cut_through_sequences_change_nothing(monkeypatch):
    rng = np.random.default_rng(0)
    queries = [protein(rng, 200) for _ in range(5)]
    targets = [relative(rng, query, 0.8) for query in queries * 3]
    whole = search(queries, targets)
    monkeypatch.setattr(index_kernels, "SHARD_RESIDUES", 700)
    for one, other in zip(whole, search(queries, targets), strict=True):
        assert len(one.target) == 3 and all(map(np.array_equal, one, other))


def test_a_large_family_crowds_out_neither_another_domain_nor_another_group():
    rng = np.random.default_rng(0)
    first, second = protein(rng, 300), protein(rng, 120)
    targets = [relative(rng, first, 0.9) for _ in range(40)]
    targets += [relative(rng, second, 0.7), relative(rng, first, 0.5)]
    (hits,) = search([first + second], targets, [0] * 41 + [1], limits=(4, 1))
    assert len(hits.target) == 6 and {40, 41} <= set(hits.target)


def test_odd_queries_find_nothing():
    found = search(["", "MK", "X" * 90, "Q" * 500], [protein(np.random.default_rng(0), 400), ""])
    assert [len(hits.target) for hits in found] == [0, 0, 0, 0]
