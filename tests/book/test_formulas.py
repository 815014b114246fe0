"""No formula is cut off or needs scrolling, on a phone or a desktop, with everything unfolded."""

from io import BytesIO
from urllib.parse import urljoin

import pytest
from matplotlib.image import imread

from .test_pages import TYPESET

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
PHONE, DESKTOP = 390, 1280
UNFOLD = "document.querySelectorAll('article details').forEach(details => details.open = true)"

# For each formula that can be seen: its text, and by how many pixels it passes the block that holds it.
OVERHANGS = """() => [...document.querySelectorAll('article mjx-container > mjx-math')]
    .filter(formula => formula.checkVisibility())
    .map(formula => {
        const inner = formula.getBoundingClientRect();
        const outer = formula.closest('div, p, li, dd, td, th').getBoundingClientRect();
        const text = `${formula.closest('[id]').id}: ${formula.parentElement.textContent}`;
        return [text, Math.max(inner.right - outer.right, outer.left - inner.left)];
    })"""
LAYOUTS_SHOWN = """() => [...document.querySelectorAll('.fitted')]
    .map(formula => [...formula.children].filter(layout => layout.checkVisibility()))
    .map(layouts => layouts.map(layout => layout.className).join())"""


def unfolded(visit, chapter, width):
    # MathJax sizes only the formulas that are shown, so the width is set before the chapter opens.
    page = visit("index.html")
    page.set_viewport_size({"width": width, "height": 800})
    page.goto(urljoin(page.url, f"{chapter}.html"))
    page.evaluate(TYPESET)
    page.evaluate(UNFOLD)
    page.evaluate(TYPESET)  # unfolding can load another font
    return page


@pytest.mark.parametrize("width", [PHONE, DESKTOP])
@pytest.mark.parametrize("chapter", CHAPTERS)
def test_every_formula_fits_its_column(visit, chapter, width):
    overhangs = unfolded(visit, chapter, width).evaluate(OVERHANGS)
    assert len(overhangs) > 50
    assert [text for text, pixels in overhangs if pixels > 1] == []


@pytest.mark.parametrize(("width", "layout"), [(PHONE, "narrow"), (DESKTOP, "wide")])
def test_a_formula_shows_the_one_layout_that_suits_its_column(visit, width, layout):
    assert set(unfolded(visit, "theorem-2", width).evaluate(LAYOUTS_SHOWN)) == {layout}


def test_only_a_formula_that_scrolls_has_a_shadow(visit):
    display = unfolded(visit, "theorem-1", PHONE).locator("#claim-theorem-1 .step div.math:visible").first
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
    display.locator("mjx-container").evaluate("formula => formula.style.width = '200vw'")
    assert has_a_shadow()
