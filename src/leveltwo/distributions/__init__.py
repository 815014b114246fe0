"""Level-2 distributions: distributions over vectors of class probabilities.

`base.BaseDistribution` declares what they all provide.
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
