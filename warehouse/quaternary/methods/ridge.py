"""Kernel ridge regression on a fixed number of landmarks, so that memory is linear in the rows."""

from typing import NamedTuple

import numpy as np
from scipy.linalg import cholesky, solve_triangular

TYPICAL_SHARE = 0.99

_JITTER = 1e-6


class Ridge(NamedTuple):
    centre: np.ndarray
    scale: np.ndarray
    landmarks: np.ndarray  # (landmarks, features), centred and scaled
    weights: np.ndarray  # (landmarks, targets)
    radius: np.ndarray  # a scalar: the distance from the centre that typical rows stay within

    def predict(self, features: np.ndarray) -> np.ndarray:
        return _kernel((features - self.centre) / self.scale, self.landmarks) @ self.weights

    def is_typical(self, features: np.ndarray) -> np.ndarray:
        return np.linalg.norm((features - self.centre) / self.scale, axis=1) <= self.radius


class Fitted(NamedTuple):
    ridge: Ridge
    without_row: np.ndarray  # each row's prediction, had it been left out
    without_cluster: np.ndarray  # and had its whole cluster been


def fit_ridge(
    features: np.ndarray,
    targets: np.ndarray,
    clusters: np.ndarray,
    max_landmarks: int,
    penalty: float,
) -> Fitted:
    """Regress centred `targets` (rows, targets) on standardised features, with an RBF kernel."""
    centre = features.mean(axis=0, dtype=np.float64)
    # Two rows are then at a squared distance of 1 on average.
    scale = np.maximum(features.std(axis=0, dtype=np.float64), 1e-3) * np.sqrt(2 * len(centre))
    points = (features - centre) / scale
    radius = np.quantile(np.linalg.norm(points, axis=1), TYPICAL_SHARE)
    landmarks = points[spread_over(clusters)[:max_landmarks]]

    basis = _kernel(points, landmarks)
    roughness = penalty * _kernel(landmarks, landmarks) + _JITTER * np.eye(len(landmarks))
    factor = cholesky(basis.T @ basis + roughness, lower=True, check_finite=False)
    # From here on, the hat matrix is basis @ basis.T.
    basis = solve_triangular(factor, basis.T, lower=True, overwrite_b=True, check_finite=False).T
    projection = basis.T @ targets
    weights = solve_triangular(factor, projection, lower=True, trans="T", check_finite=False)

    residuals = targets - basis @ projection
    without_row = targets - residuals / (1 - np.einsum("ij,ij->i", basis, basis))[:, None]
    without_cluster = without_row.copy()
    for rows in _clusters_by_size(clusters):
        without_cluster[rows] = targets[rows] - _left_out(basis[rows], residuals[rows])
    ridge = Ridge(centre, scale, landmarks, weights, np.asarray(radius))
    return Fitted(ridge, without_row, without_cluster)


def _kernel(points: np.ndarray, landmarks: np.ndarray) -> np.ndarray:
    exponents = points @ (2 * landmarks.T)
    exponents -= np.einsum("ij,ij->i", points, points)[:, None]
    exponents -= np.einsum("ij,ij->i", landmarks, landmarks)
    return np.exp(exponents, out=exponents)


def spread_over(clusters: np.ndarray) -> np.ndarray:
    """All rows in a fixed random order, but with one of each cluster first."""
    order = np.random.default_rng(0).permutation(len(clusters))
    is_repeat = np.ones(len(order), bool)
    is_repeat[np.unique(clusters[order], return_index=True)[1]] = False
    return order[np.argsort(is_repeat, kind="stable")]


def _clusters_by_size(clusters: np.ndarray) -> list[np.ndarray]:
    """For each size above 1, the rows (clusters, size) of the clusters that have it."""
    order = np.argsort(clusters, kind="stable")
    sizes = np.bincount(clusters)[clusters[order]]
    return [order[sizes == size].reshape(-1, size) for size in np.unique(sizes[sizes > 1])]


def _left_out(basis: np.ndarray, residuals: np.ndarray) -> np.ndarray:
    """Solve (I - hat) x = residuals for a stack of clusters, in the smaller of two spaces."""
    _, size, rank = basis.shape
    if size <= rank:
        return np.linalg.solve(np.eye(size) - basis @ basis.mT, residuals)
    inner = np.linalg.solve(np.eye(rank) - basis.mT @ basis, basis.mT @ residuals)
    return residuals + basis @ inner
