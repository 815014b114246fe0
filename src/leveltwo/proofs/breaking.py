"""Breaks a line of LaTeX where a mathematician would, since MathJax 3 breaks none.

Nothing is dropped or reordered. A bracket that spans lines takes a fixed size, a break between factors shows
its ×, and a fraction that no line can hold becomes (numerator) / (denominator).
"""

import re
from dataclasses import dataclass
from itertools import accumulate, pairwise

from leveltwo.proofs.measuring import PRODUCT, Atom, Kind, atoms, brackets, is_tall, width, widths

INDENT = r"\quad "

# The least total cost decides. A break costs more the more tightly its place binds.
_BREAK_COSTS = {Kind.COMMA: 3, Kind.RELATION: 4, Kind.SIGN: 6, Kind.PRODUCT: 10, Kind.OPERATOR: 13}
_BRACKET_COST = 11  # for each bracket around a break: any break outside it is better
_STRANDING_COST = 17  # for a ∑ or ∫ left at the end of a line, which is worse than a break in its bracket
_BURYING_COST = 9  # for a line that runs on past a looser place than the one where it began
_SLACK_COST = 2  # for an empty line, and less for a fuller one, so that lines come out even
_OVERFLOW_COST = 1000  # for each em
_DEEPEST_INDENT = 3
_BESIDE_A_FRACTION = (2.4, 5.0, 8.0)  # ems for its indent and sign, and more if that proves too little
_AFTER_A_TERM = (Kind.RELATION, Kind.SIGN, Kind.COMMA, Kind.CLOSING)


@dataclass(frozen=True)
class _Break:
    """A place where a line may start, and what it would start with."""

    index: int
    cost: float = 0
    lead: str = ""


def unmarked(text: str) -> str:
    return text.replace(f" {PRODUCT} ", " ")


def broken(text: str, room: float, before: str = "", after: str = "") -> list[str]:
    """Lines of at most ``room`` ems where that can be done, the first led by ``before``."""
    if width(before + text + after) <= room:
        return [unmarked(before + text + after)]
    texts = dict.fromkeys(_with_quotients(text, room - margin) for margin in _BESIDE_A_FRACTION)
    layouts = [_lines(text, room, before, after) for text in texts]
    return min(layouts, key=lambda lines: max(room, *map(width, lines)))


def _lines(text: str, room: float, before: str, after: str) -> list[str]:
    row, braces = _without_braces(atoms(text))
    breaks = _cheapest([_Break(0, lead=before), *_breaks(row)], row, room, width(after))
    texts = _spanning(row, braces, [place.index for place in breaks])
    ends = [*(place.index for place in breaks[1:]), len(row)]
    lines = [
        place.lead + "".join(texts[place.index : end]).removeprefix(PRODUCT).strip()
        for place, end in zip(breaks, ends, strict=True)
    ]
    lines[-1] += after
    return [unmarked(line) for line in lines]


def _is_a_group(atom: Atom) -> bool:
    """Braces that only group, as SymPy puts around the argument of a logarithm or an absolute value."""
    return not atom.head and not atom.scripts


def _with_quotients(text: str, room: float) -> str:
    row = atoms(text)
    texts = []
    for index, atom in enumerate(row):
        if _is_a_group(atom):
            texts.append(f"{{{_with_quotients(atom.arguments[0], room)}}}")
        elif atom.head == r"\frac" and not atom.scripts and width(atom.text) > room:
            quotient = r" \big/ ".join(_enclosed(_with_quotients(part, room)) for part in atom.arguments)
            texts.append(quotient if _is_a_whole_term(row, index) else _enclosed(quotient))
        else:
            texts.append(atom.text)
    return "".join(texts)


def _enclosed(text: str) -> str:
    return text if len(atoms(text)) == 1 or text.isdigit() else rf"\left({text}\right)"


def _is_a_whole_term(row: list[Atom], index: int) -> bool:
    """Otherwise a slash would leave in doubt what an operator or another factor applies to."""
    earlier = [atom for atom in row[:index] if atom.kind is not Kind.SPACE]
    later = [atom for atom in row[index + 1 :] if atom.kind is not Kind.SPACE]
    starts = (
        not earlier or earlier[-1].kind in (Kind.RELATION, Kind.OPENING) or earlier[-1].head in ("+", "-")
    )
    return starts and (not later or later[0].kind in _AFTER_A_TERM)


def _without_braces(row: list[Atom]) -> tuple[list[Atom], dict[int, int]]:
    """The row with its groups opened, and where each group starts and ends."""
    opened: list[Atom] = []
    braces: dict[int, int] = {}
    for atom in row:
        if _is_a_group(atom):
            inner, inner_braces = _without_braces(atoms(atom.arguments[0]))
            start = len(opened)
            opened += [_brace("{"), *inner, _brace("}")]
            braces |= {start + 1 + first: start + 1 + last for first, last in inner_braces.items()}
            braces[start] = len(opened) - 1
        else:
            opened.append(atom)
    return opened, braces


def _brace(text: str) -> Atom:
    return Atom(text, " ", (), (), Kind.SPACE)


def _breaks(row: list[Atom]) -> list[_Break]:
    """Before a relation, a sign or a factor, and after a comma or an operator."""
    places, depth = [], 0
    kind: Kind
    visible = [(index, atom) for index, atom in enumerate(row) if atom.kind is not Kind.SPACE]
    for (_, previous), (index, atom) in pairwise(visible):
        depth += (previous.kind is Kind.OPENING) - (previous.kind is Kind.CLOSING)
        if previous.kind in (Kind.COMMA, Kind.OPERATOR):
            kind, sign = previous.kind, ""
        elif atom.kind in (Kind.RELATION, Kind.SIGN, Kind.PRODUCT):
            # After the empty braces TeX spaces a sign as one between two terms.
            kind, sign = atom.kind, r"{}\times " if atom.head == PRODUCT else "{}"
        else:
            continue
        while row[index - 1].text == "{":
            index -= 1
        indent = 1 + depth + (kind not in (Kind.COMMA, Kind.RELATION))
        lead = INDENT * min(indent, _DEEPEST_INDENT) + sign
        cost = _BREAK_COSTS[kind] + depth * _BRACKET_COST
        if kind is Kind.OPERATOR and previous.head != r"\mathbb":
            cost += _STRANDING_COST
        places.append(_Break(index, cost, lead))
    return places


def _cheapest(places: list[_Break], row: list[Atom], room: float, after: float) -> list[_Break]:
    """The places to start lines at, by dynamic programming as in Knuth and Plass's method."""
    offsets = [0, *accumulate(widths(row))]
    offsets[-1] += after
    places = [*places, _Break(len(row))]
    leads = [width(place.lead) for place in places]
    best: list[tuple[float, list[_Break]]] = [(0, [])]
    for last, end in enumerate(places[1:], 1):
        options = []
        loosest = float("inf")
        for first in reversed(range(last)):
            start = places[first]
            slack = room - leads[first] - (offsets[end.index] - offsets[start.index])
            cost = _SLACK_COST * (slack / room) ** 2 if slack >= 0 else -slack * _OVERFLOW_COST
            cost += start.cost + (_BURYING_COST if loosest < start.cost else 0)
            options.append((best[first][0] + cost, first))
            loosest = min(loosest, start.cost)
            if slack < -room:
                break
        cost, first = min(options)
        best.append((cost, [*best[first][1], places[first]]))
    return best[-1][1]


def _spanning(row: list[Atom], braces: dict[int, int], cuts: list[int]) -> list[str]:
    r"""The atoms' texts, given that neither braces nor \left and \right can span lines."""
    texts = [atom.text for atom in row]
    for start, end in (brackets(row) | braces).items():
        if not any(start < cut <= end for cut in cuts):
            continue
        if start in braces:
            texts[start] = texts[end] = " "
        else:
            size = "bigg" if is_tall(row[start:end]) else "big"
            texts[start] = re.sub(r"^\\left", rf"\\{size}l", texts[start])
            texts[end] = re.sub(r"^\\right", rf"\\{size}r", texts[end])
    return texts
