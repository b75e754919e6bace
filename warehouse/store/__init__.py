"""Immutable Parquet files, listed by one JSON manifest per snapshot."""

from warehouse.store.files import Addition, DataFile, write_file, write_unless_few
from warehouse.store.schema import Column, Table
from warehouse.store.snapshot import Snapshot
from warehouse.store.storage import Storage
from warehouse.store.store import Store
from warehouse.store.writer import Merged, Writer

__all__ = [
    "Addition",
    "Column",
    "DataFile",
    "Merged",
    "Snapshot",
    "Storage",
    "Store",
    "Table",
    "Writer",
    "write_file",
    "write_unless_few",
]
