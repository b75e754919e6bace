import numpy as np
import pytest
from Bio.SeqUtils.ProtParamData import kd

from warehouse.quaternary.methods.features import (
    AMINO_ACIDS,
    Sequences,
    feature_matrix,
    histogram_matrix,
)


def features(*sequences, scale=kd, lags=2):
    return feature_matrix(Sequences.encode(sequences), scale, lags)


def test_agrees_with_the_formula():
    rng = np.random.default_rng(0)
    sequences = ["".join(rng.choice(list(AMINO_ACIDS), size)) for size in (22, 300, 23, 57)]
    for sequence, row in zip(sequences, features(*sequences, lags=21).matrix, strict=True):
        h = np.array([kd[letter] for letter in sequence])
        composition = [100 * sequence.count(acid) / len(sequence) for acid in AMINO_ACIDS]
        assert row == pytest.approx(composition + [np.mean(h[:-j] * h[j:]) for j in range(1, 22)])


def test_rare_letters_count_as_their_readings():
    assert features("AUOW").matrix == pytest.approx(features("ACKW").matrix)
    for letter, readings in {"B": "DN", "Z": "EQ", "J": "IL"}.items():
        either = features(*(f"AW{reading}K" for reading in readings)).matrix
        assert features(f"AW{letter}K").matrix[0] == pytest.approx(either.mean(axis=0))


def test_x_keeps_its_place_and_takes_the_mean_value():
    (row,) = features("AXI").matrix
    assert list(row[:20]) == [50 * (acid in "AI") for acid in AMINO_ACIDS]
    mean = (kd["A"] + kd["I"]) / 2
    assert row[20:] == pytest.approx([mean * mean, kd["A"] * kd["I"]])


def test_unusable_sequences_get_a_reason_and_no_nan():
    matrix, problems = features("AW", "XXXX", "AUA", "AWA", "", scale=kd | {"C": None})
    assert problems == [
        "shorter than the 3 residues needed",
        "no residue is known",
        "the scale has no value for C",
        None,
        "no residue is known",
    ]
    assert np.isfinite(matrix).all()


def test_no_sequences():
    assert features().matrix.shape == (0, 22)


def test_other_characters_never_reach_the_kernels():
    with pytest.raises(ValueError, match="A to Z"):
        Sequences.encode(["MK*"])


def test_histogram_agrees_with_numpy():
    sequence = AMINO_ACIDS + "IIVRKGA"
    (row,) = histogram_matrix(Sequences.encode([sequence]), kd, 10).matrix
    counts, _ = np.histogram([kd[letter] for letter in sequence], 10)
    assert row == pytest.approx(100 * counts / len(sequence))
