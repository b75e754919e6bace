"""Fit the ranker's network to examples."""

import json
from collections.abc import Sequence

import numpy as np
import polars as pl

from training.fitting import Shape, fit_network

SHAPE = Shape(networks=6, units=16, epochs=30, penalty=0.03)
NON_ENZYME_WEIGHT = 4  # they are a fifth of these structures, but about half of all proteins
EASY_SHARE = 0.08  # of the negatives that nothing speaks for


def fit_ranker(examples: pl.DataFrame, features: Sequence[str], fitted_on: Sequence[str]) -> str:
    """The JSON that `shipped_ranker` reads."""
    is_hard = pl.col("is_positive") | (pl.col("spacing_odds") > 1) | (pl.col("rmsd") < 0.8)
    # A family with a hundred structures counts for ten with one.
    cluster_size = pl.col("structure_id").n_unique().over("cluster_id")
    rows = examples.with_columns(share=pl.when(is_hard).then(1).otherwise(EASY_SHARE))
    rows = rows.with_columns(pl.col("weight") / cluster_size.sqrt() / pl.col("share"))
    boost = pl.when(label_class="no_ec").then(NON_ENZYME_WEIGHT).otherwise(1)
    rows = rows.with_columns(pl.col("weight") * boost)
    rows = rows.filter(np.random.default_rng(0).random(len(rows)) < rows["share"].to_numpy())
    content = fit_network(rows, features, SHAPE) | {"fitted_on": sorted(fitted_on)}
    return json.dumps(content, separators=(",", ":")) + "\n"
