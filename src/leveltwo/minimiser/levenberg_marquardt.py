"""Newton's method with Levenberg and Marquardt's damping, from several starts at once.

Each row of parameters is one start. The rows share each NumPy call, whose overhead is most of the cost; that
is why the loop is not SciPy's.
"""

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from leveltwo.simplex import Array

_STALLED = 500  # a row that can go no further has settled if it predicts less than this many tolerances

# The damping is added to each curvature, in units where those are near 1. More of it gives a shorter step.
_LIGHT_DAMPING = 1e-5  # the most with which a decrease is predicted, so that damping is not taken for arrival
_RELAX, _TIGHTEN = 5, 8  # the damping is divided by one after a gain, and multiplied by the other otherwise
_LEAST_AFTER_FAILURE = 1e-4  # or a damping that has decayed to nothing would take many rounds to matter
_MOST_DAMPING = 1e3  # a row that fails even with such short steps can go no further
_NUDGE = 1e-7  # of a coordinate, for the Hessian: near the square root of the gradient's rounding


class Expansion(NamedTuple):
    """A function to second order near each row. Over a ``unit`` of a parameter, its curvature is near 1."""

    value: Array
    gradient: Array
    hessian: Array
    unit: Array
    error: Array  # of the value


class Effort(NamedTuple):
    """A descent ends when no step is predicted to gain the tolerance, or when it runs out of rounds."""

    tolerance: float
    rounds: int
    first_damping: float


Model: TypeAlias = Callable[..., Expansion]  # of the rows of parameters, and of any data for each row

SEARCH = Effort(tolerance=1e-6, rounds=30, first_damping=0.02)  # in nats, from starts that are far off
POLISH = Effort(tolerance=2e-9, rounds=400, first_damping=_LIGHT_DAMPING)


def by_nudging(gradient: Callable[[Array], Array], x: Array) -> tuple[Array, Array]:
    """``gradient`` at x, and the Hessian by its differences."""
    size = x.shape[-1]
    slopes = gradient(x[..., None, :] + _NUDGE * np.eye(size + 1, size, -1))  # x, then along each axis
    curvature = (slopes[..., 1:, :] - slopes[..., :1, :]) / _NUDGE
    return slopes[..., 0, :], (curvature + curvature.mT) / 2


def descend(
    model: Model, starts: Array, effort: Effort, scale: float = 1, *data: Array
) -> tuple[Array, Expansion, NDArray[np.bool_]]:
    """Where each row ended, the model there, and whether it settled. ``scale`` multiplies the tolerance."""
    x, local, tolerance = starts.copy(), model(starts, *data), effort.tolerance * scale
    damping, settled = np.full(len(x), effort.first_damping), np.zeros(len(x), bool)
    local.value[~_is_finite(local)] = np.inf
    live = np.flatnonzero(_is_finite(local))  # the rows that are still moving
    for _ in range(effort.rounds):
        unit = local.unit[live]
        curvature, axes = np.linalg.eigh(local.hessian[live] * unit[:, None] * unit[..., None])
        slope = np.vecdot(axes.mT, (local.gradient[live] * unit)[:, None])
        # Taking |curvature| turns a saddle, such as two equal components, into a way down.
        move = -slope / (abs(curvature) + damping[live, None])
        light = np.minimum(damping[live, None], _LIGHT_DAMPING)
        predicted_decrease = (slope**2 / (abs(curvature) + light)).sum(axis=-1) / 2
        step = np.vecdot(axes, move[:, None]) * unit
        step /= np.maximum(abs(step).max(axis=-1, keepdims=True), 1)  # no coordinate moves by more than 1
        going = (predicted_decrease > tolerance) & (damping[live] < _MOST_DAMPING)
        settled[live] = predicted_decrease < _STALLED * tolerance
        if not going.any():
            break
        live, step = live[going], step[going]
        new = model(x[live] + step, *(part[live] for part in data))
        better = (new.value < local.value[live]) & _is_finite(new)
        tightened = np.maximum(damping[live] * _TIGHTEN, _LEAST_AFTER_FAILURE)
        damping[live] = np.where(better, damping[live] / _RELAX, tightened)
        x[live[better]] += step[better]
        for old, part in zip(local, new, strict=True):
            old[live[better]] = part[better]
    return x, local, settled


def _is_finite(local: Expansion) -> NDArray[np.bool_]:
    return np.isfinite(local.hessian).all(axis=(1, 2)) & np.isfinite(local.value)
