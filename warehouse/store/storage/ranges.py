"""An immutable object as a file, of which only the parts that are read are fetched."""

import functools
import io
import threading
from collections.abc import Collection, Sequence
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from warehouse.store.storage.objects import Objects

TAIL_BYTES = 2**14  # enough for most footers
SMALL_BYTES = 2**18  # so much costs little more than the request does


@functools.lru_cache(maxsize=512)
def _remembered(objects: Objects, name: str, span: range) -> bytes:
    """Footers and small tables are read again by every query."""
    return objects.get(name, span).content


class _Position(threading.local):
    """DuckDB's threads share a file, and each seeks before it reads."""

    offset = 0


class RemoteFile(io.RawIOBase):
    def __init__(self, objects: Objects, name: str, size: int) -> None:
        self._objects, self._name, self.size = objects, name, size
        self._position, self._held = _Position(), (0, b"")

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._position.offset = offset + (0, self._position.offset, self.size)[whence]
        return self._position.offset

    def read(self, size: int = -1) -> bytes:
        start = self._position.offset
        stop = self._position.offset = self.size if size < 0 else min(start + size, self.size)
        first, content = self.hold(start, stop)
        return content[start - first : stop - first]

    def hold(self, start: int, stop: int) -> tuple[int, bytes]:
        """Fetch these bytes in one request, for the reads that follow. Returns all that it has."""
        first, content = self._held
        if start >= stop or (first <= start and stop <= first + len(content)):
            return first, content
        if start >= self.size - TAIL_BYTES:
            start, stop = max(self.size - TAIL_BYTES, 0), self.size
        if len(span := range(start, stop)) <= SMALL_BYTES:
            content = _remembered(self._objects, self._name, span)
        else:
            content = self._objects.get(self._name, span).content
        self._held = start, content
        return start, content


class RemoteParquet(pq.ParquetFile):
    """Arrow's own read-ahead calls Python from threads, which can outlive the interpreter."""

    def __init__(self, file: RemoteFile, encoded: Collection[str]) -> None:
        super().__init__(file, read_dictionary=list(encoded), pre_buffer=False)
        self._file = file

    def read_row_group(self, group: int, columns: Sequence[str], **options: Any) -> pa.Table:
        """In one request, unless most of what lies between the columns is not wanted."""
        row_group = self.metadata.row_group(group)
        spans = [
            (
                start := c.dictionary_page_offset or c.data_page_offset,
                start + c.total_compressed_size,
            )
            for c in map(row_group.column, range(row_group.num_columns))
            if c.path_in_schema.partition(".")[0] in columns
        ]
        first, last = min(spans)[0], max(spans)[1]
        if last - first <= SMALL_BYTES + 2 * sum(stop - start for start, stop in spans):
            self._file.hold(first, last)
        return super().read_row_group(group, columns, **options)
