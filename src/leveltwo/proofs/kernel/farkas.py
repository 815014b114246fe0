"""Whether inequalities, with weights that are not negative, add up to 0 > 0, in rational arithmetic."""

from typing import Any

import sympy as sp
from sympy.polys.matrices import DomainMatrix

from leveltwo.proofs.numbers.suggestions import Inequality, worth_adding


def contradictory(known: list[Inequality], one: Any) -> bool:
    """``one`` is the key of the constant term."""
    known = [*known, ({one: sp.QQ.one}, True)]
    if not (facts := [known[position] for position in worth_adding(known)]):
        return False
    keys = dict.fromkeys(key for terms, _ in facts for key in terms)
    entries = [[terms.get(key, sp.QQ.zero) for terms, _ in facts] for key in keys]
    for weights in DomainMatrix(entries, (len(keys), len(facts)), sp.QQ).nullspace().to_list():
        cancels = all(sum(w * entry for w, entry in zip(weights, row, strict=True)) == 0 for row in entries)
        one_sign = len({weight > 0 for weight in weights if weight}) == 1
        if cancels and one_sign and any(w and strict for w, (_, strict) in zip(weights, facts, strict=True)):
            return True
    return False
