"""Whether a formula holds in a situation, and the one comparison in it that best shows that.

"For every" is tried at each label, at each atom, or else at the values that are in play. The page's script
follows the same rules.
"""

import math
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import sympy as sp

from leveltwo.proofs.language.formulas import (
    And,
    Compare,
    Exists,
    FiniteLoss,
    ForAll,
    Implies,
    Integrable,
    Within,
    as_comparison,
    outermost,
)
from leveltwo.proofs.language.terms import Expect, Point, Volume, bare, theta
from leveltwo.proofs.language.variables import SIMPLEX, Expr, Label, Measure, Variable, free
from leveltwo.proofs.numbers.drawing import fits
from leveltwo.proofs.numbers.evaluator import NumericMeasure, Values, same_point
from leveltwo.proofs.numbers.precision import SAFETY, ZERO, Number, Undefined, Unknown, total
from leveltwo.proofs.numbers.sampler import carrier
from leveltwo.proofs.numbers.truth import AGREEMENT, ALLOWED
from leveltwo.proofs.values.choices import OnlyMinimiser
from leveltwo.proofs.values.inputs import Smooth, position
from leveltwo.proofs.values.readers_evaluator import ReadersEvaluator
from leveltwo.proofs.values.situation import Situation

# The reasons why an outcome may be neither true nor false
ABOUT_A_FUNCTION, ABOUT_A_LIMIT = "function", "limit"
UNDEFINED, OUT_OF_REACH, TOO_CLOSE, UNSURE = "undefined", "out of reach", "too close", "unsure"
ONLY_TRIED = "only tried"
TIED = "tied"  # and one why it is false
OF_A_PART = (ABOUT_A_FUNCTION, ABOUT_A_LIMIT, OUT_OF_REACH)  # then another part may still have sides
_UNDERFLOW = 1e-280  # sides with so small an error are too small for their difference to show
_LOOK_EQUAL = 1e-3  # sides that rounding cannot tell apart are equal, unless they differ by this share
_VISIBLE = 1e-13  # the least difference that the sides show as floats, relative to their size
_TIE = 1e-80  # in the book's proofs, sides that agree this closely are the same term, computed twice


@dataclass(frozen=True)
class Outcome:
    holds: bool | None
    reason: str = ""
    everywhere: bool = True  # false if a "for every" or "for some" was tried at some of its values only
    comparison: Expr = None
    lhs: float = math.nan
    rhs: float = math.nan
    slack: float = math.nan
    error: float = 0.0  # of the slack
    where: tuple[tuple[Expr, Any], ...] = ()  # the values of the quantified variables in that comparison
    broken: Expr = None  # the part of an "and" that is false
    unmet: Expr = None  # a premise that is false, so that the formula claims nothing here

    def negated(self) -> "Outcome":
        if self.holds is None:
            return self
        if self.holds and not self.everywhere:
            return replace(self, holds=None, reason=UNSURE)
        opposite = self.comparison and outermost(sp.Not(self.comparison))
        return replace(self, holds=not self.holds, comparison=opposite, slack=0.0 - self.slack, unmet=None)


def _compared(comparison: Expr, left: Number, right: Number, evaluator: ReadersEvaluator) -> Outcome:
    """An equation holds up to rounding. An inequality that rounding could turn has no verdict."""
    sign, size = comparison.sign, evaluator.size + abs(left.rough)
    if left.infinite and left.rough == right.rough and comparison.rhs != sp.oo:
        return Outcome(None, UNDEFINED)
    gap = ZERO if left.infinite and left.rough == right.rough else left - right
    slack = {"==": -abs(gap.rough), "!=": abs(gap.rough)}.get(sign, gap.rough if ">" in sign else -gap.rough)
    sides = {"comparison": comparison, "lhs": left.rough + 0.0, "rhs": right.rough + 0.0}
    if left.infinite or right.infinite or (gap.sign and abs(gap.rough) > _VISIBLE * abs(left.rough)):
        return Outcome(gap.sign in ALLOWED[sign], **sides, slack=slack + 0.0, error=SAFETY * gap.error)
    if gap.error > AGREEMENT * size:
        return Outcome(None, OUT_OF_REACH)
    if sign == "==":
        look_equal = ZERO in (left, right) or math.isclose(left.rough, right.rough, rel_tol=_LOOK_EQUAL)
        is_a_tie = not gap.sign and look_equal and not 0 < gap.error < _UNDERFLOW
    else:
        by_construction = evaluator.has_ties and gap.error > _UNDERFLOW and abs(gap.rough) < _TIE * size
        is_a_tie = not (gap.sign or evaluator.dropped) and (gap is ZERO or by_construction)
    if is_a_tie:
        return Outcome(0 in ALLOWED[sign], **sides, slack=0.0, error=SAFETY * gap.error)
    return Outcome(None, TOO_CLOSE, **sides, slack=0.0)


def _worst(findings: list[Outcome], shown: Outcome) -> Outcome:
    """The verdict on findings that must all hold. Unless one fails, the sides are those of ``shown``."""
    if failed := [finding for finding in findings if finding.holds is False]:
        return min(failed, key=lambda finding: finding.slack)
    if unsure := next((finding for finding in findings if finding.holds is None), None):
        return replace(unsure if unsure.comparison else shown, holds=None, reason=unsure.reason, unmet=None)
    return replace(shown, everywhere=all(finding.everywhere for finding in findings))


def _telling(findings: list[Outcome]) -> list[Outcome]:
    """Those that show most: with sides and with their premises met, or at least with sides."""
    sided = [finding for finding in findings if finding.comparison]
    return [finding for finding in sided if finding.unmet is None] or sided or findings


@lru_cache(maxsize=8)
def _positions(measure: NumericMeasure) -> set[tuple[Any, ...]]:
    return {position(point) for _, point in measure.atoms}


class Finder:
    """``witnesses`` has the terms that a step offers for "for some"."""

    def __init__(self, situation: Situation, witnesses: Values) -> None:
        self.situation, self.evaluator, self.witnesses = situation, situation.evaluator, witnesses

    def find(self, formula: Expr, values: Values) -> Outcome:
        if isinstance(formula, OnlyMinimiser) and self.evaluator.has_rival:
            return Outcome(False, TIED)
        try:
            return self._find(bare(formula), values)
        except Unknown:
            return Outcome(None, OUT_OF_REACH)
        except Undefined:
            return Outcome(None, UNDEFINED)

    def _find(self, formula: Expr, values: Values) -> Outcome:
        match formula:
            case And():
                return self._conjunction(formula, values)
            case Implies():
                return self._implication(formula, values)
            case sp.Not():
                return self.find(formula.args[0], values).negated()
        if not self.situation.has_meaning(formula, values):
            return Outcome(None, ABOUT_A_FUNCTION)
        match formula:
            case ForAll():
                return self._for_all(formula, values)
            case Exists():
                return self._exists(formula, values)
        return _compared(*self._sides(formula, values), self.evaluator)

    def _sides(self, formula: Expr, values: Values) -> tuple[Expr, Number, Number]:
        """Every formula without a connective, as a comparison."""
        evaluator = self.evaluator
        if isinstance(formula, Within):
            return self._within(formula, values)
        if isinstance(formula, Integrable):
            under = evaluator.measure(formula.args[1], values)
            if isinstance(under, Smooth) or (not under.atoms and evaluator.classes > 3):
                mean = (Volume if under.size else Expect)(*formula.args)
                formula = Compare(mean, "<", sp.oo)  # without |·|, which is not additive
        if not isinstance(formula := as_comparison(formula), Compare):
            raise Unknown
        return formula, evaluator.number(formula.lhs, values), evaluator.number(formula.rhs, values)

    def _within(self, formula: Expr, values: Values) -> tuple[Expr, Number, Number]:
        point = self.evaluator.vector(formula.args[0], values)
        measure = self.evaluator.measure(formula.args[1], values)
        atoms = [atom for _, atom in measure.atoms]
        if not atoms:  # it is the inside of the simplex
            least = min(point, key=lambda x: x.rough)
            return Compare(Variable(r"\text{its least coordinate}"), ">", 0), least, ZERO
        is_an_atom = not point[0].is_array and position(point) in _positions(measure)
        inside = is_an_atom or any(same_point(point, atom) for atom in atoms)
        distances = (total(abs(x - y) for x, y in zip(point, atom, strict=True)) for atom in atoms)
        nearest = ZERO if inside else min(distances, key=lambda x: x.rough)
        return Compare(Variable(r"\text{its distance from the set}"), "==", 0), nearest, ZERO

    def _conjunction(self, formula: Expr, values: Values) -> Outcome:
        findings = [Outcome(True)]
        for part in formula.args:
            findings.append(self.find(part, values))
            if findings[-1].holds is False:  # the parts after it may have no value
                return replace(findings[-1], broken=part)
        return _worst(findings, _telling(findings)[-1])

    def _implication(self, formula: Expr, values: Values) -> Outcome:
        premise, conclusion = formula.args
        supposed = self.find(premise, values)
        found = self.find(conclusion, values)
        if supposed.holds is False or supposed.reason == UNDEFINED:
            unmet = (supposed.broken if isinstance(premise, And) else None) or premise
            return replace(found, holds=True, reason="", everywhere=supposed.everywhere, unmet=unmet)
        if found.holds is False and not (supposed.holds and supposed.everywhere):
            return replace(found, holds=None, reason=supposed.reason or UNSURE)
        return found

    def _instance(self, body: Expr, variable: Expr, value: Any, values: Values) -> Outcome:
        found = self.find(body, {**values, variable: value})
        is_new = value is not self.situation.values.get(variable)
        if is_new and found.comparison and variable in free(found.comparison):
            return replace(found, where=((variable, value), *found.where))
        return found

    def _for_all(self, formula: Expr, values: Values) -> Outcome:
        variable, body = formula.variable, formula.body
        own, others, complete = self._candidates(formula, values)
        findings = [self._instance(body, variable, value, values) for value in own]
        rivals = [self._instance(body, variable, value, values) for value in others]
        shown = min(_telling(findings), key=lambda finding: finding.slack)
        if shown.unmet is not None:
            shown = _telling([shown, *rivals])[0]
        found = _worst(findings + [rival for rival in rivals if rival.holds is not None], shown)
        return replace(found, everywhere=False) if found.holds and not complete else found

    def _exists(self, formula: Expr, values: Values) -> Outcome:
        variable, body = formula.variable, formula.body
        inner = bare(body)
        if isinstance(inner, ForAll) and type(inner.variable) is Variable:  # "from some N on"
            return Outcome(None, ABOUT_A_LIMIT)
        if variable in self.witnesses:
            value = self.evaluator.value(self.witnesses[variable], values)
        elif (value := self.situation.values.get(variable)) is None:
            raise Unknown
        found = self._instance(body, variable, value, values)
        return replace(found, everywhere=False) if found.holds is False else found

    def _candidates(self, formula: Expr, values: Values) -> tuple[list[Any], list[Any], bool]:
        """The values to show, others that count only if they fail, and whether these are all there are."""
        variable, situation = formula.variable, self.situation
        if isinstance(variable, Label):
            return self.evaluator.labels, [], True
        if isinstance(variable, Point) and (term := carrier(formula)) is not None:
            measure = self.evaluator.measure(term, values)
            # A loss that is finite at some points inside the simplex is taken to be so at all.
            only_finiteness = isinstance(bare(formula.body).args[-1], FiniteLoss)
            return situation.support(measure), [], bool(measure.atoms) or only_finiteness
        if variable != theta and variable not in situation.values:
            raise Unknown
        in_play = [*situation.values.values(), *situation.in_play]
        if variable == theta:
            own = situation.support(situation.q or self.evaluator.measure(SIMPLEX, values))
            in_play += [point for m in in_play if isinstance(m, NumericMeasure) for _, point in m.atoms]
        else:
            own = [situation.values[variable]]
            in_play = in_play if isinstance(variable, Measure) else []
        others = [value for value in dict.fromkeys(in_play) if value not in own]
        return own, [value for value in others if fits(variable, value, self.evaluator.classes)], False
