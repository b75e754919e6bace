"""Every stored table, declared once."""

from warehouse.store.schema import Table
from warehouse.store.tables import (
    bookkeeping,
    quaternary,
    sequences,
    site_models,
    sites,
    structures,
)

TABLES: dict[str, Table] = {
    table.name: table
    for module in (structures, sites, site_models, sequences, quaternary, bookkeeping)
    for table in vars(module).values()
    if isinstance(table, Table)
}
