import numpy as np
import pytest
from sklearn.model_selection import LeaveOneOut, PredefinedSplit, cross_val_predict
from sklearn.svm import SVC

from warehouse.quaternary.methods import svm
from warehouse.quaternary.methods.folds import cross_validate
from warehouse.quaternary.methods.svm import NotConvergedError, Svm

rng = np.random.default_rng(0)
IS_POSITIVE = rng.random(90) < 0.6
FEATURES = rng.normal(size=(90, 5)) + IS_POSITIVE[:, None]
FEATURES[-6:] = FEATURES[:6]  # repeated sequences, some with the other label
FOLDS = np.repeat([1, 2, 3], 30)


def both(kernel, cost):
    if kernel == "rbf":
        return Svm.rbf(FEATURES, gamma=0.3, cost=cost), SVC(gamma=0.3, C=cost, tol=1e-6)
    peer = SVC(kernel="poly", gamma=0.1, degree=3, coef0=1, C=cost, tol=1e-6)
    return Svm.polynomial(FEATURES, gamma=0.1, degree=3, cost=cost), peer


def decisions(peer, splitter):
    return cross_val_predict(peer, FEATURES, IS_POSITIVE, cv=splitter, method="decision_function")


@pytest.mark.parametrize(
    ("kernel", "cost"), [("rbf", 1000), ("rbf", 1), ("rbf", 0.001), ("polynomial", 1)]
)
def test_folds_and_jackknife_agree_with_scikit_learn(kernel, cost):
    ours, peer = both(kernel, cost)
    scores = cross_validate(ours.score, IS_POSITIVE, FOLDS)
    assert scores == pytest.approx(decisions(peer, PredefinedSplit(FOLDS)), abs=0.01)
    assert ours.jackknife(IS_POSITIVE) == pytest.approx(decisions(peer, LeaveOneOut()), abs=0.01)


def test_votes_agree_with_scikit_learn():
    classes = np.where(IS_POSITIVE, 2, np.where(FEATURES[:, 0] > 0, 4, 6))
    ours, peer = both("rbf", 10)
    expected = cross_val_predict(peer, FEATURES, classes, cv=PredefinedSplit(FOLDS))
    assert cross_validate(ours.vote, classes, FOLDS).tolist() == expected.tolist()


def test_a_large_common_offset_costs_no_precision():
    moved = Svm.rbf(FEATURES + 1e8, gamma=0.3, cost=1)
    assert moved.gram == pytest.approx(both("rbf", 1)[0].gram, abs=1e-6)


def test_running_out_of_steps_is_an_error(monkeypatch):
    monkeypatch.setattr(svm, "MAX_STEPS_PER_ROW", 0)
    with pytest.raises(NotConvergedError, match="cost"):
        both("rbf", 1)[0].jackknife(IS_POSITIVE)
