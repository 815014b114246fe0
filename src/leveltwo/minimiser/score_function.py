"""The free energy of Dirichlets for any loss, with its derivatives by the score function.

With the score s = ∇ log q, the gradient of E[energy] is E[energy·s]. That needs no derivative of the energy,
which may jump. Nodes that moved with α would cross a jump, and make the average rough. So they stay where
they are while α stays near, and only their weights change, as in importance sampling.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from leveltwo.distributions import Dirichlet
from leveltwo.integration import averages, sticks
from leveltwo.integration.sticks import OfPoints
from leveltwo.minimiser import penalty
from leveltwo.minimiser.coordinates import chain_rule, mean_and_total, to_alpha
from leveltwo.minimiser.levenberg_marquardt import Expansion, by_nudging
from leveltwo.simplex import Array

_TAIL = 45.0  # a lattice reaches to where the density has fallen by exp(−_TAIL)
_GOLDEN = (np.sqrt(5) - 1) / 2
_SHIFT = np.array([[0.37], [0.21]])  # of a lattice, so that no node lies on a line of symmetry
_NEGLIGIBLE = 1e-18  # a node that adds less than this to an average is dropped
_NEAR = (
    0.1  # in each coordinate's unit, which is about a standard deviation; further off, nodes are placed anew
)


class Nodes(NamedTuple):
    """For each of n Dirichlets, m nodes and the error of the average on them."""

    logs: Array  # log(θ / mean), of shape (n, K, m)
    mass: Array  # (n, m), up to a factor
    energy: Array  # (n, m)
    error: Array  # (n,)


def on_lattice(energy: OfPoints, size: int, alpha: Array) -> Nodes:
    """``size`` nodes, which must be a Fibonacci number, with no estimate of the error.

    A smooth energy converges geometrically on a Fibonacci lattice. So it would on a square grid, but there a
    jump along an axis meets a whole row of nodes at once.
    """
    multiples = np.arange(size) * np.array([[1], [round(size * _GOLDEN)]])
    shares = ((multiples % size + _SHIFT) / size)[: alpha.shape[1] - 1]
    # The sticks stay outermost in memory, so that NumPy's inner loops run over the nodes.
    a, b = sticks.betas(alpha)
    offsets, spacing = sticks.sinh_nodes(a.T[..., None], b.T[..., None], shares[:, None], _TAIL)
    logs, log_density = sticks.around_mean(alpha[:, None], np.moveaxis(offsets, 0, -1))
    used = log_density > -_TAIL
    logs = logs.mT * used[:, None]  # the others move to the mean, where the energy is cheap to evaluate
    points = logs + np.log(alpha / alpha.sum(axis=1, keepdims=True))[..., None]
    values, _ = sticks.evaluate(energy, np.hstack(points).T)
    mass = np.exp(log_density * used) * spacing.prod(axis=0) * used
    return Nodes(logs, mass, values.reshape(mass.shape), np.zeros(len(alpha)))


def adapted(energy: OfPoints, tolerance: float, alpha: Array) -> Nodes:
    """Nodes that crowd around the energy's kinks and jumps."""
    tables, errors = [], []
    for one in alpha:
        rule, [mean], [error] = averages.dirichlet_rule(one, energy, tolerance)
        used = np.flatnonzero(rule.mass * (1 + abs(rule.values[:, 0])) > _NEGLIGIBLE)
        logs, _ = sticks.around_mean(one, rule.nodes.T.take(used, axis=1).T)
        tables.append(np.vstack([logs.T, rule.mass[used], rule.values[used, 0]]))
        errors.append(error if np.isfinite(mean) else np.inf)
    size = max(table.shape[1] for table in tables)
    padded = np.stack([np.pad(table, ((0, 0), (0, size - table.shape[1]))) for table in tables])
    return Nodes(padded[:, :-2], padded[:, -2], padded[:, -1], np.array(errors))


class FreeEnergy:
    """``scale``·E[energy] + KL(Dir α ‖ prior), on the nodes that ``place`` gives for α of shape (n, K)."""

    def __init__(self, place: Callable[[Array], Nodes], scale: float, prior: Dirichlet) -> None:
        self._place, self._scale, self._prior = place, scale, prior
        self._placed_at: Array = np.empty(0)

    def __call__(self, x: Array) -> Expansion:
        """For coordinates x of shape (..., K)."""
        rows = x.reshape(-1, x.shape[-1])
        mean, total = mean_and_total(rows)
        alpha = mean * total
        unit = 1 / np.sqrt(1 + alpha * (1 - mean))  # the Fisher information is about its inverse square
        unit[:, -1] = 1
        if self._placed_at.shape != rows.shape or not (abs(rows - self._placed_at) < _NEAR * unit).all():
            self._placed_at, self._nodes = rows.copy(), self._place(alpha)
        logs, mass, energy, error = self._nodes
        mass = mass * np.exp((alpha - to_alpha(self._placed_at))[:, None] @ logs)[:, 0]
        mass /= mass.sum(axis=1, keepdims=True)

        average = np.vecdot(mass, energy)
        load = self._scale * mass * (energy - average[:, None])
        scores = (logs - logs @ mass[..., None]) * alpha[..., None]
        scores[:, -1] = scores.sum(axis=1)
        slope = np.vecdot(scores, load[:, None])
        gradient, hessian = by_nudging(lambda near: penalty.gradient(near, self._prior), rows)
        hessian += (scores * load[:, None]) @ scores.mT + chain_rule(slope)
        value = self._scale * average + penalty.kl(alpha, self._prior)
        parts = value, gradient + slope, hessian, unit, self._scale * error
        return Expansion._make(part.reshape(x.shape[:-1] + part.shape[1:]) for part in parts)
