import mpmath as mp
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx
from scipy import stats
from scipy.special import softmax

import leveltwo as lt

AXES = "points,members,classes"


def exact(members, logits=False):
    rows = [[mp.exp(float(v)) if logits else mp.mpf(float(v)) for v in row] for row in members]
    rows = [[v / total for v in row] for row in rows for total in [mp.fsum(row)]]
    mean = [mp.fsum(column) / len(rows) for column in zip(*rows, strict=True)]

    def entropy(row):
        return -mp.fsum(v * mp.log(v) for v in row if v)

    aleatoric = mp.fsum(map(entropy, rows)) / len(rows)
    variance = mp.fsum((v - m) ** 2 for row in rows for v, m in zip(row, mean, strict=True)) / len(rows)
    return [float(v) for v in (entropy(mean), aleatoric, entropy(mean) - aleatoric, variance)]


def assert_accurate(array, logits=False):
    u = lt.decompose(array, axes=AXES, logits=logits)
    for i, members in enumerate(array):
        truth = exact(members, logits)
        assert [figure[i] for figure in vars(u).values()] == approx(truth, rel=0, abs=1e-13)
        assert min(figure[i] for figure in vars(u).values()) >= 0
        if truth[2] >= 1e-15:
            assert u.epistemic[i] == approx(truth[2], rel=1e-6, abs=0)


@settings(max_examples=150)
@given(
    st.integers(0, 10**6),
    st.sampled_from([np.float16, np.float32, np.float64]),
    st.sampled_from([0.1, 3, 20, 3000]),
    st.floats(-17, 1),
    st.booleans(),
)
def test_matches_mpmath(seed, dtype, scale, power, logits):
    rng = np.random.default_rng(seed)
    members, classes = rng.integers(2, 8, 2)
    noise = np.array([10**power, rng.choice([10**power, 1])])[:, None, None]  # both paths may share a block
    z = np.clip(
        scale * rng.normal(size=(2, 1, classes)) + noise * rng.normal(size=(2, members, classes)), -1e4, 1e4
    )
    z[..., 1:][rng.random((2, members, classes - 1)) < rng.choice([0, 0, 0.3])] = -np.inf
    assert_accurate((z if logits else softmax(z, axis=-1)).astype(dtype), logits)


@pytest.mark.parametrize("shape", [(1, 2, 2000), (1, 3, 9000), (1, 2000, 2), (1, 9000, 3)])
@pytest.mark.slow
def test_long_axes(shape):
    assert_accurate(softmax(3 * np.random.default_rng(0).normal(size=shape), axis=-1).astype(np.float32))


@given(st.integers(0, 10**6), st.sampled_from([np.float16, np.float32, np.float64]), st.integers(2, 40))
def test_identical_members_give_exactly_zero(seed, dtype, classes):
    p = np.random.default_rng(seed).dirichlet(np.full(classes, 0.3), (5, 1)).astype(dtype).repeat(7, axis=1)
    p[0, 0] = p[1, 0]  # one point differs, so the block is mixed
    u = lt.decompose(p, axes=AXES)
    assert not u.epistemic[1:].any() and not u.total_variance[1:].any()


def test_zeros():
    assert lt.decompose([[1, 0, 0], [0.5, 0.5, 0]], axes="members,classes").epistemic == approx(
        0.215761554338836, abs=1e-14
    )


def test_many_blocks_in_any_axis_order_leave_the_input_alone():
    p = np.random.default_rng(0).dirichlet(np.ones(20), (15_000, 10))
    before = p.copy()
    expected = stats.entropy(p.mean(axis=1), axis=-1, base=2) - stats.entropy(p, axis=-1, base=2).mean(axis=1)
    assert np.allclose(
        lt.decompose(p.T, axes="classes, Members,points", base=2).epistemic, expected, rtol=1e-10
    )
    assert np.array_equal(p, before)
    p[14_321, 7, 3] = np.nan
    with pytest.raises(ValueError, match="point 14321, member 7: class 3 is NaN"):
        lt.decompose(p, axes=AXES)


def test_notices():
    with pytest.warns(UserWarning, match="by up to 0.01"):
        assert lt.decompose([[0.33] * 3] * 2, axes="members,classes").total == approx(np.log(3))
    with pytest.warns(UserWarning, match="zero by construction"):
        assert lt.decompose([[0.2, 0.8]], axes="points,classes").epistemic.tolist() == [0]


@pytest.mark.parametrize(
    ("predictions", "axes", "variance"),
    [([[0.9, 0.1], [0.5, 0.5]], "members,classes", 2 * 0.2**2), (lt.Dirichlet([1, 1]), None, 2 / 12)],
)
def test_the_variance_has_no_unit(predictions, axes, variance):
    assert lt.decompose(predictions, axes=axes, base=2).total_variance == approx(variance)


@pytest.mark.parametrize(
    ("explained", "too_far"),
    [
        ([0.519, 0.5], [0.521, 0.5]),  # 0.02, with any decimals
        ([0.15] + [0.1] * 9, [0.16] + [0.1] * 9),  # 0.005 a class, with two decimals
        ([0.12] + [0.02] * 49, [0.13] + [0.02] * 49),  # but no more than 0.1
    ],
)
def test_a_sum_may_miss_by_what_rounding_explains(explained, too_far):
    with pytest.warns(UserWarning, match="renormalised"):
        assert lt.decompose([explained] * 2, axes="members,classes").total == approx(stats.entropy(explained))
    with pytest.raises(ValueError, match="not 1"):
        lt.decompose([too_far] * 2, axes="members,classes")
