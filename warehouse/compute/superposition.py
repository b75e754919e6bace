"""Least-squares superposition of two point sets by a proper rotation.

The best rotation is the leading eigenvector, read as a quaternion, of a symmetric 4×4 matrix built
from the sets' covariance (Horn 1987). Its eigenvalue is the largest root of a quartic, which
Newton's method finds in a few steps (Theobald 2005).

Points are rows of (n, 3) arrays. A `Moments` tuple is the weighted covariance of the moving and
the fixed set, row by row, followed by the sum of the two sets' squared spreads.
"""

import numpy as np

from warehouse.compute.jit import inlined, kernel

Moments = tuple[float, ...]
Vector = tuple[float, float, float]


@inlined
def moments(
    moving: np.ndarray, fixed: np.ndarray, weights: np.ndarray, count: int
) -> tuple[Moments, Vector, Vector]:
    """The `Moments` of the first `count` points, and the centres of the two sets."""
    total = ax = ay = az = bx = by = bz = 0.0
    for i in range(count):
        w = weights[i]
        total += w
        ax, ay, az = ax + w * moving[i, 0], ay + w * moving[i, 1], az + w * moving[i, 2]
        bx, by, bz = bx + w * fixed[i, 0], by + w * fixed[i, 1], bz + w * fixed[i, 2]
    scale = 1 / total
    ax, ay, az, bx, by, bz = ax * scale, ay * scale, az * scale, bx * scale, by * scale, bz * scale
    xx = xy = xz = yx = yy = yz = zx = zy = zz = spread = 0.0
    for i in range(count):
        w = weights[i]
        x, y, z = moving[i, 0] - ax, moving[i, 1] - ay, moving[i, 2] - az
        u, v, t = fixed[i, 0] - bx, fixed[i, 1] - by, fixed[i, 2] - bz
        spread += w * (x * x + y * y + z * z + u * u + v * v + t * t)
        u, v, t = w * u, w * v, w * t
        xx, xy, xz = xx + x * u, xy + x * v, xz + x * t
        yx, yy, yz = yx + y * u, yy + y * v, yz + y * t
        zx, zy, zz = zx + z * u, zy + z * v, zz + z * t
    return (xx, xy, xz, yx, yy, yz, zx, zy, zz, spread), (ax, ay, az), (bx, by, bz)


@inlined
def _quartic(sums: Moments) -> Vector:
    """c2, c1 and c0 of the characteristic polynomial x⁴ + c2 x² + c1 x + c0."""
    xx, xy, xz, yx, yy, yz, zx, zy, zz, _ = sums
    a, b, c = xx * xx + xy * xy + xz * xz, yx * yx + yy * yy + yz * yz, zx * zx + zy * zy + zz * zz
    d, e, f = xx * yx + xy * yy + xz * yz, xx * zx + xy * zy + xz * zz, yx * zx + yy * zy + yz * zz
    determinant = xx * (yy * zz - yz * zy) - xy * (yx * zz - yz * zx) + xz * (yx * zy - yy * zx)
    trace = a + b + c
    return (
        -2 * trace,
        -8 * determinant,
        2 * (a * a + b * b + c * c + 2 * (d * d + e * e + f * f)) - trace * trace,
    )


@inlined
def must_exceed(sums: Moments, bound: float) -> bool:
    """Whether the least sum of squared deviations is over `bound`. Cheaper than computing it."""
    c2, c1, c0 = _quartic(sums)
    x = (sums[9] - bound) / 2
    # All roots are real, so x lies past the last one just if no derivative is negative there.
    xx = x * x
    return (
        (x > 0)
        & (6 * xx + c2 > 0)
        & ((4 * xx + 2 * c2) * x + c1 > 0)
        & ((xx + c2) * xx + c1 * x + c0 > 0)
    )


@inlined
def _leading_eigenvalue(sums: Moments) -> float:
    c2, c1, c0 = _quartic(sums)
    x = min(sums[9] / 2, np.sqrt(-1.5 * c2))  # both are upper bounds
    for _ in range(60):
        xx = x * x
        value, slope = (xx + c2) * xx + c1 * x + c0, (4 * xx + 2 * c2) * x + c1
        if value <= 1e-14 * xx * xx or slope <= 0:
            break
        x -= value / slope
    return x


@inlined
def least_squares(sums: Moments) -> float:
    """The least weighted sum of squared deviations."""
    return max(sums[9] - 2 * _leading_eigenvalue(sums), 0.0)


@inlined
def _determinant(p: Vector, q: Vector, r: Vector) -> float:
    return (
        p[0] * (q[1] * r[2] - q[2] * r[1])
        - p[1] * (q[0] * r[2] - q[2] * r[0])
        + p[2] * (q[0] * r[1] - q[1] * r[0])
    )


@inlined
def _quaternion(sums: Moments) -> tuple[float, float, float, float]:
    """The leading eigenvector, not normalised: a column of the adjugate of (shift - matrix).

    The shift lies just past the eigenvalue, so that collinear points, for which that is a double
    root, still give one of their best rotations.
    """
    xx, xy, xz, yx, yy, yz, zx, zy, zz, spread = sums
    shift = _leading_eigenvalue(sums) + 1e-9 * spread + 1e-12
    a, b, c, d = shift - xx - yy - zz, zy - yz, xz - zx, yx - xy
    e, f, g = shift - xx + yy + zz, -xy - yx, -zx - xz
    h, i, j = shift + xx - yy + zz, -yz - zy, shift + xx + yy - zz
    m00 = _determinant((e, f, g), (f, h, i), (g, i, j))
    m11 = _determinant((a, c, d), (c, h, i), (d, i, j))
    m22 = _determinant((a, b, d), (b, e, g), (d, g, j))
    m33 = _determinant((a, b, c), (b, e, f), (c, f, h))
    m01 = -_determinant((b, f, g), (c, h, i), (d, i, j))
    m02 = _determinant((b, e, g), (c, f, i), (d, g, j))
    m03 = -_determinant((b, e, f), (c, f, h), (d, g, i))
    m12 = -_determinant((a, b, d), (c, f, i), (d, g, j))
    m13 = _determinant((a, b, c), (c, f, h), (d, g, i))
    m23 = -_determinant((a, b, c), (b, e, f), (d, g, i))
    largest = max(m00, m11, m22, m33)
    if largest == m00:
        return m00, m01, m02, m03
    if largest == m11:
        return m01, m11, m12, m13
    if largest == m22:
        return m02, m12, m22, m23
    return m03, m13, m23, m33


@kernel
def superpose(
    moving: np.ndarray, fixed: np.ndarray, weights: np.ndarray, points: np.ndarray, out: np.ndarray
) -> None:
    """Write to `out` the `points`, moved as `moving` is when it is best laid on `fixed`."""
    sums, source, target = moments(moving, fixed, weights, len(fixed))
    w, x, y, z = _quaternion(sums)
    s = 2 / (w * w + x * x + y * y + z * z)
    rotation = (
        (1 - s * (y * y + z * z), s * (x * y - w * z), s * (x * z + w * y)),
        (s * (x * y + w * z), 1 - s * (x * x + z * z), s * (y * z - w * x)),
        (s * (x * z - w * y), s * (y * z + w * x), 1 - s * (x * x + y * y)),
    )
    first, second, third = rotation
    for i in range(len(points)):
        u, v, t = points[i, 0] - source[0], points[i, 1] - source[1], points[i, 2] - source[2]
        out[i, 0] = first[0] * u + first[1] * v + first[2] * t + target[0]
        out[i, 1] = second[0] * u + second[1] * v + second[2] * t + target[1]
        out[i, 2] = third[0] * u + third[1] * v + third[2] * t + target[2]


@inlined
def squared_distance(a: np.ndarray, i: int, b: np.ndarray, j: int) -> float:
    """Between row `i` of `a` and row `j` of `b`."""
    x, y, z = a[i, 0] - b[j, 0], a[i, 1] - b[j, 1], a[i, 2] - b[j, 2]
    return x * x + y * y + z * z
