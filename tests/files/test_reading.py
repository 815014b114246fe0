import gzip
import io
import itertools
import os
import pickle
import zipfile

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import stats

from leveltwo.files import arrays, measure_file, output

P = np.random.default_rng(0).multinomial(997, [0.5, 0.3, 0.2], (4, 2)) / 1000 + 0.001
AXES = ("--axes", "points,members,classes")
NAMES = ["a", "café", "007", "NA"]
ROWS = [[NAMES[i], str(j), *(f"{v:.3f}" for v in P[i, j])] for i in range(4) for j in range(2)]
CLEAN = "".join(",".join(row) + "\n" for row in [["point", "member", "cat", "dog", "fox"], *ROWS])
LINES = CLEAN.splitlines(keepends=True)


def assert_right(result, names=("0", "1", "2", "3")):
    code, out, err = result
    assert code == 0, err
    table = pd.read_csv(io.StringIO(out), dtype={"point": str}, keep_default_na=False, index_col="point")
    total, aleatoric = stats.entropy(P.mean(axis=1), axis=-1), stats.entropy(P, axis=-1).mean(axis=1)
    assert list(table) == ["total", "aleatoric", "epistemic", "total_variance"] and list(table.index) == list(
        names
    )
    assert (
        approx(np.array([total, aleatoric, total - aleatoric, P.var(axis=1).sum(axis=-1)]), abs=1e-12)
        == table.to_numpy().T
    )


def assert_refused(result, *words):
    code, out, err = result
    assert (code, out, err.count("leveltwo")) == (2, "", 1), err
    assert all(word in err for word in words), err


def saved(save, *args, **kwargs):
    save(buffer := io.BytesIO(), *args, **kwargs)
    return buffer.getvalue()


SAVED = {
    "clean": CLEAN,
    "members first": "".join([LINES[0], *LINES[2::2], *LINES[1::2]]),
    "spreadsheet": "\ufeffMy results;;;;\r\n;;;;\r\n"
    + CLEAN.replace("point,member", "Point,MEMBER")
    .replace(",", ";")
    .replace(".", ",")
    .replace("\n", "\r\n;;;;\r\n"),
    "title with numbers": "Run, 2024, 3\n\n" + CLEAN,
    "index": "".join(f"{i - 1 if i else ''}\t{line.replace(',', chr(9))}" for i, line in enumerate(LINES)),
    "spaces around": CLEAN.replace(",", " , "),
    "spaces between": CLEAN.replace(",", "  "),
    "bars": CLEAN.replace(",", "|"),
    "quoted decimal commas": LINES[0]
    + "".join(",".join(f'"{c.replace(".", ",")}"' for c in row) + "\n" for row in ROWS),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "old Mac": CLEAN.replace("\n", "\r"),
    "a label column": CLEAN.replace("\n", ",2\n").replace("fox,2", "fox,label"),
    "a column of words": CLEAN.replace("\n", ",checked\n").replace("fox,checked", "fox,remarks"),
    "a comment": "# made by hand, in 2024\n" + CLEAN,
    "savetxt": "# " + CLEAN.replace(",", " "),
    "R": '"point" "member" "cat" "dog" "fox"\n'
    + "".join(f'"{i + 1}" "{row[0]}" {" ".join(row[1:])}\n' for i, row in enumerate(ROWS)),
    "the csv module on Windows": CLEAN.replace("\n", "\r\r\n"),
    "no-break spaces": CLEAN.replace(",", "\xa0,"),
    **{encoding: CLEAN.encode(encoding) for encoding in ("utf-16", "utf-16-le", "utf-16-be", "cp1252")},
}


@pytest.mark.parametrize("form", SAVED)
def test_text_as_people_save_it(measure, form):
    assert_right(measure(SAVED[form]), NAMES)


def test_compressed_text(measure):
    packed = gzip.compress(CLEAN.encode())
    assert_right(measure(packed, name="p.csv.gz"), NAMES)
    assert_refused(measure(packed[:-12], name="p.csv.gz"), "cut off")


@pytest.mark.parametrize("options", [{}, {"delimiter": ","}])
def test_savetxt_with_many_classes(measure, options):
    p = np.random.default_rng(0).dirichlet(np.ones(6000), 3)
    table = measure(saved(np.savetxt, p, **options), "--axes", "points,classes").table
    assert table["total"].to_numpy() == approx(stats.entropy(p, axis=1), rel=1e-13)


def test_a_long_output_has_every_row():
    table, stream = pd.DataFrame({"point": range(70_000), "total": np.arange(70_000) / 8}), io.StringIO()
    output.write_csv(table, stream)
    assert pd.read_csv(io.StringIO(stream.getvalue())).equals(table)


def test_the_output_has_every_digit(measure, tmp_path):
    printed = measure(CLEAN).out.splitlines()[1:]
    exact = measure_file(tmp_path / "p.csv", notify=print).iloc[:, 1:].to_numpy().tolist()
    assert [list(map(float, line.split(",")[1:])) for line in printed] == exact


@pytest.mark.parametrize("order", list(itertools.permutations(range(3))))
@pytest.mark.parametrize("layout", [np.ascontiguousarray, np.asfortranarray, lambda a: a.astype(">f8")])
def test_npy_in_pieces_in_any_axis_order(measure, monkeypatch, order, layout):
    monkeypatch.setattr(arrays, "PIECE_VALUES", 3 * P[0].size)
    axes = ",".join(AXES[1].split(",")[i] for i in order)
    assert_right(measure(saved(np.save, layout(P.transpose(order))), "--axes", axes, name="p.npy"))


def test_npz_and_logits(measure):
    archive = saved(np.savez_compressed, logits=np.log(P) + 50, labels=np.arange(4))
    assert_right(measure(archive, *AXES, "--key", "logits", "--logits", name="p.npz"))
    assert_refused(measure(archive, *AXES, name="p.npz"), "--key", "logits, labels")
    assert_refused(measure(archive[:-30], *AXES, name="p.npz"), "cut off")


@pytest.mark.parametrize(
    ("content", "columns"),
    [
        ("point,a,b\nx,1,1\n", "a,b"),
        ("1 1\n", "V1,V2"),
        (",0,1\n0,1,1\n", "0,1"),
        (saved(np.save, [[1, 1]]), ""),
    ],
)
def test_alphas(measure, content, columns):
    # The uniform distribution on two classes has expected entropy 1/2 nat and variance 1/12.
    figures = (
        measure(content, "--alphas", "--base", 2, "--columns", columns)[1].splitlines()[1].split(",")[1:]
    )
    assert list(map(float, figures)) == approx([1, 0.5 / np.log(2), 1 - 0.5 / np.log(2), 1 / 6])


def test_notices(measure):
    code, _, err = measure("point,a,b,c\nx,0.33,0.33,0.33\n")
    assert code == 0 and "renormalised" in err and "zero by construction" in err
    assert "has no line end" in measure(CLEAN[:-1])[2]


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("a,1,0.5,NaN,0.5\n", ["line 3, column dog", "NaN"]),
        ("a,1,0.5,,0.5\n", ["line 3, column dog", "empty"]),
        ("a,1,0.5,half,0.5\n", ["line 3, column dog", "half"]),
        ("a,1,1.5,-0.5,0\n", ["line 3", "negative"]),
        ("a,1,5,3,2\n", ["line 3", "sums to 10"]),
        ("a,1,0.3,0.3,0.3\n", ["line 3", "sums to 0.9"]),
        ("a,0,0.5,0.5,0\n", ["line 3", "'a' is repeated"]),
        ("", ["line 2", "'a' lacks a member"]),
        (",1,0.5,0.5,0\n", ["line 3", "empty name"]),
        ("a,1,0,5,0,5,0\n", ["line 3", "more cells"]),
        ('a,1,"1,000",0,0\n', ["line 3", "thousands"]),
    ],
)
def test_a_bad_row_is_named(measure, line, words):
    assert_refused(measure("".join([*LINES[:2], line, *LINES[3:]]), "--columns", "cat..fox"), *words)
    assert_refused(measure("".join([*LINES[:2], line, *LINES[3:]])))


class Trap:
    def __reduce__(self):
        return os.mkdir, ("unpickled",)


def test_bad_files(measure, cli, tmp_path):
    whole = saved(np.save, P)
    assert_refused(measure(whole, name="p.npy"), "(4, 2, 3)", "members,points,classes")
    assert_refused(measure(whole, "--axes", "points,classes,members", name="p.npy"), "order given in --axes")
    assert_refused(measure(whole[:-8], *AXES, name="p.npy"), "cut off")
    assert_refused(measure(whole[:20], *AXES, name="p.npy"), "header")
    assert_refused(measure(whole + whole, *AXES, name="p.npy"), "more than once")
    huge = saved(
        np.lib.format.write_array_header_1_0,
        {"descr": "<f8", "fortran_order": False, "shape": (10**12, 9, 9)},
    )
    assert_refused(measure(huge, *AXES, name="p.npy"), "header claims")
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr("p.npy", huge)
    assert_refused(measure(buffer.getvalue(), *AXES, name="p.npz"), "header claims")
    assert_refused(measure(CLEAN[:-9]), "line 9", "empty")
    assert_refused(measure(""), "empty")
    assert_refused(measure("a,b,c\n\0,1,0\n"), "damaged")
    assert_refused(cli("measure", "absent.csv"), "absent.csv", "No such file")
    for name, content in {"p.pt": pickle.dumps(Trap()), "p.npy": saved(np.save, np.array([Trap()]))}.items():
        assert_refused(measure(content, name=name), "np.save")
    assert not (tmp_path / "unpickled").exists()


def test_output_is_whole_or_absent_and_never_the_input(measure, tmp_path, monkeypatch):
    assert measure(CLEAN, "-o", "out.csv")[:2] == (0, "")
    good = (tmp_path / "out.csv").read_text(encoding="utf-8")
    assert_right((0, good, ""), NAMES)
    (tmp_path / "link.csv").symlink_to("p.csv")
    assert_refused(measure(CLEAN, "-o", "link.csv"), "is the input")

    def full_disk(table, stream):
        stream.write("point,")
        raise OSError("No space left on device")

    monkeypatch.setattr(output, "write_csv", full_disk)
    assert measure(CLEAN, "-o", "out.csv")[0] == 2
    assert (tmp_path / "out.csv").read_text(encoding="utf-8") == good
    assert sorted(path.name for path in tmp_path.iterdir()) == ["link.csv", "out.csv", "p.csv"]


def test_a_read_only_output_stays(measure, tmp_path):
    (tmp_path / "out.csv").write_text("kept")
    (tmp_path / "out.csv").chmod(0o444)
    assert_refused(measure(CLEAN, "-o", "out.csv"), "read-only")
    assert (tmp_path / "out.csv").read_text() == "kept"


@pytest.mark.parametrize(
    "error",
    [MemoryError(), RuntimeError("can't start new thread"), pd.errors.ParserError("C error: out of memory")],
)
def test_running_out_of_memory_gets_a_message(measure, monkeypatch, error):
    def fail(*args, **kwargs):
        raise error

    monkeypatch.setattr(pd, "read_csv", fail)
    assert_refused(measure(CLEAN), "out of memory")


def test_names_with_separators_are_quoted(measure):
    run = measure('point;a;b / "x, ""y""";0.5;0.5 / "two / lines";0.5;0.5')
    assert run.table["point"].tolist() == ['x, "y"', "two\nlines"]


def test_formulas_stay_text_and_numbers_are_left_alone(measure):
    names = {"=1+1": "'=1+1", "@x": "'@x", "-2+3": "'-2+3", "+A1": "'+A1", "-1": "-1", "-1.5e3": "-1.5e3"}
    out = measure("point,a,b\n" + "".join(f"{name},0.5,0.5\n" for name in names))[1]
    assert [line.split(",")[0] for line in out.splitlines()[1:]] == list(names.values())
