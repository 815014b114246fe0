"""Cell masses of distributions that are far narrower than a cell."""

from itertools import permutations, product

import mpmath
import numpy as np
import pytest
from pytest import approx
from scipy import stats
from scipy.spatial import KDTree

import leveltwo as lt
from leveltwo.simplex import lattice

# A peak, and how many cells of the lattice of step 1/50 meet there.
PEAKS = [
    ([0.7, 0.3], 1),
    ([0.33, 0.67], 2),
    ([0.25, 0.75], 2),
    ([0.25 + 1e-4, 0.75 - 1e-4], 1),
    ([1, 0], 1),
    ([0.5, 0.3, 0.2], 1),
    ([7 / 8, 1 / 16, 1 / 16], 1),
    ([0.33, 0.33, 0.34], 2),
    ([0.34, 0.33, 0.33], 2),
    ([1 / 3, 1 / 3, 1 / 3], 3),
    ([0.25, 0.75, 0], 2),
    ([0.25, 0, 0.75], 2),
    ([0, 0.25, 0.75], 2),
    ([1, 0, 0], 1),
    ([0, 0, 1], 1),
]


def cells(q, steps=50):
    return lt.quantised_entropy(q, steps=steps, rule="cells")


@pytest.mark.parametrize(("peak", "meeting"), PEAKS)
def test_a_needle_is_shared_by_the_cells_that_meet_at_its_peak(peak, meeting):
    for power in (11, 13, 20, 32, 149):
        alpha = np.maximum(10.0**power * np.array(peak), 0.5)
        assert cells(lt.Dirichlet(alpha)) == approx(np.log(meeting), abs=1e-6), power
    for temperature in (1e-13, 5e-324):
        assert cells(lt.Gibbs(peak, temperature=temperature)) == approx(np.log(meeting), abs=1e-6)


@pytest.mark.parametrize("total", [1e11, 1e13, 1e17, 1e20])
@pytest.mark.parametrize("rest", [(), (2,)])
def test_a_needle_beside_a_border_matches_the_beta_integral(total, rest):
    a = total / 4 + 0.3 * np.sqrt(total)
    b = total - a
    with mpmath.workdps(60):
        p, q = mpmath.mpf(a), mpmath.mpf(b)
        log_beta = mpmath.loggamma(p) + mpmath.loggamma(q) - mpmath.loggamma(p + q)
        below = mpmath.quad(
            lambda x: mpmath.exp((p - 1) * mpmath.log(x) + (q - 1) * mpmath.log1p(-x) - log_beta),
            mpmath.linspace(0.25 - 5 / mpmath.sqrt(total), 0.25, 6),
        )
    assert cells(lt.Dirichlet([a, b, *rest])) == approx(stats.bernoulli.entropy(float(below)), abs=1e-5)


@pytest.mark.parametrize("total", [1e11, 1e13, 1e17, 1e22])
@pytest.mark.parametrize("corner", [(50, 50, 50), (130, 19, 1)])
@pytest.mark.slow
def test_a_needle_beside_a_corner_of_three_cells_matches_samples(total, corner):
    generator, size = np.random.default_rng(0), 400_000
    peak = np.array(corner) / 150 + np.array([0.2, -0.15, -0.05]) / np.sqrt(total)
    noise = generator.normal(scale=np.sqrt(0.5 / total), size=(size, 3))
    cases = {
        lt.Dirichlet(total * peak): generator.dirichlet(total * peak, size),
        lt.Gibbs(peak, temperature=1 / total): peak + noise - noise.mean(axis=-1, keepdims=True),
    }
    for q, draws in cases.items():
        nearest = KDTree(lattice(3, 50)).query(draws)[1]
        assert cells(q) == approx(stats.entropy(np.bincount(nearest)), abs=0.004)


def test_mixtures_and_batches_of_needles():
    parts = [lt.Dirichlet([1e100] * 3), lt.Dirichlet([5e17, 3e17, 2e17]), lt.Dirichlet([5e6, 3e6, 2e6])]
    assert cells(lt.Mixture([0.3, 0.5, 0.2], parts)) == approx(stats.entropy([0.1, 0.1, 0.1, 0.7]))
    assert cells(lt.Dirichlet([part.alpha for part in parts])) == approx([np.log(3), 0, 0], abs=1e-6)


def test_mass_on_an_edge_falls_as_for_two_classes():
    mass = np.diff(stats.beta.cdf((np.arange(52) - 0.5) / 50, 2500, 7400))
    assert cells(lt.Dirichlet([2500, 7400, 1e-9])) == approx(stats.entropy(mass), abs=2e-4)


@pytest.mark.parametrize("classes", [2, pytest.param(3, marks=pytest.mark.slow)])
def test_every_scale_of_alpha_gives_an_entropy_whatever_the_order_of_classes(classes):
    found = {}
    for alpha in product([1e-150, 1e-8, 2.0, 3e11, 1e17, 1e150], repeat=classes):
        entropy = cells(lt.Dirichlet(alpha), steps=5)
        assert entropy == approx(found.setdefault(tuple(sorted(alpha)), entropy), abs=1e-4), alpha


@pytest.mark.parametrize(
    "alphas",
    [
        [(1927280615, 19471502, 10154)],
        [(2.5e10, 7.5e10, 0.3)],
        [(1927280615, 19471502, 10154), (30, 4900, 5100)],
    ],
)
def test_a_thin_ridge_across_a_border_matches_samples_in_every_order(alphas):
    generator, weights = np.random.default_rng(0), np.full(len(alphas), 1 / len(alphas))
    draws = np.vstack([generator.dirichlet(alpha, 300_000) for alpha in alphas])
    expected = stats.entropy(np.bincount(KDTree(lattice(3, 50)).query(draws)[1]))
    orders = [np.take(alphas, order, axis=1) for order in permutations(range(3))]
    found = [cells(lt.Mixture(weights, map(lt.Dirichlet, rows))) for rows in orders]
    assert found == approx([expected] * 6, abs=0.003)
    assert np.ptp(found) < 1e-12


def test_a_sparse_dirichlet_keeps_its_faint_cells():
    # Its mass lies on one edge, where it is a beta distribution.
    alpha, borders = np.array([1e-9, 0.01, 0.05]), (np.arange(52) - 0.5) / 50
    assert cells(lt.Dirichlet(alpha)) == approx(
        stats.entropy(np.diff(stats.beta.cdf(borders, *alpha[1:]))), abs=2e-4
    )


def test_the_widest_gibbs_is_flat():
    assert cells(lt.Gibbs([1, 0], temperature=1e300), steps=4) == approx(stats.entropy([1, 2, 2, 2, 1]))
    # A corner's cell is a sixth of a hexagon, and an edge's is half of one.
    areas = [1] * 3 + [3] * 6 + [6]
    assert cells(lt.Gibbs([1, 0, 0], temperature=1e300), steps=3) == approx(stats.entropy(areas))
