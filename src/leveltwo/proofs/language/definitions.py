"""What the notation means: each term, spelled out in a few plain ones.

What is left is arithmetic, SymPy's functions, single coordinates, sums over the classes, expectations under
an unknown measure, and `Uninterpreted` values.
"""

from collections.abc import Callable, Iterator
from functools import cache

import sympy as sp

from leveltwo.proofs.language.dirichlet import DirichletMeasure
from leveltwo.proofs.language.moments import closed_form
from leveltwo.proofs.language.settings import Setting, loss_named
from leveltwo.proofs.language.substitution import opened, parts, put
from leveltwo.proofs.language.terms import (
    ENT,
    L1,
    Atoms,
    Binder,
    Call,
    Coordinate,
    Density,
    Expect,
    Frequencies,
    Function,
    Held,
    Listed,
    OverClasses,
    OverLabels,
    Positive,
    ProductOverClasses,
    Same,
    Size,
    Slope,
    Term,
    Vector,
    Vertex,
    Volume,
    Weighted,
    bare,
    is_measure,
    is_vector,
    theta,
)
from leveltwo.proofs.language.variables import Expr, FiniteMeasure, K, Label, Undecided, unused

_INDEX = Label("index")
_PROBE = Function("probe", theta)  # a measure is known by the expectation that it gives an unknown function
_REWRITTEN: dict[Expr, Callable[..., Expr]] = {
    sp.Max: lambda a, *rest: (a + sp.Max(*rest) + sp.Abs(a - sp.Max(*rest))) / 2,
    sp.Min: lambda a, *rest: (a + sp.Min(*rest) - sp.Abs(a - sp.Min(*rest))) / 2,
}


class Uninterpreted(Term):
    """``Uninterpreted(name, *arguments)``: we know only that equal arguments give equal values."""


class Mean(Binder, Term):
    """``Mean(body, measure, variable)``: an expectation under a measure that is not known."""


class Entries(Binder, Term):
    """A whole vector as an argument: its coordinate, with the label bound."""


@cache
def spelled(term: Expr, setting: Setting) -> Expr:
    def spell(part: Expr) -> Expr:
        return spelled(part, setting)

    match term := bare(term):
        case Coordinate(args=(Vector() as vector, y)):
            return Coordinate(vector, spell(y))
        case Coordinate(args=(Vertex() as vertex, y)):
            return spell(Same(y, *vertex.args))
        case Coordinate(args=(Listed() as listed, y)):
            return sp.Add(*(spell(value) * spell(Same(y, j)) for j, value in enumerate(listed.args, 1)))
        case Coordinate(args=(vector, y)):
            return spell(coordinate(vector, y))
        case L1(args=(point, y)):
            formula = loss_named(setting.loss).formula
            return (
                spell(formula(point, y)) if formula else Uninterpreted("L", entries(point, setting), spell(y))
            )
        case Call(args=(function, *arguments)):
            pairs = zip(function.parameters, arguments, strict=True)
            return Uninterpreted(function, *(_argument(kind, value, setting) for kind, value in pairs))
        case Frequencies(args=(size, point)):
            return Uninterpreted("frequencies", spell(size), entries(point, setting))
        case ENT(args=(measure,)):
            if isinstance(atoms := bare(measure), Atoms):
                return -sum(spell(Weighted(weight, sp.log(weight))) for weight, _ in atoms.pairs)
            return Uninterpreted("entropy", spell(Expect(Call(_PROBE, theta), measure)))
        case Expect():
            return _expectation(term, setting)
        case Volume(args=(body, region, variable)):
            return Size(region) * spell(Expect(body, region, variable))
        case OverLabels(args=(_, point, y)):
            y = unused(y, term.free_symbols)
            return spell(OverClasses(Weighted(Coordinate(point, y), opened(term, y)), y))
        case ProductOverClasses(args=(body, y)):
            return sp.exp(spell(OverClasses(sp.log(body), y)))
        case OverClasses() if setting.classes:
            return sp.Add(*(spell(opened(term, sp.Integer(y))) for y in range(1, setting.classes + 1)))
        case OverClasses(args=(body, y)):
            return _without_indicators(spell(body), y)
        case Slope(args=(body, point, variable)):
            return put(derivative(spell(body), variable), {variable: spell(point)})
        case sp.Symbol():
            return sp.Integer(setting.classes) if term == K and setting.classes else term
    if term.func in _REWRITTEN:
        return spell(_REWRITTEN[term.func](*term.args))
    return term.func(*map(spell, term.args)) if term.args else term


def coordinate(vector: Expr, y: Expr) -> Expr:
    """One coordinate of a vector, with the label moved in as far as the variables and lists."""
    if not is_vector(vector):
        return vector
    match vector := bare(vector):
        case Vector() | Vertex() | Listed():
            return Coordinate(vector, y)
        case Binder():
            variable = unused(vector.variable, vector.free_symbols | y.free_symbols)
            return vector.func(coordinate(opened(vector, variable), y), *vector.args[1:-1], variable)
    # Held, because (a, b) / (a, b) has a side condition in each coordinate.
    return vector.func(*(Held(coordinate(arg, y)) if is_vector(arg) else arg for arg in vector.args))


def entries(vector: Expr, setting: Setting) -> Expr:
    if setting.classes:
        values = (spelled(Coordinate(vector, y), setting) for y in range(1, setting.classes + 1))
        return Uninterpreted("vector", *values)
    index = unused(_INDEX, vector.free_symbols)
    return Entries(spelled(Coordinate(vector, index), setting), index)


def _argument(parameter: Expr, value: Expr, setting: Setting) -> Expr:
    if is_measure(parameter):
        return spelled(Expect(Call(_PROBE, theta), value), setting)
    return entries(value, setting) if isinstance(parameter, Vector) else spelled(value, setting)


def as_volume(expectation: Expr) -> Expr:
    """An expectation under a density, as the integral of its body times that density."""
    density = bare(expectation.args[1])
    variable = unused(expectation.variable, expectation.free_symbols)
    body = Held(opened(expectation, variable)) * Held(opened(density, variable))
    return Volume(body, density.args[1], variable)


def _expectation(term: Expr, setting: Setting) -> Expr:
    match measure := bare(term.args[1]):
        case Atoms():
            return sp.Add(
                *(spelled(w, setting) * spelled(opened(term, p), setting) for w, p in measure.pairs)
            )
        case Density() if not has_moments(term.args[1], setting):
            return spelled(as_volume(term), setting)
    variable = unused(term.variable, term.free_symbols)
    inner = (part for part in parts(opened(term, variable)) if variable in part.free_symbols)
    if _is_an_integral(term) and any(map(_is_an_integral, inner)):  # the normal form would exchange the two
        raise Undecided("it has a double integral, and Fubini's condition is not checked")
    body = spelled(opened(term, variable), setting)
    if not isinstance(measure, Density):
        return Mean(body, spelled(measure, setting), variable)

    def unknown(part: Expr, alpha: Expr) -> Expr:
        return Mean(part, Uninterpreted("Dir", entries(alpha, setting)), variable)

    return spelled(closed_form(body, variable, term.args[1].args[2], unknown), setting)


def has_moments(measure: Expr, setting: Setting) -> bool:
    return setting.moments and isinstance(measure, DirichletMeasure)


def _is_an_integral(term: Expr) -> bool:
    return isinstance(term, Expect | Volume) and not is_measure(term.args[1], FiniteMeasure)


def _without_indicators(body: Expr, y: Expr) -> Expr:
    """Σ_y g(y, [y = j]) is Σ_y g(y, 0), with the term of class j put right."""
    for indicator in _indicators(body):
        others = [side for side in indicator.args if y not in side.free_symbols]
        if y in indicator.args and others:
            elsewhere = _replaced(body, indicator, sp.S.Zero)
            correction = put(body, {y: others[0]}) - put(elsewhere, {y: others[0]})
            return _without_indicators(elsewhere, y) + _is_a_class(others[0]) * correction
    return OverClasses(body, y)


def _is_a_class(number: Expr) -> Expr:
    """1 or 0. Beside a weight of 0, no side condition has made sure that a whole number is a class."""
    if isinstance(number, Label) or number in (1, 2, K):
        return sp.S.One
    return Positive(number) * Positive(K + 1 - number)


def _indicators(term: Expr) -> Iterator[Expr]:
    if isinstance(term, Same):
        yield term
    for arg in term.args:
        for indicator in _indicators(arg):
            if not isinstance(term, Binder) or term.variable not in indicator.free_symbols:
                yield indicator


def _replaced(term: Expr, old: Expr, new: Expr) -> Expr:
    if term == old:
        return new
    if not term.has(old) or (isinstance(term, Binder) and term.variable in old.free_symbols):
        return term
    return term.func(*(_replaced(arg, old, new) for arg in term.args))


def derivative(term: Expr, variable: Expr) -> Expr:
    """Of a spelled term, where its `smoothness` holds. It passes through sums and expectations."""
    if variable not in term.free_symbols:
        return sp.S.Zero
    match term:
        case sp.Symbol():
            return sp.S.One
        case Mean() | OverClasses():
            return term.func(derivative(term.body, variable), *term.args[1:])
        case Weighted(args=(weight, x)):
            return derivative(weight * x, variable)
        case sp.Add():
            return sp.Add(*(derivative(arg, variable) for arg in term.args))
        case sp.Mul() | sp.Pow() | sp.Function():
            inner = {arg: sp.Dummy(real=True) for arg in term.args if variable in arg.free_symbols}
            outer = term.func(*(inner.get(arg, arg) for arg in term.args))
            back = {dummy: arg for arg, dummy in inner.items()}
            slopes = (
                _partial(outer, dummy).xreplace(back) * derivative(arg, variable)
                for arg, dummy in inner.items()
            )
            return sp.Add(*slopes)
    raise Undecided("only elementary functions are differentiated")


def _partial(outer: Expr, dummy: Expr) -> Expr:
    if outer.is_Pow and not outer.exp.has(dummy):  # SymPy would write n·xⁿ/x, which is undefined at 0
        return outer.exp * dummy ** (outer.exp - 1)
    return outer.diff(dummy)
