"""What the site study's figures say, in sentences."""

from typing import Any

import polars as pl

from warehouse.report.wording import counted, plural

BASELINE, OURS = "ALIGNMENT", "recommended"
SIGNIFICANT = 0.05
TIE = 0.0005  # what three decimals cannot show

_UNITS = {"single": "template", "multiple": "structure"}


def best_method(summary: pl.DataFrame, comparisons: pl.DataFrame) -> str:
    """For one analysis, in grouped splits if it has any. `comparisons` are of ROC areas."""
    kind = min(summary["split_kind"])
    summary, comparisons = (rows.filter(split_kind=kind) for rows in (summary, comparisons))
    # Ours is tested on fewer structures than the others, so its mean is not theirs to beat.
    ranked = summary.filter(pl.col("method") != OURS).sort(-pl.col("roc"), "method")
    (best, area), (second, _) = ranked.select("method", "roc").head(2).rows()
    text = f"With {kind} splits, the best method on all structures is {best}: ROC area {area:.3f}."
    for row in comparisons.filter(test_set="all", method=best, other_method=second).to_dicts():
        text += f" It {_against(row)}."
    for row in comparisons.filter(test_set="unseen", method=OURS, other_method=best).to_dicts():
        text += f" On the structures that it was not fitted on, {OURS} {_against(row)}."
    return text


def against_alignment(comparisons: pl.DataFrame) -> list[str]:
    rows = comparisons.filter(test_set="unseen", method=OURS, other_method=BASELINE)
    if rows.is_empty():
        return []
    wins = rows.filter(pl.col("difference") > TIE)
    if len(wins):
        clear = len(wins.filter(pl.col("p_value") < SIGNIFICANT))
        return [
            f"The {OURS} probability beats plain sequence alignment in {len(wins)} of "
            f"{counted(len(rows), 'comparison')}, and by more than chance explains in "
            f"{clear or 'none'}. Such a lead is what shape adds to a search by sequence."
        ]
    where = plural(len(rows), "the only comparison", f"all {len(rows)} comparisons")
    return [
        f"Plain sequence alignment ties or beats the {OURS} probability in {where}. So a search by "
        "sequence finds this store's annotated sites at least as well as their shape does, and "
        "annotations that were made by alignment favour it. These figures do not show how well "
        "shape finds a site without an annotated relative, which is what it is for."
    ]


def _against(row: dict[str, Any]) -> str:
    difference, other, p_value = row["difference"], row["other_method"], row["p_value"]
    over = f"over {counted(row['pair_count'], _UNITS[row['analysis']])}"
    if abs(difference) <= TIE:
        return f"ties with {other}, {over}"
    gap = f"is {abs(difference):.3f} {'ahead of' if difference > 0 else 'behind'} {other}"
    if p_value is None:
        return f"{gap}, {over}: too few to judge"
    verdict = "more than chance explains" if p_value < SIGNIFICANT else "which could be chance"
    return f"{gap}, {over}, {verdict} ({'p < 0.001' if p_value < 0.001 else f'p = {p_value:.2g}'})"
