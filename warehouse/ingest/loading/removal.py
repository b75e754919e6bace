"""Take entries out of the store, with all that was derived from them."""

from collections.abc import Iterable, Sequence

import pyarrow.compute as pc

from warehouse.basics.errors import WarehouseError
from warehouse.basics.ids import to_structure_id
from warehouse.ingest.loading.annotations import remove_annotations
from warehouse.ingest.tables.bookkeeping import RELEASES, REMOVALS
from warehouse.ingest.tables.sequences import OLIGOMER_LABELS, PROTEINS
from warehouse.ingest.tables.sites import SITES, TEMPLATES
from warehouse.ingest.tables.structures import STRUCTURES
from warehouse.store import Snapshot, Table, Writer

# Each is removed by its first key column.
REMOVABLE = {
    "structures": STRUCTURES,
    "templates": TEMPLATES,
    "proteins": PROTEINS,
    "sites": SITES,
    "labels": OLIGOMER_LABELS,
}


def record_removals(writer: Writer, kind: str, removals: Iterable[tuple[str, str]]) -> None:
    """Note each (id, detail) in `removals`."""
    rows = [{"id": name, "kind": kind, "detail": detail} for name, detail in removals]
    if rows:
        writer.merge(REMOVALS, REMOVALS.from_records(rows))


def read_removals(snapshot: Snapshot, kind: str) -> dict[str, set[str]]:
    """The details of each id."""
    found: dict[str, set[str]] = {}
    for row in snapshot.read(REMOVALS).filter(pc.field("kind") == kind).to_pylist():
        found.setdefault(row["id"], set()).add(row["detail"])
    return found


def remove(writer: Writer, kind: str, names: Sequence[str]) -> int:
    """Remove all of `names` or, if one is unknown and so perhaps mistyped, none."""
    if kind == "annotations":
        ids, stored = set(names), remove_annotations(writer, names)
    elif table := REMOVABLE.get(kind):
        column = table.key[0]
        ids = {to_structure_id(name) if column == "structure_id" else name for name in names}
        stored = writer.snapshot.read(table, [column], keys=ids)[column].to_pylist()
        writer.retire_with_dependents(table, ids)
        writer.retire(RELEASES, "item", ids if table is STRUCTURES else ())
        _remember(writer, table, ids)
    else:
        raise WarehouseError(
            f"cannot remove {kind}; choose annotations, views, {', '.join(REMOVABLE)}"
        )
    if unknown := sorted(ids.difference(stored)):
        raise WarehouseError(f"nothing was removed: the store's {kind} lack {', '.join(unknown)}")
    return len(ids)


def _remember(writer: Writer, table: Table, ids: set[str]) -> None:
    """A template that `build` cut stays removed, for as long as its structure's sites stay."""
    if table is TEMPLATES:
        rows = writer.snapshot.read(TEMPLATES, keys=ids).to_pylist()
        cut = [(r["source_structure_id"], r["template_id"]) for r in rows if r["origin"] == "sites"]
        record_removals(writer, "template", cut)
    elif table is SITES:
        removed = read_removals(writer.snapshot, "template")
        writer.retire(REMOVALS, "detail", {name for key in ids for name in removed.get(key, ())})
