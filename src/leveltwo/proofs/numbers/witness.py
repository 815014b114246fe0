"""A failure in words."""

from typing import Any

from leveltwo.proofs.language.terms import OverClasses, ProductOverClasses
from leveltwo.proofs.language.variables import SIMPLEX, Expr, K, free, in_unicode
from leveltwo.proofs.numbers import precision
from leveltwo.proofs.numbers.evaluator import NumericMeasure
from leveltwo.proofs.numbers.precision import ONE, Number, exact
from leveltwo.proofs.numbers.truth import Sample, Verdict

SHOWN_DIGITS = (6, 15, 30, 60, 100)  # a witness uses the first that tells the sides apart


def witness(verdict: Verdict, statement: list[Expr], sample: Sample) -> str:
    """Shows the statement's own variables and those that a quantifier set, but none that only a hint uses."""
    stated: set[Expr] = set().union(*map(free, statement))
    shown = {
        v: value for v, value in verdict.values.items() if v in stated or value is not sample.values.get(v)
    }
    if any(part.has(K, SIMPLEX, OverClasses, ProductOverClasses) for part in statement):
        shown = {K: exact(sample.evaluator.classes), **shown}
    where = ", ".join(f"{in_unicode(variable.name)} = {_text(value)}" for variable, value in shown.items())
    if not isinstance(reason := verdict.reason, str):
        left, right = reason
        digits = next((n for n in SHOWN_DIGITS if _decimal(left, n) != _decimal(right, n)), SHOWN_DIGITS[0])
        reason = f"the two sides are {_text(left, digits)} and {_text(right, digits)}"
    return f"at {where}, {reason}" if where else reason


def _text(value: Any, digits: int = SHOWN_DIGITS[0]) -> str:
    if isinstance(value, tuple):
        return f"({', '.join(map(_text, value))})"
    if isinstance(value, NumericMeasure):
        if value.atoms and value.size:
            return f"{{{', '.join(_text(point) for _, point in value.atoms)}}}"
        parts = (f"{'' if weight is ONE else _text(weight) + ' '}δ{_text(p)}" for weight, p in value.atoms)
        return " + ".join(parts) or "a density"
    if not isinstance(value, Number):
        return "some function"
    if value.infinite:
        return "∞" if value.sign == 1 else "-∞"
    if value.is_exact and len(str(value.value)) <= 2 * digits:
        return str(value.value)
    return _decimal(value, digits)


def _decimal(x: Number, digits: int) -> str:
    return str(precision.MP.nstr(precision.fine(x), digits))
