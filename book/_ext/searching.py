"""A Sphinx extension that gives the search page each page's text, by which book/_static/search.js ranks.

Sphinx's own index has single words only. The text is a script, since a page that is opened from a folder
may load no other kind of file.
"""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from docutils import nodes

_SCRIPT = "page-texts.js"


def _joined(parts: Iterable[nodes.Element]) -> str:
    """The bar is neither a space nor punctuation, so that no phrase runs from one part into the next."""
    return " | ".join(part.astext() for part in parts)


def _texts(tree: nodes.document) -> dict[str, str]:
    """The opening is the paragraphs before the first subheading. Code is not in a paragraph."""
    sections = list(tree.findall(nodes.section))
    return {
        "headings": _joined(title for section in sections for title in section[:1]),
        "opening": _joined(
            part for section in sections[:1] for part in section if isinstance(part, nodes.paragraph)
        ),
        "prose": _joined(tree.findall(nodes.paragraph)),
    }


def keep_texts(app: Any, tree: nodes.document) -> None:
    """In the environment, which Sphinx stores for the pages that a later build does not read again."""
    vars(app.env).setdefault("page_texts", {})[app.env.docname] = _texts(tree)


def write_script(app: Any, error: Exception | None) -> None:
    if error is None and app.builder.format == "html":
        in_order = app.env.collect_relations()
        texts = {page: app.env.page_texts[page] for page in in_order}
        script = f"const PAGE_TEXTS = {json.dumps(texts)};\n"
        Path(app.outdir, "_static", _SCRIPT).write_text(script, encoding="utf-8")


def add_script(app: Any, page: str, template: str, context: dict[str, Any], tree: Any) -> None:
    if page == "search":
        app.add_js_file(_SCRIPT)


def setup(app: Any) -> dict[str, bool]:
    app.connect("doctree-read", keep_texts, priority=900)
    app.connect("html-page-context", add_script)
    app.connect("build-finished", write_script)
    return {"parallel_read_safe": False}
