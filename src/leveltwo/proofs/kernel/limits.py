"""Values of limits, of short sums, and of integrals and sums of polynomials. Any other is "undecided".

A limit comes from L'Hôpital's rule, with each coefficient's sign shown. A limit from SymPy counts only if it
has no parameters, is in powers, exp, log, Γ and ψ away from poles, and our own numbers confirm it.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import sympy as sp

from leveltwo.proofs.kernel.normal_form import POSITIVE, plain_sign
from leveltwo.proofs.language.definitions import derivative, spelled
from leveltwo.proofs.language.formulas import And, Compare, for_all
from leveltwo.proofs.language.settings import Setting
from leveltwo.proofs.language.side_conditions import conditions, smoothness
from leveltwo.proofs.language.substitution import opened, parts, put
from leveltwo.proofs.language.terms import Held, Limit, Summed, Weighted
from leveltwo.proofs.language.variables import Expr, Undecided, Variable, unused
from leveltwo.proofs.numbers.trials import trial

INFINITE = (sp.oo, -sp.oo)
_WITH_POLES = (sp.gamma, sp.loggamma, sp.polygamma)
_BELIEVED = (sp.Add, sp.Mul, sp.Pow, sp.exp, sp.log, sp.Atom, *_WITH_POLES)
_NEAR = sp.Rational(1, 100)  # a side condition of a limit must hold within this distance
_HIGHEST_ORDER = 6
_LONGEST_GUESSED = 60  # operations in a term that is handed to SymPy
_MOST_SUMMANDS = 100


@dataclass(frozen=True)
class Calculus:
    shows: Callable[[Expr], bool]  # whether a formula follows from what is known here
    setting: Setting

    def value(self, term: Expr) -> Expr:
        ends = [end for end in term.args[1:-1] if end not in INFINITE]
        self._need(And(*(c for end in ends for c in conditions(end, self.setting))), "its ends have values")
        if isinstance(term, Limit):
            return self._limit(term)
        first, last = term.args[1:3]
        if isinstance(term, Summed) and first.is_integer and last - first in range(_MOST_SUMMANDS):
            return self._short_sum(term)
        return self._of_a_polynomial(term)

    def _need(self, formula: Expr, what: str) -> None:
        if not self.shows(formula):
            raise Undecided(f"for a limit, an integral or a sum, it could not be shown that {what}")

    def _limit(self, term: Expr) -> Expr:
        _, point, side, _ = term.args
        t = unused(Variable("t", positive=True), term.free_symbols)
        if not side:
            raise Undecided("a limit must be from one side")
        path = sp.sign(point) / t if point in INFINITE else point + side * t
        defined = put(And(*conditions(term.body, self.setting)), {term.variable: path})
        self._need(for_all(t, Compare(t, "<", _NEAR), defined), "its terms are defined near its point")
        return self._at_zero(spelled(opened(term, path), self.setting), t)

    def _leading(self, term: Expr, t: Expr, last: int = _HIGHEST_ORDER) -> tuple[int, Expr]:
        """The order and the value of the first derivative at 0 that may not vanish, or else of the last."""
        for order in range(last + 1):
            self._need(put(And(*smoothness(term, t, self.setting)), {t: 0}), "it is smooth at the point")
            at_zero = put(term, {t: 0})
            if order == last or not self.shows(Compare(at_zero, "==", 0)):
                break
            term = derivative(term, t)
        return order, at_zero

    def _at_zero(self, term: Expr, t: Expr) -> Expr:
        """The limit as t falls to 0."""
        try:
            top, bottom = term.as_numer_denom()
            order, below = self._leading(bottom, t)
            self._need(Compare(below, "!=", 0), "a leading coefficient is not 0")
            reached, above = self._leading(top, t, order)
        except Undecided:
            return self._termwise(term, t)
        return above / below if reached == order else self._infinity(above * below)

    def _infinity(self, factor: Expr) -> Expr:
        for sign in (1, -1):
            if self.shows(Compare(sign * factor, ">", 0)):
                return sign * sp.oo
        raise Undecided(
            "a limit depends on the sign of a parameter; declare that parameter positive or negative"
        )

    def _termwise(self, term: Expr, t: Expr) -> Expr:
        """Split the term into parameters times functions of t alone."""
        term = term.replace(Weighted, lambda w, x: w * x if plain_sign(w) == POSITIVE else Weighted(w, x))
        groups: dict[Expr, Expr] = {}
        for part in sp.Add.make_args(sp.expand(term, multinomial=False) if term.free_symbols - {t} else term):
            constant, varying = part.as_independent(t, as_Add=False)
            number, parameter = constant.as_coeff_Mul()
            groups[parameter] = groups.get(parameter, 0) + number * varying
        total = sp.S.Zero
        for parameter, varying in groups.items():
            limit = _believed_limit(varying, t)
            total += self._infinity(parameter * sp.sign(limit)) if limit in INFINITE else parameter * limit
        if total.has(sp.nan):
            raise Undecided("a limit is of the form ∞ − ∞, with parameters; give them values")
        return next((end for end in INFINITE if end in sp.Add.make_args(total)), total)

    def _of_a_polynomial(self, term: Expr) -> Expr:
        """xⁿ⁺¹/(n + 1) is to an integral of xⁿ what Bernoulli's Bₙ₊₁(x)/(n + 1) is to a sum."""
        _, start, end, x = term.args
        body = opened(term, x := unused(x, term.free_symbols))
        polynomial = spelled(body, self.setting).as_poly(x)
        if polynomial is None or start in INFINITE or end in INFINITE:
            raise Undecided(
                "an integral or a long sum must be a single one, of a polynomial between finite ends"
            )
        between = [Compare(start, "<=", x), Compare(x, "<=", end)] * self.shows(Compare(start, "<=", end))
        self._need(for_all(x, *between, And(*conditions(body, self.setting))), "each term has a value")
        if isinstance(term, Summed):
            end += 1
            if not (start.is_integer and end.is_integer and self.shows(Compare(start, "<=", end))):
                raise Undecided("the ends of a sum must be whole numbers, and in order")
            primitive = sp.Add(*(c * sp.bernoulli(n + 1, x) / (n + 1) for (n,), c in polynomial.terms()))
        else:
            primitive = polynomial.integrate().as_expr()
        return put(primitive, {x: end}) - put(primitive, {x: start})

    def _short_sum(self, term: Expr) -> Expr:
        body, first, last, index = term.args
        if any(part.is_Pow and not part.exp.is_polynomial(index) for part in parts(body)):
            raise Undecided("a sum is too large to write out")
        indices = [first + j for j in range(last - first + 1)]
        needed = (put(condition, {index: j}) for j in indices for condition in conditions(body, self.setting))
        self._need(And(*needed), "each summand has a value")
        return sp.Add(*(Held(opened(term, j)) for j in indices))


@cache
def _believed_limit(term: Expr, t: Expr) -> Expr:
    if term.free_symbols - {t}:
        raise Undecided("a limit depends on its parameters in a way that is not shown; give them values")
    pieces = list(sp.preorder_traversal(term))
    if sp.count_ops(term) > _LONGEST_GUESSED or not all(isinstance(part, _BELIEVED) for part in pieces):
        raise Undecided("it needs a limit of more than powers, exp, log, Γ and ψ")
    if any(part.is_Pow and part.base.is_negative for part in pieces):
        raise Undecided("a limit has a power of a negative number")
    if any(isinstance(part, _WITH_POLES) and not _believed_limit(part.args[-1], t) > 0 for part in pieces):
        raise Undecided("a limit runs into a pole of Γ or ψ; move off it, as in Γ(x) = Γ(x + 1)/x")
    x = sp.Dummy(positive=True)
    limit = sp.limit(term.xreplace({t: 1 / x}), x, sp.oo)
    is_a_value = limit in INFINITE or (limit.is_real and not limit.has(sp.Limit, sp.AccumBounds))
    sampled = is_a_value and trial([], Compare(Limit(term, 0, 1, t), "==", limit), "any", 2)
    if not sampled or sampled.failure or not sampled.agreed:
        raise Undecided("SymPy found no value for a limit that our own numbers confirm")
    return limit
