"""`repair`: drop the damaged files, and the rows that mean nothing without theirs."""

from collections.abc import Sequence

import polars as pl
import pyarrow as pa

from warehouse.build.plan import run_eager_steps
from warehouse.build.step import Step
from warehouse.ingest.tables import sequences
from warehouse.ingest.tables.bookkeeping import RELEASES
from warehouse.ingest.tables.sites import TEMPLATE_ATOMS, TEMPLATES
from warehouse.ingest.tables.structures import (
    ASSEMBLY_CHAINS,
    ASSEMBLY_SOURCES,
    ATOMS,
    CHAINS,
    RESIDUES,
    STRUCTURES,
    SYMMETRY_COPIES,
)
from warehouse.sql import annotations
from warehouse.sql.catalog import renew_catalog
from warehouse.store import DataFile, Snapshot, Store, Table, Writer
from warehouse.store.indexes import damaged_parts
from warehouse.store.snapshot import FORMAT_VERSION
from warehouse.upkeep.access import count_removed, require_store
from warehouse.upkeep.losses import Loss, lost_entries, lost_file
from warehouse.upkeep.manifests import mend_manifests
from warehouse.upkeep.verify import damaged_files

# By what `ingest` calls it: the tables in each of which an entry has rows, all in one file.
_ENTRIES = {
    "structures": (STRUCTURES, CHAINS, RESIDUES, ATOMS),
    "templates": (TEMPLATES, TEMPLATE_ATOMS),
    "proteins": (sequences.PROTEINS,),
    "annotations": (annotations.ANNOTATION_COLUMNS, annotations.ANNOTATION_ROWS),
}
# The tables in which an entry may have no rows at all, so that a loss does not show.
_DETAILS = {
    SYMMETRY_COPIES: STRUCTURES,
    ASSEMBLY_SOURCES: STRUCTURES,
    ASSEMBLY_CHAINS: STRUCTURES,
    sequences.PROTEIN_FEATURES: sequences.PROTEINS,
}
_REMOVED = "removed, as some of its rows were lost"
_KEPT = "kept, but it may lack assemblies or symmetry copies"


class Damage:
    """The damaged files of a snapshot, and what is left without them."""

    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = self.left = snapshot
        self.files: dict[Table, dict[DataFile, str]] = {}
        for table, file, cause in damaged_files(snapshot):
            self.files.setdefault(table, {})[file] = cause
        for table, causes in self.files.items():
            sound = set(snapshot.files(table)) - causes.keys()
            self.left = self.left.with_files(table, sound.__contains__)

    def ids_left(self, table: Table, column: str) -> set[str]:
        parts = self.left.read_parts(table, [column], encoded=[column])
        return {name for part in parts for name in part[column].unique().to_pylist()}

    def may_have_held(self, table: Table, ids: set[str]) -> set[str]:
        """Those of `ids` that can have had live rows in the table's damaged files."""
        found: set[str] = set()
        for files, retired in self.snapshot.segments(table):
            for file in self.files.get(table, {}).keys() & files:
                in_range = {name for name in ids if file.first <= name <= file.last}
                found |= in_range.difference(retired.get(table.key[0], ()))
        return found

    def ids_hit(self, tables: Sequence[Table], *, is_in_one_file: bool) -> set[str]:
        """The ids, known from the rows that are left, that lack some rows of `tables`."""
        if self.files.keys().isdisjoint(tables):
            return set()
        column = tables[0].key[0]
        related = {other for table in tables for other in self.snapshot.schema.dependents(table)}
        left = {table: self.ids_left(table, column) for table in related}
        known: set[str] = set().union(*left.values())
        suspects = {t: known - left[t] if is_in_one_file else known for t in tables}
        return {name for table, ids in suspects.items() for name in self.may_have_held(table, ids)}


def repair(store: Store, steps: Sequence[Step], jobs: int | None) -> pl.DataFrame:
    require_store(store)
    with store.locked():
        losses = list(mend_manifests(store))
        for part in damaged_parts(store.storage):
            part.delete()
            losses.append(Loss("indexes", "a part", f"{part.name}: its checksum differs", "build"))
    with store.writing("repair") as writer:
        before = writer.snapshot
        losses += _drop_damage(writer)
        if before.format_version == FORMAT_VERSION:  # else the migration will see to it
            run_eager_steps(writer, steps, before, jobs)
    count_removed(before, writer.snapshot)
    renew_catalog(writer.snapshot)
    return pl.DataFrame(losses, dict.fromkeys(Loss._fields, pl.String), orient="row")


def _drop_damage(writer: Writer) -> list[Loss]:
    """Stage all of it for one commit. Returns what was lost."""
    damage = Damage(writer.snapshot)
    if not damage.files:
        return []
    losses = []
    for table, causes in damage.files.items():
        writer.drop(table, causes)
        losses += [lost_file(table, file, cause) for file, cause in causes.items()]
    lost = {kind: damage.ids_hit(tables, is_in_one_file=True) for kind, tables in _ENTRIES.items()}
    doubtful: dict[Table, set[str]] = {owner: set() for owner in _DETAILS.values()}
    for detail, owner in _DETAILS.items():
        doubtful[owner] |= _without(damage, detail)
    lost["structures"] |= _with_symmetry(damage.left, _without(damage, SYMMETRY_COPIES))
    for kind, ids in lost.items():
        for table in _ENTRIES[kind]:
            writer.retire_with_dependents(table, ids)
        if kind != "proteins":  # only some of those can be named, so their file's range stands
            losses += lost_entries(damage.left, kind, _ENTRIES[kind][0], ids, _REMOVED)
    for table, ids in doubtful.items():
        _have_read_again(writer, damage.left, table, ids - lost[table.name])
    kept = doubtful[STRUCTURES] - lost["structures"]
    losses += lost_entries(damage.left, "structures", STRUCTURES, kept, _KEPT)
    writer.retire(RELEASES, "item", lost["structures"] | doubtful[STRUCTURES])
    declared = writer.snapshot.schema.tables
    for head in filter(None, dict.fromkeys(table.built_with for table in declared)):
        tables = [head, *(table for table in declared if table.built_with == head)]
        ids = damage.ids_hit(tables, is_in_one_file=False)
        for table in tables:
            writer.retire_with_dependents(table, ids)
    for step in writer.snapshot.steps:
        writer.mark_unfinished(step)
    return losses


def _without(damage: Damage, detail: Table) -> set[str]:
    """The entries that may have lost their rows of `detail`."""
    if detail not in damage.files:
        return set()
    column = detail.key[0]
    bare = damage.ids_left(_DETAILS[detail], column) - damage.ids_left(detail, column)
    return damage.may_have_held(detail, bare)


def _with_symmetry(left: Snapshot, ids: set[str]) -> set[str]:
    """Kept without their copies, these would silently lose the sites that span two."""
    chains = left.read(CHAINS, ["structure_id", "assembly_copies"], keys=ids).to_pylist()
    return {chain["structure_id"] for chain in chains if (chain["assembly_copies"] or 1) > 1}


def _have_read_again(writer: Writer, left: Snapshot, table: Table, ids: set[str]) -> None:
    """Without its hash, an entry is not `unchanged` at its next ingest."""
    rows = left.read(table, keys=ids).drop_columns("content_hash").sort_by(table.key[0])
    writer.retire(table, table.key[0], ids)
    writer.add(table, rows.append_column("content_hash", pa.repeat("", len(rows))))
