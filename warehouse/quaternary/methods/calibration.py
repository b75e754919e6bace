"""Turn held-out scores into probabilities."""

from collections.abc import Callable

import numpy as np
from scipy.special import expit, softmax

from warehouse.basics.lazy import lazily

with lazily():
    from scipy import optimize

POOL_PENALTY = 5.0
ROUGHNESS_PENALTY = 10.0


def fit_sigmoid(scores: np.ndarray, is_positive: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
    """The probability of the positive class as a function of score, by Platt's (1999) method."""
    positives, negatives = is_positive.sum(), (~is_positive).sum()
    # Targets short of 0 and 1 keep a few well separated rows from implying certainty.
    targets = np.where(is_positive, (positives + 1) / (positives + 2), 1 / (negatives + 2))

    def loss_and_gradient(line: np.ndarray) -> tuple[float, np.ndarray]:
        logits = line[0] * scores + line[1]
        residuals = expit(logits) - targets
        loss = np.sum(np.logaddexp(0, logits) - targets * logits)
        return loss, np.array([np.sum(residuals * scores), residuals.sum()])

    # A falling curve can only be noise, and would turn the classifier's ranking upside down.
    bounds = [(0, None), (None, None)]
    slope, intercept = optimize.minimize(loss_and_gradient, [1.0, 0.0], jac=True, bounds=bounds).x
    return lambda new_scores: expit(slope * new_scores + intercept)


def pooled(evidence: np.ndarray, shares: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Probabilities (rows, classes) from a weighted sum of `evidence` (rows, classes, sources).

    A row's weights are its `shares` (rows, knots) of `weights` (knots, sources).
    """
    return softmax(np.einsum("rcs,rs->rc", evidence, shares @ weights), axis=1)


def fit_pool(
    evidence: np.ndarray,
    shares: np.ndarray,
    classes: np.ndarray,
    trust: np.ndarray,
    expected: np.ndarray,
) -> np.ndarray:
    """The most likely weights for `pooled`, where each row counts as far as `trust` says.

    Where rows are few, they are drawn towards `expected`, and towards those of the next knots.
    """
    rows, start = np.arange(len(classes)), np.tile(expected, (shares.shape[1], 1))
    steps = np.diff(np.eye(len(start)), axis=0)
    penalty = POOL_PENALTY * np.eye(len(start)) + ROUGHNESS_PENALTY * steps.T @ steps

    def loss_and_gradient(flat: np.ndarray) -> tuple[float, np.ndarray]:
        shift = flat.reshape(start.shape)
        errors, pull = pooled(evidence, shares, start + shift), penalty @ shift
        loss = np.sum(shift * pull) / 2 - trust @ np.log(errors[rows, classes] + 1e-300)
        errors[rows, classes] -= 1
        gradient = pull + (shares.T * trust) @ np.einsum("rc,rcs->rs", errors, evidence)
        return loss / len(rows), gradient.ravel() / len(rows)

    found = optimize.minimize(
        loss_and_gradient, 0 * start.ravel(), jac=True, method="L-BFGS-B", options={"ftol": 1e-7}
    )
    return start + found.x.reshape(start.shape)
