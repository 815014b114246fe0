"""What the checker must not take on trust."""

from dataclasses import replace

import pytest
import sympy as sp
from sympy import Eq, Ge, Le, Lt, digamma, log, oo, sqrt

from leveltwo.paper.appendix.index import CLAIMS
from leveltwo.paper.ledger import definitions
from leveltwo.proofs import (
    L1,
    Derivation,
    Expect,
    K,
    Q,
    Step,
    check,
    k,
    label,
    over_classes,
    theta,
    total_variance,
)
from leveltwo.proofs.language import terms as nt
from leveltwo.proofs.language.definitions import spelled
from leveltwo.proofs.language.formulas import Compare
from leveltwo.proofs.language.settings import Setting
from leveltwo.proofs.language.statements import Rule
from leveltwo.proofs.language.terms import Point
from leveltwo.proofs.language.variables import SIMPLEX, Undecided

p, a = sp.Symbol("p", positive=True), sp.Symbol("a", real=True)
EXPECTED = Expect(L1(theta, label), Q)


def test_a_limit_that_sympy_gets_wrong_is_not_proved():
    # ψ(2p) − ψ(p) − log 2 is about 1/(4p), so the limit is 0.
    limit = sp.Limit(sqrt(p) * (digamma(2 * p) - digamma(p) - log(2)), p, oo)
    assert check(Step("", limit, Lt, 0)).status != "proved"


def test_a_hypothesis_that_is_false_for_the_loss_is_named():
    def chain(loss):
        return Derivation(
            "", [replace(step, losses=(loss,)) for step in CLAIMS["theorem-1-exists"].steps[:4]]
        )

    assert check(chain("brier")).status == "proved"
    result = check(chain("spherical"))
    assert result.status == "undecided"
    assert "the loss at the mean is at most" in result.detail and "false for the spherical" in result.detail


def test_a_hypothesis_that_nothing_meets_is_named():
    result = check(Step("", a, Ge, a, given=[p < 2, sp.exp(a) < a]))
    assert result.status == "undecided" and "$e^{a} < a$" in result.detail


def test_a_double_integral_is_not_reordered():
    other = Point("y")
    x, y = theta[1], other[1]
    with pytest.raises(Undecided, match="Fubini"):
        spelled(nt.Volume(nt.Volume((x**2 - y**2) / (x**2 + y**2) ** 2, SIMPLEX, other)), Setting(classes=2))


@pytest.mark.parametrize(
    ("helper", "variable", "argument"),
    [
        (nt.squared_norm, k, nt.Vertex(k)),
        (definitions.l1_norm, k, nt.Vertex(k)),
        (definitions.label_entropy, k, nt.Vertex(k)),
        (definitions.data_loss, label, nt.Vertex(label)),
        (lambda point: nt.spread(Q, point), theta, theta),
        (total_variance, theta, nt.dirac(theta)),
    ],
)
def test_no_helper_captures_a_variable(helper, variable, argument):
    assert variable in helper(argument).free_symbols


def test_a_vertex_has_the_norm_1_and_a_dirac_measure_no_variance():
    assert check(Step("", nt.squared_norm(nt.Vertex(k)), Eq, 1)).status == "proved"
    assert check(Step("", total_variance(nt.dirac(theta)), Eq, 0)).status == "proved"


def test_nothing_varies_the_number_of_classes():
    with pytest.raises(ValueError, match="K"):
        Step("", sp.Limit(over_classes(theta[k] + 1) / K, K, oo), Eq, 0)
    with pytest.raises(ValueError, match="K"):
        nt.Limit(1 / K, oo, 1, K)


def test_a_cited_rule_shows_at_any_depth():
    first = Step("", p, Ge, 0, using=[Rule("", Compare(p, ">=", 0), name="a rule")])
    second = Step("", p + 1, Ge, 0, using=[first])
    assert check(second).status == check(Derivation("", [second])).status == "cited"


@pytest.mark.parametrize(("lhs", "rhs"), [(L1(theta, label), L1(theta, label) + 1), (EXPECTED - p, EXPECTED)])
def test_a_counterexample_meets_the_hypothesis_that_the_loss_is_finite(lhs, rhs):
    assert check(Step("", lhs, Lt, rhs)).status == "proved"


@pytest.mark.parametrize("bound", [1 - 1 / sp.Symbol("K"), sp.Symbol("theta_1", positive=True)])
def test_a_symbol_that_prints_like_ours_decides_nothing(bound):
    result = check(Step("", total_variance(Q), Le, bound, classes=(3,)))
    assert result.status == "undecided" and "printed as" in result.detail


def test_a_long_check_gives_up():
    step = Step("", Expect(L1(theta, label) ** 4, Q), Ge, EXPECTED**4, losses=("brier",))
    object.__setattr__(step, "seconds", 0.001)
    assert "out of time" in check(step).detail


def test_rounding_gives_no_verdict():
    assert Step("", 1 - sp.exp(-p), Ge, 1).at(p=400).lines[0].holds is None
