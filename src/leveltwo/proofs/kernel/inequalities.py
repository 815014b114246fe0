"""The few inequalities that the checker knows by heart, for the terms that a comparison mentions."""

from collections.abc import Iterator
from functools import cache
from itertools import permutations

import sympy as sp

from leveltwo.proofs.kernel.normal_form import POSITIVE, plain_sign
from leveltwo.proofs.language.definitions import coordinate
from leveltwo.proofs.language.dirichlet import DirichletMeasure
from leveltwo.proofs.language.formulas import Compare
from leveltwo.proofs.language.settings import Setting, loss_named
from leveltwo.proofs.language.substitution import opened, parts
from leveltwo.proofs.language.terms import (
    ENT,
    L1,
    Call,
    Coordinate,
    Expect,
    Operator,
    OverClasses,
    Term,
    bare,
    theta,
    total_variance,
)
from leveltwo.proofs.language.variables import Expr, Measure

_MOST_PAIRED = 4


def outer_terms(term: Expr, setting: Setting) -> Iterator[Expr]:
    """The parts of a defined term that are outside every binder, and so are defined numbers themselves."""
    match term := bare(term):
        case L1() if formula := loss_named(setting.loss).formula:
            yield from outer_terms(formula(*term.args), setting)
        case Coordinate() if (moved := coordinate(*term.args)) != term:
            yield from outer_terms(moved, setting)
        case Term():
            yield term
        case _:
            yield term
            for arg in term.args:
                yield from outer_terms(arg, setting)


@cache
def signs(comparison: Expr, setting: Setting) -> tuple[Expr, ...]:
    """Signs that are plain as a term is written, and would be lost by multiplying it out."""
    terms = [term for side in (comparison.lhs, comparison.rhs) for term in outer_terms(side, setting)]
    signed = [term for term in terms if isinstance(term, Operator | ENT | sp.Pow) and plain_sign(term)]
    return tuple(Compare(term, ">" if plain_sign(term) == POSITIVE else ">=", 0) for term in signed)


def known_bounds(comparison: Expr, labels: list[Expr], setting: Setting) -> Iterator[Expr]:
    sides = (comparison.lhs, comparison.rhs)
    terms = list(dict.fromkeys(term for side in sides for term in outer_terms(side, setting)))
    for term in terms:
        match term:
            case sp.ceiling(args=(x,)):
                yield from (Compare(term, ">=", x), Compare(term, "<", x + 1))
            case OverClasses() if sign := plain_sign(term):  # there are at least two classes
                yield from (Compare(term, ">" if sign == POSITIVE else ">=", opened(term, y)) for y in labels)
            case sp.Pow(exp=2) if isinstance(mean := bare(term.base), Expect) and _is_polynomial(mean):
                yield Compare(term, "<=", Expect(mean.body**2, *mean.args[1:]))
    if any(isinstance(part, L1) for part in parts(comparison)):
        measures = sorted((v for v in comparison.free_symbols if isinstance(v, Measure)), key=str)
        yield from (Compare(total_variance(measure), ">=", 0) for measure in measures)
    for q in (
        sp.ordered(comparison.atoms(DirichletMeasure)) if setting.moments and not setting.classes else ()
    ):
        if plain_sign(q.args[2]) == POSITIVE:  # by `dirichlet-variance`, and since there is another class
            yield Compare(total_variance(q), ">", 0)
            yield from (Compare(Expect(theta[y], q), "<", 1) for y in labels)
    # The logarithm lies under each of its tangents, and the exponential over each of its own.
    logs = [term.args[0] for term in terms if isinstance(term, sp.log)]
    logs = [*logs, *(term for term in terms if logs and isinstance(term, sp.exp))][:_MOST_PAIRED]
    for a, b in permutations([*logs, sp.S.One], 2):
        yield Compare(sp.log(a) - sp.log(b), "<=", a / b - 1)
    exps = [term.args[0] for term in terms if isinstance(term, sp.exp)][:_MOST_PAIRED]
    for a, b in permutations([*exps, sp.S.Zero], 2):
        yield Compare(sp.exp(a), ">=", sp.exp(b) * (1 + a - b))


def _is_polynomial(mean: Expr) -> bool:
    return not any(
        isinstance(part, sp.Function | L1 | Call)
        or (part.is_Pow and not (part.exp.is_Integer and part.exp > 0))
        for part in parts(mean)
    )
