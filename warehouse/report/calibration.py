"""Predicted probability against observed frequency, on rows that the model has not learned from."""

import polars as pl

from warehouse.sql import Session

BINS = 10
MIN_JOINED_ROWS = 10
CAPTION = (
    f"Each point is one of {BINS} equal ranges of probability; on the diagonal, probabilities mean "
    f"what they say. Lines join the points of {MIN_JOINED_ROWS} rows or more. "
    "Bars are 95% Wilson intervals, which are too narrow where rows are homologous."
)

_Z = 1.959964


def binned(session: Session, query: str, parameter: object) -> pl.DataFrame:
    """From a `query` of split_kind, series, probability and is_hit."""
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
