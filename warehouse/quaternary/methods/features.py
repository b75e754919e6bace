"""Amino-acid composition, and the autocorrelations of a scale along the sequence.

Composition is in percent and scales are raw: the paper states no scaling, but its kernel widths
suit only this one.
"""

from collections.abc import Mapping, Sequence
from string import ascii_uppercase
from typing import NamedTuple

import numpy as np

from warehouse.quaternary.methods.feature_kernels import autocorrelations, count_letters

AMINO_ACIDS = "ACDEFGHIKLMNPQRSTVWY"

Scale = Mapping[str, float | None]

# Selenocysteine and pyrrolysine count as their parents, and B, Z and J as half of each reading.
_READINGS = {"U": "C", "O": "K", "B": "DN", "Z": "EQ", "J": "IL", "X": ""}
_SHARES = np.array(  # (26 letters, 20 amino acids)
    [
        [1 / len(reading) if acid in reading else 0.0 for acid in AMINO_ACIDS]
        for reading in (_READINGS.get(letter, letter) for letter in ascii_uppercase)
    ]
)
_UNKNOWN = ascii_uppercase.index("X")


class Sequences(NamedTuple):
    """Sequences laid end to end, ready for any number of feature sets."""

    letters: np.ndarray
    offsets: np.ndarray
    counts: np.ndarray  # (sequences, 20) residues of each amino acid

    @classmethod
    def encode(cls, sequences: Sequence[str]) -> "Sequences":
        letters = np.frombuffer("".join(sequences).encode(), np.uint8) - np.uint8(ord("A"))
        if letters.max(initial=0) >= len(ascii_uppercase):
            raise ValueError("sequences must hold only the letters A to Z")
        offsets = np.cumsum([0, *map(len, sequences)])
        return cls(letters, offsets, count_letters(letters, offsets) @ _SHARES)


class Features(NamedTuple):
    matrix: np.ndarray  # (sequences, 20 + lags); zeros where there is a problem
    problems: list[str | None]  # why a sequence has no features


def feature_matrix(sequences: Sequences, scale: Scale | None = None, lags: int = 0) -> Features:
    """The composition of each sequence, then r_j = sum(h_i h_(i+j)) / (L - j) for j = 1..`lags`.

    X is left out of the composition, and takes the mean h of its sequence's other residues.
    """
    letters, offsets, counts = sequences
    known = counts.sum(axis=1)
    fractions = counts / np.maximum(known, 1)[:, None]
    matrix = 100 * fractions
    problems = np.full(len(counts), None, object)
    if scale is not None:
        values = _values(scale)
        by_letter = np.tile(_SHARES @ values, (len(counts), 1))
        by_letter[:, _UNKNOWN] = (fractions * values).sum(axis=1)
        matrix = np.hstack([matrix, autocorrelations(letters, offsets, by_letter, lags)])
        for column, acid in enumerate(AMINO_ACIDS):
            if scale[acid] is None:
                problems[counts[:, column] > 0] = f"the scale has no value for {acid}"
        problems[np.diff(offsets) <= lags] = f"shorter than the {lags + 1} residues needed"
    problems[known == 0] = "no residue is known"
    matrix[problems.astype(bool)] = 0
    return Features(matrix, problems.tolist())


def histogram_matrix(sequences: Sequences, scale: Scale, bins: int) -> Features:
    """The percentage of residues whose value lies in each of `bins` equal parts of the range."""
    composition, problems = feature_matrix(sequences, scale)
    values = _values(scale)
    places = np.histogram_bin_edges(values, bins)[1:-1].searchsorted(values, side="right")
    return Features(composition @ np.eye(bins)[places], problems)


def _values(scale: Scale) -> np.ndarray:
    """A missing value is 0 here; each sequence that needs one gets a problem."""
    return np.array([scale[acid] or 0.0 for acid in AMINO_ACIDS])
