import re
from pathlib import Path

import jupytext
import nbformat
import pytest
import yaml

from leveltwo.build.plain import plain, restored

ROOT = Path(__file__).parents[2]
TOC = yaml.safe_load((ROOT / "_toc.yml").read_text(encoding="utf-8"))
PAGES = [TOC["root"], *(chapter["file"] for part in TOC["parts"] for chapter in part["chapters"])]
CHAPTERS = {Path(page).name: jupytext.read(ROOT / f"{page}.md") for page in PAGES}
PLAIN = plain(CHAPTERS, ROOT / "book" / "references.bib")
MYST = r"\{[a-z:-]+\}`|^:::|^```\{|^:[a-z-]+:|^\$\$ \(|^\([\w-]+\)=|\[\]\(|\.md[)#]"


def prose(notebook):
    return "\n\n".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown")


@pytest.mark.parametrize("name", CHAPTERS)
def test_no_myst_is_left_and_none_is_lost(name):
    nbformat.validate(PLAIN[name])
    assert not re.findall(MYST, prose(PLAIN[name]), re.MULTILINE)
    assert restored(PLAIN[name]) == CHAPTERS[name] == restored(CHAPTERS[name])
    for chapter, anchor in re.findall(r"\]\(([\w-]*)(?:\.ipynb)?#([^)]+)\)", prose(PLAIN[name])):
        headings = re.findall(r"^#+ (.*)", prose(PLAIN[chapter or name]), re.MULTILINE)
        assert anchor in [heading.replace(" ", "-") for heading in headings]


def test_what_takes_its_place():
    first = "# First\n\n$$\na = b\n$$ (eq-a)\n\n## The loss\n\nBy {eq}`eq-a` and [this](#the-loss)."
    second = (
        "# Second\n\n:::{prf:theorem} ours\n:label: t\n\n"
        "{cite:t}`juergens2024` and {cite:p}`bengs2022`.\n:::\n\n"
        "See {eq}`eq-a`, [](first.md) and [A1](first.md#the-loss), with $[0, 1](x)$."
    )
    book = {
        name: nbformat.v4.new_notebook(cells=[nbformat.v4.new_markdown_cell(text)])
        for name, text in {"first": first, "second": second}.items()
    }
    first, second = map(prose, plain(book, ROOT / "book" / "references.bib").values())
    assert first == "# First\n\n$$\na = b\n\\tag{1}\n$$\n\n## The loss\n\nBy (1) and [this](#The-loss)."
    assert second == (
        "# Second\n\n**Theorem** (ours).\n\nJürgens et al. (2024) and (Bengs et al., 2022).\n\n"
        "See [(1)](first.ipynb), [First](first.ipynb) and [A1](first.ipynb#The-loss), with $[0, 1](x)$."
    )


def test_captions_and_references_are_in_the_prose():
    assert "**Figure.** The coin after 7 heads and 3 tails." in prose(PLAIN["theorem-1"])
    assert "Hüllermeier" in prose(PLAIN["references"])
