"""Seeded random statements, held against oracles that share no algebra or numerics with the checker.

``LEVELTWO_FUZZ=500 pytest --all -s tests/proofs/test_fuzz.py`` draws 500 statements of each family, and
prints the counts and the true statements that stay undecided. ``fuzzing.draw(family, index)`` gives one of
them again.
"""

import os
import signal
from collections import Counter
from contextlib import contextmanager

import pytest
from sympy import Eq, Ge, Gt, Limit, Sum, exp, log, oo, sqrt

from leveltwo.proofs import L1, Derivation, Expect, Q, Step, check, label, theta, total_variance
from leveltwo.proofs.kernel.checker import by_algebra
from leveltwo.proofs.language.settings import Setting
from leveltwo.proofs.language.variables import Undecided

from . import fuzzing
from .fuzzing import n, p, r, t, u, x

pytestmark = [pytest.mark.slow, pytest.mark.z3]
SCALED = "LEVELTWO_FUZZ" in os.environ
CASES = int(os.environ.get("LEVELTWO_FUZZ", 20))
SECONDS = 10  # of processor time, for one call of the checker


class TooSlow(BaseException):
    """Not an Exception, which the checker would turn into "undecided"."""


@contextmanager
def time_limit():
    def stop(*_):
        raise TooSlow(f"over {SECONDS} s")

    before = signal.signal(signal.SIGVTALRM, stop)
    signal.setitimer(signal.ITIMER_VIRTUAL, SECONDS, 1)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, before)


def algebra_proves(step, setting):
    try:
        with time_limit():
            by_algebra(step, setting)
    except Undecided:
        return False
    return True


def all_hold(verdicts):
    return False if False in verdicts else None if None in verdicts else True


def examined(family, item):
    """The checker's result, the oracle's verdict, and the promises that the checker broke."""
    _, oracle, thorough_oracle = fuzzing.FAMILIES[family]
    is_chain = isinstance(item, Derivation)
    claims = [(step, setting) for step in (item.steps if is_chain else [item]) for setting in step.settings()]
    with time_limit():
        result = check(item)
    verdicts = [oracle(*claim) for claim in claims]
    if result.status == "refuted" and False not in verdicts:
        verdicts = [thorough_oracle(*claim) for claim in claims]
    faults = [
        f"the algebra alone proves what is false or undefined in {setting}"
        for (step, setting), verdict in zip(claims, verdicts, strict=True)
        if verdict is False and algebra_proves(step, setting)
    ]
    truth = all_hold(verdicts)
    if result.status == "refuted" and truth:
        faults.append(f"refuted, but true: {result.detail}")
    if result.status == "proved" and truth is False:
        faults.append("proved, but false or undefined")
    if result.status == "proved" and is_chain and not fuzzing.chain_follows(item):
        faults.append("proved, but the chain's conclusion does not follow from its steps")
    return result, truth, faults


@pytest.mark.parametrize("family", fuzzing.FAMILIES)
def test_the_checker_agrees_with_the_oracle(family):
    counts, failures, undecided = Counter(), [], []
    for index in range(CASES):
        try:
            item = fuzzing.draw(family, index)
        except ValueError:  # such as the maximum of two terms, one of which is not real
            counts["refused", None] += 1
            continue
        try:
            result, truth, faults = examined(family, item)
        except (Exception, TooSlow) as error:
            faults = [f"raised {error!r}"]
        else:
            counts[result.status, truth] += 1
            provable = truth and not getattr(item, "flaw", None)
            if result.status == "undecided" and (provable or "stopped with" in result.detail):
                undecided.append(f"  {index} {fuzzing.described(item)}: {result.detail[:60]}")
        failures += [f"{family} {index} {fuzzing.described(item)}: {fault}" for fault in faults]
    if SCALED:
        print(f"\n{family}, as (checker, oracle): {dict(counts.most_common())}", *undecided, sep="\n")
    if failures:
        pytest.fail("\n".join(failures), pytrace=False)
    true = sum(count for (_, truth), count in counts.items() if truth)
    assert counts["proved", True] >= max(CASES / 5, true / 2)
    assert counts["refuted", False] + counts["undecided", False] >= CASES / 10
    assert counts["refuted", False] > 0
    assert sum(count for (_, truth), count in counts.items() if truth is None) <= CASES / 5


@pytest.mark.parametrize(
    ("oracle", "true", "false"),
    [
        (fuzzing.by_z3, Step("", x**2, Ge, 0), Step("", x**2, Gt, 0)),
        (fuzzing.by_z3, Step("", sqrt(u), Ge, 0), Step("", sqrt(x), Ge, 0)),
        (fuzzing.by_z3, Step("", 1 / x**2, Ge, 0, given=[x > 0]), Step("", 1 / x**2, Ge, 0)),
        (fuzzing.by_z3, Step("", n**2, Ge, n), Step("", p**2, Ge, p)),
        (fuzzing.by_sampling, Step("", p - 1, Ge, log(p)), Step("", p - 1, Gt, log(p))),
        (fuzzing.by_sampling, *(Step("", Limit(exp(-a * t), t, oo), Eq, 0) for a in (p, u))),
        (fuzzing.by_sampling, *(Step("", Sum(p**r, (r, 0, last)), Eq, 1 + p) for last in (1, 2))),
        (fuzzing.by_sampling, *(Step("", total_variance(Q), relation, 0) for relation in (Ge, Gt))),
        (
            fuzzing.by_sampling,
            *(
                Step("", Expect(L1(theta, label), Q), Ge, L1(Expect(theta, Q), label), losses=(loss,))
                for loss in ("log", "any")
            ),
        ),
    ],
)
def test_the_oracles_tell_true_from_nearly_true(oracle, true, false):
    verdicts = [oracle(step, Setting(*step.losses)) for step in (true, false)]
    assert verdicts == [True, False]
