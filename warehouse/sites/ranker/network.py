"""The `recommended` score: a small network that gives a probability to any template's matches."""

import functools
import json
from dataclasses import dataclass

import numpy as np

from warehouse.compute.jit import kernel
from warehouse.sites import ranker
from warehouse.sites.methods.postprocessing import logistic
from warehouse.sites.ranker.features import FEATURES


@dataclass(frozen=True)
class Ranker:
    model_id: str
    fitted_on: list[str]  # structure ids
    features: list[str]
    low: np.ndarray  # features are clipped to the range that the fit has seen
    high: np.ndarray
    hidden_weights: np.ndarray  # (features, units); the units are rectified
    hidden_bias: np.ndarray
    output_weights: np.ndarray
    output_bias: float

    def probabilities(self, features: np.ndarray) -> np.ndarray:
        """From rows of `FEATURES`."""
        chosen = features.take([FEATURES.index(name) for name in self.features], axis=1)
        odds = np.full(len(features), self.output_bias)
        layers = self.hidden_weights, self.hidden_bias, self.output_weights
        _add_network(
            chosen.clip(self.low, self.high), *layers, np.empty_like(self.hidden_bias), odds
        )
        return logistic(odds)


@functools.cache
def shipped_ranker() -> Ranker:
    content = json.loads(ranker.PARAMETERS.read_bytes())
    arrays = {name: np.array(values, np.float32) for name, values in content.pop("arrays").items()}
    return Ranker(model_id=ranker.model_id(), **(content | arrays))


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
