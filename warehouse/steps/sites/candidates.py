"""The step `candidates`: search each structure with the templates that it has not yet met."""

import functools
import json
from collections.abc import Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING, NamedTuple

import pyarrow.compute as pc

from warehouse.errors import BatchError, WarehouseError
from warehouse.settings import SearchSettings, Settings
from warehouse.steps.sites import CANDIDATES_STEP
from warehouse.store import Snapshot, Writer
from warehouse.store.files import DataFile, write_file
from warehouse.store.tables.site_models import MATCH_TABLES
from warehouse.store.tables.sites import CANDIDATES, SEARCHES, TEMPLATE_ATOMS, TEMPLATES
from warehouse.store.tables.structures import (
    ATOMS,
    GEOMETRY_TABLES,
    RESIDUES,
    STRUCTURES,
    SYMMETRY_COPIES,
)
from warehouse.tasks import run_tasks, split_by_size

if TYPE_CHECKING:
    from warehouse.compute.search import Searcher, StructureBatch

TASK_ATOMS = 400_000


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


class Backlog:
    """Which structures have not yet met which templates.

    Ingest retires the searches of changed structures, and the candidates of changed templates. So
    a structure lacks just the templates of later revisions than its search has reached.
    """

    def __init__(self, snapshot: Snapshot, settings: SearchSettings) -> None:
        columns = ["template_id", "revision", "origin", "source_structure_id"]
        templates = snapshot.read(TEMPLATES, columns)
        self.revisions = templates["revision"].to_pylist()
        self.revision = max(self.revisions, default=0)
        self.method = {"settings": json.dumps(asdict(settings)), "version": CANDIDATES_STEP.version}
        rows = snapshot.read(
            STRUCTURES, ["structure_id", "geometry_hash", "atom_count"]
        ).to_pydict()
        self.hashes = dict(zip(rows["structure_id"], rows["geometry_hash"], strict=True))
        self.sizes = dict(zip(rows["structure_id"], rows["atom_count"], strict=True))
        is_current = (pc.field("settings") == self.method["settings"]) & (
            pc.field("version") == self.method["version"]
        )
        rows = snapshot.read(SEARCHES).filter(is_current).to_pydict()
        self.reached = dict(zip(rows["structure_id"], rows["template_revision"], strict=True))
        past = zip(rows["snapshots"], rows["template_revisions"], strict=True)
        self._past = dict(zip(rows["structure_id"], past, strict=True))
        self.pending: dict[int, list[str]] = {}  # by the revision reached
        for structure_id in sorted(self.sizes):
            if (reached := self.reached.get(structure_id, 0)) < self.revision:
                self.pending.setdefault(reached, []).append(structure_id)
        # Those cut from a structure that has not been searched as it is now.
        self.perhaps_outdated = [
            row["template_id"]
            for row in templates.filter(pc.field("origin").isin(["residues", "sites"])).to_pylist()
            if (source := row["source_structure_id"]) in self.sizes and source not in self.reached
        ]

    def history(self, structure_id: str, snapshot: int) -> dict[str, list[int]]:
        """The columns of `searches` from which `site_arrivals` tells when a match was found."""
        snapshots, revisions = self._past.get(structure_id, ([], []))
        return {
            "snapshots": [*snapshots, snapshot],
            "template_revisions": [*revisions, self.revision],
        }


def explain(snapshot: Snapshot, settings: Settings) -> str:
    backlog = Backlog(snapshot, settings.search)
    parts = [
        f"{len(ids):,} structures with {sum(r > reached for r in backlog.revisions):,} templates"
        for reached, ids in sorted(backlog.pending.items())
    ]
    return f"would search {' and '.join(parts) or 'nothing'}"


def run(writer: Writer, jobs: int | None) -> str:
    settings = writer.settings.search
    backlog, recut = Backlog(writer.snapshot, settings), 0
    if backlog.perhaps_outdated:
        from warehouse.steps.sites.recutting import cut_again

        if recut := cut_again(writer, backlog.perhaps_outdated):
            writer.commit()
            backlog = Backlog(writer.snapshot, settings)
    snapshot = writer.snapshot
    templates = snapshot.only([TEMPLATES, TEMPLATE_ATOMS])
    tasks = [
        Task(templates, after, snapshot.narrowed(GEOMETRY_TABLES, part), part, settings)
        for after, ids in backlog.pending.items()
        for part in split_by_size(ids, backlog.sizes.__getitem__, TASK_ATOMS)
    ]
    atoms = sum(backlog.sizes[name] for ids in backlog.pending.values() for name in ids)
    jobs = 1 if atoms < 2 * TASK_ATOMS else jobs  # workers would take longer to start
    searched = found = 0
    failures: list[WarehouseError] = []
    for result in run_tasks(_search, tasks, description="Searching", jobs=jobs):
        rows = [
            {
                "structure_id": name,
                "geometry_hash": backlog.hashes[name],
                "template_revision": backlog.revision,
            }
            | backlog.method
            | backlog.history(name, writer.snapshot.number + 1)
            for name in result.searched
        ]
        for table in MATCH_TABLES:
            writer.retire(
                table, "structure_id", [n for n in result.searched if n not in backlog.reached]
            )
        writer.retire(SEARCHES, "structure_id", result.searched)
        writer.adopt(CANDIDATES, result.file)
        writer.add(SEARCHES, SEARCHES.from_records(rows))
        writer.checkpoint()
        searched += len(rows)
        found += result.file.rows if result.file else 0
        failures += result.failures
    outcome = (
        f"searched {searched:,} of {len(backlog.sizes):,} structures; {found:,} new candidates"
    )
    outcome += f"; {recut:,} templates cut again from revised structures" * bool(recut)
    if failures:
        writer.commit()
        raise BatchError(failures, outcome)
    return outcome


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
