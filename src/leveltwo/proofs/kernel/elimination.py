"""Whether one comparison of normal forms follows from others.

Roots get names, absolute values are opened, and equations eliminate atoms. `denominators` takes the rest.
"""

from collections.abc import Iterable, Iterator
from functools import cache
from math import lcm

import sympy as sp

from leveltwo.proofs.kernel.denominators import Cleared, Fact, atoms_of
from leveltwo.proofs.kernel.farkas import contradictory
from leveltwo.proofs.kernel.intervals import enclosure
from leveltwo.proofs.kernel.normal_form import (
    BOUND,
    POSITIVE,
    Inverse,
    Magnitude,
    Over,
    Weight,
    normal,
    plain_sign,
)
from leveltwo.proofs.language.terms import Coordinate, Point, Positive, Same
from leveltwo.proofs.language.variables import Expr, K, Label, Undecided

FALSE: Fact = (sp.S.Zero, ">")

_DIGITS, _LOOSE_DIGITS = 60, 7  # for a constant alone, and for one among variables
_MOST_SPLITS = 4


def follows(goal: Fact, facts: frozenset[Fact], classes: int | None) -> bool:
    if _evident(goal) or goal in facts:
        return True
    return _solved(goal, facts if goal == FALSE else _connected(goal, facts), classes)


@cache
def _solved(goal: Fact, facts: frozenset[Fact], classes: int | None) -> bool:
    return _Problem(goal, sorted(facts, key=sp.default_sort_key), classes).solved(_MOST_SPLITS)


@cache
def _evident(fact: Fact) -> bool:
    term, sign = fact
    if sign == "==":
        return bool(term == 0)
    if sign == "!=":
        return _evident((term, ">")) or _evident((-term, ">"))
    if plain_sign(term) >= (POSITIVE if sign == ">" else 1):
        return True
    ends = None if term.free_symbols else enclosure(term, _DIGITS)
    return bool(ends and ends[0] > 0)


def _connected(goal: Fact, facts: frozenset[Fact]) -> frozenset[Fact]:
    reached, found = atoms_of(goal[0], True), set[Fact]()
    while near := {fact for fact in facts - found if atoms_of(fact[0], True) & reached}:
        found |= near
        reached = reached.union(*(atoms_of(term, True) for term, _ in near))
    return frozenset(fact for fact in found if not _evident(fact))


def _about(atoms: list[Expr]) -> Iterator[Fact]:
    """What holds of these atoms, whatever else is known."""
    for atom in atoms:
        if sign := plain_sign(atom):
            yield atom, ">" if sign == POSITIVE else ">="
        match atom:
            case sp.Symbol() if atom == K:
                yield K - 2, ">="
            case sp.Symbol():
                yield from _assumed(atom)
            case Coordinate(args=(Point() as point, y)):
                numbered = [
                    x
                    for x in atoms
                    if isinstance(x, Coordinate) and x.args[0] == point and x.args[1].is_Integer
                ]
                yield 1 - (sp.Add(*numbered) if y.is_Integer else atom), ">="
            case Over() if _is_a_probability(atom):
                yield 1 - atom, ">="
            case Same():
                yield from ((1 - atom, ">="), (atom**2 - atom, "=="))
            case Magnitude(args=(x,)):
                yield from ((atom - x, ">="), (atom + x, ">="), (atom**2 - x**2, "=="))
            case _ if not atom.free_symbols and (ends := enclosure(atom, _LOOSE_DIGITS)):
                yield from ((atom - ends[0], ">="), (ends[1] - atom, ">="))


def _is_a_probability(total: Expr) -> bool:
    """A sum of products of probabilities is at most 1 if its variables can be drawn one after another."""
    shares = []
    for factor in sp.Mul.make_args(total.args[0]):
        x, power = factor.as_base_exp()
        is_share = isinstance(x, Weight) or (isinstance(x, Coordinate) and isinstance(x.args[0], Point))
        if not (is_share and power.is_Integer and power > 0):
            return False
        shares.append(x.args)
    waiting = set(total.args[1:])
    while drawn := {index for source, index in shares if not source.free_symbols & waiting} & waiting:
        waiting -= drawn
    return not waiting


def _assumed(symbol: Expr) -> Iterator[Fact]:
    if symbol.is_nonpositive:
        yield -symbol, ">" if symbol.is_negative else ">="
    if symbol.is_nonzero:
        yield symbol, "!="
    if symbol.is_integer and symbol.is_positive:
        yield symbol - 1, ">="


class _Problem:
    def __init__(self, goal: Fact, facts: Iterable[Fact], classes: int | None) -> None:
        self.goal, self.facts, self.classes = goal, list(facts), classes

    def atoms(self) -> list[Expr]:
        found = frozenset().union(*(atoms_of(term, True) for term, _ in [self.goal, *self.facts]))
        return sorted(found, key=sp.default_sort_key)

    def solved(self, splits: int) -> bool:
        if self._adds_up():
            return True
        self._name_roots()
        self._settle_signs()
        reduced = _Problem(self.goal, self.facts, self.classes)
        reduced._eliminate()
        if _evident(reduced.goal) or reduced._adds_up() or Cleared(reduced.goal, reduced.facts).decide():
            return True
        if reduced._name_reciprocals() and Cleared(reduced.goal, reduced.facts).decide():
            return True
        if not splits or not (unsettled := self._signed()):
            return False
        x = unsettled[0].args[0]
        branches = (_Problem(self.goal, [*self.facts, case], self.classes) for case in ((x, ">"), (-x, ">=")))
        return all(branch.solved(splits - 1) for branch in branches)

    def _adds_up(self) -> bool:
        """Whether the goal is a sum of the facts as they stand, with nothing multiplied or cleared."""
        known = [(_coefficients(x), sign == ">") for x, sign in self.facts if sign != "!="]
        known += [(_coefficients(-x), False) for x, sign in self.facts if sign == "=="]
        x, sign = self.goal
        denials = {"==": [(x, True), (-x, True)], ">=": [(-x, True)], ">": [(-x, False)]}.get(sign)
        return bool(denials) and all(
            contradictory([(_coefficients(y), s), *known], 1) for y, s in denials or ()
        )

    def _rewrite(self, values: dict[Expr, Expr]) -> bool:
        try:
            goal, *facts = (
                (normal(x.xreplace(values), self.classes), s) for x, s in [self.goal, *self.facts]
            )
        except Undecided:  # a term beside a weight of 0 has lost its value, so do without this equation
            return False
        self.goal, self.facts = goal, list(dict.fromkeys(facts))
        return True

    def _name_roots(self) -> None:
        """Call the d-th root of x by a new variable r ≥ 0, with rᵈ = |x|."""
        roots = [atom for atom in self.atoms() if atom.is_Pow and atom.exp.is_Rational]
        for base in dict.fromkeys(root.base for root in roots):
            powers = [root for root in roots if root.base == base]
            degree = lcm(*(root.exp.q for root in powers))
            name = _name(base, sp.Rational(1, degree))
            if self._rewrite({root: name ** (root.exp * degree) for root in powers}):
                self.facts.append((name**degree - normal(Magnitude(base), self.classes), "=="))

    def _name_reciprocals(self) -> bool:
        """Keep 1/x as a positive variable of its own. Clearing it can hide that facts simply add up."""
        terms = sp.Tuple(*(term for term, _ in self.facts))
        powers = {
            power: power.base
            for power in sp.ordered(terms.atoms(sp.Pow))
            if power.exp.is_Integer and power.exp < 0
        }
        names = {}
        for old, x in (
            powers | {inverse: inverse.args[0] for inverse in sp.ordered(terms.atoms(Inverse))}
        ).items():
            if plain_sign(x) == POSITIVE and not any(v.name.startswith(BOUND) for v in x.free_symbols):
                names[old] = _name(x, -1) ** (-old.exp if old.is_Pow else 1)
        self.facts += [(name.as_base_exp()[0], ">") for name in names.values()]
        return bool(names) and self._rewrite(names)

    def _settle_signs(self) -> None:
        """Replace each |x| and [x > 0] of the goal, where the sign of x follows."""
        for atom in self._signed():
            x = atom.args[0]
            simpler = frozenset(fact for fact in self.facts if not fact[0].has(atom))
            cases = (
                {(x, ">"): 1, (-x, ">="): 0} if isinstance(atom, Positive) else {(x, ">="): x, (-x, ">="): -x}
            )
            for case, result in cases.items():
                if follows(case, simpler, self.classes):
                    self._rewrite({atom: sp.sympify(result)})
                    break

    def _signed(self) -> list[Expr]:
        return [
            atom for atom in self.atoms() if isinstance(atom, Magnitude | Positive) and self.goal[0].has(atom)
        ]

    def _eliminate(self) -> None:
        self.facts += _about(self.atoms())
        self._rewrite({})
        self.facts += [(x, "==") for x, sign in self.facts if sign == ">=" and (-x, ">=") in self.facts]
        tried = set()
        while equation := next((x for x, sign in self.facts if sign == "==" and x not in tried), None):
            tried.add(equation)
            if solution := _solved_for_an_atom(equation):
                self._rewrite(solution)
                self.facts = [fact for fact in self.facts if fact != (0, "==")]
        self.facts += _about(self.atoms())
        self._rewrite({})


@cache
def _coefficients(term: Expr) -> dict[Expr, Expr]:
    totals: dict[Expr, Expr] = {}
    for number, product in (part.as_coeff_Mul() for part in sp.Add.make_args(term)):
        totals[product] = totals.get(product, 0) + sp.QQ.from_sympy(number)
    return {product: number for product, number in totals.items() if number}


@cache
def _name(base: Expr, power: Expr) -> Expr:
    """A variable that stands for this power of |base|."""
    return sp.Dummy(positive=True) if plain_sign(base) == POSITIVE else sp.Dummy(nonnegative=True)


def _solved_for_an_atom(equation: Expr) -> dict[Expr, Expr] | None:
    """The most complex atom that stands in one term alone, times something that is plainly not 0."""
    options = []
    for term in sp.Add.make_args(equation):
        for atom in sp.Mul.make_args(term):
            if atom in atoms_of(atom) and atom.free_symbols and not isinstance(atom, Label | Inverse):
                rest, coefficient = equation - term, term / atom
                if not rest.has(atom) and not coefficient.has(atom) and _evident((coefficient, "!=")):
                    size = sum(1 for _ in sp.preorder_traversal(atom))
                    options.append(
                        (
                            (not isinstance(atom, sp.exp), size, coefficient.is_Rational),
                            atom,
                            -rest / coefficient,
                        )
                    )
    if not options:
        return None
    _, atom, solution = max(options, key=lambda option: option[0])
    return {atom: solution}
