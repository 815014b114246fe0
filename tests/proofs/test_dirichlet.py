"""What a researcher might write about a loss of their own under a Dirichlet distribution."""

from dataclasses import replace

import numpy as np
import pytest
import sympy as sp
from sympy import Eq, Ge, Gt, KroneckerDelta, Le, Lt, Rational, digamma, gamma, log, sqrt

from leveltwo.paper import claim
from leveltwo.proofs import (
    L1,
    Dir,
    Expect,
    K,
    Step,
    alpha,
    check,
    k,
    label,
    over_classes,
    theta,
    total_variance,
)
from leveltwo.proofs.language.dirichlet import density
from leveltwo.proofs.language.formulas import Compare, surely
from leveltwo.proofs.language.terms import Vertex
from leveltwo.proofs.language.variables import SIMPLEX
from leveltwo.proofs.steps import line

S, D, half = over_classes, Dir(alpha), Rational(1, 2)
a, b, c = sp.symbols("a b c", positive=True)
A, a_y, t_y, hit = S(alpha[k]), alpha[label], theta[label], KroneckerDelta(k, label)
m, m_y = alpha[k] / A, a_y / A
risk, at_mean = Expect(L1(theta, label), D), L1(Expect(theta, D), label)
aleatoric = Expect(-S(theta[k] * log(theta[k])), D)
rest = A - a_y


def cubic(point, y):
    return (1 - point[y]) ** 3


def focal(point, y):
    return -(1 - point[y]) * log(point[y])


def poly_1(point, y):
    return -log(point[y]) + (1 - point[y]) / 2


def generalised(point, y):
    return 2 * (1 - sqrt(point[y]))


def weighted(point, y):
    return -(1 + KroneckerDelta(y, 1)) * log(point[y])


def step(text, lhs, relation, rhs, loss=None, **options):
    return Step(text, lhs, relation, rhs, losses=(loss,) if loss else (), **options)


def focal_risk(shift):
    return digamma(A) - digamma(a_y) - m_y * (digamma(A + shift) - digamma(a_y + shift))


# Each true statement, and a slip in it. The values are the textbook moments of the Dirichlet distribution.
PAIRS = [
    (step("The mean", Expect(theta[1], D), Eq, alpha[1] / A), {"rhs": 7}),
    (step("A listed mean", Expect(theta[1], Dir([2, 3])), Eq, Rational(2, 5)), {"rhs": Rational(3, 5)}),
    (step("The mean vector", Expect(theta, D), Eq, alpha / A), {"rhs": alpha / (A + 1)}),
    (step("Evidence", Expect(t_y, Dir(alpha + 1)), Eq, (a_y + 1) / (A + K)), {"rhs": (a_y + 1) / (A + 1)}),
    (step("A mean square", Expect(t_y**2, D), Eq, m_y * (a_y + 1) / (A + 1)), {"rhs": m_y**2}),
    (
        step("A product", Expect(theta[1] * theta[2], D), Eq, alpha[1] * alpha[2] / (A * (A + 1))),
        {"rhs": alpha[1] * alpha[2] / A**2},
    ),
    (
        step("Any two classes", Expect(theta[k] * t_y, D), Eq, m * (a_y + hit) / (A + 1)),
        {"rhs": m * a_y / (A + 1)},
    ),
    (
        step("A covariance", Expect(theta[1] * theta[2], D), Lt, Expect(theta[1], D) * Expect(theta[2], D)),
        {"relation": Ge},
    ),
    (
        step("Sensoy's Brier risk", risk, Eq, S((hit - m) ** 2 + m * (1 - m) / (A + 1)), "brier"),
        {"rhs": S((hit - m) ** 2 + m * (1 - m) / A)},
    ),
    (
        step(
            "Written out",
            Expect(S((theta[k] - hit) ** 2), D),
            Eq,
            1 - 2 * m_y + S(m * (alpha[k] + 1)) / (A + 1),
        ),
        {"rhs": 1 - 2 * m_y + S(m**2)},
    ),
    (step("The Brier gap", risk - at_mean, Eq, total_variance(D), "brier"), {"rhs": 2 * total_variance(D)}),
    (step("Its sign", risk, Gt, at_mean, "brier"), {"relation": Le}),
    (
        step(
            "A flat prior",
            Expect(L1(theta, label), Dir(1)),
            Eq,
            1 - 2 / K + 2 / (K + 1),
            "brier",
        ),
        {"rhs": 1 - 1 / K},
    ),
    (step("The log-loss", risk, Eq, digamma(A) - digamma(a_y), "log"), {"rhs": digamma(a_y) - digamma(A)}),
    (
        step("A listed log-loss", Expect(L1(theta, 1), Dir([8, 4])), Eq, digamma(12) - digamma(8), "log"),
        {"rhs": log(Rational(3, 2))},
    ),
    (step("Jensen for the log-loss", risk, Ge, -log(m_y), "log"), {"relation": Eq}),
    (
        step(
            "One more example",
            risk - Expect(L1(theta, label), Dir(alpha + 1)),
            Eq,
            digamma(A) - digamma(A + K) + 1 / a_y,
            "log",
        ),
        {"rhs": 1 / a_y - 1 / A},
    ),
    (
        step("The log-odds", Expect(log(theta[1] / theta[2]), D), Eq, digamma(alpha[1]) - digamma(alpha[2])),
        {"rhs": log(alpha[1] / alpha[2])},
    ),
    (
        step("The expected entropy", aleatoric, Eq, digamma(A + 1) - S(m * digamma(alpha[k] + 1))),
        {"rhs": digamma(A) - S(m * digamma(alpha[k]))},
    ),
    (
        step("The Gini index", Expect(1 - S(theta[k] ** 2), D), Eq, (1 - S(m**2)) * A / (A + 1)),
        {"rhs": 1 - S(m**2)},
    ),
    (step("The variance", total_variance(D), Eq, (1 - S(m**2)) / (A + 1)), {"rhs": (1 - S(m**2)) / A}),
    (step("It is positive", total_variance(D), Gt, 0), {"rhs": Rational(1, 100)}),
    (step("It is small", total_variance(D), Lt, 1 / (A + 1)), {"rhs": 1 / (2 * (A + 1))}),
    (
        step("It shrinks", total_variance(Dir(2 * alpha)), Lt, total_variance(D)),
        {"rhs": total_variance(D) / 2},
    ),
    (step("The linear loss", risk, Eq, at_mean, "linear"), {"relation": Gt}),
    (
        step("A cubic loss", risk, Eq, rest * (rest + 1) * (rest + 2) / (A * (A + 1) * (A + 2)), cubic),
        {"rhs": (rest / A) ** 3},
    ),
    (step("Its bound", risk, Le, 1, cubic), {"rhs": half}),
    (step("Jensen for it", risk, Ge, at_mean, cubic, classes=(2, 3)), {"relation": Le}),
    (step("A focal loss", risk, Eq, focal_risk(1), focal), {"rhs": focal_risk(0)}),
    (
        step("Poly-1", risk, Eq, digamma(A) - digamma(a_y) + (1 - m_y) / 2, poly_1),
        {"rhs": -log(m_y) + (1 - m_y) / 2},
    ),
    (
        step(
            "A root",
            risk,
            Eq,
            2 - 2 * gamma(a_y + half) * gamma(A) / (gamma(a_y) * gamma(A + half)),
            generalised,
        ),
        {"rhs": 2 - 2 * sqrt(m_y)},
    ),
    (
        step(
            "Class weights", risk, Eq, (1 + KroneckerDelta(label, 1)) * (digamma(A) - digamma(a_y)), weighted
        ),
        {"rhs": 2 * (digamma(A) - digamma(a_y))},
    ),
    (step("A share under 1", Expect(t_y, D), Lt, 1), {"rhs": 1 - 1 / K}),
    (step("A floor", Expect(t_y, D), Ge, 1 / A, given=[alpha >= 1]), {"rhs": 1 / K}),
    (
        step("A coin", total_variance(Dir([a, b])), Le, Rational(1, 6), given=[a >= 1, b >= 1]),
        {"given": [a >= 1]},
    ),
    (
        step(
            "Three classes",
            Expect(theta[1] * theta[2] * theta[3], Dir([a, b, c])),
            Eq,
            a * b * c / sp.rf(a + b + c, 3),
        ),
        {"rhs": a * b * c / (a + b + c) ** 3},
    ),
    (step("The spherical score", risk, Le, 1, "spherical"), {"rhs": Rational(1, 10)}),
    (step("More evidence", sp.Derivative(Expect(theta[1], Dir([a, b])), a), Gt, 0), {"relation": Lt}),
]
NO_CLOSED_FORM = {"The spherical score"}


@pytest.mark.parametrize(("true", "slip"), PAIRS, ids=lambda item: getattr(item, "text", ""))
def test_a_truth_is_cited_and_its_slip_refuted(true, slip):
    assert check(true).status == "cited" and "dirichlet-moments" in check(true).detail
    assert check(replace(true, **slip)).status == ("undecided" if true.text in NO_CLOSED_FORM else "refuted")


@pytest.mark.parametrize("seed", range(8))
def test_a_random_polynomial_has_the_mean_that_draws_give(seed):
    """Its bounds are five standard errors from NumPy's estimate."""
    rng = np.random.default_rng(seed)
    parameters, powers = rng.integers(1, 6, 3).tolist(), rng.integers(0, 3, (3, 3)).tolist()
    weights, logged = rng.integers(-3, 4, 3).tolist(), int(rng.integers(3))

    def body(point, log):
        terms = (
            w * point[0] ** i * (1 - point[1]) ** j * point[2] ** n
            for w, (i, j, n) in zip(weights, powers, strict=True)
        )
        return (1 + sum(terms)) * (1 - log(2 * point[logged]))

    draws = body(rng.dirichlet(parameters, 100_000).T, np.log)
    low, high = (round(draws.mean() + sign * 5 * draws.std() / 100_000**0.5, 5) for sign in (-1, 1))
    mean = Expect(body([theta[1], theta[2], theta[3]], log), Dir(parameters))
    statuses = [
        check(Step("", mean, relation, float(end))).status for end in (low, high) for relation in (Gt, Lt)
    ]
    assert statuses == ["cited", "refuted", "refuted", "cited"]


@pytest.mark.parametrize(
    "undefined",
    [
        step("May not be positive", Expect(theta[1], Dir(alpha - 1)), Eq, (alpha[1] - 1) / (A - K)),
        step("Is negative", Expect(theta[1], Dir([-1, 3])), Eq, -half),
        step("Is negative, and wrong", Expect(theta[1], Dir([-1, 3])), Eq, 7),
        step("A third class of two", Expect(theta[3], Dir([2, 3])), Eq, 0),
        step("May diverge", Expect(1 / t_y, D), Eq, (A - 1) / (a_y - 1)),
        step("Two that diverge", Expect(1 / theta[1] - 1 / theta[2], Dir([1, 1])), Eq, 0),
        step("Any loss", risk, Eq, risk, "any"),
    ],
    ids=lambda item: item.text,
)
def test_a_closed_form_gives_no_value_to_what_has_none(undefined):
    assert check(undefined).status == "undecided" and "defined only if" in check(undefined).detail


def test_a_hypothesis_on_every_class_is_met_with_many():
    wrong = step("", Expect(t_y, D), Eq, a_y / (A + 1), given=[alpha >= 1], classes=(10,))
    assert check(wrong).status == "refuted"


def test_a_hypothesis_about_another_theta_refutes_nothing():
    result = check(step("", Expect(theta[1], D), Ge, half, given=[theta[1] >= half]))
    assert result.status == "undecided" and "θ of its own" in result.detail


@pytest.mark.claims
@pytest.mark.parametrize(
    "reciprocal",
    [
        step("", Expect(1 / theta[1], Dir([2, 3])), Eq, 4),
        step("", Expect(1 / t_y, D), Eq, (A - 1) / (a_y - 1), given=[alpha > 1]),
        step("", risk, Eq, (A - 1) / (a_y - 1), lambda point, y: 1 / point[y], given=[alpha > 1]),
    ],
)
def test_the_claim_that_an_answer_names_does_help(reciprocal):
    assert 'uses=[claim("dirichlet-moments")]' in check(reciprocal).detail
    assert check(replace(reciprocal, uses=[claim("dirichlet-moments")])).status == "cited"


@pytest.mark.claims
def test_a_claim_about_any_class_serves_a_step_that_names_none():
    assert check(step("", total_variance(D), Gt, 0, uses=[claim("dirichlet-variance")])).status == "cited"


def test_the_books_own_lines_take_no_closed_form_for_granted():
    mean = line("", Compare(Expect(theta[1], D), "==", alpha[1] / A))
    assert (check(mean).status, check(replace(mean, text="A reader's copy")).status) == ("undecided", "cited")


def test_without_them_the_kernel_proves_that_a_power_shifts_alpha():
    moment = gamma(a_y + a) * gamma(A) / (gamma(a_y) * gamma(A + a))
    shifted = Compare(t_y**a * density(alpha), "==", moment * density(alpha + a * Vertex(label)))
    assert check(line("", surely(SIMPLEX, shifted))).status == "proved"
