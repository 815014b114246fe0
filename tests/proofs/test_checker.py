"""Statements as a reader writes them: false ones are never proved, and plain true ones are."""

import pytest
import sympy as sp
from sympy import Derivative, Eq, Ge, Gt, Integral, Le, Limit, Lt, Rational, Sum, exp, log, oo, sqrt

from leveltwo.proofs import L1, Derivation, Expect, Q, Step, check, label, theta, total_variance
from leveltwo.proofs.kernel import checker
from leveltwo.proofs.language.settings import LOSSES
from leveltwo.proofs.language.terms import (
    ENT,
    Atoms,
    Coordinate,
    Frequencies,
    Held,
    Listed,
    Named,
    OverClasses,
    OverLabels,
    Point,
    Positive,
    Same,
    Vertex,
    Weighted,
    at_k,
    f,
)
from leveltwo.proofs.language.variables import K, N, Undecided, Y, k

a, b, c = sp.symbols("a b c", real=True)
x, p = sp.symbols("x p", positive=True)
u, z = sp.Symbol("u", nonnegative=True), sp.Symbol("z")
m, j = sp.Symbol("m", integer=True, positive=True), sp.Symbol("j", integer=True)
half = Rational(1, 2)
BRIER, LOG = {"losses": ("brier",)}, {"losses": ("log",)}
gap = Expect(L1(theta, label), Q) - L1(Expect(theta, Q), label)
tangent, identity = Step("Tangent", log(x), Le, x - 1), Step("Identity", (a + 1) ** 2, Eq, a**2 + 2 * a + 1)
half_b = Step("An integral", Integral(a * b, (a, 0, 1)), Eq, b / 2)
mean_loss, zero = Expect(L1(theta, label), Q), sp.Symbol("o", zero=True)
look_alike = sp.Symbol("theta")
cubic, tiny = a**3 + a - 7, Rational(1, 3 * 10**90)
two_atoms = Atoms(1 - p, theta, p, Point("b"))

TRUE = [
    Step("Bits", log(x, 2, evaluate=False) * log(2), Eq, log(x)),
    Step("Squares", a**2 + b**2, Ge, 2 * a * b),
    Step("Three squares", a**2 + b**2 + c**2, Ge, a * b + b * c + c * a),
    Step("A parabola", a * (1 - a), Le, Rational(1, 4)),
    Step("A reciprocal", x + 1 / x, Ge, 2),
    Step("Two means", sqrt(x * p), Le, (x + p) / 2),
    Step("A triangle", abs(a + b), Le, abs(a) + abs(b)),
    Step("Whole numbers", m**2, Ge, m),
    Step("Constants", sqrt(2) + sqrt(3), Lt, sqrt(10)),
    Step("Any complex number", (z + 1) ** 2, Eq, z**2 + 2 * z + 1),
    Step("A quotient that is defined", (x**2 - p**2) / (x + p), Eq, x - p),
    Step("A quotient under a hypothesis", (a**2 - b**2) / (a - b), Eq, a + b, given=[a > b]),
    tangent,
    Step("The exponential", exp(a), Ge, 1 + a),
    Step("Entropy", x * log(x), Ge, x - 1),
    Step("A sigmoid", 1 / (1 + exp(-a)), Lt, 1),
    Step("Gamma", sp.gamma(x + 1), Eq, x * sp.gamma(x)),
    Step("Gamma backwards", sp.gamma(x), Eq, (x - 1) * sp.gamma(x - 1), given=[x > 1]),
    Step(
        "Digamma backwards", sp.digamma(x - 2), Eq, sp.digamma(x) - 1 / (x - 1) - 1 / (x - 2), given=[x > 2]
    ),
    Step("Slack", log(x * p), Le, x + p - 2, by=tangent.slack() + tangent.slack({x: p})),
    half_b,
    Step("Half", Integral(a, (a, 0, 1)), Eq, half),
    Step("Backwards", Integral((a - p) ** 2, (a, 1, 0)), Eq, p - p**2 - Rational(1, 3)),
    Step("A beta integral", Integral(a**3 * (1 - a) ** 2, (a, 0, 1)), Eq, Rational(1, 60)),
    Step("A mean loss", Integral(L1([a, 1 - a], 1), (a, 0, 1)), Eq, Rational(2, 3), **BRIER),
    Step("A sum", Sum(j, (j, 1, m)), Eq, m * (m + 1) / 2),
    Step("Nicomachus", Sum(j**3, (j, 1, m)), Eq, Sum(j, (j, 1, m)) ** 2),
    Step("A long sum", Sum(j**2, (j, 1, 1000)), Eq, sum(n * n for n in range(1001))),
    Step("A sum around 0", Sum(a * j + p, (j, -m, m)), Eq, p * (2 * m + 1)),
    Step("A short sum", Sum(j * a, (j, 1, 3)), Eq, 6 * a),
    Step("A limit with a parameter", Limit(x / (x + p), x, 0), Eq, 0),
    Step("L'Hôpital", Limit(sp.sin(x) / x, x, 0), Eq, 1),
    Step("Euler's number", Limit((1 + 1 / x) ** x, x, oo), Eq, sp.E),
    Step("An infinite limit", Limit(p / x, x, 0), Eq, oo),
    Step("A derivative", Derivative(x / (x + p), x), Gt, 0),
    Step("Softplus", log(1 + exp(a)), Gt, a),
    Step("A spare lemma", a**2, Ge, 0, by=Step("Whole", m**2, Ge, m).slack({m: a})),
    Step("A mixed point", L1((theta + f) / 2, 1), Ge, 0, **LOG),
    Step("The largest variance", total_variance(Q), Le, 1),
    Step("A complement", L1([0.7, 1 - 0.7], 1), Eq, 0.18, **BRIER),
    Step("Jensen for the log-loss", gap, Ge, 0, **LOG),
    Step("Small constants", exp(-5) * x, Lt, x / 100),
    Step("Variance", total_variance(Q), Ge, 0),
    Step("The Brier loss", L1(theta, label), Ge, 0, **BRIER),
    Step("Its largest value", L1(theta, label), Le, 2, **BRIER),
    Step("The log-loss", Expect(L1(theta, label), Q), Ge, 0, **LOG),
    Step("Linearity", Expect(2 * L1(theta, label) + 1, Q), Eq, 2 * Expect(L1(theta, label), Q) + 1),
    Step("Mean squares", Expect(theta**2, Q), Ge, Expect(theta, Q) ** 2),
    Step("The gap", gap, Eq, total_variance(Q), **BRIER),
    Step("The gap for few classes", gap, Eq, total_variance(Q), classes=(2, 3), **BRIER),
    Step("Its sign", gap, Ge, 0, **BRIER),
    Step("Its certificate", gap, Ge, 0, by=total_variance(Q), **BRIER),
    Step("Decimals", L1([0.7, 0.3], 1), Eq, 0.18, **BRIER),
    Step("Thirds", L1([Rational(1, 3)] * 3, 1), Eq, Rational(2, 3), **BRIER),
    Step("Thirds as floats", L1([1 / 3] * 3, 1), Eq, 2 / 3, **BRIER),
    Step("A coin", L1([p, 1 - p], 1), Eq, 2 * (1 - p) ** 2, given=[p <= 1], **BRIER),
    Step("A slope of the loss", Derivative(L1([p, 1 - p], 1), p), Eq, -1 / p, given=[p < 1], **LOG),
    Step("The spherical score", L1([Rational(3, 7), Rational(4, 7)], 1), Eq, 0.4, losses=("spherical",)),
    Step("A third class", OverClasses(Same(k, 3)), Eq, 1, given=[K >= 3]),
    Step("A weighted limit", Limit(Weighted(x, log(x)), x, 0), Eq, 0),
    Step("An i of one's own", Expect(m * theta, Q), Eq, m * Expect(theta, Q)),
]

BEYOND_THE_RULES = [
    Step("Both sides", Limit(sp.sin(a) / a, a, 0, "+-"), Eq, 1),
    Step("A namesake of log", sp.Function("log", negative=True)(x), Lt, 0),
    Step("A fine exponent", exp(-0.693 * x) + exp(-x), Le, 2),
    Step("A quartic", a**4 + 1, Gt, a),
    Step("Pythagoras", sp.sin(a) ** 2 + sp.cos(a) ** 2, Eq, 1),
    Step("An improper integral", Integral(exp(-p * x), (x, 0, oo)), Eq, 1 / p),
    Step("A singular end", Integral(-log(x), (x, 0, 1)), Eq, 1),
    Step("A sum that may run backwards", Sum(j, (j, 5, m)), Le, m**2),
    Step("A series", Sum(2**-j, (j, 1, oo)), Eq, 1),
    Step("An integral either way", Integral(1 / x, (x, 1, p)), Eq, log(p)),
    Step("Compound interest", Limit((1 + p / x) ** x, x, oo), Eq, exp(p)),
    Step("A factorial", sp.factorial(m), Eq, m * sp.factorial(m - 1)),
    Step("A whole power", a ** (m + 1), Eq, a * a**m),
    Step("Its derivative", Derivative(a**m, a), Eq, m * a ** (m - 1)),
    Step("A short geometric sum", Sum(a**z, (z, 1, 2)), Eq, a + a**2),
    Step("A double angle", sp.cos(2 * a), Eq, 1 - 2 * sp.sin(a) ** 2),
    Step("Gauss", Integral(exp(-(a**2)), (a, -oo, oo)), Eq, sqrt(sp.pi)),
]

FALSE = [
    Step("A pole under a power", Limit(sp.polygamma(1, x) ** (1 / x), x, 0), Eq, 0),
    Step("A base", log(10**7 - x, sp.E, evaluate=False), Lt, 10**7 - x),
    Step("A base of 1", log(x, p, evaluate=False) * log(p), Eq, log(x)),
    Step(
        "A base in a certificate", a**2, Gt, 0, by=a**2 * log(-2 - a**2, sp.E, evaluate=False) / log(2 + a**2)
    ),
    Step("A summand of 0/0", Sum(sp.sin(sp.pi * a) / a, (a, 0, 3)), Eq, 0),
    Step("Another", Sum(sp.floor(a) / a, (a, 0, 3)), Eq, 4),
    Step("Zero times no number", Sum(sp.sin(sp.pi * a) * log(-1 - a**2), (a, 0, 3)), Eq, 0),
    Step("A pole beside a float", sp.Mul(1.0, a, 1 / a, evaluate=False), Eq, 1),
    Step("A pole in a derivative", Derivative(sp.Mul(a, 1 / a, evaluate=False), a), Eq, 0),
    Step("A root in an integral", Integral(sp.Pow(sqrt(a), 2, evaluate=False), (a, -1, 0)), Eq, -half),
    Step("A pole in a maximum", Sum(sp.Max(sp.floor(a) / a, 5), (a, 0, 1)), Eq, 10),
    Step("Gamma at a pole", sp.gamma(x), Eq, (x - 1) * sp.gamma(x - 1)),
    Step("A root", sqrt(a**2), Eq, a),
    Step("The logarithm touches its tangent", log(x), Lt, x - 1),
    Step("So does the exponential", exp(a), Gt, 1 + a),
    Step("A whole number is its ceiling", sp.ceiling(a), Gt, a),
    Step("A fraction is under its ceiling", sp.ceiling(a), Le, a),
    Step("And its floor", sp.floor(a), Lt, a),
    Step("False only far out", a, Le, 10**9),
    Step("False on a thin set", (a - sp.pi) ** 2, Gt, 0, by=(a - sp.pi) ** 2),
    Step("A certificate of any sign", a, Ge, b, by=a - b),
    Step("A false lemma", a, Ge, a + 1, by=Step("False", a, Ge, a + 1).slack()),
    Step("A lemma outside its domain", log(a), Le, a - 1, by=tangent.slack({x: a})),
    Step("A captured variable", Integral(a**2, (a, 0, 1)), Eq, a / 2, by=half_b.slack({b: a})),
    Step("0/0", 1, Eq, 0, by=identity.slack() / identity.slack()),
    Step("A float", a**2 + b**2, Ge, (2 + Rational(1, 10**20)) * a * b, by=1.0 * (a - b) ** 2),
    Step("A rounded number", 1.0000000000000002, Eq, 1),
    Step("A generic limit", Limit(x / (x + u), x, 0), Eq, 0),
    Step("A limit that depends on a sign", Limit(u / x, x, 0), Eq, oo),
    Step("A pole", Integral((a - p) ** -2, (a, 0, 1)), Eq, 1 / (p * (p - 1))),
    Step("A polynomial to infinity", Integral(a, (a, -oo, oo)), Eq, 0),
    Step("A polynomial over 0", Integral(a / b, (a, 0, 1)) * b, Eq, half),
    Step("A sum for an integral", Sum(j, (j, 0, m)), Eq, m**2 / 2),
    Step("A sum to a fraction", Sum(j, (j, 1, p)), Eq, p * (p + 1) / 2),
    Step("A divergent integral", Integral(p**b, (p, 0, 1)), Eq, 1 / (b + 1)),
    Step("A divergent series", Sum(a**m, (m, 1, oo)), Eq, a / (1 - a)),
    Step("A negative base", (-1) ** (2 ** abs(j - 1234)), Eq, 1),
    Step("An odd exponent", (-1) ** j, Eq, 1, given=[Eq(3 * j, 1234 * m + 1)]),
    Step("Rounding noise", sp.erf(sp.sin(1) ** 2 + sp.cos(1) ** 2 - 1) ** 2, Gt, 0),
    Step("A summand that is 0/0", Sum((a**j - 1234) / (a - 1234), (j, 1, 1)), Eq, 1),
    Step("A summand times 0", Sum(j * log(a), (j, 0, 0)), Eq, 0),
    Step("A complex derivative", Derivative(sp.atan(z), z) * (1 + z**2), Eq, 1),
    Step("A repeated factor", sp.Mul(mean_loss, mean_loss, evaluate=False), Eq, mean_loss, **BRIER),
    Step("A symbol that is 0", u, Le, 0, by=Step("Zero", zero, Le, 0).slack({zero: u})),
    Step("Finiteness itself", Expect(L1(theta, label) ** 2, Q), Lt, oo, losses=("any",)),
    Step("A tower", Sum(j**j**j, (j, 1, 10)), Lt, 0),
    Step("A kink", Derivative(abs(a), a) ** 2, Eq, 1),
    Step("A denominator", (a**2 - b**2) / (a - b), Eq, a + b),
    Step("Not real", log(-x) + 1, Gt, log(-x)),
    Step("Perhaps complex", z**2, Ge, 0),
    Step("Undefined", sp.S.Zero / 0, Eq, sp.S.Zero / 0),
    Step("No point", L1([2, -1], 1), Lt, 0, **LOG),
    Step("Perhaps no point", L1([p, 1 - p], 1), Eq, 2 * (1 - p) ** 2, **BRIER),
    Step("An infinite loss", L1([0, 1], 1) + 1, Gt, L1([0, 1], 1), **LOG),
    Step("Label 0", L1(theta, 0), Ge, 0, **BRIER),
    Step("Label 3 of perhaps 2", L1(theta, 3), Ge, 0, **BRIER),
    Step("Too many coordinates", L1([0.2, 0.3, 0.5], 1), Ge, 0, classes=(2,), **BRIER),
    Step("Weights", Expect(1, two_atoms) + total_variance(two_atoms), Ge, 1),
    Step("Equal atoms", ENT(Atoms(half, theta, half, theta)), Gt, 0),
    Step("An index out of range", OverClasses(Same(k, K + 1)), Eq, 1),
    Step("A label may be the first", Same(label, 1), Eq, 0),
    Step("The boundary", at_k(theta), Gt, 0, **LOG),
    Step("A reciprocal on the boundary", Expect(1 / at_k(theta), Q), Ge, 0),
    Step("A cancelled weight", OverLabels(at_k(theta).subs(k, Y) / at_k(f).subs(k, Y), f), Eq, 1),
    Step("A weight of 0", Weighted(u, 1 / u), Eq, 1),
    Step("Jensen for any loss", gap, Ge, 0),
    Step("Jensen for the spherical score", gap, Ge, 0, losses=("spherical",)),
    Step("Products of means", Expect(at_k(theta) ** 2, Q), Eq, Expect(at_k(theta), Q) ** 2),
    Step("Products of sums", OverClasses(at_k(theta) * at_k(f)), Eq, 1),
    Step("A source for each class", OverClasses(Expect(at_k(theta), Frequencies(100, Vertex(k)))), Le, 1),
    Step("A sum over no label", OverClasses(Coordinate(theta, sp.Min(N, 2)), N), Le, 1),
    Step("A negative weight", Weighted(-1, 1 / x), Eq, 0),
    Step("A weight that is barely negative", Weighted(cubic**2 - Rational(1, 10**12), 1 / x), Ge, 0),
    Step("A hidden reciprocal", Weighted(abs(cubic), abs(cubic) ** b), Eq, 1, given=[Eq(b, -1)]),
    Step("A weight in a limit", Limit(Weighted((a - 37) ** 2, (a - 37) ** -2) + exp(-x), x, oo), Eq, 1),
    Step("A long argument", sp.loggamma(1 + tiny), Lt, -sp.EulerGamma * tiny),
    Step("A slope at a lone point", Derivative(Held(sqrt(-(a**2))) ** 2, a), Eq, 0, given=[Eq(a, 0)]),
    Step("A slope at an end", Derivative(Held(sqrt(a)) ** 2, a), Eq, 1, given=[a >= 0]),
    Step("No class, unweighted", OverClasses(Weighted(Positive(1 - k), Same(k, j))), Eq, Positive(1 - j)),
    Step("A loss under a vertex", Expect(L1(theta, 1), Atoms(1, Listed(0, 1))), Ge, 0, **LOG),
]


def text(step):
    return step.text


@pytest.mark.parametrize("step", TRUE, ids=text)
def test_plain_truths_are_proved(step):
    assert check(step).status == "proved"
    assert "verdict-proved" in step._repr_markdown_()


@pytest.mark.parametrize("step", BEYOND_THE_RULES, ids=text)
def test_a_truth_beyond_the_rules_is_undecided(step):
    assert check(step).status == "undecided"


@pytest.mark.parametrize("step", FALSE, ids=text)
def test_false_or_undefined_steps_are_not_proved_even_by_the_algebra_alone(step):
    assert check(step).status in ("refuted", "undecided")
    assert "verdict-proved" not in step._repr_markdown_()
    with pytest.raises(Undecided):
        for setting in step.settings():
            checker.by_algebra(step, setting)


@pytest.mark.parametrize(
    "step",
    [
        Step("A symbol", Expect(look_alike**2, Q), Eq, Expect(look_alike, Q) ** 2),
        Step("A letter", Expect(sp.Symbol("θ") ** 2, Q), Eq, Expect(sp.Symbol("θ"), Q) ** 2),
        Step("A second x", abs(x) - sp.Symbol("x", negative=True), Gt, 0),
        Step("A constant", sp.Symbol("e", negative=True), Lt, sp.E),
        Step("A label", Named("a", b + 1) + a, Eq, b + 1 + a),
    ],
    ids=text,
)
def test_things_that_print_alike_must_be_alike(step):
    assert check(step).status == "undecided" and "rename" in check(step).detail


def test_a_label_cannot_hide_a_bare_symbol_and_can_be_unfolded():
    with pytest.raises(ValueError, match="would hide"):
        Named(r"\lim P", p)
    page = Step("A label", Named("w", a + 1), Gt, a)._repr_markdown_()
    assert r"w$ $\displaystyle {} = a$ $\displaystyle {} + 1$" in page


def test_a_wrong_limit_and_a_wrong_integral_are_refuted():
    assert check(Step("A limit", Limit(sp.sin(x) / x, x, 0), Eq, 2)).status == "refuted"
    wrong = Step("An integral", Integral(a**2, (a, 0, 1)), Eq, half)
    assert check(wrong).detail.startswith("the two sides are 0.333333 and 1/2")
    assert check(wrong).status == "refuted"


@pytest.mark.parametrize(("bound", "classes"), [(half, 3), (Rational(7, 10), 4), (Rational(78, 100), 5)])
def test_the_variance_is_largest_on_the_vertices(bound, classes):
    result = check(Step("", total_variance(Q), Le, bound))
    assert result.status == "refuted" and f"K = {classes}" in result.detail


def test_a_rounded_logarithm_is_not_taken_for_a_typed_decimal():
    assert check(Step("Rounded", L1([0.4, 0.6], 1), Eq, -log(0.4), **LOG)).status == "undecided"


def test_hypotheses_that_contradict_each_other_earn_no_badge():
    assert "no sample meets" in check(Step("Absurd", a, Eq, 5, given=[a > 1, a < 0])).detail
    down, up = Step("Down", a, Gt, 0, given=[a > 0]), Step("Up", 0, Gt, a, given=[a < 0])
    assert check(down).status == check(up).status == "proved"
    assert "no sample meets" in check(Derivation("Absurd", [down, up])).detail
    two_names = [Step("Positive", x, Gt, 0), Step("Negative", 0, Gt, sp.Symbol("x", negative=True))]
    assert "rename" in check(Derivation("Alike", two_names)).detail


def test_numbers_overrule_the_algebra(monkeypatch):
    monkeypatch.setattr(checker, "by_algebra", lambda step, setting: "by a fault")
    assert check(Step("Inside", a**2, Ge, a)).status == "refuted"
    assert check(Step("At a Dirac measure", total_variance(Q), Gt, 0)).status == "refuted"
    assert check(Step("On the boundary", at_k(theta), Gt, 0)).status == "refuted"


@pytest.mark.parametrize(
    ("step", "advice"),
    [
        (
            Step(
                "Hard", exp(a) + sp.sin(a) ** 4 * log(2 + a**2), Ge, 1 + a + (a - a**2) / exp(10 + a**2) - 1
            ),
            "`by`",
        ),
        (Step("Long", (a + b + c + x + p) ** 20 + 1, Gt, 0), "split the step"),
        (Step("Complex", z**2, Ge, 0), "real=True"),
        (Step("Rounded", (0.1 + 0.2) * x, Le, x), "fraction"),
        (Step("Cancelled", (1 - 0.99999) * x, Eq, 0.00001 * x), "fraction"),
        (Step("Left over", 0.1 * a + 0.2 * a - 0.3 * a, Eq, 0), "fraction"),
        (Step("A set", a**2, Le, 1, given=[sp.Contains(a, sp.Interval(0, 1))]), "no sample meets"),
        (Step("A pole", 1 / (a - sp.E) ** 2, Gt, 0), "defined only if"),
        (Step("Unknown", sp.besselj(0, a), Le, 1), "besselj"),
    ],
    ids=lambda item: getattr(item, "text", ""),
)
def test_undecided_says_what_would_help(step, advice):
    assert check(step).status == "undecided" and advice in check(step).detail


def test_a_chain_has_the_common_scope_of_its_links():
    loss = L1([half, half], 1)
    brier, log_loss = Step("Brier", half, Eq, loss, **BRIER), Step("Log", loss, Eq, log(2), **LOG)
    assert check(brier).status == check(log_loss).status == "proved"
    assert check(Derivation("Mixed", [brier, log_loss])).status == "undecided"
    narrowed = Derivation("Narrowed", [brier, Step("Any loss", loss, Le, loss + 1)])
    assert check(narrowed).status == "proved"
    assert "Brier loss; K = 2" in narrowed._repr_markdown_().rpartition("The chain holds for")[2]
    two, three = Step("Two", 2, Eq, K, classes=(2,)), Step("Three", K, Eq, 3, classes=(3,))
    assert check(Derivation("Mixed", [two, three])).status == "undecided"


@pytest.mark.parametrize(
    ("steps", "flaw"),
    [
        ([Step("Up", p, Le, 2 * p), Step("Elsewhere", 3 * p, Le, 4 * p)], "does not start where"),
        ([Step("Up", p, Le, 2 * p), Step("Down", 2 * p, Ge, p / 2)], "both ways"),
        ([], "no steps"),
    ],
)
def test_true_steps_that_make_no_chain_are_not_refuted(steps, flaw):
    result = check(Derivation(title="Invalid", steps=steps))
    assert result.status == "undecided" and flaw in result.detail


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: Step("", a**2, Ge, 0).slack({a**2: -1}), "only the variables"),
        (lambda: Step("", K, Ge, 2).slack({K: 1}), "only the variables"),
        (lambda: Step("", Derivative(L1(theta, 1), theta), Eq, 0), "one coordinate"),
        (lambda: Step("", Sum(1, (j, 1, Listed(1, 2))), Eq, 0), "vector for an end"),
        (lambda: L1(p, 1), "one entry for each class"),
        (lambda: Expect(theta, (Q + p) / 2), "mix the expectations"),
        (lambda: Step("", gap, Ge, 0, losses=("hinge",)), "hinge"),
        (lambda: Step("", gap, Ge, 0, losses="brier"), "give a tuple"),
        (lambda: Step("", gap, Ge, 0, classes=(1,)), "from 2"),
        (lambda: Step("", "a", Ge, 0), "SymPy expression"),
        (lambda: Step("", a, "<", 0), "relation"),
        (lambda: Step("", a, Ge, 0, given=[a]), "comparison"),
        (lambda: Step("", a**2, Eq, 5, given=[a == 2]), "write Eq or Ne"),
        (lambda: Step("", a, Eq, 5, given=[p < 0]), "that can hold"),
        (lambda: tangent.slack(x), "dictionary"),
        (lambda: Expect([1, 2], Q), "SymPy expression"),
        (lambda: Derivation("", [a]), "Step objects"),
        (lambda: Step("", sp.Lambda(a, a), Ge, 0), "SymPy expression"),
        (lambda: check(a), "Step or a Derivation"),
    ],
)
def test_bad_input_names_its_cause(make, cause):
    with pytest.raises(ValueError, match=cause):
        make()


def test_a_high_power_of_a_sum_is_answered():
    assert check(Step("Nine sums", Expect(L1(theta, label) ** 9, Q), Ge, 0, **BRIER)).status != "refuted"


def test_a_loss_without_a_formula_is_not_taken_for_another(monkeypatch):
    monkeypatch.setitem(LOSSES, "hinge", "hinge loss")
    with pytest.raises(ValueError, match="hinge"):
        Step("", gap, Eq, 0, losses=("hinge",))
