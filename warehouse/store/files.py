"""Immutable Parquet files: written once, and then named by manifests."""

import errno
import uuid
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple, TypeAlias

from warehouse.basics.errors import StoreError
from warehouse.basics.lazy import lazily
from warehouse.store.schema import Table
from warehouse.store.storage import Entry, Storage
from warehouse.store.storage.folder import checksum

with lazily():
    import pyarrow as pa
    from pyarrow import compute as pc
    from pyarrow import parquet as pq

TABLES = "tables"
ROW_GROUP_ROWS = 131_072
FEW_BYTES = 2**20  # of rows in memory; to open a file of fewer takes longer than to read it


class DataFile(NamedTuple):
    path: str  # relative to the store, so that a store can be moved
    rows: int
    live_rows: int
    size: int
    sha256: str
    first: str  # the range of the first key column
    last: str

    def damage(
        self, storage: Storage, stored: Mapping[str, Entry], *, is_thorough: bool
    ) -> str | None:
        """What is wrong with it, given the `stored` files. Only a thorough check reads it."""
        if self.path not in stored:
            return "No such file or directory"
        if (size := stored[self.path].size) != self.size:
            return f"it has {size:,} bytes, not {self.size:,}"
        try:
            if is_thorough and storage.checksum(self.path) != self.sha256:
                return "its checksum differs"
        except OSError as error:
            # Such as a lack of rights, which must not be mended by dropping the file.
            if error.errno not in (errno.ENOENT, errno.EIO):
                raise StoreError(f"{storage.locate(self.path)}: {error.strerror}") from error
            return error.strerror
        return None


Addition: TypeAlias = "DataFile | pa.Table | None"


def write_unless_few(storage: Storage, table: Table, rows: "pa.Table") -> Addition:
    """A few rows are returned, for the writer to put in one file with others. Safe in workers."""
    if not rows.num_rows:
        return None
    return table.decoded(rows) if rows.nbytes < FEW_BYTES else write_file(storage, table, [rows])


def write_file(storage: Storage, table: Table, parts: Iterable["pa.Table"]) -> DataFile | None:
    """Write `parts` as one file of `table`, or nothing if they hold no rows. Safe in workers."""
    name = f"{TABLES}/{table.name}/{uuid.uuid4().hex}.parquet"
    writer, rows, keys = None, 0, []
    with storage.draft() as draft:
        for part in parts:
            if part.num_rows == 0:
                continue
            part = table.conform(part)
            writer = writer or _open_writer(draft, table, part.schema)
            flags = part[table.set_apart] if table.set_apart else None
            for group in [part.filter(flags), part.filter(pc.invert(flags))] if flags else [part]:
                if group.num_rows:
                    writer.write_table(group, ROW_GROUP_ROWS)
            rows += part.num_rows
            distinct = pc.unique(part[table.key[0]]).cast("string")
            keys += pc.min_max(distinct).as_py().values()
        if writer is None:
            return None
        writer.close()
        file = DataFile(
            name, rows, rows, draft.stat().st_size, checksum(draft), min(keys), max(keys)
        )
        storage.put(draft, name)
    return file


def _open_writer(path: Path, table: Table, schema: "pa.Schema") -> "pq.ParquetWriter":
    leaves = {
        column.name + ".list.element" * column.type.count("[]"): column.type.rstrip("[]")
        for column in table.columns
    }
    # Measurements rarely repeat, so a dictionary only costs time; split bytes compress better.
    encodings = {
        leaf: "BYTE_STREAM_SPLIT" for leaf, kind in leaves.items() if kind in ("float", "double")
    }
    # Most integers count up, as the positions of atoms and residues do.
    encodings |= {c.name: "DELTA_BINARY_PACKED" for c in table.columns if c.type == "integer"}
    encodings |= {c.name: "PLAIN" for c in table.columns if not c.repeats}
    parents = [parent.key[0] for parent in table.references]
    return pq.ParquetWriter(
        path,
        schema,
        compression="zstd",
        compression_level=1,
        use_dictionary=[leaf for leaf in leaves if leaf not in encodings],
        column_encoding=encodings,
        write_batch_size=2**16,
        write_statistics=[*table.key, *parents, "pdb_id", table.set_apart or ""],
        store_schema=False,
    )
