"""The annotated sites that a revision of their structure has broken, as by renumbering it."""

from collections.abc import Collection

import polars as pl

from warehouse.ingest.tables.sites import SITES
from warehouse.ingest.tables.structures import CHAINS, RESIDUES, STRUCTURES, SYMMETRY_COPIES
from warehouse.sql import connect
from warehouse.store import Snapshot

_PROBLEMS = """
    select structure_id || ' ' || site_id as id, min(problem) as problem
    from site_problems
    group by all
"""


def broken_sites(old: Snapshot, new: Snapshot, revised: Collection[str]) -> pl.DataFrame:
    """As rows of `diff`."""
    annotated = set(new.read(SITES, ["structure_id"], keys=revised)["structure_id"].to_pylist())
    if not annotated or (problems := _problems(new, annotated)).is_empty():
        return pl.DataFrame()
    return problems.join(_problems(old, annotated), on="id", how="anti").select(
        "id",
        change=pl.lit("changed"),
        cause="broken by its structure's revision: " + pl.col("problem"),
    )


def _problems(snapshot: Snapshot, ids: Collection[str]) -> pl.DataFrame:
    with connect(snapshot) as session:
        for table in (SITES, STRUCTURES, CHAINS, RESIDUES, SYMMETRY_COPIES):
            session.stand_in(table.sql_name, snapshot.read(table, keys=ids))
        return session.frame(_PROBLEMS)
