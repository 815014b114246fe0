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

LOG_FLOOR = -230.0  # θ = 1e-100, of which a cube is still a double
_FLOOR_STEP = 8.0  # in log θ; long enough for rounding not to spoil a slope
_LAST_GAP = 2.0**-53  # between 1 and the double below it
_COARSE_GAP = 2.0**-26  # nearer to 1 than this, 1 − θ has lost half of its digits
_LEVELLING = 0.9  # a function whose rises shrink by this factor or more has a limit at the boundary
_INWARD = np.arange(1, 3)[:, None]  # the steps at which a function is read before it is continued
_ROUNDING = 16 * np.finfo(float).eps
_WIDEST = 1.2  # in logits; however wide the density, a loss has its features within a few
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
    return np.asarray(np.minimum(np.exp(np.maximum(logs, LOG_FLOOR)), 1 - _LAST_GAP))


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
    # Near the mode, the two terms of a·taken + b·left cancel, so their Taylor series takes over.
    series = -a * q * small**2 * (1 / 2 + small * ((q - p) / 6 + small * (1 - 6 * p * q) / 24))
    log_density = np.where(abs(offsets) < _NEAR_MODE, series, a * taken + b * left)
    return _by_class(taken, left), log_density.sum(axis=-1)


def sinh_nodes(a: Array, b: Array, shares: Array, tail: float) -> tuple[Array, Array]:
    """Offsets from the mode of the stick Beta(a, b), for ``shares`` from 0 to 1, and their derivative.

    They lie evenly over its Gaussian bulk, and ever wider apart until its density has fallen by exp(−tail).
    """
    deviation = np.sqrt(1 / a + 1 / b)
    width, bulk = 2 * np.minimum(deviation, _WIDEST), np.sqrt(2 * tail) * deviation
    # The log density falls with slope a on the left, and b on the right.
    low, high = -np.arcsinh((bulk + tail / a) / width), np.arcsinh((bulk + tail / b) / width)
    t = low + (high - low) * shares
    return width * np.sinh(t), width * (high - low) * np.cosh(t)


def beyond_doubles(logs: Array) -> NDArray[np.bool_]:
    """Whether each point is so near the boundary that `evaluate` has to continue the function."""
    return np.asarray(((logs < LOG_FLOOR) | (logs > -_COARSE_GAP)).any(axis=-1))


def evaluate(function: OfPoints, logs: Array) -> tuple[Array, Array]:
    """``function`` at the interior points exp(logs), and how far each value may be off.

    Doubles cannot hold a point very near the boundary. There the function is continued from the nearest
    double as a logarithm of θ_k, or of 1 − θ_k. Whatever grows faster shows in the doubt.
    """
    points = as_points(logs)
    held = function(points)
    values, doubt = held.copy(order="K"), np.zeros_like(held)

    def extend(rows: NDArray[np.intp], k: int, inward: Array, steps: Array) -> None:
        moved = np.stack([points[rows]] * 2)
        moved[..., k] = inward
        near, far = np.split(function(np.concatenate(moved)), 2)
        with np.errstate(all="ignore"):  # an infinite value stays as it is
            slope, earlier, steps = held[rows] - near, near - far, steps[:, None]
            rounding = _ROUNDING * (1 + abs(near))
            grows = np.isfinite(slope + earlier) & (
                abs(slope) > np.maximum(_LEVELLING * abs(earlier), rounding)
            )
            bend = np.maximum(abs(slope - earlier) - rounding, 0)
            values[rows] += np.where(grows, slope * steps, 0)
            doubt[rows] += np.where(grows, bend * abs(steps * (steps + 1)), 0)

    for k in range(logs.shape[1]):
        if len(rows := np.flatnonzero(logs[:, k] < LOG_FLOOR)):
            inward = np.exp(LOG_FLOOR + _FLOOR_STEP * _INWARD)
            extend(rows, k, inward, (LOG_FLOOR - logs[rows, k]) / _FLOOR_STEP)
        if len(rows := np.flatnonzero(logs[:, k] > -_COARSE_GAP)):
            gap = 1 - points[rows, k]
            log_rest = np.logaddexp.reduce(np.delete(logs[rows], k, axis=1), axis=1)
            extend(rows, k, 1 - gap * 2**_INWARD, np.log2(gap) - log_rest / np.log(2))
    return values, doubt
