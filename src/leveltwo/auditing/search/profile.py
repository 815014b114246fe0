"""The minimiser over Dirichlets for one data set.

The α of the most frequent class is put on a grid, the others are optimised at each point, and that profile
is read, as a profile likelihood is. Every comparison allows for the noise measured at that place: a collapse
or a free α0 is a shape of the profile, not a stopping rule.
"""

import math
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from leveltwo.auditing.search.newton import SIGNIFICANT, Descent, descend
from leveltwo.auditing.search.objective import Objective
from leveltwo.simplex import Array

# In log α: half decades up to 1,000, where most minima lie, and whole decades from there.
_GRID = np.log(10.0) * np.array([-1, -0.5, 0, 0.5, 1, 1.5, 2, 2.5, *range(3, 13)])
_GRID_MARGIN = 0.4  # in log α; a grid point this near an end of the range is replaced by that end
_FIRST_ALPHA = 10  # a profile starts here, where a loss is seldom flat or noisy, and works outward
_UNSEEN = 10  # a class that was never seen starts with an α this many times below the rarest one's
_NEAR_THE_TOP = 1  # in log α; a descent that ends this near the top of the range may have been stopped by it
_NARROW = 0.01  # of 1/N, the order of a posterior's variance; under this, a fit is clearly narrower
_DIRAC = 1e-6  # a total variance under this, and still falling, counts as a collapse
_VERTEX = 1e-7  # a mean this near a vertex has no variance, whatever α0 is
_MOST_ERROR = 0.03  # the most that rounding may move a minimiser, as a share of α0
_FLAT = 1e-9  # of the objective's response to the mean. With less noise than this, a tie is a true one
_PLATEAU = 3  # this many neighbouring places of the grid that tie make a level stretch, and not a minimum
_MOVES = (0.05, 1.0)  # in log α: the moves that test a minimiser
_SUPPRESSED = (1.0, 0.01)  # the α with which a class takes almost none of the mean
_DOMINANT = 10  # times α0: the α with which a class takes most of the mean
_MOST_RESTARTS = 4  # from a lower point, after which the search is unresolved

Kind = Literal["found", "collapse", "free", "unresolved"]


@dataclass(frozen=True)
class SearchResult:
    """``alpha`` is the minimiser. For the other kinds it is the widest Dirichlet that ties for the best.

    If the search is not ``settled``, it is only where the search ended. It was ``restarted`` if a point
    lower than the first minimum turned up, so that the loss has several.
    """

    kind: Kind
    alpha: Array
    noise: float
    settled: bool = True
    restarted: bool = False


def find_minimiser(
    objective: Objective, near: SearchResult | None = None, shift: Array | None = None
) -> SearchResult:
    """Search the whole range, or start ``near`` the minimiser for like counts, with its α times ``shift``."""
    result = None if near is None or shift is None else _from_near(objective, near, shift)
    thorough = result is None
    result = result or _search_profile(objective, _grid(objective), _frequencies(objective))
    for _ in range(_MOST_RESTARTS):
        if result.kind == "unresolved":
            return result
        lower = _lower_nearby(objective, result, thorough)
        if lower is None:
            return result
        objective, x = lower
        point = descend(objective, [x])
        result = _found(objective, point) or _search_profile(objective, _grid(objective), point.x)
        result = replace(result, restarted=True)
    return SearchResult("unresolved", result.alpha, result.noise, settled=False)


def _from_near(objective: Objective, near: SearchResult, shift: Array) -> SearchResult | None:
    if near.restarted:
        return None
    starts = [objective.place(near.alpha * shift), objective.place(near.alpha)]
    if near.kind == "found":
        return _found(objective, descend(objective, starts, noise=near.noise))
    grid = _grid(objective)
    edge = int(abs(grid - starts[1][objective.lead]).argmin())
    result = _search_profile(objective, grid[max(edge - 1, 0) :], starts[0])
    return result if result.kind == "collapse" else None


def _frequencies(objective: Objective) -> Array:
    """An x whose mean is near the class frequencies."""
    counts = objective.counts
    positive = np.maximum(counts, counts[counts > 0].min() / _UNSEEN)
    return np.asarray(np.bincount(objective.groups, np.log(positive)) / objective.sizes)


def _grid(objective: Objective) -> Array:
    """It ends where the loss's own range does, or where α0 reaches the most that is searched."""
    low, high = objective.lower[objective.lead], objective.upper[objective.lead]
    if not objective.conditioning.capped:
        high += math.log(objective.counts.max() / objective.counts.sum())
    inner = _GRID[(low + _GRID_MARGIN < _GRID) & (high - _GRID_MARGIN > _GRID)]
    return np.array([low, *inner, high])


def _profile(objective: Objective, grid: Array, shape: Array) -> list[Descent]:
    """The lowest point at each place of the grid, from `_FIRST_ALPHA` upward and then downward."""
    lead = objective.lead
    points: dict[int, Descent] = {}
    first = int(abs(grid - math.log(_FIRST_ALPHA)).argmin())
    for i in (*range(first, len(grid)), *range(first - 1, -1, -1)):
        starts = [shape + grid[i] - shape[lead]]
        neighbour = points.get(i - 1) or points.get(i + 1)
        if neighbour:  # start also from it with all α scaled, and with the lead's α alone moved
            starts.append(neighbour.x + grid[i] - neighbour.x[lead])
            starts.append(np.where(np.arange(len(shape)) == lead, grid[i], neighbour.x))
        to_beat = min((point.ceiling for point in points.values()), default=math.inf)
        points[i] = descend(objective, starts, hold_lead=True, to_beat=to_beat)
    return [points[i] for i in range(len(grid))]


def _search_profile(objective: Objective, grid: Array, shape: Array) -> SearchResult:
    profile = _profile(objective, grid, shape)
    first = last = best = int(np.argmin([point.ceiling for point in profile]))
    while first > 0 and not profile[first - 1].above(profile[best]):
        first -= 1
    while last < len(grid) - 1 and not profile[last + 1].above(profile[best]):
        last += 1
    ties = profile[first : last + 1]
    open_ended = last == len(grid) - 1 and not objective.conditioning.capped

    # Between two places of the grid, another dip may go deeper than the best one.
    # The top of the grid can be one only if the loss's own range ends there.
    places = len(grid) if objective.conditioning.capped else len(grid) - 1
    dips = [profile[i] for i in range(places) if not first <= i <= last and _is_a_dip(profile, i)]
    level = open_ended or len(ties) >= _PLATEAU
    ends = [descend(objective, [point.x]) for point in (dips if level else [profile[best], *dips])]
    end = min(ends, key=lambda point: point.ceiling, default=None)
    if end is None or (level and not profile[best].above(end)):
        # For a witness, α = 1 reads better than 0.01.
        shown = next((point for point in ties if point.x[objective.lead] >= 0), ties[0])
        return _level(objective, shown, ties, open_ended)
    at_the_top = end.x.max() > objective.upper.max() - _NEAR_THE_TOP and not objective.conditioning.capped
    return _found(objective, end) or _level(objective, end, [end], at_the_top)


def _is_a_dip(profile: list[Descent], i: int) -> bool:
    """Whether place i of the profile is clearly below its neighbours."""
    neighbours = [profile[j] for j in (i - 1, i + 1) if 0 <= j < len(profile)]
    return all(neighbour.above(profile[i]) for neighbour in neighbours)


def _found(objective: Objective, point: Descent) -> SearchResult | None:
    """A minimum counts if it stands out of the noise, and is not merely the end of the search."""
    alpha = objective.alpha(point.x)
    if point.error > _MOST_ERROR or (
        alpha.sum() > objective.conditioning.high and not objective.conditioning.capped
    ):
        return None
    return SearchResult("found", alpha, point.noise)


def _level(objective: Objective, edge: Descent, ties: list[Descent], open_ended: bool) -> SearchResult:
    """Classify a profile with no strict minimum: it falls to its end, or it is level from ``edge`` on."""
    alpha, settled = objective.alpha(edge.x), all(point.settled for point in ties)
    mean = alpha / alpha.sum()
    variance = (1 - mean @ mean) / (alpha.sum() + 1)
    kind: Kind = "unresolved"
    # In single precision, a minimum could hide in the rounding or beyond the range.
    if settled and not objective.conditioning.single:
        # A hidden minimum could be as wide as the data warrant, if a penalty lets the loss see N.
        narrow = (
            objective.box.penalty is None or variance < _NARROW / objective.counts.sum() or len(ties) == 1
        )
        if mean.max() > 1 - _VERTEX or (open_ended and variance < _DIRAC and narrow):
            kind = "collapse"
        elif len(ties) > 1 and variance >= _DIRAC and edge.noise < _FLAT * objective.response:
            level = [point for point in ties if point.noise < _FLAT * objective.response]
            kind = "free" if len(level) >= _PLATEAU else kind
    return SearchResult(kind, alpha, edge.noise, settled)


def _lower_nearby(
    objective: Objective, result: SearchResult, thorough: bool
) -> tuple[Objective, Array] | None:
    """Look for a lower point by direct search, which needs no derivatives.

    A group moves as one in the search. Moving two of its classes apart covers the directions that this
    leaves out, since the loss treats all such pairs alike.
    """
    trials = []
    if thorough:
        x, axes = objective.place(result.alpha), np.eye(len(objective.sizes))
        # Along α0, a result of any other kind is known to be no strict minimum.
        near = np.vstack([axes, axes.sum(axis=0)]) if result.kind == "found" else axes[:0]
        points = [x + sign * size * near for size in _MOVES for sign in (1, -1)]
        trials.append((objective, np.vstack([*points, *(_jumps(objective, x, g) for g in range(len(x)))])))
    for group in np.flatnonzero(objective.sizes > 1):
        pair = np.flatnonzero(objective.groups == group)[:2]
        finer = objective.split(*pair)
        x, (up, down) = finer.place(result.alpha), np.eye(len(finer.sizes))[finer.groups[pair]]
        apart = x + np.outer(_MOVES if thorough else _MOVES[:1], up - down)
        trials.append(
            (finer, np.vstack([apart, _jumps(finer, x, finer.groups[pair[0]])]) if thorough else apart)
        )
    if not trials:
        return None
    value = objective(objective.place(result.alpha))
    margin = max(2 * SIGNIFICANT * result.noise, _FLAT * objective.response)
    for trial, tried in trials:
        values = trial.values(tried)
        lowest = trial.inside(tried[values.argmin()])
        if values.min() < value - margin and values.min() < value - SIGNIFICANT * trial.noise(lowest):
            return trial, lowest
    return None


def _jumps(objective: Objective, x: Array, group: int) -> Array:
    """Points in other basins: the group takes almost none of the mean, as under a clipped loss, or most."""
    points = np.tile(x, (len(_SUPPRESSED) + 1, 1))
    points[:, group] = np.log([*_SUPPRESSED, _DOMINANT * objective.alpha(x).sum()])
    return points
