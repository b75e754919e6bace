"""The recommended model: homologues' votes and kernel regressions, pooled into probabilities.

Each source gives its own estimate of the state. Their weights are fitted to estimates made without
the protein itself, and without its whole cluster, so that the probabilities hold for new families.
Proteins with and without a close homologue have weights of their own.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from warehouse.quaternary.methods.calibration import fit_pool, pooled
from warehouse.quaternary.methods.features import Sequences, feature_matrix
from warehouse.quaternary.methods.neighbours import Hits
from warehouse.quaternary.methods.ridge import Ridge, fit_ridge

# The most landmarks, and the penalty, of the regression on each descriptor.
REGRESSIONS = {"composition": (160, 2.0), "embedding": (1536, 0.5)}

# The weights to expect before any data: of the prior, the two votes, each regression, and the
# offsets of monomers and dimers.
_EXPECTED_WEIGHTS = (1.0, 0.5, 0.5)
_EXPECTED_RIDGE_WEIGHT = 0.3
_EXPECTED_OFFSETS = (0.0, 0.0)

Descriptors = Mapping[str, np.ndarray]  # (proteins, features) under keys of `REGRESSIONS`


def describe(sequences: Sequence[str], embeddings: np.ndarray | None) -> dict[str, np.ndarray]:
    composition = np.sqrt(feature_matrix(Sequences.encode(sequences)).matrix)
    # Columns are standardised, so repeating the length is how it gets more weight.
    lengths = np.log([[len(sequence)] * 4 for sequence in sequences])
    descriptors = {"composition": np.hstack([composition, lengths])}
    return descriptors if embeddings is None else descriptors | {"embedding": embeddings}


class Recommended(NamedTuple):
    subunits: np.ndarray  # of each training protein
    ridges: dict[str, Ridge]
    weights: np.ndarray  # (2, sources): without a close homologue, and with one

    @classmethod
    def fit(
        cls, descriptors: Descriptors, subunits: np.ndarray, clusters: np.ndarray, hits: Hits
    ) -> "Recommended":
        """`hits` are those of the training proteins among themselves."""
        states, classes, prior = _classes(subunits)
        targets = np.eye(len(states))[classes] - prior
        fits = {
            name: fit_ridge(descriptors[name], targets, clusters, *REGRESSIONS[name])
            for name in sorted(descriptors)
        }
        distant = hits.where(clusters[hits.query] != clusters[hits.target])
        apart = _evidence(subunits, distant, [fit.without_cluster for fit in fits.values()])
        among_kin = _evidence(subunits, hits, [fit.without_row for fit in fits.values()])
        has_close = hits.has_close(len(classes))
        ridge_weights = [_EXPECTED_RIDGE_WEIGHT] * len(fits)
        expected = np.array([*_EXPECTED_WEIGHTS, *ridge_weights, *_EXPECTED_OFFSETS])
        weights = [
            fit_pool(apart, classes, expected),
            fit_pool(among_kin[has_close], classes[has_close], expected),
        ]
        return cls(subunits, {name: fit.ridge for name, fit in fits.items()}, np.array(weights))

    @property
    def states(self) -> np.ndarray:
        return np.unique(self.subunits)

    def probabilities(self, descriptors: Descriptors, hits: Hits) -> np.ndarray:
        """(proteins, states), from the proteins' `hits` among the training proteins."""
        shifts = [ridge.predict(descriptors[name]) for name, ridge in sorted(self.ridges.items())]
        evidence = _evidence(self.subunits, hits, shifts)
        apart, among_kin = (pooled(evidence, weights) for weights in self.weights)
        return np.where(hits.has_close(len(evidence))[:, None], among_kin, apart)

    def is_familiar(self, descriptors: Descriptors, hits: Hits) -> np.ndarray:
        """Whether each protein has a close homologue, or is within the training set's range."""
        checks = [ridge.is_typical(descriptors[name]) for name, ridge in self.ridges.items()]
        return np.all(checks, axis=0) | hits.has_close(len(checks[0]))

    def to_arrays(self) -> dict[str, np.ndarray]:
        """All but `subunits`, by name."""
        arrays = {"weights": self.weights}
        for name, ridge in self.ridges.items():
            arrays |= {f"{name}.{field}": array for field, array in ridge._asdict().items()}
        return arrays

    @classmethod
    def from_arrays(cls, subunits: np.ndarray, arrays: Mapping[str, np.ndarray]) -> "Recommended":
        ridges = {
            name: Ridge(*(arrays[f"{name}.{field}"] for field in Ridge._fields))
            for name in REGRESSIONS
            if f"{name}.weights" in arrays
        }
        return cls(subunits, ridges, arrays["weights"])


def dimer_given_oligomer(probabilities: np.ndarray, states: np.ndarray) -> np.ndarray:
    """The probability of a homodimer, given that the protein is a homo-oligomer."""
    return probabilities @ (states == 2) / np.maximum(probabilities @ (states > 1), 1e-300)


def _classes(subunits: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    states, classes, counts = np.unique(subunits, return_inverse=True, return_counts=True)
    return states, classes, counts / len(subunits)


def _evidence(subunits: np.ndarray, hits: Hits, shifts: list[np.ndarray]) -> np.ndarray:
    """(proteins, states, sources): the log prior, each source's log ratio to it, two offsets."""
    states, classes, prior = _classes(subunits)
    votes = [np.log(vote / prior) for vote in hits.votes(len(shifts[0]), classes, prior)]
    # Like ln(1 + x) near 0, but defined for a regression that falls below a probability of 0.
    regressions = [np.arcsinh(shift / prior) for shift in shifts]
    sources = np.broadcast_arrays(np.log(prior), *votes, *regressions, states == 1, states == 2)
    return np.stack(sources, axis=-1)
