"""The Dirac measure."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import entr

from leveltwo.integration.sticks import OfPoints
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
        as_generator(rng)  # nothing is drawn, but a bad seed is refused as by the other distributions
        return np.repeat(self.theta[None], as_whole(size, "size", 0), axis=0)

    def average(self, function: OfPoints) -> tuple[Array, Array]:
        """The function at the point, with no error.

        :meta private:
        """
        return function(self.theta), np.zeros(self.theta.shape)

    def expected_log_loss(self) -> Array:
        """−log θ_k, which is +inf where θ_k = 0.

        :meta private:
        """
        with np.errstate(divide="ignore"):
            return 0.0 - np.log(self.theta)  # a plain minus would give −0.0 at θ_k = 1

    def split_entropy(self) -> tuple[Array, Array]:
        """The entropy of the point, and no mutual information.

        :meta private:
        """
        return entr(self.theta).sum(axis=-1), np.zeros(self.theta.shape[:-1])[()]
