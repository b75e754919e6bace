"""The plots of the site study and of a search: rows in, SVG out."""

from collections.abc import Sequence

import numpy as np
import polars as pl
from markupsafe import Markup
from matplotlib.ticker import MaxNLocator

from warehouse.report.parts import tally
from warehouse.report.plots import GUIDE, LINES, MARKERS, MEASURES, by_split
from warehouse.report.svg import draw_points, panels, to_svg
from warehouse.report.wording import some, visible

RMSD_BINS = 30
FOLD_COLOURS = ("#0b6e83", "#e08a2e", "#8a5fbf", "#5b9e4d", "#c2187a")
REST_COLOURS = {"other folds": "#6f7a84", "fold not known": "#c9d0d6"}


def roc_curves(rows: pl.DataFrame, methods: Sequence[str]) -> Markup:
    columns = 3 if len(methods) > 4 else 2
    lines = -(-len(methods) // columns)
    with panels(lines, columns, 0.6 + 1.8 * lines, sharex=True, sharey=True) as axes:
        for panel, method in zip(axes, methods, strict=False):
            for part, style in by_split(rows.filter(method=method).sort("fpr")):
                panel.plot(part["fpr"], part["median"], **style, **LINES[style["label"]])
                quartiles = part["lower_quartile"], part["upper_quartile"]
                panel.fill_between(part["fpr"], *quartiles, color=style["color"], alpha=0.16, lw=0)
            panel.set_title(method)
        for panel in axes[len(methods) :]:
            panel.set_visible(False)
        for panel in axes[-columns:]:
            panel.set_xlabel(MEASURES["fpr"])
        for panel in axes[::columns]:
            panel.set_ylabel(MEASURES["tpr"])
        axes[0].set_xscale("symlog", linthresh=0.001, linscale=0.4)
        axes[0].set_xticks([0, 0.001, 0.01, 0.1, 1], ["0", "0.001", "0.01", "0.1", "1"])
        axes[0].set(xlim=(0, 1), ylim=(-0.02, 1.02))
        return to_svg(axes)


def method_against_method(rows: pl.DataFrame, methods: Sequence[str]) -> Markup:
    """The ROC area of each `unit` under each pair of three methods."""
    first, second, third = methods
    pairs = (first, second), (first, third), (second, third)
    rows = rows.filter(pl.col("method").is_in(methods))
    units = rows.pivot("method", index=["split_kind", "unit"], values="roc").sort("unit")
    lowest = min(rows["roc"].to_numpy().min(), 0.99)
    limits = lowest - 0.04 * (1 - lowest), 1 + 0.04 * (1 - lowest)
    with panels(1, 3, 3.1) as axes:
        for panel, (x, y) in zip(axes, pairs, strict=True):
            for part, style in by_split(units):
                # Thousands of units can score exactly alike, and so share a point.
                spots = part.group_by(pl.col(x, y).round(3), maintain_order=True).agg("unit")
                tooltips = [
                    f"{some(names, 3)}: {x} {across:.3f}, {y} {up:.3f}"
                    for across, up, names in spots.rows()
                ]
                style |= MARKERS[style["label"]]
                draw_points(panel, spots[x], spots[y], tooltips, alpha=0.8, **style)
            panel.axline((0, 0), (1, 1), **GUIDE)
            panel.set(xlabel=x, ylabel=y, xlim=limits, ylim=limits)
        return to_svg(axes)


def rmsd_by_fold(rows: pl.DataFrame) -> Markup:
    """A stacked histogram. The folds with a colour are the commonest among the closer matches."""
    rows = rows.sort("rmsd").with_columns(pl.col("fold").cast(pl.String))
    closer = rows.filter(pl.col("evalue") <= 1)["fold"].drop_nulls()
    folds = list(tally(closer if len(closer) else rows["fold"], len(rows)))[: len(FOLD_COLOURS)]
    other, unknown = REST_COLOURS
    label = pl.when(pl.col("fold").is_in(folds)).then("fold").when(pl.col("fold").is_not_null())
    rows = rows.with_columns(label=label.then(pl.lit(other)).otherwise(pl.lit(unknown)))
    edges = np.linspace(0, max(rows["rmsd"][-1], 0.1), RMSD_BINS + 1)
    with panels(1, 1, 3.2) as (panel,):
        below = np.zeros(RMSD_BINS)
        for name, colour in (dict(zip(folds, FOLD_COLOURS, strict=False)) | REST_COLOURS).items():
            if len(own := rows.filter(label=name)["rmsd"]):
                above = below + np.histogram(own, edges)[0]
                text = visible(f"{name} ({len(own):,})")
                panel.stairs(above, edges, baseline=below, fill=True, color=colour, label=text)
                below = above
        panel.yaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10]))
        panel.set(xlabel="RMSD (Å)", ylabel="Matches", xlim=(0, edges[-1]))
        return to_svg([panel], legend_at="outside right upper")
