"""Random statements, and oracles that judge them without the checker's algebra or numerics.

``draw(family, number)`` gives the same statement every time. An oracle answers True, False (the statement
is false or undefined somewhere), or None if it cannot tell.
"""

import operator
import random
from fractions import Fraction
from functools import reduce
from itertools import pairwise, product

import mpmath
import sympy as sp
import z3
from sympy import Abs, Eq, Ge, Gt, Le, Lt, Max, Min, Ne, Rational, S, cos, exp, gamma, log, oo, sin, sqrt

from leveltwo.proofs import L1, Derivation, Expect, Q, Step, label, theta, total_variance
from leveltwo.proofs.language import formulas
from leveltwo.proofs.language import terms as nt
from leveltwo.proofs.language.terms import (
    Atoms,
    Coordinate,
    Listed,
    OverClasses,
    OverLabels,
    Point,
    Same,
    Weighted,
    at_k,
    f,
)
from leveltwo.proofs.language.variables import K, Label, Measure, Y, k
from leveltwo.proofs.steps import line

x, y, z = sp.symbols("x y z", real=True)
p, q = sp.symbols("p q", positive=True)
u = sp.Symbol("u", nonnegative=True)
m = sp.Symbol("m", negative=True)
w = sp.Symbol("w", real=True, nonzero=True)
i = sp.Symbol("i", integer=True)
j = sp.Symbol("j", integer=True, nonnegative=True)
n = sp.Symbol("n", integer=True, positive=True)
t, r = sp.Symbol("t", real=True), sp.Symbol("r", integer=True)  # bound by limits, integrals and sums
REALS = [x, x, y, y, p, p, q, u, m, w]
SYMBOLS = [*REALS, i, j, n]
HALF = S.Half
NUMBERS = [S(1), S(1), S(2), S(3), S(-1), S(-2), HALF, -HALF, Rational(3, 4)]
FLIPPED = {Eq: Eq, Ge: Le, Le: Ge, Gt: Lt, Lt: Gt}
COMPARISONS = {
    "==": operator.eq,
    "!=": operator.ne,
    "<=": operator.le,
    "<": operator.lt,
    ">=": operator.ge,
    ">": operator.gt,
}


# Generators. Each starts from a fact (lhs, relation, rhs, given), and may then spoil it a little.


def chance(rng, probability):
    return rng.random() < probability


def assume(lhs, relation, rhs=0):
    return relation(lhs, rhs, evaluate=False)


def polynomial(rng, symbols):
    a, b, c = rng.choice(symbols), rng.choice(symbols), rng.choice(NUMBERS)
    return rng.choice([a, a, a, a + c, c * a, a - b + c, a + c * b, a * b, a * b + c, a**2 + c])


def algebraic(rng, symbols):
    a, b = polynomial(rng, symbols), rng.choice(symbols)
    if chance(rng, 0.7):
        return a
    return rng.choice([Abs(a), Max(a, b), Min(a, 1), a / b, a / (b**2 + 1), sqrt(a), sqrt(Abs(a))])


def spoiled(rng, fact, probability=0.45, smallest=30):
    """The fact as it is, or with one small change that may or may not leave it true."""
    lhs, relation, rhs, given = fact
    given = list(given)
    if chance(rng, probability):
        tiny = rng.choice([1, -1]) * Rational(1, 10 ** rng.choice([1, 3, 6, smallest]))
        symbol = rng.choice(by_name(s for s in (lhs + rhs).free_symbols if type(s) is sp.Symbol) or [S.One])
        match rng.choice(
            ["shift", "scale", "strict", "strict", "relation", "pole", *["given"] * 3 * len(given)]
        ):
            case "shift":
                rhs += tiny
            case "scale":
                rhs *= 1 + tiny
            case "strict":
                relation = {Ge: Gt, Le: Lt, Gt: Ge, Lt: Le, Eq: rng.choice([Ge, Gt])}[relation]
            case "relation":
                relation = rng.choice(list(FLIPPED))
            case "pole":
                root = rng.choice(NUMBERS)
                lhs *= (symbol**2 - root**2) / ((symbol - root) * (symbol + root))
            case "given":
                old = given.pop(rng.randrange(len(given)))
                if chance(rng, 0.5):
                    weaker = {">": Ge, "<": Le, "==": Ge}.get(old.rel_op)
                    given.append(assume(old.lhs, weaker or type(old), old.rhs + (0 if weaker else tiny)))
    return (rhs, FLIPPED[relation], lhs, given) if chance(rng, 0.3) else (lhs, relation, rhs, given)


def by_name(symbols):
    return sorted(symbols, key=str)


def step_of(rng, fact, **options):
    lhs, relation, rhs, given = fact
    return Step("Drawn", lhs, relation, rhs, given=given or rng.choice([None, None, []]), **options)


def algebraic_fact(rng, symbols):
    a, b, c = algebraic(rng, symbols), algebraic(rng, symbols), polynomial(rng, symbols)
    s, whole = rng.choice(symbols), rng.choice([i, j, n])
    positive = [assume(a, Gt), assume(b, Gt)]
    facts = [
        (a * (b + c), Eq, sp.expand(a * (b + c)), []),
        (1 / a + 1 / b, Eq, (a + b) / (a * b), [assume(a, Ne), assume(b, Ne)]),
        (sp.expand(a**2 - 1) / (a - 1), Eq, a + 1, [assume(a, Gt, 1)]),
        (a**2 + b**2, Ge, 2 * a * b, []),
        (sp.expand(a**2 + c**2), Ge, S.Zero, []),
        (a**2 + a * b + b**2, Ge, S.Zero, []),
        (a + 1 / a, Ge, S(2), positive[:1]),
        (a / b + b / a, Ge, S(2), positive),
        (a * (1 - a), Le, Rational(1, 4), []),
        (a**2, Le, a, [assume(a, Ge), assume(a, Le, 1)]),
        (a * c, Le, b * c, [assume(a, Le, b), assume(c, Ge)]),
        (a * c, Lt, b * c, [assume(a, Lt, b), assume(c, Gt)]),
        (1 / a, Gt, 1 / b, [assume(a, Gt), assume(a, Lt, b)]),
        (a**2, Lt, b**2, [assume(a, Ge), assume(a, Lt, b)]),
        (a, Eq, b, [assume(a * c, Eq, b * c), assume(c, Gt)]),
        (a, Eq, b, [assume(a**2, Eq, b**2), *positive]),
        (a * b, Le, Rational(1, 4), [assume(a + b, Eq, 1)]),
        (a / (1 + a), Lt, S.One, [assume(a, Gt, -1)]),
        (Abs(a + b), Le, Abs(a) + Abs(b), []),
        (Abs(a), Eq, a, [assume(a, Ge)]),
        (Abs(a) / a, Eq, S.One, positive[:1]),
        (Max(a, b) + Min(a, b), Eq, a + b, []),
        (Max(a, b), Ge, (a + b) / 2, []),
        (c * Max(a, b), Eq, Max(c * a, c * b), [assume(c, Ge)]),
        (sqrt(sp.expand(c**2)), Eq, c, [assume(c, Ge)]),
        (sqrt(c * s), Eq, sqrt(c) * sqrt(s), [assume(c, Ge), assume(s, Ge)]),
        (sqrt(c * s), Le, (c + s) / 2, [assume(c, Ge), assume(s, Ge)]),
        (sqrt(c), Le, (c + 1) / 2, [assume(c, Ge)]),
        (sqrt(c**2 + s**2), Ge, s, []),
        (sp.cbrt(s**3), Eq, s, [assume(s, Ge)]),
        (1 / sqrt(c), Gt, S.Zero, [assume(c, Gt)]),
        (s**2, Ge, s, []),
        (whole**2, Ge, whole, []),
        (1 / whole, Le, S.One, []),
        (s, Ge, S.One, [assume(s, Gt)]),
        ((2 * s - 1) ** 2, Gt, S.Zero, []),
        (sp.floor(c), Gt, c - 1, []),
        (sp.ceiling(c), Ge, c, []),
        (0.1 * a + 0.7 * b, Eq, (a + 7 * b) / 10, []),
        (c**2 + 0.25, Ge, c, []),
    ]
    return rng.choice(facts)


def some_symbols(rng):
    return rng.sample(SYMBOLS, rng.choice([1, 2, 2, 3]))


def algebra(rng):
    return step_of(rng, spoiled(rng, algebraic_fact(rng, some_symbols(rng))))


LEMMAS = [
    Step("Squares", x**2 + y**2, Ge, 2 * x * y),
    Step("Reciprocal", p + 1 / p, Ge, 2),
    Step("Positive", p**2 + p, Gt, 0),
    Step("Cube", u**3 + u, Ge, 0),
    Step("Negative", m**3, Lt, 0),
    Step("Not zero", w**2, Gt, 0),
    Step("Whole", n**2, Ge, n),
    Step("At least one", n, Ge, 1),
    Step("Unit interval", x**2, Le, x, given=[x >= 0, x <= 1]),
    Step("Root", sqrt(u), Le, (u + 1) / 2),
    Step("Identity", (x**2 - 1) / (x - 1), Eq, x + 1, given=[x > 1]),
    Step("False", x**2, Ge, x),
    Step("Nearly true", x**2, Gt, 0),
    Step("Undefined at 0", 1 / x**2, Gt, 0),
]


def gap_of(lhs, relation, rhs):
    return rhs - lhs if relation in (Le, Lt) else lhs - rhs


def certificate_term(rng, symbols):
    """A term of a certificate, and its value. A lemma gets values in or out of its domain."""
    if chance(rng, 0.4):
        square = algebraic(rng, symbols) ** 2
        return square, square
    lemma = rng.choice(LEMMAS)
    values = {}
    for old in by_name(lemma.theorem.free_symbols):
        new = algebraic(rng, symbols)
        values[old] = rng.choice([new, new, new**2, new**2 + 1, rng.choice(symbols), old + 1, S.Zero])
    value = gap_of(lemma.lhs, lemma.relation, lemma.rhs).subs(values, simultaneous=True)
    return lemma.slack(values), value


def certificates(rng):
    symbols = some_symbols(rng)
    (first, a), (second, b) = certificate_term(rng, symbols), certificate_term(rng, symbols)
    weight = rng.choice([S(2), HALF, sp.Float(0.5), sp.Float(0.1), p, u, rng.choice(symbols), S(-1)])
    by, gap = rng.choice(
        [
            (first, a),
            (weight * first, weight * a),
            (first + weight * second, a + weight * b),
            (first + second, a + b),
            (first * second, a * b),
            (first / second, a / b),
            (first / (1 + second), a / (1 + b)),
            (first - second, a - b),
        ]
    )
    if chance(rng, 0.15):
        by = rng.choice([by + 1e-20, by * (1 + 1e-15), by + Rational(1, 10**30), -by, 1.0 * by, by / first])
    shared = rng.choice([S.Zero, polynomial(rng, symbols)])
    lhs = rng.choice([sp.expand, sp.expand, sp.together, sp.sympify])(gap + shared)
    bounds = [assume(rng.choice(symbols), rng.choice([Ge, Gt, Le]), rng.choice([0, 1])) for _ in range(2)]
    fact = (lhs, rng.choice([Ge, Ge, Ge, Gt]), shared, bounds[: rng.choice([0, 0, 1, 2])])
    return step_of(rng, spoiled(rng, fact, 0.25), by=by)


def functions(rng):
    symbols = rng.sample(SYMBOLS, 2)
    a, b = (rng.choice([s, s, s, s + 1, -s, 2 * s, s**2, s - HALF]) for s in symbols)
    c = rng.choice([*SYMBOLS, *NUMBERS])
    positive = [assume(a, Gt), assume(b, Gt)]
    facts = [
        (exp(a), Ge, 1 + a, []),
        (exp(a), Gt, S.One, positive[:1]),
        (exp(a) + exp(-a), Ge, S(2), []),
        (exp(a), Le, exp(b), [assume(a, Le, b)]),
        (exp(a) / (1 + exp(a)), Eq, 1 / (1 + exp(-a)), []),
        (log(a), Le, a - 1, positive[:1]),
        (log(a), Ge, 1 - 1 / a, positive[:1]),
        (log(a), Lt, log(b), [assume(a, Gt), assume(a, Lt, b)]),
        (log(a * b), Eq, log(a) + log(b), positive),
        (log(a / b), Eq, log(a) - log(b), positive),
        (log(a**2), Eq, 2 * log(a), positive[:1]),
        (log(a**2), Eq, 2 * log(Abs(a)), [assume(a, Ne)]),
        (log(a**b), Eq, b * log(a), positive[:1]),
        (a * log(a / b), Ge, a - b, positive),
        (log(1 + exp(a)), Gt, a, []),
        (1 / log(a), Gt, S.Zero, [assume(a, Gt, 1)]),
        (a**b * a**c, Eq, a ** (b + c), positive[:1]),
        ((a**b) ** c, Eq, a ** (b * c), positive[:1]),
        ((a * b) ** c, Eq, a**c * b**c, positive),
        ((a**2) ** c, Eq, a ** (2 * c), positive[:1]),
        (a**b, Gt, S.Zero, positive[:1]),
        (a**b, Ge, S.One, [assume(a, Ge, 1), assume(b, Ge)]),
        (a**n, Le, S.One, [assume(a, Ge), assume(a, Le, 1)]),
        (a ** (j + 1), Eq, a * a**j, []),
        ((-1) ** i * a**2, Le, a**2, []),
        (gamma(a + 1), Eq, a * gamma(a), positive[:1]),
        (gamma(a + 2) / gamma(a), Eq, a * (a + 1), positive[:1]),
        (gamma(a), Gt, S.Zero, positive[:1]),
        (gamma(a + 1), Ge, gamma(a), [assume(a, Ge, 1)]),
        (sp.loggamma(a + 1), Eq, sp.loggamma(a) + log(a), positive[:1]),
        (sp.polygamma(0, a + 1), Eq, sp.polygamma(0, a) + 1 / a, positive[:1]),
        (sp.polygamma(1, a), Gt, S.Zero, positive[:1]),
    ]
    return step_of(rng, spoiled(rng, rng.choice(facts), smallest=20))


def calculus(rng):
    a = rng.choice([x, x, p, p, p, u, m, w, n, j, p + 1, p - 1, rng.choice(NUMBERS)])
    side = rng.choice(["+", "+", "-"])
    positive, small = [assume(a, Gt)], [assume(a, Gt, -1), assume(a, Lt, 1)]
    s = rng.choice([x, p, u, w])
    curve = rng.choice(
        [s**3 + a * s, exp(a * s), s * log(s), log(s**2), sqrt(s), 1 / (s + 1), s**a, s**n, gamma(s), Abs(s)]
    )
    facts = [
        (sp.Limit(sin(a * t) / t, t, 0, side), a, []),
        (sp.Limit((exp(a * t) - 1) / t, t, 0, side), a, []),
        (sp.Limit(log(1 + a * t) / t, t, 0, side), a, []),
        (sp.Limit((t**2 - a**2) / (t - a), t, a, side), 2 * a, []),
        (sp.Limit(t / (t + a), t, 0, side), S.Zero, positive),
        (sp.Limit(a / t, t, 0, side), oo, positive),
        (sp.Limit(Abs(t) / t + a, t, 0, side), a + 1, []),
        (sp.Limit(a * t * log(t), t, 0, side), S.Zero, []),
        (sp.Limit(t**a, t, 0, side), S.Zero, positive),
        (sp.Limit(exp(-a / t), t, 0, side), S.Zero, positive),
        (sp.Limit(exp(-a * t), t, oo), S.Zero, positive),
        (sp.Limit((a * t + 1) / (a * t + 2), t, oo), S.One, positive),
        (sp.Limit((1 + a / t) ** t, t, oo), exp(a), []),
        (sp.Limit(a**t, t, oo), S.Zero, [*positive, small[1]]),
        (sp.Limit(a * log(t), t, oo), oo, positive),
        (sp.Limit(sqrt(t**2 + 1) / t + a, t, rng.choice([oo, -oo])), a + 1, []),
        (sp.Sum(1 / ((r + a) * (r + a + 1)), (r, 0, 3)), 1 / a - 1 / (a + 4), positive),
        (sp.Sum(a**r, (r, 0, 4)), (1 - a**5) / (1 - a), small),
        *[(sp.Derivative(curve, s), curve.diff(s), [assume(s, Gt)])] * 6,
        (sp.Derivative(s * Abs(s), s), 2 * Abs(s), []),
    ]
    lhs, rhs, given = rng.choice(facts)
    given = [condition for condition in given if condition.free_symbols]
    return step_of(rng, spoiled(rng, (lhs, Eq, rhs, given), smallest=6))


def notation(rng):
    classes = rng.choice([(), (), (), (2,), (3,), (2, 3)])
    points = [theta, theta, f, Expect(theta, Q), (theta + f) / 2, nt.Vertex(label)]
    fixed = [f, nt.Vertex(1), nt.Vertex(label)]
    on_a_list = []
    if classes in ((2,), (3,)) and chance(rng, 0.7):
        rows = [(HALF, HALF), (1, 0), (0.3, 0.7), (u, 1 - u), (p / (p + 1), 1 / (p + 1)), (HALF, 1), (2, -1)]
        points = [Listed(*row, *[0] * (classes[0] - 2)) for row in rng.sample(rows, 2)]
        fixed = points
        on_a_list = [assume(u, Le, 1)] if sp.Tuple(*points).has(u) else []
    a, b = rng.choice(points), rng.choice(fixed)
    weight = rng.choice([HALF, Rational(1, 4), S.Zero, 1 / (1 + p), S(2)])
    measure = rng.choice([Q, Q, Q, nt.dirac(b), Atoms(weight, b, 1 - weight, rng.choice(fixed))])
    c, d = rng.choice([label, label, label, S(1), S(2), S(3)]), rng.choice([label, S(1), S(2)])
    mean, entry, other = Expect(theta, measure), Coordinate(theta, c), Coordinate(theta, d)
    g = rng.choice([entry, entry, entry**2, L1(theta, c), entry * other, log(entry), 1 / entry, sqrt(entry)])
    spread, norm = total_variance(measure), nt.squared_norm
    brier, logarithmic, linear = ("brier",), ("log",), ("linear",)
    jensen = (Expect(L1(theta, c), measure), Ge, L1(mean, c), [])
    facts = [
        (jensen, brier),
        (jensen, logarithmic),
        ((jensen[0], Eq, jensen[2] + spread, []), brier),
        ((jensen[0], Eq, jensen[2], []), linear),
        ((Expect(2 * g + x, measure), Eq, 2 * Expect(g, measure) + x, []), ()),
        ((Expect(g**2, measure), Ge, Expect(g, measure) ** 2, []), ()),
        ((Expect(g - Expect(g, measure), measure), Eq, S.Zero, []), ()),
        ((Expect(g * other, measure), Eq, Expect(g, measure) * Expect(other, measure), []), ()),
        ((Expect(g, measure), Ge, S.Zero, []), brier),
        ((Expect(entry, measure), Le, S.One, []), ()),
        ((Expect(entry, measure), Eq, Coordinate(mean, c), []), ()),
        ((Expect(entry, measure), Gt, S.Zero, [assume(entry, Gt)]), ()),
        ((Expect(L1(theta, c), nt.dirac(a)), Eq, L1(a, c), []), ()),
        ((spread, Ge, S.Zero, []), ()),
        ((spread, Le, rng.choice([S.One, HALF, 1 - 1 / K]), []), ()),
        ((spread, Eq, Expect(norm(theta), measure) - norm(mean), []), ()),
        ((L1(a, c), Ge, S.Zero, []), ("brier", "log", "linear")),
        ((L1(a, c), Le, S(2), []), brier),
        ((L1(a, c), Eq, norm(a) - 2 * Coordinate(a, c) + 1, []), brier),
        ((L1(a, c), Eq, 2 * (1 - Coordinate(a, c)) ** 2, []), brier),
        ((L1(a, c), Ge, 1 - Coordinate(a, c), [assume(Coordinate(a, c), Gt)]), logarithmic),
        ((L1(a, c), Eq, L1(a, d), []), ()),
        ((OverLabels(L1(a, Y), b), Ge, OverLabels(L1(b, Y), b), []), rng.choice([brier, logarithmic])),
        ((OverLabels(L1(a, Y), b), Eq, OverClasses(Weighted(at_k(b), L1(a, k))), []), ()),
        ((OverLabels(L1(a, Y), a), Eq, 1 - norm(a), []), brier),
        ((OverLabels(Same(Y, c), a), Eq, Coordinate(a, c), []), ()),
        ((OverLabels(1 / Coordinate(a, Y), a), rng.choice([Eq, Le]), K, []), ()),
        ((OverClasses(at_k(a) + x), Eq, 1 + K * x, []), ()),
        ((OverClasses(Same(k, c) * Same(k, d)), Eq, Same(c, d), []), ()),
        ((OverClasses(Same(k, c) * L1(a, k)), Eq, L1(a, c), []), ()),
        ((OverClasses(Weighted(at_k(a), log(at_k(a)))), Le, S.Zero, []), ()),
        ((Weighted(entry, 1 / entry), Eq, S.One, [assume(entry, Gt)]), ()),
        ((norm(a), Le, S.One, []), ()),
        ((norm(a), Ge, rng.choice([1 / K, HALF]), []), ()),
        ((Coordinate(a, c) + Coordinate(a, d), Le, 1 + Same(c, d) * rng.choice([0, 1]), []), ()),
        ((Coordinate(a, 1) + Coordinate(a, 2), Eq, S.One, []), ()),
    ]
    (lhs, relation, rhs, given), losses = rng.choice(facts)
    if chance(rng, 0.25):
        losses = rng.choice([(), ("any",), brier, logarithmic, linear])
    fact = spoiled(rng, (lhs, relation, rhs, [*on_a_list, *given]), 0.35, smallest=20)
    by = None
    if chance(rng, 0.2):  # the same fact, as a lemma about another loss or another number of classes
        own = {"losses": rng.choice([brier, linear, losses]), "classes": rng.choice([(2,), classes])}
        by = step_of(rng, (lhs, relation, rhs, given), **own).slack()
    return step_of(rng, fact, losses=losses, classes=classes, by=by)


def chains(rng):
    symbols = some_symbols(rng)
    start, direction, steps = algebraic(rng, symbols), rng.choice([1, -1]), []
    for _ in range(rng.choice([2, 2, 3])):
        a = polynomial(rng, symbols)
        relation, drop, given = rng.choice(
            [
                (Eq, sp.expand((a + 1) ** 2) - (a + 1) ** 2, []),
                (Ge, a**2, []),
                (Ge, Abs(a), []),
                (Gt, a**2 + 1, []),
                (Ge, a, [assume(a, Ge)]),
                (Gt, 1 / a, [assume(a, Gt)]),
            ]
        )
        direction *= -1 if chance(rng, 0.08) else 1
        fact = (start, relation if direction > 0 else FLIPPED[relation], start - direction * drop, given)
        steps.append(step_of(rng, spoiled(rng, fact, 1) if chance(rng, 0.12) else fact))
        start = fact[2] + (rng.choice([1, -1]) * Rational(1, 10**30) if chance(rng, 0.08) else 0)
    derivation = Derivation("Drawn", steps)
    if derivation.flaw or chance(rng, 0.6):
        return derivation
    given = [condition for step in steps for condition in step.given or ()]
    ends = (steps[0].lhs, Ge if direction > 0 else Le, steps[-1].rhs, given)
    hint = rng.choice([{"using": [derivation]}, {"by": derivation.slack()}])
    return step_of(rng, spoiled(rng, ends, 0.6), **hint)


def quantifiers(rng):
    a, b = rng.choice([x, p, u, m, i, n]), rng.choice([y, y, q, w, j])
    term = polynomial(rng, [a])

    def holds(lhs, sign, rhs):
        """The comparison, now and then with another sign."""
        return formulas.Compare(lhs, rng.choice(list(COMPARISONS)) if chance(rng, 0.12) else sign, rhs)

    every, some = formulas.for_all, formulas.exists
    formula, witness = rng.choice(
        [
            (every(a, some(b, holds(b, ">", term))), rng.choice([term + 1, Abs(term) + 1])),
            (some(b, every(a, holds(b, ">", term))), term + 1),
            (some(b, every(a, holds(a**2 + b, ">", 0))), S.One),
            (some(b, holds(2 * b, "==", term)), term / 2),
            (some(b, holds(b * term, "==", 1)), 1 / term),
            (some(b, holds(b**2, "==", term)), sqrt(term)),
            (every(a, holds(term, ">", 0), some(b, holds(b, ">", 0), holds(b, "<", term))), term / 2),
            (every([a, b], holds(a, "<", b), holds(b, "<", z), holds(a, "<", z)), None),
            (every(a, holds(term, "!=", 0), holds(1 / term**2, ">", 0)), None),
            (every(a, holds(Abs(term) + term, ">=", 0)), None),
            (every(a, holds(a**2, ">=", a)), None),
            (formulas.implies(every(b, holds(b**2 + a, ">=", 0)), holds(a, ">=", 0)), None),
            (formulas.implies(every(b, holds(b, ">=", a)), holds(a, "<=", 0)), None),
            (formulas.implies(some(b, holds(b**2, "<=", term)), holds(term, ">=", 0)), None),
            (formulas.implies(some(b, holds(b, ">", a)), every(b, holds(b, ">", a))), None),
            (formulas.implies(holds(a * b, "==", 0), holds(a, "!=", 0), holds(b, "==", 0)), None),
            (sp.Not(some(a, holds(term**2, "<", 0))), None),
            (sp.Not(every(b, holds(b, "<=", term))), Abs(term) + 1),
        ]
    )
    if chance(rng, 0.15):
        witness = rng.choice([S.Zero, HALF, a, b + 1, 1 / a, -term])
    choose = {} if witness is None else {b: witness}
    cases = [formulas.Compare(rng.choice([a, term, 1 / a]), rng.choice([">", ">=", "=="]), 0)]
    lemma = line("Lemma", formula, choose=choose, cases=cases[: rng.choice([0, 0, 1])])
    if chance(rng, 0.6):
        return lemma
    if a in formula.free_symbols:  # the lemma at a value that its variable may or may not take
        value = rng.choice([z, z**2, z**2 + 1, -a, a + 1, a / 2, S.Zero])
        return line("Drawn", formula.xreplace({a: value}), lemma({a: value}))
    wider = formula.xreplace({rng.choice([a, b]): t})
    return line("Drawn", rng.choice([wider, wider, formula, sp.Not(formula)]), lemma)


# The exact oracle


class Unknown(Exception):
    """The oracle cannot tell."""


class Undefined(Exception):
    """A term has no value."""


def typed(number):
    """The decimal or the simple fraction that a float was typed as, or else its binary value."""
    value = float(number)
    candidates = [Fraction(f"{value:.15g}"), Fraction(value).limit_denominator(1000), Fraction(value)]
    return next(candidate for candidate in candidates if float(candidate) == value)


def sign_conditions(symbol):
    signs = {"positive": ">", "nonnegative": ">=", "negative": "<", "nonzero": "!="}
    return [COMPARISONS[sign] for name, sign in signs.items() if symbol.assumptions0.get(name)]


def z3_variable(symbol):
    variable = (z3.Int if symbol.is_integer else z3.Real)(symbol.name)
    return variable, z3.And([condition(variable, 0) for condition in sign_conditions(symbol)])


class Translation:
    """Terms and formulas in z3. ``roots`` collects the equations that define the roots among them."""

    def __init__(self):
        self.roots = []

    def term(self, expr, needed):
        """Appends to ``needed`` the conditions for the term to have a value."""
        if expr.is_Rational or expr.is_Float:
            return z3.RealVal(str(typed(expr) if expr.is_Float else expr))
        if expr.is_Symbol:
            variable, _ = z3_variable(expr)
            return z3.ToReal(variable) if expr.is_integer else variable
        if expr in (sp.zoo, sp.nan, sp.I):
            needed.append(False)
            return z3.RealVal(0)
        if expr.is_Pow and expr.exp.is_Rational:
            return self.power(self.term(expr.base, needed), expr.exp, needed)
        operations = {
            sp.Add: z3.Sum,
            sp.Mul: z3.Product,
            Abs: z3.Abs,
            Max: lambda *args: reduce(lambda a, b: z3.If(a > b, a, b), args),
            Min: lambda *args: reduce(lambda a, b: z3.If(a < b, a, b), args),
            sp.floor: lambda a: z3.ToReal(z3.ToInt(a)),
            sp.ceiling: lambda a: -z3.ToReal(z3.ToInt(-a)),
        }
        if expr.func not in operations:
            raise Unknown
        return operations[expr.func](*(self.term(arg, needed) for arg in expr.args))

    def power(self, base, exponent, needed):
        if exponent.q > 1:
            root = z3.Real(f"root {exponent.q} of {base.sexpr()}")
            self.roots.append(
                z3.Implies(base >= 0, z3.And(root >= 0, z3.Product([root] * exponent.q) == base))
            )
            needed.append(base >= 0)
            base = root
        if exponent < 0:
            needed.append(base != 0)
            base = 1 / base
        return z3.Product([base] * abs(exponent.p))

    def formula(self, expr):
        """Where it is defined and true, and where it is defined and false."""
        match expr:
            case formulas.Compare() | sp.Rel():
                needed, sign = [], expr.rel_op if isinstance(expr, sp.Rel) else expr.sign
                truth = COMPARISONS[sign](self.term(expr.lhs, needed), self.term(expr.rhs, needed))
                return z3.And(*needed, truth), z3.And(*needed, z3.Not(truth))
            case sp.Not():
                return self.formula(expr.args[0])[::-1]
            case formulas.And():
                true, false = z3.BoolVal(True), z3.BoolVal(False)
                for holds, fails in map(self.formula, expr.args):
                    true, false = z3.And(true, holds), z3.Or(false, z3.And(true, fails))
                return true, false
            case formulas.Implies():
                return self.formula(formulas.And(expr.args[0], sp.Not(expr.args[1], evaluate=False)))[::-1]
            case formulas.Quantifier():
                variable, domain = z3_variable(expr.variable)
                order = 1 if isinstance(expr, formulas.ForAll) else -1
                always, sometimes = self.formula(expr.body)[::order]
                if self.roots:
                    raise Unknown
                return (
                    z3.ForAll(variable, z3.Implies(domain, always)),
                    z3.Exists(variable, z3.And(domain, sometimes)),
                )[::order]
        raise Unknown


def valid(formula):
    translation, solver = Translation(), z3.Solver()
    solver.set(timeout=2000)
    try:
        true, _ = translation.formula(formula)
    except Unknown:
        return None
    solver.add(*(z3_variable(s)[1] for s in by_name(formula.free_symbols)), *translation.roots, z3.Not(true))
    return {"unsat": True, "sat": False}.get(str(solver.check()))


def as_written(step):
    """The step's claim, before the checker has rewritten any of it."""
    claim = (
        formulas.Compare(step.lhs, step.relation.rel_op, step.rhs) if isinstance(step, Step) else step.formula
    )
    return formulas.implies(*step.given or (), claim)


def by_z3(step, setting):
    return valid(as_written(step))


def chain_follows(derivation):
    """Whether the steps meet and point one way, and what the chain concludes is true."""
    steps = derivation.steps
    given = [condition for step in steps for condition in step.given or ()]
    claims = [derivation.conclusion, *(formulas.Compare(a.rhs, "==", b.lhs) for a, b in pairwise(steps))]
    relations = {step.relation for step in steps}
    both_ways = relations & {Le, Lt} and relations & {Ge, Gt}
    return not both_ways and all(valid(formulas.implies(*given, claim)) is not False for claim in claims)


# The numerical oracle

mp = mpmath.MPContext()
mp.dps = 60
FUNCTIONS = {
    exp: mp.exp,
    sin: mp.sin,
    cos: mp.cos,
    sp.sinh: mp.sinh,
    sp.cosh: mp.cosh,
    sp.tanh: mp.tanh,
    sp.sign: mp.sign,
    Abs: abs,
    gamma: mp.gamma,
    sp.loggamma: mp.loggamma,
    sp.factorial: mp.factorial,
    sp.polygamma: lambda order, a: mp.psi(int(order), a),
    log: lambda a: mp.log(a) if total([a, -1]) else mp.zero,
    sp.Add: lambda *terms: total(terms),
    sp.Mul: lambda *factors: mp.fprod(factors),
    sp.Pow: lambda base, exponent: base**exponent,
}
CALCULUS = (sp.Limit, sp.Derivative)
SPECIAL = [Fraction(v) for v in ("0", "1", "-1", "1/2", "-1/2", "2", "-2", "3/4", "3/2", "-3/2", "3", "1/4")]
AWKWARD = [Fraction(v) for v in ("1/1000", "-1/1000", "999/1000", "1001/1000", "-3/4", "-1/4", "-3", "12")]


def number(fraction):
    return mp.mpf(fraction.numerator) / fraction.denominator


def numerical(value):
    """Fractions, or lists of them, at the current precision."""
    return [numerical(part) for part in value] if isinstance(value, list | tuple) else number(value)


def total(terms):
    """The sum, which is exactly 0 if only rounding is left of it."""
    result = mp.fsum(terms)
    return mp.zero if mp.isfinite(result) and abs(result) < 10**6 * mp.eps * max(map(abs, terms)) else result


class World:
    """A number of classes and a loss. A point is a list of numbers, and a measure one of (weight, point)."""

    def __init__(self, classes, loss, rng):
        self.labels, self.loss = range(1, classes + 1), loss
        self.phase = rng.uniform(0, 7)  # picks one of the arbitrary losses
        self.met_infinite_loss = False

    def value(self, expr, values, at=None):
        """The term's value. Of a vector, it is the coordinate ``at``."""

        def inside(bound):
            return self.value(expr.args[0], {**values, expr.args[-1]: bound}, at)

        match expr:
            case sp.Symbol():
                return values[expr][at - 1] if isinstance(expr, Point) else values[expr]
            case sp.Rational() | sp.Float():
                return number(typed(expr) if expr.is_Float else expr)
            case sp.NumberSymbol():
                return mp.mpf(str(expr.evalf(mp.dps)))
            case _ if expr in (oo, -oo):
                return mp.inf if expr > 0 else mp.ninf
            case _ if expr in (sp.zoo, sp.nan, sp.I):
                raise Undefined
            case nt.Named():
                return self.value(expr.definition, values, at)
            case Coordinate(args=(vector, index)):
                return self.value(vector, values, self.label(index, values))
            case Listed():
                if len(expr.args) != len(self.labels):
                    raise Undefined
                return self.value(expr.args[at - 1], values)
            case nt.Vertex(args=(index,)):
                return mp.mpf(at == self.label(index, values))
            case Same(args=(first, second)):
                return mp.mpf(self.label(first, values) == self.label(second, values))
            case Weighted(args=(weight, term)):
                weight = self.value(weight, values, at)
                return weight and weight * self.value(term, values, at)
            case L1(args=(point, index)):
                return self.loss_at(self.point(point, values), self.label(index, values))
            case Expect(args=(_, measure, _)):
                return total([mass * inside(point) for mass, point in self.atoms(measure, values) if mass])
            case OverLabels(args=(_, point, _)):
                masses = self.point(point, values)
                return total([mass * inside(mp.mpf(c)) for c, mass in enumerate(masses, 1) if mass])
            case OverClasses():
                return total([inside(mp.mpf(c)) for c in self.labels])
            case sp.Limit(args=(body, variable, point, side)):
                return limit(self.curve(body, variable, values), lambda: self.value(point, values), side.name)
            case sp.Derivative(expr=body, variables=(variable,)):
                curve, point = self.curve(body, variable, values), values[variable]
                return limit(lambda h: (curve(point + h) - curve(point)) / h, lambda: mp.zero, "+-")
            case sp.Sum(args=(body, sp.Tuple(args=(variable, first, last)))):
                return mp.fsum(map(self.curve(body, variable, values), mp.arange(int(first), int(last) + 1)))
        if expr.func not in FUNCTIONS:
            raise Unknown
        arguments = [self.value(arg, values, at) for arg in expr.args]
        try:
            result = FUNCTIONS[expr.func](*arguments)
        except (ZeroDivisionError, ValueError) as error:
            raise Undefined from error
        if not isinstance(result, mp.mpf) or (not mp.isfinite(result) and all(map(mp.isfinite, arguments))):
            raise Undefined
        return result

    def curve(self, body, variable, values):
        return lambda bound: self.value(body, {**values, variable: bound})

    def label(self, expr, values):
        if (index := int(self.value(expr, values))) not in self.labels:
            raise Undefined
        return index

    def point(self, expr, values):
        return probabilities([self.value(expr, values, c) for c in self.labels])

    def atoms(self, measure, values):
        if not isinstance(measure, Atoms):
            return values[measure]
        masses = probabilities([self.value(mass, values) for mass in measure.args[::2]])
        return list(zip(masses, [self.point(point, values) for point in measure.args[1::2]], strict=True))

    def loss_at(self, point, c):
        match self.loss:
            case "brier":
                return mp.fsum(total([mass, -(other == c)]) ** 2 for other, mass in enumerate(point, 1))
            case "linear":
                return total([1, -point[c - 1]])
            case "log":
                self.met_infinite_loss |= point[c - 1] == 0
                return -FUNCTIONS[log](point[c - 1])
        return 5 * mp.sin(self.phase + c + mp.fsum(d * d * mass for d, mass in enumerate(point, 2)))

    def gap(self, relation, values):
        """Limits and derivatives are known to fewer digits than the rest."""
        values = {symbol: numerical(value) for symbol, value in values.items()}
        lhs, rhs = self.value(relation.lhs, values), self.value(relation.rhs, values)
        if mp.isnan(lhs) or mp.isnan(rhs):
            raise Undefined
        gap = mp.zero if lhs == rhs else total([lhs, -rhs])
        if relation.has(*CALCULUS) and mp.isfinite(gap) and abs(gap) < 1e-10 * (1 + abs(lhs)):
            return mp.zero
        return gap

    def holds(self, relation, values):
        """A failure is confirmed with more digits. A gap that then changes with the digits is rounding."""
        compare = COMPARISONS[relation.rel_op]
        if (holds := compare(self.gap(relation, values), 0)) or relation.has(*CALCULUS):
            return holds
        first, second = (mp.workdps(digits)(self.gap)(relation, values) for digits in (400, 450))
        return compare(second if first == second or abs(first - second) < abs(second) / 100 else 0, 0)


def probabilities(masses):
    if min(masses) < 0 or total([*masses, -1]):
        raise Undefined
    return masses


def limit(curve, point, side):
    """From three values ever closer to the point, which is computed at the same precision."""
    results = []
    with mp.workdps(500):
        centre = point()
        for sign in [1] if mp.isinf(centre) else [{"+": 1, "-": -1}[symbol] for symbol in side]:
            distances = [mp.mpf(10) ** -digits for digits in (60, 120, 180)]
            path = [mp.sign(centre) / h if mp.isinf(centre) else centre + sign * h for h in distances]
            a, b, c = map(curve, path)
            if abs(c - b) < 1e-13:
                results.append(c)
            elif abs(c - b) > max(0.99 * abs(b - a), 1) and (c > b) == (b > a):
                results.append(mp.sign(c - b) * mp.inf)
            else:
                raise Unknown
    if results[0] != results[-1] and not abs(results[0] - results[-1]) < 1e-12:
        raise Undefined
    return +results[0]


def admitted(symbol, candidates):
    fitting = [v for v in candidates if all(condition(v, 0) for condition in sign_conditions(symbol))]
    return [v for v in fitting if v.denominator == 1 or not symbol.is_integer]


def random_masses(rng, count):
    """Often uniform, at a vertex, or elsewhere on the boundary."""
    choices = rng.choice([[1], [0, 1], [0, 0, 0, 1], [0, 1, 2, 3], range(1, 50), [1, 1, 1000]])
    sizes = [rng.choice(choices) for _ in range(count)]
    if not any(sizes):
        sizes[rng.randrange(count)] = 1
    return [Fraction(size, sum(sizes)) for size in sizes]


def random_value(rng, symbol, classes):
    if isinstance(symbol, Point):
        return random_masses(rng, classes)
    if isinstance(symbol, Measure):
        masses = random_masses(rng, rng.choice([1, 2, 2, 3]))
        return [(mass, random_masses(rng, classes)) for mass in masses]
    if isinstance(symbol, Label):
        return rng.randint(1, classes)
    candidates = [*SPECIAL, *AWKWARD, *(Fraction(rng.randint(-400, 400), 97) for _ in range(8))]
    return rng.choice(admitted(symbol, candidates))


def samples(rng, symbols, classes, count):
    """The number of classes and the values: first every choice of special numbers, and then random ones."""
    if all(type(symbol) is sp.Symbol for symbol in symbols) and len(symbols) <= 2:
        special = SPECIAL + AWKWARD if len(symbols) == 1 else SPECIAL
        for row in product(*(admitted(symbol, special) for symbol in symbols)):
            yield classes or 2, dict(zip(symbols, row, strict=True))
    for _ in range(count):
        size = classes or rng.choice([2, 3, 3, 5])
        yield size, {symbol: random_value(rng, symbol, size) for symbol in symbols}


def by_sampling(step, setting, count=60):
    """True here means only that the step held at every sample."""
    rng, verdict = random.Random(0), None
    claim, given = assume(step.lhs, step.relation, step.rhs), step.given or ()
    count = count // 15 if claim.has(*CALCULUS) else count
    symbols = by_name(sp.Tuple(claim, *given).free_symbols - {K})
    for classes, values in samples(rng, symbols, setting.classes, count):
        world, values = World(classes, setting.loss, rng), {**values, K: classes}
        try:
            if not all(world.holds(condition, values) for condition in given):
                continue
            holds = world.holds(claim, values)
        except Undefined:
            holds = False
        except Unknown:
            continue
        if world.met_infinite_loss and step.given is None:
            continue
        if not holds:
            return False
        verdict = True
    return verdict


def by_more_sampling(step, setting):
    return by_sampling(step, setting, count=1500)


# Each family has a generator, an oracle, and an oracle that searches harder for a counterexample.
FAMILIES = {
    "algebra": (algebra, by_z3, by_z3),
    "certificates": (certificates, by_z3, by_z3),
    "functions": (functions, by_sampling, by_more_sampling),
    "calculus": (calculus, by_sampling, by_more_sampling),
    "notation": (notation, by_sampling, by_more_sampling),
    "chains": (chains, by_z3, by_z3),
    "quantifiers": (quantifiers, by_z3, by_z3),
}


def draw(family, index):
    return FAMILIES[family][0](random.Random(f"{family} {index}"))


def described(item):
    """The statement with its hints, close to how it would be typed."""
    if isinstance(item, Derivation):
        return f"Derivation([{', '.join(map(described, item.steps))}])"
    parts = [item.lhs, item.relation.rel_op, item.rhs] if isinstance(item, Step) else [item.formula]
    for name in ("by", "given", "losses", "classes", "choose", "cases"):
        if (value := getattr(item, name)) not in (None, (), {}, []) or (name, value) == ("given", []):
            parts.append(f"{name}={value}")
    parts += [f"lemma={described(lemma.statement)} at {lemma.values}" for lemma in item.lemmas]
    return f"({' '.join(map(str, parts))})"
