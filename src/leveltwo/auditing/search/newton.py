"""Downhill from one point to a local minimum, within the bounds and the loss's own rounding."""

import math
from dataclasses import dataclass

import numpy as np
import scipy  # loads scipy.optimize, which is slow to import, on first use

from leveltwo.auditing.search import quadratic
from leveltwo.auditing.search.objective import Objective
from leveltwo.auditing.search.quadratic import NARROWEST, WIDEST, Mask
from leveltwo.simplex import Array

SIGNIFICANT = 12  # a difference counts beyond this many times the noise
_TURNS = 60  # Newton steps, after which Nelder and Mead's method takes over
_NO_GAIN = 2  # a step that promises less than this many times the noise has arrived
_FLAT_WIDTH = 30  # the objective is nearly flat along α0, so the first difference there is this much wider
_SMALL_STEP = 1e-4  # in log α. Newton's next step would be far smaller again
_SMALL_GAIN = 1e-9  # of the objective's response to the mean. Beside a pole, steps are small and gains not
_SHORT_MOVE = 0.03  # within this, the curvature is as it was
_LONG_MOVE = 1.0  # beyond this, the noise is not
_WIDTH_SLACK = 10  # a model is trusted if its widths are within this factor of the best
_HOPELESS = 0.01  # of the way down to a better point. A descent that promises less than this may stop
_SIMPLEX_LIMIT = 12  # parameters, beyond which Nelder and Mead's method is unreliable
_SIMPLEX_RESTARTS = 6  # its simplex can collapse short of a minimum, and a fresh one goes on from there
_SIMPLEX_START, _SIMPLEX_END = 0.1, 1e-9  # the size of the simplex, in log α

# The line search tries multiples of Newton's step.
_SHORTEST, _LONGEST = 1e-4, 20
_SHORTEN, _LENGTHEN = 3, 2  # the multiple is divided by one after a failure, or multiplied by the other


@dataclass(frozen=True)
class Point:
    """Where a descent ended. ``blur`` is `Quadratic.blur`, and is infinite if the descent did not settle."""

    x: Array
    value: float
    noise: float
    blur: float

    @property
    def settled(self) -> bool:
        return self.blur < math.inf

    @property
    def ceiling(self) -> float:
        """The most that the true value could be. Ranking by it keeps noise from winning."""
        return self.value + SIGNIFICANT * self.noise

    def above(self, other: "Point") -> bool:
        return self.value - other.value > SIGNIFICANT * (self.noise + other.noise)


def descend(
    objective: Objective,
    starts: list[Array],
    *,
    noise: float | None = None,
    hold_lead: bool = False,
    to_beat: float = math.inf,
) -> Point:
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
        return Point(x, value, noise, 0.0)
    # As in `Quadratic.best_widths`, with the response standing in for the curvature.
    first_width = 2 * np.cbrt(noise / max(objective.response, noise))
    together = quadratic.directions_at(objective, x, movable).sum(axis=1) > 1
    widths = np.clip(np.where(together, _FLAT_WIDTH, 1) * first_width, NARROWEST, WIDEST)
    earlier = None
    for _ in range(_TURNS):
        model = quadratic.measure(objective, x, value, noise, movable, widths, earlier)
        step, gain = model.step(objective, x)
        best_widths = model.best_widths()
        widths[model.free] = np.maximum(best_widths, NARROWEST)
        trusted = (abs(np.log(widths[model.free] / model.widths)) < np.log(_WIDTH_SLACK)).all()
        if trusted and gain < _HOPELESS * (value - to_beat):
            return Point(x, value, noise, 0.0)
        close = not hold_lead and abs(step).max() < _SMALL_STEP and gain < _SMALL_GAIN * objective.response
        arrived = gain < _NO_GAIN * noise or close
        # The last step is too small to show a gain, so it is taken unless it clearly loses.
        acceptable = value + _NO_GAIN * noise if arrived else value
        moved, lower = _along(objective, x, acceptable, step, search=not arrived)
        stuck = not arrived and value - lower <= noise
        distance = abs(moved - x).max()
        if moved is not x:
            x, value = moved, lower
        if trusted and (arrived or (stuck and earlier is None)):
            # At a kink the curvature grows as the widths shrink, or the promised gain never comes.
            if (best_widths < NARROWEST).any() or (stuck and gain > SIGNIFICANT**2 * noise):
                break
            shares = objective.sizes * np.exp(x)
            return Point(x, value, noise, model.blur(shares / shares.sum()))
        earlier = model if trusted and not stuck and distance < _SHORT_MOVE else None
        if abs(x - measured_at).max() > _LONG_MOVE:
            noise, measured_at, earlier = objective.noise(x), x, None
    return _nelder_mead(objective, x, value, movable)


def _along(objective: Objective, x: Array, value: float, step: Array, *, search: bool) -> tuple[Array, float]:
    """The best point along ``step`` that is below ``value``, or else x itself, and its value.

    With ``search``, a step that fails is cut to a third until it gains, and a long one that gains is doubled
    for as long as it does. Without, only the step itself is tried.
    """
    best, length = (x, value), 1.0
    while _SHORTEST < length < _LONGEST:
        trial = objective.inside(x + length * step)
        lower = objective(trial)
        gained = lower < best[1]
        if gained:
            best = trial, lower
        if search and gained and length >= 1 and abs(step).max() > WIDEST:
            length *= _LENGTHEN
        elif search and not gained and length <= 1:
            length /= _SHORTEN
        else:
            break
    return best


def _nelder_mead(objective: Objective, x: Array, value: float, movable: Mask) -> Point:
    """Nelder and Mead's method needs no smoothness. It is restarted until it gains nothing more."""
    noise, count = objective.noise(x), int(movable.sum())
    if count > _SIMPLEX_LIMIT:
        return Point(x, value, noise, math.inf)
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
            # Its own accuracy stands in for the rounding, and a rise on rescaling α for the curvature.
            noise = max(objective.noise(x), gain, _SMALL_GAIN * objective.response)
            scaled = objective.inside(x + np.outer([-WIDEST, WIDEST], movable))
            rises = objective.values(scaled)[abs(scaled - x).max(axis=1) > WIDEST / 2] - value
            return Point(x, value, noise, WIDEST * math.sqrt(noise / max(rises.min(initial=np.inf), noise)))
    return Point(x, value, noise, math.inf)
