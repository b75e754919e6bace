"""The page as Chromium shows it."""

import base64
import io

import numpy as np
import polars as pl
import pytest
from matplotlib.image import imread

from warehouse.report import plots
from warehouse.report.page import Figure, Page, Section, Table, render

pytestmark = pytest.mark.xdist_group("report")

COUNT_CONTEXTS = """
    window.contexts = new Set();
    for (const { prototype } of [HTMLCanvasElement, OffscreenCanvas]) {
        const getContext = prototype.getContext;
        prototype.getContext = function (kind, ...options) {
            const context = getContext.call(this, kind, ...options);
            if (kind.includes("webgl") && context) contexts.add(context);
            return context;
        };
    }
"""
NO_WEBGL = """
    for (const { prototype } of [HTMLCanvasElement, OffscreenCanvas]) {
        prototype.getContext = () => null;
    }
"""


def write_blocks(path, *blocks):
    page = Page("Title", "", {}, [], [Section("Section", "", blocks)])
    path.write_text(render(page), encoding="utf-8")
    return path


def drawing(page):
    encoded = page.evaluate("viewer.pngURI()").partition(",")[2]
    return imread(io.BytesIO(base64.b64decode(encoded)))[..., :3]


def test_the_3d_view_draws_each_chosen_match_in_one_context(visit, demo_page, scenes_of):
    page, scenes = visit(demo_page, COUNT_CONTEXTS), scenes_of(demo_page)
    first = drawing(page)
    red, _, blue = first.reshape(-1, 3).T
    assert (red - blue > 0.3).sum() > 500  # the template is orange
    assert (blue - red > 0.3).sum() > 500  # and the match is teal
    assert page.evaluate("document.documentElement.scrollWidth") == 1280

    # A row keeps its own match when the table is sorted.
    page.get_by_role("button", name="Structure", exact=True).dispatch_event("click")
    row = page.locator("tr[data-scene]").first
    scene = scenes[int(row.get_attribute("data-scene"))]
    row.get_by_role("button").click()
    assert page.text_content("#scene h4") == row.locator("td").nth(1).text_content()
    assert page.text_content("#scene h4") == scene["structure"] != scenes[0]["structure"]
    assert not np.array_equal(first, drawing(page))
    assert page.evaluate("contexts.size") == 1

    shown = page.locator("#scene td:last-child").all_text_contents()
    assert list(map(float, shown)) == pytest.approx(scene["weights"], abs=6e-4)
    radii = page.evaluate("viewer.getModel().selectedAtoms({}).map(a => a.style.sphere.radius)")
    assert np.corrcoef(radii, scene["weights"])[0, 1] == pytest.approx(1)


def test_tables_sort_by_value_with_empty_cells_last_and_filter(visit, tmp_path):
    rows = pl.DataFrame({"Name": ["m10", "m2", "b", "c"], "Score": [9.0, 1000.0, None, -2e-5]})
    page = visit(write_blocks(tmp_path / "page.html", Table("Table", "", rows)))

    def names():
        return page.locator("td:first-child:visible").all_text_contents()

    for heading, expected in (
        ("Score", ["m2", "m10", "c", "b"]),
        ("Score", ["c", "m10", "m2", "b"]),
        ("Name", ["b", "c", "m2", "m10"]),
    ):
        page.get_by_role("button", name=heading).click()
        assert names() == expected
    page.get_by_role("searchbox").fill("M")
    assert names() == ["m2", "m10"]


def test_odd_text_stays_text_in_tables_and_the_viewer(visit, odd_store, odd_text, tmp_path):
    page = visit(odd_store.report(tmp_path / "page.html"))
    cells = page.locator("tr[data-scene] td").all_text_contents()
    assert cells.count(odd_text) == 4  # structure, family, template and title
    assert page.text_content("#scene h4") == page.text_content("#scene b") == odd_text
    labels = page.evaluate("viewer.labels.map(label => label.text)")
    assert labels == ["HIS 57 <i>", "ASP 102 <i>", "SER 195 <i>"]
    assert "<b>store" in page.title()
    assert page.locator("script").count() == 4 and page.evaluate("window.ran") is None
    assert page.is_visible("#unweighted") and not page.is_visible("#weighted")


def test_odd_text_stays_text_in_plots(visit, odd_text, tmp_path):
    row = {"split_kind": "grouped", "method": odd_text + "\0\uffff", "mcc": 0.5}
    svg = plots.means(pl.DataFrame([row | {"mcc_low": 0.4, "mcc_high": 0.6}]), ["mcc"])
    page = visit(write_blocks(tmp_path / "page.html", Figure(odd_text, "", svg)))
    spelled = odd_text + r"\x00\uffff"
    assert spelled in page.locator("svg text").all_text_contents()
    assert page.locator("svg title").first.text_content() == f"{spelled}: 0.500"
    assert page.text_content("h3") == odd_text and page.locator("script").count() == 1


def test_without_webgl_the_page_says_so_and_the_rest_works(visit, odd_store, tmp_path):
    odd_store.scan("1a0j_A", report=tmp_path / "page.html")
    page = visit(tmp_path / "page.html", NO_WEBGL)
    assert "needs WebGL" in page.text_content("#canvas")
    assert page.text_content("#scene h4") == "1a0j_A"
    visit.problems.clear()  # the viewer logs why it could not start
