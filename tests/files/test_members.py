"""One file for each member, and arrays with several axes of points."""

import io

import numpy as np
import pytest
from pytest import approx
from scipy import stats

from leveltwo.files import arrays, measure_file

FIRST = "point,cat,dog / a,0.9,0.1 / b,0.2,0.8"
MAPS = np.moveaxis(np.random.default_rng(0).dirichlet(np.ones(3), (4, 5, 2, 6)), -1, 2)
MAP_AXES = "members,points,classes,points,points"
EXPECTED = stats.entropy(MAPS.mean(axis=0), axis=1) - stats.entropy(MAPS, axis=2).mean(axis=0)


def npy(array):
    np.save(buffer := io.BytesIO(), array)
    return buffer.getvalue()


@pytest.mark.parametrize(
    "second",
    [
        "point,cat,dog / a,0.6,0.4 / b,0.2,0.8",
        "point,dog,cat / b,0.8,0.2 / a,0.4,0.6",
        "id;member;dog;cat / b;7;0,8;0,2 / a;7;0,4;0,6",
        npy([[0.6, 0.4], [0.2, 0.8]]),
    ],
)
def test_files_are_matched_by_name(measure, second):
    table = measure([FIRST, second]).table
    assert table["point"].tolist() == ["a", "b"]
    assert table["epistemic"].tolist() == approx([0.0632878244, 0], abs=1e-10)


def test_labels_are_matched_by_name(measure):
    table = measure(["point,a,b / x,0.9,0.8", "point,b,a / x,0.6,0.7"], "--binary", "--columns", "a..b").table
    assert dict(zip(table["class"], table["epistemic"], strict=True)) == approx(
        {"a": 0.03242879, "b": 0.02415726}
    )


@pytest.mark.parametrize(
    ("other", "words"),
    [
        ("point,cat,dog / a,0.6,0.4", ["points", "'b'"]),
        ("point,cat,dog / a,0.6,0.4 / b,0.5,0.5 / c,0.5,0.5", ["points", "'c'"]),
        ("point,cat,fox / a,0.6,0.4 / b,0.5,0.5", ["classes", "'dog'"]),
        ("point,dog,cat / b,0.6,0.4 / a,0.5,0.9", ["line 3", "sum to 1.4"]),
        ("point,member,cat,dog / a,0,1,0 / a,1,1,0 / b,0,1,0 / b,1,1,0", ["several members"]),
        (npy([[0.5, 0.5]] * 3), ["(3,)", "(2,)"]),
        (npy([[0.5, 0.25, 0.25]] * 2), ["3 classes", "2 classes"]),
    ],
)
def test_the_file_that_does_not_match_is_named(measure, other, words):
    measure([FIRST, FIRST, other]).refused("leveltwo: 2p.csv", *words)


@pytest.mark.parametrize(
    ("files", "words"),
    [
        (["cat,dog / , / 0.9,0.1", "cat,dog / 0.6,0.4 / ,"], ["1p.csv", "blank rows"]),
        (["a,b,q / 0.9,0.1,1 / 0.2,0.8,2", "a,b,q / 0.2,0.8,2 / 0.6,0.4,1"], ["1p.csv", "column 'q'"]),
        (["a,b / 0.9,0.1", "b,a / 0.4,0.6", "0.5,0.5\n"], ["1p.csv", "lacks their names"]),
    ],
)
def test_rows_and_columns_are_not_matched_by_position_against_the_signs(measure, files, words):
    measure(files).refused(*words)


def test_lists_of_logits_may_be_points_or_classes(measure):
    files = [npy([np.log(p / (1 - p))] * 2) for p in (0.9, 0.7, 0.5)]
    measure(files, "--logits").refused("--axes")
    assert measure(files, "--logits", "--binary").table["epistemic"].tolist() == approx([0.0678328167] * 2)


def test_several_files_are_no_dirichlet_and_none_is_the_output(measure):
    measure([FIRST, FIRST], "--alphas").refused("several files")
    measure([FIRST, FIRST], "-o", "1p.csv").refused("is the input")


@pytest.mark.parametrize("stored", [np.ascontiguousarray, np.asfortranarray])
@pytest.mark.parametrize("form", ["one file", "several", "several, with the members named"])
def test_maps_in_pieces(measure, monkeypatch, stored, form):
    monkeypatch.setattr(arrays, "PIECE_VALUES", 2 * MAPS[:, 0].size)
    content = npy(stored(MAPS)) if form == "one file" else [npy(stored(member)) for member in MAPS]
    axes = MAP_AXES.removeprefix("members,") if form == "several" else MAP_AXES
    table = measure(content, "--axes", axes, name="p.npy").table
    assert len(table) == EXPECTED.size and table["point"].is_unique
    assert table["epistemic"].to_numpy() == approx(
        EXPECTED[table["index_0"], table["index_1"], table["index_2"]]
    )


def test_a_bad_pixel_is_named(measure):
    maps = MAPS.copy()
    maps[3, 4, 1, 0, 5] = np.nan
    measure(npy(maps), "--axes", MAP_AXES, name="p.npy").refused("point (4, 0, 5), member 3: class 1 is NaN")
    measure(list(map(npy, maps)), "--axes", MAP_AXES, name="p.npy").refused("3p.npy: point (4, 0, 5)")


def test_measure_file_takes_lists_and_warns(tmp_path):
    for name, row in {"a.csv": "0.9,0.1,1", "b.csv": "0.6,0.4,1"}.items():
        (tmp_path / name).write_text(f"cat,dog,y\n{row}\n")
    with pytest.warns(UserWarning, match="Read the columns cat, dog|by position"):
        table = measure_file(sorted(tmp_path.iterdir()), columns=["cat", "dog"])
    assert table["epistemic"].tolist() == approx([0.0632878244])


def test_names_in_a_rotated_order_are_matched(measure):
    # A swap is its own inverse, so it takes three names to show which way an order is applied.
    first = "point,cat,dog,fox / a,0.7,0.2,0.1 / b,0.1,0.5,0.4 / c,0.3,0.1,0.6"
    second = "point,dog,fox,cat / b,0.8,0.15,0.05 / c,0.25,0.35,0.4 / a,0.3,0.2,0.5"
    p = np.array(
        [
            [[0.7, 0.2, 0.1], [0.1, 0.5, 0.4], [0.3, 0.1, 0.6]],
            [[0.5, 0.3, 0.2], [0.05, 0.8, 0.15], [0.4, 0.25, 0.35]],
        ]
    )
    table = measure([first, second]).table
    assert table["point"].tolist() == ["a", "b", "c"]
    assert table["epistemic"].to_numpy() == approx(
        stats.entropy(p.mean(axis=0), axis=-1) - stats.entropy(p, axis=-1).mean(axis=0)
    )
