"""Newton's method for the free energy E[energy] + KL(Q ‖ prior), over one Dirichlet or a mixture of two.

Each row of parameters is one start, and all share each NumPy call. A step is measured by the Fisher
information, and a row that has drifted from its nodes gets new ones.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from leveltwo.distributions import Dirichlet
from leveltwo.distributions.cubature import Indices
from leveltwo.minimiser import mixture, penalty
from leveltwo.minimiser.coordinates import to_alpha
from leveltwo.minimiser.overlap import Overlap
from leveltwo.minimiser.reweighting import Nodes
from leveltwo.simplex import Array

_STEPS = 40  # on one set of nodes
_FAR, _CLOSE = 1.0, 0.05  # symmetric KL at which nodes are left behind, and within which they are as good
_FLAT = 1e-5  # a lower curvature promises no more than this one
_RIDGE = 1e-13  # keeps a correlation matrix invertible
_BOLDEST, _MOST_TIMID = 8.0, 1e-4  # the damping is the slope over a boldness between these
_BOLDER, _MORE_TIMID = 2, 4  # the boldness is multiplied by one after a gain, and else divided by the other
_STALLED = 5e-8  # a row that can go no further has settled if it promises less than this
_ROUNDINGS = 100.0  # or less than this many times the rounding of its mean, in widths
_RANGE = 150.0  # of a coordinate, within which a `Dirichlet` exists
_FIRST_LEAP, _LEAP = 2, 2.0  # from this stage on, a leap repeats the last stage's move so many times


class _Local(NamedTuple):
    """The free energy near each row. The columns of ``units`` are steps of unit Fisher length."""

    value: Array
    gradient: Array
    hessian: Array
    units: Array
    drift: Array


class Outcome(NamedTuple):
    """For each start: where it ended, its free energy, the error of its nodes, and whether it settled."""

    parameters: Array
    value: Array
    error: Array
    settled: NDArray[np.bool_]


def components(parameters: Array, classes: int) -> Array:
    """The coordinates of each row's one or two Dirichlets, of shape (rows, components, K)."""
    count = parameters.shape[1] // classes
    return parameters[:, : count * classes].reshape(len(parameters), count, classes)


@dataclass(frozen=True)
class Descent:
    """A search on the nodes that ``place`` gives for α, with ``overlap_size`` for a mixture's entropy."""

    prior: Dirichlet
    place: Callable[[Array], Nodes]
    overlap_size: int
    tolerance: float  # of what a further step promises, in multiples of the unit
    unit: float

    def run(self, starts: Array, stages: int) -> Outcome:
        """Descend from each start, on at most ``stages`` sets of nodes. A start that fails has value +inf."""
        x, live = starts.copy(), np.arange(len(starts))
        value, error = np.full(len(x), np.inf), np.full(len(x), np.inf)
        settled = np.zeros(len(x), bool)
        leap = np.zeros(x.shape)
        for stage in range(stages):
            start = np.clip(x[live] + leap[live], -_RANGE, _RANGE)
            nodes = self.place(to_alpha(components(start, len(self.prior.alpha))))
            end, local, stationary = self._newton(start, nodes)
            leapt = leap[live].any(axis=1)
            kept = ~leapt | (local.value < value[live])  # a leap that gained nothing is taken back
            # A valley can be many widths long, so a row that keeps outrunning its nodes leaps ahead.
            running = (local.drift >= _FAR) & (stage >= _FIRST_LEAP)
            leap[live] = np.where((kept & running)[:, None], _LEAP * (end - x[live]), 0)
            moved = live[kept]
            x[moved], value[moved], error[moved] = end[kept], local.value[kept], nodes.error.max(axis=1)[kept]
            settled[live] = stationary & (local.drift < _CLOSE) & kept
            live = live[~settled[live] & np.isfinite(value[live])]
            if not len(live):
                break
        return Outcome(x, value, error, settled)

    def _newton(self, x: Array, nodes: Nodes) -> tuple[Array, _Local, NDArray[np.bool_]]:
        local = self._local(x, nodes, np.arange(len(x)))
        boldness, promise = np.ones(len(x)), np.full(len(x), np.inf)
        # Rounding the mean of a narrow Dirichlet moves it by a share of its width.
        rounding = np.finfo(float).eps * np.sqrt(nodes.anchor.max(axis=(1, 2)))
        tolerance = (self.tolerance + rounding) * self.unit
        live = np.flatnonzero(np.isfinite(local.value))
        for _ in range(_STEPS):
            units = local.units[live]
            curvature, axes = np.linalg.eigh(units.mT @ local.hessian[live] @ units)
            axes = units @ axes
            slope = np.vecdot(axes.mT, local.gradient[live, None])
            promise[live] = (slope**2 / (abs(curvature) + _FLAT)).sum(axis=-1) / 2
            # Taking |curvature| turns a saddle, such as two equal components, into a way down.
            move = -slope / (abs(curvature) + (np.linalg.norm(slope, axis=-1) / boldness[live])[:, None])
            move /= np.maximum(np.linalg.norm(move, axis=-1, keepdims=True), 1)
            going = (promise > tolerance) & (boldness > _MOST_TIMID) & (local.drift < _FAR)
            step, live = np.vecdot(axes, move[:, None])[going[live]], live[going[live]]
            if not len(live):
                break
            trial = np.clip(x[live] + np.nan_to_num(step), -_RANGE, _RANGE)
            new = self._local(trial, nodes, live)
            better = new.value < local.value[live]
            bolder = np.minimum(_BOLDER * boldness[live], _BOLDEST)
            boldness[live] = np.where(better, bolder, boldness[live] / _MORE_TIMID)
            x[live[better]] = trial[better]
            for old, part in zip(local, new, strict=True):
                old[live[better]] = part[better]
        return x, local, promise < tolerance + (_STALLED + _ROUNDINGS * rounding) * self.unit

    def _local(self, parameters: Array, nodes: Nodes, rows: Indices) -> _Local:
        classes = len(self.prior.alpha)
        x = components(parameters, classes)
        average = nodes.average(to_alpha(x), rows)
        slopes, curvature = mixture.by_nudging(lambda near: penalty.gradient(near, self.prior), x)
        value = average.value + penalty.kl(to_alpha(x), self.prior)
        gradient, hessian = average.gradient + slopes, average.hessian + curvature
        if x.shape[1] == 1:
            value, gradient, hessian = value[:, 0], gradient[:, 0], hessian[:, 0]
        else:
            overlap = Overlap(parameters, self.overlap_size)
            value, gradient, hessian = mixture.combine(overlap, value, gradient, hessian)
        sound = np.isfinite(value + hessian.sum(axis=(1, 2)) + average.fisher.sum(axis=(1, 2, 3)))
        sound &= (np.diagonal(average.fisher, axis1=-2, axis2=-1) > 0).all(axis=(1, 2))
        units = np.tile(np.eye(parameters.shape[1]), (len(x), 1, 1))
        for j in range(x.shape[1]):
            block = slice(j * classes, (j + 1) * classes)
            units[sound, block, block] = _whitening(average.fisher[sound, j])
        return _Local(np.where(sound, value, np.inf), gradient, hessian, units, average.drift.max(axis=1))


def _whitening(fisher: Array) -> Array:
    """U with Uᵀ·F·U = 1. The diagonal is divided out first, since it may span twenty orders of magnitude."""
    scale = 1 / np.sqrt(np.diagonal(fisher, axis1=-2, axis2=-1))
    variances, axes = np.linalg.eigh(fisher * scale[:, None] * scale[..., None])
    return np.asarray(scale[..., None] * axes / np.sqrt(abs(variances) + _RIDGE)[:, None])
