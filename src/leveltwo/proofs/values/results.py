"""What `at` returns, and how it reads in a notebook."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from types import MappingProxyType
from typing import Any

import numpy as np

from leveltwo.proofs.language.formulas import Compare
from leveltwo.proofs.language.statements import Hypothesis, Line
from leveltwo.proofs.language.variables import free
from leveltwo.proofs.printing.latex import latex
from leveltwo.proofs.printing.markdown import badge, scope
from leveltwo.proofs.values import findings
from leveltwo.proofs.values.choices import STAND_IN
from leveltwo.proofs.values.findings import Outcome
from leveltwo.proofs.values.inputs import plain
from leveltwo.proofs.values.situation import ANY, Situation

AN_EXPERIMENT = "It has no numerical meaning: it is an experiment, with numbers of its own."
OWN_NUMBERS = "At the example's own numbers."
NOTES = {
    findings.ABOUT_A_FUNCTION: "It has no numerical meaning: it is about a learner at every sample size.",
    findings.ABOUT_A_LIMIT: "It has no numerical meaning: it is about a limit.",
    findings.UNDEFINED: "It has no value here: a loss is infinite, or a part such as 1/0 is undefined.",
    findings.OUT_OF_REACH: (
        "It is out of reach here. That happens to numbers that overflow, to functions that the checker does "
        "not know, to sums over many data sets, and to some integrals over the simplex."
    ),
    findings.TOO_CLOSE: "The two sides are so close that rounding could turn the comparison.",
    findings.TIED: "On these data another point is as good as the best that was found.",
    findings.ONLY_TRIED: "It is about all values, and only a few were tried. It holds at those.",
    findings.UNSURE: "It depends on values that numbers cannot all try.",
}
_SIGNS = {"==": "=", "!=": "≠", "<=": "≤", ">=": "≥"}
WORDS = {True: "holds", False: "fails", None: "no verdict"}
DIGITS = 5  # significant, in the table
_COARSE = 1e-5  # an error of this share of the sides would show in those digits, so it gets a note
_LISTED = 6  # a longer list is cut short in the table


@dataclass(frozen=True)
class Row:
    """A line or a hypothesis at some numbers.

    Attributes
    ----------
    id, text
        A line's anchor on its page, and what it says.
    lhs, relation, rhs
        Its two sides, which are NaN if it has none. Of several comparisons it is one that fails, or else the
        last; and of several labels or atoms, the one with the least slack.
    slack
        The larger side minus the smaller, which is negative if an inequality fails. For an equation it is 0,
        or minus the distance between the sides.
    holds
        Whether it is true here. An equation holds up to rounding. It is None for an inequality that rounding
        could turn, and wherever else numbers cannot tell or the line does not apply.
    note
        Why there is no verdict, or which comparison is shown.
    """

    id: str
    text: str
    lhs: float = math.nan
    relation: str = ""
    rhs: float = math.nan
    slack: float = math.nan
    holds: bool | None = None
    note: str = ""


@dataclass(frozen=True)
class Chosen:
    """What a proof chooses. ``name`` is the keyword that overrides it, and ``symbol`` is LaTeX."""

    name: str
    symbol: str
    text: str
    value: Any


@dataclass(frozen=True)
class Valuation:
    """The result of ``at``. In a notebook it shows as a table.

    Attributes
    ----------
    lines, hypotheses
        A `Row` for each. One about every distribution, or every point, is tried at yours and at those that
        the proof chooses. That can show it false. It "holds" only where those values are known to decide
        it, as for the convexity of the Brier loss, and otherwise has no verdict.
    chosen
        What the proof chooses, by the keyword that overrides it. Each has a ``text`` and a ``value``.
    goal
        A `Row` for the claim itself if it has no proof, and otherwise None.
    """

    lines: tuple[Row, ...]
    hypotheses: tuple[Row, ...]
    chosen: Mapping[str, Chosen]
    goal: Row | None = None

    def _repr_markdown_(self) -> str:
        choices = [
            (
                f"${choice.symbol}$, {choice.text}",
                written(choice.value),
                f"`{choice.name}`" if choice.name else "",
            )
            for choice in self.chosen.values()
        ]
        hypotheses = [(_described(row), badge(WORDS[row.holds])) for row in self.hypotheses]
        numbered = [(f"**{number}.** ", row) for number, row in enumerate(self.lines, 1)]
        lines = [
            (number + _described(row), sides(row), written(row.slack), badge(WORDS[row.holds]))
            for number, row in numbered + ([("", self.goal)] if self.goal else [])
        ]
        tables = [
            _table(("the proof chooses", "value", "set it with"), choices),
            _table(("hypothesis", "here"), hypotheses),
            _table(("line", "its two sides", "slack", "here"), lines),
        ]
        return "\n\n".join(['<div class="valuation">', *filter(None, tables), "</div>"])


def _table(head: tuple[str, ...], rows: list[Any]) -> str:
    cells = [head, [":--"] * len(head), *([_in_a_cell(cell) for cell in row] for row in rows)]
    return "\n".join(f"| {' | '.join(row)} |" for row in cells) if rows else ""


def _in_a_cell(text: str) -> str:
    """A bar would end the cell, in maths too."""
    pieces = " ".join(text.split()).split("$")
    pieces[::2] = [piece.replace("|", "&#124;") for piece in pieces[::2]]
    pieces[1::2] = [piece.replace(r"\|", r"\Vert{}").replace("|", r"\vert{}") for piece in pieces[1::2]]
    return "$".join(pieces)


def _described(row: Row) -> str:
    return f"{row.text}<br><small>{row.note}</small>" if row.note else row.text


def sides(row: Row) -> str:
    return (
        f"{written(row.lhs)} {_SIGNS.get(row.relation, row.relation)} {written(row.rhs)}"
        if row.relation
        else ""
    )


def written(value: Any) -> str:
    if isinstance(value, float):
        return "" if math.isnan(value) else f"{value:z.{DIGITS}g}".replace("-", "−").replace("inf", "∞")
    if not isinstance(value, tuple):
        return "" if value is None else f"your {type(value).__name__}"
    if len(value) == 2 and np.ndim(value[0]) == 1 and np.ndim(value[1]) == 2:
        entries = [f"{written(weight)} at {written(point)}" for weight, point in zip(*value, strict=True)]
    else:
        entries = list(map(written, value))
    text = ", ".join(entries[:_LISTED] + ["…"] * (len(entries) > _LISTED))
    return f"({text})" if isinstance(value[0], float) else text


def _row(id: str, text: str, found: Outcome, holds: bool | None, notes: list[str]) -> Row:
    relation = found.comparison.sign if found.comparison else ""
    return Row(id, text, found.lhs, relation, found.rhs, found.slack, holds, " ".join(filter(None, notes)))


def _where(found: Outcome, situation: Situation) -> str:
    """The values in the shown comparison that are neither the reader's nor among the proof's choices."""
    values = dict(found.where)
    for variable, choice in situation.chosen.items():
        if choice.text == ANY and found.comparison and variable in free(found.comparison):
            values.setdefault(variable, situation.values[variable])
    listed = ", ".join(f"${latex(variable)}$ = {written(plain(value))}" for variable, value in values.items())
    return listed and f"At {listed}."


def line(id: str, text: str, found: Outcome, situation: Situation) -> Row:
    if found.unmet is not None:
        return _row(id, text, found, None, [f"It supposes ${latex(found.unmet)}$, which is not so here."])
    if found.holds is False and not found.everywhere:  # another value may be the one that "for some" needs
        return _row(id, text, found, None, [NOTES[findings.UNSURE]])
    note = NOTES.get(found.reason, "")
    if found.comparison and found.reason in findings.OF_A_PART:
        note = f"These are the sides of one part. The rest{note.removeprefix('It')}"
    elif found.holds is not None and found.error > _COARSE * max(abs(found.lhs), abs(found.rhs)):
        note = f"The slack is known to within {found.error:.0e}."
    return _row(id, text, found, found.holds, [note, _where(found, situation)])


def hypothesis(id: str, stated: Hypothesis, found: Outcome, situation: Situation) -> Row:
    holds = False if found.reason == findings.UNDEFINED else found.holds
    row = _row(id, stated.text or f"${latex(stated.conclusion)}$", found, holds, [])
    notes = [NOTES.get(found.reason, "")]
    if found.holds is False and found.comparison:
        notes = [f"It needs {sides(row)}.", _where(found, situation)]
    elif found.holds and not found.everywhere:
        notes = ["Tried at these numbers only."]
    elif found.holds and isinstance(stated.conclusion, Compare):
        notes = [f"Here {sides(row)}."]
    return _row(id, row.text, found, holds, notes)


def out_of_scope(id: str, step: Line) -> Row:
    return Row(id, step.text, note=f"It applies only to: {scope(step.settings(), step.about_a_loss)}.")


def chosen(situation: Situation) -> Mapping[str, Chosen]:
    found = {}
    for variable in dict.fromkeys([*situation.choices, *situation.chosen]):
        if (choice := situation.chosen.get(variable)) and choice.text != ANY:
            value, name = plain(situation.values[variable]), situation.name(variable)
            text = f"{choice.text}. {STAND_IN}" if variable in situation.stand_ins else choice.text
            found[name] = Chosen("" if value is None else name, latex(variable), text, value)
    return MappingProxyType(found)
