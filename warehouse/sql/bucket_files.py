"""Let DuckDB read a snapshot's files in a bucket. Its own extension would need a download."""

import glob
from datetime import UTC, datetime
from typing import IO, Any, cast

import duckdb
from fsspec import AbstractFileSystem

from warehouse.basics.errors import DamageError, StoreError
from warehouse.store import Snapshot
from warehouse.store.storage.bucket import Bucket
from warehouse.store.storage.ranges import RemoteFile


class BucketFiles(AbstractFileSystem):
    """The manifest knows each file's size, so only reading takes a request."""

    protocol, cachable = "s3", False

    def __init__(self, snapshot: Snapshot) -> None:
        super().__init__()
        self._bucket = bucket = cast(Bucket, snapshot.storage)
        self._files = {bucket.locate(file.path): file for file in snapshot.all_files()}
        self._files |= {glob.escape(path): file for path, file in self._files.items()}
        self.failure: StoreError | None = None  # DuckDB would bury it in a traceback

    def take_failure(self) -> str:
        message, self.failure = str(self.failure), None
        return message

    def glob(self, path: str, **_: Any) -> list[str]:
        return [path] if path in self._files else []

    def info(self, path: str, **_: Any) -> dict[str, Any]:
        if (path := self.unstrip_protocol(path)) not in self._files:
            raise FileNotFoundError(f"{path}: a query reads only the store's own files there")
        return {"name": path, "size": self._files[path].size, "type": "file"}

    def modified(self, path: str) -> datetime:
        return datetime.fromtimestamp(0, UTC)  # they never change

    def open(self, path: str, *_: Any, **__: Any) -> IO[bytes]:
        file = self._files[self.info(path)["name"]]
        return cast(IO[bytes], _File(self, self._bucket, file.path, file.size))


class _File(RemoteFile):
    def __init__(self, files: BucketFiles, bucket: Bucket, name: str, size: int) -> None:
        super().__init__(bucket.objects, name, size)
        self._files = files

    def hold(self, start: int, stop: int) -> tuple[int, bytes]:
        try:
            return super().hold(start, stop)
        except FileNotFoundError as error:
            self._files.failure = DamageError(f"{error.filename}: {error.strerror}")
            raise
        except StoreError as error:
            self._files.failure = error
            raise


def register(connection: duckdb.DuckDBPyConnection, snapshot: Snapshot) -> BucketFiles:
    connection.register_filesystem(files := BucketFiles(snapshot))
    return files
