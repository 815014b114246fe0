"""Which page a search puts first, and what it marks there."""

import re
from urllib.parse import quote, urlsplit

import pytest
from playwright.sync_api import expect

from .test_navigation import WAIT

MARKS = "article span.highlighted"
A_MARK_IS_IN_VIEW = f"""() => [...document.querySelectorAll('{MARKS}')].some(mark => {{
    const box = mark.getClientRects()[0];
    return box && mark.contains(document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2));
}})"""


def search(visit, query):
    page = visit(f"search.html?q={quote(query)}")
    page.wait_for_selector("#search-results .search-summary:not(:empty)")  # it is written last
    return page


def follow(page, result):
    page.locator(f"#search-results a{result}").first.click()
    page.wait_for_function(A_MARK_IS_IN_VIEW, timeout=WAIT)
    # A claim's id, such as theorem-1, is a match too.
    return {re.sub(r"[\s_-]+", " ", text.lower()) for text in page.locator(MARKS).all_text_contents()}


@pytest.mark.parametrize(
    ("query", "chapter"),
    [
        ("Theorem 1", "theorem-1"),
        ("Theorem 2", "theorem-2"),
        ("theorem 3", "theorem-3"),
        ("Appendix A", "symbols"),
        ("Appendix B", "dirichlet"),
        ("Appendix C", "theorem-1"),
        ("Appendix D", "theorem-2"),
        ("Appendix E", "theorem-3"),
        ("Appendix F", "between-the-bounds"),
        ("Appendix G", "experiments"),
        ("A1", "setting"),
        ("A2", "setting"),
        ("digamma", "symbols"),
        ("mutual information", "measures"),
        ("minimise", "api"),
        ("Brier loss", "setting"),
    ],
)
def test_the_right_page_is_first_and_shows_the_match(visit, query, chapter):
    page = search(visit, query)
    first = page.locator("#search-results a").first.evaluate("link => link.href")
    assert urlsplit(first).path.endswith(f"/{chapter}.html")
    assert follow(page, "") == {query.lower()}


@pytest.mark.parametrize("name", ["Hüllermeier", "Hullermeier", "juergens"])
def test_an_author_is_found(visit, name):
    assert search(visit, name).locator("#search-results a[href*='references.html']").count()


def test_a_match_in_folded_code_is_unfolded(visit):
    assert follow(search(visit, "gammaln"), "[href*='what-works.html']") == {"gammaln"}


def test_words_that_are_not_a_phrase_are_marked_one_by_one(visit):
    marked = follow(search(visit, "thresholds lipschitz"), "[href*='theorem-2.html']")
    assert {"threshold", "lipschitz"} <= marked


def test_marks_leave_formulas_whole_and_escape_clears_them(visit):
    page = search(visit, "alpha")
    follow(page, "[href*='dirichlet.html']")
    unset = ".math:not(:has(mjx-container), details:not([open]) *)"
    assert page.locator(f"mjx-merror, {unset}, .math .highlighted").count() == 0
    page.keyboard.press("Escape")
    expect(page.locator(MARKS)).to_have_count(0)


@pytest.mark.parametrize("query", ["(", "a+*[", "zzzzzz", " 2 "])
def test_an_odd_query_ends_without_an_error(visit, query):
    search(visit, query)


@pytest.mark.parametrize(
    ("query", "meaning", "elsewhere"),
    [
        ("ψ", "the digamma function", "dirichlet"),
        ("lambda", "the regularisation weight", "theorem-2"),
        ("theta star", "the true class probabilities", "theorem-2"),
        ("K", "number of classes", "setting"),
    ],
)
def test_a_symbol_is_found_by_its_letter_or_its_name(visit, query, meaning, elsewhere):
    page = search(visit, query)
    assert meaning in page.locator("#search-results .context").first.inner_text()
    assert page.locator(f"#search-results a[href*='{elsewhere}.html']").count()
    page.locator("#search-results a").first.click()
    row = page.locator("tr:has(td:first-child .highlighted)", has_text=meaning)
    expect(row).to_be_in_viewport(timeout=WAIT)


def test_each_result_quotes_its_own_match(visit):
    results = search(visit, "digamma").locator("#search-results li")
    assert (
        results.count() == results.locator(".context:has(.highlighted:text-matches('digamma', 'i'))").count()
    )
    quoted = results.locator(".context").all_inner_texts()
    assert len(set(quoted)) > 5 and max(map(len, quoted)) < 220 and "\\" not in "".join(quoted)
