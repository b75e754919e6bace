"""`repair`: drop the damaged files, and the rows that mean nothing without theirs."""

from collections.abc import Sequence

import pyarrow as pa

from warehouse.loading.removal import dependents, retire_with_dependents
from warehouse.store import Snapshot, Writer
from warehouse.store.files import DataFile
from warehouse.store.schema import Table
from warehouse.store.tables import TABLES, annotations, mappings, quaternary, sequences
from warehouse.store.tables.bookkeeping import RELEASES
from warehouse.store.tables.sites import CANDIDATES, SEARCHES, TEMPLATE_ATOMS, TEMPLATES
from warehouse.store.tables.structures import (
    ASSEMBLY_CHAINS,
    ATOMS,
    CHAINS,
    RESIDUES,
    STRUCTURES,
    SYMMETRY_COPIES,
)
from warehouse.upkeep.losses import Loss, lost_entries, lost_file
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
    ASSEMBLY_CHAINS: STRUCTURES,
    sequences.PROTEIN_FEATURES: sequences.PROTEINS,
}
# Derived tables that share a first key. A step takes rows in one as proof of those in the others.
_BUILT_TOGETHER = (
    (SEARCHES, CANDIDATES),
    (mappings.CHAIN_MAPPINGS, mappings.MAPPED_SEGMENTS),
    (quaternary.PROTEIN_CLUSTERS, quaternary.PROTEIN_HOMOLOGUES),
    (
        quaternary.QUATERNARY_EVALUATIONS,
        quaternary.QUATERNARY_SCORES,
        quaternary.QUATERNARY_FIGURES,
    ),
    (
        quaternary.QUATERNARY_MODELS,
        quaternary.QUATERNARY_MODEL_ARRAYS,
        quaternary.QUATERNARY_MODEL_PROTEINS,
    ),
)
_REMOVED = "removed, as some of its rows were lost"
_KEPT = "kept, but it may lack assemblies or symmetry copies"


class Damage:
    """The damaged files of a snapshot, and what is left without them."""

    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = self.left = snapshot
        files = [(table, file) for table in TABLES.values() for file in snapshot.files(table)]
        self.files: dict[Table, dict[DataFile, str]] = {}
        for table, file, cause in damaged_files(snapshot.root, files):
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
        related = {other for table in tables for other in dependents(table, column)}
        left = {table: self.ids_left(table, column) for table in related}
        known: set[str] = set().union(*left.values())
        suspects = {t: known - left[t] if is_in_one_file else known for t in tables}
        return {name for table, ids in suspects.items() for name in self.may_have_held(table, ids)}


def repair(writer: Writer) -> list[Loss]:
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
            retire_with_dependents(writer, table, ids)
        if kind != "proteins":  # only some of those can be named, so their file's range stands
            losses += lost_entries(damage.left, kind, _ENTRIES[kind][0], ids, _REMOVED)
    for table, ids in doubtful.items():
        _have_read_again(writer, damage.left, table, ids - lost[table.name])
    kept = doubtful[STRUCTURES] - lost["structures"]
    losses += lost_entries(damage.left, "structures", STRUCTURES, kept, _KEPT)
    writer.retire(RELEASES, "item", lost["structures"] | doubtful[STRUCTURES])
    for tables in _BUILT_TOGETHER:
        ids = damage.ids_hit(tables, is_in_one_file=False)
        for table in tables:
            retire_with_dependents(writer, table, ids)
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
