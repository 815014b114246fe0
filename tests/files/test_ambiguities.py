"""Tables with two readings, and their neighbours that have one. Expected figures come from SciPy."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import stats

P = np.random.default_rng(0).dirichlet(np.ones(3), 200)
CLASSES = ["cat", "dog", "fox"]
VOTES = ("--evidence", "--columns", "cat..fox")
DISAGREEING = np.log(2) - stats.entropy([0.9, 0.1])  # the information of (0.9, 0.1) and (0.1, 0.9)


def saved(p, **extra):
    return pd.DataFrame(p, columns=CLASSES).assign(**extra).to_csv(index=False)


def totals(run):
    return run.table["total"].tolist()


def of_votes(*rows):
    return approx(stats.entropy(np.add(rows, 1), axis=1))


@pytest.mark.parametrize(
    ("text", "strays"),
    [
        ("point,cat,dog,std / a,0.98,0.02,0.01 / b,0.55,0.45,0.01", "std"),
        ("se,cat,dog,std / 0.01,0.98,0.02,0.01 / 0,0.55,0.45,0.01", "se, std"),
        (saved(P.round(2), std=0.01), "std"),
        (saved(P[:2], var=2e-6), "var"),
        (saved(P.astype(np.float32), var=2e-6), "var"),
    ],
    ids=["one", "two", "beside rounded rows", "tiny", "single precision"],
)
def test_a_small_stray_column_is_asked_about(measure, text, strays):
    measure(text).refused(f"without {strays},", "a class or", "--columns")


def test_columns_settles_a_stray(measure):
    run = measure("point,cat,dog,std / a,0.98,0.02,0.01", "--columns", "cat,dog")
    assert totals(run) == approx([stats.entropy([0.98, 0.02])]) and "Left out std" in run.err


@pytest.mark.parametrize("rare", [0, 1e-20, 1e-8, 0.002, 0.005])
@pytest.mark.parametrize("stored", [lambda p: p, lambda p: p.round(2), np.float32])
def test_a_rare_class_is_no_stray(measure, rare, stored):
    p = P * [1, 1, 0] + np.random.default_rng(1).exponential(rare, P.shape) * [0, 0, 1]
    p[:, :2] *= (1 - p[:, 2:]) / p[:, :2].sum(axis=1, keepdims=True)
    assert totals(measure(saved(stored(p)))) == approx(stats.entropy(stored(p), axis=1), abs=1e-6)


@pytest.mark.parametrize("index", [False, True])
@pytest.mark.parametrize("options", [(), ("--columns", "cat,dog")])
def test_a_grid_is_asked_about(measure, index, options):
    rows = {
        "id": [*"aabb"],
        "model": ["m0", "m1"] * 2,
        "cat": [0.9, 0.1, 0.5, 0.5],
        "dog": [0.1, 0.9, 0.5, 0.5],
    }
    text = pd.DataFrame(rows).to_csv(index=index)
    measure(text, *options).refused("'id' and the column 'model'", "--point", "--member", "--by-row")
    run = measure(text, *options, "--point", "id", "--member", "model")
    assert run.table["epistemic"].tolist() == approx([DISAGREEING, 0])
    for points in (["--by-row"], ["--axes", "points,classes"]):
        assert len(measure(text, *options, *points).table) == 4
    measure(text, "--binary", "--columns", "cat,dog", "--axes", "points,classes").refused("grid")


def test_a_grid_with_a_hole_is_asked_about_and_repeated_pairs_are_not(measure):
    measure(saved(P[:199], id=np.arange(199) // 4, seed=np.arange(199) % 4)).refused("grid")
    measure(saved(P, id=np.arange(200).clip(0, 198) // 4, seed=np.arange(200).clip(0, 198) % 4)).refused(
        "grid"
    )
    assert len(measure(saved(P, label=np.arange(200) % 4, fold=np.arange(200) % 5)).table) == 200


@pytest.mark.parametrize("title", ["", "My log / "])
def test_a_log_that_has_the_same_points_again_is_asked_about(measure, title):
    text = f"{title}id,cat,dog / a,0.9,0.1 / b,0.2,0.8 / id,cat,dog / a,0.1,0.9 / b,0.3,0.7"
    measure(text).refused("'id'", "between the headers", "--member", "--by-row")
    assert len(measure(text, "--by-row").table) == 4
    assert len(measure(text.replace("b,", "a,")).table) == 4
    assert len(measure(text.replace(" / id,cat,dog / a,0.1", " /  / a,0.1")).table) == 4


def test_a_quote_that_would_join_rows_between_commas_is_asked_about(measure):
    text = 'point,text,cat,dog / a,"Dull,0.5,0.5 / b,it ends",1,0'
    measure(text).refused("line 2", "several lines, or be text", "--by-row")
    assert totals(measure(text, "--by-row")) == approx([np.log(2), 0])


@pytest.mark.parametrize(
    "files",
    [
        ["cat,dog,id / 0.9,0.1,a / 0.1,0.9,b", "cat,dog,image_id / 0.1,0.9,b / 0.9,0.1,a"],
        ["cat,dog / 0.9,0.1 / 0.1,0.9", "cat,dog,id / 0.1,0.9,b / 0.9,0.1,a"],
        ["cat,dog / 0.9,0.1 / 0.1,0.9", "point,cat,dog / b,0.1,0.9 / a,0.9,0.1"],
        [",cat,dog,id / 0,0.9,0.1,a / 1,0.1,0.9,b", ",cat,dog,file / 0,0.1,0.9,b / 1,0.9,0.1,a"],
    ],
)
def test_files_with_other_columns_are_not_matched_by_position(measure, files):
    measure(files).refused("lacks", "same order, or not", "--point", "--by-row")
    run = measure(files, "--by-row")
    assert run.table["epistemic"].tolist() == approx([DISAGREEING] * 2)
    assert "Points were matched by position" in run.err


def test_files_with_names_may_have_other_columns(measure):
    run = measure(["id,cat,dog,x / a,0.9,0.1,7 / b,0.1,0.9,7", "file,cat,dog / b,0.1,0.9 / a,0.9,0.1"])
    assert run.table["epistemic"].tolist() == [0, 0]
    assert "Points were matched by name" in run.err and "position" not in run.err


@pytest.mark.parametrize("sep", [";", "\t", "|"])
@pytest.mark.parametrize(("mark", "other"), [".,", ",."])
def test_decimals_or_thousands(measure, sep, mark, other):
    text = "id;cat;dog;fox / a;1.204;12;3 / b;7;2.310;15".replace(";", sep).replace(".", mark)
    measure(text, *VOTES).refused(
        "line 2, column cat", "decimals or thousands", f"--decimal {other} to read 1204"
    )
    assert totals(measure(text, *VOTES, "--decimal", other)) == of_votes([1204, 12, 3], [7, 2310, 15])
    decimals = of_votes([1.204, 12, 3], [7, 2.31, 15])
    assert totals(measure(text, *VOTES, "--decimal", mark)) == decimals
    assert totals(measure(text.replace("15", f"15{mark}0"), *VOTES)) == decimals


def test_a_decimal_comma_does_not_make_a_point_decimal(measure):
    text = "cat;dog;fox / 1.204;12,5;3 / 1.000.000,5;0,5;1"
    measure(text[:28], *VOTES).refused("1.204", "--decimal")
    measure(text, *VOTES).refused("--decimal")
    assert totals(measure(text, *VOTES, "--decimal", ",")) == of_votes([1204, 12.5, 3], [1000000.5, 0.5, 1])


@pytest.mark.parametrize("cell", ["0.125", "12.5", "1.2345"])
def test_a_mark_that_stands_between_no_thousands_is_not_dropped(measure, cell):
    measure(f"cat;dog;fox / {cell};1;2", *VOTES, "--decimal", ",").refused("line 2, column cat", cell)


def test_marks_with_one_reading(measure):
    assert totals(measure("cat,dog,fox / 1.204,12,3", *VOTES)) == of_votes([1.204, 12, 3])
    assert totals(measure("cat;dog;fox / 1.204;0.125;3", *VOTES)) == of_votes([1.204, 0.125, 3])
    assert totals(measure("cat;dog / 1.000;0")) == [0]
    one_column = measure("p / 0,9 / 0,5", "--binary", "--axes", "points", "--columns", "p", "--decimal", ",")
    assert totals(one_column) == approx([stats.entropy([0.9, 0.1]), np.log(2)])


@pytest.mark.parametrize("end", ['so it ends"', 'so "it" ends', "so it ends"])
@pytest.mark.parametrize("order", [[0, 1, 2, 3], [0, 2, 3, 1]])
def test_a_quote_that_would_join_rows_is_text(measure, end, order):
    texts, p = ["fine", '"Dull, he said', "slow", end, "good"], np.array([0.1, 0.5, 0.8, 0.99, 0.25])
    rows = [["point", "text", "neg", "pos"], *zip(range(5), texts, p, 1 - p, strict=True)]
    run = measure("".join("\t".join(str(row[j]) for j in order) + "\n" for row in rows))
    assert totals(run) == approx(stats.entropy([p, 1 - p])) and "one on line 3" in run.err


@pytest.mark.parametrize("cell", ["two\nlines", "ends\n", "\nstarts", "a, b, c\nd, e", "x\na, b, c, d"])
@pytest.mark.parametrize("order", [["text", *CLASSES], [*CLASSES, "text"], ["cat", "text", "dog", "fox"]])
def test_a_cell_of_several_lines_stays_one(measure, cell, order):
    frame = pd.DataFrame(P[:3], columns=CLASSES).assign(text=["a", cell, "b, c"])
    assert totals(measure(frame[order].to_csv(index=False))) == approx(stats.entropy(P[:3], axis=1))


@pytest.mark.parametrize(
    ("rows", "line"),
    [
        ("a,5,1,0 / b,2,2,2 / c,0,1,7 / Total,7,4,9", 5),
        ("a,5,1,0 / b,2,2,2 / c,0,1,7 /  / ,7,4,9", 6),
        ("Summe,7,4,9 / a,5,1,0 / b,2,2,2 / c,0,1,7", 2),
        ("a,5.33,1,0 / b,2.33,2,2 / c,0.33,1,7 / all,8.00,4,9", 5),
    ],
)
def test_a_total_is_asked_about(measure, rows, line):
    text = f"id,cat,dog,fox / {rows}"
    measure(text, *VOTES).refused(f"line {line} is the sum", "total or a point", "--by-row")
    assert len(measure(text, *VOTES, "--by-row").table) == 4


@pytest.mark.parametrize("rows", ["1,0,0 / 0,1,0 / 1,1,0", "0,0,0 / 0,0,0 / 0,0,0 / 0,0,0"])
def test_a_sum_of_two_rows_or_of_nothing_is_a_point(measure, rows):
    assert len(measure(f"cat,dog,fox / {rows}", *VOTES).table) == rows.count("/") + 1


@pytest.mark.parametrize("between", ["", "\ufeff", "point,member,cat,dog\r\n"])
def test_a_repeated_header_is_skipped(measure, between):
    header = "point,member,cat,dog\n"
    run = measure(f"{header}p1,0,0.9,0.1\n{between}{header}p1,1,0.7,0.3\n")
    assert run.table["epistemic"].tolist() == approx([0.0324288], abs=1e-7)


def test_votes_that_look_like_the_header_are_kept(measure):
    assert len(measure("0,1,2 / 5,0,0 / 0,1,2", "--evidence", "--columns", "0..2").table) == 2
    assert totals(measure("0,1,2 / 0,1,2", "--evidence", "--columns", "0..2")) == of_votes([0, 1, 2])


@pytest.mark.parametrize("options", [(), ("--columns", "cat,dog")])
def test_single_precision_may_pass_0_and_1(measure, options):
    assert totals(measure("cat,dog / 1.0000001,-1.2e-07 / 0.5,0.5", *options)) == approx([0, np.log(2)])


@pytest.mark.parametrize(
    ("text", "cell"),
    [
        ("point,cat,dog / a,0.5,99.5 / b,90,10", "cat (line 3 has 90), dog (line 2 has 99.5)"),
        ("point,cat,dog / a,0.9,0.1 / b,0.5,0.5 / c,0.2,0.8 / all,1.6,1.4", "cat (line 5 has 1.6)"),
        (saved(P) + "1.5,0,0\n", "cat (line 202 has 1.5)"),
    ],
    ids=["percentages", "totals", "a late cell"],
)
def test_the_first_cell_over_1_is_named(measure, text, cell):
    assert "--logits" not in measure(text).refused(cell).err


def test_negative_values_suggest_logits(measure):
    measure("cat,dog / 2.5,-1").refused("dog (line 2 has -1)", "--logits")


def test_the_notice_names_what_was_left_out(measure):
    assert "Left out fold (line 4 has 2), note:" in measure(saved(P[:3], fold=range(3), note="fine")).err


@pytest.mark.parametrize("options", [(), ("--sep", "tab"), ("--sep", r"\t")])
def test_many_classes_with_commas_in_their_names(measure, options):
    p = np.random.default_rng(0).dirichlet(np.ones(1000), 3)
    text = pd.DataFrame(p, columns=[f"tench{k}, Tinca tinca" for k in range(1000)]).to_csv(sep="\t")
    assert totals(measure(text, *options)) == approx(stats.entropy(p, axis=1))


@pytest.mark.parametrize("word", ["word ", "a, b; ", "x"])
def test_a_long_text_cell(measure, word):
    text = saved(P[:2], text=word * (140_000 // len(word) + 1))
    assert totals(measure(text)) == approx(stats.entropy(P[:2], axis=1))


def test_another_separator_and_bad_options(measure):
    text = "cat:dog / 0.5:0.5"
    measure(text).refused("--sep")
    assert totals(measure(text, "--sep", ":")) == approx([np.log(2)])
    measure(text, "--sep", "::").refused("--sep is '::'")
    measure(text, "--decimal", "comma").refused("--decimal is 'comma'")


@pytest.mark.parametrize("row", ["0.00000000000000001103,1", "0,00000000000000001103;1"])
def test_a_small_number_keeps_its_digits(measure, row):
    run = measure(f"a{row[-2]}b / {row}", "--columns", "a,b")
    assert totals(run) == approx([stats.entropy([1.103e-17, 1])], rel=1e-9, abs=0)


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="the limit is Linux's")
def test_a_small_file_needs_little_memory(tmp_path):
    (tmp_path / "p.csv").write_text("a,b\n0.5,0.5\n")
    command = 'ulimit -v 1200000; OPENBLAS_NUM_THREADS=1 "$0" -m leveltwo measure p.csv'
    done = subprocess.run(
        ["bash", "-c", command, sys.executable], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.returncode == 0 and "0.693147" in done.stdout, done.stderr
