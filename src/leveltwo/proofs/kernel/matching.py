"""When two formulas say the same thing."""

from collections.abc import Iterator
from functools import cache
from typing import Any

import sympy as sp

from leveltwo.proofs.kernel.denominators import Fact
from leveltwo.proofs.kernel.limits import INFINITE
from leveltwo.proofs.kernel.normal_form import value
from leveltwo.proofs.language.formulas import (
    And,
    Compare,
    Defined,
    FiniteLoss,
    ForAll,
    Implies,
    Quantifier,
    Unchecked,
    Within,
    outermost,
)
from leveltwo.proofs.language.settings import Setting, loss_named
from leveltwo.proofs.language.substitution import opened, put
from leveltwo.proofs.language.terms import Atoms, Coordinate, Density, Limit, bare
from leveltwo.proofs.language.variables import SIMPLEX, Expr, Undecided, k, renamed, unused


@cache
def simplest(formula: Expr, setting: Setting) -> Expr:
    """An equivalent formula, with what is known about the loss or the measure put in on top."""
    match formula := outermost(formula):
        case FiniteLoss():
            return loss_named(setting.loss).finite(*formula.args)
        case Within(args=(point, measure)) if isinstance(density := bare(measure), Density):
            return simplest(Within(point, density.args[1]), setting)
        case Within(args=(point, measure)) if bare(measure) == SIMPLEX:
            y = unused(k, point.free_symbols)
            return ForAll(Compare(Coordinate(point, y), ">", 0), y)
        case ForAll(args=(Implies(args=(Within(args=(point, measure)), body)), variable)):
            atoms = bare(measure)
            if point == variable and isinstance(atoms, Atoms) and variable not in atoms.free_symbols:
                return And(*(put(body, {variable: atom}) for _, atom in atoms.pairs))
    return formula


@cache
def compares_numbers(formula: Expr) -> bool:
    """Whether it is a comparison in which neither side can be infinite."""
    if not isinstance(formula, Compare):
        return False
    sides = (bare(formula.lhs), bare(formula.rhs))
    return not any(side in INFINITE or isinstance(side, Limit) for side in sides)


@cache
def as_fact(comparison: Expr, setting: Setting) -> Fact:
    gap = value(comparison.gap, setting)
    if comparison.sign in ("==", "!=") and gap.could_extract_minus_sign():
        gap = -gap
    return gap, {"<": ">", "<=": ">="}.get(comparison.sign, comparison.sign)


@cache
def key(formula: Expr, setting: Setting, depth: int = 0) -> Any:
    """The same for two defined formulas that differ only by the normal form and in their bound names."""
    if formula.has(Unchecked):
        return formula
    try:
        return tuple(_key_parts(simplest(formula, setting), setting, depth))
    except Undecided:
        return formula


def _key_parts(formula: Expr, setting: Setting, depth: int) -> Iterator[Any]:
    yield type(formula)
    match formula:
        case Compare() if compares_numbers(formula):
            yield as_fact(formula, setting)
        case Quantifier():
            variable = renamed(formula.variable, f"bound {depth}")
            yield from (variable, key(opened(formula, variable), setting, depth + 1))
        case And() | Implies() | sp.Not():
            yield from (key(part, setting, depth) for part in formula.args)
        case Defined(args=(term, extended)):
            yield from (value(term, setting), extended)
        case _:
            yield formula
