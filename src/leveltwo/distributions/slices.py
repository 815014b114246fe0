"""What a distribution must provide for its mass in each cell of a lattice."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from leveltwo.simplex import Array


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
