"""What the checker must not take on trust."""

import sys
import threading
import time
from dataclasses import replace

import numpy as np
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
    alpha,
    check,
    k,
    label,
    over_classes,
    theta,
    total_variance,
)
from leveltwo.proofs.kernel import checker
from leveltwo.proofs.language import terms as nt
from leveltwo.proofs.language.definitions import spelled
from leveltwo.proofs.language.formulas import Compare
from leveltwo.proofs.language.settings import Setting
from leveltwo.proofs.language.statements import Rule
from leveltwo.proofs.language.terms import Point
from leveltwo.proofs.language.variables import SIMPLEX, Undecided
from leveltwo.proofs.steps import line
from leveltwo.proofs.timeout import OutOfTime, within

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


def test_a_long_check_gives_up_unless_it_is_the_books(monkeypatch):
    monkeypatch.setattr(checker, "_SECONDS", 0.01)
    monkeypatch.setattr(checker, "by_algebra", lambda *_: work(0.3) or "slowly")
    of_the_book = line("", Compare(p, ">", 0))
    assert check(of_the_book).status == "proved"
    assert "out of time" in check(replace(of_the_book, text="A reader's copy")).detail


def work(seconds):
    start = time.thread_time()
    while time.thread_time() < start + seconds:
        pass


def test_waiting_for_the_processor_uses_up_no_time():
    """A check on a busy machine waits, as this one does."""
    with within(0.2):
        time.sleep(0.5)
        work(0.01)
    with pytest.raises(OutOfTime), within(0.05):
        work(5)


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere the clock is the whole process's")
def test_nor_does_the_work_of_another_thread():
    other = threading.Thread(target=work, args=[0.4])
    with within(0.2):
        other.start()
        other.join()
    assert not other.is_alive()


@pytest.mark.parametrize(
    "side",
    [
        lambda: (2 if label == 1 else 1) * theta[label],
        lambda: over_classes((theta[k] - int(k == label)) ** 2),
        lambda: over_classes(theta[k] * int(k != label)),
        lambda: over_classes(theta[k] * int(k in (1, 2))),
        lambda: int(np.int64(1) == label),
        lambda: 2 if K == 2 else 1,
        lambda: int(theta[label] == sp.Max(theta[1], theta[2])),
    ],
)
def test_python_may_not_decide_a_comparison(side):
    with pytest.raises(ValueError, match=r"KroneckerDelta\(k, label\)"):
        Step("", side(), Le, 1)


@pytest.mark.parametrize(
    "loss", [lambda x, y: x[y] * (2 if y - 1 == 0 else 1), lambda x, y: {1: 2}.get(y, 1)]
)
def test_nor_inside_a_loss(loss):
    with pytest.raises(ValueError, match="KroneckerDelta"):
        Step("", L1(theta, label), Le, 1, losses=(loss,))


def test_the_form_that_the_error_shows_is_proved():
    brier = over_classes((theta[k] - sp.KroneckerDelta(k, label)) ** 2)
    assert check(Step("", brier, Eq, L1(theta, label), losses=("brier",))).status == "proved"
    assert check(Step("", brier, Le, 1)).status == "refuted"
    assert check(Step("", over_classes(abs(k - label) * theta[k]), Ge, 0)).status == "proved"


@pytest.mark.parametrize(
    ("lhs", "rhs", "vector", "least"),
    [
        (over_classes(alpha[k]), K, alpha, 1),
        (over_classes(alpha[k]), 10 * K, alpha, 10),
        (theta[label], 0.1, theta, 0.1),
    ],
)
def test_a_hypothesis_about_one_class_is_not_taken_for_all(lhs, rhs, vector, least):
    with pytest.raises(ValueError, match="alpha >= 1"):
        Step("", lhs, Ge, rhs, given=[vector[k] >= least])
    assert check(Step("", lhs, Ge, rhs, given=[vector >= least])).status == "proved"
    assert check(Step("", vector[k], Ge, least, given=[vector[k] >= least])).status == "proved"


def test_rounding_gives_no_verdict():
    assert Step("", 1 - sp.exp(-p), Ge, 1).at(p=400).lines[0].holds is None
