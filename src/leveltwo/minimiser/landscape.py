"""What a fit needs to know of an unknown loss before it integrates: its wells, its scale and its rounding."""

from dataclasses import dataclass, replace

import numpy as np

from leveltwo.losses import Record
from leveltwo.minimiser import pattern_search
from leveltwo.simplex import Array

_INSIDE = 1e-15  # a density never sees the boundary, so the loss need not be defined there
_PROBES = 1000  # random points, which give the typical cost and show where the loss is infinite
_MOST_WELLS = 4  # each adds an edge to the first panels of the integration rule
_WELLS_APART = 2e-3  # in some coordinate of θ; nearer points are one well
_DEPTH_ERROR = 0.01  # in nats. From a point this near a well's depth, the integration rule finds the rest
_DIP_STEPS = (1e-10, 1e-6)  # as shares of the way to a random point
_BESIDE = np.array([4e-15, 9e-15, 16e-15])  # relative shifts of θ, unequal so that they break any tie

# Rounding shows in high differences along short lines (Moré and Wild, Estimating Computational Noise, 2011).
_LINES, _LINE_POINTS = 15, 24  # the median over the lines ignores the few that cross a kink
_LINE_STEP, _ORDER = 1e-5, 6  # at this step, differences of this order leave nothing of a smooth loss
_LINE_START = 0.05  # of the way from the best point to a random one, which clears a kink at the best
_DIFFERENCE_GAIN = np.sqrt(924)  # of white noise by sixth differences: the root of 12 choose 6
_SIGNAL = 100.0  # a cost under this many times the noise may be nothing else
_FINEST = 1e-20  # of the spread: the rounding that is assumed of a loss that shows none


@dataclass(frozen=True, eq=False)
class Cost:
    """D(θ) − offset, for the averaged loss D on the class frequencies ``f``.

    A loss may dip on a set of no volume, as the 0–1 loss does if a tie counts as right for both labels. No
    density sees that, but a node on it would outweigh all others. ``fill_dips`` takes the greater of D at θ
    and right beside it.
    """

    record: Record
    f: Array
    offset: float = 0.0
    fill_dips: bool = False

    def __call__(self, points: Array) -> Array:
        values = pattern_search.mean_loss(points, self.f, self.record)
        if self.fill_dips:
            beside = points * (1 - _BESIDE[: len(self.f)])
            values = np.maximum(values, pattern_search.mean_loss(beside, self.f, self.record))
        return values - self.offset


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


def survey(f: Array, record: Record, temperature: float) -> Landscape:
    loss, probes = Cost(record, f), np.random.default_rng(0).dirichlet(np.ones(len(f)), _PROBES)
    wells = _wells(loss, temperature)
    if _is_a_dip(loss, wells[0], probes):
        loss = replace(loss, fill_dips=True)
        wells = _wells(loss, temperature)
    cost = replace(loss, offset=float(loss(wells).min()))
    costs = cost(probes)
    noise = _noise(cost, wells[0], probes[:_LINES])
    if noise or costs.all():  # a loss that is level at its least value is not rounded there
        noise = max(noise, np.finfo(float).eps * abs(cost.offset) / 2)
    finite = costs[np.isfinite(costs)]
    above = finite[finite > _SIGNAL * noise]
    level_scale = abs(cost.offset) if cost.offset else 1.0  # a level loss has no scale but its own size
    spread = float(np.median(above)) if len(above) else level_scale
    noise = max(noise, _FINEST * spread) if finite.any() else 0.0  # a constant suits any temperature
    return Landscape(cost, wells, cost(wells), spread, noise, probes[np.isinf(costs)])


def _wells(loss: Cost, temperature: float) -> Array:
    def inside(points: Array) -> Array:
        return np.clip(points, _INSIDE, 1 - _INSIDE)

    found = loss.f[None]
    if not loss.record.strictly_proper:
        enough = _DEPTH_ERROR * temperature
        _, _, found, *_ = pattern_search.search(lambda x: loss(inside(x)), loss.f, loss.record, enough)
    return pattern_search.distinct(inside(found), loss(inside(found)), _WELLS_APART, _MOST_WELLS)


def _is_a_dip(loss: Cost, best: Array, targets: Array) -> bool:
    """Whether the loss jumps up in every direction from ``best``. A slope rises less over a shorter step."""
    near, far = (loss(best + step * (targets - best)) - loss(best) for step in _DIP_STEPS)
    return bool(((near > 0) & (near >= far / 2)).all())


def _noise(cost: Cost, best: Array, targets: Array) -> float:
    shares = _LINE_START + _LINE_STEP * np.arange(_LINE_POINTS)[:, None]
    lines = cost(best + shares * (targets[:, None] - best))
    lines = lines[np.isfinite(lines).all(axis=1)]
    if not len(lines):
        return 0.0
    return float(np.median(abs(np.diff(lines, _ORDER)).mean(axis=1)) / _DIFFERENCE_GAIN)
