"""A Sphinx extension that lets a reader edit and run plain cells, if the build has staged Pyodide.

A page that is opened from a folder may load scripts and nothing else. So Python is packed into scripts, in
several pieces, by which the page can show its progress.
"""

import ast
import base64
import gzip
import hashlib
import json
import sys
import zipfile
from importlib import metadata
from itertools import takewhile
from pathlib import Path
from typing import Any

from docutils import nodes

from leveltwo.build.pyodide import FILES

_HERE = Path(__file__).parent
_LIBRARIES = ("sympy", "mpmath")
_MODULES = {*_LIBRARIES, "IPython", *sys.stdlib_module_names}
_PIECE = 1_000_000  # characters of base64


def _can_run(cell: nodes.container) -> bool:
    tree = list(ast.walk(ast.parse(cell.next_node(nodes.literal_block).astext())))
    modules = [alias.name for node in tree if isinstance(node, ast.Import) for alias in node.names]
    modules += [node.module or "" for node in tree if isinstance(node, ast.ImportFrom)]
    return all(module.partition(".")[0] in _MODULES for module in modules)


def mark_cells(app: Any, tree: nodes.document, page: str) -> None:
    """A cell may use what those above it define, so none is live after one that cannot be."""
    plain = (cell for cell in tree.findall(nodes.container) if "tag_plain" in cell["classes"])
    for cell in takewhile(_can_run, plain):
        cell["classes"].append("live")


def add_script(app: Any, page: str, template: str, context: dict[str, Any], tree: Any) -> None:
    if tree and any("live" in cell["classes"] for cell in tree.findall(nodes.container)):
        app.add_css_file("live/live.css")
        app.add_js_file("live/live.js", loading_method="defer")


def _text(name: str) -> str:
    return (_HERE / name).read_text(encoding="utf-8")


def _files(stage: Path) -> dict[str, bytes]:
    """Pyodide's own by their names, and Python's modules by their paths in the browser."""
    files = {name: (stage / name).read_bytes() for name in FILES}
    with zipfile.ZipFile(stage / "python_stdlib.zip") as archive:  # from a zip, each would be compiled twice
        files |= {f"/modules/{name}": archive.read(name) for name in archive.namelist() if name[-1] != "/"}
    files["python_stdlib.zip"] = b""
    files["/modules/kernel.py"] = _text("kernel.py").encode()
    for library in _LIBRARIES:
        for file in metadata.files(library) or []:
            if file.parts[0] == library and file.suffix == ".py" and "tests" not in file.parts:
                files[f"/modules/{file.as_posix()}"] = file.read_binary()
    return files


def _licences() -> str:
    texts = [
        f"{library} {metadata.version(library)}\n\n{file.read_text(encoding='utf-8')}"
        for library in _LIBRARIES
        for file in metadata.files(library) or []
        if file.name == "LICENSE"
    ]
    return f"\n{'-' * 79}\n\n".join([_text("licences.txt"), *texts])


def pack(app: Any) -> None:
    files = _files(Path(app.srcdir))
    index = json.dumps({name: len(data) for name, data in files.items()}).encode()
    whole = b"".join([index, *files.values()])
    packed = base64.b64encode(gzip.compress(whole, compresslevel=6, mtime=0)).decode()
    version = hashlib.sha256(packed.encode()).hexdigest()[:8]  # so that no browser mixes two builds' pieces
    pieces = {f"python-{version}-{at // _PIECE}.js": at for at in range(0, len(packed), _PIECE)}
    runtime = {
        "pieces": list(pieces),
        "megabytes": round(len(packed) / 1e6),
        "index": len(index),
        "worker": _text("worker.js"),
    }
    script = ['"use strict";', "{", f"const runtime = {json.dumps(runtime)};"]
    written = {
        "live.js": "\n".join([*script, _text("python.js"), _text("cells.js"), "}"]),
        "live.css": _text("live.css"),
        "licences.txt": _licences(),
    }
    for name, at in pieces.items():
        written[name] = f'document.currentScript.piece = "{packed[at : at + _PIECE]}";\n'
    folder = Path(app.outdir, "_static", "live")
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in written.items():
        (folder / name).write_text(text, encoding="utf-8")


def setup(app: Any) -> dict[str, bool]:
    if Path(app.srcdir, FILES[0]).exists():
        app.connect("builder-inited", pack)
        app.connect("doctree-resolved", mark_cells)
        app.connect("html-page-context", add_script)
    return {"parallel_read_safe": True}
