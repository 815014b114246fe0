"""The second opinion in numbers, against closed forms and SciPy."""

import math

import mpmath
import numpy as np
import pytest
import sympy as sp
from scipy import integrate, special, stats

from leveltwo.proofs.language import terms as nt
from leveltwo.proofs.language.formulas import (
    Compare,
    FiniteLoss,
    Integrable,
    Within,
    compare,
    exists,
    for_all,
    implies,
    surely,
)
from leveltwo.proofs.language.settings import Setting
from leveltwo.proofs.language.terms import (
    L1,
    Coordinate,
    Density,
    Expect,
    Function,
    Listed,
    OverLabels,
    Point,
    Vector,
    Volume,
    dirac,
    f,
    theta,
)
from leveltwo.proofs.language.variables import SIMPLEX, FiniteMeasure, Grid, K, Measure, N, Q, Variable, Y, k
from leveltwo.proofs.numbers.evaluator import Evaluator
from leveltwo.proofs.numbers.precision import Undefined, Unknown
from leveltwo.proofs.numbers.trials import trial

a, b, x = Variable("a"), Variable("b"), Variable("x")
n, lam = Variable("n", integer=True), Variable(r"\lambda", positive=True)
truth, other, best, G = Point(r"\theta^*"), Point("p"), Measure("B"), Grid("G")
alpha = Vector(r"\alpha", positive=True)
R, oo = sp.Rational, sp.oo
t1, t2, t3 = (Coordinate(theta, i) for i in (1, 2, 3))
LINEAR = Setting("linear").sampled
HALF, SKEW = Listed(R(1, 2), R(1, 2)), Listed(R(1, 4), R(3, 4))
RISK = OverLabels(L1(theta, Y), f)


def normalised(body, region=SIMPLEX):
    return Density(body / Volume(body, region), region)


def value(term, classes=2, loss="log"):
    with np.errstate(all="ignore"):
        return Evaluator(classes, Setting(loss).sampled).number(sp.sympify(term), {})


def held(function, *arguments):
    return function(*map(nt.Held, arguments))


BETA = normalised(t1 ** R(-1, 2) * (1 - t1) ** R(-2, 3))
VALUES = [
    (Expect(sp.log(t1), BETA), special.psi(1 / 2) - special.psi(1 / 2 + 1 / 3)),
    (nt.total_variance(BETA), 2 * stats.beta(1 / 2, 1 / 3).var()),
    (Expect(Expect((t1 - Coordinate(other, 1)) ** 2, SIMPLEX), SIMPLEX, other), 1 / 6),
    (Expect(Expect(t1, dirac(other)) ** 2, SIMPLEX, other), 1 / 3),
    (Expect(Expect(t1**2, nt.Frequencies(2, other)), SIMPLEX, other), 5 / 12),
    (Volume(sp.exp(-7 * t1**2)), integrate.quad(lambda t: math.exp(-7 * t * t), 0, 1)[0]),
    (Volume(t1**30 * sp.log(t1**30)), -30 / 31**2),
    (nt.ENT(nt.Frequencies(5, SKEW)), stats.binom(5, 1 / 4).entropy()),
    (nt.ENT(nt.Atoms(R(1, 4), HALF, R(1, 2), SKEW, R(1, 4), R(1, 2))), math.log(2)),
    (OverLabels(L1(nt.Vertex(1), Y), nt.Vertex(1)), 0),
    (nt.Weighted(nt.Held(0), 1 / nt.Held(0)), 0),
    (nt.Summed(n**2, 1, 10, n), 385),
    (nt.Integrated(1 / x, 2, 1, x), -math.log(2)),
    (nt.Limit((1 + 1 / x) ** x, oo, 1, x), math.e),
    (nt.Limit(sp.sin(x) / x, 0, -1, x), 1),
    (nt.Limit(x * sp.log(x), 0, 1, x), 0),
    (nt.Slope(sp.loggamma(x), 3, x), special.psi(3)),
    (nt.Slope(x**3, 0, x), 0),
    (sp.polygamma(1, nt.Held(R(3, 2))), special.polygamma(1, 1.5)),
    (held(sp.ceiling, sp.pi) + sp.Max(1, sp.E, evaluate=False), 4 + math.e),
    (held(sp.sin, 1) + held(sp.gamma, R(1, 2)), math.sin(1) + math.gamma(0.5)),
]


@pytest.mark.parametrize(("term", "expected"), VALUES)
def test_a_value_is_right_within_its_small_error_bound(term, expected):
    result = value(term)
    assert result.error < 1e-3
    assert result.rough == pytest.approx(expected, abs=1e-8)
    assert abs(result.rough - expected) <= 4 * result.error + 1e-14


def test_the_simplex_of_three_classes():
    assert value(Volume(1), 3).rough == pytest.approx(1 / 2)
    assert value(Expect(t1, normalised(t1 * t2**2 / sp.sqrt(t3))), 3).rough == pytest.approx(2 / 5.5)


@pytest.mark.parametrize(("loss", "expected"), [("brier", 9 / 8), ("log", math.log(4)), ("linear", 3 / 4)])
def test_the_losses(loss, expected):
    assert value(L1(SKEW, 1), loss=loss).rough == pytest.approx(expected)


@pytest.mark.parametrize(
    "term",
    [
        1 / nt.Held(0),
        sp.sqrt(nt.Held(-1)),
        L1([1, 1], 1),
        L1([1, 0, 0], 1),
        L1(HALF, 3),
        L1([1, 0], 2) - L1([0, 1], 1),
        Expect(t1, Density(2)),
        Expect(t1, Density(4 * t1 - 1)),
        Expect(t1, nt.Atoms(2, HALF, -1, SKEW)),
    ],
)
def test_undefined_terms(term):
    with pytest.raises(Undefined):
        value(term)


@pytest.mark.parametrize(
    "term",
    [
        nt.Held(10) ** nt.Held(10) ** 10,
        held(sp.factorial, 10**12),
        nt.Summed(n, 1, 10**9, n),
        nt.Summed(1 / n, 1, oo, n),
        nt.ENT(nt.Frequencies(10**9, HALF)),
        Volume(1 / t1),
        Volume(sp.exp(-(10**12) * (t1 - R(1, 3)) ** 2)),
        held(sp.zeta, 3),
        nt.Limit(sp.Abs(x) / x, 0, 0, x),
        held(sp.tan, sp.pi / 2),
        nt.Limit(sp.sin(x), oo, 1, x),
        nt.Limit((-1) ** n, oo, 1, n),
        nt.Limit(sp.log(x) ** 2 / x ** R(1, 1000), oo, 1, x),
        nt.Slope(sp.Abs(x), 0, x),
    ],
)
def test_terms_that_numbers_cannot_settle(term):
    with pytest.raises(Unknown):
        value(term)


def gibbs(region):
    return normalised(sp.exp(-RISK / lam), region)


def free_energy(region):
    weight = sp.exp(-RISK / lam)
    cost = Expect(RISK + lam * sp.log(weight / Volume(weight, region)), gibbs(region))
    return cost, -lam * sp.log(Volume(weight, region))


def on_average(term):
    return Expect(term, nt.Frequencies(N, truth), f)


g, learner = Function("g", theta), Function("A", f, returns=Measure)
MEAN = Expect(theta, Q)
DIRICHLET = normalised(nt.ProductOverClasses(nt.at_k(theta) ** (nt.at_k(alpha) - 1)))
MINIMISES = for_all(Q, Compare(Expect(RISK, best), "<=", Expect(RISK, Q)))
TRUE = [
    ([], Compare(a**2 + b**2, ">=", 2 * a * b), "any"),
    ([], Compare(sp.exp(a + b), "==", nt.Held(sp.exp(a)) * sp.exp(b)), "any"),
    ([], Compare((1 - 1 / (1 + sp.exp(a))), "<", 1), "any"),
    ([], Compare(0.1 * a + 0.2 * nt.Held(a), "==", 0.3 * a), "any"),
    ([], Compare(nt.Limit(lam * sp.log(x), oo, 1, x), "==", oo), "any"),
    ([], Compare(sp.polygamma(0, lam + 1), "==", sp.polygamma(0, lam) + 1 / lam), "any"),
    ([Compare(a, "==", 17 * b + 3), Compare(b, ">", 100)], Compare(a, ">", 1703), "any"),
    ([compare(f, "==", MEAN)], Compare(Coordinate(f, 1), "==", Expect(t1, Q)), "any"),
    ([], compare(on_average(f), "==", truth), "any"),
    ([], Compare(L1(MEAN, Y), "<=", Expect(L1(theta, Y), Q)), "log"),
    ([], Compare(OverLabels(L1(f, Y), f), "<=", RISK), "brier"),
    ([], compare(Expect(theta, DIRICHLET), "==", alpha / nt.OverClasses(nt.at_k(alpha))), "any"),
    ([], Compare(on_average(free_energy(SIMPLEX)[0]), "==", on_average(free_energy(SIMPLEX)[1])), "log"),
    ([], Compare(on_average(free_energy(G)[0]), "==", on_average(free_energy(G)[1])), "any"),
    ([], Compare(Volume(1, G), "==", nt.Size(G)), "any"),
    ([], surely(SIMPLEX, FiniteLoss(theta, Y)), "log"),
    ([], Integrable(L1(theta, Y), SIMPLEX), "log"),
    ([], Compare(on_average(Expect(1, nt.Call(learner, f))), "==", 1), "any"),
    ([surely(Q, Compare(nt.Call(g, theta), ">", 0))], Compare(Expect(nt.Call(g, theta), Q), ">", 0), "any"),
    ([], exists(k, Compare(nt.at_k(f), ">=", 1 / K)), "any"),
]
FALSE = [
    ([], Compare(a**2 + b**2, ">=", (2 + R(1, 10**20)) * a * b), "any"),
    ([], Compare(sp.exp(a), ">=", 1 + a + R(1, 10**40)), "any"),
    ([], Compare(K, "<", 4), "any"),
    ([Compare(a, "==", 17 * sp.log(lam))], Compare(a, ">=", 0), "any"),
    ([], Compare(L1(MEAN, Y), "<=", Expect(L1(theta, Y), Q)), "any"),
    ([], Compare(OverLabels(L1(f, Y), f), "<=", RISK), LINEAR),
    ([], Compare(L1(theta, Y) + 1, ">", L1(theta, Y)), "log"),
    ([], Compare(on_average(free_energy(G)[0]), "==", free_energy(G)[1]), "brier"),
    ([], Compare(nt.ENT(FiniteMeasure("P")), ">", 0), "any"),
    ([], surely(Q, FiniteLoss(theta, Y)), "log"),
    ([], Integrable(L1(theta, Y), Q), "log"),
    ([], Within(other, dirac(f)), "any"),
    ([], for_all([a, b], Compare(a, "<", b), Compare(a**2, "<", b**2)), "any"),
    ([surely(Q, Compare(t1, ">", 0))], Compare(Expect(t1, Q), ">", R(1, 2)), "any"),
]


@pytest.mark.parametrize(("premises", "conclusion", "loss"), TRUE)
def test_a_true_statement_is_met_and_never_fails(premises, conclusion, loss):
    result = trial(premises, conclusion, loss, None)
    assert result.failure is None
    assert result.agreed >= 3


@pytest.mark.parametrize(("premises", "conclusion", "loss"), FALSE)
def test_a_false_statement_is_refuted(premises, conclusion, loss):
    assert trial(premises, conclusion, loss, None).refutes


def test_a_wrong_integral_fails_but_is_not_refuted():
    wrong = Compare(on_average(free_energy(SIMPLEX)[0]), "==", free_energy(SIMPLEX)[1])
    result = trial([], wrong, "brier", None)
    assert result.failure
    assert not result.refutes


@pytest.mark.parametrize(
    "true",
    [
        Compare(nt.Limit(x / (x + 10**60), oo, 1, x), "==", 1),
        Compare(nt.Summed(2**-n + nt.Positive(n - 500) / n**2, 1, oo, n), ">", R(1001, 1000)),
        Compare(Volume(1 + 10**9 * sp.exp(-(10**12) * (t1 - R(1, 3)) ** 2)), ">", 2),
        Compare(nt.Slope(sp.sin(10**60 * x) / 10**60, 0, x), "==", 1),
    ],
)
def test_a_true_statement_that_misleads_an_estimate_is_not_refuted(true):
    assert not trial([], true, "any", 2).refutes


def test_witnesses_are_readable():
    close = trial([], Compare(a, ">=", a + R(1, 10**20)), "any", 2, hints=[{a: 1}])
    assert close.failure.endswith("1 and 100000000000000000001/100000000000000000000")
    assert trial([], Compare(a**2, ">", 0), "any", 2).failure == "at a = 0, the two sides are 0 and 0"
    undefined = trial([], Compare(1 / a**2, ">", 0), "any", 2)
    assert (undefined.failure, undefined.refutes) == ("at a = 0, a term is undefined", False)
    assert trial([], Compare(t1, "<", 1), "any", 2).failure == "at θ = (1, 0), the two sides are 1 and 1"


def test_a_sampled_premise_raises_no_alarm():
    almost_always = for_all(x, Compare((x - a - R(1, 997)) ** 2, ">", 0))
    false = Compare(0, "==", 1)
    assert trial([almost_always], false, "any", 2).failure is None
    assert trial([], implies(almost_always, false), "any", 2).failure is None
    assert trial([Compare((1 - 1 / (1 + sp.exp(a))), ">=", 1)], false, "any", 2).failure is None


def test_a_hint_meets_a_sampled_premise():
    hints = [{best: dirac(f)}]
    right = trial([MINIMISES], compare(Expect(theta, best), "==", f), "brier", None, hints=hints)
    assert right.failure is None
    assert right.agreed > 5
    wrong = trial([MINIMISES], Compare(nt.total_variance(best), ">", 0), "brier", None, hints=hints)
    assert wrong.failure
    assert not wrong.refutes


def test_a_hint_that_does_not_meet_its_premise_refutes_nothing():
    premises = [MINIMISES, Compare(Coordinate(f, 1), "==", R(2, 3))]
    hints = [{f: Listed(R(2, 3), R(1, 3)), best: dirac(f)}]
    assert not trial(premises, Compare(0, "==", 1), LINEAR, 2, hints=hints).refutes


def test_a_hint_for_a_function_and_a_hint_of_the_wrong_kind():
    claim = compare(on_average(Expect(theta, nt.Call(learner, f))), "==", truth)
    assert trial([claim], claim, "any", 2, hints=[{learner: dirac(f)}]).agreed > 10
    assert trial([], Compare(lam, ">", 0), "any", 2, hints=[{lam: a}]).failure is None


def test_there_is_uses_the_choice_and_is_never_false_for_want_of_one(monkeypatch):
    claim = exists(x, Compare(7 * x, "==", a + R(1, 13)))
    without = trial([], claim, "any", 2)
    assert (without.agreed, without.failure) == (0, None)
    monkeypatch.setattr("leveltwo.proofs.numbers.trials.MAX_SAMPLES", 20)  # few enough for the budget
    chosen = trial([], claim, "any", 2, choices={x: (a + R(1, 13)) / 7})
    assert (chosen.agreed, chosen.failure) == (20, None)


@pytest.mark.parametrize("name", ["tan", "sinh", "cosh", "tanh", "atan", "erf", "factorial"])
def test_a_function_that_the_kernel_has_no_rule_for_still_has_values(name):
    value = Evaluator(2, "any").number(getattr(sp, name)(sp.Rational(3, 10)), {})
    assert value.rough == pytest.approx(float(getattr(mpmath, name)("0.3")), rel=1e-14)
