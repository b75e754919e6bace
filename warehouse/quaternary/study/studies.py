"""What every study does: drop the stale evaluations, run the missing ones, and store them."""

import time
from collections.abc import Collection, Iterable, Sequence

import pyarrow as pa

from warehouse.build.step import Step
from warehouse.build.tasks import run_tasks
from warehouse.quaternary.study.cases import Case
from warehouse.quaternary.study.cohorts import Cohort
from warehouse.quaternary.study.evaluations import Evaluation, Record, evaluate, identify
from warehouse.quaternary.study.experiments import Experiment
from warehouse.quaternary.study.tables import (
    QUATERNARY_EVALUATIONS,
    QUATERNARY_FIGURES,
    QUATERNARY_SCORES,
)
from warehouse.store import Writer

SECONDS_PER_FILE = 15.0

_Task = tuple[Experiment, dict[Case, Record]]


def run_study(
    writer: Writer,
    step: Step,
    cohorts: Sequence[Cohort],
    experiments: Iterable[Experiment],
    jobs: int | None,
    *,
    also_wanted: Collection[str] = (),
) -> str:
    """Bring `step`'s evaluations up to date, and commit. `also_wanted` are ids to leave alone."""
    tasks = [(experiment, records_of(step, experiment)) for experiment in experiments]
    wanted = {record["evaluation_id"] for _, records in tasks for record in records.values()}
    stored = _retire_stale(writer, step, cohorts, wanted.union(also_wanted))
    missing = [
        (experiment, records)
        for experiment, records in tasks
        if any(record["evaluation_id"] not in stored for record in records.values())
    ]
    finished: list[Evaluation] = []
    stored_at = time.monotonic()
    for evaluations in run_tasks(_run, missing, description=f"Running {step.name}", jobs=jobs):
        finished += [each for each in evaluations if each.record["evaluation_id"] not in stored]
        if time.monotonic() - stored_at >= SECONDS_PER_FILE:
            store_evaluations(writer, finished)
            writer.checkpoint()
            finished, stored_at = [], time.monotonic()
    store_evaluations(writer, finished)
    writer.commit()
    done = f"{len(wanted - stored):,} of {len(wanted):,} evaluations run"
    return "; ".join([done, *_unusable_datasets(writer, step)])


def records_of(step: Step, experiment: Experiment) -> dict[Case, Record]:
    description = experiment.description()
    return {case: identify(step, experiment.cohort, case, description) for case in experiment.cases}


def store_evaluations(writer: Writer, evaluations: list[Evaluation]) -> None:
    evaluations = sorted(evaluations, key=lambda each: each.record["evaluation_id"])
    records = [each.record for each in evaluations]
    writer.add(QUATERNARY_EVALUATIONS, QUATERNARY_EVALUATIONS.from_records(records))
    figures = [row for each in evaluations for row in each.figures]
    writer.add(QUATERNARY_FIGURES, QUATERNARY_FIGURES.from_records(figures))
    if scores := [each.scores for each in evaluations if each.scores is not None]:
        writer.add(QUATERNARY_SCORES, pa.concat_tables(scores))


def _retire_stale(
    writer: Writer, step: Step, cohorts: Sequence[Cohort], wanted: set[str]
) -> set[str]:
    """Drop this study's unwanted evaluations, and any study's of a changed dataset.

    An id is a hash of all inputs, so a stored evaluation is either wanted as it is, or stale.
    Returns the ids that stay.
    """
    current = {(cohort.dataset, cohort.input_hash) for cohort in cohorts}
    columns = ["evaluation_id", "study", "dataset", "input_hash"]
    rows = writer.snapshot.read(QUATERNARY_EVALUATIONS, columns).to_pylist()
    stale = {
        row["evaluation_id"]
        for row in rows
        if (row["dataset"], row["input_hash"]) not in current
        or (row["study"] == step.name and row["evaluation_id"] not in wanted)
    }
    for study in {row["study"] for row in rows if row["evaluation_id"] in stale}:
        writer.mark_unfinished(study)
    writer.retire_with_dependents(QUATERNARY_EVALUATIONS, stale)
    return {row["evaluation_id"] for row in rows} - stale


def _run(task: _Task) -> list[Evaluation]:
    experiment, records = task
    return [evaluate(records[outcome.case], outcome) for outcome in experiment.run()]


def _unusable_datasets(writer: Writer, step: Step) -> list[str]:
    problems: dict[str, list[str | None]] = {}
    rows = writer.snapshot.read(QUATERNARY_EVALUATIONS, ["study", "dataset", "task", "problem"])
    for row in sorted(rows.to_pylist(), key=lambda row: tuple(map(str, row.values()))):
        if row["study"] == step.name:
            problems.setdefault(row["dataset"], []).append(row["problem"])
    return [
        f"{dataset} is not evaluable: {each[0]}"
        if all(each)
        else f"{sum(map(bool, each)):,} on {dataset} could not be (see the column problem)"
        for dataset, each in problems.items()
        if any(each)
    ]
