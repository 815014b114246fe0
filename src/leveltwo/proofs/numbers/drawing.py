"""Random values of each kind of variable."""

import itertools
import random
from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache, partial
from operator import itemgetter
from typing import Any

import numpy as np
import sympy as sp

from leveltwo.proofs.language.terms import Point, Vector
from leveltwo.proofs.language.variables import Expr, FiniteMeasure, Label, Measure, Region, is_a_value
from leveltwo.proofs.numbers.evaluator import Coordinates, Evaluator, NumericMeasure, arbitrary, grid
from leveltwo.proofs.numbers.precision import ONE, Number, Unknown, exact, total

SPECIAL = [exact(Fraction(x)) for x in ("0", "1", "-1", "1/2", "2", "3", "-2", "-1/2", "1/10", "9/10", "4")]
EXTREME = [exact(Fraction(x)) for x in ("1e-6", "1e-3", "0.999", "10", "37", "1e3", "1e6", "-1e-3", "-1e3")]
ORDINARY = [exact(Fraction(n, 21)) for n in (*range(-105, 148), *range(1, 21), *range(1, 21))]
_SIGNS = {"positive": {1}, "negative": {-1}, "zero": {0}, "nonnegative": {0, 1}, "nonpositive": {-1, 0}}
_KINDS = {"integer", "even", "odd", "prime", "composite", "rational", "algebraic"}


@lru_cache(maxsize=50_000)
def _allows(variable: Expr, x: Number) -> bool:
    """Whether the number certainly meets the variable's assumptions."""
    facts = variable.assumptions0
    if x.infinite or not facts.get("real", True):
        return False
    signs = {-1, 0, 1} if x.sign is None else {x.sign}
    if any((sign in _SIGNS[name]) != facts[name] for name in _SIGNS.keys() & facts for sign in signs):
        return False
    if not x.is_exact:
        return not facts.keys() & {"integer", "rational", "algebraic"}
    return all(getattr(sp.Rational(x.value), f"is_{name}") == facts[name] for name in _KINDS & facts.keys())


@lru_cache(maxsize=1000)
def _pools(variable: Expr) -> list[list[Number]]:
    pools = [[x for x in pool if _allows(variable, x)] for pool in (SPECIAL, ORDINARY, EXTREME)]
    return [pool for pool, share in zip(pools, (4, 5, 1), strict=True) for _ in range(share) if pool]


def fits(variable: Expr, value: Any, classes: int) -> bool:
    """Whether a value is of the variable's kind. A counterexample of another kind would be none."""
    if isinstance(variable, Measure):
        if not isinstance(value, NumericMeasure) or (isinstance(variable, Region) and value.size is None):
            return False
        return bool(value.atoms) or not isinstance(variable, FiniteMeasure)
    if isinstance(variable, Vector):
        if not isinstance(value, tuple) or not all(_allows(variable, x) for x in value):
            return False
        return not isinstance(variable, Point) or not (total(value) - ONE).sign
    if not isinstance(value, Number) or not is_a_value(variable) or not _allows(variable, value):
        return False
    return not isinstance(variable, Label) or value.value <= classes


def _normalised(parts: Sequence[Number]) -> Coordinates:
    scale = ONE / total(parts)
    return tuple(part * scale for part in parts)


def _draw_number(variable: Expr, source: random.Random) -> Number:
    if not (pools := _pools(variable)):
        raise Unknown
    return source.choice(source.choice(pools))


def draw_point(classes: int, source: random.Random, interior: bool = False) -> Coordinates:
    parts = [source.randint(1, 9) for _ in range(classes)]
    chosen = source.randrange(classes)
    match source.choice(("inside",) * 4 + ("centre", "near") + (() if interior else ("face", "vertex"))):
        case "centre":
            parts = [1] * classes
        case "near":
            parts[chosen] *= 100
        case "face":
            parts[chosen] = 0
        case "vertex":
            parts = [int(index == chosen) for index in range(classes)]
    return tuple(exact(Fraction(part, sum(parts))) for part in parts)


def draw(variable: Expr, classes: int, source: random.Random) -> Any:
    if not is_a_value(variable):
        return partial(_drawn_function, variable, source.random())
    if isinstance(variable, Region):
        points = [draw_point(classes, source, interior=True) for _ in range(source.choice((1, 2, 3, 3, 4)))]
        return grid(list({tuple(x.value for x in point): point for point in points}.values()))
    if isinstance(variable, Measure):
        weights = draw_point(source.choice((1, 2, 2, 3)), source, interior=True)
        return NumericMeasure(tuple((weight, draw_point(classes, source)) for weight in weights))
    if isinstance(variable, Point):
        return draw_point(classes, source)
    if isinstance(variable, Vector):
        return tuple(_draw_number(variable, source) for _ in range(classes))
    if isinstance(variable, Label):
        return exact(source.randint(1, classes))
    return _draw_number(variable, source)


def _features(evaluator: Evaluator, value: Any) -> Coordinates:
    """The numbers through which a drawn function sees an argument."""
    if not isinstance(value, NumericMeasure):
        return value if isinstance(value, tuple) else (value,)
    means = [evaluator.mean(itemgetter(index), value) for index in range(1, evaluator.classes)]
    return (*means, evaluator.mean(lambda point: point[0] * point[0], value))


def _drawn_function(function: Expr, seed: float, evaluator: Evaluator, *arguments: Any) -> Any:
    inputs = tuple(x for argument in arguments for x in _features(evaluator, argument))

    def wave(part: object) -> Number:
        evaluator.charge(8 + 2 * len(inputs), inputs[0] if inputs else ONE)
        return arbitrary(f"{seed} {part}", inputs)

    def tilted(name: object, parts: Sequence[Number]) -> Coordinates:
        waves = [wave((name, i)) for i in range(len(parts))]
        return _normalised([part * (ONE + w * w) for part, w in zip(parts, waves, strict=True)])

    result = function.returns("result")
    if isinstance(result, Measure):
        weights, points = zip(*draw(result, evaluator.classes, random.Random(seed)).atoms, strict=True)
        atoms = tuple(
            zip(tilted("weights", weights), itertools.starmap(tilted, enumerate(points)), strict=True)
        )
        return NumericMeasure(atoms, depth=max((np.ndim(x.rough) for x in inputs), default=0))
    return wave("value")
