"""The step `candidates`: search each structure with the templates that it has not yet met."""

import functools
import json
from collections.abc import Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING, NamedTuple

import pyarrow.compute as pc

from warehouse.errors import BatchError, WarehouseError
from warehouse.settings import SearchSettings
from warehouse.steps.sites import CANDIDATES_STEP
from warehouse.store import Snapshot, Writer
from warehouse.store.files import DataFile, write_file
from warehouse.store.tables.site_models import MATCH_TABLES
from warehouse.store.tables.sites import CANDIDATES, SEARCHES, TEMPLATE_ATOMS, TEMPLATES
from warehouse.store.tables.structures import ATOMS, RESIDUES, STRUCTURES, SYMMETRY_COPIES
from warehouse.tasks import run_tasks, split_by_size

if TYPE_CHECKING:
    from warehouse.compute.search import Searcher, StructureBatch

TASK_ATOMS = 400_000
GEOMETRY_TABLES = (ATOMS, RESIDUES, SYMMETRY_COPIES)


class Task(NamedTuple):
    templates: Snapshot
    after_revision: int  # only later templates are searched
    structures: Snapshot
    structure_ids: list[str]
    settings: SearchSettings


class Result(NamedTuple):
    file: DataFile | None
    searched: list[str]
    failures: list[WarehouseError]


def run(writer: Writer, jobs: int | None) -> str:
    snapshot, settings = writer.snapshot, writer.settings.search
    revision = pc.max(snapshot.read(TEMPLATES, ["revision"])["revision"]).as_py() or 0
    method = {"settings": json.dumps(asdict(settings)), "version": CANDIDATES_STEP.version}
    structures = snapshot.read(
        STRUCTURES, ["structure_id", "geometry_hash", "atom_count"]
    ).to_pydict()
    hashes = dict(zip(structures["structure_id"], structures["geometry_hash"], strict=True))
    sizes = dict(zip(structures["structure_id"], structures["atom_count"], strict=True))
    # Ingest retires the searches of changed structures, and the candidates of changed templates.
    past = {
        row["structure_id"]: row
        for row in snapshot.read(SEARCHES).to_pylist()
        if method.items() <= row.items()
    }
    reached = {name: row["template_revision"] for name, row in past.items()}
    pending: dict[int, list[str]] = {}
    for structure_id in sorted(sizes):
        if reached.get(structure_id, 0) < revision:
            pending.setdefault(reached.get(structure_id, 0), []).append(structure_id)

    templates = snapshot.only([TEMPLATES, TEMPLATE_ATOMS])
    tasks = [
        Task(templates, after, snapshot.narrowed(GEOMETRY_TABLES, part), part, settings)
        for after, ids in pending.items()
        for part in split_by_size(ids, sizes.__getitem__, TASK_ATOMS)
    ]
    searched = found = 0
    failures: list[WarehouseError] = []
    for result in run_tasks(_search, tasks, description="Searching", jobs=jobs):
        rows = [
            {"structure_id": name, "geometry_hash": hashes[name], "template_revision": revision}
            | method
            | _history(past.get(name, {}), writer.snapshot.number + 1, revision)
            for name in result.searched
        ]
        for table in MATCH_TABLES:
            writer.retire(table, "structure_id", [n for n in result.searched if n not in reached])
        writer.retire(SEARCHES, "structure_id", result.searched)
        writer.adopt(CANDIDATES, result.file)
        writer.add(SEARCHES, SEARCHES.from_records(rows))
        writer.checkpoint()
        searched += len(rows)
        found += result.file.rows if result.file else 0
        failures += result.failures
    outcome = f"searched {searched:,} of {len(sizes):,} structures; {found:,} new candidates"
    if failures:
        writer.commit()
        raise BatchError(failures, outcome)
    return outcome


def _history(past: dict, snapshot: int, revision: int) -> dict[str, list[int]]:
    """The columns of `searches` from which `site_arrivals` tells when a match was first found."""
    latest = {"snapshots": snapshot, "template_revisions": revision}
    return {name: [*past.get(name, []), value] for name, value in latest.items()}


def read_batch(
    snapshot: Snapshot, ids: Sequence[str], settings: SearchSettings
) -> "StructureBatch":
    """Stored structures, ready to be searched."""
    from warehouse.compute.search import SEARCHED_COLUMNS, StructureBatch

    atoms, residues = (
        snapshot.read(table, SEARCHED_COLUMNS[table.name], keys=ids, encoded=table.text_columns)
        for table in (ATOMS, RESIDUES)
    )
    copies = snapshot.read(SYMMETRY_COPIES, keys=ids if settings.assemblies else ())
    return StructureBatch(atoms, residues, copies)


def _search(task: Task) -> Result:
    from warehouse.compute.sites.ranker import ranked_candidates

    searcher = _searcher(task.templates, task.after_revision, task.settings.modified_residues)
    failures: list = []
    batch = read_batch(task.structures, task.structure_ids, task.settings)
    rows = ranked_candidates(searcher, batch, failures)
    file = write_file(task.structures.root, CANDIDATES, rows)
    failed = {failure.structure_id for failure in failures}
    return Result(file, [name for name in task.structure_ids if name not in failed], failures)


@functools.lru_cache(maxsize=1)
def _searcher(snapshot: Snapshot, after_revision: int, modified_residues: bool) -> "Searcher":
    from warehouse.compute.search import Searcher, TemplateSet

    templates = snapshot.read(TEMPLATES).filter(pc.field("revision") > after_revision)
    atoms = snapshot.read(TEMPLATE_ATOMS, keys=templates["template_id"].to_pylist())
    return Searcher(TemplateSet.from_tables(templates, atoms), modified_residues=modified_residues)
