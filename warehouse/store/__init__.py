"""Immutable Parquet files, listed by one JSON manifest per snapshot."""

from warehouse.store.files import DataFile, write_file
from warehouse.store.folder import Store
from warehouse.store.schema import Column, Table
from warehouse.store.snapshot import Snapshot
from warehouse.store.writer import Merged, Writer

__all__ = ["Column", "DataFile", "Merged", "Snapshot", "Store", "Table", "Writer", "write_file"]
