"""Appendix C: without a regulariser, the empirical loss minimiser is a Dirac measure."""

from functools import partial

import sympy as sp
from sympy import Eq, Ge

from leveltwo.paper.appendix import choices, evidence, lemmas, setting
from leveltwo.paper.ledger import cited, example, stated
from leveltwo.paper.ledger.definitions import (
    BOTH,
    BRIER,
    GENERAL,
    LOG,
    P,
    U,
    a1,
    admissible,
    average,
    best,
    coin,
    data_loss,
    empirical_risk,
    eq,
    finite_on_data,
    finite_under,
    ge,
    gt,
    half,
    is_dirac,
    jensen_gap,
    le,
    learner,
    mean,
    minimises,
)
from leveltwo.paper.ledger.verdicts import ADDED, PAPER
from leveltwo.proofs.language.formulas import And, FiniteLoss, Integrable, exists, for_all, implies, surely
from leveltwo.proofs.language.terms import (
    L1,
    Atoms,
    Expect,
    Named,
    OverClasses,
    dirac,
    f,
    spread,
    squared_norm,
    theta,
    total_variance,
)
from leveltwo.proofs.language.variables import Expr, Measure, N, Q, k, label
from leveltwo.proofs.steps import Hypothesis, chain, line
from leveltwo.proofs.values.choices import Choice, Minimiser, OnlyMinimiser, also_tried

claim = partial(stated, chapter="theorem-1")
PROPER = (*BOTH, "spherical")  # their least point is f, and takes no search
FINITE_SET = "a finite set of θ, which we added"
ON_THE_SET = r"the loss is finite on $\mathcal{S}$. That θ is kept to such a finite set is our addition"


def _jensen(q: Expr) -> Hypothesis:
    holds = And(FiniteLoss(mean(q), label), ge(jensen_gap(q, label), 0))
    return Hypothesis(
        "the loss at the mean is at most the expected loss",
        for_all([q, label], finite_under(q, label), holds),
        decided_for=BOTH,
    )


convex = _jensen(P)

# The printed proof

chosen = Measure(r"\tilde{Q}^{(N)}")
centre = Named(r"\tilde{\theta}^{(N)}", mean(chosen))
_collapsed_there = Named(r"\hat{Q}^{(N)}", dirac(centre))
_lowest = Hypothesis(
    r"$\tilde{Q}^{(N)}$ minimises the loss at the mean, and $\tilde{\theta}^{(N)}$ is its mean",
    And(
        finite_on_data(centre), for_all(Q, finite_on_data(mean(Q)), le(data_loss(centre), data_loss(mean(Q))))
    ),
    met_by={chosen: dirac(f)},
    decided_for=PROPER,
)
_printed = [_jensen(Q), _lowest]
_at_its_mean = average(L1(mean(chosen), label))
_lower_bound = chain(
    "Every $Q$ is bounded below by the risk of one Dirac measure",
    empirical_risk(Q),
    ("There is no regulariser", Eq, average(Expect(L1(theta, label), Q))),
    ("Jensen's inequality, which the theorem assumes", Ge, average(L1(mean(Q), label))),
    ("No mean does better", Ge, _at_its_mean),
    ("That is the Dirac measure's risk", Eq, empirical_risk(_collapsed_there)),
    sources=[
        "Appendix C, display 1",
        "Appendix C, display 2",
        *["Appendix C, the sentence after display 3"] * 2,
    ],
    given=[*_printed, admissible(Q)],
)
_of_the_dirac = chain(
    "The risk of that Dirac measure",
    empirical_risk(_collapsed_there),
    ("As in the first display", Eq, average(Expect(L1(theta, label), _collapsed_there))),
    ("An expectation under a Dirac measure is a value", Eq, average(L1(centre, label))),
    ("That point was defined as this mean", Eq, _at_its_mean),
    sources=[f"Appendix C, display 3, line {number}" for number in (1, 2, 3)],
    given=_printed,
)
_some_minimiser = line(
    "So that Dirac measure is a minimiser",
    minimises(_collapsed_there, Q),
    _lower_bound,
    _of_the_dirac,
    source="Appendix C, the last sentence",
    given=_printed,
)
_certain = for_all([N, f], is_dirac(setting.fitted))
exists_claim = claim(
    "theorem-1-exists",
    "Appendix C, the printed proof",
    "Let the level-1 loss be convex, and attain its minimum on the data. Without a regulariser, some Dirac "
    "measure then minimises the empirical risk, at every $N$. A learner that returns it fails A1.",
    line(
        "A learner that returns it at every $N$ is certain after one example, so A1 fails",
        And(_some_minimiser.conclusion, implies(_certain, sp.Not(a1(setting.fitted)))),
        _some_minimiser,
        Hypothesis("", _certain)({N: 1}),
        setting.a1_fails.result,
        source="Appendix C, the last sentence, for such a learner only",
        given=[*_printed, setting.least_at_dirac],
        losses=GENERAL,
    ),
    evidence=[evidence.programme],
    displays=[
        ("The empirical risk of a level-2 prediction $Q$ is", _lower_bound.steps[:1]),
        ("By the assumption on the level-1 loss,", _lower_bound.steps[1:2]),
        (
            r"Let $\tilde{Q}^{(N)}$ minimise that right-hand side. Call its mean $\tilde{\theta}^{(N)}$, "
            r"and the Dirac measure there $\hat{Q}^{(N)}$. Then",
            _of_the_dirac.steps,
        ),
        (
            r"Thus no $Q$ has less risk than $\hat{Q}^{(N)}$, says the appendix. Spelt out, that is",
            _lower_bound.steps[2:],
        ),
    ],
    choices=[
        Choice(
            chosen,
            "the Dirac measure at the best point found for the data",
            dirac(Minimiser(f)),
            name="minimiser",
        ),
        *setting.variance_as_u,
    ],
    origin=PAPER,
)

# The statement


def only_minimiser(point: Expr) -> Expr:
    excess = data_loss(theta) - data_loss(point)
    strictly = And(ge(excess, 0), implies(le(excess, 0), eq(squared_norm(theta - point), 0)))
    formula = And(finite_on_data(point), for_all(theta, finite_on_data(theta), strictly))
    return OnlyMinimiser(r"%s \text{ is the only minimiser of } D", formula, point)


_unique = Hypothesis(
    "on every data set, the level-1 loss has only one minimiser",
    for_all(f, exists(best, only_minimiser(best))),
    added=True,
    met_by={best: f, learner: dirac(f)},
    decided_for=PROPER,
)
_excess = data_loss(theta) - data_loss(best)
_is_minimiser = minimises(Q, P)
show = partial(
    line,
    given=[
        Hypothesis("", only_minimiser(best), met_by={best: f}),
        Hypothesis("", _is_minimiser, met_by={Q: dirac(best)}),
    ],
)
_finite = show("The loss is finite wherever a minimiser $Q$ has mass", surely(Q, finite_on_data(theta)))
_no_excess = show(
    r"The risk is linear in $Q$, and $Q$ does no worse than the Dirac measure at $\hat{\theta}$",
    And(Integrable(_excess, Q), le(Expect(_excess, Q), 0)),
    _finite,
    Hypothesis("", _is_minimiser)({P: dirac(best)}),
)
_no_spread = show(
    r"The excess is positive off $\hat{\theta}$, so $Q$ has no mass there. This covers a $Q$ with a density "
    r"too",
    eq(spread(Q, best), 0),
    _finite,
    _no_excess,
    cited.null_sets({cited.F: _excess, cited.H: squared_norm(theta - best)}),
)
_collapsed = show(
    "So it has no variance", is_dirac(Q), _no_spread, lemmas.bias_and_variance({lemmas.point: best})
)
_every = line(
    "This holds on every data set", for_all([f, Q], _is_minimiser, is_dirac(Q)), _collapsed, given=[_unique]
)
_at_one = Hypothesis("", for_all([N, f], minimises(setting.fitted, P)))
_goal = And(_every.conclusion, implies(_at_one.formula, sp.Not(a1(setting.fitted))))
_hypotheses = [setting.least_at_dirac, convex, _unique]

_choices = [*setting.variance_as_u, choices.best_point, also_tried(dirac(best))]
_narrowing = Atoms(half, coin(half + half / N), half, coin(half - half / N))
constant = partial(line, losses=("constant",), classes=(2,))
_tie = constant(
    r"Under a constant loss every distribution is a minimiser. So is the one on $1/2 \pm 1/(2N)$, whose "
    "variance falls with $N$, and it meets A1",
    And(for_all([N, f], minimises(_narrowing, P)), a1(_narrowing, total_variance)),
    choose={N: 2},
)
statement = claim(
    "theorem-1",
    "Theorem 1, the statement",
    "Without a regulariser, every empirical loss minimiser is a Dirac measure, so A1 fails.",
    line(
        "A learner that returns a minimiser is thus certain after one example, and A1 fails",
        _goal,
        _every,
        _every({Q: setting.first}),
        _at_one({N: 1}),
        setting.a1_fails.result,
        given=_hypotheses,
        losses=GENERAL,
    ),
    counterexample=example(
        "That loss is convex, so the other hypotheses hold",
        _goal,
        _hypotheses,
        {U: total_variance(Q), setting.floor: 0, learner: _narrowing, N: 2},
        _tie,
        losses=("constant",),
        classes=(2,),
    ),
    choices=_choices,
    recorded=ADDED,
    origin=PAPER,
)

# Both losses meet the hypotheses

brier_gap = line(
    "For the Brier loss, expand the square. The gap is the variance",
    eq(jensen_gap(P, label), total_variance(P)),
    losses=BRIER,
)
_entry, _mean_entry = theta[label], mean(P)[label]
_positive_mean = line(
    "For the log-loss, a finite expected loss makes the mean positive",
    gt(_mean_entry, 0),
    given=[finite_under(P, label)],
    losses=LOG,
)
_log_gap = chain(
    "The log-loss",
    jensen_gap(P, label),
    ("Write out the loss", Eq, Expect(sp.log(_mean_entry) - sp.log(_entry), P), _positive_mean),
    (
        "The logarithm lies under its tangent",
        Ge,
        Expect(1 - _entry / _mean_entry, P),
        _positive_mean,
        lemmas.tangent({lemmas.x: _entry / _mean_entry}),
    ),
    ("That has mean 0", Eq, 0, _positive_mean),
    given=[finite_under(P, label)],
    losses=LOG,
)
both_convex = claim(
    "losses-convex",
    "Appendices C and F",
    "For the Brier loss and the log-loss, the loss at the mean is at most the expected loss.",
    line("So neither gap is negative", convex.conclusion, brier_gap, _positive_mean, _log_gap, losses=BOTH),
    origin=PAPER,
)

_over_f = data_loss(theta) - data_loss(f)
_roots = OverClasses((sp.sqrt(theta[k]) - sp.sqrt(f[k])) ** 2)
_ratio = theta[label] / f[label]
brier_excess = line(
    "For the Brier loss, the excess over $f$ is a squared distance",
    eq(_over_f, squared_norm(theta - f)),
    losses=BRIER,
)
_log_excess = chain(
    "For the log-loss it is at least a quarter of that",
    _over_f,
    ("Write out the loss. Classes that were never seen do not enter", Eq, average(-sp.log(_ratio))),
    (
        r"Apply the tangent bound to $\sqrt{\theta_y / f_y}$",
        Ge,
        average(2 - 2 * sp.sqrt(_ratio)),
        lemmas.tangent({lemmas.x: sp.sqrt(_ratio)}),
    ),
    ("Both vectors add up to 1", Eq, _roots),
    (
        r"Each $\theta_k - f_k$ is the difference of the roots times their sum, which is at most 2",
        Ge,
        squared_norm(theta - f) / 4,
    ),
    given=[finite_on_data(theta)],
    losses=LOG,
)
both_proper = claim(
    "losses-proper",
    "ours, for the added hypothesis",
    "Both losses are strictly proper: on data with frequencies $f$, their only minimiser is $f$.",
    line("So the excess is positive off $f$", only_minimiser(f), brier_excess, _log_excess, losses=BOTH),
)

for_both = claim(
    "theorem-1-losses",
    "Theorem 1, for the usual losses",
    "For the Brier loss and the log-loss, Theorem 1 holds with no added hypothesis.",
    line(
        "The two claims above meet its hypotheses on the loss",
        _goal,
        both_convex.result,
        line(
            "The only minimiser is $f$", _unique.conclusion, both_proper.result, choose={best: f}, losses=BOTH
        ),
        statement.result,
        given=[setting.least_at_dirac],
        losses=BOTH,
    ),
    choices=_choices,
)
