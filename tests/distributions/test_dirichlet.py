import mpmath as mp
import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from pytest import approx
from scipy import stats

import leveltwo as lt
from leveltwo import special

size = st.floats(-8, 15).map(lambda power: 10.0**power)
alphas = st.lists(size, min_size=2, max_size=5)


def close(exact, tolerance=1e-9):
    return approx(float(exact), rel=tolerance, abs=tolerance)


def log_beta(a):
    return sum(map(mp.loggamma, a)) - mp.loggamma(sum(a))


def exact_kl(alpha, beta):
    a, b = list(map(mp.mpf, alpha)), list(map(mp.mpf, beta))
    return (
        log_beta(b)
        - log_beta(a)
        + sum((x - y) * (mp.psi(0, x) - mp.psi(0, sum(a))) for x, y in zip(a, b, strict=True))
    )


@given(alphas)
@example([1e15, 1e15, 1e15])
@example([1e15, 1e-8])
@example([1e-8, 1e-8, 1e-8])
@example([15.99, 16.01, 1])
def test_entropy_losses_and_split_match_mpmath(alpha):
    q, a = lt.Dirichlet(alpha), list(map(mp.mpf, alpha))
    total = sum(a)
    mean = [x / total for x in a]
    entropy = log_beta(a) + (total - len(a)) * mp.psi(0, total) - sum((x - 1) * mp.psi(0, x) for x in a)
    assert q.differential_entropy() == close(entropy)
    squares = sum(x * (x + 1) for x in a) / (total * (total + 1))
    for y, x in enumerate(a):
        assert lt.expected_loss(q, lt.log_loss)[y] == close(mp.psi(0, total) - mp.psi(0, x))
        assert lt.expected_loss(q, lt.brier)[y] == close(1 - 2 * mean[y] + squares)
    whole = -sum(m * mp.log(m) for m in mean)
    aleatoric = sum(x / total * (mp.psi(0, total + 1) - mp.psi(0, x + 1)) for x in a)
    expected = [whole, aleatoric, whole - aleatoric, squares - sum(m * m for m in mean)]
    assert list(vars(lt.decompose(q)).values()) == approx(list(map(float, expected)), rel=1e-9, abs=0)


@given(st.lists(st.tuples(size, size), min_size=2, max_size=5))
@example([(1, 1e15), (1e-8, 1e-8)])
@example([(1e15, 1), (1e-8, 1)])
def test_kl_matches_mpmath(pairs):
    alpha, beta = zip(*pairs, strict=True)
    assert lt.Dirichlet(alpha).kl(lt.Dirichlet(beta)) == close(exact_kl(alpha, beta))


@pytest.mark.parametrize("scale", [1e3, 1e9, 1e12, 1e15])
def test_kl_of_nearly_proportional_parameters(scale):
    rng = np.random.default_rng(0)
    for _ in range(20):
        alpha = scale * rng.uniform(0.1, 1, 3)
        beta = alpha * rng.uniform(0.5, 1) * (1 + rng.normal(size=3) / np.sqrt(scale))
        assert lt.Dirichlet(alpha).kl(lt.Dirichlet(beta)) == close(
            exact_kl(alpha, beta), 1e-7 if scale > 1e12 else 1e-9
        )


def test_reference_values():
    assert lt.Dirichlet([3e14, 7e14]).differential_entropy() == approx(-16.630773538383, abs=1e-11)
    q = lt.Dirichlet(np.outer([0.05, 1, 20], np.ones(4)))
    assert q.differential_entropy() == approx(
        [-47.442006378113, -1.79175946922806, -5.13334964528242], abs=1e-11
    )
    assert lt.decompose(q).epistemic == approx(
        [1.17748926641221, 0.302961027786557, 0.018554739318056], abs=1e-13
    )
    losses = [lt.expected_loss(lt.Dirichlet([5, 3, 2]), loss)[0] for loss in (lt.brier, lt.log_loss)]
    assert losses == approx([0.436363636363636, 0.745634920634921], abs=1e-13)
    for classes, kl in {3: 0.318239983121334, 10: 1.13764502418476, 100: 11.5735832047205}.items():
        assert lt.Dirichlet([1] + [2] * (classes - 1)).kl(lt.Dirichlet(np.ones(classes))) == approx(
            kl, abs=1e-11
        )


def test_density():
    edge = [0, 0.25, 0.75]
    assert np.exp(lt.Dirichlet([1, 2, 3]).logpdf(edge)) == approx(8.4375, abs=1e-10)
    assert lt.Dirichlet([[0.7, 2, 3], [2, 2, 3]]).logpdf(edge).tolist() == [np.inf, -np.inf]
    q, rows = lt.Dirichlet([2, 3, 4]), [[0.1, 0.2, 0.7], [0.6, 0.3, 0.1], [0.3, 0.5, 0.2]]
    assert q.logpdf(rows) == approx([1.52821050327881, -1.70683025844275, 0.701115350209122], abs=1e-12)
    assert q.logpdf(np.float32(rows[0])) == approx(1.52821050327881, abs=1e-6)
    peak = 2 * (mp.mpf(1e15) - 1) * mp.log(0.5) - log_beta([mp.mpf(1e15)] * 2)
    assert lt.Dirichlet([1e15, 1e15]).logpdf([0.5, 0.5]) == close(peak)


def test_batches_match_scipy_row_by_row():
    alpha = np.random.default_rng(0).uniform(0.2, 30, (2, 3, 3))
    q = lt.Dirichlet(alpha)
    assert q.sample(5, rng=0).shape == (5, 2, 3, 3)
    for index in np.ndindex(2, 3):
        assert q.variance[index] == approx(stats.dirichlet.var(alpha[index]))
        assert q.differential_entropy()[index] == approx(stats.dirichlet.entropy(alpha[index]))
        assert q.kl(lt.Dirichlet([1, 2, 3]))[index] == close(exact_kl(alpha[index], [1, 2, 3]))


def test_sampling_with_tiny_alpha():
    draws = lt.Dirichlet([2e-4, 3e-4, 5e-4]).sample(20_000, rng=0)
    assert draws.sum(axis=-1) == approx(1)
    assert draws.mean(axis=0) == approx([0.2, 0.3, 0.5], abs=0.015)


def test_trigamma_agrees_with_mpmath():
    points = np.geomspace(1e-8, 1e17, 200)
    assert special.trigamma(points) == approx([float(mp.psi(1, a)) for a in points], rel=1e-14, abs=0)
