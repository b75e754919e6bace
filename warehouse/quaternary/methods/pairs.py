"""Parts of a named tuple of columns, two of which are `query` and `target`."""

from typing import Any, TypeVar

import numpy as np

Pairs = TypeVar("Pairs", bound=Any)


def where(pairs: Pairs, is_kept: np.ndarray) -> Pairs:
    return pairs._make(column[is_kept] for column in pairs)


def between(pairs: Pairs, queries: np.ndarray, targets: np.ndarray, count: int) -> Pairs:
    """The pairs among these rows of `count` sequences, numbered by their places in each list."""
    places = np.full((2, count), -1)
    places[0, queries], places[1, targets] = np.arange(len(queries)), np.arange(len(targets))
    moved = pairs._replace(query=places[0, pairs.query], target=places[1, pairs.target])
    return where(moved, (moved.query >= 0) & (moved.target >= 0))
