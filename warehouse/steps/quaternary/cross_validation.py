"""Cross-validate the SVM on each dataset and feature set whose training rows have changed."""

from collections import defaultdict

import numpy as np
import pyarrow as pa

from warehouse.hashing import hash_values
from warehouse.sql import connect
from warehouse.steps.quaternary.evaluations import (
    NEGATIVE,
    POSITIVE,
    Evaluation,
    wanted_evaluations,
)
from warehouse.store import Writer
from warehouse.store.tables.quaternary import QUATERNARY_EVALUATIONS, QUATERNARY_SCORES
from warehouse.tasks import run_tasks


def run(writer: Writer, jobs: int | None) -> str:
    with connect(writer.snapshot) as session:
        wanted = {e.id: e for e in wanted_evaluations(session, writer.settings.quaternary)}
    stored = set(writer.snapshot.read(QUATERNARY_EVALUATIONS)["evaluation_id"].to_pylist())
    # An id is a hash of all inputs, so a stored evaluation is either wanted as it is, or stale.
    for table in (QUATERNARY_EVALUATIONS, QUATERNARY_SCORES):
        writer.retire(table, "evaluation_id", stored - wanted.keys())
    missing = [wanted[key] for key in sorted(wanted.keys() - stored)]
    unusable = [e.record for e in missing if e.record["problem"]]
    writer.add(QUATERNARY_EVALUATIONS, QUATERNARY_EVALUATIONS.from_records(unusable))

    tasks = [(e, r) for e in missing if not e.record["problem"] for r in range(len(e.folds))]
    finished: dict[str, dict[int, pa.Table]] = defaultdict(dict)
    for key, repeat, scores in run_tasks(_score, tasks, description="Fitting SVMs", jobs=jobs):
        finished[key][repeat] = scores
        if len(finished[key]) == len(wanted[key].folds):
            parts = [part for _, part in sorted(finished.pop(key).items())]
            writer.add(QUATERNARY_SCORES, pa.concat_tables(parts))
            record = wanted[key].record
            writer.add(QUATERNARY_EVALUATIONS, QUATERNARY_EVALUATIONS.from_records([record]))
            writer.checkpoint()

    outcome = f"{len(missing) - len(unusable):,} of {len(wanted):,} evaluations run"
    problems = {e.record["dataset"]: p for e in wanted.values() if (p := e.record["problem"])}
    return "; ".join([outcome, *(f"{name} is not evaluable: {p}" for name, p in problems.items())])


def _score(task: tuple[Evaluation, int]) -> tuple[str, int, pa.Table]:
    """The rows of `quaternary_scores` for one repeat, counted here from 0."""
    from warehouse.compute.quaternary.svm import cross_validate  # slow to import

    evaluation, repeat = task
    folds = evaluation.folds[repeat]
    scores, probabilities = cross_validate(
        evaluation.features, evaluation.is_positive, folds, **evaluation.parameters
    )
    model_ids = {fold: hash_values(evaluation.id, repeat + 1, fold) for fold in set(folds.tolist())}
    columns = {
        "evaluation_id": pa.repeat(evaluation.id, len(folds)),
        "repeat": pa.repeat(repeat + 1, len(folds)),
        "accession": evaluation.accessions,
        "fold": folds,
        "model_id": [model_ids[fold] for fold in folds.tolist()],
        "state": np.where(evaluation.is_positive, POSITIVE, NEGATIVE),
        "predicted_state": np.where(scores > 0, POSITIVE, NEGATIVE),
        "score": scores,
        "probability": np.where(scores > 0, probabilities, 1 - probabilities),
    }
    return evaluation.id, repeat, pa.table(columns)
