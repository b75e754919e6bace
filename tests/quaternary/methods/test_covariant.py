import numpy as np
import pytest
from scipy.stats import multivariate_normal

from warehouse.quaternary.methods.covariant import Covariant
from warehouse.quaternary.methods.folds import cross_validate

rng = np.random.default_rng(0)
IS_POSITIVE = rng.random(60) < 0.5
PERCENTAGES = 100 * rng.dirichlet([3, 4, 5, 6], 60)


def test_score_is_twice_the_gaussian_log_likelihood_ratio():
    train, test = np.arange(45), np.arange(45, 60)
    classes = (PERCENTAGES[train][IS_POSITIVE[train] == side, :-1] for side in (True, False))
    positive, negative = (
        multivariate_normal(rows.mean(axis=0), np.cov(rows.T)).logpdf(PERCENTAGES[test, :-1])
        for rows in classes
    )
    scores = Covariant.of(PERCENTAGES).score(IS_POSITIVE, train, test)
    assert scores == pytest.approx(2 * (positive - negative), abs=1e-5)


def test_jackknife_equals_refitting_even_with_a_constant_column():
    model = Covariant.of(np.pad(PERCENTAGES, ((0, 0), (0, 1))))
    expected = cross_validate(model.score, IS_POSITIVE, np.arange(60))
    assert model.jackknife(IS_POSITIVE) == pytest.approx(expected, abs=1e-5)
