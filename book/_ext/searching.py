"""A Sphinx extension that gives book/_static/search.js the text of each page, to rank and to quote.

Sphinx's own index has single words only, and no formulas. The text is a script, since a page that is opened
from a folder may load no other kind of file.
"""

import html
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from docutils import nodes
from sphinx import addnodes

from leveltwo.proofs.language.variables import in_unicode

_SCRIPT = "page-texts.js"
_SIGNS = {
    "leq": "≤",
    "geq": "≥",
    "neq": "≠",
    "in": "∈",
    "to": "→",
    "sim": "∼",
    "sum": "∑",
    "prod": "∏",
    "int": "∫",
    "infty": "∞",
    "ell": "ℓ",
    "mid": "|",
    "cdot": "·",
    "times": "×",
    "ldots": "…",
    "sqrt": "√",
    "Vert": "‖",
    "|": "‖",
    "lambda": "λ",
    "Lambda": "Λ",
    ",": " ",
} | {name: f"{name} " for name in ("log", "exp", "sup", "lim", "min", "max")}
_ACCENTS = {"hat": "\u0302", "tilde": "\u0303", "bar": "\u0304"}


def readable(latex: str) -> str:
    """A formula as a line of text. Commands that only set the type are dropped."""
    text = re.sub(r"\\(hat|tilde|bar)\{(\\?\w+)\}", lambda found: found[2] + _ACCENTS[found[1]], latex)
    text = re.sub(r"\\[dt]?frac\{([^{}]*)\}\{([^{}]*)\}", r"(\1)/(\2)", in_unicode(text))
    text = re.sub(r"\\([A-Za-z]+|.)", lambda found: _SIGNS.get(found[1], ""), text)
    return re.sub(r"[{}]|\^(?=\*)", "", text)


def _text(node: nodes.Node) -> str:
    if isinstance(node, nodes.math):
        return readable(node.astext())
    if isinstance(node, nodes.raw):
        return ""
    if isinstance(node, nodes.row):
        return " · ".join(filter(None, map(_text, node.children)))
    return node.astext() if isinstance(node, nodes.Text) else "".join(map(_text, node.children))


def _passages(node: nodes.Node, anchor: str) -> Iterator[tuple[str, str, str]]:
    """The kind, the anchor and the text of each heading, paragraph, row of a table and block of code."""
    if isinstance(node, nodes.section):
        anchor = "" if isinstance(node.parent, nodes.document) else node["ids"][0]
    elif isinstance(node, addnodes.desc):
        anchor = next(iter(node[0]["ids"]), anchor)
    if isinstance(node, nodes.title) and isinstance(node.parent, nodes.section):
        kind = "heading"
    elif isinstance(node, nodes.paragraph) and isinstance(node.parent, nodes.section) and not anchor:
        kind = "opening"
    elif isinstance(node, nodes.paragraph | nodes.caption):
        kind = "prose"
    elif isinstance(node, nodes.raw):  # a claim's verdict, scope and id
        yield "prose", anchor, " ".join(html.unescape(re.sub(r"<[^>]*>", "", node.astext())).split())
        return
    elif isinstance(node, nodes.row):
        kind = "row"
    elif isinstance(node, nodes.literal_block | nodes.doctest_block | addnodes.desc_signature):
        kind = "code"
    else:
        for child in node.children:
            yield from _passages(child, anchor)
        return
    yield kind, anchor, " ".join(_text(node).split())


def keep_text(app: Any, tree: nodes.document, page: str) -> None:
    """In a file, for a later build that does not write this page again."""
    passages = [(kind, anchor, text) for kind, anchor, text in _passages(tree, "") if text or kind == "row"]
    _kept(app, page).write_text(json.dumps(passages), encoding="utf-8")


def _kept(app: Any, page: str) -> Path:
    return Path(app.doctreedir, f"{page}.text.json")


def write_script(app: Any, error: Exception | None) -> None:
    if error is None and app.builder.format == "html":
        in_order = app.env.collect_relations()
        texts = ", ".join(f'"{page}": {_kept(app, page).read_text(encoding="utf-8")}' for page in in_order)
        Path(app.outdir, "_static", _SCRIPT).write_text(
            f"const PAGE_TEXTS = {{{texts}}};\n", encoding="utf-8"
        )


def add_script(app: Any, page: str, template: str, context: dict[str, Any], tree: Any) -> None:
    if page == "search":
        app.add_js_file(_SCRIPT)


def setup(app: Any) -> dict[str, bool]:
    app.connect("doctree-resolved", keep_text, priority=900)
    app.connect("html-page-context", add_script)
    app.connect("build-finished", write_script)
    return {"parallel_read_safe": True}
