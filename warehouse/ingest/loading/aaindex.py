"""Store amino-acid scales."""

import os
from collections.abc import Sequence

import polars as pl

from warehouse.ingest.formats.aaindex import AAINDEX_SUFFIXES, built_in_path, read_aaindex
from warehouse.ingest.loading.batch import Batch
from warehouse.ingest.loading.claims import from_good_files, refuse_conflicts
from warehouse.ingest.tables.sequences import AAINDEX
from warehouse.store import Writer


def load_aaindex(writer: Writer, paths: Sequence[str | os.PathLike[str]]) -> Batch:
    """Store the scales in `paths` or, given none, those of the `aaindex` package."""
    batch = Batch.find("aaindex", paths or [built_in_path()], AAINDEX_SUFFIXES)
    parts = [
        pl.DataFrame(rows).with_columns(path=pl.lit(str(source.path)))
        for source, rows in batch.read_each(lambda source: read_aaindex(source.path))
    ]
    if not parts:
        return batch
    rows = pl.concat(parts)
    scales = rows.group_by("path", "line", "index_id").agg(
        pl.col("value").cast(pl.String).fill_null("NA").str.join(" ")
    )
    refuse_conflicts(batch, scales, "index_id", "value", "values")
    rows = from_good_files(batch, rows).unique(AAINDEX.key, keep="first")
    batch.count(writer.merge(AAINDEX, rows.to_arrow(), by=["index_id"]))
    return batch
