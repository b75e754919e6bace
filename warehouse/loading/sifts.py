"""Store SIFTS' tables. Each file is a whole release, so it replaces its table."""

import os
from collections.abc import Iterable

import polars as pl

from warehouse.errors import InputError
from warehouse.ingest.sifts import read_sifts
from warehouse.ingest.tabular import TABLE_SUFFIXES
from warehouse.loading.batch import Batch
from warehouse.store import Writer
from warehouse.store.schema import Table
from warehouse.store.writer import Merged


def load_sifts(writer: Writer, paths: Iterable[str | os.PathLike[str]]) -> Batch:
    batch = Batch.find("sifts", paths, TABLE_SUFFIXES)
    found: dict[Table, list] = {}
    for source, (table, rows) in batch.read_each(lambda source: read_sifts(source.path)):
        found.setdefault(table, []).append((source.path, rows))
    for table, ((path, rows), *rivals) in found.items():
        if rivals:
            cause = f"{rivals[0][0]} would also replace {table.name}; ingest one of them"
            batch.failures.append(InputError(path, cause))
        else:
            batch.count(replace_table(writer, table, rows))
    return batch


def replace_table(writer: Writer, table: Table, rows: pl.DataFrame) -> Merged:
    """Make `rows` the whole table, unless it has just those already."""
    rows = rows.select(table.column_names).sort(table.key)
    stored = pl.DataFrame(writer.snapshot.read(table))
    if stored.sort(table.key).equals(rows):
        return Merged(0, 0, len(rows))
    added = len(rows.join(stored, on=table.key, how="anti"))
    same = len(rows.join(stored, on=table.column_names, how="semi", nulls_equal=True))
    writer.clear(table)
    writer.add(table, rows.to_arrow())
    return Merged(added, len(rows) - added - same, same)
