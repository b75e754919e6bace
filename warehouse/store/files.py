"""Immutable Parquet files: written once, flushed to disk, and then named by manifests."""

import errno
import hashlib
import os
import uuid
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from warehouse.basics.errors import StoreError
from warehouse.basics.lazy import lazily
from warehouse.store.schema import Table

with lazily():
    import pyarrow as pa
    from pyarrow import compute as pc
    from pyarrow import parquet as pq

ROW_GROUP_ROWS = 131_072


class DataFile(NamedTuple):
    path: str  # relative to the store, so that a store can be moved
    rows: int
    live_rows: int
    size: int
    sha256: str
    first: str  # the range of the first key column
    last: str

    def damage(self, root: Path, *, is_thorough: bool = True) -> str | None:
        """What is wrong with it. Only a thorough check reads it."""
        try:
            if (size := (root / self.path).stat().st_size) != self.size:
                return f"it has {size:,} bytes, not {self.size:,}"
            if is_thorough and checksum(root / self.path) != self.sha256:
                return "its checksum differs"
        except OSError as error:
            # Such as a lack of rights, which must not be mended by dropping the file.
            if error.errno not in (errno.ENOENT, errno.EIO):
                raise StoreError(f"{root / self.path}: {error.strerror}") from error
            return error.strerror
        return None


def checksum(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def write_file(root: Path, table: Table, parts: Iterable["pa.Table"]) -> DataFile | None:
    """Write `parts` as one file of `table`, or nothing if they hold no rows. Safe in workers."""
    path = root / "tables" / table.name / f"{uuid.uuid4().hex}.parquet"
    writer, rows, keys = None, 0, []
    try:
        for part in parts:
            if part.num_rows == 0:
                continue
            part = table.conform(part)
            writer = writer or _open_writer(path, table, part.schema)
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
        with path.open("rb+") as stream:
            os.fsync(stream.fileno())
        sha256 = checksum(path)
    except BaseException:
        path.unlink(missing_ok=True)
        raise
    relative = path.relative_to(root).as_posix()
    return DataFile(relative, rows, rows, path.stat().st_size, sha256, min(keys), max(keys))


def sync_folder(folder: Path) -> None:
    """Make a folder's new entries survive a power cut."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def _open_writer(path: Path, table: Table, schema: "pa.Schema") -> "pq.ParquetWriter":
    path.parent.mkdir(parents=True, exist_ok=True)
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
