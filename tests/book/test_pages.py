import functools
import http.server
import json
import re
import threading
from pathlib import Path
from urllib.parse import unquote, urlsplit
from urllib.request import url2pathname

import pytest

import leveltwo as lt
from leveltwo import display, paper, proofs
from leveltwo.paper.appendix.index import CLAIMS
from leveltwo.paper.ledger.cited import RULES
from leveltwo.paper.ledger.presenting import anchors

from .conftest import TYPESET, on

CHAPTERS = sorted(path.stem for path in (Path(__file__).parents[2] / "book").glob("*.md"))


@on(*CHAPTERS)
def test_page(page):
    page.evaluate("document.querySelectorAll('article details').forEach(d => d.open = true)")
    page.evaluate(TYPESET)
    assert page.locator("mjx-merror, mjx-mtext[style*='red'], .math:not(:has(mjx-container))").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    # The theme hides what overflows, so also look for content that is cut off and cannot be scrolled to.
    assert not page.evaluate("""() =>
        [...document.querySelectorAll('article :is(mjx-math, table, img, code, .verdict)')]
        .filter(e => !e.closest('mjx-assistive-mml') && e.getBoundingClientRect().right > 391)
        .filter(e => { for (let p = e.parentElement; p.tagName !== 'ARTICLE'; p = p.parentElement)
                         if (getComputedStyle(p).overflowX === 'auto') return false;
                       return true; })
        .map(e => e.parentElement.textContent.slice(0, 60))""")
    assert page.locator(".output.stderr, .output.traceback, .output.text_plain").count() == 0
    for alt in page.eval_on_selector_all("article img", "images => images.map(image => image.alt)"):
        assert len(alt.split()) > 5
    links = page.eval_on_selector_all(
        "a[href]", "links => links.map(link => new URL(link.getAttribute('href'), location).href)"
    )
    for link in {urlsplit(link) for link in links if link.startswith("file:")}:
        target = Path(url2pathname(link.path))
        assert target.exists(), link
        assert not link.fragment or f'id="{unquote(link.fragment)}"' in target.read_text(encoding="utf-8"), (
            link
        )
    only_prose = page.add_style_tag(
        content="article :is(pre, code, mjx-container) {display: none !important}"
    )
    prose = page.inner_text("article")
    only_prose.evaluate("style => style.remove()")
    assert not re.findall(r"\\[a-zA-Z(\[]+|\$|\{glue|:::|\bnan\b|np\.float|object at 0x", prose)


def test_search_works_from_a_folder_and_has_one_box(visit):
    page = visit("search.html?q=Lipschitz")
    page.wait_for_selector("#search-results a[href*='theorem-2.html']")
    page = visit("index.html")
    page.set_viewport_size({"width": 1300, "height": 800})
    assert page.locator(".search-button-field:visible").count() == 1


@on("index")
def test_the_front_pages_tables_fit_a_laptop(page):
    page.set_viewport_size({"width": 1280, "height": 800})
    page.evaluate(TYPESET)
    hidden = page.eval_on_selector_all(
        ".pst-scrollable-table-container", "all => all.map(e => e.scrollWidth - e.clientWidth)"
    )
    assert set(hidden) == {0}


@pytest.mark.parametrize("width", [320, 390, 1200])
@on("index", "experiments")
def test_every_cell_that_misses_is_in_view_with_its_size(page, width):
    page.set_viewport_size({"width": width, "height": 800})
    page.wait_for_function("!document.getAnimations().length")  # the sidebar slides in
    tables = page.locator(".figures").first
    assert tables.locator(".verdict").count() > 0
    hidden = tables.locator(".pst-scrollable-table-container, td").evaluate_all(
        "all => all.map(e => e.scrollWidth - e.clientWidth)"
    )
    assert set(hidden) == {0}
    headers = tables.locator("thead").first.locator("th").all_text_contents()[1:]
    labels = tables.locator("tbody tr").last.locator("[data-size]")
    shown = labels.evaluate_all("all => all.map(e => getComputedStyle(e, '::before').content)")
    assert shown == [f'"{header}"' for header in headers]


@on("index")
def test_each_style_and_script_is_loaded_once(page):
    addresses = page.eval_on_selector_all(
        "link[rel=stylesheet], script[src]", "all => all.map(e => e.href || e.src)"
    )
    loaded = [Path(urlsplit(address).path).name for address in addresses]
    for path in (Path(__file__).parents[2] / "book" / "_static").iterdir():
        assert loaded.count(path.name) == 1, path.name


@on("your-predictions")
def test_the_lines_to_type_fit_a_phone(page):
    table = page.locator(".pst-scrollable-table-container").first
    assert "leveltwo measure" in table.inner_text()
    assert table.evaluate("e => e.scrollWidth - e.clientWidth") == 0


def test_the_claims_page_draws_every_use_and_counts_every_claim(visit):
    page = visit("claims.html")
    uses = sum(len(entry.uses) + len(entry.cites) for entry in CLAIMS.values())
    assert page.locator(".graph svg > path").count() == uses
    totals = page.locator("article table").first.locator("tr").last.locator("td").all_inner_texts()[1:]
    assert sum(map(int, totals)) == len(CLAIMS) - 40 == page.locator(".entry[id^='claim-']:visible").count()
    assert page.locator("details:not([open]) .entry[id^='claim-table-']").count() == 40
    assert page.locator(".entry[id^='rule-']").count() == len(RULES)
    page.locator(".graph a[href$='#claim-no-loss-works']").click()
    page.wait_for_url("**/between-the-bounds.html#claim-no-loss-works")


def test_every_step_has_its_anchor(html):
    for entry in CLAIMS.values():
        page = (html / f"{entry.chapter}.html").read_text(encoding="utf-8")
        assert all(f'id="{anchor}"' in page for anchor in anchors(entry).values())


def test_each_published_figure_has_its_row(html):
    ledger, rows = ((html / f"{name}.html").read_text(encoding="utf-8") for name in ("claims", "experiments"))
    for id in (entry.id for entry in CLAIMS.values() if entry.comparison):
        assert f'href="experiments.html#{id}"' in ledger and rows.count(f'id="{id}"') == 1


def test_the_menu_opens_on_a_phone(visit):
    page = visit("index.html")
    page.locator(".primary-toggle:visible").click()
    page.locator(".bd-docs-nav a[href='theorem-1.html']").click(timeout=5000)
    page.wait_for_url("**/theorem-1.html")


def test_under_a_sub_path(visit, html):
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=html.parent)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        page = visit("between-the-bounds.html", f"http://127.0.0.1:{server.server_port}/html")
        page.evaluate(TYPESET)
        server.shutdown()
    assert page.locator("mjx-container").count() > 20 and page.locator(".explorer").count() == 1


def test_size_and_downloads(html):
    served = [path for path in html.rglob("*") if path.suffix not in (".ipynb", ".pdf")]  # not the downloads
    assert sum(path.stat().st_size for path in served if path.parent.name != "live") < 15e6
    for chapter in CHAPTERS:
        assert f"_sources/{chapter}.ipynb" in (html / f"{chapter}.html").read_text(encoding="utf-8")
        cells = json.loads((html / "_sources" / f"{chapter}.ipynb").read_text(encoding="utf-8"))["cells"]
        assert all(cell["execution_count"] for cell in cells if cell["cell_type"] == "code")


def test_api_page_lists_all_that_is_public(html):
    page = (html / "api.html").read_text(encoding="utf-8")
    for module in (lt, paper, display, proofs):
        for name in module.__all__:
            assert f'id="{module.__name__}.{name}"' in page or f'<span class="pre">{name}' in page, name


@on("theorem-1")
def test_the_altered_step_is_the_one_that_the_text_names(page):
    section = page.locator("#alter-a-step-and-watch-it-fail")
    assert section.locator(".verdict").all_inner_texts() == [
        "refuted",
        "holds",
        "fails",
    ]  # the loss is Brier's
    assert section.locator(".valuation td").nth(-2).inner_text() == "−0.02"  # the variance of those two atoms
