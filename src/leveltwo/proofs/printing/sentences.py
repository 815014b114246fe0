"""A formula in words, as Markdown: a list of sentences, with what belongs to one indented under it."""

import sympy as sp

from leveltwo.proofs.language.formulas import And, Implies, Quantifier
from leveltwo.proofs.language.variables import Expr
from leveltwo.proofs.printing.latex import latex, pieces


def maths(expr: Expr, sign: str = "") -> str:
    return " ".join(rf"$\displaystyle {piece}$" for piece in pieces(expr, sign))


def _conjuncts(formula: Expr) -> list[Expr]:
    is_and = isinstance(formula, And) and formula.args
    return [part for arg in formula.args for part in _conjuncts(arg)] if is_and else [formula]


def _is_plain(formula: Expr) -> bool:
    return not isinstance(formula, Implies | Quantifier | sp.Not)


def _item(text: str, *below: str) -> list[str]:
    return [f"- {text[0].upper()}{text[1:]}", *(f"  {line}" for line in below)]


def sentences(formula: Expr, lead: str = "") -> list[str]:
    """The lines of the list. ``lead`` has the words that come before the formula."""
    match formula:
        case And(args=(_, *_)):
            items = [line for part in _conjuncts(formula) for line in sentences(part)]
            return _item(f"{lead}all of these hold:", *items) if lead else items
        case Implies(args=(premise, conclusion)) if all(map(_is_plain, _conjuncts(premise))):
            return sentences(conclusion, f"{lead}if {' and '.join(map(maths, _conjuncts(premise)))}, then ")
        case Implies(args=(premise, conclusion)):
            supposed = _item("Suppose this:", *sentences(premise))
            items = supposed + _item("Then:", *sentences(conclusion))
            return _item(f"{lead}this holds:", *items) if lead else items
        case Quantifier():
            ranges, body = formula.opening(latex)
            return sentences(body, f"{lead}{formula.words} ${'$, $'.join(ranges)}$: ")
        case sp.Not(args=(inner,)):
            return sentences(inner, f"{lead}it is false that ")
    return _item(f"{lead}{maths(formula)}.")


def paragraphs(formula: Expr) -> str:
    """The same list for LaTeX, which wraps it to any width, and needs no pieces for that."""
    items = (line.partition("- ") for line in sentences(formula))
    body = "".join(f"  \\leftskip={len(indent) + 2}em {text}\\par\n" for indent, _, text in items)
    return f"\\begin{{flushleft}}\n{body}\\end{{flushleft}}".replace(r"$ $\displaystyle {}", "")
