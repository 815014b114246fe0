"""Terms and formulas as LaTeX, broken into lines that fit a column."""

from collections.abc import Iterable, Iterator, Mapping

import sympy as sp
from sympy.core.function import AppliedUndef
from sympy.printing.latex import LatexPrinter

from leveltwo.proofs.breaking import INDENT, broken, unmarked
from leveltwo.proofs.logic import SIGNS, And, Compare, Implies, Quantifier
from leveltwo.proofs.measuring import PRODUCT, width
from leveltwo.proofs.notation import Abbreviation, Atoms, Held, Named, Operator
from leveltwo.proofs.variables import CONSTANTS, Expr, declared, is_a_set

NARROW = 18.0  # ems of mathematics in a step, on a phone 360 pixels wide
WIDE = 31.0  # and on a desktop
_LETTER = 0.5  # ems
_LEAST_ROOM = 8.0  # ems; however deep the logic, its indents leave this much


def _ordered_terms(expr: Expr) -> list[Expr]:
    """Added terms before subtracted ones, as people write them."""
    return sorted(expr.as_ordered_terms(), key=lambda term: term.could_extract_minus_sign())


class _Printer(LatexPrinter):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__()
        # Side by side, two factors look like a function and its argument, which no break may part.
        self._settings["mul_symbol_latex"] = f" {PRODUCT} "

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


def _marked(expr: Expr) -> str:
    return str(_Printer().doprint(expr))


def latex(expr: Expr) -> str:
    return unmarked(_marked(expr))


def fits(text: str, letters: float) -> bool:
    return width(text) <= letters * _LETTER


def _lines(formula: Expr, room: float, before: str = "", after: str = "") -> list[str]:
    """The logic breaks first, at its words. What is indented under a word belongs to it."""
    whole = _marked(formula)
    if width(before + whole + after) <= room:
        return [unmarked(before + whole + after)]
    match formula:
        case And(args=(first, *rest)):
            clauses = [_clause("", first), *(_clause(r"\text{and } ", part) for part in rest)]
            return _clauses(clauses, room, before, after)
        case Implies(args=(premise, conclusion)):
            clauses = [_clause(r"\text{if } ", premise), (r"\text{then } ", conclusion, "")]
            return _clauses(clauses, room, before, after)
        case Quantifier():
            head, body = _openings(formula, room - width(before))
            return broken(head, room, before) + _indented(body, room, "", after)
        case sp.Not(args=(inner,)) if not isinstance(inner, Abbreviation):
            return _lines(inner, room, before + r"\text{not } \bigl(", r"\bigr)" + after)
    return broken(whole, room, before, after)


def _openings(formula: Expr, room: float) -> tuple[str, Expr]:
    """The first quantifier with those that fit beside it, and the formula after them."""
    pieces, body = formula.opening(_Printer())
    head = " ".join(pieces)
    if isinstance(body, Quantifier):
        left = room - width(head + r"\;")
        more, rest = _openings(body, left)
        if width(more) <= left:
            return rf"{head}\; {more}", rest
    return head, body


def _clause(word: str, part: Expr) -> tuple[str, Expr, str]:
    """A part with what stands before and after it, in the brackets that it has on a single line."""
    if isinstance(part, Implies | Quantifier):
        return word + r"\bigl(", part, r"\bigr)"
    return word, part, ""


def _clauses(clauses: list[tuple[str, Expr, str]], room: float, before: str, after: str) -> list[str]:
    lines: list[str] = []
    for number, (opening, part, closing) in enumerate(clauses, 1):
        if number == len(clauses):
            closing += after
        if number == 1:
            first, *rest = _lines(part, _inside(room) if before else room, before + opening, closing)
            lines += [first, *(INDENT + line if before else line for line in rest)]
        elif before:
            lines += _indented(part, room, opening, closing)
        else:
            lines += _lines(part, room, opening, closing)
    return lines


def _inside(room: float) -> float:
    return max(room - width(INDENT), _LEAST_ROOM)


def _indented(formula: Expr, room: float, before: str = "", after: str = "") -> list[str]:
    return [INDENT + line for line in _lines(formula, _inside(room), before, after)]


def _stacked(lines: list[str]) -> str:
    return lines[0] if len(lines) == 1 else r"\begin{aligned} &" + r" \\ &".join(lines) + r" \end{aligned}"


def displayed(formula: Expr, room: float = NARROW, *, continued: bool = False) -> str:
    """With ``continued``, a comparison leaves out its left side, which the line before ended in."""
    if continued and isinstance(formula, Compare):
        return _stacked(broken(f"{SIGNS[formula.sign]} {_marked(formula.rhs)}", room, r"\cdots "))
    return _stacked(_lines(formula, room))


def chosen(variable: Expr, value: Expr) -> str:
    if is_a_set(variable) and isinstance(value, Atoms):
        return rf"{latex(variable)} = \left\{{{', '.join(latex(point) for _, point in value.pairs)}\right\}}"
    return f"{latex(variable)} = {latex(value)}"


def choices(values: Mapping[Expr, Expr], room: float = NARROW) -> str:
    """What `chosen` gives for each variable, as one display."""
    return _stacked([line for pair in values.items() for line in broken(chosen(*pair), room)])


def unfolded(abbreviation: Expr, room: float = NARROW) -> str:
    if isinstance(abbreviation, Named):
        return displayed(Compare(abbreviation, "==", abbreviation.definition), room)
    head = broken(_marked(abbreviation) + r" \text{ means:}", room)
    return _stacked(head + _indented(abbreviation.definition, room))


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
