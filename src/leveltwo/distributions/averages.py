"""The average of any function of θ under a level-2 distribution, with an estimate of its error."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy.special import gammaincinv, gammaln, log_softmax

from leveltwo import special
from leveltwo.distributions import cubature, sticks
from leveltwo.distributions.sticks import OfPoints
from leveltwo.simplex import Array

TOLERANCE = 1e-10  # for each panel; the few roughest add up to about 1e-9

_BULK = np.array([1.1, 2.5, 4.5, 8.0])  # first panels end this many deviations from a stick's mode
_TAIL_GROWTH = 6.0  # each further panel reaches up to this many times as far
_TAIL = 45.0  # a density this many nats below its peak adds nothing to a bounded function's average
_UNDERFLOW = 750.0  # and this many, to that of any function
_FAR = 250.0  # in logits; by here a loss that grows like a power of 1/θ has shown itself

_REPLICATES = 8  # independent scramblings of Sobol's points, whose scatter gives the error
_COORDINATES = 2**18  # over all replicates; each costs a gamma quantile
_LEAST_POINTS = 32  # in a replicate
_STANDARD_ERRORS = 4.0  # Student's t with seven degrees of freedom exceeds this one time in 200
_COLLINEAR = 1e-7  # a combination of the terms of known mean that is this small is left out
_PROBES = np.array([1e-20, 1e-40, 1e-60])  # values of θ_k at which a function's growth is measured
_REGION_PROBES = 1000
_LEAST_POWER = 0.03  # powers of log θ, up to the fourth, pass for powers of 1/θ below this


def under_dirichlet(alpha: Array, function: OfPoints, tolerance: float = TOLERANCE) -> tuple[Array, Array]:
    """E function(θ) under Dir(α), and its error, for α of shape (K,)."""
    if len(alpha) > 3:
        return _unless(_divergence(alpha, function), *_by_sobol(alpha, function))
    return dirichlet_rule(alpha, function, tolerance)[1:]


def dirichlet_rule(alpha: Array, function: OfPoints, tolerance: float) -> tuple[cubature.Rule, Array, Array]:
    """The rule behind `under_dirichlet`, in offsets from each stick's mode, the average and its error."""
    log_mean, unbounded = np.log(alpha / alpha.sum()), _divergence(alpha, function)

    def locate(offsets: Array) -> tuple[Array, Array]:
        relative, log_density = sticks.around_mean(alpha, offsets)
        return log_mean + relative, log_density

    def convergent(points: Array) -> Array:
        return np.where(unbounded == 0, function(points), 0)

    integrand = convergent if unbounded.any() else function  # a divergent value would use up the budget
    rule, mean, error = under_density(locate, first_panels(alpha), integrand, tolerance)
    return rule, *_unless(unbounded, mean, error)


def _unless(unbounded: Array, mean: Array, error: Array) -> tuple[Array, Array]:
    return np.where(unbounded == 0, mean, unbounded), np.where(unbounded == 0, error, 0)


def first_panels(alpha: Array) -> list[Array]:
    """For each stick, the edges of panels that follow Dir(α), as offsets from its mode."""

    def side(deviation: float, rate: float) -> Array:
        vanished = np.sqrt(2 * _UNDERFLOW) * deviation + _UNDERFLOW / rate
        start, reach = _BULK[-1] * deviation, max(min(vanished, _FAR), _TAIL / rate)
        count = np.ceil(np.log(reach / start) / np.log(_TAIL_GROWTH))
        return np.concatenate([_BULK[:-1] * deviation, np.geomspace(start, reach, int(count) + 1)])

    edges = []
    for a, b in zip(*sticks.betas(alpha), strict=True):
        deviation = min(np.sqrt(1 / a + 1 / b), 1.5)  # a loss has its features within a few logits
        edges.append(np.concatenate([-side(deviation, a)[::-1], side(deviation, b)]))
    return edges


def under_density(
    locate: Callable[[Array], tuple[Array, Array]],
    edges: Sequence[Array],
    function: OfPoints,
    tolerance: float,
) -> tuple[cubature.Rule, Array, Array]:
    """A rule, E function(θ) and its error, where ``locate`` maps nodes to log θ and their own log density."""
    infinite_at: list[Array] = []  # for each value, the highest log density at which it was infinite

    def integrand(nodes: Array) -> tuple[Array, Array]:
        logs, log_density = locate(nodes)
        values, _ = sticks.evaluate(function, logs)
        infinite = np.isinf(values)
        if infinite.any():
            infinite_at.append(np.where(infinite, log_density[:, None], -np.inf).max(axis=0))
        return log_density, np.where(infinite, 0, values)

    rule = cubature.adapt(integrand, edges, tolerance)
    mean = rule.mass @ rule.values
    error = rule.error * (1 + rule.mass @ abs(rule.values))
    logs, _ = locate(rule.nodes)
    if (extreme := sticks.beyond_doubles(logs)).any():
        error += rule.mass[extreme] @ sticks.evaluate(function, logs[extreme])[1]
    for log_density in infinite_at:
        # A power of 1/θ overflows near the boundary, which is harmless where the density has vanished.
        mean[log_density > rule.log_total - _TAIL] = np.inf
    return rule, mean, np.where(np.isinf(mean), 0, error)


def _divergence(alpha: Array, function: OfPoints) -> Array:
    """±inf for each value whose average diverges, and 0 for the rest.

    It does if it grows like θ_k^(−α_k) or faster as some θ_k falls to 0. It also does if it is infinite on a
    region, however far that is from the mean.
    """
    classes = len(alpha)
    points = np.tile(alpha / alpha.sum(), (len(_PROBES), classes, 1)) * (1 - np.eye(classes))
    points = points / points.sum(axis=-1, keepdims=True) + _PROBES[:, None, None] * np.eye(classes)
    near, nearer, nearest = np.split(function(points.reshape(-1, classes)), len(_PROBES))
    with np.errstate(all="ignore"):  # a bounded function gives 0/0, and an overflow gives no verdict
        power = np.log((nearest - nearer) / (nearer - near)) / np.log(_PROBES[0] / _PROBES[1])
        grows = (abs(nearest) > 2 * abs(nearer)) & np.isfinite(power) & (power > _LEAST_POWER)
        diverges = grows & (power > alpha[:, None] * (1 - 1e-9))
    up, down = ((diverges & (sign * nearest > 0)).any(axis=0) for sign in (1, -1))
    anywhere = np.random.default_rng(0).dirichlet(np.ones(classes), _REGION_PROBES)
    up |= np.isinf(function(anywhere)).any(axis=0)
    return np.select([up, down], [np.inf, -np.inf], 0.0)


def _by_sobol(alpha: Array, function: OfPoints) -> tuple[Array, Array]:
    """Quasi-Monte Carlo with fixed points, less what terms of known mean explain of each label's value."""
    from scipy.stats import qmc  # takes longer to import than the whole package

    classes = len(alpha)
    size = max(2 ** int(np.log2(_COORDINATES / _REPLICATES / classes)), _LEAST_POINTS)
    uniform = np.concatenate([qmc.Sobol(classes, seed=j).random(size) for j in range(_REPLICATES)])
    logs = log_softmax(_log_gamma_quantile(alpha, uniform + 2.0**-31), axis=-1)  # half a cell, to avoid 0
    values, doubt = sticks.evaluate(function, logs)
    infinite = np.isinf(values).any(axis=0)
    values = np.where(infinite, 0, values)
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
    error += TOLERANCE * abs(values).mean(axis=0)
    return np.where(infinite, np.inf, estimates.mean(axis=0)), np.where(infinite, 0, error)


def _log_gamma_quantile(alpha: Array, u: Array) -> Array:
    quantile = gammaincinv(alpha, u)
    underflowed = (np.log(u) + gammaln(alpha + 1)) / alpha  # the CDF starts as x^α / Γ(α + 1)
    return np.asarray(np.where(quantile > 1e-100, np.log(np.maximum(quantile, 1e-100)), underflowed))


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
