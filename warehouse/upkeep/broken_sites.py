"""The annotated sites that a revision of their structure has broken, as by renumbering it."""

from collections.abc import Collection

import polars as pl

from warehouse.ingest.tables.sites import SITES
from warehouse.ingest.tables.structures import CHAINS, GEOMETRY_TABLES, STRUCTURES
from warehouse.sql import Session, connect
from warehouse.store import Snapshot

_PROBLEMS = """
    select structure_id || ' ' || site_id as id, min(problem) as problem
    from site_problems
    group by all
"""


def broken_sites(old: Snapshot, new: Snapshot, revised: Collection[str]) -> pl.DataFrame:
    """As rows of `diff`."""
    annotated = set(new.read(SITES, ["structure_id"], keys=revised)["structure_id"].to_pylist())
    if not annotated:
        return pl.DataFrame()
    with connect(new, threads=1) as session:
        after, before = (_problems(session, snapshot, annotated) for snapshot in (new, old))
    cause = "broken by its structure's revision: " + pl.col("problem")
    return after.join(before, on="id", how="anti").select(
        "id", change=pl.lit("changed"), cause=cause
    )


def _problems(session: Session, snapshot: Snapshot, ids: Collection[str]) -> pl.DataFrame:
    for table in (SITES, STRUCTURES, CHAINS, *GEOMETRY_TABLES):
        session.stand_in(table.sql_name, snapshot.read(table, keys=ids))
    return session.frame(_PROBLEMS)
