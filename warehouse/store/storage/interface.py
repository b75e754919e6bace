"""All that a store asks of the place where its files are."""

import tempfile
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from warehouse.basics.errors import StoreError

if TYPE_CHECKING:
    import pyarrow.parquet as pq

DRAFTS, LOCK, SET_ASIDE = "drafts", "writer.lock", "set-aside"


class Entry(NamedTuple):
    size: int
    modified: float  # seconds, by the storage's own clock


@dataclass(frozen=True)
class Storage(ABC):
    """Files go by their names below `address`. Each appears whole, and lasts once it is put.

    A file that is not there raises `FileNotFoundError`. No failure of a network is an `OSError`,
    so none can be taken for damage.
    """

    address: str

    def __str__(self) -> str:
        return self.address

    def locate(self, name: str) -> str:
        """A migration's temporary files are on this machine, and have absolute names."""
        return name if name.startswith("/") else f"{self.address}/{name}"

    @property
    @abstractmethod
    def local(self) -> Path:
        """The folder on this machine for drafts, downloads and `fetch`."""

    @contextmanager
    def draft(self) -> Iterator[Path]:
        """A name under which to make a file for `put`, or a folder of such files."""
        (self.local / DRAFTS).mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=self.local / DRAFTS) as folder:
            yield Path(folder, "draft")

    def write(self, name: str, content: bytes) -> None:
        with self.draft() as draft:
            draft.write_bytes(content)
            self.put(draft, name)

    def busy(self) -> StoreError:
        return StoreError(
            f"{self} is being changed by another command; try again when it has finished"
        )

    @abstractmethod
    def listing(self, folder: str) -> dict[str, Entry]:
        """All files below it."""

    @abstractmethod
    def read(self, name: str) -> bytes: ...

    @abstractmethod
    def checksum(self, name: str) -> str: ...

    @abstractmethod
    def parquet(
        self, name: str, size: int, encoded: Collection[str]
    ) -> AbstractContextManager["pq.ParquetFile"]:
        """An immutable file, of which only what is asked for is read."""

    @abstractmethod
    def fetch(self, name: str, entry: Entry) -> Path:
        """The file on this machine, where it can be mapped into memory."""

    @abstractmethod
    def put(self, draft: Path, name: str, *, is_fetched: bool = False) -> None:
        """Take the file away, in place of any of that name. It `is_fetched` if it will be soon."""

    @abstractmethod
    def create(self, name: str, content: bytes) -> None:
        """Put it if it is absent, else raise `FileExistsError`. Of two who race, one wins."""

    @abstractmethod
    def move(self, name: str, target: str) -> None: ...

    @abstractmethod
    def delete(self, names: Collection[str]) -> None:
        """Those that are there."""

    @abstractmethod
    def locked(self) -> AbstractContextManager[None]:
        """Be the one writer, or raise `busy`. The lock does not outlast its process for long."""

    @abstractmethod
    def lease(self, name: str) -> object:
        """Keep the file from `delete_unless_leased` while the result lives."""

    @abstractmethod
    def delete_unless_leased(self, name: str) -> bool: ...

    @abstractmethod
    def is_shared_with_writer(self) -> bool:
        """In a worker: whether it can write to the store that is locked."""
