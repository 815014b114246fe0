"""Real numbers that carry a bound on their error, so that rounding is never taken for a counterexample.

A number is an exact fraction for as long as it can be, and then has `DIGITS` digits. Under an integral it is
an array of floats, one for each node. A node that overflows is dealt with here, so the caller silences NumPy.
"""

import math
from collections.abc import Callable, Iterable
from fractions import Fraction
from functools import partial, reduce
from operator import mul
from typing import Any

import mpmath
import numpy as np
import sympy as sp
from scipy import special

DIGITS = 100
FINE_ROUNDING, FLOAT_ROUNDING, UNDERFLOW = 1e-98, 2e-15, 1e-300
SAFETY = 4  # error bounds are themselves rounded, and some are only estimates
MAX_BITS = 1000  # a longer fraction is rounded
MAX_FACTORS = 100  # a power or factorial with more is not multiplied out
MP = mpmath.MPContext()
MP.dps = DIGITS


class Unknown(Exception):
    """The numbers cannot tell."""


class Undefined(Exception):
    """The term certainly has no value."""


class Number:
    """The true value is within ``error`` of ``value``, and ``rough`` is the value in floats."""

    __slots__ = ("complement", "error", "infinite", "is_array", "is_exact", "rough", "value")

    def __init__(self, value: Any, error: Any = 0.0) -> None:
        self.value, self.error, kind = value, error, type(value)
        self.is_exact, self.is_array = kind is Fraction, kind is np.ndarray
        self.infinite = isinstance(value, float)  # only ±∞ is kept as a float
        self.rough: Any = value if self.is_array else float(value)
        self.complement: Number | None = None  # 1 − value, where that is known without cancellation

    @property
    def is_whole(self) -> bool:
        return self.is_exact and self.value.denominator == 1

    @property
    def sign(self) -> int | None:
        """None if rounding hides it, or if it differs between nodes."""
        margin = SAFETY * self.error
        if self.is_array:
            return 1 if np.all(self.rough > margin) else -1 if np.all(self.rough < -margin) else None
        if abs(self.rough) > margin:
            return 1 if self.rough > 0 else -1
        return 0 if self.is_exact else None

    @property
    def ever_negative(self) -> bool:
        below = self.rough < -SAFETY * self.error
        return bool(below.any() if self.is_array else below)

    def __neg__(self) -> "Number":
        return exact(-self.value) if self.is_exact else Number(-self.value, self.error)

    def __abs__(self) -> "Number":
        return exact(abs(self.value)) if self.is_exact else Number(abs(self.value), self.error)

    def __add__(self, other: "Number") -> "Number":
        if self is ZERO or other is ZERO:
            return other if self is ZERO else self
        if self.is_exact and other.is_exact:
            return exact(self.value + other.value)
        if self.infinite or other.infinite:
            if self.infinite and other.infinite and self.value != other.value:
                raise Undefined
            return self if self.infinite else other
        first, second = _alike(self, other)
        return _rounded(first + second, self.error + other.error, abs(self.rough) + abs(other.rough))

    def __sub__(self, other: "Number") -> "Number":
        return ZERO if self is other and not self.infinite else self + -other

    def __mul__(self, other: "Number") -> "Number":
        if self is ONE or other is ONE:
            return other if self is ONE else self
        if self.is_exact and other.is_exact:
            return exact(self.value * other.value)
        if self.infinite or other.infinite:
            if (sign := known_sign(self) * known_sign(other)) == 0:
                raise Undefined
            return Number(sign * math.inf)
        if self is ZERO or other is ZERO:
            return ZERO
        first, second = _alike(self, other)
        error = abs(self.rough) * other.error + (abs(other.rough) + other.error) * self.error
        return _rounded(first * second, error, abs(self.rough * other.rough))

    def __truediv__(self, other: "Number") -> "Number":
        return self * reciprocal(other)


ZERO, ONE, INFINITY = Number(Fraction(0)), Number(Fraction(1)), Number(math.inf)
TWO = Number(Fraction(2))


def exact(value: Fraction | int) -> Number:
    top, bottom = value.numerator, value.denominator
    if bottom == 1 and 0 <= top <= 2:
        return (ZERO, ONE, TWO)[top]
    if max(top.bit_length(), bottom.bit_length()) > MAX_BITS:
        return approximate(MP.mpf(top) / bottom)
    return Number(Fraction(value) if isinstance(value, int) else value)


def approximate(value: Any, error: Any = 0.0) -> Number:
    if not isinstance(value, np.ndarray):
        value, error = MP.mpf(value), float(error)
        return _rounded(value, error, abs(float(value)))
    return _rounded(value, error, abs(value))


def _rounded(value: Any, error: Any, size: Any) -> Number:
    """Adds the rounding of one operation on numbers of this size."""
    if isinstance(value, np.ndarray):
        return Number(value, error + FLOAT_ROUNDING * size + UNDERFLOW)
    if not math.isfinite(error + size):
        raise Unknown
    return Number(value, error + FINE_ROUNDING * size + UNDERFLOW)


def fine(x: Number) -> Any:
    return MP.mpf(x.value.numerator) / x.value.denominator if x.is_exact else x.value


def _alike(x: Number, y: Number) -> tuple[Any, Any]:
    return (x.rough, y.rough) if x.is_array or y.is_array else (fine(x), fine(y))


def known_sign(x: Number) -> int:
    if (sign := x.sign) is None:
        raise Unknown
    return sign


def whole(x: Number) -> int:
    if x.is_whole:
        return int(x.value)
    raise Undefined if x.is_exact else Unknown


def total(terms: Iterable[Number]) -> Number:
    return sum(terms, ZERO)


def product(factors: Iterable[Number]) -> Number:
    return reduce(mul, factors, ONE)


def _away_from_zero(x: Number) -> Number:
    """Gives up on the number, or on those of its nodes, that may be 0."""
    if x.is_array:
        return Number(x.value, np.where(abs(x.rough) > SAFETY * x.error, x.error, np.inf))
    if known_sign(x) == 0:
        raise Undefined
    return x


def reciprocal(x: Number) -> Number:
    if x.infinite:
        return ZERO
    x = _away_from_zero(x)
    if x.is_exact:
        return exact(1 / x.value)
    size = 1 / abs(x.rough)
    return _rounded(1 / x.value, 2 * x.error * size * size, size)


def _smooth(
    x: Number, precise: Callable[..., Any], fast: Callable[..., Any], slope: Callable[..., Any]
) -> Number:
    """A function, given for mpmath and for arrays. ``slope`` bounds its derivative, for the error."""
    if x.infinite:
        raise Undefined
    error = x.error + (FLOAT_ROUNDING if x.is_array else FINE_ROUNDING) * abs(x.rough)
    error = error * np.maximum(abs(slope(x.rough - error)), abs(slope(x.rough + error)))
    if x.is_array:
        return approximate(fast(x.rough), error)
    if not math.isfinite(error):
        raise Unknown
    return approximate(precise(fine(x)), error)


def exp(x: Number) -> Number:
    if x.infinite:
        return x if x.value > 0 else ZERO
    return ONE if x is ZERO else _smooth(x, MP.exp, np.exp, np.exp)


def log(x: Number) -> Number:
    if x.ever_negative:
        raise Undefined
    if x.infinite or x is ONE:
        return x if x.infinite else ZERO
    return _smooth(_away_from_zero(x), MP.log, np.log, np.reciprocal)


def power(base: Number, exponent: Number) -> Number:
    if exponent.is_whole:
        return _whole_power(base, int(exponent.value))
    if base.sign == 0:
        return ZERO if known_sign(exponent) > 0 else reciprocal(base)
    if base.ever_negative and not exponent.is_exact:
        raise Unknown  # the exponent may be whole
    if base.is_exact and base.sign == 1 and exponent.is_exact and exponent.value.denominator == 2:
        root = Fraction(math.isqrt(base.value.numerator), math.isqrt(base.value.denominator))
        if root**2 == base.value:
            return _whole_power(exact(root), exponent.value.numerator)
    return exp(exponent * log(base))


def _whole_power(base: Number, n: int) -> Number:
    if n < 0:
        return _whole_power(reciprocal(base), -n)
    if n <= 1:
        return base if n else ONE
    if n > MAX_FACTORS and base.sign != 0:
        size = exp(exact(n) * log(abs(_away_from_zero(base))))
        return size * exact(known_sign(base)) if n % 2 else size
    half = _whole_power(base, min(n, MAX_FACTORS) // 2)
    return half * half * base if n % 2 else half * half


def _positive(x: Number) -> Number:
    """The gamma function and its relatives are taken only to the right of their poles."""
    if x.ever_negative:
        raise Unknown
    return _away_from_zero(x)


def gamma(x: Number) -> Number:
    if x.is_whole and 0 < x.value <= MAX_FACTORS:
        return exact(math.factorial(int(x.value) - 1))
    return _smooth(_positive(x), MP.gamma, special.gamma, lambda t: special.gamma(t) * special.psi(t))


def loggamma(x: Number) -> Number:
    return _smooth(_positive(x), MP.loggamma, special.gammaln, lambda t: 1 + abs(special.psi(t)))


def polygamma(order: Number, x: Number) -> Number:
    if not 0 <= (n := whole(order)) <= MAX_FACTORS:
        raise Unknown
    return _smooth(
        _positive(x), partial(MP.psi, n), partial(special.polygamma, n), partial(special.polygamma, n + 1)
    )


def floor(x: Number) -> Number:
    if x.is_array or x.infinite:
        raise Unknown
    below = exact(math.floor(x.value) if x.is_exact else int(MP.floor(x.value)))
    if (x - below).sign is None or (below + ONE - x).sign is None:
        raise Unknown
    return below


def larger(x: Number, *others: Number) -> Number:
    for y in others:
        sign = 0 if x.infinite and y.infinite and x.value == y.value else (x - y).sign
        x = (x + y + abs(x - y)) / TWO if sign is None else x if sign >= 0 else y
    return x


def indicator(x: Number) -> Number:
    """1 where x is positive, and otherwise 0."""
    if x.is_array:
        return approximate(1.0 * (x.rough > 0), np.where(abs(x.rough) > SAFETY * x.error, 0.0, 1.0))
    return ONE if known_sign(x) > 0 else ZERO


FUNCTIONS: dict[type, Callable[..., Number]] = {
    sp.exp: exp,
    sp.log: log,
    sp.Pow: power,
    sp.Abs: abs,
    sp.sin: lambda x: _smooth(x, MP.sin, np.sin, np.ones_like),
    sp.cos: lambda x: _smooth(x, MP.cos, np.cos, np.ones_like),
    sp.tan: lambda x: FUNCTIONS[sp.sin](x) / FUNCTIONS[sp.cos](x),
    sp.sinh: lambda x: _smooth(x, MP.sinh, np.sinh, np.cosh),
    sp.cosh: lambda x: _smooth(x, MP.cosh, np.cosh, np.cosh),
    sp.tanh: lambda x: _smooth(x, MP.tanh, np.tanh, np.ones_like),
    sp.atan: lambda x: _smooth(x, MP.atan, np.arctan, np.ones_like),
    sp.erf: lambda x: _smooth(x, MP.erf, special.erf, lambda t: 2),
    sp.factorial: lambda x: gamma(x + ONE),
    sp.gamma: gamma,
    sp.loggamma: loggamma,
    sp.polygamma: polygamma,
    sp.floor: floor,
    sp.ceiling: lambda x: -floor(-x),
    sp.Max: larger,
    sp.Min: lambda *xs: -larger(*(-x for x in xs)),
    type(sp.pi): lambda: approximate(+MP.pi),
    type(sp.E): lambda: approximate(+MP.e),
    type(sp.EulerGamma): lambda: approximate(+MP.euler),
    type(sp.oo): lambda: INFINITY,
    type(-sp.oo): lambda: -INFINITY,
}
