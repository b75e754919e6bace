"""Cross-validation, and a second one inside each fold's training rows."""

from collections.abc import Callable, Iterator

import numpy as np

INNER_FOLDS = 3

# From labels, training rows and test rows to a value for each test row.
Predictor = Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray]


def each_fold(folds: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """The training rows and test rows of each fold that has rows, in order."""
    for fold in np.unique(folds):
        yield np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)


def cross_validate(predict: Predictor, labels: np.ndarray, folds: np.ndarray) -> np.ndarray:
    """Each row's value from the model of the other folds."""
    values = np.empty(len(folds))
    for train, test in each_fold(folds):
        values[test] = predict(labels, train, test)
    return values


def inner_values(
    predict: Predictor, labels: np.ndarray, folds: np.ndarray, train: np.ndarray
) -> np.ndarray:
    """Cross-validate within `train`. Inner folds are unions of outer ones, so groups stay whole."""
    inner = np.unique(folds[train], return_inverse=True)[1] % INNER_FOLDS
    return cross_validate(lambda y, fit, held: predict(y, train[fit], train[held]), labels, inner)
