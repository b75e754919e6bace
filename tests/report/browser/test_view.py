"""The 3D view."""

import io

import browsers
import numpy as np
import pytest
from matplotlib.image import imread
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.actions.wheel_input import ScrollOrigin

VIEW = "tables[0].stage.viewer.getView()"


def started(browser, path, **size):
    browser.open(path, **size).value("document.querySelector('.view').scrollIntoView(false)")
    browser.wait("'started' in document.querySelector('.view').dataset")
    return browser


@pytest.fixture
def view(browser):
    def start(path, **size):
        if not started(browser, path, **size).value("tables[0].stage.hasWebGL"):
            pytest.skip("this browser has no WebGL here")
        return browser

    return start


def colours(browser):
    """How many pixels of the view have each part's hue."""
    browser.settle()
    pixels = imread(io.BytesIO(browser.find(".canvas").screenshot_as_png))[40:-60]
    red, green, blue = pixels[..., :3].reshape(-1, 3).T
    hues = {
        "site": (green - red > 0.25) & (blue - red > 0.25),
        "altered": (red - green > 0.3) & (blue - green > 0.15),
        "ligands": (green - red > 0.15) & (green - blue > 0.2),
        "template": (red - green > 0.15) & (green - blue > 0.15),
    }
    return {part for part, has_hue in hues.items() if has_hue.sum() > 60}


def scroll_over_the_view(browser, distance, holding=None):
    actions, origin = (
        ActionChains(browser.driver),
        ScrollOrigin.from_element(browser.find(".canvas")),
    )
    if holding:
        actions.key_down(holding)
    actions.scroll_from_origin(origin, 0, distance)
    if holding:
        actions.key_up(holding)
    actions.perform()
    browser.settle()


def test_altered_residues_and_ligands_have_their_own_colours(view, pages):
    browser = view(pages("batch"))
    assert colours(browser) == {"site", "altered"}
    assert browser.texts(".key span") == ["site", "altered", "backbone"]
    browser.filter("7ddo")
    assert colours(browser) == {"site", "ligands"}
    browser.filter("4zhl")
    assert {"site", "template"} <= colours(browser)
    browser.filter("1a8o")
    assert browser.texts(".no-scene") and not browser.texts(".canvas")
    browser.filter("1mza")
    assert colours(browser) == {"site", "altered"}


def test_keys_turn_zoom_and_reset_it(view, pages):
    browser = view(pages("enzyme"))
    home = browser.value(VIEW)
    browser.value("[...document.querySelectorAll('.facts a')].at(-1).focus()")
    browser.press(Keys.TAB)
    assert browser.driver.switch_to.active_element == browser.find(".canvas")
    for key, changed in ((Keys.LEFT, slice(4, 8)), (Keys.DOWN, slice(4, 8)), ("+", slice(3, 4))):
        before = browser.value(VIEW)
        browser.press(key)
        assert browser.value(VIEW)[changed] != pytest.approx(before[changed])
    browser.press("0")
    assert browser.value(VIEW) == pytest.approx(home)

    for is_shown in (False, True):
        browser.press("l")
        assert browser.value("tables[0].stage.viewer.labels[0].sprite.visible") == is_shown

    browser.press(*"-" * 12)
    assert "site" in colours(browser)
    ActionChains(browser.driver).drag_and_drop_by_offset(browser.find(".canvas"), 60, 30).perform()
    browser.find("[data-key='0']").click()
    assert browser.value(VIEW) == pytest.approx(home)


def test_the_wheel_scrolls_the_page_and_zooms_only_with_ctrl(view, pages):
    browser = view(pages("search"))
    home, top = browser.value(VIEW), browser.value("scrollY")
    scroll_over_the_view(browser, 100)
    browser.wait("scrollY > arguments[0]", top)
    assert browser.value(VIEW) == pytest.approx(home)
    scroll_over_the_view(browser, -100, holding=Keys.CONTROL)
    assert browser.value(VIEW)[3] > home[3]


def test_choosing_a_match_keeps_the_list_in_sight(view, pages, read):
    scenes = read(pages("search")).tables["Matches"].scenes
    browser = view(pages("search"), width=800, height=700)
    browser.value("scrollTo(0, 0)")
    line = browser.find(".scroll tbody tr:nth-child(4)")
    line.find_element("css selector", "td:nth-child(3)").click()
    assert browser.is_uncovered(line.find_element("tag name", "td"))
    assert browser.is_uncovered(browser.find(".filter input"))
    assert browser.box(".stage")["bottom"] <= 700
    assert browser.value("tables[0].stage.scene") == scenes[3]


def test_a_sorted_row_keeps_its_scene_and_spheres_show_the_weights(view, demo, read, tmp_path):
    demo.search("trypsin_triad", top=6, report=(path := tmp_path / "page.html"))
    browser, table = view(path), read(path).tables["Matches"]
    for _ in range(2):
        browser.driver.find_element("xpath", "//th/button[.='Rank']").click()
    assert browser.texts(".facts h3") == [table.cards[5]["Structure"]]
    browser.find(".fit summary").click()
    weights = table.scenes[5]["weights"]
    assert list(map(float, browser.texts(".fit td:last-child"))) == pytest.approx(weights, abs=6e-4)
    spheres = (
        "tables[0].stage.viewer.getModel().selectedAtoms({}).map((a) => a.style.sphere.radius)"
    )
    assert np.corrcoef(browser.value(spheres), weights)[0, 1] == pytest.approx(1)


def test_odd_text_stays_text_in_labels(view, odd_store, tmp_path):
    odd_store.search("1a0j_A: A57, A102, A195", top=2, report=tmp_path / "page.html")
    browser = view(tmp_path / "page.html")
    browser.filter("<i>")
    labels = browser.value("tables[0].stage.viewer.labels.map((label) => label.text)")
    assert labels == ["HIS 57 <i>", "ASP 102 <i>", "SER 195 <i>"]


def test_without_webgl_each_page_says_so_and_the_rest_works(browser_name, pages):
    with browsers.launch(browser_name, has_webgl=False) as browser:
        for kind in ("enzyme", "batch", "search", "check", "store"):
            started(browser, pages(kind))
            assert "needs WebGL" in browser.texts(".no-webgl")[0] and browser.texts(".facts dd")
            assert not browser.value("document.querySelector('.controls').checkVisibility()")
        browser.filter("4zhl")
        browser.find(".fit summary").click()
        assert browser.texts(".facts h3")[0] == "U-plasminogen activator"
        assert "OG of SER 195 U" in browser.texts(".fit td")
        browser.check()
