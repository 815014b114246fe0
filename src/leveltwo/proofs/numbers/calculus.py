"""Integrals, limits and slopes.

Each sees its body at finitely many points, so its error is only estimated, and it refutes nothing.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from typing import Any, TypeAlias

import numpy as np
from scipy import special

from leveltwo.proofs.numbers.precision import (
    FLOAT_ROUNDING,
    ONE,
    TWO,
    UNDERFLOW,
    ZERO,
    Number,
    Undefined,
    Unknown,
    approximate,
    exact,
    fine,
    known_sign,
    total,
)

REACH = 4.5  # of the tanh-sinh rule: its last nodes are 1e-61 from the boundary
STEPS = {(2, 0): 168, (2, 1): 64, (3, 0): 32}  # on each side, by classes and depth; multiples of 4
LIGHT = 1e-8  # a node of less weight may be lost to overflow or cancellation
NEIGHBOURS = 1e4  # the weights of adjacent light nodes are within this factor
NEGLIGIBLE = 1e-30  # a node of less probability is not missed
CONVERGED = 1e-3  # an estimate with a larger relative error is not trusted at all

# A limit is approached at no round number.
LIMIT_SCALES = [exact(scale + Fraction(1, 7)) for scale in (10**12, 10**24 + 1, 10**36 + 2)]
SLOPE_STEPS = (Fraction(1, 10**30), Fraction(1, 10**5))  # the second is for bodies that hold an integral

Body: TypeAlias = Callable[[Number], Number]


@dataclass(frozen=True, eq=False)
class Quadrature:
    """Tanh-sinh nodes on the simplex. They run along the first axis; further axes are outer integrals'."""

    point: tuple[Number, ...]
    weight: Number
    coarser: tuple[Any, Any]  # factors that turn the weights into those for twice and four times the step
    rim: Any  # the outermost nodes

    def integral(self, body: Number, density: Number = ONE) -> Number:
        if body.infinite:
            return body
        mass = self.weight * density
        terms = mass * body
        if terms is ZERO:
            return ZERO
        lost = ~np.isfinite(terms.rough + terms.error)
        missed = lost & ~(abs(mass.rough) + mass.error < NEGLIGIBLE)
        heaviest = (self.weight.rough * missed).max(0)
        values, rounding = np.where(lost, 0, terms.rough), np.where(lost, 0, terms.error).sum(0)
        value, size = values.sum(0), abs(values).sum(0) + UNDERFLOW
        twice, four_times = (abs(value - (values * factor).sum(0)) for factor in self.coarser)
        # What lies beyond the rim, or at a lost node, is judged by the nodes next to it.
        tail = (abs(values) * (self.rim | (self.weight.rough < NEIGHBOURS * heaviest))).sum(0)
        # Halving the step at best squares the error. The second term guards against a chance agreement.
        error = twice + four_times * (four_times / size) + tail
        trusted = (error <= CONVERGED * size + rounding) & (heaviest < LIGHT)
        trusted &= size + rounding > math.sqrt(UNDERFLOW)  # or else a peak may lie between the nodes
        return approximate(value, np.where(trusted, error + rounding + 100 * FLOAT_ROUNDING * size, np.inf))


@cache
def rule(classes: int, depth: int, refinement: int = 1) -> Quadrature:
    """The rule for an integral inside ``depth`` others, with ``refinement`` times the usual steps."""
    if (classes, depth) not in STEPS:
        raise Unknown
    steps, shape = refinement * STEPS[classes, depth], (-1,) + (1,) * depth
    indices = [axis.reshape(shape) for axis in np.meshgrid(*[np.arange(-steps, steps + 1)] * (classes - 1))]
    coordinates, rest, weight = [], np.ones(indices[0].shape), np.ones(indices[0].shape)
    for index in indices:  # each coordinate takes a share of what the earlier ones left
        t = index * REACH / steps
        share, left = special.expit(np.pi * np.sinh(t)), special.expit(-np.pi * np.sinh(t))
        weight = weight * rest * share * left * np.pi * np.cosh(t) * REACH / steps
        coordinates.append(rest * share)
        rest = rest * left
    point = tuple(approximate(coordinate) for coordinate in (*coordinates, rest))
    for coordinate in point:
        coordinate.complement = total(other for other in point if other is not coordinate)
    twice, four_times = (np.prod([m * (index % m == 0) for index in indices], axis=0) for m in (2, 4))
    rim = np.any([abs(index) == steps for index in indices], axis=0)
    return Quadrature(point, approximate(weight), (twice, four_times), rim)


def integrated(body: Body, start: Number, end: Number, depth: int) -> Number:
    if start.infinite or end.infinite:
        raise Unknown
    nodes = rule(2, depth)
    return nodes.integral(body(start + (end - start) * nodes.point[0]) * (end - start))


def _nearby(body: Body, x: Number) -> Number:
    """A limit or slope may exist although the body has no value at some point near by."""
    try:
        return body(x)
    except Undefined:
        raise Unknown from None


def limit(body: Body, point: Number, side: int) -> Number:
    """From one side, by three values that are each many orders of magnitude further out than the last."""
    if not side:
        raise Unknown
    places = (
        far * exact(known_sign(point)) if point.infinite else point + exact(side) / far
        for far in LIMIT_SCALES
    )
    first, second, third = values = [_nearby(body, place) for place in places]
    if any(value.is_array or value.infinite for value in values):
        raise Unknown
    early, late = second - first, third - second
    if abs(late.rough) <= CONVERGED * min(abs(early.rough), 1) + late.error:
        return approximate(fine(third), abs(late.rough) + late.error)
    if late.sign and late.sign == early.sign:
        growth = late.rough / early.rough
        if growth > 1 / CONVERGED or abs(growth - 1) < CONVERGED**3:  # like a power, or like the logarithm
            return Number(late.sign * math.inf)
    raise Unknown


def derivative(body: Body, point: Number) -> Number:
    """Difference quotients from both sides must agree. Their spread is the error."""
    middle = body(point)
    for step in SLOPE_STEPS:
        moves = [exact(multiple * step) for multiple in (1, -1, 2, -2)]
        quotients = [(_nearby(body, point + move) - middle) / move for move in moves]
        slope = (quotients[0] + quotients[1]) / TWO
        if slope.infinite:
            break
        spread = sum(abs(gap.rough) + gap.error for gap in (quotient - slope for quotient in quotients))
        if np.all(spread < CONVERGED * (1 + abs(slope.rough))):
            return approximate(fine(slope), spread)
    raise Unknown
