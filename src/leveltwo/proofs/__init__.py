"""The checker. It knows the notation of level-2 predictions, and nothing of what the paper says of them.

`CONTRIBUTING.md` gives an order in which to read it.
"""

from leveltwo.proofs.checker import check
from leveltwo.proofs.notation import L1, Expect, total_variance
from leveltwo.proofs.steps import Derivation, Step
from leveltwo.proofs.variables import Q, label, theta

__all__ = ["L1", "Derivation", "Expect", "Q", "Step", "check", "label", "theta", "total_variance"]
