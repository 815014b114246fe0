"""The minimiser of E D + T·KL(Q ‖ prior) for any averaged loss D, by numerical integration."""

from typing import NamedTuple

import numpy as np

from leveltwo.distributions import Dirichlet, Distribution, GeneralGibbs
from leveltwo.integration import averages
from leveltwo.losses import Record
from leveltwo.minimiser.landscape import Landscape, survey
from leveltwo.minimiser.mixture import Minimum
from leveltwo.minimiser.multistart import fit_family
from leveltwo.simplex import Array

_ACCURACY = 1e-6  # of the mean, and of the objective relative to the loss's size
_NOISIEST = 1e-3  # rounding of the log density, in nats, beyond which a fit gets no narrower
_ROUGHEST = 0.1  # in nats; a larger error of integration is never accepted, however narrow the fit
_DEEPEST_WELL = 100.0  # in nats above the best; a higher well has no mass
_WARM_FROM, _WARM = 30.0, 0.01  # from this multiple of the spread, a log Z this near 0 is found from Z − 1
_HOT = 1e10  # from this multiple of the loss's spread on, the prior is the best Dirichlet to rounding


class Solution(NamedTuple):
    """A distribution, its value and its gap for the averaged loss, and why it has not converged, if so."""

    distribution: Distribution
    value: float
    gap: float | None
    trouble: str | None


def solve(f: Array, record: Record, temperature: float, prior: Dirichlet, family: str) -> Solution:
    landscape = survey(f, record, temperature)
    held = max(temperature, landscape.noise / _NOISIEST)
    # The root allows for a cusp, whose depth the search finds less closely.
    wells = landscape.wells[landscape.depths <= _DEEPEST_WELL * held + held**0.5 * landscape.spread**0.5]
    exact = GeneralGibbs(landscape.cost, held, prior, landscape.noise / held, wells)
    least, error = _free_energy(exact, landscape.spread)
    q: Distribution = exact
    free_energy, settled = least, True
    if family != "any":
        q, (_, free_energy, fit_error, settled) = _fit(exact, least, landscape, family)
        # Nothing beats the exact minimiser, unless its integral missed a well.
        error = max(error + fit_error, least - free_energy)
    exact.forget_rule()

    value = landscape.cost.offset + held * free_energy
    if held > temperature:
        trouble = (
            f"rounding in the loss hides the minimiser once λ (averaged) or λ/N (summed) is under "
            f"{held:.1g}, so the fit stops at that width, and its objective is for that λ. Raise lam, or "
            "give lam=0"
        )
        return Solution(q, value, None, trouble)
    gap = held * max(free_energy - least, 0)
    size = max(landscape.spread, abs(value))
    if not error < min(_ACCURACY / np.sqrt(q.variance.max()), _ACCURACY * size / held, _ROUGHEST):
        trouble = f"its integrals may be off by {error:.1g} nats. The loss may be too rough or too rounded"
        return Solution(q, value, gap, trouble)
    return Solution(q, value, gap, None if settled else "the search stopped short of a local minimum")


def _free_energy(exact: GeneralGibbs, spread: float) -> tuple[float, float]:
    """−log Z and its error. It keeps its relative precision as the temperature grows and Z nears 1."""
    if exact.temperature < _WARM_FROM * spread or abs(exact.rule.log_total) > _WARM:
        return -exact.rule.log_total, exact.error
    unit = spread / exact.temperature

    def change(points: Array) -> Array:
        return np.asarray(np.expm1(-exact.cost(points) / exact.temperature)[:, None] / unit)

    mean, error = averages.under_dirichlet(
        exact.prior.alpha, change, max(averages.TOLERANCE, exact.noise / unit)
    )
    return float(-np.log1p(unit * mean[0])), float(unit * error[0])


def _fit(
    exact: GeneralGibbs, least: float, landscape: Landscape, family: str
) -> tuple[Distribution, Minimum]:
    title = landscape.cost.record.title
    if len(landscape.forbidden):
        raise ValueError(
            f"loss, the {title}, is infinite around θ = {landscape.forbidden[0].round(6).tolist()}, so every "
            f"member of family={family!r} has an infinite objective; use family='any'."
        )
    if exact.temperature > _HOT * landscape.spread:
        mean, error = averages.under_dirichlet(
            exact.prior.alpha, lambda x: exact.cost(x)[:, None] / landscape.spread
        )
        if np.isfinite(mean[0]):
            unit = landscape.spread / exact.temperature
            return exact.prior, Minimum(exact.prior.alpha, mean[0] * unit, error[0] * unit, True)
    with np.errstate(all="ignore"):  # a wild start or step gives NaN, and is turned down
        q, found = fit_family(exact, least, landscape.spread, family)
    if not np.isfinite(found.free_energy + found.error):
        raise ValueError(
            f"loss, the {title}, has an infinite expectation under the best member of family={family!r} that "
            "was found; use family='any'."
        )
    return q, found
