"""The cross-validations that the labels call for, with their rows read from the views."""

import json
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from warehouse.compute.quaternary.feature_sets import FEATURE_SETS, FeatureSet
from warehouse.hashing import hash_bytes, hash_values
from warehouse.settings import QuaternarySettings
from warehouse.sql import Session
from warehouse.steps.quaternary import CROSS_VALIDATION_STEP

POSITIVE, NEGATIVE = "homodimer", "other homo-oligomer"
MIN_CLASS_SIZE = 10
MIN_TRAINING_CLASS_SIZE = 3  # one for each fold of the calibration

_TRAINING_ROWS = """
    with folds as (
        select accession, list(fold order by repeat) as folds
        from quaternary_splits
        where dataset = $dataset and split_kind = $split_kind
        group by accession
    )
    select accession, state, features, folds
    from quaternary_training_set
    join folds using (accession)
    where dataset = $dataset and task = $task and feature_set = $feature_set
    order by accession
"""


class Evaluation(NamedTuple):
    record: dict[str, Any]  # its row of `quaternary_evaluations`
    parameters: dict[str, float]
    accessions: list[str]
    features: np.ndarray  # (proteins, features)
    is_positive: np.ndarray
    folds: np.ndarray  # (repeats, proteins)

    @property
    def id(self) -> str:
        return self.record["evaluation_id"]


def wanted_evaluations(session: Session, settings: QuaternarySettings) -> Iterator[Evaluation]:
    session.materialize("quaternary_splits", "quaternary_training_set")
    for (dataset,) in session.rows("select distinct dataset from oligomer_labels order by 1"):
        for feature_set in FEATURE_SETS:
            yield _evaluation(session, dataset, feature_set, settings)


def _evaluation(
    session: Session, dataset: str, feature_set: FeatureSet, settings: QuaternarySettings
) -> Evaluation:
    names = {"dataset": dataset, "task": "dimer", "split_kind": "random"}
    names["feature_set"] = feature_set.name
    rows = session.arrow(_TRAINING_ROWS, names)
    accessions = rows["accession"].to_pylist()
    features = np.array(rows["features"].to_numpy().tolist(), np.float64)
    is_positive = rows["state"].to_numpy() == POSITIVE
    folds = np.array(rows["folds"].to_pylist(), np.int32).reshape(-1, settings.repeats).T.copy()
    parameters = {"gamma": feature_set.gamma, "cost": settings.cost}
    record: dict[str, Any] = {
        **names,
        "model": "svm",
        "protein_count": len(accessions),
        "problem": _why_not_evaluable(is_positive, folds),
        "input_hash": hash_bytes(hash_values(accessions).encode(), features, is_positive, folds),
        "settings": json.dumps(parameters),
        "version": CROSS_VALIDATION_STEP.version,
    }
    record["evaluation_id"] = hash_values(record)
    return Evaluation(record, parameters, accessions, features, is_positive, folds)


def _why_not_evaluable(is_positive: np.ndarray, folds: np.ndarray) -> str | None:
    positives, negatives = is_positive.sum(), (~is_positive).sum()
    if min(positives, negatives) < MIN_CLASS_SIZE:
        return (
            f"needs {MIN_CLASS_SIZE} homodimers and {MIN_CLASS_SIZE} other homo-oligomers with "
            f"usable sequences, and has {positives:,} and {negatives:,}"
        )
    for members in (*folds[:, is_positive], *folds[:, ~is_positive]):
        if len(members) - np.bincount(members).max() < MIN_TRAINING_CLASS_SIZE:
            return "nearly all of one class lies in one fold"
    return None
