"""Go through a batch's structures without returning to Python for those that have no match."""

from typing import NamedTuple

import numpy as np

from warehouse.compute.jit import allocating
from warehouse.compute.search.hits import Hits, empty_hits
from warehouse.compute.search.plan import Plan
from warehouse.compute.search.shells import index_structure
from warehouse.compute.search.structure_kernels import Columns, Structure, read_structure
from warehouse.compute.search.walk import DONE, TABLE_FULL, Lookup, Scratch, find_hits


class Kinds(NamedTuple):
    """What the templates make of each kind of atom in a batch."""

    accepts: np.ndarray  # (kinds, classes)
    is_wanted: np.ndarray  # by any class
    branch: np.ndarray
    anchor_offsets: np.ndarray
    anchor_classes: np.ndarray  # those that accept it, kind after kind


@allocating
def next_with_hits(
    columns: Columns,
    index: int,
    kinds: Kinds,
    plan: Plan,
    scratch: Scratch,
    max_hits: int,
    max_steps: int,
) -> tuple[int, Structure, Hits, int, int]:
    """Search from structure `index` on, until one has hits, fails, or is the last.

    Returns its index, atoms and hits, and then what `find_hits` does.
    """
    capacity = 0
    while True:
        structure = read_structure(columns, index, kinds.is_wanted)
        if capacity == 0:
            capacity = 1
            while capacity < min(len(structure.kind) // 2, max_hits):
                capacity *= 2
        hits, status, culprit = empty_hits(capacity, len(scratch.frames)), DONE, -1
        if structure.own_count:
            lookup = Lookup(kinds.accepts, kinds.branch, _residue_offsets(structure.residue))
            points, grid, shells = index_structure(
                structure, plan, kinds.anchor_offsets, kinds.anchor_classes, kinds.accepts.shape[1]
            )
            status, culprit = find_hits(
                structure, plan, lookup, points, grid, shells, scratch, hits, max_steps
            )
        if status == TABLE_FULL and capacity < max_hits:
            capacity = min(capacity * 8, max_hits)
        elif status != DONE or hits.used[0] or index == len(columns.first_residue) - 1:
            return index, structure, hits, status, culprit
        else:
            index, capacity = index + 1, 0


@allocating
def _residue_offsets(residue: np.ndarray) -> np.ndarray:
    offsets = np.zeros(residue[-1] + 2, np.int64)
    for atom in range(len(residue)):
        offsets[residue[atom] + 1] = atom + 1
    return offsets
