"""The labelled candidates and the splits, read from their views."""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc

from warehouse.compute.search import TemplateSet
from warehouse.ingest.tables.sites import TEMPLATE_ATOMS, TEMPLATES
from warehouse.sites.ranker.fitted_chains import was_fitted_on
from warehouse.sites.ranker.network import shipped_ranker
from warehouse.sites.tables import CANDIDATES
from warehouse.sql import Session
from warehouse.store import Snapshot, Table

_BY_TEMPLATE = """
    select candidate_id, labels.template_id, labels.structure_id, is_positive, rmsd
    from site_training_set as labels join internal.candidates using (candidate_id)
    order by labels.template_id, candidate_id
"""
_CLUSTERED_CHAINS = """
    select sequence, list(structure_id) from chains
    semi join structure_clusters using (structure_id) group by sequence
"""


class Splits(NamedTuple):
    trials: list[tuple[str, int]]  # (split_kind, trial)
    structure_ids: list[str]
    is_train: np.ndarray  # (trials, structures)

    def structure_index(self) -> pl.Expr:
        """The place of a row's `structure_id` among `structure_ids`."""
        return pl.col("structure_id").cast(pl.Enum(self.structure_ids)).to_physical().cast(pl.Int32)


def read_splits(session: Session) -> Splits:
    rows = session.frame("from site_splits order by split_kind, trial, structure_id")
    trials = rows.select("split_kind", "trial").unique(maintain_order=True).rows()
    ids = rows["structure_id"].unique(maintain_order=True).to_list()
    return Splits(trials, ids, rows["is_train"].to_numpy().reshape(len(trials), len(ids)))


def read_training_set(session: Session, splits: Splits, query: str = _BY_TEMPLATE) -> pl.DataFrame:
    """Rows of `site_training_set`, with the `structure` that indexes `splits`."""
    reader = session.execute(query).to_arrow_reader(200_000)
    parts = map(pl.DataFrame, itertools.chain([reader.schema.empty_table()], reader))
    return pl.concat(part.with_columns(structure=splits.structure_index()) for part in parts)


def read_seen_structures(session: Session) -> list[str]:
    """What the shipped ranker was fitted on, by id or sequence, and its clusters: never tested."""
    query = """
        select structure_id from structure_clusters
        where cluster_id in (
            select cluster_id from structure_clusters
            where structure_id in (select unnest($1::varchar[]))
        )
    """
    chains = session.rows(_CLUSTERED_CHAINS)
    alike = [name for sequence, names in chains if was_fitted_on(sequence) for name in names]
    return [name for (name,) in session.rows(query, [[*shipped_ranker().fitted_on, *alike]])]


def read_candidates(
    snapshot: Snapshot, wanted: pl.DataFrame, columns: Sequence[str], table: Table = CANDIDATES
) -> pa.Table:
    """`columns` of the `wanted` candidates, in their order, holding few others in memory."""
    by_structure = wanted.select("structure_id", "candidate_id").sort("structure_id")
    structure_ids = by_structure["structure_id"]
    columns = list(dict.fromkeys(["structure_id", "candidate_id", *columns]))
    parts = [snapshot.read(table, columns, keys=())]
    for rows in snapshot.read_parts(table, columns, keys=structure_ids.unique().to_list()):
        if rows.num_rows:
            first, last = pc.min_max(rows["structure_id"]).as_py().values()
            near = slice(
                structure_ids.search_sorted(first, "left"),
                structure_ids.search_sorted(last, "right"),
            )
            parts.append(rows.filter(pc.is_in(rows["candidate_id"], _ids(by_structure[near]))))
    rows = pa.concat_tables(parts)
    return rows.take(pc.index_in(_ids(wanted), rows["candidate_id"].combine_chunks()))


def _ids(candidates: pl.DataFrame) -> pa.Array:
    return candidates["candidate_id"].to_arrow().cast(pa.string())


def read_templates(snapshot: Snapshot, ids: Sequence[str] | None = None) -> TemplateSet:
    return TemplateSet.from_tables(
        *(snapshot.read(t, keys=ids) for t in (TEMPLATES, TEMPLATE_ATOMS))
    )
