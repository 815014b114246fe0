"""What a fit needs to know of an unknown loss before it integrates: its wells, its scale and its rounding."""

from dataclasses import dataclass, replace

import numpy as np

from leveltwo.losses import Record
from leveltwo.minimiser import point
from leveltwo.simplex import Array

_INSIDE = 1e-15  # a density never sees the boundary, so the loss need not be defined there
_PROBES = 1000
_MOST_WELLS = 4
_WELLS_APART = 1e-3

# Rounding shows in high differences along short lines (Moré and Wild, Estimating Computational Noise, 2011).
_LINES, _LINE_POINTS, _LINE_STEP, _ORDER = 15, 24, 1e-5, 6
_LINE_START = 0.05  # of the way from the best point to a random one, which clears a kink at the best
_DIFFERENCE_GAIN = np.sqrt(924)  # of white noise by sixth differences: the root of 12 choose 6
_FINEST = 1e-20  # of the spread: the rounding that is assumed of a loss that shows none


@dataclass(frozen=True, eq=False)
class Cost:
    """D(θ) − offset, for the averaged loss D on the class frequencies ``f``."""

    record: Record
    f: Array
    offset: float = 0.0

    def __call__(self, points: Array) -> Array:
        return point.mean_loss(points, self.f, self.record) - self.offset


@dataclass(frozen=True, eq=False)
class Landscape:
    """A survey of the averaged loss inside the simplex.

    Attributes
    ----------
    cost
        The loss above its least value.
    wells, depths
        The best points of different regions, and their costs.
    spread
        A typical cost, which is the scale for tolerances.
    noise
        The size of the cost's rounding.
    forbidden
        Points that were drawn at random and have infinite cost.
    """

    cost: Cost
    wells: Array
    depths: Array
    spread: float
    noise: float
    forbidden: Array


def survey(f: Array, record: Record) -> Landscape:
    loss = Cost(record, f)

    def inside(points: Array) -> Array:
        return np.clip(points, _INSIDE, 1 - _INSIDE)

    found = f[None] if record.strictly_proper else point.search(lambda x: loss(inside(x)), f, record).wells
    wells = point.distinct(inside(found), loss(inside(found)), _WELLS_APART, _MOST_WELLS)
    cost = replace(loss, offset=float(loss(wells).min()))
    probes = np.random.default_rng(0).dirichlet(np.ones(len(f)), _PROBES)
    costs = cost(probes)
    noise = max(_noise(cost, wells[0], probes[:_LINES]), np.finfo(float).eps * abs(cost.offset) / 2)
    above = costs[np.isfinite(costs) & (costs > 0)]
    if not len(above):  # nothing varies, so nothing is rounded
        return Landscape(cost, wells, cost(wells), abs(cost.offset) or 1.0, 0.0, probes[np.isinf(costs)])
    spread = float(np.median(above))
    return Landscape(cost, wells, cost(wells), spread, max(noise, _FINEST * spread), probes[np.isinf(costs)])


def _noise(cost: Cost, best: Array, targets: Array) -> float:
    shares = _LINE_START + _LINE_STEP * np.arange(_LINE_POINTS)[:, None]
    lines = cost(best + shares * (targets[:, None] - best))
    lines = lines[np.isfinite(lines).all(axis=1)]
    if not len(lines):
        return 0.0
    return float(np.median(abs(np.diff(lines, _ORDER)).mean(axis=1)) / _DIFFERENCE_GAIN)
