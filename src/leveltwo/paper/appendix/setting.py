"""The three rules by which a theorem ends in "A1 fails", "A2 fails" or "A2 holds"."""

from functools import partial

import sympy as sp

from leveltwo.paper.appendix import choices
from leveltwo.paper.ledger import stated
from leveltwo.paper.ledger.definitions import (
    C,
    M,
    U,
    a1,
    a2,
    chance_of_missing,
    delta,
    epsilon,
    expected_uncertainty,
    ge,
    gt,
    half,
    is_dirac,
    le,
    learner,
    mean,
    over_data,
    truth,
    uncertainty,
    vanishes,
)
from leveltwo.proofs.language.formulas import And, for_all, implies, surely
from leveltwo.proofs.language.terms import Frequencies, Function, dirac, f, spread, total_variance
from leveltwo.proofs.language.variables import K, N, Q, Variable, positive
from leveltwo.proofs.steps import Hypothesis, line
from leveltwo.proofs.values.choices import Choice, also_tried

claim = partial(stated, chapter="setting")
fitted, first = learner(N, f), learner(1, f)

floor = Variable("U_0")
least_at_dirac = Hypothesis(
    "$U$ is least at the Dirac measures, as our definition of A1 asks",
    for_all(Q, And(ge(uncertainty(Q), floor), implies(is_dirac(Q), le(uncertainty(Q), floor)))),
    met_by={U: total_variance(Q), floor: 0},
    decided_for=("any",),
)
variance_as_u = [choices.variance, Choice(floor, "its least value", 0), also_tried(dirac(mean(Q)))]
_constant = Choice(learner, "the learner that always predicts your $Q$", Q)
_collapses = Hypothesis(
    "after one example, the prediction is a Dirac measure",
    surely(Frequencies(1, truth), is_dirac(first), f),
    met_by={learner: dirac(f)},
)
show = partial(line, given=[least_at_dirac, _collapses])
_starts = show(
    "Expected uncertainty starts at its least value",
    le(expected_uncertainty(fitted, uncertainty, 1), floor),
    least_at_dirac({Q: first}),
)
_stays = show(
    "It is never below that value",
    ge(expected_uncertainty(fitted, uncertainty), floor),
    least_at_dirac({Q: fitted}),
)
a1_fails = claim(
    "a1-fails",
    "from our reconstruction of Definition 1",
    "A learner that is certain after one example fails A1.",
    show("So it falls nowhere", sp.Not(a1(fitted)), _starts, _stays),
    choices=[*variance_as_u, _constant],
)

_wide = Hypothesis(
    r"on every data set, the prediction has a spread of at least $C > 0$ around $\theta^*$",
    for_all(N, surely(Frequencies(N, truth), ge(spread(fitted, truth), C), f)),
    met_by={learner: Q, C: spread(Q, truth) / 2},
)
_misses = line(
    "It is sure to miss by more than $C/2$", ge(chance_of_missing(fitted, C / 2), 1), given=[_wide]
)
a2_fails = claim(
    "a2-fails",
    "from our reconstruction of Definition 1",
    "A learner whose spread around the truth has a positive floor fails A2.",
    line(
        "So the chance of missing does not tend to 0",
        sp.Not(a2(fitted)),
        _misses({N: sp.ceiling(M)}),
        given=[_wide],
        choose={epsilon: C / 2, delta: half, N: sp.ceiling(M)},
    ),
    choices=[_constant, Choice(C, r"its spread around $\theta^*$", spread(Q, truth))],
)

schedule = Function(r"\lambda", N)
weight = schedule(N)
one_over_n = Choice(schedule, "the schedule $1/N$", 1 / N)
_tolerance, _start = positive(r"\eta"), positive("M_0")
stays_positive = Hypothesis(r"$\lambda(N)$ is positive", for_all(N, gt(weight, 0)), met_by={schedule: 1 / N})
shrinks = Hypothesis(r"$\lambda(N)$ tends to 0", vanishes(weight, _tolerance, _start))
_narrows = Hypothesis(
    r"the expected spread around $\theta^*$ is at most $C\,(\lambda(N) + 1/N)$",
    for_all(N, le(over_data(spread(fitted, truth)), C * (weight + 1 / N))),
    met_by={learner: dirac(f), C: K},
)
_markov = line(
    "Markov's inequality holds for each data set, and so on average",
    le(epsilon * chance_of_missing(fitted, epsilon), over_data(spread(fitted, truth))),
)
_small = epsilon * delta / (2 * C)
_late = line(
    "Once both terms of the bound are small, so is the chance of missing",
    le(chance_of_missing(fitted, epsilon), delta),
    _markov,
    given=[
        _narrows,
        Hypothesis("", le(C * weight, C * _small), met_by={schedule: 1 / N}),
        Hypothesis("", le(C / N, C * _small), met_by={delta: 2 * C / (epsilon * N)}),
    ],
)
a2_holds = claim(
    "a2-holds",
    "from our reconstruction of Definition 1",
    "A learner whose expected spread around the truth vanishes with $\\lambda(N) + 1/N$ meets A2.",
    line(
        "Both are small from some $N$ on",
        a2(fitted),
        shrinks({_tolerance: _small}),
        _late,
        given=[stays_positive, shrinks, _narrows],
        choose={M: _start + 1 / _small},
    ),
    choices=[
        Choice(learner, "the Dirac measure at the frequencies", dirac(f)),
        one_over_n,
        Choice(C, "a constant that serves", 1),
    ],
)
