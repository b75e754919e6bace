"""Lines that put different templates' scores on one scale."""

import numpy as np

from warehouse.compute.network import logistic

RIDGE = 0.01  # keeps the slope of the standardised score finite if the classes separate
PINTS_TAIL = 0.1  # the share of negatives, closest first, in which chance follows a power law
PINTS_LEAST = 30  # negatives in that tail, where there are as many
SMALLEST_SQUARE = 1e-6  # Å²; coordinates have three decimals


def fit_logistic(positives: np.ndarray, negatives: np.ndarray) -> tuple[float, float]:
    """Intercept and slope of the log odds, by Newton's method."""
    scores = np.concatenate([positives, negatives])
    centre, spread = scores.mean(), scores.std() or 1.0
    intercept, slope = _newton((positives - centre) / spread, (negatives - centre) / spread, 1.0)
    return intercept - slope * centre / spread, slope / spread


def _newton(positives: np.ndarray, negatives: np.ndarray, weight: float) -> np.ndarray:
    """Each negative counts `weight` times. A sample of them gives a start near the solution."""
    line = np.array([np.log(len(positives) / (weight * len(negatives))), 0.0])
    if len(negatives) > 2000:
        sample = negatives[::16]
        line = _newton(positives, sample, weight * len(negatives) / len(sample))
    x = np.concatenate([positives, negatives])
    reach = np.array([[1.0, x.min()], [1.0, x.max()]])
    for _ in range(200):
        error = logistic(line[0] + line[1] * x)
        curvature = error * (1 - error)
        error[: len(positives)] -= 1
        error[len(positives) :] *= weight
        curvature[len(positives) :] *= weight
        cross = curvature * x
        gradient = [error.sum(), error @ x + RIDGE * line[1]]
        hessian = [[curvature.sum() + 1e-12, cross.sum()], [cross.sum(), cross @ x + RIDGE]]
        change = np.linalg.solve(hessian, gradient)
        # Far from the solution, a full step can overshoot into a region with no curvature.
        size = np.abs(reach @ change).max()
        line -= change * (np.log1p(size) / size if size > 1 else 1)
        if size < 1e-3:
            break
    return line


def log_deviation(squares: np.ndarray) -> np.ndarray:
    return np.log(np.maximum(squares, SMALLEST_SQUARE)) / 2


def fit_pints(negatives: np.ndarray, structure_count: int) -> tuple[float, float] | None:
    """A and B of ln F = A + B ln(deviation), from the negatives' mean squared deviations.

    F is the number of chance matches per structure that are at least as close (Stark, Sunyaev &
    Russell 2003). None if the negatives do not define a line.
    """
    count = min(max(int(PINTS_TAIL * len(negatives)), PINTS_LEAST), len(negatives))
    x = log_deviation(np.sort(np.partition(negatives, count - 1)[:count]))
    if x[-1] - x[0] < 1e-6:
        return None
    y = np.log(np.arange(1, count + 1) / structure_count)
    slope = (x - x.mean()) @ y / ((x - x.mean()) @ (x - x.mean()))
    return y.mean() - slope * x.mean(), slope
