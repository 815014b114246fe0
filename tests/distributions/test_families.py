import numpy as np
import pytest
from pytest import approx
from scipy import integrate, stats
from scipy.spatial import KDTree
from scipy.special import entr

import leveltwo as lt
from leveltwo.simplex import lattice

FAMILIES = [
    lt.Dirac([0.2, 0.3, 0.5]),
    lt.Dirichlet([5, 3, 2]),
    lt.Dirichlet([0.3, 0.6, 0.4]),
    lt.Dirichlet([0.5, 4]),
    lt.Dirichlet([7000, 500, 500]),
    lt.Mixture([0.3, 0.7], [lt.Dirichlet([9, 1, 2]), lt.Dirichlet([2, 6, 3])]),
    lt.Gibbs([0.9, 0.1, 0], temperature=0.02),
    lt.Gibbs([0, 0, 1], temperature=0.01),
    lt.Gibbs([0.2, 0.5, 0.3], temperature=2),
    lt.Gibbs([1, 0], temperature=0.1),
]


@pytest.mark.parametrize("q", FAMILIES)
def test_closed_forms_match_samples(q):
    draws = q.sample(200_000, rng=1)

    def mean_of(values):
        return approx(values.mean(axis=0), abs=1e-9 + 5 * values.std(axis=0).max() / np.sqrt(len(draws)))

    assert q.mean == mean_of(draws)
    assert q.variance == mean_of((draws - q.mean) ** 2)
    assert lt.expected_loss(q, lt.log_loss) == mean_of(-np.log(draws))
    assert lt.expected_loss(q, lt.brier) == mean_of(
        ((draws[:, None] - np.eye(len(q.mean))) ** 2).sum(axis=-1)
    )
    u = lt.decompose(q)
    assert u.aleatoric == mean_of(entr(draws).sum(axis=-1))
    assert u.total == approx(u.aleatoric + u.epistemic, abs=1e-9)


@pytest.mark.parametrize("q", FAMILIES)
def test_cells_match_samples_sent_to_their_nearest_node(q):
    nearest = KDTree(lattice(len(q.mean), 12)).query(q.sample(300_000, rng=2))[1]
    assert lt.quantised_entropy(q, steps=12, rule="cells") == approx(
        stats.entropy(np.bincount(nearest)), abs=0.008
    )


def test_nodes_match_scipys_density():
    nodes = np.array([(i, j, 50 - i - j) for i in range(1, 49) for j in range(1, 50 - i)]).T / 50
    parts = [[5, 3, 2], [0.5, 30, 2]]
    density = 0.4 * stats.dirichlet.pdf(nodes, parts[0]) + 0.6 * stats.dirichlet.pdf(nodes, parts[1])
    mixture = lt.Mixture([0.4, 0.6], map(lt.Dirichlet, parts))
    assert lt.quantised_entropy(mixture, base=2) == approx(stats.entropy(density, base=2))
    each = [stats.entropy(stats.dirichlet.pdf(nodes, alpha)) for alpha in parts]
    assert lt.quantised_entropy(lt.Dirichlet(parts)) == approx(each)


@pytest.mark.parametrize("rule", ["nodes", "cells"])
@pytest.mark.parametrize(
    ("centre", "bits"), [([0.34, 0.34, 0.32], 0), ([0.33, 0.33, 0.34], 1), ([0.33, 0.67], 1)]
)
def test_a_needle_falls_on_one_node_or_ties_between_two(rule, centre, bits):
    assert lt.quantised_entropy(lt.Gibbs(centre, temperature=1e-10), rule=rule, base=2) == approx(
        bits, abs=1e-6
    )


@pytest.mark.parametrize("temperature", [1e-12, 1e-3, 0.3, 50])
def test_gibbs_on_a_line_is_a_truncated_normal(temperature):
    sd = np.sqrt(temperature) / 2
    exact, q = stats.truncnorm(0, min(1 / sd, 30), scale=sd), lt.Gibbs([0, 1], temperature=temperature)
    assert [q.mean[0], q.variance[0], q.differential_entropy()] == approx(
        [exact.mean(), exact.var(), exact.entropy()], rel=1e-8, abs=0
    )


def test_gibbs_density_integrates_to_one():
    q = lt.Gibbs([0.9, 0.1, 0], temperature=0.05)
    mass, _ = integrate.dblquad(lambda y, x: np.exp(q.logpdf([x, y, 1 - x - y])), 0, 1, 0, lambda x: 1 - x)
    assert mass == approx(1, abs=1e-9)


def test_a_mixtures_density_is_the_weighted_sum_of_scipys():
    weights, alphas = [0.4, 0, 0.6], [[5, 3, 2], [1, 1, 1], [0.5, 30, 2]]
    points = np.random.default_rng(0).dirichlet([1, 1, 1], 20)
    density = sum(w * stats.dirichlet.pdf(points.T, alpha) for w, alpha in zip(weights, alphas, strict=True))
    assert lt.Mixture(weights, map(lt.Dirichlet, alphas)).logpdf(points) == approx(np.log(density))


def test_a_component_of_tiny_weight_still_counts():
    # Under Beta(a, 1), E[−log θ_1] is 1/a.
    q = lt.Mixture([1 - 1e-9, 1e-9], [lt.Dirichlet([1, 1]), lt.Dirichlet([1e-9, 1])])
    assert lt.expected_loss(q, lt.log_loss)[0] == approx(2)
