"""How a verdict follows from a claim's goal and its checks."""

from collections.abc import Iterable, Sequence
from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from typing import Any, TypeAlias

import sympy as sp

from leveltwo.paper.ledger.cited import RULES
from leveltwo.proofs.kernel.checker import CITED, PROVED, check, holds
from leveltwo.proofs.language.formulas import Called, Compare, Exists, all_of, implies
from leveltwo.proofs.language.from_sympy import adopted
from leveltwo.proofs.language.settings import Setting
from leveltwo.proofs.language.statements import Chain, Evidence, Hypothesis, Line, Rule, covering
from leveltwo.proofs.language.terms import bare
from leveltwo.proofs.language.variables import Expr, free
from leveltwo.proofs.values.choices import Choice

Check: TypeAlias = Line | Chain | Evidence

HOLDS, ADDED, TRIVIAL = "holds", "holds with an added hypothesis", "holds only in a trivial case"
FALSE, SUPPORTED, UNDECIDED = "counterexample", "numerically supported", "undecided"
PARTLY = "partly checked"
PAPER, NOTE, READING, OURS = "paper", "note", "our reading", "ours"
WHOSE = {PAPER: "The paper's claim", NOTE: "The note's claim", READING: "Our reading", OURS: "Our claim"}


@dataclass(frozen=True, eq=False)
class Entry:
    """A claim without its display. `Claim` describes the fields."""

    id: str
    place: str
    chapter: str
    statement: str
    scope: str
    recorded: str
    _: KW_ONLY
    origin: str = OURS
    goal: Expr = None
    hypotheses: Sequence[Hypothesis] = ()
    losses: tuple[str, ...] = ("any",)
    classes: tuple[int, ...] = ()
    uses: tuple[str, ...] = ()
    proof: Sequence[Check] = ()
    counterexample: Sequence[Check] = ()  # with a proof: it shows that the added hypotheses are needed
    trivial_case: Expr = None
    vacuous: Sequence[Check] = ()  # shows that the hypotheses force the trivial case
    evidence: Sequence[Evidence] = ()
    comparison: Evidence | None = None  # of a published figure: its rerun, which gives the verdict
    choices: Sequence[Choice] = ()  # the values that `at` gives to variables that a reader does not
    # Of a printed proof: each of its displays, as the words before it and its steps, or one hypothesis
    displays: Sequence[tuple[str, Sequence[Any]]] = ()

    @property
    def verdict(self) -> str:
        """The verdict that the goal and the checks give now. Samples alone never give "holds"."""
        if self.comparison:
            return self.comparison.run()[0] if _same(self.comparison.about, self.goal) else UNDECIDED
        if self.flaw:
            return UNDECIDED
        if self.unchecked:
            return PARTLY
        if not self._argument:
            return FALSE if self.counterexample else SUPPORTED
        return TRIVIAL if self.vacuous else ADDED if self.added else HOLDS

    @property
    def added(self) -> str:
        """The hypotheses that we added, in words. It is empty if there are none."""
        return " ".join(f"**Added hypothesis:** {h.text}." for h in self.hypotheses if h.added)

    @property
    def theorem(self) -> Expr:
        return implies(*(hypothesis.conclusion for hypothesis in self.hypotheses), self.goal)

    @property
    def steps(self) -> list[Line | Evidence]:
        """Every step of every check, in order."""
        return [step for section in self.sections().values() for step in steps_of(section)]

    @property
    def lines(self) -> list[Line]:
        return [step for step in self.steps if isinstance(step, Line)]

    @property
    def cites(self) -> tuple[str, ...]:
        """The names of the cited rules that its own steps apply."""
        return tuple(dict.fromkeys(rule.name for step in self.lines for rule in step.rules))

    @property
    def result(self) -> Any:
        """The last step of the proof, for other proofs to use."""
        return self.proof[-1]

    @property
    def results(self) -> list[Line]:
        """Its result and those of the claims behind it, for a reader's step to use."""
        if not self._argument:
            raise ValueError(f"The claim {self.id!r} has no proof, so no step can use it.")
        steps = behind(self.result, through_claims=True)
        return [step for step in steps if isinstance(step, Line) and step.claim]

    @property
    def unchecked(self) -> list[Rule]:
        """The sentences that it rests on, through other claims too, that are neither proved nor cited."""
        reached = behind(*self.lines, through_claims=True)
        rules = (rule for step in steps_of(reached) if isinstance(step, Line) for rule in step.rules)
        return [rule for rule in dict.fromkeys(rules) if rule not in RULES]

    @cached_property
    def flaw(self) -> str | None:
        """Why the checks do not settle the goal."""
        items = [item for section in self.sections().values() for item in section]
        if self.goal is None or not items:
            return "it needs a goal, and a check of that goal"
        if not self.losses or any(count < 2 for count in self.classes):
            return "its scope needs a loss, and at least two classes"
        if self._argument and self.added and not self.counterexample:
            return "no example shows that its added hypothesis is needed"
        if self.vacuous and not _fixes_a_variable(self.trivial_case, self.theorem):
            return "its trivial case does not fix one of its variables"
        if self._argument and not self._proves(self._argument[-1], self.goal, whole=True):
            return "its proof does not end in its goal, under its hypotheses and for its whole scope"
        if self.counterexample and not self._refutes(self.counterexample[-1]):
            return "its counterexample does not meet the stated hypotheses and break the goal"
        if self.vacuous and not self._proves(self.vacuous[-1], self.trivial_case, whole=False):
            return "its hypotheses are not shown to force the trivial case"
        if not (self._argument or self.counterexample) and not any(
            isinstance(item, Evidence) and _same(item.about, self.goal) for item in items
        ):
            return "no experiment is about its goal"
        return self._borrowed(items) or next(
            (
                f"a check is {result.status}: {result.detail}"
                for result in map(check, items)
                if result.status in ("refuted", "undecided")
            ),
            None,
        )

    @property
    def _argument(self) -> list[Line | Chain]:
        return [item for item in self.proof if not isinstance(item, Evidence)]

    def settings(self) -> list[Setting]:
        return [Setting(loss, count) for loss in self.losses for count in self.classes or [None]]

    def _proves(self, last: Check, goal: Expr, *, whole: bool) -> bool:
        """With ``whole``, it takes every hypothesis, and so has shown that each of them is defined."""
        if isinstance(last, Evidence) or check(last).status not in (PROVED, CITED):
            return False
        assumed, stated = ({h.conclusion for h in side} for side in (last.hypotheses, self.hypotheses))
        covered = all(any(holds(last, own) for own in covering(last, setting)) for setting in self.settings())
        return (
            _same(last.conclusion, goal) and (assumed == stated if whole else assumed <= stated) and covered
        )

    def _refutes(self, last: Check) -> bool:
        if not isinstance(last, Line) or last.hypotheses:
            return False
        stated = [h for h in self.hypotheses if not (self._argument and h.added)]
        within = any(wide.covers(own) for wide in self.settings() for own in last.settings())
        return within and _same(last.conclusion, broken(self.goal, stated))

    def _borrowed(self, items: list[Check]) -> str | None:
        """The page must show everything that the checks rest on, or link to the claim that does."""
        for step in self.lines:
            for lemma in proved_lemmas(step):
                if lemma not in items and getattr(lemma, "claim", "") not in self.uses:
                    return f"it rests on {lemma.text!r}, which is neither among its steps nor in `uses`"
        return None

    def sections(self) -> dict[str, Sequence[Check]]:
        return {
            "When the hypotheses are met": self.vacuous,
            "Proof": self.proof,
            "Without the added hypothesis" if self.proof else "Counterexample": self.counterexample,
            "Numerical evidence": self.evidence,
        }


def _fixes_a_variable(case: Expr, theorem: Expr) -> bool:
    is_an_equation = isinstance(case, Compare) and case.sign == "=="
    return is_an_equation and case.lhs in theorem.free_symbols and bool(case.rhs.is_Rational)


def _same(first: Expr, second: Expr) -> bool:
    return (
        isinstance(first, sp.Basic)
        and isinstance(second, sp.Basic)
        and bare(adopted(first)) == bare(adopted(second))
    )


def steps_of(items: Iterable[Check]) -> list[Line | Evidence]:
    return [step for item in items for step in getattr(item, "steps", [item])]


def proved_lemmas(item: Line | Chain) -> list[Line | Chain]:
    lemmas = (lemma.statement for step in getattr(item, "steps", [item]) for lemma in step.lemmas)
    return [lemma for lemma in lemmas if isinstance(lemma, Line | Chain)]


def behind(*ends: Line | Chain, through_claims: bool = False) -> list[Line | Chain]:
    """The steps that lead to these, in the order written. It stops at other claims' results."""
    order: list[Line | Chain] = []

    def visit(item: Line | Chain) -> None:
        for lemma in proved_lemmas(item):
            if lemma not in order and (through_claims or not getattr(lemma, "claim", "")):
                visit(lemma)
        order.append(item)

    for end in ends:
        if end not in order:
            visit(end)
    return sorted(order, key=lambda item: item.written)


def broken(goal: Expr, hypotheses: Iterable[Hypothesis]) -> Expr:
    """That some values of the variables meet the hypotheses and not the goal."""
    formula = all_of(*(hypothesis.conclusion for hypothesis in hypotheses), sp.Not(goal))
    for variable in sorted(free(formula), key=str):
        formula = Exists(formula, variable)
    return Called(r"\text{the hypotheses hold, and the goal fails}", formula)
