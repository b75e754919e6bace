"""A protein warehouse: active sites and quaternary structure, in Parquet and DuckDB SQL."""

from warehouse.api import Warehouse
from warehouse.errors import BatchError, InputError, QueryError, StoreError, WarehouseError

__all__ = ["BatchError", "InputError", "QueryError", "StoreError", "Warehouse", "WarehouseError"]
