"""Each test runs in both browsers, offline, and fails if a page logs an error or fetches."""

import browsers
import pytest

from warehouse.report.page import render
from warehouse.report.parts import Page, Section


def each_browser():
    marks = {
        name: [pytest.mark.browser, pytest.mark.xdist_group(name)] for name in browsers.PROGRAMS
    }
    return [pytest.param(name, marks=own) for name, own in marks.items()]


@pytest.fixture(scope="session", params=each_browser())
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
