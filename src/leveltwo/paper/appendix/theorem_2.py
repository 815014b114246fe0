"""Appendix D: with a regulariser, the minimiser does not approach the Dirac measure at θ*."""

from functools import partial

import sympy as sp
from sympy import Eq, Le, Lt

from leveltwo.paper.appendix import choices, dirichlet, evidence, gibbs, lemmas, setting
from leveltwo.paper.appendix.gibbs import GibbsForm, any_density, any_loss, general, region
from leveltwo.paper.appendix.theorem_1 import FINITE_SET, ON_THE_SET
from leveltwo.paper.ledger import cited, example, stated
from leveltwo.paper.ledger.definitions import (
    BOTH,
    BRIER,
    GENERAL,
    LOG,
    C,
    M,
    a2,
    coin,
    data_loss,
    delta,
    epsilon,
    eq,
    finite_on,
    finite_Q,
    finite_set,
    ge,
    gt,
    half,
    in_order,
    j,
    l1_norm,
    lam,
    le,
    learner,
    lt,
    on_the_set,
    over_data,
    risk,
    truth,
    vanishes,
)
from leveltwo.paper.ledger.verdicts import ADDED, FALSE, PAPER, READING
from leveltwo.proofs.language.dirichlet import Dir, alpha, density
from leveltwo.proofs.language.formulas import And, FiniteLoss, Integrable, Within, exists, for_all, surely
from leveltwo.proofs.language.substitution import put
from leveltwo.proofs.language.terms import (
    ENT,
    L1,
    Atoms,
    Coordinate,
    Expect,
    Function,
    Limit,
    Named,
    OverClasses,
    OverLabels,
    Point,
    Positive,
    Same,
    Volume,
    Weighted,
    at_k,
    dirac,
    f,
    spread,
    squared_norm,
    theta,
)
from leveltwo.proofs.language.variables import (
    SIMPLEX,
    Expr,
    FiniteMeasure,
    Grid,
    K,
    N,
    Q,
    Variable,
    Y,
    k,
    positive,
)
from leveltwo.proofs.steps import Hypothesis, chain, line
from leveltwo.proofs.values.choices import Carrier, Choice, Corners, Largest, LargestOverLabels, also_tried

claim = partial(stated, chapter="theorem-2")

# A floor under the minimiser's spread, which gives the theorem for either entropy

A, B = Function("A", theta), Function("B", theta)
_loss = L1(theta, Y)
_level_1_risk = OverLabels(_loss, truth)
_away = squared_norm(theta - truth)


def _floor(below: Expr, above: Expr, where: Expr) -> Expr:
    return Volume(_away * sp.exp(-above / lam), where) / Volume(sp.exp(-below / lam), where)


def _within(term: Expr, bound: Expr) -> Expr:
    return And(le(term, bound), ge(term, -bound))


_low, _high = sp.exp(-B(theta) / lam), sp.exp(-A(theta) / lam)
_between = [
    Hypothesis(
        "the loss lies between two functions $A$ and $B$",
        surely(region, And(le(A(theta), any_loss), le(any_loss, B(theta)))),
        met_by={A: any_loss - 1, B: any_loss + 1},
    ),
    Hypothesis(r"$e^{-A/\lambda}$ has a finite integral", Integrable(_high, region)),
    Hypothesis(r"the region is more than the point $\theta^*$", gt(Volume(_away, region), 0)),
]
show = partial(line, given=_between)
_ordered = show(
    "The exponential keeps their order",
    surely(region, And(le(_low, general.factor), le(general.factor, _high))),
)
_finite = show(
    "So all three have finite integrals",
    And(general.finite, Integrable(_low, region)),
    _ordered,
    cited.dominated(general.factor, _high, region),
    cited.dominated(_low, _high, region),
)
_numerator = show(
    "Bound the numerator of the spread from below",
    ge(Volume(_away * general.factor, region), Volume(_away * _low, region)),
    _ordered,
    _finite,
)
_denominator = show(
    "Bound its denominator from above", le(general.total, Volume(_high, region)), _ordered, _finite
)
_positive = show(
    r"If that numerator were 0, almost every $\theta$ would be $\theta^*$",
    gt(Volume(_away * _low, region), 0),
    _finite,
    cited.null_sets({cited.F: _away * _low, cited.H: _away, Q: region}),
    cases=[gt(Volume(_away * _low, region), 0)],
)
_least = _floor(A(theta), B(theta), region)
floor = claim(
    "gibbs-floor",
    "behind Theorem 2",
    r"The minimiser's spread around $\theta^*$ has a positive floor, which depends only on bounds on the "
    r"loss.",
    show(
        "Divide",
        And(And(_finite.conclusion, gt(_least, 0)), ge(spread(general.measure, truth), _least)),
        _finite,
        _numerator,
        _denominator,
        _positive,
    ),
    choices=[
        *gibbs.your_problem,
        Choice(A, "the least loss of any label", -LargestOverLabels(-_loss, Y)),
        Choice(B, "the largest", LargestOverLabels(_loss, Y)),
    ],
    about="any loss D; the simplex, or a finite set Ω",
)

grid = Grid(r"\mathcal{S}")
_with_truth = Carrier(Q, dirac(truth))
_YOUR_POINTS = r"your points, and $\theta^*$"
_worst = Named("B(%s)", OverClasses(abs(L1(theta, k))), theta)
_on_grid = GibbsForm(data_loss(theta), region=grid)
_your_grid = [Choice(grid, _YOUR_POINTS, _with_truth, name="points"), gibbs.your_density]
_finite_there = Hypothesis(ON_THE_SET, finite_on(grid))
_a_grid = [
    _finite_there,
    Hypothesis(r"$\mathcal{S}$ has a point other than $\theta^*$", gt(Volume(_away, grid), 0)),
]


def _bounded(where: Expr, below: Expr) -> Expr:
    return surely(where, And(le(below, data_loss(theta)), le(data_loss(theta), _worst)))


def _fails(minimiser: GibbsForm, below: Expr, *using: object, **options: object) -> Expr:
    """The same last step serves the finite set and the simplex."""
    where = minimiser.region
    values = {gibbs.D: minimiser.loss, region: where}
    least = _floor(below, _worst, where)
    above = line(
        "So the minimiser's spread stays above a floor that the data do not enter",
        And(minimiser.finite, gt(least, 0), ge(spread(minimiser.measure, truth), least)),
        *using,
        floor.result({**values, A: below, B: _worst}),
        **options,
    )
    return line(
        "That floor is the same for every $N$, so A2 fails",
        And(for_all(f, minimiser.only_minimiser), sp.Not(a2(minimiser.measure))),
        above,
        above({f: truth}),
        gibbs.minimiser.result(values),
        setting.a2_fails.result({learner: minimiser.measure, C: least}),
        **options,
    )


statement = claim(
    "theorem-2",
    "Theorem 2, on our finite set and by our proof",
    r"With Shannon entropy on a finite set, A2 fails for every $\lambda > 0$, and so above the threshold.",
    _fails(
        _on_grid,
        -_worst,
        line(
            "Whatever the data, the average loss is at most the sum of the absolute losses over all labels",
            _bounded(grid, -_worst),
        ),
        given=_a_grid,
        losses=GENERAL,
    ),
    choices=_your_grid,
    about=FINITE_SET,
    origin=READING,
)

_flat = Dir(1)
_room = line(
    r"The uniform distribution has a positive variance, so the simplex is more than the point $\theta^*$",
    gt(Volume(_away), 0),
    dirichlet.normalised.result({alpha: 1}),
    dirichlet.variance.result({alpha: 1, j: 1}),
    lemmas.bias_and_variance({Q: _flat, lemmas.point: truth}),
)
differential = claim(
    "theorem-2-differential",
    "Appendix D, by another proof",
    r"With differential entropy and the averaged loss, A2 fails for every $\lambda > 0$.",
    _fails(
        gibbs.on_data,
        sp.S.Zero,
        _room,
        line(
            "Whatever the data, each loss lies between 0 and its sum over all labels",
            _bounded(SIMPLEX, 0),
            losses=BOTH,
        ),
        losses=BOTH,
    ),
    choices=dirichlet.any_density,
    origin=READING,
)

# Both losses are Lipschitz

_distance, _change = l1_norm(theta - truth), _loss - L1(truth, Y)
_terms = (theta[k] - Same(k, Y)) ** 2 - (truth[k] - Same(k, Y)) ** 2
_each_class = line(
    "Each class moves the Brier loss by at most twice its own change",
    le(abs(_terms), 2 * abs(at_k(theta - truth))),
)
_all_classes = line("Add up the classes", _within(OverClasses(_terms), 2 * _distance), _each_class)
brier_lipschitz = claim(
    "brier-lipschitz",
    "ours, for the hypothesis of Appendix D",
    r"The Brier loss is Lipschitz everywhere, with $L = 2$ in the $\ell_1$ distance.",
    line("That sum is the change in the loss", le(abs(_change), 2 * _distance), _all_classes, losses=BRIER),
)

eta, L, r = map(positive, (r"\eta", "L", "r"))
_one_class = line(
    "One class changes by no more than all together", le(abs(Coordinate(theta - truth, Y)), _distance)
)
_u, _v, _t = positive("u"), positive("v"), Variable("t")
_slope = line(
    r"Above a margin $\eta > 0$, the logarithm has a slope of at most $1/\eta$",
    le(sp.log(_u) - sp.log(_v), _t / eta),
    given=[ge(_v, eta), ge(_t, 0), le(_u - _v, _t)],
)
_near, _true = theta[Y], truth[Y]
_log_lipschitz = line(
    r"So the log-loss has $L = 1/\eta$ as long as the coordinate stays above $\eta$",
    And(FiniteLoss(theta, Y), FiniteLoss(truth, Y), le(abs(_change), _distance / eta)),
    _one_class,
    _slope({_u: _near, _v: _true, _t: _distance}),
    given=[ge(_true, eta + _distance)],
    losses=LOG,
)
_margin = Choice(
    eta,
    r"half the least coordinate of $\theta^*$",
    -LargestOverLabels(-_true, Y) / 2,
    stand_in=choices.SMALL,
)
_locally = exists(
    L,
    exists(
        r,
        for_all(
            [theta, Y],
            le(_distance, r),
            And(FiniteLoss(theta, Y), FiniteLoss(truth, Y), le(abs(_change), L * _distance)),
        ),
    ),
)
_inside = [
    Hypothesis(
        r"every coordinate of $\theta^*$ is at least $2\eta > 0$",
        ge(truth, 2 * eta),
        added=True,
        met_by={eta: sp.Rational(1, 50)},
    )
]
both_lipschitz = claim(
    "losses-lipschitz",
    "ours, for the hypothesis of Appendix D",
    r"Near $\theta^*$, each loss differs from its value there by at most $L$ times the distance.",
    line(
        r"One constant serves both losses within the distance $\eta$",
        _locally,
        brier_lipschitz.result,
        _log_lipschitz,
        given=_inside,
        choose={L: 2 + 1 / eta, r: eta},
        losses=BOTH,
    ),
    counterexample=example(
        r"On the boundary the log-loss is not even finite at $\theta^*$",
        _locally,
        _inside,
        {truth: coin(1), theta: coin(1), Y: 2},
        losses=LOG,
    ),
    choices=[_margin, also_tried(Corners(truth, eta))],
    recorded=ADDED,
)

# The printed proof

rival, at_truth = FiniteMeasure(r"\tilde{Q}"), dirac(truth)
metric = Function("d^{(1)}", theta, truth)
_far = metric(theta, truth)
_mass = Named(r"\tilde{Q}(\mathcal{N}(\theta^*))", Expect(1 - Positive(_far - r), rival))
_setting = [
    Hypothesis(ON_THE_SET, finite_on(finite_set)),
    Hypothesis(
        r"$\theta^*$ is in $\mathcal{S}$, and $\tilde{Q}$ lives there",
        And(Within(truth, finite_set), on_the_set(rival)),
        met_by={rival: Atoms(half, truth, half, Point("p")), finite_set: rival},
    ),
    Hypothesis(
        r"the loss rises by at most $L$ times the distance in $\mathcal{N}$, the ball of radius $r$ around "
        r"$\theta^*$",
        for_all([theta, Y], le(_far, r), And(FiniteLoss(theta, Y), le(_change, L * _far))),
        met_by={
            metric: abs(L1(theta, 1) - L1(truth, 1)) + OverClasses(abs(L1(theta, k) - L1(truth, k))),
            L: 1,
        },
        decided_for=BOTH,  # they are convex, so they rise fastest toward a corner of the ball
    ),
    Hypothesis(r"$\tilde{Q}$ has positive entropy", gt(ENT(rival), 0)),
]
_at_the_truth = _setting[0]({theta: truth})
_supported = Hypothesis(
    r"$\tilde{Q}$ puts all its mass in $\mathcal{N}$", surely(rival, le(_far, r)), added=True
)
_cost = Named(
    r"L\, \tilde{Q}(\mathcal{N}(\theta^*)) \sup_{\theta \in \mathcal{N}(\theta^*)} d^{(1)}(\theta, \theta^*)",
    L * _mass * r,
)
_large = Hypothesis(r"$\lambda$ exceeds the threshold", lt(_cost / ENT(rival), lam))
_tighter = L * Expect(_far, rival)
_enough = Hypothesis(r"$\lambda$ exceeds Appendix F's threshold", gt(lam, _tighter / ENT(rival)))
_rest = risk(at_truth) - lam * ENT(rival)
_first_bound = chain(
    r"The risk of $\tilde{Q}$, beside that of the Dirac measure at $\theta^*$",
    risk(rival),
    (
        "Exchange the two expectations, and add and subtract the Dirac measure's risk. It has no entropy",
        Eq,
        Expect(OverLabels(_change, truth), rival) + _rest,
    ),
    ("Bound the change in the loss by the distance", Le, _tighter + _rest),
    sources=["not in the appendix", "the bound of Appendix F"],
    given=[*_setting, _supported],
)
_all_mass = line(
    r"$\mathcal{N}$ has all the mass", eq(_mass, 1), source="not in the appendix", given=[_supported]
)
_by_radius = line(
    "Bound the distance by the radius",
    le(_tighter, L * r),
    source="not in the appendix",
    given=[_supported],
)
_beaten = lt(risk(rival), risk(at_truth))
_printed = [*_setting, _supported, _large]
_exchanged = chain(
    "The true risk",
    risk(finite_Q),
    (
        "The definition of the true risk",
        Eq,
        OverLabels(Expect(_loss, finite_Q), truth) - lam * ENT(finite_Q),
    ),
    (
        "Exchange the expectations by Fubini–Tonelli, here of finite sums",
        Eq,
        Expect(_level_1_risk, finite_Q) - lam * ENT(finite_Q),
    ),
    sources=["Appendix D, display 1, line 1", "Appendix D, display 1, line 2"],
    given=[_setting[0], Hypothesis("", on_the_set(finite_Q), met_by={finite_set: finite_Q})],
)
_after = -lam * ENT(rival), risk(at_truth)
_wins = chain(
    r"$\tilde{Q}$ beats the Dirac measure at $\theta^*$",
    risk(rival),
    (
        "Add and subtract the Dirac measure's risk",
        Eq,
        in_order(
            Expect(_level_1_risk, rival),
            -OverLabels(L1(truth, Y), truth),
            *_after,
        ),
        _exchanged({finite_Q: rival}),
    ),
    ("The loss is Lipschitz", Le, in_order(_cost, *_after), _first_bound, _all_mass, _by_radius),
    ("λ exceeds the threshold", Lt, risk(at_truth)),
    sources=[f"Appendix D, display 3, line {number}" for number in (1, 2, 3)],
    given=_printed,
)
_no_entropy = line(
    "A Dirac measure has no entropy",
    eq(risk(at_truth), OverLabels(L1(truth, Y), truth)),
    _at_the_truth,
    source="Appendix D, the sentence after display 1",
    given=_setting[:2],
)
_printed_goal = And(on_the_set(rival), _beaten)

_rise = Weighted(Positive(_far), LargestOverLabels(_change, Y) / _far)
_neighbourhood = [
    Choice(finite_set, _YOUR_POINTS, _with_truth, name="points"),
    Choice(metric, r"the $\ell_1$ distance", _distance),
    Choice(
        r,
        r"the radius, in the $\ell_1$ distance, that reaches the farthest point of $\tilde{Q}$",
        Largest(_far, rival, theta),
        stand_in=choices.SMALL,
        name="radius",
    ),
    Choice(
        L,
        r"the loss's steepest finite rise from $\theta^*$, among the corners of $\mathcal{N}$ and the "
        r"points of $\tilde{Q}$ in it",
        Largest(Weighted(1 - Positive(_far - r), _rise), Carrier(rival, Corners(truth, r)), theta),
        stand_in=choices.SMALL,
        name="lipschitz",
    ),
    also_tried(Corners(truth, r)),
]

_tenth = sp.Rational(1, 10)
_coin = coin(7 * _tenth)
printed_proof = claim(
    "theorem-2-proof",
    "Appendix D, the printed proof",
    r"Above the threshold, $\tilde{Q}$ has less true risk than the Dirac measure at $\theta^*$, which is "
    r"therefore not the true risk's minimiser.",
    line(
        "So a distribution on the set has less true risk than that Dirac measure",
        _printed_goal,
        _wins,
        _no_entropy,
        _at_the_truth,
        source="Appendix D, the first sentence after display 3",
        given=_printed,
        losses=GENERAL,
    ),
    counterexample=example(
        r"Take the Brier loss, and a $\tilde{Q}$ with no mass near $\theta^*$. The printed threshold is "
        r"then 0, yet $\tilde{Q}$ loses. This breaks the proof's inequality, and not the theorem",
        _printed_goal,
        _printed,
        {
            truth: _coin,
            rival: Atoms(half, coin(_tenth), half, coin(2 * _tenth)),
            finite_set: Atoms(half, _coin, half / 2, coin(_tenth), half / 2, coin(2 * _tenth)),
            metric: _distance,
            L: 2,
            r: _tenth,
            lam: _tenth,
        },
        brier_lipschitz.result({truth: _coin}),
        losses=BRIER,
    ),
    displays=[
        ("The true risk of a level-2 prediction $Q$ is", _exchanged.steps),
        ("Thus", [_no_entropy]),
        (r"Take a $\tilde{Q}$ for which", [_large]),
        (
            r"If it has all its mass in $\mathcal{N}(\theta^*)$, which is the hypothesis that we add, then",
            _wins.steps,
        ),
    ],
    choices=_neighbourhood,
    recorded=ADDED,
    about=FINITE_SET,
    origin=PAPER,
)

_tighter_goal = And(_beaten, le(_tighter, L * r))
_tighter_hypotheses = [*_setting, _supported, _enough]
_straddles = Atoms(half, _coin, half, coin(_tenth**9))
tighter = claim(
    "theorem-2-tighter",
    "Appendix F, if the Lipschitz bound is only local",
    r"$\tilde{Q}$ still wins if the threshold's numerator is tightened to "
    r"$L\,\mathbb{E}_{\theta \sim \tilde{Q}}\, d^{(1)}(\theta, \theta^*)$, which is never larger.",
    line(
        "So the proof can stop at its first bound, which is never the larger one",
        _tighter_goal,
        _first_bound,
        _by_radius,
        _at_the_truth,
        given=_tighter_hypotheses,
        losses=GENERAL,
    ),
    counterexample=example(
        r"The Lipschitz bound says nothing outside $\mathcal{N}$. Take the log-loss, and put half of "
        r"$\tilde{Q}$ close to an edge",
        _tighter_goal,
        _tighter_hypotheses,
        {
            truth: _coin,
            rival: _straddles,
            finite_set: _straddles,
            metric: _distance,
            L: 4,
            r: _tenth / 2,
            lam: 5,
        },
        _at_the_truth,
        _log_lipschitz({truth: _coin, eta: half / 2}),
        losses=LOG,
    ),
    choices=[*_neighbourhood, _margin],
    recorded=ADDED,
    about=FINITE_SET,
    origin=READING,
)

# The last paragraph

_in_the_limit = GibbsForm(_level_1_risk, region=grid, mark="^*")
_apart = Named("H", _in_the_limit.distance(_on_grid.density))
_size = positive("B")
_at_most = Hypothesis(
    r"$B$ bounds the loss on $\mathcal{S}$, as some number must on a finite set",
    surely(grid, for_all(Y, le(abs(_loss), _size))),
    met_by={_size: 1000},
)
_drift = _size * l1_norm(f - truth)
show = partial(line, given=[_finite_there, _at_most])
_fitted, _ideal = {gibbs.q: _on_grid.density}, {gibbs.q: _in_the_limit.density}
_weights = Hypothesis("", dirichlet.is_density(any_density, any_density, grid), met_by=_fitted)
with_density = partial(line, given=[_finite_there, _at_most, _weights])
_risks = _on_grid.objective(any_density) - _in_the_limit.objective(any_density)
_at_each_point = show(
    "At each point, the loss on the data is close to the true one",
    surely(grid, _within(OverClasses(at_k(f - truth) * L1(theta, k)), _drift)),
)
_averaged = with_density(
    "Average over any weights $q$. The entropy is the same in both risks, and cancels",
    _within(_risks, Volume(any_density * _drift, grid)),
    _at_each_point,
)
_close = with_density("The weights add up to 1", le(abs(_risks), _drift), _averaged)
_minimisers = [gibbs.minimiser.result({gibbs.D: G.loss, region: grid}) for G in (_on_grid, _in_the_limit)]
_separated = show(
    r"Each minimiser wins under its own risk, the true one by $\lambda H$. That needs $\lambda > 0$",
    le(lam * _apart, 2 * _drift),
    _minimisers[0](_ideal),
    _minimisers[1](_fitted),
    _close(_fitted),
    _close(_ideal),
)
_missed, _squared = Positive(_apart - epsilon), squared_norm(f - truth)


def _markov(chance: Expr, error: Expr) -> Expr:
    return le(lam * epsilon * chance, 2 * _size * (K * eta + error / eta))


_by_squares = line(
    r"For any $\eta > 0$, $|x| \leq \eta + x^2/\eta$", le(l1_norm(f - truth), K * eta + _squared / eta)
)
_far_off = show(
    r"So $H$ exceeds $\varepsilon$ only if the frequencies are far off",
    _markov(_missed, _squared),
    _separated,
    _by_squares,
)
_on_average = show(
    "Take the mean over the data. This is Markov's inequality",
    _markov(over_data(_missed), over_data(_squared)),
    _far_off,
)
_rate = show(
    "The frequencies have a mean squared error of at most $1/N$",
    _markov(over_data(_missed), 1 / N),
    _on_average,
    lemmas.sampling_error,
)
_slight = lam * epsilon * delta / (4 * _size * K)
limit = claim(
    "theorem-2-limit",
    "for the last paragraph of Appendix D",
    r"For $\lambda > 0$, the empirical loss minimiser $G$ converges in probability to the true risk's only "
    r"minimiser $G^*$. That is not the Dirac measure at $\theta^*$, and A2 fails.",
    line(
        r"Take $\eta$ small, and then $N$ large. The limit keeps a positive spread around $\theta^*$",
        And(
            _in_the_limit.only_minimiser,
            for_all(epsilon, vanishes(over_data(_missed))),
            gt(spread(_in_the_limit.measure, truth), 0),
            statement.goal,
        ),
        _minimisers[1],
        _rate({eta: _slight}),
        floor.result({gibbs.D: _in_the_limit.loss, region: grid, A: -_size, B: _size}),
        statement.result,
        given=[*_a_grid, _at_most],
        choose={M: 1 / (K * _slight**2)},
        losses=GENERAL,
    ),
    evidence=[evidence.convergence],
    choices=[
        *_your_grid,
        Choice(
            _size,
            "the largest size of the loss there",
            Largest(LargestOverLabels(abs(_loss), Y), _with_truth, theta),
            stand_in=1,
        ),
    ],
    about=FINITE_SET,
)

# The Dirac measure's entropy

_kappa = dirichlet.kappa
_narrow = dirichlet.entropy(density(_kappa), Dir(_kappa))
_formula = (
    2 * sp.loggamma(_kappa)
    - sp.loggamma(2 * _kappa)
    + 2 * (_kappa - 1) * (sp.digamma(2 * _kappa) - sp.digamma(_kappa))
)
_to_zero = for_all(delta, exists(M, for_all(_kappa, ge(_kappa, M), le(abs(_narrow), delta))))
_start, x = positive("M_0"), cited.x
two = partial(line, classes=(2,))
_written = two(
    "For two classes, the entropy is",
    eq(_narrow, _formula),
    dirichlet.entropy_claim.result({alpha: _kappa}),
)
_diverges = two("It falls without bound", eq(Limit(_formula, sp.oo, 1, _kappa), -sp.oo))
_stays_below = two(
    "So in the end it stays below $-1$",
    exists(_start, for_all(x, ge(x, _start), lt(put(_narrow, {_kappa: x}), -1))),
    _written({_kappa: x}),
    _diverges,
    cited.limits({cited.sequence: put(_formula, {_kappa: x}), cited.bound: -1}),
    choose={_start: M},
)
dirac_entropy = claim(
    "dirac-entropy",
    "Appendices D and E, if we read ENT as differential entropy",
    r"$\operatorname{ENT}(\delta_\theta) = 0$, which we take to mean that the entropy of "
    r"$\operatorname{Dir}(\kappa, \ldots, \kappa)$ tends to 0 as it narrows to a point.",
    goal=_to_zero,
    counterexample=example(
        "It does not tend to 0",
        _to_zero,
        [],
        {delta: 1, _kappa: M + _start},
        _written,
        _stays_below({x: M + _start}),
        classes=(2,),
    ),
    recorded=FALSE,
    origin=READING,
)
