"""The best mixture of two Dirichlets for the Brier loss.

The objective has several local minima, so a handful of starts run together. They share each NumPy call,
whose overhead is most of the cost; that is why the damped Newton loop is not SciPy's.
"""

from collections.abc import Callable

import numpy as np

from leveltwo.distributions import Dirichlet, Gibbs, Mixture
from leveltwo.minimiser import coordinates, single
from leveltwo.minimiser.overlap import Overlap
from leveltwo.simplex import Array

SEARCH_NODES = 18
_NUDGE = 1e-7  # of a coordinate, for the Hessian


def fit_mixture(f: Array, temperature: float) -> tuple[Mixture, float, bool]:
    """The best mixture found, its free energy on a rule finer than the search's, and whether it converged."""
    order = np.argsort(f, kind="stable")
    f = f[order]
    search = SEARCH_NODES if len(f) == 3 else 48
    with np.errstate(all="ignore"):  # a wild trial step gives NaN, and is turned down
        found, _, _ = _descend(_starts(f, temperature), f, temperature, search, 1e-6, 30)
        best = found[[np.nanargmin(free_energy(found, f, temperature, 2 * search))]]
        for size in (40, 80, 160):
            best, value, settled = _descend(best, f, temperature, max(size, search), 2e-9, 200)
            check = free_energy(best, f, temperature, 2 * max(size, search))
            if converged := bool(settled and abs(check - value)[0] < 1e-6):
                break
    mean, total = coordinates.mean_and_total(best[0, :-1].reshape(2, -1))
    weights = 1 / (1 + np.exp([-best[0, -1], best[0, -1]]))
    parts = [Dirichlet(alpha[np.argsort(order)]) for alpha in mean * total]
    return Mixture(weights, parts), float(check[0]), converged


def free_energy(parameters: Array, f: Array, temperature: float, size: int) -> Array:
    """E‖θ − f‖² / T − h for each row, by h = Σ w_j·h_j + H(w) − H(component | θ)."""
    overlap = Overlap(parameters, size)
    parts = single.free_energy(parameters[:, :-1].reshape(len(parameters), 2, -1), f, temperature)
    return np.asarray(np.vecdot(overlap.weights, parts + np.log(overlap.weights)) + overlap.value)


def with_derivatives(
    parameters: Array, f: Array, temperature: float, size: int
) -> tuple[Array, Array, Array]:
    """`free_energy`, its gradient and its Hessian."""
    x = parameters[:, :-1].reshape(len(parameters), 2, -1)
    slopes, curvature = by_nudging(lambda near: single.gradient(near, f, temperature), x)
    return combine(Overlap(parameters, size), single.free_energy(x, f, temperature), slopes, curvature)


def by_nudging(gradient: Callable[[Array], Array], x: Array) -> tuple[Array, Array]:
    """``gradient`` at x, and the Hessian by its differences."""
    classes = x.shape[-1]
    slopes = gradient(x[..., None, :] + _NUDGE * np.eye(classes + 1, classes, -1))
    curvature = (slopes[..., 1:, :] - slopes[..., :1, :]) / _NUDGE
    return slopes[..., 0, :], (curvature + curvature.mT) / 2


def combine(overlap: Overlap, values: Array, slopes: Array, curvature: Array) -> tuple[Array, Array, Array]:
    """A mixture's free energy, gradient and Hessian, from those of its two components, for any loss."""
    gradient, hessian = overlap.derivatives()
    classes, w = slopes.shape[-1], overlap.weights
    parts = values + np.log(w)
    both, difference = w[:, 0] * w[:, 1], parts[:, 0] - parts[:, 1]
    for j, sign in enumerate((1, -1)):
        block = slice(j * classes, (j + 1) * classes)
        gradient[:, block] += w[:, j, None] * slopes[:, j]
        hessian[:, block, block] += w[:, j, None, None] * curvature[:, j]
        hessian[:, block, -1] += sign * both[:, None] * slopes[:, j]
        hessian[:, -1, block] = hessian[:, block, -1]
    gradient[:, -1] += both * difference
    hessian[:, -1, -1] += both * (1 + (w[:, 1] - w[:, 0]) * difference)
    return np.vecdot(w, parts) + overlap.value, gradient, hessian


def _descend(
    start: Array, f: Array, temperature: float, size: int, tolerance: float, rounds: int
) -> tuple[Array, Array, bool]:
    """Levenberg–Marquardt steps from each row, until none promises to gain ``tolerance``."""
    x = start.copy()
    value, gradient, hessian = with_derivatives(x, f, temperature, size)
    damping, live = np.full(len(x), 0.02 if len(x) > 1 else 1e-5), np.arange(len(x))
    for _ in range(rounds):
        mean, _total = coordinates.mean_and_total(x[live, :-1].reshape(len(live), 2, -1))
        unit = 1 / np.sqrt(1 + 2 * mean**2 / temperature)
        unit[..., -1] = 1
        unit = np.column_stack([unit.reshape(len(live), -1), np.ones(len(live))])
        curvature, axes = np.linalg.eigh(hessian[live] * unit[:, None] * unit[..., None])
        slope = np.vecdot(axes.mT, (gradient[live] * unit)[:, None])
        # Taking |curvature| turns a saddle, such as two equal components, into a way down.
        move = -slope / (abs(curvature) + damping[live, None])
        promise = (slope**2 / (abs(curvature) + np.minimum(damping[live, None], 1e-5))).sum(axis=-1) / 2
        step = np.vecdot(axes, move[:, None]) * unit
        step /= np.maximum(abs(step).max(axis=-1, keepdims=True), 1)
        going = (promise > tolerance) & (damping[live] < 1e3)
        if not going.any():
            return x, value, bool((promise < 500 * tolerance).all())
        live, step = live[going], step[going]
        new = with_derivatives(x[live] + step, f, temperature, size)
        better = (new[0] < value[live]) & np.isfinite(new[2]).all(axis=(1, 2))
        damping[live] = np.where(better, damping[live] / 5, np.maximum(damping[live] * 8, 1e-4))
        won = live[better]
        x[won] += step[better]
        value[won], gradient[won], hessian[won] = (part[better] for part in new)
    return x, value, False


def _starts(f: Array, temperature: float) -> Array:
    """Mixtures that are cut from the Gibbs distribution."""
    offsets, mass, _ = Gibbs(f, temperature=temperature)._nodes(24 if len(f) == 3 else 48)
    return coordinates.split_in_two(f, offsets, mass)
