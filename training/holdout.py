"""Set aside a third of the clusters, on which nothing is fitted or chosen."""

import hashlib
from pathlib import Path

import polars as pl

from warehouse.basics.ids import to_structure_id
from warehouse.sites.study.clusters import cluster_structures
from warehouse.store import Snapshot


def split_structures(data: Path, snapshot: Snapshot) -> pl.DataFrame:
    """The rows of `structures.tsv`, with `structure_id`, `cluster_id` and `is_held_out`.

    `snapshot` must hold all of the structures.
    """
    rows = pl.read_csv(data / "structures.tsv", separator="\t", infer_schema=False)
    rows = rows.with_columns(structure_id=pl.Series(map(to_structure_id, rows["pdb_id"])))
    rows = rows.sort("structure_id")
    clusters = cluster_structures(snapshot, rows["structure_id"].to_list(), 0.3, None)
    held_out = [int(hashlib.md5(name.encode()).hexdigest(), 16) % 3 == 0 for name in clusters]
    return rows.with_columns(cluster_id=pl.Series(clusters), is_held_out=pl.Series(held_out))
