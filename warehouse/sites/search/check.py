"""`check`: whether each of some structures holds a template, and if not, what is wrong."""

import logging
import os
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import polars as pl

from warehouse.basics.errors import BatchError, InputError, WarehouseError
from warehouse.basics.lazy import lazily
from warehouse.basics.outputs import destination
from warehouse.compute.columns import run_offsets
from warehouse.compute.search import SearchLimitError, StructureBatch
from warehouse.compute.search.matches import Matches
from warehouse.ingest.formats.templates.template import MAX_LIMIT, LimitOptions, Limits
from warehouse.ingest.loading.targets import file_titles, find_targets, read_targets, stored_titles
from warehouse.sites.matching.pipeline import as_batch
from warehouse.sites.matching.templates import Templates
from warehouse.sites.search.matches import Task, run_searches, search_tasks
from warehouse.sites.search.motif import Motif
from warehouse.sites.search.templates import with_limits
from warehouse.sites.search.verdicts import NOT_CHECKED, PLACES, Verdicts
from warehouse.store import Snapshot
from warehouse.store.settings import SearchSettings

with lazily():
    from warehouse.sites.pages import check as page

TOLERANCE, MAX_RMSD = 1.0, 0.75  # Å
REACH = 2.0  # Å past the limits, within which a near miss is looked for
MISSING = (1, 2)  # residues that a near miss may lack, tried in turn
PART_LEEWAY = 1.6  # times the limits
CONVINCING = 0.01  # chance matches in its structure, under which a near miss must be the site

SCHEMA = {
    "structure_id": pl.String,
    "passes": pl.Boolean,
    "residues": pl.String,
    "rmsd": pl.Float64,
    "worst_distance": pl.Float64,
    "min_plddt": pl.Float32,
    "reason": pl.String,
}
_FOR_THE_PAGE = dict.fromkeys(PLACES, pl.List(pl.Int32)) | {
    "template_id": pl.String,
    "title": pl.String,
}

logger = logging.getLogger(__name__)


def strict(tolerance: float | None, max_rmsd: float | None) -> LimitOptions:
    return LimitOptions(
        tolerance=TOLERANCE if tolerance is None else tolerance,
        max_rmsd=MAX_RMSD if max_rmsd is None else max_rmsd,
    )


def check(
    snapshot: Snapshot,
    settings: SearchSettings,
    template: Templates,
    names: Sequence[str | os.PathLike[str]],
    jobs: int | None,
    report: str | os.PathLike[str] | None,
) -> pl.DataFrame:
    file = destination(report) if report else None
    targets, unfound = find_targets(snapshot, names, jobs)
    motif = Motif(template, settings)
    tolerance, rmsd = motif.row["tolerance"], motif.row["max_rmsd"]
    wide = with_limits(
        template, LimitOptions(*[min(n + REACH, MAX_LIMIT) for n in (tolerance, tolerance, rmsd)])
    )
    # Nearly any structure has a poor fit of a part, which would explain nothing.
    of_parts = Limits(*(PART_LEEWAY * limit for limit in (tolerance, tolerance, rmsd)))
    steps = sorted({min(missing, motif.row["residue_count"] - 2) for missing in MISSING})
    near = [Motif(wide, settings, missing, of_parts) for missing in steps]
    tasks = list(search_tasks(snapshot, targets, template, settings))
    records = [_refused(str(failure.path), failure) for failure in unfound]
    failures: list[WarehouseError] = [*unfound]
    for found, failed in run_searches(partial(_check, motif, near), tasks, "Checking", jobs):
        records += found
        failures += failed
    rows = pl.DataFrame(records, SCHEMA | _FOR_THE_PAGE).sort("structure_id")
    logger.info("%d of %d pass.", rows["passes"].sum(), len(rows))
    if file:
        stored = stored_titles(snapshot, targets)
        titled = rows.with_columns(
            pl.col("structure_id").replace_strict(stored, default=pl.col("title")).alias("title")
        )
        page.write_check_page(
            file, page.Checked(snapshot, targets, motif, near[-1].templates), titled
        )
    rows = rows.select(*SCHEMA)
    if failures:
        raise BatchError(sorted(failures, key=str), f"{len(failures):,} could not be checked", rows)
    return rows


def _refused(structure_id: str, failure: WarehouseError) -> dict[str, Any]:
    cause = failure.cause if isinstance(failure, InputError) else failure
    return {"structure_id": structure_id, "passes": False, "reason": f"{NOT_CHECKED}: {cause}"}


def _check(
    motif: Motif, near: list[Motif], task: Task
) -> tuple[list[dict[str, Any]], list[WarehouseError]]:
    unread: list[InputError] = []
    tables = read_targets(task.snapshot, task.targets, unread)
    ids = {str(target.path): target.structure_id for target in task.targets}
    records = {ids[str(f.path)]: _refused(ids[str(f.path)], f) for f in unread}
    if tables is None:
        return list(records.values()), [*unread]
    batch, past_limits = as_batch(tables, task.settings), list[SearchLimitError]()
    verdicts, is_open = Verdicts(motif, batch), np.ones(len(batch.ids), bool)
    records |= {name: verdicts.nothing(name, len(near[-1].lacking[-1])) for name in batch.ids}
    for tried in (motif, *near):
        failed = past_limits if tried is motif else []  # a near miss is only an explanation
        bests = []
        for matches in tried.searcher.matches(batch, failed, is_open.copy()):
            if tried is motif:
                matches = matches.take(verdicts.keep_contacts(matches))
            if len(matches.structure):
                best, chance = _best(tried, matches, batch)
                is_open[best.structure] = (chance > CONVINCING) & (tried is not motif)
                bests.append(best)
        records |= verdicts.of(tried, Matches.joined(bests)) if bests else {}
    records |= {f.structure_id: _refused(f.structure_id, f) for f in past_limits}
    titles = file_titles(tables)
    titled = [record | {"title": titles.get(name)} for name, record in records.items()]
    return titled, [*unread, *past_limits]


def _best(motif: Motif, matches: Matches, batch: StructureBatch) -> tuple[Matches, np.ndarray]:
    """In each structure, the fullest match that holds the least likely one, and its E-value."""
    templates = motif.searcher.templates
    log_rate = motif.log_rate(matches.template, matches.rmsd(templates))
    offsets = run_offsets(matches.structure)
    core = np.lexsort((log_rate, matches.structure))[offsets[:-1]]
    rows = matches.residues(templates, batch).row
    wanted = np.repeat(rows[core], np.diff(offsets), axis=0)
    holds_it = ((wanted[:, :, None] == rows[:, None]).any(axis=2) | (wanted < 0)).all(axis=1)
    sizes = templates.residue_count[matches.template] * holds_it
    best = np.lexsort((log_rate, -sizes, matches.structure))[offsets[:-1]]
    return matches.take(best), np.exp(log_rate[core]) * batch.residue_count[matches.structure[core]]
