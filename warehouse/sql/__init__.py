"""DuckDB over one snapshot. Each `.sql` file in `views/` is one view."""

from warehouse.sql.catalog import renew_catalog
from warehouse.sql.connection import Session, connect

__all__ = ["Session", "connect", "renew_catalog"]
