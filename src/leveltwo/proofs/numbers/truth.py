"""The truth of a formula at one sample, and how sure that is."""

from dataclasses import dataclass, field, replace
from enum import Enum, IntEnum, auto
from typing import Any

from leveltwo.proofs.language.formulas import (
    And,
    Compare,
    Exists,
    ForAll,
    Implies,
    Within,
    as_comparison,
    outermost,
)
from leveltwo.proofs.language.variables import Expr, free
from leveltwo.proofs.numbers import precision
from leveltwo.proofs.numbers.evaluator import Evaluator, Values, within
from leveltwo.proofs.numbers.precision import ZERO, Number, Undefined, Unknown
from leveltwo.proofs.numbers.sampler import Chooser, conditions, conjuncts

SAMPLE_BUDGET = 15_000  # arithmetic operations
ALLOWANCE, NESTED_SHARE = 2000, 1 / 3  # the operations after which "for all" stops, and an inner one's share
AGREEMENT = 1e-4  # sides that are known less well than this are not said to agree


class Truth(Enum):
    TRUE = auto()
    FALSE = auto()
    UNDEFINED = auto()
    UNKNOWN = auto()


class Confidence(IntEnum):
    SAMPLED = auto()  # it rests on a few values of a quantifier, or on a tie within rounding
    LIKELY = auto()  # enough to withhold a proof
    CERTAIN = auto()  # enough to refute


@dataclass(frozen=True)
class Verdict:
    truth: Truth
    confidence: Confidence = Confidence.CERTAIN
    values: Values = field(default_factory=dict)  # where it fails
    reason: str | tuple[Number, Number] = ""  # a remark, or the two sides

    @property
    def holds(self) -> bool:
        return self.truth is Truth.TRUE

    @property
    def fails(self) -> bool:
        return self.truth in (Truth.FALSE, Truth.UNDEFINED)

    @property
    def is_alarm(self) -> bool:
        return self.fails and self.confidence > Confidence.SAMPLED

    def at_most(self, confidence: Confidence) -> "Verdict":
        return self if self.confidence <= confidence else replace(self, confidence=confidence)


TRUE, UNKNOWN = Verdict(Truth.TRUE), Verdict(Truth.UNKNOWN)
ALLOWED = {"==": {0}, "!=": {-1, 1}, "<": {-1}, "<=": {-1, 0}, ">": {1}, ">=": {0, 1}}  # signs of lhs − rhs


def _decided(holds: bool, values: Values, reason: str | tuple[Number, Number]) -> Verdict:
    return TRUE if holds else Verdict(Truth.FALSE, values=values, reason=reason)


def _compared(left: Number, sign: str, right: Number, values: Values) -> Verdict:
    gap = ZERO if left.infinite and left.rough == right.rough else left - right
    if gap.sign is not None:
        return _decided(gap.sign in ALLOWED[sign], values, (left, right))
    if 0 not in ALLOWED[sign] or gap.error > AGREEMENT * (1 + abs(left.rough)):
        return UNKNOWN
    # An inequality that holds only within rounding may well be false, as tanh(1000) ≥ 1 is.
    close = sign == "==" and gap.error < precision.FLOAT_ROUNDING**2 * abs(left.rough)
    return TRUE.at_most(Confidence.LIKELY if close else Confidence.SAMPLED)


class Sample:
    """One draw of the free variables, and the truth of formulas there."""

    def __init__(self, evaluator: Evaluator, hints: list[tuple[Expr, Expr]], choices: Values) -> None:
        self.evaluator = evaluator
        self.chooser = Chooser(evaluator, hints, choices, self.holds)
        self.values: Values = {}
        self.allowance: float = ALLOWANCE

    def run(self, variables: list[Expr], premises: list[Expr], conclusion: Expr) -> Verdict:
        """The conclusion's verdict, or "unknown" if the premises are not met."""
        try:
            values = self.values = self.chooser.values(variables, premises + conditions(conclusion))
        except Unknown:
            return UNKNOWN
        if not all(self.holds(premise, values) for premise in premises):
            return UNKNOWN
        verdict = self._given(premises, self.truth(conclusion, values), values)
        return verdict.at_most(Confidence.LIKELY) if self.evaluator.estimated else verdict

    def holds(self, formula: Expr, values: Values) -> bool:
        return self.truth(formula, values).holds

    def truth(self, formula: Expr, values: Values) -> Verdict:
        try:
            self.evaluator.charge(3)
            return self._truth(as_comparison(outermost(formula)), values)
        except Unknown:
            return UNKNOWN
        except Undefined:
            return Verdict(Truth.UNDEFINED, values=values, reason="a term is undefined")

    def _truth(self, formula: Expr, values: Values) -> Verdict:
        evaluator, args = self.evaluator, formula.args
        match formula:
            case Compare():
                left, right = (evaluator.number(side, values) for side in args[::2])
                return _compared(left, formula.sign, right, values)
            case And():
                return self._conjunction(conjuncts(formula), values)
            case Implies():
                return self._implication(args[0], args[1], values)
            case ForAll():
                return self._for_all(formula, values)
            case Exists():
                return self._exists(formula, values)
            case Within():
                inside = within(evaluator.vector(args[0], values), evaluator.measure(args[1], values))
                return _decided(inside, values, "the point is outside the set")
        return UNKNOWN

    def _conjunction(self, parts: list[Expr], values: Values) -> Verdict:
        result = TRUE
        for index, part in enumerate(parts):
            verdict = self.truth(part, values)
            if verdict.truth is Truth.FALSE:
                return verdict
            if verdict.truth is Truth.UNDEFINED:  # which is excused if an earlier part is false after all
                return self._given(parts[:index], verdict, values)
            result = UNKNOWN if UNKNOWN in (result, verdict) else result.at_most(verdict.confidence)
        return result

    def _implication(self, premise: Expr, conclusion: Expr, values: Values) -> Verdict:
        condition = self.truth(premise, values)
        if condition.truth is Truth.FALSE:
            return TRUE.at_most(condition.confidence)
        if not condition.holds:
            return condition
        return self._given(conjuncts(premise), self.truth(conclusion, values), values)

    def _given(self, premises: list[Expr], verdict: Verdict, values: Values) -> Verdict:
        """A failure stands only as firmly as the premises under which it occurred."""
        if not verdict.fails:
            return verdict
        for premise in premises:
            support = self.truth(premise, values)
            hinted = any((variable, values[variable]) in self.chooser.hinted for variable in free(premise))
            if not support.holds:
                return UNKNOWN
            # A hint says that the premise holds everywhere, so a failure under it withholds the proof.
            verdict = verdict.at_most(
                max(support.confidence, Confidence.LIKELY) if hinted else support.confidence
            )
        return verdict

    def _instance(self, quantifier: Expr, value: Any, values: Values) -> Verdict:
        allowance = self.allowance
        self.allowance *= NESTED_SHARE
        verdict = self.truth(quantifier.body, {**values, quantifier.variable: value})
        self.allowance = allowance
        return verdict

    def _for_all(self, formula: Expr, values: Values) -> Verdict:
        candidates, complete = self.chooser.candidates(formula, values)
        enough = self.evaluator.spent + self.allowance
        confidences = []
        for value in candidates:
            verdict = self._instance(formula, value, values)
            if verdict.fails:
                return verdict
            if verdict.holds:
                confidences.append(verdict.confidence)
            if len(confidences) > 1 and not complete and self.evaluator.spent > enough:
                break
        if complete and len(confidences) == len(candidates):
            return TRUE.at_most(min(confidences))
        return TRUE.at_most(Confidence.SAMPLED) if confidences and not complete else UNKNOWN

    def _exists(self, formula: Expr, values: Values) -> Verdict:
        candidates, _ = self.chooser.candidates(formula, values)
        verdicts = (self._instance(formula, value, values) for value in candidates)
        return next((verdict for verdict in verdicts if verdict.holds), UNKNOWN)
