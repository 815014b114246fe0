"""KL(Dir α ‖ Dir β) from a prior, and its derivatives in the coordinates of `coordinates`.

The penalty is multiplied by λ, which may be huge, so it keeps its relative precision as α nears β.
"""

import numpy as np
from scipy.special import zeta

from leveltwo import special
from leveltwo.distributions import Dirichlet
from leveltwo.minimiser.coordinates import mean_and_total
from leveltwo.simplex import Array

_NEAR = 1e-4  # if each α_k is within this share of β_k, the series is good to its square


def kl(alpha: Array, prior: Dirichlet) -> Array:
    """KL(Dir α ‖ prior) for α of shape (..., K)."""
    step = alpha - prior.alpha
    # KL = ∫ t·stepᵀ·F(β + t·step)·step dt for the Fisher information F, and t has its centre of mass at 2/3.
    centre = prior.alpha + 2 / 3 * step
    series = (step**2 * zeta(2, centre)).sum(axis=-1) - step.sum(axis=-1) ** 2 * zeta(2, centre.sum(axis=-1))
    near = (abs(step) < _NEAR * prior.alpha).all(axis=-1)
    return np.where(near, np.maximum(series, 0) / 2, Dirichlet(alpha).kl(prior))


def gradient(x: Array, prior: Dirichlet) -> Array:
    """The derivative of `kl` by x.

    By log α_k it is α_k·[(α_k − β_k)·ψ′(α_k) − (α_0 − β_0)·ψ′(α_0)], whose leading terms cancel on paper.
    """
    mean, total = mean_and_total(x)
    beta, strength = prior.alpha, prior.alpha.sum()
    own = special.trigamma_rest(mean * total) * (1 - beta / (mean * total))
    shared = special.trigamma_rest(total) * (1 - strength / total)
    result: Array = own - mean * shared + (mean * strength - beta)
    result[..., -1] = own.sum(axis=-1) - shared[..., 0]
    return result
