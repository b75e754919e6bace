"""Stage changes to several tables, then publish them as one snapshot."""

import time
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from warehouse.basics.errors import StoreError
from warehouse.basics.lazy import lazily
from warehouse.store.files import Addition, DataFile, write_file, write_unless_few
from warehouse.store.reading import live_rows, may_hold
from warehouse.store.schema import Table
from warehouse.store.settings import Settings
from warehouse.store.snapshot import Segment, Snapshot, manifest_name
from warehouse.store.spare import keep_spare

with lazily():
    import polars as pl
    import pyarrow as pa
    from pyarrow import compute as pc

CHECKPOINT_SECONDS = 30.0
MOST_WAITING_BYTES = 16 * 2**20  # of one table's rows


class Merged(NamedTuple):
    """The number of groups of rows that a merge added, changed and left as they were."""

    added: int
    changed: int
    unchanged: int


class Writer:
    """Changes on top of `snapshot`. It sees them after `apply`, and others after `commit`."""

    def __init__(
        self,
        snapshot: Snapshot,
        settings: Settings,
        operation: str,
        on_commit: Callable[[Snapshot], None],
    ) -> None:
        self.snapshot = snapshot  # it needs no lease, as the write lock keeps `vacuum` away
        self.settings = settings
        self.operation = operation
        self.storage = snapshot.storage
        self._on_commit = on_commit
        self._committed, self._committed_at = self.snapshot, time.monotonic()
        self._unpublished: list[DataFile] = []
        self._is_holding = False
        self._begin()

    def _begin(self) -> None:
        self._added: dict[str, list[DataFile]] = {}
        self._waiting: dict[Table, list[pa.Table]] = {}
        self._waiting_bytes = Counter[Table]()  # to measure them all at each add would be quadratic
        self._retired: dict[Table, dict[str, set[str]]] = {}
        self._dropped: dict[Table, set[str]] = {}
        self._rewritten: set[Table] = set()
        self._cleared: set[str] = set()
        self._steps: dict[str, Callable[[Snapshot], dict[str, str]]] = {}

    def add(self, table: Table, rows: "pa.Table") -> None:
        """Add rows whose keys are new or retired."""
        self.adopt(table, write_unless_few(self.storage, table, rows))

    def adopt(self, table: Table, new: Addition) -> None:
        """Add what `write_file` or `write_unless_few` returned."""
        if isinstance(new, DataFile):
            self._added.setdefault(table.name, []).append(new)
            self._unpublished.append(new)
        elif new is not None:
            self._waiting.setdefault(table, []).append(new)
            self._waiting_bytes[table] += new.nbytes
            if self._waiting_bytes[table] > MOST_WAITING_BYTES:
                self._write_waiting(table)

    def _write_waiting(self, table: Table) -> None:
        del self._waiting_bytes[table]
        rows = pa.concat_tables(self._waiting.pop(table)).sort_by(table.key[0])
        self.adopt(table, write_file(self.storage, table, [rows]))

    def retire(self, table: Table, column: str, values: Collection[str]) -> None:
        """Drop the committed rows that have one of `values` in a text column."""
        if values:
            self._retired.setdefault(table, {}).setdefault(column, set()).update(values)

    def retire_with_dependents(self, table: Table, ids: Collection[str]) -> None:
        """Retire rows by their first key column, and the rows of any table that refer to them."""
        for other in self.snapshot.schema.dependents(table):
            self.retire(other, table.key[0], ids)

    def clear(self, table: Table) -> None:
        """Drop all committed rows."""
        self._cleared.add(table.name)

    def overwrite(self, table: Table, rows: "pa.Table") -> None:
        """Make `rows` the whole table. If it has just those already, its files stay."""
        rows = table.in_order(table.decoded(rows))
        if rows.num_rows != self.snapshot.row_count(table) or rows != self.snapshot.read(table):
            self.clear(table)
            self.add(table, rows)

    def drop(self, table: Table, files: Collection[DataFile]) -> None:
        """Drop whole files, without reading them."""
        self._dropped.setdefault(table, set()).update(file.path for file in files)

    def rewrite(self, table: Table, files: Collection[DataFile], rows: "pa.Table") -> None:
        """Put `rows`, the live rows of `files`, in their place. No step becomes stale by it."""
        self.drop(table, files)
        self._rewritten.add(table)
        self.add(table, rows)

    def merge(self, table: Table, rows: "pa.Table", *, by: Sequence[str] | None = None) -> Merged:
        """Replace each group of rows that differs from what is stored, and add the new groups.

        A group shares the leading key columns `by`; by default it is one row.
        """
        by = list(by or table.key)
        owner = table.key[0]
        new = pl.DataFrame(table.decoded(rows))
        stored = pl.DataFrame(self.snapshot.read(table, keys=new[owner].unique().to_list()))
        groups = new.select(by).unique()
        old = stored.join(groups, on=by, how="semi")
        differing = groups
        if not old.is_empty():
            both = pl.concat([old, new])
            differing = both.group_by(both.columns).len("_n").filter(_n=1).select(by).unique()
        owners = differing[owner].unique()
        rewritten = pl.concat([stored.join(groups, on=by, how="anti"), new])
        self.retire(table, owner, owners.to_list())
        rewritten = rewritten.filter(pl.col(owner).is_in(owners.implode())).sort(table.key)
        self.add(table, rewritten.to_arrow())
        added = len(groups) - old.select(by).n_unique()
        return Merged(added, len(differing) - added, len(groups) - len(differing))

    def record_step(self, name: str, inputs: Callable[[Snapshot], dict[str, str]]) -> None:
        """Note that a step is current. It may change its own inputs, so they are read at commit."""
        self._steps[name] = inputs

    def mark_unfinished(self, name: str) -> None:
        """Note that a step's rows are partly gone, so it reruns even if its inputs revert."""
        self.record_step(name, lambda _: {})

    def checkpoint(self) -> None:
        """Commit now and then during long work, so that an interruption loses little."""
        if self.is_checkpoint_due():
            self.commit()

    def is_checkpoint_due(self) -> bool:
        return time.monotonic() - self._committed_at >= CHECKPOINT_SECONDS

    @contextmanager
    def in_one_commit(self) -> Iterator[None]:
        """Meanwhile a commit is published only as a checkpoint, so readers see all or nothing."""
        self._is_holding = True
        try:
            yield
        finally:
            self._is_holding = False

    def commit(self) -> None:
        """Publish what is staged as the next snapshot, unless it changes nothing."""
        self.apply()
        new = replace(self.snapshot, settings=self.settings.recorded())
        if self._is_holding and not self.is_checkpoint_due():
            self.snapshot = new
            return
        if new != self._committed:
            new = new.succeeded(self.operation, number=new.number + 1)
            # Once the staged files may be published, `abandon` must leave them be.
            self._unpublished.clear()
            publish(new)
            self.snapshot = self._committed = new
            self._on_commit(new)
        self._committed_at = time.monotonic()

    def apply(self) -> None:
        """Make what is staged a part of `snapshot`, which is not yet published."""
        for table in list(self._waiting):
            self._write_waiting(table)
        old = kept = self.snapshot
        for table, paths in self._dropped.items():
            kept = kept.with_files(
                table, {f for f in old.files(table) if f.path not in paths}.__contains__
            )
        tables = {name: files for name, files in kept.tables.items() if name not in self._cleared}
        with ThreadPoolExecutor(2) as threads:  # Arrow reads without the GIL
            retiring = {
                table.name: threads.map(
                    partial(self._without, table, values), tables.get(table.name, [])
                )
                for table, values in self._retired.items()
            }
            tables |= {
                name: [s for s in segments if s.files] for name, segments in retiring.items()
            }
        for name, files in self._added.items():
            files.sort(key=lambda file: file.first)
            tables[name] = [*tables.get(name, []), Segment(files, {})]
        tables = {name: segments for name, segments in tables.items() if segments}
        new = replace(old, tables=tables)
        renamed = {(t.name, old.fingerprint(t)): new.fingerprint(t) for t in self._rewritten}
        steps = {
            step: {name: renamed.get((name, value), value) for name, value in inputs.items()}
            for step, inputs in old.steps.items()
        }
        steps |= {name: inputs_of(new) for name, inputs_of in self._steps.items()}
        self.snapshot = replace(new, steps=steps)
        self._begin()

    def abandon(self) -> None:
        """Delete the files that were not published. Any that stay are left to `vacuum`."""
        with suppress(StoreError):
            self.storage.delete([file.path for file in self._unpublished])

    def _without(self, table: Table, values: dict[str, set[str]], segment: Segment) -> Segment:
        """`segment` less the rows with `values`. Only values that it really holds are recorded."""
        for column, wanted in values.items():
            ordered = sorted(wanted)
            listed = pa.array(ordered, pa.string())
            keys = ordered if column == table.key[0] else None
            found, files = set(segment.retired.get(column, ())), []
            for file in segment.files:
                live, hits = file.live_rows, set()
                if keys is None or may_hold(file, keys):
                    for rows in live_rows(
                        self.storage, table, file, segment.retired, [column], keys, [column]
                    ):
                        dropped = rows[column].filter(pc.is_in(rows[column], listed))
                        live -= len(dropped)
                        hits.update(dropped.unique().to_pylist())
                if live:
                    files.append(file._replace(live_rows=live))
                    found |= hits
            retired = segment.retired | ({column: sorted(found)} if found else {})
            segment = Segment(files, retired)
        return segment


def publish(snapshot: Snapshot) -> None:
    """Write a snapshot's manifest, which commits it."""
    storage, manifest = snapshot.storage, snapshot.to_json().encode()
    try:
        storage.create(manifest_name(snapshot.number), manifest)
    except FileExistsError as error:
        raise StoreError(
            f"{storage}: another writer committed first; run the command again"
        ) from error
    keep_spare(storage, snapshot.number, manifest)
