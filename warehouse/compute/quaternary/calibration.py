"""Turn a classifier's scores into probabilities, by Platt's (1999) method."""

from collections.abc import Callable

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit


def fit_sigmoid(scores: np.ndarray, is_positive: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
    """The probability of the positive class as a function of score, from held-out `scores`."""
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
