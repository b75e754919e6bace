"""What the quaternary study's figures say, in a sentence or two."""

import polars as pl


def best_model(rows: pl.DataFrame) -> str:
    """For one task's `method`s, in grouped folds if it has any."""
    kind = min(rows["split_kind"])
    ranked = rows.filter(split_kind=kind).sort(
        "mcc", "method", descending=[True, False], nulls_last=True
    )
    best, *others = ranked.to_dicts()
    text = f"With {kind} folds, {best['method']} is best, with an MCC of {best['mcc']:.3f}"
    for second in others[:1]:
        is_clear = best["mcc_low"] > second["mcc_high"]
        text += f": {best['mcc'] - second['mcc']:.3f} ahead of {second['method']}, "
        text += "a clear lead" if is_clear else "though their intervals overlap"
    return (
        f"{text}. It is right for {best['accuracy']:.0%} of the proteins; always giving the "
        f"commonest state would be for {best['majority_accuracy']:.0%}."
    )
