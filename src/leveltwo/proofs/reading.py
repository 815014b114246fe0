"""From what a reader types in SymPy to the checker's own terms and formulas."""

import re
import unicodedata
from collections.abc import Sequence
from decimal import Decimal
from fractions import Fraction
from typing import Any

import sympy as sp
from sympy.core.function import AppliedUndef
from sympy.logic.boolalg import Boolean

from leveltwo.proofs import notation as nt
from leveltwo.proofs.logic import And, Compare, Implies, compare
from leveltwo.proofs.substitution import parts, put, unabbreviated
from leveltwo.proofs.variables import Expr, K, Undecided, Variable, Vector

_TYPED_DIGITS = 10  # a float with more digits than this is taken for the result of rounding
_HIGHEST_DERIVATIVE = 6
_LARGEST_DENOMINATOR = 1000  # of a fraction typed as a Python float, such as 1/3
_ROUNDING = 1e-15
_SIDES = {"+": 1, "-": -1, "+-": 0}
_ENTIRE = (sp.Add, sp.Mul, sp.exp, sp.sin, sp.cos, sp.sinh, sp.cosh, sp.Atom, nt.Slope, nt.Expect)


def as_term(value: Any, name: str) -> Expr:
    if isinstance(value, list | tuple):
        return nt.Listed(*(as_term(entry, name) for entry in value))
    if (
        isinstance(value, bool)
        or not isinstance(value, sp.Expr | int | float | Fraction)
        or getattr(value, "is_Matrix", False)
        or (isinstance(value, sp.Expr) and value.has(sp.Lambda))
    ):
        raise ValueError(f"{name} is {value!r}; give a SymPy expression.")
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
                kind = nt.Summed if isinstance(expr, sp.Sum) else nt.Integrated
                body = _bound(kind, body, variable, *map(adopted, ends))
            return adopted(body)  # an index is now known to be whole, which matters in an exponent
        case sp.Limit(args=(body, variable, point, side)):
            return _bound(nt.Limit, adopted(body), variable, adopted(point), _SIDES[side.name])
        case sp.Derivative() if not _differentiable(expr):
            return expr
        case sp.Derivative():
            body = adopted(expr.expr)
            for variable in expr.variables:
                body = _bound(nt.Slope, body, variable, variable)
            return body
        case sp.Pow(base=base, exp=power) if power.is_integer and not (power.is_Integer or base.is_positive):
            return nt.WholePower(adopted(base), adopted(power))
        case nt.Listed():
            return nt.Listed(*map(_coordinate, expr.args))
        case sp.KroneckerDelta(args=(first, second)):
            return nt.Same(adopted(first), adopted(second))
        case sp.core.relational.Relational():
            return compare(adopted(expr.lhs), expr.rel_op, adopted(expr.rhs))
        case sp.And():
            return And(*map(adopted, expr.args))
        case sp.Implies():
            return Implies(*map(adopted, expr.args))
        case sp.logic.boolalg.BooleanAtom():
            return Compare(0, "==" if expr else "!=", 0)
        case sp.log(args=(x, base)):
            return sp.log(nt.Held(adopted(x))) / nt.Held(sp.log(nt.Held(adopted(base))))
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
        return nt.Held(arguments[0]) ** arguments[1]
    return expr.func(*map(nt.Held, arguments))


def _doubtful(term: Expr) -> set[Expr]:
    """Its outermost parts that are more than polynomial."""
    if term.is_Add or term.is_Mul or (term.is_Pow and term.exp.is_Integer and term.exp >= 0):
        return set().union(*map(_doubtful, term.args))
    return set() if term.is_Symbol or term.is_Rational else {term}


def _differentiable(derivative: Expr) -> bool:
    """A symbol that may be complex becomes real under our binder, so nothing may depend on which it is."""
    if not derivative.derivative_count.is_Integer or derivative.derivative_count > _HIGHEST_DERIVATIVE:
        return False
    doubtful = [x for x in derivative.variables if not x.is_real]
    return all(_is_entire(part) for part in parts(derivative.expr) if part.has(*doubtful))


def _coordinate(entry: Expr) -> Expr:
    """Python makes 1 − 0.7 into 0.30000000000000004, and with that a listed point would be none."""
    if entry.is_Float and abs(entry - (typed := round(float(entry), _TYPED_DIGITS))) < _ROUNDING and typed:
        entry = sp.Float(typed)
    return adopted(entry)


def _exact(number: Expr) -> Expr:
    """The decimal or the simple fraction that was typed. A rounded number stays, and proves nothing."""
    if number != sp.Float(float(number), precision=number._prec):  # beyond a Python float's digits or range
        return (
            sp.Rational(str(number))
            if len(Decimal(str(number)).normalize().as_tuple().digits) <= _TYPED_DIGITS
            else number
        )
    typed = Decimal(repr(float(number))).normalize()
    if len(typed.as_tuple().digits) <= _TYPED_DIGITS:
        return sp.Rational(Fraction(typed))
    simple = Fraction(typed).limit_denominator(_LARGEST_DENOMINATOR)
    return sp.Rational(simple) if simple.denominator > 1 and float(simple) == float(number) else number


def _bound(kind: type, body: Expr, variable: Expr, *outside: Expr) -> Expr:
    """The ends say where the variable runs, so it keeps its name and loses its assumptions."""
    if variable == K or nt.is_vector(variable) or nt.is_measure(variable) or not variable.is_Symbol:
        raise ValueError(f"A {kind.__name__} cannot vary {variable}; use a symbol for one coordinate.")
    if any(nt.is_vector(sp.sympify(end)) for end in outside):
        raise ValueError(f"A {kind.__name__} in {variable} has a vector for an end; give a number.")
    fresh = Variable(sp.latex(variable), **({"integer": True} if kind is nt.Summed else {}))
    while fresh != variable and fresh in body.free_symbols:
        fresh = Variable(fresh.name + "'", **fresh.assumptions0)
    return kind(put(body, {variable: fresh}, _rebuilt), *outside, fresh)


def require_real(formula: Expr) -> None:
    """A symbol that may be complex is allowed only in an identity that extends from real values to all."""
    unknowns = [part for part in parts(formula) if isinstance(part, sp.Symbol | sp.Indexed | AppliedUndef)]
    bases = {part.base.label for part in unknowns if isinstance(part, sp.Indexed)}
    for unknown in unknowns:
        if unknown.is_real or unknown in bases:
            continue
        plain = unknown.is_commutative and unknown.is_real is None and unknown.is_finite is not False
        identity = isinstance(formula, Compare) and formula.sign == "=="
        holding = [
            part
            for side in formula.args[::2]
            for part in parts(side)
            if part != unknown and part.has(unknown)
        ]
        if not (plain and identity and all(map(_is_entire, holding))):
            raise Undecided(f"${sp.latex(unknown)}$ may not be a real number; declare it with real=True")


def _is_entire(part: Expr) -> bool:
    return isinstance(part, _ENTIRE) or bool(part.is_Pow and part.exp.is_Integer and part.exp >= 0)


def require_distinct_names(formula: Expr) -> None:
    """No two different things may print alike."""
    vectors = {_plainly(vector.name) for vector in formula.atoms(Vector)}
    seen: dict[str, Expr] = {"K": K} if vectors or formula.has(nt.Listed) else {}
    for name, meaning in _printed(formula, frozenset()):
        is_like_a_coordinate = type(meaning) is sp.Symbol and _plainly(name).partition("_")[0] in vectors
        if is_like_a_coordinate or seen.setdefault(_plainly(name), meaning) != meaning:
            raise Undecided(f"two different things are both printed as ${name}$; rename yours, or use ours")


def _printed(expr: Expr, bound: frozenset[Expr]) -> list[tuple[str, Expr]]:
    if isinstance(expr, AppliedUndef):
        return [(expr.name, expr.func), *_printed(sp.Tuple(*expr.args), bound)]
    if isinstance(expr, sp.exp):
        return [("e", sp.E), *_printed(expr.exp, bound)]
    if isinstance(expr, sp.Symbol | sp.NumberSymbol):
        return [] if expr in bound else [(sp.latex(expr), expr)]
    if isinstance(expr, nt.Abbreviation):
        hidden = [(sp.latex(symbol), symbol) for symbol in expr.free_symbols - bound]
        return [(sp.latex(expr), sp.latex(unabbreviated(expr))), *hidden]
    if isinstance(expr, nt.Binder):
        inside = _printed(expr.body, bound | {expr.variable})
        name = _plainly(sp.latex(expr.variable))
        clashes = [(printed, expr.variable) for printed, _ in inside if _plainly(printed) == name]
        return [*inside, *clashes, *(pair for arg in expr.args[1:-1] for pair in _printed(arg, bound))]
    return [pair for arg in expr.args for pair in _printed(arg, bound)]


def _plainly(latex: str) -> str:
    """One spelling for θ, \\theta and {\\theta}."""
    greek = (unicodedata.name(c, "").lower().split()[-1] if "α" <= c <= "ω" else c for c in latex)
    return re.sub(r"[\\{} ]", "", "".join(greek)).replace("lamda", "lambda")
