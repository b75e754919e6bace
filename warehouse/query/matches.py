"""Search structures, and read the matches through the same views as stored ones."""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

import polars as pl
import pyarrow as pa
import pyarrow.compute as pc

from warehouse.compute.search import SEARCHED_COLUMNS, Searcher, StructureBatch, TemplateSet
from warehouse.compute.sites.models import learned_scores
from warehouse.compute.sites.ranker import ranked_candidates
from warehouse.errors import WarehouseError
from warehouse.query.targets import TABLES, Target, read_targets
from warehouse.query.templates import Templates
from warehouse.settings import SearchSettings
from warehouse.sql import connect
from warehouse.store import Snapshot
from warehouse.store.tables.site_models import CANDIDATE_SCORES
from warehouse.store.tables.sites import CANDIDATES, TEMPLATES
from warehouse.store.tables.structures import ATOMS, RESIDUES, STRUCTURES, SYMMETRY_COPIES
from warehouse.tasks import run_tasks, split_by_size

# A task's work: its atoms, times the templates and what it costs to read an atom.
TASK_WORK = 1_200_000_000
TEMPLATES_PER_READ = 700

_BULKY = ["deviations", "dali_scores", "coordinates"]


class Selection(NamedTuple):
    view: str  # site_predictions or predicted_sites
    min_probability: float = 0.0
    top: int | None = None  # in each structure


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
) -> tuple[pl.DataFrame, list[WarehouseError]]:
    """The selected rows, with each one's `atom_indexes` and `symmetry_copies`; and what failed."""
    atoms_per_task = TASK_WORK // (templates.rows.num_rows + TEMPLATES_PER_READ)
    tasks = [
        Task(
            snapshot.narrowed(TABLES, [t.structure_id for t in part]),
            part,
            templates,
            selection,
            settings,
        )
        for _, group in itertools.groupby(targets, lambda target: target.path is None)
        for part in split_by_size(group, lambda target: target.atoms, atoms_per_task)
    ]
    results = list(run_tasks(_search, tasks, description="Searching", jobs=jobs))
    tables = [tables for tables, _ in results if tables is not None]
    failures = sorted((failure for _, found in results for failure in found), key=str)
    return pl.DataFrame(pa.concat_tables(tables or [_select(snapshot, {}, selection)])), failures


def _search(task: Task) -> tuple[pa.Table | None, list]:
    failures: list = []
    tables = read_targets(task.snapshot, task.targets, failures, SEARCHED_COLUMNS["atoms"])
    if tables is None:
        return None, failures
    copies = tables[SYMMETRY_COPIES].slice(0, None if task.settings.assemblies else 0)
    batch = StructureBatch(tables[ATOMS], tables[RESIDUES], copies)
    searcher = _searcher(task.templates, task.settings.modified_residues)
    # A less probable match changes neither which ones lead their sites, nor their ranks.
    floor = min(task.selection.min_probability, 0.5)
    candidates, scores = [], []
    for found in ranked_candidates(searcher, batch, failures):
        rows = found.filter(pc.greater_equal(found["probability"], floor))
        candidates.append(rows.drop_columns(_BULKY))
        if task.templates.models.num_rows:
            scores.append(learned_scores(searcher.templates, task.templates.models, rows))
    if not candidates:
        return None, failures
    inputs = {
        CANDIDATES: pa.concat_tables(candidates),
        TEMPLATES: task.templates.rows,
        STRUCTURES: tables[STRUCTURES],
        RESIDUES: tables[RESIDUES].filter(tables[RESIDUES]["plddt"].is_valid()),
        **({CANDIDATE_SCORES: pa.concat_tables(scores)} if scores else {}),
    }
    return _select(task.snapshot, inputs, task.selection), failures


def _select(snapshot: Snapshot, inputs: dict, selection: Selection) -> pa.Table:
    query = f"""
        select chosen.*, atom_indexes, symmetry_copies
        from {selection.view} as chosen join candidates using (candidate_id)
        where chosen.probability >= $1 and rank <= coalesce($2::bigint, rank)
    """
    with connect(Snapshot(snapshot.root), threads=1) as session:
        for table, rows in inputs.items():
            session.substitute(table, rows)
        return session.arrow(query, [selection.min_probability, selection.top])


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
