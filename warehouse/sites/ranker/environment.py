"""What surrounds each residue: how buried it is, and among which residues.

Only the protein counts. Ligands and B-factors would give a site away in a crystal structure, and
then mislead on a predicted model, which has neither.
"""

import itertools

import numpy as np

from warehouse.basics.chemistry import AMINO_ACIDS, HYDROGENS, MAIN_CHAIN
from warehouse.compute.columns import run_offsets
from warehouse.compute.jit import kernel
from warehouse.compute.search import StructureBatch

RADII = (7.0, 10.0, 14.0, 20.0)  # Å
GROUPS = ("H", "C", "DE", "KR", "G", "WY", "STNQ", "AVILMFP")  # counted within the second radius

ENVIRONMENT = (
    *(f"within_{radius:.0f}" for radius in RADII),
    *(f"near_{group}" for group in GROUPS),
    "lopsidedness",
    "centrality",
    *(f"is_{group}" for group in GROUPS),
)

_GROUP_OF = {
    name: next(index for index, group in enumerate(GROUPS) if acid.letter in group)
    for name, acid in AMINO_ACIDS.items()
}


class Environments:
    """The `ENVIRONMENT` of a batch's residues, each computed when it is first asked for."""

    def __init__(self, batch: StructureBatch) -> None:
        self._batch = batch
        self._group = np.array([_GROUP_OF.get(kind.parent_name or "", -1) for kind in batch.kinds])
        # A residue is placed at its side chain's centre, or at its main chain's if it has no other.
        self._weight = np.array([1e-3 if kind.name in MAIN_CHAIN else 1 for kind in batch.kinds])
        self._weight[[kind.element in HYDROGENS for kind in batch.kinds]] = 1e-9
        self._values = np.zeros((batch.residues.num_rows, len(ENVIRONMENT)), np.float32)
        self._is_known = np.zeros(batch.residues.num_rows, bool)

    def of(self, structure: np.ndarray, residue_row: np.ndarray) -> np.ndarray:
        """For rows of the batch's residues, which lie in these of its structures."""
        is_new = ~self._is_known[residue_row]
        rows, first = np.unique(residue_row[is_new], return_index=True)
        owners = structure[is_new][first]
        for start, stop in itertools.pairwise(run_offsets(owners)):
            self._values[rows[start:stop]] = self._describe(owners[start], rows[start:stop])
        self._is_known[rows] = True
        return self._values[residue_row]

    def _describe(self, index: int, rows: np.ndarray) -> np.ndarray:
        structure = self._batch.structure(index)
        first_row = self._batch.first_residue[index]
        wanted, own = rows - first_row, structure.residue[structure.own_count - 1] + 1
        starts = run_offsets(structure.residue)[:-1]
        weights = self._weight[structure.kind]
        centres = np.add.reduceat(structure.position * weights[:, None], starts)
        centres /= np.add.reduceat(weights, starts)[:, None]
        groups = self._group[structure.kind[starts]]

        axis = int(np.ptp(centres, axis=0).argmax())
        order = np.flatnonzero(groups >= 0)
        order = order[np.argsort(centres[order, axis])]
        found = np.zeros((len(rows), len(ENVIRONMENT)), np.float32)
        neighbours = np.ascontiguousarray(centres[order].T)
        _count_neighbours(centres[wanted], neighbours, groups[order], axis, found)
        chain = self._batch.chain[first_row : first_row + own]
        found[:, ENVIRONMENT.index("centrality") :] = np.column_stack(
            [
                _centrality(centres[:own], chain, groups[:own] >= 0)[wanted],
                groups[wanted, None] == np.arange(len(GROUPS)),
            ]
        )
        return found


def _centrality(centres: np.ndarray, chain: np.ndarray, is_protein: np.ndarray) -> np.ndarray:
    """The distance from the middle of the residue's chain, in radii of gyration."""
    weights = is_protein + 1e-9
    sizes = np.maximum(np.bincount(chain, weights), 1e-9)
    middles = (
        np.column_stack([np.bincount(chain, weights * axis) for axis in centres.T]) / sizes[:, None]
    )
    squares = ((centres - middles[chain]) ** 2).sum(axis=1)
    return np.sqrt(squares / (np.bincount(chain, weights * squares) / sizes + 1)[chain])


@kernel
def _count_neighbours(
    centres: np.ndarray, neighbours: np.ndarray, groups: np.ndarray, axis: int, found: np.ndarray
) -> None:
    """`neighbours`, of shape (3, n), are sorted along `axis`, so a slab holds all near ones."""
    reach = RADII[-1]
    for residue in range(len(centres)):
        x, y, z = centres[residue, 0], centres[residue, 1], centres[residue, 2]
        low, high = 0, neighbours.shape[1]
        while low < high:
            middle = (low + high) // 2
            if neighbours[axis, middle] < centres[residue, axis] - reach:
                low = middle + 1
            else:
                high = middle
        sum_x = sum_y = sum_z = 0.0
        first = second = third = fourth = 0
        for other in range(low, neighbours.shape[1]):
            if neighbours[axis, other] > centres[residue, axis] + reach:
                break
            u, v, w = neighbours[0, other] - x, neighbours[1, other] - y, neighbours[2, other] - z
            square = u * u + v * v + w * w
            is_near = square < reach * reach
            sum_x, sum_y, sum_z = sum_x + is_near * u, sum_y + is_near * v, sum_z + is_near * w
            third += square < RADII[2] ** 2
            fourth += is_near
            if square < RADII[1] ** 2:
                first += square < RADII[0] ** 2
                second += 1
                found[residue, len(RADII) + groups[other]] += square > 0.01
        found[residue, 0], found[residue, 1] = first, second
        found[residue, 2], found[residue, 3] = third, fourth
        offset = np.sqrt(sum_x * sum_x + sum_y * sum_y + sum_z * sum_z)
        found[residue, len(RADII) + len(GROUPS)] = offset / max(fourth, 1)
