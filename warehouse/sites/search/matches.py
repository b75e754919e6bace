"""Search stored structures or files with some templates, in parallel."""

import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

import pyarrow as pa

from warehouse.build.tasks import run_tasks, split_by_size
from warehouse.compute.search.sweep import sweep
from warehouse.ingest.loading.targets import Target
from warehouse.ingest.tables.structures import ATOMS, GEOMETRY_TABLES
from warehouse.sites.matching.pipeline import Matcher
from warehouse.sites.matching.templates import Templates
from warehouse.sites.search.compiling import Result, run_compiled
from warehouse.store import Snapshot
from warehouse.store.settings import SearchSettings

# A task's work: its atoms, times the templates and what it costs to read an atom.
TASK_WORK = 600_000_000
TEMPLATES_PER_READ = 700


class Task(NamedTuple):
    snapshot: Snapshot
    targets: list[Target]  # all stored, or all files
    templates: Templates
    settings: SearchSettings


def search_tasks(
    snapshot: Snapshot, targets: Sequence[Target], templates: Templates, settings: SearchSettings
) -> Iterator[Task]:
    limit = TASK_WORK // (templates.rows.num_rows + TEMPLATES_PER_READ)
    ends = {file.last for file in snapshot.files(ATOMS)}  # or two tasks would decode one file
    for _, group in itertools.groupby(targets, lambda target: target.path is None):
        for part in split_by_size(
            group, lambda t: t.atoms, limit, lambda t: t.structure_id in ends
        ):
            files = snapshot.narrowed(GEOMETRY_TABLES, [target.structure_id for target in part])
            yield Task(files, part, templates, settings)


def run_searches(
    work: Callable[[Any], Result], tasks: Sequence[Any], description: str, jobs: int | None
) -> list[Result]:
    return run_compiled(sweep, work, tasks, partial(run_tasks, description=description, jobs=jobs))


def scored_matches(matcher: Matcher, candidates: Iterable[pa.Table]) -> pa.Table | None:
    """The rows of `Matcher.score`, with each one's `atom_indexes`."""
    found = [
        matcher.score(rows).append_column("atom_indexes", rows["atom_indexes"])
        for rows in candidates
    ]
    return pa.concat_tables(found) if found else None
