"""What every level-2 distribution provides to the rest of the package."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from leveltwo.distributions.sticks import OfPoints
from leveltwo.simplex import Array, Seed


class BaseDistribution(ABC):
    """A distribution over vectors θ of K class probabilities, or a batch of them.

    ``mean``, ``variance`` and ``sample`` are public. The other methods serve `expected_loss` and `decompose`,
    which check the input. They may change, so each docstring has the field that keeps it off the API page.
    """

    @property
    @abstractmethod
    def mean(self) -> Array:
        """E θ_k, of shape (..., K)."""

    @property
    @abstractmethod
    def variance(self) -> Array:
        """Var θ_k, of shape (..., K)."""

    @abstractmethod
    def sample(self, size: int, *, rng: Seed = None) -> Array:
        """Draws of shape (size, ..., K)."""

    @abstractmethod
    def average(self, function: OfPoints) -> tuple[Array, Array]:
        """E function(θ), and an estimate of its absolute error. Both have shape (..., K).

        ``function`` maps points (..., K) to one value for each label (..., K), as a level-1 loss does.

        :meta private:
        """

    @abstractmethod
    def expected_log_loss(self) -> Array:
        """E[−log θ_k] in nats, of shape (..., K).

        :meta private:
        """

    @abstractmethod
    def split_entropy(self) -> tuple[Array, Array]:
        """The aleatoric and the epistemic part of the entropy of the mean, in nats, each of shape (...).

        The first is the expected entropy of θ. The second is the mutual information between θ and a label.
        It is computed directly, since a difference of two entropies loses every digit when it is small.

        :meta private:
        """


class Slices(NamedTuple):
    """A rule for integrating over θ_1, strip by strip. `quantised_entropy` finds each cell's mass from it.

    Attributes
    ----------
    strip, first, mass
        For each of n nodes: the index of its strip, its θ_1, and the probability that it stands for.
    second_below
        For three classes: from bounds (n, m) to P(θ_2 ≤ bound), given each node's θ_1.
    """

    strip: NDArray[np.intp]
    first: Array
    mass: Array
    second_below: Callable[[Array], Array]
