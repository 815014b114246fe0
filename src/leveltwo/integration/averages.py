"""The average of any function of θ under a level-2 distribution, with an estimate of its error."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy.special import gammaincinv, gammaln, log_softmax

from leveltwo import special
from leveltwo.integration import cubature, sticks, tails
from leveltwo.integration.sticks import OfPoints
from leveltwo.simplex import Array

TOLERANCE = 1e-10  # for each panel; the few roughest add up to about 1e-9

_BULK = np.array([1.1, 2.5, 4.5, 8.0])  # first panels end this many deviations from a stick's mode
_WIDEST_DEVIATION = 1.5  # in logits; however wide the density, a loss has its features within a few
_TAIL_GROWTH = 6.0  # each further panel reaches up to this many times as far
_TAIL = 45.0  # a density this many nats below its peak adds nothing to a bounded function's average
_UNDERFLOW = 750.0  # and this many, to that of any function
_ROUNDING = np.finfo(float).eps
_FAR = 250.0  # in logits; panels go further only for a small α

_REPLICATES = 8  # independent scramblings of Sobol's points, whose scatter gives the error
_COORDINATES = 2**18  # over all replicates; each costs a gamma quantile
_LEAST_POINTS = 32  # in a replicate
_STANDARD_ERRORS = 4.0  # Student's t with seven degrees of freedom exceeds this one time in 200
_HALF_CELL = 2.0**-31  # of the grid that Sobol's points lie on. Adding it keeps them off 0
_LEAST_QUANTILE = 1e-100  # below this, the first term of the gamma CDF is exact, and cannot underflow in logs
_COLLINEAR = 1e-7  # a combination of the terms of known mean that is this small is left out


def under_dirichlet(alpha: Array, function: OfPoints, tolerance: float = TOLERANCE) -> tuple[Array, Array]:
    """E function(θ) under Dir(α), and its error, for α of shape (K,)."""
    if len(alpha) > 3:
        tail = tails.examine(function, alpha / alpha.sum(), alpha, np.log(_sobol_size(len(alpha))))
        return tail.amend(*_by_sobol(alpha, tail.convergent(function)))
    return dirichlet_rule(alpha, function, tolerance)[1:]


def dirichlet_rule(
    alpha: Array, function: OfPoints, tolerance: float
) -> tuple[cubature.Cubature, Array, Array]:
    """The rule behind `under_dirichlet`, in offsets from each stick's mode, the average and its error."""
    mean = alpha / alpha.sum()
    tail = tails.examine(function, mean, tails.rays(len(alpha)) @ alpha)

    def locate(offsets: Array) -> tuple[Array, Array]:
        relative, log_density = sticks.around_mean(alpha, offsets)
        return np.log(mean) + relative, log_density

    rule, average, error = under_density(locate, _first_panels(alpha), tail.convergent(function), tolerance)
    return rule, *tail.amend(average, error)


def _first_panels(alpha: Array) -> list[Array]:
    """For each stick, the edges of panels that follow Dir(α), as offsets from its mode."""

    def side(deviation: float, rate: float) -> Array:
        vanished = np.sqrt(2 * _UNDERFLOW) * deviation + _UNDERFLOW / rate
        start, reach = _BULK[-1] * deviation, max(min(vanished, _FAR), _TAIL / rate)
        count = np.ceil(np.log(reach / start) / np.log(_TAIL_GROWTH))
        return np.concatenate([_BULK[:-1] * deviation, np.geomspace(start, reach, int(count) + 1)])

    edges = []
    for a, b in zip(*sticks.betas(alpha), strict=True):
        deviation = min(np.sqrt(1 / a + 1 / b), _WIDEST_DEVIATION)
        edges.append(np.concatenate([-side(deviation, a)[::-1], side(deviation, b)]))
    return edges


def under_density(
    locate: Callable[[Array], tuple[Array, Array]],
    edges: Sequence[Array],
    function: OfPoints,
    tolerance: float,
) -> tuple[cubature.Cubature, Array, Array]:
    """A rule, E function(θ) and its error, where ``locate`` maps nodes to log θ and their own log density."""
    infinite_at = []  # log θ, and for each value the log density if it is infinite there, or else −∞

    def integrand(nodes: Array) -> tuple[Array, Array]:
        logs, log_density = locate(nodes)
        values, _ = sticks.evaluate(function, logs)
        if (infinite := np.isinf(values)).any():
            rows = infinite.any(axis=1)
            infinite_at.append((logs[rows], np.where(infinite[rows], log_density[rows, None], -np.inf)))
            values[infinite] = 0
        return log_density, values

    rule = cubature.adapt(integrand, edges, tolerance)
    mean = rule.mass @ rule.values
    size = 1 + rule.mass @ abs(rule.values)
    error = rule.error * size
    logs, _ = locate(rule.nodes)
    if (extreme := sticks.beyond_doubles(logs)).any():
        error += rule.mass[extreme] @ sticks.evaluate(function, logs[extreme])[1]
    if infinite_at:
        logs, log_density = map(np.vstack, zip(*infinite_at, strict=True))
        for j, heights in enumerate(log_density.T - rule.log_total):
            # A power of 1/θ overflows near the boundary, which is harmless where the density has vanished.
            if not len(poles := logs[np.argsort(-heights)[: np.sum(heights > -_TAIL)]]):
                continue
            if poles[0].min() < np.log(_ROUNDING):  # an overflow, which hides how large the values are
                error[j] += size[j]
            elif tails.diverges_at(function, poles)[j]:
                mean[j] = np.inf
            else:  # the mass that rounds onto the pole is left out
                error[j] += (1 + abs(rule.values[:, j]).max()) * np.exp(heights.max()) * _ROUNDING
    return rule, mean, error


def _sobol_size(classes: int) -> int:
    return int(max(2 ** int(np.log2(_COORDINATES / _REPLICATES / classes)), _LEAST_POINTS))


def _by_sobol(alpha: Array, function: OfPoints) -> tuple[Array, Array]:
    """Quasi-Monte Carlo with fixed points, less what terms of known mean explain of each label's value."""
    from scipy.stats import qmc  # takes longer to import than the whole package

    classes = len(alpha)
    size = _sobol_size(classes)
    uniform = np.concatenate([qmc.Sobol(classes, seed=j).random(size) for j in range(_REPLICATES)])
    logs = log_softmax(_log_gamma_quantile(alpha, uniform + _HALF_CELL), axis=-1)
    values, doubt = sticks.evaluate(function, logs)
    infinite = np.isinf(values)
    values[infinite] = 0
    # Within rounding of the boundary, an infinite value may be an overflow, which only spoils the estimate.
    region = infinite[logs.min(axis=1) > np.log(_ROUNDING)].any(axis=0)
    known = _centred_terms(alpha, logs)
    shared = known[1:].sum(axis=-1).T
    estimates = np.empty((_REPLICATES, classes))
    for y in range(classes):
        controls = np.column_stack([known[..., y].T, shared])
        controls /= np.maximum(abs(controls).max(axis=0), np.finfo(float).tiny)
        centred = controls - controls.mean(axis=0)
        slopes, *_ = np.linalg.lstsq(centred, values[:, y] - values[:, y].mean(), rcond=_COLLINEAR)
        estimates[:, y] = (values[:, y] - controls @ slopes).reshape(_REPLICATES, size).mean(axis=1)
    error = _STANDARD_ERRORS * estimates.std(axis=0, ddof=1) / np.sqrt(_REPLICATES) + doubt.mean(axis=0)
    error += (TOLERANCE + infinite.any(axis=0)) * abs(values).mean(axis=0)
    return np.where(region, np.inf, estimates.mean(axis=0)), error


def _log_gamma_quantile(alpha: Array, u: Array) -> Array:
    quantile = gammaincinv(alpha, u)
    underflowed = (np.log(u) + gammaln(alpha + 1)) / alpha  # the CDF starts as x^α / Γ(α + 1)
    logs = np.log(np.maximum(quantile, _LEAST_QUANTILE))
    return np.asarray(np.where(quantile > _LEAST_QUANTILE, logs, underflowed))


def _centred_terms(alpha: Array, logs: Array) -> Array:
    """θ, θ², θ³, log θ and θ·log θ, each less its mean under Dir(α). The shape is (5, n, K)."""
    theta, total, rest = np.exp(logs), alpha.sum(), special.others(alpha)
    first, second, third = np.cumprod([(alpha + j) / (total + j) for j in range(3)], axis=0)
    return np.stack(
        [
            theta - first,
            theta**2 - second,
            theta**2 * theta - third,
            logs + special.digamma_rise(alpha, rest),
            theta * logs + first * special.digamma_rise(alpha + 1, rest),
        ]
    )
