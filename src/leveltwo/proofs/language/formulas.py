"""Formulas: comparisons of terms, under "and", "if", "for all" and "there is"."""

from typing import Any

import sympy as sp
from sympy.core.symbol import Str
from sympy.logic.boolalg import Boolean

from leveltwo.proofs.language.terms import (
    L1,
    Abbreviation,
    Binder,
    Expect,
    Node,
    Volume,
    at_k,
    bare,
    is_vector,
    shared,
)
from leveltwo.proofs.language.variables import CONSTANTS, Expr, Region, k, theta

_OPPOSITE = {"==": "!=", "!=": "==", "<=": ">", "<": ">=", ">=": "<", ">": "<="}


class Formula(Node, Boolean):  # type: ignore[misc]
    def __new__(cls: Any, *args: Any) -> Any:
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


class Within(Formula):
    """``Within(point, measure)``: the point is in the set that carries the measure."""


class FiniteLoss(Formula):
    """``FiniteLoss(point, label)``."""


class Integrable(Binder, Formula):
    """``Integrable(body, measure)``: the expectation of the body's absolute value is finite."""

    def __new__(cls, body: Expr, measure: Expr, variable: Expr = theta) -> Any:
        return super().__new__(cls, body, measure, variable)


class And(Formula):
    """Each part may rely on those before it to be defined."""


class Implies(Formula):
    """``Implies(premise, conclusion)``."""


class Quantifier(Binder, Formula):
    def __new__(cls, body: Expr, variable: Expr) -> Any:
        if not isinstance(variable, sp.Symbol) or variable in CONSTANTS:
            raise ValueError(f"{variable} cannot be quantified; give a variable.")
        return super().__new__(cls, body, variable)


class ForAll(Quantifier):
    """``ForAll(body, variable)``."""


class Exists(Quantifier):
    """``Exists(body, variable)``."""


class Defined(Formula):
    """``Defined(term, extended)``: a limit, integral or sum has a value, or if extended is ±∞."""


class Unchecked(Formula):
    """A formula that is true wherever it is defined, which is still to be shown."""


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
