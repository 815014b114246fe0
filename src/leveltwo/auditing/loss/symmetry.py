"""Whether a loss treats all classes alike. If it does, those with equal counts can share one parameter."""

import numpy as np

from leveltwo.auditing.loss.blackbox import BlackBox
from leveltwo.auditing.loss.conditioning import EPSILON, Conditioning, scatter, trial_point
from leveltwo.simplex import Array

_SCALES = (0.1, 3.0, 3e2, 3e4, 3e6, 3e9)  # the sizes of α at which classes are exchanged
_NUDGE = (0.05, 0.3)  # in log α; each class moves by its own amount, since exchanging equal α shows nothing
_DIFFERENT = 30  # times the rounding error
_TIED = 1e-12  # relative. Sums in another order differ by less


def is_symmetric(box: BlackBox, conditioning: Conditioning) -> bool:
    points = (trial_point(box.classes, (conditioning.low, conditioning.high), scale) for scale in _SCALES)
    return all(is_symmetric_near(box, conditioning, alpha) for alpha in points)


def is_symmetric_near(box: BlackBox, conditioning: Conditioning, alpha: Array) -> bool:
    """Exchanging classes must change nothing, and no class may win a tie, as the first does in ``argmax``."""
    labels, rng = np.arange(box.classes), np.random.default_rng(0)
    inward = np.where(alpha * np.e > conditioning.high, -1, 1) * rng.uniform(*_NUDGE, len(alpha))
    point = np.maximum(alpha, conditioning.low) * np.exp(inward)
    orders = np.array([[1, 0, *labels[2:]], np.roll(labels, 1)])  # these two generate every reordering
    tied, terms, *moved = box.terms(
        np.vstack([np.full(len(point), point.max()), point, point[orders]]), labels
    )
    noise = scatter(box, point, conditioning.run * inward, np.array([point.argmin(), point.argmax()]))
    errors = np.append(np.full(len(point), noise[:-1].max()), noise[-1])
    tolerance = _DIFFERENT * np.maximum(errors, EPSILON * abs(terms))
    before = np.column_stack([orders, [-1, -1]])  # the penalty stays last
    uneven = abs(tied - tied[0]) > tolerance + _TIED * abs(tied)
    return not (uneven[:-1].any() or (abs(moved - terms[before]) > tolerance[before]).any())
