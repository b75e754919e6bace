"""A store in an S3 bucket. Tables are read in ranges, and indexes are cached on this machine."""

import hashlib
import os
import re
import weakref
from collections.abc import Collection, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path

import platformdirs

from warehouse.basics.errors import StoreError
from warehouse.basics.hashing import hash_values
from warehouse.basics.lazy import lazily
from warehouse.store.storage.folder import Folder
from warehouse.store.storage.interface import LOCK, Entry, Storage
from warehouse.store.storage.leases import LEASES, ReadLease, WriteLease, is_leased
from warehouse.store.storage.objects import DeniedError, Objects

with lazily():
    from pyarrow import parquet as pq

    from warehouse.store.storage import ranges

BLOCK_BYTES = 2**24
CONNECTIONS = 8

_read_leases: "weakref.WeakValueDictionary[str, ReadLease]" = weakref.WeakValueDictionary()
_write_leases: dict["Bucket", WriteLease] = {}


class Bucket(Storage):
    @classmethod
    def at(cls, path: str) -> "Bucket":
        """`path` is what follows `s3:`. It is not repeated in errors, as it may hold a secret."""
        parts = [part for part in path.split("/") if part]
        if not parts or not re.fullmatch(r"[\w.-]+", parts[0]) or "@" in path or "?" in path:
            raise StoreError(
                "write a bucket's store as s3://BUCKET/PATH; credentials and the endpoint come "
                "from AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY and AWS_ENDPOINT_URL, or a profile"
            )
        return cls("s3://" + "/".join(parts))

    @property
    def objects(self) -> Objects:
        bucket, _, prefix = f"{self.address}/".removeprefix("s3://").partition("/")
        return Objects(bucket, prefix)

    @property
    def local(self) -> Path:
        caches = platformdirs.user_cache_path("protein-warehouse") / "buckets"
        folder = caches / hash_values(self.objects.endpoint(), self.address)
        try:
            folder.mkdir(0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise StoreError(f"{folder}: a bucket needs this cache ({error.strerror})") from error
        return folder

    def listing(self, folder: str) -> dict[str, Entry]:
        return self.objects.listing(folder)[0]

    def read(self, name: str) -> bytes:
        return self.objects.get(name).content

    def checksum(self, name: str) -> str:
        digest, size = hashlib.sha256(), self.objects.entry(name).size
        for start in range(0, size, BLOCK_BYTES):
            digest.update(self.objects.get(name, range(start, start + BLOCK_BYTES)).content)
        return digest.hexdigest()

    def parquet(self, name: str, size: int, encoded: Collection[str]) -> "pq.ParquetFile":
        if name.startswith("/"):
            return Folder("/").parquet(name, size, encoded)
        return ranges.RemoteParquet(ranges.RemoteFile(self.objects, name, size), encoded)

    def fetch(self, name: str, entry: Entry) -> Path:
        path = self.local / name
        with suppress(FileNotFoundError):
            if ((status := path.stat()).st_size, status.st_mtime) == entry:
                return path
        try:
            self._prune(name.partition("/")[0])
            with self.draft() as draft:
                self.objects.download(name, draft)
                self._cache(draft, name, entry)
        except FileNotFoundError:
            raise
        except OSError as error:
            raise StoreError(f"{path}: cannot cache the index ({error.strerror})") from error
        return path

    def _cache(self, draft: Path, name: str, entry: Entry) -> None:
        """A copy has its object's time, which tells whether that has been replaced."""
        os.utime(draft, (entry.modified, entry.modified))
        Folder(str(self.local)).put(draft, name)

    def _prune(self, folder: str) -> None:
        cache = Folder(str(self.local))
        cache.delete(cache.listing(folder).keys() - self.listing(folder).keys())

    def put(self, draft: Path, name: str, *, is_fetched: bool = False) -> None:
        self.objects.upload(draft, name)
        if is_fetched:
            self._cache(draft, name, self.objects.entry(name))

    def write(self, name: str, content: bytes) -> None:
        self.objects.put(name, content)

    def create(self, name: str, content: bytes) -> None:
        self._require_lock()
        self.objects.put_if(name, content, None)

    def move(self, name: str, target: str) -> None:
        self.objects.copy(name, target)
        self.delete([name])

    def delete(self, names: Collection[str]) -> None:
        if names:
            self._require_lock()
            with ThreadPoolExecutor(CONNECTIONS) as threads:
                list(threads.map(self.objects.delete, names))
            Folder(str(self.local)).delete(names)

    def _require_lock(self) -> None:
        """Once it has expired, another writer's `vacuum` may have deleted what this one wrote."""
        if lease := _write_leases.get(self):
            lease.renew()

    @contextmanager
    def locked(self) -> Iterator[None]:
        try:
            lease = _write_leases[self] = WriteLease(self.objects, self.local)
        except FileExistsError:
            raise self.busy() from None
        try:
            lease.require_conditions()
            yield
        finally:
            del _write_leases[self]
            lease.release()

    def lease(self, name: str) -> object:
        place = self.locate(name)
        # A reader who may not write is still protected by the retention period.
        with suppress(DeniedError):
            return _read_leases.get(place) or _read_leases.setdefault(
                place, ReadLease(self.objects, name)
            )
        return _Unleased()

    def delete_unless_leased(self, name: str) -> bool:
        if is_leased(self.objects, name):
            return False
        content = self.read(name)
        self.delete([name])
        if came_meanwhile := is_leased(self.objects, name):
            self.write(name, content)
        return not came_meanwhile

    def is_shared_with_writer(self) -> bool:
        with suppress(FileNotFoundError):
            self.read(LOCK)
            self.write(f"{LEASES}/probe", b"")
            return True
        return False


class _Unleased:
    """Lives as long as a lease would."""
