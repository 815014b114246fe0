"""Signs of polynomials, given others that are positive or not negative."""

from dataclasses import dataclass
from functools import cache, cached_property
from itertools import combinations_with_replacement
from typing import Any, TypeAlias

import sympy as sp

from leveltwo.proofs.kernel.farkas import contradictory

Polynomial: TypeAlias = Any  # an element of a SymPy polynomial ring over the rationals
Bound: TypeAlias = tuple[Polynomial, bool]  # it is not negative, and whether it is even positive

_MOST_FACTS = 60  # in pairs, this many give about 2,000 products
_MOST_SQUARES = 4  # squares completed within one another
_LONGEST_FACTORED = 400  # terms
_HIGHEST_FACTORED = 200  # in degree; factoring more can take minutes


@dataclass(frozen=True)
class Bounds:
    """What is known about the variables of a ring."""

    known: tuple[Bound, ...]

    def show(self, p: Polynomial, strict: bool, depth: int = _MOST_SQUARES) -> bool:
        """Whether p ≥ 0, or p > 0, follows."""
        if self._termwise(p, strict):
            return True
        facts = [(-p, not strict), *self._relevant(p)]  # the first denies it
        return (
            contradictory(facts, p.ring.zero_monom)
            or self._by_division(p, strict)
            or self._by_factors(p, strict, depth)
            or contradictory(_with_products(facts), p.ring.zero_monom)
            or self._by_a_square(p, strict, depth)
        )

    def sign(self, p: Polynomial, strict: bool = True, depth: int = 1) -> int:
        """1 or −1 if p is shown to be positive or negative, and otherwise 0."""
        plain = (sign for sign in (1, -1) if self._termwise(sign * p, strict))
        return next(plain, 0) or next((sign for sign in (1, -1) if self.show(sign * p, strict, depth)), 0)

    def inconsistent(self) -> bool:
        return bool(self.known) and contradictory(
            _with_products(list(self.known)), self.known[0][0].ring.zero_monom
        )

    def adding(self, p: Polynomial, strict: bool) -> "Bounds":
        """A long fact that is plain anyway would only slow the search."""
        if (p, strict) in self.known or (not p.is_linear and self._termwise(p, strict)):
            return self
        return Bounds((*self.known, (p, strict)))

    @cached_property
    def _floors(self) -> dict[int, tuple[Any, bool]]:
        """For each variable with a lower bound of 0 or more: the highest, and whether it is strict."""
        floors: dict[int, tuple[Any, bool]] = {}
        for p, strict in self.known:
            if len(used := _variables(p)) == 1 and p.is_linear and p.LC > 0 and p.const() <= 0:
                (index,) = used
                floors[index] = max(floors.get(index, (0, False)), (-p.const() / p.LC, strict))
        return floors

    def _termwise(self, p: Polynomial, strict: bool) -> bool:
        """Measure each variable from its lower bound, and see whether every term is then plainly fine."""
        floors = self._floors
        for index in _variables(p) & floors.keys():
            if floors[index][0]:
                p = p.compose(p.ring.gens[index], p.ring.gens[index] + floors[index][0])
        positive = False
        for powers, coefficient in p.terms():
            used = [index for index, power in enumerate(powers) if power]
            if coefficient < 0 or any(powers[index] % 2 and index not in floors for index in used):
                return False
            positive = positive or all(index in floors and floors[index][1] for index in used)
        return positive or not strict

    def _relevant(self, p: Polynomial) -> list[Bound]:
        """The facts that share variables with p, directly or through others, and plain powers of those."""
        reached, facts = _variables(p), []
        while near := [fact for fact in self.known if fact not in facts and _variables(fact[0]) & reached]:
            facts += near
            reached = reached.union(*(_variables(q) for q, _ in near))
        facts += [(p.ring.gens[index] ** 2, False) for index in sorted(reached - self._floors.keys())]
        monomials = dict.fromkeys(p.ring({powers: 1}) for q, _ in facts for powers in q if sum(powers) > 2)
        return facts + [(m, self._termwise(m, True)) for m in monomials if self._termwise(m, False)]

    def _by_division(self, p: Polynomial, strict: bool) -> bool:
        """Clearing denominators often leaves a fact as p times something positive."""
        for fact, is_strict in self.known if p and not p.is_linear else ():
            quotient, remainder = fact.div(p)
            if not remainder and (is_strict or not strict) and self._termwise(quotient, True):
                return True
        return False

    def _by_factors(self, p: Polynomial, strict: bool, depth: int) -> bool:
        if p.is_ground or p.is_linear or len(p) > _LONGEST_FACTORED:
            return False
        sign, factors = factored(p)
        if len(factors) == 1 and factors[0][1] == 1:
            return False
        for factor, power in factors:
            if power % 2 or strict:
                sign *= self.sign(factor, strict, depth) ** power
                if not sign:
                    break
        return bool(sign > 0)

    def _by_a_square(self, p: Polynomial, strict: bool, depth: int) -> bool:
        """4a(ax² + bx + c) is a square plus 4ac − b²."""
        for index in sorted(_variables(p)) if depth and len(p) <= _LONGEST_FACTORED else ():
            if p.degree(index) == 2 and self._termwise(a := p.coeff_wrt(index, 2), True):
                rest = 4 * a * p.coeff_wrt(index, 0) - p.coeff_wrt(index, 1) ** 2
                return self.show(rest, strict, depth - 1)
        return False


@cache
def factored(p: Polynomial) -> tuple[Any, list[tuple[Polynomial, int]]]:
    """A constant and the factors, found in a ring with no idle variables, which is far faster."""
    if p.is_ground:
        return p.LC, []
    if max(p.degrees()) > _HIGHEST_FACTORED:
        return p.ring.domain.one, [(p, 1)]
    small = sp.ring([p.ring.symbols[index] for index in sorted(_variables(p))], sp.QQ)[0]
    constant, factors = p.set_ring(small).factor_list()
    return constant, [(factor.set_ring(p.ring), power) for factor, power in factors]


def _variables(p: Polynomial) -> set[int]:
    return {index for index, degree in enumerate(p.degrees()) if degree > 0}


def _with_products(facts: list[Bound]) -> list[Bound]:
    pairs = combinations_with_replacement(facts[:_MOST_FACTS], 2)
    return facts + [(p * q, s and t) for (p, s), (q, t) in pairs if len(p) * len(q) <= _LONGEST_FACTORED]
