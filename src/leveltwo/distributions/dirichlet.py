"""The Dirichlet distribution (Appendix B)."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import softmax

from leveltwo import simplex, special
from leveltwo.integration import averages
from leveltwo.integration.sticks import OfPoints
from leveltwo.simplex import Array, Seed

SMALLEST_ALPHA, LARGEST_ALPHA = 1e-150, 1e150  # products and ratios of two stay within a float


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
        simplex.refuse(array, array < 0, "alpha", "every entry must be positive")
        remedy = "every entry must be positive. For evidence or vote counts, use Dirichlet.from_evidence"
        simplex.refuse(array, array == 0, "alpha", remedy)
        outside = (array < SMALLEST_ALPHA) | (array > LARGEST_ALPHA)
        simplex.refuse(array, outside, "alpha", "keep it within 1e-150 to 1e150")
        object.__setattr__(self, "alpha", array)

    @classmethod
    def from_evidence(cls, evidence: ArrayLike, *, prior: ArrayLike = 1) -> "Dirichlet":
        """Dir(evidence + prior), for a network's evidence or for vote counts, of shape (..., K).

        ``prior`` is one positive number for all classes, or one for each.

        >>> import leveltwo as lt
        >>> q = lt.Dirichlet.from_evidence([12, 0, 0])
        >>> print(q.alpha, q.vacuity)
        [13.  1.  1.] 0.2
        """
        seen, start = simplex.as_vectors(evidence, "evidence"), simplex.as_numbers(prior, "prior")
        simplex.refuse(seen, seen < 0, "evidence", "evidence cannot be negative")
        simplex.refuse(start, start <= 0, "prior", "it must be positive")
        if start.ndim:
            simplex.matching(seen, start, ("evidence", "prior"))
        return cls(seen + start)

    @property
    def vacuity(self) -> Array:
        """K / α_0, of shape (...). With a prior of 1 for each class, it falls from 1 as evidence comes in."""
        return np.asarray(self.alpha.shape[-1] / self.alpha.sum(axis=-1))[()]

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
        value = -terms.sum(axis=-1) - self.log_beta_rest()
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
            raise ValueError(f"other is {other!r}; give a leveltwo.Dirichlet.")
        simplex.matching(self.alpha, other.alpha, ("alpha", "other.alpha"))
        terms = other._total * special.divergence(other.mean, self.mean)
        terms += (other.alpha - self.alpha) * special.digamma_rest_rise(
            self.alpha, special.others(self.alpha)
        )
        # Rounding can leave the sum just under 0 for nearly equal α, so it is clamped.
        return np.asarray(
            np.maximum(terms.sum(axis=-1) + (other.log_beta_rest() - self.log_beta_rest()), 0.0)
        )

    def log_beta_rest(self) -> Array:
        """log B(α) − Σ α_k·log m_k for the mean m: what is left of log B without its largest terms.

        :meta private:
        """
        whole = special.log_gamma_rest(self._total)[..., 0]
        return np.asarray(special.log_gamma_rest(self.alpha).sum(axis=-1) - whole)

    def average(self, function: OfPoints) -> tuple[Array, Array]:
        """E function(θ) and its error, integrated for one member of the batch at a time.

        :meta private:
        """
        mean, error = np.empty(self.alpha.shape), np.empty(self.alpha.shape)
        for index in np.ndindex(*self.alpha.shape[:-1]):
            mean[index], error[index] = averages.under_dirichlet(self.alpha[index], function)
        return mean, error

    def expected_log_loss(self) -> Array:
        """E[−log θ_k] = ψ(α_0) − ψ(α_k).

        :meta private:
        """
        return special.digamma_rise(self.alpha, special.others(self.alpha))

    def split_entropy(self) -> tuple[Array, Array]:
        """The expected entropy Σ m_k·(ψ(α_0 + 1) − ψ(α_k + 1)) for the mean m, and the mutual information.

        :meta private:
        """
        alpha, rest = self.alpha, special.others(self.alpha)
        remainder = special.digamma_rest_rise(alpha + 1, rest)
        entropy = np.log1p(rest / (alpha + 1)) + remainder  # ψ(α_0 + 1) − ψ(α_k + 1)
        # This is −log m_k less that entropy, with the two logarithms merged so that they do not cancel.
        information = np.log1p(rest / (self._total + 1) / alpha) - remainder
        mean = self.mean
        return np.vecdot(mean, entropy), np.vecdot(mean, information)
