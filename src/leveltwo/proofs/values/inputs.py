"""From a reader's arguments to the evaluator's values, and back."""

from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from leveltwo import distributions, simplex
from leveltwo.proofs.language.terms import Point, Vector
from leveltwo.proofs.language.variables import Expr, Measure, is_a_set
from leveltwo.proofs.numbers.evaluator import Coordinates, NumericMeasure, grid
from leveltwo.proofs.numbers.precision import Number, exact

MOST_CLASSES, MOST_POINTS = 100, 2000
_SIMPLE_DENOMINATOR = 10**6  # of a fraction that a float is taken to stand for, such as 1/3 or 1 − 0.7
_ROUNDING = 4 * np.finfo(float).eps


@dataclass(frozen=True, eq=False)
class Smooth(NumericMeasure):
    """A distribution of the package that has a density."""

    source: Any = None


class Distinct(NumericMeasure):
    """Atoms of which no two are at the same point."""


def _fraction(x: float) -> Fraction:
    simple = Fraction(x).limit_denominator(_SIMPLE_DENOMINATOR)
    return simple if abs(simple - x) <= _ROUNDING * abs(x) else Fraction(repr(float(x)))


def typed(x: float) -> Number:
    """The exact number that a float stands for."""
    return exact(_fraction(x))


def shares(probabilities: Iterable[float]) -> Coordinates:
    """Exact numbers that add up to 1. The largest takes up the rounding."""
    parts = [_fraction(x) for x in probabilities]
    parts[parts.index(max(parts))] += 1 - sum(parts)
    return tuple(map(exact, parts))


def as_array(point: Coordinates) -> Any:
    """In floats, with the classes on the last axis."""
    return np.maximum(np.stack(np.broadcast_arrays(*(x.rough for x in point)), axis=-1), 0)


def position(point: Coordinates) -> tuple[Any, ...]:
    """A key that equal points share."""
    return tuple(x.value for x in point)


def as_set(points: Iterable[Coordinates]) -> NumericMeasure:
    uniform = grid(list({position(point): point for point in points}.values()))
    return Distinct(uniform.atoms, size=uniform.size)


def _one_vector(array: simplex.Array, name: str) -> simplex.Array:
    if array.ndim != 1:
        raise ValueError(f"{name} has shape {array.shape}; give one entry for each class, and no batch.")
    if len(array) > MOST_CLASSES:
        raise ValueError(f"{name} has {len(array)} classes; give at most {MOST_CLASSES}.")
    return array


def as_point(value: Any, name: str) -> Coordinates:
    return shares(_one_vector(simplex.as_probabilities(value, name), name))


def as_counts(value: Any) -> Coordinates:
    return tuple(map(typed, _one_vector(simplex.as_data_set(value), "counts")))


def _as_points(value: Any, name: str) -> list[Coordinates]:
    points = simplex.as_probabilities(value, name)
    if points.ndim != 2 or not 1 <= len(points) <= MOST_POINTS:
        raise ValueError(
            f"{name} has shape {points.shape}; give one point a row, 1 to {MOST_POINTS:,} of them."
        )
    return [shares(_one_vector(point, name)) for point in points]


def as_measure(value: Any, name: str) -> NumericMeasure:
    """Points of weight 0 are left out, and equal points merged."""
    if isinstance(value, distributions.Distribution):
        mean = _one_vector(value.mean, f"the mean of {name}")
        if not isinstance(value, distributions.Dirac):
            return Smooth(source=value)
        value = [1], [mean]
    if not isinstance(value, tuple | list) or len(value) != 2:
        raise ValueError(f"{name} is {value!r}; give (weights, points), or a Dirac, Dirichlet or Mixture.")
    points = _as_points(value[1], f"the points of {name}")
    weights = simplex.as_weights(value[0], f"the weights of {name}", len(points), "points")
    atoms: dict[tuple[Any, ...], tuple[Number, Coordinates]] = {}
    for weight, point in zip(shares(weights), points, strict=True):
        if weight.sign:
            earlier, _ = atoms.get(position(point), (exact(0), point))
            atoms[position(point)] = earlier + weight, point
    return Distinct(tuple(atoms.values()))


def as_value(variable: Expr, value: Any, name: str) -> Any:
    """What a reader gives for one variable, read according to its kind."""
    if isinstance(variable, Measure) and is_a_set(variable):
        return as_set(_as_points(value, name))
    if isinstance(variable, Measure):
        if isinstance(value, list | tuple | np.ndarray) and all(map(np.isscalar, value)):
            value = [1], [value]  # a point stands for the Dirac measure there
        return as_measure(value, name)
    if isinstance(variable, Point):
        return as_point(value, name)
    array = simplex.as_numbers(value, name)
    if isinstance(variable, Vector):
        return tuple(map(typed, _one_vector(array, name)))
    if array.ndim:
        raise ValueError(f"{name} is {value!r}; give one number.")
    return typed(float(array))


def classes_of(value: Any) -> int | None:
    if isinstance(value, Smooth):
        return len(value.source.mean)
    if isinstance(value, NumericMeasure):
        return len(value.atoms[0][1])
    return len(value) if isinstance(value, tuple) else None


def plain(value: Any) -> Any:
    """In the form in which a reader would give it. A function, or the whole simplex, has none."""
    if isinstance(value, Number):
        return float(value.rough)
    if isinstance(value, tuple):
        return tuple(map(plain, value))
    if isinstance(value, Smooth):
        return value.source
    if not isinstance(value, NumericMeasure) or not value.atoms:
        return None
    weights, points = zip(*value.atoms, strict=True)
    return plain(points) if value.size else (plain(weights), plain(points))
