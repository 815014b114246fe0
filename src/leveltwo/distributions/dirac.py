"""The Dirac measure."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import entr

from leveltwo.distributions.sticks import OfPoints
from leveltwo.simplex import Array, Seed, as_generator, as_probabilities, as_whole


@dataclass(frozen=True, eq=False, init=False)
class Dirac:
    """All mass on one vector of class probabilities: no epistemic uncertainty.

    Parameters
    ----------
    theta
        Shape (..., K), with rows that sum to 1.

    Examples
    --------
    >>> import leveltwo as lt
    >>> lt.Dirac([0.7, 0.3]).variance
    array([0., 0.])
    """

    theta: Array

    def __init__(self, theta: ArrayLike) -> None:
        object.__setattr__(self, "theta", as_probabilities(theta))

    @property
    def mean(self) -> Array:
        """The point itself, of shape (..., K)."""
        return self.theta

    @property
    def variance(self) -> Array:
        """Zeros, of shape (..., K)."""
        return np.zeros(self.theta.shape)

    def sample(self, size: int, *, rng: Seed = None) -> Array:
        """Copies of the point, of shape (size, ..., K)."""
        as_generator(rng)
        return np.repeat(self.theta[None], as_whole(size, "size", 0), axis=0)

    def _average(self, function: OfPoints) -> tuple[Array, Array]:
        return function(self.theta), np.zeros(self.theta.shape)

    def _log_loss(self) -> Array:
        with np.errstate(divide="ignore"):
            return 0.0 - np.log(self.theta)

    def _split(self) -> tuple[Array, Array]:
        return entr(self.theta).sum(axis=-1), self.variance.sum(axis=-1)
