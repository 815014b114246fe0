"""Which values to try. A poor choice may miss a counterexample, but cannot make one."""

import itertools
import random
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache, partial
from typing import Any

from leveltwo.proofs.language.formulas import And, Compare, ForAll, Implies, Within, outermost
from leveltwo.proofs.language.terms import Coordinate, Function, Point, Vector, Vertex, bare
from leveltwo.proofs.language.variables import Expr, Label, Measure, free, is_a_value
from leveltwo.proofs.numbers import precision
from leveltwo.proofs.numbers.drawing import SPECIAL, draw, draw_point, fits
from leveltwo.proofs.numbers.evaluator import Coordinates, Evaluator, NumericMeasure, Values, grid
from leveltwo.proofs.numbers.precision import ONE, Undefined, Unknown, exact

DRAWS = 6  # for a quantified variable, besides the values in scope
FREE_EVERY = 5  # one sample in so many ignores the hints
WIDEST_EVERY = 4  # one in so many puts a distribution evenly on the vertices
MARGINS = [exact(Fraction(x)) for x in ("1e-6", "1/100", "1/7", "1/2", "1", "2", "5")]
SMALL_AND_LARGE = [exact(Fraction(1, 1000)), exact(30)]  # the usual witnesses of "there is"


def conjuncts(formula: Expr) -> list[Expr]:
    if isinstance(formula := outermost(formula), And):
        return [part for arg in formula.args for part in conjuncts(arg)]
    return [formula]


def conditions(formula: Expr) -> list[Expr]:
    """What a formula assumes before it claims anything."""
    if isinstance(formula := outermost(formula), Implies):
        return conjuncts(formula.args[0]) + conditions(formula.args[1])
    return []


def carrier(quantifier: Expr) -> Expr | None:
    """The measure to whose atoms a quantifier confines its variable."""
    universal = isinstance(quantifier, ForAll)
    match (conditions if universal else conjuncts)(quantifier.body):
        case [Within(args=(point, measure)), *_]:
            if point == quantifier.variable and point not in free(measure):
                return measure
    return None


class Chooser:
    """The values of one sample. ``holds`` says whether a condition is true at some values."""

    def __init__(
        self,
        evaluator: Evaluator,
        hints: list[tuple[Expr, Expr]],
        choices: Values,
        holds: Callable[[Expr, Values], bool],
    ) -> None:
        self.evaluator, self.hints, self.choices, self.holds = evaluator, hints, choices, holds
        self.classes, self.source = evaluator.classes, random.Random(evaluator.seed)
        self.hinted: set[Any] = set()  # pairs of a variable and the value that a hint gave it
        self._drawn: dict[Expr, list[Any]] = {}  # shared by all quantifiers over a variable, to reuse results

    def values(self, variables: list[Expr], wanted: list[Expr]) -> Values:
        """Values for the free variables, at which the wanted conditions are likely to hold."""
        values: dict[Expr, Any] = {}
        for variable in variables:
            values[variable] = self._first_value(variable, values)
        self.evaluator.charge(5 * len(variables))
        for condition in wanted:
            self._meet(condition, values, set())
        fixed: set[Expr] = set()
        if self.evaluator.seed % FREE_EVERY != FREE_EVERY - 1:
            for variable, term in self.hints:
                for value in self._offered(variable, term, values):
                    values[variable] = value
                    self.hinted.add((variable, value))
                    fixed |= free(term) | {variable}
        for condition in wanted:  # again, since meeting one may have spoilt another
            self._meet(condition, values, fixed)
        return values

    def candidates(self, quantifier: Expr, values: Values) -> tuple[list[Any], bool]:
        """Values for a quantifier's variable, the best first, and whether they are all that matter."""
        variable, classes = quantifier.variable, self.classes
        if isinstance(variable, Label):
            return self.evaluator.labels, True
        if isinstance(variable, Point) and (term := carrier(quantifier)) is not None:
            measure = self.evaluator.measure(term, values)
            return self._support(measure), bool(measure.atoms)
        offers = [*self.choices.items(), *self.hints]
        found = [x for v, term in offers if v == variable for x in self._offered(v, term, values)]
        drawn = self._drawn_for(variable)
        universal = isinstance(quantifier, ForAll)
        for condition in (conditions if universal else conjuncts)(quantifier.body):
            if any(move[0] == variable for move in _moves(condition)):
                moved = {**values, variable: drawn[-1]}
                self._meet(condition, moved, set(values) - {variable})
                found.append(moved[variable])
        if not universal and not variable.is_integer:  # a large N is costly
            found += [x for x in SMALL_AND_LARGE if fits(variable, x, classes)]
        for pair in itertools.zip_longest(self._in_scope(variable, values), drawn):
            found += [value for value in pair if value is not None]
        return list(dict.fromkeys(found)), False

    def _drawn_for(self, variable: Expr) -> list[Any]:
        classes = self.classes
        if variable not in self._drawn:
            centre = (exact(Fraction(1, classes)),) * classes
            self._drawn[variable] = [x for x in (*SPECIAL[:3], centre) if fits(variable, x, classes)]
        drawn = self._drawn[variable]
        while len(drawn) < DRAWS:
            self.evaluator.charge(5)
            drawn.append(draw(variable, classes, self.source))
        return drawn[:DRAWS]

    def _first_value(self, variable: Expr, values: Values) -> Any:
        """The first samples give every number the same special value. Later ones sometimes repeat a value."""
        seed, classes = self.evaluator.seed, self.classes
        if seed % 2 == 0 and seed // 2 < len(SPECIAL) and fits(variable, SPECIAL[seed // 2], classes):
            return SPECIAL[seed // 2]
        if seed % WIDEST_EVERY == 1 and type(variable) is Measure:  # the most spread that there can be
            vertices = [self.evaluator.vector(Vertex(y + 1), {}) for y in range(classes)]
            return replace(grid(vertices), size=None)
        if self.source.random() < 1 / 6 and (others := self._in_scope(variable, values)):
            return self.source.choice(others)
        return draw(variable, classes, self.source)

    def _in_scope(self, variable: Expr, values: Values) -> list[Any]:
        found = list(values.values())
        if isinstance(variable, Measure):
            found = [NumericMeasure(((ONE, values[v]),)) for v in values if isinstance(v, Point)] + found
        return [value for value in found if fits(variable, value, self.classes)]

    def _offered(self, variable: Expr, term: Expr, values: Values) -> list[Any]:
        """The term's value, if it has one that the variable may take."""
        if isinstance(variable, Function):
            return [partial(given_function, variable, term, dict(values))]
        with suppress(Undefined, Unknown):
            evaluate = self.evaluator.vector if isinstance(variable, Vector) else self.evaluator.value
            if fits(variable, value := evaluate(term, values), self.classes):
                return [value]
        return []

    def _meet(self, condition: Expr, values: dict[Expr, Any], fixed: set[Expr]) -> None:
        """Tries to make a condition true by moving a variable that stands alone in it."""
        moves = [move for move in _moves(condition) if move[0] in values and move[0] not in fixed]
        if not moves or self.holds(condition, values):
            return
        self.source.shuffle(moves)
        for variable, sign, term in moves:
            with suppress(Undefined, Unknown):
                targets = self._targets(variable, sign, term, values)
                if fitting := [value for value in targets if fits(variable, value, self.classes)]:
                    values[variable] = self.source.choice(fitting)
                    return

    def _targets(self, variable: Expr, sign: str, term: Expr, values: Values) -> list[Any]:
        if sign == "in":
            return self._support(self.evaluator.measure(term, values))
        if sign == "==":
            return self._offered(variable, term, values)
        margins = MARGINS if ">" in sign else [-margin for margin in MARGINS]
        if isinstance(variable, Vector):
            return [tuple(x + self.source.choice(margins[1:]) for x in self.evaluator.vector(term, values))]
        bound = self.evaluator.number(term, values)
        start = precision.floor(bound) if variable.is_integer else bound
        self.evaluator.charge(3 * len(MARGINS))
        moved = [start + margin for margin in margins]
        return [*moved, bound, bound] if sign in ("<=", ">=") else moved

    def _support(self, measure: NumericMeasure) -> list[Coordinates]:
        if measure.atoms:
            return [point for _, point in measure.atoms]
        return [draw_point(self.classes, self.source, interior=True) for _ in range(DRAWS)]


def given_function(function: Expr, term: Expr, values: Values, evaluator: Evaluator, *arguments: Any) -> Any:
    result = evaluator.value(term, {**values, **dict(zip(function.parameters, arguments, strict=True))})
    if not fits(function.returns("result"), result, evaluator.classes):
        raise Unknown
    return result


@lru_cache(maxsize=1000)
def _moves(condition: Expr) -> tuple[tuple[Expr, str, Expr], ...]:
    """The ways to read a condition as (variable, sign, term)."""
    match condition:
        case Within(args=(point, measure)):
            return ((point, "in", measure),)
        case ForAll(body=Compare(lhs=Coordinate() as x, sign=sign, rhs=Coordinate() as y)):
            lhs, rhs = x.args[0], y.args[0]
            if condition.variable in free(lhs) | free(rhs):
                return ()
        case Compare(lhs=lhs, sign=sign, rhs=rhs) if sign != "!=":
            pass
        case _:
            return ()
    mirrored = sign.translate(str.maketrans("<>", "><"))
    readings = ((bare(lhs), sign, rhs), (bare(rhs), mirrored, lhs))
    return tuple(move for move in readings if is_a_value(move[0]) and move[0] not in free(move[2]))
