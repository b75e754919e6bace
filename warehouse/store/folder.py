"""A store as a folder: its snapshots, its settings and its one writer."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from warehouse.basics.errors import DamageError, StoreError
from warehouse.basics.lazy import lazily
from warehouse.store.schema import Schema
from warehouse.store.settings import Settings, read_settings
from warehouse.store.snapshot import Snapshot, manifest_path
from warehouse.store.spare import last_commit
from warehouse.store.writer import Writer

with lazily():
    import filelock


class Store:
    def __init__(self, root: Path, schema: Schema) -> None:
        self.schema = schema
        self.root = root.expanduser().resolve()
        if self.root.exists() and not self.root.is_dir():
            raise StoreError(f"{self.root} is a file; a store is a folder")

    def settings(self) -> Settings:
        return read_settings(self.root / "warehouse.toml")

    def snapshot_numbers(self) -> list[int]:
        try:
            names = [path.name for path in (self.root / "snapshots").iterdir() if path.exists()]
        except FileNotFoundError:
            return []
        except OSError as error:
            raise StoreError(f"{self.root}: cannot read the store ({error.strerror})") from error
        return sorted(int(name[:-5]) for name in names if re.fullmatch(r"\d{8}\.json", name))

    def snapshot(self, number: int | None = None) -> Snapshot:
        """Snapshot `number`, or else the latest. Readers take no lock."""
        while True:
            # In this order, since a commit leaves its other traces after its manifest.
            committed, numbers = last_commit(self.root), self.snapshot_numbers()
            if number is None and committed > max(numbers, default=0):
                raise DamageError(f"{manifest_path(self.root, committed)}: the manifest is lost")
            if number == 0 or (number is None and not numbers):
                return Snapshot(self.root, schema=self.schema)
            if number is not None and number not in numbers:
                held = f"snapshots {numbers[0]} to {numbers[-1]}" if numbers else "no snapshots"
                raise StoreError(f"{self.root} has no snapshot {number}; it holds {held}")
            try:
                return replace(Snapshot.load(self.root, number or numbers[-1]), schema=self.schema)
            except FileNotFoundError:
                continue  # `vacuum` was quicker
            except OSError as error:
                raise StoreError(f"{error.filename}: {error.strerror}") from error

    @contextmanager
    def writing(
        self, operation: str, on_commit: Callable[[Snapshot], None] = lambda _: None
    ) -> Iterator[Writer]:
        """Hold the write lock. What is still staged commits at the end, unless that is an error."""
        settings = self.settings()
        with self.locked():
            writer = Writer(self.snapshot(), settings, operation, on_commit)
            try:
                yield writer
                writer.commit()
            finally:
                writer.abandon()

    @contextmanager
    def locked(self) -> Iterator[None]:
        try:
            for name in ("snapshots", "tables"):
                (self.root / name).mkdir(parents=True, exist_ok=True)
            with filelock.FileLock(self.root / "writer.lock", blocking=False):
                yield
        except filelock.Timeout as error:
            raise StoreError(
                f"{self.root} is being changed by another command; try again when it has finished"
            ) from error
        except OSError as error:
            raise StoreError(f"{self.root}: cannot write to the store ({error})") from error
