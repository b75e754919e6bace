"""Exact minimisation of weighted hinge losses, which both WMD and DSDS come down to.

A template has few positives and very many negatives, and only the rows near the margin decide the
solution. `fit_margin` finds those from a sample, and hands only them to an interior-point method
(the preprocessing of Portnoy & Koenker 1997).
"""

from collections.abc import Callable

import numpy as np
from scipy.linalg import lapack

TOLERANCE = 1e-7  # of the duality gap, relative to the objective
MAX_ITERATIONS = 80
SAMPLING = 6  # each coarser problem has this many times fewer negatives

# From (features, signs, costs) of a few rows to the weights and the bias.
Solver = Callable[[np.ndarray, np.ndarray, np.ndarray], tuple[np.ndarray, float]]


def fit_margin(
    positives: np.ndarray, negatives: np.ndarray, margin: float, solve: Solver
) -> tuple[np.ndarray, float]:
    """Minimise what `solve` does: a penalty, plus each class's mean of max(0, margin - y f(x))."""
    count, width = negatives.shape
    band = 100 + width // 2

    def solve_with(rows: np.ndarray, sizes: np.ndarray) -> tuple[np.ndarray, float]:
        signs = np.repeat([1.0, -1.0], [len(positives), len(rows)])
        costs = np.concatenate([np.full(len(positives), 1 / len(positives)), sizes / count])
        return solve(np.concatenate([positives, rows], dtype=float), signs, costs)

    def losses(weights: np.ndarray, bias: float) -> np.ndarray:
        return negatives @ weights.astype(negatives.dtype) + negatives.dtype.type(bias + margin)

    if count <= 3 * band:
        return solve_with(negatives, np.ones(count))
    loss = losses(*fit_margin(positives, negatives[::SAMPLING].copy(), margin, solve))
    is_inside = loss > 0
    band = min(band + int(3 * np.sqrt(width * is_inside.sum())), count - 1)
    is_single = np.zeros(count, bool)
    is_single[np.argpartition(np.abs(loss), band)[:band]] = True
    while True:
        # The other rows on each side act as one, at their mean. That is exact if none crosses over.
        sides = np.array([is_inside & ~is_single, ~is_inside & ~is_single], negatives.dtype)
        sides = sides[sides.any(axis=1)]
        sizes = sides.sum(axis=1, dtype=float)
        rows = np.concatenate([negatives[is_single], sides @ negatives / sizes[:, None]])
        solution = solve_with(rows, np.concatenate([np.ones(is_single.sum()), sizes]))
        new_loss = losses(*solution)
        crossed = np.flatnonzero(~is_single & (np.where(is_inside, -new_loss, new_loss) > 1e-6))
        if len(crossed) == 0:
            return solution
        if len(crossed) > band:  # a wild solution; the first guess says better which rows matter
            crossed = crossed[np.argpartition(np.abs(loss[crossed]), band)[:band]]
        is_single[crossed] = True


def minimise_hinges(
    rows: np.ndarray, targets: np.ndarray, costs: np.ndarray, ridge: np.ndarray
) -> np.ndarray:
    """The x that minimises ridge·x²/2 + costs·max(0, targets - rows x), by Mehrotra's method.

    Each row has a loss and a slack, `primal`, with rows x + loss - slack = targets. Their
    multipliers, `dual`, are held as shares of the row's cost, and so add up to 1.
    """
    x = np.zeros(rows.shape[1])
    flip = np.array([[-1.0], [1.0]])
    # Each row's share of the duality gap. Costs span many orders of magnitude, and the method takes
    # fewest steps when the shares follow them only slightly.
    shares = costs**0.25 / (costs**0.25).sum()
    level = 100 * (costs @ np.maximum(targets, 0)) * shares / costs  # start on the central path
    primal = level + (np.hypot(targets, 2 * level) - flip * targets) / 2
    dual = level / primal
    for _ in range(MAX_ITERATIONS):
        products = primal * dual
        gap = (products @ costs).sum()
        mismatch = rows.T @ (costs * dual[1]) - ridge * x
        objective = ridge @ (x * x) / 2 + costs @ primal[0]
        if max(gap, np.abs(mismatch).max()) <= TOLERANCE * (objective + 0.01):
            break
        stiffness = 1 / (primal / dual).sum(axis=0)
        scaled = rows * np.sqrt(costs * stiffness)[:, None]
        normal = scaled.T @ scaled
        normal.flat[:: len(x) + 1] += ridge + 1e-14 * normal.diagonal().max()
        factor, failed = lapack.dpotrf(normal.T, overwrite_a=True, clean=False)
        if failed:  # the gap is as small as double precision allows
            break
        residual = targets - rows @ x - primal[0] + primal[1]
        wanted = -products
        for is_predictor in (True, False):
            pull = residual + (flip * wanted / dual).sum(axis=0)
            change, _ = lapack.dpotrs(factor, mismatch + rows.T @ (costs * stiffness * pull))
            dual_change = flip * (stiffness * (pull - rows @ change))
            primal_change = (wanted - primal * dual_change) / dual
            steepest = min((primal_change / primal).min(), (dual_change / dual).min())
            step = 0.97 / max(-steepest, 0.97)
            if is_predictor:
                next_gap = ((primal + step * primal_change) * (dual + step * dual_change)) @ costs
                centre = (next_gap.sum() / gap) ** 3 * gap / 2
                wanted = centre * shares / costs - products - primal_change * dual_change
        x += step * change
        primal += step * primal_change
        dual += step * dual_change
    return x
