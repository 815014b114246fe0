"""Bayes' posterior is never convicted, and what only resembles it still is."""

import numpy as np
import pytest
from scipy.special import gammaln, softmax

import leveltwo as lt

from .published import U, V, expected_log, h, kl, verdicts

COIN = [0.7, 0.3]
# Under each prior, at these sizes, the expected information stands still or rises.
PRIORS = [
    ([1e3, 1e3], [10, 100]),
    ([1e9, 1e9], [10, 10**6]),
    ([1e-3, 1e-3], [1, 10]),
    ([1e9, 1e-3], [1, 10, 10**6]),
    ([1e-3, 1e5, 1e-3], [1, 30]),
]


def log_beta(alpha):
    return gammaln(alpha).sum(axis=-1) - gammaln(alpha.sum(axis=-1))


def mixture(weights, alphas):
    return lt.Mixture(weights, [lt.Dirichlet(alpha) for alpha in alphas])


@pytest.mark.parametrize(("prior", "sizes"), PRIORS)
@pytest.mark.parametrize(("weight", "dtype"), [(1, float), (1, np.float32), (0.1, float)])
def test_a_posterior_tempered_or_not(prior, sizes, weight, dtype):
    report = lt.audit_learner(
        lambda c, rng: lt.Dirichlet((prior + weight * c).astype(dtype)), classes=len(prior), sizes=sizes
    )
    assert report.shrinks.verdict == U and "Bayes' posterior can do the same" in report.shrinks.reason
    assert report.concentrates.verdict != V


@pytest.mark.slow
@pytest.mark.parametrize(("prior", "sizes"), PRIORS)
def test_a_loss_whose_minimiser_is_the_posterior(prior, sizes):
    report = lt.audit(expected_log, penalty=lambda a: kl(a, np.array(prior)), classes=len(prior), sizes=sizes)
    assert report.shrinks.verdict == U and report.concentrates.verdict != V


@pytest.mark.parametrize(
    ("weights", "priors", "theta"),
    [
        ([1, 1e-18], [[900, 100], [100, 900]], [0.4, 0.6]),
        ([1 - 1e-4, 1e-4], [[1e9, 1e9], [1, 1]], COIN),
        ([0.5, 0.5], [[1e5, 1e5], [2e5, 2e5]], COIN),
    ],
)
def test_a_mixture_as_the_prior(weights, priors, theta):
    def learn(counts, rng):
        evidence = log_beta(priors + counts) - log_beta(np.array(priors))
        return mixture(softmax(np.log(weights) + evidence), priors + counts)

    report = lt.audit_learner(learn, thetas=theta, sizes=[10, 100])
    assert report.shrinks.verdict == U and "Bayes' posterior can do the same" in report.shrinks.reason
    assert report.concentrates.verdict != V


def test_draws_from_a_posterior_with_a_strong_prior():
    report = lt.audit_learner(lambda c, rng: rng.dirichlet(1e4 + c, 200), thetas=COIN, sizes=[10, 100])
    assert report.shrinks.verdict == U


LOOKALIKES = {
    "constant": lambda c, rng: lt.Dirichlet([1000, 1000]),
    "a fixed α0": lambda c, rng: lt.Dirichlet(1 + 1e5 * c / c.sum()),
    "ever less sure": lambda c, rng: lt.Dirichlet([1e6 / c.sum()] * 2),
    "weights that never move": lambda c, rng: mixture([0.5, 0.5], c.sum() * np.array([[8, 2], [2, 8]])),
    "a constant ensemble": lambda c, rng: [[0.3, 0.7], [0.7, 0.3]],
    "a widening ensemble": lambda c, rng: rng.dirichlet([1e6 / c.sum()] * 2, 50),
    "wide when the count is odd": lambda c, rng: lt.Dirichlet([1, 1] if c[0] > 10 and c[0] % 2 else 1000 + c),
    "only at the sizes asked for": lambda c, rng: {10: mixture([1], [[9, 9]]), 100: mixture([1], [[2, 2]])}[
        c.sum()
    ],
}


@pytest.mark.parametrize("name", LOOKALIKES)
def test_what_is_no_posterior_is_still_convicted(name):
    assert lt.audit_learner(LOOKALIKES[name], thetas=COIN, sizes=[10, 100]).shrinks.verdict == V


def test_a_loss_without_a_penalty_is_no_posterior_however_large_its_alpha():
    report = lt.audit(lambda a, y: expected_log(a, y) - 1e-5 * h(a), thetas=COIN, sizes=[100, 1000])
    assert verdicts(report)[:2] == (V, V)
