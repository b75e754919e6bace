"""The `recommended` score: a small network that gives a probability to any template's matches."""

import functools
import json
from typing import NamedTuple

import numpy as np

from warehouse.compute.network import Network
from warehouse.sites import ranker
from warehouse.sites.ranker.features import FEATURES


class Ranker(NamedTuple):
    model_id: str
    fitted_on: list[str]  # structure ids
    network: Network

    def probabilities(self, features: np.ndarray) -> np.ndarray:
        """From rows of `FEATURES`."""
        return self.network.probabilities(features, FEATURES)


@functools.cache
def shipped_ranker() -> Ranker:
    content = json.loads(ranker.PARAMETERS.read_bytes())
    return Ranker(ranker.model_id(), content["fitted_on"], Network.from_parameters(content))
