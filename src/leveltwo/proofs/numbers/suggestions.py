"""Floating point that guides the kernel's search for a sign. Nothing that it says counts as a proof."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np
from scipy.optimize import milp

# A sum, as the rational coefficient of each product in it. It is not negative, and may even be positive.
Inequality: TypeAlias = tuple[Mapping[Any, Any], bool]

_NEGLIGIBLE = 1e-11


def worth_adding(known: list[Inequality]) -> list[int]:
    """The positions of those that seem to add up to 0 > 0, by a linear programme."""
    facts = _cancellable(dict(enumerate(known)))
    if not any(strict for _, strict in facts.values()):
        return []
    keys = dict.fromkeys(key for terms, _ in facts.values() for key in terms)
    rows = {key: row for row, key in enumerate(keys)}
    matrix = np.zeros((len(rows) + 1, len(facts)))
    for column, (terms, strict) in enumerate(facts.values()):
        largest = max(map(abs, terms.values()), default=1)
        matrix[-1, column] = strict
        for key, coefficient in terms.items():
            matrix[rows[key], column] = coefficient / largest
    target = np.zeros(len(matrix))
    target[-1] = 1  # every product cancels, and the strict inequalities have some weight
    # With no integer among its unknowns this is `linprog`, but quicker to start.
    guess = milp(np.ones(len(facts)), constraints=(matrix, target, target))
    return np.compress(guess.x > _NEGLIGIBLE, list(facts)).tolist() if guess.success else []


def _cancellable(facts: dict[int, Inequality]) -> dict[int, Inequality]:
    """Drop each fact with a product that no other fact could cancel."""
    signs = defaultdict(set)
    for terms, _ in facts.values():
        for key, coefficient in terms.items():
            signs[key].add(coefficient.numerator > 0)
    kept = {
        position: fact for position, fact in facts.items() if all(len(signs[key]) == 2 for key in fact[0])
    }
    return kept if len(kept) == len(facts) else _cancellable(kept)
