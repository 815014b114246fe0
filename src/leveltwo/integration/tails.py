"""How fast a function grows toward the boundary or a pole, and what that does to its average.

Along a ray, some classes shrink in proportion to ε. If the mass beyond ε falls like ε^rate and the function
grows like ε^−power, the average diverges unless power < rate. It converges slowly if the two are close.
Only the growth at the smallest doubles decides that it diverges, since a function may be clipped anywhere.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import log_softmax

from leveltwo.integration import sticks
from leveltwo.integration.sticks import OfPoints
from leveltwo.simplex import Array

_DEEPEST = 1040 * np.log(2)  # in −log ε. It is beyond the least normal double, and still has ten digits
_POLE_DEPTH = 20.0  # any nearer to a pole, θ's rounding would spoil the distance
_PROBES = np.array([129, 130, 64.5, 65]) / 130  # shares of a depth. The deepest ε are exact powers of 2
_SHALLOWEST = 0.5  # the depth is not halved any further
_POLE_PATHS = 8
_REGION_PROBES = 1000
_LEAST_POWER = 0.003  # a smaller power of 1/ε is what rounding or a logarithm leaves
_QUICKENING = 1.5  # a power that grows by this factor when the depth doubles has no limit
_STEEPEST = 1e20  # stands for that power. A density that vanishes as quickly has a rate beyond this one
_SAME_RATE, _SAME_AT_POLE = 1e-9, 1e-3  # how closely a power is measured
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
    rates = rates[:, None]
    power, sign, last_slope = _powers(function, centre, _DEEPEST)
    diverges = power / rates > 1 - _SAME_RATE
    up, down = ((diverges & (sign == side)).any(axis=0) for side in (1, -1))
    anywhere = np.random.default_rng(0).dirichlet(np.ones(len(centre)), _REGION_PROBES)
    infinite = np.isinf(function(anywhere))
    if cost and infinite.any():
        infinite &= np.isfinite(cost(anywhere))[:, None]
    unbounded = np.select([up | infinite.any(axis=0), down], [np.inf, -np.inf], 0.0)
    # What a rule misses depends on the growth where it ends, and on any clip beyond that.
    power, _, slope = _powers(function, centre, np.clip(nats / rates.min(), _POLE_DEPTH, -sticks.LOG_FLOOR))
    uncertain = (power > 0) | ((slope > _SAME_RATE) & (last_slope == 0))
    fall = np.minimum(nats, -sticks.LOG_FLOOR * rates) * np.maximum(1 - power / rates, _SAME_RATE)
    return Tails(unbounded, np.where(uncertain, _CAUTION / np.expm1(fall), 0).max(axis=0))


def diverges_at(function: OfPoints, poles: Array) -> NDArray[np.bool_]:
    """Whether each value has no finite integral around the first of the points exp(poles)."""
    directions = np.random.default_rng(0).normal(size=(_POLE_PATHS, poles.shape[1]))
    logs = log_softmax(poles[0] + np.exp(-_POLE_DEPTH * _PROBES)[:, None, None] * directions, axis=-1)
    power, value, *_ = _growth(function, np.vstack(logs), _POLE_DEPTH)
    # The mass within ε falls like ε for a curve of poles, and like ε^(K − 1) for a single one.
    rate = 1 if np.ptp(poles, axis=0).max() > _SAME_AT_POLE else poles.shape[1] - 1
    return np.asarray((np.isinf(value) | (power > rate - _SAME_AT_POLE)).any(axis=0))


def _growth(function: OfPoints, logs: Array, depth: float) -> tuple[Array, Array, Array, Array]:
    """For each path and value, from the points exp(logs) that lie at the `_PROBES` of ``depth``.

    Returns the power of 1/ε or else 0, the deepest value, and the slope of log |value| there and half-way.
    """
    values = np.array(np.split(function(np.minimum(np.exp(logs), np.nextafter(1, 0))), len(_PROBES)))
    with np.errstate(all="ignore"):  # a function that vanishes gives 0/0
        deep, shallow = np.log(abs(values[1::2] / values[::2])) / np.diff(depth * _PROBES)[::2, None, None]
        # A factor (log ε)^m adds m / depth to the slope, which Richardson's extrapolation takes off.
        power = np.minimum(deep, 2 * deep - shallow)
    return np.where(np.isfinite(power) & (power > _LEAST_POWER), power, 0), values[1], deep, shallow


def _powers(function: OfPoints, centre: Array, depth: float, overflows: bool = False) -> Array:
    """Each value's power, sign and slope on each ray. The depth is halved for a value that ``overflows``."""
    try:
        power, value, slope, earlier = _growth(function, along_rays(centre, depth * _PROBES), depth)
    except ValueError:  # a loss may give NaN where a power of θ underflows
        if depth < _POLE_DEPTH:
            raise
        return _powers(function, centre, depth / 2)
    power[overflows & (earlier > 1) & (power > _QUICKENING * earlier)] = _STEEPEST
    found = np.array([power, np.sign(value), slope])
    if np.isinf(value).any() and depth > _SHALLOWEST:
        return np.where(np.isinf(value), _powers(function, centre, depth / 2, overflows=True), found)
    return found
