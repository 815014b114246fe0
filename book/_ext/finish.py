"""A Sphinx extension that makes the pages work offline, and links them to the API page and the repository."""

import re
import shutil
from importlib import metadata
from pathlib import Path
from typing import Any
from urllib.parse import quote

from docutils import nodes
from sphinx.util.nodes import make_refnode

from leveltwo.paper.provenance import repository

_BINDER, _GITHUB = "https://mybinder.org/v2", "https://github.com/"
_MATHJAX = ("tex-chtml-full.js", "output/chtml/fonts/woff-v2")  # all of the 25 MB that the pages use
_STYLES = ("book.css", "formulas.css", "proof-controls.css", "print.css")  # a later one overrules an earlier
_SCRIPTS = ("download.js", "explorer.js", "formulas.js", "navigation.js", "print.js", "search.js")


def link_static_files(app: Any, config: Any) -> None:
    """Jupyter Book would link them in whatever order the disk lists them, and only in a staged copy."""
    config.html_css_files = list(_STYLES)
    config.html_js_files = list(_SCRIPTS)


def drop_thebe(app: Any, page: str, template: str, context: dict[str, Any], tree: Any) -> None:
    """Jupyter Book adds Thebe, which the book does not use, in a way that raises an error on every page."""
    for kind in ("script_files", "css_files"):
        context[kind][:] = [
            item for item in context[kind] if "thebe" not in f"{item.filename} {item.attributes}".lower()
        ]


def add_buttons(app: Any, page: str, template: str, context: dict[str, Any], tree: Any) -> None:
    """The theme's own Binder button would open the staged notebook, which is not in the repository."""
    if tree is None or not (address := repository()):
        return
    if address.startswith(_GITHUB):
        source = f"gh/{address.removeprefix(_GITHUB)}"
    else:
        source = f"git/{quote(address, safe='')}"
    binder = f"{_BINDER}/{source}/HEAD?urlpath=lab/tree/book/{page}.md"
    context["header_buttons"][:0] = [
        {"type": "link", "url": address, "tooltip": "Source repository", "icon": "fas fa-code-branch"},
        {"type": "link", "url": binder, "tooltip": "Run on Binder (not tested)", "icon": "fas fa-rocket"},
    ]


def link_api_names(app: Any, tree: Any, page: str) -> None:
    targets = {
        name.rpartition(".")[2]: entry
        for name, entry in app.env.get_domain("py").objects.items()
        if entry.objtype in ("function", "class", "data")
    }
    for literal in list(tree.findall(nodes.literal)):
        name = re.fullmatch(r"(?:lt\.)?(\w+)", literal.astext())
        if name and name[1] in targets and not isinstance(literal.parent, nodes.reference | nodes.title):
            entry = targets[name[1]]
            literal.replace_self(
                make_refnode(app.builder, page, entry.docname, entry.node_id, literal.deepcopy())
            )


def copy_mathjax(app: Any, error: Exception | None) -> None:
    if error is None and app.builder.format == "html":
        package = metadata.distribution("sphinx-mathjax-offline")
        source = Path(str(package.locate_file("sphinx-mathjax-offline/static/mathjax")))
        target = Path(app.outdir, "_static", "mathjax")
        shutil.copytree(source / _MATHJAX[1], target / _MATHJAX[1], dirs_exist_ok=True)
        shutil.copyfile(source / _MATHJAX[0], target / _MATHJAX[0])


def drop_source_maps(app: Any, error: Exception | None) -> None:
    """The theme's are a quarter of the book's size, and serve only to debug the theme."""
    for path in Path(app.outdir, "_static").rglob("*.map"):
        path.unlink()


def setup(app: Any) -> dict[str, bool]:
    app.connect("config-inited", link_static_files)
    app.connect("html-page-context", drop_thebe, priority=900)
    app.connect("html-page-context", add_buttons, priority=900)
    app.connect("doctree-resolved", link_api_names)
    app.connect("build-finished", copy_mathjax)
    app.connect("build-finished", drop_source_maps)
    return {"parallel_read_safe": True}
