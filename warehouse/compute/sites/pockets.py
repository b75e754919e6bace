"""How much enclosed empty space lies beside a point: room for a substrate.

As in LIGSITE (Hendlich, Rippmann & Barnickel 1997), an empty grid point is enclosed along a line
if that meets protein on both sides. The grid follows the protein's principal axes, so that turning
the structure does not change the result.
"""

import numpy as np

from warehouse.compute.jit import kernel

SPACING = 1.6  # Å
ATOM_RADIUS = 2.6  # Å, with a probe's
LINE_REACH = 12.0  # Å to each side
POCKET_RADIUS = 7.0  # Å around a point
MAX_VOXELS = 2**26

_LINES = np.array([[1, 0, 0], [0, 1, 0], [0, 0, 1], [1, 1, 1], [1, 1, -1], [1, -1, 1], [1, -1, -1]])


def pocket_scores(atoms: np.ndarray, points: np.ndarray) -> np.ndarray:
    """For each point, the volume in Å³ around it that is enclosed along 4, and 6, of 7 lines."""
    scores = np.zeros((len(points), 2))
    if len(atoms) == 0:
        return scores
    middle = atoms.mean(axis=0)
    atoms, points = atoms - middle, points - middle
    _, axes = np.linalg.eigh(atoms.T @ atoms)
    atoms, points = atoms @ axes, points @ axes
    low, high = atoms.min(axis=0), atoms.max(axis=0)
    spacing = max(SPACING, (np.prod(high - low + 24) / MAX_VOXELS) ** (1 / 3))
    # The middle is a grid point, so that an axis of either sign gives the same grid.
    # The margins are wide enough that a line that runs off one face meets nothing from the other.
    margin = int((LINE_REACH / 2 + ATOM_RADIUS) / spacing) + 2
    origin = np.ceil(-low / spacing) + margin
    shape = (origin + np.ceil(high / spacing) + margin + 1).astype(int)
    is_solid, enclosure, gaps = (
        np.zeros(shape, bool),
        np.zeros(shape, np.uint8),
        np.empty((2, *shape), np.uint8),
    )
    _fill(atoms / spacing + origin, ATOM_RADIUS / spacing, is_solid)
    for line in _LINES:
        stride = int(line @ [shape[1] * shape[2], shape[2], 1])
        reach = int(LINE_REACH / (spacing * np.linalg.norm(line)))
        _enclose(
            is_solid.ravel(), stride, reach, gaps[0].ravel(), gaps[1].ravel(), enclosure.ravel()
        )
    _measure(points / spacing + origin, POCKET_RADIUS / spacing, enclosure, scores)
    return scores * spacing**3


@kernel
def _fill(atoms: np.ndarray, radius: float, is_solid: np.ndarray) -> None:
    for x, y, z in atoms:
        for i in range(int(x - radius) + 1, int(x + radius) + 1):
            for j in range(int(y - radius) + 1, int(y + radius) + 1):
                half = np.sqrt(max(radius**2 - (i - x) ** 2 - (j - y) ** 2, 0))
                for k in range(int(z - half) + 1, int(z + half) + 1):
                    is_solid[i, j, k] = True


@kernel
def _enclose(
    is_solid: np.ndarray,
    stride: int,
    reach: int,
    before: np.ndarray,
    after: np.ndarray,
    enclosure: np.ndarray,
) -> None:
    """Add 1 to each empty voxel that has a solid one within `reach` strides on both sides."""
    size = len(is_solid)
    before[:] = 0
    after[:] = 0
    for step in range(1, reach + 1):
        shift = min(step * stride, size)
        source, target = is_solid[: size - shift], before[shift:]
        for voxel in range(len(source)):
            target[voxel] |= source[voxel]
        source, target = is_solid[shift:], after[: size - shift]
        for voxel in range(len(source)):
            target[voxel] |= source[voxel]
    for voxel in range(size):
        enclosure[voxel] += before[voxel] & after[voxel] & (not is_solid[voxel])


@kernel
def _measure(points: np.ndarray, radius: float, enclosure: np.ndarray, scores: np.ndarray) -> None:
    nx, ny, nz = enclosure.shape
    for point in range(len(points)):
        x, y, z = points[point, 0], points[point, 1], points[point, 2]
        shallow = deep = 0
        for i in range(max(int(x - radius) + 1, 0), min(int(x + radius) + 1, nx)):
            for j in range(max(int(y - radius) + 1, 0), min(int(y + radius) + 1, ny)):
                half = np.sqrt(max(radius**2 - (i - x) ** 2 - (j - y) ** 2, 0))
                for k in range(max(int(z - half) + 1, 0), min(int(z + half) + 1, nz)):
                    shallow += enclosure[i, j, k] >= 4
                    deep += enclosure[i, j, k] >= 6
        scores[point, 0], scores[point, 1] = shallow, deep
