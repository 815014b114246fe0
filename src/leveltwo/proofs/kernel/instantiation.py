"""Putting values into a proved formula."""

from collections.abc import Mapping

from leveltwo.proofs.language.formulas import And, ForAll, Implies, Quantifier, Unchecked, implies, outermost
from leveltwo.proofs.language.settings import Setting
from leveltwo.proofs.language.side_conditions import of_kind
from leveltwo.proofs.language.substitution import opened, put
from leveltwo.proofs.language.terms import Function
from leveltwo.proofs.language.variables import Expr, renamed


def instantiated(theorem: Expr, values: Mapping[Expr, Expr], setting: Setting) -> Expr:
    """The theorem at these values, under the premise that each is of its variable's kind.

    A variable that is not free in the theorem is looked for among the "for all" of its conclusion.
    """
    free = {old: new for old, new in values.items() if old in theorem.free_symbols}
    bound = {old: new for old, new in values.items() if old not in free}
    theorem = _guarded(theorem, free, setting)
    return _specialised(theorem, bound, setting) if bound else theorem


def _guarded(formula: Expr, values: Mapping[Expr, Expr], setting: Setting) -> Expr:
    """A term in place of a function need not be defined everywhere, so the result is then unchecked."""
    result = put(formula, values)
    if any(isinstance(old, Function) for old in values):
        result = Unchecked(result)
    needed = [
        c for old, new in values.items() if not isinstance(old, Function) for c in of_kind(old, new, setting)
    ]
    return implies(*needed, result)


def _specialised(formula: Expr, values: Mapping[Expr, Expr], setting: Setting) -> Expr:
    match inner := outermost(formula):
        case ForAll() if inner.variable in values:
            # Placeholders first, so that all the variables of a run of "for all" are replaced at once.
            pending: dict[Expr, Expr] = {}
            while isinstance(inner, ForAll) and inner.variable in values:
                placeholder = renamed(inner.variable, f"placeholder {len(pending)}")
                pending[placeholder] = values[inner.variable]
                inner = outermost(opened(inner, placeholder))
            return _guarded(inner, pending, setting)
        case Quantifier():
            return inner.func(_specialised(inner.body, values, setting), inner.variable)
        case Implies(args=(premise, conclusion)):
            return Implies(premise, _specialised(conclusion, values, setting))
        case And() | Unchecked():
            changed = [_specialised(part, values, setting) for part in inner.args]
            return formula if tuple(changed) == inner.args else inner.func(*changed)
    return formula
