"""The classic ways to misuse a quantifier, a hypothesis or a lemma. The algebra alone must refuse each."""

import pytest
import sympy as sp

from leveltwo.paper.ledger.definitions import eq, ge, gt, le
from leveltwo.proofs.kernel import checker
from leveltwo.proofs.language.formulas import FiniteLoss, Integrable, Within, exists, for_all, implies, surely
from leveltwo.proofs.language.terms import (
    L1,
    Atoms,
    Call,
    Coordinate,
    Density,
    Expect,
    Function,
    Point,
    Volume,
    dirac,
    theta,
)
from leveltwo.proofs.language.variables import SIMPLEX, FiniteMeasure, Measure, Q, Undecided, Variable
from leveltwo.proofs.steps import Hypothesis, line

x, y, positive = Variable("x"), Variable("y"), Variable("p", positive=True)
F, G, P = Function("F", theta), Function("G", x), Measure("P")
first, point = Coordinate(theta, 1), Point("a")
near = le(first, sp.S.Half)
on_a_set = Hypothesis("", for_all(theta, near, le(Call(F, theta), 1)))
bounded_mean = le(Expect(Call(F, theta), Q), 1)
finite = Integrable(Call(F, theta), Q)
vanishes = line("", eq(x * Call(G, x), 0), given=[eq(x, 0)])
any_loss = line("", gt(L1(theta, 1) + 1, L1(theta, 1)))
discrete = line("", ge(Expect(Call(F, theta) ** 2, FiniteMeasure("P")), 0))


def follows(step):
    try:
        return all(checker.by_algebra(step, setting) for setting in step.settings())
    except Undecided:
        return False


@pytest.mark.parametrize(
    ("valid", "invalid"),
    [
        pytest.param(
            line("", bounded_mean, given=[on_a_set, finite, surely(Q, near)]),
            line("", bounded_mean, given=[on_a_set, finite, surely(P, near)]),
            id="a hypothesis on a set needs a measure on that set",
        ),
        pytest.param(
            line("", le(Expect(first, Q), sp.S.Half), given=[for_all(theta, Within(theta, Q), near)]),
            line("", le(Expect(first, Q), sp.S.Half), given=[near]),
            id="a hypothesis on one point says nothing under an expectation",
        ),
        pytest.param(
            line("", for_all(x, exists(y, gt(y, x))), choose={y: x + 1}),
            line("", exists(y, for_all(x, gt(y, x))), choose={y: x + 1}),
            id="a witness cannot see a later variable",
        ),
        pytest.param(
            line("", exists(y, gt(y, 0)), given=[exists(x, gt(x, 0))], choose={y: x}),
            line("", gt(x, 0), given=[exists(x, gt(x, 0))]),
            id="some is not this one",
        ),
        pytest.param(
            line("", exists(positive, le(positive, 1)), choose={positive: 1}),
            line("", exists(positive, le(positive - 1, -2)), choose={positive: -1}),
            id="a witness must be of its kind",
        ),
        pytest.param(
            line("", le(Call(F, theta), 1), on_a_set, given=[on_a_set, near]),
            line("", le(Call(F, theta), 1), on_a_set, given=[near]),
            id="a hypothesis serves only where it is assumed",
        ),
        pytest.param(
            line("", eq(x * sp.exp(x), 0), vanishes({G: sp.exp(x)}), given=[eq(x, 0)]),
            line("", eq(1, 0), vanishes({G: 1 / x}), given=[eq(x, 0)]),
            id="a function that is put in must be defined",
        ),
        pytest.param(
            line("", any_loss.conclusion, any_loss, given=[FiniteLoss(theta, 1)], losses=("log",)),
            line("", any_loss.conclusion, any_loss, losses=("log",)),
            id="any real loss is not an infinite one",
        ),
        pytest.param(
            line(
                "", ge(L1(theta, 1), 0), line("", ge(L1(theta, 1), 0), losses=("brier",)), losses=("brier",)
            ),
            line("", ge(L1(theta, 1), 0), line("", ge(L1(theta, 1), 0), losses=("brier",))),
            id="a lemma keeps its scope",
        ),
        pytest.param(
            line(
                "",
                ge(Expect(Call(F, theta) ** 2, dirac(point)), 0),
                discrete({FiniteMeasure("P"): dirac(point)}),
            ),
            line("", ge(Expect(Call(F, theta) ** 2, Q), 0), discrete({FiniteMeasure("P"): Q})),
            id="a lemma on discrete measures is not about all",
        ),
        pytest.param(
            line("", gt(Volume(first), 0)),
            line("", gt(Volume(1 / first), 0)),
            id="an integral must be finite",
        ),
        pytest.param(
            line("", Integrable(first * Call(F, theta), Q), given=[finite]),
            line("", Integrable(Call(F, theta), Q), given=[Integrable(x * Call(F, theta), Q)]),
            id="a factor that may be 0 hides what it multiplies",
        ),
        pytest.param(
            line("", eq(Expect(1, Density(first / Volume(first))), 1)),
            line("", ge(Expect(1, Density(first)), 0)),
            id="a density must integrate to 1",
        ),
        pytest.param(
            line("", surely(SIMPLEX, gt(first, 0))),
            line("", surely(Atoms(1, point), gt(first, 0))),
            id="only the simplex's own measure avoids the boundary",
        ),
        pytest.param(
            line("", implies(gt(x, 0), sp.Not(gt(sp.log(x), x)))),
            line("", sp.Not(gt(sp.log(x), x))),
            id="being undefined does not make a denial true",
        ),
    ],
)
def test_a_valid_argument_passes_and_its_invalid_twin_does_not(valid, invalid):
    assert follows(valid)
    assert not follows(invalid)
