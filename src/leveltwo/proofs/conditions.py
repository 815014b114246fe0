"""Side conditions: what must be shown for a term or a formula to have a value.

Conditions come from the inside out, so that each is defined once those before it hold. A term that is not
listed here has no meaning to the checker, and the answer is then "undecided".
"""

from collections.abc import Iterator
from functools import cache

import sympy as sp
from sympy.core.function import AppliedUndef

from leveltwo.proofs import logic as lg
from leveltwo.proofs import notation as nt
from leveltwo.proofs.logic import And, Compare, Defined, ForAll, Implies, all_of
from leveltwo.proofs.meaning import Mean, Unknown, coordinate, spelled
from leveltwo.proofs.notation import Coordinate, OverClasses, bare
from leveltwo.proofs.settings import Setting, loss_named
from leveltwo.proofs.substitution import opened, put
from leveltwo.proofs.variables import (
    Expr,
    FiniteMeasure,
    Function,
    K,
    Label,
    Measure,
    Point,
    Undecided,
    Vector,
    k,
    unused,
)

TRUE = And()
_SMOOTH = (sp.exp, sp.sin, sp.cos, sp.sinh, sp.cosh, sp.tanh, sp.erf, sp.atan)
_TOTAL = (sp.Add, sp.Mul, sp.Abs, sp.Max, sp.Min, sp.ceiling, sp.floor, nt.Positive, *_SMOOTH)
_POSITIVE_ARGUMENT = (sp.log, sp.gamma, sp.loggamma, sp.polygamma)
_SIGNS = {"positive": ">", "nonnegative": ">=", "negative": "<", "nonpositive": "<=", "nonzero": "!="}


@cache
def conditions(term: Expr, setting: Setting) -> tuple[Expr, ...]:
    """Of a term that stands for a number."""
    return tuple(dict.fromkeys(c for c in _of_number(bare(term), setting) if c != TRUE))


def _of_number(term: Expr, setting: Setting) -> Iterator[Expr]:
    match term:
        case Vector() | Measure() | Function() | nt.Listed() | nt.Vertex():
            raise Undecided(f"${sp.latex(term)}$ stands where a number should")
        case sp.Float():
            raise Undecided(
                f"{float(term)!r} looks like the rounded result of arithmetic on floats; give that "
                "arithmetic exact fractions, such as Rational(1, 10)"
            )
        case sp.Rational() | sp.NumberSymbol() | sp.Symbol() | nt.Size() | Mean() | Unknown():
            pass
        case Coordinate(args=(vector, y)):
            yield from _of_label(y, setting)
            yield from _of_coordinate(bare(vector), y, setting)
        case nt.Same():
            for y in term.args:
                yield from _of_label(y, setting)
        case nt.L1(args=(point, y)):
            yield from (*_of_point(point, setting), *_of_label(y, setting))
            if loss_named(setting.loss).formula:
                yield lg.FiniteLoss(point, y)
        case nt.Weighted(args=(weight, x)):
            yield from conditions(weight, setting)
            yield _if(Compare(weight, "!=", 0), *conditions(x, setting))
        case nt.Call():
            yield from _of_call(term, setting, measure=False)
        case nt.ENT(args=(measure,)):
            yield from _of_entropy(measure, setting)
        case nt.Expect() | nt.Volume():
            yield from _of_integrand(term, setting)
            if term.variable in term.body.free_symbols and not nt.is_measure(term.args[1], FiniteMeasure):
                yield lg.Integrable(*term.args)
        case nt.OverLabels() | OverClasses() | nt.ProductOverClasses() if type(term.variable) is not Label:
            raise Undecided(f"a sum over the classes must run over a label, not ${sp.latex(term.variable)}$")
        case nt.OverLabels(args=(_, point, y)):
            yield from _of_point(point, setting)
            y = unused(y, term.free_symbols)
            yield from _each(y, Compare(Coordinate(point, y), ">", 0), conditions(opened(term, y), setting))
        case OverClasses(args=(body, y)):
            yield from _each(y, TRUE, conditions(body, setting))
        case nt.ProductOverClasses(args=(body, y)):
            yield from _each(y, TRUE, [*conditions(body, setting), Compare(body, ">", 0)])
        case nt.Slope(args=(body, point, x)):
            yield from conditions(point, setting)
            nearby = (_lasting(condition, x, setting) for condition in conditions(body, setting))
            for condition in (*nearby, *smoothness(spelled(body, setting), x, setting)):
                yield put(condition, {x: point})
        case nt.Limit() | nt.Integrated() | nt.Summed():
            yield Defined(term, 0)
        case sp.Indexed():
            for index in term.indices:
                yield from conditions(index, setting)
        case _:
            own = _of_function(term)
            for arg in term.args:
                yield from conditions(arg, setting)
            yield from own


def _of_function(term: Expr) -> list[Expr]:
    match term:
        case sp.Pow(base=base, exp=exponent):
            if exponent.is_Integer:
                return [] if exponent >= 0 else [Compare(base, "!=", 0)]
            return [Compare(base, ">=" if exponent.is_Rational and exponent > 0 else ">", 0)]
        case nt.WholePower(args=(base, exponent)):
            if not exponent.is_integer:
                raise Undecided(f"the exponent ${sp.latex(exponent)}$ is not known to be a whole number")
            return [Implies(Compare(exponent, "<", 0), Compare(base, "!=", 0))]
        case sp.polygamma(args=(order, _)) if not (order.is_Integer and order >= 0):
            raise Undecided("the order of a polygamma function must be a whole number, not a symbol")
        case sp.tan(args=(x,)):
            return [Compare(sp.cos(x), "!=", 0)]
        case sp.factorial(args=(n,)):
            return [Compare(n, ">", -1)]
        case sp.binomial(args=(n, r)):
            return [Compare(x, ">", -1) for x in (n, r, n - r)]
    if isinstance(term, _POSITIVE_ARGUMENT):
        return [Compare(term.args[-1], ">", 0)]
    if isinstance(term, (*_TOTAL, AppliedUndef)):
        return []
    if term.args:
        raise Undecided(f"the checker has no rules for {type(term).__name__}; use powers, exp, log or Γ")
    raise Undecided(f"${sp.latex(term)}$ is not a real number")


def _if(premise: Expr, *needed: Expr) -> Expr:
    needed = tuple(condition for condition in needed if condition != TRUE)
    if not needed:
        return TRUE
    return all_of(*needed) if premise == TRUE else Implies(premise, all_of(*needed))


def _each(variable: Expr, premise: Expr, needed: list[Expr] | tuple[Expr, ...]) -> Iterator[Expr]:
    """The conditions, wherever the variable meets the premise. Some value always does."""
    for condition in needed:
        yield ForAll(_if(premise, condition), variable) if variable in condition.free_symbols else condition


def _of_label(y: Expr, setting: Setting) -> Iterator[Expr]:
    if not isinstance(y, Label) and y not in (1, 2):
        if not y.is_integer or y.is_nonpositive:
            raise Undecided(f"${sp.latex(y)}$ is not a label; labels are whole numbers, and count from 1")
        yield from (*conditions(y, setting), Compare(y, ">=", 1), Compare(y, "<=", K))


def _of_coordinate(vector: Expr, y: Expr, setting: Setting) -> Iterator[Expr]:
    match vector:
        case Vector():
            pass
        case nt.Vertex():
            yield from _of_label(vector.args[0], setting)
        case nt.Listed():
            yield Compare(K, "==", len(vector.args))
            for entry in vector.args:
                yield from conditions(entry, setting)
        case _:
            yield from conditions(coordinate(vector, y), setting)


def _of_point(point: Expr, setting: Setting) -> Iterator[Expr]:
    if not isinstance(bare(point), Point):
        y = unused(k, point.free_symbols)
        entry = Coordinate(point, y)
        yield from _each(y, TRUE, [*conditions(entry, setting), Compare(entry, ">=", 0)])
        yield Compare(OverClasses(entry, y), "==", 1)


def _of_measure(measure: Expr, setting: Setting) -> Iterator[Expr]:
    match measure := bare(measure):
        case nt.Atoms():
            for weight, point in measure.pairs:
                yield from (
                    *conditions(weight, setting),
                    Compare(weight, ">=", 0),
                    *_of_point(point, setting),
                )
            yield Compare(sp.Add(*measure.args[::2]), "==", 1)
        case nt.Frequencies(args=(size, point)):
            yield from of_kind(K, size, setting)  # a positive whole number, as K is
            yield from _of_point(point, setting)
        case nt.Density(args=(body, region, variable)):
            yield from conditions(total := nt.Volume(*measure.args), setting)
            yield from _each(variable, lg.Within(variable, region), [Compare(body, ">=", 0)])
            yield Compare(total, "==", 1)
        case nt.Call():
            yield from _of_call(measure, setting, measure=True)
        case _ if not isinstance(measure, Measure):
            raise Undecided(f"${sp.latex(measure)}$ is not a measure")


def _of_call(call: Expr, setting: Setting, *, measure: bool) -> Iterator[Expr]:
    function, *arguments = call.args
    if nt.is_measure(call) != measure:
        raise Undecided(f"${sp.latex(call)}$ is not a {'measure' if measure else 'number'}")
    for parameter, argument in zip(function.parameters, arguments, strict=True):
        yield from of_kind(parameter, argument, setting)


def _of_entropy(measure: Expr, setting: Setting) -> Iterator[Expr]:
    yield from _of_measure(measure, setting)
    if not nt.is_measure(measure, FiniteMeasure):
        raise Undecided("Shannon entropy needs a measure on finitely many points")
    if isinstance(atoms := bare(measure), nt.Atoms):
        points = atoms.args[1::2]
        for j, point in enumerate(points):
            yield from (Compare(nt.squared_norm(point - other), ">", 0) for other in points[:j])


def _of_integrand(binder: Expr, setting: Setting) -> Iterator[Expr]:
    measure, variable = binder.args[1], unused(binder.variable, binder.free_symbols)
    if not isinstance(variable, Point):
        raise Undecided("an expectation must run over a point")
    yield from _of_measure(measure, setting)
    yield from _each(variable, lg.Within(variable, measure), conditions(opened(binder, variable), setting))


def of_kind(variable: Expr, term: Expr, setting: Setting) -> list[Expr]:
    """What must hold for the term to be defined, and to be a value that the variable can take."""
    if isinstance(variable, Measure):
        if not nt.is_measure(term, type(variable)):
            raise Undecided(f"${sp.latex(term)}$ is not a measure of the kind of ${sp.latex(variable)}$")
        return list(_of_measure(term, setting))
    if isinstance(variable, Point):
        return list(_of_point(term, setting))
    if isinstance(variable, Label):
        return list(_of_label(term, setting))
    y = unused(k, term.free_symbols)
    entry = Coordinate(term, y) if isinstance(variable, Vector) else term
    signs = {name: True for name in _SIGNS if variable.assumptions0.get(name)}
    whole = {"integer": True} if variable.is_integer else {}
    usual = sp.Symbol("x", real=True, **whole, **signs).assumptions0
    for name, holds in sorted((variable.assumptions0.items() - usual.items()) | whole.items()):
        if getattr(term, f"is_{name}") is not holds:
            raise Undecided(f"${sp.latex(term)}$ is not known to meet the assumption {name}={holds}")
    strict = {"positive", "negative"} & signs.keys()  # either implies the rest
    bounds = [Compare(entry, _SIGNS[name], 0) for name in sorted(strict or signs)]
    return list(_each(y, TRUE, [*conditions(entry, setting), *bounds]))


def _lasting(condition: Expr, x: Expr, setting: Setting) -> Expr:
    """What must hold at one value of x, for the condition to hold near it too."""
    if x not in condition.free_symbols:
        return condition
    match condition:
        case And():
            return And(*(_lasting(part, x, setting) for part in condition.args))
        case Implies(args=(premise, needed)):
            return _if(TRUE if x in premise.free_symbols else premise, _lasting(needed, x, setting))
        case ForAll() if isinstance(condition.variable, Label):
            return ForAll(_lasting(condition.body, x, setting), condition.variable)
        case lg.FiniteLoss():
            return _lasting(loss_named(setting.loss).finite(*condition.args), x, setting)
        case Compare() if condition.sign != "==":
            continuous = smoothness(spelled(condition.gap, setting), x, setting)
            return all_of(*continuous, Compare(condition.gap, "!=" if condition.sign == "!=" else ">", 0))
    return ForAll(condition, x)


def smoothness(term: Expr, x: Expr, setting: Setting) -> Iterator[Expr]:
    """Of a spelled term. Where these hold, it and its derivative in x are defined nearby."""
    if x not in term.free_symbols:
        yield from conditions(term, setting)
    elif isinstance(term, OverClasses):
        yield from _each(term.variable, TRUE, list(smoothness(term.body, x, setting)))
    elif isinstance(term, Mean) and isinstance(term.args[1], FiniteMeasure):
        within = lg.Within(term.variable, term.args[1])
        yield from _each(term.variable, within, list(smoothness(term.body, x, setting)))
    elif isinstance(term, (sp.Add, sp.Mul, sp.Pow, nt.Weighted, *_SMOOTH, *_POSITIVE_ARGUMENT)):
        for arg in term.args:
            yield from smoothness(arg, x, setting)
        if term.is_Pow and x in term.exp.free_symbols:
            yield Compare(term.base, ">", 0)
        elif not isinstance(term, nt.Weighted):
            yield from (Compare(c.lhs, ">" if c.sign == ">=" else c.sign, 0) for c in _of_function(term))
    elif isinstance(term, nt.WholePower) and x not in term.args[1].free_symbols:
        yield from smoothness(term.args[0], x, setting)
        yield Implies(Compare(term.args[1], "<", 1), Compare(term.args[0], "!=", 0))
    elif term != x:
        raise Undecided(f"{type(term).__name__} is not among the smooth functions that the checker knows")


@cache
def definedness(formula: Expr, setting: Setting) -> Expr:
    """A formula that holds if this one has a truth value. A part may rely on the premises before it."""
    match formula := bare(formula):
        case sp.Not() | lg.Unchecked():
            return definedness(formula.args[0], setting)
        case Compare():
            return _if(TRUE, *_of_side(formula.lhs, setting), *_of_side(formula.rhs, setting))
        case lg.Within(args=(point, measure)):
            return _if(TRUE, *_of_point(point, setting), *_of_measure(measure, setting))
        case lg.FiniteLoss(args=(point, y)):
            return _if(TRUE, *_of_point(point, setting), *_of_label(y, setting))
        case lg.Integrable():
            return _if(TRUE, *_of_integrand(formula, setting))
        case And(args=()) | Defined():
            return TRUE
        case And(args=(first, *rest)) | Implies(args=(first, *rest)):
            return _if(TRUE, definedness(first, setting), _if(first, definedness(all_of(*rest), setting)))
        case lg.Quantifier():
            return all_of(*_each(formula.variable, TRUE, [definedness(formula.body, setting)]))
    raise Undecided(f"the checker has no rules for {type(formula).__name__}")


def _of_side(side: Expr, setting: Setting) -> tuple[Expr, ...]:
    """A whole side may be infinite."""
    if side in (sp.oo, -sp.oo):
        return ()
    return (Defined(bare(side), 1),) if isinstance(bare(side), nt.Limit) else conditions(side, setting)


def finiteness(formula: Expr) -> list[Expr]:
    """The conditions that say that the loss, or its expectation, is finite at an unknown point or measure."""
    if isinstance(formula, Compare) and (formula.lhs.is_infinite or formula.rhs.is_infinite):
        return []  # the statement is about finiteness itself
    try:
        needed = definedness(formula, Setting("log"))
    except Undecided:
        return []
    found = [_about_the_loss(part) for part in (needed.args if isinstance(needed, And) else [needed])]
    return [part for part in found if part != TRUE]


def _about_the_loss(condition: Expr) -> Expr:
    """Only conditions that points inside the simplex meet, so that assuming them is never absurd."""
    match condition:
        case lg.FiniteLoss(args=(point, _)) if _may_be_inside(point):
            return condition
        case lg.Integrable(args=(body, measure, _)) if _may_be_inside(measure) and body.has(nt.L1):
            return condition
        case And():
            return _if(TRUE, *map(_about_the_loss, condition.args))
        case Implies(args=(lg.Within(args=(_, measure)), _)) if not _may_be_inside(measure):
            return TRUE
        case Implies(args=(premise, needed)):
            return _if(premise, _about_the_loss(needed))
        case ForAll() if (body := _about_the_loss(condition.body)) != TRUE:
            return ForAll(body, condition.variable)
    return TRUE


def _may_be_inside(term: Expr) -> bool:
    """Of a point or a measure: it is unknown, or a mixture of unknown ones."""
    match term := bare(term):
        case nt.Atoms():
            return all(_may_be_inside(point) for _, point in term.pairs)
        case nt.Expect():
            return _may_be_inside(term.body) and _may_be_inside(term.args[1])
        case sp.Add() | sp.Mul():
            return all((arg.is_Rational and arg > 0) or _may_be_inside(arg) for arg in term.args)
    return isinstance(term, Point) or type(term) is Measure
