"""The structures that a command is asked about: stored ones, or files."""

import os
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa

from warehouse.basics.errors import InputError
from warehouse.basics.ids import to_structure_id
from warehouse.build.tasks import run_tasks, split_by_size
from warehouse.ingest.formats.files import Source, find_files, is_path, read_bytes
from warehouse.ingest.formats.structures import (
    STRUCTURE_SUFFIXES,
    distinct_models,
    parse_structure,
    structure_id_of,
    structure_tables,
)
from warehouse.ingest.loading.structures import TASK_BYTES
from warehouse.ingest.tables.structures import GEOMETRY_TABLES, STRUCTURES, SYMMETRY_COPIES
from warehouse.store import Snapshot, Table

BYTES_PER_ATOM = 81

Tables = dict[Table, pa.Table]
Titles = dict[str, str | None]  # by id


class Target(NamedTuple):
    structure_id: str
    path: Path | None  # None for a stored structure
    atoms: int  # roughly, for a file


def stored_targets(snapshot: Snapshot, ids: Iterable[str] | None = None) -> list[Target]:
    keys = None if ids is None else set(ids)
    rows = snapshot.read(STRUCTURES, ["structure_id", "atom_count"], keys=keys).to_pydict()
    return sorted(Target(name, None, atoms) for name, atoms in zip(*rows.values(), strict=True))


def stored_titles(snapshot: Snapshot, targets: Iterable[Target]) -> Titles:
    ids = {target.structure_id for target in targets if target.path is None}
    return _titles(snapshot.read(STRUCTURES, ["structure_id", "title"], keys=ids))


def file_titles(tables: Tables) -> Titles:
    """Among the rows that `read_targets` gave. Those of stored structures have none."""
    return _titles(tables[STRUCTURES]) if STRUCTURES in tables else {}


def _titles(rows: pa.Table) -> Titles:
    return dict(zip(rows["structure_id"].to_pylist(), rows["title"].to_pylist(), strict=True))


def find_targets(
    snapshot: Snapshot, names: Sequence[str | os.PathLike[str]], jobs: int | None = 1
) -> tuple[list[Target], list[InputError]]:
    """Each name is a file, a folder or, if there is no such path, a stored structure's id."""
    ids = {to_structure_id(str(name)): name for name in names if not is_path(name)}
    targets = stored_targets(snapshot, ids)
    stored = {target.structure_id for target in targets}
    sources, failures = find_files(set(filter(is_path, names)), STRUCTURE_SUFFIXES)
    cause = "no such file or folder, and no stored structure has this id"
    failures += [InputError(name, cause) for key, name in ids.items() if key not in stored]
    claims: dict[str, list[Source]] = {}
    for source in sorted(sources):
        claims.setdefault(structure_id_of(source), []).append(source)
    if contested := [claim for claim in claims.items() if len(claim[1]) > 1]:
        tasks = list(split_by_size(contested, lambda claim: claim[1][0].size, TASK_BYTES))
        for distinct in run_tasks(_distinct, tasks, description="Comparing files", jobs=jobs):
            claims |= distinct
    for structure_id, rivals in claims.items():
        # Nothing is stored, so files that share a name can simply go by their paths.
        is_shared = len(rivals) > 1 or structure_id in stored
        targets += [
            Target(
                str(source.path) if is_shared else structure_id,
                source.path,
                source.size // BYTES_PER_ATOM,
            )
            for source in rivals
        ]
    return sorted(targets, key=lambda target: (target.path is None, target.structure_id)), failures


def _distinct(claims: list[tuple[str, list[Source]]]) -> dict[str, list[Source]]:
    return {name: [file.source for file in distinct_models(rivals)] for name, rivals in claims}


def read_stored(snapshot: Snapshot, ids: Collection[str]) -> Tables:
    return {
        t: snapshot.read(t, keys=ids, encoded=() if t is SYMMETRY_COPIES else t.text_columns)
        for t in GEOMETRY_TABLES
    }


def read_targets(snapshot: Snapshot, targets: Sequence[Target], failures: list) -> Tables | None:
    """The rows of targets that are all stored or all files. A bad file adds to `failures`."""
    if targets[0].path is None:
        ids = [target.structure_id for target in targets]
        return read_stored(snapshot, ids)
    return _parse(targets, failures)


def read_in_parts(
    snapshot: Snapshot,
    targets: Sequence[Target],
    tables: Sequence[Table],
    failures: list,
    jobs: int | None,
) -> Tables:
    """Some small tables of any number of targets. A bad file adds to `failures`."""
    ids = [target.structure_id for target in targets if target.path is None]
    found = {table: [snapshot.read(table, keys=ids)] for table in tables}
    files = [target for target in targets if target.path]
    parts = split_by_size(files, lambda target: target.atoms, TASK_BYTES // BYTES_PER_ATOM)
    tasks = [(part, tables) for part in parts]
    for parsed, bad in run_tasks(_parse_some, tasks, description="Reading structures", jobs=jobs):
        failures += bad
        for table, rows in parsed.items():
            found[table].append(rows)
    return {table: pa.concat_tables(parts) for table, parts in found.items()}


def _parse_some(task: tuple[list[Target], Sequence[Table]]) -> tuple[Tables, list[InputError]]:
    failures: list[InputError] = []
    parsed = _parse(task[0], failures) or {}
    return {table: table.decoded(parsed[table]) for table in task[1] if table in parsed}, failures


def _parse(targets: Sequence[Target], failures: list) -> Tables | None:
    entries = []
    for structure_id, path, _ in targets:
        try:
            assert path is not None
            entries.append(parse_structure(structure_id, path, read_bytes(path)))
        except InputError as error:
            failures.append(error)
    if not entries:
        return None
    return {table: table.conform(rows) for table, rows in structure_tables(entries).items()}
