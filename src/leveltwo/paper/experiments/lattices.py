"""The theorems' setting in numbers: level-2 distributions on a lattice, with Shannon entropy."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import linprog
from scipy.spatial.distance import cdist
from scipy.special import softmax

from leveltwo import simplex
from leveltwo.losses import Loss, Record, as_loss
from leveltwo.minimiser.pattern_search import mean_loss
from leveltwo.simplex import Array

_SAME_POINT = 1e-12  # in ℓ1 distance; θ* and the node that it lies on may differ by rounding
_PAIRS_AT_ONCE = 1_000_000
_DEAREST = 1e6  # the linear programme's largest cost, in units of the runner-up's
_ROUNDING = 1e-9  # by which, relatively, a slope may seem to exceed a true Lipschitz constant


def lattice_minimiser(nodes: Array, counts: ArrayLike, loss: Loss | str, *, lam: float) -> Array:
    """The weights on ``nodes`` that minimise the averaged loss minus λ times Shannon entropy.

    At λ = 0 they come from a linear programme, which is told nothing about Dirac measures, and which picks
    one node if several tie. Any level-1 loss will do that maps shape (..., K) to (..., K).

    Examples
    --------
    >>> from leveltwo.paper import lattice, lattice_minimiser
    >>> lattice_minimiser(lattice(2, 4), [3, 1], "brier", lam=0)
    array([0., 0., 0., 1., 0.])
    """
    nodes, seen = _as_nodes(nodes), simplex.as_data_set(counts)
    simplex.matching(nodes, seen, ("nodes", "counts"))
    cost = mean_loss(nodes, seen / seen.sum(), as_loss(loss))
    finite = np.isfinite(cost)
    if not finite.any():
        raise ValueError(f"loss, the {as_loss(loss).title}, is infinite at every node; give other nodes.")
    excess = cost - cost.min()
    with np.errstate(over="ignore"):
        if simplex.as_real(lam, "lam", zero=True) > 0:
            return np.asarray(softmax(-excess / lam))
        # The solver's tolerances are absolute, so it gets costs in the same order on a scale of its own.
        runner_up = excess[excess > 0].min(initial=np.inf)
        scaled = np.minimum(excess[finite] / runner_up, _DEAREST)
    weights = np.zeros(len(cost))
    solution = linprog(scaled, A_eq=np.ones((1, finite.sum())), b_eq=[1], method="highs-ipm")
    weights[finite] = solution.x + 0.0  # turns the solver's −0.0 into 0.0
    return weights


def thresholds(
    nodes: Array, theta_star: ArrayLike, loss: Loss | str, *, radius: float, lipschitz: float | None = None
) -> dict[str, float]:
    """Theorem 2's bounds on λ, for Q̃ uniform on the nodes within an ℓ1 distance ``radius`` of θ*.

    Returns the number of nodes, ENT(Q̃) in nats, the Lipschitz constant, the printed threshold,
    Appendix F's, and the λ at which Q̃ really ties with the Dirac measure. With fewer than two nodes,
    the last three are infinite. The tie is negative if Q̃ wins even at λ = 0, as it can for an improper loss.

    A built-in loss has a constant that holds on the convex hull of those nodes and θ*. For your own loss it
    is the steepest slope between any two of these points, and infinite if the loss is. That is exact on the
    finite set, which is all that the bounds use, and says nothing of the points between. To use a constant
    that you know, give ``lipschitz``. It is refused if a slope from θ* to a node exceeds it.

    Examples
    --------
    >>> from leveltwo.paper import lattice, thresholds
    >>> linear = lambda theta: 100 * (1 - theta)
    >>> round(thresholds(lattice(2, 10), [0.7, 0.3], linear, radius=0.2)["Lipschitz"], 6)
    50.0
    """
    nodes, record = _as_nodes(nodes), as_loss(loss)
    truth = simplex.as_probabilities(theta_star, "theta_star")
    if truth.shape != nodes.shape[1:]:
        raise ValueError(f"theta_star has shape {truth.shape}; give one point, of shape {nodes.shape[1:]}.")
    distance = abs(nodes - truth).sum(axis=-1)
    near = distance <= simplex.as_real(radius, "radius") + _SAME_POINT
    count, points = int(near.sum()), np.vstack([truth, nodes[near]])
    constant = _lipschitz_constant(points, record, lipschitz)
    bounds = [np.inf] * 3
    if count > 1:
        risk = mean_loss(points, truth, record)
        if np.isinf(risk[0]):
            raise ValueError(
                f"loss, the {record.title}, has infinite risk at theta_star = {truth.tolist()}, so there is "
                "no threshold; give a theta_star where it is finite."
            )
        excesses = (
            constant * distance[near].max(),
            constant * distance[near].mean(),
            risk[1:].mean() - risk[0],
        )
        bounds = [excess / np.log(count) for excess in excesses]
    names = ("nodes", "entropy", "Lipschitz", "Theorem 2", "Appendix F", "break-even")
    return dict(zip(names, (count, np.log(max(count, 1)), constant, *bounds), strict=True))


def _as_nodes(nodes: ArrayLike) -> Array:
    """The nodes as given, since dividing by a rounded sum could move one across a jump of the loss."""
    shape = simplex.as_probabilities(nodes, "nodes").shape
    if len(shape) != 2:
        raise ValueError(f"nodes has shape {shape}; give one point a row, as `lattice` does.")
    return np.asarray(nodes, dtype=float)


def _lipschitz_constant(points: Array, record: Record, given: float | None) -> float:
    """A constant that holds on ``points``, of which the first is θ*."""
    if given is None and record.lipschitz:
        return record.lipschitz(points)
    values = record(points)
    if given is None:
        return _steepest(points, values, len(points))
    constant, slope = simplex.as_real(given, "lipschitz", zero=True), _steepest(points, values, 1)
    if slope > constant * (1 + _ROUNDING):
        raise ValueError(
            f"lipschitz is {given}, but the {record.title} has a slope of {slope:.10g} between theta_star "
            "and a node; give at least that, or leave it out."
        )
    return constant


def _steepest(points: Array, values: Array, starts: int) -> float:
    """The largest |L(θ, y) − L(θ′, y)| / ‖θ − θ′‖₁, for θ among the first ``starts`` points and any θ′."""
    if np.isinf(values).any():
        return np.inf
    steepest, block = 0.0, max(_PAIRS_AT_ONCE // len(points), 1)
    for first in range(0, starts, block):
        rows = slice(first, min(first + block, starts))
        run = cdist(points[rows], points[first:], "cityblock")
        rise = cdist(values[rows], values[first:], "chebyshev")
        # Two copies of one point count only if the loss jumps between them.
        counted = (run > _SAME_POINT) | (rise > _ROUNDING * abs(values).max())
        steepest = max(steepest, (rise[counted] / run[counted]).max(initial=0))
    return float(steepest)
