"""The checker. It knows the notation of level-2 predictions, and nothing of what the paper says of them.

`CONTRIBUTING.md` gives an order in which to read it.
"""

from leveltwo.proofs.kernel.checker import check
from leveltwo.proofs.language.dirichlet import Dir, alpha
from leveltwo.proofs.language.terms import L1, Expect, over_classes, theta, total_variance
from leveltwo.proofs.language.variables import K, Q, k, label
from leveltwo.proofs.steps import Derivation, Step

__all__ = [
    "L1",
    "Derivation",
    "Dir",
    "Expect",
    "K",
    "Q",
    "Step",
    "alpha",
    "check",
    "k",
    "label",
    "over_classes",
    "theta",
    "total_variance",
]
