"""Turn held-out predictions into the rows of an evaluation."""

import json
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from warehouse.basics.hashing import hash_values
from warehouse.basics.oligomers import state_name
from warehouse.build.step import Step
from warehouse.quaternary.methods.metrics import HeldOut, figures
from warehouse.quaternary.methods.pairs import where
from warehouse.quaternary.study.cases import Case, Outcome
from warehouse.quaternary.study.cohorts import Cohort

DIMER_STATES = ("other homo-oligomer", "homodimer")

_BAND_EDGES = (0.3, 0.5, 0.7)
_BANDS = np.array(["0-30%", "30-50%", "50-70%", "70-100%", "no homologue"])

Record = dict[str, Any]


class Evaluation(NamedTuple):
    record: Record  # its row of `quaternary_evaluations`
    scores: pa.Table | None
    figures: list[Record]


def identify(step: Step, cohort: Cohort, case: Case, description: Record) -> Record:
    """What is known of an evaluation before it is run, with the id that follows from that."""
    record = description | case._asdict()
    record |= {"study": step.name, "dataset": cohort.dataset, "input_hash": cohort.input_hash}
    record |= {"settings": json.dumps(description["settings"]), "version": step.version}
    return record | {"evaluation_id": hash_values(record)}


def evaluate(record: Record, outcome: Outcome) -> Evaluation:
    cohort, key = outcome.cohort, record["evaluation_id"]
    record = record | {"protein_count": cohort.size, "problem": outcome.problem}
    record |= {"inner_mccs": outcome.inner_mccs, "choices": outcome.choices}
    if outcome.problem:
        return Evaluation(record, None, [])
    is_binary, repeats = outcome.case.task == "dimer", len(outcome.values)
    folds = cohort.folds[outcome.case.split_kind][:repeats]
    held_out = _held_out(outcome)
    identities = np.concatenate([_nearest_identities(cohort, repeat) for repeat in folds])
    names = DIMER_STATES.__getitem__ if is_binary else state_name
    scores = {
        "evaluation_id": pa.repeat(key, folds.size),
        "repeat": held_out.repeat + 1,
        "accession": np.tile(cohort.accessions, repeats),
        "fold": folds.ravel(),
        "model_id": _named(
            folds.ravel() * repeats + held_out.repeat, lambda n: hash_values(key, n)
        ),
        "state": _named(held_out.state, names),
        "predicted_state": _named(held_out.predicted, names),
        "score": outcome.values.ravel() if is_binary else pa.nulls(folds.size, pa.float64()),
        "probability": pa.array(held_out.probability, from_pandas=True),
        "nearest_identity": pa.array(identities.astype(np.float32), from_pandas=True),
    }
    bands = np.where(np.isnan(identities), -1, np.digitize(identities, _BAND_EDGES))
    kinds, evidence = np.unique(cohort.evidence, return_inverse=True)
    breakdowns = {
        "all": (np.array(["all"]), np.zeros(folds.size, int)),
        "identity": (_BANDS, bands),
        "evidence": (kinds, np.tile(evidence, repeats)),
    }
    rows = [
        {"evaluation_id": key, "breakdown": breakdown, "stratum": str(strata[code])}
        | figures(held_out.take(codes == code), is_binary, with_intervals=breakdown == "all")
        for breakdown, (strata, codes) in breakdowns.items()
        for code in np.unique(codes)
    ]
    return Evaluation(record, pa.table(scores), rows)


def _held_out(outcome: Outcome) -> HeldOut:
    cohort, values = outcome.cohort, outcome.values
    states, predicted, probabilities = cohort.subunits, values, outcome.probabilities
    if probabilities is None:
        probabilities = np.full(values.shape, np.nan)
    if outcome.case.task == "dimer":
        states, predicted = cohort.subunits == 2, values > 0
        probabilities = np.where(predicted, probabilities, 1 - probabilities)
    return HeldOut(
        np.repeat(np.arange(len(values)), cohort.size),
        np.tile(cohort.clusters, len(values)),
        np.tile(states.astype(int), len(values)),
        predicted.astype(int).ravel(),
        probabilities.ravel(),
    )


def _nearest_identities(cohort: Cohort, folds: np.ndarray) -> np.ndarray:
    hits = cohort.hits
    return where(hits, folds[hits.query] != folds[hits.target]).nearest(cohort.size)[1]


def _named(numbers: np.ndarray, name: Callable[[int], str]) -> pa.Array:
    distinct, places = np.unique(numbers, return_inverse=True)
    return pa.array([name(number) for number in distinct.tolist()]).take(places)
