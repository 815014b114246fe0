"""The average of any energy under Dirichlets near an anchor, as a smooth function of their parameters.

The energy may jump, so a rule whose nodes moved with α would not be smooth in α. Here the nodes stay where
the anchor put them, and only their weights change. Derivatives then need none of the energy's.

Arrays have the axes (start, component, class, node), or some of them.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

import numpy as np

from leveltwo.distributions import averages, sticks
from leveltwo.distributions.cubature import Indices
from leveltwo.simplex import Array

Energy: TypeAlias = Callable[[Array], Array]  # from points (n, K) to (n,)

_TAIL = 45.0  # a lattice reaches to where the density has fallen by exp(−_TAIL)
_WIDEST = 1.2  # in logits; a loss has its features within a few
_GOLDEN = (np.sqrt(5) - 1) / 2
_SHIFT = np.array([0.37, 0.21])  # of a lattice, so that no node lies on a line of symmetry
_NEGLIGIBLE = 1e-18  # a node that adds less than this to an average is dropped


class Average(NamedTuple):
    """An average with its derivatives by x, the Fisher information, and the symmetric KL from the anchor."""

    value: Array
    gradient: Array
    hessian: Array
    fisher: Array
    drift: Array


@dataclass(frozen=True, eq=False)
class Nodes:
    """Rules for the Dirichlets ``anchor``: log(θ / mean), mass and energy by node, and each rule's error."""

    anchor: Array
    logs: Array
    mass: Array
    energy: Array
    error: Array

    @property
    def value(self) -> Array:
        """The average under each anchor."""
        return np.asarray(np.vecdot(self.mass, self.energy))

    def average(self, alpha: Array, rows: Indices) -> Average:
        """Under the Dirichlets ``alpha``, which are near the anchors of the starts ``rows``."""
        chosen = slice(None) if len(rows) == len(self.anchor) else rows  # a slice copies nothing
        logs, mass, energy = self.logs[chosen], self.mass[chosen], self.energy[chosen]
        tilt = ((alpha - self.anchor[chosen])[..., None, :] @ logs)[..., 0, :]
        weights = mass * np.exp(tilt - tilt.max(axis=-1, keepdims=True))
        weights /= weights.sum(axis=-1, keepdims=True)
        value = np.vecdot(weights, energy)
        load = weights * (energy - value[..., None])

        scores = (logs - logs @ weights[..., None]) * alpha[..., None]
        scores[..., -1, :] = scores.sum(axis=-2)
        gradient = (scores @ load[..., None])[..., 0]
        # α is exponential in x, which adds first derivatives to the Hessian.
        hessian = (scores * load[..., None, :]) @ scores.mT + gradient[..., None] * np.eye(alpha.shape[-1])
        hessian[..., :-1, -1] += gradient[..., :-1]
        hessian[..., -1, :-1] += gradient[..., :-1]
        fisher = (scores * weights[..., None, :]) @ scores.mT
        return Average(value, gradient, hessian, fisher, np.vecdot(weights - mass, tilt))


def on_lattice(anchor: Array, energy: Energy, size: int) -> Nodes:
    """Rules of ``size`` nodes, which must be a Fibonacci number, with no estimate of their error.

    They are Fibonacci lattices in the sinh of each stick's logit. A smooth energy converges geometrically on
    them. So it would on a square grid, but there a jump along an axis meets a whole row of nodes at once.
    """
    classes = anchor.shape[-1]
    multiples = np.arange(size)[:, None] * np.array([1, round(size * _GOLDEN)])
    unit = ((multiples % size + _SHIFT) / size)[:, : classes - 1]
    a, b = sticks.betas(anchor[..., None, :])
    deviation = np.sqrt(1 / a + 1 / b)
    width, reach = 2 * np.minimum(deviation, _WIDEST), np.sqrt(2 * _TAIL) * deviation
    low, high = -np.arcsinh((reach + _TAIL / a) / width), np.arcsinh((reach + _TAIL / b) / width)
    t = low + (high - low) * unit
    logs, log_density = sticks.around_mean(anchor[..., None, :], width * np.sinh(t))
    mass = np.exp(log_density) * np.cosh(t).prod(axis=-1)
    mass /= mass.sum(axis=-1, keepdims=True)

    used, values = log_density > -_TAIL, np.zeros(mass.shape)
    log_mean = np.log(anchor / anchor.sum(axis=-1, keepdims=True))
    at_nodes, _ = sticks.evaluate(
        lambda points: energy(points)[:, None], (logs + log_mean[..., None, :])[used]
    )
    values[used] = at_nodes[:, 0]
    by_class = np.ascontiguousarray(np.where(used[..., None], logs, 0).mT)
    return Nodes(anchor, by_class, mass * used, values, np.full(anchor.shape[:-1], np.inf))


def adapted(anchor: Array, energy: Energy, unit: float, tolerance: float) -> Nodes:
    """Rules that are cut around the energy's kinks and jumps, to an error of ``tolerance`` · ``unit``."""
    alphas, rules, errors = anchor.reshape(-1, anchor.shape[-1]), [], []
    for alpha in alphas:
        rule, mean, error = averages.dirichlet_rule(alpha, lambda x: energy(x)[:, None] / unit, tolerance)
        used = rule.mass * (1 + abs(rule.values[:, 0])) > _NEGLIGIBLE
        logs, _ = sticks.around_mean(alpha, rule.nodes[used])
        rules.append(np.vstack([logs.T, rule.mass[used], rule.values[used, 0] * unit]))
        errors.append(error[0] * unit if np.isfinite(mean[0]) else np.inf)
    size = max(rule.shape[1] for rule in rules)
    table = np.stack([np.pad(rule, ((0, 0), (0, size - rule.shape[1]))) for rule in rules])
    table = table.reshape(*anchor.shape[:-1], -1, size)
    logs, mass, values = table[..., :-2, :], table[..., -2, :], table[..., -1, :]
    return Nodes(anchor, logs, mass, values, np.reshape(errors, anchor.shape[:-1]))
