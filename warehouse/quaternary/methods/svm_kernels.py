"""Sequential minimal optimisation, with the pair selection of Fan, Chen and Lin (2005).

The problem is to maximise y'b - b'Kb/2, where the coefficients b sum to 0 and each lies between
`low` and `high`. Its gradient is y - Kb, so the decision value of row i is y - gradient + bias.
"""

import numpy as np

from warehouse.compute.jit import inlined, kernel

_ROW_BITS = 2**16 - 1
_MAGNITUDE_BITS = 2**63 - 1
_LEAST_KEY = -(2**63) + 1


@inlined
def _key(value: float | np.float32, row: int) -> int:
    """An integer that sorts as `value` and ends in `row`. Unlike argmax, its maximum vectorises."""
    bits = np.float64(value).view(np.int64)
    return ((bits ^ ((bits >> 63) & _MAGNITUDE_BITS)) & ~_ROW_BITS) | row  # type: ignore[return-value]


@kernel
def optimise(
    gram: np.ndarray,
    low: np.ndarray,
    high: np.ndarray,
    coefficients: np.ndarray,
    gradient: np.ndarray,
    scratch: np.ndarray,
    tolerance: float,
    max_steps: int,
) -> float:
    """Improve feasible `coefficients` and their `gradient` in place, and return the bias.

    `gram` is (n, n), for n under 65,536, and `scratch` (3, n). NaN means that the steps ran out.
    """
    count = len(gradient)
    # 0 where a coefficient can move that way, and minus infinity where it cannot.
    can_rise, can_fall, diagonal = scratch[0], scratch[1], scratch[2]
    rising = _LEAST_KEY
    for k in range(count):
        can_rise[k] = 0.0 if coefficients[k] < high[k] else -np.inf
        can_fall[k] = 0.0 if coefficients[k] > low[k] else -np.inf
        diagonal[k] = gram[k, k]
        rising = max(rising, _key(gradient[k] + can_rise[k], k))

    for _ in range(max_steps):
        i = rising & _ROW_BITS
        top, row_i, own = gradient[i], gram[i], diagonal[i]
        falling = widest = _LEAST_KEY
        for k in range(count):
            gap = top - gradient[k] + can_fall[k]
            curvature = np.float32(max(own + diagonal[k] - 2.0 * row_i[k], 1e-12))
            falling = max(falling, _key(np.float32(gap * abs(gap)) / curvature, k))
            widest = max(widest, _key(gap, k))
        bottom = gradient[widest & _ROW_BITS]
        if top - bottom < tolerance:
            return (top + bottom) / 2

        j = falling & _ROW_BITS
        row_j = gram[j]
        room_i, room_j = high[i] - coefficients[i], coefficients[j] - low[j]
        step = (top - gradient[j]) / max(own + diagonal[j] - 2.0 * row_i[j], 1e-12)
        step = min(step, room_i, room_j)
        coefficients[i] = high[i] if step == room_i else coefficients[i] + step
        coefficients[j] = low[j] if step == room_j else coefficients[j] - step
        can_rise[i], can_fall[i] = (-np.inf if step == room_i else 0.0), 0.0
        can_fall[j], can_rise[j] = (-np.inf if step == room_j else 0.0), 0.0
        rising = _LEAST_KEY
        for k in range(count):
            gradient[k] -= step * (np.float64(row_i[k]) - row_j[k])
            rising = max(rising, _key(gradient[k] + can_rise[k], k))
    return np.nan


@kernel
def take_square(gram: np.ndarray, rows: np.ndarray, square: np.ndarray) -> None:
    """Fill `square` with these `rows` and columns of `gram`. `rows` is unsigned."""
    for i in range(len(rows)):
        source, target = gram[rows[i]], square[i]
        for j in range(len(rows)):
            target[j] = source[rows[j]]
