"""`status`: what the store holds, and what is stale."""

import logging
from collections.abc import Iterable

import polars as pl

from warehouse.store import Snapshot

logger = logging.getLogger(__name__)


def status(snapshot: Snapshot, stale: Iterable[str]) -> pl.DataFrame:
    if snapshot.number:
        when = f"{snapshot.operation}, {snapshot.created_at}"
        logger.info("%s at snapshot %d (%s)", snapshot.storage, snapshot.number, when)
    if names := ", ".join(stale):
        logger.info("Stale, until the next `warehouse build`: %s", names)
    rows = [
        (table.name, snapshot.row_count(table), len(files), sum(file.size for file in files))
        for table in snapshot.schema.tables
        if (files := snapshot.files(table))
    ]
    schema = {"table": pl.String, "rows": pl.Int64, "files": pl.Int64, "bytes": pl.Int64}
    return pl.DataFrame(rows, schema, orient="row")
