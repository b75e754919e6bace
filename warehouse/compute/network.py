"""A small fitted network, from named features to a probability."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from warehouse.compute.jit import kernel


@dataclass(frozen=True)
class Network:
    features: list[str]
    low: np.ndarray  # features are clipped to the range that the fit has seen
    high: np.ndarray
    hidden_weights: np.ndarray  # (features, units); the units are rectified
    hidden_bias: np.ndarray
    output_weights: np.ndarray
    output_bias: float

    @classmethod
    def from_parameters(cls, content: Mapping[str, Any]) -> "Network":
        arrays = {name: np.array(values, np.float32) for name, values in content["arrays"].items()}
        return cls(content["features"], output_bias=content["output_bias"], **arrays)

    def probabilities(self, features: np.ndarray, names: Sequence[str]) -> np.ndarray:
        """From single-precision rows whose columns have these `names`."""
        if list(names) != self.features:
            features = features.take([names.index(name) for name in self.features], axis=1)
        odds = np.full(len(features), self.output_bias)
        layers = self.hidden_weights, self.hidden_bias, self.output_weights
        _add_network(
            features.clip(self.low, self.high), *layers, np.empty_like(self.hidden_bias), odds
        )
        return logistic(odds)


def logistic(odds: np.ndarray) -> np.ndarray:
    """SciPy has this too, but importing it would take a tenth of a `scan`'s time."""
    return 1 / (1 + np.exp(-np.maximum(odds, -700)))


@kernel
def _add_network(
    features: np.ndarray,
    weights: np.ndarray,
    bias: np.ndarray,
    output: np.ndarray,
    units: np.ndarray,
    odds: np.ndarray,
) -> None:
    """A matrix product would round differently in batches of different sizes."""
    for row in range(len(features)):
        for unit in range(len(units)):
            units[unit] = bias[unit]
        for feature in range(features.shape[1]):
            value = features[row, feature]
            for unit in range(len(units)):
                units[unit] += value * weights[feature, unit]
        total = 0.0
        for unit in range(len(units)):
            total += max(units[unit], np.float32(0)) * output[unit]
        odds[row] += total
