"""Load structure files, in parallel. Workers write the large files; only this process commits."""

import os
from collections.abc import Iterable
from typing import NamedTuple

from warehouse.basics.errors import InputError
from warehouse.basics.ids import archive_id
from warehouse.build.tasks import run_tasks, split_by_size, workers_share_files
from warehouse.ingest.formats.files import Source
from warehouse.ingest.formats.structures import (
    STRUCTURE_SUFFIXES,
    Entry,
    distinct_models,
    structure_id_of,
    structure_tables,
)
from warehouse.ingest.loading.batch import Batch
from warehouse.ingest.loading.rereading import differing_ids
from warehouse.ingest.tables.structures import STRUCTURE_TABLES, STRUCTURES
from warehouse.store import Addition, Snapshot, Storage, Table, Writer, write_unless_few

# About half a million atoms: large enough for fast scans, and small enough to balance the load.
TASK_BYTES = 48 * 2**20


class Stored(NamedTuple):
    content_hash: str
    geometry_hash: str
    source_path: str
    origin: str


class Claim(NamedTuple):
    """The files of a batch that have one id, and what the store has under it."""

    structure_id: str
    sources: list[Source]
    stored: Stored | None


class Task(NamedTuple):
    storage: Storage
    claims: list[Claim]
    origin: str
    replace: bool
    snapshot: Snapshot | None  # with `replace`: what is stored under the claims' ids


class Result(NamedTuple):
    additions: dict[Table, Addition]
    geometry_hashes: dict[str, str]  # of the structures that were written
    unchanged: int
    failures: list[InputError]


def load_structures(
    writer: Writer, paths: Iterable[str | os.PathLike[str]], *, replace: bool, jobs: int | None
) -> Batch:
    batch = Batch.find("structures", paths, STRUCTURE_SUFFIXES)
    store_structures(writer, batch, origin="file", replace=replace, jobs=jobs)
    return batch


def store_structures(
    writer: Writer, batch: Batch, *, origin: str, replace: bool, jobs: int | None
) -> set[str]:
    """Store the batch's files, of `origin` file, pdb or alphafold. Returns the ids written."""
    by_id: dict[str, list[Source]] = {}
    for source in batch.sources:
        by_id.setdefault(structure_id_of(source), []).append(source)
    rows = writer.snapshot.read(STRUCTURES, ["structure_id", *Stored._fields], keys=by_id)
    stored = {row.pop("structure_id"): Stored(**row) for row in rows.to_pylist()}
    claims = [Claim(name, by_id[name], stored.get(name)) for name in sorted(by_id)]
    parts = list(split_by_size(claims, lambda claim: claim.sources[0].size, TASK_BYTES))
    before = writer.snapshot

    def task(part: list[Claim]) -> Task:
        ids = [claim.structure_id for claim in part]
        snapshot = before.narrowed(STRUCTURE_TABLES, ids) if replace else None
        part = [claim._replace(sources=list(map(for_workers, claim.sources))) for claim in part]
        return Task(writer.storage, part, origin, replace, snapshot)

    all_written: set[str] = set()
    for result in run_tasks(
        _load, map(task, parts), description="Reading structures", jobs=jobs, total=len(parts)
    ):
        written = result.geometry_hashes
        revised = written.keys() & stored.keys()
        moved = [name for name in revised if written[name] != stored[name].geometry_hash]
        for table in writer.snapshot.schema.dependents(STRUCTURES):
            # What was derived from its geometry alone outlasts a revision of the header.
            reads_all = table in STRUCTURE_TABLES or "content_hash" in table.column_names
            writer.retire(table, "structure_id", revised if reads_all else moved)
        for table, addition in result.additions.items():
            writer.adopt(table, addition)
        batch.added += len(written) - len(revised)
        batch.changed += len(revised)
        batch.unchanged += result.unchanged
        batch.failures += result.failures
        all_written.update(written)
        writer.checkpoint()
    return all_written


def for_workers(source: Source) -> Source:
    return source if workers_share_files() else source.with_content()


def _load(task: Task) -> Result:
    entries, reread, failures = [], [], []
    for claim in task.claims:
        try:
            entry = _read_if_needed(claim, task.origin, task.replace)
        except InputError as error:
            failures.append(error)
            continue
        if entry is None:
            continue
        entries.append(entry)
        own = (entry.row["content_hash"], task.origin)
        if claim.stored and (claim.stored.content_hash, claim.stored.origin) == own:
            reread.append(entry)
    misread = differing_ids(task.snapshot, reread) if task.snapshot else set()
    same = {entry.row["structure_id"] for entry in reread} - misread
    entries = [entry for entry in entries if entry.row["structure_id"] not in same]
    tables = structure_tables(entries) if entries else {}
    additions = {t: write_unless_few(task.storage, t, rows) for t, rows in tables.items()}
    hashes = {entry.row["structure_id"]: entry.row["geometry_hash"] for entry in entries}
    unchanged = len(task.claims) - len(entries) - len(failures)
    return Result(additions, hashes, unchanged, failures)


def _read_if_needed(claim: Claim, origin: str, replace: bool) -> Entry | None:
    structure_id, sources, stored = claim
    file, *rivals = distinct_models(sources)
    path, content_hash = file.source.path, file.content_hash
    # Reading a rival's content raises its own error, if that is why it stands apart.
    if others := [str(rival.source.path) for rival in rivals if rival.content]:
        raise InputError(
            path,
            f"it differs from {' and '.join(others[:5])}, but has the same id, {structure_id}; "
            "rename one, or ingest the folder that holds both",
        )
    if stored and stored.content_hash == content_hash and not replace:
        return None
    entry = file.entry
    entry.row.update(content_hash=content_hash, origin=origin, source_path=file.source.location)
    if not stored or replace:
        return entry
    if stored.origin != origin:
        owner = "your own file" if stored.origin == "file" else "an entry that was fetched from"
        raise InputError(path, f"{structure_id} is {owner} {stored.source_path}; use --replace")
    # An archive entry is the same entry wherever its file lies; a `model_0` need not be.
    if not (archive_id(structure_id) or stored.source_path in {str(s.path) for s in sources}):
        raise InputError(
            path,
            f"its id, {structure_id}, belongs to another file, {stored.source_path}; "
            "rename it, ingest the folder that holds both, or use --replace",
        )
    return entry
