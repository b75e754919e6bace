"""Compare candidate feature sets, and score the one that each training set would choose."""

from collections.abc import Sequence

import numpy as np

from warehouse.basics.hashing import hash_values
from warehouse.build.step import Step
from warehouse.quaternary.methods.feature_sets import FeatureSet
from warehouse.quaternary.methods.folds import each_fold
from warehouse.quaternary.scales import Scales
from warehouse.quaternary.study.cases import DIMER_FOLDS, Case, Outcome, in_task
from warehouse.quaternary.study.cohorts import Cohort, read_cohorts
from warehouse.quaternary.study.evaluations import Record, evaluate, identify
from warehouse.quaternary.study.experiments import PaperExperiment
from warehouse.quaternary.study.studies import records_of, run_study, store_evaluations
from warehouse.quaternary.study.tables import QUATERNARY_EVALUATIONS, QUATERNARY_SCORES
from warehouse.store import Snapshot, Writer

_CHOSEN: Record = {"subset": "all", "model": "svm", "feature_set": "chosen", "lags": None}


def run_selection(
    writer: Writer, step: Step, candidates: Sequence[FeatureSet], scales: Scales, jobs: int | None
) -> str:
    longest, settings = max(entry.lags for entry in candidates), writer.settings.quaternary
    cohorts = [_long_enough(cohort, longest) for cohort in read_cohorts(writer.snapshot)]
    experiments, choices = [], {}
    for cohort in cohorts:
        own = [
            PaperExperiment(
                cohort, DIMER_FOLDS, "svm", entry, scales[entry.index_id], settings, None
            )
            for entry in candidates
        ]
        experiments += own
        records = [records_of(step, experiment) for experiment in own]
        for case in DIMER_FOLDS:
            ids = [each[case]["evaluation_id"] for each in records]
            description = _CHOSEN | {"settings": {"candidates": hash_values(ids)}}
            record = identify(step, cohort, case, description)
            choices[record["evaluation_id"]] = record, cohort, case, ids
    outcome = run_study(writer, step, cohorts, experiments, jobs, also_wanted=choices)

    rows = writer.snapshot.read(QUATERNARY_EVALUATIONS).to_pylist()
    stored = {row["evaluation_id"]: row for row in rows}
    chosen = [
        evaluate(record, _choose(writer.snapshot, cohort, case, [stored[key] for key in ids]))
        for key, (record, cohort, case, ids) in choices.items()
        if key not in stored
    ]
    store_evaluations(writer, chosen)
    return outcome


def _long_enough(cohort: Cohort, lags: int) -> Cohort:
    """The homo-oligomers that have features under every candidate."""
    is_usable = [len(each) > lags and set(each) != {"X"} for each in cohort.sequences]
    return cohort.where(in_task(cohort, "dimer") & is_usable)


def _choose(snapshot: Snapshot, cohort: Cohort, case: Case, candidates: list[Record]) -> Outcome:
    """Score each fold by the candidate with the best MCC within the other folds."""
    usable = [record for record in candidates if not record["problem"]]
    if not usable:
        return Outcome(case, cohort, candidates[0]["problem"])
    winners = [usable[place] for place in np.argmax([r["inner_mccs"] for r in usable], axis=0)]
    scores = np.empty(cohort.size)
    for winner, (_, test) in zip(winners, each_fold(cohort.folds[case.split_kind][0]), strict=True):
        rows = snapshot.read(QUATERNARY_SCORES, ["score"], keys=[winner["evaluation_id"]])
        scores[test] = rows["score"].to_numpy()[test]
    choices = [f"{winner['feature_set']} m={winner['lags']}" for winner in winners]
    return Outcome(case, cohort, values=scores[None], choices=choices)
