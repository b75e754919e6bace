"""Sequences as arrays of residue codes, and the scores of those codes."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from Bio.Align import substitution_matrices

LETTERS = "ARNDCQEGHILKMFPSTWYVBZX"
UNKNOWN = LETTERS.index("X")


def _blosum62() -> np.ndarray:
    matrix = substitution_matrices.load("BLOSUM62")
    return np.array([[matrix[a][b] for b in LETTERS] for a in LETTERS], np.int32)


def _code_of_byte() -> np.ndarray:
    codes = np.full(256, UNKNOWN, np.uint8)
    # Selenocysteine and pyrrolysine stand for their parents, as modified residues do elsewhere.
    for letter, parent in zip(LETTERS + "UO", LETTERS + "CK", strict=True):
        codes[[ord(letter), ord(letter.lower())]] = LETTERS.index(parent)
    return codes


BLOSUM62 = _blosum62()
_CODE_OF_BYTE = _code_of_byte()


def encode(sequence: str) -> np.ndarray:
    """One index into `LETTERS` for each character; anything unfamiliar is X."""
    return _CODE_OF_BYTE[np.frombuffer(sequence.encode("ascii", "replace"), np.uint8)]


class Packed(NamedTuple):
    """Sequences end to end: sequence `i` is `codes[starts[i] : starts[i + 1]]`."""

    codes: np.ndarray
    starts: np.ndarray

    @property
    def lengths(self) -> np.ndarray:
        return np.diff(self.starts)

    @property
    def size(self) -> int:
        return len(self.starts) - 1


def pack(sequences: Sequence[str]) -> Packed:
    if isinstance(sequences, str):
        raise TypeError("expected a list of sequences, not one string")
    starts = np.cumsum([0, *map(len, sequences)], dtype=np.int64)
    return Packed(encode("".join(sequences)), starts)
