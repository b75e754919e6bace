"""The score ALIGNMENT: the identity at which a known site aligns to a candidate's residues."""

from typing import NamedTuple

import numpy as np
import polars as pl

from warehouse.sites.study.labelled import Splits
from warehouse.sql import Session

_TWINS = """
    with twins as (
        select *, dense_rank() over (order by first_structure_id, first_site_id) as twin_set
        from site_twins
    )
"""
_ALIGNMENTS = f"""{_TWINS}
    select candidate_id, identity, source.twin_set, own.twin_set is not null as is_own
    from aligned_candidates as aligned
    join templates using (template_id)
    join twins as source
        on aligned.source_structure_id = source.structure_id and source_site_id = source.site_id
    left join (select distinct twin_set, structure_id from twins) as own
        on source.twin_set = own.twin_set and templates.source_structure_id = own.structure_id
"""


class Baseline(NamedTuple):
    alignments: pl.DataFrame  # of a set of identical sites to a candidate
    twins: pl.DataFrame  # each set's structures, as indexes into the splits

    @classmethod
    def read(cls, session: Session, splits: Splits) -> "Baseline":
        session.materialize("site_twins")
        twins = session.frame(f"{_TWINS} select twin_set, structure_id from twins")
        twins = twins.select("twin_set", structure=splits.structure_index())
        return cls(session.frame(_ALIGNMENTS), twins)

    def of(self, candidates: pl.DataFrame) -> "Baseline":
        """Only for these candidates, whose `row` each alignment then has."""
        rows = candidates.select("candidate_id").with_row_index("row")
        return self._replace(alignments=self.alignments.join(rows, on="candidate_id"))

    def identities(self, count: int, is_train: np.ndarray) -> np.ndarray:
        """For the `count` rows of `of`. A template's own site is known on either side."""
        training = self.twins.filter(is_train[self.twins["structure"].to_numpy()])["twin_set"]
        known = self.alignments.filter(
            pl.col("is_own") | pl.col("twin_set").is_in(training.implode())
        )
        identity = np.zeros(count)
        np.maximum.at(identity, known["row"].to_numpy(), known["identity"].to_numpy())
        return identity
