"""Search structures with some templates, in parallel."""

import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from warehouse.compute.search import SEARCHED_COLUMNS, Searcher, StructureBatch, TemplateSet
from warehouse.compute.sites.models import learned_scores
from warehouse.compute.sites.ranker import ranked_candidates
from warehouse.errors import WarehouseError
from warehouse.query.selection import Found, Selection, select
from warehouse.query.targets import TABLES, Tables, Target, read_targets
from warehouse.query.templates import Templates
from warehouse.settings import SearchSettings
from warehouse.store import Snapshot
from warehouse.store.tables.site_models import CANDIDATE_SCORES
from warehouse.store.tables.sites import CANDIDATES
from warehouse.store.tables.structures import ATOMS, RESIDUES, STRUCTURES, SYMMETRY_COPIES
from warehouse.tasks import run_tasks, split_by_size

# A task's work: its atoms, times the templates and what it costs to read an atom.
TASK_WORK = 600_000_000
TEMPLATES_PER_READ = 700
# A query costs as much as some 20,000 rows do, so tasks that find fewer share one.
ROWS_FOR_OWN_QUERY = 20_000
ROWS_PER_SHARED_QUERY = 200_000

_BULKY = ["deviations", "dali_scores", "coordinates"]
_STRUCTURE_COLUMNS = ["structure_id", "pdb_id", "is_predicted"]
_CONFIDENCE_COLUMNS = ["structure_id", "residue_index", "plddt"]
_COLUMNS = {
    STRUCTURES: _STRUCTURE_COLUMNS,
    ATOMS: SEARCHED_COLUMNS["atoms"],
    RESIDUES: list(dict.fromkeys([*SEARCHED_COLUMNS["residues"], *_CONFIDENCE_COLUMNS])),
}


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
) -> tuple[pa.Table, list[WarehouseError]]:
    """The selected rows, with each one's `atom_indexes` and `symmetry_copies`; and what failed."""
    tasks = [
        Task(
            snapshot.narrowed(TABLES, [target.structure_id for target in part]),
            part,
            templates,
            selection,
            settings,
        )
        for part in _parts(snapshot, targets, templates)
    ]
    selected: list[pa.Table] = []
    failures: list[WarehouseError] = []

    def unselected() -> Iterator[Found]:
        for result, failed in run_tasks(_search, tasks, description="Searching", jobs=jobs):
            failures.extend(failed)
            if isinstance(result, Found):
                yield result
            elif result is not None:
                selected.append(result)

    for parts in split_by_size(unselected(), Found.size, ROWS_PER_SHARED_QUERY):
        selected.append(select(parts, templates, selection))
    rows = pa.concat_tables(selected or [select([], templates, selection)])
    return rows, sorted(failures, key=str)


def _parts(
    snapshot: Snapshot, targets: Sequence[Target], templates: Templates
) -> Iterator[list[Target]]:
    """The targets of each task, all stored or all files."""
    limit = TASK_WORK // (templates.rows.num_rows + TEMPLATES_PER_READ)
    ends = {file.last for file in snapshot.files(ATOMS)}  # or two tasks would decode one file
    for _, group in itertools.groupby(targets, lambda target: target.path is None):
        yield from split_by_size(group, lambda t: t.atoms, limit, lambda t: t.structure_id in ends)


def _search(task: Task) -> tuple[Found | pa.Table | None, list]:
    """Many matches are selected from here; a few are left for the caller."""
    failures: list = []
    tables = read_targets(task.snapshot, task.targets, failures, _COLUMNS)
    found = _find(task, tables, failures) if tables else None
    if found and found.size() >= ROWS_FOR_OWN_QUERY:
        return select([found], task.templates, task.selection), failures
    return found, failures


def _find(task: Task, tables: Tables, failures: list) -> Found | None:
    copies = tables[SYMMETRY_COPIES].slice(0, None if task.settings.assemblies else 0)
    batch = StructureBatch(tables[ATOMS], tables[RESIDUES], copies)
    searcher = _searcher(task.templates, task.settings.modified_residues)
    # A less probable match changes neither which ones lead their sites, nor their ranks.
    floor = min(task.selection.min_probability, 0.5)
    candidates, scores = [], []
    for ranked in ranked_candidates(searcher, batch, failures):
        rows = ranked.filter(pc.greater_equal(ranked["probability"], floor))
        candidates.append(rows.drop_columns(_BULKY))
        if task.templates.models.num_rows:
            scores.append(learned_scores(searcher.templates, task.templates.models, rows))
    if not candidates:
        return None
    residues = tables[RESIDUES].select(_CONFIDENCE_COLUMNS)
    residues = residues.filter(residues["plddt"].is_valid())
    return Found(
        {
            CANDIDATES: pa.concat_tables(candidates),
            STRUCTURES: tables[STRUCTURES].select(_STRUCTURE_COLUMNS),
            RESIDUES: residues,
            **({CANDIDATE_SCORES: pa.concat_tables(scores)} if scores else {}),
        }
    )


_prepared: dict[tuple, Searcher] = {}


def _searcher(templates: Templates, modified_residues: bool) -> Searcher:
    """A worker prepares the templates once, for all of its tasks."""
    columns = ("template_id", "geometry_hash", "tolerance", "max_tolerance", "max_rmsd")
    key = (modified_residues, *(tuple(templates.rows[name].to_pylist()) for name in columns))
    if key not in _prepared:
        _prepared.clear()
        chosen = TemplateSet.from_tables(templates.rows, templates.atoms)
        _prepared[key] = Searcher(chosen, modified_residues=modified_residues)
    return _prepared[key]
