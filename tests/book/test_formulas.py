"""No open formula is cut off or needs scrolling, on a phone or a desktop. A folded one may scroll."""

from io import BytesIO

import pytest
from matplotlib.image import imread
from playwright.sync_api import expect

from .conftest import PATIENCE, PHONE, on

CHAPTERS = (
    "theorem-1",
    "theorem-2",
    "theorem-3",
    "setting",
    "dirichlet",
    "measures",
    "between-the-bounds",
    "claims",
)
DESKTOP = {"width": 1280, "height": 900}

# For each formula that can be seen: its text, and by how many pixels it passes the block that holds it.
OVERHANGS = """() => [...document.querySelectorAll('article mjx-container > mjx-math')]
    .filter(formula => formula.checkVisibility())
    .map(formula => {
        const inner = formula.getBoundingClientRect();
        const outer = formula.closest('div, p, li, dd, td, th').getBoundingClientRect();
        const text = `${formula.closest('[id]').id}: ${formula.parentElement.textContent}`;
        return [text, Math.max(inner.right - outer.right, outer.left - inner.left)];
    })"""
SCREENS = """() => {
    const proof = document.querySelector('.proof-region').parentElement.getBoundingClientRect();
    return [proof.top + scrollY, proof.height, document.body.scrollHeight].map(x => x / innerHeight);
}"""


@pytest.mark.parametrize("screen", [PHONE, DESKTOP], ids=["phone", "desktop"])
@on(*CHAPTERS)
def test_every_open_formula_fits(page, screen):
    page.set_viewport_size(screen)
    overhangs = page.evaluate(OVERHANGS)
    assert len(overhangs) > 50
    assert [text for text, pixels in overhangs if pixels > 1] == []


@on(*CHAPTERS[:3])
def test_the_papers_proof_comes_first_and_is_short(page):
    page.set_viewport_size(DESKTOP)
    start, length, whole = page.evaluate(SCREENS)
    assert start <= 3 and length <= 2 and whole <= 10


def test_a_link_to_a_folded_step_opens_it(visit):
    page = visit("theorem-1.html#step-losses-proper-3")
    expect(page.locator("#step-losses-proper-3 mjx-container").first).to_be_in_viewport(timeout=PATIENCE)
    page.evaluate("location.hash = 'hypothesis-theorem-1-3'")
    expect(page.locator("#hypothesis-theorem-1-3")).to_be_in_viewport(timeout=PATIENCE)


@on("measures")
def test_only_a_formula_that_scrolls_has_a_shadow(page):
    display = page.locator(".cell_output div.math").first
    display.evaluate("display => display.scrollIntoView({behavior: 'instant', block: 'center'})")

    def pixels():
        return imread(BytesIO(display.screenshot()))

    def has_a_shadow():
        before = pixels()
        display.evaluate("display => display.style.setProperty('--shadow', 'transparent')")
        after = pixels()
        display.evaluate("display => display.style.removeProperty('--shadow')")
        return abs(before - after).max() > 2 / 255  # an edge between two pixels may round either way

    assert not has_a_shadow()
    display.locator("mjx-container").first.evaluate("formula => formula.style.width = '200vw'")
    assert has_a_shadow()
    display.locator("mjx-container").first.evaluate("formula => formula.style.width = ''")
