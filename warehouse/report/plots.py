"""Figures that any analysis can use: rows in, SVG out. Grouped splits stand first."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import polars as pl
from markupsafe import Markup

from warehouse.report.calibration import MIN_JOINED_ROWS
from warehouse.report.svg import draw_points, panels, to_svg
from warehouse.report.wording import visible

SPLIT_COLOURS = {"grouped": "#0b6e83", "random": "#e08a2e"}
# Where two coincide, the grouped one is drawn over the other, and leaves it visible.
LINES: dict[str, dict[str, Any]] = {"grouped": {"lw": 1.4, "dashes": (3, 2)}, "random": {"lw": 3}}
MARKERS: dict[str, dict[str, Any]] = {"grouped": {"s": 14, "lw": 0}, "random": {"s": 40, "lw": 0}}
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

GUIDE: dict[str, Any] = {"color": "#9aa3ab", "linewidth": 0.8, "zorder": 1}


def means(rows: pl.DataFrame, measures: Sequence[str]) -> Markup:
    """A line for each `method`, best first, with the interval `_low` to `_high` of each measure."""
    ranked = rows.sort("split_kind", measures[0], "method", descending=[False, True, False])
    methods = ranked["method"].unique(maintain_order=True).to_list()
    with panels(1, len(measures), 0.9 + 0.22 * len(methods), sharey=True) as axes:
        for panel, measure in zip(axes, measures, strict=True):
            for part, style in by_split(rows):
                shift = -0.16 if style["label"] == "grouped" else 0.16
                y = [methods.index(method) + shift for method in part["method"]]
                low, high = (part[f"{measure}_{end}"].to_numpy() for end in ("low", "high"))
                panel.hlines(y, low, high, color=style["color"], linewidth=1.2)
                draw_points(
                    panel, part[measure], y, tooltips_of(part, "method", measure), s=24, **style
                )
            if measure == "accuracy":
                majority = rows["majority_accuracy"].to_numpy().max()
                panel.axvline(majority, linestyle="--", label="commonest state", **GUIDE)
            panel.set_title(MEASURES[measure])
        axes[0].set_yticks(range(len(methods)), [visible(method) for method in methods])
        axes[0].set_ylim(len(methods) - 0.5, -0.5)
        return to_svg(axes)


def calibration_plot(bins: pl.DataFrame, series: Mapping[str, str], outcome: str) -> Markup:
    """A panel for each kind of split, and a line for each of `series`, which maps to its label."""
    with panels(1, 2, 3.3, sharey=True) as axes:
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
            panel.axline((0, 0), (1, 1), **GUIDE)
            panel.set(xlim=(-0.02, 1.02), ylim=(-0.03, 1.03), xlabel="Predicted probability")
            count = bins.filter(split_kind=kind)["count"].sum()
            panel.set_title(kind.capitalize() + ": no held-out rows" * (count == 0))
        axes[0].set_ylabel(outcome)
        return to_svg(axes)


def by_split(rows: pl.DataFrame) -> Iterator[tuple[pl.DataFrame, dict[str, Any]]]:
    for place, (kind, colour) in enumerate(SPLIT_COLOURS.items()):
        if len(part := rows.filter(split_kind=kind)):
            yield part, {"label": kind, "color": colour, "zorder": 4 - place}


def tooltips_of(rows: pl.DataFrame, name: str, measure: str) -> list[str]:
    return [f"{text}: {value:.3f}" for text, value in rows.select(name, measure).rows()]
