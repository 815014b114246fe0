"""Steps as Markdown, which the book and Jupyter both render."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial

from leveltwo.proofs.checker import BY_CERTIFICATE, CITED, PROVED, REFUTED, check
from leveltwo.proofs.logic import all_of
from leveltwo.proofs.settings import Setting, loss_named
from leveltwo.proofs.statements import FINITE, Chain, Evidence, Hypothesis, Line, Statement
from leveltwo.proofs.typesetting import (
    NARROW,
    WIDE,
    abbreviations,
    choices,
    chosen,
    declarations,
    displayed,
    fits,
    latex,
    unfolded,
)
from leveltwo.proofs.variables import Expr

_INLINE_ROOM = 26  # letters; maths within a sentence is set larger, and cannot scroll


@dataclass(frozen=True)
class Page:
    """What surrounds the steps: their anchors, the hypotheses printed above them, and how to name a lemma."""

    anchors: dict[Line | Evidence, str] = field(default_factory=dict)
    stated: Sequence[Hypothesis] = ()
    reference: Callable[[Statement], str] = lambda lemma: f"“{lemma.text}”"


def badge(verdict: str) -> str:
    return f'<b class="verdict verdict-{verdict.replace(" ", "-")}">{verdict}</b>'


def maths(text: str) -> str:
    return f"$$\n{text}\n$$"


def fitted(written: Callable[[float], str]) -> str:
    """A display, from its LaTeX for a given room. The book shows the layout that suits its column."""
    wide, narrow = maths(written(WIDE)), maths(written(NARROW))
    if wide == narrow:
        return wide
    unseen = '<div class="narrow" style="display: none">'  # Jupyter strips the attribute `hidden`
    layouts = ['<div class="wide">', wide, "</div>", unseen, narrow, "</div>"]
    return "\n\n".join(['<div class="fitted">', *layouts, "</div>"])


def display(formula: Expr, *, continued: bool = False) -> str:
    return fitted(partial(displayed, formula, continued=continued))


def folded(summary: str, *parts: str) -> str:
    return "\n\n".join([f"<details><summary>{summary}</summary>", *parts, "</details>"])


def scope(settings: Sequence[Setting], about_a_loss: bool) -> str:
    losses = dict.fromkeys(loss_named(setting.loss).title for setting in settings if about_a_loss)
    counts = dict.fromkeys(str(setting.classes) for setting in settings if setting.classes)
    classes = "any K" if any(setting.classes is None for setting in settings) else f"K = {', '.join(counts)}"
    return "; ".join(filter(None, [", ".join(losses), classes]))


def ranges(formula: Expr, end: str = "") -> str:
    """The punctuation goes inside the maths, or a line could begin with it."""
    listed = ",$ $".join(declarations(formula))
    return listed and f"${listed}{end}$"


def glossary(formulas: Iterable[Expr]) -> list[str]:
    definitions = dict.fromkeys(fitted(partial(unfolded, name)) for name in abbreviations(formulas))
    return [folded("Unfold the abbreviations", *definitions)] if definitions else []


def markdown(item: Line | Chain) -> str:
    """A step or a derivation by itself."""
    steps = item.steps if isinstance(item, Chain) else [item]
    return "\n\n".join([shown(item, Page()), *glossary(step.theorem for step in steps)])


def shown(item: Line | Chain | Evidence, page: Page) -> str:
    if not isinstance(item, Chain):
        return _step(item, page, None)
    parts = [_step(step, page, before) for before, step in zip([None, *item.steps], item.steps, strict=False)]
    if (result := check(item)).status not in (PROVED, CITED):
        parts.append(f"{badge(result.status)} as a chain: {result.detail}.")
    elif not page.anchors:
        under = "; where all that its steps suppose is true" if item.hypotheses else ""
        parts.append(
            f'<p class="how">The chain holds for: {scope(item.settings(), item.about_a_loss)}{under}.</p>'
        )
    return "\n\n".join(['<div class="chain">', f"**{item.text}**", *parts, "</div>"])


def _step(step: Line | Evidence, page: Page, before: Line | None) -> str:
    anchor = page.anchors.get(step)
    number = f'<a class="step-number" href="#{anchor}">{anchor.rpartition("-")[2]}.</a> ' if anchor else ""
    parts = [f'<div class="step" id="{anchor}">' if anchor else '<div class="step">']
    result = check(step)
    if isinstance(step, Evidence):
        return "\n\n".join(
            [*parts, f"{number}{step.text}: {result.detail}. {badge(result.status)}", "</div>"]
        )
    place = f' <span class="source">({step.source})</span>' if step.source else ""
    parts.append(f"{number}{step.text}{place}:")
    printed = [h.conclusion for h in (*page.stated, *(before.hypotheses if before else ()))]
    local = [h.conclusion for h in step.hypotheses if h.conclusion not in printed and h.text != FINITE]
    texts = [latex(formula) for formula in local]
    if local and all(fits(text, _INLINE_ROOM) for text in texts):
        parts.append(f"*Suppose that* {' *and* '.join(f'${text}$' for text in texts)}. *Then*")
    elif local:
        parts += ["*Suppose that*", display(all_of(*local)), "*Then*"]
    continued = before is not None and getattr(before, "rhs", None) == getattr(step, "lhs", None)
    parts.append(display(step.conclusion, continued=continued))
    if anchor and step.choose:
        parts.append(_witnesses(step))
    details = _details(step, page)
    if anchor and result.status in (PROVED, CITED):
        return "\n\n".join([*parts, folded(badge(result.status), details), "</div>"])
    return "\n\n".join([*parts, '<div class="how">', f"{badge(result.status)} {details}", "</div>", "</div>"])


def _witnesses(step: Line) -> str:
    texts = [chosen(variable, value) for variable, value in step.choose.items()]
    if all(fits(text, _INLINE_ROOM) for text in texts):
        return f"with {', '.join(f'${text}$' for text in texts)}."
    return f"with\n\n{fitted(partial(choices, step.choose))}"


def _certificate(step: Line) -> str:
    text = latex(step.certificate)
    gap = f" ${text}$." if fits(text, _INLINE_ROOM) else f"\n\n{display(step.certificate)}\n\n"
    return f"The gap between the sides is{gap}"


def _details(step: Line, page: Page) -> str:
    result = check(step)
    sentences = [f"{result.detail[0].upper()}{result.detail[1:]}."]
    lemmas = dict.fromkeys(
        lemma.statement for lemma in step.lemmas if not isinstance(lemma.statement, Hypothesis)
    )
    if lemmas:
        sentences.append(f"Uses {', '.join(map(page.reference, lemmas))}.")
    if result.detail.startswith(BY_CERTIFICATE):
        sentences.append(_certificate(step))
    where = [scope(step.settings(), step.about_a_loss), ranges(step.theorem)]
    if result.status != REFUTED and any(hypothesis.text == FINITE for hypothesis in step.hypotheses):
        where.append("wherever the loss, and each expectation that involves it, is finite")
    return " ".join([*sentences, f"Scope: {'; '.join(filter(None, where))}."])
