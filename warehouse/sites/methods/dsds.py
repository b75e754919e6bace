"""DSDS: a learned linear combination of a match's DALI scores."""

import numpy as np

from warehouse.sites.methods.hinge import fit_margin, minimise_hinges

CLASS_COST = 1000.0  # the SVC's C is this over the size of the row's class


def fit_dsds(positives: np.ndarray, negatives: np.ndarray) -> tuple[np.ndarray, float]:
    """The coefficients and bias of the linear SVC, from each class's (rows, pairs) DALI scores."""
    return fit_margin(positives, negatives, 1.0, _solve)


def _solve(scores: np.ndarray, signs: np.ndarray, costs: np.ndarray) -> tuple[np.ndarray, float]:
    centre = scores.mean(axis=0)
    scores, basis = scores - centre, None
    if len(scores) < scores.shape[1]:  # the solution lies in the span of the rows
        basis, triangle = np.linalg.qr(scores.T)
        scores = triangle.T
    rows = np.column_stack([scores, np.ones(len(scores))]) * signs[:, None]
    ridge = np.append(np.ones(scores.shape[1]), 0.0)
    solution = minimise_hinges(rows, np.ones(len(rows)), CLASS_COST * costs, ridge)
    coefficients = solution[:-1] if basis is None else basis @ solution[:-1]
    return coefficients, solution[-1] - coefficients @ centre
