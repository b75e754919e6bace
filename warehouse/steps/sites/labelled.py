"""The labelled candidates and the splits, read from their views."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc

from warehouse.compute.search import TemplateSet
from warehouse.compute.sites.ranker import shipped_ranker
from warehouse.sql import Session
from warehouse.store import Snapshot
from warehouse.store.tables.sites import CANDIDATES, TEMPLATE_ATOMS, TEMPLATES


class Splits(NamedTuple):
    trials: list[tuple[str, int]]  # (split_kind, trial)
    structure_ids: list[str]
    is_train: np.ndarray  # (trials, structures)


def read_splits(session: Session) -> Splits:
    rows = session.frame("from site_splits order by split_kind, trial, structure_id")
    trials = rows.select("split_kind", "trial").unique(maintain_order=True).rows()
    ids = rows["structure_id"].unique(maintain_order=True).to_list()
    return Splits(trials, ids, rows["is_train"].to_numpy().reshape(len(trials), len(ids)))


def read_training_set(session: Session, splits: Splits) -> pl.DataFrame:
    """The view, with each row's RMSD and the `structure` that indexes `splits`."""
    rows = session.frame(
        """
        select site_training_set.*, rmsd
        from site_training_set join candidates using (candidate_id)
        order by site_training_set.template_id, candidate_id
        """
    )
    structure = pl.col("structure_id").cast(pl.Enum(splits.structure_ids)).to_physical()
    return rows.with_columns(structure=structure.cast(pl.Int32))


def read_seen_structures(session: Session) -> list[str]:
    """Those that the shipped ranker was fitted on, and their clusters: never test rows."""
    query = """
        select structure_id from structure_clusters
        where cluster_id in (
            select cluster_id from structure_clusters
            where structure_id in (select unnest($1::varchar[]))
        )
    """
    return [name for (name,) in session.rows(query, [shipped_ranker().fitted_on])]


def read_candidates(snapshot: Snapshot, wanted: pl.DataFrame, columns: Sequence[str]) -> pa.Table:
    """`columns` of the `wanted` candidates, in their order, holding few others in memory."""
    ids = wanted["candidate_id"].to_arrow().cast(pa.string())
    structure_ids = wanted["structure_id"].unique().to_list()
    templates = wanted["template_id"].unique().to_arrow().cast(pa.string())
    columns = list(dict.fromkeys(["candidate_id", "template_id", *columns]))
    parts = [
        rows.filter(pc.is_in(rows["template_id"], templates))
        for rows in snapshot.read_parts(CANDIDATES, columns, keys=structure_ids)
    ]
    rows = pa.concat_tables(parts) if parts else snapshot.read(CANDIDATES, columns, keys=())
    return rows.take(pc.index_in(ids, rows["candidate_id"].combine_chunks()))


def read_templates(snapshot: Snapshot, ids: Sequence[str] | None = None) -> TemplateSet:
    return TemplateSet.from_tables(
        *(snapshot.read(t, keys=ids) for t in (TEMPLATES, TEMPLATE_ATOMS))
    )
