"""One immutable state of the store, and its JSON manifest."""

import json
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from typing import Any, NamedTuple

from warehouse.basics.errors import DamageError, StoreError
from warehouse.basics.hashing import hash_values
from warehouse.basics.lazy import lazily
from warehouse.store.files import TABLES, DataFile
from warehouse.store.reading import live_rows, may_hold, unretired
from warehouse.store.schema import Schema, Table
from warehouse.store.spare import read_spare
from warehouse.store.storage import Storage

with lazily():
    import pyarrow as pa

FORMAT_VERSION = 4


def manifest_name(number: int) -> str:
    return f"snapshots/{number:08d}.json"


class Segment(NamedTuple):
    """The files that one commit added to a table, and the values since retired from them."""

    files: list[DataFile]
    retired: dict[str, list[str]]  # rows with one of these values in that column are not live


@dataclass(frozen=True)
class Snapshot:
    storage: Storage
    number: int = 0  # 0 is the empty store
    created_at: str | None = None
    operation: str | None = None
    settings: dict[str, Any] = field(default_factory=dict)
    steps: dict[str, dict[str, str]] = field(default_factory=dict)  # inputs at each step's last run
    tables: dict[str, list[Segment]] = field(default_factory=dict)
    format_version: int = FORMAT_VERSION
    schema: Schema = field(default_factory=Schema, compare=False, repr=False)
    lease: object = field(default=None, compare=False, repr=False)  # keeps its files in being

    @classmethod
    def load(cls, storage: Storage, number: int, *, is_leased: bool) -> "Snapshot":
        """`vacuum` leaves one that `is_leased` alone, for as long as this object lives."""
        name = manifest_name(number)
        lease = storage.lease(name) if is_leased else None
        snapshot = cls.parse(storage, content := storage.read(name), number)
        spare = read_spare(storage, number, unless=content)
        if snapshot.number != number or (
            spare and cls.parse(storage, spare, number).tables != snapshot.tables
        ):
            raise DamageError(
                f"{storage.locate(name)}: damaged manifest (it is not as it was written)"
            )
        return replace(snapshot, lease=lease)

    @classmethod
    def parse(cls, storage: Storage, text: bytes, number: int) -> "Snapshot":
        try:
            content = json.loads(text)
            version = content["format_version"]
            if version > FORMAT_VERSION:
                raise StoreError(
                    f"{storage} has store format {version}, and this version of warehouse reads "
                    f"formats up to {FORMAT_VERSION}; upgrade warehouse to open it"
                )
            content["tables"] = {
                name: [
                    Segment([DataFile(**file) for file in segment["files"]], segment["retired"])
                    for segment in segments
                ]
                for name, segments in content["tables"].items()
            }
            return cls(storage, **content)
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            manifest = storage.locate(manifest_name(number))
            raise DamageError(f"{manifest}: damaged manifest ({error})") from error

    def to_json(self) -> str:
        content = {"format_version": self.format_version, **vars(self)}
        del content["storage"], content["schema"], content["lease"]
        content["tables"] = {
            name: [
                {"files": [file._asdict() for file in files], "retired": retired}
                for files, retired in segments
            ]
            for name, segments in self.tables.items()
        }
        return json.dumps(content)

    def succeeded(self, operation: str, *, number: int) -> "Snapshot":
        """The same content, as a snapshot that is made now."""
        now = datetime.now(UTC).isoformat(timespec="seconds")
        return replace(self, number=number, created_at=now, operation=operation)

    def __getstate__(self) -> dict[str, Any]:
        """A worker lives within its parent's lease, and names the tables that it reads."""
        return vars(self) | {"lease": None, "schema": Schema()}

    def __hash__(self) -> int:
        return hash((self.storage, self.number))

    def unleased(self) -> "Snapshot":
        """The same, but it does not keep `vacuum` away."""
        return replace(self, lease=None)

    def segments(self, table: Table) -> list[Segment]:
        return self.tables.get(table.name, [])

    def files(self, table: Table) -> list[DataFile]:
        return [file for segment in self.segments(table) for file in segment.files]

    def all_files(self) -> list[DataFile]:
        return [file for parts in self.tables.values() for part in parts for file in part.files]

    def paths(self) -> set[str]:
        return {file.path for file in self.all_files()}

    def require_sound(self, files: Iterable[DataFile], *, is_thorough: bool) -> None:
        for file, cause in self.damaged(files, is_thorough=is_thorough):
            raise DamageError(f"{self.storage.locate(file.path)}: {cause}")

    def damaged(
        self, files: Iterable[DataFile], *, is_thorough: bool
    ) -> Iterator[tuple[DataFile, str]]:
        stored = self.storage.listing(TABLES)
        for file in files:
            if cause := file.damage(self.storage, stored, is_thorough=is_thorough):
                yield file, cause

    def row_count(self, table: Table) -> int:
        return sum(file.live_rows for file in self.files(table))

    def fingerprint(self, table: Table) -> str:
        """Changes whenever the table's rows do, even back again: derived rows went meanwhile."""
        return hash_values(self.files(table))

    def only(self, tables: Sequence[Table]) -> "Snapshot":
        """Only the files of `tables`: small enough to send to a worker."""
        return Snapshot(
            self.storage, self.number, tables={t.name: self.segments(t) for t in tables}
        )

    def narrowed(self, tables: Sequence[Table], keys: Collection[str]) -> "Snapshot":
        """Like `only`, and only the files that may hold `keys`."""
        ordered = sorted(keys)
        kept: dict[str, list[Segment]] = {}
        for table in tables:
            kept[table.name] = []
            for files, retired in self.segments(table):
                live = unretired(ordered, retired.get(table.key[0]))
                if holders := [file for file in files if may_hold(file, live)]:
                    kept[table.name].append(Segment(holders, retired))
        return Snapshot(self.storage, self.number, tables=kept)

    def with_files(self, table: Table, is_kept: Callable[[DataFile], bool]) -> "Snapshot":
        """With only some of one table's files."""
        segments = [
            Segment(kept, retired)
            for files, retired in self.segments(table)
            if (kept := list(filter(is_kept, files)))
        ]
        return replace(self, tables=self.tables | {table.name: segments})

    def read(
        self,
        table: Table,
        columns: Sequence[str] | None = None,
        *,
        keys: Collection[str] | None = None,
        encoded: Sequence[str] = (),
    ) -> "pa.Table":
        """Live rows, in the order stored.

        `keys` selects by the first key column, and text columns in `encoded` come as dictionaries.
        """
        columns = list(columns or table.column_names)
        parts = list(self.read_parts(table, columns, keys=keys, encoded=encoded))
        if not parts:
            empty = table.from_records([]).select(columns)
            arrays = [empty[c].dictionary_encode() if c in encoded else empty[c] for c in columns]
            return pa.table(arrays, names=columns)
        return pa.concat_tables(parts)

    def read_parts(
        self,
        table: Table,
        columns: Sequence[str],
        *,
        keys: Collection[str] | None = None,
        encoded: Sequence[str] = (),
        only_set_apart: bool = False,
    ) -> Iterator["pa.Table"]:
        """Like `read`, a row group at a time; perhaps only of groups that have the table's flag."""
        ordered = None if keys is None else sorted(keys)
        source = self if ordered is None else self.narrowed([table], ordered)
        for files, retired in source.segments(table):
            for file in files:
                for rows in live_rows(
                    self.storage, table, file, retired, columns, ordered, encoded, only_set_apart
                ):
                    yield rows.select(columns)
