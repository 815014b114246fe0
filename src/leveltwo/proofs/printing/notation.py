"""How our terms and formulas are written in LaTeX. SymPy's own printers find it here."""

from collections.abc import Callable
from typing import Any

import sympy as sp
from sympy.printing.precedence import PRECEDENCE, precedence

from leveltwo.proofs.language import formulas, terms, variables
from leveltwo.proofs.language.variables import SIMPLEX, Expr, f, label

SIGNS = {"==": "=", "!=": r"\neq", "<=": r"\leq", "<": "<", ">=": r"\geq", ">": ">"}
QUANTIFIERS = {formulas.ForAll: "for every", formulas.Exists: "for some"}
_RANGES = {
    "zero": "= 0",
    "positive": "> 0",
    "negative": "< 0",
    "nonnegative": r"\geq 0",
    "nonpositive": r"\leq 0",
    "nonzero": r"\neq 0",
}
_KINDS = ("prime", "composite", "even", "odd", "integer", "rational", "irrational")
_PRODUCT = PRECEDENCE["Mul"]
_EXPECTATION = r"\mathbb{{E}}_{{{2} \sim {1}}}\, {0}"
_DERIVATIVE = r"\frac{{\mathrm{{d}}}}{{\mathrm{{d}}{2}}} {0}"
_TEMPLATES = {
    terms.Vertex: "e_{{{0}}}",
    terms.Same: "[{0} = {1}]",
    terms.Positive: r"\left[{0} > 0\right]",
    terms.L1: r"L_1\!\left({0}, {1}\right)",
    terms.ENT: r"\operatorname{{ENT}}({0})",
    terms.Size: r"\lvert {0} \rvert",
    terms.Frequencies: r"\operatorname{{Freq}}({0}, {1})",
    terms.Density: r"\left({0}\right) \mathrm{{d}}{2}",
    terms.Expect: _EXPECTATION,
    terms.OverLabels: _EXPECTATION,
    terms.Volume: r"\int_{{{1}}} {0} \,\mathrm{{d}}{2}",
    terms.OverClasses: r"\sum_{{{1}=1}}^{{K}} {0}",
    terms.ProductOverClasses: r"\prod_{{{1}=1}}^{{K}} {0}",
    terms.Summed: r"\sum_{{{3}={1}}}^{{{2}}} {0}",
    terms.Integrated: r"\int_{{{1}}}^{{{2}}} {0} \,\mathrm{{d}}{3}",
    terms.Slope: r"\left. " + _DERIVATIVE + r" \right|_{{{2} = {1}}}",
    terms.Coordinate: r"\left({0}\right)_{{{1}}}",
    formulas.Within: r"{0} \in \operatorname{{supp}} {1}",
    formulas.FiniteLoss: r"L_1\!\left({0}, {1}\right) < \infty",
    formulas.Defined: r"{0} \text{{ exists}}",
    formulas.Unchecked: "{0}",
}


def is_a_set(measure: Expr) -> bool:
    """Some measures serve only to name the set that carries them, and are printed as that set."""
    return isinstance(measure, variables.Region) or (
        isinstance(measure, variables.Measure) and measure.name.startswith(r"\mathcal")
    )


def declared(variable: Expr) -> str:
    """The variable in LaTeX, with what it ranges over."""
    name, is_finite = sp.latex(variable), isinstance(variable, variables.FiniteMeasure)
    match variable:
        case variables.Function():
            return rf"\text{{function }} {name}"
        case variables.Measure() if is_a_set(variable):
            return rf"\text{{{'finite set' if is_finite else 'region'} }} {name}"
        case variables.Measure():
            return rf"\text{{{'discrete' if is_finite else 'distribution'} }} {name}"
        case variables.Point():
            return rf"{name} \in \Delta_K"
        case variables.Label():
            return rf"\text{{class }} {name}"
    sign = next((sign for word, sign in _RANGES.items() if getattr(variable, f"is_{word}")), "")
    kinds = [word for word in _KINDS if getattr(variable, f"is_{word}")]
    if isinstance(variable, variables.Vector) or kinds:
        return rf"\text{{{kinds[0].replace('integer', 'whole') if kinds else 'vector'} }} {name} {sign}"
    return f"{name} {sign}" if sign else name + (r" \in \mathbb{R}" if variable.is_real else "")


def opening(quantifier: Expr, latex: Callable[[Expr], str]) -> tuple[list[str], Expr]:
    """What the variables of a run of like quantifiers range over, and the formula after them."""
    ranges, rest = [], quantifier
    while type(rest) is type(quantifier):
        match rest:
            case formulas.ForAll(body=formulas.Implies(args=(formulas.Within() as within, body))) if (
                within.args[0] == rest.variable
            ):
                ranges.append(latex(within))
            case _:
                ranges.append(declared(rest.variable))
                body = rest.body
        rest = body
    return ranges, rest


def _template(node: Expr) -> str:
    match node:
        case terms.Coordinate(args=(variables.Vector() | terms.Named() | terms.Listed(), _)):
            return "{{{0}}}_{{{1}}}"
        case terms.Volume(args=(_, variables.Grid(), _)):
            return r"\sum_{{{2} \in {1}}} {0}"
        case terms.Volume(args=(_, variables.Simplex(), _)):
            return r"\int {0} \,\mathrm{{d}}{2}"
        case terms.OverLabels() if node.args[1:] == (f, label):  # the mean under the examples' frequencies
            return r"\frac{{1}}{{N}}\sum_{{n=1}}^{{N}} {0}"
        case terms.Limit(args=(_, point, side, _)):
            return (
                r"\lim_{{{3} \to {1}"
                + {1: "^+", -1: "^-", 0: ""}[0 if point.is_infinite else side]
                + "}} {0}"
            )
        case terms.Slope(args=(_, point, variable)) if str(point) == str(variable):
            return _DERIVATIVE
        case formulas.Within(args=(_, measure)) if measure == SIMPLEX:
            return r"{0} \in \operatorname{{int}} {1}"
        case formulas.Within(args=(_, measure)) if is_a_set(measure):
            return r"{0} \in {1}"
        case formulas.Within(args=(_, terms.Atoms())):
            return r"{0} \in \operatorname{{supp}}\left({1}\right)"
    return _TEMPLATES[type(node)]


def _typeset(node: Expr, printer: Any) -> Any:
    latex, args = printer._print, node.args

    def factor(part: Expr) -> Any:
        return printer.parenthesize(part, _PRODUCT, strict=True)

    def enclosed(part: Expr) -> Any:
        is_open = isinstance(part, formulas.Implies | formulas.Quantifier)
        return rf"\bigl({latex(part)}\bigr)" if is_open else latex(part)

    match node:
        case terms.Abbreviation():
            return args[0].name % tuple(map(latex, args[2:]))
        case terms.Held():
            return rf"\left({text}\right)" if (text := factor(args[0])).startswith("-") else text
        case terms.Listed():
            return rf"\left({', '.join(map(latex, args))}\right)"
        case terms.Weighted():
            return r"\, ".join(map(factor, args))
        case terms.Call():
            return f"{latex(args[0])}({', '.join(map(latex, args[1:]))})"
        case terms.Atoms():
            atoms = (rf"{'' if w == 1 else factor(w)} \delta_{{{latex(point)}}}" for w, point in node.pairs)
            return " + ".join(map(str.strip, atoms))
        case terms.Operator() if node.body.is_Add or node.body.could_extract_minus_sign():
            return _template(node).format(rf"\left[{latex(node.body)}\right]", *map(latex, args[1:]))
        case formulas.Compare():
            return f"{latex(node.lhs)} {SIGNS[node.sign]} {latex(node.rhs)}"
        case formulas.Integrable():
            return latex(formulas.as_comparison(node))
        case formulas.And():
            return r" \text{ and } ".join(map(enclosed, args)) or r"\text{true}"
        case formulas.Implies():
            return rf"\text{{if }} {enclosed(args[0])} \text{{ then }} {latex(args[1])}"
        case formulas.Quantifier():
            ranges, body = opening(node, latex)
            return rf"\text{{{QUANTIFIERS[type(node)]} }} {', '.join(ranges)}\colon\; {latex(body)}"
    return _template(node).format(*map(latex, args))


def _precedence(held: Expr) -> Any:
    """A sum prints its own brackets."""
    return inner if (inner := precedence(held.args[0])) >= _PRODUCT else PRECEDENCE["Atom"]


terms.Node._latex = _typeset
terms.Held.precedence = property(_precedence)
terms.Weighted.precedence = terms.Operator.precedence = _PRODUCT
