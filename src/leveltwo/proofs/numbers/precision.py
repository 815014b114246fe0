"""Real numbers that carry a bound on their error, so that rounding is never taken for a counterexample.

A number is an exact fraction for as long as it can be, and then has `DIGITS` digits. Under an integral it is
an array of floats, one for each node. A node that overflows is dealt with here, so the caller silences NumPy.
"""

import math
from collections.abc import Callable, Iterable
from fractions import Fraction
from functools import partial
from typing import Any

import mpmath
import numpy as np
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

    __slots__ = ("complement", "error", "infinite", "rough", "value")

    def __init__(self, value: Any, error: Any = 0.0) -> None:
        self.value, self.error = value, error
        self.rough: Any = value if isinstance(value, np.ndarray) else float(value)
        self.infinite = isinstance(value, float)  # only ±∞ is kept as a float
        self.complement: Number | None = None  # 1 − value, where that is known without cancellation

    @property
    def is_exact(self) -> bool:
        return type(self.value) is Fraction

    @property
    def is_array(self) -> bool:
        return isinstance(self.value, np.ndarray)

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
    result = ONE
    for factor in factors:
        result *= factor
    return result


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


def _elementary(name: str, at_zero: Number, slope: Callable[..., Any], x: Number) -> Number:
    fast = {"atan": np.arctan, "erf": special.erf}.get(name) or getattr(np, name)
    return at_zero if x is ZERO else _smooth(x, getattr(MP, name), fast, slope)


def exp(x: Number) -> Number:
    if x.infinite:
        return x if x.value > 0 else ZERO
    return _elementary("exp", ONE, np.exp, x)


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


def _off_the_poles(x: Number) -> Number:
    """The gamma function and its relatives have poles at 0, −1, −2, …"""
    if x.is_whole and x.value <= 0:
        raise Undefined
    if not x.is_exact and x.ever_negative:
        raise Unknown
    return _away_from_zero(x)


def gamma(x: Number) -> Number:
    if x.is_whole and 0 < x.value <= MAX_FACTORS:
        return exact(math.factorial(int(x.value) - 1))
    return _smooth(_off_the_poles(x), MP.gamma, special.gamma, lambda t: special.gamma(t) * special.psi(t))


def loggamma(x: Number) -> Number:
    if x.ever_negative:
        raise Undefined
    return _smooth(_off_the_poles(x), MP.loggamma, special.gammaln, lambda t: 1 + abs(special.psi(t)))


def polygamma(order: Number, x: Number) -> Number:
    if not (order.is_whole and 0 <= order.value <= MAX_FACTORS):
        raise Unknown
    n, x = int(order.value), _off_the_poles(x)
    if not x.is_array and x.rough < -MAX_FACTORS:
        raise Unknown  # mpmath would climb to the positive axis in steps of 1
    slope = partial(special.polygamma, n + 1)
    if n == 0 or x.is_array:
        return _smooth(x, MP.digamma, partial(special.polygamma, n), slope)
    return _smooth(x, partial(MP.polygamma, n), slope, slope)


def binomial(n: Number, k: Number) -> Number:
    if k.is_whole and 0 <= k.value <= MAX_FACTORS:
        return product((n - exact(i)) / exact(i + 1) for i in range(int(k.value)))
    try:
        return gamma(n + ONE) / gamma(k + ONE) / gamma(n - k + ONE)
    except Undefined:
        raise Unknown from None  # conventions differ at the poles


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


sin = partial(_elementary, "sin", ZERO, lambda t: 1)
cos = partial(_elementary, "cos", ONE, lambda t: 1)
FUNCTIONS: dict[str, Callable[..., Number]] = {
    "exp": exp,
    "log": lambda x, base=None: log(x) if base is None else log(x) / log(base),
    "Pow": power,
    "Abs": abs,
    "sin": sin,
    "cos": cos,
    "tan": lambda x: sin(x) / cos(x),
    "sinh": partial(_elementary, "sinh", ZERO, np.cosh),
    "cosh": partial(_elementary, "cosh", ONE, np.cosh),
    "tanh": partial(_elementary, "tanh", ZERO, lambda t: 1),
    "atan": partial(_elementary, "atan", ZERO, lambda t: 1),
    "erf": partial(_elementary, "erf", ZERO, lambda t: 2),
    "gamma": gamma,
    "loggamma": loggamma,
    "polygamma": polygamma,
    "factorial": lambda x: gamma(x + ONE),
    "binomial": binomial,
    "floor": floor,
    "ceiling": lambda x: -floor(-x),
    "Max": larger,
    "Min": lambda *xs: -larger(*(-x for x in xs)),
    "Pi": lambda: approximate(+MP.pi),
    "Exp1": lambda: approximate(+MP.e),
    "EulerGamma": lambda: approximate(+MP.euler),
    "Infinity": lambda: INFINITY,
    "NegativeInfinity": lambda: -INFINITY,
}
