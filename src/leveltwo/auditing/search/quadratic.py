"""The objective's slope and curvature at a point, and the Newton step that they give within the bounds.

A level-2 loss is steep in the mean and nearly flat in α0. Differences along the axes would lose the flat
direction in the steep ones, so one of the directions scales all α_k together. The widths of the finite
differences and the eigenvalue modification follow Nocedal and Wright (2006), sections 8.1 and 3.4.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import scipy  # loads scipy.optimize, which is slow to import, on first use
from numpy.typing import NDArray

from leveltwo.auditing.search.objective import Objective
from leveltwo.simplex import Array

Mask = NDArray[np.bool_]
_Derivatives = tuple[Array, Callable[[Mask], Array]]  # the slope, and the curvature along some directions

NARROWEST, WIDEST = 1e-6, 0.3  # the widths of a difference, in log α
_LONGEST_STEP = 2.0  # in log α; a parabola says little about the objective further off
_AT_BOUND = 1e-10  # in log α; a coordinate this near its bound is on it
_DIFFERENCE_ERROR = 4  # a second difference is uncertain by about this many times the noise
_LEAST_CURVATURE = 1e-3  # of the noise: the floor on a second difference that rounding could explain


@dataclass(frozen=True)
class NewtonModel:
    """Along the rows of ``directions``. Each belongs to one coordinate, and ``free`` marks those in use.

    A coordinate is not free if it is held, or if the objective presses it against its bound.
    """

    free: Mask
    directions: Array
    widths: Array
    slope: Array
    curvature: Array
    noise: float

    def _axes(self) -> tuple[Array, Array]:
        """The curvature's eigenvalues and eigenvectors, with each direction measured in its width."""
        return np.linalg.eigh(self.curvature * np.outer(self.widths, self.widths))

    def step(self, objective: Objective, x: Array) -> tuple[Array, float]:
        """The Newton step in x, and the decrease that the model predicts for it."""
        if not self.free.any():
            return np.zeros(len(x)), 0.0
        values, vectors = self._axes()
        # Eigenvalues are made positive, so that the step descends where the objective is concave or flat.
        roots = np.sqrt(np.maximum(abs(values) / self.noise, _DIFFERENCE_ERROR))
        # In units of the noise, the model is ‖matrix·move − target‖²/2 plus a constant. In that form, the
        # best move within the bounds is a problem of bounded-variable least squares.
        matrix = (vectors * roots).T
        target = -(self.slope * self.widths / self.noise) @ vectors / roots
        least = np.maximum(objective.lower - x, -_LONGEST_STEP)[self.free] / self.widths
        most = np.minimum(objective.upper - x, _LONGEST_STEP)[self.free] / self.widths
        move = vectors @ (target / roots)
        if (move < least).any() or (move > most).any():
            move = scipy.optimize.lsq_linear(matrix, target, (least, most), method="bvls").x
        reached = matrix @ move
        return (move * self.widths) @ self.directions, float(reached @ (target - reached / 2)) * self.noise

    def best_widths(self) -> Array:
        """The widths at which a central difference's rounding and truncation errors are about equal."""
        curvature = np.maximum(abs(self.curvature.diagonal()), self.noise / self.widths**2)
        return np.asarray(np.minimum(2 * np.cbrt(self.noise / curvature), WIDEST))

    def error(self, shares: Array) -> float:
        """How far rounding could move α0, or one group's part of it, as a share of α0."""
        if not self.free.any():
            return 0.0
        values, vectors = self._axes()
        sure = np.maximum(values / self.noise - _DIFFERENCE_ERROR, _LEAST_CURVATURE)
        moves = (vectors / np.sqrt(sure)).T * self.widths @ self.directions * shares
        return float(np.linalg.norm(np.column_stack([moves, moves.sum(axis=1)]), axis=0).max())


def directions_at(objective: Objective, x: Array, movable: Mask) -> Array:
    """A basis for the differences: the coordinate axes, with one of them replaced if nothing is held.

    The axis of the largest α becomes the direction that scales every α that is clear of its lower bound.
    """
    directions = np.eye(len(x))
    clear = x - objective.lower > 2 * WIDEST
    if movable.all() and clear.any():
        directions[np.where(clear, x, -np.inf).argmax()] = clear
    return directions


def measure(
    objective: Objective,
    x: Array,
    value: float,
    noise: float,
    movable: Mask,
    widths: Array,
    earlier: NewtonModel | None,
) -> NewtonModel:
    """The model at x. The curvature costs most, so ``earlier``'s is reused if its directions are the same."""
    directions = directions_at(objective, x, movable)[movable]
    steps = (objective.inward(x) * widths)[movable]  # signed, so that they stay inside
    room = np.minimum(x - objective.lower, objective.upper - x)[movable]
    derivatives = None
    if objective.conditioning.has_slopes:
        derivatives = _from_gradients(objective, x, directions, steps)
    if derivatives is None:
        derivatives = _from_values(objective, x, value, directions, steps, room)
    slope, curvature = derivatives
    kept = ~((room < _AT_BOUND) & (slope * steps > _DIFFERENCE_ERROR * noise))
    free = movable.copy()
    free[movable] = kept
    if earlier and np.array_equal(earlier.directions, directions[kept]):
        return replace(earlier, slope=slope[kept], noise=noise)
    return NewtonModel(free, directions[kept], abs(steps[kept]), slope[kept], curvature(kept), noise)


def _from_gradients(objective: Objective, x: Array, directions: Array, steps: Array) -> _Derivatives | None:
    """By PyTorch's gradient and its differences, or None if the gradient at x is not finite."""
    (gradient,) = objective.slopes(x[None])

    def curvature(kept: Mask) -> Array:
        if not kept.any():
            return np.zeros((0, 0))
        changes = objective.slopes(x + steps[kept, None] * directions[kept]) - gradient
        matrix = np.nan_to_num(changes @ directions[kept].T / steps[kept, None])
        return np.asarray((matrix + matrix.T) / 2)

    return (directions @ gradient, curvature) if np.isfinite(gradient).all() else None


def _from_values(
    objective: Objective, x: Array, value: float, directions: Array, steps: Array, room: Array
) -> _Derivatives:
    """By a parabola through three values: on both sides of x, or on the inner side if a bound is near."""
    moves = steps[:, None] * directions
    other = np.where(room > 2 * abs(steps), -1.0, 2.0)  # the third point is one move back, or two ahead
    ahead, elsewhere = np.split(objective.values(x + np.vstack([moves, other[:, None] * moves])) - value, 2)
    bend = elsewhere - other * ahead  # the second difference

    def curvature(kept: Mask) -> Array:
        matrix, (i, j) = np.diag(bend[kept]), np.triu_indices(kept.sum(), 1)
        if len(i):
            both = objective.values(x + moves[kept][i] + moves[kept][j]) - value
            matrix[i, j] = matrix[j, i] = both - ahead[kept][i] - ahead[kept][j]
        return np.asarray(matrix / np.outer(steps[kept], steps[kept]))

    return (ahead - bend / 2) / steps, curvature
