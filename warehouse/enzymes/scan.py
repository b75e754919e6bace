"""`scan`: the likely catalytic sites of some structures; Table 2 of Kato & Nagano (2011)."""

import logging
import os
from collections.abc import Sequence
from functools import partial

import polars as pl
import pyarrow as pa
import pyarrow.compute as pc

from warehouse.sites.matching.ranking import ranked
from warehouse.sites.search.request import Request
from warehouse.sites.search.targets import find_targets
from warehouse.sites.tables import CONFIDENT_PLDDT, CONFIDENT_PROBABILITY

# Any column of `site_probabilities` or `templates` can be named here.
COLUMNS = (
    *("structure_id", "rank", "family", "enzyme_name", "ec", "residues", "probability", "rmsd"),
    *("is_confident", "min_plddt", "other_families", "template_id"),
)

logger = logging.getLogger(__name__)


def scan(request: Request, structures: Sequence[str | os.PathLike[str]]) -> pl.DataFrame:
    targets, unfound = find_targets(request.snapshot, structures, request.jobs)
    is_default = request.min_probability is None and request.top is None
    floor = CONFIDENT_PROBABILITY if is_default else request.min_probability or 0.0
    rows, failures = request.find(targets, partial(_sites, floor, request.top))
    rows = rows.with_columns(rank=pl.col("site_rank").cast(pl.Int64)).sort("structure_id", "rank")
    if doubtful := is_default and (~rows["is_confident"]).sum():
        message = "%d left out for a pLDDT under %d; --min-probability %g shows them"
        logger.warning(message, doubtful, CONFIDENT_PLDDT, floor)
        rows = rows.filter("is_confident")
    scanned = len(targets) - len(failures)
    if len(rows) == 0 and doubtful:
        logger.info("No confident site found.")
    elif len(rows) == 0 and scanned:
        logger.info("No site found%s.", f" with a probability of {floor:g} or more" * bool(floor))
    elif scanned > 1:
        logger.info(
            "Sites: %d, in %d of %d structures. Expected number of false hits: %.1f",
            len(rows),
            rows["structure_id"].n_unique(),
            scanned,
            (1 - rows["probability"]).sum(),
        )
    return request.finish(targets, rows, COLUMNS, [*unfound, *failures])


def _sites(floor: float, top: int | None, rows: pa.Table, templates: pa.Table) -> pa.Table:
    # A less probable match changes neither which ones lead their sites, nor their ranks.
    least = min(floor, CONFIDENT_PROBABILITY)
    rows = ranked(rows.filter(pc.greater_equal(rows["probability"], least)), templates)
    is_early = pc.less_equal(rows["site_rank"], min(top or len(rows), len(rows)))
    return rows.filter(pc.and_(is_early, pc.greater_equal(rows["probability"], floor)))
