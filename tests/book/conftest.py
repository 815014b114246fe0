"""Opens the built book in the system's Chromium. LEVELTWO_BOOK names a build other than _build."""

import os
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

PATIENCE = 60_000  # milliseconds; a busy machine must not fail a test
PHONE = {"width": 390, "height": 800}
TYPESET = """async () => {
    await window.MathJax?.startup?.promise;
    await new Promise(requestAnimationFrame);  // by then, a fold that was opened has had its event
    await document.fonts.ready;
}"""
REMEMBER = "window.folds = [...document.querySelectorAll('details')].map(fold => [fold, fold.open])"
RESTORE = """() => {
    dispatchEvent(new Event('afterprint'));
    for (const [fold, open] of folds) fold.open = open;
    document.querySelectorAll('.solution:not(.toggle-hidden) .toggle-button').forEach(e => e.click());
    scrollTo({top: 0, behavior: 'instant'});
}"""


@pytest.fixture(scope="package")
def html():
    folder = Path(os.environ.get("LEVELTWO_BOOK", Path(__file__).parents[2] / "_build")).resolve() / "html"
    assert (folder / "index.html").exists(), "the tests of the pages need a built book: run `make book` first"
    return folder


@pytest.fixture(scope="package")
def browser():
    quickest = os.environ.get("LEVELTWO_CHROMIUM", "chromium-headless-shell")
    names = (quickest, "chromium", "chromium-browser", "google-chrome")
    path = next(filter(None, map(shutil.which, names)), None)
    assert path, "the browser tests need chromium on the PATH, or its path in LEVELTWO_CHROMIUM"
    with sync_playwright() as playwright:
        # No name resolves, so a page that asks for something outside fails its test and gets nothing.
        offline = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        yield playwright.chromium.launch(executable_path=path, args=[offline, "--disable-gpu"])


def is_an_error(message):
    """The browser asks a server for an icon of its own accord."""
    return message.type == "error" and not message.location["url"].endswith("/favicon.ico")


def watched(browser, base, name, problems, **options):
    """Opens a page on a phone-sized screen, and notes each script error and outside request."""
    page = browser.new_page(**{"viewport": PHONE} | options)
    page.set_default_timeout(PATIENCE)
    own = base, "blob:", "data:"
    page.on("request", lambda request: request.url.startswith(own) or problems.append(request.url))
    page.on("pageerror", lambda error: problems.append(str(error)))
    page.on("console", lambda message: is_an_error(message) and problems.append(message.text))
    page.goto(f"{base}/{name}")
    return page


@pytest.fixture
def visit(browser, html):
    """Loads a page afresh, for a test that leaves it, or needs another kind of device."""
    problems, pages = [], []

    def open_page(name, base=None, **options):
        pages.append(watched(browser, base or html.as_uri(), name, problems, **options))
        return pages[-1]

    yield open_page
    for page in pages:
        page.close()
    assert not problems


@pytest.fixture(scope="package")
def loaded(browser):
    """The last chapter that `page` loaded, and its problems. The tests of one chapter run in a row."""
    return {}


@pytest.fixture
def page(browser, html, loaded, chapter):
    """The test's chapter, typeset on a phone. It is loaded once, and folded up again after each test."""
    if chapter not in loaded:
        for earlier, _ in loaded.values():
            earlier.close()
        loaded.clear()
        problems, options = [], {"permissions": ["clipboard-read"], "reduced_motion": "reduce"}
        page = watched(browser, html.as_uri(), f"{chapter}.html", problems, **options)
        page.evaluate(TYPESET)
        page.evaluate(REMEMBER)
        loaded[chapter] = page, problems
    page, problems = loaded[chapter]
    yield page
    page.emulate_media(media="screen")
    page.set_viewport_size(PHONE)
    page.evaluate(RESTORE)
    assert not problems


def on(*chapters):
    return pytest.mark.parametrize("chapter", chapters)
