"""A local minimum within the bounds, by Newton's method with a backtracking line search.

See Nocedal and Wright (2006), Numerical Optimization, chapter 3. Every tolerance is a multiple of the noise,
which is the objective's measured rounding error. Where it is not smooth, Nelder and Mead (1965) take over.
"""

import math
from dataclasses import dataclass

import numpy as np
import scipy  # loads scipy.optimize, which is slow to import, on first use

from leveltwo.auditing.search import quadratic
from leveltwo.auditing.search.objective import Objective
from leveltwo.auditing.search.quadratic import NARROWEST, WIDEST, Mask
from leveltwo.simplex import Array

SIGNIFICANT = 12  # a difference counts beyond this many times the noise
_MOST_ITERATIONS = 60  # of Newton's method
_NO_GAIN = 2  # it has converged when the predicted decrease is under this many times the noise
_SMALL_STEP = 1e-4  # in log α. Convergence is quadratic, so the next step would be far smaller again
_SMALL_GAIN = 1e-9  # of the objective's response to the mean. Beside a pole, a small step still gains much
_FLAT_WIDTH = 30  # the objective is nearly flat along α0, so the first difference there is this much wider
_SHORT_MOVE = 0.03  # in log α. After a shorter move the curvature is reused, as in the chord method
_LONG_MOVE = 1.0  # in log α. The noise depends on α, so it is measured again after a move this long
_WIDTH_SLACK = 10  # a model is trusted if its finite-difference widths are within this factor of the best
_PRUNE = 0.01  # a descent stops if its predicted decrease is under this share of the gap to a better point
_BACKTRACKING = np.logspace(0, -8, 9, base=3)  # the multiples of Newton's step that are tried, in turn
_SIMPLEX_LIMIT = 12  # parameters, beyond which Nelder and Mead's method is unreliable
_SIMPLEX_RESTARTS = 6  # its simplex can collapse short of a minimum, and a fresh one goes on from there
_SIMPLEX_START, _SIMPLEX_END = 0.1, 1e-9  # the size of the simplex, in log α


@dataclass(frozen=True)
class Descent:
    """Where a descent ended. ``error`` is `NewtonModel.error`, and is infinite if it did not converge."""

    x: Array
    value: float
    noise: float
    error: float

    @property
    def settled(self) -> bool:
        return self.error < math.inf

    @property
    def ceiling(self) -> float:
        """An upper bound on the true value. Ranking by it keeps noise from deciding which is best."""
        return self.value + SIGNIFICANT * self.noise

    def above(self, other: "Descent") -> bool:
        return self.value - other.value > SIGNIFICANT * (self.noise + other.noise)


def descend(
    objective: Objective,
    starts: list[Array],
    *,
    noise: float | None = None,
    hold_lead: bool = False,
    to_beat: float = math.inf,
) -> Descent:
    """Newton's method from the best of ``starts``.

    With ``hold_lead`` the most frequent class keeps its α, and the value is found to within the noise,
    unless it is clearly above ``to_beat``.
    """
    values = objective.values(np.array(starts))
    x, value = objective.inside(starts[values.argmin()]), float(values.min())
    noise, measured_at = noise or objective.noise(x), x
    movable = np.ones(len(x), dtype=bool)
    movable[objective.lead] = not hold_lead
    if not movable.any():
        return Descent(x, value, noise, 0.0)
    # As in `NewtonModel.best_widths`, with the response as a first estimate of the curvature.
    first_width = 2 * np.cbrt(noise / max(objective.response, noise))
    together = quadratic.directions_at(objective, x, movable).sum(axis=1) > 1
    widths = np.clip(np.where(together, _FLAT_WIDTH, 1) * first_width, NARROWEST, WIDEST)
    earlier = None
    for _ in range(_MOST_ITERATIONS):
        model = quadratic.measure(objective, x, value, noise, movable, widths, earlier)
        step, gain = model.step(objective, x)
        best_widths = model.best_widths()
        widths[model.free] = np.maximum(best_widths, NARROWEST)
        trusted = (abs(np.log(widths[model.free] / model.widths)) < np.log(_WIDTH_SLACK)).all()
        if trusted and gain < _PRUNE * (value - to_beat):
            return Descent(x, value, noise, 0.0)
        close = not hold_lead and abs(step).max() < _SMALL_STEP and gain < _SMALL_GAIN * objective.response
        arrived = gain < _NO_GAIN * noise or close
        # The last step is too small to show a gain, so it is taken unless it clearly loses.
        acceptable = value + _NO_GAIN * noise if arrived else value
        moved, lower = _backtrack(
            objective, x, acceptable, step, _BACKTRACKING[:1] if arrived else _BACKTRACKING
        )
        stuck = not arrived and value - lower <= noise
        distance = abs(moved - x).max()
        if moved is not x:
            x, value = moved, lower
        if trusted and (arrived or (stuck and earlier is None)):
            # At a kink the curvature grows as the widths shrink, or the predicted decrease does not come.
            if (best_widths < NARROWEST).any() or (stuck and gain > SIGNIFICANT**2 * noise):
                break
            shares = objective.sizes * np.exp(x)
            return Descent(x, value, noise, model.error(shares / shares.sum()))
        earlier = model if trusted and not stuck and distance < _SHORT_MOVE else None
        if abs(x - measured_at).max() > _LONG_MOVE:
            noise, measured_at, earlier = objective.noise(x), x, None
    return _nelder_mead(objective, x, value, movable)


def _backtrack(
    objective: Objective, x: Array, value: float, step: Array, lengths: Array
) -> tuple[Array, float]:
    """The first point along ``step`` that is below ``value``, or else x itself, and its value."""
    for length in lengths:
        trial = objective.inside(x + length * step)
        if (lower := objective(trial)) < value:
            return trial, lower
    return x, value


def _nelder_mead(objective: Objective, x: Array, value: float, movable: Mask) -> Descent:
    """Nelder and Mead's method needs no smoothness. It is restarted until it gains nothing more."""
    noise, count = objective.noise(x), int(movable.sum())
    if count > _SIMPLEX_LIMIT:
        return Descent(x, value, noise, math.inf)
    basis = np.eye(len(x))[movable]
    for _ in range(_SIMPLEX_RESTARTS):
        corners = np.vstack([np.zeros(count), np.diag(_SIMPLEX_START * objective.inward(x)[movable])])
        options = {
            "initial_simplex": corners,
            "xatol": _SIMPLEX_END,
            "fatol": math.inf,
            "adaptive": count > 2,
        }
        result = scipy.optimize.minimize(
            lambda move, start: objective(start + move @ basis),
            corners[0],
            (x,),
            method="Nelder-Mead",
            options=options,
        )
        gain = value - result.fun
        x, value = objective.inside(x + result.x @ basis), float(result.fun)
        if gain < max(SIGNIFICANT * noise, _SMALL_GAIN * objective.response):
            # The last restart's gain bounds the noise, and the rise on rescaling α estimates the curvature.
            noise = max(objective.noise(x), gain, _SMALL_GAIN * objective.response)
            scaled = objective.inside(x + np.outer([-WIDEST, WIDEST], movable))
            rises = objective.values(scaled)[abs(scaled - x).max(axis=1) > WIDEST / 2] - value
            return Descent(x, value, noise, WIDEST * math.sqrt(noise / max(rises.min(initial=np.inf), noise)))
    return Descent(x, value, noise, math.inf)
