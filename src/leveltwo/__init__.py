"""Level-2 predictions, the losses that train them, and the uncertainty they report.

An independent companion to Bengs, Hüllermeier and Waegeman, "Pitfalls of Epistemic Uncertainty
Quantification through Loss Minimisation" (NeurIPS 2022). Importing it loads NumPy and SciPy alone.
"""

from leveltwo.auditing import audit, audit_learner, from_torch
from leveltwo.distributions import Dirac, Dirichlet, Gibbs, Mixture, quantised_entropy
from leveltwo.losses import brier, expected_loss, log_loss, spherical
from leveltwo.measures import decompose
from leveltwo.minimiser import minimise

__all__ = [
    "Dirac",
    "Dirichlet",
    "Gibbs",
    "Mixture",
    "audit",
    "audit_learner",
    "brier",
    "decompose",
    "expected_loss",
    "from_torch",
    "log_loss",
    "minimise",
    "quantised_entropy",
    "spherical",
]
