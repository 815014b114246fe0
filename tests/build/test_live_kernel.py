"""The kernel of the live cells, in this interpreter. tests/book/test_live.py runs it in the browser."""

import re
import runpy
import tomllib
from pathlib import Path

import jupytext
import mpmath
import pytest

ROOT = Path(__file__).parents[2]
KERNEL = runpy.run_path(str(ROOT / "book" / "_ext" / "live" / "kernel.py"))


@pytest.fixture
def run(monkeypatch):
    """Runs a cell, and gives what it showed of each kind."""
    sent = []
    monkeypatch.setattr("sys.stdin", None)  # to be put back, since the kernel replaces it
    with mpmath.workdps(15):
        kernel = KERNEL["Kernel"](lambda *output: sent.append(output))

        def run_cell(index, code):
            sent.clear()
            run_cell.outcome = kernel.run(index, code)
            shown = {kind: "".join(text for own, text in sent if own == kind) for kind, _ in sent}
            assert (run_cell.outcome == "failed") == ("error" in shown)
            return shown

        yield run_cell


@pytest.mark.parametrize(
    ("code", "shown"),
    [
        ("", {}),
        ("x = 1  # nothing to show", {}),
        ("1 + 1", {"text": "2\n"}),
        ("1 + 1;", {}),
        ("import sys; print('$x$', file=sys.stderr)", {"text": "$x$\n"}),
        ("import sympy; sympy.S(1) / 2", {"math": r"\(\displaystyle \frac{1}{2}\)"}),
        ("import sympy; sympy.Symbol", {"text": "<class 'sympy.core.symbol.Symbol'>\n"}),
    ],
)
def test_outputs_are_a_notebooks(run, code, shown):
    assert run(0, code) == shown


def test_a_cell_starts_from_what_those_above_left(run):
    run(0, "import mpmath\nweights = {'a': [1]}\nsame = weights\ndef get(): return later")
    for _ in range(2):
        code = "weights['a'].append(2); later = 3; mpmath.mp.dps += 1; print(same, get(), mpmath.mp.dps)"
        assert run(1, code) == {"text": "{'a': [1, 2]} 3 16\n"}
    assert "NameError: name 'later'" in run(1, "get()")["error"]
    assert "NameError: name 'weights'" in run(0, "weights")["error"]


@pytest.mark.parametrize(
    ("value", "outcome"),
    [
        ("{sp.Symbol('x'): [sp.Function('f'), (0.5, lambda t: t, sp.simplify)]}", "kept"),
        ("sp.eye(2)", "ran"),
        ("[(1, {'cost': sp.eye(2)})]", "ran"),
        ("iter([1, 2])", "ran"),
        ("lambda t, seen=[]: seen.append(t)", "ran"),
        ("(lambda seen: lambda t: seen.append(t))([])", "ran"),
        ("type('Settings', (), {})", "ran"),
    ],
)
def test_a_result_is_kept_only_if_no_cell_below_can_change_it(run, value, outcome):
    run(0, f"import sympy as sp\nvalue = {value}")
    assert run.outcome == outcome


@pytest.mark.parametrize("chapter", ["dirichlet", "theorem-1", "theorem-2", "theorem-3"])
@pytest.mark.slow
def test_the_books_own_results_are_kept_so_that_a_second_run_is_quick(run, chapter):
    cells = jupytext.read(ROOT / "book" / f"{chapter}.md").cells
    plain = [cell.source for cell in cells if "plain" in cell.metadata.get("tags", [])]
    assert {(run(index, code), run.outcome)[1] for index, code in enumerate(plain)} == {"kept"}


def test_an_error_has_the_readers_lines_alone(run):
    run(0, "import sympy\ndef half(x):\n    return sympy.Rational(x, 2)")
    assert run(1, "y = 1\nhalf('a b')")["error"].splitlines()[:-1] == [
        "Cell 2, line 2:",
        "    half('a b')",
        "Cell 1, line 3:",
        "    return sympy.Rational(x, 2)",
    ]


@pytest.mark.parametrize(
    ("code", "last"),
    [
        ("assert 1 > 2, 'display 2'", "AssertionError: display 2"),
        ("x = (1,", "SyntaxError: '(' was never closed"),
        ("raise SystemExit(0)", "SystemExit: 0"),
        ("f = lambda: f(); f()", "RecursionError: maximum recursion depth exceeded"),
        ("import sympy.nothing", "ModuleNotFoundError: No module named 'sympy.nothing'"),
    ],
)
def test_each_way_to_fail_is_short_and_shows_the_line(run, code, last):
    lines = run(0, code)["error"].splitlines()
    assert lines[1].strip() == code and lines[-1] == last and len(lines) <= 4


def test_the_libraries_that_it_says_the_install_has_are_dependencies():
    needed = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]["dependencies"]
    names = {re.match(r"[\w-]+", entry)[0].replace("scikit-learn", "sklearn") for entry in needed}
    assert {name.lower() for name in KERNEL["_INSTALLED"]} - names == {"leveltwo"}


def test_a_flood_is_cut_and_says_so_but_its_error_is_shown(run):
    shown = run(0, "for i in range(10**5): print(i)\n1 / 0")
    assert len(shown["text"]) < 100_000 and shown["notice"].count("left out") == 1
    assert "ZeroDivisionError" in shown["error"]
    assert run(0, "print(1)") == {"text": "1\n"}
