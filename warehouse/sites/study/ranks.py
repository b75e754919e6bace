"""The step `site_ranks`: score every trial's test candidates, and rank the positives among them."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import polars as pl

from warehouse.build.tasks import run_tasks, split_by_size
from warehouse.sites.matching.templates import TEMPLATE_TABLES
from warehouse.sites.methods.models import (
    COMBINATIONS,
    MATCH_COLUMNS,
    SCORES,
    Matches,
    Models,
    combined_scores,
    raw_scores,
)
from warehouse.sites.methods.ranks import count_ranks
from warehouse.sites.study.baseline import Baseline
from warehouse.sites.study.labelled import (
    Splits,
    read_candidates,
    read_seen_structures,
    read_splits,
    read_templates,
    read_training_set,
)
from warehouse.sites.study.tables import SITE_MODELS, SITE_RANKS
from warehouse.sites.tables import CANDIDATES, SITE_PROBABILITIES
from warehouse.sql import connect
from warehouse.store import Snapshot, Writer

TASK_ROWS = 100_000
FILE_ROWS = 1_000_000
TEST_SETS = ("all", "unseen")
EXTRA_METHODS = ("ALIGNMENT", "recommended")
METHODS = {"single": (*SCORES, *EXTRA_METHODS), "multiple": (*COMBINATIONS, *EXTRA_METHODS)}

# Single-template scores are the Direct ones, which come first.
_COLUMNS = {
    "single": [*range(len(SCORES)), -2, -1],
    "multiple": [*range(len(COMBINATIONS)), -2, -1],
}
_UNITS = {"single": "template", "multiple": "structure"}
_LABELLED = """
    from site_training_set semi join site_models using (template_id)
    where is_positive = {} order by structure_id
"""

Key = tuple[str, str, int]  # test set, analysis, and index of the trial


class Tested(NamedTuple):
    """The candidates that one trial tests, and their scores by `METHODS["multiple"]`."""

    rows: np.ndarray
    scores: np.ndarray
    template: np.ndarray
    structure: np.ndarray
    is_unseen: np.ndarray


class Context(NamedTuple):
    snapshot: Snapshot
    splits: Splits
    template_ids: list[str]  # of those with a model


class Task(NamedTuple):
    context: Context
    negatives: pl.DataFrame
    baseline: Baseline  # of the negatives
    positives: list[Tested]  # by trial


def content(snapshot: Snapshot) -> list:
    """A model's id covers its template's labelled candidates and all of the splits."""
    queries = (
        "select model_id from site_models where trial = 0",
        "select template_id, family, source_structure_id, uniprot_accession from templates",
        "from structure_clusters",
    )
    with connect(snapshot) as session:
        rows = [session.rows(f"{query} order by all") for query in queries]
    alignments = snapshot.steps.get("site_alignments", {}).get("content")
    return [rows, alignments]


def run(writer: Writer, jobs: int | None) -> str:
    snapshot = writer.snapshot.only([CANDIDATES, SITE_PROBABILITIES, *TEMPLATE_TABLES])
    template_ids = snapshot.read(SITE_MODELS, ["template_id"])["template_id"].unique().to_pylist()
    writer.clear(SITE_RANKS)
    if not template_ids:
        return "no template is evaluable (see template_summary)"
    with connect(writer.snapshot) as session, session.frugal(snapshot.row_count(CANDIDATES)):
        splits = read_splits(session)
        is_unseen = ~pl.col("structure_id").is_in(read_seen_structures(session))
        positives, negatives = (
            read_training_set(session, splits, _LABELLED.format(label)).with_columns(
                is_unseen=is_unseen
            )
            for label in (True, False)
        )
        baseline = Baseline.read(session, splits)
    context = Context(snapshot, splits, template_ids)
    tested = list(_score_trials(context, positives, baseline.of(positives)))
    tasks = (
        Task(context, part, baseline.of(part), tested) for part in negatives.iter_slices(TASK_ROWS)
    )
    totals = {
        (test_set, analysis, index): np.zeros((len(trial.rows), len(methods), 3), np.int32)
        for test_set in TEST_SETS
        for analysis, methods in METHODS.items()
        for index, trial in enumerate(tested)
    }
    total = math.ceil(len(negatives) / TASK_ROWS)
    for counts in run_tasks(_count, tasks, description="Ranking", jobs=jobs, total=total):
        for key, (places, found) in counts.items():
            totals[key][places] += found
    evaluable: set[str] = set()
    for parts in split_by_size(_rank_rows(splits, positives, tested, totals), len, FILE_ROWS):
        ranks = pl.concat(parts)
        writer.add(SITE_RANKS, ranks.to_arrow())
        evaluable.update(ranks["template_id"].unique())
    return f"evaluated {len(evaluable):,} templates in {len(splits.trials):,} trials"


def _score_trials(context: Context, rows: pl.DataFrame, baseline: Baseline) -> Iterator[Tested]:
    snapshot, splits, template_ids = context
    templates = read_templates(snapshot, template_ids)
    matches = Matches.from_rows(read_candidates(snapshot, rows, MATCH_COLUMNS), templates)
    ranked = read_candidates(snapshot, rows, ["probability"], SITE_PROBABILITIES)
    probability = ranked["probability"].to_numpy()
    by_trial = pl.DataFrame(snapshot.read(SITE_MODELS)).partition_by(
        "split_kind", "trial", as_dict=True
    )
    structure, is_unseen = rows["structure"].to_numpy(), rows["is_unseen"].to_numpy()
    for (split_kind, trial), is_train in zip(splits.trials, splits.is_train, strict=True):
        fitted = by_trial.get((split_kind, trial))
        stored = SITE_MODELS.from_records([]) if fitted is None else fitted.to_arrow()
        models = Models.from_rows(stored, templates)
        is_tested = rows[f"is_{split_kind}_test"].to_numpy() & ~is_train[structure]
        tested = np.flatnonzero(is_tested & models.is_fitted[matches.template])
        template = matches.template[tested]
        scores = combined_scores(models, template, raw_scores(templates, models, matches, tested))
        identity = baseline.identities(len(rows), is_train)
        scores = np.column_stack([scores, identity[tested], probability[tested]])
        yield Tested(tested, scores, template, structure[tested], is_unseen[tested])


def _count(task: Task) -> dict[Key, tuple[np.ndarray, np.ndarray]]:
    """Which of a trial's positives have rivals among the task's negatives, and `count_ranks`."""
    counts = {}
    scored = _score_trials(task.context, task.negatives, task.baseline)
    for index, (positives, negatives) in enumerate(zip(task.positives, scored, strict=True)):
        unseen = Tested(*(column[negatives.is_unseen] for column in negatives))
        for test_set, rivals in zip(TEST_SETS, (negatives, unseen), strict=True):
            for analysis, unit in _UNITS.items():
                own, other = getattr(positives, unit), getattr(rivals, unit)
                places, columns = np.flatnonzero(np.isin(own, other)), _COLUMNS[analysis]
                scores = positives.scores[np.ix_(places, columns)]
                found = count_ranks(own[places], scores, other, rivals.scores[:, columns])
                counts[test_set, analysis, index] = places, found
    return counts


def _rank_rows(
    splits: Splits, positives: pl.DataFrame, tested: list[Tested], totals: dict[Key, np.ndarray]
) -> Iterator[pl.DataFrame]:
    """The rows of `site_ranks`, in the order of its key."""
    names = positives.select("candidate_id", "template_id", "structure_id")
    for (test_set, analysis, index), counts in sorted(totals.items()):
        trial = tested[index]
        is_kept = np.ones(counts.shape[:2], bool)
        is_kept[~trial.is_unseen, -1 if test_set == "all" else slice(None)] = False
        if test_set == "all":  # the ranker is never tested on what it was fitted on
            counts[:, -1] = totals["unseen", analysis, index][:, -1]
        positive, method = np.nonzero(is_kept & (counts[:, :, 2] > 0))
        above, tied, negatives = counts[positive, method].T
        rows = names[trial.rows[positive]].with_columns(
            test_set=pl.lit(test_set),
            analysis=pl.lit(analysis),
            split_kind=pl.lit(splits.trials[index][0]),
            trial=splits.trials[index][1],
            method=pl.Series(METHODS[analysis]).gather(method),
            negatives_above=above,
            negatives_tied=tied,
            negatives=negatives,
        )
        yield rows.sort("method", "candidate_id")
