"""Appendix E: with a small λ, the minimiser is a Dirac measure; and what is true in its place."""

from functools import partial

import sympy as sp
from sympy import Eq, Ge

from leveltwo.paper.appendix import choices, dirichlet, evidence, gibbs, lemmas, setting
from leveltwo.paper.appendix.gibbs import GibbsForm
from leveltwo.paper.appendix.theorem_1 import FINITE_SET, ON_THE_SET, brier_excess, brier_gap
from leveltwo.paper.ledger import cited, example, stated
from leveltwo.paper.ledger.definitions import (
    BOTH,
    BRIER,
    GENERAL,
    LOG,
    M,
    P,
    a1,
    admissible,
    average,
    best,
    coin,
    data_loss,
    empirical_risk,
    eq,
    finite_learner,
    finite_on,
    finite_P,
    finite_Q,
    finite_set,
    finite_under,
    ge,
    gt,
    half,
    in_order,
    is_dirac,
    j,
    jensen_gap,
    lam,
    le,
    learner,
    lt,
    mean,
    minimises,
    on_the_set,
)
from leveltwo.paper.ledger.verdicts import FALSE, PAPER, READING, TRIVIAL
from leveltwo.proofs.language.dirichlet import alpha
from leveltwo.proofs.language.formulas import (
    And,
    Called,
    FiniteLoss,
    Integrable,
    Within,
    exists,
    for_all,
    implies,
    surely,
)
from leveltwo.proofs.language.substitution import put
from leveltwo.proofs.language.terms import (
    ENT,
    L1,
    Atoms,
    Expect,
    Function,
    Limit,
    Listed,
    Named,
    Point,
    Vertex,
    Volume,
    dirac,
    f,
    spread,
    squared_norm,
    theta,
    total_variance,
)
from leveltwo.proofs.language.variables import (
    SIMPLEX,
    Expr,
    FiniteMeasure,
    K,
    N,
    Variable,
    Y,
    label,
    positive,
)
from leveltwo.proofs.steps import Hypothesis, chain, line
from leveltwo.proofs.values.choices import Atom, Carrier, Choice, Height, Tempered, also_tried

claim = partial(stated, chapter="theorem-3")
weight = Variable(r"\lambda", nonnegative=True)

# The statement, with λ bounded for every Q that is not a Dirac measure

margin = Function(r"\varepsilon", finite_P)
_margin, _spread_out = margin(finite_P), gt(total_variance(finite_P), 0)
_inside = Hypothesis("the loss is finite inside the simplex", finite_on(SIMPLEX))
_strict = Hypothesis(
    r"each non-Dirac $P$ has a Jensen gap of at least $\varepsilon(P) > 0$, for every label",
    for_all(
        finite_P,
        _spread_out,
        And(
            gt(_margin, 0),
            for_all(
                label,
                finite_under(finite_P, label),
                And(FiniteLoss(mean(finite_P), label), ge(jensen_gap(finite_P, label), _margin)),
            ),
        ),
    ),
    met_by={margin: total_variance(finite_P) / 4},
)
_small = Hypothesis(
    r"$\lambda \operatorname{ENT}(P) \leq \varepsilon(P)$ for each non-Dirac $P$",
    for_all(finite_P, _spread_out, le(weight * ENT(finite_P), _margin)),
    met_by={weight: 0, finite_learner: dirac(f)},
)
_condition = [_inside, _strict, _small]

p = positive("p")
_step = Named("v", (Vertex(1) - Vertex(2)) / (2 * K))


def _at(distance: Expr) -> Expr:
    return Named(r"\theta(%s)", 1 / K + distance * _step, distance)


def _loss(distance: Expr) -> Expr:
    return L1(_at(distance), 1)


_u, _t, _w = Variable("u"), Variable("t"), positive("w")
_pair = Atoms(1 - _w, _at(_u), _w, _at(_t))
_interior = line(
    r"Take points $\theta(t)$ on a short line through the centre. They lie inside the simplex",
    Within(_at(_t), SIMPLEX),
    given=[ge(_t, -1), le(_t, 1)],
)
_two_atoms = line(
    r"Apply the hypotheses to a $P$ on two of them",
    le(weight * ENT(_pair), (1 - _w) * _loss(_u) + _w * _loss(_t) - _loss((1 - _w) * _u + _w * _t)),
    _interior,
    _inside({theta: _at(_u)})({Y: 1}),
    _inside({theta: _at(_t)})({Y: 1}),
    _strict({finite_P: _pair})({label: 1}),
    _small({finite_P: _pair}),
    given=[*_condition, And(ge(_u, -1), lt(_u, _t), le(_t, 1), lt(_w, 1))],
)
_bend = Named("C", _loss(1) + _loss(-1) - 2 * _loss(0))
_moved = Atoms(1 - p, _at(0), p, _at(1))
_order_p = line(
    r"Move a mass $p$ from $\theta(0)$ to $\theta(1)$. Use the step before for that pair, for $\theta(-1)$ "
    r"and $\theta(0)$, and for $\theta(-p)$ and $\theta(p)$. Together they bound $\lambda$ times the entropy "
    r"by $Cp$, where $C$ is the loss at $\theta(1)$ and $\theta(-1)$, less twice that at $\theta(0)$",
    le(weight * ENT(_moved), _bend * p),
    _two_atoms({_u: 0, _t: 1, _w: p}),
    _two_atoms({_u: -1, _t: 0, _w: 1 - p}),
    _two_atoms({_u: -p, _t: p, _w: half}),
    given=[*_condition, lt(p, 1)],
)
_entropy_p = line(
    r"Its entropy is at least $p \log(1/p)$",
    ge(ENT(_moved), -p * sp.log(p)),
    lemmas.tangent({lemmas.x: 1 - p}),
    given=[lt(p, 1)],
)
_ratio = line(
    r"Divide by $p$", le(-weight * sp.log(p), _bend), _order_p, _entropy_p, given=[*_condition, lt(p, 1)]
)
_only_zero = line(
    r"For $\lambda > 0$, a small enough $p$ breaks this. So the hypotheses leave only",
    eq(weight, 0),
    _ratio({p: sp.exp(-abs(_bend) / weight - 1)}),
    given=_condition,
    cases=[gt(weight, 0)],
    losses=GENERAL,
)

_is_minimiser = minimises(finite_Q, finite_P, weight)
_minimal = Hypothesis("", _is_minimiser, met_by={weight: 0, finite_Q: dirac(f)})
_at_mean = dirac(mean(finite_Q))
_margin_of_q = margin(finite_Q)
_gaps = line(
    "A $Q$ that is not a Dirac measure pays its Jensen gap on every example",
    ge(average(jensen_gap(finite_Q, label)), _margin_of_q),
    _strict({finite_P: finite_Q}),
    given=[_strict, admissible(finite_Q), gt(total_variance(finite_Q), 0)],
)
_no_worse = line(
    "Yet a minimiser does no worse than the Dirac measure at its mean",
    le(average(jensen_gap(finite_Q, label)), weight * ENT(finite_Q)),
    _minimal({finite_P: _at_mean}),
    given=[_minimal, admissible(_at_mean)],
)
_collapsed = line(
    r"With $\lambda = 0$, both can hold only if the minimiser is a Dirac measure",
    is_dirac(finite_Q),
    _only_zero,
    _strict({finite_P: finite_Q}),
    _gaps,
    _no_worse,
    given=[*_condition, Hypothesis("", _is_minimiser, met_by={finite_Q: dirac(f)})],
    cases=[gt(total_variance(finite_Q), 0)],
)
_fitted = finite_learner(N, f)
_learns = for_all([N, f], minimises(_fitted, finite_P, weight))
statement = claim(
    "theorem-3",
    "Theorem 3, the statement as we read it",
    r"With Shannon entropy, and $\lambda$ small enough for every non-Dirac distribution, every empirical "
    r"loss minimiser is a Dirac measure, so A1 fails.",
    line(
        "A learner that returns a minimiser is thus certain after one example, and A1 fails",
        And(for_all([f, finite_Q], _is_minimiser, is_dirac(finite_Q)), implies(_learns, sp.Not(a1(_fitted)))),
        _collapsed,
        _collapsed({finite_Q: finite_learner(1, f)}),
        Hypothesis("", _learns)({N: 1}),
        setting.a1_fails.result({learner: _fitted}),
        given=[setting.least_at_dirac, *_condition],
        losses=GENERAL,
    ),
    trivial=_only_zero,
    choices=[
        *setting.variance_as_u,
        Choice(margin, "the least Jensen gap of any label", choices.least_gap(finite_P)),
        Choice(_u, "one end of the line", -1),
        Choice(_t, "the other", 1),
        Choice(p, "a small mass", sp.Rational(1, 1000)),
        also_tried(
            _pair,
            _moved,
            put(_pair, {_u: -1, _t: 0, _w: 1 - p}),
            put(_pair, {_u: -p, _t: p, _w: half}),
            _at_mean,
        ),
    ],
    recorded=TRIVIAL,
    about="distributions on finitely many points; the log-loss meets the hypotheses only for K = 2",
    origin=READING,
)

# The printed proof, with λ bounded at the minimiser alone

gap = Variable(r"\varepsilon", nonnegative=True)
_minimiser_there = FiniteMeasure(r"\tilde{Q}^{(N)}")
_its_gap = Variable(r"\varepsilon_{\tilde{Q}^{(N)}}", nonnegative=True)
_centre = Named(r"\tilde{\theta}^{(N)}", mean(_minimiser_there))
_collapsed_there = Named(r"\hat{Q}^{(N)}", dirac(_centre))
_base = empirical_risk(_collapsed_there, weight)


def _on_example(q: Expr) -> Expr:
    return Named("L_E^{(n)}(%s)", Expect(L1(theta, label), q), q)


def _at_point(point: Expr) -> Expr:
    return Named("L_1^{(n)}(%s)", L1(point, label), point)


def _shifted(q: Expr) -> Expr:
    return in_order(average(_on_example(q) - _at_point(mean(_minimiser_there))), -weight * ENT(q), _base)


_objective = average(_on_example(finite_Q)) - weight * ENT(finite_Q)
_tied = {  # two points with the same loss, so that half the mass on each is the minimiser
    f: 1 / K,
    _minimiser_there: Atoms(half, _at(-1), half, _at(1)),
    finite_set: _minimiser_there,
    finite_Q: Atoms(1 / (1 + p), _at(-1), p / (1 + p), _at(1)),
    _its_gap: sp.Rational(1, 100),
    weight: _its_gap,
}
_is_least = Hypothesis(
    r"$\tilde{Q}^{(N)}$ is the empirical loss minimiser on $\mathcal{S}$",
    Called(
        r"\tilde{Q}^{(N)} = \operatorname*{argmin}_{Q} R^{(2)}_{\mathrm{emp}}(Q)",
        And(
            on_the_set(_minimiser_there),
            for_all(
                finite_Q,
                on_the_set(finite_Q),
                le(empirical_risk(_minimiser_there, weight), empirical_risk(finite_Q, weight)),
            ),
        ),
    ),
    met_by=_tied,
    decided_for=("any",),  # `Tempered` is the exact minimiser
)
_at_minimiser = [
    Hypothesis(ON_THE_SET, finite_on(finite_set)),
    _is_least,
    Hypothesis(
        r"its Jensen gap is at least $\varepsilon_{\tilde{Q}^{(N)}}$ for every label",
        for_all(label, ge(jensen_gap(_minimiser_there, label), _its_gap)),
    ),
    Hypothesis(r"$\lambda$ times its entropy is at most that", le(weight * ENT(_minimiser_there), _its_gap)),
]
_of_the_dirac = chain(
    "The risk of the Dirac measure at its mean",
    _base,
    ("A Dirac measure has no entropy", Eq, average(_on_example(_collapsed_there))),
    ("An expectation under it is a value", Eq, average(_at_point(_centre))),
    ("That point was defined as this mean", Eq, average(_at_point(mean(_minimiser_there)))),
    sources=[f"Appendix E, display 2, line {number}" for number in (1, 2, 3)],
    given=_at_minimiser,
)
_comparison = chain(
    r"No $Q$ on $\mathcal{S}$ does better than that Dirac measure",
    empirical_risk(finite_Q, weight),
    ("The definition", Eq, _objective),
    ("Add and subtract the Dirac measure's risk", Eq, _shifted(finite_Q), _of_the_dirac),
    ("Put the minimiser in its place", Ge, _shifted(_minimiser_there)),
    ("Each term is a Jensen gap", Ge, in_order(_its_gap, -weight * ENT(_minimiser_there), _base)),
    ("By the choice of λ", Ge, _base),
    sources=[f"Appendix E, display 3, line {number}" for number in range(1, 6)],
    given=[*_at_minimiser, on_the_set(finite_Q)],
)
printed_proof = claim(
    "theorem-3-proof",
    "Appendix E, the printed inequalities",
    r"If $\lambda$ is small enough for the minimiser alone, the Dirac measure at its mean does at least as "
    r"well as any distribution on the set.",
    line(
        "This holds for every such $Q$",
        for_all(finite_Q, on_the_set(finite_Q), ge(empirical_risk(finite_Q, weight), _base)),
        _comparison,
        source="Appendix E, the sentence before display 3",
        given=_at_minimiser,
        losses=GENERAL,
    ),
    displays=[
        ("For any $N$, take the minimiser, which we seek on a finite set:", [_is_least]),
        (
            r"Call its mean $\tilde{\theta}^{(N)}$, and the Dirac measure there $\hat{Q}^{(N)}$. Then",
            _of_the_dirac.steps,
        ),
        ("So for any $Q$ on the set,", _comparison.steps),
    ],
    choices=[
        Choice(finite_set, "the points of your $Q$", Carrier(finite_Q), name="points"),
        Choice(
            _minimiser_there,
            r"the minimiser on $\mathcal{S}$",
            Tempered(data_loss(theta), finite_set, weight),
            name="minimiser",
        ),
        Choice(
            _its_gap,
            "its least Jensen gap of any label",
            choices.least_gap(_minimiser_there),
            name="gap",
            stand_in=0,
        ),
    ],
    about=FINITE_SET,
    origin=PAPER,
)

_a, _b, _v = Point(r"\theta^{a}"), Point(r"\theta^{b}"), Variable("v", nonnegative=True)


def _on_two(share: Expr, first: Expr = _a, second: Expr = _b) -> Expr:
    return Named("Q_{%s}", Atoms(1 - share, first, share, second), share)


_share = Variable("w", nonnegative=True)
_two_points = [
    Hypothesis(
        "the set has two points, and $Q_w$ puts the weight $w$ on the second",
        And(gt(squared_norm(_a - _b), 0), le(_share, 1)),
    ),
    Hypothesis(
        "$Q_w$ is the empirical loss minimiser there",
        for_all(
            _v, le(_v, 1), le(empirical_risk(_on_two(_share), weight), empirical_risk(_on_two(_v), weight))
        ),
    ),
    Hypothesis(
        r"its Jensen gap is at least $\varepsilon$ for every label",
        for_all(label, ge(jensen_gap(_on_two(_share), label), gap)),
    ),
    Hypothesis(r"$\lambda \operatorname{ENT}(Q_w) \leq \varepsilon$", le(weight * ENT(_on_two(_share)), gap)),
]
_two_goal = is_dirac(_on_two(_share))
_left, _right = coin(half), coin(sp.Rational(3, 4))
_most_entropy = line(
    "Two weights have at most the entropy of equal ones",
    le(ENT(Atoms(1 - _v, _left, _v, _right)), sp.log(2)),
    lemmas.root_tangent({lemmas.a: _v, lemmas.b: half}),
    lemmas.root_tangent({lemmas.a: 1 - _v, lemmas.b: half}),
    given=[le(_v, 1)],
)
at_minimiser = claim(
    "theorem-3-at-minimiser",
    "Theorem 3, on our second reading and our finite set",
    r"If $\lambda$ is small enough for the minimiser alone, then the minimiser on the set is a Dirac "
    r"measure.",
    goal=_two_goal,
    hypotheses=_two_points,
    losses=BRIER,
    counterexample=example(
        "With five heads in eight tosses the two points have the same loss, so the minimiser takes half of "
        "each. The Dirac measure at its mean is not on the set",
        _two_goal,
        _two_points,
        {
            _a: _left,
            _b: _right,
            _share: half,
            f: coin(sp.Rational(5, 8)),
            weight: sp.Rational(1, 100),
            gap: sp.Rational(1, 32),
        },
        _most_entropy,
        losses=BRIER,
    ),
    choices=[
        Choice(_a, "the first point of your $Q$", Atom(finite_P, 0), name="first"),
        Choice(_b, "its last", Atom(finite_P, -1), name="second"),
        Choice(
            _share,
            "the minimiser's weight there",
            Height(Tempered(data_loss(theta), _on_two(half), weight), _b),
        ),
        Choice(
            gap,
            "its least Jensen gap of any label",
            choices.least_gap(_on_two(_share)),
            name="gap",
            stand_in=0,
        ),
    ],
    recorded=FALSE,
    about="a set of two points. That restriction of ours alone makes the counterexample",
    origin=READING,
)

_minimiser = gibbs.on_data
_some_weight = exists(lam, is_dirac(_minimiser.measure))
_never = line(
    r"For the log-loss, $G$ is a Dirichlet distribution, whose variance is positive",
    gt(total_variance(_minimiser.measure), 0),
    dirichlet.normalised.result({alpha: gibbs.fitted_alpha}),
    dirichlet.variance.result({alpha: gibbs.fitted_alpha, j: 1}),
    losses=LOG,
)
differential = claim(
    "theorem-3-differential",
    "Theorem 3, if we read ENT as differential entropy",
    r"With differential entropy and a small enough $\lambda > 0$, the minimiser $G$ is a Dirac measure.",
    goal=_some_weight,
    losses=BOTH,
    counterexample=example(
        r"That is so for every $\lambda$, and any data", _some_weight, [], {}, _never, losses=LOG
    ),
    recorded=FALSE,
    origin=READING,
)

# Almost a Dirac measure

W, power, s, x = Function("W", theta), positive(r"\gamma"), cited.s, cited.x
_excess, _toward = W(theta), best + s * (theta - best)
_tilted = GibbsForm(_excess)
_factor, _shrunk = _tilted.factor, sp.exp(-W(_toward) / lam)
_mean_excess = Expect(_excess, _tilted.measure)
_grows = [
    Hypothesis(
        "the excess loss $W$ is not negative",
        surely(SIMPLEX, ge(_excess, 0)),
        met_by={W: squared_norm(theta - best), power: 2},
    ),
    Hypothesis(
        r"moving toward $\hat{\theta}$ by the factor $s$ scales it by at most $s^\gamma$",
        for_all(s, lt(s, 1), surely(SIMPLEX, le(W(_toward), s**power * _excess))),
    ),
]
show = partial(line, given=[*_grows, lt(s, 1)])
_finite = line(
    r"$e^{-W/\lambda}$ is at most 1, and $W\,e^{-W/\lambda}$ is at most $\lambda$",
    And(_tilted.finite, Integrable(_excess * _factor, SIMPLEX)),
    cited.dominated(_factor, 1),
    cited.dominated(_excess * _factor, lam),
    given=_grows[:1],
)
_volume = show(
    r"Shrink the simplex toward $\hat{\theta}$",
    le(s ** (K - 1) * Volume(_shrunk), _tilted.total),
    _finite,
    cited.scaling({cited.F: _factor, cited.point: best}),
)
_gain = _factor * (1 + (1 - s**power) * _excess / lam)
_tangent = show("The exponential lies over its tangent", surely(SIMPLEX, ge(_shrunk, _gain)))
_integrated = show("Integrate", ge(Volume(_shrunk), Volume(_gain)), _finite, _volume, _tangent)
_for_each = show(
    "Put the two together, and divide by $Z$",
    le((1 - s**power) * _mean_excess, lam * (s ** (1 - K) - 1)),
    _finite,
    _volume,
    _integrated,
)
_ceiling = lam * (sp.exp((K - 1) / x) - 1) / (1 - sp.exp(-power / x))
_bound = (K - 1) * lam / power
_along = line(
    "Put $s = e^{-1/x}$", le(_mean_excess, _ceiling), _finite, _for_each({s: sp.exp(-1 / x)}), given=_grows
)
_limit = line(r"As $x$ grows, $s$ rises to 1", eq(Limit(_ceiling, sp.oo, 1, x), _bound))
scaling = claim(
    "gibbs-scaling",
    "behind Appendix F's remark",
    r"If moving toward $\hat{\theta}$ by a factor $s < 1$ multiplies the excess loss $W$ by at most "
    r"$s^\gamma$, then $\mathbb{E}_G W \leq (K - 1)\lambda/\gamma$.",
    line(
        "The bound holds in the limit too",
        And(_finite.conclusion, le(_mean_excess, _bound)),
        _finite,
        _limit,
        _along({x: M}),
        cited.limits({cited.sequence: _ceiling, cited.bound: _mean_excess})({x: M}),
        given=_grows,
        cases=[gt(_mean_excess, _bound)],
    ),
    choices=[
        choices.best_point,
        Choice(W, "your loss on the data, less its least value", data_loss(theta) - data_loss(best)),
        Choice(power, "the power for a convex loss", 1),
    ],
)

_any, _least = gibbs.any_loss, gibbs.D(best)
_convex = GibbsForm(_any)
_is_convex = [
    Hypothesis(
        r"$D$ is least at $\hat{\theta}$",
        surely(SIMPLEX, ge(_any, _least)),
        met_by={gibbs.D: 1 + squared_norm(theta - best)},
    ),
    Hypothesis(
        r"$D$ is convex on each segment from $\hat{\theta}$",
        for_all(s, lt(s, 1), surely(SIMPLEX, le(gibbs.D(_toward), (1 - s) * _least + s * _any))),
    ),
]
_above_least = GibbsForm(_any - _least)
_first_power = line(
    r"Convexity is the case $\gamma = 1$, with $W = D - D(\hat{\theta})$",
    put(scaling.goal, {W: _any - _least, power: 1}),
    scaling.result({W: _any - _least, power: 1}),
    given=_is_convex,
)
_split = sp.exp(-_least / lam) * ((_any - _least) * _above_least.factor + _least * _above_least.factor)
almost_convex = claim(
    "almost-dirac-convex",
    "Appendix F, made exact",
    r"For any convex loss, the minimiser $G$ is within $(K - 1)\lambda$ of the least loss, at every $N$.",
    line(
        r"The constant $D(\hat{\theta})$ cancels from $G$",
        And(_convex.only_minimiser, le(Expect(_any, _convex.measure) - _least, (K - 1) * lam)),
        _first_power,
        cited.dominated(_any * _convex.factor, _split),
        gibbs.minimiser.result({gibbs.region: SIMPLEX}),
        given=_is_convex,
    ),
    choices=[choices.best_point, choices.loss_on_data(gibbs.D), *dirichlet.any_density],
    about="differential entropy; any convex loss D",
)

almost = claim(
    "almost-dirac",
    "Appendix F, made exact",
    r"For the Brier loss, the minimiser $G$ is almost a Dirac measure: "
    r"$\mathbb{E}_G \|\theta - f\|^2 \leq (K - 1)\lambda/2$ at every $N$.",
    line(
        r"A squared distance is the case $\gamma = 2$. The constant $D(f)$ cancels from $G$",
        And(_minimiser.only_minimiser, le(spread(_minimiser.measure, f), (K - 1) * lam / 2)),
        brier_excess,
        scaling.result({W: squared_norm(theta - f), best: f, power: 2}),
        gibbs.both_finite.result,
        gibbs.minimiser.result({gibbs.D: _minimiser.loss, gibbs.region: SIMPLEX}),
        losses=BRIER,
    ),
    evidence=[evidence.spread],
    choices=dirichlet.any_density,
    about="differential entropy; the averaged loss",
)

# Strict convexity

_not_dirac = Hypothesis("$P$ is not a Dirac measure", gt(total_variance(P), 0))
_has_gap = gt(jensen_gap(P, label), 0)
brier_strict = claim(
    "brier-strict",
    "Appendix F, on the property of Theorem 3",
    "The Brier loss has a positive Jensen gap for every label and every non-Dirac $P$.",
    line("And that is positive", _has_gap, brier_gap, given=[_not_dirac], losses=BRIER),
    origin=READING,
)
_eighth = sp.Rational(1, 8)
_flat = Atoms(half, Listed(half, _eighth, 3 * _eighth), half, Listed(half, 3 * _eighth, _eighth))
_log_hypotheses = [_not_dirac, Hypothesis("its expected loss is finite", finite_under(P, label))]
log_strict = claim(
    "log-loss-strict",
    "Appendix F, on the property of Theorem 3",
    "The log-loss has a positive Jensen gap for every label and every non-Dirac $P$.",
    goal=_has_gap,
    hypotheses=_log_hypotheses,
    losses=LOG,
    counterexample=example(
        r"Spread $P$ over the second and third classes only. The loss $-\log \theta_1$ does not see that",
        _has_gap,
        _log_hypotheses,
        {P: _flat, label: 1},
        losses=LOG,
        classes=(3,),
    ),
    recorded=FALSE,
    origin=READING,
)
