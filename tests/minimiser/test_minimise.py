from functools import partial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy import optimize, stats
from scipy.special import expit, logsumexp

import leveltwo as lt
from leveltwo.minimiser import closed_form, minimise_each, mixture
from leveltwo.minimiser.levenberg_marquardt import POLISH

# counts, the exact minimum, and the KL that a plain optimiser reached with two Dirichlets
REFERENCE = [
    ((3, 3, 4), 15.175180, 0.00148),
    ((331, 340, 329), 706.695465, 0.00767),
    ((33300, 33410, 33290), 66752.727166, 0.00010),
    ((9, 1, 0), 14.408693, 0.00064),
    ((874, 61, 65), 271.466273, 0.05747),
    ((8760, 615, 625), 2312.485190, 0.05698),
]


def fit(counts, lam=10, family="mixture", loss=lt.brier, reduction="sum"):
    return lt.minimise(counts, loss, lam=lam, reduction=reduction, family=family)


def objective_by_scipy(q, counts, lam):
    """J by a tanh-sinh rule in each component's quantiles, which shares nothing with the package's rule."""
    t = np.linspace(-2.6, 2.6, 261)
    u = expit(np.pi * np.sinh(t))
    w = u * (1 - u) * np.cosh(t)
    w = np.outer(w, w).ravel() / w.sum() ** 2
    order = np.argsort(counts)  # small coordinates first, so that none is found by subtraction
    alphas, counts, value = [part.alpha[order] for part in q.components], np.array(counts)[order], 0
    for weight, a in zip(q.weights, alphas, strict=True):
        x, y = np.meshgrid(stats.beta.ppf(u, a[0], a[1] + a[2]), stats.beta.ppf(u, a[1], a[2]), indexing="ij")
        theta = np.stack([x, (1 - x) * y, (1 - x) * (1 - y)]).reshape(3, -1)
        log_q = logsumexp([stats.dirichlet.logpdf(theta, b) for b in alphas], b=q.weights[:, None], axis=0)
        value += weight * w @ (((theta.T[:, None] - np.eye(3)) ** 2).sum(axis=-1) @ counts + lam * log_q)
    return value


@pytest.mark.parametrize(("counts", "minimum", "kl"), REFERENCE)
def test_reference_fits(counts, minimum, kl):
    result = fit(counts)
    assert fit(counts, family="any").objective == approx(minimum, abs=1e-6)
    assert result.converged
    assert result.gap / 10 <= kl + 1e-5
    assert result.objective - result.gap == approx(minimum, abs=1e-6)
    assert result.objective == approx(objective_by_scipy(result.distribution, counts, 10), abs=1e-6)


@pytest.mark.parametrize(("counts", "lam"), [((10, 0, 0), 0.1), ((90, 10, 0), 1), ((9, 1, 0), 1e-3)])
def test_objective_survives_a_finer_rule_at_the_boundary(counts, lam):
    result = fit(counts, lam)
    assert result.objective == approx(objective_by_scipy(result.distribution, counts, lam), abs=1e-6 * lam)


@given(
    st.lists(st.integers(0, 10**9) | st.integers(0, 20), min_size=2, max_size=3).filter(any), st.floats(-8, 5)
)
def test_a_larger_family_does_better_but_gains_at_most_one_bit(counts, power):
    lam = 10.0**power
    one, two = fit(counts, lam, "dirichlet"), fit(counts, lam)
    assert one.converged and two.converged
    assert max(0, one.gap / lam - np.log(2) - 1e-5) <= two.gap / lam <= one.gap / lam + 1e-5


def test_gap_keeps_its_digits_at_large_n():
    # In the limit both are Gaussian, with covariances c·(diag f − f·fᵀ) and the identity, and c is free.
    f = np.array([0.875, 0.0625, 0.0625])
    axes = np.linalg.eigvalsh(np.diag(f) - np.outer(f, f))[1:]
    assert fit(f * 1e9, 1e-5, "dirichlet").gap / 1e-5 == approx(
        np.log(axes.mean() / stats.gmean(axes)), abs=1e-6
    )


@pytest.mark.parametrize("counts", [[7, 3], [30, 0, 4], [20, 5, 0, 1, 9]])
def test_single_dirichlet_matches_a_plain_optimiser(counts):
    def objective(logs):
        q = stats.dirichlet(np.exp(logs))
        return (
            ((q.mean() - np.eye(len(counts))) ** 2).sum(axis=1) + q.var().sum()
        ) @ counts - 2 * q.entropy()

    plain, ours = optimize.minimize(objective, np.ones(len(counts))), fit(counts, 2, "dirichlet")
    assert ours.objective == approx(plain.fun, abs=1e-7)
    assert ours.distribution.alpha == approx(np.exp(plain.x), rel=1e-3)
    assert (ours.gap is None) == (len(counts) > 3)


def test_each_mixture_of_a_batch_belongs_to_its_own_counts():
    batch = [(874, 61, 65), (331, 340, 329), (61, 65, 874), (65, 874, 61)]
    fits = minimise_each(batch, lt.brier, lam=10, reduction="sum", family="mixture", prior=None)
    for counts, result, kl in zip(batch, fits, [0.05747, 0.00767, 0.05747, 0.05747], strict=True):
        assert result.gap / 10 == approx(kl, abs=1e-5)
        assert result.objective == approx(objective_by_scipy(result.distribution, counts, 10), abs=1e-6)


def test_many_classes():
    assert fit(np.random.default_rng(0).poisson(2, 1000), 1, "dirichlet").converged


@pytest.mark.parametrize("family", ["dirichlet", "mixture", "any"])
def test_closed_forms(family):
    for loss, least in ((lt.brier, 4.2), (lt.log_loss, 10 * stats.entropy([7, 3]))):
        result = fit([7, 3, 0], 0, family, loss)
        assert isinstance(result.distribution, lt.Dirac)
        assert [*result.distribution.mean, result.objective, result.gap] == approx([0.7, 0.3, 0, least, 0])
    bayes = fit([7, 3], 1, family, lt.log_loss)
    assert bayes.distribution.variance == approx(stats.dirichlet.var([8, 4]))
    assert bayes.objective == approx(np.log(1320))  # −log B(8, 4), the evidence
    assert fit([70, 30], 0.02, family, reduction="mean").objective == approx(
        fit([70, 30], 2, family).objective / 100
    )


@pytest.mark.parametrize("family", ["dirichlet", "mixture", "any"])
@pytest.mark.parametrize("loss", [lt.brier, lt.log_loss])
def test_extreme_lambda(family, loss):
    cold, hot = fit([7, 2, 1], 1e-300, family, loss), fit([7, 2, 1], 1e300, family, loss)
    assert not cold.converged
    assert cold.distribution.mean == approx([0.7, 0.2, 0.1])
    assert hot.distribution.variance == approx([1 / 18] * 3, rel=1e-3)


def test_a_search_cut_short_says_so():
    model = partial(closed_form.expansion, f=np.array([0.3, 0.7]), temperature=0.01)
    start = np.array([[0.0, 0, 1, 1, 0]])
    assert not mixture.polished(model, start, POLISH._replace(rounds=2)).settled
    assert mixture.polished(model, start).settled


def test_a_fit_has_converged_only_on_a_rule_that_is_fine_enough(monkeypatch):
    counts, lam = (5, 0, 5), 0.01

    def polished_on(*nodes):
        monkeypatch.setattr(mixture, "_POLISH_NODES", nodes)
        return fit(counts, lam)

    assert not polished_on(14).converged
    result = polished_on(14, 80)
    assert result.converged
    assert result.objective == approx(objective_by_scipy(result.distribution, counts, lam), abs=1e-6 * lam)


@pytest.mark.parametrize("f", [[0.3, 0.7], [0.1, 0.2, 0.7]])
def test_derivatives_match_differences(f):
    x = np.random.default_rng(0).normal(0, 0.4, (1, 2 * len(f) + 1)) + np.append(
        np.tile(np.eye(len(f))[-1], 2), 0
    )
    model = partial(mixture.of_mixtures, partial(closed_form.expansion, f=np.array(f), temperature=0.1), 80)
    here, up, down = (model(x + step * np.eye(x.size)) for step in (0, 1e-5, -1e-5))
    assert here.gradient[0] == approx((up.value - down.value) / 2e-5, abs=1e-6)
    assert here.hessian[0] == approx((up.gradient - down.gradient) / 2e-5, abs=1e-5)
