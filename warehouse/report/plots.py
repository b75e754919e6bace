"""The figures: rows in, SVG out. Each sets grouped splits first and random ones beside them."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import polars as pl
from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from warehouse.report.calibration import MIN_JOINED_ROWS
from warehouse.report.page import visible
from warehouse.report.svg import draw_points, panels, to_svg

SPLIT_COLOURS = {"grouped": "#0b6e83", "random": "#e08a2e"}
SERIES_COLOURS = ("#22303c", "#8a5fbf", "#5b9e4d")
MEASURES = {
    "roc": "ROC area",
    "sensitivity": "Sensitivity at 95% specificity",
    "roc5": "ROC5",
    "accuracy": "Accuracy",
    "tpr": "True-positive rate",
    "fpr": "False-positive rate",
    "mcc": "Matthews' correlation",
}

_GUIDE: dict[str, Any] = {"color": "#9aa3ab", "linewidth": 0.8, "zorder": 1}


def means(rows: pl.DataFrame, measures: Sequence[str]) -> Markup:
    """A line for each `method`, best first, with the interval `_low` to `_high` of each measure."""
    ranked = rows.sort("split_kind", measures[0], "method", descending=[False, True, False])
    methods = ranked["method"].unique(maintain_order=True).to_list()
    with panels(1, len(measures), 1.0 + 0.27 * len(methods), sharey=True) as axes:
        for panel, measure in zip(axes, measures, strict=True):
            for part, style in _by_split(rows):
                shift = -0.16 if style["label"] == "grouped" else 0.16
                y = [methods.index(method) + shift for method in part["method"]]
                low, high = (part[f"{measure}_{end}"].to_numpy() for end in ("low", "high"))
                panel.hlines(y, low, high, color=style["color"], linewidth=1.2)
                draw_points(
                    panel, part[measure], y, _tooltips(part, "method", measure), s=24, **style
                )
            if measure == "accuracy":
                majority = rows["majority_accuracy"].to_numpy().max()
                panel.axvline(majority, linestyle="--", label="commonest state", **_GUIDE)
            panel.set_title(MEASURES[measure])
        axes[0].set_yticks(range(len(methods)), [visible(method) for method in methods])
        axes[0].set_ylim(len(methods) - 0.5, -0.5)
        return to_svg(axes)


def roc_curves(rows: pl.DataFrame, methods: Sequence[str]) -> Markup:
    columns = 3 if len(methods) > 4 else 2
    lines = -(-len(methods) // columns)
    with panels(lines, columns, 0.6 + 2.2 * lines, sharex=True, sharey=True) as axes:
        for panel, method in zip(axes, methods, strict=False):
            for part, style in _by_split(rows.filter(method=method).sort("fpr")):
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
            for part, style in _by_split(units):
                # Thousands of units can score exactly alike, and so share a point.
                spots = part.group_by(pl.col(x, y).round(3), maintain_order=True).agg("unit")
                tooltips = [
                    f"{_some(names)}: {x} {across:.3f}, {y} {up:.3f}"
                    for across, up, names in spots.rows()
                ]
                draw_points(panel, spots[x], spots[y], tooltips, s=20, alpha=0.7, lw=0, **style)
            panel.axline((0, 0), (1, 1), **_GUIDE)
            panel.set(xlabel=x, ylabel=y, xlim=limits, ylim=limits, title=f"{y} against {x}")
        return to_svg(axes)


def lag_sweep(rows: pl.DataFrame, chosen: pl.DataFrame) -> Markup:
    with panels(1, 3, 3.0) as axes:
        for panel, measure in zip(axes, ("accuracy", "tpr", "fpr"), strict=True):
            for part, style in _by_split(rows.sort("lags")):
                panel.plot(part["lags"], part[measure], linewidth=1.3, **style)
            _draw_chosen(panel, chosen, measure)
            panel.set(xlabel="Autocorrelations, m", title=MEASURES[measure])
        return to_svg(axes)


def scale_screen(rows: pl.DataFrame, chosen: pl.DataFrame) -> Markup:
    with panels(1, 2, 3.2) as axes:
        for panel, measure in zip(axes, ("accuracy", "mcc"), strict=True):
            for part, style in _by_split(rows.sort(measure, "index_id", descending=[True, False])):
                places = np.arange(1, len(part) + 1)
                tooltips = _tooltips(part, "index_id", measure)
                draw_points(panel, places, part[measure], tooltips, s=9, lw=0, **style)
            _draw_chosen(panel, chosen, measure)
            panel.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10]))
            panel.set(xlabel="Scales, from best to worst", title=MEASURES[measure])
        return to_svg(axes)


def calibration(bins: pl.DataFrame, series: Mapping[str, str], outcome: str) -> Markup:
    """A panel for each kind of split, and a line for each of `series`, which maps to its label."""
    with panels(1, 2, 3.9, sharey=True) as axes:
        for panel, kind in zip(axes, SPLIT_COLOURS, strict=True):
            for (name, label), colour in zip(series.items(), SERIES_COLOURS, strict=False):
                part = bins.filter(split_kind=kind, series=name).sort("predicted")
                if part.is_empty():
                    continue
                x, y = part["predicted"], part["observed"]
                joined = part.filter(pl.col("count") >= MIN_JOINED_ROWS)
                panel.plot(joined["predicted"], joined["observed"], color=colour, label=label)
                panel.vlines(x, part["low"], part["high"], color=colour, alpha=0.35)
                text = "{hits:,} of {count:,}, at a mean probability of {predicted:.3f}"
                draw_points(
                    panel, x, y, [text.format_map(r) for r in part.to_dicts()], c=colour, s=20
                )
            panel.axline((0, 0), (1, 1), **_GUIDE)
            panel.set(xlim=(-0.02, 1.02), ylim=(-0.03, 1.03), xlabel="Predicted probability")
            count = bins.filter(split_kind=kind)["count"].sum()
            panel.set_title(kind.capitalize() + ": no held-out rows" * (count == 0))
        axes[0].set_ylabel(outcome)
        return to_svg(axes)


def _by_split(rows: pl.DataFrame) -> Iterator[tuple[pl.DataFrame, dict[str, Any]]]:
    for place, (kind, colour) in enumerate(SPLIT_COLOURS.items()):
        if len(part := rows.filter(split_kind=kind)):
            yield part, {"label": kind, "color": colour, "zorder": 4 - place}


def _draw_chosen(panel: Axes, chosen: pl.DataFrame, measure: str) -> None:
    for part, style in _by_split(chosen):
        style["label"] += ", chosen in training"
        panel.axhline(part[measure].item(), linestyle="--", linewidth=1, **style)


def _tooltips(rows: pl.DataFrame, name: str, measure: str) -> list[str]:
    return [f"{text}: {value:.3f}" for text, value in rows.select(name, measure).rows()]


def _some(names: Sequence[str]) -> str:
    return ", ".join(names[:3]) + f" and {len(names) - 3:,} more" * (len(names) > 3)
