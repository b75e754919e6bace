"""A protein warehouse: active sites and quaternary structure, in Parquet and DuckDB SQL."""

from typing import TYPE_CHECKING, Any

from warehouse.basics.errors import BatchError, InputError, QueryError, StoreError, WarehouseError
from warehouse.basics.lazy import lazily

with lazily():
    from warehouse import api as _api

if TYPE_CHECKING:
    from warehouse.api import Warehouse

__all__ = ["BatchError", "InputError", "QueryError", "StoreError", "Warehouse", "WarehouseError"]


def __getattr__(name: str) -> Any:
    """The API loads at its first use, so that the program can see to Ctrl-C before that."""
    if name != "Warehouse":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return _api.Warehouse
