"""Store SIFTS' tables. Each file is a whole release, so it replaces its table."""

import os
from collections.abc import Iterable
from pathlib import Path

import polars as pl

from warehouse.basics.errors import InputError
from warehouse.ingest.formats.sifts import read_sifts
from warehouse.ingest.formats.spreadsheets.tabular import TABLE_SUFFIXES
from warehouse.ingest.loading.batch import Batch, why_not_removed
from warehouse.store import Merged, Table, Writer


def load_sifts(writer: Writer, paths: Iterable[str | os.PathLike[str]], *, replace: bool) -> Batch:
    batch = Batch.find("sifts", paths, TABLE_SUFFIXES)
    found: dict[Table, list[tuple[Path, pl.DataFrame]]] = {}
    for source, (table, rows) in batch.read_each(lambda source: read_sifts(source.path)):
        found.setdefault(table, []).append((source.path, rows))
    for table, ((path, rows), *rivals) in found.items():
        if rivals:
            cause = f"{rivals[0][0]} would also replace {table.name}; ingest one of them"
            batch.failures.append(InputError(path, cause))
        else:
            _replace_table(writer, batch, table, path, rows, replace)
    return batch


def _replace_table(
    writer: Writer, batch: Batch, table: Table, path: Path, rows: pl.DataFrame, replace: bool
) -> None:
    stored = pl.DataFrame(writer.snapshot.read(table))
    added = len(rows.join(stored, on=table.key, how="anti"))
    removed = len(stored) - (len(rows) - added)
    command = "ingest sifts" if writer.operation.startswith("ingest") else "fetch sifts"
    if not replace and (cause := why_not_removed(table.name, removed, len(stored), command)):
        batch.failures.append(InputError(path, cause))
        return
    same = len(rows.join(stored, on=table.column_names, how="semi", nulls_equal=True))
    writer.overwrite(table, rows.to_arrow())
    batch.count(Merged(added, len(rows) - added - same, same))
    batch.removed += removed
