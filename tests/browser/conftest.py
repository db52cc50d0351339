import os
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from benchmarks.serving import CHROMIUM, PROJECTOR, chromium, served

PATIENCE_MS = 60_000

expect.set_options(timeout=PATIENCE_MS)


@pytest.fixture(scope="module")  # while Playwright runs, no other test can start an event loop
def browser():
    if CHROMIUM is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not on the PATH")
    with chromium() as launched:
        yield launched


@pytest.fixture(scope="session")
def server():
    """The address of `streamlit run app.py` on a free loopback port."""
    with served() as running:
        yield running.url


@pytest.fixture
def visit(browser, server):
    """Open an address as a new visitor. A traceback or a request beyond loopback fails the test."""
    pages, faults = [], []

    def block(route):
        faults.append(f"request to {route.request.url}")
        route.abort()

    def visit_(address="/", **options):
        context = browser.new_context(**{"viewport": PROJECTOR, **options})
        context.set_default_timeout(PATIENCE_MS)
        context.route(lambda url: urlsplit(url).hostname not in (None, "127.0.0.1"), block)
        pages.append(page := context.new_page())
        page.goto(address if "://" in address else server + address)
        return page

    yield visit_
    for page in pages:
        faults += page.get_by_test_id("stException").all_inner_texts()
        page.context.close()
    assert not faults
