"""Give a chain's residues their positions in a protein's sequence. 0 stands for no position."""

import functools
from typing import NamedTuple

import numpy as np

from warehouse.basics.lazy import lazily

with lazily():
    from warehouse.compute import homology

MIN_IDENTITY = 0.8  # leaves room for engineered mutants and sequence conflicts
MAX_GAP = 50  # unseen residues that are marked before aligning


class Chain(NamedTuple):
    """The residues that have coordinates."""

    sequence: str
    numbers: np.ndarray  # the author's
    has_insertion: np.ndarray
    deposited: str | None = None  # with the residues that have none
    deposited_start: int | None = None


class Placement(NamedTuple):
    method: str | None
    positions: np.ndarray
    identity: float | None = None
    identical: int = 0  # residues that match the protein's


def sifts_positions(chain: Chain, segments: list[dict]) -> np.ndarray:
    """From the rows of `sifts_uniprot` that are as long in the chain as in the protein."""
    positions = np.zeros(len(chain.numbers), np.int32)
    for row in segments:
        span = row["last_index"] - row["first_index"]
        if span != row["last_position"] - row["first_position"]:
            continue
        first, last = row["first_number"], row["last_number"]
        if first is not None and last == first + span and not chain.has_insertion.any():
            steps = chain.numbers - first
        elif chain.deposited and row["last_index"] <= len(chain.deposited):
            steps = _deposited_indexes(chain) - row["first_index"]
        else:
            continue
        covered = (steps >= 0) & (steps <= span)
        positions[covered] = steps[covered] + row["first_position"]
    return positions


def file_positions(chain: Chain, offsets: np.ndarray) -> np.ndarray:
    """The file's `offsets` or, where numbering is too irregular for any, by its SEQRES."""
    if offsets.any() or not chain.deposited_start:
        return offsets
    indexes = _deposited_indexes(chain)
    return (indexes + chain.deposited_start - 1) * (indexes > 0)


def _deposited_indexes(chain: Chain) -> np.ndarray:
    return place(chain, chain.deposited, {}).positions


def place(chain: Chain, protein: str | None, stated: dict[str, np.ndarray]) -> Placement:
    """The best of the `stated` positions and an alignment, by the residues that they get right.

    Without the protein's sequence nothing can be checked, so the fullest statement is taken.
    """
    nothing = Placement(None, np.zeros(len(chain.numbers), np.int32))
    options = [Placement(method, places) for method, places in stated.items() if places.any()]
    if protein is None:
        return max(options, key=lambda option: np.count_nonzero(option.positions), default=nothing)
    options = [_checked(chain, protein, option.method, option.positions) for option in options]
    if not any(option.identical == len(chain.numbers) for option in options):
        options.append(_checked(chain, protein, "alignment", _aligned(chain, protein)))
    good = [option for option in options if (option.identity or 0) >= MIN_IDENTITY]
    return max(good, key=lambda option: option.identical, default=nothing)


def runs(indexes: np.ndarray, positions: np.ndarray) -> list[tuple[int, int, int]]:
    """First index, last index and first position of each run in which both go up by one."""
    indexes, positions = indexes[positions > 0], positions[positions > 0]
    breaks = np.flatnonzero((np.diff(indexes) != 1) | (np.diff(positions) != 1)) + 1
    edges = zip([0, *breaks], [*breaks, len(indexes)], strict=True)
    return [(int(indexes[a]), int(indexes[b - 1]), int(positions[a])) for a, b in edges if a < b]


def _checked(chain: Chain, protein: str, method: str | None, positions: np.ndarray) -> Placement:
    positions = np.where(positions <= len(protein), positions, 0)
    letters = np.frombuffer(chain.sequence.encode(), np.uint8)
    facing = np.frombuffer(b"\0" + protein.encode(), np.uint8)[positions]
    identical = int(np.count_nonzero(letters == facing))
    placed = int(np.count_nonzero(positions))
    return Placement(method, positions, identical / max(placed, 1), identical)


def _aligned(chain: Chain, protein: str) -> np.ndarray:
    count = len(chain.sequence)
    if protein.count(chain.sequence) == 1:
        return np.arange(count, dtype=np.int32) + protein.index(chain.sequence) + 1
    # An X for each skipped number keeps the residues beside an unseen loop on their own side of it.
    steps = np.clip(np.diff(chain.numbers, prepend=chain.numbers[0]), 1, MAX_GAP + 1)
    places = np.cumsum(steps) - 1
    padded = np.full(places[-1] + 1, ord("X"), np.uint8)
    padded[places] = np.frombuffer(chain.sequence.encode(), np.uint8)
    return _positions(padded.tobytes().decode(), protein)[places]


@functools.lru_cache(maxsize=256)  # the chains of one entry are often alike
def _positions(sequence: str, protein: str) -> np.ndarray:
    alignment = homology.align(sequence, protein)
    positions = np.zeros(len(sequence), np.int32)
    positions[alignment.a_positions] = alignment.b_positions + 1
    return positions
