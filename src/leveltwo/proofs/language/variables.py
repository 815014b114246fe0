"""The kinds of variable. A statement is about every value of each, so its kind is part of what is claimed.

Vectors, points and functions are in `terms`, beside their coordinates and values. Only a function is
callable.
"""

import re
import sys
from functools import cache, partial
from numbers import Real
from typing import Any, TypeAlias

import sympy as sp
from sympy.printing.pretty.pretty_symbology import greek_unicode

Expr: TypeAlias = Any  # SymPy has no type annotations


class Undecided(Exception):
    """The checker cannot go on. The message says why, and what would help."""


def refuse_comparison(caller: Any) -> None:
    """For the frame that compares a symbol with Python's == or !=. SymPy and this package may do that."""
    if not caller.f_globals.get("__name__", "").startswith(("sympy.", "leveltwo.")):
        raise ValueError(
            "Python answers == and != at once, whatever a symbol stands for. Compute with "
            "KroneckerDelta(k, label), which is 1 if they are equal and otherwise 0, as in "
            "1 + KroneckerDelta(label, 1), and put it in no `if`. For a hypothesis, write Eq or Ne"
        )


class Symbolic:
    """`k == label` would be False for every class, so in a reader's code it is an error."""

    __hash__ = sp.Basic.__hash__

    def __eq__(self, other: object) -> bool:
        if (same := super().__eq__(other)) is not True and isinstance(other, sp.Expr | Real):
            caller = sys._getframe(1)
            refuse_comparison(caller.f_back if caller.f_code.co_name == "__ne__" else caller)
        return same


class Variable(Symbolic, sp.Symbol):  # type: ignore[misc]
    """A real number, whose name is its LaTeX. It never equals a reader's own symbol of that name."""

    def __new__(cls, name: str, **assumptions: bool) -> Any:
        return sp.Symbol.__xnew__(cls, name, **{"real": True, **assumptions})

    def _latex(self, printer: Any) -> str:
        return str(self.name)

    _sympystr = _latex


positive = partial(Variable, positive=True)


class Label(Variable):
    """A class, from 1 to K."""

    def __new__(cls, name: str, **assumptions: bool) -> Any:
        return super().__new__(cls, name, integer=True, positive=True)


class Measure(Variable):
    """A probability distribution on the simplex, together with a set that carries all its mass."""


class FiniteMeasure(Measure):
    """One that a finite set carries."""


class Region(Measure):
    """A set to integrate over: the simplex, or a finite set of points. As a measure it is uniform there."""


class Grid(Region, FiniteMeasure):
    """A finite set of points. An integral over it is a sum."""


class Simplex(Region):
    """The inside of the simplex, with Lebesgue measure on the first K − 1 coordinates."""


K = positive("K", integer=True)  # the number of classes, at least 2
SIMPLEX = Simplex(r"\Delta_K")
CONSTANTS = frozenset({K, SIMPLEX})  # nothing may bind these, or be put in their place

N = positive("N", integer=True)
k, Y, label = Label("k"), Label("Y"), Label("y^{(n)}")
Q = Measure("Q")


@cache
def free(term: Expr) -> frozenset[Expr]:
    """The variables that a term or a formula depends on."""
    return frozenset(term.free_symbols) - CONSTANTS


def in_unicode(latex: str) -> str:
    """With Greek letters in place of their names."""
    greek = re.sub(r"\\(?:var)?([A-Za-z]+)", lambda name: greek_unicode.get(name[1], name[0]), latex)
    return greek.replace("^{(n)}", "⁽ⁿ⁾")


def is_a_set(measure: Expr) -> bool:
    """Some measures serve only to name the set that carries them, and are printed as that set."""
    return isinstance(measure, Region) or (
        isinstance(measure, Measure) and measure.name.startswith(r"\mathcal")
    )


def is_a_value(variable: Expr) -> bool:
    return isinstance(variable, sp.Symbol) and not callable(variable)


@cache
def renamed(variable: Expr, name: str) -> Expr:
    """A variable of the same kind, under another name."""
    if callable(variable):
        return variable.func(name, *variable.parameters, returns=variable.returns)
    kind = type(variable) if isinstance(variable, Variable) else Variable
    return kind(name, **variable.assumptions0)


def unused(variable: Expr, taken: set[Expr] | frozenset[Expr]) -> Expr:
    """The variable itself or, if it is taken, the same with primes."""
    while variable in taken:
        variable = renamed(variable, f"{{{variable.name}}}'")
    return variable
