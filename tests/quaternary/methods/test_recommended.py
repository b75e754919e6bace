import numpy as np
import pytest
from scipy.special import softmax
from sklearn.kernel_ridge import KernelRidge
from sklearn.model_selection import LeaveOneGroupOut, LeaveOneOut, cross_val_predict

from warehouse.quaternary.methods.calibration import fit_pool
from warehouse.quaternary.methods.ridge import fit_ridge

rng = np.random.default_rng(0)
FEATURES = rng.normal(size=(40, 6))
TARGETS = FEATURES[:, :2] + rng.normal(size=(40, 2))
CLUSTERS = np.concatenate([np.zeros(12, int), rng.integers(1, 15, 28)])


def test_with_every_row_a_landmark_it_is_kernel_ridge():
    fitted = fit_ridge(FEATURES, TARGETS, CLUSTERS, 40, 2.0)
    scaled = (FEATURES - FEATURES.mean(axis=0)) / FEATURES.std(axis=0)
    peer = KernelRidge(alpha=2.0, kernel="rbf", gamma=1 / 12)
    expected = peer.fit(scaled, TARGETS).predict(scaled)
    assert fitted.ridge.predict(FEATURES) == pytest.approx(expected, abs=1e-4)
    expected = cross_val_predict(peer, scaled, TARGETS, cv=LeaveOneOut())
    assert fitted.without_row == pytest.approx(expected, abs=1e-4)
    expected = cross_val_predict(peer, scaled, TARGETS, cv=LeaveOneGroupOut(), groups=CLUSTERS)
    assert fitted.without_cluster == pytest.approx(expected, abs=1e-4)


def test_a_cluster_larger_than_the_landmarks_is_still_left_out():
    changed = TARGETS + 5 * (CLUSTERS == 0)[:, None]
    before, after = (fit_ridge(FEATURES, y, CLUSTERS, 8, 2.0) for y in (TARGETS, changed))
    assert after.without_cluster[:12] == pytest.approx(before.without_cluster[:12])
    assert after.without_row[:12] != pytest.approx(before.without_row[:12])


def test_pool_recovers_the_weights_that_drew_the_classes():
    rng = np.random.default_rng(1)
    evidence, weights = rng.normal(size=(16_000, 3, 2)), np.array([[1.5, -0.5], [0.5, 0.5]])
    shares = rng.dirichlet([0.3, 0.3], len(evidence))
    odds = (evidence * (shares @ weights)[:, None]).sum(axis=2)
    classes, trust = rng.multinomial(1, softmax(odds, axis=1)).argmax(axis=1), np.ones(len(odds))
    classes[:4000], trust[:4000] = 0, 0
    found = fit_pool(evidence, shares, classes, trust, np.zeros(2))
    assert found == pytest.approx(weights, abs=0.1)
