"""The step `site_ranks`: score every trial's test candidates, and rank the positives among them."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import polars as pl
import pyarrow as pa

from warehouse.compute.sites.models import (
    COMBINATIONS,
    MATCH_COLUMNS,
    SCORES,
    Matches,
    Models,
    combined_scores,
    raw_scores,
)
from warehouse.compute.sites.ranker import shipped_ranker
from warehouse.compute.sites.ranks import count_ranks
from warehouse.sql import Session, connect
from warehouse.steps.sites.labelled import (
    Splits,
    read_candidates,
    read_seen_structures,
    read_splits,
    read_templates,
    read_training_set,
)
from warehouse.store import Snapshot, Writer
from warehouse.store.tables.site_models import SITE_MODELS, SITE_RANKS
from warehouse.store.tables.sites import CANDIDATES, TEMPLATE_ATOMS, TEMPLATES
from warehouse.tasks import run_tasks

TASK_ROWS = 100_000
EXTRA_METHODS = ("ALIGNMENT", "recommended")
METHODS = {"single": (*SCORES, *EXTRA_METHODS), "multiple": (*COMBINATIONS, *EXTRA_METHODS)}

# Single-template scores are the Direct ones, which come first.
_COLUMNS = {
    "single": [*range(len(SCORES)), -2, -1],
    "multiple": [*range(len(COMBINATIONS)), -2, -1],
}
_UNITS = {"single": "template", "multiple": "structure"}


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
    alignments: pl.DataFrame


class Task(NamedTuple):
    context: Context
    negatives: pl.DataFrame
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
    return [rows, snapshot.steps["site_alignments"]["content"], shipped_ranker().model_id]


def run(writer: Writer, jobs: int | None) -> str:
    snapshot = writer.snapshot.only([CANDIDATES, TEMPLATES, TEMPLATE_ATOMS, SITE_MODELS])
    template_ids = snapshot.read(SITE_MODELS, ["template_id"])["template_id"].unique().to_pylist()
    writer.clear(SITE_RANKS)
    if not template_ids:
        return "no template is evaluable (see template_summary)"
    with connect(writer.snapshot) as session:
        splits = read_splits(session)
        rows = read_training_set(session, splits).filter(pl.col("template_id").is_in(template_ids))
        seen = read_seen_structures(session)
        context = Context(snapshot, splits, template_ids, _read_alignments(session, splits))
    rows = rows.with_columns(is_unseen=~pl.col("structure_id").is_in(seen)).sort("structure_id")
    positives = rows.filter("is_positive")
    tested = list(_score_trials(context, positives))
    tasks = [
        Task(context, part, tested)
        for part in rows.filter(is_positive=False).iter_slices(TASK_ROWS)
    ]
    totals: dict[tuple, np.ndarray] = {}
    for counts in run_tasks(_count, tasks, description="Ranking", jobs=jobs):
        totals = {key: totals.get(key, 0) + value for key, value in counts.items()}
    ranks = _rank_rows(splits, positives, tested, totals)
    writer.add(SITE_RANKS, ranks)
    evaluable = len(ranks["template_id"].unique())
    return f"evaluated {evaluable:,} templates in {len(splits.trials):,} trials"


def _read_alignments(session: Session, splits: Splits) -> pl.DataFrame:
    """`source` indexes the splits. A template's own site is known on whichever side it falls."""
    rows = session.frame(
        """
        select candidate_id, aligned.source_structure_id, identity,
            aligned.source_structure_id is not distinct from templates.source_structure_id as is_own
        from candidate_alignments as aligned
        join (select candidate_id, template_id from candidates) using (candidate_id)
        join templates using (template_id)
        """
    )
    source = pl.col("source_structure_id").cast(pl.Enum(splits.structure_ids)).to_physical()
    return rows.select("candidate_id", "identity", "is_own", source=source)


def _score_trials(context: Context, rows: pl.DataFrame) -> Iterator[Tested]:
    snapshot, splits, template_ids, alignments = context
    templates = read_templates(snapshot, template_ids)
    candidates = read_candidates(snapshot, rows, [*MATCH_COLUMNS, "probability"])
    matches, probability = (
        Matches.from_rows(candidates, templates),
        candidates["probability"].to_numpy(),
    )
    by_trial = pl.DataFrame(snapshot.read(SITE_MODELS)).partition_by(
        "split_kind", "trial", as_dict=True
    )
    structure, is_unseen = rows["structure"].to_numpy(), rows["is_unseen"].to_numpy()
    aligned = alignments.join(rows.select("candidate_id").with_row_index("row"), on="candidate_id")
    for (split_kind, trial), is_train in zip(splits.trials, splits.is_train, strict=True):
        fitted = by_trial.get((split_kind, trial))
        stored = SITE_MODELS.from_records([]) if fitted is None else fitted.to_arrow()
        models = Models.from_rows(stored, templates)
        is_tested = rows[f"is_{split_kind}_test"].to_numpy() & ~is_train[structure]
        tested = np.flatnonzero(is_tested & models.is_fitted[matches.template])
        template = matches.template[tested]
        scores = combined_scores(models, template, raw_scores(templates, models, matches, tested))
        known = aligned.filter(pl.col("is_own") | pl.Series(is_train[aligned["source"].to_numpy()]))
        identity = np.zeros(len(rows))
        np.maximum.at(identity, known["row"].to_numpy(), known["identity"].to_numpy())
        scores = np.column_stack([scores, identity[tested], probability[tested]])
        yield Tested(tested, scores, template, structure[tested], is_unseen[tested])


def _count(task: Task) -> dict[tuple, np.ndarray]:
    """`count_ranks` of each trial's positives, by (trial's index, test set, analysis)."""
    counts = {}
    trials = zip(task.positives, _score_trials(task.context, task.negatives), strict=True)
    for index, (positives, negatives) in enumerate(trials):
        unseen = Tested(*(column[negatives.is_unseen] for column in negatives))
        for test_set, rivals in (("all", negatives), ("unseen", unseen)):
            for analysis, unit in _UNITS.items():
                found = count_ranks(
                    getattr(positives, unit), positives.scores, getattr(rivals, unit), rivals.scores
                )
                counts[index, test_set, analysis] = found[:, _COLUMNS[analysis]]
    return counts


def _rank_rows(
    splits: Splits, positives: pl.DataFrame, tested: list[Tested], totals: dict[tuple, np.ndarray]
) -> pa.Table:
    parts = []
    for (index, test_set, analysis), counts in sorted(totals.items()):
        methods, trial = METHODS[analysis], tested[index]
        is_kept = np.ones(counts.shape[:2], bool)
        is_kept[~trial.is_unseen, -1 if test_set == "all" else slice(None)] = False
        if test_set == "all":  # the ranker is never tested on what it was fitted on
            counts[:, -1] = totals[index, "unseen", analysis][:, -1]
        positive, method = np.nonzero(is_kept & (counts[:, :, 2] > 0))
        above, tied, negatives = counts[positive, method].T
        parts.append(
            positives.select("candidate_id", "template_id", "structure_id")[
                trial.rows[positive]
            ].with_columns(
                test_set=pl.lit(test_set),
                analysis=pl.lit(analysis),
                split_kind=pl.lit(splits.trials[index][0]),
                trial=splits.trials[index][1],
                method=pl.Series(methods).gather(method),
                negatives_above=above,
                negatives_tied=tied,
                negatives=negatives,
            )
        )
    return pl.concat(parts).sort(SITE_RANKS.key).to_arrow()
