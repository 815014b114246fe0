"""The best mixture of two Dirichlets for the Brier loss.

The objective has several local minima, so a handful of starts run together, and so can several data sets.
They share each NumPy call, whose overhead is most of the cost; that is why the damped Newton loop is not
SciPy's.
"""

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from leveltwo.distributions import Dirichlet, Gibbs, Mixture
from leveltwo.minimiser import coordinates, single
from leveltwo.minimiser.overlap import Overlap
from leveltwo.simplex import Array

# Nodes for each stick of `Overlap`. Three classes have two sticks, so their cost is the square of this.
SEARCH_NODES, _SEARCH_NODES_FOR_TWO = 18, 48  # enough to rank the starts
_POLISH_NODES = (40, 80, 160)  # tried in turn on the best start, until twice as many agree
_AGREEMENT = 1e-6  # in nats, between a rule and the one that is twice as fine
_START_NODES = {2: 48, 3: 24}  # by the number of classes: along each axis of the Gibbs distribution's rule

_STALLED = 500  # a row that can go no further has settled if it promises less than this many tolerances

# The damping is added to each curvature, in units where those are near 1. More of it gives a shorter step.
_ROUGH_DAMPING = 0.02  # at first, for the starts, which are far from a minimum
_LIGHT_DAMPING = 1e-5  # at first, for a row that is polished; and the most with which a gain is judged
_RELAX, _TIGHTEN = 5, 8  # the damping is divided by one after a gain, and multiplied by the other otherwise
_LEAST_AFTER_FAILURE = 1e-4  # or a damping that has decayed to nothing would take many rounds to matter
_MOST_DAMPING = 1e3  # a row that fails even with such short steps can go no further

_NUDGE = 1e-7  # of a coordinate, for the Hessian: near the square root of the gradient's rounding

# Fits that are kept in memory, at under 1 kB each. An experiment asks for the same one again and again:
# counts recur in another order, and a variant may change only what is measured afterwards.
_MOST_REMEMBERED = 4096


class _Effort(NamedTuple):
    """A descent ends when no step promises to gain the tolerance, in nats, or when it runs out of rounds."""

    tolerance: float
    rounds: int
    first_damping: float


_SEARCH = _Effort(tolerance=1e-6, rounds=30, first_damping=_ROUGH_DAMPING)
_POLISH = _Effort(tolerance=2e-9, rounds=200, first_damping=_LIGHT_DAMPING)


class _Found(NamedTuple):
    parameters: Array
    free_energy: float
    converged: bool


_Problem: TypeAlias = tuple[tuple[float, ...], float]  # the frequencies in rising order, and the temperature
_remembered: dict[_Problem, _Found] = {}


def fit_mixture(f: Array, temperature: float) -> tuple[Mixture, float, bool]:
    """The best mixture found, its free energy on a rule finer than the search's, and whether it converged."""
    (found,) = fit_together([(f, temperature)])
    alphas = coordinates.to_alpha(found.parameters[:-1].reshape(2, -1))
    logit = found.parameters[-1]
    weights = 1 / (1 + np.exp([-logit, logit]))
    ranks = np.argsort(np.argsort(f, kind="stable"))
    return Mixture(weights, [Dirichlet(alpha[ranks]) for alpha in alphas]), found.free_energy, found.converged


def fit_together(cases: list[tuple[Array, float]]) -> list[_Found]:
    """A fit for each f and temperature, all with the same number of classes. No fit affects another."""
    problems = [(tuple(sorted(f)), temperature) for f, temperature in cases]
    found = {problem: known for problem in problems if (known := _remembered.get(problem))}
    if new := [problem for problem in dict.fromkeys(problems) if problem not in found]:
        frequencies, temperatures = zip(*new, strict=True)
        with np.errstate(all="ignore"):  # a wild trial step gives NaN, and is turned down
            found |= zip(new, _search(np.array(frequencies), np.array(temperatures)), strict=True)
    if len(_remembered) > _MOST_REMEMBERED:
        _remembered.clear()
    _remembered.update(found)
    return [found[problem] for problem in problems]


def _search(f: Array, temperature: Array) -> list[_Found]:
    """Polish the best start of each problem, on ever finer rules. Each has a row of f and a temperature."""
    search = SEARCH_NODES if f.shape[-1] == 3 else _SEARCH_NODES_FOR_TWO
    best = _best_starts(f, temperature, search)
    check, converged = np.zeros(len(f)), np.zeros(len(f), dtype=bool)
    for nodes in _POLISH_NODES:
        size, rest = max(nodes, search), ~converged
        best[rest], value, settled = _descend(best[rest], f[rest], temperature[rest], size, _POLISH)
        check[rest] = free_energy(best[rest], f[rest], temperature[rest], 2 * size)
        converged[rest] = settled & (abs(check[rest] - value) < _AGREEMENT)
        if converged.all():
            break
    return [_Found(*row) for row in zip(best, check.tolist(), converged.tolist(), strict=True)]


def _best_starts(f: Array, temperature: Array, size: int) -> Array:
    """For each problem, where the best of its starts has got to after a rough descent."""
    starts = np.array([_starts(*problem) for problem in zip(f, temperature, strict=True)])
    problems, count, _ = starts.shape
    f, temperature = np.repeat(f, count, axis=0), np.repeat(temperature, count)
    found, _, _ = _descend(np.concatenate(starts), f, temperature, size, _SEARCH)
    values = free_energy(found, f, temperature, 2 * size).reshape(problems, count)
    return np.asarray(found.reshape(starts.shape)[np.arange(problems), np.nanargmin(values, axis=1)])


def free_energy(parameters: Array, f: Array, temperature: Array, size: int) -> Array:
    """E‖θ − f‖² / T − h for each row of the three arrays, by h = Σ w_j·h_j + H(w) − H(component | θ)."""
    overlap = Overlap(parameters, size)
    x = parameters[:, :-1].reshape(len(parameters), 2, -1)
    parts = single.free_energy(x, f[:, None], temperature[:, None])
    return np.asarray(np.vecdot(overlap.weights, parts + np.log(overlap.weights)) + overlap.value)


def with_derivatives(
    parameters: Array, f: Array, temperature: Array, size: int
) -> tuple[Array, Array, Array]:
    """`free_energy`, its gradient and its Hessian."""
    x = parameters[:, :-1].reshape(len(parameters), 2, -1)

    def gradient(near: Array) -> Array:  # with the axes (row, component, nudge, coordinate)
        return single.gradient(near, f[:, None, None], temperature[:, None, None, None])

    parts = single.free_energy(x, f[:, None], temperature[:, None])
    return combine(Overlap(parameters, size), parts, *by_nudging(gradient, x))


def by_nudging(gradient: Callable[[Array], Array], x: Array) -> tuple[Array, Array]:
    """``gradient`` at x, and the Hessian by its differences."""
    classes = x.shape[-1]
    nudges = _NUDGE * np.vstack([np.zeros(classes), np.eye(classes)])  # x itself, then along each axis
    slopes = gradient(x[..., None, :] + nudges)
    curvature = (slopes[..., 1:, :] - slopes[..., :1, :]) / _NUDGE
    return slopes[..., 0, :], (curvature + curvature.mT) / 2


def combine(overlap: Overlap, values: Array, slopes: Array, curvature: Array) -> tuple[Array, Array, Array]:
    """A mixture's free energy, gradient and Hessian, from those of its two components, for any loss."""
    gradient, hessian = overlap.derivatives()
    classes, w = slopes.shape[-1], overlap.weights
    parts = values + np.log(w)
    weight_slope = w[:, 0] * w[:, 1]  # of w_1 by its logit; that of w_2 has the other sign
    difference = parts[:, 0] - parts[:, 1]
    for j, sign in enumerate((1, -1)):
        block = slice(j * classes, (j + 1) * classes)
        gradient[:, block] += w[:, j, None] * slopes[:, j]
        hessian[:, block, block] += w[:, j, None, None] * curvature[:, j]
        hessian[:, block, -1] += sign * weight_slope[:, None] * slopes[:, j]
        hessian[:, -1, block] = hessian[:, block, -1]
    gradient[:, -1] += weight_slope * difference
    hessian[:, -1, -1] += weight_slope * (1 + (w[:, 1] - w[:, 0]) * difference)
    return np.vecdot(w, parts) + overlap.value, gradient, hessian


def _descend(
    start: Array, f: Array, temperature: Array, size: int, effort: _Effort
) -> tuple[Array, Array, NDArray[np.bool_]]:
    """Levenberg–Marquardt steps from each row.

    Returns the rows where they ended, their free energies, and whether each settled.
    """
    x = start.copy()
    value, gradient, hessian = with_derivatives(x, f, temperature, size)
    damping = np.full(len(x), effort.first_damping)
    settled = np.zeros(len(x), dtype=bool)
    live = np.arange(len(x))  # the rows that are still moving
    for _ in range(effort.rounds):
        unit = _units(x[live], temperature[live])
        curvature, axes = np.linalg.eigh(hessian[live] * unit[:, None] * unit[..., None])
        slope = np.vecdot(axes.mT, (gradient[live] * unit)[:, None])
        # Taking |curvature| turns a saddle, such as two equal components, into a way down.
        move = -slope / (abs(curvature) + damping[live, None])
        # What a nearly undamped step would gain, so that heavy damping is not taken for convergence.
        light = np.minimum(damping[live, None], _LIGHT_DAMPING)
        promise = (slope**2 / (abs(curvature) + light)).sum(axis=-1) / 2
        step = np.vecdot(axes, move[:, None]) * unit
        step /= np.maximum(abs(step).max(axis=-1, keepdims=True), 1)  # no coordinate moves by more than 1
        going = (promise > effort.tolerance) & (damping[live] < _MOST_DAMPING)
        settled[live] = ~going & (promise < _STALLED * effort.tolerance)
        if not going.any():
            break
        live, step = live[going], step[going]
        new_value, new_gradient, new_hessian = with_derivatives(
            x[live] + step, f[live], temperature[live], size
        )
        better = (new_value < value[live]) & np.isfinite(new_hessian).all(axis=(1, 2))
        tightened = np.maximum(damping[live] * _TIGHTEN, _LEAST_AFTER_FAILURE)
        damping[live] = np.where(better, damping[live] / _RELAX, tightened)
        won = live[better]
        x[won] += step[better]
        value[won] = new_value[better]
        gradient[won] = new_gradient[better]
        hessian[won] = new_hessian[better]
    return x, value, settled


def _units(parameters: Array, temperature: Array) -> Array:
    """For each parameter, a length over which the curvature is near 1.

    Moving z_k moves the mean by about m_k, so ‖mean − f‖²/T adds 2·m_k²/T to its curvature. It adds
    nothing for s or for the logit of the weight.
    """
    rows = len(parameters)
    mean, _total = coordinates.mean_and_total(parameters[:, :-1].reshape(rows, 2, -1))
    unit = 1 / np.sqrt(1 + 2 * mean**2 / temperature[:, None, None])
    unit[..., -1] = 1
    return np.column_stack([unit.reshape(rows, -1), np.ones(rows)])


def _starts(f: Array, temperature: float) -> Array:
    """Mixtures that are cut from the Gibbs distribution."""
    offsets, mass, _ = Gibbs(f, temperature=temperature).quadrature(_START_NODES[len(f)])
    return coordinates.split_in_two(f, offsets, mass)
