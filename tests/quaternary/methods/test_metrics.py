import numpy as np
import pytest
from sklearn import metrics
from sklearn.calibration import calibration_curve

from warehouse.quaternary.methods.metrics import HeldOut, calibration_error, figures


def held_out(states, predicted, clusters):
    return HeldOut(np.zeros_like(states), clusters, states, predicted, np.full(len(states), np.nan))


def noisy(classes, count=400):
    rng = np.random.default_rng(0)
    states = rng.choice(classes, count)
    return states, np.where(rng.random(count) < 0.5, states, rng.choice(classes, count))


@pytest.mark.parametrize("classes", [[0, 1], [1, 2, 4, 24]])
def test_rates_agree_with_scikit_learn(classes):
    pair = noisy(classes)
    found = figures(held_out(*pair, np.arange(400)), len(classes) == 2, with_intervals=False)
    assert found["mcc"] == pytest.approx(metrics.matthews_corrcoef(*pair))
    assert found["accuracy"] == pytest.approx(metrics.accuracy_score(*pair))
    if len(classes) == 2:
        assert found["ppv"] == pytest.approx(metrics.precision_score(*pair))
        assert found["npv"] == pytest.approx(metrics.precision_score(*pair, pos_label=0))


def test_copies_within_a_cluster_do_not_narrow_the_interval():
    columns = (*noisy([0, 1]), np.arange(400))
    once = figures(held_out(*columns), True, with_intervals=True)
    copied = figures(held_out(*np.tile(columns, 9)), True, with_intervals=True)
    error = np.sqrt(once["accuracy"] * (1 - once["accuracy"]) / 400)
    assert once["accuracy_high"] - once["accuracy_low"] == pytest.approx(3.92 * error, rel=0.15)
    assert copied["mcc_low"] == pytest.approx(once["mcc_low"])


def test_one_answer_for_all_gives_no_nan():
    states = np.array([0, 1, 1])
    found = figures(held_out(states, np.ones(3, int), np.arange(3)), True, with_intervals=True)
    assert found["mcc"] == 0
    assert "npv" not in found


def test_calibration_error_agrees_with_scikit_learn():
    rng = np.random.default_rng(0)
    stated = rng.random(500)
    has_happened = rng.random(500) < stated**2
    gaps = np.abs(np.subtract(*calibration_curve(has_happened, stated, n_bins=10)))
    expected = np.average(gaps, weights=np.histogram(stated, 10, (0, 1))[0])
    assert calibration_error(stated, has_happened) == pytest.approx(expected)
