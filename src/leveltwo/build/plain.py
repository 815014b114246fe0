"""Chapters for plain Jupyter, which knows Markdown and maths but no MyST.

Each changed cell keeps its MyST in its metadata, so that the pages can be written again from the notebooks.
"""

import re
from copy import deepcopy
from pathlib import Path
from typing import Any

from nbformat.v4 import new_markdown_cell
from pybtex import database, format_from_file
from pybtex.richtext import Text

from leveltwo.build import notebooks

_ORIGINAL, _ADDED = "myst_source", "added_caption"  # keys of a cell's metadata

_NUMBERED = re.compile(r"^\$\$ \(([\w-]+)\)$", re.MULTILINE)
_HEADING = re.compile(r"^#+ (.+)$", re.MULTILINE)
_ROLE = re.compile(r"\{(eq|cite:t|cite:p)\}`([^`]+)`")
_LINK = re.compile(r"\[([^\[\]]*)\]\((?:([\w-]+)\.md)?(?:#([\w-]+))?\)")
_OPENING = re.compile(r"^:::\{(?:prf:)?([a-z-]+)\} *(.*)\n(?::[\w-]+:.*\n)*", re.MULTILINE)
_CLOSING = re.compile(r"^:::$\n?", re.MULTILINE)
_GENERATED = re.compile(r"^```\{(eval-rst|bibliography)\}\n(.*?)^```$", re.MULTILINE | re.DOTALL)
_DOCUMENTED = re.compile(r"^\.\. auto\w+:: ([\w.]+)", re.MULTILINE)


def plain(chapters: dict[str, Any], bibliography: Path) -> dict[str, Any]:
    """Copies of the notebooks, which come in the book's order."""
    book = _Book(chapters, bibliography)
    converted = deepcopy(chapters)
    for name, notebook in converted.items():
        cells = []
        for cell in notebook.cells:
            cells.append(cell)
            if cell.cell_type == "markdown" and (text := book.plain(cell.source, name)) != cell.source:
                cell.metadata[_ORIGINAL], cell.source = cell.source, text
            if "remove-input" in cell.metadata.get("tags", []):
                cell.metadata["jupyter"] = {"source_hidden": True}
            if caption := cell.metadata.get("mystnb", {}).get("figure", {}).get("caption"):
                cells.append(
                    new_markdown_cell(f"**Figure.** {book.plain(caption, name)}", metadata={_ADDED: True})
                )
        notebook.cells = cells
    return converted


def restored(notebook: Any) -> Any:
    """A copy with the MyST back in place."""
    notebook = deepcopy(notebook)
    notebook.cells = [cell for cell in notebook.cells if not cell.metadata.get(_ADDED)]
    for cell in notebook.cells:
        cell.source = cell.metadata.pop(_ORIGINAL, cell.source)
        cell.metadata.pop("jupyter", None)
    return notebook


class _Book:
    """What a reference in one chapter needs to know of the others."""

    def __init__(self, chapters: dict[str, Any], bibliography: Path) -> None:
        self.bibliography = bibliography
        self.headings: dict[str, list[str]] = {}
        self.equations: dict[str, tuple[str, int]] = {}  # the chapter and the number, by label
        for name, notebook in chapters.items():
            prose = "\n\n".join(notebooks.prose(notebook))
            self.headings[name] = _HEADING.findall(prose)
            for label in _NUMBERED.findall(prose):
                self.equations[label] = name, len(self.equations) + 1

    def plain(self, text: str, chapter: str) -> str:
        text = _LINK.sub(lambda found: self._link(*found.groups(), here=chapter), text)
        text = _ROLE.sub(lambda found: self._role(found[1], found[2], chapter), text)
        text = _NUMBERED.sub(lambda found: f"\\tag{{{self.equations[found[1]][1]}}}\n$$", text)
        text = _GENERATED.sub(lambda found: self._generated(found[1], found[2]), text)
        return _CLOSING.sub("", _OPENING.sub(lambda found: _title(found[1], found[2]), text))

    def _link(self, text: str, chapter: str | None, slug: str | None, *, here: str) -> str:
        """Jupyter's anchor for a heading is its text, with hyphens for spaces."""
        headings = self.headings.get(chapter or here) or [chapter or here]
        named = [heading for heading in headings if _slug(heading) == slug]
        file = f"{chapter}.ipynb" if chapter else ""
        anchor = f"#{named[0].replace(' ', '-')}" if named else ""
        return f"[{text or (named or headings)[0]}]({file}{anchor})"

    def _role(self, role: str, target: str, here: str) -> str:
        if role == "eq":
            chapter, number = self.equations.get(target, (here, target))
            return f"({number})" if chapter == here else f"[({number})]({chapter}.ipynb)"
        entries = database.parse_file(self.bibliography).entries
        works = [_authors_and_year(entries[key.strip()]) for key in target.split(",")]
        if role == "cite:t":
            return ", ".join(f"{authors} ({year})" for authors, year in works)
        return f"({'; '.join(f'{authors}, {year}' for authors, year in works)})"

    def _generated(self, directive: str, body: str) -> str:
        if directive == "bibliography":
            return str(format_from_file(self.bibliography, "plain", output_backend="markdown"))
        return "\n".join(f'- `help("{name}")`' for name in _DOCUMENTED.findall(body))


def _slug(heading: str) -> str:
    return re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-")


def _title(directive: str, argument: str) -> str:
    if directive == "solution-end":
        return ""
    if directive == "solution-start":
        return "**Solution.**\n"
    return f"**{directive.capitalize()}** ({argument}).\n" if argument else f"**{directive.capitalize()}.**\n"


def _authors_and_year(entry: Any) -> tuple[str, str]:
    names = [str(Text.from_latex(" ".join(x.prelast_names + x.last_names))) for x in entry.persons["author"]]
    return f"{names[0]} et al." if len(names) > 2 else " and ".join(names), entry.fields["year"]
