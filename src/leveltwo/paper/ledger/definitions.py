"""The paper's notation, and the definitions that its theorems share. A1 and A2 are stated here, once."""

from collections.abc import Callable

import sympy as sp

from leveltwo.proofs.language.formulas import (
    And,
    Called,
    FiniteLoss,
    Integrable,
    Within,
    compare,
    exists,
    for_all,
    surely,
)
from leveltwo.proofs.language.substitution import put
from leveltwo.proofs.language.terms import (
    ENT,
    L1,
    Expect,
    Frequencies,
    Function,
    Listed,
    Named,
    OverLabels,
    Point,
    Positive,
    Weighted,
    f,
    spread,
    summed,
    theta,
    total_variance,
)
from leveltwo.proofs.language.variables import (
    Expr,
    FiniteMeasure,
    Label,
    Measure,
    N,
    Q,
    Y,
    label,
    positive,
    unused,
)


def _comparison(sign: str) -> Callable[[Expr, Expr], Expr]:
    return lambda lhs, rhs: compare(lhs, sign, rhs)


eq, le, lt, ge, gt = map(_comparison, ("==", "<=", "<", ">=", ">"))

BRIER, LOG, BOTH, GENERAL = ("brier",), ("log",), ("brier", "log"), ("any", "log")  # for `losses`
half = sp.S.Half
truth, best = Point(r"\theta^*"), Point(r"\hat{\theta}")
j = Label("j")
lam, epsilon, delta = map(positive, (r"\lambda", r"\varepsilon", r"\delta"))
C, M = map(positive, "CM")
P = Measure("P")  # a rival to Q
finite_P, finite_Q = FiniteMeasure("P"), FiniteMeasure("Q")
finite_set = FiniteMeasure(r"\mathcal{S}")  # only the set that carries it matters

# A learner sees the data through its size and its class frequencies.
learner = Function(r"\hat{Q}", N, f, returns=Measure)
finite_learner = Function(r"\hat{Q}", N, f, returns=FiniteMeasure)
U = Function("U", Q)


def in_order(*terms: Expr) -> Expr:
    """A sum that prints as it is written."""
    return sp.Add(*terms, evaluate=False)


def coin(heads: Expr) -> Expr:
    return Listed(heads, 1 - heads)


def mean(q: Expr) -> Expr:
    return Expect(theta, q)


def l1_norm(vector: Expr) -> Expr:
    return Named(r"\left\|%s\right\|_1", summed(sp.Abs, vector), vector)


def is_dirac(q: Expr) -> Expr:
    return Called(r"%s \text{ is Dirac}", eq(total_variance(q), 0), q)


def average(body: Expr) -> Expr:
    """The mean over the examples, which is the mean over a label drawn from their frequencies."""
    return OverLabels(body, f, label)


def for_each_example(formula: Callable[[Expr, Expr], Expr], term: Expr) -> Expr:
    y = unused(label, term.free_symbols)
    return for_all(y, gt(f[y], 0), formula(term, y))


def data_loss(point: Expr) -> Expr:
    y = unused(label, point.free_symbols)
    return Named("D(%s)", OverLabels(L1(point, y), f, y), point)


def finite_on_data(point: Expr) -> Expr:
    return Called(r"D(%s) < \infty", for_each_example(FiniteLoss, point), point)


def expected_loss(q: Expr, y: Expr) -> Expr:
    return Named("L_E(%s, %s)", Expect(L1(theta, y), q), q, y)


def finite_under(q: Expr, y: Expr) -> Expr:
    finite = And(surely(q, FiniteLoss(theta, y)), Integrable(L1(theta, y), q))
    return Called(r"L_E(%s, %s) < \infty", finite, q, y)


def jensen_gap(q: Expr, y: Expr) -> Expr:
    return expected_loss(q, y) - L1(mean(q), y)


def level2(q: Expr, y: Expr, weight: Expr) -> Expr:
    return Named("L_2(%s, %s)", expected_loss(q, y) - weight * ENT(q), q, y)


def empirical_risk(q: Expr, weight: Expr = 0) -> Expr:
    y = unused(label, q.free_symbols)
    return Named(r"R^{(2)}_{\mathrm{emp}}(%s)", OverLabels(level2(q, y, weight), f, y), q)


def risk(q: Expr) -> Expr:
    y = unused(Y, q.free_symbols)
    return Named("R^{(2)}(%s)", OverLabels(level2(q, y, lam), truth, y), q)


def admissible(q: Expr) -> Expr:
    return Called(r"R^{(2)}_{\mathrm{emp}}(%s) < \infty", for_each_example(finite_under, q), q)


def minimises(q: Expr, rival: Expr, weight: Expr = 0) -> Expr:
    """Among all distributions of the rival's kind whose risk is finite."""
    least = for_all(rival, admissible(rival), le(empirical_risk(q, weight), empirical_risk(rival, weight)))
    return Called(r"%s \text{ minimises } R^{(2)}_{\mathrm{emp}}", And(admissible(q), least), q)


def on_the_set(q: Expr) -> Expr:
    return Called(r"%s \text{ lives on } \mathcal{S}", surely(q, Within(theta, finite_set)), q)


def finite_on(region: Expr) -> Expr:
    return surely(region, for_all(Y, FiniteLoss(theta, Y)))


def over_data(body: Expr, size: Expr = N, source: Expr = truth) -> Expr:
    """The expectation over the frequencies f of a data set."""
    return Expect(body, Frequencies(size, source), f)


def expected_uncertainty(
    q: Expr, measure: Callable[[Expr], Expr], size: Expr = N, source: Expr = truth
) -> Expr:
    return over_data(measure(put(q, {N: size})), size, source)


def uncertainty(q: Expr) -> Expr:
    return U(q)


def a1(q: Expr, measure: Callable[[Expr], Expr] = uncertainty, source: Expr = truth) -> Expr:
    """For a prediction ``q`` in terms of N and f: expected uncertainty never rises, and falls somewhere."""
    first, now, later = (expected_uncertainty(q, measure, size, source) for size in (1, N, N + 1))
    formula = And(for_all(N, le(later, now)), exists(N, lt(now, first)))
    return Called(r"\mathrm{A1}\bigl[%s,\, %s\bigr]", formula, q, source)


def vanishes(term: Expr, tolerance: Expr = delta, start: Expr = M) -> Expr:
    """Of a sequence in N that is never negative."""
    formula = for_all(tolerance, exists(start, for_all(N, ge(N, start), le(term, tolerance))))
    return Called(r"%s \to 0", formula, term)


def chance_of_missing(q: Expr, distance: Expr, source: Expr = truth) -> Expr:
    return over_data(Positive(spread(q, source) - distance), N, source)


def a2(q: Expr, source: Expr = truth) -> Expr:
    """It tends in probability to the Dirac measure at the truth.

    The spread around the truth is the squared Wasserstein distance to that measure, which on the simplex
    gives the same limits as convergence in distribution.
    """
    formula = for_all(epsilon, vanishes(chance_of_missing(q, epsilon, source)))
    return Called(r"\mathrm{A2}\bigl[%s,\, %s\bigr]", formula, q, source)


def label_entropy(point: Expr) -> Expr:
    return Named("H(%s)", -summed(lambda x: Weighted(x, sp.log(x)), point), point)


def information(q: Expr) -> Expr:
    return Named("I(%s)", label_entropy(mean(q)) - Expect(label_entropy(theta), q), q)
