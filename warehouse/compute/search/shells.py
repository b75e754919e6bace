"""Find the atoms of a class around a pivot, in time that does not grow with the structure."""

from typing import NamedTuple

import numpy as np

from warehouse.compute.jit import allocating, inlined, kernel, unsigned
from warehouse.compute.lanes import LANES, in_shell, lowest_bit
from warehouse.compute.search.plan import BINS, SHELL_RADIUS, Plan
from warehouse.compute.search.structure_kernels import Structure

FEW_POINTS = 480  # testing so many is quicker than looking them up in the grid
_LONG_BLOCK = 3 * LANES


class Points(NamedTuple):
    """Single-precision points in three regions: the atoms, the grid's entries, and the shells'."""

    xyz: np.ndarray  # (3, n)
    atom: np.ndarray  # the atom that each point is


class Grid(NamedTuple):
    """The atoms of each class of pivots and anchors, sorted by the cube that they lie in."""

    starts: np.ndarray  # (classes, cubes + 1), into the points
    shape: np.ndarray
    side: float
    end: int  # of the grid's region


class Shells(NamedTuple):
    """The shells around the current pivot, each built when it is first needed."""

    pivot: np.ndarray  # the atom that each was last built around
    reach: np.ndarray  # for the current group
    start: np.ndarray  # into the points
    stop: np.ndarray
    occupied: np.ndarray  # a bit per bin; one more entry, for no shell, has them all
    end: np.ndarray  # one number: the first free point


@allocating
def index_structure(
    structure: Structure, plan: Plan, offsets: np.ndarray, classes: np.ndarray, class_count: int
) -> tuple[Points, Grid, Shells]:
    """Index a structure. `classes` lists the anchor classes of each kind of atom, by `offsets`."""
    shape, sizes = np.empty(3, np.int64), np.zeros(class_count, np.int64)
    corner = np.empty(3)
    side = _measure(structure, offsets, classes, corner, shape, sizes)
    # Python's own sum: loading a kernel that has NumPy's would import SciPy.
    end, shell_count = len(structure.kind) + sum(sizes), len(plan.shell_class)
    size = end + sum(sizes[plan.shell_class]) + _LONG_BLOCK
    points = Points(np.zeros((3, size), np.float32), np.empty(size, np.int32))
    cubes = shape[0] * shape[1] * shape[2]
    grid = Grid(np.zeros((class_count, cubes + 1), np.int32), shape, side, end)
    _fill_grid(structure, offsets, classes, corner, points, grid)
    shells = Shells(
        np.full(shell_count, -1, np.int32),
        np.empty(shell_count),
        np.empty(shell_count, np.int32),
        np.empty(shell_count, np.int32),
        np.full(shell_count + 1, 0xFFFFFFFF, np.uint32),
        np.zeros(1, np.int64),
    )
    return points, grid, shells


@kernel
def _measure(
    structure: Structure,
    offsets: np.ndarray,
    classes: np.ndarray,
    corner: np.ndarray,
    shape: np.ndarray,
    sizes: np.ndarray,
) -> float:
    """Fill in the grid's corner and shape, and the size of each class. Returns a cube's side."""
    for kind in structure.kind:
        for entry in range(offsets[kind], offsets[kind + 1]):
            sizes[classes[entry]] += 1
    position = structure.position
    low = high = (position[0, 0], position[0, 1], position[0, 2])
    for atom in range(len(position)):
        x, y, z = position[atom, 0], position[atom, 1], position[atom, 2]
        low = (min(low[0], x), min(low[1], y), min(low[2], z))
        high = (max(high[0], x), max(high[1], y), max(high[2], z))
    side = 2 * SHELL_RADIUS
    while True:  # far-flung atoms get larger cubes, rather than very many
        for axis in range(3):
            corner[axis] = low[axis]
            shape[axis] = int((high[axis] - low[axis]) / side + 1e-3) + 1
        if shape[0] * shape[1] * shape[2] <= 64 + len(position) // 40:
            return side
        side *= 1.25


@inlined
def _cube(points: Points, atom: int, grid: Grid) -> int:
    cube = 0
    for axis in range(3):
        cube = cube * grid.shape[axis] + int(points.xyz[axis, atom] / grid.side)
    return cube


@inlined
def _copy_point(points: Points, source: int, target: int) -> None:
    for axis in range(3):
        points.xyz[axis, target] = points.xyz[axis, source]
    points.atom[target] = points.atom[source]


@kernel
def _fill_grid(
    structure: Structure,
    offsets: np.ndarray,
    classes: np.ndarray,
    corner: np.ndarray,
    points: Points,
    grid: Grid,
) -> None:
    """A counting sort by (class, cube)."""
    starts, count = grid.starts, len(structure.kind)
    for atom in range(count):
        points.atom[atom] = atom
        for axis in range(3):
            points.xyz[axis, atom] = structure.position[atom, axis] - corner[axis]
        kind, cube = structure.kind[atom], _cube(points, atom, grid)
        for entry in range(offsets[kind], offsets[kind + 1]):
            starts[classes[entry], cube] += 1
    end = count
    for row in range(starts.shape[0]):
        for cube in range(starts.shape[1]):
            end += starts[row, cube]
            starts[row, cube] = end
    for atom in range(count - 1, -1, -1):
        kind, cube = structure.kind[atom], _cube(points, atom, grid)
        for entry in range(offsets[kind], offsets[kind + 1]):
            starts[classes[entry], cube] -= 1
            _copy_point(points, atom, starts[classes[entry], cube])


@inlined
def _span(centre: float, radius: float, grid: Grid, axis: int) -> tuple[int, int]:
    """The cubes along one axis that a sphere touches."""
    last = min(int((centre + radius) / grid.side), grid.shape[axis] - 1)
    return max(int((centre - radius) / grid.side), 0), last + 1


@inlined
def first_lanes(count: int) -> int:
    """A mask of the first `count` lanes, or of all."""
    return (1 << min(count, LANES)) - 1


@inlined
def in_block(
    xyz: np.ndarray,
    start: int,
    stop: int,
    size: int,
    x: float,
    y: float,
    z: float,
    low: float,
    high: float,
) -> int:
    """`in_shell` for the next `size` points before `stop`. Each loop's end is hard to predict."""
    mask = 0
    for lane in range(0, size, LANES):
        mask |= in_shell(xyz, start + lane, x, y, z, low, high) << lane
    return mask & ((1 << min(stop - start, size)) - 1)


@inlined
def _collect(
    points: Points, first: int, stop: int, pivot: int, reach: float, radius: float, end: int
) -> tuple[int, int]:
    """Copy to `end` those of these points that lie within `reach`. Returns the end and bins."""
    xyz, occupied = points.xyz, 0
    x, y, z = xyz[0, pivot], xyz[1, pivot], xyz[2, pivot]
    per_angstrom = np.float32(BINS / radius)
    for start in range(first, stop, _LONG_BLOCK):
        mask = in_block(xyz, start, stop, _LONG_BLOCK, x, y, z, 0, reach * reach)
        while mask:
            point = unsigned(start + lowest_bit(mask))
            mask &= mask - 1
            u, v, w = xyz[0, point] - x, xyz[1, point] - y, xyz[2, point] - z
            occupied |= 1 << min(int(np.sqrt(u * u + v * v + w * w) * per_angstrom), BINS - 1)
            _copy_point(points, point, unsigned(end))
            end += 1
    return end, occupied


@kernel
def build_shell(
    shell: int,
    atom_class: int,
    radius: float,
    pivot: int,
    points: Points,
    grid: Grid,
    shells: Shells,
) -> None:
    """Copy the atoms of a class that are near `pivot` to free points. Its bins span `radius`."""
    shell, starts, pivot = unsigned(shell), grid.starts[unsigned(atom_class)], unsigned(pivot)
    end = shells.start[shell] = shells.end[0]
    reach = shells.reach[shell]
    if starts[-1] - starts[0] <= FEW_POINTS:
        end, occupied = _collect(points, starts[0], starts[-1], pivot, reach, radius, end)
    else:
        xyz, occupied = points.xyz, 0
        first_y, stop_y = _span(xyz[1, pivot], reach, grid, 1)
        first_z, stop_z = _span(xyz[2, pivot], reach, grid, 2)
        for i in range(*_span(xyz[0, pivot], reach, grid, 0)):
            for j in range(first_y, stop_y):
                column = starts[(i * grid.shape[1] + j) * grid.shape[2] :]
                end, bins = _collect(
                    points, column[first_z], column[stop_z], pivot, reach, radius, end
                )
                occupied |= bins
    shells.pivot[shell], shells.occupied[shell] = pivot, occupied
    shells.stop[shell] = shells.end[0] = end
