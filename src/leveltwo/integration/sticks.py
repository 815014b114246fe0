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
_LAST_LOGIT = 700.0  # beyond it exp overflows, or underflows and is slow
_FLOOR_STEP = 8.0  # in log θ; long enough for rounding not to spoil a slope
_LAST_GAP = 2.0**-53  # between 1 and the double below it
_COARSE_GAP = 2.0**-26  # nearer to 1 than this, 1 − θ has lost half of its digits
_LEVELLING = 0.9  # a function whose rises shrink by this factor or more has a limit at the boundary
_INWARD = np.arange(1, 3)[:, None]  # the steps at which a function is read before it is continued
_ROUNDING = 16 * np.finfo(float).eps
_WIDEST = 1.2  # in logits; however wide the density, a loss has its features within a few
_NEAR_MODE = 1e-3  # within this of its mode, a stick's log density is taken from its series


def _by_class(taken: Array, left: Array) -> Array:
    """Add up the logs (..., K − 1) of what each stick takes and leaves, for each class."""
    # With the classes outermost in memory, a loss's sums over them are several times faster.
    logs = np.zeros((taken.shape[-1] + 1, *taken.shape[:-1]))
    for j in range(taken.shape[-1]):
        logs[j] += taken[..., j]
        logs[j + 1 :] += left[..., j]
    return np.moveaxis(logs, 0, -1)


def log_points(z: Array) -> Array:
    """log θ, of shape (..., K), for logits of shape (..., K − 1)."""
    both = np.log1p(np.exp(-np.minimum(abs(z), _LAST_LOGIT)))
    return _by_class(np.minimum(z, 0) - both, np.minimum(-z, 0) - both)  # log expit(±z)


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
    # Work with the logit of the smaller side of each stick. Its share p is at most 1/2, so nothing cancels.
    less, more, flipped = np.minimum(a, b), np.maximum(a, b), a > b
    p, shift = less / (a + b), offsets * np.where(flipped, -1, 1)
    capped = np.minimum(shift, _LAST_LOGIT)  # beyond, each logarithm is a straight line
    fall = np.log1p(p * np.expm1(capped))
    minor, major = capped - fall, capped - shift - fall
    # Near the mode, the two terms of the log density cancel, so their Taylor series takes over.
    near = abs(shift) < _NEAR_MODE
    x = shift * near
    series = -more * p * x**2 * (1 / 2 + x * ((1 - 2 * p) / 6 + x * ((1 - 6 * p * (1 - p)) / 24)))
    log_density = np.where(near, series, less * minor + more * major)
    return _by_class(np.where(flipped, major, minor), np.where(flipped, minor, major)), log_density.sum(
        axis=-1
    )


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
        moved = np.stack([points.T.take(rows, axis=1)] * 2, axis=1)
        moved[k] = inward
        near, far = function(moved.reshape(len(moved), -1).T).reshape(2, len(rows), -1)
        with np.errstate(all="ignore"):  # an infinite value stays as it is
            slope, earlier, steps = held.take(rows, axis=0) - near, near - far, steps[:, None]
            rounding = _ROUNDING * (1 + abs(near))
            grows = np.isfinite(slope + earlier) & (
                abs(slope) > np.maximum(_LEVELLING * abs(earlier), rounding)
            )
            if grows.any():
                bend = np.maximum(abs(slope - earlier) - rounding, 0)
                values[rows] += np.where(grows, slope * steps, 0)
                doubt[rows] += np.where(grows, bend * abs(steps * (steps + 1)), 0)

    for k in range(logs.shape[1]):
        if len(rows := np.flatnonzero(logs[:, k] < LOG_FLOOR)):
            inward = np.exp(LOG_FLOOR + _FLOOR_STEP * _INWARD)
            extend(rows, k, inward, (LOG_FLOOR - logs[rows, k]) / _FLOOR_STEP)
        if len(rows := np.flatnonzero(logs[:, k] > -_COARSE_GAP)):
            gap = 1 - points[rows, k]
            log_rest = np.logaddexp.reduce(np.delete(logs.T.take(rows, axis=1), k, axis=0))
            extend(rows, k, 1 - gap * 2**_INWARD, np.log2(gap) - log_rest / np.log(2))
    return values, doubt
