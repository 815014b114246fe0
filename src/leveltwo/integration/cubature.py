"""Adaptive integration in one or two dimensions, of a density that is known by its logarithm.

Two dimensions are integrated line by line, so that a kink or a jump along a curve is a single point of
each line, which cutting panels finds. All lines share each call of the integrand, and a peak is followed by
its logarithm long before any node has weight. SciPy's `cubature` does neither.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.polynomial import chebyshev
from numpy.typing import NDArray

from leveltwo.simplex import Array

Indices: TypeAlias = NDArray[np.intp]
# From nodes (n, d) to the log density (n,) and the finite values (n, m) to be averaged.
Integrand: TypeAlias = Callable[[Array], tuple[Array, Array]]

BUDGET = 5_000_000  # evaluations, or about two seconds and 700 MB; then the error is reported as it stands
_ROUNDS = 30  # a panel that is quartered so often is narrower than the spacing of doubles
_SHARP = 0.45  # a node with this share of its panel's bending is beside a kink or a jump, which gives it 1/2
_NEGLIGIBLE = 40.0  # a density this many nats below the peak is lost in rounding
_INNER_SHARE = 0.1  # of the tolerance, so that the lines' errors do not look like features across them
_CAUTION = 4.0  # a cusp rises higher than its flanks suggest
_ROUGH_SHARE = 0.02  # a line far below the peak need only be known to this share of its depth
_ROUNDING = 100 * np.finfo(float).eps  # of a log density, which must not pass for a slope
LOWEST = -1e25  # stands for log 0 and anything as low, whose rounding would pass for hidden peaks

# Clenshaw–Curtis on (0, 1). Unlike Gauss's rule it has nodes at the ends, so no jump hides beside them.
_DEGREE = 16
_NODES = (1 + chebyshev.chebpts2(_DEGREE + 1)) / 2
_GAPS = np.diff(_NODES)[:, None]
_BENDS = np.diff(np.diff(np.eye(_DEGREE + 1), axis=0) / _GAPS, axis=0)  # each inner node's change of slope
# Ways to cut a panel in four: evenly, and then at each inner node and its neighbours, short of the ends.
_CUTS = np.array(
    [np.linspace(0, 1, 5), *([0, *_NODES[j - 1 : j + 2], 1] for j in np.clip(range(1, 16), 2, 14))]
)
_TO_COEFFICIENTS = np.linalg.inv(chebyshev.chebvander(2 * _NODES - 1, _DEGREE))
_WEIGHTS = (1 / (1 - np.arange(0, _DEGREE + 1, 2) ** 2)) @ _TO_COEFFICIENTS[::2]
_LAST_COEFFICIENTS = _TO_COEFFICIENTS[-3:]  # their size estimates the error; one alone may vanish by chance


@dataclass(frozen=True)
class Cubature:
    """Nodes (n, d) with their probabilities and values, and the log of the density's integral.

    ``error`` estimates the error of ``log_total``, and that of each average over 1 + its mean size.
    """

    nodes: Array
    mass: Array
    values: Array
    log_total: float
    error: float


class _Panels(NamedTuple):
    """Intervals of lines. Sums are in units of exp(top), with a first row for the density itself."""

    line: Indices
    low: Array
    length: Array
    serial: Indices  # the panel's place in the order of evaluation
    top: Array
    ceiling: Array  # how high the log density may rise between the nodes
    cliff: Array  # how far an end stands above every inner node
    cuts: Indices  # the row of `_CUTS` that suits it
    sums: Array
    sizes: Array
    errors: Array


def adapt(integrand: Integrand, edges: Sequence[Array], tolerance: float) -> Cubature:
    """A rule on the box that ``edges`` cut into first panels, cut until each meets ``tolerance``."""
    progress = _Progress()
    if len(edges) == 1:
        only = _Lines(lambda _, x: integrand(x[:, None]), 1, edges[0], tolerance, progress)
        _, x, mass, values = map(np.concatenate, zip(*only.leaves(np.ones(1)), strict=True))
        return Cubature(x[:, None], mass, values, float(only.log_total[0]), float(only.error[0]))

    batches: list[tuple[Array, _Lines]] = []

    def across(_: Indices, x: Array) -> tuple[Array, Array]:
        def along(line: Indices, y: Array) -> tuple[Array, Array]:
            return integrand(np.stack([x[line], y]).T)

        lines = _Lines(along, len(x), edges[1], tolerance * _INNER_SHARE, progress)
        batches.append((x, lines))
        return lines.log_total, lines.means()

    outer = _Lines(across, 1, edges[0], tolerance, progress, innermost=False)
    parts, error = [], float(outer.error[0])
    for (x, lines), line_mass in zip(batches, outer.shares(), strict=True):
        parts += [(x[line], *rest) for line, *rest in lines.leaves(line_mass)]
        error += float(line_mass @ lines.error)
    x, y, mass, values = map(np.concatenate, zip(*parts, strict=True))
    return Cubature(np.stack([x, y]).T, mass, values, float(outer.log_total[0]), error)


@dataclass
class _Progress:
    """What the lines of one integral share: the evaluations made, and the highest log density seen."""

    evaluations: int = 0
    peak: float = LOWEST


class _Lines:
    """``count`` integrals over one interval, with a ``log_total`` and an ``error`` for each."""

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
        self._weights: list[tuple[Indices, Array]] = []
        self._seen: list[tuple[Indices, Array, Array]] = []
        self._serial = 0
        line = np.repeat(np.arange(count), len(edges) - 1)
        self._panels = self._measure(line, np.tile(edges[:-1], count), np.tile(np.diff(edges), count))
        for _ in range(_ROUNDS):
            rough = self._assess()
            if not rough.any() or progress.evaluations > BUDGET:
                return
            self._cut(rough)
        self._assess()

    def _measure(self, line: Indices, low: Array, length: Array) -> _Panels:
        # The panels lie on the last axis, since NumPy is slow to reduce along a short one.
        x = low + length * _NODES[:, None]
        lines = np.tile(line, len(_NODES))
        logs, values = self._evaluate(lines, x.ravel())
        self._seen.append((lines, x.ravel(), values))
        logs, values = np.maximum(logs, LOWEST).reshape(x.shape), values.T.reshape(-1, *x.shape)
        top = logs.max(axis=0)
        density = np.exp(logs - top) * length
        terms = np.concatenate([density[None], values * density])
        errors = abs(_LAST_COEFFICIENTS @ terms).sum(axis=1)
        bends = abs(_BENDS @ terms).sum(axis=0)
        cuts = np.where(bends.max(axis=0) > _SHARP * bends.sum(axis=0), 1 + bends.argmax(axis=0), 0)
        serial = self._serial + np.arange(len(line))
        self._serial += len(line)
        self._progress.evaluations += x.size
        self._weights.append((serial, density * _WEIGHTS[:, None]))
        sums, sizes = _WEIGHTS @ terms, _WEIGHTS @ abs(terms)
        cliff = top - logs[1:-1].max(axis=0)
        return _Panels(line, low, length, serial, top, _ceiling(logs), cliff, cuts, sums, sizes, errors)

    def _cut(self, rough: NDArray[np.bool_]) -> None:
        """Cut each rough panel in four. Around a jump that gains a digit a round, twice what quarters do."""
        old = self._panels
        edges = old.low[rough, None] + old.length[rough, None] * _CUTS[old.cuts[rough]]
        new = self._measure(old.line[rough].repeat(4), edges[:, :-1].ravel(), np.diff(edges).ravel())
        kept = (part.compress(~rough, axis=-1) for part in old)
        self._panels = _Panels._make(np.concatenate(pair, axis=-1) for pair in zip(kept, new, strict=True))

    def _by_line(self, rows: Array) -> Array:
        sums = [np.bincount(self._panels.line, self._scale * row, self._count) for row in rows]
        return np.reshape(sums, (-1, self._count))

    def _assess(self) -> NDArray[np.bool_]:
        """Add up each line, and mark the panels that are too rough or may hide a peak."""
        panels, line = self._panels, self._panels.line
        peak = np.full(self._count, LOWEST)
        np.maximum.at(peak, line, panels.top)
        height = np.exp(panels.top - peak[line])
        total = np.bincount(line, height * panels.sums[0], self._count)
        self._scale = height / total[line]
        self.log_total: Array = peak + np.log(total)
        size = 1 + self._by_line(panels.sizes)
        size[0] = 1
        error = self._scale * (panels.errors / size.take(line, axis=1)).max(axis=0)

        depth = np.zeros(self._count)
        if self._innermost:
            self._progress.peak = max(self._progress.peak, peak.max())
            depth = np.maximum(self._progress.peak - peak - np.log(size.max(axis=0)), 0)
        # Half of the depth goes to a looser tolerance. The rest allows for there being many low lines.
        allowed = self._tolerance * np.exp(np.minimum(depth, 2 * _NEGLIGIBLE) / 2)
        matters = panels.ceiling > peak[line] - np.where(depth < _NEGLIGIBLE, _NEGLIGIBLE, 0)[line]
        hidden = matters & (panels.ceiling - panels.top > np.maximum(1, _ROUGH_SHARE * depth)[line])
        self.error = np.bincount(line, np.where(hidden, 1, error), self._count)
        # A ridge just inside a panel's end shows in no slope, so a line's highest node may only be its flank.
        flank = (panels.top == peak[line]) & (panels.cliff > np.maximum(depth, _NEGLIGIBLE)[line])
        divisible = panels.length > len(_NODES) * np.spacing(abs(panels.low))
        return np.asarray((hidden | flank | (error > allowed[line])) & divisible)

    def means(self) -> Array:
        """Of shape (lines, values)."""
        return self._by_line(self._panels.sums[1:]).T

    def shares(self) -> list[Array]:
        """For each call of the integrand, each node's share of its line; 0 if its panel was cut."""
        scale = np.zeros(self._serial)
        scale[self._panels.serial] = self._scale
        return [(weights * scale[serial]).ravel() for serial, weights in self._weights]

    def leaves(self, line_mass: Array) -> Iterator[tuple[Indices, Array, Array, Array]]:
        """For each call of the integrand: the line, place, mass and values of the nodes that have mass."""
        for (line, x, values), share in zip(self._seen, self.shares(), strict=True):
            mass = share * line_mass[line]
            keep = np.flatnonzero(mass)
            yield line[keep], x[keep], mass[keep], values.take(keep, axis=0)


def _ceiling(logs: Array) -> Array:
    """How high the log density may rise between a panel's nodes, judging by the slopes beside each gap."""
    rises = np.diff(logs, axis=0)
    from_left, from_right = np.full((2, *rises.shape), np.inf)
    from_left[1:] = logs[1:-1] + rises[:-1] * (_GAPS[1:] / _GAPS[:-1])
    from_right[:-1] = logs[1:-1] - rises[1:] * (_GAPS[:-1] / _GAPS[1:])
    ends = np.maximum(logs[1:], logs[:-1])
    excess = np.minimum(from_left, from_right) - ends - _ROUNDING * abs(ends)
    return np.asarray((ends + _CAUTION * np.maximum(excess, 0)).max(axis=0))
