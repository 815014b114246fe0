"""Formulas: comparisons of terms, under "and", "if", "for all" and "there is"."""

from collections.abc import Callable
from typing import Any

import sympy as sp
from sympy.core.symbol import Str
from sympy.logic.boolalg import Boolean

from leveltwo.proofs.language.declarations import declared
from leveltwo.proofs.language.terms import (
    L1,
    Abbreviation,
    Atoms,
    Binder,
    Expect,
    Node,
    Volume,
    at_k,
    bare,
    is_vector,
    shared,
    theta,
)
from leveltwo.proofs.language.variables import CONSTANTS, SIMPLEX, Expr, Region, is_a_set, k

SIGNS = {"==": "=", "!=": r"\neq", "<=": r"\leq", "<": "<", ">=": r"\geq", ">": ">"}
_OPPOSITE = {"==": "!=", "!=": "==", "<=": ">", "<": ">=", ">=": "<", ">": "<="}


class Formula(Node, Boolean):  # type: ignore[misc]
    def __new__(cls: Any, *args: Any) -> Any:
        args += cls.defaults[len(args) :]
        return shared(cls, *(Str(arg) if isinstance(arg, str) else sp.sympify(arg) for arg in args))


class Compare(Formula):
    """``Compare(lhs, sign, rhs)``, of two numbers. Unlike SymPy's relations it never evaluates itself."""

    @property
    def lhs(self) -> Expr:
        return self.args[0]

    @property
    def sign(self) -> str:
        return str(self.args[1].name)

    @property
    def rhs(self) -> Expr:
        return self.args[2]

    @property
    def gap(self) -> Expr:
        """The larger side minus the smaller."""
        return self.rhs - self.lhs if self.sign in ("<", "<=") else self.lhs - self.rhs

    def _latex(self, printer: Any) -> str:
        return f"{printer._print(self.lhs)} {SIGNS[self.sign]} {printer._print(self.rhs)}"


class Within(Formula):
    """``Within(point, measure)``: the point is in the set that carries the measure."""

    @property
    def template(self) -> str:
        if (measure := self.args[1]) == SIMPLEX:
            return r"{0} \in \operatorname{{int}} {1}"
        if isinstance(measure, Atoms):
            return r"{0} \in \operatorname{{supp}}\left({1}\right)"
        return r"{0} \in {1}" if is_a_set(measure) else r"{0} \in \operatorname{{supp}} {1}"


class FiniteLoss(Formula):
    """``FiniteLoss(point, label)``."""

    template = r"L_1\!\left({0}, {1}\right) < \infty"


class Integrable(Binder, Formula):
    """``Integrable(body, measure)``: the expectation of the body's absolute value is finite."""

    defaults = None, None, theta

    def _latex(self, printer: Any) -> Any:
        return printer._print(as_comparison(self))


def _enclosed(part: Expr, printer: Any) -> Any:
    text = printer._print(part)
    return rf"\bigl({text}\bigr)" if isinstance(part, Implies | Quantifier) else text


class And(Formula):
    """Each part may rely on those before it to be defined."""

    def _latex(self, printer: Any) -> str:
        return r" \text{ and } ".join(_enclosed(part, printer) for part in self.args) or r"\text{true}"


class Implies(Formula):
    """``Implies(premise, conclusion)``."""

    def _latex(self, printer: Any) -> str:
        return (
            rf"\text{{if }} {_enclosed(self.args[0], printer)} \text{{ then }} {printer._print(self.args[1])}"
        )


class Quantifier(Binder, Formula):
    def __new__(cls, body: Expr, variable: Expr) -> Any:
        if not isinstance(variable, sp.Symbol) or variable in CONSTANTS:
            raise ValueError(f"{variable} cannot be quantified; give a variable.")
        return super().__new__(cls, body, variable)

    def opening(self, latex: Callable[[Expr], str]) -> tuple[list[str], Expr]:
        """What the variables of a run of like quantifiers range over, and the formula after them."""
        ranges, rest = [], self
        while type(rest) is type(self):
            match rest:
                case ForAll(body=Implies(args=(Within() as within, body))) if within.args[0] == rest.variable:
                    ranges.append(latex(within))
                case _:
                    ranges.append(declared(rest.variable))
                    body = rest.body
            rest = body
        return ranges, rest

    def _latex(self, printer: Any) -> str:
        ranges, body = self.opening(printer._print)
        return rf"\text{{{self.words} }} {', '.join(ranges)}\colon\; {printer._print(body)}"


class ForAll(Quantifier):
    """``ForAll(body, variable)``."""

    words = "for every"


class Exists(Quantifier):
    """``Exists(body, variable)``."""

    words = "for some"


class Defined(Formula):
    """``Defined(term, extended)``: a limit, integral or sum has a value, or if extended is ±∞."""

    template = r"{0} \text{{ exists}}"


class Unchecked(Formula):
    """A formula that is true wherever it is defined, which is still to be shown."""

    template = "{0}"


class Called(Abbreviation, Formula):
    """An abbreviation for a formula."""


def compare(lhs: Expr, sign: str, rhs: Expr) -> Expr:
    """A comparison. Vectors are compared in every coordinate."""
    lhs, rhs = sp.sympify([lhs, rhs])
    if is_vector(lhs) or is_vector(rhs):
        if k in lhs.free_symbols | rhs.free_symbols:
            raise ValueError("A comparison of vectors cannot also use the class index k; use another label.")
        return ForAll(Compare(at_k(lhs), sign, at_k(rhs)), k)
    return Compare(lhs, sign, rhs)


def all_of(*parts: Expr) -> Expr:
    return parts[0] if len(parts) == 1 else And(*parts)


def implies(*parts: Expr) -> Expr:
    """The last formula holds if the others do."""
    *premises, conclusion = parts
    return Implies(all_of(*premises), conclusion) if premises else conclusion


def for_all(variables: Expr, *parts: Expr) -> Expr:
    """For all values of one variable or a list of them, the last formula holds if the others do."""
    formula = implies(*parts)
    for variable in reversed(variables if isinstance(variables, list) else [variables]):
        formula = ForAll(formula, variable)
    return formula


def exists(variable: Expr, *parts: Expr) -> Expr:
    return Exists(all_of(*parts), variable)


def surely(measure: Expr, formula: Expr, variable: Expr = theta) -> Expr:
    """The formula holds on the set that carries the measure."""
    return for_all(variable, Within(variable, measure), formula)


def as_comparison(formula: Expr) -> Expr:
    """To be finite is to be below ∞. Any other formula stays as it is."""
    match formula:
        case FiniteLoss():
            return Compare(L1(*formula.args), "<", sp.oo)
        case Integrable(args=(body, measure, variable)):
            operator = Volume if isinstance(measure, Region) else Expect
            return Compare(operator(sp.Abs(body, evaluate=False), measure, variable), "<", sp.oo)
    return formula


def outermost(formula: Expr) -> Expr:
    """The same formula, with no abbreviation on top, and with a "not" on top moved one level inward."""
    formula = bare(formula)
    if not isinstance(formula, sp.Not):
        return formula
    match inner := outermost(formula.args[0]):
        case Compare():
            return Compare(inner.lhs, _OPPOSITE[inner.sign], inner.rhs)
        case And(args=(*premises, last)):
            return outermost(implies(*premises, sp.Not(last)))
        case And():
            return Compare(0, "!=", 0)
        case Implies():
            return And(inner.args[0], sp.Not(inner.args[1]))
        case ForAll():
            return Exists(sp.Not(inner.body), inner.variable)
        case Exists():
            return ForAll(sp.Not(inner.body), inner.variable)
    return sp.Not(inner)
