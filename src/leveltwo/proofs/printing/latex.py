"""Terms and formulas as LaTeX. A long one comes in pieces, which a browser wraps as it does words."""

from collections.abc import Iterable, Sequence
from itertools import repeat

import sympy as sp
from sympy.printing.latex import LatexPrinter

from leveltwo.proofs.language.formulas import SIGNS, Compare
from leveltwo.proofs.language.terms import Abbreviation, Atoms, Held, Named, Operator
from leveltwo.proofs.language.variables import Expr, is_a_set


def _ordered_terms(expr: Expr) -> list[Expr]:
    """Added terms before subtracted ones, unless the sum was left unevaluated to keep its order."""
    if expr.args != sp.Add(*expr.args).args:
        return list(expr.args)
    return sorted(expr.as_ordered_terms(), key=lambda term: term.could_extract_minus_sign())


class _Printer(LatexPrinter):  # type: ignore[misc]
    def _as_ordered_terms(self, expr: Expr, order: str | None = None) -> list[Expr]:
        return _ordered_terms(expr)

    def _needs_mul_brackets(self, expr: Expr, first: bool = False, last: bool = False) -> bool:
        if isinstance(expr, Named | Held | Operator):  # an operator would take in the factors after it
            return not last and self._print(expr).startswith(
                (r"\sum", r"\prod", r"\mathbb", r"\frac{1}{N}\sum", r"\lim", r"\frac{\mathrm{d}}")
            )
        return bool(super()._needs_mul_brackets(expr, first, last))

    def _print_polygamma(self, expr: Expr, exp: str | None = None) -> str:
        order = expr.args[0]
        name = r"\psi" + ("'" * int(order) if order in (0, 1, 2) else f"^{{({self._print(order)})}}")
        return rf"{name}\left({self._print(expr.args[1])}\right)" + (f"^{{{exp}}}" if exp else "")

    def _print_loggamma(self, expr: Expr, exp: str | None = None) -> str:
        text = rf"\log \Gamma\left({self._print(expr.args[0])}\right)"
        return rf"\left({text}\right)^{{{exp}}}" if exp else text

    def _print_Not(self, expr: Expr) -> str:
        inner = self._print(expr.args[0])
        return (
            rf"\text{{not }} {inner}"
            if isinstance(expr.args[0], Abbreviation)
            else rf"\text{{not }} \bigl({inner}\bigr)"
        )


def latex(expr: Expr) -> str:
    return str(_Printer().doprint(expr))


def pieces(expr: Expr, sign: str = "") -> list[str]:
    """Its LaTeX, split before a relation and before each term of the outermost sums. ``sign`` comes first."""
    if isinstance(expr, Compare):
        return pieces(expr.lhs) + pieces(expr.rhs, expr.sign)
    first, *rest = map(latex, _ordered_terms(expr) if isinstance(expr, sp.Add) else [expr])
    terms = ("{} " + (text if text.startswith("-") else f"+ {text}") for text in rest)
    return [f"{{}} {SIGNS[sign]} {first}" if sign else first, *terms]


def aligned(links: Sequence[Expr], tags: Iterable[str] = repeat("")) -> str:
    """One display for amsmath, of comparisons that each start where the last ended. A tag ends its row."""
    if not isinstance(links[0], Compare):  # as for vectors, which are compared for every class
        return f"\\begin{{equation*}}\n  {latex(links[0])}\n\\end{{equation*}}"
    rows = " \\\\\n".join(
        f"  &{SIGNS[link.sign]} {latex(link.rhs)}{tag}" for link, tag in zip(links, tags, strict=False)
    )
    return f"\\begin{{align*}}\n  {latex(links[0].lhs)}\n{rows}\n\\end{{align*}}"


def chosen(variable: Expr, value: Expr) -> str:
    if is_a_set(variable) and isinstance(value, Atoms):
        return rf"{latex(variable)} = \left\{{{', '.join(latex(point) for _, point in value.pairs)}\right\}}"
    return f"{latex(variable)} = {latex(value)}"


def abbreviations(formulas: Iterable[Expr]) -> list[Expr]:
    """Each abbreviation that the formulas print, and those that their definitions print in turn."""
    printed = dict.fromkeys(part for formula in formulas for part in sp.preorder_traversal(formula))
    return [part for part in printed if isinstance(part, Abbreviation)]
