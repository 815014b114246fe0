"""What a variable ranges over, in LaTeX."""

import sympy as sp

from leveltwo.proofs.language.terms import Function, Point, Vector
from leveltwo.proofs.language.variables import Expr, FiniteMeasure, Label, Measure, is_a_set

_RANGES = {
    "zero": "= 0",
    "positive": "> 0",
    "negative": "< 0",
    "nonnegative": r"\geq 0",
    "nonpositive": r"\leq 0",
    "nonzero": r"\neq 0",
}
_KINDS = ("prime", "composite", "even", "odd", "integer", "rational", "irrational")


def declared(variable: Expr) -> str:
    """The variable in LaTeX, with what it ranges over."""
    name, is_finite = sp.latex(variable), isinstance(variable, FiniteMeasure)
    match variable:
        case Function():
            return rf"\text{{function }} {name}"
        case Measure() if is_a_set(variable):
            return rf"\text{{{'finite set' if is_finite else 'region'} }} {name}"
        case Measure():
            return rf"\text{{{'discrete' if is_finite else 'distribution'} }} {name}"
        case Point():
            return rf"{name} \in \Delta_K"
        case Label():
            return rf"\text{{class }} {name}"
    sign = next((sign for word, sign in _RANGES.items() if getattr(variable, f"is_{word}")), "")
    kinds = [word for word in _KINDS if getattr(variable, f"is_{word}")]
    if isinstance(variable, Vector) or kinds:
        return rf"\text{{{kinds[0].replace('integer', 'whole') if kinds else 'vector'} }} {name} {sign}"
    return f"{name} {sign}" if sign else name + (r" \in \mathbb{R}" if variable.is_real else "")
