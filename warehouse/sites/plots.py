"""The plots of the site study: rows in, SVG out."""

from collections.abc import Sequence

import polars as pl
from markupsafe import Markup

from warehouse.report.plots import GUIDE, MEASURES, by_split
from warehouse.report.svg import draw_points, panels, to_svg


def roc_curves(rows: pl.DataFrame, methods: Sequence[str]) -> Markup:
    columns = 3 if len(methods) > 4 else 2
    lines = -(-len(methods) // columns)
    with panels(lines, columns, 0.6 + 2.2 * lines, sharex=True, sharey=True) as axes:
        for panel, method in zip(axes, methods, strict=False):
            for part, style in by_split(rows.filter(method=method).sort("fpr")):
                panel.plot(part["fpr"], part["median"], **style)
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
    with panels(1, 3, 3.9) as axes:
        for panel, (x, y) in zip(axes, pairs, strict=True):
            for part, style in by_split(units):
                # Thousands of units can score exactly alike, and so share a point.
                spots = part.group_by(pl.col(x, y).round(3), maintain_order=True).agg("unit")
                tooltips = [
                    f"{_some(names)}: {x} {across:.3f}, {y} {up:.3f}"
                    for across, up, names in spots.rows()
                ]
                draw_points(panel, spots[x], spots[y], tooltips, s=20, alpha=0.7, lw=0, **style)
            panel.axline((0, 0), (1, 1), **GUIDE)
            panel.set(xlabel=x, ylabel=y, xlim=limits, ylim=limits, title=f"{y} against {x}")
        return to_svg(axes)


def _some(names: Sequence[str]) -> str:
    return ", ".join(names[:3]) + f" and {len(names) - 3:,} more" * (len(names) > 3)
