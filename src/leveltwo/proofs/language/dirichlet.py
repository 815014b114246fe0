"""The Dirichlet distribution in the checker's notation. What is true of it is among the claims."""

from typing import Any

from sympy import gamma

from leveltwo.proofs.language.from_sympy import adopted, as_term
from leveltwo.proofs.language.terms import (
    Density,
    Named,
    OverClasses,
    ProductOverClasses,
    Vector,
    at_k,
    theta,
)
from leveltwo.proofs.language.variables import Expr, k

alpha = Vector(r"\alpha", positive=True)


class DirichletMeasure(Named):
    """The abbreviation that `Dir` makes."""


def total(vector: Expr) -> Expr:
    return Named("{%s}_0" if isinstance(vector, Vector) else "(%s)_0", OverClasses(at_k(vector)), vector)


def beta(vector: Expr) -> Expr:
    return Named(r"\mathrm{B}(%s)", ProductOverClasses(gamma(at_k(vector))) / gamma(total(vector)), vector)


def powers(vector: Expr) -> Expr:
    return ProductOverClasses(at_k(theta) ** (at_k(vector) - 1))


def density(vector: Expr) -> Expr:
    return Named(r"p(%s \mid %s)", powers(vector) / beta(vector), theta, vector)


def Dir(parameters: Any) -> Expr:
    """The Dirichlet distribution with these positive parameters: a vector, a list, or one number for all."""
    vector = adopted(as_term(parameters, "parameters"))
    if vector.free_symbols & {k, theta}:
        raise ValueError(
            f"parameters is {vector}; give a vector without k or theta. To update one class, list them all, "
            "as in Dir([a + 1, b])."
        )
    return DirichletMeasure(r"\operatorname{Dir}(%s)", Density(density(vector)), vector)
