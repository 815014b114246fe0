"""Rationals on either side of a constant, by interval arithmetic."""

from functools import cache
from math import prod
from typing import Any

import sympy as sp
from mpmath.ctx_iv import MPIntervalContext

from leveltwo.proofs.kernel.normal_form import Inverse, Log, Magnitude
from leveltwo.proofs.language.variables import Expr, Undecided

_WORKING_DIGITS = 100
_RANGE = 10**600  # a constant that is larger than this, or smaller than its reciprocal, gets no enclosure
_LARGEST_ARGUMENT = 10**6

iv = MPIntervalContext()
iv.dps = _WORKING_DIGITS
_NAMED = {sp.pi: iv.pi, sp.E: iv.e, sp.EulerGamma: iv.euler}
_FUNCTIONS: dict[Any, Any] = {
    sp.exp: iv.exp,
    Log: lambda x: iv.log(abs(x)),
    Inverse: lambda x: 1 / x,
    Magnitude: abs,
}


@cache
def enclosure(constant: Expr, digits: int) -> tuple[Expr, Expr] | None:
    """The ends have about that many digits, so that they do not burden the arithmetic."""
    try:
        interval = _interval(constant)
    except (Undecided, ValueError, ZeroDivisionError):
        return None
    if not (abs(interval).a > iv.mpf(1) / _RANGE and abs(interval).b < _RANGE):
        return None
    scale = 10**digits * (1 if abs(interval).a > 1 else int((1 / abs(interval)).b))
    scaled = interval * scale
    return sp.Rational(int(scaled.a) - 1, scale), sp.Rational(int(scaled.b) + 1, scale)


def _interval(term: Expr) -> Any:
    if term.is_Rational:
        return iv.mpf(term.p) / term.q
    if term in _NAMED:
        return +_NAMED[term]
    if term.is_Add or term.is_Mul:
        return (sum if term.is_Add else prod)(map(_interval, term.args))
    if term.is_Pow and term.exp.is_Integer:
        return _interval(term.base) ** int(term.exp)
    if term.is_Pow and term.exp.is_Rational:
        return iv.exp(iv.log(abs(_interval(term.base))) * _interval(term.exp))
    if term.func in _FUNCTIONS:
        argument = _interval(term.args[0])
        if term.func != sp.exp or abs(argument).b < _LARGEST_ARGUMENT:
            return _FUNCTIONS[term.func](argument)
    raise Undecided("a constant has no enclosure")
