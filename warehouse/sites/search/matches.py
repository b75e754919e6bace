"""Search stored structures or files with some templates, in parallel."""

import itertools
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import pyarrow as pa

from warehouse.basics.errors import WarehouseError
from warehouse.build.tasks import run_tasks, split_by_size
from warehouse.ingest.tables.structures import ATOMS, GEOMETRY_TABLES
from warehouse.sites.matching.pipeline import Matcher, as_batch, read_batch
from warehouse.sites.matching.templates import Templates
from warehouse.sites.search.targets import Target, read_targets
from warehouse.store import Snapshot
from warehouse.store.settings import SearchSettings

# A task's work: its atoms, times the templates and what it costs to read an atom.
TASK_WORK = 600_000_000
TEMPLATES_PER_READ = 700

# From all the matches of some structures, and the rows of their templates: those to keep.
Selection = Callable[[pa.Table, pa.Table], pa.Table]


class Task(NamedTuple):
    snapshot: Snapshot
    targets: list[Target]
    templates: Templates
    selection: Selection
    settings: SearchSettings


def find_matches(
    snapshot: Snapshot,
    targets: Sequence[Target],
    templates: Templates,
    selection: Selection,
    settings: SearchSettings,
    jobs: int | None,
) -> tuple[list[pa.Table], list[WarehouseError]]:
    """The selected rows of `Matcher.score`, with each one's `atom_indexes`; and what failed."""
    tasks = [
        Task(
            snapshot.narrowed(GEOMETRY_TABLES, [target.structure_id for target in part]),
            part,
            templates,
            selection,
            settings,
        )
        for part in _parts(snapshot, targets, templates)
    ]
    results = list(run_tasks(_search, tasks, description="Searching", jobs=jobs))
    failures = sorted((failure for _, failed in results for failure in failed), key=str)
    return [rows for rows, _ in results if rows], failures


def _parts(
    snapshot: Snapshot, targets: Sequence[Target], templates: Templates
) -> Iterator[list[Target]]:
    """The targets of each task, all stored or all files."""
    limit = TASK_WORK // (templates.rows.num_rows + TEMPLATES_PER_READ)
    ends = {file.last for file in snapshot.files(ATOMS)}  # or two tasks would decode one file
    for _, group in itertools.groupby(targets, lambda target: target.path is None):
        yield from split_by_size(group, lambda t: t.atoms, limit, lambda t: t.structure_id in ends)


def _search(task: Task) -> tuple[pa.Table | None, list]:
    failures: list = []
    if task.targets[0].path is None:
        batch = read_batch(task.snapshot, [t.structure_id for t in task.targets], task.settings)
    elif tables := read_targets(task.snapshot, task.targets, failures):
        batch = as_batch(tables, task.settings)
    else:
        return None, failures
    matcher = Matcher(task.templates, batch, task.settings)
    found = [
        matcher.score(rows).append_column("atom_indexes", rows["atom_indexes"])
        for rows in matcher.search(failures)
    ]
    return task.selection(pa.concat_tables(found), task.templates.rows) if found else None, failures
