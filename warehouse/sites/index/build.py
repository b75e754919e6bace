"""The step `motif_index`: pack the structures that no part has, and keep a directory."""

import math
from functools import partial
from pathlib import Path

import polars as pl
import pyarrow as pa

from warehouse.basics.lazy import lazily
from warehouse.build.tasks import run_tasks, split_by_size
from warehouse.ingest.tables.structures import GEOMETRY_TABLES, STRUCTURES
from warehouse.sites.index.directory import PART_SUFFIX, locate, make_directory
from warehouse.sites.index.part import write_arrays, write_table
from warehouse.sites.steps import INDEX_STEP
from warehouse.store import Snapshot, Writer
from warehouse.store.indexes import keep_part, name_parts, whole_parts
from warehouse.store.settings import SearchSettings

with lazily():
    from warehouse.sites.index import packer
    from warehouse.sites.matching import pipeline

PART_ATOMS = 36_000_000  # a search pays a few milliseconds for each part
BATCH_ATOMS = 1_000_000
LEAST_LIVE_SHARE = 0.75
MOST_SMALL_PARTS = 4  # of under a tenth of the full size

_LIVE_ATOMS = pl.col("atom_count").cast(pl.Int64).sum().over("part")


def content(snapshot: Snapshot) -> list[str]:
    return [snapshot.fingerprint(table) for table in INDEX_STEP.inputs]


def write_index(snapshot: Snapshot, folder: Path, jobs: int | None) -> None:
    rows = _to_pack(locate(snapshot)).sort("structure_id")
    total = sum(rows["atom_count"])
    size = total / max(math.ceil(total / PART_ATOMS), 1)
    tasks = [
        (snapshot.narrowed(GEOMETRY_TABLES, [row[0] for row in part]), part)
        for part in split_by_size(rows.rows(), lambda row: row[2], size)
    ]
    list(run_tasks(_pack, tasks, description="Indexing", jobs=jobs))
    directory = make_directory(snapshot)
    own = keep_part(snapshot.storage, ".directory", partial(write_table, directory))
    name_parts(folder, [own, *directory["part"].unique().drop_null().to_pylist()])


def run(writer: Writer, jobs: int | None) -> str:
    return f"holds {writer.snapshot.row_count(STRUCTURES):,} structures"


def erase_removed(snapshot: Snapshot) -> None:
    """Delete the parts that hold anything that `snapshot` lacks."""
    sound = set(locate(snapshot).filter(pl.col("part_atoms") == _LIVE_ATOMS)["part"])
    for name, part in whole_parts(snapshot.storage, PART_SUFFIX).items():
        if name not in sound:
            part.delete()


def _to_pack(located: pl.DataFrame) -> pl.DataFrame:
    """New structures, and those whose parts are largely outdated or are too many."""
    is_small = pl.col("part_atoms") < PART_ATOMS / 10
    is_crowded = pl.col("part").filter(is_small).n_unique() > MOST_SMALL_PARTS
    is_outdated = LEAST_LIVE_SHARE * pl.col("part_atoms") > _LIVE_ATOMS
    chosen = located.filter(pl.col("part").is_null() | is_outdated | (is_small & is_crowded))
    return chosen.select("structure_id", "geometry_hash", "atom_count")


def _pack(task: tuple[Snapshot, list[tuple[str, str, int]]]) -> None:
    snapshot, rows = task
    packed = packer.Packer()
    for batch in split_by_size(rows, lambda row: row[2], BATCH_ATOMS):
        packed.add(pipeline.read_batch(snapshot, [row[0] for row in batch], SearchSettings()))
    by_id = {row[0]: row for row in rows}
    _, hashes, sizes = zip(*(by_id[name] for name in packed.ids), strict=True)
    known = {"geometry_hash": pa.array(hashes), "atom_count": pa.array(sizes, pa.int32())}
    keep_part(snapshot.storage, PART_SUFFIX, partial(write_arrays, packed.arrays() | known))
