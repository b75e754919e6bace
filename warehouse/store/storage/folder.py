"""A store in a folder. Locks and leases are `flock`s, which end with their process."""

import contextlib
import fcntl
import hashlib
import os
import weakref
from collections.abc import Collection, Iterator
from pathlib import Path

from warehouse.basics.errors import StoreError
from warehouse.basics.lazy import lazily
from warehouse.store.storage.interface import LOCK, Entry, Storage

with lazily():
    import filelock
    from pyarrow import parquet as pq


def checksum(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


class Folder(Storage):
    @property
    def local(self) -> Path:
        return Path(self.address)

    def listing(self, folder: str) -> dict[str, Entry]:
        found: dict[str, Entry] = {}
        try:
            for entry in list(os.scandir(self.locate(folder))):
                if entry.is_dir():
                    found |= self.listing(f"{folder}/{entry.name}")
                    continue
                with contextlib.suppress(FileNotFoundError):
                    status = entry.stat()
                    found[f"{folder}/{entry.name}"] = Entry(status.st_size, status.st_mtime)
        except FileNotFoundError:
            pass
        except OSError as error:
            raise StoreError(f"{self}: cannot read the store ({error.strerror})") from error
        return found

    def read(self, name: str) -> bytes:
        return (self.local / name).read_bytes()

    def checksum(self, name: str) -> str:
        return checksum(self.local / name)

    def parquet(self, name: str, size: int, encoded: Collection[str]) -> "pq.ParquetFile":
        return pq.ParquetFile(self.local / name, read_dictionary=list(encoded), pre_buffer=False)

    def fetch(self, name: str, entry: Entry) -> Path:
        return self.local / name

    def put(self, draft: Path, name: str, *, is_fetched: bool = False) -> None:
        _flush(draft)
        _flush(draft.replace(self._place_for(name)).parent)

    def create(self, name: str, content: bytes) -> None:
        with self.draft() as draft:
            draft.write_bytes(content)
            _flush(draft)
            os.link(draft, path := self._place_for(name))
        _flush(path.parent)

    def _place_for(self, name: str) -> Path:
        path = self.local / name
        for folder in reversed([above for above in path.parents if not above.is_dir()]):
            folder.mkdir(exist_ok=True)
            _flush(folder.parent)
        return path

    def move(self, name: str, target: str) -> None:
        (self.local / name).rename(self._place_for(target))

    def delete(self, names: Collection[str]) -> None:
        for name in names:
            (self.local / name).unlink(missing_ok=True)
        inner = {above for name in names for above in Path(name).parents[:-2]}
        for folder in sorted(inner, reverse=True):
            with contextlib.suppress(OSError):  # unless it is empty
                (self.local / folder).rmdir()

    @contextlib.contextmanager
    def locked(self) -> Iterator[None]:
        for name in ("snapshots", "tables"):
            (self.local / name).mkdir(parents=True, exist_ok=True)
        try:
            with filelock.FileLock(self.local / LOCK, blocking=False):
                yield
        except filelock.Timeout as error:
            raise self.busy() from error

    def lease(self, name: str) -> object:
        return _Lease(self.local / name)

    def delete_unless_leased(self, name: str) -> bool:
        path = self.local / name
        with contextlib.suppress(BlockingIOError, PermissionError), path.open("rb+") as stream:
            fcntl.flock(stream, fcntl.LOCK_EX | fcntl.LOCK_NB)
            path.unlink()
            _flush(path.parent)  # a manifest must never outlast its files
        return not path.exists()

    def is_shared_with_writer(self) -> bool:
        return os.access(self.local / "tables", os.W_OK)


class _Lease:
    """A shared lock, which needs no right to write."""

    def __init__(self, path: Path) -> None:
        stream = path.open("rb")
        weakref.finalize(self, stream.close)
        try:
            fcntl.flock(stream, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            raise FileNotFoundError(path) from None  # it is being deleted
        except OSError:
            pass  # a file system without locks; the retention period still protects readers


def _flush(path: Path) -> None:
    """Make a file's content, or a folder's entries, survive a power cut."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
