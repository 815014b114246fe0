"""What Jupyter Book reads, and the downloads that go beside what it writes."""

import base64
import gzip
import re
import shutil
from copy import deepcopy
from pathlib import Path
from typing import Any

import yaml

from leveltwo.build import notebooks

_BOOK_FOLDER = re.compile(r"""(?<=[\s"'\[,])book/""")  # where it begins a path in the settings
_CHAPTER_LINK = re.compile(r"(\]\([\w-]+)\.md\b")
_NOTEBOOK_LINK = re.compile(r'(<a [^<>]*href="[\w-]+)\.ipynb#')  # in the HTML of a claim or the ledger


def stage(
    root: Path, chapters: dict[str, Any], runtime: dict[str, bytes], folder: Path, *, check_links: bool
) -> None:
    """A copy of the book with the executed chapters at its top, for short addresses, and any Pyodide.

    Links cannot be checked if a chapter is kept from older sources, which may lack a heading or an equation.
    """
    shutil.copytree(
        root / "book",
        folder,
        ignore=shutil.ignore_patterns("*.md", ".*", "__pycache__"),
        copy_function=shutil.copyfile,
    )
    for name, notebook in chapters.items():
        notebooks.write(_relinked(notebook), folder / f"{name}.ipynb")
    for name, data in runtime.items():
        (folder / name).write_bytes(data)
    toc, config = (
        yaml.safe_load(_BOOK_FOLDER.sub("", (root / name).read_text(encoding="utf-8")))
        for name in ("_toc.yml", "_config.yml")
    )
    config.setdefault("execute", {})["execute_notebooks"] = "off"
    if not check_links:
        sphinx = config.setdefault("sphinx", {}).setdefault("config", {})
        sphinx.setdefault("suppress_warnings", []).extend(["myst.xref_missing", "ref"])
    for name, settings in (("_toc.yml", toc), ("_config.yml", config)):
        (folder / name).write_text(yaml.safe_dump(settings, sort_keys=False), encoding="utf-8")


def _relinked(notebook: Any) -> Any:
    """MyST finds a chapter by the name of its file, from the prose, a caption or a cell's output.

    It leaves a link in HTML as it is, so that must name the page.
    """
    notebook = deepcopy(notebook)
    for cell in notebook.cells:
        texts = [(output.get("data", {}), "text/markdown") for output in cell.get("outputs", [])]
        texts.append((cell.metadata.get("mystnb", {}).get("figure", {}), "caption"))
        if cell.cell_type == "markdown":
            texts.append((cell, "source"))
        for holder, key in texts:
            if key in holder:
                holder[key] = _CHAPTER_LINK.sub(r"\1.ipynb", holder[key])
                holder[key] = _NOTEBOOK_LINK.sub(r"\1.html#", holder[key])
    return notebook


def offer_downloads(folder: Path, html: Path) -> None:
    """Put the folder's notebooks behind the download buttons.

    A page that is opened from a folder may load a script but no other file, so each is a script too,
    for book/_static/download.js.
    """
    for path in folder.iterdir():
        shutil.copyfile(path, html / "_sources" / path.name)
        packed = base64.b64encode(gzip.compress(path.read_bytes(), mtime=0)).decode()
        (html / "_sources" / f"{path.name}.js").write_text(f'saveNotebook("{path.name}", "{packed}");\n')
