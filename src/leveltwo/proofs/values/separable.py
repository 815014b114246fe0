"""Integrands that come apart into the coordinates. For those, one-dimensional rules serve for any K."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
import sympy as sp
from scipy import special

from leveltwo.proofs.language.terms import (
    L1,
    Binder,
    Call,
    Coordinate,
    OverClasses,
    OverLabels,
    ProductOverClasses,
    Weighted,
    bare,
)
from leveltwo.proofs.language.variables import Expr, free
from leveltwo.proofs.numbers import calculus
from leveltwo.proofs.numbers.evaluator import CLASS, FLOAT_ALLOWANCE, Coordinates
from leveltwo.proofs.numbers.precision import (
    ONE,
    TWO,
    Number,
    Undefined,
    Unknown,
    approximate,
    exact,
    log,
    power,
    product,
    total,
)

_ADDITIVE, _JOINT = "additive", "joint"  # how a term depends on a point, if on more than one coordinate
_NEARLY_NORMAL = 1e6  # a beta distribution whose parameters are both this large
_EXACT = 1e-50  # a product of powers is told from other functions to this accuracy, or not at all


def is_additive(term: Expr, point: Expr) -> bool:
    """Whether it is a linear combination of losses, and of functions of one coordinate each."""
    return bool(_dependence(term, point) != _JOINT)


def split(term: Expr, point: Expr) -> tuple[Expr, Expr]:
    """The logarithm of its factors that are not additive, and the product of the others."""
    joint = [factor for factor in _factors(term) if not is_additive(factor, point)]
    return sp.Add(*map(_log, joint)), sp.Mul(*(factor for factor in _factors(term) if factor not in joint))


def _log(factor: Expr) -> Expr:
    """Taken apart, since the factor itself may underflow."""
    if isinstance(factor, ProductOverClasses):
        return OverClasses(_log(factor.body), factor.variable)
    base, exponent = factor.as_base_exp()
    return exponent * sp.log(base)


def _factors(term: Expr) -> list[Expr]:
    if isinstance(term := bare(term), sp.Mul | Weighted):
        return [factor for arg in term.args for factor in _factors(arg)]
    return [term]


@cache
def _dependence(term: Expr, point: Expr) -> Any:
    """None, or the label of the one coordinate that the term depends on, or `_ADDITIVE`, or `_JOINT`."""
    if point not in free(term := bare(term)):
        return None
    if term == point:
        return CLASS
    if isinstance(term, sp.log):
        varying = [factor for factor in _factors(term.args[0]) if point in free(factor)]
        if all(
            isinstance(x, ProductOverClasses) and _dependence(x.body, point) == x.variable for x in varying
        ):
            return _ADDITIVE
    if isinstance(term, L1):
        return _ADDITIVE if bare(term.args[0]) == point else _JOINT
    found = [kind for arg in term.args if (kind := _dependence(arg, point)) is not None]
    if _JOINT in found or isinstance(term, Call):
        return _JOINT
    if isinstance(term, Coordinate):
        return term.args[1] if found == [CLASS] else found[0]
    if isinstance(term, OverClasses | OverLabels) and point not in free(sp.Tuple(*term.args[1:])):
        return _ADDITIVE
    if isinstance(term, Binder):
        return _JOINT
    if len(set(found)) == 1 and _ADDITIVE not in found:
        return found[0]
    is_linear = term.is_Add or (isinstance(term, sp.Mul | Weighted) and len(found) == 1)
    return _ADDITIVE if is_linear else _JOINT


@cache
def _probes(classes: int) -> list[Coordinates]:
    """The centre, a point with no symmetry, and for each class the centre with that class doubled."""
    doubled = [[1 + (i == k) for i in range(classes)] for k in range(classes)]
    rows = [[1] * classes, [3 + i * i for i in range(classes)], *doubled]
    return [tuple(exact(x) / exact(sum(row)) for x in row) for row in rows]


def powers_in(log_height: Callable[[Coordinates], Number], classes: int) -> tuple[Number, Coordinates] | None:
    """log C and α, if the height is C·Π θ_k^(α_k − 1) with every α_k positive."""
    centre, other, *doubled = _probes(classes)
    try:
        base = log_height(centre)
        rises = [log_height(point) - base for point in doubled]
        shrinkage = log(exact(classes + 1) / exact(classes))  # of every coordinate, when one is doubled
        degree = total(rises) / (log(TWO) - exact(classes) * shrinkage)
        powers = [(rise + degree * shrinkage) / log(TWO) for rise in rises]
        constant = base + degree * log(exact(classes))
        miss = log_height(other) - constant - total(p * log(x) for p, x in zip(powers, other, strict=True))
    except (Undefined, Unknown):
        return None
    alpha = tuple(p + ONE for p in powers)
    is_a_product = not miss.sign and miss.error < _EXACT
    return (constant, alpha) if is_a_product and all(a.sign == 1 for a in alpha) else None


def volume(alpha: Coordinates) -> Number:
    """∫ Π θ_k^(α_k − 1) dθ by quadrature, since its closed form is among the things to be shown."""
    rule = calculus.rule(2, 0)
    share, rest = rule.point  # each coordinate takes a share of what the earlier ones left
    return product(
        rule.integral(power(share, alpha[k] - ONE) * power(rest, total(alpha[k + 1 :]) - ONE))
        for k in range(len(alpha) - 1)
    )


def beta_quantiles(first: float, second: float) -> Number:
    """At the nodes of the one-dimensional rule."""
    below, above = (share.rough for share in calculus.rule(2, 0).point)
    is_lower = below < above
    if min(first, second) < _NEARLY_NORMAL:
        x = np.empty(below.shape)
        x[is_lower] = special.betaincinv(first, second, below[is_lower])
        x[~is_lower] = 1 - special.betaincinv(second, first, above[~is_lower])
        return approximate(x, FLOAT_ALLOWANCE * x)
    # SciPy's inverse is slow and inexact here. The logit is normal but for a little skew (Cornish–Fisher).
    z = np.where(is_lower, special.ndtri(below), -special.ndtri(above))
    mean, variance, third = (
        special.polygamma(n, first) - (-1) ** n * special.polygamma(n, second) for n in range(3)
    )
    x = special.expit(mean + np.sqrt(variance) * z + third / variance * (z * z - 1) / 6)
    return approximate(x, x * (FLOAT_ALLOWANCE + variance**1.5 * (1 + abs(z) ** 3)))
