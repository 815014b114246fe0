"""How often a learner's intervals hold θ*.

Counting hits would take thousands of data sets. With 100 examples a class, the frequency is close to normal
with a known variance, and an interval moves along with it. So each interval that was seen is slid over that
law, which gives its own chance of holding θ*, and those chances are averaged.
"""

import numpy as np
from scipy.special import ndtr

from leveltwo.auditing.predictions import Predictions
from leveltwo.simplex import Array

ENOUGH = 100  # expected examples of the rarest class, from which coverage is judged
_RESAMPLES = 60
_NOT_NORMAL = 0.04  # over the count's deviation: the error of a normal law for whole, slightly skewed counts
_TINY = 1e-30


def coverage(predictions: Predictions, theta: Array, n: int) -> tuple[tuple[float, float], ...]:
    """For each class, the share and its standard error."""
    deviation = np.sqrt(theta * (1 - theta) / n)
    frequency = (predictions.counts / n - theta) / deviation
    ends = (predictions.ends - theta) / deviation
    share, slope, rest = _slide(frequency, ends)

    size = len(ends)
    picks = np.random.default_rng(0).integers(size, size=(_RESAMPLES, size))
    resampled = np.std([_slide(frequency[pick], ends[pick])[0] for pick in picks], axis=0)
    # As far as the ends vary by themselves, this is counting after all, and a run of hits must not look sure.
    own, whole = rest.var(axis=0), rest.var(axis=0) + slope**2 + _TINY
    below = ndtr(-rest.mean(axis=0) / np.sqrt(whole))
    normal = np.clip(below[0] - below[1], 0, 1)
    counting = (own / whole).mean(axis=0) * np.sqrt(normal * (1 - normal) / size)
    error = np.hypot(np.maximum(resampled, counting), _NOT_NORMAL / (n * deviation))
    return tuple(zip(share.tolist(), error.tolist(), strict=True))


def _slide(frequency: Array, ends: Array) -> tuple[Array, Array, Array]:
    """The share, each end's slope against the frequency, and the ends moved to a frequency of θ*."""
    order, half = frequency.argsort(axis=0), len(ends) // 2
    x = np.take_along_axis(frequency, order, axis=0)[:, None]
    y = np.take_along_axis(ends, order[:, None], axis=0)
    # The median over pairs from the lower and upper half, so that a few wild predictions do not tilt it.
    slope = np.median((y[-half:] - y[:half]) / np.maximum(x[-half:] - x[:half], _TINY), axis=0)
    rest = y - slope * x
    below = ndtr(-rest / (abs(slope) + _TINY))
    return np.maximum(below[:, 0] - below[:, 1], 0).mean(axis=0), slope, rest
