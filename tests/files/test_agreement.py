"""Members are joined only where they predict the same classes for the same points."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import special, stats

# The first point has the members (0.9, 0.1) and (0.6, 0.4), and they agree on the second.
INFORMATION = [0.0632878244, 0]


def swapped(header, first, second):
    """Two files, whose rows are in opposite orders. Each row starts with one of the given texts."""
    return [
        f"{header},cat,dog / {first[0]},0.9,0.1 / {first[1]},0.2,0.8",
        f"{header},cat,dog / {second[0]},0.2,0.8 / {second[1]},0.6,0.4",
    ]


@pytest.mark.parametrize(
    "files",
    [
        swapped(",idx", ["0,7", "1,3"], ["0,3", "1,7"]),
        swapped(",index", ["0,0", "1,1"], ["0,1", "1,0"]),
        swapped(",Unnamed: 0", ["0,7", "1,3"], ["0,3", "1,7"]),
        swapped("imageid", ["7", "3"], ["3", "7"]),
        swapped("index,id,label", ["0,a,cat", "1,b,dog"], ["0,b,cat", "1,a,dog"]),
        "index,id,member,cat,dog / 0,a,0,0.9,0.1 / 1,b,0,0.2,0.8 / 0,b,1,0.2,0.8 / 1,a,1,0.6,0.4",
        "user_id,image_id,member,cat,dog / u,a,0,0.9,0.1 / u,b,0,0.2,0.8 / u,b,1,0.2,0.8 / u,a,1,0.6,0.4",
    ],
)
def test_the_real_id_beats_a_running_number(measure, files):
    assert measure(files).table["epistemic"].tolist() == approx(INFORMATION, abs=1e-10)


@pytest.mark.parametrize(
    ("files", "column"),
    [
        ([f"{text} / b,L,1,0" for text in swapped("id,side", ["a,L", "a,R"], ["a,R", "a,L"])], "side"),
        (swapped("id,text", ["0,good film", "1,bad film"], ["0,bad film", "1,good film"]), "text"),
        (swapped(",idx", ["7,0", "3,1"], ["3,0", "7,1"]), "without a name"),
        (swapped("member_id", ["101", "102"], ["102", "101"]), "member_id"),
        (swapped("pred_id", ["a", "b"], ["b", "a"]), "pred_id"),
        (swapped("id,y_true", ["0,cat", "1,dog"], ["0,dog", "1,cat"]), "y_true"),
        (swapped("time", ["0.5", "1.5"], ["1.5", "0.5"]), "time"),
        ("id,text,member,cat,dog / 0,a,0,1,0 / 1,b,0,1,0 / 0,b,1,1,0 / 1,a,1,1,0", "id and text"),
        ("id,file,member,cat,dog / 0,a,0,1,0 / 1,b,0,1,0 / 0,b,1,1,0 / 1,a,1,1,0", "id and file"),
    ],
)
def test_a_column_that_contradicts_the_matching_is_named(measure, files, column):
    measure(files, "--columns", "cat,dog").refused(column, "'point'")


def test_points_in_the_header_are_matched_by_name(measure):
    files = ["class,a,b / cat,0.9,0.2 / dog,0.1,0.8", "class,b,a / cat,0.2,0.6 / dog,0.8,0.4"]
    table = measure(files, "--axes", "classes,points").table
    assert dict(zip(table["point"], table["epistemic"], strict=True)) == approx(
        {"a": INFORMATION[0], "b": 0}, abs=1e-10
    )


@pytest.mark.parametrize(
    ("header", "first", "second", "options"),
    [
        ("id,label,score", "a,POSITIVE,0.9", "a,NEGATIVE,0.8", ["--binary"]),
        ("filename,index,prob", "a.jpg,281,0.2", "a.jpg,207,0.9", ["--binary"]),
        ("id,label_0,label_1,score_0,score_1", "a,cat,dog,0.9,0.1", "a,dog,cat,0.9,0.1", []),
        ("id,top1,top1_prob,top2,top2_prob", "a,cat,0.9,dog,0.1", "a,dog,0.9,cat,0.1", []),
        ("id,index_0,index_1,p_0,p_1", "a,0,1,0.9,0.1", "a,1,0,0.9,0.1", ["--columns", "p_0,p_1"]),
    ],
)
def test_scores_of_different_top_classes_are_not_compared(measure, header, first, second, options):
    measure([f"{header} / {first}", f"{header} / {second}"], *options).refused("different classes")
    measure(f"member,{header} / 0,{first} / 1,{second}", *options).refused("different classes")


@pytest.mark.parametrize("threshold", [0.3, 0.5, 0.7])
def test_a_decision_beside_a_sigmoid_is_no_obstacle(measure, threshold):
    exact = np.random.default_rng(0).uniform(size=(3, 30))
    p = exact.round(1)
    frames = [
        pd.DataFrame({"id": range(30), "label": 1 * (own > threshold), "score": own.round(1)})
        for own in exact
    ]
    table = measure([frame.to_csv(index=False) for frame in frames], "--binary").table
    expected = stats.bernoulli(p.mean(axis=0)).entropy() - stats.bernoulli(p).entropy().mean(axis=0)
    assert table["epistemic"].to_numpy() == approx(expected)


@pytest.mark.parametrize(
    ("files", "axes"),
    [
        (
            ["label,a,b,c / x,.9,.2,.5 / z,.3,.6,.1", "label,c,b,a / x,.5,.2,.9 / z,.1,.6,.3"],
            "classes,points",
        ),
        (["a,b / .9,.3", "b,a / .3,.9"], "members,points"),
        (["cat,dog / .9,.3", "dog,cat / .3,.9"], "members,classes"),
        (["id,a,b / x,.9,.3 / z,.2,.6"] * 2, "points,points"),
    ],
)
def test_the_same_sigmoids_in_another_order_do_not_disagree(measure, files, axes):
    table = measure(files, "--binary", "--axes", axes).table
    assert table["epistemic"].to_numpy() == approx(0, abs=1e-12)
    assert table["total"][0] == approx(0.3250829734)


def test_what_every_file_has_alike_is_no_class(measure):
    rng = np.random.default_rng(0)
    z, place = rng.normal(size=(3, 10, 3)), rng.normal(size=10)
    p = special.softmax(z, axis=-1)
    expected = stats.entropy(p.mean(axis=0), axis=-1) - stats.entropy(p, axis=-1).mean(axis=0)
    frames = [pd.DataFrame(own, columns=["cat", "dog", "fox"]).assign(tsne=place) for own in z]
    run = measure([frame.to_csv(index=False) for frame in frames], "--logits").refused("same values in tsne.")
    assert run.following().table["epistemic"].to_numpy() == approx(expected)


def test_a_class_that_every_file_masks_is_a_class(measure):
    files = [f"cat,dog,fox / {np.log(p / (1 - p))},0.0,-inf / {p},{p + 1},-inf" for p in (0.9, 0.6)]
    assert measure(files, "--logits").table["epistemic"].tolist() == approx(INFORMATION, abs=1e-10)


def test_members_may_predict_different_classes(measure):
    files = ["cat,dog,pred_idx / 0.9,0.1,0 / 0.5,0.5,1", "cat,dog,pred_idx / 0.6,0.4,1 / 0.5,0.5,0"]
    assert measure(files).table["epistemic"].tolist() == approx(INFORMATION, abs=1e-10)
