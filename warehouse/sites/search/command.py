"""`search`: every match of one template in the stored structures; the paper's Table 1."""

import logging
from functools import partial

import polars as pl
import pyarrow as pa
import pyarrow.compute as pc

from warehouse.basics.errors import WarehouseError
from warehouse.sites.search.request import LEARNED_SCORES, Request
from warehouse.sites.search.targets import stored_targets

# What it can rank by, and whether higher is better.
RANKINGS = {"probability": True, "rmsd": False, "mds": True, "wmd": False, "dsds": True}
COLUMNS = (
    *("rank", "structure_id", "residues", "probability", "rmsd", "mds"),
    *("is_confident", "min_plddt", "family", "template_id"),
)

logger = logging.getLogger(__name__)


def search(request: Request, rank_by: str) -> pl.DataFrame:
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
    rows, failures = request.find(targets, partial(_likely, request.min_probability or 0))
    order = {name: RANKINGS[name] for name in (rank_by, "rmsd", "mds")} | {"candidate_id": False}
    rows = rows.sort(list(order), descending=list(order.values()))
    structures = rows["structure_id"].n_unique()
    logger.info("Matches: %d, in %d of %d structures.", len(rows), structures, len(targets))
    rows = rows.slice(0, request.top).with_columns(rank=pl.int_range(1, pl.len() + 1))
    return request.finish(targets, rows, COLUMNS, failures)


def _likely(floor: float, rows: pa.Table, _: pa.Table) -> pa.Table:
    return rows.filter(pc.greater_equal(rows["probability"], floor)) if floor else rows
