"""A store: its snapshots, its settings and its one writer."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from warehouse.basics.errors import DamageError, StoreError
from warehouse.store.schema import Schema
from warehouse.store.settings import Settings, read_settings
from warehouse.store.snapshot import Snapshot, manifest_name
from warehouse.store.spare import last_commit
from warehouse.store.storage import Storage
from warehouse.store.writer import Writer


class Store:
    def __init__(self, storage: Storage, schema: Schema) -> None:
        self.storage, self.schema = storage, schema

    @property
    def root(self) -> Path:
        """Its folder or, for a bucket, this machine's cache."""
        return self.storage.local

    def settings(self) -> Settings:
        return read_settings(self.storage)

    def snapshot_numbers(self) -> list[int]:
        names = (re.fullmatch(r"\w+/(\d{8})\.json", n) for n in self.storage.listing("snapshots"))
        return sorted(int(name[1]) for name in names if name)

    def snapshot(self, number: int | None = None, *, is_leased: bool = True) -> Snapshot:
        """Snapshot `number`, or else the latest. One whose rows are not read needs no lease."""
        storage = self.storage
        while True:
            # In this order, since a commit leaves its other traces after its manifest.
            committed = last_commit(storage) if number is None else 0
            numbers = self.snapshot_numbers()
            if committed > max(numbers, default=0):
                raise DamageError(
                    f"{storage.locate(manifest_name(committed))}: the manifest is lost"
                )
            if number == 0 or (number is None and not numbers):
                return Snapshot(storage, schema=self.schema)
            if number is not None and number not in numbers:
                held = f"snapshots {numbers[0]} to {numbers[-1]}" if numbers else "no snapshots"
                raise StoreError(f"{storage} has no snapshot {number}; it holds {held}")
            try:
                return self._load(number or numbers[-1], is_leased)
            except FileNotFoundError:
                continue  # `vacuum` was quicker

    def history(self) -> Iterator[Snapshot]:
        """Oldest first, and without leases."""
        for number in self.snapshot_numbers():
            with suppress(FileNotFoundError):  # `vacuum` has just removed it
                yield self._load(number, False)

    def _load(self, number: int, is_leased: bool) -> Snapshot:
        try:
            found = Snapshot.load(self.storage, number, is_leased=is_leased)
        except FileNotFoundError:
            raise
        except OSError as error:
            raise StoreError(f"{error.filename}: {error.strerror}") from error
        return replace(found, schema=self.schema)

    @contextmanager
    def writing(
        self, operation: str, on_commit: Callable[[Snapshot], None] = lambda _: None
    ) -> Iterator[Writer]:
        """Hold the write lock. What is still staged commits at the end, unless that is an error."""
        settings = self.settings()
        with self.locked():
            writer = Writer(self.snapshot(is_leased=False), settings, operation, on_commit)
            try:
                yield writer
                writer.commit()
            finally:
                writer.abandon()

    @contextmanager
    def locked(self) -> Iterator[None]:
        try:
            with self.storage.locked():
                yield
        except OSError as error:
            raise StoreError(f"{self.storage}: cannot write to the store ({error})") from error
