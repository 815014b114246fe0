"""The Dirichlet distribution (Appendix B)."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import betainc, betaincinv, softmax

from leveltwo import simplex, special
from leveltwo.distributions import averages
from leveltwo.distributions.sticks import OfPoints
from leveltwo.simplex import Array, Seed

Slices = tuple[NDArray[np.intp], Array, Array, Callable[[Array], Array]]


@dataclass(frozen=True, eq=False, init=False)
class Dirichlet:
    """Dir(α), with density Π θ_k^(α_k − 1) / B(α) on the first K − 1 coordinates.

    Every method is batched. Entropy, KL and expected losses agree with mpmath to 1e-9 (relative, or
    absolute below 1) for α from 1e-8 to 1e15. KL between nearly proportional α above 1e12 is
    ill-conditioned, and holds 1e-7.

    Parameters
    ----------
    alpha
        Positive numbers, of shape (..., K).

    Examples
    --------
    >>> import leveltwo as lt
    >>> lt.Dirichlet([1, 1]).update([7, 1]).mean
    array([0.8, 0.2])
    """

    alpha: Array

    def __init__(self, alpha: ArrayLike) -> None:
        array = simplex.as_vectors(alpha, "alpha")
        simplex.refuse(array, array <= 0, "alpha", "every entry must be positive")
        simplex.refuse(array, (array < 1e-150) | (array > 1e150), "alpha", "keep it within 1e-150 to 1e150")
        object.__setattr__(self, "alpha", array)

    @property
    def _total(self) -> Array:
        return np.asarray(self.alpha.sum(axis=-1, keepdims=True))

    @property
    def mean(self) -> Array:
        """E θ_k = α_k / α_0, of shape (..., K)."""
        return self.alpha / self._total

    @property
    def variance(self) -> Array:
        """Var θ_k = m_k·(1 − m_k) / (α_0 + 1) with m the mean, of shape (..., K)."""
        return self.mean * special.others(self.mean) / (self._total + 1)

    def logpdf(self, theta: ArrayLike) -> Array:
        """The log density at ``theta`` of shape (..., K), which broadcasts against α.

        Where θ_k = 0 it is −∞ if α_k > 1 and +∞ if α_k < 1. Where both occur there is no limit,
        and the result is −∞.
        """
        points = simplex.as_probabilities(theta)
        simplex.matching(points, self.alpha, ("theta", "alpha"))
        inside = np.maximum(points, np.finfo(float).tiny)
        terms = self._total * special.divergence(self.mean, inside) + np.log(inside)
        value = -terms.sum(axis=-1) - self._log_beta_rest()
        value = np.where(((points == 0) & (self.alpha < 1)).any(axis=-1), np.inf, value)
        return np.where(((points == 0) & (self.alpha > 1)).any(axis=-1), -np.inf, value)[()]

    def sample(self, size: int, *, rng: Seed = None) -> Array:
        """Draws of shape (size, ..., K)."""
        generator = simplex.as_generator(rng)
        shape = (simplex.as_whole(size, "size", 0), *self.alpha.shape)
        # Gamma(α) underflows to 0 for tiny α. It equals Gamma(α + 1)·U^(1/α), whose logarithm does not.
        logs = np.log(generator.gamma(self.alpha + 1, size=shape))
        return np.asarray(softmax(logs - generator.exponential(size=shape) / self.alpha, axis=-1))

    def update(self, counts: ArrayLike) -> "Dirichlet":
        """The posterior Dir(α + counts), for counts of shape (..., K)."""
        seen = simplex.as_counts(counts)
        simplex.matching(seen, self.alpha, ("counts", "alpha"))
        return Dirichlet(self.alpha + seen)

    def differential_entropy(self) -> Array:
        """log B(α) + (α_0 − K)·ψ(α_0) − Σ (α_k − 1)·ψ(α_k), in nats, of shape (...)."""
        return special.dirichlet_entropy(self.alpha)

    def kl(self, other: "Dirichlet") -> Array:
        """KL(self ‖ other), in nats, of shape (...)."""
        if not isinstance(other, Dirichlet):
            raise ValueError(f"other is {other!r}; give a Dirichlet.")
        simplex.matching(self.alpha, other.alpha, ("alpha", "other.alpha"))
        terms = other._total * special.divergence(other.mean, self.mean)
        terms += (other.alpha - self.alpha) * special.digamma_rest_rise(
            self.alpha, special.others(self.alpha)
        )
        return np.asarray(
            np.maximum(terms.sum(axis=-1) + (other._log_beta_rest() - self._log_beta_rest()), 0.0)
        )

    def _log_beta_rest(self) -> Array:
        """log B(α) − Σ α_k·log m_k."""
        whole = special.log_gamma_rest(self._total)[..., 0]
        return np.asarray(special.log_gamma_rest(self.alpha).sum(axis=-1) - whole)

    def _average(self, function: OfPoints) -> tuple[Array, Array]:
        mean, error = np.empty(self.alpha.shape), np.empty(self.alpha.shape)
        for index in np.ndindex(*self.alpha.shape[:-1]):
            mean[index], error[index] = averages.under_dirichlet(self.alpha[index], function)
        return mean, error

    def _log_loss(self) -> Array:
        return special.digamma_rise(self.alpha, special.others(self.alpha))

    def _split(self) -> tuple[Array, Array]:
        alpha, rest = self.alpha, special.others(self.alpha)
        entropy = special.digamma_rise(alpha + 1, rest)
        # Both are −log m_k − (ψ(α_0 + 1) − ψ(α_k + 1)); each cancels where the other does not.
        information = np.where(
            alpha < 1,
            np.log1p(rest / alpha) - entropy,
            rest / self._total / alpha - special.digamma_rest_rise(alpha, rest),
        )
        return (self.mean * entropy).sum(axis=-1), (self.mean * information).sum(axis=-1)

    def _slices(self, edges: Array) -> Slices:
        """A rule for θ_1 within each strip between edges: strip, θ_1, mass, and the CDF of θ_2 there."""
        a, b = self.alpha[0], self.alpha[1:].sum()
        below = betainc(a, b, edges)
        (strips,) = np.nonzero(np.diff(below) > 1e-16)
        t, weights = special.unit_rule(24)
        mass = np.diff(below)[strips, None]
        first = betaincinv(a, b, below[strips, None] + mass * t)
        first = np.clip(first, edges[strips, None], edges[strips + 1, None]).ravel()

        def second_below(bound: Array) -> Array:
            share = np.clip(bound / np.maximum(1 - first, 1e-16)[:, None], 0, 1)
            return np.asarray(betainc(self.alpha[1], self.alpha[2], share))

        return np.repeat(strips, len(t)), first, (mass * weights).ravel(), second_below
