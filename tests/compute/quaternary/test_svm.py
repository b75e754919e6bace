import numpy as np
import pytest
from sklearn.calibration import CalibratedClassifierCV
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.svm import SVC

from warehouse.compute.quaternary import svm

rng = np.random.default_rng(0)
IS_POSITIVE = rng.random(120) < 0.6
FEATURES = rng.normal(size=(120, 5)) + IS_POSITIVE[:, None]
FOLDS = np.repeat([1, 2, 3, 4], 30)


def cross_validate(is_positive):
    return svm.cross_validate(FEATURES, is_positive, FOLDS, gamma=0.3, cost=10)


@pytest.mark.parametrize("max_kernel_rows", [0, 1000])
def test_agrees_with_scikit_learn(monkeypatch, max_kernel_rows):
    monkeypatch.setattr(svm, "MAX_KERNEL_ROWS", max_kernel_rows)
    held_out = cross_validate(IS_POSITIVE)
    model, data = SVC(gamma=0.3, C=10), {"X": FEATURES, "y": IS_POSITIVE}
    data["cv"] = PredefinedSplit(FOLDS)
    scores = cross_val_predict(model, method="decision_function", **data)
    calibrated = CalibratedClassifierCV(model, cv=3, ensemble=False)
    probabilities = cross_val_predict(calibrated, method="predict_proba", **data)[:, 1]
    assert held_out.scores == pytest.approx(scores, abs=1e-3)
    assert held_out.probabilities == pytest.approx(probabilities, abs=1e-3)


def test_labels_of_a_fold_do_not_reach_its_predictions():
    tested = FOLDS == 2
    before, after = np.array(cross_validate(IS_POSITIVE)), cross_validate(IS_POSITIVE ^ tested)
    is_same = before == np.array(after)
    assert is_same[:, tested].all()
    assert not is_same[:, ~tested].any()
