"""Every stored table, declared once."""

from warehouse.store.schema import Table
from warehouse.store.tables import (
    annotations,
    bookkeeping,
    mappings,
    quaternary,
    sequences,
    sifts,
    site_models,
    sites,
    structures,
)

TABLES: dict[str, Table] = {
    table.name: table
    for module in (
        *(structures, sites, site_models, sequences, quaternary),
        *(sifts, mappings, annotations, bookkeeping),
    )
    for table in vars(module).values()
    if isinstance(table, Table)
}
SQL_TABLES = {table.sql_name: table for table in TABLES.values()}
