"""From normal forms to polynomials: each atom becomes a variable, and denominators are cleared."""

from functools import cache
from math import lcm
from typing import TypeAlias

import sympy as sp

from leveltwo.proofs.kernel.normal_form import Inverse, Log, Magnitude
from leveltwo.proofs.kernel.polynomials import Bounds, Polynomial, factored
from leveltwo.proofs.language.definitions import Uninterpreted
from leveltwo.proofs.language.terms import Positive
from leveltwo.proofs.language.variables import Expr, Undecided

Fact: TypeAlias = tuple[Expr, str]  # a normal form, and how it compares with 0: "==", "!=", ">=" or ">"
_HIGHEST_POWER = 100


@cache
def atoms_of(term: Expr, nested: bool = False) -> frozenset[Expr]:
    """What the term is a polynomial in. With ``nested``, also the atoms in its functions' arguments."""
    if term.is_Rational:
        return frozenset()
    if term.is_Add or term.is_Mul or (term.is_Pow and term.exp.is_Integer):
        return frozenset().union(*(atoms_of(arg, nested) for arg in term.args))
    inside = term.is_Pow or isinstance(term, sp.Function | Log | Magnitude | Positive | Uninterpreted)
    if isinstance(term, Inverse) or (nested and inside):
        arguments = [arg for arg in term.args if isinstance(arg, sp.Expr)]
        return frozenset({term}).union(*(atoms_of(arg, nested) for arg in arguments))
    return frozenset({term})


class Cleared:
    """A goal and its facts, in a ring with one variable for each atom."""

    def __init__(self, goal: Fact, facts: list[Fact]) -> None:
        self.goal, self.facts = goal, facts
        statements = [goal, *facts]
        atoms = frozenset().union(*(atoms_of(term) for term, _ in statements))
        exponentials = [atom.as_base_exp()[1].as_coeff_Mul() for atom in atoms if _is_exp(atom)]
        self.fineness = lcm(*(number.q for number, _ in exponentials))
        if any(abs(number) * self.fineness > _HIGHEST_POWER for number, _ in exponentials):
            raise Undecided("its exponents are too unlike; give each a symbol")
        bases = sorted({self._as_power(atom)[0] for atom in atoms}, key=sp.default_sort_key)
        self.ring, *variables = sp.ring([f"x{j}" for j in range(len(bases) + 1)], sp.QQ)
        self.variables = dict(zip(bases, variables, strict=False))
        self.bounds = Bounds(
            tuple((x, True) for base, x in self.variables.items() if isinstance(base, sp.Tuple))
        )
        self.equations: list[Polynomial] = []
        self.not_zero: list[Polynomial] = []
        self.signs: dict[Polynomial, int] = {}

    def _as_power(self, atom: Expr) -> tuple[Expr, int]:
        """exp(2t), exp(t/2) and exp(−t) are all powers of one positive variable."""
        if not _is_exp(atom):
            return atom, 1
        number, rest = atom.as_base_exp()[1].as_coeff_Mul()
        return sp.Tuple(rest), int(number * self.fineness)

    def _product(self, term: Expr) -> tuple[Polynomial, dict[Polynomial, int]]:
        """One product, as a numerator and the powers of its denominators."""
        numerator, denominators = self.ring.one, dict[Polynomial, int]()
        for factor in sp.Mul.make_args(term):
            base, power = factor.args if factor.is_Pow and factor.exp.is_Integer else (factor, 1)
            if isinstance(base, Inverse):
                base, power = base.args[0], -power
            if base.is_Rational:
                polynomial = self.ring(base)
            elif base.is_Add or base.is_Mul:
                polynomial = self._whole(base)
            else:
                base, multiple = self._as_power(base)
                polynomial, power = self.variables[base], power * multiple
            if power < 0:
                denominators[polynomial] = denominators.get(polynomial, 0) - int(power)
            else:
                numerator *= polynomial ** int(power)
        return numerator, denominators

    def _whole(self, term: Expr) -> Polynomial:
        products = [self._product(part) for part in sp.Add.make_args(term)]
        if any(denominators for _, denominators in products):
            raise Undecided("a denominator has denominators of its own")
        return sum((numerator for numerator, _ in products), self.ring.zero)

    def _cleared(self, term: Expr) -> Polynomial | None:
        """The term times a positive polynomial, if its denominators are shown not to be 0."""
        try:
            products = [self._product(part) for part in sp.Add.make_args(term)]
        except Undecided:
            return None
        common: dict[Polynomial, int] = {}
        for _, denominators in products:
            common |= {d: max(power, common.get(d, 0)) for d, power in denominators.items()}
        total = self.ring.zero
        for numerator, denominators in products:
            for denominator, power in common.items():
                numerator *= denominator ** (power - denominators.get(denominator, 0))
            total += numerator
        for denominator, power in common.items():
            if not self.signs.get(denominator):
                self.signs[denominator] = self.bounds.sign(denominator)
            if not self.signs[denominator] and not self._shown_not_zero(denominator):
                return None
            total *= (self.signs[denominator] or denominator) ** (power % 2)
        return total

    def _shown_not_zero(self, p: Polynomial) -> bool:
        divides = (
            any(q and not q.rem(x) for q in self.not_zero) or self.bounds.sign(x) for x, _ in factored(p)[1]
        )
        return bool(p) and all(divides)

    def _learn(self, p: Polynomial, sign: str) -> None:
        found = [(p, False), (-p, False)] if sign == "==" else [(p, sign == ">")]
        if sign == "==":
            self.equations += [p] if p else []
        if sign in (">", "!="):
            self.not_zero.append(p)
        if sign == "!=":
            found = [(p * p, True)]
            for x, _ in factored(p)[1]:
                found += [(s * x, True) for s in (1, -1) if self.bounds.show(s * x, False, 0)] or [
                    (x * x, True)
                ]
        found += [(q - 1, False) for q, strict in found if strict and self._is_whole(q)]
        for q, strict in found:
            self.bounds = self.bounds.adding(q, strict)

    def _is_whole(self, p: Polynomial) -> bool:
        whole = all(
            base.is_Symbol and base.is_integer for base, x in self.variables.items() if p.degree(x) > 0
        )
        return whole and all(coefficient.denominator == 1 for coefficient in p.values())

    def decide(self) -> bool:
        def order(fact: Fact) -> tuple[int, bool]:
            denominators = [x for x in fact[0].atoms(Inverse, sp.Pow) if not x.is_Pow or x.exp.is_negative]
            return len(denominators), fact[1] == "!="

        for term, sign in sorted(dict.fromkeys(self.facts), key=order):
            if (p := self._cleared(term)) is not None:
                self._learn(p, sign)
        term, sign = self.goal
        if (p := self._cleared(term)) is None:
            return False
        if any(q.is_ground and (q.LC <= 0 if strict else q.LC < 0) for q, strict in self.bounds.known):
            return True  # the facts contradict each other
        remainder = p.rem(self.equations) if self.equations else p
        forms = [remainder, p] if sign == "==" else [p, remainder]
        return any(self._shown(form, sign) for form in dict.fromkeys(forms))

    def _shown(self, p: Polynomial, sign: str) -> bool:
        if p.is_ground:
            holds = {"==": p.LC == 0, "!=": p.LC != 0, ">=": p.LC >= 0, ">": p.LC > 0}[sign]
            return holds or self.bounds.inconsistent()
        if sign == "==":
            return self.bounds.show(p, False) and self.bounds.show(-p, False)
        return self._shown_not_zero(p) if sign == "!=" else self.bounds.show(p, sign == ">")


def _is_exp(atom: Expr) -> bool:
    return isinstance(atom, sp.exp) or atom == sp.E
