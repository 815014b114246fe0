"""What is known at one point of a proof. Every fact is both defined and true there."""

from dataclasses import dataclass, replace
from typing import Self

from leveltwo.proofs.kernel.labels import presupposed
from leveltwo.proofs.kernel.matching import key, simplest
from leveltwo.proofs.language.formulas import And, Compare, Exists, ForAll, Implies, Unchecked
from leveltwo.proofs.language.settings import Setting
from leveltwo.proofs.language.substitution import opened
from leveltwo.proofs.language.variables import CONSTANTS, Expr, Label, free, unused


@dataclass(frozen=True)
class Knowledge:
    setting: Setting
    lemmas: tuple[Expr, ...] = ()  # true for all values of their variables
    numbered: tuple[Expr, ...] = ()  # labels that are written as numbers, and that every K has
    scope: frozenset[Expr] = CONSTANTS  # every variable that is free in a fact or in the goal
    facts: tuple[Expr, ...] = ()
    general: tuple[Expr, ...] = ()  # the facts that begin with "for every"
    waiting: tuple[Expr, ...] = ()  # the facts with a premise that is not shown yet
    busy: tuple[Expr, ...] = ()  # those whose premise is being tried now

    def start(self, variables: set[Expr]) -> Self:
        scope = self.scope | variables
        return replace(self, scope=scope).adding(*(lemma for lemma in self.lemmas if free(lemma) <= scope))

    def adding(self, *formulas: Expr) -> Self:
        known = self
        for formula in formulas:
            known = known._with(simplest(formula, self.setting))
        return known

    def _has(self, formula: Expr) -> bool:
        return formula in set(self.facts)  # SymPy remembers a hash, but is slow to compare

    def _with(self, formula: Expr) -> Self:
        if self._has(formula):
            return self
        known = replace(self, facts=(*self.facts, formula))
        match formula:
            case And():
                return known.adding(*formula.args)
            case Implies() | Unchecked() if formula not in self.busy:
                return replace(known, waiting=(*self.waiting, formula))
            case ForAll():
                known = replace(known, general=(*self.general, formula))
                values = [*sorted(self.scope, key=str), *self.numbered]
                return known.adding(*(opened(formula, x) for x in values if _fits(x, formula.variable)))
            case Exists():
                witness = unused(formula.variable, self.scope)
                return known.entering(witness, as_any_label=False).adding(opened(formula, witness))
            case Compare():
                new = (fact for fact in presupposed(formula, self.setting) if not known._has(fact))
                return replace(known, facts=(*known.facts, *new))
        return known

    def entering(self, variable: Expr, *, as_any_label: bool = True) -> Self:
        """Begin to use a variable afresh. Whatever was known under that name is forgotten."""
        known = replace(
            self,
            scope=self.scope | {variable},
            facts=_without(variable, self.facts),
            general=_without(variable, self.general),
            waiting=_without(variable, self.waiting),
        )
        general = [fact for fact in known.general if _fits(variable, fact.variable)]
        instances = [opened(fact, variable) for fact in general if as_any_label or fact.variable == variable]
        lemmas = [lemma for lemma in self.lemmas if variable in free(lemma) and free(lemma) <= known.scope]
        return known.adding(*instances, *lemmas)

    def knows(self, goal: Expr) -> bool:
        """Whether a goal, which must be defined, is among the facts in some form."""
        goal = simplest(goal, self.setting)
        if self._has(goal) or goal == And():
            return True
        alike = (fact for fact in self.facts if type(fact) is type(goal) and free(fact) == free(goal))
        return any(key(fact, self.setting) == key(goal, self.setting) for fact in alike)

    def recalls(self, goal: Expr) -> bool:
        """Whether the goal only repeats facts, symbol for symbol. It is then defined, as they are."""
        goal = simplest(goal, self.setting)
        if self._has(goal):
            return True
        if isinstance(goal, ForAll):
            return self.entering(goal.variable).recalls(goal.body)
        return isinstance(goal, And) and all(map(self.recalls, goal.args))


def _without(variable: Expr, formulas: tuple[Expr, ...]) -> tuple[Expr, ...]:
    return tuple(formula for formula in formulas if variable not in free(formula))


def _fits(value: Expr, variable: Expr) -> bool:
    """Unasked, "for every x" is applied to x itself, and "for every label" to each label in use."""
    is_a_label = isinstance(value, Label) or value.is_Integer
    return bool(value == variable or (isinstance(variable, Label) and is_a_label))
