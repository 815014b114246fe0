"""The plain cells stand alone, can fail, and agree with the package."""

import ast
import contextlib
import io
import re
import subprocess
import sys
from pathlib import Path

import jupytext
import numpy as np
import pytest
import sympy as sp
from scipy import special, stats

import leveltwo as lt
from leveltwo.paper import claim

BOOK = Path(__file__).parents[2] / "book"
TAGGED = {
    path.stem: cells
    for path in sorted(BOOK.glob("*.md"))
    if (cells := [cell for cell in jupytext.read(path).cells if "plain" in cell.metadata.get("tags", [])])
}
PLAIN = {chapter: [cell.source for cell in cells] for chapter, cells in TAGGED.items()}
APPENDIX = {"dirichlet": "B", "theorem-1": "C", "theorem-2": "D", "theorem-3": "E"}
THEOREMS = list(APPENDIX)[1:]


def run(*cells, names=None):
    names, printed = {} if names is None else names, io.StringIO()
    with contextlib.redirect_stdout(printed):
        for cell in cells:
            exec(cell, names)
    return names, printed.getvalue()


def table(printed):
    """Each row's two sides and its verdict, by its name."""
    rows = re.findall(r"^(.+): (\S+) [<>=]+ (\S+), (.+)$", printed, re.MULTILINE)
    return {name: (lhs, rhs, verdict) for name, lhs, rhs, verdict in rows}


def evaluate(chapter, loss, **numbers):
    first, _, helpers, _ = PLAIN[chapter]
    names = {"loss": loss, "numbers": numbers}
    return table(run(first, helpers, "evaluate(loss, **numbers)", names=names)[1])


def verdicts(rows, *wanted):
    return {name for name, (_, _, verdict) in rows.items() if verdict in wanted}


def test_they_are_short_open_and_import_nothing_of_ours():
    assert set(PLAIN) == {*APPENDIX, "experiments", "regression"}
    lines = [line for cells in PLAIN.values() for cell in cells for line in cell.splitlines()]
    assert len(lines) <= 300 and max(map(len, lines)) <= 86
    imported = {line.split()[1] for line in lines if line.lstrip().startswith(("import ", "from "))}
    assert imported == {"itertools", "sympy", "mpmath", "numpy", "scipy"}
    assert all(cell.metadata["tags"] == ["plain"] for cells in TAGGED.values() for cell in cells)


@pytest.mark.slow
@pytest.mark.parametrize("chapter", PLAIN)
def test_they_run_alone(chapter):
    code = "\n".join([*PLAIN[chapter], "import sys; assert 'leveltwo' not in sys.modules"])
    command = [sys.executable, "-X", "utf8", "-W", "error", "-"]
    result = subprocess.run(command, input=code, capture_output=True, encoding="utf-8")
    assert result.returncode == 0, result.stderr
    assert result.stdout and not re.search("FAILS|cannot tell|no finite", result.stdout)


# The checks can fail

TURNED = {ast.Add: ast.Sub, ast.Sub: ast.Add, ast.USub: ast.UAdd}
RELATIONS = {">=": ["<=", ">", "=="], "<=": [">=", "<", "=="], "<": [">", "=="], "==": [">", "<"]}


def turns(source):
    """The cell with one sign or relation turned, for each of them, and the line of the cell that has it."""
    tree = ast.parse(source)
    for node in list(ast.walk(tree)):
        if type(getattr(node, "op", None)) in TURNED:
            field, others = "op", [TURNED[type(node.op)]()]
        elif isinstance(node, ast.Constant) and node.value in RELATIONS:
            field, others = "value", RELATIONS[node.value]
        else:
            continue
        before = getattr(node, field)
        for other in others:
            setattr(node, field, other)
            yield ast.unparse(tree), source.splitlines()[node.lineno - 1].strip()
        setattr(node, field, before)


@pytest.mark.parametrize("chapter", THEOREMS)
def test_each_turned_sign_is_caught(chapter):
    """But for the entropy's own: the lines hold for any ENT that is 0 at a Dirac measure."""
    lines, check = PLAIN[chapter][:2]
    run(lines, check)
    turned = [(cell, line) for cell, line in turns(lines) if not line.startswith("ENT =")]
    assert len(turned) > 12
    for cell, line in turned:
        with pytest.raises(AssertionError, match=f"^Appendix {APPENDIX[chapter]}, ") as failure:
            run(cell, check)
        if named := re.match('"(.+?)":', line):
            assert str(failure.value).endswith(named[1])


@pytest.mark.parametrize("chapter", THEOREMS)
def test_each_side_of_each_line_matters(chapter):
    lines, check = PLAIN[chapter][:2]
    names = run(lines, check)[0]
    loop = check[check.index("for name,") :]
    for name, line in dict(names["lines"]).items():
        for side in (0, 2):
            names["lines"] = {name: (*line[:side], -line[side], *line[side + 1 :])}
            with pytest.raises(AssertionError, match=f"{name}$"):
                run(loop, names=names)


@pytest.mark.slow
def test_each_turned_sign_of_appendix_b_is_caught():
    lines, check, _ = PLAIN["dirichlet"]
    formulas = ("Dir =", "p, posterior =", "terms =", "ENT =", '"conjugacy"')
    turned = [cell for cell, line in turns(lines) if line.startswith(formulas)]
    assert len(turned) == 7
    for cell in turned:
        with pytest.raises(AssertionError, match=r"^Appendix B, "):
            run(cell, check.replace("K, s = 3", "K, s = 2"))


@pytest.mark.parametrize(
    ("chapter", "id"),
    [("theorem-1", "theorem-1-exists"), ("theorem-2", "theorem-2-proof"), ("theorem-3", "theorem-3-proof")],
)
@pytest.mark.claims
def test_they_have_each_displayed_line_in_order(chapter, id):
    sources = (step.source.partition(", ")[2] for _, steps in claim(id).displays for step in steps
               if hasattr(step, "source"))  # fmt: skip
    asserted = [name for name in run(*PLAIN[chapter][:2])[0]["lines"] if name.startswith("display")]
    assert asserted == [source for source in sources if source.startswith("display")]


@pytest.mark.parametrize("sizes", [(2, 1, 1), (2, 2, 5), (4, 3, 3)])
@pytest.mark.parametrize("chapter", THEOREMS)
def test_a_reader_may_change_the_sizes(chapter, sizes):
    lines, check = PLAIN[chapter][:2]
    if chapter == "theorem-2":
        sizes = sizes[0], sizes[1] + 1  # one atom has no entropy
    resized = re.sub(r"= [\d, ]+\d", f"= {sizes}", check, count=1)
    assert resized != check and run(lines, resized)[1].count("holds") >= 6


# At a reader's loss and numbers

WEIGHTS, POINTS = [0.2, 0.5, 0.3], [(0.6, 0.3, 0.1), (0.2, 0.5, 0.3), (0.4, 0.4, 0.2)]
Q, TRUTH, COUNTS = dict(zip(POINTS, WEIGHTS, strict=True)), (0.5, 0.3, 0.2), [6, 3, 1]
COIN = {(0.4, 0.6): 0.5, (0.8, 0.2): 0.5}
LOSSES = {
    "brier": (lambda t, y: sum(x**2 for x in t) - 2 * t[y] + 1, lt.brier),
    "log": (lambda t, y: -sp.log(t[y]), lt.log_loss),
    "spherical": (lambda t, y: 1 - t[y] / sp.sqrt(sum(x**2 for x in t)), lt.spherical),
    "linear": (lambda t, y: 1 - t[y], lambda t: 1 - t),
    "cubic": (lambda t, y: (1 - t[y]) ** 3, lambda t: (1 - t) ** 3),
    "concave": (lambda t, y: sp.sqrt(1 - t[y]), lambda t: np.sqrt(1 - t)),
    "decimals": (lambda t, y: 0.3 * (1 - t[y]) ** 2.5, lambda t: 0.3 * (1 - t) ** 2.5),
}
AT = {
    "theorem-1": ("theorem-1-exists", {"counts": COUNTS}, {"counts": COUNTS}),
    "theorem-2": (
        "theorem-2-proof",
        {"theta_star": TRUTH, "lam": 9, "L": 11, "r": 0.7},
        {"theta_star": TRUTH, "lam": 9, "lipschitz": 11, "radius": 0.7},
    ),
    "theorem-3": ("theorem-3-proof", {"counts": COUNTS, "lam": 0.1}, {"counts": COUNTS, "lam": 0.1}),
}


@pytest.mark.claims
@pytest.mark.parametrize("loss", LOSSES)
@pytest.mark.parametrize("chapter", THEOREMS)
def test_the_figures_are_those_of_at(chapter, loss):
    (id, plain, given), (symbolic, numeric) = AT[chapter], LOSSES[loss]
    rows = evaluate(chapter, symbolic, Q=Q, **plain)
    values = claim(id).at(q=(WEIGHTS, POINTS), loss=numeric, **given)
    theirs = {
        getattr(step, "source", "").partition(", ")[2]: row
        for step, row in zip(claim(id).steps, values.lines, strict=True)
    }
    displayed = [name for name in rows if name.startswith("display")]
    assert len(displayed) >= 5
    for name in displayed:
        lhs, rhs, verdict = rows[name]
        assert (float(lhs), float(rhs)) == pytest.approx((theirs[name].lhs, theirs[name].rhs), rel=1e-4), name
        assert theirs[name].holds is None or verdict == ("holds" if theirs[name].holds else "FAILS"), name
    broken = any(name.startswith("hypothesis") for name in verdicts(rows, "FAILS"))
    if (chapter, loss) != ("theorem-2", "log"):  # `at` tries the Lipschitz bound on the ball's edge too
        assert broken == (False in [row.holds for row in values.hypotheses])


def test_a_concave_loss_breaks_jensens_inequality_and_its_line():
    rows = evaluate("theorem-1", LOSSES["concave"][0], counts=[7, 3], Q=COIN)
    assert verdicts(rows, "FAILS") == {"hypothesis Jensen(0)", "hypothesis Jensen(1)", "display 2"}


def test_a_rival_outside_the_ball_breaks_the_added_hypothesis():
    far = {(0.1, 0.9): 0.5, (0.2, 0.8): 0.5}
    rows = evaluate("theorem-2", LOSSES["brier"][0], theta_star=(0.7, 0.3), Q=far, lam=0.1, L=2, r=0.1)
    hypotheses = {f"hypothesis {name}" for name in ("inside(0)", "inside(1)", "all_mass")}
    assert verdicts(rows, "FAILS") == {*hypotheses, "display 3, line 2"}


def test_a_tie_is_decided_only_in_exact_numbers():
    exact = evaluate("theorem-1", LOSSES["linear"][0], counts=[7, 3], Q=COIN)
    rounded = evaluate("theorem-1", lambda t, y: 0.1 * (1 - t[y]), counts=[7, 3], Q=COIN)
    assert (exact["display 2"][2], rounded["display 2"][2]) == ("holds", "cannot tell")


@pytest.mark.parametrize("lam", [0.001, 1e-9])
def test_weights_that_are_lost_in_rounding_never_hold(lam):
    """The entropy of a tiny weight outweighs its gap, so the hypothesis is false here."""
    rows = evaluate("theorem-3", LOSSES["brier"][0], counts=[7, 0], Q=COIN, lam=lam)
    assert rows["hypothesis small"][2] == "cannot tell"


@pytest.mark.parametrize("chapter", THEOREMS)
def test_an_infinite_loss_is_shown_and_stops_nothing(chapter):
    rows = evaluate(chapter, LOSSES["log"][0], Q={(1, 0, 0): 0.5, POINTS[0]: 0.5}, **AT[chapter][1])
    assert any(name.startswith("hypothesis") for name in verdicts(rows, "has no finite value"))


@pytest.mark.parametrize(
    ("counts", "q"),
    [
        ([7, 3], {(0.55, 0.45): 0.4, (0.8, 0.2): 0.4, (1, 0): 0.2}),
        ([7, 3, 0], {(0.55, 0.45, 0): 0.5, (0.8, 0.2, 0): 0.5}),
    ],
)
def test_an_infinite_loss_that_the_minimiser_avoids_breaks_nothing(counts, q):
    rows = evaluate("theorem-3", LOSSES["log"][0], counts=counts, Q=q, lam=0.02)
    without = evaluate(
        "theorem-3", LOSSES["log"][0], counts=[7, 3], Q={(0.55, 0.45): 0.5, (0.8, 0.2): 0.5}, lam=0.02
    )
    assert rows["hypothesis small"] == without["hypothesis small"] and not verdicts(rows, "FAILS")


def test_thirds_and_numpys_numbers_are_read_exactly():
    q, r = {(0.5, 0.5): 0.5, (1 / 6, 5 / 6): 0.5}, np.float64(1 / 3)
    rows = evaluate("theorem-2", LOSSES["brier"][0], theta_star=np.array([1, 2]) / 3, Q=q, lam=1, L=2, r=r)
    assert verdicts(rows, "holds") == set(rows) != set()


TWICE = {(0.3, 0.7, 0): 0.25, (1 - 0.7, 0.7, 0): 0.25, POINTS[0]: 0.5}


@pytest.mark.parametrize("q", [{(0.5, 0.6, 0.1): 1}, {POINTS[0]: 0.9}, COIN, {(1.5, -0.5, 0): 1}, TWICE])
@pytest.mark.parametrize("chapter", THEOREMS)
def test_a_q_that_is_none_is_refused(chapter, q):
    with pytest.raises(ValueError, match="probabilities that add up to 1"):
        evaluate(chapter, LOSSES["brier"][0], Q=q, **AT[chapter][1])


def test_appendix_b_in_numbers_is_scipys():
    lines, _, numbers = PLAIN["dirichlet"]
    rows = table(
        run(lines, numbers.replace("(5, 3, 2), (7, 2, 1)", "np.array([2.5, 4]), [70, 30]"), names={"np": np})[
            1
        ]
    )
    evidence = special.beta(72.5, 34) / special.beta(2.5, 4)
    expected = [1, 2.5 / 6.5, 4 / 6.5, evidence, stats.dirichlet([2.5, 4]).entropy()]
    assert [float(lhs) for lhs, _, _ in rows.values()] == pytest.approx(expected, rel=1e-6, abs=0)
    assert verdicts(rows, "holds") == set(rows)


@pytest.mark.parametrize(
    ("counts", "lam"),
    [
        ([29, 37, 34], 10),
        *(
            pytest.param(np.random.default_rng(1).multinomial(n, truth), 10, marks=pytest.mark.slow)
            for n in (10, 1000, 10_000, 100_000)
            for truth in ([1 / 3] * 3, [7 / 8, 1 / 16, 1 / 16])
        ),
        pytest.param([34, 39, 27], 1e-5, marks=pytest.mark.slow),
    ],
)
def test_appendix_g_in_scipy_is_the_packages(counts, lam):
    [cell] = PLAIN["experiments"]
    fitted_entropy = run(cell[: cell.index("N, truth, weight =")])[0]["fitted_entropy"]
    fit = lt.minimise(counts, lt.brier, lam=lam, reduction="sum", family="mixture")
    expected = lt.quantised_entropy(fit.distribution, base=2)
    assert fitted_entropy(np.array(counts), lam) == pytest.approx(expected, abs=0.05)
