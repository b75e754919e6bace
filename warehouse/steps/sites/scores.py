"""The step `site_scores`: apply each template's current model to the candidates that lack it."""

from typing import NamedTuple

import polars as pl

from warehouse.compute.sites.models import MATCH_COLUMNS, learned_scores
from warehouse.sql import connect
from warehouse.steps.sites.labelled import read_candidates, read_models, read_templates
from warehouse.store import Snapshot, Writer
from warehouse.store.files import DataFile, write_file
from warehouse.store.tables.site_models import CANDIDATE_SCORES, SITE_MODELS
from warehouse.store.tables.sites import CANDIDATES, TEMPLATE_ATOMS, TEMPLATES
from warehouse.tasks import run_tasks

TASK_ROWS = 100_000

_CURRENT = "(select template_id, model_id from site_models where split_kind = 'all')"
_OUTDATED = f"""
    select distinct template_id from candidate_scores
    anti join {_CURRENT} using (template_id, model_id)
"""
# Counting is much cheaper than joining every candidate, and finds the few structures that need it.
_INCOMPLETE = f"""
    select structure_id, count(*) from candidates
    semi join {_CURRENT} using (template_id) group by all
    except
    select structure_id, count(*) from candidate_scores
    semi join {_CURRENT} using (template_id, model_id) group by all
"""
_UNSCORED = f"""
    select structure_id, candidate_id, template_id
    from (select structure_id, candidate_id, template_id from candidates)
    join {_CURRENT} using (template_id)
    anti join candidate_scores using (candidate_id, model_id)
    order by all
"""


class Task(NamedTuple):
    snapshot: Snapshot
    candidates: pl.DataFrame


def run(writer: Writer, jobs: int | None) -> str:
    with connect(writer.snapshot) as session:
        outdated = [template_id for (template_id,) in session.rows(_OUTDATED)]
        incomplete = [structure_id for structure_id, _ in session.rows(_INCOMPLETE)]
    with connect(writer.snapshot) as session:
        for table in (CANDIDATES, CANDIDATE_SCORES):
            session.restrict(table, incomplete)
        unscored = session.frame(_UNSCORED)
    writer.retire(CANDIDATE_SCORES, "template_id", outdated)
    inputs = writer.snapshot.only([CANDIDATES, TEMPLATES, TEMPLATE_ATOMS, SITE_MODELS])
    tasks = [Task(inputs, part) for part in unscored.iter_slices(TASK_ROWS)]
    for file in run_tasks(_score, tasks, description="Scoring candidates", jobs=jobs):
        writer.adopt(CANDIDATE_SCORES, file)
        writer.checkpoint()
    return f"scored {len(unscored):,} candidates"


def _score(task: Task) -> DataFile | None:
    ids = task.candidates["template_id"].unique().to_list()
    candidates = read_candidates(task.snapshot, task.candidates, ["structure_id", *MATCH_COLUMNS])
    rows = learned_scores(
        read_templates(task.snapshot, ids), read_models(task.snapshot, ids), candidates
    )
    return write_file(task.snapshot.root, CANDIDATE_SCORES, [rows])
