"""The theorems' setting in numbers: level-2 distributions on a lattice, with Shannon entropy."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import linprog
from scipy.special import softmax

from leveltwo import simplex
from leveltwo.losses import Loss, as_loss, brier
from leveltwo.simplex import Array


def mean_loss(nodes: Array, counts: ArrayLike, loss: Loss) -> Array:
    seen = simplex.as_counts(counts)
    simplex.matching(nodes, seen, ("nodes", "counts"))
    if not seen.any():
        raise ValueError("counts are all zero; give at least one observation.")
    return np.asarray(as_loss(loss)(nodes)[:, seen > 0] @ (seen[seen > 0] / seen.sum()))


def lattice_minimiser(nodes: Array, counts: ArrayLike, loss: Loss, *, lam: float) -> Array:
    """The weights on ``nodes`` that minimise the averaged loss minus λ times Shannon entropy.

    At λ = 0 they come from a linear programme, which is told nothing about Dirac measures. Any level-1
    loss will do that maps shape (..., K) to (..., K).

    Examples
    --------
    >>> lattice_minimiser(simplex.lattice(2, 4), [3, 1], brier, lam=0)
    array([0., 0., 0., 1., 0.])
    """
    cost = mean_loss(nodes, counts, loss)
    if simplex.as_real(lam, "lam", zero=True) > 0:
        return np.asarray(softmax(-(cost - cost.min()) / lam))
    finite, weights = np.isfinite(cost), np.zeros(len(nodes))
    solution = linprog(cost[finite], A_eq=np.ones((1, finite.sum())), b_eq=[1], method="highs-ipm")
    weights[finite] = solution.x + 0.0
    return weights


def thresholds(nodes: Array, theta_star: ArrayLike, loss: Loss, *, radius: float) -> dict[str, float]:
    """Theorem 2's bounds on λ, for Q̃ uniform on the nodes within an ℓ1 distance ``radius`` of θ*.

    Returns the number of nodes, ENT(Q̃) in nats, the Lipschitz constant, the printed threshold,
    Appendix F's, and the λ at which Q̃ really ties with the Dirac measure. With fewer than two nodes,
    the last three are infinite.
    """
    truth = simplex.as_probabilities(theta_star, "theta_star")
    distance = abs(nodes - truth).sum(axis=-1)
    near = distance <= simplex.as_real(radius, "radius") + 1e-12
    count, nearest_edge = int(near.sum()), min(nodes[near].min(initial=1), truth.min())
    lipschitz = 2.0 if loss is brier else 1 / nearest_edge if nearest_edge else np.inf
    bounds = [np.inf] * 3
    if count > 1:
        excess = mean_loss(nodes[near], truth, loss).mean() - mean_loss(truth[None], truth, loss)[0]
        bounds = [
            e / np.log(count)
            for e in (lipschitz * distance[near].max(), lipschitz * distance[near].mean(), excess)
        ]
    names = ("nodes", "entropy", "Lipschitz", "Theorem 2", "Appendix F", "break-even")
    return dict(zip(names, (count, np.log(max(count, 1)), lipschitz, *bounds), strict=True))
