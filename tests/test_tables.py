from pathlib import Path

import jupytext
import pandas as pd
import pytest

from leveltwo.display import table
from leveltwo.display.tables import Markdown


def cell(value):
    return table(pd.DataFrame({"a": [value]}, dtype=object)).splitlines()[-1].strip("| ")


@pytest.mark.parametrize(
    "text",
    [r"$\mathbb{E}_G \Vert\theta - f\Vert^2$", "mean of $x_1$", "total_variance", Markdown("**a**<br>b")],
)
def test_formulas_words_and_markdown_pass_unchanged(text):
    assert cell(text) == text


@pytest.mark.parametrize("text", ["$5_000 or $6_000", "$HOME_DIR/$USER", r"C:\$a\b$", "$|x_1|$", "$x_1\n$"])
def test_dollars_that_are_no_formula_are_escaped(text):
    assert "$" not in cell(text)


def test_a_control_character_is_spelt_out():
    assert cell("a\x00") == "a<span>&#92;</span>x00"


@pytest.mark.parametrize(("number", "shown"), [(-0.0001, "0.000"), (-0.25, "−0.250"), (12345, "12,345")])
def test_numbers(number, shown):
    assert cell(number) == shown


def test_a_verdict_is_a_badge_only_in_a_column_of_verdicts():
    row = table(pd.DataFrame({"word": ["close"], "verdict": ["close"]})).splitlines()[-1]
    assert row.startswith('| close | <b class="verdict')


def test_a_missing_value_and_an_index_named_as_a_column():
    frame = pd.DataFrame({"a": [pd.NA]}, pd.Index(["x"], name="a"))
    assert table(frame).splitlines()[::2] == ["| a | a |", "| x | &#60;NA&#62; |"]


def test_the_chapter_keeps_the_names_in_a_readers_file(tmp_path):
    names = ["a|b", "<unk>", "007", "NA", "=1+1", "-ing"]
    rows = [(name, member, p, 1 - p) for name in names for member, p in enumerate([0.25, 0.5])]
    pd.DataFrame(rows, columns=["point", "member", "cat", "dog"]).to_csv(tmp_path / "names.csv", index=False)
    scope = {}
    for part in jupytext.read(Path(__file__).parents[1] / "book" / "your-predictions.md").cells:
        if part.cell_type == "code":
            exec(part.source, scope)
        if "parameters" in part.metadata.get("tags", []):
            scope.update(predictions=tmp_path / "names.csv", logits="false")
    assert scope["results"]["point"].tolist() == names
    assert scope["results"]["total_variance"].tolist() == pytest.approx([2 * 0.125**2] * len(names))
