"""No column is guessed, no row is lost without a word, and following a hint gives the right figures."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import special, stats

RNG = np.random.default_rng(0)
LOGITS = 2 * RNG.normal(size=(12, 3, 3))
CLASSES = ["cat", "dog", "fox"]
TWO_MEMBERS = "point,member,cat,dog,fox,{} / a,0,2.5,-1.25,0.5,{} / a,1,1.75,-0.5,0.25,{}"


def information(p):
    """For probabilities of shape (..., members, classes)."""
    p = np.asarray(p, float)
    return stats.entropy(p.mean(axis=-2), axis=-1) - stats.entropy(p, axis=-1).mean(axis=-1)


def of_logits(z):
    return information(special.softmax(z, axis=-1))


def of_alphas(alpha):
    alpha = np.asarray(alpha, float)
    total = alpha.sum(axis=-1, keepdims=True)
    aleatoric = (alpha / total * (special.digamma(total + 1) - special.digamma(alpha + 1))).sum(axis=-1)
    return stats.entropy(alpha, axis=-1) - aleatoric


def long_form(values, names=CLASSES):
    points, members, _ = values.shape
    keys = {"point": np.repeat(np.arange(points), members), "member": np.tile(np.arange(members), points)}
    return pd.DataFrame(keys | dict(zip(names, values.reshape(points * members, -1).T, strict=True)))


def epistemic(run):
    return run.table["epistemic"].to_numpy()


@pytest.mark.parametrize(
    ("name", "first", "second"),
    [
        ("y", 1, 1),
        ("fold", 0, 1),
        ("confidence", 0.86, 0.75),
        ("weight", 1.0, 1.0),
        ("sampleWeight", 0.3, 2.5),
        ("max_prob", 0.86, 0.75),
        ("Klasse", 2, 2),
        ("site", 3, 4),
        ("Gewicht", 0.7, 0.7),
        ("label", 0.3, 0.4),
    ],
)
def test_a_column_that_may_be_no_class_is_asked_about(measure, name, first, second):
    run = measure(TWO_MEMBERS.format(name, first, second), "--logits").refused(name, "--columns cat,dog,fox")
    assert run.following().table["total"][0] == approx(0.5993442289, abs=1e-10)


@pytest.mark.parametrize("name", ["label", "target", "id", "y_true", "image_id", "rowIndex"])
def test_a_label_or_an_id_of_whole_numbers_leaves_no_doubt(measure, name):
    run = measure(TWO_MEMBERS.format(name, 291, 291), "--logits")
    assert run.table["total"][0] == approx(0.5993442289, abs=1e-10) and f"Left out: {name}" in run.err


EXTRAS = {
    "whole": RNG.integers(0, 3, 36).astype(float),
    "the same for every member": np.repeat(RNG.normal(size=12), 3),
    "the same for every point": np.tile(RNG.normal(size=3), 12),
    "never negative": RNG.uniform(0, 90, 36),
    "follows from": LOGITS.reshape(-1, 3).max(axis=1),
}


@pytest.mark.parametrize("sign", EXTRAS)
@pytest.mark.parametrize("place", [2, 5])
def test_an_unknown_name_with_the_values_of_no_class(measure, sign, place):
    frame = long_form(LOGITS)
    frame.insert(place, "zork", EXTRAS[sign])
    run = measure(frame.to_csv(index=False), "--logits").refused("zork", sign)
    assert epistemic(run.following()) == approx(of_logits(LOGITS))


def test_a_name_outside_the_pattern(measure):
    z = RNG.normal(size=(4, 2, 41))
    text = long_form(z, [*(f"logit {k}" for k in range(40)), "zork"]).to_csv(index=False)
    run = measure(text, "--logits").refused("zork", '"logit 0..logit 39"')
    assert epistemic(run.following()) == approx(of_logits(z[..., :40]))


@pytest.mark.parametrize(
    "names",
    ["target,spoof,other", "id,near,far", "thumb,index,ring", "target,nontarget,spoof", "win,draw,loss"],
)
def test_a_class_with_an_unlucky_name_is_never_left_out(measure, names):
    run = measure(f"point,member,{names} / a,0,3.5,-1.5,0.2 / a,1,-2.5,1.5,0.1", "--logits")
    assert epistemic(run.following() if run.code else run) == approx([0.5873799055], abs=1e-10)
    run = measure(f"point,member,{names} / a,0,0.8,0.1,0.1 / a,1,0.2,0.5,0.3")
    assert epistemic(run) == approx([information([[0.8, 0.1, 0.1], [0.2, 0.5, 0.3]])])


def test_a_class_called_point(measure):
    run = measure("wave,point,grab / 2.5,1.5,3.5 / 1.25,7.5,2.25", "--alphas").refused(
        "point holds fractions"
    )
    assert epistemic(run.following()) == approx(of_alphas([[2.5, 1.5, 3.5], [1.25, 7.5, 2.25]]))


@pytest.mark.parametrize(
    "names", ["x,y,z", "class_0,class_1,class_2", "pred_a,pred_b,pred_c", "0,1,2", "-,0,+"]
)
@pytest.mark.parametrize("masked", [False, True])
def test_classes_alone_are_read_without_a_question(measure, names, masked):
    z = LOGITS + np.array([0, 0, -np.inf if masked else 0])
    text = long_form(z, names.split(",")).to_csv(index=False)
    assert epistemic(measure(text, "--logits")) == approx(of_logits(z))


@pytest.mark.parametrize(
    ("name", "scale"), [("uncertainty", 1), ("zork", 1), ("variance", 0.01), ("zork", 0.01)]
)
def test_probabilities_beside_another_figure(measure, name, scale):
    p = special.softmax(LOGITS, axis=-1)
    run = measure(long_form(p).assign(**{name: scale * RNG.random(36)}).to_csv(index=False)).refused(name)
    assert "--alphas" not in run.err and "--binary" not in run.err
    assert epistemic(run.following()) == approx(information(p))


def test_votes_beside_a_number_of_the_question(measure):
    votes = RNG.multinomial(5, [0.6, 0.3, 0.1], 10)
    frame = pd.DataFrame(votes, columns=CLASSES).assign(question=RNG.permutation(10) + 100)
    run = measure(frame.to_csv(index=False), "--evidence").refused("question")
    assert epistemic(run.following()) == approx(of_alphas(votes + 1))


def test_columns_are_found_in_any_case_and_with_commas(measure):
    text = 'point,"cat, big",Dog,y / a,2.5,1.5,1'
    assert epistemic(measure(text, "--alphas").following()) == approx([of_alphas([2.5, 1.5])])
    assert epistemic(measure(text, "--alphas", "--columns", "dog, y")) == approx([of_alphas([1.5, 1])])
    measure(text, "--alphas", "--columns", "dog,fox").refused("'fox'", "Dog")
    measure(text, "--alphas", "--columns", "dog,dog").refused("twice")
    measure(text, "--alphas", "--columns", "y..dog").refused("comes before")
    measure(text, "--alphas", "--columns", "").refused("--columns is ''")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (TWO_MEMBERS.format("owl", "NA", "NA"), ["line 2, column owl", "'NA'"]),
        (TWO_MEMBERS.format("owl", "#DIV/0!", "#DIV/0!"), ["line 2, column owl"]),
        (TWO_MEMBERS.format("owl", "tensor(0.5)", "tensor(1.5)"), ["line 2, column owl"]),
        (TWO_MEMBERS.format("owl", "", ""), ["line 2, column owl", "empty"]),
        (TWO_MEMBERS.format("owl", "oops", "0.5"), ["line 2, column owl"]),
        ("cat,dog / 0.9, / 0.5,0.5", ["line 2, column dog", "empty"]),
        ("cat,dog / NA,NA / 0.5,0.5", ["line 2, column cat"]),
        ("cat,dog / 3,oops / 1,2 / 4,5", ["line 2, column dog"]),
        ("name,cat,dog / a,, / b,0.5,0.5", ["line 2, column cat"]),
        ("cat,dog / -,- / 0.5,0.5", ["line 2, column cat"]),
        ("name,cat,dog / a,1.5,2 / b,0.5,3 / Total,2,5", ["line 4 sums up"]),
        ("0.9, / 0.5,0.5 / 0.2,0.8", ["line 1, column V2"]),
        ("0.9,oops / 0.5,0.5 / 0.2,0.8", ["line 1, column V2"]),
        ('name,cat,dog / "a / b",0.5,0.5 / c,0.5,', ["line 4, column dog"]),
        ('name,cat,dog / a,0.5,0.5 / "b,0.5,0.5 / c,0.5,0.5', ["line 3", "never closed"]),
        ("cat,dog / " + "0.5,0.25 / " * 150 + "0.5,0.5,0.5,0.5", ["line 152", "more cells"]),
        ("cat,dog / " + "0.5,0.25 / " * 150 + "0.5,0.5,0.5", ["line 152", "more cells"]),
    ],
)
def test_a_missing_or_damaged_cell_is_named(measure, text, words):
    measure(text, "--logits", "--axes", "points,classes").refused(*words)


def test_a_missing_row_is_named(measure):
    run = measure("a,b,c / 2,3,4 / ,, / 0.2,0.7,0.1", "--alphas")
    assert "Skipped line 3" in run.err and epistemic(run) == approx(of_alphas([[2, 3, 4], [0.2, 0.7, 0.1]]))


def test_a_row_of_totals_without_a_name_gets_a_notice(measure):
    assert "Line 4 is the sum" in measure("a,b / 1.5,2.5 / 0.5,3.25 / 2,5.75", "--alphas").err
    assert "Line 4 is the sum or mean" in measure("a,b / 1.5,2.5 / 0.5,3.25 / 1,2.875", "--alphas").err


def test_a_first_row_of_whole_numbers(measure):
    run = measure("1,2,3 / 12.5,1.25,3.5", "--alphas").refused("line 1", "V1,V2,V3")
    assert epistemic(run.following()) == approx([of_alphas([12.5, 1.25, 3.5])])
    run = measure("1,2,3 / 12.5,1.25,3.5", "--alphas", "--columns", "V1,V2,V3")
    assert epistemic(run) == approx(of_alphas([[1, 2, 3], [12.5, 1.25, 3.5]]))
    assert (
        "Line 1 has numbers, and was read as the header" in measure("0,1,2 / 12.5,1.25,3.5", "--alphas").err
    )
    assert "line 1 was read as data" in measure("5,2,3 / 12.5,1.25,3.5", "--alphas").err
    measure("0,1,2 / 3,0,0", "--evidence").refused("line 1")
    run = measure("film,1,2,3 / a,3,0,0", "--evidence").refused("line 1")
    assert epistemic(run.following()) == approx([of_alphas([4, 1, 1])])
    run = measure("1,2.5,1.5 / 2,1.25,3.5", "--alphas").refused("V1")
    assert epistemic(run.following()) == approx(of_alphas([[2.5, 1.5], [1.25, 3.5]]))


@pytest.mark.parametrize("option", ["--logits", "--alphas", "--evidence"])
def test_probabilities_given_as_something_else_get_a_notice(measure, option):
    assert "If these are probabilities" in measure("point,a,b / x,0.9,0.1 / y,0.3,0.7", option).err
    assert "If these are probabilities" not in measure("point,a,b / x,0.9,0.1 / y,0.3,0.9", option).err


@pytest.mark.parametrize(
    ("text", "points"),
    [
        ("file,cat,dog / 001.jpg,0.9,0.1 / 002.jpg,0.5,0.5", ["001.jpg", "002.jpg"]),
        ("id,cat,dog / 007,0.9,0.1 / 12,0.5,0.5", ["007", "12"]),
        ("001.jpg,0.9,0.1 / 002.jpg,0.5,0.5", ["001.jpg", "002.jpg"]),
        (",image_id,cat,dog / 0,17,0.9,0.1 / 1,4,0.5,0.5", ["17", "4"]),
        ("id,member,cat,dog / 8,0,0.9,0.1 / 8,1,0.9,0.1", ["8"]),
        ("cat,dog,label / 0.9,0.1,cat", ["0"]),
    ],
)
def test_names_are_carried_to_the_output(measure, text, points):
    table = measure(text).table
    assert table["point"].tolist() == points and table["total"][0] == approx(0.3250829734)


def test_an_index_is_carried_and_rows_that_may_be_members_are_asked_about(measure):
    assert measure(",a,b / 7,2,3 / 4,1,5", "--alphas").table["point"].tolist() == ["7", "4"]
    measure("model,cat,dog / vit,0.9,0.1 / mlp,0.6,0.4").refused("--axes")
    measure("file,cat,dog / a.jpg,0.9,0.1 / a.jpg,0.6,0.4").refused("--axes", "point and member")


SIGMOIDS = {
    "a row for each member": "point,member,p / a,0,0.9 / a,1,0.7 / a,2,0.5",
    "a label beside them": "point,member,label,y_pred / a,0,1,0.9 / a,1,1,0.7 / a,2,1,0.5",
    "a column for each model": "name,m0,m1,m2 / a,0.9,0.7,0.5",
    "models with any names": "point,vit,mlp,cnn / a,0.9,0.7,0.5",
    "a file for each model": ["id,target / a,0.9", "id,target / a,0.7", "id,target / a,0.5"],
}


@pytest.mark.parametrize("form", SIGMOIDS)
@pytest.mark.parametrize("logits", [False, True])
def test_hints_lead_from_sigmoids_to_the_right_figure(measure, form, logits):
    def written(text):
        for p in (0.9, 0.7, 0.5) if logits else ():
            text = text.replace(f",{p}", f",{special.logit(p):+}")
        return text

    content = SIGMOIDS[form]
    content = list(map(written, content)) if isinstance(content, list) else written(content)
    options = ["--logits"] if logits else []
    if logits and form == "models with any names":  # nothing tells these from the logits of three classes
        options.append("--binary")
    run = measure(content, *options).following()
    assert epistemic(run.following() if run.code else run) == approx([0.0678328167], abs=1e-10)


def test_hints_lead_from_several_labels_to_the_right_figures(measure):
    p = np.array([[[0.9, 0.8, 0.1], [0.7, 0.6, 0.3]]])  # the first and the last sum to 1, by chance
    expected = approx([0.03242879, 0.02415726, 0.03242879], abs=1e-8)
    run = measure(long_form(p).to_csv(index=False)).following()
    assert epistemic(run) == expected and run.table["class"].tolist() == CLASSES
    assert epistemic(measure(long_form(special.logit(p)).to_csv(index=False)).following(1)) == expected


@pytest.mark.parametrize("options", [(), ("--alphas",)])
def test_hints_lead_from_votes_with_zeros_to_evidence(measure, options):
    run = measure("point,a,b,c / x,12,0,0", *options).refused("--evidence")
    assert "--alphas" not in run.err and "--logits" not in run.err
    figures = measure("point,a,b,c / x,12,0,0", "--evidence").table.iloc[0]
    assert figures[["total", "epistemic", "vacuity"]].tolist() == approx([0.4850940913, 0.0563143525, 0.2])


def test_hints_lead_from_logits_and_alphas_to_the_right_figures(measure):
    assert epistemic(measure(long_form(LOGITS).to_csv(index=False)).following()) == approx(of_logits(LOGITS))
    assert epistemic(measure("point,a,b / x,2.5,3.5").following()) == approx([of_alphas([2.5, 3.5])])


@pytest.mark.parametrize(
    "text",
    [
        "point,a,b / x,0.5,0.5 / y,1.5,-0.5 / z,0.1,0.9",
        "point,a,b / x,0.5,0.5 / y,5,3 / z,0.1,0.9",
        "point,a,b / x,62.5,37.5",
        "point,a,b / x,1.0000001,-0.0000001",
    ],
)
def test_damage_and_percentages_get_no_option_as_a_hint(measure, text):
    assert "--" not in measure(text).refused("line").err


def side_by_side(**groups):
    parts = [pd.DataFrame(values, columns=CLASSES).add_prefix(f"{name}_") for name, values in groups.items()]
    return pd.concat(parts, axis=1).rename_axis("point")


@pytest.mark.parametrize("name", ["alpha_sum", "alpha_0", "alpha_zork"])
def test_a_total_within_the_pattern_of_names(measure, name):
    alpha = np.exp(LOGITS[:, 0])
    run = measure(side_by_side(alpha=alpha).assign(**{name: alpha.sum(axis=1)}).to_csv(), "--alphas")
    assert epistemic(run.refused(name).following()) == approx(of_alphas(alpha))


def test_a_label_within_the_pattern_of_names(measure):
    frame = side_by_side(logit=LOGITS[:, 0]).assign(logit_true=np.arange(12) % 3)
    measure(frame.to_csv(), "--logits").refused("--columns logit_cat,logit_dog,logit_fox ")


def test_the_same_classes_several_times(measure):
    z, p = LOGITS[:, 0], special.softmax(LOGITS[:, 0], axis=1)
    text = side_by_side(true=np.eye(3)[z.argmax(axis=1)], prob=p, logit=z).to_csv()
    for options, group in [((), "prob"), (("--logits",), "logit")]:
        run = measure(text, *options).refused(f"--columns {group}_cat").following()
        assert run.table["total"].to_numpy() == approx(stats.entropy(p, axis=1))
    measure(side_by_side(vit=p, mlp=p[::-1]).to_csv()).refused("several models")


@pytest.mark.parametrize("names", ["W,N1,N2,N3,REM", "<=50K,>50K,other", "e,n,c", "p_yes,p_no,p_maybe"])
def test_classes_whose_names_are_partly_alike(measure, names):
    z = RNG.normal(size=(9, 2, names.count(",") + 1))
    assert epistemic(measure(long_form(z, names.split(",")).to_csv(index=False), "--logits")) == approx(
        of_logits(z)
    )


def test_votes_beside_a_fraction_or_under_an_unlucky_name(measure):
    run = measure("cat,dog,fox,zork / 3,1,0,0.75 / 1,1,2,0.5", "--evidence").refused("zork")
    assert epistemic(run.following()) == approx(of_alphas([[4, 2, 1], [2, 2, 3]]))
    measure("point,target,distractor,foil / a,2,1,0 / b,1,1,1", "--evidence").refused("target")
    measure("point;cat;dog / a;1.200;35 / b;870;2.450", "--evidence").refused("line 2", "thousands")


@pytest.mark.parametrize(
    "text",
    [
        "# resnet50 test logits / point,0,1 / a,1.5,-0.5",
        "Results of 3 / point 0 1 / a 1.5 -0.5",
        "item,1,2 / a,2,0",
        "point,cat,dog / a,1.5,−0.5",
        "# made by eval.py, 2024 / 1,5;-0,5",
        "Results of run 3 / 1.5\t-0.5",
        " cat dog / 0 1.5 -0.5 / 1 1.5 -0.5",
        "point,cat,dog,fox / €→,1.5,-0.5,-∞",
    ],
)
def test_titles_and_signs_do_not_mislead(measure, text):
    table = measure(text, "--logits", "--axes", "points,classes").table
    assert table["total"].to_numpy() == approx(stats.entropy(special.softmax([2, 0])))


def test_a_submission_is_sent_to_binary(measure):
    table = measure("id,target / 0,0.9 / 1,0.1 / 2,0.9").following().table
    assert table["total"].to_numpy() == approx(0.3250829734)


def votes(rows=60):
    """From three to eight annotators, who mostly agree on the truth."""
    rng = np.random.default_rng(1)
    truth = rng.integers(0, 3, rows)
    counts = [rng.multinomial(rng.integers(3, 9), 0.05 + 0.85 * np.eye(3)[k]) for k in truth]
    return pd.DataFrame(counts, columns=CLASSES), truth


@pytest.mark.parametrize("kind", ["an id", "a small id", "a few ids", "a label"])
def test_whole_numbers_among_votes_are_asked_about(measure, kind):
    counts, truth = votes(3 if kind == "a few ids" else 60)
    extra = {
        "an id": RNG.permutation(5000)[:60],
        "a small id": RNG.permutation(60),
        "a few ids": [1042, 17, 388],
        "a label": np.where(np.arange(len(truth)) % 10, truth, 0),
    }[kind]
    for frame in (pd.DataFrame({"zork": extra}).join(counts), counts.assign(zork=extra)):
        run = measure(frame.to_csv(index=False), "--evidence").refused("zork")
        assert epistemic(run.following()) == approx(of_alphas(counts + 1))


@pytest.mark.parametrize(
    ("text", "counts"),
    [
        (
            "id,yes,no,abstain / a,950,12,3 / b,400,12,0 / c,720,30,3",
            [[950, 12, 3], [400, 12, 0], [720, 30, 3]],
        ),
        ("cat,dog,fox / 0,0,0 / 100,0,0 / 1,1,1", [[0, 0, 0], [100, 0, 0], [1, 1, 1]]),
        ("1.0,10.0 / 4,5 / 1,1", [[1, 10], [4, 5], [1, 1]]),
    ],
)
def test_lopsided_votes_are_votes(measure, text, counts):
    assert epistemic(measure(text, "--evidence")) == approx(of_alphas(np.add(counts, 1)))


def test_a_hint_for_two_classes_of_votes_keeps_the_rare_one(measure):
    counts = pd.DataFrame({"cat": np.arange(30) % 4 + 2, "dog": np.arange(30) % 7 // 6})
    run = measure(counts.assign(fold=np.arange(30) % 5).to_csv(index=False), "--evidence").refused("fold")
    assert epistemic(run.following()) == approx(of_alphas(counts + 1))


def test_a_rare_class_among_votes_is_no_label(measure):
    rare = (np.arange(60) % 5 == 0).astype(int)
    rare[0] = 4
    counts = pd.DataFrame({"hate": rare, "rude": RNG.integers(2, 9, 60), "neither": RNG.integers(0, 3, 60)})
    assert epistemic(measure(counts.to_csv(index=False), "--evidence")) == approx(of_alphas(counts + 1))


@pytest.mark.parametrize(
    "summary",
    [
        lambda z: special.logsumexp(z, axis=1),
        lambda z: special.log_softmax(z, axis=1).max(axis=1),
        lambda z: stats.entropy(special.softmax(z, axis=1), axis=1),
    ],
)
def test_a_figure_that_follows_from_the_logits_is_asked_about(measure, summary):
    frame = long_form(LOGITS[:4]).assign(zork=summary(LOGITS[:4].reshape(-1, 3)))
    run = measure(frame.to_csv(index=False), "--logits").refused("zork: it follows")
    assert epistemic(run.following()) == approx(of_logits(LOGITS[:4]))


@pytest.mark.parametrize(
    "header",
    [
        "-1,0,1",
        "c0,c1,background",
        "p_home,p_away,draw",
        "N,S,V",
        "cat,dog,gold",
        "ALL,AML,CLL",
        "text,image,video",
    ],
)
def test_a_hint_keeps_a_class_with_an_odd_name(measure, header):
    run = measure(long_form(LOGITS, header.split(",")).to_csv(index=False), "--logits")
    assert epistemic(run.following() if run.code else run) == approx(of_logits(LOGITS))


def test_a_hint_keeps_a_reference_class(measure):
    z = LOGITS - LOGITS[..., :1]
    assert epistemic(measure(long_form(z).to_csv(index=False), "--logits").following()) == approx(
        of_logits(z)
    )


def test_an_index_among_the_classes_may_be_a_finger(measure):
    run = measure("thumb,index,middle / 5.5,1,1.5 / 1.2,1,4.5", "--alphas").refused("index")
    assert epistemic(run.following()) == approx(of_alphas([[5.5, 1, 1.5], [1.2, 1, 4.5]]))


@pytest.mark.parametrize("separator", [",", " "])
@pytest.mark.parametrize("title", ["alphas from model", "my model output", "epoch 10 test"])
def test_a_title_with_a_word_for_each_column_is_no_header(measure, title, separator):
    text = f"# {title} / 2.5,1.5,3.5 / 1.2,4.5,2.2".replace(",", separator)
    assert epistemic(measure(text, "--alphas")) == approx(of_alphas([[2.5, 1.5, 3.5], [1.2, 4.5, 2.2]]))


@pytest.mark.parametrize("header", ["tweet,1.0,2.0,3.0", ",3,5,8", "tweet,2,3,4"])
def test_the_header_of_a_crosstab_is_no_row_of_votes(measure, header):
    run = measure(f"{header} / a,5,0,0 / b,3,1,0", "--evidence")
    assert epistemic(run.following() if run.code else run) == approx(of_alphas([[6, 1, 1], [4, 2, 1]]))


def test_columns_settles_a_header_of_fractions(measure):
    run = measure("0.5,1.5 / 2.5,3.5", "--alphas", "--columns", "0.5,1.5")
    assert epistemic(run) == approx(of_alphas([[2.5, 3.5]]))


@pytest.mark.parametrize(
    "cells",
    [
        ["A fine film", "4.5", "Dull", "Too long", "Fun"],
        ["A fine film", "100% agree, 9.5/10", "Dull", "Too long", "Fun"],
        ["[1, 2, 3.5, 4]"] * 5,
        [f"tensor({k})" for k in range(5)],
    ],
)
def test_a_column_of_texts_or_lists_is_left_out(measure, cells):
    frame = pd.DataFrame({"point": range(5), "zork": cells, "cat": 0.9, "dog": 0.1})
    assert measure(frame.to_csv(index=False)).table["total"].to_numpy() == approx([0.3250829734] * 5)


@pytest.mark.parametrize("points", [["001", "002"], ["1.1", "1.10"]])
def test_an_index_keeps_its_spelling(measure, points):
    text = ",cat,dog / {},0.9,0.1 / {},0.5,0.5".format(*points)
    assert measure(text, "--axes", "points,classes", "--columns", "cat,dog").table["point"].tolist() == points


@pytest.mark.parametrize("members", [("1.1", "1.10"), ("0.1", "0.01")])
def test_members_are_names_and_not_numbers(measure, members):
    text = "point,member,cat,dog / a,{},2.5,-1.5 / a,{},0.6,0.4".format(*members)
    assert epistemic(measure(text, "--logits")) == approx(of_logits([[[2.5, -1.5], [0.6, 0.4]]]))


@pytest.mark.parametrize(
    "text", ["# cat dog / 7 1.5 -0.5 / 3 1.5 -0.5", "# ,cat,dog / 7,1.5,-0.5 / 3,1.5,-0.5"]
)
def test_a_commented_header_may_leave_the_index_unnamed(measure, text):
    table = measure(text, "--logits", "--axes", "points,classes").table
    assert table["point"].tolist() == ["7", "3"]
    assert table["total"].to_numpy() == approx(stats.entropy(special.softmax([2, 0])))


def test_damaged_cells_are_left_out_only_under_a_name_that_no_class_has(measure):
    measure(TWO_MEMBERS.format("target", "tensor(0.5)", "tensor(0.7)"), "--logits").refused("column target")
    run = measure(TWO_MEMBERS.format("confidence", "86%", "75%"), "--logits")
    assert run.table["total"][0] == approx(0.5993442289, abs=1e-10)


@pytest.mark.parametrize(("name", "value"), [("total", 5), ("fold", 0), ("zork", 2023)])
def test_the_same_number_of_votes_does_not_vouch_for_a_constant(measure, name, value):
    counts = pd.DataFrame(RNG.multinomial(5, [0.5, 0.3, 0.2], 12), columns=CLASSES).assign(time=0)
    assert epistemic(measure(counts.to_csv(index=False), "--evidence")) == approx(of_alphas(counts + 1))
    run = measure(counts.assign(**{name: value}).to_csv(index=False), "--evidence").refused(name)
    assert epistemic(run.following()) == approx(of_alphas(counts + 1))


@pytest.mark.parametrize(
    "header",
    [
        "0-18,19-40,41+",
        "1,2,3+",
        "1,X,2",
        "never,1-2,3-4",
        "0,1,unsure",
        "class_1,class_2,normal",
        "loss,stable,gain",
    ],
)
def test_ranges_and_the_classes_beside_numbered_ones_are_classes(measure, header):
    text = long_form(LOGITS, header.split(",")).to_csv(index=False)
    assert epistemic(measure(text, "--logits")) == approx(of_logits(LOGITS))


@pytest.mark.parametrize(("other", "options"), [("threshold", ()), ("logit", ()), ("logit", ("--logits",))])
def test_a_hint_finds_the_sigmoid_of_the_kind_that_was_given(measure, other, options):
    files = [f"id,{other},prob / a,{special.logit(p) if other == 'logit' else 0.5},{p}" for p in (0.9, 0.2)]
    run = measure(files, "--binary", *options).following()
    assert epistemic(run) == approx([information([[0.9, 0.1], [0.2, 0.8]])])


def test_logits_and_probabilities_in_pairs(measure):
    pairs = np.stack([LOGITS, special.softmax(LOGITS, axis=-1)], axis=-1).reshape(12, 3, 6)
    text = long_form(pairs, [f"{kind}_{k}" for k in range(3) for kind in ("logit", "prob")]).to_csv()
    for options in [(), ("--logits",)]:
        assert epistemic(measure(text, *options).following()) == approx(of_logits(LOGITS))


def test_classes_in_a_grid_get_their_list(measure):
    header = "apple_healthy,apple_rust,corn_healthy,corn_rust"
    measure(f"{header} / 2.5,1.5,3.5,4.5", "--alphas").refused(f"a class of its own, list {header} there")


@pytest.mark.parametrize(("scores", "options"), [("cat,dog", ()), ("cat", ("--binary",))])
def test_a_row_for_each_model_is_first_told_to_name_its_keys(measure, scores, options):
    frame = pd.DataFrame({"id": list("aabb"), "model": ["rf", "svm"] * 2, "cat": 0.9, "dog": 0.1})
    run = measure(frame[["id", "model", *scores.split(",")]].to_csv(index=False), *options).refused()
    assert run.err.index("point and member") < run.err.index("--axes")


def test_a_hint_prefers_the_sigmoid_that_is_in_no_doubt(measure):
    files = ["id,p_spam,score / a,0.9,0.9", "id,p_spam,score / a,0.2,0.8"]
    run = measure(files, "--binary").following()
    assert epistemic(run) == approx([information([[0.9, 0.1], [0.2, 0.8]])])


def test_one_class_of_each_model_is_never_offered_as_a_set(measure):
    run = measure("id,m0_no,m0_yes,m1_no,m1_yes / 1,0.0,-1.2,0.0,0.9", "--logits").refused("several models")
    assert "add --columns" not in run.err
