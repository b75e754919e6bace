"""Take entries out of the store, with all that was derived from them."""

from collections.abc import Collection, Sequence

from warehouse.errors import WarehouseError
from warehouse.ids import to_structure_id
from warehouse.loading.annotations import remove_annotations
from warehouse.store import Writer
from warehouse.store.schema import Table
from warehouse.store.tables import TABLES
from warehouse.store.tables.bookkeeping import RELEASES
from warehouse.store.tables.sequences import OLIGOMER_LABELS, PROTEINS
from warehouse.store.tables.sites import SITES, TEMPLATES
from warehouse.store.tables.structures import STRUCTURES

# Each is removed by its first key column.
REMOVABLE = {
    "structures": STRUCTURES,
    "templates": TEMPLATES,
    "proteins": PROTEINS,
    "sites": SITES,
    "labels": OLIGOMER_LABELS,
}


def retire_with_dependents(writer: Writer, table: Table, ids: Collection[str]) -> None:
    """Retire rows by their first key column, and the rows of any table that refer to them."""
    _retire(writer, table, table.key[0], ids)


def _retire(writer: Writer, table: Table, column: str, ids: Collection[str]) -> None:
    writer.retire(table, column, ids)
    for other in TABLES.values():
        if table in other.references and column in other.column_names:
            _retire(writer, other, column, ids)


def remove(writer: Writer, kind: str, names: Sequence[str]) -> int:
    """Remove all of `names` or, if one is unknown and so perhaps mistyped, none."""
    if kind == "annotations":
        ids, stored = set(names), remove_annotations(writer, names)
    elif table := REMOVABLE.get(kind):
        column = table.key[0]
        ids = {to_structure_id(name) if column == "structure_id" else name for name in names}
        stored = writer.snapshot.read(table, [column], keys=ids)[column].to_pylist()
        retire_with_dependents(writer, table, ids)
        writer.retire(RELEASES, "item", ids if table is STRUCTURES else ())
    else:
        raise WarehouseError(f"cannot remove {kind}; choose annotations, {', '.join(REMOVABLE)}")
    if unknown := sorted(ids.difference(stored)):
        raise WarehouseError(f"nothing was removed: the store's {kind} lack {', '.join(unknown)}")
    return len(ids)
