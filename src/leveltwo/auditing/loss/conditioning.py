"""What a loss is like, found by trying it before the search: its precision, its range and its labels."""

from dataclasses import dataclass

import numpy as np

from leveltwo.auditing.loss.blackbox import BlackBox, Labels
from leveltwo.simplex import Array

LEAST = 1e-18  # the least α_k that is searched: beside any other, it is lost in rounding
MOST = 1e12  # the most. Textbook formulas subtract terms of size α·log α, and have few digits left here
MOST_IN_SINGLE = 1e5  # the same for float32. Further out, their values look smooth but have no correct digit
EPSILON = float(np.finfo(float).eps)
_SCALES = (3.0, 3e2, 3e4)  # the sizes of α at which a loss is tried
_LEAST_FLOOR = 1e-6  # a flat range below this α comes from rounding, and not from a clamp
_HALVINGS = 48  # enough to find the edge of a flat range to 1e-12
_FIRST_PROBE = 1e-7  # in log α; if the loss changes this near an end of the range, it is not flat there
_UNEVEN = 0.01  # of a flat range: how much the classes differ when it is tried for all of them at once
_NEGLIGIBLE = 1e-3  # of the strongest label's preference for its class. A label of weight 0 has none

# The loss is called just inside its range, by these shares of α. Single precision needs a wider margin.
_ABOVE_LEAST, _ABOVE_LEAST_IN_SINGLE, _BELOW_MOST = 1e-12, 1e-6, 1e-9
_OWN_EDGE = 1e-3  # an edge that lies this share inside the range that we search is the loss's own

# PyTorch's gradient must match a difference to this share of its size, plus so many times the rounding.
_GRADIENT_ERROR, _GRADIENT_NOISE = 1e-6, 10

# The lengths, in log α, of a run of values whose scatter shows rounding. Over the first, float64 changes
# and float32 does not. Over the second, both do. Half precision needs the third.
_DOUBLE_ONLY, _SINGLE_TOO, _HALF_TOO = 1e-11, 1e-4, 0.05
_LONG = 0.3  # in log α: a move to which any loss responds
_COARSER = 1000  # scatter this many times float64's comes from a narrower type
_RUN = np.array([0, 0.103, 0.229, 0.397, 0.521, 0.677, 0.859, 1])  # uneven, so rounding has no pattern
# The first four left singular vectors span the cubics along a run. The rest measure what no cubic explains.
_BEYOND_CUBIC = np.linalg.svd(np.vander(_RUN, 4))[0][:, 4:].T


@dataclass(frozen=True)
class Conditioning:
    """The facts about a loss that steer the search.

    Attributes
    ----------
    alpha_min, low, high
        The least α_k as it is reported, and the range in which the loss is called. ``low`` lies just above
        ``alpha_min``, where log(α − 1) is finite and relu has a slope.
    floored, capped
        Whether that end of the range is the loss's own: it is flat or undefined beyond.
    response
        How much one example's loss changes with the mean. It is 0 for a constant.
    single
        Whether part of it is computed in less than double precision.
    run
        The length of a run that shows its rounding.
    gradients, has_slopes
        Whether PyTorch's gradient is that of its value, and whether that is the whole objective's. A penalty
        has no gradient.
    """

    alpha_min: float
    low: float
    high: float
    floored: bool
    capped: bool
    response: float
    single: bool
    run: float
    gradients: bool
    has_slopes: bool


def scatter(box: BlackBox, alpha: Array, direction: Array, labels: Labels) -> Array:
    """The rounding error of each of `BlackBox.terms`, along a run from α to α·exp(direction).

    It is the residual of a cubic fit. Moré and Wild (2011) estimate computational noise in a like way.
    """
    terms = box.terms(alpha * np.exp(np.outer(_RUN, direction)), labels)
    rough = np.sqrt(np.mean((_BEYOND_CUBIC @ (terms - terms[0])) ** 2, axis=0))
    return np.asarray(np.maximum(rough, EPSILON * abs(terms[0])))


def trial_point(classes: int, bounds: tuple[float, float], scale: float) -> Array:
    """An α of about this size with no two entries alike, and with room to grow by half."""
    least, most = bounds
    size = min(max(scale, least), (most - least) / 4)
    return least + size * np.random.default_rng(0).uniform(0.5, 1.5, classes)


def examine(box: BlackBox, bounds: tuple[float, float]) -> Conditioning:
    """``bounds`` are the least and the most α_k that the network can output."""
    alpha_min, alpha_max = bounds
    labels = np.array([0, box.classes - 1])
    points = [trial_point(box.classes, bounds, scale) for scale in _SCALES]
    # Neighbouring classes move in opposite ways and by unequal amounts, so that the mean changes.
    direction = np.random.default_rng(1).uniform(0.2, 1, box.classes) * (-1.0) ** np.arange(box.classes)
    response, run, single = 0.0, _SINGLE_TOO, False
    for alpha in points:
        here, far = box.terms(alpha * np.exp(np.outer([0, _LONG], direction)), labels)
        response = max(response, abs(far - here)[:-1].max())
        fine, coarse = (scatter(box, alpha, n * direction, labels) for n in (_DOUBLE_ONLY, _SINGLE_TOO))
        single |= bool((coarse > _COARSER * fine).any())
    if _is_a_staircase(box, points[0], direction, labels):
        run, single = _HALF_TOO, True

    most = MOST_IN_SINGLE if single else MOST
    least = max(alpha_min, LEAST) * (1 + (_ABOVE_LEAST_IN_SINGLE if single else _ABOVE_LEAST))
    top = min(most, alpha_max * (1 - _BELOW_MOST))
    low, high = _flat_until(box, least, top), _flat_until(box, top, least)
    floored = low > max((1 + _OWN_EDGE) * least, _LEAST_FLOOR)
    gradients = _has_gradients(box, points, direction, labels)
    return Conditioning(
        alpha_min=float(f"{low:.6g}") if floored else alpha_min,
        low=low,
        high=high,
        floored=floored,
        capped=high < (1 - _OWN_EDGE) * most,
        response=response,
        single=single,
        run=run,
        gradients=gradients,
        has_slopes=gradients and box.penalty is None,
    )


def require_classes(box: BlackBox, conditioning: Conditioning) -> None:
    """Refuse a loss that does not prefer mass on the label to mass on other classes, as in regression."""
    labels = np.arange(box.classes)
    for contrast in (3, 100 * box.classes):  # a clipped loss may be flat at either
        peak = min(contrast * max(_SCALES[0], conditioning.low), conditioning.high)
        # Row k puts the mass on class k, and the last row spreads it evenly.
        alphas = np.where(np.eye(box.classes + 1, box.classes), peak, max(peak / contrast, conditioning.low))
        terms = box.terms(alphas, labels)
        losses, even = terms[:-1, :-1], terms[-1, :-1]
        # The label need only beat the median and the mean class: an ordinal loss may favour a neighbour.
        regret = losses.diagonal() - losses
        excess = np.maximum(np.median(regret, axis=0), regret.mean(axis=0))
        if excess.max() < -_NEGLIGIBLE * excess.min():
            return
    # A strong prior in the loss can draw every label to one class. Mass on a class then still costs its own
    # label least, at least once class weights are divided out. The loss at an even α estimates those.
    if any(((losses / weights).argmin(axis=1) == labels).all() for weights in (1, abs(even))):
        return
    y = excess.argmax()
    raise ValueError(
        f"The loss is not one for classes: it does not prefer mass on the label. At y={y} it is "
        f"{losses[y, y]:.4g} with the mass on that class, and {np.delete(losses[:, y], y).min():.4g} with it "
        "on another. The audit is for classification, not regression: alpha has an entry for each class, y "
        "is the index of one, and a lower loss is better."
    )


def _is_a_staircase(box: BlackBox, alpha: Array, direction: Array, labels: Labels) -> bool:
    """Whether a term takes many values along a long run, and is level at nearly each. A hinge is not."""
    steps = alpha * np.exp(np.outer(_LONG * _RUN, direction))
    terms, beside = box.terms(steps, labels), box.terms(steps * np.exp(_SINGLE_TOO / 10 * direction), labels)
    level, moving = (terms == beside).sum(axis=0), (np.diff(terms, axis=0) != 0).sum(axis=0)
    return bool(((level >= len(_RUN) - 1) & (moving >= len(_RUN) // 2)).any())


def _flat_until(box: BlackBox, end: float, other_end: float) -> float:
    """How far from one end of the range α can move without changing the loss, as under relu or a clamp."""
    at_the_end = np.full(box.classes, end)

    def unchanged(alpha: Array, labels: Labels) -> bool:
        try:
            first, second = box.terms(np.array([at_the_end, alpha]), labels)
        except ValueError:  # the search will report it, if it ever comes here
            return False
        return bool((first == second).all())

    def flat_to(log_alpha: float) -> bool:
        return unchanged(np.array([np.exp(log_alpha), *at_the_end[1:]]), np.array([0, box.classes - 1]))

    flat, sloped = np.log(end), np.log(other_end)
    if not flat_to(flat + _FIRST_PROBE * np.sign(sloped - flat)) or flat_to(sloped):
        return end
    for _ in range(_HALVINGS):
        middle = (flat + sloped) / 2
        flat, sloped = (middle, sloped) if flat_to(middle) else (flat, middle)
    # So far only the first class has moved.
    anywhere = np.exp(flat + (np.log(end) - flat) * np.linspace(0, _UNEVEN, box.classes))
    return float(np.exp(sloped)) if unchanged(anywhere, np.arange(box.classes)) else end


def _has_gradients(box: BlackBox, points: list[Array], direction: Array, labels: Labels) -> bool:
    """A ``detach`` makes the gradient differ from the derivative of the value."""
    if box.batches is None:
        return False
    step = _SINGLE_TOO
    for alpha in points[:2]:
        up, down = box.terms(alpha * np.exp(np.outer([step, -step], direction)), labels)[:, :-1]
        parts = box.gradients(alpha[None], labels)[0] * alpha * direction
        error = abs((up - down) / (2 * step) - parts.sum(axis=1))
        noise = scatter(box, alpha, step * direction, labels)[:-1]
        if not (error <= _GRADIENT_ERROR * abs(parts).sum(axis=1) + _GRADIENT_NOISE * noise / step).all():
            return False
    return True
