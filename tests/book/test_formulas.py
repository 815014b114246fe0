"""No formula is cut off or needs scrolling, on a phone or a desktop, with everything unfolded."""

from io import BytesIO

from matplotlib.image import imread

from .conftest import TYPESET, on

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
DESKTOP = {"width": 1280, "height": 800}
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


def unfolded(page):
    page.evaluate(TYPESET)
    page.evaluate(UNFOLD)
    page.evaluate(TYPESET)  # unfolding can load another font
    return page


def assert_formulas_fit(page, layout):
    overhangs = unfolded(page).evaluate(OVERHANGS)
    assert len(overhangs) > 50
    assert [text for text, pixels in overhangs if pixels > 1] == []
    if page.url.endswith("theorem-2.html"):
        assert set(page.evaluate(LAYOUTS_SHOWN)) == {layout}


@on(*CHAPTERS)
def test_every_formula_fits_a_phone(page):
    assert_formulas_fit(page, "narrow")


@on(*CHAPTERS)
def test_every_formula_fits_a_desktop(page):
    page.set_viewport_size(DESKTOP)
    assert_formulas_fit(page, "wide")


@on("theorem-1")
def test_only_a_formula_that_scrolls_has_a_shadow(page):
    display = unfolded(page).locator("#claim-theorem-1 .step div.math:visible").first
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
    display.locator("mjx-container").evaluate("formula => formula.style.width = ''")
