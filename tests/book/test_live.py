"""Python in the page. `make test-all` and `make live` build it."""

import functools
import http.server
import json
import threading

import pytest
from playwright.sync_api import expect

from .conftest import PATIENCE, watched

LIVE = {"dirichlet": 3, "theorem-1": 4, "theorem-2": 4, "theorem-3": 4, "regression": 1}
IDLE = "!document.querySelector('.live-bar [aria-disabled=false]')"  # no Stop has anything to stop


def built_cells(html, chapter):
    """The code of each plain cell, and what the build's kernel printed for it."""
    cells = json.loads((html / "_sources" / f"{chapter}.ipynb").read_text(encoding="utf-8"))["cells"]
    return [
        ("".join(cell["source"]), "".join(line for output in cell["outputs"] for line in output["text"]))
        for cell in cells
        if "plain" in cell["metadata"].get("tags", [])
    ]


def cells_of(page):
    page.wait_for_selector(".live-bar")
    return page.locator(".cell.live").all()


def press(cell, name):
    cell.get_by_role("button", name=name, exact=True).click()


def run(cell, code=None):
    if code is not None:
        cell.locator("textarea").fill(code)
    press(cell, "Run")
    cell.page.wait_for_function(IDLE)
    return cell.locator(".live-output").text_content()


@pytest.fixture(scope="module", autouse=True)
def is_live(html):
    assert (html / "_static" / "live").exists(), "these tests need Python in the pages: run `make live` first"


@pytest.fixture(scope="module")
def running(browser, html):
    """Theorem 1 on a phone. Its tests share one start of Python."""
    problems = []
    page = watched(browser, html.as_uri(), "theorem-1.html", problems, permissions=["clipboard-read"])
    yield cells_of(page)
    page.close()
    assert not problems


@pytest.fixture
def cells(running):
    yield running
    for cell in running:
        press(cell, "Reset")


def test_only_the_cells_that_need_no_more_than_sympy_are_live(html):
    pages = {path.stem: path.read_text(encoding="utf-8") for path in html.glob("*.html")}
    counts = {name: text.count('<div class="cell tag_plain live ') for name, text in pages.items()}
    assert {name: count for name, count in counts.items() if count} == LIVE
    assert {name for name, text in pages.items() if "live/live.js" in text} == set(LIVE)


def test_size_and_licences(html):
    folder = html / "_static" / "live"
    assert sum(path.stat().st_size for path in folder.iterdir()) <= 15e6
    licences = (folder / "licences.txt").read_text(encoding="utf-8")
    for holder in ("Mozilla Public License", "SymPy Development Team", "Fredrik Johansson"):
        assert holder in licences


def assert_the_last_run_gives_all_that_the_build_gave(cells, html, chapter):
    run(cells[-1])
    for cell, (code, printed) in zip(cells, built_cells(html, chapter), strict=True):
        assert cell.locator("textarea").input_value() == code
        assert cell.locator(".live-status").inner_text().startswith("Ran in")
        assert cell.locator(".live-output").text_content() == printed


@pytest.mark.parametrize("chapter", ["dirichlet", "theorem-2", "theorem-3"])  # the next tests have the rest
def test_from_a_folder_nothing_is_loaded_until_a_run(visit, html, chapter):
    cells = cells_of(page := visit(f"{chapter}.html"))
    assert not page.workers and not page.locator("script[src*='python-']").count()
    assert_the_last_run_gives_all_that_the_build_gave(cells, html, chapter)


def test_theorem_1_gives_what_the_build_gave(cells, html):
    cells[0].locator("textarea").fill("")
    run(cells[0])  # so that no result of another test is kept
    press(cells[0], "Reset")
    assert_the_last_run_gives_all_that_the_build_gave(cells, html, "theorem-1")


def test_from_a_server_it_shows_progress_and_recovers_from_a_lost_piece(browser, html):
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=html.parent)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        problems, held = [], []
        page = watched(browser, f"http://127.0.0.1:{server.server_port}/html", "regression.html", problems)
        page.route("**/python-*-5.js", lambda route: held.append(route), times=1)
        [cell] = cells_of(page)
        press(cell, "Run")
        expect(cell.locator(".live-status")).to_contain_text("Loading Python: 5 of 1", timeout=PATIENCE)
        while not held:
            page.wait_for_timeout(50)
        held[0].abort()
        expect(cell.locator(".live-status")).to_contain_text("could not be loaded", timeout=PATIENCE)
        assert_the_last_run_gives_all_that_the_build_gave([cell], html, "regression")
        page.close()
        server.shutdown()
    assert problems == ["Failed to load resource: net::ERR_FAILED"]


def test_a_readers_loss_breaks_jensens_inequality(cells):
    """Under √(1 − θ), the label 0 costs (0 + 1)/2 on the two corners, and √(1/2) at their mean."""
    code = "evaluate(lambda t, y: sp.sqrt(1 - t[y]), counts=[1, 1], Q={(1, 0): 0.5, (0, 1): 0.5})"
    assert "hypothesis Jensen(0): 0.50000 >= 0.70711, FAILS" in run(cells[3], code)


def test_a_turned_sign_above_fails_there_and_leaves_no_verdict_below(cells):
    box = cells[0].locator("textarea")
    box.fill(box.input_value().replace('(R_emp(Q), ">=", D(', '(R_emp(Q), "<=", D('))
    below = run(cells[3])
    error = cells[1].locator(".error").text_content().splitlines()
    assert error[0] == "Cell 2, line 9:" and error[2:] == ["AssertionError: Appendix C, display 2"]
    assert below.startswith("Cell 2 failed") and "holds" not in below
    assert not cells[3].locator(".cell_output").is_visible()
    press(cells[0], "Reset")
    assert "conclusion: 0.52000 >= 0.42000, holds" in run(cells[3])


def test_a_deleted_line_leaves_no_trace_in_a_matrix_from_above(cells):
    cells[0].locator("textarea").fill("import sympy as sp\ncost = sp.eye(2)")
    assert run(cells[1], "cost[0, 0] = -1\nprint(cost.det())") == "-1\n"
    assert run(cells[1], "print(cost.det())") == "1\n"


def test_a_cell_above_that_has_not_changed_does_not_run_again(cells):
    cells[0].locator("textarea").fill("import time\nbegan = time.time()")
    assert run(cells[1], "began") == run(cells[1], "began  # again")


def test_formulas_are_typeset_and_text_stays_text(cells):
    text = r"<img src=x> $a$ \(b\) &amp;"
    imports = "from IPython.display import Latex, Math, display"
    run(cells[3], f"{imports}\nprint({text!r})\ndisplay(Math('x<y'), Latex('<b>so</b> $x$'))\nsp.sqrt(lead)")
    output = cells[3].locator(".live-output")
    expect(output.locator("mjx-container")).to_have_count(3, timeout=PATIENCE)
    assert output.locator("pre").text_content() == f"{text}\n"
    assert output.locator("mjx-msqrt").count() == 1 and not output.locator("img, b, mjx-merror").count()


@pytest.mark.parametrize(
    ("code", "remedy"),
    [
        ("import numpy as np", "own install has numpy"),
        ("from leveltwo.paper import claim", "own install has leveltwo"),
        ("from IPython.display import HTML", "own install has IPython"),
        ("import torch", "add it with pip"),
    ],
)
def test_a_missing_import_names_the_install_that_has_it(cells, code, remedy):
    assert remedy in run(cells[0], code)


def test_output_is_marked_while_it_does_not_match_the_code(cells):
    def marked():
        return [cell.locator(".live-stale").is_visible() for cell in cells]

    box = cells[1].locator("textarea")
    box.fill(box.input_value().replace("3, 3, 2", "2, 2, 1"))
    assert marked() == [False, True, False, True]  # cells 1 and 3 print nothing
    assert "slack Jensen(y0)\n" in run(cells[1]) and marked() == [False, False, False, True]
    press(cells[1], "Reset")
    assert not any(marked()) and "Jensen(y1)" in cells[1].locator(".cell_output").inner_text()
    press(cells[1], "Undo")
    assert "2, 2, 1" in box.input_value() and marked() == [False, True, False, True]


def test_stop_ends_a_loop_and_the_runs_that_wait_and_run_works_after_it(cells):
    cells[0].locator("textarea").fill("while True: print(1)")
    press(cells[0], "Run")
    expect(cells[0].locator(".notice")).to_contain_text("left out", timeout=PATIENCE)
    press(cells[1], "Run")
    with cells[0].page.workers[0].expect_event("close"):
        press(cells[0], "Stop")
    assert [cell.locator(".live-status").inner_text() for cell in cells[:2]] == ["Stopped."] * 2
    assert cells[0].locator(".notice").last.inner_text() == "The cell did not finish."
    assert run(cells[0], "100000**2") == "10000000000\n"


def test_the_keyboard_edits_runs_and_leaves(cells):
    page, box = cells[0].page, cells[0].locator("textarea")
    box.focus()
    page.keyboard.press("Control+A")
    page.keyboard.type("6 * 7")
    page.keyboard.press("Shift+Enter")
    expect(cells[0].locator(".live-output")).to_have_text("42", timeout=PATIENCE)
    page.keyboard.type("0")
    page.keyboard.press("Control+Enter")
    expect(cells[0].locator(".live-output")).to_have_text("420", timeout=PATIENCE)
    reached = []
    for _ in range(4):
        page.keyboard.press("Tab")
        reached.append(page.evaluate("document.activeElement.textContent.trim()"))
    assert reached == ["Copy to clipboard", "Run", "Stop", "Reset"] and box.input_value() == "6 * 70"


def test_copy_gives_the_edit_and_paper_the_built_cell(cells):
    cell, page = cells[3], cells[3].page
    run(cell, code := "print('<mine>')\n...")
    cell.locator(".cell_input .copybtn").press("Enter")
    assert page.evaluate("navigator.clipboard.readText()") == code
    page.emulate_media(media="print")
    printed, has_a_box = cell.inner_text(), cell.locator("textarea").is_visible()
    page.emulate_media(media="screen")
    assert "def L1" in printed and "conclusion: 0.52" in printed
    assert "mine" not in printed and "Run" not in printed and not has_a_box


def test_a_second_tab_follows_and_its_reset_can_be_undone(browser, html):
    with browser.new_context() as context:
        first, second = context.new_page(), context.new_page()
        for tab in (first, second):
            tab.goto((html / "regression.html").as_uri())
        [mine], [other] = cells_of(first), cells_of(second)
        mine.locator("textarea").fill("x = 1")
        expect(other.locator("textarea")).to_have_value("x = 1", timeout=PATIENCE)
        press(other, "Reset")
        press(mine, "Undo")
        expect(other.locator("textarea")).to_have_value("x = 1", timeout=PATIENCE)


def test_an_edit_survives_a_reload_until_reset(visit):
    cells = cells_of(page := visit("theorem-3.html"))
    cells[3].locator("textarea").fill("θ = 1\n")
    page.reload()
    assert cells_of(page)[3].locator("textarea").input_value() == "θ = 1\n"
    assert cells[3].locator(".live-stale").is_visible()
    press(cells[3], "Reset")
    page.reload()
    assert cells_of(page)[3].locator("textarea").input_value().startswith("def L1")
