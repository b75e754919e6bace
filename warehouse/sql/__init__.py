"""DuckDB over one snapshot: its views, connections to them, and the catalog for other clients."""

from warehouse.sql.connection import Session, connect

__all__ = ["Session", "connect"]
