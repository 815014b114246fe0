"""Level-2 distributions: distributions over vectors of class probabilities.

Each has a public ``mean``, ``variance`` and ``sample``. For `expected_loss` and `decompose`, which check the
input, it also has ``average``, ``expected_log_loss`` and ``split_entropy``. The last gives the expected
entropy and the mutual information. That is computed directly, since a difference of entropies can cancel.
"""

from leveltwo.distributions.dirac import Dirac
from leveltwo.distributions.dirichlet import Dirichlet
from leveltwo.distributions.general_gibbs import GeneralGibbs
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
