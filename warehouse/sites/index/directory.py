"""Where in the index each structure of a snapshot is, and what is known of its chains.

A part knows a structure by its id and its geometry's hash, so it serves every snapshot that has
both. A structure that is in no part is searched in the tables.
"""

import functools
import itertools
import math
from collections.abc import Iterator

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc

from warehouse.basics.lazy import lazily
from warehouse.compute.columns import offsets_of, run_offsets
from warehouse.ingest.tables.structures import STRUCTURES
from warehouse.sites.index.part import Stretch, map_arrays, map_table
from warehouse.sites.steps import INDEX_STEP
from warehouse.store import Snapshot, Storage
from warehouse.store.indexes import whole_parts
from warehouse.store.settings import Settings

with lazily():
    from warehouse import sql

PART_SUFFIX = f".motifs{INDEX_STEP.version}"

_IDENTITY = ["structure_id", "geometry_hash"]


def locate(snapshot: Snapshot) -> pl.DataFrame:
    """Each structure's `part` and `place`, if it has any, in their order; and the part's atoms."""
    rows = pl.DataFrame(snapshot.read(STRUCTURES, [*_IDENTITY, "atom_count"]))
    held = [rows.clear().with_columns(part=pl.lit("", pl.String), place=0, part_atoms=0.0)]
    for part in whole_parts(snapshot.storage, PART_SUFFIX).values():
        arrays = map_arrays(part.local())
        own = pl.DataFrame({name: arrays[name] for name in rows.columns})
        held.append(
            own.with_columns(
                part=pl.lit(part.name),
                place=pl.int_range(pl.len(), dtype=pl.Int32),
                part_atoms=pl.col("atom_count").cast(pl.Float64).sum(),
            )
        )
    newest = pl.concat(held).drop("atom_count").unique(_IDENTITY, keep="last")
    return rows.join(newest, on=_IDENTITY, how="left").sort("part", "place", "structure_id")


def make_directory(snapshot: Snapshot) -> pa.Table:
    with sql.connect(snapshot) as session:
        facts = session.frame("from internal.structure_facts")
    rows = locate(snapshot).select("structure_id", "atom_count", "part", "place")
    rows = rows.join(facts, on="structure_id", maintain_order="left").to_arrow()
    return rows.set_column(2, "part", rows["part"].dictionary_encode()).combine_chunks()


def read_directory(snapshot: Snapshot) -> pa.Table:
    """The one that `build` kept or, if the store has changed since, one that is made now."""
    if not INDEX_STEP.changes(snapshot, Settings()):
        index = INDEX_STEP.index(snapshot, Settings())
        if index.is_whole():
            return map_table(whole_parts(snapshot.storage)[index.parts()[0]].local())
    return _made_now(snapshot.unleased(), *whole_parts(snapshot.storage, PART_SUFFIX))


@functools.lru_cache(maxsize=1)
def _made_now(snapshot: Snapshot, *parts: str) -> pa.Table:
    return make_directory(snapshot)


def stretches(storage: Storage, located: pa.Table, atoms: float) -> Iterator[Stretch]:
    """The indexed structures among rows of `locate`, in runs of about so many `atoms` at most."""
    parts = whole_parts(storage, PART_SUFFIX)  # `vacuum` may have deleted one since
    is_held = pc.is_in(located["part"], pa.array(parts, pa.large_string()))
    rows = np.flatnonzero(is_held)
    part = located["part"].take(rows).combine_chunks().dictionary_encode()
    places, sizes = (located[name].take(rows).to_numpy() for name in ("place", "atom_count"))
    bounds, before = run_offsets(part.indices.to_numpy()), offsets_of(sizes)
    for start, stop in itertools.pairwise(bounds):
        count = min(math.ceil((before[stop] - before[start]) / atoms), stop - start)
        for own in np.array_split(np.arange(start, stop), count):
            yield Stretch(parts[part[start].as_py()], places[own], rows[own])
