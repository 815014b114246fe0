"""From what a reader types in SymPy to the checker's own terms and formulas."""

from collections.abc import Sequence
from decimal import Decimal
from fractions import Fraction
from typing import Any

import sympy as sp
from sympy.logic.boolalg import Boolean

from leveltwo.proofs.language.formulas import And, Compare, Implies, compare
from leveltwo.proofs.language.substitution import parts, put
from leveltwo.proofs.language.terms import (
    Expect,
    Held,
    Integrated,
    Limit,
    Listed,
    Same,
    Slope,
    Summed,
    is_measure,
    is_vector,
)
from leveltwo.proofs.language.variables import Expr, K, Undecided, Variable

_TYPED_DIGITS = 10  # a float with more digits than this is taken for the result of rounding
_HIGHEST_DERIVATIVE = 6
_LARGEST_DENOMINATOR = 1000  # of a fraction typed as a Python float, such as 1/3
_ROUNDING = 1e-15
_SIDES = {"+": 1, "-": -1, "+-": 0}
_ENTIRE = (sp.Add, sp.Mul, sp.exp, sp.sin, sp.cos, sp.Atom, Slope, Expect)


def as_term(value: Any, name: str) -> Expr:
    if isinstance(value, list | tuple):
        return Listed(*(as_term(entry, name) for entry in value))
    if (
        isinstance(value, bool)
        or not isinstance(value, sp.Expr | int | float | Fraction)
        or getattr(value, "is_Matrix", False)
        or (isinstance(value, sp.Expr) and value.has(sp.Lambda))
    ):
        raise ValueError(f"{name} is {value!r}; give a SymPy expression, a number or a list.")
    return sp.sympify(value)


def as_formula(value: Any, name: str) -> Expr:
    if isinstance(value, bool):
        raise ValueError(f"{name} has {value}, since Python decides == and != at once; write Eq or Ne.")
    if not isinstance(value, Boolean) or isinstance(value, sp.Symbol) or value is sp.false:
        raise ValueError(f"{name} has {value!r}; give a comparison that can hold, such as p <= 1.")
    return adopted(sp.sympify(value))


def adopted(expr: Expr) -> Expr:
    """The same expression with exact numbers, and with our binders and connectives for SymPy's."""
    match expr:
        case sp.Float():
            return _exact(expr)
        case sp.Integral() | sp.Sum():
            body = adopted(expr.function)
            for variable, *ends in expr.limits:
                if len(ends) != 2:
                    raise ValueError(f"{expr} lacks an end; give (variable, start, end).")
                kind = Summed if isinstance(expr, sp.Sum) else Integrated
                body = _bound(kind, body, variable, *map(adopted, ends))
            return body
        case sp.Limit(args=(body, variable, point, side)):
            return _bound(Limit, adopted(body), variable, adopted(point), _SIDES[side.name])
        case sp.Derivative() if not _differentiable(expr):
            return expr
        case sp.Derivative():
            body = adopted(expr.expr)
            for variable in expr.variables:
                body = _bound(Slope, body, variable, variable)
            return body
        case Listed():
            return Listed(*map(_coordinate, expr.args))
        case sp.KroneckerDelta(args=(first, second)):
            return Same(adopted(first), adopted(second))
        case sp.core.relational.Relational():
            return compare(adopted(expr.lhs), expr.rel_op, adopted(expr.rhs))
        case sp.And():
            return And(*map(adopted, expr.args))
        case sp.Implies():
            return Implies(*map(adopted, expr.args))
        case sp.logic.boolalg.BooleanAtom():
            return Compare(0, "==" if expr else "!=", 0)
        case sp.log(args=(x, base)):
            return sp.log(Held(adopted(x))) / Held(sp.log(Held(adopted(base))))
        case sp.Piecewise() | sp.Indexed() | sp.Set():
            return expr
    return _rebuilt(expr, [adopted(arg) for arg in expr.args])


def _rebuilt(expr: Expr, arguments: Sequence[Expr]) -> Expr:
    """With these arguments, and simplified unless that cancels a part that may have no value, as in x/x."""
    if not isinstance(expr, sp.Add | sp.Mul | sp.Pow | sp.Function | sp.Max | sp.Min):
        return expr if tuple(arguments) == expr.args else expr.func(*arguments)
    simplified = expr.func(*arguments)
    if simplified == expr or _doubtful(simplified) >= _doubtful(expr.func(*arguments, evaluate=False)):
        return simplified
    if expr.is_Pow and arguments[1].is_Rational and arguments[1] != 0:
        return Held(arguments[0]) ** arguments[1]
    return expr.func(*map(Held, arguments))


def _doubtful(term: Expr) -> set[Expr]:
    """Its outermost parts that are more than polynomial."""
    if term.is_Add or term.is_Mul or (term.is_Pow and term.exp.is_Integer and term.exp >= 0):
        return set().union(*map(_doubtful, term.args))
    return set() if term.is_Symbol or term.is_Rational else {term}


def _differentiable(derivative: Expr) -> bool:
    """A symbol that may be complex becomes real under our binder, so nothing may depend on which it is."""
    is_low = derivative.derivative_count in range(_HIGHEST_DERIVATIVE + 1)
    return is_low and all(x.is_real or _is_entire(derivative.expr, x) for x in derivative.variables)


def _coordinate(entry: Expr) -> Expr:
    """Python makes 1 − 0.7 into 0.30000000000000004, and with that a listed point would be none."""
    if entry.is_Float and abs(entry - (typed := round(float(entry), _TYPED_DIGITS))) < _ROUNDING and typed:
        entry = sp.Float(typed)
    return adopted(entry)


def _exact(number: Expr) -> Expr:
    """The decimal or the simple fraction that was typed. A rounded number stays, and proves nothing."""
    if number != sp.Float(float(number), precision=number._prec):  # beyond a Python float's digits or range
        return number
    typed = Decimal(repr(float(number))).normalize()
    if len(typed.as_tuple().digits) <= _TYPED_DIGITS:
        return sp.Rational(Fraction(typed))
    simple = Fraction(typed).limit_denominator(_LARGEST_DENOMINATOR)
    return sp.Rational(simple) if simple.denominator > 1 and float(simple) == float(number) else number


def _bound(kind: type, body: Expr, variable: Expr, *outside: Expr) -> Expr:
    """The ends say where the variable runs, so it keeps its name and loses its assumptions."""
    if variable == K or is_vector(variable) or is_measure(variable) or not variable.is_Symbol:
        raise ValueError(f"A {kind.__name__} cannot vary {variable}; use a symbol for one coordinate.")
    if any(is_vector(sp.sympify(end)) for end in outside):
        raise ValueError(f"A {kind.__name__} in {variable} has a vector for an end; give a number.")
    fresh = Variable(sp.latex(variable), **({"integer": True} if kind is Summed else {}))
    while fresh != variable and fresh in body.free_symbols:
        fresh = Variable(fresh.name + "'", **fresh.assumptions0)
    return kind(put(body, {variable: fresh}, _rebuilt), *outside, fresh)


def require_real(formula: Expr) -> None:
    """A symbol that may be complex is allowed only in an identity that extends from real values to all."""
    is_an_identity = isinstance(formula, Compare) and formula.sign == "=="
    for symbol in (part for part in parts(formula) if isinstance(part, sp.Symbol) and not part.is_real):
        is_plain = symbol.assumptions0 == sp.Symbol("z").assumptions0
        if not (is_plain and is_an_identity and all(_is_entire(side, symbol) for side in formula.args[::2])):
            raise Undecided(f"${sp.latex(symbol)}$ may not be a real number; declare it with real=True")


def _is_entire(term: Expr, symbol: Expr) -> bool:
    return all(
        isinstance(part, _ENTIRE) or (part.is_Pow and part.exp.is_Integer and part.exp >= 0)
        for part in parts(term)
        if part.has(symbol)
    )
