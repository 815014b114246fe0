"""Side conditions: what must be shown for a term or a formula to have a value.

Conditions come from the inside out, so that each is defined once those before it hold. A term that is not
listed here has no meaning to the checker, and the answer is then "undecided".
"""

from collections.abc import Iterator
from functools import cache

import sympy as sp

from leveltwo.proofs.language.definitions import Mean, Uninterpreted, coordinate, has_moments, spelled
from leveltwo.proofs.language.dirichlet import alpha
from leveltwo.proofs.language.formulas import (
    And,
    Compare,
    Defined,
    FiniteLoss,
    ForAll,
    Implies,
    Integrable,
    Quantifier,
    Unchecked,
    Within,
    all_of,
)
from leveltwo.proofs.language.settings import Setting, loss_named
from leveltwo.proofs.language.substitution import opened, put
from leveltwo.proofs.language.terms import (
    ENT,
    L1,
    Atoms,
    Call,
    Coordinate,
    Density,
    Expect,
    Frequencies,
    Function,
    Integrated,
    Limit,
    Listed,
    OverClasses,
    OverLabels,
    Point,
    Positive,
    ProductOverClasses,
    Same,
    Size,
    Slope,
    Summed,
    Vector,
    Vertex,
    Volume,
    Weighted,
    bare,
    is_measure,
    squared_norm,
)
from leveltwo.proofs.language.variables import Expr, FiniteMeasure, K, Label, Measure, Undecided, k, unused

TRUE = And()
_SMOOTH = (sp.exp, sp.sin, sp.cos)
_TOTAL = (sp.Add, sp.Mul, sp.Abs, sp.Max, sp.Min, sp.ceiling, Positive, *_SMOOTH)
_POSITIVE_ARGUMENT = (sp.log, sp.gamma, sp.loggamma, sp.polygamma)
_SIGNS = {"positive": ">", "nonnegative": ">=", "negative": "<", "nonpositive": "<=", "nonzero": "!="}


@cache
def conditions(term: Expr, setting: Setting) -> tuple[Expr, ...]:
    """Of a term that stands for a number."""
    return tuple(dict.fromkeys(c for c in _of_number(bare(term), setting) if c != TRUE))


def _of_number(term: Expr, setting: Setting) -> Iterator[Expr]:
    match term:
        case Vector() | Measure() | Function() | Listed() | Vertex():
            raise Undecided(f"${sp.latex(term)}$ stands where a number should")
        case sp.Float():
            raise Undecided(
                f"{float(term)!r} looks like the rounded result of arithmetic on floats; give that "
                "arithmetic exact fractions, such as Rational(1, 10)"
            )
        case sp.Rational() | sp.NumberSymbol() | sp.Symbol() | Size() | Mean() | Uninterpreted():
            pass
        case Coordinate(args=(vector, y)):
            yield from _of_label(y, setting)
            yield from _of_coordinate(bare(vector), y, setting)
        case Same():
            for y in term.args:
                yield from _of_label(y, setting)
        case L1(args=(point, y)):
            yield from (*_of_point(point, setting), *_of_label(y, setting))
            if loss_named(setting.loss).formula:
                yield FiniteLoss(point, y)
        case Weighted(args=(weight, x)):
            yield from conditions(weight, setting)
            yield _if(Compare(weight, "!=", 0), *conditions(x, setting))
        case Call():
            yield from _of_call(term, setting, measure=False)
        case ENT(args=(measure,)):
            yield from _of_entropy(measure, setting)
        case Expect() | Volume():
            yield from _of_integrand(term, setting)
            if term.variable in term.body.free_symbols and not is_measure(term.args[1], FiniteMeasure):
                yield Integrable(*term.args)
        case OverLabels() | OverClasses() | ProductOverClasses() if type(term.variable) is not Label:
            raise Undecided(f"a sum over the classes must run over a label, not ${sp.latex(term.variable)}$")
        case OverLabels(args=(_, point, y)):
            yield from _of_point(point, setting)
            y = unused(y, term.free_symbols)
            yield from _each(y, Compare(Coordinate(point, y), ">", 0), conditions(opened(term, y), setting))
        case OverClasses(args=(body, y)):
            yield from _each(y, TRUE, conditions(body, setting))
        case ProductOverClasses(args=(body, y)):
            yield from _each(y, TRUE, [*conditions(body, setting), Compare(body, ">", 0)])
        case Slope(args=(body, point, x)):
            yield from conditions(point, setting)
            nearby = (_lasting(condition, x, setting) for condition in conditions(body, setting))
            for condition in (*nearby, *smoothness(spelled(body, setting), x, setting)):
                yield put(condition, {x: point})
        case Limit() | Integrated() | Summed():
            yield Defined(term, 0)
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
        case sp.polygamma(args=(order, _)) if not (order.is_Integer and order >= 0):
            raise Undecided("the order of a polygamma function must be a whole number, not a symbol")
    if isinstance(term, _POSITIVE_ARGUMENT):
        return [Compare(term.args[-1], ">", 0)]
    if isinstance(term, _TOTAL):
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
        case Vertex():
            yield from _of_label(vector.args[0], setting)
        case Listed():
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
    if has_moments(measure, setting):
        yield from of_kind(alpha, measure.args[2], setting)
        return
    match measure := bare(measure):
        case Atoms():
            for weight, point in measure.pairs:
                yield from (
                    *conditions(weight, setting),
                    Compare(weight, ">=", 0),
                    *_of_point(point, setting),
                )
            yield Compare(sp.Add(*measure.args[::2]), "==", 1)
        case Frequencies(args=(size, point)):
            yield from of_kind(K, size, setting)  # a positive whole number, as K is
            yield from _of_point(point, setting)
        case Density(args=(body, region, variable)):
            yield from conditions(total := Volume(*measure.args), setting)
            yield from _each(variable, Within(variable, region), [Compare(body, ">=", 0)])
            yield Compare(total, "==", 1)
        case Call():
            yield from _of_call(measure, setting, measure=True)
        case _ if not isinstance(measure, Measure):
            raise Undecided(f"${sp.latex(measure)}$ is not a measure")


def _of_call(call: Expr, setting: Setting, *, measure: bool) -> Iterator[Expr]:
    function, *arguments = call.args
    if is_measure(call) != measure:
        raise Undecided(f"${sp.latex(call)}$ is not a {'measure' if measure else 'number'}")
    for parameter, argument in zip(function.parameters, arguments, strict=True):
        yield from of_kind(parameter, argument, setting)


def _of_entropy(measure: Expr, setting: Setting) -> Iterator[Expr]:
    yield from _of_measure(measure, setting)
    if not is_measure(measure, FiniteMeasure):
        raise Undecided("Shannon entropy needs a measure on finitely many points")
    if isinstance(atoms := bare(measure), Atoms):
        points = atoms.args[1::2]
        for j, point in enumerate(points):
            yield from (Compare(squared_norm(point - other), ">", 0) for other in points[:j])


def _of_integrand(binder: Expr, setting: Setting) -> Iterator[Expr]:
    measure, variable = binder.args[1], unused(binder.variable, binder.free_symbols)
    if not isinstance(variable, Point):
        raise Undecided("an expectation must run over a point")
    yield from _of_measure(measure, setting)
    yield from _each(variable, Within(variable, measure), conditions(opened(binder, variable), setting))


def of_kind(variable: Expr, term: Expr, setting: Setting) -> list[Expr]:
    """What must hold for the term to be defined, and to be a value that the variable can take."""
    if isinstance(variable, Measure):
        if not is_measure(term, type(variable)):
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
        case ForAll() if isinstance(condition.variable, Label):
            return ForAll(_lasting(condition.body, x, setting), condition.variable)
        case FiniteLoss():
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
        within = Within(term.variable, term.args[1])
        yield from _each(term.variable, within, list(smoothness(term.body, x, setting)))
    elif isinstance(term, (sp.Add, sp.Mul, sp.Pow, Weighted, *_SMOOTH, *_POSITIVE_ARGUMENT)):
        for arg in term.args:
            yield from smoothness(arg, x, setting)
        if term.is_Pow and x in term.exp.free_symbols:
            yield Compare(term.base, ">", 0)
        elif not isinstance(term, Weighted):
            yield from (Compare(c.lhs, ">" if c.sign == ">=" else c.sign, 0) for c in _of_function(term))
    elif term != x:
        raise Undecided(f"{type(term).__name__} is not among the smooth functions that the checker knows")


@cache
def definedness(formula: Expr, setting: Setting) -> Expr:
    """A formula that holds if this one has a truth value. A part may rely on the premises before it."""
    match formula := bare(formula):
        case sp.Not() | Unchecked():
            return definedness(formula.args[0], setting)
        case Compare():
            return _if(TRUE, *_of_side(formula.lhs, setting), *_of_side(formula.rhs, setting))
        case Within(args=(point, measure)):
            return _if(TRUE, *_of_point(point, setting), *_of_measure(measure, setting))
        case FiniteLoss(args=(point, y)):
            return _if(TRUE, *_of_point(point, setting), *_of_label(y, setting))
        case Integrable():
            return _if(TRUE, *_of_integrand(formula, setting))
        case And(args=()) | Defined():
            return TRUE
        case And(args=(first, *rest)) | Implies(args=(first, *rest)):
            return _if(TRUE, definedness(first, setting), _if(first, definedness(all_of(*rest), setting)))
        case Quantifier():
            return all_of(*_each(formula.variable, TRUE, [definedness(formula.body, setting)]))
    raise Undecided(f"the checker has no rules for {type(formula).__name__}")


def _of_side(side: Expr, setting: Setting) -> tuple[Expr, ...]:
    """A whole side may be infinite."""
    if side in (sp.oo, -sp.oo):
        return ()
    return (Defined(bare(side), 1),) if isinstance(bare(side), Limit) else conditions(side, setting)


def finiteness(formula: Expr) -> list[Expr]:
    """The conditions that say that the loss, or its expectation, is finite at an unknown point or measure."""
    if isinstance(formula, Compare) and (formula.lhs.is_infinite or formula.rhs.is_infinite):
        return []  # the statement is about finiteness itself
    try:
        needed = definedness(formula, Setting("log"))
    except Undecided:
        return []
    found = map(_about_the_loss, needed.args if isinstance(needed, And) else [needed])
    return [part for part in found if part != TRUE]


def _about_the_loss(condition: Expr) -> Expr:
    match condition:
        case FiniteLoss() | Integrable():
            is_open = condition.atoms(Point, Measure) and not condition.has(Density)
            return condition if is_open and condition.has(FiniteLoss, L1) else TRUE
        case And():
            return _if(TRUE, *map(_about_the_loss, condition.args))
        case Implies(args=(premise, needed)) if not premise.has(Density):
            return _if(premise, _about_the_loss(needed))
        case ForAll() if (body := _about_the_loss(condition.body)) != TRUE:
            return ForAll(body, condition.variable)
    return TRUE
