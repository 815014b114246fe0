"""Whether one comparison follows from others, once the labels in it are told apart."""

from collections.abc import Iterable
from functools import cache
from itertools import product

from leveltwo.proofs.kernel.denominators import Fact
from leveltwo.proofs.kernel.elimination import follows
from leveltwo.proofs.kernel.inequalities import signs
from leveltwo.proofs.kernel.matching import as_fact, compares_numbers, simplest
from leveltwo.proofs.language.formulas import Compare
from leveltwo.proofs.language.settings import Setting
from leveltwo.proofs.language.side_conditions import conditions
from leveltwo.proofs.language.substitution import put
from leveltwo.proofs.language.terms import Same
from leveltwo.proofs.language.variables import Expr, Label


@cache
def presupposed(comparison: Expr, setting: Setting) -> tuple[Expr, ...]:
    """A comparison that has a truth value meets its side conditions."""
    sides = (comparison.lhs, comparison.rhs) if compares_numbers(comparison) else ()
    return tuple(simplest(condition, setting) for side in sides for condition in conditions(side, setting))


def implied(goal: Expr, facts: list[Expr], setting: Setting) -> bool:
    if setting.classes:
        return _for_each_label(goal, facts, setting, setting.classes)
    return follows(as_fact(goal, setting), _normal(facts, setting), None) or _equal_or_not(
        goal, facts, setting
    )


def _for_each_label(goal: Expr, facts: list[Expr], setting: Setting, classes: int) -> bool:
    labels = sorted((variable for variable in goal.free_symbols if isinstance(variable, Label)), key=str)
    for numbers in product(range(1, classes + 1), repeat=len(labels)):
        values = dict(zip(labels, numbers, strict=True))
        known = _normal((put(fact, values) for fact in facts), setting)
        if not follows(as_fact(put(goal, values), setting), known, classes):
            return False
    return True


def _equal_or_not(goal: Expr, facts: list[Expr], setting: Setting) -> bool:
    """Two labels are equal, or their indicator is 0."""
    for same in sorted(as_fact(goal, setting)[0].atoms(Same), key=str):
        y, other = sorted(same.args, key=lambda side: not isinstance(side, Label))
        distinct = Compare(same, "==", 0)
        free = same.free_symbols <= goal.free_symbols and y not in other.free_symbols
        if isinstance(y, Label) and free and distinct not in facts:
            equal_goal, *equal_facts = (put(formula, {y: other}) for formula in (goal, *facts))
            return implied(equal_goal, equal_facts, setting) and implied(goal, [*facts, distinct], setting)
    return False


def _normal(facts: Iterable[Expr], setting: Setting) -> frozenset[Fact]:
    return frozenset(as_fact(each, setting) for fact in facts for each in (fact, *signs(fact, setting)))
