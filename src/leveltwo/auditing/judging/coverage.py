"""How often a learner's intervals hold θ*.

Counting hits would take thousands of data sets. With 100 examples a class, the frequency is close to normal
with a known variance, and an interval moves along with it. So each interval that was seen is slid along that
law, which gives its own chance of holding θ*, and those chances are averaged: conditional Monte Carlo.

Sliding within its own slice of the law is right for any learner, given enough data sets. Sliding over the
whole law needs far fewer, and is right only if what the line leaves over is unrelated to the frequency.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import ndtr

from leveltwo.auditing.judging.predictions import Predictions
from leveltwo.simplex import Array

ENOUGH = 100  # expected examples of the rarest class, from which coverage is judged
_RESAMPLES = 60
_NOT_NORMAL = 0.04  # over the count's deviation: the error of a normal law for whole, slightly skewed counts
_DENSITY = 0.103  # of the standard normal law, at the ends of its central 90%
_PATTERN = 1.5  # standard errors. It is low, since a false positive only costs more data sets
_STILL, _WITHIN_REACH = 0.5, 10  # a slope, and a distance in deviations
_TINY = 1e-30


class _Line(NamedTuple):
    """Each end of each class's interval as slope·frequency + rest, with the data sets in order of frequency.

    All is measured from θ*, in deviations of the frequency. ``rest`` has shape (data sets, 2, K).
    """

    slope: Array
    rest: Array

    def below(self) -> Array:
        """The chance that each end lies below θ*, if it slides over the whole law."""
        return np.asarray(ndtr(-self.rest / (abs(self.slope) + _TINY)))


def coverage(predictions: Predictions, theta: Array, n: int) -> tuple[tuple[float, float], ...]:
    """For each class, the share and its standard error."""
    deviation = np.sqrt(theta * (1 - theta) / n)
    frequency = (predictions.counts / n - theta) / deviation
    ends = (predictions.ends - theta) / deviation
    line, size = _fit(frequency, ends), len(ends)
    scatter = line.rest.var(axis=0)
    jitter = (np.diff(line.rest, axis=0) ** 2).mean(axis=0) / 2  # the part of it that follows no pattern
    normal = _between(ndtr(-line.rest.mean(axis=0) / np.sqrt(scatter + line.slope**2 + _TINY)))
    counting = np.sqrt(normal * (1 - normal) / size)

    whole = _between(line.below()).mean(axis=0)
    picks = np.random.default_rng(0).integers(size, size=(_RESAMPLES, size))
    resampled = [_between(_fit(frequency[pick], ends[pick]).below()).mean(axis=0) for pick in picks]
    # The share of the ends' variance that the line leaves unexplained keeps the binomial error of counting.
    own_share = (scatter / (scatter + line.slope**2 + _TINY)).mean(axis=0)
    whole_error = np.maximum(np.std(resampled, axis=0), own_share * counting)

    sliced, sliced_error = _within_slices(line, jitter, counting)
    # Von Neumann's (1941) ratio test: a pattern makes neighbours more alike than the scatter allows.
    pattern = (jitter < (1 - _PATTERN / np.sqrt(size)) * scatter).any(axis=0)
    pattern |= abs(sliced - whole) > 2 * _PATTERN * sliced_error
    # An interval that stands still may start to move in a slice that was not drawn.
    still = ((abs(line.slope) < _STILL) & (abs(line.rest.mean(axis=0)) < _WITHIN_REACH)).any(axis=0)
    error = np.maximum(np.where(pattern, sliced_error, whole_error), still / size)
    error = np.hypot(error, _NOT_NORMAL / (n * deviation))
    return tuple(zip(np.where(pattern, sliced, whole).tolist(), error.tolist(), strict=True))


def _fit(frequency: Array, ends: Array) -> _Line:
    order, half = frequency.argsort(axis=0, kind="stable"), len(ends) // 2
    x = np.take_along_axis(frequency, order, axis=0)[:, None]
    y = np.take_along_axis(ends, order[:, None], axis=0)
    # The median over pairs from the lower and upper half, so that a few wild predictions do not tilt it.
    slope = np.median((y[-half:] - y[:half]) / np.maximum(x[-half:] - x[:half], _TINY), axis=0)
    return _Line(slope, y - slope * x)


def _between(below: Array) -> Array:
    return np.asarray(np.maximum(below[..., 0, :] - below[..., 1, :], 0))


def _within_slices(line: _Line, jitter: Array, counting: Array) -> tuple[Array, Array]:
    """The law is cut into equally likely slices, and each interval is slid through its own."""
    size = len(line.rest)
    rank = np.arange(size)[:, None, None]
    slices_before = np.where(line.slope >= 0, rank, size - 1 - rank)

    def chances(below: Array) -> Array:
        return _between(np.clip(size * below - slices_before, 0, 1))

    below = line.below()
    own = chances(below)
    # The error is the change from using a neighbour's interval, and at least what the jitter predicts.
    swapped = [chances(below[np.clip(rank.ravel() + step, 0, size - 1)]) for step in (-1, 1)]
    seen = np.sqrt(sum(((other - own) ** 2).sum(axis=0) for other in swapped) / 4) / size
    blur = _DENSITY * np.sqrt(jitter) / (abs(line.slope) + _TINY)  # the chance that lies within one jitter
    expected = np.sqrt(np.minimum(blur**2, blur / (np.sqrt(np.pi) * size)).sum(axis=0))
    return own.mean(axis=0), np.maximum(seen, np.minimum(expected, counting))
