"""The evaluator, extended to the package's distributions and to the terms of `choices`."""

import math
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from itertools import islice, product
from typing import Any

import numpy as np

from leveltwo.distributions import Dirichlet, Mixture
from leveltwo.losses import Record, expectation
from leveltwo.minimiser.pattern_search import locate
from leveltwo.proofs.language.settings import Setting
from leveltwo.proofs.language.terms import Expect, Volume
from leveltwo.proofs.language.variables import SIMPLEX, Expr, free
from leveltwo.proofs.numbers import calculus, precision
from leveltwo.proofs.numbers.evaluator import (
    FLOAT_ALLOWANCE,
    Coordinates,
    Evaluator,
    NumericMeasure,
    Values,
    depth_of,
    grid,
)
from leveltwo.proofs.numbers.precision import ONE, TWO, ZERO, Number, Undefined, Unknown, approximate, total
from leveltwo.proofs.values import choices, separable
from leveltwo.proofs.values.inputs import Distinct, Smooth, as_array, as_set, position, shares, typed
from leveltwo.proofs.values.numeric_losses import checkers_name

_VECTORS = (choices.Minimiser, choices.Atom, choices.Parameters)
_REFINEMENT = {2: 16, 3: 3}  # by classes; a reader's small λ or large α makes a narrow peak
_MOST_CORNERS = 90
_PROBES, _SINGLE_BITS = 16, 24  # a loss with many values, all of so few bits, works in single precision
_SINGLE_ROUNDING, _DOUBLE_ROUNDING = 1e-6, 1e-13
_STEEPEST = 100  # the slope that is allowed for in a reader's loss, relative to its size
# In operations: finding a loss's minimiser, and for each class its quantiles and its power
_SEARCH_COST, _QUANTILES_COST, _POWER_COST = 15_000, 800, 100
FAINTEST = 150  # a weight under exp(−FAINTEST) is left out, since its effect would be lost in rounding


class ReadersEvaluator(Evaluator):
    most_data_sets = 300

    def __init__(self, classes: int, record: Record | None) -> None:
        """Without a record, the statements must not be about a loss."""
        name = checkers_name(record) if record else "any"
        super().__init__(classes, Setting(name).sampled if name else record or "any")
        self.record = record
        self.has_ties = False  # as in the book's statements, where some sides are equal by design
        self.dropped = False  # whether a weight was too faint to keep
        self.misses_corners = False  # whether a ball has corners besides those of `Corners`
        self.has_rival = False  # whether the loss has a second minimiser on the data
        self.size, self._rounding = _size_and_rounding(record, classes) if record and not name else (1.0, 0.0)
        self._margins: dict[tuple[float, ...], Coordinates] = {}
        self._expected_losses: dict[Coordinates, Callable[[], Coordinates]] = {}

    def value(self, term: Expr, values: Values) -> Any:
        if isinstance(term, (*_VECTORS, choices.Tempered, choices.Carrier, choices.Corners, choices.Height)):
            return self._remembered(term, values)
        return super().value(term, values)

    def vector(self, term: Expr, values: Values) -> Coordinates:
        if isinstance(term, _VECTORS):
            return self._remembered(term, values)  # type: ignore[no-any-return]
        return super().vector(term, values)

    def loss(self, point: Coordinates, index: int) -> Number:
        if point in self._expected_losses:
            return self._expected_losses[point]()[index]
        if isinstance(self._loss, Record):
            return self._readers_loss(self._loss, point)[index]
        return super().loss(point, index)

    def _readers_loss(self, record: Record, point: Coordinates) -> Coordinates:
        """A function in floats may be off for the point's errors, and for its own cancellation."""
        self.charge(4, point[0])
        if (key := (record, *(point if point[0].is_array else position(point)))) not in self._memory:
            self.charge(4 * self.classes, point[0])
            error = self.size * (self._rounding + _STEEPEST * sum(x.error for x in point))
            self._memory[key] = _from_floats(record(as_array(point)), error)
        return self._memory[key]  # type: ignore[no-any-return]

    def mean(self, body: Any, measure: NumericMeasure, depth: int = 0) -> Number:
        if isinstance(measure, Smooth):
            measure = NumericMeasure(density=partial(self._height, measure))
        return super().mean(body, measure, depth)

    def _rule(self, depth: int) -> calculus.Quadrature:
        return calculus.rule(self.classes, depth, 1 if depth else _REFINEMENT.get(self.classes, 1))

    def _density(self, term: Expr, values: Values) -> NumericMeasure:
        """A product of powers is a Dirichlet density, so it needs no rule for the whole simplex."""
        if term.args[1] == SIMPLEX and (found := self._powers(term, values)):
            _, alpha, rest = found
            if term.variable not in free(rest):
                return Smooth(source=Dirichlet(as_array(alpha)))
        logarithm, rest = separable.split(term.body, term.variable)
        if term.args[1] != SIMPLEX or depth_of(term, values) or term.variable in free(rest):
            return super()._density(term, values)

        # It is normalised afresh from its peak, since at a small λ both exp(−D/λ) and its integral underflow.
        def log_height(point: Coordinates) -> Number:
            return self.number(logarithm, {**values, term.variable: point})

        if not math.isfinite(peak := np.nanmax(log_height(self._rule(0).point).rough)):
            raise Unknown
        mass = self.mean(lambda point: precision.exp(log_height(point) - typed(peak)), NumericMeasure())
        return NumericMeasure(density=lambda point: precision.exp(log_height(point) - typed(peak)) / mass)

    def _entropy(self, measure: NumericMeasure) -> Number:
        if isinstance(measure, Distinct):
            return -total(weight * precision.log(weight) for weight, _ in measure.atoms)
        return super()._entropy(measure)

    def _operator(self, term: Expr, values: Values) -> Number:
        if isinstance(term, Expect) and separable.is_additive(term.body, term.variable):
            source = getattr(self.measure(term.args[1], values), "source", None)
            if isinstance(source, Dirichlet | Mixture) and not depth_of(term, values):
                return self._by_margins(term, source, values)
        if isinstance(term, Volume) and term.args[1] == SIMPLEX and self.classes not in _REFINEMENT:
            return self._with_many_classes(term, values)
        return super()._operator(term, values)

    def _with_many_classes(self, term: Expr, values: Values) -> Number:
        """The integral of a product of powers times an additive term is a multiple of a Dirichlet mean."""
        if not (found := self._powers(term, values)):
            raise Unknown
        constant, alpha, rest = found
        mean = self._by_margins(Expect(rest, SIMPLEX, term.variable), Dirichlet(as_array(alpha)), values)
        return precision.exp(constant) * separable.volume(alpha) * mean

    def _powers(self, term: Expr, values: Values) -> tuple[Number, Coordinates, Expr] | None:
        """log C, α and g, if the body is C·Π θ_k^(α_k − 1)·g(θ) with an additive g."""
        logarithm, rest = separable.split(term.body, term.variable)
        if depth_of(term, values) or not separable.is_additive(rest, term.variable):
            return None
        self.charge(_POWER_COST * self.classes)
        found = separable.powers_in(
            lambda x: self.number(logarithm, {**values, term.variable: x}), self.classes
        )
        return (*found, rest) if found else None

    def _by_margins(self, term: Expr, source: Dirichlet | Mixture, values: Values) -> Number:
        """The mean of an additive term needs only each coordinate's beta distribution, for any K."""
        if isinstance(source, Mixture):
            parts = zip(shares(source.weights), source.components, strict=True)
            return total(
                weight * self._by_margins(term, part, values) for weight, part in parts if weight.sign
            )
        body = self._body(term, values, self._quantiles(source))
        return calculus.rule(2, 0).integral(body) if body.is_array else body

    def _quantiles(self, source: Dirichlet) -> Coordinates:
        """Each coordinate's quantiles. They stand in for a point, whose loss is the expected loss."""
        if (key := tuple(source.alpha)) not in self._margins:
            self.charge(_QUANTILES_COST * self.classes)
            alpha = source.alpha
            margins = [
                separable.beta_quantiles(own, np.delete(alpha, k).sum()) for k, own in enumerate(alpha)
            ]
            self._margins[key] = point = tuple(margins)
            self._points.add(point)
            self._expected_losses[point] = cache(partial(self._expected_loss, source))
        return self._margins[key]

    def _expected_loss(self, source: Dirichlet) -> Coordinates:
        assert self.record
        values, errors = expectation(source, self.record)
        return _from_floats(values, errors.max() + self.size * max(FLOAT_ALLOWANCE, self._rounding))

    def _notation(self, term: Expr, values: Values) -> Any:
        args = term.args
        if isinstance(term, _VECTORS):
            return self._chosen_vector(term, values)
        match term:
            case choices.Largest():
                found = [self._body(term, values, point) for _, point in self._atoms(args[1], values)]
                return _largest([value for value in found if not value.infinite])
            case choices.LargestOverLabels():
                return _largest([self._body(term, values, label) for label in self.labels])
            case choices.Tempered():
                return self._tempered(term, values)
            case choices.Carrier():
                measures = [self.measure(arg, values) for arg in args]
                if not all(measure.atoms for measure in measures):
                    return self.measure(SIMPLEX, values)
                return as_set(point for measure in measures[::-1] for _, point in measure.atoms)
            case choices.Corners():
                return self._corners(self.vector(args[0], values), self.number(args[1], values))
            case choices.Height():
                return self._height(self.measure(args[0], values), self.vector(args[1], values))
        return super()._notation(term, values)

    def _atoms(self, measure: Expr, values: Values) -> tuple[tuple[Number, Coordinates], ...]:
        if not (atoms := self.measure(measure, values).atoms):
            raise Undefined
        return atoms

    def _chosen_vector(self, term: Expr, values: Values) -> Coordinates:
        if isinstance(term, choices.Atom):
            return self._atoms(term.args[0], values)[term.args[1]][1]
        if isinstance(term, choices.Parameters):
            source = getattr(self.measure(term.args[0], values), "source", None)
            if not isinstance(source, Dirichlet):
                raise Undefined
            return tuple(map(typed, source.alpha))
        frequencies = self.vector(term.args[0], values)
        assert self.record
        if not self.record.strictly_proper:
            self.charge(_SEARCH_COST)
        best, rival, *_ = locate(as_array(frequencies), self.record)
        self.has_rival |= rival is not None
        return frequencies if np.array_equal(best, as_array(frequencies)) else shares(best)

    def _corners(self, centre: Coordinates, radius: Number) -> NumericMeasure:
        moves = product(range(1, self.classes), range(self.classes))
        corners = []
        for shift, loses in islice(moves, max(_MOST_CORNERS, self.classes)):
            moved = min(radius / TWO, centre[loses], key=lambda x: x.rough)
            self.misses_corners |= self.classes > (2 if moved is centre[loses] else 10)
            corner = list(centre)
            corner[loses] -= moved
            corner[(loses + shift) % self.classes] += moved
            corners.append(tuple(corner))
        return grid(corners)

    def _tempered(self, term: Expr, values: Values) -> NumericMeasure:
        weight = self.number(term.args[2], values)
        costs = {point: self._body(term, values, point) for _, point in self._atoms(term.args[1], values)}
        best = min(costs, key=lambda point: costs[point].rough)
        if weight.sign == 0 or costs[best].infinite:
            return Distinct(((ONE, best),))
        exponents = {point: (costs[best] - cost) / weight for point, cost in costs.items()}
        kept = {point: x for point, x in exponents.items() if x.rough > -FAINTEST}
        self.dropped |= any(not x.infinite for point, x in exponents.items() if point not in kept)
        # The costs' rounding is dropped, or a small λ would blow it up. Any nearby weights are a fair choice.
        factors = {point: precision.exp(approximate(precision.fine(x))) for point, x in kept.items()}
        normaliser = total(factors.values())
        return Distinct(tuple((factor / normaliser, point) for point, factor in factors.items()))

    def _height(self, measure: NumericMeasure, point: Coordinates) -> Number:
        if isinstance(measure, Smooth):
            density = np.exp(measure.source.logpdf(as_array(point)))
            return approximate(density, FLOAT_ALLOWANCE * density)
        if any(x.is_array for x in point):
            raise Unknown
        return next((weight for weight, atom in measure.atoms if position(atom) == position(point)), ZERO)


def _from_floats(values: Any, error: Any) -> Coordinates:
    """A number for each class, from a function that works in floats. ``error`` is what rounding adds to."""
    return tuple(
        precision.INFINITY
        if np.all(value == math.inf)
        else approximate(value, error + FLOAT_ALLOWANCE * abs(value))
        for value in np.moveaxis(values, -1, 0)
    )


def _size_and_rounding(record: Record, classes: int) -> tuple[float, float]:
    """How large a reader's loss typically is, and the share of that which may be rounding error."""
    with suppress(ValueError):  # it may have no value at points that the reader never asks about
        values = abs(record(np.random.default_rng(0).dirichlet(np.ones(classes), _PROBES)))
        if len(values := values[np.isfinite(values) & (values > 0)]):
            is_single = len(set(values)) > _PROBES and (np.frexp(values)[0] * 2**_SINGLE_BITS % 1 == 0).all()
            return float(np.median(values)), _SINGLE_ROUNDING if is_single else _DOUBLE_ROUNDING
    return 1.0, _DOUBLE_ROUNDING


def _largest(numbers: list[Number]) -> Number:
    if not numbers:
        raise Undefined
    if any(number.is_array for number in numbers):
        return precision.larger(*numbers)
    return max(numbers, key=lambda number: number.rough if number.infinite else precision.fine(number))
