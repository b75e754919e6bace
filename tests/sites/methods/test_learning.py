"""The solvers against scikit-learn and SciPy."""

import numpy as np
import pytest
from scipy import stats
from sklearn.linear_model import LogisticRegression
from sklearn.svm import SVC

from benchmarks.training_speed import hinge, plain_linprog
from warehouse.sites.methods.dsds import fit_dsds
from warehouse.sites.methods.postprocessing import RIDGE, fit_logistic, fit_pints
from warehouse.sites.methods.wmd import EPSILON, best_weights

# Positives, negatives, columns, and how far apart the classes lie.
CASES = [
    (1, 2, 3, 1),
    (5, 40, 66, 1),
    (30, 900, 10, 0.3),
    (4, 4000, 28, 1),
    (60, 5000, 6, 4),
    (9, 700, 8, 0),
]


@pytest.mark.parametrize(("good", "bad", "width", "gap"), CASES)
def test_dsds_reaches_the_svc_objective(good, bad, width, gap):
    rng = np.random.default_rng(bad)
    positives = rng.normal(0.05 * gap, 0.05, (good, width)).astype(np.float32)
    negatives = rng.normal(0, 0.1, (bad, width)).astype(np.float32)
    peer = SVC(kernel="linear", class_weight={1: 1000 / good, 0: 1000 / bad}, tol=1e-6)
    peer.fit(np.vstack([positives, negatives]), [1] * good + [0] * bad)

    def objective(w, b):
        return w @ w / 2 + 1000 * hinge(positives @ w + b, negatives @ w + b, 1)

    w, b = fit_dsds(positives, negatives)
    assert objective(w, b) == pytest.approx(objective(peer.coef_[0], peer.intercept_[0]), rel=1e-4)
    assert w == pytest.approx(peer.coef_[0], abs=0.02)


@pytest.mark.parametrize(("good", "bad", "width", "gap"), CASES)
def test_wmd_reaches_the_linear_programs_objective(good, bad, width, gap):
    rng = np.random.default_rng(bad)
    positives = (rng.chisquare(3, (good, width)) * rng.uniform(0.3, 1.5, width)).astype(np.float32)
    negatives = (rng.chisquare(3, (bad, width)) * (1 + gap)).astype(np.float32)

    def objective(w, t):
        return hinge(t - positives @ w, t - negatives @ w, EPSILON)

    w, t = best_weights(positives, negatives)
    peer = plain_linprog(positives, negatives)
    assert objective(w, t) == pytest.approx(objective(*peer), abs=1e-5)
    assert w.sum() == pytest.approx(1) and w.min() >= 0 and w.max() <= 2 / width + 1e-7


@pytest.mark.parametrize(
    ("good", "bad", "gap"), [(1, 3, 9), (20, 300, 1), (5, 50_000, 3), (7, 9000, 30)]
)
def test_logistic_regression(good, bad, gap):
    rng = np.random.default_rng(0)
    scores = np.concatenate([rng.normal(5 + gap, 1, good), rng.normal(5, 1, bad)])
    standard = (scores - scores.mean()) / scores.std()
    peer = LogisticRegression(C=1 / RIDGE, tol=1e-12, solver="newton-cholesky")
    peer.fit(standard[:, None], [1] * good + [0] * bad)
    intercept, slope = fit_logistic(scores[:good], scores[good:])
    assert intercept + slope * scores == pytest.approx(
        peer.decision_function(standard[:, None]), abs=1e-3
    )


def test_pints_recovers_a_power_law():
    deviations = np.random.default_rng(0).uniform(size=200_000) ** (1 / 12) * 4
    intercept, slope = fit_pints(deviations**2, 1000)
    assert slope == pytest.approx(12, rel=0.02)
    assert np.exp(intercept + slope * np.log(3)) == pytest.approx(
        (deviations < 3).sum() / 1000, rel=0.03
    )
    closest = np.sort(deviations)[:20_000]
    line = stats.linregress(np.log(closest), np.log(np.arange(1, 20_001) / 1000))
    assert (intercept, slope) == pytest.approx((line.intercept, line.slope))


def test_pints_needs_two_different_negatives():
    assert fit_pints(np.array([4.0, 4.0]), 10) is None
