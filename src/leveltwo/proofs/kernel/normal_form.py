"""A normal form for terms, so that equal terms look equal: a sum of products of atoms.

Each rule keeps a term's value wherever that term is defined. For sums and expectations the rules are
linearity, that probabilities add up to 1, and exchanging two of them, of which at most one is an integral.
"""

from collections.abc import Callable
from functools import cache, cmp_to_key
from itertools import count, islice, permutations, product, starmap

import sympy as sp

from leveltwo.proofs.language.definitions import Mean, spelled
from leveltwo.proofs.language.settings import Setting
from leveltwo.proofs.language.terms import (
    ENT,
    Binder,
    Coordinate,
    Expect,
    OverClasses,
    OverLabels,
    Point,
    Positive,
    ProductOverClasses,
    Same,
    Size,
    Term,
    Volume,
    Weighted,
    bare,
)
from leveltwo.proofs.language.variables import Expr, K, Undecided, Variable, renamed

UNSIGNED, NOT_NEGATIVE, POSITIVE = range(3)
_MOST_TERMS = 4000
_MOST_ORDERS = 120
_HIGHEST_POWER = 100
_LARGEST_SHIFT = 50  # how far Γ(x + n) is unrolled
_LARGEST_FACTORED = 10**15
BOUND = "#"  # bound variables are named by this and their height, so that their given names do not matter
_serial = count()


class Log(Term):
    """log |x|, so that it splits over any product."""


class Magnitude(Term):
    """|x|."""


class Inverse(Term):
    """1/x, for a sum that does not factor."""


class Weight(Term):
    """``Weight(measure, point)``. With it an expectation is a sum over points."""


class Over(Term):
    """``Over(body, *variables)``: a sum over labels and points that no rule shortens."""

    def _free(self) -> set[Expr]:
        return set(self.args[0].free_symbols) - set(self.args[1:])


def value(term: Expr, setting: Setting) -> Expr:
    return normal(spelled(term, setting), setting.classes)


@cache
def normal(term: Expr, classes: int | None) -> Expr:
    """The normal form of a spelled term."""

    def inner(part: Expr) -> Expr:
        return normal(part, classes)

    match term:
        case sp.Add():
            return sp.Add(*map(inner, term.args))
        case sp.Mul():
            return _times(*map(inner, term.args))
        case sp.Pow():
            return _power(inner(term.base), inner(term.exp))
        case Inverse():
            return _power(inner(term.args[0]), sp.S.NegativeOne)
        case Coordinate(args=(Point() as point, y)) if y == classes:
            return 1 - sp.Add(*(Coordinate(point, j) for j in range(1, y)))
        case Weighted(args=(weight, x)):
            return _weighted(inner(weight), inner(x)) if inner(weight) != 0 else sp.S.Zero
        case OverClasses():
            return _total(inner(term.body), term.variable)
        case Mean():
            return _total(_times(Weight(inner(term.args[1]), term.variable), inner(term.body)), term.variable)
        case Binder():  # a vector's entries, or a limit, integral or sum: none has rules here
            body = inner(term.body)
            (variable,) = _canonical(body, [term.variable])
            ends = (end if end.is_infinite else inner(end) for end in term.args[1:-1])
            return term.func(body.xreplace({term.variable: variable}), *ends, variable)
        case Over():
            return term
    if term in (sp.nan, sp.zoo, sp.oo, -sp.oo):
        raise Undecided("a part of the statement has no value")
    if term.func in _RULES:
        return _RULES[term.func](*map(inner, term.args))
    return term.func(*map(inner, term.args)) if term.args else term


@cache
def plain_sign(term: Expr) -> int:
    """The sign that a term's form shows, wherever it is defined."""
    match term := bare(term):
        case sp.Add():
            signs = [plain_sign(arg) for arg in term.args]
            return max(signs) if all(signs) else UNSIGNED
        case sp.Mul() | Weighted():
            return min(map(plain_sign, term.args))
        case sp.Pow():
            even_or_root = term.exp.is_even or (term.exp.is_Rational and not term.exp.is_Integer)
            return max(plain_sign(term.base), NOT_NEGATIVE if even_or_root else UNSIGNED)
        case sp.exp() | sp.gamma() | Size() | Weight() | ProductOverClasses():
            return POSITIVE
        case sp.polygamma() if term.args[0].is_odd:
            return POSITIVE
        case sp.Abs() | Magnitude() | Same() | Positive() | ENT():
            return NOT_NEGATIVE
        case Expect() | Volume() | OverLabels() | OverClasses() | Over() | Inverse() | Coordinate():
            return plain_sign(term.args[0])
        case sp.Atom():
            return POSITIVE if term.is_positive else NOT_NEGATIVE if term.is_nonnegative else UNSIGNED
    return UNSIGNED


def _times(*factors: Expr) -> Expr:
    result = sp.S.One
    for factor in factors:
        left, right = sp.Add.make_args(result), sp.Add.make_args(factor)
        if len(left) * len(right) > _MOST_TERMS:
            raise Undecided("the two sides are too long to multiply out; split the step")
        result = sp.Add(*(a * b for a, b in product(left, right)))
    return result


def _weighted(weight: Expr, x: Expr) -> Expr:
    """If x has a denominator that could cancel the weight, an indicator keeps the product at 0."""
    divides = x.has(Inverse) or any(not power.exp.is_positive for power in x.atoms(sp.Pow))
    may_divide = any(power.has(Log) for power in x.atoms(sp.exp))  # as wʸ does, once y turns out negative
    return _times(weight, x, _positive(weight) + _positive(-weight) if divides or may_divide else sp.S.One)


def _factored(term: Expr) -> tuple[Expr, list[tuple[Expr, Expr]]]:
    """A rational number, and irreducible factors with their powers."""
    if not term.is_Add:
        number, rest = term.as_coeff_Mul()
        found = [(x, sp.S.One) if isinstance(x, sp.exp) else x.as_base_exp() for x in sp.Mul.make_args(rest)]
        return number, [(b.args[0], -n) if isinstance(b, Inverse) else (b, n) for b, n in found if b != 1]
    hidden: dict[Expr, Expr] = {}

    def hide(part: Expr) -> Expr:
        if part.is_Add or part.is_Mul:
            return part.func(*map(hide, part.args))
        if part.is_Pow and part.exp.is_Integer:
            return hide(part.base) ** part.exp
        if isinstance(part, Inverse):
            return 1 / hide(part.args[0])
        if isinstance(part, sp.exp) and (whole := part.exp.as_coeff_Mul()[0].p) != 1:
            return hide(sp.exp(part.exp / whole)) ** whole
        return part if part.is_Rational else hidden.setdefault(part, sp.Dummy())

    numerator, denominator = sp.fraction(sp.together(hide(term)))
    back = {dummy: part for part, dummy in hidden.items()}
    number, factors = sp.S.One, []
    for polynomial, sign in ((numerator, 1), (denominator, -1)):
        constant, irreducible = sp.factor_list(polynomial)
        number *= constant**sign
        for factor, power in irreducible:
            factor = factor.xreplace(back)
            if factor.could_extract_minus_sign():
                factor, number = -factor, number * (-1) ** power
            factors.append((factor, sp.Integer(sign * power)))
    return number, factors


def _power(base: Expr, exponent: Expr) -> Expr:
    if exponent.is_Rational and max(abs(exponent.p), exponent.q) > _HIGHEST_POWER:
        raise Undecided(f"an exponent has a numerator or denominator above {_HIGHEST_POWER}")
    if exponent.is_Integer and exponent >= 0:
        return _times(*[base] * exponent) if base.is_Add else base**exponent
    if base == 0 and not exponent.is_positive:
        raise Undecided("a part of the statement divides by 0")
    if not exponent.is_Rational:
        return _exp(_times(exponent, _log(base)))
    number, factors = _factored(base)
    if not exponent.is_Integer:
        unsure = [factor for factor, _ in factors if plain_sign(factor) != POSITIVE]
        if (
            len(unsure) == 1 and (unsure[0], 1) in factors
        ):  # the root is defined, so we know that factor's sign
            factors = [(x * sp.sign(number) if x in unsure else x, n) for x, n in factors]
        else:
            factors = [(_magnitude(x), n) for x, n in factors]
        number = abs(number)
    return _times(number**exponent, *(_factor_power(x, n * exponent) for x, n in factors))


def _factor_power(factor: Expr, exponent: Expr) -> Expr:
    if not exponent.is_Integer or not factor.is_Add:
        return factor**exponent
    return _power(factor, exponent) if exponent >= 0 else Inverse(factor) ** -exponent


def _magnitude(term: Expr) -> Expr:
    for signed in (term, -term):
        if plain_sign(signed):
            return signed
    number, rest = term.primitive()
    return number * Magnitude(-rest if rest.could_extract_minus_sign() else rest)


def _positive(term: Expr) -> Expr:
    if plain_sign(term) == POSITIVE or plain_sign(-term):
        return sp.Integer(int(plain_sign(term) == POSITIVE))
    return Positive(term.primitive()[1])


def _log(term: Expr) -> Expr:
    number, factors = _factored(term)
    if number == 0:
        return Log(0)  # only ever beside a weight of 0
    small = max(abs(number.p), number.q) < _LARGEST_FACTORED
    factors += sp.factorrat(abs(number)).items() if small else [(abs(number), 1)]
    logs = [
        (x.as_base_exp()[1] if isinstance(x, sp.exp) or x == sp.E else Log(x), n)
        for x, n in factors
        if x != 1
    ]
    return sp.Add(*(_times(log, sp.sympify(n)) for log, n in logs))


def _exp(term: Expr) -> Expr:
    factors = []
    for part in sp.Add.make_args(term):
        number, rest = part.as_coeff_Mul()
        factors.append(_power(_magnitude(rest.args[0]), number) if isinstance(rest, Log) else sp.exp(part))
    return _times(*factors)


def _unrolled(x: Expr) -> tuple[Expr, list[tuple[Expr, Expr]]]:
    """x as a positive start plus a whole number, and the steps of 1 between them, each with its direction."""
    whole, start = x.as_coeff_Add()
    if plain_sign(start) == NOT_NEGATIVE:
        whole, start = whole - 1, start + 1
    if not (whole.is_Integer and abs(whole) <= _LARGEST_SHIFT and plain_sign(start) == POSITIVE):
        return x, []
    return start, [(start + j, sp.sign(whole)) for j in range(*sorted([0, whole]))]


def _gamma(x: Expr) -> Expr:
    if x.is_Rational and not (known := sp.gamma(x)).has(sp.gamma, sp.zoo):
        return _exp(_log(known))
    start, steps = _unrolled(x)
    return _times(_exp(sp.loggamma(start)), *starmap(_power, steps))


def _polygamma(order: Expr, x: Expr) -> Expr:
    start, steps = _unrolled(x)
    size = (-1) ** order * sp.factorial(order)
    return sp.polygamma(order, start) + sum(sign * size * _power(step, -order - 1) for step, sign in steps)


_RULES: dict[Expr, Callable[..., Expr]] = {
    sp.log: _log,
    Log: _log,
    sp.exp: _exp,
    sp.Abs: _magnitude,
    Magnitude: _magnitude,
    Positive: _positive,
    sp.gamma: _gamma,
    sp.loggamma: lambda x: _log(_gamma(x)),
    sp.polygamma: _polygamma,
}


def _total(body: Expr, variable: Expr) -> Expr:
    """Sum each product over the variable, taking in the inner sums that depend on it."""
    sums = []
    for term in sp.Add.make_args(body):
        variables, factors = [variable], []
        for factor in sp.Mul.make_args(term):
            base, power = factor.as_base_exp()
            if not (
                isinstance(base, Over) and variable in base.free_symbols and power.is_Integer and power > 0
            ):
                factors.append(factor)
                continue
            for _ in range(power):
                fresh = {old: renamed(old, f"open {next(_serial)}") for old in base.args[1:]}
                variables += fresh.values()
                factors.append(base.args[0].xreplace(fresh))
        sums.append(_closed(_without_spare_indicators(sp.Mul(*factors)), variables))
    return sp.Add(*sums)


def _without_spare_indicators(term: Expr) -> Expr:
    """[x > 0] is its own square, and adds nothing beside a power of a probability x."""
    powers, factors = term.as_powers_dict(), []
    for factor in sp.Mul.make_args(term):
        if isinstance(indicator := factor.as_base_exp()[0], Positive) and powers[indicator].is_positive:
            x = indicator.args[0]
            factor = sp.S.One if plain_sign(x) and sp.sympify(powers.get(x, 0)).is_positive else indicator
        factors.append(factor)
    return sp.Mul(*factors)


def _closed(term: Expr, variables: list[Expr]) -> Expr:
    """The sum of one product over all the variables."""
    factors = sp.Mul.make_args(term)
    for variable in variables:
        others = [other for other in variables if other != variable]
        match [factor for factor in factors if variable in factor.free_symbols]:
            case []:
                return K * _closed(term, others)
            case [Weight(args=(source, index)) | Coordinate(args=(Point() as source, index)) as share]:
                if index == variable and variable not in source.free_symbols:
                    return _closed(sp.Mul(*(factor for factor in factors if factor != share)), others)
    if not variables:
        return term
    linked = {variables[0]}
    for _ in variables:
        inside = [factor for factor in factors if factor.free_symbols & linked]
        linked = sp.Tuple(*inside).free_symbols & set(variables)
    rest = sp.Mul(*(factor for factor in factors if factor not in inside))
    return _over(sp.Mul(*inside), linked) * _closed(rest, [v for v in variables if v not in linked])


def _over(body: Expr, variables: set[Expr]) -> Expr:
    """Every order of the variables gives the same sum. Trying them all lets more equal sums look equal."""
    forms = []
    for order in islice(permutations(sp.ordered(variables)), _MOST_ORDERS):
        names = _canonical(body, list(order))
        forms.append(Over(body.xreplace(dict(zip(order, names, strict=True))), *names))
    return min(forms, key=cmp_to_key(sp.Basic.compare))


def _canonical(body: Expr, variables: list[Expr]) -> list[Expr]:
    """Names for variables that are about to be bound, above all those that are bound inside."""
    inside = [int(v.name[1:]) for v in body.atoms(Variable) if v.name.startswith(BOUND)]
    return [renamed(v, f"{BOUND}{j}") for j, v in enumerate(variables, max(inside, default=0) + 1)]
