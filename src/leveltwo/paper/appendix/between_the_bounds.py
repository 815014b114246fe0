"""Between the bounds: the schedules λ(N) that meet A1 and A2, and why no loss of one example can."""

from functools import partial

import sympy as sp

from leveltwo.paper.appendix import dirichlet, evidence, gibbs, lemmas, setting, theorem_3
from leveltwo.paper.appendix.gibbs import GibbsForm
from leveltwo.paper.ledger import cited, stated
from leveltwo.paper.ledger.definitions import (
    BOTH,
    LOG,
    C,
    P,
    a1,
    a2,
    average,
    coin,
    data_loss,
    eq,
    expected_loss,
    expected_uncertainty,
    ge,
    gt,
    information,
    is_dirac,
    j,
    lam,
    le,
    learner,
    lt,
    mean,
    over_data,
    truth,
)
from leveltwo.paper.ledger.verdicts import SUPPORTED
from leveltwo.proofs.language.dirichlet import alpha
from leveltwo.proofs.language.formulas import And, for_all, implies, surely
from leveltwo.proofs.language.statements import Evidence
from leveltwo.proofs.language.terms import (
    Frequencies,
    Function,
    Named,
    OverClasses,
    Vertex,
    dirac,
    f,
    spread,
    squared_norm,
    theta,
    total_variance,
)
from leveltwo.proofs.language.variables import Expr, K, Measure, N, Q, Variable, Y, k, label, positive
from leveltwo.proofs.steps import Hypothesis, line
from leveltwo.proofs.values.choices import Choice, Minimiser

claim = partial(stated, chapter="between-the-bounds")
log = partial(line, losses=LOG)


def minimiser(weight: Expr) -> Expr:
    return GibbsForm(data_loss(theta), weight).measure


_G, _finite = minimiser(lam), gibbs.both_finite.result

_unbiased = line(
    "The frequencies are unbiased",
    eq(OverClasses(truth[k] * over_data(f[k])), squared_norm(truth)),
    cited.multinomial({j: k}),
)

# A2

_centre = gibbs.fitted_alpha / (K + 1 / lam)
_bias = log(
    r"For the log-loss, $G$ is a Dirichlet distribution, so its bias is known",
    eq(squared_norm(mean(_G) - f), squared_norm(_centre - f)),
    dirichlet.normalised.result({alpha: gibbs.fitted_alpha}),
    dirichlet.mean_claim.result({alpha: gibbs.fitted_alpha, j: k, cited.t: 1}),
)
_small_bias = line(r"That bias is small with $\lambda$", le(squared_norm(_centre - f), K * lam))
_small_variance = log("So is the variance", le(total_variance(_G), lam), gibbs.log_form.result)
_own_spread = line(
    "So for both losses, the spread around the frequencies is small",
    le(spread(_G, f), (K + 1) * lam),
    _finite,
    theorem_3.almost.result,
    _bias,
    _small_bias,
    _small_variance,
    lemmas.bias_and_variance({Q: _G, lemmas.point: f}),
    losses=BOTH,
)
_triangle = line(
    r"Split the distance from $\theta^*$ at $f$",
    le(spread(Q, truth), 2 * spread(Q, f) + 2 * squared_norm(f - truth)),
)
_on_average = line(
    "Put these together, and take the mean over the data",
    le(over_data(spread(_G, truth)), 2 * (K + 1) * lam + over_data(2 * squared_norm(f - truth))),
    _finite,
    _own_spread,
    _triangle({Q: _G}),
    losses=BOTH,
)
_rate = line(
    "The second term is at most $2/N$",
    le(over_data(spread(_G, truth)), 2 * (K + 1) * (lam + 1 / N)),
    _on_average,
    lemmas.sampling_error,
    losses=BOTH,
)
_scheduled = minimiser(setting.weight)
meets_a2 = claim(
    "schedule-a2",
    "beyond Appendix F",
    r"A2 holds for the minimiser $G$ if $\lambda(N) \to 0$.",
    line(
        "So the expected spread vanishes, and A2 holds",
        a2(_scheduled),
        _finite({lam: setting.weight}),
        _rate({lam: setting.weight}),
        setting.a2_holds.result({learner: _scheduled, C: 2 * (K + 1)}),
        given=[setting.stays_positive, setting.shrinks],
        losses=BOTH,
    ),
    choices=[setting.one_over_n],
    about="differential entropy; the averaged loss",
)

# A1, for the log-loss and the total variance

impurity = Named(r"\rho", 1 - squared_norm(truth))
_rho, _most = Variable(r"\rho", nonnegative=True), 1 - 1 / K
_tau = positive(r"\tau")


_your_rho = Choice(_rho, r"its value at your $\theta^*$", impurity)


def _formula(s: Expr, size: Expr, rho: Expr) -> Expr:
    top = (K - 1) * (K + 2 * s) + s**2 * rho * (1 - sp.S.One / size)
    return Named("u(%s, %s, %s)", top / ((K + s) ** 2 * (K + s + 1)), s, size, rho)


formula = claim(
    "schedule-variance",
    "beyond Appendix F",
    r"For the log-loss, the expected total variance of $G$ depends on $\theta^*$ only through "
    r"$\rho = 1 - \|\theta^*\|^2$, and is affine in it. With $s = 1/\lambda$, we call it $u(s, N, \rho)$.",
    log(
        r"Put that mean of $\|f\|^2$ into the variance. Here $s = 1/\lambda$",
        eq(over_data(total_variance(_G)), _formula(Named("s", 1 / lam), N, impurity).definition),
        log(
            r"The variance of $G$ is affine in $\|f\|^2$",
            eq(over_data(total_variance(_G)), over_data(gibbs.log_variance)),
            gibbs.log_form.result,
        ),
        lemmas.sampling_error,
        _unbiased,
    ),
)
_range = line(
    r"$\rho$ runs from 0 at a vertex to $1 - 1/K$ at the centre",
    And(ge(impurity, 0), le(impurity, _most)),
    line("A squared distance is not negative", ge(squared_norm(truth - 1 / K), 0)),
)
_x, _y, _share = Variable("x"), Variable("y"), Variable("w", nonnegative=True)
_between = line(
    "A mixture of two numbers keeps their sign",
    And(
        ge((1 - _share) * _x + _share * _y, 0),
        implies(gt(_x, 0), gt(_y, 0), gt((1 - _share) * _x + _share * _y, 0)),
    ),
    given=[And(le(_share, 1), ge(_x, 0), ge(_y, 0))],
    cases=[gt(_share, 0)],
)


def _fall(inverse: Expr, size: Expr, g: Expr) -> Expr:
    """From one size to the next, where ``inverse(size)`` is 1/λ."""
    return _formula(inverse(size), size, g) - _formula(inverse(size + 1), size + 1, g)


def _for_every_g(inverse: Expr, size: Expr) -> object:
    return _between({_x: _fall(inverse, size, 0), _y: _fall(inverse, size, _most), _share: _rho / _most})


def _uncertainty(inverse: Expr, *sizes: Expr, source: Expr = truth) -> list[object]:
    return [formula.result({lam: 1 / inverse(sp.sympify(size)), N: size, truth: source}) for size in sizes]


def _expected(q: Expr, size: Expr, source: Expr = truth) -> Expr:
    return Named("V(%s, %s)", expected_uncertainty(q, total_variance, size, source), size, source)


def _summed(size: Expr) -> Expr:
    return _tau * size


condition = le(
    2 * _tau**3 * (_tau + 1), K**4 + 7 * K**3 * _tau + 13 * K**2 * _tau**2 + K**2 * _tau + 6 * K * _tau**3
)
_ends = line(
    r"Summed, $s = \tau N$. From $N = 2$ on, $u$ falls at both ends of the range of $\rho$",
    And(gt(_fall(_summed, N, 0), 0), gt(_fall(_summed, N, _most), 0)),
    given=[ge(N, 2)],
)
_later = line(
    r"So it falls for every $\rho$",
    gt(_fall(_summed, N, _rho), 0),
    _ends,
    _for_every_g(_summed, N),
    given=[ge(N, 2), le(_rho, _most)],
)
_first_fall = ge(_fall(_summed, 1, _most), 0)
_first_ends = line(
    "From $N = 1$ to 2 it falls at a vertex. At the centre, clearing the denominators gives the threshold",
    And(gt(_fall(_summed, 1, 0), 0), implies(condition, _first_fall), implies(_first_fall, condition)),
)
_first = line(
    r"So the threshold decides that step for every $\rho$",
    ge(_fall(_summed, 1, _rho), 0),
    _first_ends,
    _for_every_g(_summed, 1),
    given=[condition, le(_rho, _most)],
)
_summed_minimiser = minimiser(1 / _summed(N))
_now, _next = (_expected(_summed_minimiser, size) for size in (N, N + 1))
_falls = log(
    r"In terms of the minimiser's expected variance $V(N, \theta^*)$",
    lt(_next, _now),
    _range,
    _later({_rho: impurity}),
    *_uncertainty(_summed, N, N + 1),
    given=[ge(N, 2)],
)
_never_rises = log(
    "If the threshold is met, the first step does not rise either",
    le(_next, _now),
    _range,
    _falls,
    _first({_rho: impurity}),
    *_uncertainty(_summed, N, N + 1),
    given=[condition],
    cases=[eq(N, 1)],
)
_enough = log(
    "So A1 holds: $V$ never rises, and is smaller at $N = 3$ than at $N = 1$",
    a1(_summed_minimiser, total_variance),
    _never_rises,
    _never_rises({N: 1}),
    _falls({N: 2}),
    given=[condition],
    choose={N: 3},
)
_at_centre = Hypothesis("A1 holds at the centre", a1(_summed_minimiser, total_variance, 1 / K))
_finite_at_each_size = [_finite({lam: 1 / _summed(size)}) for size in (1, N, N + 1)]
_first_step = log(
    "Conversely, A1 at the centre includes its first step",
    le(*(_expected(_summed_minimiser, size, 1 / K) for size in (2, 1))),
    _at_centre({N: 1}),
    *_finite_at_each_size,
    given=[_at_centre],
)
_in_numbers = log(
    "In terms of $u$",
    _first_fall,
    _first_step,
    *_finite_at_each_size,
    *_uncertainty(_summed, 1, 2, source=1 / K),
    given=[_at_centre],
)
_needed = log(
    "So the threshold is needed",
    condition,
    _in_numbers,
    _first_ends,
    *_finite_at_each_size,
    given=[_at_centre],
)
threshold = claim(
    "schedule-threshold",
    "beyond Appendix F",
    r"Sum the log-loss, and put $\tau = 1/\lambda$. The expected variance $V$ falls at every step from "
    r"$N = 2$ on, and A1 holds for every $\theta^*$ exactly when $2\tau^3(\tau + 1)$ "
    r"${}\leq K^4 + 7K^3 \tau$ ${}+ 13K^2 \tau^2$ ${}+ K^2 \tau + 6K \tau^3$.",
    log(
        "Collect the three parts",
        And(
            for_all(N, ge(N, 2), _falls.conclusion),
            implies(condition, _enough.conclusion),
            implies(_at_centre.conclusion, condition),
        ),
        _falls,
        _enough,
        _needed,
    ),
    choices=[Choice(_tau, r"$1/\lambda$, or else 1", 1 / lam, 1), _your_rho],
    about="total variance as the measure of uncertainty",
)

bayes = claim(
    "schedule-bayes",
    "beyond Appendix F",
    r"A1 holds for the log-loss with $\lambda(N) = 1/N$.",
    log(
        r"With $\tau = 1$ the threshold is met for every $K$",
        a1(minimiser(1 / N), total_variance),
        threshold.result({_tau: 1}),
    ),
    about="total variance as the measure of uncertainty",
)


def _squared(size: Expr) -> Expr:
    return size**2


_square_ends = line(
    r"With $s = N^2$, $u$ falls at both ends of the range of $\rho$",
    And(gt(_fall(_squared, N, 0), 0), gt(_fall(_squared, N, _most), 0)),
)
_square_falls = line(
    r"So it falls for every $\rho$",
    gt(_fall(_squared, N, _rho), 0),
    _square_ends,
    _for_every_g(_squared, N),
    given=[le(_rho, _most)],
)
_square_minimiser = minimiser(1 / N**2)
_square_step = log(
    r"In terms of the minimiser's expected variance $V(N, \theta^*)$",
    lt(*(_expected(_square_minimiser, size) for size in (N + 1, N))),
    _range,
    _square_falls({_rho: impurity}),
    *_uncertainty(_squared, N, N + 1),
)
square = claim(
    "schedule-square",
    "beyond Appendix F",
    r"A1 holds for the log-loss with $\lambda(N) = 1/N^2$.",
    log(
        "So A1 holds",
        a1(_square_minimiser, total_variance),
        _square_step,
        _square_step({N: 1}),
        choose={N: 2},
    ),
    choices=[_your_rho],
    about="total variance as the measure of uncertainty",
)

_power = positive(r"\gamma")
_tenfold = lt(
    *(
        expected_uncertainty(minimiser(N**-_power), information, size, coin(sp.Rational(7, 10)))
        for size in (10 * N, N)
    )
)
powers = claim(
    "schedule-a1",
    "beyond Appendix F",
    r"For $\theta^* = (0.7, 0.3)$ and $\lambda(N) = N^{-\gamma}$, expected mutual information falls from "
    r"$N$ to $10N$, for $N = 10, 100, 1000$ and $\gamma = 1/2, 1, 2$.",
    goal=_tenfold,
    hypotheses=[
        Hypothesis(r"$\gamma$ is $1/2$, 1 or 2", eq((2 * _power - 1) * (_power - 1) * (_power - 2), 0)),
        Hypothesis("$N$ is 10, 100 or 1000", eq((N - 10) * (N - 100) * (N - 1000), 0)),
    ],
    losses=BOTH,
    classes=(2,),
    evidence=[
        Evidence(
            "Follow each schedule with both losses, over 40 quantiles of the data",
            evidence.schedules,
            _tenfold,
        )
    ],
    recorded=SUPPORTED,
    about="the coin",
)

# No loss of one example can work

L2, choice = Function("L_2", Q, label), Function(r"\Psi", f, returns=Measure)
_chosen, _corner = choice(f), choice(Vertex(Y))


def _averaged(q: Expr) -> Expr:
    return average(L2(q, label))


def _total(q: Expr) -> Expr:
    return Named(r"\sum_{n=1}^{%s} %s", N * _averaged(q), N, L2(q, label))


_by_frequencies = Hypothesis(
    r"$\Psi(f)$ minimises the averaged loss $L_2$, with ties broken in a way that does not depend on $N$",
    for_all([f, P], le(_averaged(_chosen), _averaged(P))),
    met_by={L2: total_variance(Q), choice: dirac(f)},
)
_also_summed = line(
    r"$\Psi(f)$ minimises the summed loss too, so either way the prediction depends on the data only "
    r"through $f$",
    for_all([N, f, P], le(_total(_chosen), _total(P))),
    given=[_by_frequencies],
)
_left_over = spread(_corner, Vertex(Y))
_at_vertex = line(
    r"If $\theta^*$ is a vertex, the frequencies are always that vertex. So A2 there leaves $\Psi$ no spread",
    is_dirac(_corner),
    cited.one_class({cited.of_frequencies: spread(_chosen, Vertex(Y))}),
    setting.a2_fails.result({learner: _chosen, truth: Vertex(Y), C: _left_over}),
    lemmas.bias_and_variance({Q: _corner, lemmas.point: Vertex(Y)}),
    given=[Hypothesis("", a2(_chosen, Vertex(Y)), met_by={choice: dirac(f)})],
    cases=[gt(_left_over, 0)],
)
_at_vertices = for_all(Y, a2(_chosen, Vertex(Y)))
_after_one = line(
    r"After one example the frequencies are a vertex, whatever $\theta^*$ is",
    surely(Frequencies(1, truth), is_dirac(_chosen), f),
    _at_vertex,
    cited.one_label({cited.of_frequencies: total_variance(_chosen)}),
    given=[Hypothesis("", _at_vertices, met_by={choice: dirac(f)})],
)
no_loss = claim(
    "no-loss-works",
    "beyond the three theorems",
    r"A learner that sees only the frequencies $f$ cannot meet both A1 and A2 at every $\theta^*$: if A2 "
    r"holds at the vertices, then A1 fails everywhere. The minimiser of any loss of one example, averaged or "
    r"summed, is such a learner if its ties are broken without regard to $N$. This says nothing against a "
    r"loss that is excused from A2 at the vertices.",
    line(
        "So the learner is certain after one example, and A1 fails",
        And(_also_summed.conclusion, implies(_at_vertices, sp.Not(a1(_chosen)))),
        _also_summed,
        _after_one,
        setting.a1_fails.result({learner: _chosen}),
        given=[setting.least_at_dirac, _by_frequencies],
    ),
    choices=[
        *setting.variance_as_u,
        Choice(L2, "the expected level-1 loss", expected_loss(Q, label)),
        Choice(choice, "its minimiser, a Dirac measure", dirac(Minimiser(f))),
    ],
    about="any level-2 loss",
)
