"""Back, the link in a solution's bar, and the contents on a phone."""

import pytest
from playwright.sync_api import expect

from .conftest import TYPESET
from .test_proof_controls import PROOFS, agrees_with_at, open_proof

WAIT = 30_000  # milliseconds for what should follow a tap at once, on a busy machine
FIGURES = """() => {
    const box = document.querySelector('.explorer');
    return [box.innerText, box.querySelector('svg')?.innerHTML ?? box.querySelector('canvas').toDataURL()];
}"""


def leave_and_come_back(page):
    address = page.url
    page.goto(address.rpartition("/")[0] + "/references.html")
    page.go_back()
    page.evaluate(TYPESET)


@pytest.mark.parametrize(
    ("chapter", "slider"), [("index", "n"), ("between-the-bounds", "lam"), ("dirichlet", "alpha0")]
)
def test_after_back_an_explorer_shows_the_figures_of_its_controls(visit, chapter, slider):
    page = visit(f"{chapter}.html")
    page.fill(f"[name={slider}]", "2")
    if chapter != "dirichlet":
        page.select_option("[name=loss]", "brier")
    before = page.evaluate(FIGURES)
    leave_and_come_back(page)
    assert page.input_value(f"[name={slider}]") == "2"
    assert page.evaluate(FIGURES) == before


@pytest.mark.parametrize("id", PROOFS)
def test_after_back_a_proof_shows_the_values_of_its_controls(visit, id):
    page = open_proof(visit, id)
    page.fill("[name=atom1]", "12")
    page.select_option(".proof-panel select", "spherical")
    leave_and_come_back(page)
    label = page.input_value("[name=typed-atom1]")
    assert (label, page.input_value("[name=atom1]")) == ("0.12", "12")
    assert page.input_value(".proof-panel select") == "spherical"
    agrees_with_at(page, id)


def test_the_link_in_a_solutions_bar_opens_it_and_then_leads_to_the_exercise(visit):
    page = visit("dirichlet.html")
    page.evaluate(TYPESET)
    solution = page.locator(".solution").first
    link, button = solution.locator(".admonition-title a"), solution.locator(".toggle-button")
    link.click()
    assert button.get_attribute("aria-expanded") == "true"
    link.click()
    assert page.locator(".exercise:target").count() == 1
    button.click()
    assert button.get_attribute("aria-expanded") == "false"


def test_the_contents_close_after_a_tap_and_show_the_section(visit):
    page = visit("dirichlet.html", has_touch=True)
    page.evaluate(TYPESET)
    for section in ("#exercise", "#the-density"):
        page.locator(".secondary-toggle:visible").tap()
        page.locator(f"dialog[open] a[href='{section}']").tap()
        expect(page.locator("dialog[open]")).to_have_count(0, timeout=WAIT)
        expect(page.locator(f"{section} > h2")).to_be_in_viewport(timeout=WAIT)


def test_the_list_of_chapters_closes_after_a_tap_on_this_one(visit):
    page = visit("dirichlet.html", has_touch=True)
    page.locator(".primary-toggle:visible").tap()
    page.locator("dialog[open] a.current").tap()
    expect(page.locator("dialog[open]")).to_have_count(0, timeout=WAIT)


@pytest.mark.parametrize(
    ("address", "marked", "words"),
    [
        ("theorem-2.html#step-theorem-2-proof-8", "#step-theorem-2-proof-8", "step 8"),
        ("setting.html#equation-eq-level-2", "#equation-eq-level-2", "(2)"),
        ("theorem-2.html#claim-gibbs-floor", "#claim-gibbs-floor > .claim-head", "floor"),
        ("claims.html#table-uniform-10-1000", "#claim-table-uniform-10-1000", "6.912"),
        ("experiments.html#table-uniform-10-1000", "tr:has(#table-uniform-10-1000)", "6.912"),
    ],
)
def test_a_link_shows_where_it_landed(visit, address, marked, words):
    target = visit(address).locator(marked)
    expect(target).to_be_in_viewport(timeout=WAIT)
    assert (
        target.evaluate("e => getComputedStyle(e).outlineStyle") == "solid" and words in target.inner_text()
    )
