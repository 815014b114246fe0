"""A claim as Markdown for its page, and as JSON for `leveltwo verify`."""

import re
from collections.abc import Iterator
from functools import partial
from typing import Any

import sympy as sp

from leveltwo.paper.cited import RULES
from leveltwo.paper.sources import source
from leveltwo.paper.verdicts import UNDECIDED, Entry, Figure, proved_lemmas
from leveltwo.proofs.checker import check
from leveltwo.proofs.printing import Page, badge, display, folded, glossary, ranges, scope, shown
from leveltwo.proofs.statements import Chain, Evidence, Hypothesis, Line, Rule, Statement
from leveltwo.proofs.typesetting import displayed

_ABOUT_THE_SOURCE = "This runs by itself in a new notebook. Its helpers are internal, and may change."


def anchors(claim: Entry) -> dict[Line | Evidence, str]:
    return {step: f"step-{claim.id}-{number}" for number, step in enumerate(claim.steps, 1)}


def hypothesis_anchors(claim: Entry) -> dict[str, Hypothesis]:
    return {f"hypothesis-{claim.id}-{number}": h for number, h in enumerate(claim.hypotheses, 1)}


def rule_anchor(rule: Rule) -> str:
    return "rule-" + re.sub(r"\W+", "-", rule.name.lower().replace("'", ""))


def _reference(claim: Entry, lemma: Statement) -> str:
    if isinstance(lemma, Rule):
        return (
            f'<a href="claims.ipynb#{rule_anchor(lemma)}">{lemma.name}</a>'
            if lemma in RULES
            else f"“{lemma.text}”"
        )
    if isinstance(lemma, Line) and lemma.claim:
        return f'<a href="{lemma.chapter}.ipynb#claim-{lemma.claim}">{lemma.claim}</a>'
    steps = lemma.steps if isinstance(lemma, Chain) else [lemma]
    numbers = [number for number, step in enumerate(claim.steps, 1) if step in steps]
    if not numbers:
        return f"“{lemma.text}”"
    text = f"step {numbers[0]}" if len(numbers) == 1 else f"steps {numbers[0]} to {numbers[-1]}"
    return f'<a href="#step-{claim.id}-{numbers[0]}">{text}</a>'


def _formal(claim: Entry) -> Iterator[str]:
    """The statement that the checker sees."""
    if variables := ranges(claim.theorem, r"\colon"):
        yield f"For every {variables}"
    for number, (anchor, hypothesis) in enumerate(hypothesis_anchors(claim).items(), 1):
        name = f"Hypothesis {number}" if len(claim.hypotheses) > 1 else "Hypothesis"
        yield f'<div class="hypothesis" id="{anchor}">'
        yield f"**{name}{', which we added' if hypothesis.added else ''}:** {hypothesis.text}."
        yield from (display(hypothesis.conclusion), "</div>")
    yield from ("**Goal:**", display(claim.goal))


def _rests_on(claim: Entry) -> Iterator[str]:
    lines = [step for step in claim.steps if isinstance(step, Line)]
    results = [lemma for step in lines for lemma in proved_lemmas(step) if getattr(lemma, "claim", "")]
    rules = [rule for step in lines for rule in step.rules if rule in RULES]
    groups = (("Uses", dict.fromkeys(results)), ("Cites", dict.fromkeys(rules)))
    sentences = [
        f"{word} {', '.join(_reference(claim, lemma) for lemma in group)}." for word, group in groups if group
    ]
    if sentences:
        yield f'<p class="how">{" ".join(sentences)}</p>'
    for rule in claim.unchecked:
        yield f"**It rests on this sentence, which is not checked:** {rule.text}."
    if claim.verdict == UNDECIDED:
        yield f"**Undecided, because** {claim.flaw}."


def markdown(claim: Entry) -> str:
    link = f'<a class="claim-link" href="claims.ipynb#claim-{claim.id}">{claim.id}</a>'
    parts = [
        f'<div class="claim" id="claim-{claim.id}">',
        '<div class="claim-head">',
        f"**Claim** ({claim.place}). {claim.statement}",
        f'<p class="how">{badge(claim.verdict)} Scope: {claim.scope}. {link}</p>',
        "</div>",
    ]
    if claim.comparison:
        return "\n\n".join([*parts, claim.comparison()[1], "</div>"])
    if isinstance(claim.goal, sp.Basic):
        parts += ['<div class="formal">', *_formal(claim), *_rests_on(claim), "</div>"]
    page = Page(anchors(claim), claim.hypotheses, partial(_reference, claim))
    for title, section in claim.sections().items():
        items = [shown(item, page) for item in section]
        if items and claim.folded:
            parts.append(folded(f"<b>{title}</b>", *items))
        elif items:
            parts += [f'<p class="part">{title}</p>', *items]
    formulas = [claim.theorem] if isinstance(claim.goal, sp.Basic) else []
    formulas += [step.theorem for step in claim.steps if isinstance(step, Line)]
    parts += glossary(formulas)
    if code := source(claim):
        parts.append(folded("Show the SymPy source", _ABOUT_THE_SOURCE, f"```python\n{code}\n```"))
    return "\n\n".join([*parts, "</div>"])


def as_json(claim: Entry) -> dict[str, Any]:
    steps = []
    for step, anchor in anchors(claim).items():
        steps.append({"id": anchor, "text": step.text, "method": step.method, **vars(check(step))})
        if isinstance(step, Line):
            steps[-1] |= {
                "formula": displayed(step.conclusion),
                "scope": scope(step.settings(), step.about_a_loss),
            }
    if claim.comparison:
        status, detail = claim.comparison()
        rerun = {"text": Figure.text, "method": "numerical", "status": status, "detail": detail}
        steps.append({"id": f"step-{claim.id}-1", **rerun})
    plain = {
        name: getattr(claim, name) for name in ("id", "place", "statement", "scope", "verdict", "recorded")
    }
    formal = {
        "goal": displayed(claim.goal),
        "hypotheses": [displayed(hypothesis.conclusion) for hypothesis in claim.hypotheses],
        "uses": list(claim.uses),
        "cites": list(claim.cites),
    }
    return plain | formal | {"steps": steps}
