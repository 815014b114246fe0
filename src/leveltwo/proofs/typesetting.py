"""Terms and formulas as LaTeX, broken into lines that fit a narrow screen."""

import re
from collections.abc import Iterable, Iterator

import sympy as sp
from sympy.core.function import AppliedUndef
from sympy.printing.latex import LatexPrinter

from leveltwo.proofs.logic import SIGNS, And, Compare, Implies, Quantifier
from leveltwo.proofs.notation import Abbreviation, Atoms, Held, Named, Operator
from leveltwo.proofs.variables import CONSTANTS, Expr, declared, is_a_set

_ROOM = 36  # letters on a phone's line
_INVISIBLE = re.compile(r"\\(left|right|bigl|bigr|text|math[a-z]+|operatorname|frac|tilde|hat)\b")
_LIMITS = re.compile(r"\\(sum|prod)_\{[^{}]*\}\^\{[^{}]*\}")
_SCRIPT = re.compile(r"[_^]\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\}")
_INDENT = r"\quad "


def _ordered_terms(expr: Expr) -> list[Expr]:
    """Added terms before subtracted ones, as people write them."""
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


def _width(text: str) -> float:
    """Of LaTeX, in letters. A subscript is set at about two thirds of the size."""
    text = _INVISIBLE.sub("", _LIMITS.sub("xx", text))
    small = "".join(_SCRIPT.findall(text))
    return _letters(text) - _letters(small) / 3


def _letters(text: str) -> int:
    text = re.sub(r"\\[a-zA-Z]+", "x", re.sub(r"\\[lg]eq|[=<>+-]", "xx", text))
    return len(re.sub(r"[{}^_\\,;! ]", "", text))


def fits(text: str, room: float = _ROOM) -> bool:
    return _width(text) <= room


def _signed_terms(side: Expr) -> list[str]:
    first, *others = _ordered_terms(side)
    rest = [f"- {latex(-term)}" if term.could_extract_minus_sign() else f"+ {latex(term)}" for term in others]
    return [latex(first), *rest]


def _filled(pieces: Iterable[str], room: float) -> list[str]:
    lines: list[str] = []
    for piece in pieces:
        if lines and (lines[-1] == r"\cdots" or fits(f"{lines[-1]} {piece}", room)):
            lines[-1] += f" {piece}"
        else:
            lines.append(_INDENT + "{}" + piece if lines else piece)
    return lines


def _lines(formula: Expr, room: float = _ROOM) -> list[str]:
    if fits(whole := latex(formula), room):
        return [whole]
    match formula:
        case Compare():
            return _filled([*_signed_terms(formula.lhs), *_right_side(formula, room)], room)
        case And(args=(first, *rest)):
            return _led("", first, room) + [
                line for part in rest for line in _led(r"\text{and } ", part, room)
            ]
        case Implies(args=(premise, conclusion)):
            return _led(r"\text{if } ", premise, room) + _led(r"\text{then } ", conclusion, room)
        case Quantifier():
            head, body = formula.opening(_Printer())
            return [
                *_filled(head, room),
                *(_INDENT + line for line in _lines(body, room - _width(_INDENT) - 1)),
            ]
    return [whole]


def _led(word: str, formula: Expr, room: float) -> list[str]:
    """What is indented under a word belongs to it."""
    first, *rest = _lines(formula, room - _width(word))
    if not rest and isinstance(formula, Implies | Quantifier):
        first = rf"\bigl({first}\bigr)"
    return [word + first, *(_INDENT + line for line in rest)]


def _right_side(comparison: Expr, room: float) -> list[str]:
    """In one piece if it fits on a line of its own."""
    first, *rest = _signed_terms(comparison.rhs)
    pieces = [f"{SIGNS[comparison.sign]} {first}", *rest]
    return [" ".join(pieces)] if fits(_INDENT + " ".join(pieces), room) else pieces


def _stacked(lines: list[str]) -> str:
    return lines[0] if len(lines) == 1 else r"\begin{aligned} &" + r" \\ &".join(lines) + r" \end{aligned}"


def displayed(formula: Expr, *, continued: bool = False) -> str:
    """With ``continued``, a comparison leaves out its left side, which the line before ended in."""
    if continued and isinstance(formula, Compare):
        return _stacked(_filled([r"\cdots", *_right_side(formula, _ROOM)], _ROOM))
    return _stacked(_lines(formula))


def chosen(variable: Expr, value: Expr) -> str:
    if is_a_set(variable) and isinstance(value, Atoms):
        return rf"{latex(variable)} = \left\{{{', '.join(latex(point) for _, point in value.pairs)}\right\}}"
    return f"{latex(variable)} = {latex(value)}"


def unfolded(abbreviation: Expr) -> str:
    if isinstance(abbreviation, Named):
        return displayed(Compare(abbreviation, "==", abbreviation.definition))
    return _stacked(
        [
            latex(abbreviation) + r" \text{ means:}",
            *(_INDENT + line for line in _lines(abbreviation.definition)),
        ]
    )


def abbreviations(formulas: Iterable[Expr]) -> list[Expr]:
    """Each abbreviation that the formulas print, and those that their definitions print in turn."""
    found: dict[Expr, None] = {}

    def visit(expr: Expr) -> None:
        if expr not in found:
            if isinstance(expr, Abbreviation):
                found[expr] = None
            for arg in expr.args:
                visit(arg)

    for formula in formulas:
        visit(formula)
    return list(found)


def declarations(formula: Expr) -> Iterator[str]:
    """What each free variable ranges over."""
    for variable in sorted(formula.free_symbols - CONSTANTS, key=lambda v: (type(v).__name__, v.name)):
        yield declared(variable)
    yield from map(declared, sp.ordered(formula.atoms(AppliedUndef)))
