"""Fit the ranker's network to examples."""

import json
import warnings
from collections.abc import Sequence

import numpy as np
import polars as pl
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

NETWORKS = 6  # their log odds are averaged, which is one network with all of their units
UNITS = 16
EPOCHS = 30
PENALTY = 0.03
NON_ENZYME_WEIGHT = 4  # they are a fifth of these structures, but about half of all proteins
EASY_SHARE = 0.08  # of the negatives that nothing speaks for


def fit_ranker(examples: pl.DataFrame, features: Sequence[str], fitted_on: Sequence[str]) -> str:
    """The JSON that `Ranker.from_json` reads."""
    is_hard = pl.col("is_positive") | (pl.col("spacing_odds") > 1) | (pl.col("rmsd") < 0.8)
    # A family with a hundred structures counts for ten with one.
    cluster_size = pl.col("structure_id").n_unique().over("cluster_id")
    rows = examples.with_columns(share=pl.when(is_hard).then(1).otherwise(EASY_SHARE))
    rows = rows.with_columns(pl.col("weight") / cluster_size.sqrt() / pl.col("share"))
    boost = pl.when(label_class="no_ec").then(NON_ENZYME_WEIGHT).otherwise(1)
    rows = rows.with_columns(pl.col("weight") * boost)
    rows = rows.filter(np.random.default_rng(0).random(len(rows)) < rows["share"].to_numpy())
    values = rows.select(features).to_numpy().astype(float)
    low, high = np.quantile(values, [0.0002, 0.9998], axis=0)
    values = values.clip(low, high)
    centre, spread = values.mean(axis=0), values.std(axis=0) + 1e-9
    weights = rows["weight"].to_numpy() / rows["weight"].to_numpy().mean()
    networks = [
        MLPClassifier(
            (UNITS,),
            alpha=PENALTY,
            batch_size=512,
            learning_rate_init=0.004,
            max_iter=EPOCHS,
            random_state=seed,
        )
        for seed in range(NETWORKS)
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
        "output_weights": output / NETWORKS,
    }
    content = {
        "features": list(features),
        "arrays": {name: array.round(7).tolist() for name, array in arrays.items()},
        "output_bias": round(float(np.mean([network.intercepts_[1] for network in networks])), 7),
        "fitted_on": sorted(fitted_on),
    }
    return json.dumps(content, separators=(",", ":")) + "\n"
