"""The empirical loss minimiser, and its gap to the exact minimum."""

import math
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from leveltwo import simplex
from leveltwo.distributions import Dirac, Dirichlet, Distribution, Gibbs, Mixture
from leveltwo.losses import Loss, Record, as_loss, expected_loss
from leveltwo.minimiser import numerical, pattern_search, penalty
from leveltwo.minimiser.closed_form import fit_dirichlet, fit_mixtures
from leveltwo.simplex import Array

# Below these temperatures the answer cannot be held in double precision. A fitted Dirichlet's mean is
# rounded by a noticeable part of its width, and an exact minimiser's parameters leave the range.
_COLDEST_FIT, _COLDEST_EXACT = 1e-20, 1e-149
_HOTTEST = 1e300
# Above this temperature, λ magnifies the rounding of an entropy. That matters where the entropy is near 0.
_WARM = 1e3
_NORMALISER_NODES = 72  # along each axis. log Z has a smooth integrand, and needs fewer than an entropy does

REDUCTIONS = ("sum", "mean")
FAMILIES = ("dirichlet", "mixture", "any")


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
        Whether the search reached a local minimum, and the integrals behind it met their tolerance.
    gap
        ``objective`` minus the minimum over all distributions, which is λ·KL(distribution ‖ Gibbs).
        None where that minimum is not known: for the Brier loss with more than three classes, and where
        rounding in the loss hides it.
    unique
        False if λ = 0 and another θ ties with the one returned. Then so does every distribution on the ties.
        Where rounding in the loss may have made the tie, ``converged`` is False instead.
    """

    distribution: Distribution
    objective: float
    converged: bool
    gap: float | None
    unique: bool = True


def minimise(
    counts: ArrayLike,
    loss: Loss | str,
    *,
    lam: float,
    reduction: str,
    family: str = "any",
    prior: Dirichlet | None = None,
) -> Fit:
    """Minimise J(Q) = E_Q[D(θ)] − λ·h(Q), where D is the loss on the data and h is differential entropy.

    The log-loss, and the Brier loss without a prior, have closed forms. Anything else is integrated
    numerically, to 1e-6 or better in the objective, relative to the loss's size. The loss may be improper,
    and may have kinks, jumps and several wells, but a well narrower than 0.01 can be missed. A numerical fit
    that has not converged gives a `RuntimeWarning` with the reason, and so does a tie at λ = 0.

    Parameters
    ----------
    counts
        How often each class was seen, of shape (K,).
    loss
        `brier`, `log_loss`, `spherical`, or any function from points (..., K) to each label's loss (..., K).
        It may return +inf. NaN, −inf, a wrong shape or an exception gives a `ValueError` with the θ.
    lam
        λ ≥ 0. At 0 every family gives the Dirac measure at the θ of least loss, which for a strictly proper
        loss is the class frequencies. When λ (averaged) or λ/N (summed) is too small for double precision, a
        fit stops at that width and has not converged: under 1e-20 for the Brier loss, and under about 1e-13
        of the loss's size for a numerical fit.
    reduction
        Whether D is the ``"sum"`` or the ``"mean"`` over the examples. The choice changes everything.
    family
        ``"dirichlet"``, ``"mixture"`` (of two Dirichlets) or ``"any"`` (the exact minimiser, which is
        proportional to prior·exp(−D/λ)). More than three classes need λ = 0, the log-loss, or the Brier loss
        with ``"dirichlet"``.
    prior
        One `Dirichlet`, which puts λ·KL(Q ‖ prior) in place of −λ·h(Q). The flat prior has the same minimiser
        as none, and an objective that is lower by λ·log (K − 1)!.

    Examples
    --------
    >>> import leveltwo as lt
    >>> lt.minimise([7, 3], lt.log_loss, lam=1, reduction="sum").distribution  # Bayes' posterior
    Dirichlet(alpha=array([8., 4.]))
    >>> lt.minimise([7, 3], lt.log_loss, lam=1, reduction="sum", prior=lt.Dirichlet([2, 5])).distribution
    Dirichlet(alpha=array([9., 8.]))
    >>> lt.minimise([7, 3], lambda theta: 1 - theta, lam=0.1, reduction="mean").distribution.mean.round(4)
    array([0.7687, 0.2313])
    """
    return next(minimise_each([counts], loss, lam=lam, reduction=reduction, family=family, prior=prior))


def minimise_each(
    batch: Iterable[ArrayLike],
    loss: Loss | str,
    *,
    lam: float,
    reduction: str,
    family: str,
    prior: Dirichlet | None,
) -> Iterator[Fit]:
    """`minimise` for data sets of one size. Each fit's warnings are given just before it is yielded."""
    seen, record = np.array(list(map(simplex.as_data_set, batch))), as_loss(loss)
    lam = simplex.as_real(lam, "lam", zero=True)
    simplex.one_of(reduction, "reduction", REDUCTIONS)
    simplex.one_of(family, "family", FAMILIES)
    if prior is not None and not (isinstance(prior, Dirichlet) and prior.alpha.shape == seen[0].shape):
        raise ValueError(
            f"prior is {prior!r}; give one Dirichlet with {len(seen[0])} classes, as counts has."
        )
    frequencies = seen / seen[0].sum()
    weight = float(seen[0].sum()) if reduction == "sum" else 1.0

    temperature, classes = min(lam / weight, _HOTTEST), seen.shape[1]
    gaussian = lam > 0 and record.gibbs == "gaussian" and (prior is None or classes > 3)
    if gaussian and (classes > 2 or temperature <= _WARM):
        yield from _gaussian(frequencies, record, weight, lam, family, prior)
        return

    for f in frequencies:
        if lam == 0:
            fit = _at_a_point(f, record, weight)
        elif record.gibbs == "dirichlet":
            fit = _conjugate(f, record, weight, lam, prior)
        else:
            fit = _numerical(f, record, weight, lam, family, prior)
        if gaussian and family == "any":
            fit = replace(fit, distribution=Gibbs(f, temperature=temperature))
        if family == "mixture" and isinstance(fit.distribution, Dirichlet):
            fit = replace(fit, distribution=Mixture([0.5, 0.5], [fit.distribution] * 2))
        yield fit


def _warn(message: str) -> None:
    warnings.warn(message, RuntimeWarning, stacklevel=5)  # at the line that called `minimise`


def _at_a_point(f: Array, record: Record, weight: float) -> Fit:
    found = pattern_search.locate(f, record)
    best, objective = (
        found.best.round(6).tolist(),
        weight * float(pattern_search.mean_loss(found.best, f, record)),
    )
    if found.rival is not None and found.blurred:
        _warn(
            f"The fit for the {record.title} has not converged: rounding in the loss cannot tell the θ "
            f"returned, {best}, from {found.rival.round(6).tolist()}. Drop any constant term of the loss."
        )
        return Fit(Dirac(found.best), objective, False, None)
    if found.rival is not None:
        _warn(
            f"The minimiser of the {record.title} at λ = 0 is not unique, as far as rounding can tell: the "
            f"one returned, θ = {best}, ties with θ = {found.rival.round(6).tolist()}."
        )
    if not found.settled:
        _warn(f"The fit for the {record.title} has not converged: the search for θ was still moving.")
    return Fit(Dirac(found.best), objective, found.settled, 0.0, found.rival is None)


def _conjugate(f: Array, record: Record, weight: float, lam: float, prior: Dirichlet | None) -> Fit:
    """For the log-loss, prior·exp(−D/λ) is itself a Dirichlet."""
    temperature = min(lam / weight, _HOTTEST)
    if prior is None and len(f) == 2 and temperature > _WARM:
        prior = Dirichlet([1, 1])  # from which the KL is −h
    exact = Dirichlet((prior.alpha if prior else 1) + f / max(temperature, _COLDEST_EXACT))
    charge = penalty.kl(exact.alpha, prior) if prior else -exact.differential_entropy()
    objective = weight * float(f[f > 0] @ expected_loss(exact, record)[f > 0]) + lam * float(charge)
    return Fit(exact, objective, temperature >= _COLDEST_EXACT, 0.0)


def _gaussian(
    frequencies: Array, record: Record, weight: float, lam: float, family: str, prior: Dirichlet | None
) -> Iterator[Fit]:
    """D(θ) = least + weight·‖θ − f‖². The gap leaves ``least`` out, or it would lose every digit."""
    classes, temperature = frequencies.shape[1], min(lam / weight, _HOTTEST)
    if classes > 3 and family != "dirichlet":
        raise ValueError(
            f"family={family!r} with the {record.title} takes two or three classes, but counts has "
            f"{classes}; use family='dirichlet'."
        )
    held = max(temperature, _COLDEST_FIT)
    mixtures = fit_mixtures(frequencies, held) if family == "mixture" else []
    for j, f in enumerate(frequencies):
        least = weight * float(pattern_search.mean_loss(f, f, record))
        exact = Gibbs(f, temperature=max(temperature, _COLDEST_EXACT)) if classes <= 3 else None
        log_normaliser = exact.quadrature(_NORMALISER_NODES).log_normaliser if exact else math.nan
        if exact and family == "any":
            yield Fit(exact, least - lam * log_normaliser, temperature >= _COLDEST_EXACT, 0.0)
            continue
        q, free_energy, converged = mixtures[j] if mixtures else fit_dirichlet(f, held, prior)
        excess = lam * free_energy
        if temperature < _COLDEST_FIT:
            excess += (weight - lam / _COLDEST_FIT) * float(np.sum((q.mean - f) ** 2 + q.variance))
        gap = max(excess + lam * log_normaliser, 0.0) if exact else None
        yield Fit(q, least + excess, converged and temperature >= _COLDEST_FIT, gap)


def _numerical(
    f: Array, record: Record, weight: float, lam: float, family: str, prior: Dirichlet | None
) -> Fit:
    if len(f) > 3:
        raise ValueError(
            f"loss, the {record.title}, has no closed form, and is integrated for two or three classes, but "
            f"counts has {len(f)}; merge classes, give lam=0, or use the log-loss or the Brier loss."
        )
    temperature = float(np.clip(lam / weight, _COLDEST_EXACT, _HOTTEST))
    q, value, gap, trouble = numerical.solve(
        f, record, temperature, prior or Dirichlet(np.ones(len(f))), family
    )
    if trouble:
        _warn(f"The fit for the {record.title} has not converged: {trouble}.")
    # −h(Q) = KL(Q ‖ flat) + log (K − 1)!, since the flat density is (K − 1)!.
    objective = weight * value + (0 if prior else lam * math.lgamma(len(f)))
    return Fit(q, objective, trouble is None, None if gap is None else weight * gap)
