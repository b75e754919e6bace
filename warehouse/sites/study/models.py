"""The step `site_models`: fit each template's scores, on all labels and in every trial."""

import logging
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import polars as pl

from warehouse.basics.hashing import hash_bytes
from warehouse.build.tasks import run_tasks, split_by_size
from warehouse.compute.search import TemplateSet
from warehouse.ingest.tables.sites import TEMPLATE_ATOMS, TEMPLATES
from warehouse.sites.methods.fitting import fit_template
from warehouse.sites.methods.models import MATCH_COLUMNS, Matches
from warehouse.sites.steps import MODELS_STEP, SCORES_STEP
from warehouse.sites.study.labelled import (
    Splits,
    read_candidates,
    read_splits,
    read_templates,
    read_training_set,
)
from warehouse.sites.study.tables import SITE_MODELS
from warehouse.sites.tables import CANDIDATES
from warehouse.sql import connect
from warehouse.store import DataFile, Snapshot, Writer, write_file

TASK_ROWS = 100_000
ROWS_PER_FIT = 1_000  # what a template costs however few rows it has
MAX_DALI_SCORES = 36_000_000  # of one template's negatives, which keeps a worker under 2 GB

_SENT = ("candidate_id", "template_id", "structure_id", "structure", "is_positive")

logger = logging.getLogger(__name__)


class Examples(NamedTuple):
    """One template's labelled candidates."""

    rows: pl.DataFrame
    negative_share: float  # of its negatives that are among them
    input_hash: str


class Task(NamedTuple):
    snapshot: Snapshot
    splits: Splits
    examples: list[Examples]


def run(writer: Writer, jobs: int | None) -> str:
    snapshot = writer.snapshot
    with connect(snapshot) as session, session.frugal(snapshot.row_count(CANDIDATES)):
        splits = read_splits(session)
        rows = read_training_set(session, splits)
    everything = np.ones((1, len(splits.structure_ids)), bool)
    splits = splits._replace(
        trials=[("all", 0), *splits.trials], is_train=np.concatenate([everything, splits.is_train])
    )
    templates = pl.DataFrame(snapshot.read(TEMPLATES))
    geometry = dict(templates.select("template_id", "geometry_hash").rows())
    atom_counts = dict(templates.select("template_id", "atom_count").rows())
    stored = dict(pl.DataFrame(snapshot.read(SITE_MODELS, ["template_id", "input_hash"])).rows())
    shared = hash_bytes(repr((splits[:2], MODELS_STEP.version)).encode(), splits.is_train)
    current, stale = set(), []
    for template_id, examples in _with_both_labels(rows):
        input_hash = hash_bytes(
            (shared + geometry[template_id] + examples["candidate_id"].str.join().item()).encode(),
            *(examples[name].to_numpy() for name in ("is_positive", "rmsd")),
        )
        if stored.get(template_id) == input_hash:
            current.add(template_id)
        else:
            stale.append(
                _within_memory(examples.select(_SENT), atom_counts[template_id], input_hash)
            )

    writer.retire(SITE_MODELS, "template_id", stored.keys() - current)
    if stale or stored.keys() - current:  # even if the table is again as that step last saw it
        writer.mark_unfinished(SCORES_STEP.name)
    inputs = snapshot.only([CANDIDATES, TEMPLATES, TEMPLATE_ATOMS])
    stale.sort(key=lambda item: -len(item.rows))  # so that no large one is left to run alone
    parts = split_by_size(stale, lambda item: len(item.rows) + ROWS_PER_FIT, TASK_ROWS)
    tasks = [Task(inputs, splits, examples) for examples in parts]
    fitted = 0
    for file, count in run_tasks(_fit, tasks, description="Fitting templates", jobs=jobs):
        writer.adopt(SITE_MODELS, file)
        writer.checkpoint()
        fitted += count
    without = len(geometry) - len(current) - fitted
    return f"fitted {fitted:,} of {len(geometry):,} templates" + (
        f"; {without:,} lack positives or negatives (see template_summary)" if without else ""
    )


def _with_both_labels(rows: pl.DataFrame) -> Iterator[tuple[str, pl.DataFrame]]:
    """Each template's rows, which are adjacent, if they have positives and negatives."""
    start = 0
    for count, template_id in rows["template_id"].rle().struct.unnest().iter_rows():
        examples, start = rows.slice(start, count), start + count
        if examples["is_positive"].n_unique() == 2:
            yield template_id, examples


def _within_memory(rows: pl.DataFrame, atoms: int, input_hash: str) -> Examples:
    """Rows come in the order of their ids, which are hashes, so the first are a fair sample."""
    negatives = len(rows.filter(is_positive=False))
    limit = MAX_DALI_SCORES // (atoms * (atoms - 1) // 2)
    if negatives <= limit:
        return Examples(rows, 1.0, input_hash)
    logger.warning(
        "%s is fitted on a sample of %d of its %d negatives",
        rows["template_id"][0],
        limit,
        negatives,
    )
    is_kept = pl.col("is_positive") | ((~pl.col("is_positive")).cum_sum() <= limit)
    return Examples(rows.filter(is_kept), limit / negatives, input_hash)


def _fit(task: Task) -> tuple[DataFile | None, int]:
    """The file of models, and the number of templates that have any."""
    wanted = pl.concat(examples.rows for examples in task.examples)
    templates = read_templates(task.snapshot, wanted["template_id"].unique().to_list())
    candidates = read_candidates(task.snapshot, wanted, MATCH_COLUMNS)
    rows: list[dict] = []
    for examples in task.examples:
        matches = Matches.from_rows(candidates.slice(0, len(examples.rows)), templates)
        candidates = candidates.slice(len(examples.rows))
        rows += _fit_trials(templates, matches, examples, task.splits)
    rows.sort(key=lambda row: row["template_id"])
    file = write_file(task.snapshot.storage, SITE_MODELS, [SITE_MODELS.from_records(rows)])
    return file, len({row["template_id"] for row in rows})


def _fit_trials(
    templates: TemplateSet, matches: Matches, examples: Examples, splits: Splits
) -> Iterator[dict]:
    is_positive, structure = (
        examples.rows[name].to_numpy() for name in ("is_positive", "structure")
    )
    for (split_kind, trial), is_train in zip(splits.trials, splits.is_train, strict=True):
        positives = np.flatnonzero(is_train[structure] & is_positive)
        negatives = np.flatnonzero(is_train[structure] & ~is_positive)
        if len(positives) == 0 or len(negatives) < 2:
            continue
        sizes = int(is_train.sum()), examples.negative_share
        if model := fit_template(templates, matches, positives, negatives, *sizes):
            yield model | {
                "template_id": examples.rows["template_id"][0],
                "split_kind": split_kind,
                "trial": trial,
                "model_id": hash_bytes(f"{examples.input_hash} {split_kind} {trial}".encode())[:12],
                "positives": len(positives),
                "negatives": len(negatives),
                "input_hash": examples.input_hash,
                "version": MODELS_STEP.version,
            }
