"""`search`: every match of one template in the stored structures; the paper's Table 1."""

import logging
from functools import partial

import polars as pl
import pyarrow as pa
import pyarrow.compute as pc

from warehouse.basics.errors import WarehouseError
from warehouse.build.tasks import run_tasks
from warehouse.sites.matching.pipeline import read_batch
from warehouse.sites.search.matches import Task, scored_matches, search_tasks
from warehouse.sites.search.request import LEARNED_SCORES, Request
from warehouse.sites.search.targets import Target, stored_targets
from warehouse.sites.tables import SITE_PROBABILITIES

# What it can rank by, and whether higher is better.
RANKINGS = {"probability": True, "rmsd": False, "mds": True, "wmd": False, "dsds": True}
COLUMNS = (
    *("rank", "structure_id", "residues", "probability", "rmsd", "mds"),
    *("is_confident", "min_plddt", "family", "template_id"),
)

logger = logging.getLogger(__name__)


def search(request: Request, rank_by: str) -> pl.DataFrame:
    request.check()
    if rank_by not in RANKINGS:
        raise WarehouseError(f"cannot rank by {rank_by}; choose from {', '.join(RANKINGS)}")
    if rank_by in LEARNED_SCORES and not request.templates.models:
        raise WarehouseError(
            f"{rank_by} is learned: it needs a stored template with labelled positives and "
            "negatives, and `warehouse build sites`"
        )
    targets = stored_targets(request.snapshot)
    if not targets:
        raise WarehouseError("there are no structures to search; run `warehouse ingest structures`")
    rows, failures = find_matches(request, targets)
    order = {name: RANKINGS[name] for name in (rank_by, "rmsd", "mds")} | {"candidate_id": False}
    rows = rows.sort(list(order), descending=list(order.values()))
    structures = rows["structure_id"].n_unique()
    logger.info("Matches: %d, in %d of %d structures.", len(rows), structures, len(targets))
    rows = rows.slice(0, request.top).with_columns(rank=pl.int_range(1, pl.len() + 1))
    return request.finish(targets, rows, COLUMNS, failures)


def find_matches(
    request: Request, targets: list[Target]
) -> tuple[pl.DataFrame, list[WarehouseError]]:
    """With the columns of their template; and what failed."""
    tasks = list(search_tasks(request.snapshot, targets, request.templates, request.settings))
    work = partial(_likely, request.min_probability or 0)
    results = list(run_tasks(work, tasks, description="Searching", jobs=request.jobs))
    parts = [rows for rows, _ in results if rows] or [SITE_PROBABILITIES.from_records([])]
    rows = pl.DataFrame(pa.concat_tables(parts)).drop("family", strict=False)
    rows = rows.cast({pl.Categorical: pl.String}).with_columns(rmsd=pl.col("umd").sqrt())
    failures = sorted((failure for _, failed in results for failure in failed), key=str)
    return rows.join(pl.DataFrame(request.templates.rows), on="template_id"), failures


def _likely(floor: float, task: Task) -> tuple[pa.Table | None, list[WarehouseError]]:
    failures: list[WarehouseError] = []
    batch = read_batch(
        task.snapshot, [target.structure_id for target in task.targets], task.settings
    )
    rows = scored_matches(task, batch, failures)
    return rows.filter(pc.field("probability") >= floor) if rows and floor else rows, failures
