"""Level-2 distributions: distributions over vectors of class probabilities.

All have ``mean``, ``variance`` and ``sample``. For the rest of the package they also have

- ``_average(function)``: E function(θ) for a function from (..., K) to (..., K), and its error,
- ``_log_loss()``: E[−log θ_k] for each class, and
- ``_split()``: the expected entropy of θ and the mutual information between θ and a label.
"""

from leveltwo.distributions.dirac import Dirac
from leveltwo.distributions.dirichlet import Dirichlet
from leveltwo.distributions.general import GeneralGibbs
from leveltwo.distributions.gibbs import Gibbs
from leveltwo.distributions.mixture import Mixture
from leveltwo.distributions.quantised import Distribution, as_distribution, quantised_entropy

__all__ = [
    "Dirac",
    "Dirichlet",
    "Distribution",
    "GeneralGibbs",
    "Gibbs",
    "Mixture",
    "as_distribution",
    "quantised_entropy",
]
