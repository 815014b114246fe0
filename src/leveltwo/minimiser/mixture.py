"""The best mixture of two Dirichlets, for any loss whose free energy is known under one Dirichlet.

The free energy is E[D] / T − h, or has a KL in place of −h. A mixture's follows from its components', since
h = Σ w_j·h_j + H(w) − H(component | θ). It has several local minima, so a handful of starts run together.
"""

from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from leveltwo.distributions import Dirichlet, Mixture
from leveltwo.integration.cubature import Indices
from leveltwo.minimiser.conditional_entropy import Overlap
from leveltwo.minimiser.coordinates import components, to_alpha
from leveltwo.minimiser.levenberg_marquardt import POLISH, SEARCH, Effort, Expansion, Model, descend
from leveltwo.simplex import Array

# Nodes for each stick of `Overlap`. Three classes have two sticks, so their cost is the square of this.
SEARCH_NODES = {2: 48, 3: 18}  # by the number of classes; enough to rank the starts
_POLISH_NODES = (40, 80, 160)  # tried in turn on the best start, until twice as many agree
_AGREEMENT = 1e-6  # in nats, between a rule and the one that is twice as fine


class Minimum(NamedTuple):
    """One row of parameters, its free energy, the error of the loss's average, and whether it settled."""

    parameters: Array
    free_energy: float
    error: float
    settled: bool

    def distribution(self, order: Indices) -> Dirichlet | Mixture:
        """With the classes in this order."""
        [row] = self.parameters
        if len(row) == len(order):
            return Dirichlet(to_alpha(row)[order])
        alphas = to_alpha(components(row))[:, order]
        return Mixture(expit([row[-1], -row[-1]]), map(Dirichlet, alphas))


def free_energy(values: Array, overlap: Overlap) -> Array:
    """Of each mixture, from those of its two components."""
    return np.asarray(np.vecdot(overlap.weights, values + np.log(overlap.weights)) + overlap.value)


def of_mixtures(dirichlet: Model, size: int, parameters: Array, *data: Array) -> Expansion:
    """`free_energy` with its derivatives, on ``size`` nodes for each stick."""
    values, slopes, curvature, unit, error = dirichlet(components(parameters), *data)
    overlap = Overlap(parameters, size)
    gradient, hessian = overlap.derivatives()
    classes, w = slopes.shape[-1], overlap.weights
    weight_slope = w[:, 0] * w[:, 1]  # of w_1 by its logit; that of w_2 has the other sign
    difference = values[:, 0] - values[:, 1] + parameters[:, -1]
    for j, sign in enumerate((1, -1)):
        block = slice(j * classes, (j + 1) * classes)
        gradient[:, block] += w[:, j, None] * slopes[:, j]
        hessian[:, block, block] += w[:, j, None, None] * curvature[:, j]
        hessian[:, block, -1] += sign * weight_slope[:, None] * slopes[:, j]
        hessian[:, -1, block] = hessian[:, block, -1]
    gradient[:, -1] += weight_slope * difference
    hessian[:, -1, -1] += weight_slope * (1 + (w[:, 1] - w[:, 0]) * difference)
    unit = np.column_stack([unit.reshape(len(w), -1), np.ones(len(w))])
    return Expansion(free_energy(values, overlap), gradient, hessian, unit, np.vecdot(w, error))


def best_starts(dirichlet: Model, starts: Array, scale: float = 1, *data: Array) -> Array:
    """Where each problem's best start is after a rough descent. The axes are (problem, start, parameter)."""
    problems, tries, width = starts.shape
    size, rows = SEARCH_NODES[width // 2], [np.repeat(part, tries, axis=0) for part in data]
    ends, *_ = descend(partial(of_mixtures, dirichlet, size), starts.reshape(-1, width), SEARCH, scale, *rows)
    values = free_energy(dirichlet(components(ends), *rows).value, Overlap(ends, 2 * size))
    best = tries * np.arange(problems) + np.nanargmin(values.reshape(problems, tries), axis=1)
    return np.asarray(ends[best])


def polished(dirichlet: Model, x: Array, effort: Effort = POLISH, scale: float = 1) -> Minimum:
    """Descend from one row on ever finer rules. The free energy is from a rule finer than the last."""
    for size in _POLISH_NODES:
        x, local, [settled] = descend(partial(of_mixtures, dirichlet, size), x, effort, scale)
        [correction] = Overlap(x, 2 * size).value - Overlap(x, size).value
        if agrees := abs(correction) < _AGREEMENT * scale:
            break
    return Minimum(x, float(local.value[0] + correction), local.error[0], bool(settled and agrees))
