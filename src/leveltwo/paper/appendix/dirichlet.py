"""Appendix B: the Dirichlet distribution, for any number of classes."""

from functools import partial

import sympy as sp
from sympy import digamma, gamma

from leveltwo.paper.appendix import lemmas
from leveltwo.paper.ledger import cited, example, stated
from leveltwo.paper.ledger.definitions import eq, ge, gt, j, le, lt, mean
from leveltwo.paper.ledger.verdicts import ADDED, PAPER
from leveltwo.proofs.language.dirichlet import Dir, alpha, beta, density, powers, total
from leveltwo.proofs.language.formulas import And, Called, Integrable, Within, implies, surely
from leveltwo.proofs.language.substitution import put
from leveltwo.proofs.language.terms import (
    Coordinate,
    Expect,
    Function,
    Integrated,
    Listed,
    Named,
    OverClasses,
    ProductOverClasses,
    Vector,
    Vertex,
    Volume,
    Weighted,
    at_k,
    f,
    squared_norm,
    theta,
    total_variance,
)
from leveltwo.proofs.language.variables import SIMPLEX, Expr, K, N, Q, k, positive
from leveltwo.proofs.steps import Hypothesis, line
from leveltwo.proofs.values.choices import Choice, Parameters

your_alpha = Choice(
    alpha, "that of your $Q$ if it is a Dirichlet, and otherwise 1 plus the counts", Parameters(Q), 1 + N * f
)
claim = partial(stated, chapter="dirichlet", choices=[your_alpha])
t, u = cited.t, cited.u
_alpha_k = alpha[k]


def entropy(body: Expr, name: Expr) -> Expr:
    return Named("h(%s)", -Volume(Weighted(body, sp.log(body))), name)


def is_density(body: Expr, name: Expr, region: Expr = SIMPLEX) -> Expr:
    formula = And(surely(region, ge(body, 0)), Integrable(body, region), eq(Volume(body, region), 1))
    return Called(r"%s \text{ is a density}", formula, name)


alpha_0, alpha_j, theta_j = total(alpha), alpha[j], theta[j]
_p, _q = density(alpha), Dir(alpha)


def _marked(marks: Expr) -> Expr:
    return Named("A(%s)", OverClasses(at_k(marks) * _alpha_k), marks)


def _partial(marks: Expr, size: Expr) -> Expr:
    constant = ProductOverClasses(gamma(_alpha_k) ** at_k(marks)) / gamma(_marked(marks))
    return Named("S(%s, %s)", constant * size ** (_marked(marks) - 1), marks, size)


_some = cited.taken + Vertex(cited.i)
_one_class = line(
    r"Guess the integral $S(n, t)$ over the classes that $n$ marks, when their coordinates add up to $t$. "
    r"The guess, which is among the abbreviations below, is right for one class",
    eq(_partial(Vertex(j), t), t ** (alpha_j - 1)),
)
_one_more = line(
    "By Euler's integral it stays right when a class is added",
    eq(_partial(_some + Vertex(j), t), Integrated(u ** (alpha_j - 1) * _partial(_some, t - u), 0, t, u)),
    cited.euler({cited.a: alpha_j, cited.b: _marked(_some), cited.bound: _partial(_some, 1)}),
)
normalised = claim(
    "dirichlet-normalised",
    "Appendix B",
    r"The density integrates to 1 with the constant $\mathrm{B}(\alpha)$.",
    line(
        "So it is right for all the classes, with $t = 1$",
        And(Integrable(powers(alpha), SIMPLEX), eq(Volume(_p), 1)),
        _one_class,
        _one_more,
        cited.slicing({cited.factor: t ** (alpha_j - 1), cited.partial: _partial(cited.taken, t)}),
    ),
    origin=PAPER,
)
_normalised = normalised.result

_moment = gamma(alpha_j + u) * gamma(alpha_0) / (gamma(alpha_j) * gamma(alpha_0 + u))
moments = claim(
    "dirichlet-moments",
    "behind Appendix B",
    r"Every moment of $\theta_j$ is a ratio of gamma functions.",
    line(
        r"Multiplying by $\theta_j^u$ gives a multiple of the density with $\alpha_j + u$ in place of "
        r"$\alpha_j$",
        And(Integrable(theta_j**u * _p, SIMPLEX), eq(Volume(theta_j**u * _p), _moment)),
        _normalised({alpha: alpha + u * Vertex(j)}),
        given=[Hypothesis(r"the order $u$ is above $-\alpha_j$", gt(u, -alpha_j))],
    ),
)

_mean_j = line(
    "Take the first moment", eq(Expect(theta_j, _q), alpha_j / alpha_0), _normalised, moments.result({u: 1})
)
_others = line("There is another class", lt(alpha_j, alpha_0))
_raised = alpha + t * Vertex(j)
mean_claim = claim(
    "dirichlet-mean",
    "Appendix B",
    r"The mean of $\theta_j$ is $\alpha_j / \alpha_0$, and it rises with $\alpha_j$.",
    line(
        r"Adding $t > 0$ to $\alpha_j$ therefore raises its share",
        And(_mean_j.conclusion, gt(Expect(theta_j, Dir(_raised)), Expect(theta_j, _q))),
        _mean_j,
        _mean_j({alpha: _raised}),
        _others,
    ),
    origin=PAPER,
)


def _variance(vector: Expr, y: Expr = j) -> Expr:
    q, entry = Dir(vector), theta[y]
    return Named(r"\operatorname{Var}_{%s} \theta_{%s}", Expect((entry - Expect(entry, q)) ** 2, q), q, y)


def _closed_variance(vector: Expr, y: Expr = j) -> Expr:
    share = Coordinate(vector, y) / total(vector)
    return share * (1 - share) / (total(vector) + 1)


_variance_j = line(
    "Take the first two moments",
    eq(_variance(alpha), _closed_variance(alpha)),
    _normalised,
    moments.result({u: 1}),
    moments.result({u: 2}),
)
_summed = line(
    "Add up the classes",
    eq(OverClasses(_variance(alpha, k)), OverClasses(_closed_variance(alpha, k))),
    _normalised,
    _variance_j({j: k}),
)
_spread_out = line("Each term is positive", gt(OverClasses(_closed_variance(alpha, k)), 0))
_total_variance = (1 - squared_norm(alpha / alpha_0)) / (alpha_0 + 1)
variance = claim(
    "dirichlet-variance",
    "behind Appendix B",
    r"With $m = \alpha/\alpha_0$, the variance of $\theta_j$ is $m_j (1 - m_j)/(\alpha_0 + 1)$. The "
    r"sum over the classes is positive.",
    line(
        "Collect these",
        And(_variance_j.conclusion, eq(total_variance(_q), _total_variance), gt(total_variance(_q), 0)),
        _normalised,
        _variance_j,
        _summed,
        _spread_out,
    ),
)
_variance_of = variance.result

larger = Vector(r"\beta", positive=True)
_hypotheses = [
    Hypothesis(
        r"no entry of $\beta$ is below that of $\alpha$", ge(larger, alpha), met_by={larger: 2 * alpha}
    ),
    Hypothesis("one is above", gt(total(larger), alpha_0)),
    Hypothesis("the mean stays the same", eq(larger / total(larger), alpha / alpha_0), added=True),
]
_peaked = lt(_variance(larger), _variance(alpha))
_before, _after = Listed(1, 4), Listed(2, 4)
peaked = claim(
    "dirichlet-peaked",
    "Appendix B",
    "Larger parameters make the distribution more peaked.",
    line(
        r"With the mean fixed, only the denominator of the variance changes",
        _peaked,
        _variance_of,
        _variance_of({alpha: larger}),
        _others,
        given=_hypotheses,
    ),
    counterexample=example(
        "If the mean moves too, more evidence can widen the distribution",
        _peaked,
        _hypotheses,
        {alpha: _before, larger: _after, j: 1},
        _normalised,
        _normalised({alpha: larger}),
        _variance_of({alpha: _before, j: 1}),
        _variance_of({alpha: _after, j: 1}),
    ),
    choices=[your_alpha, Choice(larger, r"twice $\alpha$", 2 * alpha)],
    recorded=ADDED,
    about="peaked means a smaller variance",
    origin=PAPER,
)

_inside = Within(theta, SIMPLEX)
_logs = line(
    r"Apply the tangent bound to $K \theta_k$",
    le(OverClasses(sp.log(K * theta[k])), OverClasses(K * theta[k] - 1)),
    given=[_inside],
)
kappa = positive(r"\kappa")
_log_density = sp.log(density(kappa))
_centre = put(density(kappa), {theta: 1 / K})
_log_peak = line(
    r"So the log density is largest at the centre",
    le(_log_density, sp.log(_centre)),
    _logs,
    given=[ge(kappa, 1), _inside],
)
_corners = line(
    r"The mean of $\|\theta\|^2$ is the variance plus the squared mean, and it is 1 only at the corners",
    eq(
        Expect(squared_norm(theta), Dir(kappa)),
        total_variance(Dir(kappa)) + OverClasses(at_k(mean(Dir(kappa))) ** 2),
    ),
    _normalised({alpha: kappa}),
)
_even = line(
    "The mean is the centre",
    eq(OverClasses(at_k(mean(Dir(kappa))) ** 2), 1 / K),
    _normalised({alpha: kappa}),
    mean_claim.result({alpha: kappa, j: k, t: 1}),
)
symmetric = claim(
    "dirichlet-symmetric",
    "Appendix B",
    r"$\operatorname{Dir}(\kappa, \ldots, \kappa)$ peaks at the centre for $\kappa \geq 1$, and moves "
    r"to the corners as $\kappa \to 0$.",
    line(
        "Put in the variance",
        And(
            implies(ge(kappa, 1), surely(SIMPLEX, _log_peak.conclusion)),
            le(1 - Expect(squared_norm(theta), Dir(kappa)), (K - 1) * kappa),
        ),
        _log_peak,
        _corners,
        _even,
        _variance_of({alpha: kappa, j: 1}),
    ),
    choices=[Choice(kappa, "a concentration", 2)],
    origin=PAPER,
)

counts = Vector("c", nonnegative=True)
_joint = Named(
    r"p(\theta \mid \alpha) \prod_{k=1}^{K} \theta_k^{c_k}",
    _p * ProductOverClasses(theta[k] ** counts[k]),
)
_evidence = line(
    "Prior times likelihood is a multiple of the updated density, which integrates to 1",
    eq(Volume(_joint), beta(alpha + counts) / beta(alpha)),
    _normalised({alpha: alpha + counts}),
)
conjugate = claim(
    "dirichlet-conjugate",
    "Appendix B",
    r"Counts $c$ update the prior $\operatorname{Dir}(\alpha)$ to $\operatorname{Dir}(\alpha + c)$.",
    line(
        "Bayes' rule divides by that",
        surely(SIMPLEX, eq(_joint / Volume(_joint), density(alpha + counts))),
        _evidence,
    ),
    choices=[your_alpha, Choice(counts, "your counts", N * f)],
    origin=PAPER,
)


def _log_mean(y: Expr) -> Expr:
    body = _p * sp.log(theta[y])
    return And(Integrable(body, SIMPLEX), eq(Volume(body), digamma(alpha[y]) - digamma(alpha_0)))


_differentiated = line(
    "Differentiate the moments at $u = 0$",
    _log_mean(j),
    moments.result,
    cited.differentiation(
        {cited.F: _p, cited.H: sp.log(theta_j), cited.generating: _moment, cited.r: alpha_j}
    ),
)
log_mean = claim(
    "dirichlet-log-mean",
    "behind Appendix B.1",
    r"The mean of $\log \theta_j$ is a difference of digamma functions.",
    line(
        "That integral is the mean",
        And(_log_mean(j), eq(Expect(sp.log(theta_j), _q), digamma(alpha_j) - digamma(alpha_0))),
        _normalised,
        _differentiated,
    ),
)
_score = line("Recall the mean of the logarithm", _log_mean(j), log_mean.result)
_weighed = line(
    r"Weigh each class by $\alpha_k - 1$, and add",
    eq(
        OverClasses((_alpha_k - 1) * Volume(_p * sp.log(theta[k]))),
        OverClasses((_alpha_k - 1) * (digamma(_alpha_k) - digamma(alpha_0))),
    ),
    _score({j: k}),
)
_written_out = _p * (OverClasses((_alpha_k - 1) * sp.log(theta[k])) - sp.log(beta(alpha)))
_finite_entropy = line(
    "The log density is such a sum plus a constant, so its mean is finite",
    Integrable(Weighted(_p, sp.log(_p)), SIMPLEX),
    _normalised,
    _score({j: k}),
    cited.dominated(Weighted(_p, sp.log(_p)), _written_out),
)
entropy_formula = (
    sp.log(beta(alpha)) + (alpha_0 - K) * digamma(alpha_0) - OverClasses((_alpha_k - 1) * digamma(_alpha_k))
)
entropy_claim = claim(
    "dirichlet-entropy",
    "Appendix B.1",
    r"The differential entropy is $\log \mathrm{B}(\alpha) + (\alpha_0 - K)\psi(\alpha_0)$ "
    r"${}- \sum_k (\alpha_k - 1)\psi(\alpha_k)$.",
    line("Take that mean", eq(entropy(_p, _q), entropy_formula), _normalised, _weighed, _finite_entropy),
    origin=PAPER,
)

q = Function("q", theta)
_any, _flat = q(theta), density(1)
any_density = [your_alpha, Choice(q, r"the density of $\operatorname{Dir}(\alpha)$", _p)]
_has_entropy = [
    Hypothesis("$q$ is a density", is_density(_any, q), met_by={q: _p}),
    Hypothesis("its entropy is finite", Integrable(Weighted(_any, sp.log(_any)), SIMPLEX)),
]
_constant = line(r"With every $\alpha_k = 1$ the density is constant", surely(SIMPLEX, eq(_flat, gamma(K))))
_compared = line(
    r"Put $a = q(\theta)$ and $b = \Gamma(K)$, drop the square, and integrate",
    ge(Volume(Weighted(_any, sp.log(_any)) - _any * sp.log(gamma(K))), Volume(_any - gamma(K))),
    lemmas.root_tangent({lemmas.a: _any, lemmas.b: gamma(K)}),
    given=_has_entropy,
)
uniform = claim(
    "dirichlet-uniform",
    "Appendix B",
    r"$\operatorname{Dir}(1, \ldots, 1)$ is uniform, and no distribution has more entropy.",
    line(
        "Both densities integrate to 1",
        And(_constant.conclusion, le(entropy(_any, q), entropy(_flat, Dir(1)))),
        _constant,
        _compared,
        _normalised({alpha: 1}),
        given=_has_entropy,
    ),
    choices=any_density,
    origin=PAPER,
)
