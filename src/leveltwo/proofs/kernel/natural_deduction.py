"""Natural deduction. A goal is taken apart into comparisons, and facts are applied as they become usable.

A goal must be shown to be defined before it is brought here.
"""

from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Self

import sympy as sp

from leveltwo.proofs.kernel.context import Knowledge
from leveltwo.proofs.kernel.expectations import Integrability, pointwise
from leveltwo.proofs.kernel.inequalities import known_bounds, outer_terms, signs
from leveltwo.proofs.kernel.labels import implied, presupposed
from leveltwo.proofs.kernel.limits import INFINITE, Calculus
from leveltwo.proofs.kernel.matching import compares_numbers, simplest
from leveltwo.proofs.kernel.normal_form import value
from leveltwo.proofs.language.definitions import entries
from leveltwo.proofs.language.formulas import (
    And,
    Compare,
    Defined,
    Exists,
    ForAll,
    Implies,
    Integrable,
    Unchecked,
    Within,
    outermost,
)
from leveltwo.proofs.language.side_conditions import definedness, of_kind
from leveltwo.proofs.language.substitution import free_in, opened
from leveltwo.proofs.language.terms import Atoms, Function, Integrated, Limit, Summed, bare
from leveltwo.proofs.language.variables import Expr, Label, Undecided

_DEEPEST = 3  # operators dropped within one another, and premises tried within one another


@dataclass(frozen=True)
class Prover(Knowledge):
    choices: tuple[tuple[Expr, Expr], ...] = ()  # what to try for "for some"
    cases: tuple[Expr, ...] = ()  # formulas to suppose true, and then false
    depth: int = 0

    def shows(self, goal: Expr) -> bool:
        return self.obstacle(goal) is None

    def obstacle(self, goal: Expr) -> Expr | None:
        """None if the goal follows, and otherwise the part of it that could not be shown."""
        if self.knows(goal):
            return None
        match goal := simplest(goal, self.setting):
            case And():
                return self._each_in_turn(goal.args)
            case Implies(args=(premise, conclusion)):
                return self.adding(premise).settled().obstacle(conclusion)
            case ForAll(args=(body, variable)):
                inside = self.entering(variable)
                return (inside if isinstance(body, Implies) else inside.settled()).obstacle(body)
            case Exists():
                return self._by_a_witness(goal)
        return None if self._by_cases(goal) or self._atom(goal) or self.absurd() else goal

    def settled(self) -> Self:
        """Apply each waiting fact whose premise can be shown, until none is left that can."""
        prover, tried = self, set[Expr]()
        while untried := [fact for fact in prover.waiting if fact not in tried]:
            tried.add(fact := untried[0])
            if (conclusion := prover._applied(fact)) is not None:
                waiting = tuple(other for other in prover.waiting if other != fact)
                prover = replace(prover, waiting=waiting).adding(conclusion)
        return prover.settled() if prover.waiting and len(prover.facts) > len(self.facts) else prover

    def _applied(self, fact: Expr) -> Expr | None:
        if len(self.busy) >= _DEEPEST:
            return None
        lemmas = () if self.busy else self.lemmas  # or each would be tried again inside every other
        aside = replace(self, lemmas=lemmas, waiting=(), cases=(), busy=(*self.busy, fact))
        with suppress(Undecided):
            if isinstance(fact, Unchecked):
                return aside._checked(outermost(fact.args[0]))
            if aside.shows(fact.args[0]):
                return fact.args[1]
        return None

    def _checked(self, formula: Expr) -> Expr | None:
        """The next piece of a formula that is true wherever it is defined."""
        match formula:
            case Unchecked():
                return formula
            case And():
                return And(*map(Unchecked, formula.args))
            case Implies(args=(premise, conclusion)):
                if self.shows(And(definedness(premise, self.setting), premise)):
                    return Unchecked(conclusion)
        defined = not formula.has(Unchecked) and self.shows(definedness(formula, self.setting))
        return formula if defined else None

    def _each_in_turn(self, goals: tuple[Expr, ...]) -> Expr | None:
        prover = self
        for goal in goals:
            if (obstacle := prover.obstacle(goal)) is not None:
                return obstacle
            if isinstance(goal, Compare | Integrable):
                prover = prover.adding(goal)
        return None

    def _by_a_witness(self, goal: Expr) -> Expr | None:
        witness = dict(self.choices).get(goal.variable, goal.variable)
        instance = opened(goal, witness)
        if isinstance(goal.variable, Function):
            needed = [definedness(instance, self.setting)]
        else:
            needed = of_kind(goal.variable, witness, self.setting)
        prover = self
        for variable in sorted(free_in(goal.variable, witness) - self.scope, key=str):
            prover = prover.entering(variable).settled()
        return prover.obstacle(And(*needed, instance))

    def _by_cases(self, goal: Expr) -> bool:
        for case in self.cases:
            rest = replace(self, cases=tuple(other for other in self.cases if other != case))
            if case.free_symbols <= self.scope and rest.shows(definedness(case, self.setting)):
                return all(rest.adding(side).settled().shows(goal) for side in (case, sp.Not(case)))
        return False

    def absurd(self) -> bool:
        """Whether the facts contradict each other. That is slow to find, so only the main goal asks."""
        is_main = not (self.busy or self.depth)
        return is_main and implied(
            Compare(0, ">", 0), list(filter(compares_numbers, self.facts)), self.setting
        )

    def _atom(self, goal: Expr) -> bool:
        match goal:
            case Compare():
                return self._comparison(goal)
            case Integrable():
                known = [fact for fact in self.facts if isinstance(fact, Integrable)]
                return Integrability(known, self.shows, self.setting).holds(goal)
            case Defined(args=(term, extended)):
                return self._closed_form(term) not in INFINITE or bool(extended)
            case Within(args=(point, measure)) if isinstance(atoms := bare(measure), Atoms):
                key, *keys = (
                    value(entries(x, self.setting), self.setting) for x in (point, *atoms.args[1::2])
                )
                return key in keys
        return False

    def _closed_form(self, term: Expr) -> Expr:
        aside = replace(self, waiting=(), cases=(), depth=self.depth or 1)
        return Calculus(aside.shows, self.setting).value(term)

    def _comparison(self, goal: Expr) -> bool:
        sides = [bare(goal.lhs), bare(goal.rhs)]
        sides = [self._closed_form(side) if isinstance(side, Limit) else side for side in sides]
        if any(side in INFINITE for side in sides):  # any number on the other side compares as 0 does
            return bool(sp.Rel(*(side if side in INFINITE else 0 for side in sides), goal.sign))
        facts = [*self.facts, *presupposed(goal, self.setting), *signs(goal, self.setting)]
        facts = [*filter(compares_numbers, facts), *self._closed_forms(goal)]
        if implied(goal, facts, self.setting):
            return True
        labels = sorted((v for v in self.scope if isinstance(v, Label)), key=str)
        bounds = list(known_bounds(goal, [*labels, *self.numbered], self.setting))
        if bounds and implied(goal, facts + bounds, self.setting):
            return True
        return self.depth < _DEEPEST and any(map(replace(self, depth=self.depth + 1).shows, pointwise(goal)))

    def _closed_forms(self, goal: Expr) -> list[Expr]:
        equations = []
        for term in (*outer_terms(goal.lhs, self.setting), *outer_terms(goal.rhs, self.setting)):
            if isinstance(term, Limit | Integrated | Summed):
                with suppress(Undecided):  # a lemma may give its value instead
                    equations.append(Compare(term, "==", self._closed_form(term)))
        return equations
