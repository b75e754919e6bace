"""Proteins that were read but are not yet stored.

Whether an entry is stored depends on the end of its file and on the other files. So entries wait
in a temporary file, and only the few columns that decide it stay in memory. They wait in sorted
runs, so that a range of accessions can be taken without reading all the others.
"""

import os
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, NamedTuple

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc

from warehouse.ingest.formats.proteins.sequences import ENTRY_SCHEMA

RUN_BYTES = 64 * 2**20
PAGE_ENTRIES = 500

_INDEXED = ["accession", "origin", "revised_on", "sequence_hash", "content_hash", "line"]


class Page(NamedTuple):
    first_row: int
    offset: int  # in the file
    size: int


class Staging:
    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._reading = threading.Lock()
        self._run: list[pa.Table] = []
        self._index: list[pa.Table] = []
        self._pages: list[Page] = []
        self._count = self._waiting = 0
        self.add(Path(), ENTRY_SCHEMA.empty_table())

    def add(self, path: Path, entries: pa.Table) -> None:
        self._run.append(entries.append_column("path", pa.repeat(str(path), entries.num_rows)))
        self._waiting += entries.nbytes
        if self._waiting >= RUN_BYTES:
            self._write_run()

    def index(self) -> pl.DataFrame:
        """One row per entry, with its `path` and a `row` number that never changes."""
        if self._run:
            self._write_run()
        return pl.DataFrame(pa.concat_tables(self._index)).with_row_index("row")

    def take(self, rows: pl.Series) -> pa.Table:
        """The entries with these row numbers, in that order. Safe in threads."""
        wanted = rows.to_numpy().astype(np.int64)
        first_rows = np.array([page.first_row for page in self._pages])
        page_of_row = np.searchsorted(first_rows, wanted, side="right") - 1
        numbers, places = np.unique(page_of_row, return_inverse=True)
        pages = [self._read(self._pages[number]) for number in numbers]
        starts = np.cumsum([0, *map(len, pages)])
        entries = pa.Table.from_batches(pages, ENTRY_SCHEMA)
        return entries.take(starts[places] + wanted - first_rows[page_of_row])

    def _write_run(self) -> None:
        run, self._run, self._waiting = pa.concat_tables(self._run), [], 0
        run = run.take(pc.sort_indices(run["accession"]))
        self._index.append(run.select([*_INDEXED, "path"]))
        for entries in run.drop_columns("path").to_batches(PAGE_ENTRIES):
            offset = self._file.seek(0, os.SEEK_END)
            self._pages.append(Page(self._count, offset, self._file.write(entries.serialize())))
            self._count += len(entries)

    def _read(self, page: Page) -> pa.RecordBatch:
        with self._reading:
            self._file.seek(page.offset)
            content = self._file.read(page.size)
        return pa.ipc.read_record_batch(pa.py_buffer(content), ENTRY_SCHEMA)


@contextmanager
def staging() -> Iterator[Staging]:
    with tempfile.TemporaryFile(prefix="warehouse-") as file:
        yield Staging(file)
