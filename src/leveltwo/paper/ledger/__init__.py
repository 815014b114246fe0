"""A claim, and how to state one."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from leveltwo.paper.ledger import presenting
from leveltwo.paper.ledger.verdicts import HOLDS, Entry, behind, broken, proved_lemmas
from leveltwo.proofs.language.statements import Chain, Hypothesis, Line
from leveltwo.proofs.language.substitution import parts
from leveltwo.proofs.language.terms import L1
from leveltwo.proofs.language.variables import Expr
from leveltwo.proofs.printing.markdown import scope
from leveltwo.proofs.steps import line
from leveltwo.proofs.values.valuation import Argument, Valued


class Claim(Entry, Valued):
    """One entry of the ledger. In a notebook it shows its statement and its verdict, with every step folded.

    Attributes
    ----------
    id, place, statement, scope
        A stable name, where the claim is made, what it says, and what the checks cover.
    origin
        Whose it is: ``"paper"``, ``"note"``, ``"our reading"`` of the paper, or ``"ours"``.
    goal, hypotheses
        The formal statement: the goal holds for all values of its variables that meet the hypotheses.
    uses
        The ids of the claims that its checks rest on.
    recorded
        The verdict that the book's prose was written for.
    """

    def argument(self) -> Argument:
        if self.comparison:
            return Argument({f"step-{self.id}-1": self.comparison}, {}, self.settings(), ())
        steps = {anchor: step for step, anchor in presenting.anchors(self).items()}
        unproved = self.goal if self.counterexample and not self.proof else None
        hypotheses = presenting.hypothesis_anchors(self) if self.proof or self.counterexample else {}
        if self.vacuous:
            hypotheses["forced"] = Hypothesis(
                "the one case that these hypotheses are proved to allow", self.trivial_case
            )
        return Argument(steps, hypotheses, self.settings(), self.choices, unproved, is_proved=True)

    def to_latex(self) -> str:
        """Its proof with its words and reasons, for amsmath and amssymb. A blank line follows each display.

        A printed proof has the appendix's displays, and each of those fits a 16:9 Beamer frame in small type.
        Any other claim starts with its statement and its verdict.
        """
        return presenting.as_latex(self)

    def __repr__(self) -> str:
        """Its fields would spell out every step, and all that each rests on."""
        return f"Claim(id={self.id!r}, place={self.place!r}, statement={self.statement!r})"

    def _repr_markdown_(self) -> str:
        return presenting.markdown(self)


def example(
    text: str,
    goal: Expr,
    hypotheses: Iterable[Hypothesis],
    values: Mapping[Expr, Expr],
    *using: Any,
    **options: Any,
) -> Line:
    """The last step of a counterexample. It need not meet the hypotheses that we added."""
    return line(text, broken(goal, [h for h in hypotheses if not h.added]), *using, choose=values, **options)


def stated(
    id: str,
    place: str,
    statement: str,
    last: Line | None = None,
    *,
    chapter: str,
    counterexample: Line | None = None,
    trivial: Line | None = None,
    recorded: str = HOLDS,
    about: str = "",
    **fields: Any,
) -> Claim:
    """A claim from the last steps of its checks. A proved one states what its last step does."""
    if last:
        last = replace(last, claim=id, chapter=chapter, of_the_book=True)
        fields |= {
            "goal": last.conclusion,
            "hypotheses": last.hypotheses,
            "losses": last.losses,
            "classes": last.classes,
        }
    shown: list[Line | Chain] = []
    for section, end in (("vacuous", trivial), ("proof", last), ("counterexample", counterexample)):
        fields[section] = [item for item in behind(end) if item not in shown] if end else []
        shown += fields[section]
    results = (getattr(lemma, "claim", "") for item in shown for lemma in proved_lemmas(item))
    claim = Claim(
        id,
        place,
        chapter,
        statement,
        about,
        recorded,
        uses=tuple(dict.fromkeys(filter(None, results))),
        trivial_case=trivial and trivial.conclusion,
        **fields,
    )
    for item in [*shown, *claim.steps]:
        if isinstance(item, Line | Chain) and not item.choices:
            item.choices.extend(claim.choices)
    about_a_loss = any(isinstance(part, L1) for part in parts(claim.theorem))
    return replace(claim, scope="; ".join(filter(None, [about, scope(claim.settings(), about_a_loss)])))
