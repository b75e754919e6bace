"""The step `site_scores`: apply each template's current model to the candidates that lack it."""

from collections.abc import Iterator
from typing import NamedTuple

import polars as pl
import pyarrow as pa
import pyarrow.compute as pc

from warehouse.compute.sites.models import MATCH_COLUMNS, learned_scores
from warehouse.sql import connect
from warehouse.steps.sites import SCORES_STEP
from warehouse.steps.sites.labelled import read_templates
from warehouse.steps.sites.stored_models import read_models
from warehouse.store import Snapshot, Writer
from warehouse.store.files import DataFile, write_file
from warehouse.store.tables.site_models import CANDIDATE_SCORES, MATCH_TABLES
from warehouse.store.tables.sites import CANDIDATES, SEARCHES, TEMPLATE_ATOMS, TEMPLATES
from warehouse.tasks import run_tasks, split_by_size

TASK_STRUCTURES = 500
ROWS_AT_A_TIME = 60_000

_OUTDATED = """
    select distinct template_id from candidate_scores
    anti join (from site_models where split_kind = 'all') using (template_id, model_id)
"""


class Task(NamedTuple):
    templates: Snapshot
    models: pa.Table
    matches: Snapshot
    structure_ids: list[str]


def run(writer: Writer, jobs: int | None) -> str:
    snapshot = writer.snapshot
    searches = pl.DataFrame(snapshot.read(SEARCHES, ["structure_id", "snapshots"]))
    if (last := SCORES_STEP.last_run(snapshot, writer.settings, changed=CANDIDATES)) is not None:
        searches = searches.filter(pl.col("snapshots").list.last() > last)
    else:
        with connect(snapshot) as session:
            writer.retire(
                CANDIDATE_SCORES, "template_id", [row[0] for row in session.rows(_OUTDATED)]
            )
    models, templates = read_models(snapshot, None), snapshot.only([TEMPLATES, TEMPLATE_ATOMS])
    ids = searches["structure_id"].sort().to_list() if models.num_rows else []
    parts = [ids[start : start + TASK_STRUCTURES] for start in range(0, len(ids), TASK_STRUCTURES)]
    tasks = [Task(templates, models, snapshot.narrowed(MATCH_TABLES, part), part) for part in parts]
    scored = 0
    for file in run_tasks(_score, tasks, description="Scoring candidates", jobs=jobs):
        writer.adopt(CANDIDATE_SCORES, file)
        writer.checkpoint()
        scored += file.rows if file else 0
    return f"scored {scored:,} candidates"


def _score(task: Task) -> DataFile | None:
    return write_file(task.matches.root, CANDIDATE_SCORES, _new_scores(task))


def _new_scores(task: Task) -> Iterator[pa.Table]:
    templates = read_templates(task.templates, task.models["template_id"].to_pylist())
    stored = task.matches.read(
        CANDIDATE_SCORES, ["candidate_id", "model_id"], keys=task.structure_ids
    )
    is_current = pc.is_in(stored["model_id"], task.models["model_id"].combine_chunks())
    done = stored["candidate_id"].filter(is_current).combine_chunks()
    columns = ["structure_id", "candidate_id", *MATCH_COLUMNS]
    parts = task.matches.read_parts(CANDIDATES, columns, keys=task.structure_ids)
    for group in split_by_size(parts, len, ROWS_AT_A_TIME):
        rows = pa.concat_tables(group)
        rows = rows.filter(pc.invert(pc.is_in(rows["candidate_id"], done))) if len(done) else rows
        yield learned_scores(templates, task.models, rows)
