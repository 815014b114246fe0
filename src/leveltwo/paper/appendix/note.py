"""The note on entropy, mutual information and variance. An ensemble is a Q with one atom for each member."""

from functools import partial

import sympy as sp
from sympy import Eq, Le

from leveltwo.paper.appendix import evidence, lemmas
from leveltwo.paper.appendix.theorem_1 import brier_gap
from leveltwo.paper.ledger import cited, example, stated
from leveltwo.paper.ledger.definitions import (
    BRIER,
    P,
    coin,
    eq,
    finite_P,
    finite_Q,
    ge,
    gt,
    half,
    information,
    j,
    jensen_gap,
    l1_norm,
    label_entropy,
    le,
    lt,
    mean,
)
from leveltwo.paper.ledger.verdicts import FALSE, NOTE, SUPPORTED
from leveltwo.proofs.language.dirichlet import Dir
from leveltwo.proofs.language.formulas import And, Within, implies
from leveltwo.proofs.language.statements import Evidence
from leveltwo.proofs.language.terms import (
    Atoms,
    Expect,
    Limit,
    Listed,
    Named,
    OverClasses,
    Vector,
    Weighted,
    at_k,
    dirac,
    squared_norm,
    theta,
    total_variance,
)
from leveltwo.proofs.language.variables import SIMPLEX, Expr, K, Variable, k, label, positive
from leveltwo.proofs.steps import Hypothesis, chain, line
from leveltwo.proofs.values.choices import Choice

claim = partial(stated, chapter="measures")
Q = finite_Q
m = Named("m", mean(Q))
p_k, m_k = theta[k], m[k]
variance_k = Named(r"\operatorname{Var}_Q \theta_{%s}", Expect((p_k - m_k) ** 2, Q), k)
_inside = Hypothesis(
    "every class has a positive mean $m_k$, which we add for its logarithm's sake", Within(m, SIMPLEX)
)


def _proxy(q: Expr) -> Expr:
    return Named(r"\hat{\sigma}^2", OverClasses(Expect(at_k(theta - mean(q)) ** 2, q)) / K)


_divergence = Named(
    r"\operatorname{KL}(%s \,\|\, m)",
    OverClasses(Weighted(p_k, sp.log(p_k)) - p_k * sp.log(m_k)),
    theta,
)
divergence = claim(
    "note-information",
    "beside the note's definition",
    "Mutual information, defined as the entropy of the mean prediction minus the mean entropy, is a mean "
    "divergence.",
    line(
        r"The mean of $\theta_k \log m_k$ is $m_k \log m_k$. This is the form that does not cancel",
        eq(information(Q), Expect(_divergence, Q)),
        given=[_inside],
    ),
    about="any ensemble with a positive mean, which we added",
)

_more = [Hypothesis("$Q$ has more mutual information than $P$", gt(information(Q), information(finite_P)))]
_less_spread = le(total_variance(Q), total_variance(finite_P))
direction = claim(
    "note-direction",
    "the note",
    "High mutual information means that the model is less uncertain. So if $I(Q) > I(P)$, then $Q$ would "
    "have no more variance than $P$.",
    goal=_less_spread,
    hypotheses=_more,
    counterexample=example(
        "Two members that say 0.1 and 0.9 for heads have more mutual information than members that agree",
        _less_spread,
        _more,
        {
            Q: Atoms(half, coin(sp.Rational(1, 10)), half, coin(sp.Rational(9, 10))),
            finite_P: dirac(coin(half)),
        },
    ),
    choices=[Choice(finite_P, "the Dirac measure at the mean of $Q$", dirac(m), name="p")],
    recorded=FALSE,
    about="uncertain means that the members' predictions vary",
    origin=NOTE,
)

_estimate, _exact = Variable(r"\hat{I}_{200{,}000}"), information(Dir(Listed(5, 3, 2)))
_within_one_percent = lt(abs(_estimate / _exact - 1), sp.Rational(1, 100))
sampling = claim(
    "note-sampling",
    "the note",
    "Monte Carlo sampling approximates mutual information.",
    goal=_within_one_percent,
    classes=(3,),
    evidence=[
        Evidence("Estimate it from 200,000 draws, with seed 0", evidence.sampling, _within_one_percent)
    ],
    recorded=SUPPORTED,
    about="one Dirichlet",
    origin=NOTE,
)

_replaced = OverClasses(Expect(p_k * (p_k - 1), Q) - m_k * (m_k - 1))
_algebra = chain(
    r"Start from $I$, with $p - 1$ in place of each $\log p$",
    _replaced,
    ("Multiply out. The linear terms cancel", Eq, OverClasses(Expect(p_k**2, Q) - m_k**2)),
    ("Each term is a variance", Eq, OverClasses(variance_k)),
)
algebra = claim(
    "note-algebra",
    "the note",
    r"Putting $p - 1$ for $\log p$ turns mutual information into $K \hat{\sigma}^2$.",
    line(r"$\hat{\sigma}^2$ is their mean over the classes", eq(_replaced, K * _proxy(Q)), _algebra),
    about="any ensemble",
    origin=NOTE,
)

t = positive("t")
_closer = Named("I_t", label_entropy(m) - Expect(label_entropy(m + t * (theta - m)), Q))
_leading = Limit(_closer / t**2, 0, 1, t)
_second_order = line(
    r"Bring each member to $t$ times its distance from the mean, and call the mutual information $I_t$. "
    r"L'Hôpital's rule gives",
    eq(_leading, OverClasses(variance_k / (2 * m_k))),
    given=[_inside],
)
_at_centre = line(
    "At the centre each $m_k$ is $1/K$",
    eq(OverClasses(variance_k / (2 * m_k)), OverClasses(K / 2 * variance_k)),
    given=[eq(m, 1 / K)],
)
second_order = claim(
    "note-second-order",
    "the note, corrected",
    r"To second order, mutual information is $\sum_k \operatorname{Var} \theta_k / 2 m_k$. At the centre "
    r"that is $K/2$ times the note's $K \hat{\sigma}^2$.",
    line(
        "Collect these",
        And(_second_order.conclusion, implies(eq(m, 1 / K), eq(_leading, K / 2 * K * _proxy(Q)))),
        _second_order,
        _at_centre,
        given=[_inside],
    ),
    about="any ensemble",
)

_approximates = eq(_leading, K * _proxy(Q))
_sixth = sp.Rational(1, 6)
_around_centre = Atoms(
    half, Listed(3 * _sixth, _sixth, 2 * _sixth), half, Listed(_sixth, 3 * _sixth, 2 * _sixth)
)
proxy = claim(
    "note-proxy",
    "the note",
    r"$K \hat{\sigma}^2$ approximates mutual information, at least as the members come together.",
    goal=_approximates,
    hypotheses=[_inside],
    counterexample=example(
        "With three classes and a uniform mean, the limit is $3/2$ times the proxy",
        _approximates,
        [_inside],
        {Q: _around_centre},
        second_order.result({Q: _around_centre}),
    ),
    recorded=FALSE,
    origin=NOTE,
)

_upper = chain(
    "The upper bound",
    information(Q),
    ("Write it as a mean divergence", Eq, Expect(_divergence, Q), divergence.result),
    (
        r"Apply the tangent bound to $\theta_k / m_k$",
        Le,
        Expect(OverClasses(p_k * (p_k / m_k - 1)), Q),
        line(
            "With a weight in front, which may be 0",
            le(
                Weighted(lemmas.a, sp.log(lemmas.a)) - lemmas.a * sp.log(lemmas.b),
                lemmas.a * (lemmas.a / lemmas.b - 1),
            ),
            lemmas.tangent({lemmas.x: lemmas.a / lemmas.b}),
            cases=[gt(lemmas.a, 0)],
        )({lemmas.a: p_k, lemmas.b: m_k}),
    ),
    ("Take the mean", Eq, OverClasses(variance_k / m_k)),
    given=[_inside],
)
v = Vector("v")
_v_j = v[j]
_balanced = Hypothesis("", eq(OverClasses(v[k]), 0), met_by={v: theta - m})
_signed = Variable("s")
_one_sign = abs(v[k]) + _signed * v[k]
_part = line(
    "For the lower bound, take a vector $v$ that sums to 0. Its part of one sign is no less than one of its "
    "terms",
    ge(OverClasses(abs(_one_sign)), abs(_v_j) + _signed * _v_j),
)
_unwrapped = line(
    "That part is never negative",
    eq(OverClasses(abs(_one_sign)), OverClasses(_one_sign)),
    given=[le(_signed, 1), ge(_signed, -1)],
)
_half_norm = line(
    "So no coordinate is more than half of the whole",
    le(abs(_v_j), l1_norm(v) / 2),
    *(step({_signed: sign}) for step in (_part, _unwrapped) for sign in (1, -1)),
    given=[_balanced],
)
_norms = line(
    r"Multiply by $|v_k|$, and add",
    le(squared_norm(v), OverClasses(abs(v[k]) * l1_norm(v) / 2)),
    _half_norm({j: k}),
    given=[_balanced],
)
_each_member = line(
    r"With $v = \theta - m$, Pinsker's inequality bounds each member's divergence",
    ge(_divergence, squared_norm(theta - m)),
    cited.pinsker({cited.point: m}),
    _norms({v: theta - m}),
    given=[_inside],
)
_lower = line("Take the mean", ge(Expect(_divergence, Q), total_variance(Q)), _each_member, given=[_inside])
bounds = claim(
    "note-bounds",
    "the note, corrected",
    r"$\sum_k \operatorname{Var} \theta_k \leq I \leq \sum_k \operatorname{Var} \theta_k / m_k$, in nats.",
    line(
        "Collect the two bounds",
        And(le(total_variance(Q), information(Q)), le(information(Q), OverClasses(variance_k / m_k))),
        _upper,
        _lower,
        divergence.result,
        given=[_inside],
    ),
    choices=[Choice(v, "the mean less the centre", m - 1 / K)],
    about="any ensemble",
)

jensen = claim(
    "note-jensen",
    "the note, and Appendix E",
    r"$K \hat{\sigma}^2$ is exactly the Brier loss's Jensen gap.",
    line("That is the note's proxy", eq(jensen_gap(P, label), K * _proxy(P)), brier_gap, losses=BRIER),
)
