"""A header of numbers is no prediction, and a title with a number is no header."""

import io

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import special, stats

LOGITS = 2 * np.random.default_rng(0).normal(size=(24, 3))
ENTROPIES = approx(stats.entropy(special.softmax(LOGITS, axis=1), axis=1))
AS_LOGITS = ("--logits", "--axes", "points,classes")


def totals(run):
    return run.table["total"].to_numpy()


@pytest.mark.parametrize("index", [False, True])
def test_batches_appended_by_pandas(measure, index):
    text = "".join(pd.DataFrame(batch).to_csv(index=index) for batch in np.split(LOGITS, 3))
    run = measure(text, *AS_LOGITS)
    assert totals(run) == ENTROPIES and "2 lines (10, 19)" in run.err


def test_a_line_that_may_be_the_header_again_or_a_prediction_is_named(measure):
    options = ("--columns", "0,1", "--axes", "points,classes")
    measure("0,1 / 0.9,0.1 / 0,1 / 0.5,0.5", *options).refused("line 3 is the same as the header")
    run = measure("0,1 / 3,1 / 0,1", *options, "--evidence")
    assert totals(run) == approx(stats.entropy([[4, 2], [1, 2]], axis=1))
    assert "Line 3 is the same as the header" in run.err


@pytest.mark.parametrize("classes", [[0.0, 1.0, 2.0], [1.0, 2.0, 3.0], [2, 0, 1]])
@pytest.mark.parametrize("key", ["point", "id", None])
def test_classes_that_are_floats_or_unsorted_beside_a_key(measure, classes, key):
    text = pd.DataFrame(LOGITS, columns=classes).rename_axis(key).to_csv()
    assert totals(measure(text, *AS_LOGITS)) == ENTROPIES


@pytest.mark.parametrize("classes", [[0.0, 1.0, 2.0], [2, 1, 0], [1, 10, 2]])
def test_the_only_whole_row_among_many_is_asked_about(measure, classes):
    run = measure(pd.DataFrame(LOGITS, columns=classes).to_csv(index=False), *AS_LOGITS).refused("line 1")
    assert totals(run.following()) == ENTROPIES


def test_quotes_tell_a_header_from_a_sure_prediction(measure):
    rows = " / 0.9,0.1" * 24
    assert totals(measure('"1","0"' + rows, "--axes", "points,classes")) == approx([0.3250829734] * 24)
    assert totals(measure("1,0" + rows, "--axes", "points,classes")) == approx([0] + [0.3250829734] * 24)


@pytest.mark.parametrize(
    "text", ["product,3,2,1 / kettle,5,0,0 / lamp,3,1,0", "question,0,2,4 / q1,5,0,0 / q2,3,1,0"]
)
def test_a_scale_above_votes_is_asked_about(measure, text):
    run = measure(text, "--evidence").refused("line 1")
    assert totals(run.following()) == approx(stats.entropy([[6, 1, 1], [4, 2, 1]], axis=1))


@pytest.mark.parametrize("delimiter", [" ", ","])
@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize(
    "header",
    [
        "seed 42",
        "member 0",
        "test softmax",
        "temperature 1.5",
        "1 2 3",
        "24 3",
        "3 3",
        "class 0, class 1",
        "0.5,1.5",
    ],
)
def test_what_savetxt_was_given_as_a_header_changes_no_figure(measure, header, classes, delimiter):
    np.savetxt(saved := io.BytesIO(), LOGITS[:, :classes], header=header, delimiter=delimiter)
    expected = stats.entropy(special.softmax(LOGITS[:, :classes], axis=1), axis=1)
    assert totals(measure(saved.getvalue(), *AS_LOGITS)) == approx(expected)


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ('"2,5","1,5" / 3,"1,2"', ()),
        ("id,2.5,1.5 / ood,3,1.2", ()),
        ("id,5.0,3.0 / ood,3,1.2", ()),
        ("id,3,5 / ood,3,1.2", ("--columns", "V2,V3")),
    ],
)
def test_a_first_row_of_data_stays_data(measure, text, options):
    assert totals(measure(text, "--alphas", *options)) == approx(stats.entropy([[5, 3], [3, 1.2]], axis=1))


def test_a_gap_in_the_first_cell_is_no_corner_of_a_header(measure):
    measure(",4,1 / 3,3.5,1.5 / 2,2.5,5.5", "--alphas").refused("line 1", "empty")


@pytest.mark.parametrize("text", ["# yes no / 7 5 1 / 3 0 4", "# label 0 1 / 0,5,1 / 1,0,4"])
def test_a_commented_header_over_votes_keeps_the_first_column_out(measure, text):
    run = measure(text, "--evidence")
    run = run.following() if run.code else run
    assert totals(run) == approx(stats.entropy([[6, 2], [1, 5]], axis=1))


def test_votes_that_hold_the_names_of_the_classes_are_no_second_header(measure):
    run = measure("# y 0 1 / 2 1 0 / 1 0 4", "--evidence", "--columns", "0,1")
    assert totals(run) == approx(stats.entropy([[2, 1], [1, 5]], axis=1))


def test_joined_files_whose_values_may_have_no_decimals(measure):
    run = measure("0;1;2 / 5.5;1.5;2.6 / 0;1;2 / 5.2;6;1.1", "--alphas")
    assert totals(run) == approx(stats.entropy([[5.5, 1.5, 2.6], [5.2, 6, 1.1]], axis=1))
    run = measure("0;1 / 5.5;1.5 / 0;1 / 5.2;6", "--alphas").following()
    assert totals(run) == approx(stats.entropy([[5.5, 1.5], [5.2, 6]], axis=1))


def test_positions_settle_that_the_row_below_a_comment_is_data(measure):
    text, axes = "# cat dog / 0 1 / 0.9 0.1", ("--axes", "points,classes")
    measure(text, *axes).refused("list V1,V2 there")
    assert totals(measure(text, *axes, "--columns", "V1,V2")) == approx([0, 0.3250829734])
