"""Putting terms in place of free variables, without letting a binder capture anything."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import TypeAlias

import sympy as sp

from leveltwo.proofs.language.terms import Abbreviation, Binder, Call, Function, Held, bare
from leveltwo.proofs.language.variables import Expr, unused

Rebuild: TypeAlias = Callable[[Expr, Sequence[Expr]], Expr]  # an expression, with other arguments


def free_in(variable: Expr, value: Expr) -> set[Expr]:
    """A function's value is a term in the function's own parameters, which are therefore not free."""
    parameters = variable.parameters if isinstance(variable, Function) else ()
    return set(value.free_symbols) - set(parameters)


def _simplified(expr: Expr, arguments: Sequence[Expr]) -> Expr:
    return expr.func(*arguments)


def put(expr: Expr, values: Mapping[Expr, Expr], rebuild: Rebuild = _simplified) -> Expr:
    """Replace all the variables at once. The caller must show that each value is of its variable's kind.

    By default SymPy simplifies the result, and may cancel a part that has no value.
    """
    free = expr.free_symbols
    values = {old: sp.sympify(new) for old, new in values.items() if old in free and old != new}
    if not values:
        return expr
    match expr:
        case sp.Symbol():
            return values[expr]
        case Call(args=(function, *arguments)) if function in values:
            arguments = [put(argument, values, rebuild) for argument in arguments]
            return Held(put(values[function], dict(zip(function.parameters, arguments, strict=True))))
        case Abbreviation():
            return _put_in_abbreviation(expr, values, rebuild)
        case Binder():
            return _put_in_binder(expr, values, rebuild)
    return rebuild(expr, [put(arg, values, rebuild) for arg in expr.args])


def _put_in_abbreviation(expr: Expr, values: Mapping[Expr, Expr], rebuild: Rebuild) -> Expr:
    template, definition, *shown = expr.args
    definition = put(definition, values, rebuild)
    visible = sp.Tuple(*shown).free_symbols
    if isinstance(definition, sp.Atom) or any(
        isinstance(old, Function) or old not in visible for old in values
    ):
        return Held(definition) if isinstance(expr, sp.Expr) else definition  # the label would mislead
    return expr.func(template, definition, *(put(arg, values) for arg in shown))


def _put_in_binder(expr: Expr, values: Mapping[Expr, Expr], rebuild: Rebuild) -> Expr:
    body, *outside, variable = expr.args
    free = body.free_symbols - {variable}
    inside = {old: new for old, new in values.items() if old in free}
    incoming = set().union(*(free_in(old, new) for old, new in inside.items()))
    if variable in incoming:
        fresh = unused(variable, incoming | free)
        inside[variable] = Call(fresh, *fresh.parameters) if isinstance(fresh, Function) else fresh
        variable = fresh
    return expr.func(put(body, inside, rebuild), *(put(arg, values, rebuild) for arg in outside), variable)


@cache
def opened(binder: Expr, value: Expr) -> Expr:
    """A binder's body, with a value in place of its variable."""
    if isinstance(value, Function):
        value = Call(value, *value.parameters)
    return put(binder.body, {binder.variable: value})


def unabbreviated(expr: Expr) -> Expr:
    expr = bare(expr)
    return expr.func(*map(unabbreviated, expr.args)) if expr.args else expr


@cache
def parts(expr: Expr) -> tuple[Expr, ...]:
    """Every part of what an expression means, from the outside in."""
    expr = bare(expr)
    return sum(map(parts, expr.args), (expr,))
