"""The empirical loss minimiser, and its gap to the exact minimum."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from leveltwo import simplex
from leveltwo.distributions import Dirac, Dirichlet, Distribution, Gibbs, Mixture
from leveltwo.losses import Loss, as_loss, expected_loss
from leveltwo.minimiser.mixture import fit_mixture
from leveltwo.minimiser.point import best_point
from leveltwo.minimiser.single import fit_dirichlet
from leveltwo.simplex import Array

# Below these temperatures the answer cannot be held in double precision. A fitted Dirichlet's mean is
# rounded by a noticeable part of its width, and an exact minimiser's parameters leave the range.
_COLDEST_FIT, _COLDEST_EXACT = 1e-20, 1e-149


@dataclass(frozen=True)
class Fit:
    """The result of `minimise`.

    Attributes
    ----------
    distribution
        The best distribution found in the family.
    objective
        Its value of J.
    converged
        Whether the search reached a local minimum, and a finer integration rule agreed with it.
    gap
        ``objective`` minus the minimum over all distributions, which is λ·KL(distribution ‖ Gibbs).
        None where that minimum is not known: for the Brier loss with more than three classes.
    """

    distribution: Distribution
    objective: float
    converged: bool
    gap: float | None


def minimise(counts: ArrayLike, loss: Loss, *, lam: float, reduction: str, family: str = "any") -> Fit:
    """Minimise J(Q) = E_Q[D(θ)] − λ·h(Q), where D is the loss on the data and h is differential entropy.

    Parameters
    ----------
    counts
        How often each class was seen, of shape (K,).
    loss
        `brier` or `log_loss`.
    lam
        λ ≥ 0. At 0 every family gives the Dirac measure at the class frequencies. When λ (averaged) or
        λ/N (summed) is under 1e-20, a fit for the Brier loss stops at that width and has not converged.
    reduction
        Whether D is the ``"sum"`` or the ``"mean"`` over the examples. The choice changes everything.
    family
        ``"dirichlet"``, ``"mixture"`` (of two Dirichlets) or ``"any"`` (the exact minimiser). With the
        Brier loss, the last two take two or three classes.

    Examples
    --------
    >>> from leveltwo import log_loss
    >>> minimise([7, 3], log_loss, lam=1, reduction="sum").distribution  # Bayes' posterior
    Dirichlet(alpha=array([8., 4.]))
    """
    seen, record = simplex.as_counts(counts), as_loss(loss)
    lam = simplex.as_real(lam, "lam", zero=True)
    simplex.one_of(reduction, "reduction", ("sum", "mean"))
    simplex.one_of(family, "family", ("dirichlet", "mixture", "any"))
    if seen.ndim != 1:
        raise ValueError(f"counts has shape {seen.shape}; give one data set, of shape (classes,).")
    if not seen.any():
        raise ValueError("counts are all zero; give at least one observation.")
    f = seen / seen.sum()
    weight = float(seen.sum()) if reduction == "sum" else 1.0

    def data_term(q: Distribution) -> float:
        return weight * float(f[f > 0] @ expected_loss(q, record)[f > 0])

    if lam == 0:
        point = Dirac(best_point(f, record)[0])
        return Fit(point, data_term(point), True, 0.0)
    if record.gibbs is None:
        raise ValueError(f"loss is the {record.title}, which takes lam=0 alone.")
    temperature = min(lam / weight, 1e300)
    if record.gibbs == "dirichlet":
        exact = Dirichlet(1 + f / max(temperature, _COLDEST_EXACT))
        objective = data_term(exact) - lam * float(exact.differential_entropy())
        q = Mixture([0.5, 0.5], [exact, exact]) if family == "mixture" else exact
        return Fit(q, objective, temperature >= _COLDEST_EXACT, 0.0)
    return _minimise_brier(f, data_term(Dirac(f)), weight, lam, family)


def _minimise_brier(f: Array, least: float, weight: float, lam: float, family: str) -> Fit:
    """D(θ) = least + weight·‖θ − f‖². The gap leaves ``least`` out, or it would lose every digit."""
    if len(f) > 3 and family != "dirichlet":
        raise ValueError(
            f"family={family!r} with the Brier loss takes two or three classes, but counts has {len(f)}; "
            "use family='dirichlet'."
        )
    temperature = min(lam / weight, 1e300)
    exact = Gibbs(f, temperature=max(temperature, _COLDEST_EXACT)) if len(f) <= 3 else None
    log_normaliser = exact._nodes(72)[2] if exact else math.nan
    if exact and family == "any":
        return Fit(exact, least - lam * log_normaliser, temperature >= _COLDEST_EXACT, 0.0)
    fitter = fit_dirichlet if family == "dirichlet" else fit_mixture
    q, free_energy, converged = fitter(f, max(temperature, _COLDEST_FIT))
    excess = lam * free_energy
    if temperature < _COLDEST_FIT:
        excess += (weight - lam / _COLDEST_FIT) * float(np.sum((q.mean - f) ** 2 + q.variance))
    gap = max(excess + lam * log_normaliser, 0.0) if exact else None
    return Fit(q, least + excess, converged and temperature >= _COLDEST_FIT, gap)
