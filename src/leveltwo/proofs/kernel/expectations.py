"""Two rules about sums and expectations: when one is finite, and that it keeps an inequality."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import sympy as sp

from leveltwo.proofs.kernel.normal_form import POSITIVE, plain_sign, value
from leveltwo.proofs.language.definitions import Mean, as_volume, coordinate, has_moments, spelled
from leveltwo.proofs.language.formulas import Compare, Integrable, for_all, surely
from leveltwo.proofs.language.settings import Setting, loss_named
from leveltwo.proofs.language.substitution import opened
from leveltwo.proofs.language.terms import (
    L1,
    Atoms,
    Coordinate,
    Density,
    Expect,
    Held,
    OverClasses,
    OverLabels,
    Positive,
    Size,
    Volume,
    bare,
    is_measure,
)
from leveltwo.proofs.language.variables import Expr, FiniteMeasure, K, unused

_LINEAR = (Expect, Volume, OverLabels, OverClasses)
_CONTINUOUS = (
    sp.Add,
    sp.Mul,
    sp.exp,
    sp.Abs,
    sp.sin,
    sp.cos,
    sp.Max,
    sp.Min,
    Coordinate,
    OverClasses,
    OverLabels,
)


def pointwise(goal: Expr) -> Iterator[Expr]:
    """Formulas that each imply the comparison. Its gap goes under one operator, which is then dropped."""
    terms = list(_linear_parts(goal.gap, sp.S.One))
    sign = {"<": ">", "<=": ">=", "!=": ">"}.get(goal.sign, goal.sign)
    as_volumes = [(c, as_volume(x) if _has_density(x) else x) for c, x in terms]
    for form in dict.fromkeys((tuple(terms), tuple(as_volumes))):
        operators = {(type(x), x.args[1:-1]): x for _, x in form if isinstance(x, _LINEAR)}
        for (kind, domain), first in operators.items():
            if kind is Expect and isinstance(bare(domain[0]), Atoms):
                continue
            variable = unused(first.variable, goal.free_symbols)
            size = K if kind is OverClasses else Size(*domain) if kind is Volume else 1
            inside = [
                (c, opened(x, variable) if (type(x), x.args[1:-1]) == (kind, domain) else x / size)
                for c, x in form
            ]
            claim = Compare(sp.Add(*(c * Held(x) for c, x in inside)), sign, 0)
            if kind is OverClasses:
                yield for_all(variable, claim)
            elif kind is OverLabels:
                yield for_all(variable, Compare(Coordinate(*domain, variable), ">", 0), claim)
            else:
                yield surely(domain[0], claim, variable)


def _has_density(term: Expr) -> bool:
    return isinstance(term, Expect) and isinstance(bare(term.args[1]), Density)


def _linear_parts(term: Expr, coefficient: Expr) -> Iterator[tuple[Expr, Expr]]:
    """The term as a sum of coefficients times operators, or times whatever else is left."""
    term = bare(term)
    if isinstance(term, Coordinate):
        term = bare(coordinate(*term.args))
    if term.is_Add:
        for arg in term.args:
            yield from _linear_parts(arg, coefficient)
        return
    for j, factor in enumerate(term.args if term.is_Mul else ()):
        if any(isinstance(x, _LINEAR) for _, x in _linear_parts(factor, coefficient)):
            yield from _linear_parts(factor, sp.Mul(coefficient, *term.args[:j], *term.args[j + 1 :]))
            return
    yield coefficient, term


def _varying(product: Expr, variable: Expr) -> Expr:
    return sp.Mul(*(factor for factor in sp.Mul.make_args(product) if variable in factor.free_symbols))


@dataclass(frozen=True)
class Integrability:
    """A sum of bounded multiples of integrable functions is integrable, and so is a constant."""

    known: list[Expr]  # Integrable formulas
    shows: Callable[[Expr], bool]
    setting: Setting

    def holds(self, goal: Expr) -> bool:
        measure, variable = goal.args[1], unused(goal.variable, goal.free_symbols)
        if is_measure(measure, FiniteMeasure):
            return True
        same = [fact for fact in self.known if bare(fact.args[1]) == bare(measure)]
        bodies = {
            value(opened(fact, variable), self.setting) for fact in same if variable not in fact.free_symbols
        }
        parts = {body: _varying(body, variable) for body in bodies if not body.is_Add}
        bodies |= {part for body, part in parts.items() if plain_sign(body / part) == POSITIVE}
        if self._product([opened(goal, variable)], bodies, measure, variable):
            return True
        return _has_density(mean := Expect(*goal.args)) and self.holds(Integrable(*as_volume(mean).args))

    def _product(self, factors: list[Expr], bodies: set[Expr], measure: Expr, variable: Expr) -> bool:
        """Open one factor at a time, until what is not bounded is a known function."""
        if value(sp.Mul(*factors), self.setting) in bodies:
            return True
        factors = [part for factor in factors for part in sp.Mul.make_args(bare(factor))]
        wild = [factor for factor in factors if not self._bounded(factor, variable)]
        terms = sp.Add.make_args(whole := value(sp.Mul(*wild), self.setting))
        if whole in bodies or all(_varying(term, variable) in {1, *bodies} for term in terms):
            return True
        mean = Expect(sp.Mul(*wild), measure, variable)
        if has_moments(measure, self.setting) and not spelled(mean, self.setting).has(Mean):
            return True
        for j, factor in enumerate(wild):
            rest, factor = wild[:j] + wild[j + 1 :], bare(factor)
            if factor.is_Mul:
                return self._product([*rest, factor], bodies, measure, variable)
            if factor.is_Add and all(
                self._product([*rest, arg], bodies, measure, variable) for arg in factor.args
            ):
                return True
            if isinstance(factor, OverClasses | OverLabels) and self._each_class(
                factor, rest, measure, variable
            ):
                return True
        return False

    def _each_class(self, total: Expr, rest: list[Expr], measure: Expr, variable: Expr) -> bool:
        if variable in sp.Tuple(*total.args[1:-1]).free_symbols:
            return False
        y = unused(total.variable, sp.Tuple(total, measure, *rest).free_symbols)
        drawn = [Compare(Coordinate(point, y), ">", 0) for point in total.args[1:-1]]
        return self.shows(for_all(y, *drawn, Integrable(sp.Mul(opened(total, y), *rest), measure, variable)))

    def _bounded(self, term: Expr, variable: Expr) -> bool:
        """On the simplex, as the variable moves."""
        term = bare(term)
        if term == variable or variable not in term.free_symbols or isinstance(term, Positive):
            return True
        match term:
            case L1():
                return loss_named(self.setting.loss).bounded
            case sp.Pow():
                return bool(term.exp.is_Rational and term.exp > 0) and self._bounded(term.base, variable)
        return isinstance(term, _CONTINUOUS) and all(self._bounded(arg, variable) for arg in term.args)
