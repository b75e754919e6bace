"""Matplotlib panels that become inline SVG, with a tooltip on each point."""

import io
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any
from xml.etree import ElementTree

import matplotlib.style
from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from warehouse.report.wording import visible

WIDTH = 8.0  # inches; in a window of 800 px, the text is then 12 px high

_STYLE = {
    "svg.fonttype": "none",
    "svg.hashsalt": "warehouse",  # else ids are random, and no two pages are the same
    "text.parse_math": False,
    "font.size": 9.5,
    "figure.constrained_layout.wspace": 0.04,
    "figure.constrained_layout.hspace": 0.06,
    "axes.titlesize": 10,
    "axes.titlelocation": "left",
    "axes.titleweight": "bold",
    "axes.edgecolor": "#9aa3ab",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": "#eceff1",
    "xtick.color": "#4a545e",
    "ytick.color": "#4a545e",
    "legend.frameon": False,
}
_LINK = "{http://www.w3.org/1999/xlink}href"


@contextmanager
def panels(rows: int, columns: int, height: float, **sharing: Any) -> Iterator[list[Axes]]:
    """Draw on these and call `to_svg` within the block, where the user's own style is off."""
    with matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        # The browser draws the text, with its own fonts.
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        figure = Figure((WIDTH, height), layout="constrained")
        yield list(figure.subplots(rows, columns, squeeze=False, **sharing).flat)


def draw_points(axes: Axes, x: Any, y: Any, tooltips: Sequence[str], **style: Any) -> None:
    """Matplotlib can give a point a link but no tooltip, so `to_svg` turns one into the other."""
    style.setdefault("zorder", 3)
    axes.scatter(x, y, **style).set_urls([visible(text) for text in tooltips])


def to_svg(axes: Sequence[Axes], legend_at: Any = "outside upper right") -> Markup:
    """The figure of these panels, under one legend of all that has a label."""
    figure, stream = axes[0].get_figure(root=True), io.StringIO()
    assert figure is not None
    legend = {
        label: handle
        for each in axes
        for handle, label in zip(*each.get_legend_handles_labels(), strict=True)
    }
    columns = 4 if legend_at.startswith("outside upper") else 1
    figure.legend(legend.values(), legend.keys(), loc=legend_at, ncols=columns)
    figure.savefig(stream, format="svg", transparent=True)
    root = ElementTree.fromstring(stream.getvalue())
    for element in list(root.iter()):
        element.tag = element.tag.rpartition("}")[2]
        element.tail = None
        link = element.attrib.pop(_LINK, None)
        if element.tag == "a":
            element.tag, element.attrib = "g", {}
            ElementTree.SubElement(element, "title").text = link
        elif element.tag == "g":
            element.attrib.pop("id", None)
        elif link:
            element.set("href", link)
    for parent in (root, *root.findall("defs")):
        parent[:] = [child for child in parent if child.tag not in ("metadata", "style")]
    root.attrib = {"viewBox": root.attrib["viewBox"]}
    return Markup(ElementTree.tostring(root, encoding="unicode"))
