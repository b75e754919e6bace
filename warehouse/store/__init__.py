"""Immutable Parquet files, listed by one JSON manifest per snapshot."""

from warehouse.store.folder import Store
from warehouse.store.snapshot import Snapshot
from warehouse.store.writer import Writer

__all__ = ["Snapshot", "Store", "Writer"]
