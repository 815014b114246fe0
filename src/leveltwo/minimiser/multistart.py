"""The best Dirichlet, and the best mixture of two, for any loss and prior, with two or three classes.

The free energy has several local minima. Starts are matched to ever smaller pieces of the exact minimiser,
and the best descend on a coarse lattice. The winner goes on to a fine one, and takes its last steps on nodes
that are adapted to the loss.
"""

from functools import partial

import numpy as np

from leveltwo.distributions import Dirichlet, GeneralGibbs, Mixture
from leveltwo.integration import sticks
from leveltwo.minimiser import coordinates, mixture, pattern_search, score_function
from leveltwo.minimiser.conditional_entropy import Overlap
from leveltwo.minimiser.levenberg_marquardt import POLISH, SEARCH, descend
from leveltwo.minimiser.mixture import Minimum
from leveltwo.simplex import Array

_COARSE, _FINE = {2: 377, 3: 987}, {2: 4181, 3: 10946}  # by the number of classes: the nodes of a lattice
_LAST_STEPS = POLISH._replace(rounds=30)  # each may take an adaptive integral
_ROUNDING = 1e-14  # in nats. One Dirichlet is cheap to fit that closely
_NODE_TOLERANCE = 5e-9  # for each panel of the adapted nodes, in units of the energy
_LOOSEST = 1e-4  # in nats: the tolerance for a loss so rough that log Z could not be found this closely
_EXACT = 1e-7  # a Dirichlet this near the exact minimiser leaves a mixture nothing to gain
_DRAWS = 4096  # from the exact minimiser, which the starts are cut from
_HALVINGS = {2: 5, 3: 6}  # of those draws, by the number of classes
_LARGEST_START = 100.0  # in log α; a start beyond it was matched to a single draw
_STARTS_APART, _MOST_STARTS = 0.5, 8  # of many candidates, the best that differ so much in log α descend
_WELLS_APART, _MOST_WELLS = 0.1, 4  # the best Dirichlets that differ so much in log α are paired as starts
_MINOR_WELL = 20.0  # a well this many nats above the best would get no weight in a mixture


def fit_family(
    exact: GeneralGibbs, least: float, spread: float, family: str
) -> tuple[Dirichlet | Mixture, Minimum]:
    """The best member of ``family`` for the problem that ``exact`` solves with free energy ``least``.

    ``spread`` is a typical cost. The free energy is E cost / temperature + KL(Q ‖ prior).
    """
    order = np.argsort(exact.mean, kind="stable")
    back, classes, prior = np.argsort(order), len(order), Dirichlet(exact.prior.alpha[order])
    nodes = np.random.default_rng(0).choice(exact.rule.nodes, _DRAWS, p=exact.rule.mass)
    draws = sticks.as_points(sticks.log_points(nodes))
    # Tolerances are relative to the energy, so it is measured from where the mass is, and in its own scale.
    level, scale = np.median(exact.cost(draws)) / exact.temperature, min(spread / exact.temperature, 1)
    noise = max(exact.noise, _LOOSEST if exact.error > _LOOSEST else 0)

    def energy(theta: Array) -> Array:
        return np.asarray((exact.cost(theta.T[back].T)[:, None] / exact.temperature - level) / scale)

    coarse, fine, last = (
        score_function.FreeEnergy(place, scale, prior)
        for place in (
            partial(score_function.on_lattice, energy, _COARSE[classes]),
            partial(score_function.on_lattice, energy, _FINE[classes]),
            partial(score_function.adapted, energy, max(_NODE_TOLERANCE, noise / scale)),
        )
    )
    draws, mass, sparsest = draws[:, order], np.full(_DRAWS, 1 / _DRAWS), min(prior.alpha.min(), 1)
    means, variances = _pieces(draws, _HALVINGS[classes])
    # A well may have too little mass to get a piece, so it gets a typical one.
    at_wells = coordinates.matched(exact.wells[:, order], np.median(variances, axis=0), sparsest)
    pieces = _sound(np.vstack([coordinates.matched(means, variances, sparsest), at_wells]))
    heights = coarse(pieces).value  # the first piece is the whole
    lowest = pattern_search.distinct(pieces, heights, _STARTS_APART, _MOST_STARTS)
    starts = np.vstack([coordinates.to_coordinates(prior.alpha), pieces[:1], lowest])
    ends, local, _ = descend(coarse, starts, SEARCH, scale)
    wells = pattern_search.distinct(ends, local.value, _WELLS_APART, _MOST_WELLS)
    x, *_ = descend(fine, wells[:1], POLISH._replace(tolerance=_ROUNDING), scale)
    x, local, [settled] = descend(last, x, _LAST_STEPS, scale)
    best = Minimum(x, local.value[0], local.error[0], bool(settled))

    if family == "mixture" and best.free_energy + level - least > _EXACT * scale + noise:
        # A narrow component on a wide one is far from every cut, so each piece is also tried on each well.
        values = np.append(coarse(wells).value, heights)
        pairs = _best_pairs(np.vstack([wells, pieces]), values, len(wells) + 1)  # and on the whole
        cuts = coordinates.split_in_two(mass @ draws, draws - mass @ draws, mass, sparsest)
        x = mixture.best_starts(coarse, _sound(np.array([*cuts, *pairs]))[None], scale)
        mixed = mixture.polished(
            last, mixture.polished(fine, x, POLISH, scale).parameters, _LAST_STEPS, scale
        )
        best = min(best, mixed, key=lambda found: found.free_energy)
    return best.distribution(back), best._replace(free_energy=best.free_energy + level)


def _sound(starts: Array) -> Array:
    """Leave out a start that was matched to a single draw, or to none."""
    return np.asarray(starts[abs(starts).max(axis=1) < _LARGEST_START])


def _best_pairs(x: Array, values: Array, leading: int) -> Array:
    """The most promising mixtures of one of the ``leading`` rows of x with another, by their ``values``."""
    i, j = np.nonzero(np.triu(abs(values[:leading, None] - values) < _MINOR_WELL))
    # These weights are the best ones if the two do not overlap.
    pairs = np.column_stack([x[i], x[j], values[j] - values[i]])
    overlap = Overlap(pairs, mixture.SEARCH_NODES[x.shape[1]])
    mixed = mixture.free_energy(np.column_stack([values[i], values[j]]), overlap)
    return pattern_search.distinct(pairs, mixed, _STARTS_APART, _MOST_STARTS)


def _pieces(points: Array, halvings: int) -> tuple[Array, Array]:
    """The means and variances of the points, of their halves across their longest axis, and so on."""
    parts, means, variances = points[None], [], []
    for _ in range(halvings + 1):
        means.append(parts.mean(axis=1))
        centred = parts - means[-1][:, None]
        covariance = centred.mT @ centred / parts.shape[1]
        variances.append(np.linalg.diagonal(covariance))
        along = centred @ np.linalg.eigh(covariance).eigenvectors[..., -1:]
        parts = np.take_along_axis(parts, along.argsort(axis=1), axis=1)
        parts = parts.reshape(2 * len(parts), -1, points.shape[1])
    return np.vstack(means), np.vstack(variances)
