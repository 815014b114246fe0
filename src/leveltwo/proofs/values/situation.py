"""A value for each variable of some statements: the reader's where there is one, and otherwise a choice."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property, partial
from typing import Any

import sympy as sp

from leveltwo import simplex
from leveltwo.losses import Record
from leveltwo.proofs.language.declarations import declared
from leveltwo.proofs.language.formulas import And, Implies, Quantifier
from leveltwo.proofs.language.substitution import free_in, parts
from leveltwo.proofs.language.terms import Function, Point, Vector, bare, theta
from leveltwo.proofs.language.variables import (
    CONSTANTS,
    Expr,
    FiniteMeasure,
    K,
    Label,
    Measure,
    Variable,
    free,
    is_a_value,
    label,
)
from leveltwo.proofs.numbers.drawing import fits
from leveltwo.proofs.numbers.evaluator import Coordinates, NumericMeasure
from leveltwo.proofs.numbers.precision import ZERO, Number, Undefined, Unknown
from leveltwo.proofs.numbers.sampler import given_function
from leveltwo.proofs.printing.latex import latex
from leveltwo.proofs.values import inputs
from leveltwo.proofs.values.choices import Choice
from leveltwo.proofs.values.readers_evaluator import ReadersEvaluator

INPUTS = {
    "q": "(weights, points), or a Dirac, Dirichlet or Mixture",
    "counts": "how often each class was seen",
    "theta_star": "the true class probabilities",
    "lam": "the weight λ of the entropy",
    "loss": "any function from (..., K) to (..., K)",
}
_BY_NAME = {"f": "counts", "N": "counts", r"\theta^*": "theta_star", r"\lambda": "lam"}
_DRAWS = 4
ANY = "any value would do"


def input_of(variable: Expr) -> str | None:
    """The argument that gives this variable its value, unless a choice does."""
    if isinstance(variable, Measure):
        return "q"
    return _BY_NAME.get(variable.name) if type(variable) in (Variable, Point) else None


def keyword(variable: Expr) -> str:
    """Its name without the LaTeX."""
    return "label" if variable == label else re.sub(r"\W", "", variable.name).replace("lambda", "lam")


def ranges_over_all(variable: Expr) -> bool:
    """Unless the reader sets them, a line is tried at every label, and at each of the reader's points."""
    return isinstance(variable, Label) or variable == theta


def default(variable: Expr) -> Choice:
    if isinstance(variable, Point):
        return Choice(variable, ANY, 1 / K)
    return Choice(variable, ANY, sp.S.Half, 2, -1)


class Situation:
    """``given`` has the arguments of `at`. K is ``classes`` if none of them gives it."""

    def __init__(
        self,
        formulas: Iterable[Expr],
        choices: Sequence[Choice],
        given: Mapping[str, Any],
        loss: Record | None,
        classes: int = 2,
    ) -> None:
        self.choices = {choice.variable: choice for choice in choices if choice.variable is not None}
        self.given = {name: value for name, value in given.items() if value is not None}
        self.variables = sorted(set().union(*map(self._used, formulas)), key=sp.default_sort_key)
        probes = [choice for choice in choices if choice.variable is None]
        self._read: dict[str, Any] = {}  # the arguments that are used, as the evaluator takes them
        self._set: dict[Expr, Any] = {}
        reached = self._reached()
        self._read_arguments(reached)
        self.evaluator = ReadersEvaluator(self._classes() or classes, loss)
        self.values: dict[Expr, Any] = {}
        self.chosen: dict[Expr, Choice] = {}
        self.stand_ins: set[Expr] = set()
        self.in_play: list[Any] = []
        for variable in self.variables:
            self._resolve(variable)
        for term in (term for probe in probes for term in probe.terms):
            if free(term) <= self.values.keys():
                with suppress(Undefined, Unknown):
                    self.in_play.append(self.evaluator.value(term, self.values))

    def has_meaning(self, formula: Expr, known: Iterable[Expr] = ()) -> bool:
        """Whether every function in it has a value. A learner, for one, has none."""
        functions = (variable for variable in free(formula) if not is_a_value(variable))
        return all(function in self.choices or function in known for function in functions)

    def name(self, variable: Expr) -> str:
        return (self.choices[variable].name if variable in self.choices else "") or keyword(variable)

    @property
    def q(self) -> NumericMeasure | None:
        return self._read.get("q")

    def support(self, measure: NumericMeasure) -> list[Coordinates]:
        """Its atoms, or else a few points inside the simplex."""
        return [point for _, point in measure.atoms] or self._inside

    @cached_property
    def _inside(self) -> list[Coordinates]:
        """The reader's points, or the mean of the reader's density and some draws from it, or the centre."""
        points = [point for _, point in self.q.atoms] if self.q else []
        if isinstance(self.q, inputs.Smooth):
            points = [inputs.shares(x) for x in (self.q.source.mean, *self.q.source.sample(_DRAWS, rng=0))]
        inside = [point for point in points if all(x.sign for x in point)]
        return inside[: _DRAWS + 1] or [self.evaluator.vector(1 / K, {})]

    def _used(self, formula: Expr) -> set[Expr]:
        formula = bare(formula)
        if isinstance(formula, And | Implies | sp.Not):
            return set().union(*map(self._used, formula.args))
        if not self.has_meaning(formula):
            return set()
        bound = {part.variable for part in parts(formula) if isinstance(part, Quantifier)}
        return {v for v in free(formula) | bound if is_a_value(v) or v in self.choices}

    def _reached(self) -> list[Expr]:
        """The variables, and those that their choices are computed from."""
        reached = list(self.variables)
        for variable in reached:
            terms = self.choices[variable].terms if variable in self.choices else []
            needed = set().union(*(free_in(variable, term) for term in terms)) - CONSTANTS
            reached += sorted(needed - set(reached), key=sp.default_sort_key)
        return reached

    def _read_arguments(self, reached: list[Expr]) -> None:
        sources = {input_of(v) for v in reached if v not in self.choices} | (
            {"q"} if theta in reached else set()
        )
        readers: dict[str, Callable[[Any], Any]] = {
            "q": partial(inputs.as_measure, name="q"),
            "counts": inputs.as_counts,
            "theta_star": partial(inputs.as_point, name="theta_star"),
            "lam": lambda lam: inputs.typed(simplex.as_real(lam, "lam", zero=True)),
        }
        self._read = {
            name: read(self.given[name])
            for name, read in readers.items()
            if name in sources & self.given.keys()
        }
        settable = [v for v in reached if is_a_value(v) and (v in self.choices or not input_of(v))]
        names = set(map(self.name, settable))
        if unknown := self.given.keys() - INPUTS.keys() - names:
            others = ", ".join(sorted(names)) or "nothing else"
            raise ValueError(
                f"{min(unknown)} is not a variable here; besides the usual inputs you can set: {others}."
            )
        for variable in settable:
            is_an_input = self.name(variable) in INPUTS and isinstance(variable, Variable)
            if (name := self.name(variable)) in self.given and not is_an_input:
                self._set[variable] = inputs.as_value(variable, self.given[name], name)

    def _classes(self) -> int | None:
        read = self._read | {self.name(variable): value for variable, value in self._set.items()}
        counts = {name: count for name, value in read.items() if (count := inputs.classes_of(value))}
        if len(set(counts.values())) > 1:
            listed = ", ".join(f"{name} has {count}" for name, count in counts.items())
            raise ValueError(f"The numbers of classes differ: {listed}; give them all the same.")
        return next(iter(counts.values()), None)

    def _resolve(self, variable: Expr) -> None:
        if variable in self.values:
            return
        if variable in self._set:
            self._take_readers(variable)
        elif variable in self.choices:
            self._choose(self.choices[variable])
        elif source := input_of(variable):
            self.values[variable] = self._from_input(variable, source)
        elif not isinstance(variable, Variable):
            raise ValueError(f"{keyword(variable)} is missing; give {keyword(variable)}= a number.")
        elif not ranges_over_all(variable):
            self._choose(default(variable))

    def _take_readers(self, variable: Expr) -> None:
        name = self.name(variable)
        if not fits(variable, self._set[variable], self.evaluator.classes):
            kind = "a class, counted from 1" if isinstance(variable, Label) else f"${declared(variable)}$"
            raise ValueError(f"{name} is {self.given[name]!r}; give {kind}.")
        if variable in self.choices:
            with suppress(Missing):  # our own choice stays in play, as a rival
                self._choose(self.choices[variable])
            self.in_play += [self.values[variable]] if variable in self.values else []
        self.stand_ins.discard(variable)
        self.values[variable] = self._set[variable]
        self.chosen[variable] = Choice(variable, "as you set it")

    def _from_input(self, variable: Expr, source: str) -> Any:
        if source not in self._read:
            raise Missing(f"{source} is missing, and ${latex(variable)}$ needs it; give {INPUTS[source]}.")
        value = self._read[source]
        if source == "counts":
            size = sum(value[1:], value[0])
            if variable.name == "N" and not size.is_whole:
                raise ValueError(
                    f"counts add up to {size.rough:g}; this is about N examples, so give whole counts."
                )
            return size if variable.name == "N" else tuple(count / size for count in value)
        if isinstance(variable, FiniteMeasure) and not value.atoms:
            raise ValueError(_needs_points(value))
        return value

    def _choose(self, choice: Choice) -> None:
        variable, lacking = choice.variable, []
        for term in choice.terms:
            try:
                for needed in sorted(free_in(variable, term) - CONSTANTS, key=sp.default_sort_key):
                    self._resolve(needed)
                value = self._value_of(variable, term)
            except Missing as error:
                lacking.append(error)
            except (Undefined, Unknown):
                pass
            else:
                self.values[variable], self.chosen[variable] = value, choice
                if choice.has_stand_in and term is choice.terms[-1]:
                    self.stand_ins.add(variable)
                return
        if lacking:
            raise lacking[-1]
        if self.q and not self.q.atoms:
            raise ValueError(_needs_points(self.q))
        raise ValueError(f"{self.name(variable)} could not be computed at these numbers; give it a value.")

    def _value_of(self, variable: Expr, term: Expr) -> Any:
        if isinstance(variable, Function):
            return partial(given_function, variable, term, dict(self.values))
        value = self.evaluator.value(term, self.values)
        if isinstance(variable, Vector) and isinstance(value, Number):
            value = (value,) * self.evaluator.classes
        if not fits(variable, value, self.evaluator.classes):
            may_be_zero = isinstance(value, Number) and value.sign is None  # it keeps its error
            if not (may_be_zero and fits(variable, ZERO, self.evaluator.classes)):
                raise Undefined
        return value


class Missing(ValueError):
    """An argument that is needed was not given."""


def _needs_points(q: Any) -> str:
    kind = type(q.source).__name__
    return f"q is a {kind}, but this is about distributions on finitely many points; give (weights, points)."
