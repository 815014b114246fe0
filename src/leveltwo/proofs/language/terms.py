"""The terms that a statement is made of, each with its LaTeX.

A term is a number, a measure or a vector. Arithmetic on vectors goes coordinate by coordinate, and a number
among them counts for every class.
"""

from collections.abc import Callable
from functools import cached_property, lru_cache
from typing import Any

import sympy as sp
from sympy.core.symbol import Str
from sympy.printing.precedence import PRECEDENCE, precedence

from leveltwo.proofs.language.variables import (
    SIMPLEX,
    Expr,
    FiniteMeasure,
    Grid,
    K,
    Measure,
    Symbolic,
    Variable,
    Y,
    k,
    label,
    unused,
)

_PRODUCT = PRECEDENCE["Mul"]
_EXPECTATION = r"\mathbb{{E}}_{{{2} \sim {1}}}\, {0}"


class Indexable:
    """``vector[y]`` is a coordinate. Numbers count from 1, as in the paper."""

    _iterable, __iter__ = False, None  # or SymPy and Python would take it for a list without an end

    def __getitem__(self, y: Expr) -> Expr:
        if not is_vector(self) or not isinstance(y, int | sp.Expr) or sp.sympify(y).is_nonpositive:
            raise ValueError(f"{self}[{y}] is no coordinate; give a vector, and k, label or a number from 1.")
        return Coordinate(self, y)


class Vector(Indexable, Variable):
    """One real number for each class. An assumption, such as ``positive=True``, is about each of them."""


class Point(Vector):
    """A point of the simplex, which may lie on its boundary."""

    def __new__(cls, name: str, **assumptions: bool) -> Any:
        return super().__new__(cls, name, nonnegative=True)


theta, f = Point(r"\theta"), Point("f")


class Node:
    """A term or a formula of ours. SymPy prints it by filling its ``template`` with its arguments."""

    args: tuple[Expr, ...]
    defaults: Any = ()  # for the arguments, in order. Those that must be given have None

    @property
    def free_symbols(self) -> set[Expr]:
        return set(self._remembered)

    @cached_property
    def _remembered(self) -> set[Expr]:
        return self._free()

    def _free(self) -> set[Expr]:
        return set().union(*(arg.free_symbols for arg in self.args))

    def _latex(self: Any, printer: Any) -> Any:
        return self.template.format(*map(printer._print, self.args))

    def _sympystr(self, printer: Any) -> str:
        return f"{type(self).__name__}({', '.join(map(printer._print, self.args))})"


@lru_cache(maxsize=100_000)
def shared(cls: Any, *args: Expr) -> Any:
    """Equal nodes are one object, which SymPy compares at once and examines only once."""
    return (sp.Expr if issubclass(cls, sp.Expr) else sp.Basic).__new__(cls, *args)


class Binder:
    """Its last argument is a variable, which is bound in its first argument and nowhere else."""

    args: tuple[Expr, ...]
    func: Any
    free_symbols: Any

    @property
    def body(self) -> Expr:
        return self.args[0]

    @property
    def variable(self) -> Expr:
        return self.args[-1]

    def _free(self) -> set[Expr]:
        outside = (arg.free_symbols for arg in self.args[1:-1])
        return set(self.body.free_symbols - {self.variable}).union(*outside)


class Abbreviation:
    """``(template, definition, *shown)``. It means its definition, and prints as ``template % shown``."""

    args: tuple[Expr, ...]
    free_symbols: Any

    @property
    def definition(self) -> Expr:
        return self.args[1]

    def _free(self) -> set[Expr]:
        return set(self.definition.free_symbols)

    def _latex(self, printer: Any) -> Any:
        return self.args[0].name % tuple(map(printer._print, self.args[2:]))


def _factor(term: Expr, printer: Any) -> Any:
    return printer.parenthesize(term, _PRODUCT, strict=True)


class Term(Indexable, Node, sp.Expr):  # type: ignore[misc]
    is_commutative = True
    is_real = True

    def __new__(cls: Any, *args: Any) -> Any:
        args += cls.defaults[len(args) :]
        parts = [Str(arg) if isinstance(arg, str) else sp.sympify(arg) for arg in args]
        for part in parts:
            if not isinstance(part, sp.Expr | Str):
                raise ValueError(f"{cls.__name__} is given {part!r}; give a SymPy expression.")
        if issubclass(cls, Binder) and parts[-1] == K:
            raise ValueError("K is the number of classes, so nothing can vary it; use another symbol.")
        return shared(cls, *parts)


class Named(Abbreviation, Term):
    """An abbreviation for a term."""

    def __new__(cls, template: Any, definition: Expr, *shown: Expr) -> Any:
        if isinstance(definition, sp.Symbol):
            raise ValueError(f"The label {template} would hide the symbol {definition}; write the symbol.")
        return super().__new__(cls, template, definition, *shown)


class Held(Term):
    """A term that SymPy must not cancel against its neighbours before it is shown to be defined."""

    @property
    def precedence(self) -> Any:
        """A sum prints its own brackets."""
        return inner if (inner := precedence(self.args[0])) >= _PRODUCT else PRECEDENCE["Atom"]

    def _latex(self, printer: Any) -> Any:
        return rf"\left({text}\right)" if (text := _factor(self.args[0], printer)).startswith("-") else text


class Listed(Term):
    """The vector with these coordinates."""

    def _latex(self, printer: Any) -> str:
        return rf"\left({', '.join(map(printer._print, self.args))}\right)"


class Vertex(Term):
    """``Vertex(label)``: the vector with 1 for that class and 0 for the others."""

    template = "e_{{{0}}}"


class Coordinate(Symbolic, Term):
    """``Coordinate(vector, label)``."""

    @property
    def template(self) -> str:
        if self.args[0].is_Number:
            return "{0}"
        return (
            "{{{0}}}_{{{1}}}"
            if isinstance(self.args[0], Vector | Named | Listed)
            else r"\left({0}\right)_{{{1}}}"
        )


class Same(Term):
    """``Same(label, label)``: 1 if they are equal, and otherwise 0."""

    template = "[{0} = {1}]"

    def __new__(cls, first: Expr, second: Expr) -> Any:
        first, second = sorted(sp.sympify([first, second]), key=sp.default_sort_key, reverse=True)
        if (first - second).is_Integer:
            return sp.Integer(int(first == second))
        return super().__new__(cls, first, second)


class Positive(Term):
    """``Positive(x)``: 1 if x > 0, and otherwise 0."""

    template = r"\left[{0} > 0\right]"


class Weighted(Term):
    """``Weighted(weight, x)``: their product, which is 0 for a weight of 0 even if x is undefined there."""

    precedence = _PRODUCT

    def __new__(cls, weight: Expr, x: Expr) -> Any:
        return sp.S.Zero if weight == 0 else super().__new__(cls, weight, x)

    def _latex(self, printer: Any) -> str:
        return r"\, ".join(_factor(arg, printer) for arg in self.args)


class Call(Term):
    """``Call(function, *arguments)``."""

    def _latex(self, printer: Any) -> str:
        name, *arguments = map(printer._print, self.args)
        return f"{name}({', '.join(arguments)})"


class Function(Variable):
    """Any measurable function of ``parameters``. It returns a real number, or a measure of some kind."""

    parameters: tuple[Variable, ...]
    returns: type[Variable]

    def __new__(cls, name: str, *parameters: Variable, returns: type[Variable] = Variable) -> Any:
        function = super().__new__(cls, name)
        function.parameters, function.returns = parameters, returns
        return function

    def __call__(self, *arguments: Expr) -> Expr:
        return Call(self, *arguments)

    def _hashable_content(self) -> tuple[Any, ...]:
        return (self.name, self.returns.__name__, *self.parameters)


class L1(Term):
    """``L1(point, label)``: the level-1 loss."""

    template = r"L_1\!\left({0}, {1}\right)"

    def __new__(cls, point: Expr, y: Expr) -> Any:
        if isinstance(point, list | tuple):
            point = Listed(*point)
        if not isinstance(point, sp.Expr) or not (is_vector(point) or point.has(K)):
            raise ValueError(
                f"point is {point}; give theta, a mean, or a list with one entry for each class."
            )
        return super().__new__(cls, point, y)


class ENT(Term):
    """``ENT(measure)``: the Shannon entropy of a measure on finitely many points."""

    template = r"\operatorname{{ENT}}({0})"


class Size(Term):
    """``Size(region)``: the simplex's volume, or the number of points of a finite set."""

    template = r"\lvert {0} \rvert"


class Atoms(Term):
    """``Atoms(weight, point, weight, point, …)``: a measure."""

    @property
    def pairs(self) -> list[tuple[Expr, Expr]]:
        return list(zip(self.args[::2], self.args[1::2], strict=True))

    def _latex(self, printer: Any) -> str:
        return " + ".join(
            rf"{'' if weight == 1 else _factor(weight, printer)} \delta_{{{printer._print(point)}}}".strip()
            for weight, point in self.pairs
        )


class Frequencies(Term):
    """``Frequencies(N, point)``: the distribution of the class frequencies in N labels drawn from a point."""

    template = r"\operatorname{{Freq}}({0}, {1})"


class _OnARegion(Binder, Term):
    defaults = None, SIMPLEX, theta


class Density(_OnARegion):
    """``Density(body, region)``: the measure with that density. The whole region is taken to carry it."""

    template = r"\left({0}\right) \mathrm{{d}}{2}"


class Operator(Binder, Term):
    """A binder that is written in front of its body."""

    precedence = _PRODUCT

    def _latex(self, printer: Any) -> Any:
        body, *rest = map(printer._print, self.args)
        is_open = self.body.is_Add or self.body.could_extract_minus_sign()
        return self.template.format(rf"\left[{body}\right]" if is_open else body, *rest)


class Expect(Operator):
    """``Expect(body, measure)``: the expectation over `theta`."""

    template = _EXPECTATION

    def __new__(cls, body: Expr, measure: Expr, variable: Expr = theta) -> Any:
        if not is_measure(measure):
            raise ValueError(
                f"measure is {measure}; give Q. For a mixture of measures, mix the expectations under each."
            )
        return super().__new__(cls, body, measure, variable)


class Volume(Operator, _OnARegion):
    """``Volume(body, region)``: the integral over `theta`."""

    @property
    def template(self) -> str:
        if isinstance(region := self.args[1], Grid):
            return r"\sum_{{{2} \in {1}}} {0}"
        return r"\int {0} \,\mathrm{{d}}{2}" if region == SIMPLEX else r"\int_{{{1}}} {0} \,\mathrm{{d}}{2}"


class OverLabels(Operator):
    """``OverLabels(body, point)``: the expectation over a label ``Y``, drawn from the point."""

    defaults = None, None, Y

    @property
    def template(self) -> str:
        """Under the examples' frequencies it is their average."""
        return r"\frac{{1}}{{N}}\sum_{{n=1}}^{{N}} {0}" if self.args[1:] == (f, label) else _EXPECTATION


class _ByClass(Operator):
    defaults = None, k


class OverClasses(_ByClass):
    """The sum over the classes."""

    template = r"\sum_{{{1}=1}}^{{K}} {0}"


class ProductOverClasses(_ByClass):
    """The product over the classes, of positive numbers."""

    template = r"\prod_{{{1}=1}}^{{K}} {0}"


class Summed(Operator):
    """``Summed(body, first, last, variable)``, over whole numbers."""

    template = r"\sum_{{{3}={1}}}^{{{2}}} {0}"


class Integrated(Operator):
    """``Integrated(body, start, end, variable)``, over the open interval."""

    template = r"\int_{{{1}}}^{{{2}}} {0} \,\mathrm{{d}}{3}"


class Limit(Operator):
    """``Limit(body, point, side, variable)``. The side is 1 from above, −1 from below, and 0 from both."""

    @property
    def template(self) -> str:
        _, point, side, _ = self.args
        return r"\lim_{{{3} \to {1}" + {1: "^+", -1: "^-", 0: ""}[0 if point.is_infinite else side] + "}} {0}"


class Slope(Operator):
    """``Slope(body, point, variable)``: the derivative at that point."""

    @property
    def template(self) -> str:
        slope = r"\frac{{\mathrm{{d}}}}{{\mathrm{{d}}{2}}} {0}"
        return (
            slope
            if str(self.args[1]) == str(self.variable)
            else r"\left. " + slope + r" \right|_{{{2} = {1}}}"
        )


def bare(term: Expr) -> Expr:
    """What an abbreviation stands for. Abbreviations further inside stay."""
    if isinstance(term, Held):
        return bare(term.args[0])
    return bare(term.definition) if isinstance(term, Abbreviation) else term


def is_measure(term: Expr, kind: type[Measure] = Measure) -> bool:
    match bare(term):
        case Atoms() | Frequencies():
            return issubclass(FiniteMeasure, kind)
        case Density() as density:
            return kind is Measure or (kind is FiniteMeasure and isinstance(density.args[1], Grid))
        case Call() as call:
            return issubclass(call.args[0].returns, kind)
        case other:
            return isinstance(other, kind)


def is_vector(term: Expr) -> bool:
    match term := bare(term):
        case Vector() | Listed() | Vertex():
            return True
        case Coordinate() | L1() | Call() | ENT() | Atoms() | Frequencies() | Density():
            return False
        case Binder():
            return is_vector(term.body)
    return any(map(is_vector, term.args))


def dirac(point: Expr) -> Expr:
    return Atoms(1, point)


def at_k(vector: Expr) -> Expr:
    return Coordinate(vector, k)


def over_classes(body: Expr) -> Expr:
    """The sum over `k`, from 1 to K."""
    return OverClasses(body)


def summed(entry: Callable[[Expr], Expr], vector: Expr) -> Expr:
    """The sum of a function of each coordinate. Like every helper, it binds no variable of its arguments."""
    index = unused(k, vector.free_symbols)
    return OverClasses(entry(Coordinate(vector, index)), index)


def squared_norm(vector: Expr) -> Expr:
    return Named(r"\left\|%s\right\|^2", summed(lambda x: x**2, vector), vector)


def spread(q: Expr, point: Expr) -> Expr:
    drawn = unused(theta, point.free_symbols)
    return Expect(squared_norm(drawn - point), q, drawn)


def total_variance(q: Expr) -> Expr:
    return Named(r"\sum_{k=1}^{K} \operatorname{Var}_{%s} \theta_k", spread(q, Expect(theta, q)), q)
