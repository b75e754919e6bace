"""Entries of one ingest that give the same id different values."""

import polars as pl

from warehouse.basics.errors import InputError
from warehouse.ingest.loading.batch import Batch


def refuse_conflicts(batch: Batch, claims: pl.DataFrame, key: str, value: str, what: str) -> None:
    """Fail each file in which a `key` has another `value` than elsewhere in the batch.

    `claims` has those two columns, `path` and `line`. `what` names the values, in the plural.
    """
    claims = from_good_files(batch, claims).select(key, value, "path", "line")
    repeated = claims.filter(pl.col(key).is_duplicated())
    disputed = repeated.filter(pl.col(value).n_unique().over(key) > 1).sort("path", "line")
    for (path,), own in disputed.group_by("path", maintain_order=True):
        first = own.row(0, named=True)
        rivals = disputed.filter(pl.col(key) == first[key], pl.col(value).ne_missing(first[value]))
        rival = rivals.row(0, named=True)
        place = f"line {rival['line']}" + f" of {rival['path']}" * (rival["path"] != path)
        cause = f"{first[key]} has different {what} at line {first['line']} and at {place}"
        if others := own[key].n_unique() - 1:
            cause += f" (and so for {others:,} more)"
        batch.failures.append(InputError(path, cause))


def from_good_files(batch: Batch, rows: pl.DataFrame) -> pl.DataFrame:
    """The rows whose `path` has not failed."""
    failed = pl.Series(list(batch.failed_paths), dtype=pl.String)
    return rows.filter(~pl.col("path").is_in(failed.implode()))
