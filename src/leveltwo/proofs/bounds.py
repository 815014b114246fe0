"""The few inequalities that the checker knows by heart, for the terms that a comparison mentions."""

from collections.abc import Iterator
from functools import cache
from itertools import permutations

import sympy as sp

from leveltwo.proofs import notation as nt
from leveltwo.proofs.logic import Compare
from leveltwo.proofs.meaning import coordinate
from leveltwo.proofs.normal_form import POSITIVE, plain_sign
from leveltwo.proofs.settings import Setting, loss_named
from leveltwo.proofs.substitution import opened, parts
from leveltwo.proofs.variables import Expr, Label, Measure

_MOST_PAIRED = 4


def outer_terms(term: Expr, setting: Setting) -> Iterator[Expr]:
    """The parts of a defined term that are outside every binder, and so are defined numbers themselves."""
    match term := nt.bare(term):
        case nt.L1() if formula := loss_named(setting.loss).formula:
            yield from outer_terms(formula(*term.args), setting)
        case nt.Coordinate() if (moved := coordinate(*term.args)) != term:
            yield from outer_terms(moved, setting)
        case nt.Expect() if isinstance(atoms := nt.bare(term.args[1]), nt.Atoms):
            for _, point in atoms.pairs:
                yield from outer_terms(opened(term, point), setting)
        case nt.Term():
            yield term
        case _:
            yield term
            for arg in term.args:
                yield from outer_terms(arg, setting)


@cache
def signs(comparison: Expr, setting: Setting) -> tuple[Expr, ...]:
    """Signs that are plain as a term is written, and would be lost by multiplying it out."""
    terms = [term for side in (comparison.lhs, comparison.rhs) for term in outer_terms(side, setting)]
    signed = [term for term in terms if isinstance(term, nt.Operator | nt.ENT | sp.Pow) and plain_sign(term)]
    return tuple(Compare(term, ">" if plain_sign(term) == POSITIVE else ">=", 0) for term in signed)


def known_bounds(comparison: Expr, scope: frozenset[Expr], setting: Setting) -> Iterator[Expr]:
    sides = (comparison.lhs, comparison.rhs)
    terms = list(dict.fromkeys(term for side in sides for term in outer_terms(side, setting)))
    labels = sorted((v for v in scope if isinstance(v, Label)), key=str)
    for term in terms:
        match term:
            case sp.sin() | sp.cos():
                yield from _trigonometry(term)
            case sp.gamma(args=(x,)):
                yield Compare(sp.gamma(x + 1), "==", x * term)
            case sp.ceiling(args=(x,)):
                yield from (Compare(term, ">=", x), Compare(term, "<", x + 1))
            case sp.floor(args=(x,)):
                yield from (Compare(term, "<=", x), Compare(term, ">", x - 1))
            case nt.OverClasses() if sign := plain_sign(term):  # there are at least two classes
                yield from (Compare(term, ">" if sign == POSITIVE else ">=", opened(term, y)) for y in labels)
            case sp.Pow(exp=2) if isinstance(mean := nt.bare(term.base), nt.Expect) and _is_polynomial(mean):
                yield Compare(term, "<=", nt.Expect(mean.body**2, *mean.args[1:]))
    if any(isinstance(part, nt.L1) for part in parts(comparison)):
        measures = sorted((v for v in comparison.free_symbols if isinstance(v, Measure)), key=str)
        yield from (Compare(nt.total_variance(measure), ">=", 0) for measure in measures)
    # The logarithm lies under each of its tangents, and the exponential over each of its own.
    logs = [term.args[0] for term in terms if isinstance(term, sp.log)]
    logs = [*logs, *(term for term in terms if logs and isinstance(term, sp.exp))][:_MOST_PAIRED]
    for a, b in permutations([*logs, sp.S.One], 2):
        yield Compare(sp.log(a) - sp.log(b), "<=", a / b - 1)
    exps = [term.args[0] for term in terms if isinstance(term, sp.exp)][:_MOST_PAIRED]
    for a, b in permutations([*exps, sp.S.Zero], 2):
        yield Compare(sp.exp(a), ">=", sp.exp(b) * (1 + a - b))


def _trigonometry(term: Expr) -> Iterator[Expr]:
    """The range, Pythagoras, and for a sum of small multiples of symbols the addition formulas."""
    yield from (Compare(term, ">=", -1), Compare(term, "<=", 1))
    angles = [term.args[0]]
    multiples = angles[0].as_coefficients_dict()
    if all(x.is_Symbol and abs(n) <= _MOST_PAIRED for x, n in multiples.items()):
        angles += multiples
        yield Compare(term, "==", sp.expand_trig(term))
    for x in angles:
        yield Compare(sp.sin(x) ** 2 + sp.cos(x) ** 2, "==", 1)


def _is_polynomial(mean: Expr) -> bool:
    return not any(
        isinstance(part, sp.Function | nt.L1 | nt.Call)
        or (part.is_Pow and not (part.exp.is_Integer and part.exp > 0))
        for part in parts(mean)
    )
