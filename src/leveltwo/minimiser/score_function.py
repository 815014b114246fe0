"""The free energy of Dirichlets for any loss, with its derivatives by the score function.

With the score s = ∇ log q, the gradient of E[energy] is E[energy·s]. That needs no derivative of the energy,
which may jump.
"""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from leveltwo.distributions import Dirichlet
from leveltwo.integration import averages, sticks
from leveltwo.integration.sticks import OfPoints
from leveltwo.minimiser import penalty
from leveltwo.minimiser.coordinates import chain_rule, mean_and_total
from leveltwo.minimiser.levenberg_marquardt import Quadratic, by_nudging
from leveltwo.simplex import Array

# From α to nodes as log(θ / mean), their mass and energy, and the error of the average.
Rule: TypeAlias = Callable[[Array], tuple[Array, Array, Array, float]]

_TAIL = 45.0  # a lattice reaches to where the density has fallen by exp(−_TAIL)
_GOLDEN = (np.sqrt(5) - 1) / 2
_SHIFT = np.array([0.37, 0.21])  # of a lattice, so that no node lies on a line of symmetry


def on_lattice(energy: OfPoints, size: int, alpha: Array) -> tuple[Array, Array, Array, float]:
    """A `Rule` of ``size`` nodes, which must be a Fibonacci number, with no estimate of its error.

    A smooth energy converges geometrically on a Fibonacci lattice. So it would on a square grid, but there a
    jump along an axis meets a whole row of nodes at once.
    """
    multiples = np.arange(size)[:, None] * [1, round(size * _GOLDEN)]
    shares = ((multiples % size + _SHIFT) / size)[:, : len(alpha) - 1]
    offsets, spacing = sticks.sinh_nodes(*sticks.betas(alpha), shares, _TAIL)
    logs, log_density = sticks.around_mean(alpha, offsets)
    used = log_density > -_TAIL
    mass = (np.exp(log_density) * spacing.prod(axis=-1))[used]
    values, _ = sticks.evaluate(energy, logs[used] + np.log(alpha / alpha.sum()))
    return logs[used], mass / mass.sum(), values, 0


def adapted(energy: OfPoints, tolerance: float, alpha: Array) -> tuple[Array, Array, Array, float]:
    """A `Rule` that is cut around the energy's kinks and jumps."""
    rule, [mean], [error] = averages.dirichlet_rule(alpha, energy, tolerance)
    logs, _ = sticks.around_mean(alpha, rule.nodes)
    return logs, rule.mass, rule.values, error if np.isfinite(mean) else np.inf


def free_energy(rule: Rule, scale: float, prior: Dirichlet, x: Array) -> Quadratic:
    """``scale``·E[energy] + KL(Dir α ‖ prior), for coordinates x of shape (..., K)."""
    mean, total = mean_and_total(x)
    alpha = mean * total
    value, error = penalty.kl(alpha, prior), np.zeros(x.shape[:-1])
    gradient, hessian = by_nudging(lambda near: penalty.gradient(near, prior), x)
    for index in np.ndindex(value.shape):
        logs, mass, energy, error[index] = rule(alpha[index])
        energy = scale * energy[:, 0]
        load = mass * (energy - mass @ energy)
        scores = (logs - mass @ logs) * alpha[index]
        scores[:, -1] = scores.sum(axis=-1)
        value[index] += mass @ energy
        gradient[index] += load @ scores
        hessian[index] += (scores.T * load) @ scores + chain_rule(load @ scores)
    unit = 1 / np.sqrt(1 + alpha * (1 - mean))  # the Fisher information is about its inverse square
    unit[..., -1] = 1
    return Quadratic(value, gradient, hessian, unit, scale * error)
