"""The covariant discriminant of Chou and Elrod (1999).

A row goes to the class with the least squared Mahalanobis distance plus ln det(covariance). Scores
are the negative class's value less the positive one's, so that above 0 is positive.
"""

from typing import NamedTuple

import numpy as np

_RIDGE = 1e-9  # for a column that is constant within a class


class Covariant(NamedTuple):
    features: np.ndarray

    @classmethod
    def of(cls, features: np.ndarray) -> "Covariant":
        """Percentages sum to 100, so the first is dropped; the covariance would be singular."""
        return cls(features[:, 1:])

    def score(self, is_positive: np.ndarray, train: np.ndarray, test: np.ndarray) -> np.ndarray:
        negative, positive = (
            self._discriminant(*self._spread(train[is_positive[train] == side], test))
            for side in (False, True)
        )
        return negative - positive

    def jackknife(self, is_positive: np.ndarray) -> np.ndarray:
        """Each row's score without itself, by a rank-one update of its class's scatter."""
        values = []
        for is_member in (~is_positive, is_positive):
            count, leverage, log_det = self._spread(is_member, np.arange(len(is_member)))
            growth = np.where(is_member, count / (count - 1), 1)
            kept = np.maximum(1 - is_member * growth * leverage, _RIDGE)
            without = count - is_member, growth**2 * leverage / kept, log_det + np.log(kept)
            values.append(self._discriminant(*without))
        return values[0] - values[1]

    def _spread(self, members: np.ndarray, test: np.ndarray) -> tuple[int, np.ndarray, float]:
        """A class's size, each test row's squared distance under its scatter, and ln det of it."""
        rows = self.features[members]
        mean = rows.mean(axis=0)
        scatter = (rows - mean).T @ (rows - mean)
        scatter += np.diag(_RIDGE * (1 + scatter.diagonal()))
        offsets = self.features[test] - mean
        distances = (offsets @ np.linalg.inv(scatter) * offsets).sum(axis=1)
        return len(rows), distances, np.linalg.slogdet(scatter)[1]

    def _discriminant(
        self, count: int | np.ndarray, distances: np.ndarray, log_det: float | np.ndarray
    ) -> np.ndarray:
        return (count - 1) * distances + log_det - self.features.shape[1] * np.log(count - 1)
