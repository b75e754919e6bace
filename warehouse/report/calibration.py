"""Predicted probability against observed frequency, on rows that the model has not learned from."""

import polars as pl

from warehouse.sql import Session
from warehouse.steps.sites.labelled import read_seen_structures

BINS = 10
MIN_JOINED_ROWS = 10
CAPTION = (
    f"Each point is one of {BINS} equal ranges of probability; on the diagonal, probabilities mean "
    f"what they say. Lines join the points of {MIN_JOINED_ROWS} rows or more. "
    "Bars are 95% Wilson intervals, which are too narrow where rows are homologous."
)

_Z = 1.959964

_SITES = """
    with unseen as (
        select is_positive, is_grouped_test, is_random_test, probability
        from site_training_set
        join (select candidate_id, probability from candidates) using (candidate_id)
        where structure_id not in (select unnest($1::varchar[]))
    )
    select split_kind, 'recommended' as series, probability, is_positive as is_hit
    from unseen
    cross join (values ('grouped'), ('random')) as kinds (split_kind)
    where is_random_test and (is_grouped_test or split_kind = 'random')
"""
_QUATERNARY = """
    select
        split_kind,
        concat_ws('/', task, model) as series,
        probability,
        predicted_state = labelled_state as is_hit
    from quaternary_held_out
    where dataset = $1 and probability is not null and (model != 'svm' or feature_set = 'FASG')
"""


def site_calibration(session: Session) -> pl.DataFrame:
    return _binned(session, _SITES, read_seen_structures(session))


def quaternary_calibration(session: Session, dataset: str) -> pl.DataFrame:
    return _binned(session, _QUATERNARY, dataset)


def _binned(session: Session, query: str, parameter: object) -> pl.DataFrame:
    bins = session.frame(
        f"""
        select
            split_kind,
            series,
            least(floor(probability * {BINS}), {BINS - 1})::integer as bin,
            avg(probability) as predicted,
            count(*) filter (is_hit) as hits,
            count(*) as count
        from ({query})
        group by all
        order by all
        """,
        [parameter],
    )
    hits, count = pl.col("hits"), pl.col("count")
    centre = (hits + _Z**2 / 2) / (count + _Z**2)
    margin = _Z * (hits * (count - hits) / count + _Z**2 / 4).sqrt() / (count + _Z**2)
    return bins.with_columns(observed=hits / count, low=centre - margin, high=centre + margin)
