"""The shapes and types that predictions come in."""

import subprocess
import sys
import tracemalloc
from collections import deque

import mpmath as mp
import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import special, stats

import leveltwo as lt

pytestmark = pytest.mark.filterwarnings("error")
P = np.random.default_rng(0).dirichlet(np.ones(3), (4, 5))
AXES = "members,points,classes"
EXPECTED = stats.entropy(P.mean(axis=0), axis=-1) - stats.entropy(P, axis=-1).mean(axis=0)


def test_sigmoids():
    p = np.array([0.9, 0.7, 0.5])
    assert lt.decompose(p, axes="members", binary=True).epistemic == approx(0.0678328167, abs=1e-10)
    u = lt.decompose(special.logit(p)[:, None], axes="members,points", binary=True, logits=True)
    assert u.epistemic == approx([0.0678328167], abs=1e-10) and u.total_variance == approx([2 * p.var()])
    with pytest.raises(ValueError, match="binary=True"):
        lt.decompose(p[:, None], axes="members,points")
    with pytest.raises(ValueError, match=r"point 0, member 1: the value is 1\.5"):
        lt.decompose([0.5, 1.5], axes="members", binary=True)


@pytest.mark.parametrize(
    "z", [(30, 31), (-30, -31), (1e-6, 2e-6), (800, -800), (np.inf, -np.inf), (5, np.inf)]
)
def test_extreme_binary_logits_match_mpmath(z):
    def entropy(p):
        return -mp.fsum(v * mp.log(v) for v in (p, 1 - p) if v)

    p = [1 / (1 + mp.exp(-mp.mpf(v))) for v in z]
    expected = float(entropy(sum(p) / 2) - sum(map(entropy, p)) / 2)
    u = lt.decompose([z, (-3, -3)], axes="points,members", binary=True, logits=True)
    assert u.epistemic[0] == approx(expected, rel=1e-6, abs=0)


@pytest.mark.parametrize("order", [(0, 1, 2), (2, 0, 1), (1, 2, 0)])
def test_labels_keep_their_axis(order):
    pairs = np.stack([P, 1 - P], axis=-1)
    expected = stats.entropy(pairs.mean(axis=0), axis=-1) - stats.entropy(pairs, axis=-1).mean(axis=0)
    axes = [AXES.split(",")[i] for i in order]
    u = lt.decompose(P.transpose(order), axes=",".join(axes), binary=True)
    assert u.epistemic == approx(expected if axes.index("points") < axes.index("classes") else expected.T)


def test_maps_keep_their_axes_and_are_not_copied():
    maps = special.softmax(np.random.default_rng(0).normal(size=(8, 3, 30, 90, 100)), axis=2)
    tracemalloc.start()
    u = lt.decompose(maps, axes="members,points,classes,points,points")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    expected = stats.entropy(maps.mean(axis=0), axis=1) - stats.entropy(maps, axis=2).mean(axis=0)
    assert u.epistemic.shape == (3, 90, 100) and np.allclose(u.epistemic, expected, rtol=1e-10)
    assert peak < maps.nbytes / 2
    maps[5, 2, 7, 80, 9] = np.nan
    with pytest.raises(ValueError, match=r"point \(2, 80, 9\), member 5: class 7 is NaN"):
        lt.decompose(maps, axes="members,points,classes,points,points")


@pytest.mark.parametrize(
    ("values", "axes", "cause"),
    [
        (np.tile(P[..., None, None], (4, 4)), "members,points,points,points,classes", "order given in axes"),
        (np.tile(P.mT, 9000), AXES, "order given in axes"),
        ([[[0.9, 0.1], [0, 0], [0, 0]]] * 2, AXES, "point 1, member 0.*sums to 0"),
    ],
)
def test_rows_that_do_not_sum_to_1_are_refused(values, axes, cause):
    with pytest.raises(ValueError, match=cause):
        lt.decompose(values, axes=axes)


def test_evidence():
    q = lt.Dirichlet.from_evidence([[12, 0, 0], [0, 0, 0]])
    u = lt.decompose(q)
    assert (u.total[0], u.epistemic[0]) == approx((0.4850940913, 0.0563143525), abs=1e-10)
    assert q.vacuity == approx([0.2, 1])
    assert lt.Dirichlet.from_evidence([3, 0], prior=[0.5, 2]).alpha.tolist() == [3.5, 2]
    for call, cause in [
        (lambda: lt.Dirichlet([12, 0, 0]), "from_evidence"),
        (lambda: lt.Dirichlet.from_evidence([1, -1]), r"evidence\[1\] is -1"),
        (lambda: lt.Dirichlet.from_evidence([1, 1], prior=0), "prior is 0"),
        (lambda: lt.Dirichlet.from_evidence([1, 1], prior=[1, 1, 1]), "same number of classes"),
    ]:
        with pytest.raises(ValueError, match=cause):
            call()


def test_probabilities_given_as_something_else_get_a_warning():
    for call in (
        lambda: lt.decompose(P, axes=AXES, logits=True),
        lambda: lt.decompose(P, axes=AXES, logits=True, binary=True),
        lambda: lt.decompose(lt.Dirichlet(P[0])),
    ):
        with pytest.warns(UserWarning, match="If these are probabilities"):
            call()
    assert lt.decompose(lt.Dirichlet([0.5, 0.5])).total == approx(np.log(2))


def frames():
    return [pd.DataFrame(member, columns=["cat", "dog", "fox"], index=list("abcde")) for member in P]


def test_frames_are_matched_by_their_labels():
    members = frames()
    members[1] = members[1].iloc[::-1, [2, 0, 1]]
    assert lt.decompose(members, axes=AXES).epistemic == approx(EXPECTED)
    assert lt.decompose([m.loc["a"] for m in members], axes="members,classes").epistemic == approx(
        EXPECTED[0]
    )
    members[2] = members[2].iloc[:, ::-1].rename(columns=str.title).convert_dtypes()
    assert lt.decompose(deque(members), axes=AXES).epistemic == approx(EXPECTED)
    nested = [[member.loc[point] for point in "abcde"] for member in members]
    assert lt.decompose(nested, axes=AXES).epistemic == approx(EXPECTED)
    long = pd.DataFrame(P.reshape(-1, 3))
    assert lt.decompose([long[i : i + 5] for i in range(0, 20, 5)], axes=AXES).epistemic == approx(EXPECTED)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda m: [m[0], m[1].rename(columns={"fox": "owl"})], r"columns of predictions\[1\].*owl"),
        (lambda m: [m[0], m[1].rename(index={"c": "z"})], r"rows of predictions\[1\].*z"),
        (lambda m: [m[0].reset_index(drop=True), m[1].reset_index(drop=True)[::-1]], "sort_index"),
        (lambda m: [m[0], m[1], m[2][["cat", "dog"]]], r"member 2 .* shape \(5, 2\)"),
        (lambda m: [P[0].tolist(), P[1, :, :2].tolist()], r"member 1 .* shape \(5, 2\)"),
        (lambda m: np.ma.masked_greater(P, 0.5), "masked"),
        (lambda m: [P[0], np.ma.masked_greater(P[1], 0.5)], r"predictions\[1\] has masked"),
    ],
)
def test_members_that_do_not_match_are_named(change, cause):
    with pytest.raises(ValueError, match=cause):
        lt.decompose(change(frames()), axes=AXES)


def test_probabilities_may_have_any_names():
    members = [pd.DataFrame(member, columns=["e", "n", "c"]) for member in P]
    assert lt.decompose(members, axes=AXES).epistemic == approx(EXPECTED)


def test_groups_of_a_shuffled_table_get_a_warning():
    long = pd.DataFrame(P.reshape(-1, 3))
    lt.decompose([long.loc[[0, 2, 3]], long.loc[[5, 7, 8]]], axes=AXES)
    with pytest.warns(UserWarning, match="by position"):
        lt.decompose([long.loc[[0, 2, 3]], long.loc[[1, 4, 9]]], axes=AXES)


def test_a_mask_that_hides_nothing_is_no_obstacle():
    assert lt.decompose(np.ma.array(P, mask=False), axes=AXES).epistemic == approx(EXPECTED)
    with pytest.raises(ValueError, match="masked"):
        lt.Dirichlet(np.ma.masked_equal([1, 2, 3], 2))


@pytest.mark.torch
@pytest.mark.parametrize("dtype", ["float64", "float32", "float16", "bfloat16"])
def test_tensors_as_they_come(dtype):
    import torch

    z = torch.tensor(np.log(P), dtype=getattr(torch, dtype), requires_grad=True)
    for tensor, logits in ((z, True), (z.softmax(-1), False)):
        p = tensor.detach().double().numpy()
        p = special.softmax(p, axis=-1) if logits else p / p.sum(axis=-1, keepdims=True)
        expected = stats.entropy(p.mean(axis=0), axis=-1) - stats.entropy(p, axis=-1).mean(axis=0)
        for given in (tensor, list(tensor)):
            assert lt.decompose(given, axes=AXES, logits=logits).epistemic == approx(expected, rel=1e-10)


@pytest.mark.torch
def test_a_torch_dirichlet():
    import torch

    evidence = torch.tensor([12.0, 0, 0], requires_grad=True)
    for q in (torch.distributions.Dirichlet(evidence + 1), lt.Dirichlet.from_evidence(evidence.bfloat16())):
        assert lt.decompose(q).epistemic == approx(0.0563143525, abs=1e-10)
    with pytest.raises(ValueError, match="is a Categorical"):
        lt.decompose(torch.distributions.Categorical(evidence))


def test_measuring_imports_neither_torch_nor_pandas():
    code = "import sys, leveltwo as lt; lt.decompose([1, 0], axes='classes'); print(*sys.modules)"
    assert not {"torch", "pandas"} & set(
        subprocess.check_output([sys.executable, "-c", code], text=True).split()
    )
