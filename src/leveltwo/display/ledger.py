"""The ledger on a page: the claims, what they rest on, and the rules that they cite."""

from collections.abc import Iterable

from leveltwo.display.graph import Box, svg
from leveltwo.display.tables import Markdown
from leveltwo.paper.appendix.index import CLAIMS
from leveltwo.paper.ledger import Claim
from leveltwo.paper.ledger.cited import RULES
from leveltwo.paper.ledger.presenting import rule_anchor
from leveltwo.paper.ledger.verdicts import WHOSE
from leveltwo.proofs.language.statements import Rule
from leveltwo.proofs.printing.markdown import badge, box, display, folded, glossary, ranges


def ledger_table(entries: Iterable[Claim], *, rules: bool = False) -> str:
    """Claims with their verdicts, each linked to its checks in the book, under a graph of what they use.

    With ``rules``, the cited rules that they rest on instead.
    """
    claims = list(entries)
    if rules:
        return Markdown("\n\n".join(_rule(rule, claims) for rule in RULES if _citing(rule, claims)))
    return Markdown("\n\n".join([*_graph(claims), *map(_entry, claims)]))


def _address(claim: Claim) -> str:
    return f"{claim.chapter}.ipynb#{claim.id if claim.comparison else f'claim-{claim.id}'}"


def _links(claims: Iterable[Claim]) -> str:
    return ", ".join(f'<a href="{_address(claim)}">{claim.id}</a>' for claim in claims)


def _citing(rule: Rule, claims: list[Claim]) -> list[Claim]:
    return [claim for claim in claims if rule.name in claim.cites]


def _entry(claim: Claim) -> str:
    if claim.comparison:
        how = f'<span id="step-{claim.id}-1">{claim.comparison.run()[1]}</span>.'
    else:
        how = f"{WHOSE[claim.origin]} ({claim.place}). Scope: {claim.scope}."
        how += f" Uses {_links(CLAIMS[name] for name in claim.uses)}." if claim.uses else ""
        how += f" Cites {', '.join(claim.cites)}." if claim.cites else ""
    summary = f'<p class="how">{badge(claim.verdict)} {_links([claim])}: {how}</p>'
    return box("entry", f"{claim.statement} {claim.added}", summary, anchor=f"claim-{claim.id}")


def _rule(rule: Rule, claims: list[Claim]) -> str:
    return box(
        "entry",
        f"**{rule.name[0].upper()}{rule.name[1:]}.** {rule.text}.",
        folded(
            "The formal statement",
            f"For every {ranges(rule.formula)}:",
            display(rule.formula),
            *glossary([rule.formula]),
        ),
        f'<p class="how">Cited by {_links(_citing(rule, claims))}.</p>',
        anchor=rule_anchor(rule),
    )


def _graph(claims: list[Claim]) -> list[str]:
    def node(claim: Claim) -> Box:
        style = f"verdict-{claim.verdict.replace(' ', '-')}" + ("" if claim in claims else " elsewhere")
        return Box(claim.id, _address(claim), style, f"{claim.id}: {claim.verdict}")

    proofs = [claim for claim in claims if not claim.comparison]
    edges = [(node(CLAIMS[name]), node(claim)) for claim in proofs for name in claim.uses]
    for rule in RULES:
        source = Box(rule.name, f"claims.ipynb#{rule_anchor(rule)}", "rule", f"{rule.name}: cited")
        edges += [(source, node(claim)) for claim in _citing(rule, proofs)]
    nodes = list(dict.fromkeys([*map(node, proofs), *(source for source, _ in edges)]))
    return [svg(nodes, edges, proofs[0].id)] if edges else []
