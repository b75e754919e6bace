"""WMD: the mean squared deviation under learned atom weights."""

import numpy as np

from warehouse.compute.jit import kernel
from warehouse.compute.superposition import squared_distance, superpose
from warehouse.sites.methods.hinge import fit_margin, minimise_hinges

EPSILON = 0.01  # Å²; the margin, which the paper leaves open
ROUNDS = 2


def fit_wmd(template: np.ndarray, positives: np.ndarray, negatives: np.ndarray) -> np.ndarray:
    """Atom weights, from each class's (rows, atoms, 3) coordinates superposed on `template`."""
    weights = None
    for _ in range(ROUNDS):
        weights, _ = best_weights(
            *(squared_deviations(template, sites, weights) for sites in (positives, negatives))
        )
    assert weights is not None
    return weights


def best_weights(positives: np.ndarray, negatives: np.ndarray) -> tuple[np.ndarray, float]:
    """The weights and threshold that solve the linear program on these squared deviations.

    Where many weights are optimal, as when the classes separate, these lie well inside that set.
    """
    negated, threshold = fit_margin(positives, negatives, EPSILON, _solve)
    weights = np.clip(-negated, 0, 2 / len(negated))
    return weights / weights.sum(), threshold


def squared_deviations(
    template: np.ndarray, sites: np.ndarray, weights: np.ndarray | None
) -> np.ndarray:
    """Of each site and atom: after superposition with `weights`, or else as the sites lie."""
    squares = np.empty(sites.shape[:2], np.float32)
    is_moved = weights is not None
    weights = np.ones(len(template)) if weights is None else weights
    _deviations(template, sites, weights, is_moved, np.empty(sites.shape[1:], np.float32), squares)
    return squares


@kernel
def _deviations(
    template: np.ndarray,
    sites: np.ndarray,
    weights: np.ndarray,
    is_moved: bool,
    moved: np.ndarray,
    squares: np.ndarray,
) -> None:
    for row in range(len(sites)):
        site = sites[row]
        if is_moved:
            superpose(site, template, weights, site, moved)
            site = moved
        for atom in range(len(template)):
            squares[row, atom] = squared_distance(site, atom, template, atom)


def _solve(squares: np.ndarray, signs: np.ndarray, costs: np.ndarray) -> tuple[np.ndarray, float]:
    """The weights, negated so that a positive scores high, and the threshold."""
    atoms = squares.shape[1]
    # Weights are 1/m plus a shift that sums to zero. Their bounds are hinges too steep to pay for.
    shifts = np.vstack([np.eye(atoms - 1), -np.ones(atoms - 1)]) / atoms
    rows = np.column_stack([-squares @ shifts, np.ones(len(squares))]) * signs[:, None]
    bounds = np.column_stack([atoms * np.vstack([shifts, -shifts]), np.zeros(2 * atoms)])
    steep = 2 * (costs @ squares.max(axis=1)) / atoms + 1e-3
    solution = minimise_hinges(
        np.vstack([rows, bounds]),
        np.concatenate([EPSILON + signs * squares.mean(axis=1), -np.ones(2 * atoms)]),
        np.concatenate([costs, np.full(2 * atoms, steep)]),
        np.zeros(atoms),
    )
    return -(1 / atoms + shifts @ solution[:-1]), solution[-1]
