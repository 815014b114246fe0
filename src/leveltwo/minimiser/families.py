"""The best Dirichlet, and the best mixture of two, for any energy and prior, with two or three classes.

The free energy has several local minima. Starts are cut from the exact minimiser, and all descend on coarse
nodes. The best few go on to finer ones, and the winner to nodes that are adapted to the energy.
"""

from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from leveltwo.distributions import Dirichlet, GeneralGibbs, Mixture, sticks
from leveltwo.minimiser import coordinates, penalty, reweighting
from leveltwo.minimiser.descent import Descent, Outcome, components
from leveltwo.minimiser.overlap import Overlap
from leveltwo.simplex import Array

# By the number of classes: nodes of a lattice, and nodes for each stick of a mixture's entropy.
# A lattice's size must be a Fibonacci number.
_COARSE = {2: (377, 48), 3: (987, 18)}
_FINE = {2: (4181, 96), 3: (10946, 40)}
_EXACT_OVERLAPS = (80, 160, 320)  # nodes for each stick, tried in turn until twice as many agree
_COARSE_STAGES, _FINE_STAGES, _EXACT_STAGES = 20, 40, 4  # the most sets of nodes that a descent may use
_COARSE_TOLERANCE, _FINE_TOLERANCE, _EXACT_TOLERANCE = 1e-6, 1e-9, 1e-12  # in nats
_EXACT = 1e-10  # a Dirichlet within this many nats of the exact minimiser leaves a mixture nothing to gain
_NODE_TOLERANCE = 5e-9  # for each panel of the adapted nodes, in units of the energy
_RESIGNED = 1e-4  # in nats; where the exact minimiser's rule is worse, no other rule tries to be better
_OVERLAP_ERROR = 1e-8  # in nats; beyond it the entropy gets more nodes
_SINGLE_STARTS, _FINALISTS = 6, 3  # the Dirichlets that descend on coarse nodes; the rows that go on
_SAME_MINIMUM = 1e-5  # in nats; two coarse results this close are one minimum, and only the first goes on
_HOPELESS = 0.1  # in nats; finer nodes will not make the best of a coarse result this far above it
_SAME_WELL = 0.1  # in nats of KL; a Dirichlet this near another is not worth a start of its own
_CLEAR_GAIN = 0.01  # in nats; more than the fine nodes can be off

_SAMPLE = 20_000  # nodes of the exact minimiser that starts are cut from
_HALVINGS = 3  # of the exact minimiser, which part up to four wells at least
_NARROWINGS = np.log([1, 4, 16, 64, 256])  # of a start, to pull its tails off a wall of the energy
_LARGEST_START = 100.0  # in log α; a start beyond it was matched to a single node
_SPLIT = 0.4  # in log α, between two copies of the best Dirichlet
_MINOR_WELL = 20.0  # a well this many nats above the best would get no weight in a mixture


class Fitted(NamedTuple):
    """A distribution, its free energy and KL from the prior, their error, and whether the search settled."""

    distribution: Dirichlet | Mixture
    free_energy: float
    kl: float
    error: float
    settled: bool


@dataclass(frozen=True)
class _Problem:
    """The energy and the prior, with the classes sorted by their mean under the exact minimiser."""

    energy: reweighting.Energy
    prior: Dirichlet
    unit: float  # of the energy: 1, or its spread where that is less
    noise: float

    def on_lattice(self, sizes: dict[int, tuple[int, int]], tolerance: float) -> Descent:
        size, overlap_size = sizes[len(self.prior.alpha)]
        place = partial(reweighting.on_lattice, energy=self.energy, size=size)
        return Descent(self.prior, place, overlap_size, tolerance, self.unit)

    def narrowed(self, x: Array) -> tuple[Array, Array]:
        """Each Dirichlet at the best of a few concentrations, and its free energy there."""
        along_s = np.eye(x.shape[-1])[-1]  # scales every α_k, and keeps the mean
        trials = x + _NARROWINGS[:, None, None] * along_s
        alpha = coordinates.to_alpha(trials)
        nodes = self.on_lattice(_COARSE, _COARSE_TOLERANCE).place(alpha)
        values = nodes.value + penalty.kl(alpha, self.prior)
        values = np.where(np.isfinite(values), values, np.inf)
        return trials[values.argmin(axis=0), np.arange(len(x))], values.min(axis=0)

    def search(self, starts: Array) -> tuple[Outcome, Outcome]:
        """The coarse results of all ``starts``, and the fine result of the best alone."""
        coarse = self.on_lattice(_COARSE, _COARSE_TOLERANCE).run(starts, _COARSE_STAGES)
        order = np.argsort(coarse.value)
        values = coarse.value[order]
        kept = np.diff(values, prepend=-np.inf) > _SAME_MINIMUM * self.unit
        kept &= values < values[0] + _HOPELESS
        kept[0] = True
        finalists = coarse.parameters[order[kept][:_FINALISTS]]
        fine = self.on_lattice(_FINE, _FINE_TOLERANCE).run(finalists, _FINE_STAGES)
        best = [fine.value.argmin()]
        return coarse, Outcome(fine.parameters[best], fine.value[best], fine.error[best], fine.settled[best])

    def polish(self, parameters: Array) -> Fitted:
        """Descend from one row on adapted nodes, and check a mixture's entropy on twice as many."""
        tolerance = max(_NODE_TOLERANCE, self.noise / self.unit)
        place = partial(reweighting.adapted, energy=self.energy, unit=self.unit, tolerance=tolerance)
        for size in _EXACT_OVERLAPS:
            found = Descent(self.prior, place, size, _EXACT_TOLERANCE, self.unit).run(
                parameters, _EXACT_STAGES
            )
            parameters, value, error = found.parameters, float(found.value[0]), float(found.error[0])
            alphas = coordinates.to_alpha(components(parameters, len(self.prior.alpha)))[0]
            kl = penalty.kl(alphas, self.prior)
            if len(alphas) == 1:
                return Fitted(Dirichlet(alphas[0]), value, float(kl[0]), error, bool(found.settled[0]))
            overlap = float(Overlap(parameters, 2 * size).value[0])
            correction = overlap - float(Overlap(parameters, size).value[0])
            if abs(correction) < max(_OVERLAP_ERROR * self.unit, self.noise):
                break
        weights = expit(parameters[0, -1] * np.array([1, -1]))
        q = Mixture(weights, map(Dirichlet, alphas))
        mixed_kl = float(weights @ (kl + np.log(weights))) + overlap
        return Fitted(q, value + correction, mixed_kl, error + abs(correction), bool(found.settled[0]))


def fit_family(exact: GeneralGibbs, least: float, spread: float, family: str) -> Fitted:
    """The best member of ``family`` for the problem that ``exact`` solves with free energy ``least``.

    ``spread`` is a typical cost. The free energy is E cost / temperature + KL(Q ‖ prior).
    """
    order = np.argsort(exact.mean, kind="stable")
    back = np.argsort(order)
    points, mass = _sample(exact)
    # Tolerances are relative to the energy, so it is measured from where the mass is.
    level = float(np.median(exact.cost(points)))
    problem = _Problem(
        lambda theta: (exact.cost(theta[:, back]) - level) / exact.temperature,
        Dirichlet(exact.prior.alpha[order]),
        min(spread / exact.temperature, 1),
        max(exact.noise, _RESIGNED if exact.error > _RESIGNED else 0),
    )
    with np.errstate(all="ignore"):  # a wild start or step gives NaN, and is turned down
        found = _fit(problem, points[:, order], mass, least - level / exact.temperature, family)
    q = found.distribution
    if isinstance(q, Mixture):
        q = Mixture(q.weights, [Dirichlet(part.alpha[back]) for part in q.components])
    else:
        q = Dirichlet(q.alpha[back])
    return found._replace(distribution=q, free_energy=found.free_energy + level / exact.temperature)


def _fit(problem: _Problem, points: Array, mass: Array, least: float, family: str) -> Fitted:
    sparsest, classes = min(problem.prior.alpha.min(), 1), points.shape[1]
    pieces = [
        coordinates.matched(points[part.argmax()], points - points[part.argmax()], part, sparsest)
        for part in _halves(points, mass, _HALVINGS)
    ]
    starts, values = problem.narrowed(
        _sound(np.array([coordinates.to_coordinates(problem.prior.alpha), *pieces]))
    )
    wells, single = problem.search(starts[np.argsort(values)[:_SINGLE_STARTS]])
    if family == "dirichlet" or single.value[0] - least < _EXACT + problem.noise:
        best = problem.polish(single.parameters)
        if family == "dirichlet" or best.free_energy - least < _EXACT + problem.noise:
            return best

    cuts = _sound(coordinates.split_in_two(mass @ points, points - mass @ points, mass, sparsest))
    cuts[:, :-1] = problem.narrowed(cuts[:, :-1].reshape(-1, classes))[0].reshape(len(cuts), 2 * classes)
    _, pair = problem.search(np.vstack([cuts, _pairs(single.parameters[0], wells)]))
    mixed = problem.polish(pair.parameters)
    if mixed.free_energy < single.value[0] - _CLEAR_GAIN:
        return mixed
    return min(problem.polish(single.parameters), mixed, key=lambda fitted: fitted.free_energy)


def _sound(starts: Array) -> Array:
    """Leave out a start that was matched to a single node, or to none."""
    return np.asarray(starts[np.isfinite(starts).all(axis=1) & (abs(starts).max(axis=1) < _LARGEST_START)])


def _pairs(best: Array, wells: Outcome) -> Array:
    """Mixtures of the best Dirichlet with each other well, and with a wider copy of itself."""
    wider = _SPLIT * np.eye(len(best))[-1]
    starts = [np.concatenate([best + wider, best - wider, [0]])]
    for x, height in zip(wells.parameters, wells.value - wells.value.min(), strict=True):
        if not height < _MINOR_WELL:
            continue
        known = np.array([best, *(start[len(best) : -1] for start in starts)])
        distances = penalty.kl(coordinates.to_alpha(known), Dirichlet(coordinates.to_alpha(x)))
        if distances.min() > _SAME_WELL:
            starts.append(np.concatenate([best, x, [height]]))
    return np.array(starts)


def _sample(exact: GeneralGibbs) -> tuple[Array, Array]:
    """Nodes of the exact minimiser at evenly spaced quantiles of their mass, and the mass they stand for."""
    cumulative = np.cumsum(exact.rule.mass)
    drawn = np.searchsorted(cumulative, cumulative[-1] * (np.arange(_SAMPLE) + 0.5) / _SAMPLE)
    chosen, repeats = np.unique(drawn, return_counts=True)
    return sticks.as_points(sticks.log_points(exact.rule.nodes[chosen])), repeats / _SAMPLE


def _halves(points: Array, mass: Array, depth: int) -> list[Array]:
    """``mass``, its two sides across its longest axis, their two sides, and so on."""
    if not depth or np.count_nonzero(mass) < 2:
        return [mass]
    centred = points - mass @ points / mass.sum()
    side = centred @ np.linalg.eigh((centred.T * mass) @ centred)[1][:, -1] > 0
    return [mass, *_halves(points, mass * side, depth - 1), *_halves(points, mass * ~side, depth - 1)]
