"""Expectations under a Dirichlet distribution in closed form, for a reader's steps.

Two rules give them, for a positive u and any g:

    E_α[θ_j^u g(θ)] = Γ(α_j + u) Γ(α_0) / (Γ(α_j) Γ(α_0 + u)) · E_{α + u e_j}[g(θ)]
    E_α[log θ_j] = ψ(α_j) − ψ(α_0)

They come from the claims `dirichlet-moments` and `dirichlet-log-mean`, so no step of the book may use them.
"""

from collections.abc import Callable

import sympy as sp

from leveltwo.proofs.language.substitution import opened
from leveltwo.proofs.language.terms import Coordinate, OverClasses, Vertex, summed
from leveltwo.proofs.language.variables import Expr, free, unused


def closed_form(body: Expr, point: Expr, alpha: Expr, unknown: Callable[[Expr, Expr], Expr]) -> Expr:
    """The mean of a spelled body. ``unknown(part, α)`` is that of a part that no rule shortens."""

    def mean(part: Expr, parameters: Expr = alpha) -> Expr:
        return closed_form(part, point, parameters, unknown)

    if point not in free(body := sp.expand(body)):
        return body
    if body.is_Add:
        return sp.Add(*map(mean, body.args))
    alpha_0 = summed(lambda entry: entry, alpha)
    is_a_log = isinstance(body, sp.log)
    for factor in sp.Mul.make_args(body.args[0] if is_a_log else body):
        base, u = factor.as_base_exp()
        is_a_coordinate = isinstance(base, Coordinate) and base.args[0] == point and base.args[1].is_Atom
        if is_a_coordinate and point not in free(u):
            alpha_j = Coordinate(alpha, j := base.args[1])
            if is_a_log:
                return u * (sp.digamma(alpha_j) - sp.digamma(alpha_0)) + mean(sp.log(body.args[0] / factor))
            if u.is_positive:
                return _rising(alpha_j, u) / _rising(alpha_0, u) * mean(body / factor, alpha + u * Vertex(j))
        elif is_a_log:
            continue
        elif point not in free(factor):
            return factor * mean(body / factor)
        elif isinstance(base, OverClasses) and u.is_Integer and u > 0:
            y = unused(base.variable, free(body) | free(alpha))
            return OverClasses(mean(body / base * opened(base, y)), y)
    return unknown(body, alpha)


def _rising(x: Expr, u: Expr) -> Expr:
    """Γ(x + u)/Γ(x), as a product where it is one, so that numbers stay exact."""
    return sp.rf(x, u) if u.is_Integer else sp.gamma(x + u) / sp.gamma(x)
