"""Proteins that were read but are not yet stored.

Whether an entry is stored depends on the end of its file and on the other files. So entries wait
in a temporary file, and only the few columns that decide it stay in memory.
"""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import numpy as np
import polars as pl
import pyarrow as pa

from warehouse.ingest.sequences import ENTRY_SCHEMA

_INDEXED = ["accession", "origin", "revised_on", "sequence_hash", "content_hash", "line"]


class Staging:
    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._stream = pa.ipc.new_stream(file, ENTRY_SCHEMA)
        self._index: list[pl.DataFrame] = []
        self.add(Path(), ENTRY_SCHEMA.empty_table())

    def add(self, path: Path, entries: pa.Table) -> None:
        self._stream.write_table(entries)
        # A copy, since a view of some columns can keep the buffer of all of them alive.
        index = entries.select(_INDEXED).take(np.arange(entries.num_rows))
        self._index.append(pl.DataFrame(index).with_columns(path=pl.lit(str(path))))

    def index(self) -> pl.DataFrame:
        """One row per entry, with its `path` and its `row` number."""
        return pl.concat(self._index).with_row_index("row")

    def take(self, rows: pl.Series) -> pa.Table:
        """The entries with these row numbers, in the order added. Call it after the last `add`."""
        is_wanted = np.zeros(sum(map(len, self._index)), bool)
        is_wanted[rows.to_numpy()] = True
        self._file.seek(0)
        parts, start = [], 0
        for entries in pa.ipc.open_stream(self._file):
            parts.append(entries.filter(is_wanted[start : start + entries.num_rows]))
            start += entries.num_rows
        return pa.Table.from_batches(parts, ENTRY_SCHEMA)


@contextmanager
def staging() -> Iterator[Staging]:
    with tempfile.TemporaryFile(prefix="warehouse-") as file:
        yield Staging(file)
