"""The best Dirichlet, and the best mixture of two, for any loss and prior, with two or three classes.

The free energy has several local minima. Starts are cut from the exact minimiser, and all descend on a coarse
lattice. The best goes on to a fine one, and takes its last steps on nodes that are adapted to the loss.
"""

from functools import partial

import numpy as np

from leveltwo.distributions import Dirichlet, GeneralGibbs, Mixture
from leveltwo.minimiser import coordinates, mixture, pattern_search, score_function
from leveltwo.minimiser.levenberg_marquardt import POLISH, SEARCH, descend
from leveltwo.minimiser.mixture import Minimum
from leveltwo.simplex import Array

_COARSE, _FINE = {2: 377, 3: 987}, {2: 4181, 3: 10946}  # by the number of classes: the nodes of a lattice
_LAST_STEPS = POLISH._replace(rounds=12)  # each takes an adaptive integral
_ROUNDING = 1e-14  # in nats. One Dirichlet is cheap to fit that closely
_NODE_TOLERANCE = 5e-9  # for each panel of the adapted nodes, in units of the energy
_RESIGNED = 1e-4  # in nats; where the exact minimiser's rule is worse, no other rule tries to be better
_EXACT = 1e-7  # a Dirichlet this near the exact minimiser leaves a mixture nothing to gain
_DRAWS = 4000  # from the exact minimiser, which the starts are cut from
_HALVINGS = 3  # of those draws, which part up to four wells at least
_LARGEST_START = 100.0  # in log α; a start beyond it was matched to a single draw
_WELLS_APART, _MOST_WELLS = 0.1, 4  # the best Dirichlets that differ so much in log α are paired as starts
_SPLIT = 0.4  # in log α, between the widths of such a pair
_MINOR_WELL = 20.0  # a well this many nats above the best would get no weight in a mixture


def fit_family(
    exact: GeneralGibbs, least: float, spread: float, family: str
) -> tuple[Dirichlet | Mixture, Minimum]:
    """The best member of ``family`` for the problem that ``exact`` solves with free energy ``least``.

    ``spread`` is a typical cost. The free energy is E cost / temperature + KL(Q ‖ prior).
    """
    order = np.argsort(exact.mean, kind="stable")
    back, classes, prior = np.argsort(order), len(order), Dirichlet(exact.prior.alpha[order])
    draws = exact.sample(_DRAWS, rng=0)
    # Tolerances are relative to the energy, so it is measured from where the mass is, and in its own scale.
    level, scale = np.median(exact.cost(draws)) / exact.temperature, min(spread / exact.temperature, 1)
    noise = max(exact.noise, _RESIGNED if exact.error > _RESIGNED else 0)

    def energy(theta: Array) -> Array:
        return np.asarray((exact.cost(theta[:, back])[:, None] / exact.temperature - level) / scale)

    coarse, fine, last = (
        partial(score_function.free_energy, rule, scale, prior)
        for rule in (
            partial(score_function.on_lattice, energy, _COARSE[classes]),
            partial(score_function.on_lattice, energy, _FINE[classes]),
            partial(score_function.adapted, energy, max(_NODE_TOLERANCE, noise / scale)),
        )
    )
    draws, mass, sparsest = draws[:, order], np.full(_DRAWS, 1 / _DRAWS), min(prior.alpha.min(), 1)
    pieces = [
        coordinates.matched(draws[part.argmax()], draws - draws[part.argmax()], part, sparsest)
        for part in _halves(draws, mass, _HALVINGS)
    ]
    starts = _sound(np.array([coordinates.to_coordinates(prior.alpha), *pieces]))
    ends, local, _ = descend(coarse, starts, SEARCH, scale)
    wells = pattern_search.distinct(ends, local.value, _WELLS_APART, _MOST_WELLS)
    x, *_ = descend(fine, wells[:1], POLISH._replace(tolerance=_ROUNDING), scale)
    x, local, [settled] = descend(last, x, _LAST_STEPS, scale)
    best = Minimum(x, local.value[0], local.error[0], bool(settled))

    if family == "mixture" and best.free_energy + level - least > _EXACT * scale + noise:
        wider, heights = _SPLIT * np.eye(classes)[-1], coarse(wells).value - best.free_energy
        pairs = np.column_stack([*np.broadcast_arrays(x + wider, wells - wider), heights])[
            heights < _MINOR_WELL
        ]
        cuts = coordinates.split_in_two(mass @ draws, draws - mass @ draws, mass, sparsest)
        x = mixture.best_starts(coarse, _sound(np.vstack([cuts, pairs]))[None], scale)
        mixed = mixture.polished(
            last, mixture.polished(fine, x, POLISH, scale).parameters, _LAST_STEPS, scale
        )
        best = min(best, mixed, key=lambda found: found.free_energy)
    return best.distribution(back), best._replace(free_energy=best.free_energy + level)


def _sound(starts: Array) -> Array:
    """Leave out a start that was matched to a single draw, or to none."""
    return np.asarray(starts[abs(starts).max(axis=1) < _LARGEST_START])


def _halves(points: Array, mass: Array, depth: int) -> list[Array]:
    """``mass``, its two sides across its longest axis, their two sides, and so on."""
    if not depth or np.count_nonzero(mass) < 2:
        return [mass]
    centred = points - mass @ points / mass.sum()
    side = centred @ np.linalg.eigh((centred.T * mass) @ centred)[1][:, -1] > 0
    return [mass, *_halves(points, mass * side, depth - 1), *_halves(points, mass * ~side, depth - 1)]
