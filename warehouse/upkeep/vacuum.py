"""`vacuum`: compact the tables, forget old snapshots, and delete the files that none needs."""

import gc
import itertools
import shutil
import time
from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from warehouse.basics.errors import WarehouseError
from warehouse.basics.lazy import lazily
from warehouse.basics.progress import track
from warehouse.build.plan import run_steps
from warehouse.build.tasks import split_by_size
from warehouse.sites.steps import INDEX_STEP
from warehouse.sql.catalog import prune_catalogs
from warehouse.store import DataFile, Snapshot, Store, Table, Writer
from warehouse.store.files import TABLES
from warehouse.store.indexes import delete_old_indexes
from warehouse.store.snapshot import manifest_name
from warehouse.store.storage.interface import DRAFTS
from warehouse.upkeep.access import require_store, writing
from warehouse.upkeep.releases import releases_among

with lazily():
    from warehouse.sites.index import build as motif_index

DEAD_SHARE = 0.1  # of a file's rows, above which it is worth rewriting
SMALL_BYTES = 2 * 2**20
SMALL_ROWS = 200_000
MERGED_BYTES = 24 * 2**20  # of the files that are read into memory together
MERGED_ROWS = 1_500_000
DOWNLOAD_DAYS = 7  # for which an unfinished download is kept


class Vacuumed(NamedTuple):
    files_compacted: int
    snapshots_removed: int
    snapshots_kept: int
    files_removed: int
    bytes_freed: int


def vacuum(store: Store, *, keep: int, keep_days: float, full: bool, jobs: int | None) -> Vacuumed:
    if keep < 1 or not keep_days >= 0:
        raise WarehouseError("keep must be at least 1, and keep_days at least 0")
    require_store(store)
    with writing(store, "vacuum") as writer:
        old = writer.snapshot
        groups = [(t, files) for t in store.schema.tables for files in _groups(old, t, full)]
        # A rewritten file gets a new checksum, which would hide any damage for good.
        old.require_sound((file for _, files in groups for file in files), is_thorough=True)
        first = _sweep(store, keep, keep_days)  # since a full disk has no room to compact in
        compacted = _compact(writer, groups)
        if full and INDEX_STEP.name in old.steps:
            motif_index.erase_removed(writer.snapshot)
            run_steps(writer, [INDEX_STEP], jobs)
        removed, files, freed = map(sum, zip(first, _sweep(store, keep, keep_days), strict=True))
    return Vacuumed(compacted, removed, len(store.snapshot_numbers()), files, freed)


def _sweep(store: Store, keep: int, keep_days: float) -> tuple[int, int, int]:
    """Delete old snapshots and unneeded files. Returns how many of each, and the files' bytes."""
    storage, in_clients = store.storage, prune_catalogs(store.root)
    expired = [number for number in _expired(store, keep, keep_days) if number not in in_clients]
    gc.collect()  # ends this process's leases on snapshots that it no longer uses
    removed = sum(storage.delete_unless_leased(manifest_name(number)) for number in expired)

    needed = {path for snapshot in store.history() for path in snapshot.paths()}
    indexes = delete_old_indexes(store.snapshot(is_leased=False))
    stored = storage.listing(TABLES)
    unneeded = [name for name in stored.keys() - needed if name.endswith(".parquet")]
    storage.delete(unneeded)
    shutil.rmtree(storage.local / DRAFTS, ignore_errors=True)
    for folder in storage.local.glob("downloads/*/*"):
        if folder.stat().st_mtime < time.time() - DOWNLOAD_DAYS * 86_400:
            shutil.rmtree(folder)
    sizes = [*indexes, *(stored[name].size for name in unneeded)]
    return removed, len(sizes), sum(sizes)


def _expired(store: Store, keep: int, keep_days: float) -> Iterator[int]:
    """A snapshot's age counts from when the next replaced it, since it was in use until then."""
    history = [replace(snapshot, tables={}) for snapshot in store.history()]
    # With `keep` 1, no earlier state may stay: that is how rows are erased.
    releases = list(releases_among(history))[-keep:] if keep > 1 else []
    limit = datetime.now(UTC) - timedelta(days=min(keep_days, 36_500))
    for old, following in itertools.pairwise(history[: max(len(history) - keep + 1, 0)]):
        if (
            datetime.fromisoformat(following.created_at or "") <= limit
            and old.number not in releases
        ):
            yield old.number


def _compact(writer: Writer, groups: list[tuple[Table, list[DataFile]]]) -> int:
    """Write each group of files as one. Returns how many files that were."""
    snapshot = writer.snapshot
    for table, files in track(groups, "Compacting", len(groups)):
        rows = snapshot.with_files(table, set(files).__contains__).read(table)
        writer.rewrite(table, files, table.in_order(rows))
        writer.checkpoint()
    writer.commit()
    return sum(len(files) for _, files in groups)


def _groups(snapshot: Snapshot, table: Table, full: bool) -> Iterator[list[DataFile]]:
    """The files with many dead rows, and the small ones."""

    def is_dirty(file: DataFile) -> bool:
        return file.live_rows < file.rows * (1 if full else 1 - DEAD_SHARE)

    def share_of_a_group(file: DataFile) -> float:
        return max(file.size / MERGED_BYTES, file.live_rows / MERGED_ROWS)

    chosen = [
        file
        for file in snapshot.files(table)
        if is_dirty(file) or (file.size < SMALL_BYTES and file.rows < SMALL_ROWS)
    ]
    for files in split_by_size(sorted(chosen, key=lambda file: file.first), share_of_a_group, 1):
        if len(files) > 1 or is_dirty(files[0]):
            yield files
