"""The paper's support vector machine, fitted to any subset of the rows of one kernel matrix."""

import itertools
from typing import NamedTuple

import numpy as np

from warehouse.quaternary.methods.svm_kernels import optimise, take_square

TOLERANCE = 1e-3  # LIBSVM's stopping rule
MAX_STEPS_PER_ROW = 2_000

_BLOCK = 256
_CLOSE_CALL = 0.01


class NotConvergedError(ArithmeticError):
    def __str__(self) -> str:
        return "the SVM did not converge; lower quaternary.cost"


class Svm(NamedTuple):
    gram: np.ndarray
    cost: float

    @classmethod
    def rbf(cls, features: np.ndarray, *, gamma: float, cost: float) -> "Svm":
        """With the kernel exp(-gamma |x - y|^2), in single precision as in LIBSVM."""
        # A shift changes no distance, and keeps large common values from swamping small ones.
        points = (features - features[0]) * np.sqrt(2 * gamma)
        halves, ones = (points**2).sum(axis=1, keepdims=True) / -2, np.ones((len(points), 1))
        left, right = np.hstack([points, halves, ones]), np.hstack([points, ones, halves])
        gram = np.empty((len(points), len(points)), np.float32)
        for start in range(0, len(points), _BLOCK):
            block = gram[start : start + _BLOCK]
            # The floor keeps out subnormal numbers, which are slow to compute with.
            np.clip(left[start : start + _BLOCK] @ right.T, -60, 0, out=block)
            np.exp(block, out=block)
        np.fill_diagonal(gram, 1)
        return cls(gram, cost)

    @classmethod
    def polynomial(cls, features: np.ndarray, *, gamma: float, degree: int, cost: float) -> "Svm":
        """With the kernel (gamma x.y + 1)^degree."""
        gram = (gamma * features) @ features.T
        gram += 1
        gram **= degree
        return cls(gram, cost)

    def score(self, is_positive: np.ndarray, train: np.ndarray, test: np.ndarray) -> np.ndarray:
        """The decision values of rows `test`, after fitting rows `train`. Above 0 is positive."""
        signs = np.where(is_positive[train], 1.0, -1.0)
        if len(set(is_positive[train].tolist())) == 1:
            return np.full(len(test), signs[0])
        square = np.empty((len(train), len(train)), self.gram.dtype)
        take_square(self.gram, train.astype(np.uint32), square)
        coefficients = np.zeros(len(train))
        bias = _solve(square, *self._bounds(signs), coefficients, signs.copy(), TOLERANCE)
        weights = np.zeros(len(self.gram))
        weights[train] = coefficients
        return self.gram[test] @ weights + bias

    def vote(self, classes: np.ndarray, train: np.ndarray, test: np.ndarray) -> np.ndarray:
        """The class that wins most of the contests between two classes; a tie goes to the least."""
        present = np.unique(classes[train])
        wins = np.zeros((len(present), len(test)), int)
        for (a, first), (b, second) in itertools.combinations(enumerate(present), 2):
            pair = train[(classes[train] == first) | (classes[train] == second)]
            has_won = self.score(classes == first, pair, test) > 0
            wins[a] += has_won
            wins[b] += ~has_won
        return present[wins.argmax(axis=0)]

    def jackknife(self, is_positive: np.ndarray) -> np.ndarray:
        """Each row's decision value under the SVM that is fitted to all the other rows.

        Only a support vector changes the fit by leaving. Each such problem starts from a
        closed-form estimate, and is then solved to the same tolerance as any other fit.
        """
        signs = np.where(is_positive, 1.0, -1.0)
        low, high = self._bounds(signs)
        full, gradient = np.zeros(len(signs)), signs.copy()
        bias = _solve(self.gram, low, high, full, gradient, TOLERANCE / 100)
        scores = signs - gradient + bias

        gram = self.gram.astype(np.float64, copy=False)
        support, free = np.flatnonzero(full), np.flatnonzero((low < full) & (full < high))
        inverse = _bordered_inverse(gram[np.ix_(free, free)])
        for start in range(0, len(support), _BLOCK):
            rows = support[start : start + _BLOCK]
            estimates = _feasible(_without_each(rows, full, free, gram, inverse), low, high)
            gradients = signs - estimates @ gram
            for row, coefficients, gradient in zip(rows, estimates, gradients, strict=True):
                bounds = low.copy(), high.copy()
                bounds[0][row] = bounds[1][row] = 0
                for tolerance in (TOLERANCE, TOLERANCE / 100):
                    bias = _solve(self.gram, *bounds, coefficients, gradient, tolerance)
                    scores[row] = signs[row] - gradient[row] + bias
                    if abs(scores[row]) > _CLOSE_CALL:
                        break
        return scores

    def _bounds(self, signs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return np.minimum(signs * self.cost, 0), np.maximum(signs * self.cost, 0)


def _solve(
    gram: np.ndarray,
    low: np.ndarray,
    high: np.ndarray,
    coefficients: np.ndarray,
    gradient: np.ndarray,
    tolerance: float,
) -> float:
    scratch, max_steps = np.empty((3, len(gram))), MAX_STEPS_PER_ROW * len(gram)
    bias = optimise(gram, low, high, coefficients, gradient, scratch, tolerance, max_steps)
    if not np.isfinite(bias):
        raise NotConvergedError
    return bias


def _bordered_inverse(square: np.ndarray) -> np.ndarray:
    """How the free coefficients respond to a change in their margins and, last, in their sum."""
    # Identical sequences make the kernel singular.
    ridge = 1e-6 * square.diagonal().max(initial=1)
    bordered = np.pad(square, (0, 1), constant_values=1)
    bordered[-1, -1] = 0
    bordered[np.diag_indices_from(bordered)] += ridge
    return np.linalg.inv(bordered)[:-1]


def _without_each(
    rows: np.ndarray, full: np.ndarray, free: np.ndarray, gram: np.ndarray, inverse: np.ndarray
) -> np.ndarray:
    """The coefficients without each of `rows`, were every other row to stay free or bounded."""
    estimates = np.tile(full, (len(rows), 1))
    is_free = np.isin(rows, free)
    places, bounded = free.searchsorted(rows[is_free]), rows[~is_free]
    shifts = np.empty((len(rows), len(free)))
    shifts[is_free] = inverse[places, :-1] / -inverse[places, places][:, None]
    shifts[~is_free] = gram[np.ix_(bounded, free)] @ inverse[:, :-1].T + inverse[:, -1]
    estimates[:, free] += full[rows, None] * shifts
    estimates[np.arange(len(rows)), rows] = 0
    return estimates


def _feasible(estimates: np.ndarray, low: np.ndarray, high: np.ndarray) -> np.ndarray:
    """Clip each row to the bounds, and shrink its heavier class until it sums to 0."""
    positive, negative = np.clip(estimates, 0, high), np.clip(estimates, low, 0)
    masses = np.abs([positive.sum(axis=1, keepdims=True), negative.sum(axis=1, keepdims=True)])
    factors = masses.min(axis=0) / np.maximum(masses, np.finfo(float).tiny)
    return positive * factors[0] + negative * factors[1]
