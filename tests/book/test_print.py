"""A chapter on paper."""

from .conftest import TYPESET, on
from .test_pages import CHAPTERS

PAPER = {"width": 680, "height": 970}  # A4 inside margins of 15 mm, in CSS pixels
CUT_OFF = """() => [...document.querySelectorAll('article :is(mjx-math, table, img, pre, .graph svg)')]
    .filter(e => e.checkVisibility() && !e.closest('mjx-assistive-mml'))
    .filter(e => {
        const frame = (e.closest('.claim, .admonition') ?? e.closest('article')).getBoundingClientRect();
        const isClipped = e.matches('pre') && e.scrollWidth > e.clientWidth + 1;
        return isClipped || e.getBoundingClientRect().right > Math.min(frame.right, innerWidth) + 1;
    })
    .map(e => e.parentElement.textContent.slice(0, 60))"""
STATE = """() => ({
    theme: document.documentElement.dataset.theme,
    foldedProofs: document.querySelectorAll('.claim details:not([open]):has(.step)').length,
    foldedSolutions: document.querySelectorAll('.solution.toggle-hidden').length,
})"""


def on_paper(page):
    page.set_viewport_size(PAPER)
    page.emulate_media(media="print")
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    return page


@on(*CHAPTERS)
def test_nothing_is_cut_off_at_the_margin(page):
    assert not on_paper(page).evaluate(CUT_OFF)


@on("index", "dirichlet", "between-the-bounds")
def test_paper_has_the_still_figure_and_the_screen_has_the_explorer(page):
    page, still = on_paper(page), "[class*=tag_explorer] figure img"
    assert page.is_visible(still) and not page.is_visible(".explorer")
    page.emulate_media(media="screen")
    assert page.is_visible(".explorer") and not page.is_visible(still)


@on("dirichlet")
def test_the_abbreviations_are_printed(page):
    folds = on_paper(page).locator(".claim details:has(> summary:text('Unfold the abbreviations'))")
    assert set(folds.evaluate_all("all => all.map(e => e.open)")) == {True}


@on("theorem-2")
def test_steps_stay_whole_and_nothing_asks_for_a_click(page):
    on_paper(page)
    breaks = page.eval_on_selector_all(
        ".step, div.math", "all => all.map(e => getComputedStyle(e).breakInside)"
    )
    assert set(breaks) == {"avoid"}
    assert "Show the code" not in page.inner_text("article")


def test_a_pdf_is_light_and_unfolded_and_leaves_the_page_as_it_was(visit):
    page = visit("theorem-2.html", color_scheme="dark")
    page.evaluate(TYPESET)
    before = page.evaluate(STATE)
    assert before["theme"] == "dark" and before["foldedProofs"] and before["foldedSolutions"]
    page.evaluate(f"addEventListener('beforeprint', () => {{ window.printed = ({STATE})(); }})")
    page.pdf()
    assert page.evaluate("printed") == {"theme": "light", "foldedProofs": 0, "foldedSolutions": 0}
    assert page.evaluate(STATE) == before


@on("theorem-1")
def test_the_tooltip_of_the_print_button_is_not_printed(page):
    page.evaluate("new bootstrap.Tooltip(document.querySelector('.btn-download-pdf-button')).show()")
    assert page.is_visible(".tooltip")
    assert not on_paper(page).is_visible(".tooltip")
    page.evaluate("document.querySelector('.tooltip').remove()")
