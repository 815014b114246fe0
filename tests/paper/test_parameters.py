from pathlib import Path

import numpy as np
import pytest
from papermill.cli import _resolve_type as as_papermill_reads

import leveltwo as lt
from leveltwo.paper import checked
from leveltwo.paper.parameters import for_a_cell

TYPED = [
    ("logits", "false", False),
    ("logits", "False", False),
    ("alphas", "true", True),
    ("alphas", "0", False),
    ("lam", "1e-5", 1e-5),
    ("lam", "0", 0),
    ("lams", "[10, 0, 1e-5]", [0, 1e-5, 10]),
    ("lams", "0.1", [0.1]),
    ("sizes", "100", [100]),
    ("sizes", "1e3", [1000]),
    ("sizes", "100,10,10", [10, 100]),
    ("theta_star", "(0.25, 0.75)", [0.25, 0.75]),
    ("seed", "12345678901234567891", 12345678901234567891),
    ("key", "7", "7"),
    ("key", "None", None),
    ("predictions", "null", None),
    ("axes", "members,points,classes", "members,points,classes"),
    ("loss", "log_loss", lt.log_loss),
]


@pytest.mark.parametrize(("name", "typed", "meant"), TYPED)
def test_a_value_means_the_same_as_text_and_from_papermill(name, typed, meant):
    for value in (typed, as_papermill_reads(typed), meant):
        assert checked(**{name: value}) == [meant]


@pytest.mark.parametrize(
    ("name", "typed", "meant"),
    [
        ("seed", "010", 10),
        ("key", "2024_01", "2024_01"),
        ("key", "007", "007"),
        ("key", "1e3", "1e3"),
        ("key", "no", "no"),
        ("columns", "[no, yes]", ["no", "yes"]),
        ("columns", '["a, b", 01]', ["a, b", "01"]),
        ("predictions", "run #2.csv", "run #2.csv"),
        ("predictions", "C:\\runs: new.csv", "C:\\runs: new.csv"),
        ("loss", "log_loss", "log_loss"),
        ("lams", "[0, 1e-5]", [0, 1e-5]),
    ],
)
def test_on_the_command_line_text_stays_as_typed(name, typed, meant):
    assert for_a_cell(name, typed) == meant


def test_the_table_command_has_the_limits_of_the_parameters(cli):
    with pytest.raises(ValueError, match=r"runs.*at most") as refusal:
        checked(runs=1_000_000)
    code, _, err = cli("table", "--runs", 1_000_000)
    assert code == 2 and str(refusal.value) in err


def test_values_from_a_cell():
    given = checked(sizes=np.array([10, 5]), lams=[0, "1e-5"], axes=["a", "b"], predictions=Path("x.npy"))
    assert given == [[5, 10], [0, 1e-5], "a,b", "x.npy"]


def test_a_loss_from_a_file(tmp_path):
    (tmp_path / "mine.py").write_text("def cubic(theta):\n    return (1 - theta) ** 3\n")
    [loss] = checked(loss=f"{tmp_path / 'mine.py'}:cubic")
    assert loss(0.5) == 0.125


@pytest.mark.parametrize(
    ("name", "value", "remedy"),
    [
        ("logits", "maybe", "true or false"),
        ("logits", None, "true or false"),
        ("lam", -1, "negative"),
        ("lam", "nan", "finite"),
        ("lam", [1, 2], "one finite number"),
        ("lam", True, "one finite number"),
        ("sizes", [], "a list"),
        ("sizes", [[1, 2]], "a list"),
        ("sizes", [10, 2.5], "whole"),
        ("sizes", "1,500", "one number or several"),
        ("sizes", "[1,000]", "at least 1"),
        ("sizes", 1e30, "at most"),
        ("runs", 0, "at least 1"),
        ("seed", -1, "at least 0"),
        ("held_out", 10, "at most 9"),
        ("theta_star", 0.7, "2 to 10 classes"),
        ("theta_star", [1 / 11] * 11, "2 to 10 classes"),
        ("theta_star", [0.5, 0.6], "sum to 1"),
        ("loss", "hinge", "FILE.py:FUNCTION"),
        ("key", True, "text"),
        ("sede", 1, "no parameter"),
    ],
)
def test_a_bad_value_is_named(name, value, remedy):
    with pytest.raises(ValueError, match=f"{name}.*{remedy}"):
        checked(**{name: value})
