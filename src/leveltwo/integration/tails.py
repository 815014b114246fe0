"""How fast a function grows toward the boundary, and what that does to its average.

Along a ray, some classes shrink in proportion to ε. If the mass beyond ε falls like ε^rate and the function
grows like ε^−power, the average diverges unless power < rate. It converges slowly if the two are close.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.special import log_softmax

from leveltwo.integration import sticks
from leveltwo.integration.sticks import OfPoints
from leveltwo.simplex import Array

_STEPS = 46 / 2.0 ** np.arange(8)  # in log ε, between probes; the first at which nothing overflows is used
_PROBES = np.array([1, 2, 3])  # in steps
_REGION_PROBES = 1000
_LEAST_POWER = 0.03  # powers of log θ, up to the fourth, pass for powers of 1/θ below this
_QUICKENING = 2.0  # a power that grows by this factor when the step doubles has no limit
_STEEPEST = 1e20  # stands for that power. A density that vanishes as quickly has a rate beyond this one
_SAME_RATE = 1e-9
_CAUTION = 2.0
_FOLLOWED = 600.0  # in nats; a power that offsets a deeper fall of the density is too large for doubles


class Tails(NamedTuple):
    """For each value: ±inf if its average diverges or else 0, and the share that a rule cannot reach."""

    unbounded: Array
    missed: Array

    def convergent(self, function: OfPoints) -> OfPoints:
        """``function`` with 0 for each divergent value, which would use up an integral's budget."""
        return lambda points: np.where(self.unbounded == 0, function(points), 0)

    def amend(self, mean: Array, error: Array) -> tuple[Array, Array]:
        """An average and its error, from those of a rule for the `convergent` function."""
        error = error + abs(np.nan_to_num(mean, posinf=0)) * self.missed
        return mean + self.unbounded, np.where(np.isfinite(mean + self.unbounded), error, 0)


def rays(classes: int) -> Array:
    """A row for each face, and with three classes for each vertex, with 1 for the classes that shrink."""
    faces = np.eye(classes)
    return np.vstack([faces, 1 - faces]) if classes == 3 else faces


def along_rays(centre: Array, depths: Array) -> Array:
    """log θ at ε = exp(−depth) on each ray from ``centre``, of shape (depths · rays, K)."""
    shrinks, logs = rays(len(centre)) > 0, np.log(np.maximum(centre, np.finfo(float).tiny))
    kept = log_softmax(np.where(shrinks, -np.inf, logs), axis=-1)
    return np.asarray(log_softmax(np.where(shrinks, -depths[:, None, None], kept), axis=-1)).reshape(
        -1, len(centre)
    )


def examine(
    function: OfPoints,
    centre: Array,
    rates: Array,
    nats: float = _FOLLOWED,
    cost: Callable[[Array], Array] | None = None,
) -> Tails:
    """The tails of ``function`` under a density with these ``rates`` on the `rays` from ``centre``.

    The rule follows that density down by ``nats``, or until θ underflows. An average is also infinite if the
    function is infinite on a region, however far from the centre, unless an infinite ``cost`` leaves no mass
    there.
    """
    power, sign = _powers(function, centre)
    ratio = power / rates[:, None]
    diverges = ratio > 1 - _SAME_RATE
    up, down = ((diverges & (sign == side)).any(axis=0) for side in (1, -1))
    anywhere = np.random.default_rng(0).dirichlet(np.ones(len(centre)), _REGION_PROBES)
    infinite = np.isinf(function(anywhere))
    if cost and infinite.any():
        infinite &= np.isfinite(cost(anywhere))[:, None]
    unbounded = np.select([up | infinite.any(axis=0), down], [np.inf, -np.inf], 0.0)
    fall = np.minimum(nats, -sticks.LOG_FLOOR * rates[:, None]) * np.maximum(1 - ratio, _SAME_RATE)
    return Tails(unbounded, np.where(power > 0, _CAUTION / np.expm1(fall), 0).max(axis=0))


def _powers(function: OfPoints, centre: Array) -> tuple[Array, Array]:
    """The power of 1/ε at which each value grows on each ray, or 0, and the sign of the growth."""

    def measure(step: float) -> tuple[Array, Array]:
        values, _ = sticks.evaluate(function, along_rays(centre, step * _PROBES))
        near, nearer, nearest = np.split(values, len(_PROBES))
        with np.errstate(all="ignore"):  # a bounded function gives 0/0
            power = np.log((nearest - nearer) / (nearer - near)) / step
            grows = (abs(nearest) > 2 * abs(nearer)) & np.isfinite(power) & (power > _LEAST_POWER)
        return np.where(grows, power, 0), nearest

    power, nearest = measure(_STEPS[0])
    for step in _STEPS[1:]:
        if not (overflowed := np.isinf(nearest)).any():
            break
        (steep, value), (before, _) = measure(step), measure(step / 2)
        steep = np.where((before > 0) & (steep > _QUICKENING * before), _STEEPEST, steep)
        power, nearest = np.where(overflowed, steep, power), np.where(overflowed, value, nearest)
    return power, np.sign(nearest)
