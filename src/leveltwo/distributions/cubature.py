"""Adaptive integration in one or two dimensions, of a density that is known by its logarithm.

Two dimensions are integrated line by line, so that a kink or a jump along a curve is a single point of
each line, which halving finds. All lines share each call of the integrand, and a peak is followed by its
logarithm long before any node has weight. SciPy's `cubature` does neither.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.polynomial import chebyshev
from numpy.typing import NDArray

from leveltwo.simplex import Array

Indices: TypeAlias = NDArray[np.intp]
# From nodes (n, d) to the log density (n,) and the finite values (n, m) to be averaged.
Integrand: TypeAlias = Callable[[Array], tuple[Array, Array]]

BUDGET = 3_000_000  # evaluations, which take about a second; after them the error is reported as it stands
_HALVINGS = 60  # a panel is then narrower than the spacing of doubles
_NEGLIGIBLE = 40.0  # a density this many nats below the peak is lost in rounding
_INNER_SHARE = 0.1  # of the tolerance, so that the lines' errors do not look like features across them
_CAUTION = 4.0  # a cusp rises higher than its flanks suggest
_ROUGH_SHARE = 0.02  # a line far below the peak need only be known to this share of its depth
_LOWEST = -1e300  # stands for log 0, and can be subtracted from itself

# Clenshaw–Curtis on (0, 1). Unlike Gauss's rule it has nodes at the ends, so no jump hides beside them.
_DEGREE = 16
_NODES = (1 + chebyshev.chebpts2(_DEGREE + 1)) / 2
_TO_COEFFICIENTS = np.linalg.inv(chebyshev.chebvander(2 * _NODES - 1, _DEGREE))
_WEIGHTS = (1 / (1 - np.arange(0, _DEGREE + 1, 2) ** 2)) @ _TO_COEFFICIENTS[::2]
_LAST_COEFFICIENTS = _TO_COEFFICIENTS[-3:]  # their size estimates the error; one alone may vanish by chance


@dataclass(frozen=True)
class Rule:
    """Nodes (n, d) with their probabilities and values, and the log of the density's integral.

    ``error`` estimates the error of ``log_total``, and that of each average over 1 + its mean size.
    """

    nodes: Array
    mass: Array
    values: Array
    log_total: float
    error: float


class _Panels(NamedTuple):
    """Intervals of lines. Sums are in units of exp(top), with a first column for the density itself."""

    line: Indices
    low: Array
    length: Array
    serial: Indices  # the panel's place in the order of evaluation
    top: Array
    ceiling: Array
    sums: Array
    sizes: Array
    errors: Array


def adapt(integrand: Integrand, edges: Sequence[Array], tolerance: float) -> Rule:
    """A rule on the box that ``edges`` cut into first panels, halved until each meets ``tolerance``."""
    progress = _Progress()
    if len(edges) == 1:
        only = _Lines(lambda _, x: integrand(x[:, None]), 1, edges[0], tolerance, progress)
        _, x, mass, values = only.leaves()
        return Rule(x[:, None], mass, values, float(only.log_total[0]), float(only.error[0]))

    batches: list[tuple[Array, _Lines]] = []

    def across(_: Indices, x: Array) -> tuple[Array, Array]:
        def along(line: Indices, y: Array) -> tuple[Array, Array]:
            return integrand(np.stack([x[line], y]).T)

        lines = _Lines(along, len(x), edges[1], tolerance * _INNER_SHARE, progress)
        batches.append((x, lines))
        return lines.log_total, lines.means

    outer = _Lines(across, 1, edges[0], tolerance, progress, innermost=False)
    ends = np.cumsum([len(x) for x, _ in batches])
    parts, error = [], float(outer.error[0])
    for (x, lines), line_mass in zip(batches, np.split(outer.shares(), ends[:-1]), strict=True):
        line, y, share, values = lines.leaves(line_mass > 0)
        parts.append((np.column_stack([x[line], y]), line_mass[line] * share, values))
        error += float(line_mass @ lines.error)
    nodes, mass, values = (np.concatenate(part) for part in zip(*parts, strict=True))
    return Rule(nodes, mass, values, float(outer.log_total[0]), error)


@dataclass
class _Progress:
    """What the lines of one integral share: the evaluations made, and the highest log density seen."""

    evaluations: int = 0
    peak: float = _LOWEST


class _Lines:
    """``count`` integrals over one interval, with a ``log_total``, ``means`` and an ``error`` for each."""

    def __init__(
        self,
        evaluate: Callable[[Indices, Array], tuple[Array, Array]],
        count: int,
        edges: Array,
        tolerance: float,
        progress: _Progress,
        innermost: bool = True,
    ) -> None:
        self._evaluate, self._count, self._tolerance = evaluate, count, tolerance
        self._progress, self._innermost = progress, innermost
        self._seen: list[tuple[Indices, Array, Array, Array]] = []
        self._serial = 0
        line = np.repeat(np.arange(count), len(edges) - 1)
        self._panels = self._measure(line, np.tile(edges[:-1], count), np.tile(np.diff(edges), count))
        for _ in range(_HALVINGS):
            rough = self._assess()
            if not rough.any() or progress.evaluations > BUDGET:
                return
            self._halve(rough)
        self._assess()

    def _measure(self, line: Indices, low: Array, length: Array) -> _Panels:
        x = low[:, None] + length[:, None] * _NODES
        logs, values = self._evaluate(np.repeat(line, len(_NODES)), x.ravel())
        logs = np.maximum(logs, _LOWEST).reshape(x.shape)
        top = logs.max(axis=1)
        density = np.exp(logs - top[:, None]) * length[:, None]
        terms = np.concatenate([density[None], values.T.reshape(-1, *x.shape) * density])
        errors = abs(terms @ _LAST_COEFFICIENTS.T) @ np.ones(len(_LAST_COEFFICIENTS))
        serial = self._serial + np.arange(len(line))
        self._serial += len(line)
        self._progress.evaluations += x.size
        self._seen.append((line, x, density * _WEIGHTS, values))
        sums, sizes = terms @ _WEIGHTS, abs(terms) @ _WEIGHTS
        return _Panels(line, low, length, serial, top, _ceiling(logs, top), sums.T, sizes.T, errors.T)

    def _halve(self, rough: NDArray[np.bool_]) -> None:
        old = self._panels
        line, low, half = old.line[rough], old.low[rough], old.length[rough] / 2
        new = self._measure(np.tile(line, 2), np.concatenate([low, low + half]), np.tile(half, 2))
        self._panels = _Panels._make(np.concatenate([a[~rough], b]) for a, b in zip(old, new, strict=True))

    def _by_line(self, columns: Array) -> Array:
        return np.stack([np.bincount(self._panels.line, c, self._count) for c in columns.T], axis=-1)

    def _assess(self) -> NDArray[np.bool_]:
        """Add up each line, and mark the panels that are too rough or may hide a peak."""
        panels, line = self._panels, self._panels.line
        peak = np.full(self._count, _LOWEST)
        np.maximum.at(peak, line, panels.top)
        height = np.exp(panels.top - peak[line])
        total = np.bincount(line, height * panels.sums[:, 0], self._count)
        self._scale = height / total[line]
        self.log_total: Array = peak + np.log(total)
        self.means = self._by_line(self._scale[:, None] * panels.sums[:, 1:])
        size = 1 + self._by_line(self._scale[:, None] * panels.sizes)
        size[:, 0] = 1
        error = self._scale * (panels.errors / size[line]).max(axis=1)

        depth = np.zeros(self._count)
        if self._innermost:
            self._progress.peak = max(self._progress.peak, peak.max())
            depth = np.maximum(self._progress.peak - peak - np.log(size.max(axis=1)), 0)
        # Half of the depth goes to a looser tolerance. The rest allows for there being many low lines.
        allowed = self._tolerance * np.exp(np.minimum(depth, 2 * _NEGLIGIBLE) / 2)
        matters = panels.ceiling > peak[line] - np.where(depth < _NEGLIGIBLE, _NEGLIGIBLE, 0)[line]
        hidden = matters & (panels.ceiling - panels.top > np.maximum(1, _ROUGH_SHARE * depth)[line])
        self.error = np.bincount(line, np.where(hidden, 1, error), self._count)
        divisible = panels.length > len(_NODES) * np.spacing(abs(panels.low))
        return np.asarray((hidden | (error > allowed[line])) & divisible)

    def shares(self) -> Array:
        """Each evaluated node's share of its line, in the order of evaluation; 0 if its panel was halved."""
        scale = np.zeros(self._serial)
        scale[self._panels.serial] = self._scale
        return np.asarray(scale[:, None] * np.concatenate([seen[2] for seen in self._seen])).ravel()

    def leaves(self, wanted: NDArray[np.bool_] | None = None) -> tuple[Indices, Array, Array, Array]:
        """The line, place, share and values of each node that has mass, on the ``wanted`` lines."""
        line = np.repeat(np.concatenate([seen[0] for seen in self._seen]), len(_NODES))
        x = np.concatenate([seen[1] for seen in self._seen]).ravel()
        values = np.concatenate([seen[3] for seen in self._seen])
        share = self.shares()
        keep = share > 0 if wanted is None else (share > 0) & wanted[line]
        return line[keep], x[keep], share[keep], values[keep]


def _ceiling(logs: Array, top: Array) -> Array:
    """How high the log density may rise between a panel's nodes, judging by the slopes on either side."""
    gaps = np.diff(_NODES)
    rises = np.diff(logs)
    from_left, from_right = np.full((2, *rises.shape), np.inf)
    from_left[:, 1:] = logs[:, 1:-1] + rises[:, :-1] * (gaps[1:] / gaps[:-1])
    from_right[:, :-1] = logs[:, 1:-1] - rises[:, 1:] * (gaps[:-1] / gaps[1:])
    excess = np.minimum(from_left, from_right) - np.maximum(logs[:, 1:], logs[:, :-1])
    rounding = 100 * np.spacing(abs(top))
    highest = np.maximum(logs[:, 1:], logs[:, :-1]) + _CAUTION * np.maximum(excess - rounding[:, None], 0)
    return np.asarray(highest.max(axis=1))
