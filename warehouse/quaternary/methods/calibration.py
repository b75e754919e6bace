"""Turn held-out scores into probabilities."""

from collections.abc import Callable

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, softmax

POOL_PENALTY = 5.0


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
    slope, intercept = minimize(loss_and_gradient, [1.0, 0.0], jac=True, bounds=bounds).x
    return lambda new_scores: expit(slope * new_scores + intercept)


def pooled(evidence: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Probabilities (rows, classes) from a weighted sum of `evidence` (rows, classes, sources)."""
    return softmax(np.tensordot(evidence, weights, 1), axis=1)


def fit_pool(evidence: np.ndarray, classes: np.ndarray, expected: np.ndarray) -> np.ndarray:
    """The most likely weights for `pooled`, drawn towards `expected` where rows are few."""
    if not len(classes):
        return expected
    flat = evidence.reshape(-1, len(expected))
    rows = np.arange(len(classes))
    observed = evidence[rows, classes].sum(axis=0)

    def loss_and_gradient(weights: np.ndarray) -> tuple[float, np.ndarray]:
        probabilities, shift = pooled(evidence, weights), weights - expected
        loss = (
            POOL_PENALTY * shift @ shift / 2 - np.log(probabilities[rows, classes] + 1e-300).sum()
        )
        gradient = POOL_PENALTY * shift + probabilities.ravel() @ flat - observed
        return loss / len(rows), gradient / len(rows)

    return minimize(loss_and_gradient, expected, jac=True, method="L-BFGS-B").x
