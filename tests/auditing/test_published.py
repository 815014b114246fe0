"""Losses as they are published: their range of α, their precision and their number of classes."""

from functools import partial

import numpy as np
import pytest
from pytest import approx
from scipy import optimize, stats
from scipy.special import digamma, entr, polygamma

import leveltwo as lt

from .published import PUBLISHED, F, U, V, expected_brier, expected_log, h, least_risk, risk, sensoy, verdicts

COIN = [0.7, 0.3]

pytestmark = pytest.mark.slow


def lopsided(first, classes):
    return [first, *[(1 - first) / (classes - 1)] * (classes - 1)]


def in_float32(loss):
    return lambda alpha, *y: loss(alpha.astype(np.float32), *y)


@pytest.mark.parametrize("name", PUBLISHED)
@pytest.mark.parametrize(
    ("thetas", "classes", "seed"),
    [(None, 2, 0), ([0.5, 0.5], 2, 1), ([0.93, 0.07], 2, 2), ([0.6, 0.3, 0.1], 3, 3)],
)
def test_no_published_loss_is_inconclusive(name, thetas, classes, seed):
    loss, least = PUBLISHED[name]
    report = lt.audit(loss, alpha_min=least, classes=classes, thetas=thetas, rng=seed)
    assert report.shrinks.verdict != U
    assert verdicts(report)[1:] == (F if name == "Sensoy, w = 0" else V, V)
    for curve in report.curves[0], report.curves[-1]:
        assert min(curve.alpha) >= least
        assert risk(loss, curve.counts, curve.alpha) <= least_risk(loss, curve.counts, least)[0] + 1e-9


@pytest.mark.parametrize("name", ["Sensoy, Brier", "Sensoy, log", "R-EDL"])
@pytest.mark.parametrize("told", [True, False])
def test_a_minimum_on_the_bound_is_exact_with_or_without_being_told(name, told):
    loss, least = PUBLISHED[name]
    if told:
        report = lt.audit(loss, alpha_min=least, thetas=COIN)
    else:
        report = lt.audit(lambda a, y: loss(np.maximum(a - least, 0) + least, y), thetas=COIN)
    first, _ = least_risk(loss, [7, 3], least)[1]
    assert [curve.alpha for curve in report.curves] == [(approx(first, rel=1e-5), least)] * 6
    assert report.alpha_range == (least, 1e12)


def test_a_clamp_from_above_is_no_collapse():
    report = lt.audit(lambda a, y: expected_log(np.minimum(a, 500), y), thetas=COIN)
    assert report.alpha_range == (0, 500) and report.concentrates.verdict == V
    second = optimize.brentq(lambda a: polygamma(1, 500 + a) - 0.3 * polygamma(1, a), 100, 400)
    assert report.curves[-1].alpha == approx([500, second], rel=1e-5)


def test_a_minimum_just_under_a_clamp():
    report = lt.audit(
        lambda a, y: expected_log(np.minimum(a, 1e6), y),
        penalty=lambda a: -h(np.minimum(a, 1e6)),
        thetas=COIN,
    )
    assert report.passed and report.curves[-1].alpha == approx([700_001, 300_001], rel=1e-3)


def test_argmax_does_not_make_every_tied_class_the_winner():
    def loss(alpha, y):
        return expected_log(alpha, y) - 0.1 * h(alpha) * (alpha.argmax() != y)

    (curve,) = lt.audit(loss, thetas=[0.5, 0.5], sizes=[1000]).curves
    assert curve.alpha == approx([11, 11], rel=1e-3)  # half the examples pay, so it is 1 + f / 0.05


@pytest.mark.parametrize("weight", [0.1, 1e-4])
def test_a_pole_on_the_bound(weight):
    def loss(alpha, y):
        return sensoy(alpha, y) - weight * np.log(alpha - 1).sum()

    with pytest.raises(ValueError, match="set alpha_min"):
        lt.audit(loss)
    curve = lt.audit(loss, alpha_min=1, thetas=COIN).curves[-1]
    assert curve.alpha == approx(least_risk(loss, [7, 3], 1 + 1e-6)[1], rel=1e-3)


def test_a_kink_across_the_axes():
    curve = lt.audit(lambda a, y: expected_brier(a, y) + abs(a.sum() - 20), thetas=COIN, sizes=[10]).curves[0]
    first = (0.7 - 1 / 42) / (1 - 1 / 21)  # where the derivative by the mean vanishes, at α0 = 20
    assert curve.alpha == approx([20 * first, 20 * (1 - first)], rel=1e-3)


def test_small_sizes_are_summed_exactly():
    (curve,) = lt.audit(PUBLISHED["reverse KL"][0], thetas=COIN, sizes=[10]).curves
    heads = np.arange(11)
    alpha = 1 + 10 * np.column_stack([heads, 10 - heads])
    information = (entr(alpha / 102) + alpha / 102 * (digamma(alpha + 1) - digamma(103))).sum(axis=1)
    assert curve.exact and curve.information == (
        approx(stats.binom.pmf(heads, 10, 0.7) @ information, rel=1e-4),
        0,
    )


def test_a_rise_is_not_called_a_fall():
    assert "fall" not in lt.audit(
        partial(sensoy, weight=0.2), alpha_min=1, thetas=COIN
    ).shrinks.reason.replace("does not fall", "")


def test_a_fall_over_the_sizes_tried_points_to_the_rise_before_them():
    loss = partial(sensoy, weight=0.001)
    assert "add 1 to the sizes" in lt.audit(loss, alpha_min=1, thetas=COIN).shrinks.reason
    assert "rises: 0 nats at N = 1 " in lt.audit(loss, alpha_min=1, thetas=COIN, sizes=[1, 10]).shrinks.reason


def test_sampling_error_is_reduced_until_there_is_an_answer():
    report = lt.audit(PUBLISHED["Sensoy, log"][0], alpha_min=1, classes=4, thetas=lopsided(0.99, 4))
    assert report.shrinks.verdict == V and report.curves[0].data_sets > 16


@pytest.mark.parametrize("weight", [1, 0.01, 0.001])
@pytest.mark.parametrize("sizes", [None, [10, 100, 1000, 10_000]])
@pytest.mark.parametrize("mixed", [False, True])
def test_single_precision_gives_the_right_answer_where_it_can(weight, sizes, mixed):
    exact = partial(sensoy, weight=weight)
    only_kl = in_float32(partial(exact, fit=lambda a, y: 0))
    loss = (lambda a, y: expected_brier(a, y) + float(only_kl(a, y))) if mixed else in_float32(exact)
    report = lt.audit(loss, alpha_min=1, thetas=COIN, sizes=sizes)
    assert verdicts(report)[1:] == (V, V) and "precision" not in str(report)
    assert report.shrinks.verdict == lt.audit(exact, alpha_min=1, thetas=COIN, sizes=sizes).shrinks.verdict
    assert report.curves[-1].alpha == approx(least_risk(exact, [7, 3], 1)[1], rel=0.02)


@pytest.mark.parametrize(
    ("loss", "penalty"),
    [
        (partial(sensoy, weight=1e-7), None),
        (PUBLISHED["Charpentier"][0], None),
        (expected_log, lambda a: -0.01 * h(a)),
    ],
)
def test_single_precision_is_named_where_it_hides_the_minimum(loss, penalty):
    report = lt.audit(in_float32(loss), penalty=penalty and in_float32(penalty), alpha_min=1, thetas=COIN)
    assert verdicts(report) == (U, U, U) and "precision is the obstacle" in report.concentrates.reason
    assert "collapse" not in {curve.kind for curve in report.curves}
    assert U not in verdicts(lt.audit(loss, penalty=penalty, alpha_min=1, thetas=COIN))


@pytest.mark.parametrize(("classes", "expected"), [(10, (25.244, 1.227)), (100, (79.100, 1.004))])
def test_many_classes(classes, expected, capsys):
    """The expected values are from L-BFGS-B over all the parameters."""
    loss, options = (
        partial(sensoy, weight=0.01),
        {"thetas": lopsided(0.7, classes), "sizes": [10, 10**5, 10**6]},
    )
    report = lt.audit(loss, alpha_min=1, classes=classes, progress=True, **options)
    assert report.curves[-1].alpha == approx([expected[0], *[expected[1]] * (classes - 1)], rel=5e-4)
    assert verdicts(report)[1:] == (V, V) and f"all {classes} directions" in report.method
    assert capsys.readouterr().err.startswith("audit: 1 of 3")


def test_pooled_counts_give_the_posteriors_figures():
    options = {"classes": 60, "thetas": lopsided(0.5, 60), "sizes": [1000, 10**5, 10**6]}
    pooled = lt.audit(expected_log, penalty=lambda a: -h(a), **options)
    direct = lt.audit_learner(lambda counts, rng: lt.Dirichlet(1 + counts), **options)
    assert pooled.passed and "replaced by their mean" in pooled.method
    for ours, theirs in zip(pooled.curves, direct.curves, strict=True):
        assert ours.information[0] == approx(theirs.information[0], rel=0.01)
        assert [s for s, _ in ours.coverage] == approx([s for s, _ in theirs.coverage], abs=0.01)


def test_one_odd_class_among_many_does_not_slip_through():
    def loss(alpha, y):
        return (1 + (y == 17)) * expected_log(alpha, y)

    report = lt.audit(loss, penalty=lambda a: -h(a), classes=30, thetas=[1 / 30] * 30, sizes=[3e4, 3e5])
    assert verdicts(report) == (F, V, V) and "2 different ways" in report.method
    assert report.curves[-1].alpha == approx(1 + 1e4 * (1 + (np.arange(30) == 17)), rel=1e-3)


def test_a_loss_that_is_lopsided_only_near_its_minimum():
    def loss(alpha, y):
        bump = max(0, 1 - ((alpha[3] - 21) / 10) ** 2) ** 3
        return expected_log(alpha, y) - 0.01 * h(alpha) + 0.02 * bump * (alpha[3] - 21)

    (curve,) = lt.audit(loss, classes=5, thetas=[0.2] * 5, sizes=[1000]).curves
    assert curve.alpha == approx(least_risk(loss, curve.counts, 0)[1], rel=1e-3)


def test_a_symmetric_loss_whose_minimum_is_not():
    def loss(alpha, y):  # it rewards a mean that is far from even
        return expected_brier(alpha, y) - 3 * (alpha @ alpha) / alpha.sum() ** 2 - 0.1 * h(alpha)

    (curve,) = lt.audit(loss, classes=4, thetas=[0.25] * 4, sizes=[1000]).curves
    assert curve.kind == "found" and max(curve.mean) > 0.8
    assert risk(loss, curve.counts, curve.alpha) <= least_risk(loss, [251, 250, 250, 249], 0)[0] + 0.003


@pytest.mark.parametrize(("classes", "cap"), [(3, 3.6), (10, 4.7)])
def test_a_clipped_loss_gives_up_a_rare_class(classes, cap):
    def loss(alpha, y):
        return min(expected_log(alpha, y), cap)

    theta = lopsided(0.2 / classes, classes)
    report = lt.audit(loss, penalty=lambda a: -h(a), classes=classes, thetas=theta, sizes=[1e4, 1e5])
    curve = report.curves[-1]
    assert risk(loss, curve.counts, curve.alpha) < risk(loss, curve.counts, 1 + np.array(curve.counts)) - 1e-3
    assert curve.alpha[0] == approx(1, rel=1e-3) and verdicts(report)[1:] == (V, V)


@pytest.mark.parametrize("threshold", [0.68, 0.7, 0.72, 0.75])
def test_a_hinge_is_not_taken_for_rounding(threshold):
    def penalty(alpha):
        return max(0, alpha.max() / alpha.sum() - threshold)

    report = lt.audit(lambda a, y: expected_log(a, y) - 0.01 * h(a), penalty=penalty, thetas=COIN, sizes=[10])
    assert report.alpha_range == (0, 1e12)


def test_half_precision_gives_no_finding():
    report = lt.audit(lambda a, y: np.float16(min(sensoy(a, y, weight=0.001), 6e4)), alpha_min=1, thetas=COIN)
    assert verdicts(report) == (U, U, U) and "precision is the obstacle" in report.shrinks.reason


def test_past_the_limit_there_is_no_verdict():
    report = lt.audit(lambda a, y: (1 + y) * expected_log(a, y), penalty=lambda a: -h(a), classes=25)
    assert verdicts(report) == (U, U, U) and "25 different ways" in report.shrinks.reason
    with pytest.raises(ValueError, match=r"25 different entries.*limit is 20"):
        lt.audit(expected_log, classes=25, thetas=np.arange(1, 26) / 325)
