"""Fit a `Network` to weighted examples."""

import warnings
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier


class Shape(NamedTuple):
    networks: int  # their log odds are averaged, which is one network with all of their units
    units: int
    epochs: int
    penalty: float


def fit_network(rows: pl.DataFrame, features: Sequence[str], shape: Shape) -> dict[str, Any]:
    """What `Network.from_parameters` reads. `rows` also have `is_positive` and `weight`."""
    values = rows.select(features).to_numpy().astype(float)
    low, high = np.quantile(values, [0.0002, 0.9998], axis=0)
    values = values.clip(low, high)
    centre, spread = values.mean(axis=0), values.std(axis=0) + 1e-9
    weights = rows["weight"].to_numpy() / rows["weight"].to_numpy().mean()
    networks = [
        MLPClassifier(
            (shape.units,),
            alpha=shape.penalty,
            batch_size=512,
            learning_rate_init=0.004,
            max_iter=shape.epochs,
            random_state=seed,
        )
        for seed in range(shape.networks)
    ]
    # The fits are stopped early on purpose.
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        for network in networks:
            network.fit((values - centre) / spread, rows["is_positive"], sample_weight=weights)

    # The scaling of the features is folded into the first layer.
    hidden = np.hstack([network.coefs_[0] for network in networks]) / spread[:, None]
    hidden_bias = np.concatenate([network.intercepts_[0] for network in networks])
    output = np.concatenate([network.coefs_[1][:, 0] for network in networks])
    arrays = {
        "low": low,
        "high": high,
        "hidden_weights": hidden,
        "hidden_bias": hidden_bias - centre @ hidden,
        "output_weights": output / shape.networks,
    }
    return {
        "features": list(features),
        "arrays": {name: array.round(7).tolist() for name, array in arrays.items()},
        "output_bias": round(float(np.mean([network.intercepts_[1] for network in networks])), 7),
    }
