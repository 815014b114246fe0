"""Claims at a reader's numbers. The expected values are worked out here, in plain NumPy.

Verdicts are written as ``"hypotheses | lines"``, with + for "holds", - for "fails" and ? for no verdict.
"""

import math
import zlib
from dataclasses import FrozenInstanceError, replace

import numpy as np
import pytest
import sympy as sp
from scipy.special import digamma, entr, softmax
from scipy.stats import dirichlet

import leveltwo as lt
from leveltwo.paper import claim, lattice
from leveltwo.paper.appendix.index import CLAIMS
from leveltwo.paper.ledger.presenting import anchors
from leveltwo.proofs import L1, Derivation, Expect, Q, Step, label, theta

pytestmark = pytest.mark.claims
WEIGHTS, POINTS = np.array([0.2, 0.5, 0.3]), np.array([[0.6, 0.3, 0.1], [0.2, 0.5, 0.3], [0.4, 0.4, 0.2]])
TRUTH, COUNTS = np.array([0.5, 0.3, 0.2]), np.array([6, 3, 1])
F = COUNTS / COUNTS.sum()
COIN = [0.5, 0.5], [[0.6, 0.4], [0.8, 0.2]]


def brier(points):
    return (points**2).sum(axis=-1, keepdims=True) - 2 * points + 1


def spherical(points):
    return 1 - points / np.linalg.norm(points, axis=-1, keepdims=True)


def cubic(points):
    return (1 - points) ** 3


def log_loss(points):
    return -np.log(points)


LOSSES = [(lt.brier, brier), (lt.log_loss, log_loss), (lt.spherical, spherical), (spherical, spherical)]


def zero_one(points):
    return (points < 0.5) * 1.0


def verdicts(table):
    groups = [table.hypotheses, table.lines, *([[table.goal]] if table.goal else [])]
    return " | ".join(
        "".join({True: "+", False: "-", None: "?"}[row.holds] for row in rows) for rows in groups
    ).strip()


def sides(table, count):
    return np.array([(row.lhs, row.rhs) for row in table.lines[:count]])


def chained(*terms):
    return np.column_stack([terms[:-1], terms[1:]])


@pytest.mark.parametrize(("loss", "formula"), LOSSES)
def test_theorem_1(loss, formula):
    table = claim("theorem-1-exists").at(q=(WEIGHTS, POINTS), counts=COUNTS, loss=loss)
    risk, at_mean, least = WEIGHTS @ formula(POINTS) @ F, formula(WEIGHTS @ POINTS) @ F, formula(F) @ F
    assert sides(table, 4) == pytest.approx(chained(risk, risk, at_mean, least, least))
    assert [row.slack for row in table.lines[:4]] == pytest.approx([0, risk - at_mean, at_mean - least, 0])
    # Only of a built-in loss is it known that f is least, and only of two that they are convex.
    expected = {lt.spherical: "?++ | +++++++???", spherical: "??+ | +++++++???"}.get(loss, "+++ | ++++++++??")
    assert verdicts(table) == expected


@pytest.mark.parametrize(("loss", "formula"), LOSSES)
def test_theorem_2(loss, formula):
    given = {"q": (WEIGHTS, POINTS), "theta_star": TRUTH, "lam": 9, "loss": loss}
    table = claim("theorem-2-proof").at(**given, lipschitz=11, radius=0.7)
    reward, distance = 9 * entr(WEIGHTS).sum(), WEIGHTS @ abs(POINTS - TRUTH).sum(axis=-1)
    risk, dirac = WEIGHTS @ formula(POINTS) @ TRUTH - reward, formula(TRUTH) @ TRUTH
    bound = 7.7 + dirac - reward
    expected = [(risk, risk), (risk, 11 * distance + dirac - reward), (1, 1), (11 * distance, 7.7)]
    expected += [(risk, risk)] * 3 + [(risk, bound), (bound, dirac)]
    assert sides(table, 10) == pytest.approx(np.array([*expected, (dirac, dirac)]))
    assert claim("theorem-2-proof").at(**given).chosen["radius"].value == pytest.approx(0.6)
    # The ball reaches the boundary, where the log-loss is infinite, and gains corners that are not tried.
    assert verdicts(table) == ("++-+++" if loss is lt.log_loss else "++?+++") + " | ++++++++++++"


@pytest.mark.parametrize(
    ("loss", "expected"), [(lt.brier, True), (lt.log_loss, True), (lt.spherical, None), (zero_one, None)]
)
def test_a_lipschitz_constant_holds_only_where_the_corners_decide_it(loss, expected):
    q = [0.5, 0.5], [[0.6, 0.3, 0.1], [0.5, 0.3, 0.2]]
    table = claim("theorem-2-proof").at(q=q, theta_star=[0.55, 0.3, 0.15], lam=9, loss=loss, radius=0.2)
    assert [row.holds for row in table.hypotheses] == [True, True, expected, True, True, True]
    if expected:  # then no point of the ball rises faster
        truth, points = np.array([0.55, 0.3, 0.15]), lattice(3, 200)
        distance = abs(points - truth).sum(axis=-1)
        near = (distance > 1e-9) & (distance <= 0.2 + 1e-9)
        rise = (loss(points[near]) - loss(truth)).max(axis=-1) / distance[near]
        assert table.chosen["lipschitz"].value == pytest.approx(rise.max())


def test_a_point_that_a_search_found_is_not_called_least():
    """(0.5, 0.5, 0) has the loss 0.2, and no point near it has less than 0.6."""
    table = claim("theorem-1-exists").at(q=(WEIGHTS, POINTS), counts=[4, 4, 2], loss=zero_one)
    assert "best point found" in table.chosen["minimiser"].text
    assert verdicts(table) == "-?+ | +-+++++???"
    assert "only a few were tried" in table.hypotheses[1].note


def test_a_hypothesis_about_theta_is_about_your_points():
    step = Step("", -sp.log(theta[label]), sp.Gt, 0, given=[theta > 0])
    assert verdicts(step.at(q=COIN)) == "+ | +"
    assert verdicts(step.at(q=lt.Dirac([1, 0]))) == "- | -"


@pytest.mark.parametrize(("loss", "formula"), LOSSES)
def test_the_limit_of_theorem_2(loss, formula):
    given = {"q": (WEIGHTS, POINTS), "theta_star": TRUTH, "counts": COUNTS, "lam": 0.2, "loss": loss}
    rows = claim("theorem-2-limit").at(**given).lines
    [row] = [row for row in rows if row.text.startswith("Each minimiser wins")]
    losses = formula(np.vstack([POINTS, TRUTH]))
    distance = ((np.sqrt(softmax(-losses @ F / 0.2)) - np.sqrt(softmax(-losses @ TRUTH / 0.2))) ** 2).sum()
    assert (row.lhs, row.rhs) == pytest.approx((0.2 * distance, 2 * losses.max() * abs(F - TRUTH).sum()))
    assert row.holds is True


@pytest.mark.parametrize(("loss", "formula"), LOSSES)
def test_theorem_3(loss, formula):
    table = claim("theorem-3-proof").at(q=(WEIGHTS, POINTS), counts=COUNTS, lam=0.1, loss=loss)
    cost = formula(POINTS) @ F
    best = softmax(-cost / 0.1)
    reward, base = 0.1 * entr(best).sum(), formula(best @ POINTS) @ F
    gap = max((best @ formula(POINTS) - formula(best @ POINTS)).min(), 0)
    first, least = WEIGHTS @ cost - 0.1 * entr(WEIGHTS).sum(), best @ cost - reward
    assert sides(table, 8)[3:] == pytest.approx(
        chained(first, first, first, least, gap - reward + base, base)
    )
    assert table.chosen["minimiser"].value[0] == pytest.approx(best)
    assert table.hypotheses[-1].holds == (reward <= gap)


@pytest.mark.parametrize(("counts", "loss"), [([2, 1], brier), ([9, 1], lt.brier)])
def test_weights_that_are_lost_in_rounding_give_no_verdict(counts, loss):
    table = claim("theorem-3-proof").at(q=COIN, counts=counts, lam=0.001, loss=loss)
    assert (table.hypotheses[0].holds, table.hypotheses[-1].holds) == (True, None)
    assert [row.holds for row in table.lines[:5]] == [True] * 5


@pytest.mark.parametrize(
    ("counts", "expected"), [([5, 5], [True, False, False]), ([7, 3], [True, False, None])]
)
def test_a_tie_at_the_readers_counts_breaks_the_added_hypothesis(counts, expected):
    table = claim("theorem-1").at(q=COIN, counts=counts, loss=lambda points: np.sqrt(1 - points))
    assert [row.holds for row in table.hypotheses] == expected


def test_an_improper_loss_gets_its_own_minimiser():
    """0.7·(1 − p)³ + 0.3·p³ is least where p / (1 − p) = √(7/3)."""
    table = claim("theorem-1-exists").at(q=COIN, counts=[7, 3], loss=cubic)
    _, [point] = table.chosen["minimiser"].value
    assert verdicts(table) == "??+ | +++++++???"
    assert point[0] == pytest.approx(1 / (1 + math.sqrt(3 / 7)), abs=1e-6)


def test_a_broken_hypothesis_shows_with_the_line_that_it_breaks():
    table = claim("theorem-1-exists").at(q=COIN, counts=[7, 3], loss=lambda points: np.sqrt(1 - points))
    assert [row.holds for row in table.hypotheses] == [False, None, True]
    assert [row.holds for row in table.lines[:4]] == [True, False, True, True]
    table = claim("theorem-1-exists").at(q=COIN, counts=[7, 3], loss=lt.brier, minimiser=[0.1, 0.9])
    assert [row.holds for row in table.hypotheses] == [True, False, True]
    assert [row.holds for row in table.lines[:4]] == [True, True, False, True]


@pytest.mark.parametrize("classes", [2, 3, 10])
def test_a_dirichlet_and_a_mixture(classes):
    alpha, counts = np.arange(1.0, classes + 1), np.arange(classes, 0, -1)
    risks = [(digamma(a.sum()) - digamma(a)) @ counts / counts.sum() for a in (alpha, 5 * alpha[::-1])]
    mixture = lt.Mixture([0.25, 0.75], [lt.Dirichlet(alpha), lt.Dirichlet(5 * alpha[::-1])])
    for q, risk in ((lt.Dirichlet(alpha), risks[0]), (mixture, 0.25 * risks[0] + 0.75 * risks[1])):
        table = claim("theorem-1-exists").at(q=q, counts=counts, loss=lt.log_loss)
        assert table.lines[0].lhs == pytest.approx(risk, rel=1e-9)
        assert all(row.holds for row in table.lines[:5])


@pytest.mark.slow
def test_integrals_against_a_dirichlet_density_with_ten_classes():
    alpha = np.linspace(0.7, 9, 10)
    last = claim("dirichlet-entropy").at(q=lt.Dirichlet(alpha)).lines[-1]
    assert last.holds and last.lhs == pytest.approx(dirichlet(alpha).entropy(), rel=1e-8)
    counts = np.arange(10)
    last = claim("gibbs-log-loss").at(counts=counts, lam=0.01).lines[-1]
    assert last.holds and last.lhs == pytest.approx(dirichlet(1 + counts / 45 / 0.01).var().sum(), rel=1e-8)


@pytest.mark.parametrize("scale", [1e-30, 1e-9, 1, 1e9, 1e30])
def test_the_scale_of_a_loss_changes_no_verdict(scale):
    close = [0.5, 0.5], [[0.6, 0.4], [0.62, 0.38]]
    table = CLAIMS["theorem-1-exists"].at(q=close, counts=[7, 3], loss=lambda x: scale * (1 - x**2))
    assert (table.hypotheses[0].holds, table.lines[1].holds) == (False, False)
    assert table.lines[1].slack == pytest.approx(-scale * 0.01**2)
    tied = {"q": COIN, "counts": [7, 3], "lam": 1e-12 * scale}
    table = CLAIMS["theorem-3-proof"].at(**tied, loss=lambda x: scale * brier(x))
    assert verdicts(table) == "+??+ | +++++??+?"  # none fails, and most inequalities are ties


def test_single_precision_breaks_no_hypothesis():
    q = [0.3, 0.7], [[0.1, 0.9], [0.8, 0.2]]
    table = CLAIMS["theorem-1-exists"].at(q=q, counts=[7, 3], loss=lambda x: (1 - x).astype(np.float32))
    assert verdicts(table) == "??+ | +?+++++???"  # the loss is linear, so Jensen's inequality is a tie


def test_sides_that_rounding_hides_are_not_called_equal():
    z = sp.Symbol("z", real=True)
    false = Step("False", sp.exp(z), sp.Ge, sp.exp(z + 1))
    assert [false.at(z=far).lines[0].holds for far in (-7, -700, -1000)] == [False, None, None]
    step = CLAIMS["losses-convex"].steps[1]
    (row,) = replace(step, rhs=2 * step.rhs).at(q=lt.Dirichlet([1e12, 1e12])).lines
    assert row.holds is None and row.rhs == pytest.approx(2 * 2 / 4 / (2e12 + 1), rel=1e-6, abs=0)


def test_the_spread_of_a_narrow_gibbs_density():
    """Far from the boundary it is a Gaussian, which meets the bound."""
    row = CLAIMS["almost-dirac"].at(counts=[7, 3], lam=0.0001, loss=lt.brier).lines[1]
    assert row.lhs == pytest.approx(0.0001 / 2, rel=1e-4) and row.holds is None
    assert verdicts(CLAIMS["almost-dirac"].at(counts=[7, 3], lam=0.1, loss=lt.brier)) == "+ | ++?"


def test_a_narrow_dirichlet():
    alpha = np.array([3e6, 1e6, 2e9])
    row = CLAIMS["theorem-1-exists"].at(q=lt.Dirichlet(alpha), counts=[1, 1, 0], loss=lt.log_loss).lines[1]
    assert row.holds and row.slack == pytest.approx((0.5 / alpha[:2]).mean() - 0.5 / alpha.sum(), rel=0.02)


@pytest.mark.parametrize("name", ["q", "loss", "lam", "counts"])
def test_a_symbol_may_have_the_name_of_an_input(name):
    [row] = Step("Square", sp.Symbol(name, real=True) ** 2, sp.Ge, 3).at(**{name: 2}).lines
    assert (row.slack, row.holds) == (1, True)


def test_lines_have_their_anchors_and_say_when_they_have_no_meaning():
    entry = claim("theorem-1-exists")
    table = entry.at(q=lt.Dirac([0.7, 0.3]), counts=[7, 3], loss=lt.brier, lam=5, theta_star=[0.1, 0.2, 0.7])
    assert [row.id for row in table.lines] == list(anchors(entry).values())
    assert verdicts(table) == "+++ | ++++++++??"
    assert all("no numerical meaning" in row.note for row in table.lines[8:])
    assert "| line | its two sides | slack |" in table._repr_markdown_()
    with pytest.raises(FrozenInstanceError):
        table.lines[0].holds = False


def test_a_step_a_derivation_and_an_altered_step():
    gap = Expect(L1(theta, label), Q) - L1(Expect(theta, Q), label)
    (row,) = Step("Jensen", gap, sp.Ge, 0).at(q=COIN, loss=lt.brier).lines
    assert (row.lhs, row.rhs, row.slack, row.holds) == (pytest.approx(0.02), 0, pytest.approx(0.02), True)
    a = sp.Symbol("a", real=True)
    steps = [
        Step("Expand", (a + 1) ** 2, sp.Eq, a**2 + 2 * a + 1),
        Step("Drop", a**2 + 2 * a + 1, sp.Ge, a**2),
    ]
    assert [(row.slack, row.holds) for row in Derivation("Two", steps).at(a=-3).lines] == [
        (0, True),
        (-5, False),
    ]
    turned = replace(claim("theorem-1-exists").steps[2], relation=sp.Le)
    assert turned.at(q=COIN, counts=[1, 1], loss=lt.brier).lines[0].slack == pytest.approx(-0.08)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"q": None}, "q is missing"),
        ({"counts": None}, "counts is missing"),
        ({"lam": None}, "lam is missing"),
        ({"loss": None}, "loss is missing"),
        ({"counts": [1, 2, 3]}, "numbers of classes differ"),
        ({"counts": [0, 0]}, "all zero"),
        ({"lam": -1}, "lam"),
        ({"lam": 10**400}, "lam"),
        ({"label": 0}, "counted from 1"),
        ({"q": ([0.5, 0.6], COIN[1])}, "weights of q"),
        ({"q": ([1], COIN[1])}, "one for each of 2 points"),
        ({"q": ([1], [[0.5, 0.6]])}, "points of q"),
        ({"q": lt.Dirichlet([2, 3])}, "finitely many points"),
        ({"gap": -1}, "gap is -1"),
        ({"lipschitz": 2}, "you can set: .*gap.*minimiser"),
        ({"loss": lambda points: np.where(points > 0.7, np.nan, points)}, r"nan .* θ = \[0.8, 0.2\]"),
        ({"loss": lambda points: points.sum(axis=-1)}, r"shape .* θ = "),
    ],
)
def test_bad_input(change, message):
    good = {"q": COIN, "counts": [7, 3], "lam": 0.01, "loss": lt.brier}
    with pytest.raises(ValueError, match=message):
        claim("theorem-3-proof").at(**good | change)
    assert verdicts(claim("theorem-3-proof").at(**good)) == "++++ | +++++++++"  # and nothing is left broken


def draw(rng):
    """Now and then with a point on the boundary, a Dirac measure, a density, or λ = 0."""
    classes, atoms = rng.choice([2, 2, 3, 5, 10]), rng.integers(1, 5)
    truth = rng.dirichlet(np.full(classes, 3))
    points = rng.dirichlet(truth * rng.choice([3, 300]) + 0.5, atoms)
    if rng.random() < 0.2:
        points[0] = np.eye(classes)[0]
    q = (
        lt.Dirichlet(rng.uniform(1, 9, classes))
        if rng.random() < 0.2
        else (rng.dirichlet([1] * atoms), points)
    )
    return {
        "q": q,
        "counts": rng.multinomial(rng.integers(1, 7), truth),
        "theta_star": truth,
        "lam": rng.choice([0, 0.01, 0.3, 5, 50], p=[0.15, 0.15, 0.3, 0.2, 0.2]),
        "loss": [lt.brier, lt.brier, lt.log_loss, lt.log_loss, lt.spherical, cubic][rng.integers(6)],
    }


DRAWS, MOST_DRAWS = 6, 200
# For a coin and λ = 1. A line has no verdict if it is about a learner, a limit or an experiment, if it
# supposes what is not so here, or if it is about all values and a hypothesis is not known to hold.
EXPECTED = {
    "a1-fails": (lt.brier, "+- | -+?"),
    "a2-fails": (lt.brier, "? | +?"),
    "a2-holds": (lt.brier, "??? | +??"),
    "dirichlet-normalised": (lt.brier, "| +++"),
    "dirichlet-moments": (lt.brier, "+ | +"),
    "dirichlet-mean": (lt.brier, "| +++"),
    "dirichlet-variance": (lt.brier, "| ++++"),
    "dirichlet-peaked": (lt.brier, "+++ | +++"),
    "dirichlet-symmetric": (lt.brier, "| +++++"),
    "dirichlet-conjugate": (lt.brier, "| ++"),
    "dirichlet-log-mean": (lt.brier, "| ++"),
    "dirichlet-entropy": (lt.brier, "| ++++"),
    "dirichlet-uniform": (lt.brier, "?+ | ++?+?"),
    "theorem-1-exists": (lt.brier, "+++ | ++++++++??"),
    "theorem-1": (lt.brier, "+++ | +????+???"),
    "losses-convex": (lt.log_loss, "+ | +?+++++"),
    "losses-proper": (lt.log_loss, "+ | +?+++++"),
    "theorem-1-losses": (lt.brier, "++ | +?"),
    "theorem-2": (lt.brier, "++ | ++?"),
    "gibbs-floor": (lt.brier, "+++ | ++++++"),
    "theorem-2-proof": (lt.brier, "++++++ | ++++++++++++"),
    "theorem-2-limit": (lt.brier, "+++ | +++++++++??"),
    "brier-lipschitz": (lt.brier, "+ | +++"),
    "losses-lipschitz": (lt.log_loss, "++ | +++++"),
    "theorem-2-tighter": (lt.log_loss, "++++++ | ++++++++"),
    "dirac-entropy": (lt.brier, "| +??? | ?"),
    "theorem-2-differential": (lt.brier, "+ | ++++?"),
    "theorem-3": (lt.brier, "+??-- | ++--+--++??"),
    "theorem-3-proof": (lt.brier, "+++- | +++++++--"),
    "theorem-3-at-minimiser": (lt.brier, "++?+- | ++++ | -"),
    "theorem-3-differential": (lt.log_loss, "+ | ++ | ?"),
    "gibbs-scaling": (lt.brier, "?? | ++?+++++"),
    "almost-dirac-convex": (lt.brier, "?? | +?"),
    "almost-dirac": (lt.brier, "+ | ++?"),
    "brier-strict": (lt.brier, "++ | ++"),
    "log-loss-strict": (lt.log_loss, "+++ | + | +"),
    "gibbs": (lt.brier, "+ | +++++++"),
    "gibbs-finite": (lt.brier, "+ | ++"),
    "gibbs-log-loss": (lt.log_loss, "+ | ++"),
    "summing": (lt.brier, "+++ | +"),
    "schedule-a2": (lt.log_loss, "+?? | +++++++++?"),
    "schedule-variance": (lt.log_loss, "+ | ++++"),
    "schedule-threshold": (lt.log_loss, "+ | ++++++++++++++"),
    "schedule-bayes": (lt.log_loss, "+ | +"),
    "schedule-square": (lt.log_loss, "+ | +++++++"),
    "schedule-a1": (lt.brier, "+ | ?"),
    "no-loss-works": (lt.brier, "+? | +?++?"),
    "bins": (lt.brier, "+ | +++"),
    "note-information": (lt.brier, "+ | +"),
    "note-direction": (lt.brier, "+ | + | -"),
    "note-sampling": (lt.brier, "+ | ?"),
    "note-algebra": (lt.brier, "| +++"),
    "note-second-order": (lt.brier, "+ | +?+"),
    "note-proxy": (lt.brier, "+ | + | -"),
    "note-bounds": (lt.brier, "+ | ++++++++++++"),
    "note-jensen": (lt.brier, "+ | ++"),
}


@pytest.mark.parametrize("id", [id for id, entry in CLAIMS.items() if not entry.comparison])
@pytest.mark.slow
def test_wherever_the_hypotheses_hold_every_line_does(id):
    loss, expected = EXPECTED[id]
    q = [0.3, 0.7], [[0.6, 0.4], [0.8, 0.2]]
    assert verdicts(CLAIMS[id].at(q=q, counts=[3, 1], theta_star=[0.7, 0.3], lam=1, loss=loss)) == expected
    entry, rng, met = CLAIMS[id], np.random.default_rng(zlib.crc32(id.encode())), 0
    for _ in range(MOST_DRAWS):
        given = draw(rng)
        try:
            table = entry.at(**given)
        except ValueError as error:
            assert "finitely many points" in str(error) and isinstance(given["q"], lt.Dirichlet)
            continue
        if all(row.holds is not False for row in table.hypotheses):
            assert not [row.text for row in table.lines if row.holds is False], given
            assert all(row.note for row in table.lines if row.holds is None)
            met += 1
        if met == DRAWS:
            return
    pytest.fail("too few draws met the hypotheses")


def test_a_published_figure_has_no_values():
    assert verdicts(CLAIMS["bins"].at()) == "+ | +++"
    for entry in CLAIMS.values():
        if entry.comparison:
            assert [row.holds for row in entry.at().lines] == [None]


def test_a_stand_in_is_called_one():
    q = [0.5, 0.5], [[0.49, 0.48, 0.03], [0.53, 0.47, 0]]
    proof = CLAIMS["theorem-2-proof"]
    numbers = {"q": q, "theta_star": [0.5, 0.5, 0], "lam": 0.1}
    table = proof.at(**numbers, loss=lt.log_loss)
    assert "stand-in" in table.chosen["lipschitz"].text
    assert [row.holds for row in table.hypotheses[:3]] == [False, True, False]
    assert "stand-in" not in proof.at(**numbers, loss=lt.log_loss, lipschitz=3).chosen["lipschitz"].text
    assert "stand-in" not in proof.at(**numbers, loss=lt.brier).chosen["lipschitz"].text
    for loss, concave in ((lambda t: -(t**2), True), (lambda t: t**2, False)):
        gap = CLAIMS["theorem-3-proof"].at(q=q, counts=[1, 1, 1], lam=1, loss=loss).chosen["gap"]
        assert ("stand-in" in gap.text) == concave
