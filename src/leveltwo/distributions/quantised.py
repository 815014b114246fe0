"""The Shannon entropy of a level-2 distribution after it is put on a lattice."""

from typing import Any, TypeAlias

import numpy as np
from scipy.special import entr, softmax

from leveltwo import arrays, simplex
from leveltwo.distributions.dirac import Dirac
from leveltwo.distributions.dirichlet import Dirichlet
from leveltwo.distributions.general_gibbs import GeneralGibbs
from leveltwo.distributions.gibbs import Gibbs
from leveltwo.distributions.mixture import Mixture
from leveltwo.integration.cubature import Indices
from leveltwo.simplex import Array

# Signatures name them, so that the API page links to each.
Distribution: TypeAlias = Dirac | Dirichlet | Mixture | Gibbs | GeneralGibbs
_Density: TypeAlias = Dirichlet | Mixture | Gibbs | GeneralGibbs

_CELL_STEPS = {2: 50_000, 3: 250}  # the most steps whose integration nodes fit comfortably in memory
# Beyond this α0, or 1 / temperature, a distribution is a needle: under a millionth wide, and Gaussian across
# any border that it reaches. Integrating over θ would soon lose it between neighbouring floats.
_NEEDLE = 1e12
_ROUNDING = 4 * np.finfo(float).eps  # a needle this near a border is on it
_FAR = 40  # standard deviations, beyond which a normal tail underflows
# Within a step, θ_1 meets the hexagons' corners at thirds, and their borders meet the boundary half-way.
_KINKS = np.array([0, 1 / 3, 1 / 2, 2 / 3])


def as_distribution(q: Any) -> Distribution:
    if (alpha := arrays.dirichlet_parameters(q)) is not None:
        return Dirichlet(alpha)
    if not isinstance(q, Distribution):
        raise ValueError(f"q is of type {type(q).__name__}; give a Dirac, Dirichlet, Mixture or Gibbs.")
    return q


def quantised_entropy(
    q: Distribution, *, steps: int = 50, rule: str = "nodes", base: float | None = None
) -> Array:
    """The Shannon entropy −Σ p·log p of ``q`` on the lattice of step ``1 / steps``. A Dirac measure has 0.

    Parameters
    ----------
    q
        A distribution, or a batch of them.
    steps
        50 gives the paper's 1326 nodes for three classes. A lattice may hold 20 million coordinates.
    rule
        ``"nodes"`` makes p proportional to the density at each interior node, and 0 on the boundary.
        ``"cells"`` gives each node the mass that is nearest to it. It takes two classes (up to 50,000
        steps) or three (up to 250), and no `GeneralGibbs`. However narrow ``q`` is, a peak within
        rounding of the border between cells is shared by them.
    base
        2 for bits. The default is nats.

    Examples
    --------
    >>> import leveltwo as lt
    >>> uniform = lt.Dirichlet([1, 1, 1])
    >>> print(lt.quantised_entropy(uniform, base=2).round(4))  # log2 of 1176 interior nodes
    10.1997
    """
    simplex.one_of(rule, "rule", ("nodes", "cells"))
    unit, steps = simplex.nats_per_unit(base), simplex.as_whole(steps, "steps", 1)
    q = as_distribution(q)
    *batch, classes = q.mean.shape
    result = np.zeros(batch)
    if isinstance(q, Dirac):
        return result[()]
    if rule == "nodes":
        nodes = simplex.lattice(classes, steps)
        nodes = nodes[(nodes > 0).all(axis=-1)]
        if not len(nodes):
            raise ValueError(f"steps is {steps}, which leaves no interior node; give at least {classes}.")
    elif classes > 3:
        raise ValueError(f"rule='cells' takes two or three classes, not {classes}; use rule='nodes'.")
    elif steps > _CELL_STEPS[classes]:
        raise ValueError(
            f"steps is {steps}, too large for memory; the limit for cells is {_CELL_STEPS[classes]}."
        )
    for index in np.ndindex(*batch):
        one = _member(q, index)
        mass = _node_masses(one, nodes) if rule == "nodes" else _cell_masses(one, steps)
        result[index] = entr(mass / mass.sum()).sum() / unit
    return result[()]


def _member(q: _Density, index: tuple[int, ...]) -> _Density:
    if isinstance(q, Mixture):
        return Mixture(q.weights, [Dirichlet(part.alpha[index]) for part in q.components])
    return Dirichlet(q.alpha[index]) if isinstance(q, Dirichlet) else q


def _node_masses(q: _Density, nodes: Array) -> Array:
    logs = q.logpdf(nodes)
    if logs.max() == -np.inf:
        raise ValueError("q has no density at any interior node of the lattice; give more steps.")
    return np.asarray(softmax(logs))


def _cell_masses(q: _Density, steps: int) -> Array:
    """The mass nearest to each node of the lattice: an interval for two classes, a hexagon for three."""
    if isinstance(q, GeneralGibbs):
        raise ValueError(
            "rule='cells' does not take an exact minimiser that has no closed form; use rule='nodes', or "
            "fit with family='mixture'."
        )
    if isinstance(q, Mixture):
        return np.asarray(sum(w * _cell_masses(part, steps) for w, part in q.weighted_components()))
    if isinstance(q, Dirichlet) and q.alpha.sum() > _NEEDLE:
        return _needle_masses(q.mean, q.mean, 1 / np.sqrt(q.alpha.sum() + 1), steps)
    if isinstance(q, Gibbs) and q.temperature < 1 / _NEEDLE:
        # A border meets the boundary at a right angle, so the cut there takes the same share from each side.
        classes = len(q.centre)
        width = np.sqrt(q.temperature) * np.sqrt(classes / 2)
        return _needle_masses(q.centre, np.full(classes, 1 / classes), width, steps)
    if len(q.mean) == 2:
        slices = q.slices(np.clip((np.arange(steps + 2) - 0.5) / steps, 0, 1))
        return np.bincount(slices.strip, slices.mass, steps + 1).astype(float)
    # θ_1 is integrated by a rule, and θ_2 exactly. So θ_1 must be the narrowest coordinate: in a wider one,
    # a cell's share would jump between the rule's nodes. A Gibbs distribution is equally wide in each.
    order = np.arange(3)
    if isinstance(q, Dirichlet):
        order = np.argsort(q.alpha)
        q = Dirichlet(q.alpha[order])
    rows, columns, _ = _whole_nodes(3, steps).T[order]
    return np.asarray(_hexagon_masses(q, steps)[rows, columns])


def _whole_nodes(classes: int, steps: int) -> Indices:
    """The lattice, counted in steps."""
    return np.rint(steps * simplex.lattice(classes, steps)).astype(int)


def _hexagon_masses(q: Dirichlet | Gibbs, steps: int) -> Array:
    """The cells' masses for three classes, by rows (θ_1) and columns (θ_2) of the lattice.

    A line of fixed θ_1 lies between two rows of nodes, and passes through a cell of each by turns.
    """
    edges = np.append(np.arange(steps)[:, None] + _KINKS, steps) / steps
    strip, first, mass, second_below = q.slices(edges)
    row = strip // len(_KINKS)
    away = (first * steps - row)[:, None]  # from the row, in steps
    half_width = np.clip(2 - 3 * abs(away), 0, 1) / 2  # of that row's cells, along the line
    # Where the line enters and leaves each of them. In between it is in the next row's.
    ends = np.repeat(np.arange(steps + 2), 2) + half_width * np.tile([-1, 1], steps + 2)
    borders = (ends - away / 2) / steps
    # A cell that crosses the boundary owns even the mass that rounds onto it.
    borders = np.where(borders <= 0, -np.inf, np.where(borders > 1 - first[:, None], np.inf, borders))
    # The distribution function is costly, so where a border repeats the one before, the value is carried on.
    repeats = np.diff(ends, prepend=-np.inf) == 0
    below = np.maximum.accumulate(second_below(np.where(repeats, -np.inf, borders)), axis=-1)
    shares = np.diff(below)
    cells = np.zeros((steps + 1, steps + 1))
    rows, starts = np.unique(row, return_index=True)
    for turn in (0, 1):
        cells[rows + turn] += np.add.reduceat(mass[:, None] * shares[:, turn : 2 * steps + 2 : 2], starts)
    return cells


def _needle_masses(peak: Array, shape: Array, width: float, steps: int) -> Array:
    """`_cell_masses` of a narrow Gaussian with covariance width²·(diag(shape) − shape·shapeᵀ).

    It reaches only the K nearest nodes, and each gets the mass on its side of its borders with the others.
    """
    from scipy.stats import multivariate_normal  # slow to import, and `import leveltwo` should be quick

    nodes = _whole_nodes(len(peak), steps)
    nearest = np.argsort(((nodes - steps * peak) ** 2).sum(axis=-1))[: len(peak)]
    cells = np.zeros(len(nodes))
    for j in nearest:
        node, rivals = nodes[j], nodes[nearest[nearest != j]]
        normals = rivals - node
        room = (normals * ((rivals + node) / (2 * steps) - peak)).sum(axis=-1)
        room[abs(room) < _ROUNDING] = 0
        factors = np.sqrt(shape) * (normals - (normals @ shape)[:, None])
        lengths = np.linalg.norm(factors, axis=-1)
        scores = np.clip(room / lengths / width, -_FAR, _FAR)
        normal = multivariate_normal(
            cov=factors @ factors.T / np.outer(lengths, lengths), allow_singular=True
        )
        cells[j] = normal.cdf(scores)
    return cells
