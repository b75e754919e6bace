"""Scores in a band against Biopython's full alignments, and the ranking that rests on them."""

import numpy as np
import pytest
from Bio.Align import PairwiseAligner, substitution_matrices
from oligomer_data import mutated, random_sequence

from warehouse.compute.homology import band_kernels, ranking
from warehouse.compute.homology.index_files import save_index
from warehouse.compute.homology.ranking import Targets, rank_targets
from warehouse.compute.homology.sequences import encode, pack

BIOPYTHON = PairwiseAligner(
    mode="local",
    substitution_matrix=substitution_matrices.load("BLOSUM62"),
    open_gap_score=-12,
    extend_gap_score=-1,
)


def band_scores(query, targets, shift=0):
    packed, bias = pack(targets), np.zeros(len(query), np.int16)
    target, diagonal = np.arange(len(targets)), packed.starts[:-1] + shift
    return band_kernels.band_scores(
        encode(query), bias, tuple(packed), target, diagonal, ranking.TABLE
    ).tolist()


@pytest.mark.parametrize("seed", range(3))
def test_within_the_band_the_score_is_that_of_the_full_alignment(seed):
    rng = np.random.default_rng(seed)
    query = "".join(random_sequence(rng) for _ in range(3))
    targets = []
    for _ in range(70):  # more than one vector has lanes
        target, (cut, added) = mutated(rng, query, 0.4), rng.integers(0, 25, 2)
        target = target[:80] + target[80 + cut : 200] + "X" * added + target[200:]
        targets.append(target[: rng.integers(100, 330)])
    assert band_scores(query, targets) == [BIOPYTHON.score(query, target) for target in targets]
    unrelated = [random_sequence(rng)[: rng.integers(1, 40)] for _ in range(30)]
    expected = [BIOPYTHON.score(query[:40], target) for target in unrelated]
    assert band_scores(query[:40], unrelated) == expected


def test_the_band_follows_its_diagonal_and_stops_at_the_ends_of_its_target():
    rng = np.random.default_rng(0)
    query, before = random_sequence(rng), random_sequence(rng)
    assert band_scores(query, [before + query], 100) == [BIOPYTHON.score(query, query)]
    assert band_scores(query, [before + query])[0] < 50
    assert band_scores(query, [query[:50], query[50:]])[0] == BIOPYTHON.score(query, query[:50])
    assert band_scores("W" * 4000, ["W" * 4000]) == [band_kernels.MAX_SCORE]


@pytest.fixture(scope="module")
def family_and_cousin():
    rng = np.random.default_rng(1)
    query = random_sequence(rng) + random_sequence(rng)
    sequences = [mutated(rng, query, 0.3) for _ in range(300)] + [mutated(rng, query, 0.65)]
    return query, Targets.of(pack(sequences), np.array([0] * 300 + [1]))


def test_a_large_family_does_not_crowd_out_a_remote_one(family_and_cousin):
    query, targets = family_and_cousin
    found = rank_targets(pack([query]), targets, 1, is_thorough=True)
    assert len(found.target) == ranking.MAX_PER_FAMILY + 1
    assert found.target[-1] == 300
    assert (np.diff(found.score) <= 0).all()


def test_threads_and_files_change_nothing(family_and_cousin, tmp_path):
    query, targets = family_and_cousin
    rng = np.random.default_rng(2)
    queries = pack([mutated(rng, query, share) for share in rng.random(300)] + ["M", "X" * 50])
    save_index(tmp_path, targets.sequences)
    first = rank_targets(queries, targets, 1)
    assert np.array_equal(first, rank_targets(queries, Targets.load(tmp_path, targets.families), 2))
    assert 200 < len(set(first.query)) <= 300


def test_a_shared_repeat_scores_far_below_its_plain_alignment():
    rng = np.random.default_rng(3)
    motif = random_sequence(rng)[:15]
    query, target = (random_sequence(rng) + motif + "Q" * 120 for _ in range(2))
    targets = Targets.of(pack([target]), np.zeros(1, int))
    assert rank_targets(pack([query]), targets, 1).score.item() < BIOPYTHON.score(query, target) / 4
    assert rank_targets(pack(["Q" * 5000]), targets, 1).score.size == 0


def test_an_isoform_finds_its_protein_across_a_gap_wider_than_the_band():
    rng = np.random.default_rng(4)
    protein = "".join(random_sequence(rng) for _ in range(4))
    isoform = protein[:280] + protein[370:]
    targets = Targets.of(pack([mutated(rng, isoform, 0.4), protein]), np.arange(2))
    found = rank_targets(pack([isoform]), targets, 1)
    assert found.target.tolist() == [1, 0]
    assert found.score[0] == pytest.approx(BIOPYTHON.score(isoform, protein), rel=0.1)
