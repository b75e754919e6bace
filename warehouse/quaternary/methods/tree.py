"""A decision tree, which is the baseline of Garian (2001)."""

from typing import NamedTuple

import numpy as np
from sklearn import config_context
from sklearn.tree import DecisionTreeClassifier

MIN_LEAF_ROWS = 10


class Tree(NamedTuple):
    features: np.ndarray

    def score(self, is_positive: np.ndarray, train: np.ndarray, test: np.ndarray) -> np.ndarray:
        """The share of positives in each test row's leaf, less a half."""
        tree = DecisionTreeClassifier(
            criterion="entropy", min_samples_leaf=MIN_LEAF_ROWS, random_state=0
        )
        with config_context(assume_finite=True, skip_parameter_validation=True):
            tree.fit(self.features[train], is_positive[train])
            return tree.predict_proba(self.features[test]) @ tree.classes_ - 0.5
