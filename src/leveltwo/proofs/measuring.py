"""LaTeX read as a row of atoms, and about how wide TeX sets it. Widths are in ems."""

import re
from dataclasses import dataclass
from enum import Enum, auto

PRODUCT = r"\*"  # TeX's mark between factors: nothing within a line, and × at a break

_TOKEN = re.compile(
    r"\\begin\{(\w+)\}.*?\\end\{\1\}"
    r"|\\(?:left|right|[bB]igg?[lr]?)(?![a-zA-Z])(?:\\[a-zA-Z]+|\\?.)"
    r"|\\sqrt\[[^\]]*\]"
    r"|\\[a-zA-Z]+(?:\\limits)?"
    r"|\\?.",
    re.DOTALL,
)
_OPENING = re.compile(r"\\(left|[bB]igg?l)(?![a-zA-Z]).+|[(\[]|\\(\{|lvert|langle)")
_CLOSING = re.compile(r"\\(right|[bB]igg?r)(?![a-zA-Z]).+|[)\]]|\\(\}|rvert|rangle)")
_TALL = re.compile(r"\\(frac|binom|sum|prod|int|sqrt)(?![a-zA-Z])")
_RELATIONS = {"=", "<", ">", r"\leq", r"\geq", r"\neq", r"\in", r"\to", r"\sim", r"\mid"}
_FUNCTIONS = {r"\log", r"\exp", r"\sin", r"\cos", r"\tan", r"\min", r"\max"}
_STACKED = {r"\frac", r"\binom"}
_WITH_LIMITS = {r"\sum", r"\prod", r"\lim"}  # in a display, their scripts go above and below

# From the metrics of Computer Modern, with glyphs of nearly the same width taken together.
_GLYPHS = {
    glyph: size
    for size, glyphs in {
        -0.17: r"\!",
        0.0: rf"{PRODUCT} \left. \right.",
        0.17: r"\,",
        0.28: r", . ' | \; \cdot \mid \lvert \rvert \left| \right|",
        0.37: r"i j l t ( ) [ ]",
        0.46: r"c e g o r s z \theta \delta \varepsilon",
        0.47: r"\left( \right) \left[ \right] \bigl( \bigr) \bigl[ \bigr]",
        0.5: r"0 1 2 3 4 5 6 7 8 9 I / \big/ \left\| \right\|",
        0.68: r"w E J L S T Z \alpha \psi \Gamma \in \colon",
        0.75: r"\biggl( \biggr) \biggl[ \biggr]",
        0.78: r"+ - = < > \leq \geq \neq \sim \times \Omega",
        0.89: r"m H K N X \Delta",
        1.05: r"M W \to \infty \quad \int \int\limits",
        1.44: r"\sum \prod \lim \cdots " + " ".join(_FUNCTIONS),
    }.items()
    for glyph in glyphs.split()
}
_SMALL_LETTER, _CAPITAL, _TEXT_LETTER = 0.56, 0.78, 0.44
_FRACTION_MARGINS = 0.44
_RADICAL = 1.0
_SCRIPT_MARGIN = 0.05

# TeX's styles, and the size of type in each.
_DISPLAY, _TEXT, _SCRIPT, _SCRIPT_OF_SCRIPT = range(4)
_SCALES = (1.0, 1.0, 0.71, 0.5)


class Kind(Enum):
    ORDINARY = auto()
    RELATION = auto()
    SIGN = auto()
    PRODUCT = auto()
    COMMA = auto()
    OPERATOR = auto()
    OPENING = auto()
    CLOSING = auto()
    SPACE = auto()


_SPACING = {Kind.RELATION: 0.56, Kind.SIGN: 0.44, Kind.COMMA: 0.17, Kind.OPERATOR: 0.33}


@dataclass(frozen=True)
class Atom:
    """A symbol or a command, with its arguments and scripts. A group in braces has an empty head."""

    text: str
    head: str
    arguments: tuple[str, ...]
    scripts: tuple[str, ...]
    kind: Kind


def atoms(text: str) -> list[Atom]:
    """Their texts, joined, give the text back."""
    found: list[Atom] = []
    start, after_a_term = 0, False
    while start < len(text):
        head = "" if text[start] == "{" else _token(text, start)
        end = start + len(head)
        arguments: list[str] = []
        scripts: list[str] = []
        while text.startswith("{", end) and len(arguments) < _most_arguments(head):
            argument, end = _argument(text, end)
            arguments.append(argument)
        while text.startswith(("_", "^"), end):
            script, end = _argument(text, end + 1)
            scripts.append(script)
        kind = _kind(head, arguments, after_a_term)
        found.append(Atom(text[start:end], head, tuple(arguments), tuple(scripts), kind))
        if kind is not Kind.SPACE:
            after_a_term = kind in (Kind.ORDINARY, Kind.CLOSING)
        start = end
    return found


def _token(text: str, start: int) -> str:
    match = _TOKEN.match(text, start)
    return match[0] if match else ""


def _argument(text: str, start: int) -> tuple[str, int]:
    """One token or what a pair of braces holds, and where it ends."""
    end, depth = start, 0
    while token := _token(text, end):
        end += len(token)
        depth += {"{": 1, "}": -1}.get(token, 0)
        if depth <= 0:
            break
    return (text[start + 1 : end - 1] if text.startswith("{", start) else text[start:end]), end


def _most_arguments(head: str) -> int:
    if head in _STACKED:
        return 2
    is_a_command = head.startswith("\\") and head not in _GLYPHS
    return int(not head or is_a_command)


def _kind(head: str, arguments: list[str], after_a_term: bool) -> Kind:
    is_a_verb = head == r"\text" and "".join(arguments).startswith(" ")
    if head in _RELATIONS or is_a_verb:
        return Kind.RELATION
    if head in ("+", "-") and after_a_term:
        return Kind.SIGN
    if head in (PRODUCT, r"\cdot", r"\times", r"\big/"):
        return Kind.PRODUCT
    if head == ",":
        return Kind.COMMA
    if head in _WITH_LIMITS or head.startswith(r"\int") or (head, arguments) == (r"\mathbb", ["E"]):
        return Kind.OPERATOR
    if _OPENING.fullmatch(head):
        return Kind.OPENING
    if _CLOSING.fullmatch(head):
        return Kind.CLOSING
    return Kind.SPACE if head in (" ", r"\,", r"\;", r"\!") else Kind.ORDINARY


def brackets(row: list[Atom]) -> dict[int, int]:
    """Where each bracket opens, and where it closes."""
    pairs, unclosed = {}, []
    for index, atom in enumerate(row):
        if atom.kind is Kind.OPENING:
            unclosed.append(index)
        elif atom.kind is Kind.CLOSING and unclosed:
            pairs[unclosed.pop()] = index
    return pairs


def is_tall(row: list[Atom]) -> bool:
    return any(_TALL.search(" ".join([atom.head, *atom.arguments])) for atom in row)


def widths(row: list[Atom], style: int = _DISPLAY) -> list[float]:
    """Of each atom, with the space that TeX puts around it."""
    sizes = [_atom_width(atom, style) for atom in row]
    for start, end in brackets(row).items():
        if row[start].head.startswith(r"\left") and is_tall(row[start:end]):
            growth = (_GLYPHS[r"\biggl("] - _GLYPHS[r"\left("]) * _SCALES[style]
            sizes[start] += growth
            sizes[end] += growth
    return sizes


def width(text: str, style: int = _DISPLAY) -> float:
    return sum(widths(atoms(text), style))


def _atom_width(atom: Atom, style: int) -> float:
    nucleus = _nucleus_width(atom, style)
    spacing = _SPACING.get(atom.kind, 0) if style < _SCRIPT and atom.head != r"\text" else 0
    if not atom.scripts:
        return nucleus + spacing
    smaller = _SCRIPT if style < _SCRIPT else _SCRIPT_OF_SCRIPT
    scripts = max(width(script, smaller) for script in atom.scripts)
    if atom.head in _WITH_LIMITS and style == _DISPLAY:
        return max(nucleus, scripts) + spacing
    return nucleus + scripts + _SCRIPT_MARGIN + spacing


def _nucleus_width(atom: Atom, style: int) -> float:
    scale = _SCALES[style]
    if atom.head.startswith(r"\begin"):
        rows = re.sub(r"\\(begin|end)\{\w+\}", "", atom.head).split(r"\\")
        return max(width(row, style) for row in rows)
    if not atom.arguments:
        usual = _CAPITAL if atom.head.isupper() else _SMALL_LETTER
        return 0 if atom.head == " " else _GLYPHS.get(atom.head, usual) * scale
    if atom.head in _STACKED:
        smaller = min(style + 1, _SCRIPT_OF_SCRIPT)
        return max(width(part, smaller) for part in atom.arguments) + _FRACTION_MARGINS * scale
    if atom.head == r"\text":
        return len(atom.arguments[0]) * _TEXT_LETTER * scale
    radical = _RADICAL * scale if atom.head.startswith(r"\sqrt") else 0
    return width(atom.arguments[0], style) + radical
