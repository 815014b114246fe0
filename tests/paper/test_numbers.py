"""The numbers really reach every step of the book, and every theorem that it cites without proof."""

import pytest
import sympy as sp

from leveltwo.paper.appendix.index import CLAIMS
from leveltwo.paper.ledger import cited
from leveltwo.paper.ledger.definitions import eq, ge, j, l1_norm, le, lt, over_data, truth
from leveltwo.proofs.guards import numbers
from leveltwo.proofs.language.formulas import Implies, Integrable, for_all, surely
from leveltwo.proofs.language.statements import Line
from leveltwo.proofs.language.terms import (
    L1,
    Call,
    Coordinate,
    Expect,
    Frequencies,
    OverClasses,
    ProductOverClasses,
    Vertex,
    Volume,
    at_k,
    dirac,
    f,
    squared_norm,
    theta,
)
from leveltwo.proofs.language.variables import K, N, Q, Y, k
from leveltwo.proofs.numbers.trials import trial

STEPS = {
    step: f"{claim.id}-{number}"
    for claim in CLAIMS.values()
    for number, step in enumerate(claim.steps, 1)
    if isinstance(step, Line) and not claim.comparison
}


@pytest.mark.parametrize("step", STEPS, ids=STEPS.get)
@pytest.mark.slow
def test_a_step_is_evaluated_in_each_of_its_settings(step):
    for setting in step.settings():
        result = numbers(step.hypotheses, step, setting)
        assert result.failure is None, setting
        assert result.agreed > 0, setting


F, H = Call(cited.F, theta), Call(cited.H, theta)
first, share, chance = Coordinate(theta, 1), Coordinate(f, j), Coordinate(truth, j)
a, s, t, u = cited.a, cited.s, cited.t, cited.u
marked = OverClasses(at_k(cited.taken) * k)
gammas = ProductOverClasses(sp.gamma(k) ** at_k(cited.taken))

# Values at which a rule's premises hold.
HINTS = {
    cited.domination: {cited.F: first * H},
    cited.null_sets: {Q: dirac(truth), cited.F: squared_norm(theta - truth), cited.H: first * F},
    cited.limits: {cited.sequence: cited.bound - 1 + 5 / cited.x},
    cited.one_label: {cited.of_frequencies: 1 - squared_norm(f)},
    cited.slicing: {cited.factor: t ** (j - 1), cited.partial: t ** (marked - 1) * gammas / sp.gamma(marked)},
    cited.differentiation: {
        cited.F: first**a,
        cited.H: sp.log(first),
        cited.generating: sp.gamma(a + u + 1) / sp.gamma(a + u + K),
        cited.r: a,
    },
    cited.scaling: {cited.F: sp.exp(-20 * squared_norm(theta - cited.point))},
}

# A false conclusion from the same premises.
shrunk = Call(cited.F, cited.point + s * (theta - cited.point))
WRONG = {
    cited.domination: Integrable(F * L1(theta, Y), Q),
    cited.null_sets: eq(Expect(H + first, Q), 0),
    cited.limits: for_all(cited.x, lt(Call(cited.sequence, cited.x), cited.bound)),
    cited.multinomial: eq(over_data((share - chance) ** 2), chance * (1 - chance) / (N + 1)),
    cited.one_label: surely(Frequencies(2, truth), eq(Call(cited.of_frequencies, f), 0), f),
    cited.one_class: surely(
        Frequencies(N, truth), eq(Call(cited.of_frequencies, f), Call(cited.of_frequencies, Vertex(Y))), f
    ),
    cited.euler: eq(cited.euler.formula.lhs, t * cited.euler.formula.rhs),
    cited.slicing: eq(
        Volume(ProductOverClasses(Call(cited.factor, k, at_k(theta)))), Call(cited.partial, 1, 2)
    ),
    cited.differentiation: eq(Volume(F * H), Call(cited.generating, 0)),
    cited.scaling: le(s ** (K - 2) * Volume(shrunk), Volume(F)),
    cited.pinsker: ge(cited.pinsker.formula.args[1].lhs, l1_norm(theta - cited.point) ** 2),
}


def tried(rule, conclusion=None):
    """The premises are given apart, so that a sample counts only if it meets them."""
    *premises, stated = rule.formula.args if isinstance(rule.formula, Implies) else [rule.formula]
    hints = [HINTS.get(rule, {})]
    return trial(premises, stated if conclusion is None else conclusion, "log", None, hints=hints)


@pytest.mark.parametrize("rule", cited.RULES, ids=lambda rule: rule.name)
def test_a_cited_rule_holds_where_its_premises_are_met(rule):
    result = tried(rule)
    assert result.failure is None
    assert result.agreed > 0


@pytest.mark.parametrize("rule", cited.RULES, ids=lambda rule: rule.name)
def test_a_wrong_variant_of_a_cited_rule_fails(rule):
    assert tried(rule, WRONG[rule]).failure
