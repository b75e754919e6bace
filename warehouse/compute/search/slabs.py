"""Sort the points of a large structure along one axis, so that near ones lie in a short run."""

from typing import NamedTuple

import numpy as np

from warehouse.compute.jit import inlined, kernel

FEW = 1024  # points; testing so many is quicker than sorting them

SLABS = np.dtype(
    [
        ("axis", np.int64),
        ("low", np.float64),
        ("per_angstrom", np.float64),
        ("starts", np.int32, 257),
    ]
)


class Points(NamedTuple):
    """With room to sort them."""

    values: np.ndarray  # (rows, points) in single precision; the first three rows are x, y and z
    label: np.ndarray
    spare_values: np.ndarray
    spare_label: np.ndarray

    @classmethod
    def blank(cls, rows: int, capacity: int) -> "Points":
        values, labels = (
            np.zeros((2, rows, capacity), np.float32),
            np.zeros((2, capacity), np.int32),
        )
        return cls(values[0], labels[0], values[1], labels[1])


@inlined
def _slab(slabs: np.record, value: float) -> int:
    return int(min(max((value - slabs.low) * slabs.per_angstrom, 0), len(slabs.starts) - 2))


@inlined
def within_reach(slabs: np.record, at: tuple[float, float, float], reach: float) -> tuple[int, int]:
    """The start and the end of a run that has all the points within `reach` of `at`."""
    if slabs.per_angstrom == 0:
        return slabs.starts[0], slabs.starts[1]
    first, last = _slab(slabs, at[slabs.axis] - reach), _slab(slabs, at[slabs.axis] + reach)
    return slabs.starts[first], slabs.starts[last + 1]


@inlined
def arrange(points: Points, start: int, stop: int, slabs: np.record) -> None:
    """Prepare some points for `within_reach`."""
    slabs.per_angstrom, slabs.starts[0], slabs.starts[1] = 0, start, stop
    if stop - start > FEW:
        _sort(points, start, stop, slabs)


@kernel
def _sort(points: Points, start: int, stop: int, slabs: np.record) -> None:
    """A counting sort along the longest axis."""
    values, starts, longest = points.values, slabs.starts, -1.0
    for axis in range(3):
        low = high = values[axis, start]
        for value in values[axis, start:stop]:
            low, high = min(low, value), max(high, value)
        if high - low > longest:
            slabs.axis, slabs.low, longest = axis, low, high - low
    slabs.per_angstrom = (len(starts) - 1) / (longest + 1)
    starts[:] = 0
    for point in range(start, stop):
        starts[_slab(slabs, values[slabs.axis, point])] += 1
        points.spare_label[point] = points.label[point]
        for row in range(len(values)):
            points.spare_values[row, point] = values[row, point]
    end = start
    for slab in range(len(starts)):
        end += starts[slab]
        starts[slab] = end
    for point in range(start, stop):
        slab = _slab(slabs, points.spare_values[slabs.axis, point])
        starts[slab] -= 1
        points.label[starts[slab]] = points.spare_label[point]
        for row in range(len(values)):
            values[row, starts[slab]] = points.spare_values[row, point]
