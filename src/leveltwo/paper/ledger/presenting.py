"""A claim as Markdown for its page, and as JSON for `leveltwo verify`."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from leveltwo.paper.ledger.cited import RULES
from leveltwo.paper.ledger.verdicts import UNDECIDED, WHOSE, Entry, proved_lemmas, steps_of
from leveltwo.proofs.kernel.checker import check
from leveltwo.proofs.language.formulas import And, Called, Compare, Integrable
from leveltwo.proofs.language.statements import Evidence, Hypothesis, Line, Rule
from leveltwo.proofs.printing.latex import aligned, latex
from leveltwo.proofs.printing.markdown import (
    Page,
    badge,
    box,
    display,
    folded,
    glossary,
    ranges,
    scope,
    shown,
    supposing,
)
from leveltwo.proofs.printing.sentences import maths, paragraphs

_GREEK = str.maketrans({"λ": r"\(\lambda\)", "θ": r"\(\theta\)", "Ω": r"\(\Omega\)", "₁": r"\(_1\)"})


def anchors(claim: Entry) -> dict[Line | Evidence, str]:
    return {step: f"step-{claim.id}-{number}" for number, step in enumerate(claim.steps, 1)}


def hypothesis_anchors(claim: Entry) -> dict[str, Hypothesis]:
    return {f"hypothesis-{claim.id}-{number}": h for number, h in enumerate(claim.hypotheses, 1)}


def rule_anchor(rule: Rule) -> str:
    return "rule-" + re.sub(r"\W+", "-", rule.name.lower().replace("'", ""))


def _reference(claim: Entry, lemma: Any) -> str:
    if lemma in RULES:
        return f'<a href="claims.ipynb#{rule_anchor(lemma)}">{lemma.name}</a>'
    if getattr(lemma, "claim", ""):
        return f'<a href="{lemma.chapter}.ipynb#claim-{lemma.claim}">{lemma.claim}</a>'
    numbers = [number for number, step in enumerate(claim.steps, 1) if step in steps_of([lemma])]
    if not numbers:
        return f"“{lemma.text}”"
    text = f"step {numbers[0]}" if len(numbers) == 1 else f"steps {numbers[0]} to {numbers[-1]}"
    return f'<a href="#step-{claim.id}-{numbers[0]}">{text}</a>'


def _formal(claim: Entry) -> str:
    """The statement that the checker sees."""
    parts = [f"For every {variables}:"] if (variables := ranges(claim.theorem)) else []
    for number, (anchor, hypothesis) in enumerate(hypothesis_anchors(claim).items(), 1):
        name = f"**Hypothesis {number}{', which we added' if hypothesis.added else ''}:** {hypothesis.text}."
        parts.append(box("hypothesis", name, display(hypothesis.conclusion), anchor=anchor))
    return box("formal", *parts, "**Goal:**", display(claim.goal), *_rests_on(claim))


def _display(claim: Entry, words: str, items: Sequence[Any]) -> str:
    """One display of a printed proof. Each line has its reason and its mark."""
    if isinstance(first := items[0], Hypothesis):
        return box("display", words, box("formula", maths(first.conclusion)))
    rows = [
        box(
            "step",
            box("formula", maths(step.rhs, step.conclusion.sign)),
            f"{badge(check(step).status)} {step.text}. {_reference(claim, step)}",
            anchor=anchors(claim)[step],
        )
        for step in items
    ]
    return box("display", words, box("aligned", box("formula", maths(first.lhs)), box("rows", *rows)))


def as_latex(claim: Entry) -> str:
    """A paragraph for each display. Where a row is full, amsmath puts its reason under it.

    A printed proof has the appendix's displays. Any other claim starts with its statement and its verdict.
    """
    checks = [*claim.vacuous, *(claim.proof or claim.counterexample)]
    own: Any = [(f"{item.text}:", steps_of([item])) for item in checks if not isinstance(item, Evidence)]
    head = (
        f"{WHOSE[claim.origin]} ({claim.place}). {claim.statement} Verdict: {claim.verdict}. "
        f"Scope: {claim.scope}. The formal statement:\n{paragraphs(claim.theorem)}"
    )
    parts = [] if claim.displays else [head]
    for words, items in claim.displays or own:
        if isinstance(items[0], Hypothesis) or not (claim.displays or items[1:]):
            parts.append(f"{words}\n{paragraphs(supposing(items[0], *claim.hypotheses))}")
        else:
            reasons = (f"\n    \\tag*{{\\scriptsize {step.text}}}" for step in items)
            parts.append(f"{words}\n{aligned([step.as_written for step in items], reasons)}")
    return "\n\n".join(parts).translate(_GREEK)


def _rests_on(claim: Entry) -> Iterator[str]:
    results = [lemma for step in claim.lines for lemma in proved_lemmas(step) if getattr(lemma, "claim", "")]
    rules = [rule for step in claim.lines for rule in step.rules if rule in RULES]
    for word, group in ("Uses", results), ("Cites", rules):
        if links := ", ".join(_reference(claim, lemma) for lemma in dict.fromkeys(group)):
            yield f'<p class="how">{word} {links}.</p>'


def _warnings(claim: Entry) -> Iterator[str]:
    for rule in claim.unchecked:
        yield f"**It rests on this sentence, which is not checked:** {rule.text}."
    if claim.verdict == UNDECIDED:
        yield f"**Undecided, because** {claim.flaw}."


def _headline(claim: Entry) -> list[str]:
    """A goal that ends in a comparison, whole but for the parts that only say that something exists."""
    parts = claim.goal.args if isinstance(claim.goal, And) else [claim.goal]
    if claim.displays or not isinstance(parts[-1], Compare):
        return []
    return [display(part) for part in parts if not isinstance(part, And | Called | Integrable)]


def markdown(claim: Entry) -> str:
    """Open on the page are the sentence, the verdict and any printed proof. The rest is folded."""
    head = box(
        "claim-head",
        f"**{WHOSE[claim.origin]}** ({claim.place}). {claim.statement} {claim.added}",
        *([claim.comparison.run()[1]] if claim.comparison else [*_headline(claim), *_warnings(claim)]),
        f'<p class="how">{badge(claim.verdict)} Scope: {claim.scope}. '
        f'<a class="claim-link" href="claims.ipynb#claim-{claim.id}">{claim.id}</a></p>',
    )
    if claim.comparison or claim.goal is None:
        return box("claim", head, anchor=f"claim-{claim.id}")
    above = [step for _, items in claim.displays for step in items]
    page, checks = Page(anchors(claim), claim.hypotheses, partial(_reference, claim), above), [_formal(claim)]
    for title, section in claim.sections().items():
        if section:
            checks += [f'<p class="part">{title}</p>', *(shown(item, page) for item in section)]
    checks += glossary([claim.theorem, *(step.theorem for step in claim.lines)])
    parts = [_display(claim, *each) for each in claim.displays]
    parts.append(folded("The formal statement, and how it was checked", *checks))
    if claim.displays:
        parts.append(folded("Copy the displays as LaTeX", f"```latex\n{as_latex(claim)}\n```"))
    return box("claim", head, *parts, anchor=f"claim-{claim.id}")


def as_json(claim: Entry) -> dict[str, Any]:
    steps = []
    for step, anchor in anchors(claim).items():
        steps.append({"id": anchor, "text": step.text, "method": step.method, **vars(check(step))})
        if isinstance(step, Line):
            steps[-1] |= {
                "formula": latex(step.conclusion),
                "scope": scope(step.settings(), step.about_a_loss),
            }
    if claim.comparison:
        status, detail = claim.comparison.run()
        rerun = {"text": claim.comparison.text, "method": "numerical", "status": status, "detail": detail}
        steps.append({"id": f"step-{claim.id}-1", **rerun})
    plain = {
        name: getattr(claim, name)
        for name in ("id", "place", "origin", "statement", "scope", "verdict", "recorded")
    }
    formal = {
        "goal": latex(claim.goal),
        "hypotheses": [latex(hypothesis.conclusion) for hypothesis in claim.hypotheses],
        "uses": list(claim.uses),
        "cites": list(claim.cites),
    }
    return plain | formal | {"steps": steps}
