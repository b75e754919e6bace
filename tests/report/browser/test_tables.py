"""Filtering, sorting, and moving through the rows."""

import random

import polars as pl
import pytest
from selenium.webdriver import Keys

from warehouse.report import parts
from warehouse.report.parts import Column, Table, columns_of

NAMES = ".scroll td:first-child"
STATUS = "[role=status]"


def table_of(has_card=False, **columns):
    listed = columns_of({name: name for name in columns})
    return Table("Rows", "", pl.DataFrame(columns), listed, listed * has_card)


def click_heading(browser, text):
    browser.driver.find_element("xpath", f"//th/button[.='{text}']").click()


def test_any_protein_of_the_store_is_found_from_any_filter(browser, pages):
    browser.open(pages("store")).filter("P00722")
    assert browser.texts(STATUS)[0].startswith("No rows match")
    assert browser.texts(".elsewhere button") == ["Assemblies has 1"]
    browser.find(".elsewhere button").click()
    assert browser.texts("[aria-label=Assemblies] td")[:3] == ["P00722", "homotetramer", "curated"]
    assert browser.is_uncovered(browser.find("[aria-label=Assemblies] td"))
    assert browser.texts(".facts h3")[-1].startswith("P00722")


def test_what_a_summary_counts_can_be_filtered_for(browser, pages):
    browser.open(pages("batch"))
    for label, count in (
        ("Hydrolase (EC 3)", 3),
        ("EC 1", 1),
        ("Altered", 1),
        ("Nothing found", 1),
    ):
        browser.filter(label)
        assert len(set(browser.texts(NAMES))) == count, label


def test_the_last_of_100000_rows_is_found(browser, blocks_page):
    numbers = pl.int_range(100_000, eager=True)
    browser.open(blocks_page(table_of(name="protein_" + numbers.cast(str), number=numbers)))
    assert browser.texts(STATUS) == ["100,000 rows"] and len(browser.texts(NAMES)) < 200
    browser.filter("protein_99999")
    assert (browser.texts(STATUS), browser.texts(NAMES)) == (
        ["1 of 100,000 rows"],
        ["protein_99999"],
    )
    browser.filter("")
    click_heading(browser, "number")
    assert browser.texts(NAMES)[0] == "protein_99999"
    browser.value("document.querySelector('.scroll').scrollTop = 1e6")
    browser.wait("document.querySelectorAll('tbody tr').length > 60")


def test_past_the_limit_the_page_says_what_is_left_out(browser, blocks_page, monkeypatch):
    monkeypatch.setattr(parts, "MAX_ROWS", 2)
    browser.open(blocks_page(table_of(name=list("abc"))._replace(query="from names order by name")))
    (warning,) = browser.texts(".warning")
    assert "first 2 of 3 rows" in warning and '"from names order by name offset 2"' in warning


def test_the_filter_is_above_its_table_and_takes_numbers_whole(browser, blocks_page):
    table = table_of(
        name=["pdb_00001acb", "b", "c", "d"],
        residues=["HIS 56 A, ASP 102 A", "HIS 57 A, ASP 56 A", "HIS 156 B", "HIS 560 A"],
        ec=["3.4.21.1", "3.4.211.1", "1.3.4.21", None],
        probability=[0.5, 0.956, 0.056, 0.56],
    )
    browser.open(blocks_page(table))
    assert browser.box(".filter input")["bottom"] <= browser.box(".scroll")["top"]
    first = ["pdb_00001acb"]
    for text, expected in {
        **dict.fromkeys(
            ["HIS 56", "his56", " His  56 a", "ASP 102, HIS 56", "1ACB", "EC 3.4.21"], first
        ),
        "56": [*first, "b"],
        "0.956": ["b"],
        "his 156 b": ["c"],
        "HIS 56 B": [],
        "(.*[\\": [],
    }.items():
        browser.filter(text)
        assert browser.texts(NAMES) == expected, text
        count = f"{len(expected)} of 4 rows" if expected else "No rows match, of 4 rows"
        assert browser.texts(STATUS) == [count]


def test_after_back_the_filter_and_the_rows_agree(browser, pages, blocks_page):
    browser.open(blocks_page(table_of(name=["one", "two"]))).filter("two")
    browser.open(pages("nothing")).driver.back()
    browser.wait("document.querySelector('.table:not([aria-busy])')")
    browser.settle()
    shown = browser.find(".filter input").get_property("value"), browser.texts(NAMES)
    assert shown in [("", ["one", "two"]), ("two", ["two"])]


def test_sorting_agrees_with_python_and_leaves_empty_cells_last(browser, blocks_page):
    rng = random.Random(0)
    numbers = rng.sample(range(2000), 40)
    scores = [rng.choice([None, -1, 1, 1000]) for _ in numbers]
    scores = [score and score * number / 8 for score, number in zip(scores, numbers, strict=True)]
    table = table_of(name=[f"m{number}" for number in numbers], score=scores)
    browser.open(blocks_page(table))
    for heading, key in (
        ("score", lambda row: (row[1] is None, -(row[1] or 0))),
        ("score", lambda row: (row[1] is None, row[1] or 0)),
        ("name", lambda row: int(row[0][1:])),
    ):
        click_heading(browser, heading)
        assert browser.texts(NAMES) == [name for name, _ in sorted(table.rows.rows(), key=key)]


@pytest.mark.parametrize(("heading", "best"), [("RMSD (Å)", min), ("Probability", max)])
def test_the_first_click_puts_the_best_first(browser, pages, read, heading, best):
    rows = read(pages("search")).tables["Matches"].listed
    browser.open(pages("search"))
    click_heading(browser, heading)
    first = browser.texts(".scroll td")[browser.texts(".scroll th").index(heading)]
    assert first == best((row[heading] for row in rows), key=lambda text: float(text.strip("<>")))


def test_keys_move_through_the_rows_and_never_leave_one_covered(browser, blocks_page):
    table = table_of(has_card=True, name=[f"row{number}" for number in range(70)])
    browser.open(blocks_page(table._replace(card=[Column("name", "name")]), table_of(other=["x"])))
    browser.find(".filter input").click()
    browser.press(Keys.TAB, Keys.TAB, *[Keys.DOWN] * 65, *[Keys.UP] * 20)
    focused = browser.driver.switch_to.active_element
    assert [focused.text] == browser.texts(".facts h3") == ["row45"] and browser.is_uncovered(
        focused
    )

    browser.press(Keys.TAB)  # leaves the table at once, however many rows it has
    assert browser.value("!document.activeElement.closest('tbody')")
    browser.value("document.querySelector('.scroll').scrollTop += 24")
    assert not browser.is_uncovered(focused)
    browser.press(Keys.TAB, holding=Keys.SHIFT)
    assert browser.driver.switch_to.active_element == focused and browser.is_uncovered(focused)


def test_shift_tab_leaves_nothing_under_the_bar_of_sections(browser, pages):
    browser.open(pages("store"), width=800)
    browser.value("[...document.querySelectorAll('summary')].at(-1).focus()")
    for _ in range(45):
        browser.press(Keys.TAB, holding=Keys.SHIFT)
        if browser.value("document.activeElement.matches('button, input, summary')"):
            focused = browser.driver.switch_to.active_element
            assert browser.is_uncovered(focused), focused.text
