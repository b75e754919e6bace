"""The Python API, a module per subject.

Heavy libraries are imported where they are used, so that commands start fast.
"""

from typing import TYPE_CHECKING

from warehouse.api.analysis import Analysing
from warehouse.api.build import Building
from warehouse.api.ingest import Ingesting
from warehouse.api.predict import Predicting
from warehouse.api.report import Reporting
from warehouse.api.sql import Querying
from warehouse.api.upkeep import Upkeep
from warehouse.interrupts import interruptible

if TYPE_CHECKING:
    import polars as pl


class Warehouse(
    Analysing,
    Upkeep,
    Ingesting,
    Building,
    Predicting,
    Querying,
    Reporting,
):
    """A store, and all that can be done with it.

    Parameters
    ----------
    store
        The store's folder; else `$WAREHOUSE_STORE`, else `./warehouse-store`. The first ingest
        creates it.
    jobs
        The number of worker processes; by default, one per core.
    scheduler
        The address, or scheduler file, of a Dask cluster that ingests and builds instead.

    Notes
    -----
    Each `ingest_` method takes files, folders and archives, one by one or as a list. It returns
    the number of entries that were `added`, `changed`, `unchanged` and `removed`. If some files
    are bad it stores the others, and then raises `BatchError`.
    """

    @interruptible()
    def demo(self) -> "pl.DataFrame":
        """Ingest the sample that ships with the package, and build both analyses from it."""
        from warehouse.demo import ingest_sample

        ingest_sample(self)
        return self.build()
