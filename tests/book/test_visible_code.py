"""Pastes what the copy buttons give into a fresh interpreter. Code that is folded away is left out."""

import code
import os
import subprocess
import sys
from pathlib import Path

import jupytext
import pytest

from .conftest import on

BOOK = Path(__file__).parents[2] / "book"
FOLDED = {"hide-input", "hide-cell", "remove-input", "remove-cell"}
TORCH = "import torch"
BUTTONS = ":is(.highlight-ipython3, .highlight-python, .highlight-default, .highlight-pycon) .copybtn"
COPY_EACH = """async buttons => {
    const blocks = [];
    for (const button of buttons) {
        if (!button.checkVisibility()) throw new Error("A copy button is hidden.");
        button.click();
        blocks.push((await navigator.clipboard.readText()).trim());
    }
    return blocks;
}"""
# Each example gets a process of its own, but not the cost of importing the libraries.
IN_FORKS = """
import os, matplotlib.figure, pandas, sympy, leveltwo
for example in {!r}:
    if not os.fork():
        exec(example, {{"__name__": "__main__"}})
        os._exit(0)
    assert os.wait()[1] == 0, example
"""


def shown_cells(path):
    cells = [cell for cell in jupytext.read(path).cells if cell.cell_type == "code"]
    return [cell.source.strip() for cell in cells if not FOLDED & set(cell.metadata.get("tags", []))]


CHAPTERS = [
    path.stem
    for path in sorted(BOOK.glob("*.md"))
    if shown_cells(path) or "```python" in path.read_text(encoding="utf-8")
]


def copied(page):
    """The page's Python blocks in order, with the exercises' solutions open."""
    page.wait_for_selector(".copybtn", state="attached")
    for toggle in page.locator(".solution .toggle-button").all():
        toggle.press("Enter")
    return page.locator(f"{BUTTONS}:not(details:not([open]) *)").evaluate_all(COPY_EACH)


def paste(text, folder):
    assert text
    command = [sys.executable, "-X", "utf8", "-W", "error::RuntimeWarning", "-"]
    on_one_core = os.environ | {"LOKY_MAX_CPU_COUNT": "1"}  # other tests fill the rest
    run = subprocess.run(
        command, input=text, cwd=folder, env=on_one_core, capture_output=True, encoding="utf-8"
    )
    assert run.returncode == 0, f"{text}\n\n{run.stderr}"


@on(*CHAPTERS)
def test_a_pages_visible_code_runs(page, html, chapter, tmp_path):
    blocks = copied(page)
    assert not set(shown_cells(html / "_sources" / f"{chapter}.ipynb")) - set(blocks)
    paste("\n\n".join(block for block in blocks if TORCH not in block), tmp_path)


@on("api")
def test_each_api_example_runs_alone(page, html, tmp_path):
    examples = copied(page)
    assert len(examples) >= (html / "api.html").read_text(encoding="utf-8").count(">Examples</p>") > 0
    paste(IN_FORKS.format([example for example in examples if TORCH not in example]), tmp_path)


@pytest.mark.torch
@on("your-loss", "api")
def test_the_pytorch_example_runs_alone(page, tmp_path):
    (example,) = [block for block in copied(page) if TORCH in block]
    paste(example, tmp_path)


@on(*CHAPTERS)
def test_a_cell_can_be_pasted_at_the_prompt(chapter, capsys):
    """There a block ends at a blank line, and only there."""
    console = code.InteractiveConsole()
    console.runcode = lambda _: None
    for cell in shown_cells(BOOK / f"{chapter}.md"):
        for line in [*cell.splitlines(), ""]:
            console.push(line)
    assert not capsys.readouterr().err
