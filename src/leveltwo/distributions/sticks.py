"""The simplex in stick-breaking logits z, where a Dirichlet is a product of smooth, bounded densities.

Stick j gives the share expit(z_j) of what is left to class j. The volume is dθ = Π_k θ_k·dz. Points are held
as log θ, since a Dirichlet with small α has much of its mass where θ itself underflows.
"""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from leveltwo.simplex import Array

OfPoints: TypeAlias = Callable[[Array], Array]  # from points (n, K) to values (n, m)

_LOG_FLOOR = -230.0  # θ = 1e-100, of which a cube is still a double
_FLOOR_STEP = 8.0  # in log θ; long enough for rounding not to spoil a slope
_LAST_GAP = 2.0**-53  # between 1 and the double below it
_COARSE_GAP = 2.0**-26  # nearer to 1 than this, 1 − θ has lost half of its digits
_LEVELLING = 0.9  # a function whose rises shrink by this factor or more has a limit at the boundary
_ROUNDING = 16 * np.finfo(float).eps
_NEAR_MODE = 1e-3  # within this of its mode, a stick's log density is taken from its series


def _log_shares(z: Array) -> tuple[Array, Array]:
    """log expit(z) and log expit(−z)."""
    both = np.log1p(np.exp(-abs(z)))
    return np.minimum(z, 0) - both, np.minimum(-z, 0) - both


def _by_class(taken: Array, left: Array) -> Array:
    """Add up the logs (..., K − 1) of what each stick takes and leaves, for each class."""
    before, columns = np.zeros(taken.shape[:-1]), []
    for j in range(taken.shape[-1]):
        columns.append(before + taken[..., j])
        before = before + left[..., j]
    # With the classes outermost in memory, a loss's sums over them are several times faster.
    return np.moveaxis(np.stack([*columns, before]), 0, -1)


def log_points(z: Array) -> Array:
    """log θ, of shape (..., K), for logits of shape (..., K − 1)."""
    return _by_class(*_log_shares(z))


def as_points(logs: Array) -> Array:
    """exp(logs), or the nearest doubles that are safely inside the simplex."""
    return np.asarray(np.minimum(np.exp(np.maximum(logs, _LOG_FLOOR)), 1 - _LAST_GAP))


def betas(alpha: Array) -> tuple[Array, Array]:
    """The parameters of each stick's beta distribution under Dir(α)."""
    return alpha[..., :-1], np.cumsum(alpha[..., :0:-1], axis=-1)[..., ::-1]


def around_mean(alpha: Array, offsets: Array) -> tuple[Array, Array]:
    """log(θ / mean), and the log density of z under Dir(α) below its peak, at z = mode + ``offsets``.

    Both keep their relative precision however large α is.
    """
    a, b = betas(alpha)
    p, q = a / (a + b), b / (a + b)
    near = abs(offsets) < 1
    small = np.where(near, offsets, 0)
    mode = np.log(a / b)
    (taken, left), (taken_at_mode, left_at_mode) = _log_shares(mode + offsets), _log_shares(mode)
    taken = np.where(near, -np.log1p(q * np.expm1(-small)), taken - taken_at_mode)
    left = np.where(near, -np.log1p(p * np.expm1(small)), left - left_at_mode)
    series = -a * q * small**2 * (1 / 2 + small * ((q - p) / 6 + small * (1 - 6 * p * q) / 24))
    log_density = np.where(abs(offsets) < _NEAR_MODE, series, a * taken + b * left)
    return _by_class(taken, left), log_density.sum(axis=-1)


def beyond_doubles(logs: Array) -> NDArray[np.bool_]:
    """Whether each point is so near the boundary that `evaluate` has to continue the function."""
    return np.asarray(((logs < _LOG_FLOOR) | (logs > -_COARSE_GAP)).any(axis=-1))


def evaluate(function: OfPoints, logs: Array) -> tuple[Array, Array]:
    """``function`` at the interior points exp(logs), and how far each value may be off.

    Doubles cannot hold a point very near the boundary. There the function is continued from the nearest
    double as a straight line in log θ_k, or in log(1 − θ_k), which is exact for logarithms.
    """
    points = as_points(logs)
    held = function(points)
    values, doubt = held.copy(order="K"), np.zeros_like(held)

    def extend(rows: NDArray[np.intp], k: int, inward: Array, steps: Array) -> None:
        moved = np.stack([points[rows]] * 2)
        moved[..., k] = inward
        first, second = np.split(function(moved.reshape(-1, logs.shape[1])), 2)
        rise, uncertain = _continue(held[rows], first, second, steps[:, None])
        values[rows] += rise
        doubt[rows] += uncertain

    for k in range(logs.shape[1]):
        if len(rows := np.flatnonzero(logs[:, k] < _LOG_FLOOR)):
            inward = np.exp(_LOG_FLOOR + _FLOOR_STEP * np.array([[1], [2]]))
            extend(rows, k, inward, (_LOG_FLOOR - logs[rows, k]) / _FLOOR_STEP)
        if len(rows := np.flatnonzero(logs[:, k] > -_COARSE_GAP)):
            gap = 1 - points[rows, k]
            log_rest = np.logaddexp.reduce(np.delete(logs[rows], k, axis=1), axis=1)
            extend(rows, k, 1 - gap * np.array([[2], [4]]), np.log2(gap) - log_rest / np.log(2))
    return values, doubt


def _continue(last: Array, first: Array, second: Array, steps: Array) -> tuple[Array, Array]:
    """The rise over ``steps`` more steps of the sequence second, first, last, and the doubt about it."""
    with np.errstate(invalid="ignore", over="ignore"):  # an infinite value stays as it is
        slope, earlier = last - first, first - second
        rounding = _ROUNDING * (1 + abs(last))
        levels_off = abs(slope) < np.maximum(_LEVELLING * abs(earlier), rounding)
        rise = np.where(levels_off, 0, slope * steps)
        left_to_rise = abs(slope) * np.minimum(abs(steps), 1 / (1 - _LEVELLING))
        bend = np.maximum(abs(slope - earlier) - rounding, 0) * abs(steps * (steps + 1))
        doubt = np.where(levels_off, left_to_rise, bend)
    return np.where(np.isfinite(rise), rise, 0), np.where(np.isfinite(doubt), doubt, 0)
