"""`scan` and `search`: the paper's Tables 2 and 1."""

import logging
import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from warehouse.errors import BatchError, WarehouseError
from warehouse.query.matches import find_matches
from warehouse.query.selection import Selection
from warehouse.query.targets import Target, find_targets, stored_targets
from warehouse.query.templates import Templates
from warehouse.settings import SearchSettings
from warehouse.store import Snapshot

CONFIDENT = 0.5
# What `search` can rank by, and whether higher is better.
RANKINGS = {"probability": True, "rmsd": False, "mds": True, "wmd": False, "dsds": True}

_LEARNED = ("wmd", "dsds", "dsds_probability", "wmd_pints")
_SCAN_COLUMNS = (
    *("structure_id", "rank", "family", "enzyme_name", "ec", "residues", "probability", "rmsd"),
    *("is_confident", "min_plddt", "other_families", "template_id"),
)
_SEARCH_COLUMNS = (
    *("rank", "structure_id", "residues", "probability", "rmsd", "mds"),
    *("is_confident", "min_plddt", "family", "template_id"),
)

logger = logging.getLogger(__name__)


class Request(NamedTuple):
    """What both commands take."""

    snapshot: Snapshot
    settings: SearchSettings
    templates: Templates
    top: int | None
    min_probability: float | None
    superposed: Path | None  # a folder to write the matches to, for molecular viewers
    report: Path | None  # an HTML file to write them to
    jobs: int | None


def scan(request: Request, structures: Sequence[str | os.PathLike[str]]) -> pa.Table:
    targets, unfound = find_targets(request.snapshot, structures, request.jobs)
    is_default = request.min_probability is None and request.top is None
    floor = CONFIDENT if is_default else request.min_probability or 0.0
    rows, failures = _find(request, targets, Selection("predicted_sites", floor, request.top))
    rows = rows.sort_by([("structure_id", "ascending"), ("rank", "ascending")])
    doubtful = is_default and rows["is_confident"].combine_chunks().false_count
    if doubtful:
        logger.warning(
            "%d left out for a pLDDT under 70; --min-probability 0.5 shows them",
            doubtful,
        )
        rows = rows.filter(rows["is_confident"])
    scanned = len(targets) - len(failures)
    if len(rows) == 0 and doubtful:
        logger.info("No confident site found.")
    elif len(rows) == 0 and scanned:
        logger.info("No site found%s.", f" with a probability of {floor:g} or more" * bool(floor))
    elif scanned > 1:
        logger.info(
            "Sites: %d, in %d of %d structures. Expected number of false hits: %.1f",
            len(rows),
            len(rows["structure_id"].unique()),
            scanned,
            len(rows) - pc.sum(rows["probability"]).as_py(),
        )
    return _finish(request, targets, rows, _SCAN_COLUMNS, [*unfound, *failures])


def search(request: Request, rank_by: str) -> pa.Table:
    if rank_by not in RANKINGS:
        raise WarehouseError(f"cannot rank by {rank_by}; choose from {', '.join(RANKINGS)}")
    if rank_by in _LEARNED and request.templates.models.num_rows == 0:
        raise WarehouseError(
            f"{rank_by} is learned: it needs a stored template with labelled positives and "
            "negatives, and `warehouse build sites`"
        )
    targets = stored_targets(request.snapshot)
    if not targets:
        raise WarehouseError("there are no structures to search; run `warehouse ingest structures`")
    rows, failures = _find(
        request, targets, Selection("site_predictions", request.min_probability or 0)
    )
    scores = dict.fromkeys([rank_by, "rmsd", "mds"])
    order = [(name, "descending" if RANKINGS[name] else "ascending") for name in scores]
    rows = rows.sort_by([*order, ("candidate_id", "ascending")])
    logger.info(
        "Matches: %d, in %d of %d structures.",
        len(rows),
        len(rows["structure_id"].unique()),
        len(targets),
    )
    rows = rows.drop_columns("rank").append_column("rank", [np.arange(1, len(rows) + 1)])
    return _finish(request, targets, rows.slice(0, request.top), _SEARCH_COLUMNS, failures)


def _find(
    request: Request, targets: Sequence[Target], selection: Selection
) -> tuple[pa.Table, list[WarehouseError]]:
    if request.top is not None and request.top < 1:
        raise WarehouseError(f"top must be at least 1, not {request.top}")
    if not 0 <= selection.min_probability <= 1:
        raise WarehouseError(
            f"min_probability must be from 0 to 1, not {selection.min_probability}"
        )
    return find_matches(
        request.snapshot, targets, request.templates, selection, request.settings, request.jobs
    )


def _finish(
    request: Request,
    targets: Sequence[Target],
    rows: pa.Table,
    columns: Sequence[str],
    failures: Sequence[WarehouseError],
) -> pa.Table:
    if request.superposed:
        from warehouse.query.superposed import write_superposed

        write_superposed(request.superposed, request.snapshot, targets, request.templates, rows)
    if request.report:
        from warehouse.report.matches import write_hits_report

        write_hits_report(
            request.report, request.snapshot, targets, request.templates, rows, failures
        )
    rows = rows.select([*columns, *(_LEARNED if request.templates.models.num_rows else ())])
    if failures:
        raise BatchError(failures, f"{len(failures):,} could not be searched", rows)
    return rows
