"""The paper's support vector machine under cross-validation."""

from typing import NamedTuple

import numpy as np
from scipy.spatial.distance import cdist
from sklearn import config_context
from sklearn.model_selection import StratifiedKFold
from sklearn.svm import SVC

from warehouse.compute.quaternary.calibration import fit_sigmoid

CALIBRATION_FOLDS = 3
MAX_KERNEL_ROWS = 6_000  # up to here the whole kernel matrix is kept: 290 MB


class HeldOut(NamedTuple):
    scores: np.ndarray  # decision values; above 0 is the positive class
    probabilities: np.ndarray  # of the positive class


def cross_validate(
    features: np.ndarray, is_positive: np.ndarray, folds: np.ndarray, *, gamma: float, cost: float
) -> HeldOut:
    """Score each row with an RBF SVM that was fitted to the other folds.

    Probabilities come from a second cross-validation inside those folds, so that nothing about a
    row's prediction depends on the labels of its own fold.
    """
    machine = _Machine(features, is_positive, gamma, cost)
    scores, probabilities = np.empty(len(folds)), np.empty(len(folds))
    # In fold order, the inner folds are runs of outer ones and keep together what those do.
    by_fold = np.argsort(folds, kind="stable")
    for fold in np.unique(folds):
        train, test = by_fold[folds[by_fold] != fold], np.flatnonzero(folds == fold)
        inner_scores = np.empty(len(train))
        for fit, held in StratifiedKFold(CALIBRATION_FOLDS).split(train, is_positive[train]):
            inner_scores[held] = machine.score(train[fit], train[held])
        scores[test] = machine.score(train, test)
        probabilities[test] = fit_sigmoid(inner_scores, is_positive[train])(scores[test])
    return HeldOut(scores, probabilities)


class _Machine:
    """Fits to any subset of the rows, sharing one kernel matrix if that fits in memory."""

    def __init__(
        self, features: np.ndarray, is_positive: np.ndarray, gamma: float, cost: float
    ) -> None:
        self.features = features
        self.is_positive = is_positive
        self.kernel = None
        if len(features) <= MAX_KERNEL_ROWS:
            self.kernel = cdist(features, features, "sqeuclidean")
            self.kernel *= -gamma
            np.exp(self.kernel, out=self.kernel)
        self.svc = SVC(kernel="rbf" if self.kernel is None else "precomputed", gamma=gamma, C=cost)

    def score(self, train: np.ndarray, test: np.ndarray) -> np.ndarray:
        with config_context(assume_finite=True, skip_parameter_validation=True):
            self.svc.fit(self._inputs(train, train), self.is_positive[train])
            return self.svc.decision_function(self._inputs(test, train))

    def _inputs(self, rows: np.ndarray, train: np.ndarray) -> np.ndarray:
        return self.features[rows] if self.kernel is None else self.kernel[np.ix_(rows, train)]
