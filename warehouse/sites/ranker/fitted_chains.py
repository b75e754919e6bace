"""Know the chains that the shipped ranker was fitted on, whatever their structures are called.

Each is shipped as a sketch: the lowest hashes of its words of ten residues.
"""

import functools
import json
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

SKETCHES = Path(__file__).with_name("fitted_chains.json")
WORD = 10
SKETCH_SIZE = 16
MIN_SHARED = 3  # as a fifth of the chain would have, or all of it at 85% identity

_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


def _word_hashes(sequence: str) -> np.ndarray:
    """Distinct, and in order."""
    if len(sequence) < WORD:
        return np.empty(0, np.uint64)
    letters = np.frombuffer(sequence.encode(), np.uint8).astype(np.uint64) % 32
    words = sliding_window_view(letters, WORD) @ 32 ** np.arange(WORD, dtype=np.uint64)
    return np.unique((words * _MULTIPLIER) >> np.uint64(24))


def sketch(sequences: Iterable[str]) -> str:
    """The content of `SKETCHES`. A peptide too short for a whole sketch is left out."""
    lowest = {tuple(_word_hashes(sequence)[:SKETCH_SIZE].tolist()) for sequence in sequences}
    whole = sorted(hashes for hashes in lowest if len(hashes) == SKETCH_SIZE)
    return json.dumps(whole, separators=(",", ":")) + "\n"


@functools.cache
def _shipped() -> tuple[np.ndarray, np.ndarray]:
    """All distinct hashes, and each sketch as places among them."""
    sketches = np.array(json.loads(SKETCHES.read_text(encoding="utf-8")), np.uint64)
    hashes, places = np.unique(sketches, return_inverse=True)
    return hashes, places.reshape(sketches.shape)


def was_fitted_on(sequence: str) -> bool:
    """Whether `sequence` is one of those chains, a large part of one, or a close variant."""
    hashes, sketches = _shipped()
    is_shared = np.isin(hashes, _word_hashes(sequence), assume_unique=True)
    return bool(is_shared[sketches].sum(axis=1).max() >= MIN_SHARED)
