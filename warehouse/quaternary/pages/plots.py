"""The plots of the sweep and the screen: rows in, SVG out."""

import numpy as np
import polars as pl
from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from warehouse.report.plots import LINES, MEASURES, by_split, tooltips_of
from warehouse.report.svg import draw_points, panels, to_svg


def lag_sweep(rows: pl.DataFrame, chosen: pl.DataFrame) -> Markup:
    with panels(1, 3, 2.7) as axes:
        for panel, measure in zip(axes, ("accuracy", "tpr", "fpr"), strict=True):
            for part, style in by_split(rows.sort("lags")):
                panel.plot(part["lags"], part[measure], **style, **LINES[style["label"]])
            _draw_chosen(panel, chosen, measure)
            panel.set(xlabel="Autocorrelations, m", title=MEASURES[measure])
        return to_svg(axes)


def scale_screen(rows: pl.DataFrame, chosen: pl.DataFrame) -> Markup:
    with panels(1, 2, 2.9) as axes:
        for panel, measure in zip(axes, ("accuracy", "mcc"), strict=True):
            for part, style in by_split(rows.sort(measure, "index_id", descending=[True, False])):
                places = np.arange(1, len(part) + 1)
                tooltips = tooltips_of(part, "index_id", measure)
                draw_points(panel, places, part[measure], tooltips, s=9, lw=0, **style)
            _draw_chosen(panel, chosen, measure)
            panel.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10]))
            panel.set(xlabel="Scales, from best to worst", title=MEASURES[measure])
        return to_svg(axes)


def _draw_chosen(panel: Axes, chosen: pl.DataFrame, measure: str) -> None:
    for part, style in by_split(chosen):
        style["label"] += ", chosen in training"
        panel.axhline(part[measure].item(), linestyle=":", linewidth=1.5, **style)
