"""What surrounds each residue: how buried it is, and among which residues.

Only the protein counts. Ligands and B-factors would give a site away in a crystal structure, and
then mislead on a predicted model, which has neither.
"""

import itertools
from typing import Any

import numpy as np

from warehouse.basics.chemistry import AMINO_ACIDS
from warehouse.compute.columns import run_offsets
from warehouse.compute.jit import inlined, kernel, unsigned
from warehouse.compute.lanes import LANES, in_shell, lowest_bit
from warehouse.compute.search import StructureBatch
from warehouse.compute.search.shells import first_lanes
from warehouse.compute.search.slabs import SLABS, Points, arrange, within_reach
from warehouse.compute.search.structure_kernels import CENTRE_STEP, Centres, Columns, moved

RADII = (7.0, 10.0, 14.0, 20.0)  # Å
GROUPS = ("H", "C", "DE", "KR", "G", "WY", "STNQ", "AVILMFP")  # counted within the second radius

ENVIRONMENT = (
    *(f"within_{radius:.0f}" for radius in RADII),
    *(f"near_{group}" for group in GROUPS),
    "lopsidedness",
    "centrality",
    *(f"is_{group}" for group in GROUPS),
)

RESIDUES_AT_A_TIME = 50_000  # few enough to stay in the processor's cache

_GROUP_OF = np.array(
    [[acid.letter in group for group in GROUPS].index(True) for acid in AMINO_ACIDS.values()]
)
_LOPSIDEDNESS, _CENTRALITY = map(ENVIRONMENT.index, ("lopsidedness", "centrality"))
_STEP = CENTRE_STEP / 1000  # Å


class Environments:
    """The `ENVIRONMENT` of a batch's residues, each computed when it is first asked for."""

    def __init__(self, batch: StructureBatch) -> None:
        self._batch = batch
        self._values = np.zeros((batch.residues.num_rows, len(ENVIRONMENT)), np.float32)
        self._is_known = np.zeros(batch.residues.num_rows, bool)

    def of(self, structure: np.ndarray, residue_index: np.ndarray, row: np.ndarray) -> np.ndarray:
        """For residues of these structures, which have these rows in the batch."""
        new = np.flatnonzero(~self._is_known[row])
        new = new[np.unique(row[new], return_index=True)[1]]
        self._values[row[new]] = self._describe(structure[new], residue_index[new])
        self._is_known[row] = True
        return self._values[row]

    def _describe(self, owner: np.ndarray, residue_index: np.ndarray) -> np.ndarray:
        batch, offsets = self._batch, run_offsets(owner)
        structures = owner[offsets[:-1]].astype(np.int64)
        found = np.zeros((len(owner), len(ENVIRONMENT)), np.float32)
        chains, slabs = np.zeros((len(batch.chains), 5)), np.zeros(1, SLABS)
        points = Points.blank(3, 2**14)
        parts = run_offsets(np.cumsum(batch.residue_count[structures]) // RESIDUES_AT_A_TIME)
        for start, stop in itertools.pairwise(parts.tolist()):
            centres = batch.centres(structures[start:stop])
            wanted = structures[start:stop], offsets[start : stop + 1], residue_index
            while not _describe_all(batch.columns, centres, *wanted, points, slabs, chains, found):
                points = Points.blank(3, 8 * len(points.label))
        return found


@kernel
def _describe_all(
    columns: Columns,
    centres: Centres,
    structures: np.ndarray,
    offsets: np.ndarray,
    residue_index: np.ndarray,
    points: Points,
    slabs: np.ndarray,
    chains: np.ndarray,
    found: np.ndarray,
) -> bool:
    """Fill in each structure's rows of `found`. False if `points` is too small."""
    for place, index in enumerate(structures):
        first, stop = centres.offsets[place], centres.offsets[place + 1]
        count = _protein_residues(columns, index, centres, first, stop, points)
        if count < 0:
            return False
        arrange(points, 0, count, slabs[0])
        _sum_chains(centres, first, stop, chains)
        for row in range(offsets[place], offsets[place + 1]):
            residue = first + residue_index[row]
            found[row] = 0
            x, y, z = _relative(centres, residue, first)
            _count_neighbours(
                (np.float32(x), np.float32(y), np.float32(z)), points, slabs[0], found[row]
            )
            # The distance from the middle of the residue's chain, in radii of gyration.
            size, u, v, w, squares = chains[centres.chain[residue]]
            u, v, w = u / size, v / size, w / size
            gyration = max(squares / size - u * u - v * v - w * w, 0) + 1
            square = (x - u) ** 2 + (y - v) ** 2 + (z - w) ** 2
            found[row, _CENTRALITY] = np.sqrt(square / gyration)
            if centres.parent[residue] >= 0:
                found[row, _CENTRALITY + 1 + _GROUP_OF[centres.parent[residue]]] = 1
    return True


@inlined
def _relative(centres: Centres, residue: int, first: int) -> tuple[float, float, float]:
    """In Å from the structure's first residue, where single precision is enough."""
    at, origin = centres.position[unsigned(residue)], centres.position[first]
    return (at[0] - origin[0]) * _STEP, (at[1] - origin[1]) * _STEP, (at[2] - origin[2]) * _STEP


@inlined
def _protein_residues(
    columns: Columns, index: int, centres: Centres, first: int, stop: int, points: Points
) -> int:
    """Make them and their copies the `points`. Returns their number, or -1 if it is too large."""
    count, xyz, room = 0, points.values, len(points.label) - LANES
    origin = centres.position[first]
    u, v, w = origin[0] * _STEP, origin[1] * _STEP, origin[2] * _STEP
    first_copy = columns.copy_offsets[index]
    for copy in range(first_copy - 1, columns.copy_offsets[index + 1]):
        is_copy = copy >= first_copy
        for residue in range(unsigned(first), unsigned(stop)):
            parent = centres.parent[residue]
            if parent < 0 or (is_copy and centres.chain[residue] != columns.copy_chain[copy]):
                continue
            if count == room:
                return -1
            x, y, z = _relative(centres, residue, first)
            if is_copy:
                x, y, z = moved(columns.copy_motion, copy, x + u, y + v, z + w)
                x, y, z = x - u, y - v, z - w
            point = unsigned(count)
            xyz[0, point], xyz[1, point], xyz[2, point], points.label[point] = x, y, z, parent
            count += 1
    return count


@inlined
def _sum_chains(centres: Centres, first: int, stop: int, chains: np.ndarray) -> None:
    """For each chain: its size, and the sums of its protein's x, y, z and squared distances."""
    for residue in range(unsigned(first), unsigned(stop)):
        if residue == first or centres.chain[residue] != centres.chain[residue - 1]:
            chains[centres.chain[residue]] = 0
    residue = first
    while residue < stop:
        chain = centres.chain[residue]
        size = u = v = w = squares = 0.0
        while residue < stop and centres.chain[unsigned(residue)] == chain:
            weight = (centres.parent[unsigned(residue)] >= 0) + 1e-9
            x, y, z = _relative(centres, residue, first)
            size, u, v, w = size + weight, u + weight * x, v + weight * y, w + weight * z
            squares += weight * (x * x + y * y + z * z)
            residue += 1
        for column, total in enumerate((size, u, v, w, squares)):
            chains[chain, column] += total


@inlined
def _count_neighbours(
    at: tuple[Any, Any, Any], points: Points, slabs: np.record, found: np.ndarray
) -> None:
    (x, y, z), xyz, reach = at, points.values, RADII[-1]
    sum_x = sum_y = sum_z = 0.0
    first = second = third = fourth = 0
    low, high = within_reach(slabs, at, reach + 0.01)
    for start in range(low, high, LANES):
        mask = first_lanes(high - start) & in_shell(xyz, start, x, y, z, 0, reach * reach)
        while mask:
            other = unsigned(start + lowest_bit(mask))
            mask &= mask - 1
            u, v, w = xyz[0, other] - x, xyz[1, other] - y, xyz[2, other] - z
            square = u * u + v * v + w * w
            sum_x, sum_y, sum_z = sum_x + u, sum_y + v, sum_z + w
            first += square < RADII[0] ** 2
            second += square < RADII[1] ** 2
            third += square < RADII[2] ** 2
            fourth += 1
            group = unsigned(len(RADII) + _GROUP_OF[unsigned(points.label[other])])
            found[group] += (square < RADII[1] ** 2) & (square > 0.01)
    found[0], found[1], found[2], found[3] = first, second, third, fourth
    found[_LOPSIDEDNESS] = np.sqrt(sum_x * sum_x + sum_y * sum_y + sum_z * sum_z) / max(fourth, 1)
