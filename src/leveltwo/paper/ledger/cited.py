"""The theorems that the proofs cite. They are trusted, and each applies only where its premises are shown."""

import sympy as sp

from leveltwo.paper.ledger.definitions import M, eq, ge, gt, j, l1_norm, le, lt, over_data, truth
from leveltwo.proofs.language.formulas import And, Integrable, Within, exists, for_all, implies, surely
from leveltwo.proofs.language.statements import Instance, Rule
from leveltwo.proofs.language.terms import (
    Expect,
    Frequencies,
    Function,
    Integrated,
    Limit,
    OverClasses,
    Point,
    ProductOverClasses,
    Slope,
    Vector,
    Vertex,
    Volume,
    Weighted,
    f,
    theta,
)
from leveltwo.proofs.language.variables import SIMPLEX, Expr, K, Label, N, Q, Variable, Y, k, positive

F, H = Function("F", theta), Function("H", theta)
_F, _H = F(theta), H(theta)
a, b, r, s, t, x = map(positive, "abrstx")
bound, u = Variable("C"), Variable("u")
point = Point("p")

domination = Rule(
    "A function that an integrable one dominates is integrable",
    implies(Integrable(_H, Q), surely(Q, le(abs(_F), abs(_H))), Integrable(_F, Q)),
    name="domination",
)


def dominated(function: Expr, by: Expr, under: Expr = SIMPLEX) -> Instance:
    return domination({F: function, H: by, Q: under})


null_sets = Rule(
    "A function that is never negative and has mean 0 is 0 almost everywhere",
    implies(
        Integrable(_F, Q),
        surely(Q, ge(_F, 0)),
        le(Expect(_F, Q), 0),
        surely(Q, implies(le(_F, 0), eq(_H, 0))),
        And(Integrable(_H, Q), eq(Expect(_H, Q), 0)),
    ),
    name="null sets",
)

sequence = Function("g", x)
limits = Rule(
    "A function whose limit is below a number is in the end below it too",
    implies(
        lt(Limit(sequence(x), sp.oo, 1, x), bound),
        exists(M, for_all(x, ge(x, M), lt(sequence(x), bound))),
    ),
    name="limits",
)

_share, _chance = f[j], truth[j]
of_frequencies = Function("F", f)
_of_f = of_frequencies(f)
multinomial = Rule(
    "The frequencies of $N$ independent labels have the binomial mean and variance",
    And(eq(over_data(_share), _chance), eq(over_data((_share - _chance) ** 2), _chance * (1 - _chance) / N)),
    name="binomial moments",
)
_at_vertex = of_frequencies(Vertex(Y))
one_label = Rule(
    "The frequencies of one label are a vertex of the simplex",
    implies(for_all(Y, eq(_at_vertex, 0)), surely(Frequencies(1, truth), eq(_of_f, 0), f)),
    name="one label",
)
one_class = Rule(
    "If only one class can occur, the frequencies are its vertex",
    surely(Frequencies(N, Vertex(Y)), eq(_of_f, _at_vertex), f),
    name="one class",
)

euler = Rule(
    "The beta integral, on an interval of any length",
    eq(
        Integrated(bound * u ** (a - 1) * (t - u) ** (b - 1), 0, t, u),
        bound * t ** (a + b - 1) * sp.gamma(a) * sp.gamma(b) / sp.gamma(a + b),
    ),
    name="Euler's integral",
)

i, taken = Label("i"), Vector("n", nonnegative=True)
factor, partial = Function(r"\varphi", j, t), Function("S", taken, t)
_product = ProductOverClasses(factor(k, theta[k]))
_more = Integrated(factor(j, u) * partial(taken + Vertex(i), t - u), 0, t, u)
slicing = Rule(
    "A product can be integrated over the simplex one class at a time. $S(n, t)$ is the integral over the "
    "classes that $n$ marks, when their coordinates add up to $t$",
    implies(
        for_all([j, t], gt(factor(j, t), 0)),
        for_all([j, t], eq(partial(Vertex(j), t), factor(j, t))),
        for_all([taken, i, j, t], eq(partial(taken + Vertex(i) + Vertex(j), t), _more)),
        And(Integrable(_product, SIMPLEX), eq(Volume(_product), partial(1, 1))),
    ),
    name="Tonelli's theorem",
)

generating = Function(r"\varphi", u)
_tilted = _F * sp.exp(u * _H)
differentiation = Rule(
    "A moment generating function that is finite around 0 may be differentiated under the integral",
    implies(
        surely(SIMPLEX, ge(_F, 0)),
        for_all(
            u,
            gt(u, -r),
            lt(u, r),
            And(Integrable(_tilted, SIMPLEX), eq(Volume(_tilted), generating(u))),
        ),
        And(Integrable(_F * _H, SIMPLEX), eq(Volume(_F * _H), Slope(generating(u), 0, u))),
    ),
    name="Leibniz's rule",
)

_shrunk = F(point + s * (theta - point))
scaling = Rule(
    "Shrinking the simplex toward one of its points maps it into itself, and scales volume by $s^{K-1}$",
    implies(
        lt(s, 1),
        surely(SIMPLEX, ge(_F, 0)),
        Integrable(_F, SIMPLEX),
        And(Integrable(_shrunk, SIMPLEX), le(s ** (K - 1) * Volume(_shrunk), Volume(_F))),
    ),
    name="change of variables",
)

_divergence = OverClasses(Weighted(theta[k], sp.log(theta[k])) - theta[k] * sp.log(point[k]))
pinsker = Rule(
    r"A divergence is at least half the squared $\ell_1$ distance",
    implies(Within(point, SIMPLEX), ge(_divergence, l1_norm(theta - point) ** 2 / 2)),
    name="Pinsker's inequality",
)

RULES = (
    domination,
    null_sets,
    limits,
    multinomial,
    one_label,
    one_class,
    euler,
    slicing,
    differentiation,
    scaling,
    pinsker,
)
