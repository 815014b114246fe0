"""The best single θ for any loss, where the minimiser puts its mass at λ = 0.

The loss may have kinks, jumps and several wells, so the search uses no derivatives. It surveys the simplex,
and then improves the best points of different regions together, with one call of the loss for each round.
"""

import math
from bisect import bisect
from collections.abc import Callable
from itertools import permutations
from typing import NamedTuple

import numpy as np

from leveltwo import simplex
from leveltwo.losses import Record
from leveltwo.simplex import Array

_SURVEY = 4000  # points of a lattice, and as many drawn with a fixed seed
_CONCENTRATIONS = (0.3, 1, 5)  # the α of the drawn points: near the boundary, anywhere, and central
_STARTS = 12  # the best points of different regions, which are improved together
_REGION = 0.04  # starts differ by at least this in some coordinate
_ROUNDS = 400  # the most; a start drops out sooner, once its step is the shortest
_DIRECTIONS = 24  # drawn afresh in each round, so that a kink in any direction can be followed
_MOST_PAIRS = 90  # transfers between two classes that are tried in a round: all of them up to ten classes
_MEMORY = 8  # rounds; repeating their net move runs along a valley
_SHORTEST_STEP = 1e-13  # a few hundred times the spacing of floats near 1
_COARSEST_STEP = 3e-4  # at which a search may stop, however little is asked of it
_GROW, _SHRINK = 1.3, 3  # a step is multiplied by one after a gain, and otherwise divided by the other
_REPEATS = 2.0 ** np.arange(-3, 3)  # the multiples of the recent net move that are tried
# A search that ran out of rounds has settled if the last ones gained so little, relative to the loss's size.
_LAST_ROUNDS, _STILL = 50, 1e-10
_EPSILON = np.finfo(float).eps
_ROUNDING = 64 * _EPSILON  # of D, relative to the loss's size
# Two points are both minimisers if D differs by less than the first figure, relative to its least value,
# while they differ by more than the second.
_TIES = ((_ROUNDING, 1e-2), (_EPSILON, 1e-3))
_TIED_WELLS = 1e-11  # of the loss's spread: how well the search finds the depth of a kink
_SAME_WELL = 1e-5  # rounding moves a smooth minimum by less than this
# A true tie ends in a slope or a jump. Where D rises by amounts between these, relative to its least value,
# it is sinking into its own rounding, and may go on falling unseen.
_FAINT = (8 * _EPSILON, 1e4 * _EPSILON)


class Found(NamedTuple):
    """The best point, one that ties with it, and whether the search settled.

    If ``blurred``, the tie with ``rival`` may be the work of rounding.
    """

    best: Array
    rival: Array | None
    settled: bool
    blurred: bool = False


def mean_loss(points: Array, f: Array, record: Record) -> Array:
    """D(θ) = Σ_y f_y·L(θ, y) at ``points`` (..., K). A label that was never seen adds nothing, even +inf."""
    return np.asarray(record(points) @ f if f.all() else record(points)[..., f > 0] @ f[f > 0])


def locate(f: Array, record: Record) -> Found:
    """The θ that minimises D(θ) = Σ_y f_y·L(θ, y).

    It is ``f`` itself if nothing beats that beyond rounding, and otherwise a vertex if nothing beats that.
    The search is global but finite: it can miss a well narrower than the survey's spacing, which is 0.01 for
    three classes and much coarser for ten.

    Examples
    --------
    >>> from leveltwo.losses import as_loss
    >>> locate(np.array([0.7, 0.3]), as_loss(lambda theta: 1 - theta)).best
    array([1., 0.])
    """
    if record.strictly_proper:
        return Found(f, None, True)
    preferred = np.vstack([f, np.eye(len(f))])
    survey, costs, wells, depths, earlier = search(lambda points: mean_loss(points, f, record), f, record)
    finite = np.sort(costs[np.isfinite(costs)])
    points, costs = np.vstack([survey, wells]), np.concatenate([costs, depths])
    least = costs.min()
    low = finite[: len(finite) // 10 + 1]  # the lowest tenth gives the loss's size, whatever its poles
    size = abs(low).max()

    # f, and then a vertex, is the answer if it is as good as the best to within rounding.
    at_a_well = (abs(preferred[:, None] - wells).max(axis=-1) < _SAME_WELL).any(axis=1)
    slack = _ROUNDING * np.where(at_a_well, size, abs(least))
    (good_enough,) = np.nonzero(costs[: len(preferred)] <= least + slack)
    best = good_enough[0] if len(good_enough) else costs.argmin()

    # Look for a point that is as low as the best, and far from it.
    distance, above = abs(points - points[best]).max(axis=-1), costs - costs[best]
    tied = np.any([(above <= tie * abs(least)) & (distance > apart) for tie, apart in _TIES], axis=0)
    ends = slice(len(survey), None)
    tied[ends] |= (above[ends] <= _TIED_WELLS * (low[-1] - least)) & (distance[ends] > _TIES[0][1])
    rises = above[len(preferred) : len(survey) - _SURVEY]  # on the lattice
    blurred = tied.any() and ((rises > _FAINT[0] * abs(least)) & (rises < _FAINT[1] * abs(least))).any()
    rival = points[np.where(tied, distance, 0).argmax()] if tied.any() else None
    settled = bool(len(good_enough) or earlier.min() - depths.min() <= _STILL * size)
    return Found(points[best], rival, settled, bool(blurred))


def search(
    cost: Callable[[Array], Array], f: Array, record: Record, enough: float = 0
) -> tuple[Array, Array, Array, Array, Array]:
    """Survey ``cost``, which comes from the loss ``record`` and the frequencies ``f``, and find its wells.

    Returns the survey's points (f, the vertices, a lattice, and draws) and their costs, and what `_improve`
    does. The wells' depths need only be found to within about ``enough``.
    """
    generator = np.random.default_rng(0)
    survey = np.asfortranarray(np.vstack([f, np.eye(len(f)), *_survey(len(f), generator)]))
    costs = cost(survey)
    if not np.isfinite(costs).any():
        raise ValueError(
            f"loss, the {record.title}, is infinite at every θ tried, for the frequencies {f.tolist()}; "
            "give a loss that is finite somewhere for all the labels seen."
        )
    slope = np.median(abs(costs[np.isfinite(costs)])) + abs(costs.min())  # over the simplex's width of 1
    shortest = np.clip(enough / slope, _SHORTEST_STEP, _COARSEST_STEP) if slope else _SHORTEST_STEP
    return survey, costs, *_improve(distinct(survey, costs, _REGION, _STARTS), cost, generator, shortest)


def _survey(classes: int, generator: np.random.Generator) -> tuple[Array, Array]:
    steps = bisect(range(_SURVEY), _SURVEY, lo=1, key=lambda n: math.comb(n + classes, classes - 1))
    concentrations = generator.choice(_CONCENTRATIONS, size=(_SURVEY, 1))
    drawn = _onto_simplex(generator.gamma(concentrations, size=(_SURVEY, classes)))
    return np.vstack([np.full(classes, 1 / classes), simplex.lattice(classes, steps)]), drawn


def distinct(points: Array, costs: Array, apart: float, most: int) -> Array:
    """The best point, then the best that differs from it by ``apart`` in some coordinate, and so on."""
    left, points = np.isfinite(costs), np.asfortranarray(points)  # for a quick maximum over the classes
    chosen: list[Array] = []
    while left.any() and len(chosen) < most:
        chosen.append(points[np.where(left, costs, np.inf).argmin()])
        left &= abs(points - chosen[-1]).max(axis=-1) > apart
    return np.array(chosen)


def _onto_simplex(points: Array) -> Array:
    kept = np.maximum(points, 0)
    return np.asarray(kept / kept.sum(axis=-1, keepdims=True))


def _improve(
    starts: Array, cost: Callable[[Array], Array], generator: np.random.Generator, shortest: float
) -> tuple[Array, Array, Array]:
    """Pattern search from each start: take the best trial, and shorten the step when none is better.

    Returns the points, their costs, and their costs before the last rounds that the search may take.
    """
    classes = starts.shape[1]
    pairs = np.array(list(permutations(range(classes), 2)))
    points, costs = starts.copy(), cost(starts)
    steps, history = np.full(len(points), _REGION), [starts]
    for _ in range(_ROUNDS):
        (live,) = np.nonzero(steps > shortest)
        if not len(live):
            break
        here, step = points[live, None], steps[live, None, None]
        give, take = np.eye(classes)[generator.permutation(pairs)[:_MOST_PAIRS].T]
        # These keep to the face that a point lies on, which the transfers can leave.
        drawn = generator.normal(size=(_DIRECTIONS, classes)) / np.sqrt(classes) * (here > 0)
        drawn -= here * drawn.sum(axis=-1, keepdims=True)
        recent = here - history[-_MEMORY:][0][live, None]
        # From one class to another, toward each vertex, at random, and on along the recent path.
        moves = [
            (take - give) * np.minimum(step, (here * give).sum(axis=-1, keepdims=True)),
            (np.eye(classes) - here) * step,
            drawn * step,
            recent * _REPEATS[:, None],
        ]
        trials = _onto_simplex(here + np.concatenate(moves, axis=1))
        trial_costs = cost(trials)
        winner, least = trial_costs.argmin(axis=1), trial_costs.min(axis=1)
        better = least < costs[live] - np.spacing(abs(costs[live]))
        points[live[better]], costs[live[better]] = trials[better, winner[better]], least[better]
        steps[live] = np.where(better, np.minimum(steps[live] * _GROW, _REGION), steps[live] / _SHRINK)
        history.append(points.copy())
    return points, costs, cost(history[: _ROUNDS - _LAST_ROUNDS][-1])
