"""What a reader sees on each page, at both widths."""

import re
import sys
from pathlib import Path

import polars as pl
import pytest

from warehouse.report import plots
from warehouse.report.parts import Figure

AXE = Path(sys.prefix, "node_modules", "axe-core", "axe.min.js")
WIDTHS = (1280, 800)


def test_the_answer_and_its_evidence_fit_the_first_screen(browser, pages):
    for width in WIDTHS:
        browser.open(pages("enzyme"), width)
        assert browser.texts("h1") == ["U-plasminogen activator, with an intact site"]
        assert "SER 195 U nucleophile" in browser.texts(".facts p")
        assert browser.box(".facts")["bottom"] < 800 and browser.box(".stage")["bottom"] < 800
        assert not browser.texts(".warning, .list")
    browser.find(".fit summary").click()
    assert browser.texts(".fit th") == ["Atom", "In the template", "Off by (Å)"]


def test_ids_link_to_their_databases(browser, pages):
    browser.open(pages("batch")).filter("4zhl")
    links = browser.value("[...document.querySelectorAll('.facts a')].map((a) => [a.text, a.href])")
    assert {
        "pdb_00004zhl PDB": "https://www.rcsb.org/structure/4zhl",
        "3.4.21.73 ENZYME": "https://enzyme.expasy.org/EC/3.4.21.73",
        "P00749 UniProt": "https://www.uniprot.org/uniprotkb/P00749",
        "M0173 M-CSA": "https://www.ebi.ac.uk/thornton-srv/m-csa/entry/173/",
    }.items() <= dict(links).items()


@pytest.mark.parametrize(
    ("kind", "expected"),
    [
        ("batch", ["Enzyme classes", "1 has an altered site", "Nothing was found in 1", "CAPSID"]),
        ("nothing", ["No enzyme found", "5 templates", "within 6 Å", "What to try next"]),
        (
            "search",
            ["SER 195 A in 1a0j_A", "the motif itself", "of 90 structures", "RMSD and fold"],
        ),
        ("check", ["2 of 3 structures hold the motif", "Why they fail"]),
        ("predict", ["homotetramer", "curated", "How it was predicted"]),
        ("store", ["rightly found", "the best method", "ties or beats", "Nishikawa"]),
    ],
)
def test_each_page_reads_well_and_is_accessible(browser, pages, kind, expected):
    for width in WIDTHS:
        text = browser.open(pages(kind), width).value("document.body.innerText")
        assert [words for words in expected if words not in text] == []
        assert not re.search(
            r"\de-\d|\b1 \w*(matches|rows)|\b(ANY|query|None|null|disagrees)\b", text
        )
        assert browser.value("document.documentElement.scrollWidth") <= width
    if not AXE.exists():
        pytest.skip("`make test-pages` installs the accessibility checker")
    browser.value("document.querySelectorAll('details').forEach((part) => (part.open = true))")
    browser.driver.execute_script(
        AXE.read_text(encoding="utf-8") + "; window.axe = this.axe ?? axe"
    )
    found = "axe.run().then((r) => r.violations.map((v) => [v.id, v.impact, v.nodes[0].html]))"
    assert browser.value(found) == []


def test_figures_are_legible_in_a_narrow_window(browser, pages):
    browser.open(pages("store"), 800)
    sizes = """[...document.querySelectorAll("svg text")].map((text) => {
        const { a, b } = text.getScreenCTM();
        return parseFloat(getComputedStyle(text).fontSize) * Math.hypot(a, b);
    })"""
    assert min(browser.value(sizes)) >= 12


def test_no_roc_curve_can_hide_the_other(browser, pages):
    curves = """[...document.querySelectorAll("[aria-label='Plot: ROC curves'] path[clip-path]")]
        .map((path) => getComputedStyle(path))
        .filter((style) => style.fill === "none" && parseFloat(style.strokeWidth) > 1)
        .map((style) => [parseFloat(style.strokeWidth), style.strokeDasharray])"""
    drawn = browser.open(pages("store")).value(curves)
    assert len(drawn) == 12
    for (below, solid), (above, dashes) in zip(drawn[::2], drawn[1::2], strict=True):
        assert below >= 2 * above and solid == "none" != dashes


def test_odd_text_stays_text_in_tables_and_cards(browser, odd_store, odd_text, tmp_path):
    browser.open(odd_store.report(tmp_path / "page.html"))
    assert browser.texts(".scroll tr:first-child td").count(odd_text) == 4
    assert browser.texts(".facts :is(h3, dd)").count(odd_text) == 4  # id, title, family, template
    assert "<b>store" in browser.driver.title and browser.value("window.ran") is None

    odd_store.check(odd_text, odd_text, report=tmp_path / "check.html")
    assert browser.open(tmp_path / "check.html").texts("h1") == [f"{odd_text} holds the motif"]
    assert browser.value("window.ran") is None


def test_odd_text_stays_text_in_plots(browser, odd_text, blocks_page):
    row = {"split_kind": "grouped", "method": odd_text + "\0\uffff", "mcc": 0.5}
    svg = plots.means(pl.DataFrame([row | {"mcc_low": 0.4, "mcc_high": 0.6}]), ["mcc"])
    browser.open(blocks_page(Figure(odd_text, "", svg, odd_text)))
    spelled = odd_text + r"\x00\uffff"
    assert spelled in browser.texts("svg text")
    assert browser.find("svg title").get_property("textContent") == f"{spelled}: 0.500"
    assert browser.texts("h3, .finding") == [odd_text] * 2 and browser.value("window.ran") is None
