"""Go through a batch's structures and return to Python only with many matches."""

from typing import NamedTuple

import numpy as np

from warehouse.compute.jit import allocating
from warehouse.compute.search.hits import Hits, close_structure
from warehouse.compute.search.plan import Plan
from warehouse.compute.search.shells import index_structure
from warehouse.compute.search.structure_kernels import Columns, read_structure
from warehouse.compute.search.walk import DONE, Lookup, Scratch, find_hits


class Kinds(NamedTuple):
    """What the templates make of each kind of atom in a batch."""

    accepts: np.ndarray  # (kinds, classes)
    is_wanted: np.ndarray  # by any class
    branch: np.ndarray
    anchor_offsets: np.ndarray
    anchor_classes: np.ndarray  # those that accept it, kind after kind


@allocating
def sweep(
    columns: Columns,
    first: int,
    is_searched: np.ndarray,
    kinds: Kinds,
    plan: Plan,
    scratch: Scratch,
    hits: Hits,
    max_steps: int,
) -> tuple[int, int, int]:
    """Search from structure `first` on, until one fails or `hits` is half full.

    Returns the first structure that is not in `hits`, and what `find_hits` does.
    """
    for index in range(first, len(columns.first_residue)):
        first_row = hits.used[0]
        if 2 * first_row > len(hits.key):
            return index, DONE, -1
        if not is_searched[index]:
            continue
        structure = read_structure(columns, index, kinds.is_wanted)
        if structure.own_count:
            lookup = Lookup(kinds.accepts, kinds.branch, _residue_offsets(structure.residue))
            points, grid, shells = index_structure(
                structure, plan, kinds.anchor_offsets, kinds.anchor_classes, kinds.accepts.shape[1]
            )
            status, culprit = find_hits(
                structure, plan, lookup, points, grid, shells, scratch, hits, max_steps
            )
            if status != DONE:
                hits.used[0] = first_row
                return index, status, culprit
            close_structure(hits, first_row, index, structure)
    return len(columns.first_residue), DONE, -1


@allocating
def _residue_offsets(residue: np.ndarray) -> np.ndarray:
    offsets = np.zeros(residue[-1] + 2, np.int64)
    for atom in range(len(residue)):
        offsets[residue[atom] + 1] = atom + 1
    return offsets
