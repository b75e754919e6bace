"""The recommended model: homologues' votes and kernel regressions, pooled into probabilities.

Each source gives its own estimate of the state. Their weights are fitted to estimates made without
the protein itself, and without its whole family, so that the probabilities hold for new families.
The weights change smoothly with the closeness of the nearest training protein.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from warehouse.basics.oligomers import MIXED
from warehouse.quaternary.methods.calibration import fit_pool, pooled
from warehouse.quaternary.methods.features import Sequences, feature_matrix
from warehouse.quaternary.methods.pairs import where
from warehouse.quaternary.methods.ridge import Ridge, fit_ridge
from warehouse.quaternary.methods.votes import Matches

# The most landmarks, and the penalty, of the regression on each descriptor.
REGRESSIONS = {"composition": (320, 3.0), "embedding": (1536, 0.5)}

_KNOTS = (0, 0.06, 0.15, 0.3, 0.45)  # of closeness; about none, 22, 30, 42 and 55% identity
_WITHOUT_FAMILY = 0.25  # the weight in the fit of an estimate that was made so
# A source also speaks for groups of states: all homo-oligomers, and all past the dimer.
_GROUPINGS = (np.inf, 2, 3)
_OFFSETS = (MIXED, 1, 2)

# The weights to expect before any data.
_EXPECTED_VOTE_WEIGHTS, _EXPECTED_RIDGE_WEIGHT = (0.4, 0.6), 0.3

Descriptors = Mapping[str, np.ndarray]  # (proteins, features) under keys of `REGRESSIONS`


def describe(sequences: Sequence[str], embeddings: np.ndarray | None) -> dict[str, np.ndarray]:
    composition = np.sqrt(feature_matrix(Sequences.encode(sequences)).matrix)
    # Columns are standardised, so repeating the length is how it gets more weight.
    lengths = np.log([[len(sequence)] * 4 for sequence in sequences])
    descriptors = {"composition": np.hstack([composition, lengths])}
    return descriptors if embeddings is None else descriptors | {"embedding": embeddings}


class Labels(NamedTuple):
    """Of each training protein."""

    subunits: np.ndarray  # or MIXED
    confidence: np.ndarray
    families: np.ndarray  # numbers below the count of proteins

    @property
    def states(self) -> np.ndarray:
        return np.unique(self.subunits)

    @property
    def classes(self) -> np.ndarray:
        return self.states.searchsorted(self.subunits)


class Recommended(NamedTuple):
    labels: Labels
    prior: np.ndarray
    ridges: dict[str, Ridge]
    weights: np.ndarray  # (knots, sources)

    @classmethod
    def fit(
        cls, labels: Labels, rows: np.ndarray, descriptors: Descriptors, matches: Matches
    ) -> "Recommended":
        """To these `rows` of the labels, with their descriptors and their matches among all."""
        classes, families = labels.classes[rows], labels.families[rows]
        counts = np.maximum(np.bincount(classes, minlength=len(labels.states)), 1)
        prior = counts / counts.sum()
        targets = np.eye(len(prior))[classes] - prior
        fits = {
            name: fit_ridge(descriptors[name], targets, families, *REGRESSIONS[name])
            for name in sorted(descriptors)
        }
        model = cls(labels, prior, {name: fit.ridge for name, fit in fits.items()}, np.empty(0))

        # A sequence that was trained on gets its label, so its copies say nothing of the weights.
        others = where(matches, (rows[matches.query] != matches.target) & (matches.closeness < 1))
        distant = where(others, families[others.query] != labels.families[others.target])
        has_family = np.bincount(labels.families)[families] > 1
        among_kin = model._evidence(others, [fit.without_row for fit in fits.values()])
        apart = model._evidence(distant, [fit.without_cluster for fit in fits.values()])
        evidence, shares, classes, trust = (
            np.concatenate([first, second[has_family]])
            for first, second in (
                *zip(among_kin, apart, strict=True),
                (classes, classes),
                (labels.confidence[rows], _WITHOUT_FAMILY * labels.confidence[rows]),
            )
        )
        expected = np.zeros(evidence.shape[-1])
        known = [1, *_EXPECTED_VOTE_WEIGHTS, *[_EXPECTED_RIDGE_WEIGHT] * len(fits)]
        expected[: len(known)] = known
        return model._replace(weights=fit_pool(evidence, shares, classes, trust, expected))

    @property
    def states(self) -> np.ndarray:
        return self.labels.states

    def probabilities(self, descriptors: Descriptors, matches: Matches) -> np.ndarray:
        """(proteins, states), from the proteins' `matches` among the training proteins."""
        shifts = [ridge.predict(descriptors[name]) for name, ridge in sorted(self.ridges.items())]
        return pooled(*self._evidence(matches, shifts), self.weights)

    def is_typical(self, descriptors: Descriptors) -> np.ndarray:
        """Whether each protein is within the training set's range."""
        checks = [ridge.is_typical(descriptors[name]) for name, ridge in self.ridges.items()]
        return np.all(checks, axis=0)

    def _evidence(
        self, matches: Matches, shifts: list[np.ndarray]
    ) -> tuple[np.ndarray, np.ndarray]:
        """(proteins, states, sources), and each protein's share (proteins, knots) of each knot."""
        labels, states, count = self.labels, self.states, len(shifts[0])
        matches = matches.among(len(np.unique(labels.families)))
        votes = matches.votes(count, labels.classes, labels.confidence, self.prior)
        sources = [np.log(self.prior)]
        for highest in _GROUPINGS:
            groups = np.minimum(states, highest)
            is_alike = (groups[:, None] == groups).astype(float)
            prior = self.prior @ is_alike
            sources += [np.log(vote @ is_alike / prior) for vote in votes]
            # Like ln(1 + x) near 0, but defined for a regression below a probability of 0.
            sources += [np.arcsinh(2 * shift @ is_alike / np.sqrt(prior)) for shift in shifts]
        sources += [states == state for state in _OFFSETS]
        nearness = matches.nearness(count)
        shares = [np.interp(nearness, _KNOTS, knot) for knot in np.eye(len(_KNOTS))]
        return np.stack(np.broadcast_arrays(*sources), axis=-1), np.stack(shares, axis=-1)

    def to_arrays(self) -> dict[str, np.ndarray]:
        arrays = self.labels._asdict() | {"prior": self.prior, "weights": self.weights}
        for name, ridge in self.ridges.items():
            arrays |= {f"{name}.{field}": array for field, array in ridge._asdict().items()}
        return arrays

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> "Recommended":
        subunits, confidence, families = (arrays[name] for name in Labels._fields)
        ridges = {
            name: Ridge(*(arrays[f"{name}.{field}"] for field in Ridge._fields))
            for name in REGRESSIONS
            if f"{name}.weights" in arrays
        }
        labels = Labels(subunits.astype(int), confidence, families.astype(int))
        return cls(labels, arrays["prior"], ridges, arrays["weights"])


def dimer_given_oligomer(probabilities: np.ndarray, states: np.ndarray) -> np.ndarray:
    """The probability of a homodimer, given that the protein is a homo-oligomer."""
    return probabilities @ (states == 2) / np.maximum(probabilities @ (states > 1), 1e-300)
