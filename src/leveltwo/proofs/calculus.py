"""Values of limits, integrals and sums, within a small fragment. Outside it the answer is "undecided".

An antiderivative or a partial sum from SymPy is only a guess, which is confirmed by differentiating or by
induction. A limit comes from L'Hôpital's rule, with each coefficient's sign shown. A limit from SymPy counts
only if it has no parameters, is in powers, exp, log, Γ, ψ, erf and arctan away from poles, and our own
numbers confirm it.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import sympy as sp
from sympy.integrals.manualintegrate import manualintegrate

from leveltwo.proofs.conditions import conditions, smoothness
from leveltwo.proofs.logic import And, Compare, for_all
from leveltwo.proofs.meaning import derivative, spelled
from leveltwo.proofs.normal_form import POSITIVE, plain_sign
from leveltwo.proofs.notation import Held, Integrated, Limit, Summed, Term, Weighted, WholePower
from leveltwo.proofs.numbers import trial
from leveltwo.proofs.settings import Setting
from leveltwo.proofs.substitution import opened, parts, put
from leveltwo.proofs.variables import Expr, Undecided, Variable, unused

INFINITE = (sp.oo, -sp.oo)
_WITH_POLES = (sp.gamma, sp.loggamma, sp.polygamma)
_BELIEVED = (sp.Add, sp.Mul, sp.Pow, sp.exp, sp.log, sp.erf, sp.atan, sp.Atom, *_WITH_POLES)
_NEAR = sp.Rational(1, 100)  # a side condition of a limit is first tried within this distance
_HIGHEST_ORDER = 6
_LONGEST_GUESSED = 60  # operations in a term that is handed to SymPy
_MOST_SUMMANDS, _MOST_NESTED = 1000, 20


@dataclass(frozen=True)
class Calculus:
    shows: Callable[[Expr], bool]  # whether a formula follows from what is known here
    setting: Setting

    def value(self, term: Expr) -> Expr:
        ends = [end for end in term.args[1:-1] if end not in INFINITE]
        self._need(And(*(c for end in ends for c in conditions(end, self.setting))), "its ends have values")
        if isinstance(term, Limit):
            return self._limit(term)
        return self._integral(term) if isinstance(term, Integrated) else self._sum(term)

    def _need(self, formula: Expr, what: str) -> None:
        if not self.shows(formula):
            raise Undecided(f"for a limit, integral or sum, it could not be shown that {what}")

    def _smooth(self, term: Expr, x: Expr) -> Expr:
        return And(*smoothness(term, x, self.setting))

    def _limit(self, term: Expr) -> Expr:
        _, point, side, _ = term.args
        t = unused(Variable("t", positive=True), term.free_symbols)
        paths = (
            [sp.sign(point) / t]
            if point in INFINITE
            else [point + s * t for s in ([side] if side else [1, -1])]
        )
        values = []
        for path in paths:
            body = opened(term, path)
            for condition in conditions(term.body, self.setting):
                if not self._eventually(put(condition, {term.variable: path}), t):
                    raise Undecided("a limit's terms could not be shown to be defined near its point")
            values.append(self._at_zero(spelled(body, self.setting), t))
        if values[0] != values[-1]:
            self._need(Compare(values[0], "==", values[-1]), "it is the same from both sides")
        return values[0]

    def _eventually(self, condition: Expr, t: Expr) -> bool:
        if self.shows(for_all(t, Compare(t, "<", _NEAR), condition)):
            return True
        if not isinstance(condition, Compare) or condition.sign == "==":
            return False
        top, bottom = (
            self._leading(part, t)[1] for part in spelled(condition.gap, self.setting).as_numer_denom()
        )
        return self.shows(Compare(top * bottom, "!=" if condition.sign == "!=" else ">", 0))

    def _leading(self, term: Expr, t: Expr, last: int = _HIGHEST_ORDER) -> tuple[int, Expr]:
        """The order and the value of the first derivative at 0 that may not vanish, or else of the last."""
        for order in range(last + 1):
            self._need(put(self._smooth(term, t), {t: 0}), "it is smooth at the point")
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
            limit = self._of_one_function(varying, t)
            total += self._infinity(parameter * sp.sign(limit)) if limit in INFINITE else parameter * limit
        if total.has(sp.nan):
            raise Undecided("a limit is of the form ∞ − ∞, with parameters; give them values")
        return next((end for end in INFINITE if end in sp.Add.make_args(total)), total)

    def _of_one_function(self, term: Expr, t: Expr) -> Expr:
        if not term.free_symbols - {t}:
            return _believed_limit(term, t)
        number, power = sp.powsimp(term).as_coeff_Mul()
        base, exponent = power.as_base_exp()
        if not exponent.is_Rational and plain_sign(base) == POSITIVE:  # exp is continuous, at ±∞ too
            inner = self._at_zero(sp.expand_log(exponent * sp.log(base)), t)
            return number * sp.exp(inner)
        raise Undecided(
            "a limit depends on its parameters in a way that is not shown; give them values or signs"
        )

    def _integral(self, term: Expr) -> Expr:
        body, start, end, _ = term.args
        x = unused(Variable("x"), term.free_symbols)
        body = opened(term, x)
        integrand = spelled(body, self.setting)
        guess = _antiderivative(integrand, x)
        smooth = And(*conditions(body, self.setting), self._smooth(integrand, x), self._smooth(guess, x))
        slope = Compare(derivative(guess, x), "==", integrand)
        backwards = self.shows(Compare(start, ">", end))
        # Only an interval that is known not to be empty may leave out its ends.
        sign = "<" if backwards or self.shows(Compare(start, "<", end)) else "<="
        intervals = (
            [(end, start)] if backwards else [(start, end)] if sign == "<" else [(start, end), (end, start)]
        )
        for low, high in intervals:
            between = [Compare(low, sign, x), Compare(x, sign, high)]
            self._need(for_all(x, *between, smooth), "the integrand and its antiderivative are smooth")
            self._need(for_all(x, *between, slope), "the antiderivative is right")
        inward = -1 if backwards else 1
        upper, lower = self._limit(Limit(guess, end, -inward, x)), self._limit(Limit(guess, start, inward, x))
        if upper in INFINITE or lower in INFINITE:
            raise Undecided("an integral diverges")
        return upper - lower

    def _term_by_term(self, term: Expr, length: Expr) -> Expr:
        body, first, _, index = term.args
        exponents = [part.args[1] for part in parts(body) if isinstance(part, sp.Pow | WholePower)]
        towers = any(index in e.free_symbols and not e.is_polynomial(index) for e in exponents)
        if towers or (length > _MOST_NESTED and body.has(Summed)):
            raise Undecided("a sum is too large to write out")
        indices = [first + j for j in range(length)]
        needed = (put(condition, {index: j}) for j in indices for condition in conditions(body, self.setting))
        self._need(And(*needed), "each summand has a value")
        return sp.Add(*(Held(opened(term, j)) for j in indices))

    def _sum(self, term: Expr) -> Expr:
        _, first, last, _ = term.args
        if not first.is_integer or not (last.is_integer or last == sp.oo):
            raise Undecided("the ends of a sum must be whole numbers")
        self._need(Compare(first - 1, "<=", last), "the sum does not run backwards")
        if (length := last - first + 1).is_Integer and length <= _MOST_SUMMANDS:
            return self._term_by_term(term, length)
        n = unused(Variable("n", integer=True), term.free_symbols)
        summand = opened(term, n)
        guess = _partial_sum(spelled(summand, self.setting), n, first)
        before, start = put(guess, {n: n - 1}), put(guess, {n: first - 1})
        defined = [c for part in (summand, guess, before) for c in conditions(part, self.setting)]
        grows = And(*defined, Compare(guess - before, "==", summand))
        self._need(
            And(*conditions(start, self.setting), Compare(start, "==", 0)), "the partial sums start at 0"
        )
        self._need(for_all(n, Compare(n, ">=", first), grows), "the partial sums are right")
        if last != sp.oo:
            return put(guess, {n: last})
        return self._limit(Limit(guess, sp.oo, 1, n))


def _guessable(term: Expr, x: Expr) -> None:
    powers = [power for power in term.atoms(sp.Pow) if power.base.has(x) and power.base != x]
    ours = any(x in part.free_symbols for part in term.atoms(Term))
    if ours or sp.count_ops(term) > _LONGEST_GUESSED or any(not power.exp.is_Rational for power in powers):
        raise Undecided("an integral or sum has no short elementary closed form")


def _generic(guess: Expr) -> Expr:
    """A guess is confirmed afterwards, so of SymPy's cases we may simply take the longest."""
    return guess.replace(sp.Piecewise, lambda *cases: max((case[0] for case in cases), key=sp.count_ops))


@cache
def _antiderivative(term: Expr, x: Expr) -> Expr:
    _guessable(term, x)
    return _generic(manualintegrate(term, x))


@cache
def _partial_sum(term: Expr, n: Expr, first: Expr) -> Expr:
    _guessable(term, n)
    index = sp.Dummy(integer=True)
    return _generic(sp.summation(term.xreplace({n: index}), (index, first, n)))


@cache
def _believed_limit(term: Expr, t: Expr) -> Expr:
    pieces = list(sp.preorder_traversal(term))
    if sp.count_ops(term) > _LONGEST_GUESSED or not all(isinstance(part, _BELIEVED) for part in pieces):
        raise Undecided("it needs a limit of more than powers, exp, log, Γ, ψ, erf and arctan")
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
