"""Opens the built book in the system's Chromium. LEVELTWO_BOOK names a build other than _build."""

import os
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

PATIENCE = 300_000  # milliseconds; a busy machine must not fail a test


def missing(what):
    (pytest.fail if os.environ.get("LEVELTWO_REQUIRE_BOOK") else pytest.skip)(what)


@pytest.fixture(scope="package")
def html():
    folder = Path(os.environ.get("LEVELTWO_BOOK", Path(__file__).parents[2] / "_build")).resolve() / "html"
    if not (folder / "index.html").exists():
        missing("the tests of the pages need a built book: run `make book` first")
    return folder


@pytest.fixture(scope="package")
def browser():
    names = (os.environ.get("LEVELTWO_CHROMIUM", "chromium"), "chromium-browser", "google-chrome")
    path = next(filter(None, map(shutil.which, names)), None)
    if not path:
        missing("the browser tests need chromium on the PATH, or its path in LEVELTWO_CHROMIUM")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def visit(browser, html):
    """Opens a page on a phone-sized screen. The test fails on any script error or outside request."""
    problems, contexts = [], []

    def open_page(name, base=None, **options):
        base = base or html.as_uri()
        contexts.append(browser.new_context(viewport={"width": 390, "height": 800}, **options))
        page = contexts[-1].new_page()
        page.set_default_timeout(PATIENCE)

        def guard(route):
            if route.request.url.startswith(base):
                route.continue_()
            else:
                problems.append(f"request to {route.request.url}")
                route.abort()

        page.route("**/*", guard)
        page.on("pageerror", lambda error: problems.append(str(error)))
        page.on("console", lambda message: message.type == "error" and problems.append(message.text))
        page.goto(f"{base}/{name}")
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert not problems
