"""A seeded search for values at which a statement fails."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import sympy as sp

from leveltwo.proofs.language.formulas import ForAll, Quantifier, outermost
from leveltwo.proofs.language.terms import L1, Binder
from leveltwo.proofs.language.variables import SIMPLEX, Expr, Label, free
from leveltwo.proofs.numbers.evaluator import Evaluator
from leveltwo.proofs.numbers.sampler import carrier, conjuncts
from leveltwo.proofs.numbers.truth import SAMPLE_BUDGET, Confidence, Sample, Truth
from leveltwo.proofs.numbers.witness import witness

MAX_SAMPLES = 100
TRIAL_BUDGET, SCALAR_BUDGET = 16_000, 5000  # arithmetic operations
CLASSES = (2, 3, 2, 3, 2, 4, 2, 3, 5)
CLASSES_FOR_INTEGRALS = (2,) * 7 + (3,)


@dataclass(frozen=True)
class Trial:
    agreed: int  # samples at which all premises held and the conclusion was true
    failure: str | None  # a readable witness
    refutes: bool  # the premises were certainly true there, and the conclusion certainly false


def trial(
    premises: Sequence[Expr],
    conclusion: Expr,
    loss: str,
    classes: int | None,
    *,
    hints: Sequence[Mapping[Expr, Expr]] = (),
    choices: Mapping[Expr, Expr] = {},
) -> Trial:
    """Tries the conclusion at values of the free variables that meet the premises.

    Each hint gives values that meet a premise, and ``choices`` gives the witnesses of "there is".
    """
    premises = [part for premise in premises for part in conjuncts(premise)]
    conclusion = _opened(conclusion, premises)
    assignments = [(variable, sp.sympify(term)) for hint in hints for variable, term in hint.items()]
    choices = {variable: sp.sympify(term) for variable, term in choices.items()}
    statement = [*premises, conclusion]
    terms = sp.Tuple(*statement, *(term for _, term in assignments), *choices.values())
    variables = _variables(terms)
    counts = (classes,) if classes else CLASSES_FOR_INTEGRALS if terms.has(SIMPLEX) else CLASSES
    varies = variables or loss == "any" or conclusion.has(Quantifier)
    budget = TRIAL_BUDGET if terms.has(Binder, L1) else SCALAR_BUDGET

    tried, agreed, spent, failure = 0, 0, 0.0, None
    while tried < (MAX_SAMPLES if varies else len(counts)) and spent < budget:
        evaluator = Evaluator(counts[tried % len(counts)], loss, tried, SAMPLE_BUDGET)
        sample = Sample(evaluator, assignments, choices)
        with np.errstate(all="ignore"):
            verdict = sample.run(variables, premises, conclusion)
        tried, spent = tried + 1, spent + evaluator.spent
        agreed += verdict.holds
        if verdict.truth is Truth.FALSE and verdict.confidence is Confidence.CERTAIN:
            return Trial(agreed, witness(verdict, statement, sample), True)
        if verdict.is_alarm and failure is None:  # a certain failure may still follow
            failure = witness(verdict, statement, sample)
    return Trial(agreed, failure, False)


def _opened(conclusion: Expr, premises: list[Expr]) -> Expr:
    """Without its leading "for all", whose variables are then drawn with the same care as the free ones."""
    while isinstance(conclusion := outermost(conclusion), ForAll):
        variable = conclusion.variable
        if isinstance(variable, Label) or carrier(conclusion) or variable in _variables(premises):
            break
        conclusion = conclusion.body
    return conclusion


def _variables(terms: Sequence[Expr]) -> list[Expr]:
    return sorted(set().union(*map(free, terms)), key=lambda variable: (variable.name, sp.srepr(variable)))
