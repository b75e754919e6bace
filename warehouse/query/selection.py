"""Read fresh matches through the same views as stored ones."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa

from warehouse.query.targets import Tables
from warehouse.query.templates import Templates
from warehouse.store import Snapshot
from warehouse.store.tables.sites import TEMPLATES


class Selection(NamedTuple):
    view: str  # site_predictions or predicted_sites
    min_probability: float = 0.0
    top: int | None = None  # in each structure


class Found(NamedTuple):
    """What the views need to know of all the matches in some structures."""

    tables: Tables

    def size(self) -> int:
        return sum(rows.num_rows for rows in self.tables.values())


def select(parts: Sequence[Found], templates: Templates, selection: Selection) -> pa.Table:
    from warehouse.sql import connect  # most workers never get here

    query = f"""
        select chosen.*, atom_indexes, symmetry_copies
        from {selection.view} as chosen join candidates using (candidate_id)
        where chosen.probability >= $1 and rank <= coalesce($2::bigint, rank)
    """
    with connect(Snapshot(Path()), threads=1) as session:
        session.substitute(TEMPLATES, templates.rows)
        for table in parts[0].tables if parts else ():
            session.substitute(table, pa.concat_tables(part.tables[table] for part in parts))
        return session.arrow(query, [selection.min_probability, selection.top])
