"""The step `site_models`: fit each template's scores, on all labels and in every trial."""

from typing import NamedTuple

import numpy as np
import polars as pl

from warehouse.compute.sites.fitting import fit_template
from warehouse.compute.sites.models import MATCH_COLUMNS, Matches
from warehouse.hashing import hash_bytes
from warehouse.sql import connect
from warehouse.steps.sites import MODELS_STEP
from warehouse.steps.sites.labelled import (
    Splits,
    read_candidates,
    read_splits,
    read_templates,
    read_training_set,
)
from warehouse.store import Snapshot, Writer
from warehouse.store.files import DataFile, write_file
from warehouse.store.tables.site_models import SITE_MODELS
from warehouse.store.tables.sites import CANDIDATES, TEMPLATE_ATOMS, TEMPLATES
from warehouse.tasks import run_tasks, split_by_size

TASK_ROWS = 100_000
ROWS_PER_FIT = 1_000  # what a template costs however few rows it has

_SENT = ("candidate_id", "template_id", "structure_id", "structure", "is_positive")


class Task(NamedTuple):
    snapshot: Snapshot
    splits: Splits
    examples: list[tuple[pl.DataFrame, str]]  # each template's labelled rows, and their hash


def run(writer: Writer, jobs: int | None) -> str:
    snapshot = writer.snapshot
    with connect(snapshot) as session:
        splits = read_splits(session)
        rows = read_training_set(session, splits)
    everything = np.ones((1, len(splits.structure_ids)), bool)
    splits = splits._replace(
        trials=[("all", 0), *splits.trials], is_train=np.concatenate([everything, splits.is_train])
    )
    geometry = dict(pl.DataFrame(snapshot.read(TEMPLATES, ["template_id", "geometry_hash"])).rows())
    stored = dict(pl.DataFrame(snapshot.read(SITE_MODELS, ["template_id", "input_hash"])).rows())
    shared = hash_bytes(repr((splits[:2], MODELS_STEP.version)).encode(), splits.is_train)
    has_both = rows.filter(pl.col("is_positive").n_unique().over("template_id") == 2)
    current, stale = set(), []
    for (template_id,), examples in has_both.partition_by("template_id", as_dict=True).items():
        input_hash = hash_bytes(
            (shared + geometry[template_id] + examples["candidate_id"].str.join().item()).encode(),
            *(examples[name].to_numpy() for name in ("is_positive", "rmsd")),
        )
        if stored.get(template_id) == input_hash:
            current.add(template_id)
        else:
            stale.append((examples.select(_SENT), input_hash))

    writer.retire(SITE_MODELS, "template_id", stored.keys() - current)
    inputs = snapshot.only([CANDIDATES, TEMPLATES, TEMPLATE_ATOMS])
    stale.sort(key=lambda item: -len(item[0]))  # so that no large one is left to run alone
    parts = split_by_size(stale, lambda item: len(item[0]) + ROWS_PER_FIT, TASK_ROWS)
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


def _fit(task: Task) -> tuple[DataFile | None, int]:
    """The file of models, and the number of templates that have any."""
    wanted = pl.concat(examples for examples, _ in task.examples)
    templates = read_templates(task.snapshot, wanted["template_id"].unique().to_list())
    candidates = read_candidates(task.snapshot, wanted, MATCH_COLUMNS)
    rows, start = [], 0
    for examples, input_hash in task.examples:
        matches = Matches.from_rows(candidates.slice(start, len(examples)), templates)
        start += len(examples)
        is_positive, structure = (
            examples["is_positive"].to_numpy(),
            examples["structure"].to_numpy(),
        )
        for (split_kind, trial), is_train in zip(
            task.splits.trials, task.splits.is_train, strict=True
        ):
            positives = np.flatnonzero(is_train[structure] & is_positive)
            negatives = np.flatnonzero(is_train[structure] & ~is_positive)
            if len(positives) == 0 or len(negatives) < 2:
                continue
            if model := fit_template(templates, matches, positives, negatives, int(is_train.sum())):
                rows.append(
                    model
                    | {
                        "template_id": examples["template_id"][0],
                        "split_kind": split_kind,
                        "trial": trial,
                        "model_id": hash_bytes(f"{input_hash} {split_kind} {trial}".encode())[:12],
                        "positives": len(positives),
                        "negatives": len(negatives),
                        "input_hash": input_hash,
                        "version": MODELS_STEP.version,
                    }
                )
    rows.sort(key=lambda row: row["template_id"])
    file = write_file(task.snapshot.root, SITE_MODELS, [SITE_MODELS.from_records(rows)])
    return file, len({row["template_id"] for row in rows})
