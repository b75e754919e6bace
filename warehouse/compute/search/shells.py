"""Find the atoms of a class around a pivot, in time that does not grow with the structure."""

from typing import NamedTuple

import numpy as np

from warehouse.compute.jit import allocating, inlined, kernel, unsigned
from warehouse.compute.search.lanes import LANES, in_shell, lowest_bit
from warehouse.compute.search.plan import BINS, SHELL_RADIUS, Plan
from warehouse.compute.search.structure_kernels import Structure

FEW_POINTS = 192  # testing so many is quicker than looking them up in the grid
_BLOCK = 3 * LANES


class Points(NamedTuple):
    """Single-precision points in three regions: the atoms, the grid's entries, and the shells'."""

    xyz: np.ndarray  # (3, n)
    atom: np.ndarray  # the atom that each point is


class Grid(NamedTuple):
    """The atoms of each anchor class, sorted by the cube that they lie in."""

    starts: np.ndarray  # (classes, cubes + 1), into the points
    shape: np.ndarray
    side: float
    end: int  # of the grid's region


class Shells(NamedTuple):
    """The shells around the current pivot, each built when it is first needed."""

    pivot: np.ndarray  # the atom that each was last built around
    starts: np.ndarray  # (shells, BINS + 1), into the points
    occupied: np.ndarray  # a bit per bin; one more entry, for no shell, has them all
    end: np.ndarray  # one number: the first free point
    found: np.ndarray  # scratch: (point, bin)


@allocating
def index_structure(
    structure: Structure, plan: Plan, offsets: np.ndarray, classes: np.ndarray, class_count: int
) -> tuple[Points, Grid, Shells]:
    """Index a structure. `classes` lists the anchor classes of each kind of atom, by `offsets`."""
    shape, sizes = np.empty(3, np.int64), np.zeros(class_count, np.int64)
    corner = np.empty(3)
    side = _measure(structure, offsets, classes, corner, shape, sizes)
    # Python's own sum and max: loading a kernel that has NumPy's would import SciPy.
    end, shell_count = len(structure.kind) + sum(sizes), len(plan.shell_class)
    size = end + sum(sizes[plan.shell_class]) + _BLOCK
    points = Points(np.zeros((3, size), np.float32), np.empty(size, np.int32))
    cubes = shape[0] * shape[1] * shape[2]
    grid = Grid(np.zeros((class_count, cubes + 1), np.int32), shape, side, end)
    _fill_grid(structure, offsets, classes, corner, points, grid)
    shells = Shells(
        np.full(shell_count, -1, np.int32),
        np.empty((shell_count, BINS + 1), np.int32),
        np.full(shell_count + 1, 0xFFFFFFFF, np.uint32),
        np.zeros(1, np.int64),
        np.empty((max(sizes) + 1, 2), np.int32),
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
def _collect(
    xyz: np.ndarray,
    first: int,
    stop: int,
    centre: tuple[float, float, float],
    radius: float,
    found: np.ndarray,
    count: int,
) -> int:
    """Add those of these points that lie within `radius` to the `count` in `found`."""
    x, y, z = centre
    per_angstrom = np.float32(BINS / radius)
    for start in range(first, stop, _BLOCK):  # the end of each loop over bits is hard to predict
        mask = 0
        for lane in range(0, _BLOCK, LANES):
            mask |= in_shell(xyz, start + lane, x, y, z, 0, radius * radius) << lane
        mask &= (1 << min(stop - start, _BLOCK)) - 1
        while mask:
            point = unsigned(start + lowest_bit(mask))
            mask &= mask - 1
            u, v, w = xyz[0, point] - x, xyz[1, point] - y, xyz[2, point] - z
            bin_ = min(int(np.sqrt(u * u + v * v + w * w) * per_angstrom), BINS - 1)
            found[unsigned(count), 0], found[unsigned(count), 1] = point, bin_
            count += 1
    return count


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
    """Copy the atoms of a class within `radius` of `pivot` to free points, nearest bin first."""
    xyz, starts, found = points.xyz, shells.starts, shells.found
    centre = xyz[0, pivot], xyz[1, pivot], xyz[2, pivot]
    for bin_ in range(BINS + 1):
        starts[shell, bin_] = 0
    first, stop = grid.starts[atom_class, 0], grid.starts[atom_class, -1]
    if stop - first <= FEW_POINTS:
        count = _collect(xyz, first, stop, centre, radius, found, 0)
    else:
        count = 0
        first_y, stop_y = _span(centre[1], radius, grid, 1)
        first_z, stop_z = _span(centre[2], radius, grid, 2)
        for i in range(*_span(centre[0], radius, grid, 0)):
            for j in range(first_y, stop_y):
                column = grid.starts[atom_class, (i * grid.shape[1] + j) * grid.shape[2] :]
                count = _collect(xyz, column[first_z], column[stop_z], centre, radius, found, count)
    occupied = 0
    for entry in range(count):
        own = unsigned(found[entry, 1])
        starts[shell, own] += 1
        occupied |= 1 << own
    end = shells.end[0]
    for bin_ in range(BINS + 1):
        end += starts[shell, bin_]
        starts[shell, bin_] = end
    for entry in range(count):
        own = unsigned(found[entry, 1])
        starts[shell, own] -= 1
        _copy_point(points, unsigned(found[entry, 0]), unsigned(starts[shell, own]))
    shells.pivot[shell], shells.occupied[shell], shells.end[0] = pivot, occupied, end
