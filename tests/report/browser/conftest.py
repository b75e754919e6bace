"""Each test runs in both browsers, offline, and fails if a page logs an error or fetches."""

import browsers
import pytest

from warehouse.report.page import render
from warehouse.report.parts import Page, Section

EACH_BROWSER = [pytest.param(name, marks=pytest.mark.browser) for name in browsers.PROGRAMS]


@pytest.fixture(scope="session", params=EACH_BROWSER)
def browser_name(request):
    if not browsers.find_programs(request.param):
        pytest.skip(f"{request.param} or its driver is not on PATH")
    return request.param


@pytest.fixture(scope="session")
def running(browser_name):
    with browsers.launch(browser_name) as browser:
        yield browser


@pytest.fixture
def browser(running):
    yield running
    running.check()


@pytest.fixture
def blocks_page(tmp_path):
    def write(*blocks):
        page = Page("Title", "Subject", [], [Section("Section", "", blocks)])
        (path := tmp_path / "blocks.html").write_text(render(page), encoding="utf-8")
        return path

    return write
