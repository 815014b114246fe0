"""A reader's text in a table, on a page built with the book's settings and in a Jupyter window."""

import shutil
from pathlib import Path

import pytest

from leveltwo.build import build

from .test_jupyter import jupyter, window  # noqa: F401

ROOT = Path(__file__).parents[2]
HEAD = (ROOT / "book" / "symbols.md").read_text(encoding="utf-8").partition("# Symbols")[0]
NAMES = [
    *("a|b", r"a\|b", "<unk>", "</table>", "<!-- x", "close", "violated", "007", "1e3", "&amp;", "&#35;"),
    *("*x*", "**x**", "_x_", "__init__", "a_b_c", "~~x~~", "`x`", "```", "# x", "- x", "{{ x }}", "@@0@@"),
    *("$5", "$5 to $10", "$x$", "$$x$$", r"\(x\)", r"\[x\]", r"\begin{a}x\end{a}", r"C:\new\\x", "end\\"),
    *("[a](b)", "![a](b)", "[^1]", "{ref}`x`", "http://localhost/a", "www.example.org", "a@example.org"),
    *('"x"', "it's", "“x” – y", "a--b---c", "a...", "(c)", "猫 🐈", ""),
    *("  x", "x ", "a  b", "a\tb", "a\nb", "a\n\n# b", "\N{NO-BREAK SPACE}x", "a\N{LINE SEPARATOR}b"),
]
FORMULA = r"$\theta_1$"
CHAPTER = f"""# Names

```{{code-cell}} ipython3
import pandas as pd
from IPython.display import Markdown, display
from leveltwo.display import table

names, formula = {NAMES!a}, {FORMULA!a}
display(table(pd.DataFrame({{"name": names, "n": 7}}, pd.Index(names, name="index"))))
display(table(pd.DataFrame(columns=names)))
marked = {{"point": formula, formula: f"<{{formula}}>", "verdict": "close", "own": Markdown("*x*")}}
table(pd.DataFrame([marked]))
```
"""


@pytest.fixture(scope="module")
def html(browser, tmp_path_factory):
    """Stands in for the book, which has no such names. Without a browser it is not built."""
    root = tmp_path_factory.mktemp("names")
    shutil.copytree(ROOT / "book", root / "book", ignore=shutil.ignore_patterns("*.md"))
    shutil.copy(ROOT / "_config.yml", root)
    (root / "_toc.yml").write_text(
        "format: jb-book\nroot: book/index\nparts:\n- chapters:\n  - file: book/names\n"
    )
    (root / "book" / "index.md").write_text(HEAD + "# Front\n")
    (root / "book" / "names.md").write_text(HEAD + CHAPTER, encoding="utf-8")
    return build(root / "out", None, {}, root).parent


def check(page):
    cells, headers, marked = (page.locator("table").nth(index) for index in range(3))
    marked.locator("td mjx-container").wait_for()
    rows = [row.locator("td").all_inner_texts() for row in cells.locator("tbody tr").all()]
    assert rows == [[name, name, "7"] for name in NAMES]
    assert headers.locator("th").all_inner_texts() == NAMES
    for plain in (cells, headers):
        assert plain.locator(":is(td, th) :not(p, span)").count() == 0
    point, _, verdict, own = marked.locator("td").all()
    assert point.inner_text() == FORMULA
    assert marked.locator("th mjx-container").count() == 1
    assert verdict.locator("b").inner_text() == "close"
    assert own.locator("em").inner_text() == "x"


def test_text_stays_text_on_a_page(visit):
    check(visit("names.html"))


def test_text_stays_text_in_jupyter(window):  # noqa: F811
    check(window("names"))
