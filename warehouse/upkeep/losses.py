"""What `repair` tells the user: each loss, and the command that makes it good."""

import shlex
from collections.abc import Iterator
from pathlib import PurePath
from typing import Any, NamedTuple

from warehouse.ingest.fetching.entries import short_name
from warehouse.ingest.formats.templates.library import ENZYMM_TOLERANCES, ORIGIN
from warehouse.ingest.tables import bookkeeping, structures
from warehouse.store import DataFile, Snapshot, Table


class Loss(NamedTuple):
    table: str
    lost: str
    cause: str
    remedy: str


def lost_file(table: Table, file: DataFile, cause: str) -> Loss:
    rows = f"{file.live_rows:,} rows, {file.first} to {file.last}"
    return Loss(table.name, rows, f"{file.path}: {cause}", table.remedy)


def lost_entries(
    left: Snapshot, kind: str, table: Table, ids: set[str], cause: str
) -> Iterator[Loss]:
    """`table` says where each entry came from, if its row there is left."""
    rows = {row[table.key[0]]: row for row in left.read(table, keys=ids).to_pylist()}
    if table is structures.STRUCTURES:
        fetched = left.read(bookkeeping.RELEASES, keys=ids).to_pylist()
        rows = {row["item"]: {"origin": row["source"]} for row in fetched} | rows
    if library := [row for row in rows.values() if row.get("origin") == ORIGIN]:
        is_tight = any(row["tolerance"] == ENZYMM_TOLERANCES[0] for row in library)
        remedy = f"ingest templates --library {'enzymm' if is_tight else 'mcsa'}"
        yield Loss(kind, f"{len(library):,} of the library", cause, remedy)
    for name in sorted(ids - {row["template_id"] for row in library}):
        yield Loss(kind, name, cause, _way_back(kind, name, rows.get(name, {})))


def _way_back(kind: str, name: str, row: dict[str, Any]) -> str:
    origin, path = row.get("origin"), row.get("source_path")
    if origin in ("pdb", "alphafold"):
        return f"fetch {origin} {short_name(name)}"
    if origin == "sites":
        return "build"
    if not path:
        return "repeat the command that stored it"
    # An id with slashes is a path below the folder that was ingested.
    words = ["ingest", kind, str(PurePath(path).parents[name.count("/")] if "/" in name else path)]
    for limit in ("tolerance", "max_tolerance", "max_rmsd") if kind == "templates" else ():
        words += [f"--{limit.replace('_', '-')}", f"{row[limit]:g}"]
    return shlex.join(words)
