"""`scan` and `search`: the paper's Tables 2 and 1."""

import logging
import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import polars as pl

from warehouse.errors import BatchError, WarehouseError
from warehouse.query.matches import Selection, find_matches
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


def scan(request: Request, structures: Sequence[str | os.PathLike[str]]) -> pl.DataFrame:
    targets, unfound = find_targets(request.snapshot, structures)
    is_default = request.min_probability is None and request.top is None
    floor = CONFIDENT if is_default else request.min_probability or 0.0
    rows, failures = _find(request, targets, Selection("predicted_sites", floor, request.top))
    rows = rows.sort("structure_id", "rank")
    if is_default and (doubtful := len(rows) - rows["is_confident"].sum()):
        logger.warning(
            "%d left out for a pLDDT under 70; --min-probability 0.5 shows them",
            doubtful,
        )
        rows = rows.filter("is_confident")
    scanned = len(targets) - len(failures)
    if rows.is_empty() and scanned:
        logger.info("No site found%s.", f" with a probability of {floor:g} or more" * bool(floor))
    elif scanned > 1:
        logger.info(
            "Sites: %d, in %d of %d structures. Expected number of false hits: %.1f",
            len(rows),
            rows["structure_id"].n_unique(),
            scanned,
            (1 - rows["probability"]).sum(),
        )
    return _finish(request, targets, rows, _SCAN_COLUMNS, [*unfound, *failures])


def search(request: Request, rank_by: str) -> pl.DataFrame:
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
    rows = rows.sort(
        rank_by,
        "rmsd" if rank_by != "rmsd" else "mds",
        "candidate_id",
        descending=[RANKINGS[rank_by], False, False],
    )
    logger.info(
        "Matches: %d, in %d of %d structures.",
        len(rows),
        rows["structure_id"].n_unique(),
        len(targets),
    )
    rows = rows.with_columns(rank=pl.int_range(1, pl.len() + 1)).slice(0, request.top)
    return _finish(request, targets, rows, _SEARCH_COLUMNS, failures)


def _find(
    request: Request, targets: Sequence[Target], selection: Selection
) -> tuple[pl.DataFrame, list[WarehouseError]]:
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
    rows: pl.DataFrame,
    columns: Sequence[str],
    failures: Sequence[WarehouseError],
) -> pl.DataFrame:
    if request.superposed:
        from warehouse.query.superposed import write_superposed

        write_superposed(request.superposed, request.snapshot, targets, request.templates, rows)
    if request.report:
        from warehouse.report.matches import write_hits_report

        write_hits_report(
            request.report, request.snapshot, targets, request.templates, rows, failures
        )
    rows = rows.select(*columns, *(_LEARNED if request.templates.models.num_rows else ()))
    if failures:
        raise BatchError(failures, f"{len(failures):,} could not be searched", rows)
    return rows
