"""Steps as Markdown, which the book and Jupyter both render."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field

from leveltwo.proofs.kernel.checker import BY_CERTIFICATE, CITED, PROVED, REFUTED, check
from leveltwo.proofs.language.declarations import declared
from leveltwo.proofs.language.formulas import Compare, implies
from leveltwo.proofs.language.settings import Setting, loss_named
from leveltwo.proofs.language.statements import FINITE, Chain, Evidence, Hypothesis, Line, Statement
from leveltwo.proofs.language.terms import Named
from leveltwo.proofs.language.variables import Expr, free
from leveltwo.proofs.printing.latex import abbreviations, chosen, latex
from leveltwo.proofs.printing.sentences import maths, sentences


@dataclass(frozen=True)
class Page:
    """What surrounds the steps: their anchors, the hypotheses printed above them, and how to name a lemma.

    A step that is shown ``above`` has its anchor there.
    """

    anchors: dict[Line | Evidence, str] = field(default_factory=dict)
    stated: Sequence[Hypothesis] = ()
    reference: Callable[[Statement], str] = lambda lemma: f"“{lemma.text}”"
    above: Collection[Statement] = ()


def badge(verdict: str) -> str:
    return f'<b class="verdict verdict-{verdict.replace(" ", "-")}">{verdict}</b>'


def box(kind: str, *parts: str, anchor: str | None = None) -> str:
    return "\n\n".join([f'<div class="{kind}"' + (f' id="{anchor}">' if anchor else ">"), *parts, "</div>"])


def display(formula: Expr, lead: str = "") -> str:
    """One sentence, or a list of several."""
    first, *rest = lines = sentences(formula, lead)
    return box("formula", "\n".join(lines) if rest else first.removeprefix("- "))


def folded(summary: str, *parts: str) -> str:
    return "\n\n".join([f"<details><summary>{summary}</summary>", *parts, "</details>"])


def scope(settings: Sequence[Setting], about_a_loss: bool) -> str:
    losses = dict.fromkeys(loss_named(setting.loss).title for setting in settings if about_a_loss)
    counts = dict.fromkeys(str(setting.classes) for setting in settings if setting.classes)
    classes = "any K" if any(setting.classes is None for setting in settings) else f"K = {', '.join(counts)}"
    return "; ".join(filter(None, [", ".join(losses), classes]))


def ranges(formula: Expr) -> str:
    """What each free variable ranges over."""
    variables = sorted(free(formula), key=lambda variable: (type(variable).__name__, variable.name))
    return ", ".join(f"${declared(variable)}$" for variable in variables)


def glossary(formulas: Iterable[Expr]) -> list[str]:
    definitions = dict.fromkeys(
        display(Compare(name, "==", name.definition))
        if isinstance(name, Named)
        else display(name.definition, f"${latex(name)}$ means that ")
        for name in abbreviations(formulas)
    )
    return [folded("Unfold the abbreviations", *definitions)] if definitions else []


def markdown(item: Line | Chain) -> str:
    """A step or a derivation by itself."""
    steps = getattr(item, "steps", [item])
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
    return box("chain", f"**{item.text}**", *parts)


def supposing(step: Statement, *stated: Hypothesis) -> Expr:
    """Its conclusion, under those of its hypotheses that the page does not have already."""
    return implies(*(h.conclusion for h in step.beyond(stated) if h.text != FINITE), step.conclusion)


def _step(step: Line | Evidence, page: Page, before: Line | None) -> str:
    anchor, result = page.anchors.get(step), check(step)
    number = f'<a class="step-number" href="#{anchor}">{anchor.rpartition("-")[2]}.</a> ' if anchor else ""
    if isinstance(step, Evidence):
        return box("step", f"{number}{step.text}: {result.detail}. {badge(result.status)}", anchor=anchor)
    parts = [
        f"{number}{step.text}" + (f' <span class="source">({step.source})</span>:' if step.source else ":")
    ]
    parts.append(display(supposing(step, *page.stated, *(before.hypotheses if before else ()))))
    if anchor and step.choose:
        parts.append(box("formula", f"Take {', '.join(f'${chosen(*x)}$' for x in step.choose.items())}."))
    if anchor and result.status in (PROVED, CITED):
        parts.append(folded(badge(result.status), box("formula", _details(step, page))))
    else:
        parts.append(box("how formula", f"{badge(result.status)} {_details(step, page)}"))
    return box("step", *parts, anchor=None if step in page.above else anchor)


def _details(step: Line, page: Page) -> str:
    result = check(step)
    said = [f"{result.detail[0].upper()}{result.detail[1:]}."]
    lemmas = dict.fromkeys(
        lemma.statement for lemma in step.lemmas if not isinstance(lemma.statement, Hypothesis)
    )
    if lemmas:
        said.append(f"Uses {', '.join(map(page.reference, lemmas))}.")
    if result.detail.startswith(BY_CERTIFICATE):
        said.append(f"The gap between the sides is {maths(step.certificate)}.")
    where = [scope(step.settings(), step.about_a_loss), ranges(step.theorem)]
    if result.status != REFUTED and any(hypothesis.text == FINITE for hypothesis in step.hypotheses):
        where.append("wherever the loss, and each expectation that involves it, is finite")
    return " ".join([*said, f"Scope: {'; '.join(filter(None, where))}."])
