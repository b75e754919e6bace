import warnings

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from warehouse.compute.superposition import least_squares, moments, must_exceed, superpose


def by_scipy(moving, fixed, weights):
    moving, fixed = (p - np.average(p, axis=0, weights=weights) for p in (moving, fixed))
    with warnings.catch_warnings(action="ignore"):  # collinear points have many best rotations
        rotation, _ = Rotation.align_vectors(fixed, moving, weights)
    return weights @ ((rotation.apply(moving) - fixed) ** 2).sum(axis=1)


@pytest.mark.parametrize("shape", ["any", "flat", "line", "mirrored", "same", "half turn", "pair"])
def test_agrees_with_scipy(shape):
    rng = np.random.default_rng(1)
    for _ in range(30):
        count = 2 if shape == "pair" else rng.integers(3, 25)
        fixed = rng.normal(0, 4, (count, 3)) * {"flat": [1, 1, 0], "line": [1, 0, 0]}.get(shape, 1)
        moving = fixed + rng.normal(0, 1, fixed.shape) * (shape not in ("same", "half turn"))
        moving = moving * {"mirrored": [1, 1, -1], "half turn": [-1, -1, 1]}.get(shape, 1)
        if shape != "half turn":
            moving = np.ascontiguousarray(Rotation.random(rng=rng).apply(moving) + 100)
        weights = rng.uniform(0.1, 1, count)
        expected = by_scipy(moving, fixed, weights)

        moved = np.empty_like(moving)
        superpose(moving, fixed, weights, moving, moved)
        sums, _, _ = moments(moving, fixed, weights, count)
        assert weights @ ((moved - fixed) ** 2).sum(axis=1) == pytest.approx(expected, abs=1e-4)
        assert least_squares(sums) == pytest.approx(expected, abs=1e-3)
        assert must_exceed(sums, expected - 1e-3)
        assert not must_exceed(sums, expected + 1e-3)
