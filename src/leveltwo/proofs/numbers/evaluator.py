"""The value of a term at given numbers."""

import itertools
import math
import random
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache, partial
from typing import Any, TypeAlias

import numpy as np
import sympy as sp

from leveltwo.proofs.language.terms import (
    ENT,
    L1,
    Atoms,
    Call,
    Coordinate,
    Density,
    Expect,
    Frequencies,
    Integrated,
    Limit,
    Listed,
    Operator,
    OverClasses,
    OverLabels,
    Positive,
    ProductOverClasses,
    Same,
    Size,
    Slope,
    Summed,
    Term,
    Vector,
    Vertex,
    Volume,
    Weighted,
    bare,
    is_vector,
    theta,
)
from leveltwo.proofs.language.variables import CONSTANTS, Expr, K, Y, free
from leveltwo.proofs.numbers import calculus, precision
from leveltwo.proofs.numbers.precision import (
    ONE,
    TWO,
    ZERO,
    Number,
    Undefined,
    Unknown,
    exact,
    product,
    total,
    whole,
)

Coordinates: TypeAlias = tuple[Number, ...]
Values: TypeAlias = Mapping[Any, Any]  # a variable's Number, Coordinates, NumericMeasure or Python function

FLOAT_ALLOWANCE = 1e-12
MAX_TERMS = 1000
NODES_PER_OPERATION = 400  # an operation on so many floats costs as much as one on fractions
FUNCTION_COST = {"exp": 6, "log": 6, "Pow": 3, "gamma": 20, "loggamma": 30, "polygamma": 400}
CLASS = "class"  # a vector is evaluated one coordinate at a time, and this key of the values says which


@dataclass(frozen=True, eq=False)
class NumericMeasure:
    """Weighted atoms or, if there are none, a density on the simplex."""

    atoms: tuple[tuple[Number, Coordinates], ...] = ()
    density: Callable[[Coordinates], Number] = lambda point: ONE
    size: Number | None = None  # only a region has one
    depth: int = 0  # the number of outer integrals that it varies with


def grid(points: list[Coordinates]) -> NumericMeasure:
    share = exact(Fraction(1, len(points)))
    return NumericMeasure(tuple((share, point) for point in points), size=exact(len(points)))


@lru_cache(maxsize=50_000)
def _inputs(term: Expr) -> tuple[Any, ...]:
    return (*free(term), CLASS) if is_vector(term) else tuple(free(term))


def _depth(value: Any) -> int:
    """How many integrals' nodes a value varies with."""
    if isinstance(value, tuple):
        return max(map(_depth, value))
    if isinstance(value, Number):
        return int(value.value.ndim) if value.is_array else 0
    return value.depth if isinstance(value, NumericMeasure) else 0


def depth_of(term: Expr, values: Values) -> int:
    return max((_depth(values.get(variable)) for variable in free(term)), default=0)


@lru_cache(maxsize=1000)
def _coefficients(seed: str, count: int) -> list[Number]:
    source = random.Random(seed)
    return [exact(Fraction(source.choice((-1, 1)) * source.randint(1, 12), 4)) for _ in range(count)]


def arbitrary(seed: str, inputs: Coordinates) -> Number:
    """A smooth, bounded function with no symmetry or convexity. It is rational, so that it stays exact."""
    shift, height, offset, *slopes = _coefficients(seed, len(inputs) + 3)
    u = shift + total(slope * x for slope, x in zip(slopes, inputs, strict=True))
    return offset + height * (u + shift) / (ONE + u * u)


def weighted(weight: Number, body: Callable[[], Number]) -> Number:
    """The product, in which a weight of 0 excuses the body from having a value."""
    if weight.sign == 0:
        return ZERO
    try:
        return weight * body()
    except Undefined:
        if weight.sign is None:
            raise Unknown from None
        raise


def _class(values: Values) -> int:
    if CLASS not in values:
        raise Unknown  # a vector stands where a number should
    return int(values[CLASS])


def _require_distribution(weights: Coordinates) -> None:
    if any(weight.ever_negative for weight in weights) or (total(weights) - ONE).sign:
        raise Undefined


def _counts(size: int, classes: int) -> Iterator[tuple[int, ...]]:
    for labels in itertools.combinations_with_replacement(range(classes), size):
        yield tuple(map(labels.count, range(classes)))


class Evaluator:
    """Evaluates terms for one number of classes and one loss. It may raise `Undefined` or `Unknown`."""

    most_data_sets = 70  # in a sum over all of them

    def __init__(self, classes: int, loss: Expr, seed: int = 0, budget: float = math.inf) -> None:
        """``loss`` is "brier", "log", "any", or a formula in θ and Y."""
        self.classes, self._loss, self.seed = classes, loss, seed
        self.labels = [exact(label) for label in range(1, classes + 1)]
        self.spent, self.budget = 0.0, budget  # in arithmetic operations, so that every run does the same
        self.estimated = False  # whether any value so far rests on an estimate
        self._memory: dict[tuple[Any, ...], Any] = {}
        self._squares: dict[Coordinates, Number] = {}
        self._points: set[Coordinates] = set()
        height = exact(math.factorial(classes - 1))
        self._simplex = NumericMeasure(density=lambda point: height, size=ONE / height)

    def charge(self, operations: float, like: Number = ONE) -> None:
        self.spent += operations * (2 + like.value.size / NODES_PER_OPERATION if like.is_array else 1)
        if self.spent > self.budget:
            raise Unknown

    def value(self, term: Expr, values: Values) -> Any:
        """A term of any kind."""
        return self.vector(term, values) if is_vector(term) else self._remembered(term, values)

    def number(self, term: Expr, values: Values) -> Number:
        if not isinstance(result := self._remembered(term, values), Number):
            raise Unknown
        return result

    def measure(self, term: Expr, values: Values) -> NumericMeasure:
        if not isinstance(result := self._remembered(term, values), NumericMeasure):
            raise Unknown
        return result

    def vector(self, term: Expr, values: Values) -> Coordinates:
        if isinstance(term, Vector):
            return tuple(values[term])
        return tuple(self.number(term, {**values, CLASS: index}) for index in range(self.classes))

    def point(self, term: Expr, values: Values) -> Coordinates:
        if (point := self.vector(term, values)) not in self._points:
            _require_distribution(point)
            self._points.add(point)
        return point

    def index(self, label: Expr, values: Values) -> int:
        """A label's position, counted from 0."""
        if not 1 <= (number := whole(self.number(label, values))) <= self.classes:
            raise Undefined
        return number - 1

    def loss(self, point: Coordinates, index: int) -> Number:
        if self._loss == "brier":
            if point not in self._squares:  # once for all the labels, which matters with many classes
                self.charge(2 * self.classes, point[index])
                self._squares[point] = ONE + total(x * x for x in point)
            return self._squares[point] - TWO * point[index]
        self.charge(4 * self.classes, point[index])
        match self._loss:
            case "log":
                return precision.INFINITY if point[index].sign == 0 else -precision.log(point[index])
            case sp.Basic():
                return self.number(self._loss, {theta: point, Y: self.labels[index]})
        return arbitrary(f"loss {self.seed} {index}", point)

    def mean(self, body: Callable[[Coordinates], Number], measure: NumericMeasure, depth: int = 0) -> Number:
        """The expectation of a body that varies with ``depth`` outer integrals."""
        if measure.atoms:
            self.charge(2 * len(measure.atoms))
            return total(weighted(weight, partial(body, point)) for weight, point in measure.atoms)
        self.estimated = True
        rule = self._rule(max(depth, measure.depth))
        density = measure.density(rule.point)
        self.charge(10, rule.weight)
        if (integrand := body(rule.point)).infinite and not np.any(density.rough > 0):
            raise Unknown
        return rule.integral(integrand, density)

    def _rule(self, depth: int) -> calculus.Quadrature:
        return calculus.rule(self.classes, depth)

    def _remembered(self, term: Expr, values: Values) -> Any:
        """Values compare by identity. A subterm is evaluated again only if one of its variables moved."""
        key = (term, *map(values.get, _inputs(term)))
        if (result := self._memory.get(key)) is None:
            result = self._memory[key] = self._evaluate(bare(term), values)
            cost = FUNCTION_COST.get(type(term).__name__, len(term.args)) + 1
            self.charge(cost, result if isinstance(result, Number) else ONE)
        return result

    def _evaluate(self, term: Expr, values: Values) -> Any:
        if term in CONSTANTS:
            return self.labels[-1] if term == K else self._simplex
        if isinstance(term, sp.Symbol):
            return values[term][_class(values)] if isinstance(term, Vector) else values[term]
        if isinstance(term, Operator):
            return self._operator(term, values)
        if isinstance(term, Term):
            return self._notation(term, values)
        return self._arithmetic(term, values)

    def _arithmetic(self, term: Expr, values: Values) -> Any:
        numbers = (self.number(arg, values) for arg in term.args)
        match term:
            case sp.Rational():
                return exact(Fraction(term.p, term.q))
            case sp.Float():
                value = precision.MP.mpf(term._mpf_)
                return precision.approximate(value, FLOAT_ALLOWANCE * abs(value)) if value else ZERO
            case sp.Add(args=(sp.S.One, sp.Mul(args=(sp.S.NegativeOne, subtracted)))):
                return self.number(subtracted, values).complement or total(numbers)
            case sp.Add():
                return total(numbers)
            case sp.Mul():
                return product(numbers)
        if term in (sp.nan, sp.zoo):
            raise Undefined
        if (function := precision.FUNCTIONS.get(type(term))) is None:
            raise Unknown
        return function(*numbers)

    def _notation(self, term: Expr, values: Values) -> Any:
        args = term.args
        match term:
            case Coordinate():
                return self.number(args[0], {**values, CLASS: self.index(args[1], values)})
            case L1():
                return self.loss(self.point(args[0], values), self.index(args[1], values))
            case Listed():
                if len(args) != self.classes:
                    raise Undefined
                return self.number(args[_class(values)], values)
            case Vertex():
                return exact(int(self.index(args[0], values) == _class(values)))
            case Same():
                return exact(int(self.index(args[0], values) == self.index(args[1], values)))
            case Positive():
                return precision.indicator(self.number(args[0], values))
            case Weighted():
                return weighted(self.number(args[0], values), partial(self.number, args[1], values))
            case Call():
                return self._call(args[0], args[1:], values)
            case ENT():
                return self._entropy(self.measure(args[0], values))
            case Size():
                return self._size(args[0], values)
            case Atoms():
                atoms = tuple((self.number(w, values), self.point(p, values)) for w, p in term.pairs)
                _require_distribution(tuple(weight for weight, _ in atoms))
                return NumericMeasure(atoms, depth=depth_of(term, values))
            case Frequencies():
                atoms = self._frequencies(whole(self.number(args[0], values)), self.point(args[1], values))
                return NumericMeasure(atoms, depth=depth_of(term, values))
            case Density():
                return self._density(term, values)
        raise Unknown

    def _call(self, function: Expr, arguments: tuple[Expr, ...], values: Values) -> Any:
        given = [
            self.vector(argument, values) if isinstance(parameter, Vector) else self.value(argument, values)
            for parameter, argument in zip(function.parameters, arguments, strict=True)
        ]
        key = (values[function], *given)  # the same arguments give the very same number
        if key not in self._memory:
            self._memory[key] = values[function](self, *given)
        return self._memory[key]

    def _size(self, region: Expr, values: Values) -> Number:
        if (size := self.measure(region, values).size) is None:
            raise Unknown
        return size

    def _entropy(self, measure: NumericMeasure) -> Number:
        if not measure.atoms:
            raise Undefined
        masses: dict[Coordinates, Number] = {}
        for weight, point in measure.atoms:
            self.charge(10 + len(masses))
            twin = next((other for other in masses if same_point(point, other)), point)
            masses[twin] = masses.get(twin, ZERO) + weight
        return -total(weighted(mass, partial(precision.log, mass)) for mass in masses.values())

    def _frequencies(self, size: int, point: Coordinates) -> tuple[tuple[Number, Coordinates], ...]:
        if size < 1:
            raise Undefined
        if math.comb(size + self.classes - 1, self.classes - 1) > self.most_data_sets:
            raise Unknown
        shares = [exact(Fraction(count, size)) for count in range(size + 1)]
        atoms = []
        for counts in _counts(size, self.classes):
            self.charge(4 * self.classes, point[0])
            orders = math.factorial(size) // math.prod(map(math.factorial, counts))
            chance = exact(orders) * product(map(precision.power, point, map(exact, counts)))
            if chance.sign != 0:
                atoms.append((chance, tuple(shares[count] for count in counts)))
        return tuple(atoms)

    def _density(self, term: Expr, values: Values) -> NumericMeasure:
        region, size = self.measure(term.args[1], values), self._size(term.args[1], values)
        depth = depth_of(term, values)

        def height(point: Coordinates) -> Number:
            if (value := self._body(term, values, point)).ever_negative:
                raise Undefined
            return value

        _require_distribution((size * self.mean(height, region, depth),))
        return NumericMeasure(tuple((height(point), point) for _, point in region.atoms), height, depth=depth)

    def _body(self, binder: Expr, values: Values, value: Any) -> Number:
        if isinstance(value, tuple) != isinstance(binder.variable, Vector):
            raise Unknown
        self.charge(1)
        return self.number(binder.body, {**values, binder.variable: value})

    def _operator(self, term: Expr, values: Values) -> Number:
        body, args = partial(self._body, term, values), term.args[1:-1]
        match term:
            case Expect():
                return self.mean(body, self.measure(args[0], values), depth_of(term, values))
            case Volume():
                region = self.measure(args[0], values)
                return self._size(args[0], values) * self.mean(body, region, depth_of(term, values))
            case OverLabels():
                chances = zip(self.point(args[0], values), self.labels, strict=True)
                return total(weighted(chance, partial(body, label)) for chance, label in chances)
            case OverClasses():
                return total(map(body, self.labels))
            case ProductOverClasses():
                return product(map(body, self.labels))
        numbers = [self.number(arg, values) for arg in args]
        if isinstance(term, Summed) and not numbers[1].infinite:
            first, last = map(whole, numbers)
            if not -1 <= last - first < MAX_TERMS:
                raise Unknown  # too long, or backwards, where conventions differ
            return total(body(exact(n)) for n in range(first, last + 1))
        self.estimated = True
        match term:
            case Integrated():
                return calculus.integrated(body, numbers[0], numbers[1], depth_of(term, values))
            case Limit():
                return calculus.limit(body, numbers[0], whole(numbers[1]))
            case Slope():
                return calculus.derivative(body, numbers[0])
        raise Unknown


def within(point: Coordinates, measure: NumericMeasure) -> bool:
    if measure.atoms:
        atoms = [atom for _, atom in measure.atoms]
        return point in atoms or any(same_point(point, atom) for atom in atoms)
    return all(precision.known_sign(x) > 0 for x in point) and not (total(point) - ONE).sign


def same_point(first: Coordinates, second: Coordinates) -> bool:
    unsure = False
    for x, y in zip(first, second, strict=True):
        if sign := (x - y).sign:
            return False
        unsure |= sign is None
    if unsure:
        raise Unknown
    return True
