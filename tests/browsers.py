"""Chromium and Firefox, offline, through the drivers on PATH."""

import os
import shutil
from contextlib import contextmanager

from selenium import webdriver
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.wait import WebDriverWait

PROGRAMS = {
    "chromium": (["chromium"], "chromedriver"),
    "firefox": (["firefox-esr", "firefox"], "geckodriver"),
}
CHROMIUM_OPTIONS = (
    *("--headless", "--use-angle=swiftshader", "--enable-unsafe-swiftshader"),
    *("--disable-background-networking", "--disable-component-update", "--disable-sync"),
    "--disable-smooth-scrolling",
)
FIREFOX_OPTIONS = {"webgl.force-enabled": True, "general.smoothScroll": False}

# A page's policy refuses every request, and each refusal is an event.
WATCH = """() => {
    window.problems = [];
    addEventListener("error", (event) => problems.push(event.message));
    addEventListener("unhandledrejection", (event) => problems.push(String(event.reason)));
    addEventListener("securitypolicyviolation", (event) => problems.push(event.blockedURI));
    console.error = (...words) => problems.push(words.join(" "));
}"""


def find_programs(name):
    """The browser and its driver, or None."""
    browsers, driver = PROGRAMS[name]
    found = next(filter(None, map(shutil.which, browsers)), None), shutil.which(driver)
    return found if all(found) else None


@contextmanager
def launch(name, has_webgl=True):
    program, driver = find_programs(name)
    if name == "chromium":
        options = webdriver.ChromeOptions()
        is_root = hasattr(os, "geteuid") and os.geteuid() == 0
        extra = ["--no-sandbox"] * is_root + ["--disable-3d-apis"] * (not has_webgl)
        for option in (*CHROMIUM_OPTIONS, *extra):
            options.add_argument(option)
        start, service = webdriver.Chrome, webdriver.ChromeService(driver)
    else:
        options = webdriver.FirefoxOptions()
        options.add_argument("-headless")
        for option, value in (FIREFOX_OPTIONS | {"webgl.disabled": not has_webgl}).items():
            options.set_preference(option, value)
        start, service = webdriver.Firefox, webdriver.FirefoxService(driver)
    options.binary_location, options.enable_bidi = program, True
    with start(options, service) as session:
        yield Browser(session)


class Browser:
    def __init__(self, driver):
        self.driver, self._tab = driver, driver.current_window_handle
        driver.set_script_timeout(120)
        driver.emulation.set_network_conditions(offline=True, contexts=[self._tab])
        driver.script.add_preload_script(WATCH)

    def open(self, path, width=1280, height=800):
        self.check()
        self.resize(width, height)
        self.driver.get(path.as_uri())
        self.wait("!document.querySelector('[aria-busy]')")
        return self

    def check(self):
        """That nothing has gone wrong on the page, and that it has fetched nothing."""
        assert self.value("window.problems?.splice(0) ?? []") == []
        if self.driver.current_url.startswith("file:"):
            assert self.value("[navigator.onLine, performance.getEntriesByType('resource')]") == [
                False,
                [],
            ]

    def resize(self, width, height):
        size = {"width": width, "height": height}
        self.driver.browsing_context.set_viewport(context=self._tab, viewport=size)

    def value(self, expression, *arguments):
        return self.driver.execute_script(f"return {expression}", *arguments)

    def wait(self, expression, *arguments):
        waiting = WebDriverWait(self.driver, 60, poll_frequency=0.01)
        return waiting.until(lambda _: self.value(expression, *arguments), expression)

    def settle(self):
        """Until two frames have been drawn."""
        self.value(
            "new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))"
        )

    def find(self, selector):
        return self.driver.find_element("css selector", selector)

    def texts(self, selector):
        """Of those that are shown."""
        shown = "[...document.querySelectorAll(arguments[0])].filter((e) => e.checkVisibility())"
        return self.value(f"{shown}.map((e) => e.textContent)", selector)

    def box(self, selector):
        return self.value("arguments[0].getBoundingClientRect().toJSON()", self.find(selector))

    def is_uncovered(self, element):
        """Whether its top and its bottom are in the window, with nothing over them."""
        return self.driver.execute_script(
            """
            const { left, top, bottom } = arguments[0].getBoundingClientRect();
            return [top + 1, bottom - 1].every((y) =>
                arguments[0].contains(document.elementFromPoint(left + 2, y)));
            """,
            element,
        )

    def filter(self, text, table=0):
        box = self.driver.find_elements("css selector", ".filter input")[table]
        box.send_keys(Keys.CONTROL, "a")
        box.send_keys(Keys.BACKSPACE, text)

    def press(self, *keys, holding=None):
        actions = ActionChains(self.driver)
        if holding is None:
            actions.send_keys(*keys).perform()
        else:
            actions.key_down(holding).send_keys(*keys).key_up(holding).perform()
