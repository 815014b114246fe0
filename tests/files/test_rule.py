"""The four points of the rule for tables. Expected figures come from SciPy."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import special, stats

P = np.random.default_rng(0).dirichlet(np.ones(3), (6, 2))
CLASSES = ["cat", "dog", "fox"]
LONG = pd.DataFrame(P.reshape(-1, 3), columns=CLASSES).assign(
    point=np.repeat([*"abcdef"], 2), member=[0, 1] * 6
)
ONE = pd.DataFrame(P[:, 0], columns=CLASSES)
FORM = "--columns A,B,C"


def information(p):
    return stats.entropy(p.mean(axis=1), axis=-1) - stats.entropy(p, axis=-1).mean(axis=1)


def saved(frame, **options):
    return frame.to_csv(**{"index": False} | options)


@pytest.mark.parametrize(
    "extra",
    [
        {"image_id": range(12)},
        {"fold": [0, 1, 2, 3, 4, 0] * 2},
        {"note": "fine, so far"},
        {"loss": 1.5},
        {"x": None},
    ],
)
@pytest.mark.parametrize("options", [{}, {"index": True}, {"sep": ";", "decimal": ","}, {"sep": "\t"}])
def test_probabilities_need_no_option(measure, extra, options):
    table = measure(saved(LONG.assign(**extra), **options)).table
    assert table["point"].tolist() == [*"abcdef"] and table["epistemic"].tolist() == approx(information(P))


@pytest.mark.parametrize(("digits", "error"), [("%.2f", 0.03), ("%.3g", 0.003), ("%.4e", 1e-4)])
def test_rounding_is_allowed_for(measure, digits, error):
    run = measure(saved(LONG, float_format=digits))
    assert run.table["epistemic"].tolist() == approx(information(P), abs=error)


@pytest.mark.parametrize("extra", [{"confidence": 0.8}, {"variance": 1e-4}, {"label": [0] * 11 + [1]}])
def test_another_column_from_0_to_1_is_asked_about(measure, extra):
    text = saved(LONG.assign(**extra))
    assert "--columns cat" not in measure(text).refused("line", *extra, FORM).err
    assert measure(text, "--columns", "cat..fox").table["epistemic"].tolist() == approx(information(P))


@pytest.mark.parametrize("kind", ["--logits", "--alphas", "--evidence", "--binary"])
def test_values_with_no_sum_need_their_columns(measure, kind):
    measure(saved(ONE), kind).refused(FORM, "cat, dog, fox")


@pytest.mark.parametrize("columns", ["cat,dog,fox", "cat..fox", "Fox, cat..dog"])
def test_logits_beside_other_numbers(measure, columns):
    z = [[[2.5, -1.25, 0.5], [1.75, -0.5, 0.25]]]
    text = "Run,3 / point,member,cat,dog,fox,y / a,0,2.5,-1.25,0.5,1 / a,1,1.75,-0.5,0.25,1"
    table = measure(text, "--logits", "--columns", columns).table
    assert table["epistemic"].tolist() == approx(information(special.softmax(z, axis=-1)))


@pytest.mark.parametrize(
    ("columns", "cause"),
    [("cat,owl", "no columns named 'owl'"), ("cat,cat..fox", "twice"), ("cat", "two or more")],
)
def test_bad_columns(measure, columns, cause):
    measure(saved(ONE), "--columns", columns).refused(cause)


def test_a_class_may_be_called_member(measure):
    table = measure("member,outsider / 0.5,0.5 / 1,0", "--columns", "member,outsider").table
    assert table["total"].tolist() == approx([np.log(2), 0])


@pytest.mark.parametrize(
    "options",
    [{"header": [0, 1, 2]}, {"header": False}, {"header": False, "index": True, "sep": " "}, {"index": True}],
)
def test_no_row_is_taken_for_a_header_nor_a_header_for_a_row(measure, options):
    assert measure(saved(ONE, **options)).table["total"].tolist() == approx(stats.entropy(P[:, 0], axis=1))


def test_a_line_that_could_be_either_is_asked_about(measure):
    text = "0,1 / 0.5,0.5"
    measure(text).refused("header or data", FORM)
    assert len(measure(text, "--columns", "0,1").table) == 1
    assert len(measure(text, "--columns", "V1,V2").table) == 2
    votes = "1,3,5 / 12,0,0"
    measure(votes, "--evidence").refused(FORM)
    assert measure(votes, "--evidence", "--columns", "1,3,5").table["vacuity"].tolist() == approx([3 / 15])


def test_a_value_called_point_makes_no_header(measure):
    assert len(measure("id,shape,p,q / a,line,0.5,0.5 / b,point,0.2,0.8 / c,line,0.1,0.9").table) == 3


def test_a_header_that_is_one_short_shifts_no_column_on_a_guess(measure):
    measure("a,b / 2.5,1.5,0 / 0.5,1.5,1", "--logits", "--columns", "a,b").refused("line 2", "more cells")
    run = measure('"a" "b" / "x" 1.5 1.5 / "y" 0 0', "--logits", "--columns", "a,b")
    assert run.table["total"].tolist() == approx([np.log(2)] * 2) and run.table["point"].tolist() == [
        "x",
        "y",
    ]


def test_the_first_column_names_the_points_unless_it_repeats(measure):
    text = "id,rater,joy,fear / t1,7,0.9,0.1 / t1,8,0.6,0.4"
    assert measure(text).table["point"].tolist() == ["0", "1"]
    assert measure(text.replace("t1,8", "007,8")).table["point"].tolist() == ["t1", "007"]
    measure(text, "--point", "id").refused("line 3", "'t1' is repeated")
    measure(text, "--member", "rater").refused("--point")
    table = measure(text, "--point", "id", "--member", "rater").table
    assert table["epistemic"].tolist() == approx(information(np.array([[[0.9, 0.1], [0.6, 0.4]]])))


def test_sigmoids_with_a_column_for_each_model(measure):
    text, options = "name,m0,m1,m2 / a,0.9,0.7,0.5", ("--binary", "--columns", "m0..m2")
    measure(text, *options).refused("--axes")
    table = measure(text, *options, "--axes", "points,members").table
    expected = information(np.array([[[0.9, 0.1], [0.7, 0.3], [0.5, 0.5]]]))
    assert table["point"].tolist() == ["a"] and table["epistemic"].tolist() == approx(expected)


def test_files_from_a_shuffling_loader_are_asked_about(measure):
    files = ["id,label,a,b / 0,cat,0.9,0.1 / 1,dog,0.2,0.8 / 2,dog,0.3,0.7"] * 2
    files[1] = "id,label,a,b / 0,dog,0.2,0.8 / 1,cat,0.9,0.1 / 2,dog,0.3,0.7"
    measure(files).refused("1p.csv", "'label'", "--point", "--by-row")
    by_position = information(np.array([[[0.9, 0.1], [0.2, 0.8]]]))[0]
    for option in (["--point", "id"], ["--by-row"]):
        assert measure(files, *option).table["epistemic"].tolist() == approx([by_position] * 2 + [0])


def test_capitals_do_not_hide_a_column_that_disagrees(measure):
    measure(["a,b,id / 1,0,x / 0,1,y", "a,b,ID / 0,1,y / 1,0,x"]).refused("'id'")


def test_lines_that_are_skipped_or_joined_show_in_the_count(measure):
    assert "1 rows on 4 lines" in measure('t,a,b / "x / y",0,1 / ,,').err


def test_by_row_ignores_the_names(measure):
    table = measure(["point,a,b / x,1,0 / y,0,1", "point,b,a / z,0,1 / x,1,0"], "--by-row").table
    assert table["point"].tolist() == ["x", "y"] and table["epistemic"].tolist() == [0, 0]


def test_another_encoding(measure):
    data = "point,a,b\nкот,0.5,0.5\n".encode("cp1251")
    assert "--encoding" in measure(data).err
    assert measure(data, "--encoding", "cp1251").table["point"].tolist() == ["кот"]
    measure(data, "--encoding", "klingon").refused("klingon")


def test_a_line_is_counted_past_a_cell_of_several_lines(measure):
    measure('point,a,b / "two / lines",0.5,0.5 /  / y,0.5,').refused("line 5, column b", "empty")
