"""The best single θ for any loss, where the minimiser puts its mass at λ = 0.

The loss may have kinks, jumps and several wells, so the search uses no derivatives. It surveys the simplex,
and then improves the best points of different regions together, with one call of the loss for each round.
"""

import math
from itertools import permutations

import numpy as np

from leveltwo import simplex
from leveltwo.losses import Record
from leveltwo.simplex import Array

_SURVEY = 4000  # points of a lattice, and as many drawn with a fixed seed
_STARTS = 12
_REGION = 0.04  # starts differ by at least this in some coordinate
_ROUNDS = 400
_DIRECTIONS = 24  # drawn afresh in each round, so that a kink in any direction can be followed
_MOST_PAIRS = 90  # transfers between two classes that are tried in a round: all of them up to ten classes
_MEMORY = 8  # rounds; repeating their net move runs along a valley
_SHORTEST_STEP = 1e-13
_ROUNDING = 64 * np.finfo(float).eps  # of D, relative to the loss's size
# Two points are both minimisers if D differs by less than the first figure, relative to the loss's size,
# while they differ by more than the second. A single smooth minimum is never that flat.
_TIES = ((1e-11, 1e-2), (np.finfo(float).eps, 1e-3))


def mean_loss(points: Array, f: Array, record: Record) -> Array:
    """D(θ) = Σ_y f_y·L(θ, y) at ``points`` (..., K). A label that was never seen adds nothing, even +inf."""
    return np.asarray(record(points)[..., f > 0] @ f[f > 0])


def best_point(f: Array, record: Record) -> tuple[Array, bool]:
    """The θ that minimises D(θ) = Σ_y f_y·L(θ, y), and whether no other θ was found to tie with it.

    It is ``f`` itself if nothing beats that beyond rounding, and otherwise a vertex if nothing beats that.
    The search is global but finite: it can miss a well narrower than the survey's spacing, which is 0.01 for
    three classes and much coarser for ten.

    Examples
    --------
    >>> from leveltwo.losses import as_loss
    >>> best_point(np.array([0.7, 0.3]), as_loss(lambda theta: 1 - theta))
    (array([1., 0.]), True)
    """
    if record.strictly_proper:
        return f, True
    generator = np.random.default_rng(0)
    preferred = np.vstack([f, np.eye(len(f))])
    survey = np.vstack([preferred, _survey(len(f), generator)])
    costs = mean_loss(survey, f, record)
    finite = np.sort(costs[np.isfinite(costs)])
    if not len(finite):
        raise ValueError(
            f"loss, the {record.title}, is infinite at every θ tried, for the frequencies {f.tolist()}; "
            "give a loss that is finite somewhere for all the labels seen."
        )
    found, found_costs = _improve(_starts(survey, costs), f, record, generator)
    points, costs = np.vstack([survey, found]), np.concatenate([costs, found_costs])
    size = abs(finite[: len(finite) // 10 + 1]).max()
    (good_enough,) = np.nonzero(costs[: len(preferred)] <= costs.min() + _ROUNDING * size)
    best = good_enough[0] if len(good_enough) else costs.argmin()
    distance = abs(points - points[best]).max(axis=-1)
    tied = any(((costs <= costs[best] + tie * size) & (distance > apart)).any() for tie, apart in _TIES)
    return points[best], not tied


def _survey(classes: int, generator: np.random.Generator) -> Array:
    steps = 1
    while math.comb(steps + classes, classes - 1) <= _SURVEY:
        steps += 1
    concentrations = generator.choice([0.3, 1, 5], size=(_SURVEY, 1))  # near the boundary, anywhere, central
    drawn = _onto_simplex(generator.gamma(concentrations, size=(_SURVEY, classes)))
    return np.vstack([np.full(classes, 1 / classes), simplex.lattice(classes, steps), drawn])


def _starts(points: Array, costs: Array) -> Array:
    """The best point, then the best outside its region, and so on."""
    left = np.isfinite(costs)
    chosen: list[Array] = []
    while left.any() and len(chosen) < _STARTS:
        chosen.append(points[np.where(left, costs, np.inf).argmin()])
        left &= abs(points - chosen[-1]).max(axis=-1) > _REGION
    return np.array(chosen)


def _onto_simplex(points: Array) -> Array:
    kept = np.maximum(points, 0)
    return np.asarray(kept / kept.sum(axis=-1, keepdims=True))


def _improve(starts: Array, f: Array, record: Record, generator: np.random.Generator) -> tuple[Array, Array]:
    """Pattern search from each start: take the best trial, and shorten the step when none is better."""
    classes = len(f)
    pairs = np.array(list(permutations(range(classes), 2)))
    points, costs = starts.copy(), mean_loss(starts, f, record)
    steps, history = np.full(len(points), _REGION), [starts]
    for _ in range(_ROUNDS):
        (live,) = np.nonzero(steps > _SHORTEST_STEP)
        if not len(live):
            break
        here, step = points[live, None], steps[live, None, None]
        give, take = np.eye(classes)[generator.permutation(pairs)[:_MOST_PAIRS].T]
        # These keep to the face that a point lies on, which the transfers can leave.
        drawn = generator.normal(size=(_DIRECTIONS, classes)) / np.sqrt(classes) * (here > 0)
        drawn -= here * drawn.sum(axis=-1, keepdims=True)
        recent = here - history[-_MEMORY:][0][live, None]
        moves = [
            (take - give) * np.minimum(step, (here * give).sum(axis=-1, keepdims=True)),
            (np.eye(classes) - here) * step,
            drawn * step,
            recent * 2.0 ** np.arange(-3, 3)[:, None],
        ]
        trials = _onto_simplex(here + np.concatenate(moves, axis=1))
        trial_costs = mean_loss(trials, f, record)
        winner, least = trial_costs.argmin(axis=1), trial_costs.min(axis=1)
        better = least < costs[live] - np.spacing(abs(costs[live]))
        points[live[better]], costs[live[better]] = trials[better, winner[better]], least[better]
        steps[live] = np.where(better, np.minimum(steps[live] * 1.3, _REGION), steps[live] / 3)
        history.append(points.copy())
    return points, costs
