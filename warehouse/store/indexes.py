"""Indexes: folders that are made from the tables, named by their content, and never changed.

An index that grows with the store names *parts*: files that it shares with its successors.
"""

from collections.abc import Callable, Iterable
from pathlib import Path, PurePath
from typing import NamedTuple

from warehouse.store.snapshot import Snapshot
from warehouse.store.storage import Entry, Storage
from warehouse.store.storage.folder import checksum

_INDEXES, _PARTS = "indexes", "indexes/parts"
_LISTING, _UNFINISHED = "parts.txt", "unfinished"


class Index(NamedTuple):
    storage: Storage
    content: str

    @property
    def folder(self) -> str:
        return f"{_INDEXES}/{self.content}"

    def is_whole(self) -> bool:
        files = self.storage.listing(self.folder)
        if not files or f"{self.folder}/{_UNFINISHED}" in files:
            return False
        return f"{self.folder}/{_LISTING}" not in files or {*self.parts()} <= {
            *whole_parts(self.storage)
        }

    def local(self) -> Path:
        """Its files on this machine."""
        for name, entry in self.storage.listing(self.folder).items():
            self.storage.fetch(name, entry)
        return self.storage.local / self.folder

    def parts(self) -> list[str]:
        try:
            return self.storage.read(f"{self.folder}/{_LISTING}").decode(errors="replace").split()
        except FileNotFoundError:
            return []

    def keep(self, write: Callable[[Path], None]) -> None:
        with self.storage.draft() as draft:
            draft.mkdir()
            write(draft)
            self._replace_files(sorted(draft.iterdir()))

    def delete(self) -> None:
        self._replace_files([])

    def _replace_files(self, drafts: list[Path]) -> None:
        mark = f"{self.folder}/{_UNFINISHED}"
        self.storage.write(mark, b"")
        self.storage.delete(self.storage.listing(self.folder).keys() - {mark})
        for draft in drafts:
            self.storage.put(draft, f"{self.folder}/{draft.name}", is_fetched=True)
        self.storage.delete([mark])


def keep_part(storage: Storage, suffix: str, write: Callable[[Path], None]) -> str:
    """Returns its name, which holds its checksum and size. Safe in workers."""
    with storage.draft() as draft:
        write(draft)
        name = f"{checksum(draft)}-{draft.stat().st_size}{suffix}"
        storage.put(draft, f"{_PARTS}/{name}", is_fetched=True)
    return name


def name_parts(folder: Path, names: Iterable[str]) -> None:
    (folder / _LISTING).write_text("\n".join(names))


class Part(NamedTuple):
    storage: Storage
    name: str
    entry: Entry

    def local(self) -> Path:
        return self.storage.fetch(f"{_PARTS}/{self.name}", self.entry)

    def delete(self) -> None:
        self.storage.delete([f"{_PARTS}/{self.name}"])


def whole_parts(storage: Storage, suffix: str = "") -> dict[str, Part]:
    """By name, oldest first."""
    parts = [part for part in _parts(storage) if part.name.endswith(suffix) and _has_its_size(part)]
    return {p.name: p for p in sorted(parts, key=lambda part: (part.entry.modified, part.name))}


def damaged_parts(storage: Storage) -> list[Part]:
    parts = _parts(storage)
    return [p for p in parts if not p.name.startswith(storage.checksum(f"{_PARTS}/{p.name}"))]


def delete_old_indexes(latest: Snapshot) -> list[int]:
    """Queries of earlier snapshots need none. Returns the sizes of the deleted files."""
    storage, needed = latest.storage, {step.get("content") for step in latest.steps.values()}
    before, used = storage.listing(_INDEXES), set()
    for content in {name.split("/")[1] for name in before if name.count("/") > 1} - {"parts"}:
        if content in needed:
            used.update(Index(storage, content).parts())
        else:
            Index(storage, content).delete()
    storage.delete([f"{_PARTS}/{part.name}" for part in _parts(storage) if part.name not in used])
    return [before[name].size for name in before.keys() - storage.listing(_INDEXES).keys()]


def _parts(storage: Storage) -> list[Part]:
    listed = sorted(storage.listing(_PARTS).items())
    return [Part(storage, name.removeprefix(f"{_PARTS}/"), entry) for name, entry in listed]


def _has_its_size(part: Part) -> bool:
    return PurePath(part.name).stem.endswith(f"-{part.entry.size}")
