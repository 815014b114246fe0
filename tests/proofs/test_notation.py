"""The public notation, with a reader's own loss and the book's claims."""

import pytest
from sympy import Eq, Ge, KroneckerDelta, Rational, Symbol, digamma, log, sqrt

from leveltwo.paper.appendix.index import CLAIMS
from leveltwo.proofs import L1, Dir, Expect, K, Q, Step, alpha, check, k, label, over_classes, theta

GAP = Expect(L1(theta, label), Q) - L1(Expect(theta, Q), label)
TOTAL = over_classes(alpha[k])


def cubic(point, y):
    return (1 - point[y]) ** 3


@pytest.mark.claims
@pytest.mark.parametrize(
    ("lhs", "rhs", "claim"),
    [
        (Expect(theta[label], Dir(alpha)), alpha[label] / TOTAL, "dirichlet-mean"),
        (Expect(theta[label], Dir(alpha + 1)), (alpha[label] + 1) / (TOTAL + K), "dirichlet-mean"),
        (Expect(theta[1], Dir([2, 3])), Rational(2, 5), "dirichlet-mean"),
        (Expect(L1(theta, label), Dir(alpha)), digamma(TOTAL) - digamma(alpha[label]), "dirichlet-log-mean"),
    ],
)
def test_a_step_may_use_a_claim(lhs, rhs, claim):
    options = {"losses": ("log_loss",), "uses": [CLAIMS[claim]]}
    assert check(Step("", lhs, Eq, rhs, **options)).status == "cited"
    assert check(Step("", lhs, Eq, 2 * rhs, **options)).status in ("refuted", "undecided")


def test_jensens_inequality_for_a_loss_of_ones_own():
    x, m = theta[label], Expect(theta[label], Q)
    step = Step("", GAP, Ge, 0, losses=(cubic,), by=Expect((x - m) ** 2 * (3 - x - 2 * m), Q))
    assert check(step).status == "proved"
    [line] = step.at(q=([0.5, 0.5], [[0.6, 0.4], [0.8, 0.2]])).lines
    assert line.lhs == pytest.approx((0.4**3 + 0.2**3) / 2 - 0.3**3)
    assert check(Step("", GAP, Ge, 0, losses=(lambda point, y: sqrt(1 - point[y]),))).status == "refuted"


def test_a_loss_may_weigh_a_class():
    def weighted(point, y):
        return (1 + 4 * KroneckerDelta(y, 1)) * (1 - point[y])

    assert check(Step("", L1([0, 1], 1), Eq, 5, losses=(weighted,))).status == "proved"


def test_a_loss_of_ones_own_may_be_infinite():
    focal = Step(
        "", L1(theta, label), Ge, 0, losses=(lambda point, y: -((1 - point[y]) ** 2) * log(point[y]),)
    )
    assert check(focal).status == "proved"


@pytest.mark.parametrize(
    "make",
    [
        lambda: theta[0],
        lambda: Step("", GAP, Ge, 0, losses=(lambda point, y: 1 - point[1] if y == 1 else point[1],)),
        lambda: Step("", GAP, Ge, 0, losses=(lambda point, y: {1: 5}.get(y, 1) * point[y],)),
        lambda: Step("", GAP, Ge, 0, losses=(lambda point, y: 5 if point[y] == 0 else point[y],)),
        lambda: Step("", GAP, Ge, 0, losses=(lambda point, y: point.sum(),)),
        lambda: theta[1][1],
        lambda: Step("", GAP, Ge, 0, losses=(lambda point, y: Symbol("c") * point[y],)),
        lambda: Step("", GAP, Ge, 0, losses=(lambda point: 1 - point,)),
        lambda: Step("", GAP, Ge, 0, uses=["dirichlet-mean"]),
        lambda: check(Step("", GAP, Ge, 0, uses=[CLAIMS["log-loss-strict"]]).lemmas),
    ],
)
def test_bad_input_is_refused(make):
    with pytest.raises(ValueError):
        make()
