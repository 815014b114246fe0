"""Whether inequalities, with weights that are not negative, add up to 0 > 0.

A floating-point linear programme suggests which of them to take, but that counts only once it is confirmed
in rational arithmetic.
"""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np
import sympy as sp
from scipy.optimize import linprog
from sympy.polys.matrices import DomainMatrix

# A sum, as the rational coefficient of each product in it. It is not negative, and may even be positive.
Inequality: TypeAlias = tuple[Mapping[Any, Any], bool]

_NEGLIGIBLE = 1e-11


def contradictory(facts: list[Inequality], one: Any) -> bool:
    """``one`` is the key of the constant term."""
    facts = _cancellable([*facts, ({one: sp.QQ.one}, True)])
    if not any(strict for _, strict in facts):
        return False
    rows = {key: row for row, key in enumerate(dict.fromkeys(key for terms, _ in facts for key in terms))}
    matrix = np.zeros((len(rows) + 1, len(facts)))
    for column, (terms, strict) in enumerate(facts):
        largest = max(map(abs, terms.values()), default=1)
        matrix[-1, column] = strict
        for key, coefficient in terms.items():
            matrix[rows[key], column] = coefficient / largest
    target = np.zeros(len(matrix))
    target[-1] = 1  # every product cancels, and the strict inequalities have some weight
    guess = linprog(np.ones(len(facts)), A_eq=matrix, b_eq=target, method="highs-ds")
    if not guess.success:
        return False
    return _confirmed([fact for fact, weight in zip(facts, guess.x, strict=True) if weight > _NEGLIGIBLE])


def _cancellable(facts: list[Inequality]) -> list[Inequality]:
    """Drop each fact with a product that no other fact could cancel."""
    while True:
        signs = defaultdict(set)
        for terms, _ in facts:
            for key, coefficient in terms.items():
                signs[key].add(coefficient.numerator > 0)
        kept = [fact for fact in facts if all(len(signs[key]) == 2 for key in fact[0])]
        if len(kept) == len(facts):
            return kept
        facts = kept


def _confirmed(facts: list[Inequality]) -> bool:
    keys = dict.fromkeys(key for terms, _ in facts for key in terms)
    entries = [[terms.get(key, sp.QQ.zero) for terms, _ in facts] for key in keys]
    for weights in DomainMatrix(entries, (len(keys), len(facts)), sp.QQ).nullspace().to_list():
        cancels = all(sum(w * entry for w, entry in zip(weights, row, strict=True)) == 0 for row in entries)
        one_sign = len({weight > 0 for weight in weights if weight}) == 1
        if cancels and one_sign and any(w and strict for w, (_, strict) in zip(weights, facts, strict=True)):
            return True
    return False
