import numpy as np
import pytest
from pytest import approx
from scipy import stats

import leveltwo as lt

from .published import F, U, V, verdicts

SMALL = {"thetas": [0.7, 0.3], "sizes": [100, 10_000]}


def f(counts):
    return counts / counts.sum()


LEARNERS = {
    "posterior": (lambda c, rng: lt.Dirichlet(1 + c), (F, F, F)),
    "its draws": (lambda c, rng: rng.dirichlet(1 + c, 200), (F, F, F)),
    "bootstrap": (lambda c, rng: rng.multinomial(c.sum(), f(c), 200) / c.sum(), (F, F, F)),
    "fixed λ": (lambda c, rng: lt.Dirichlet(1 + 10 * f(c)), (V, V, V)),
    "schedule": (lambda c, rng: lt.Dirichlet(1 + np.sqrt(c.sum()) * f(c)), (F, F, V)),
    "copies": (lambda c, rng: np.tile(f(c), (20, 1)), (V, F, V)),
    "one point": (lambda c, rng: lt.Dirac(f(c)), (V, F, V)),
    "wrong": (lambda c, rng: lt.Dirichlet(1 + c * [1, 2]), (F, V, V)),
    "ever less sure": (lambda c, rng: lt.Dirichlet(1 + 1e6 * f(c) / c.sum()), (V, V, V)),
}


@pytest.mark.parametrize("name", LEARNERS)
@pytest.mark.parametrize("seed", [0, 1])
def test_known_verdicts(name, seed):
    learn, expected = LEARNERS[name]
    assert verdicts(lt.audit_learner(learn, rng=seed)) == expected


@pytest.mark.parametrize("members", [3, 10, 20])
def test_a_small_ensemble_is_judged_by_what_it_was_drawn_from(members):
    assert lt.audit_learner(lambda c, rng: rng.dirichlet(1 + c, members), **SMALL).passed
    assert lt.audit_learner(lambda c, rng: rng.dirichlet(1 + 4 * c, members), **SMALL).covers.verdict == V


@pytest.mark.parametrize("seed", range(4))
def test_a_learners_own_randomness_is_no_violation(seed):
    report = lt.audit_learner(
        lambda c, rng: lt.Dirichlet(1 + rng.binomial(c, 0.02)), rng=seed, thetas=[0.5, 0.5], sizes=[1e5]
    )
    assert report.covers.verdict == F


def test_a_learner_that_sometimes_fails():
    report = lt.audit_learner(
        lambda c, rng: lt.Dirichlet(1 + (c[::-1] if rng.uniform() < 0.2 else c)), **SMALL
    )
    share, error = report.curves[-1].coverage[0]
    assert report.covers.verdict == V and share == approx(0.8 * 0.9, abs=3 * error)


def test_coverage_of_a_mixture_matches_the_binomial_sum():
    def learn(counts, rng):
        return lt.Mixture([0.3, 0.7], [lt.Dirichlet(1 + 9 * counts), lt.Dirichlet(1 + 2 * counts)])

    heads = np.arange(1001)
    below = sum(
        w * stats.beta.cdf(0.7, 1 + s * heads, 1 + s * (1000 - heads)) for w, s in ((0.3, 9), (0.7, 2))
    )
    (curve,) = lt.audit_learner(learn, thetas=[0.7, 0.3], sizes=[1000]).curves
    assert curve.coverage[0][0] == approx(
        stats.binom.pmf(heads, 1000, 0.7) @ (abs(below - 0.5) < 0.45), abs=0.02
    )


def snapping(counts, trust):
    """It keeps to a fair coin unless the data are a deviation away from one."""
    n = counts.sum(axis=-1, keepdims=True)
    return 1 + trust * np.where(abs(counts - n / 2) > np.sqrt(n) / 2, counts, n / 2)


@pytest.mark.parametrize(
    ("alpha_of", "theta"),
    [
        (lambda c: snapping(c, 1.5), 0.5),
        (lambda c: snapping(c, 0.8), 0.5),
        (lambda c: 1 + np.round(c, -2), 0.1),
    ],
)
@pytest.mark.parametrize("seed", range(3))
def test_coverage_where_the_interval_is_no_line_in_the_frequency(alpha_of, theta, seed):
    n, heads = 100_000, np.arange(100_001)
    below = stats.beta.cdf(theta, *alpha_of(np.column_stack([heads, n - heads])).T)
    truth = stats.binom.pmf(heads, n, theta) @ (abs(below - 0.5) < 0.45)
    report = lt.audit_learner(
        lambda c, rng: lt.Dirichlet(alpha_of(c)), thetas=[theta, 1 - theta], sizes=[n], rng=seed
    )
    share, error = report.curves[0].coverage[0]
    assert share == approx(truth, abs=3 * error) and report.covers.verdict == (
        F if 0.85 < truth < 0.95 else V
    )


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.slow
def test_a_rare_wide_prediction_is_no_rise(seed):
    def learn(counts, rng):
        return lt.Dirichlet([1, 1] if rng.uniform() < 0.02 else 1 + counts)

    assert (
        lt.audit_learner(learn, thetas=[0.7, 0.3], sizes=[100, 1000, 10_000], rng=seed).shrinks.verdict != V
    )


@pytest.mark.parametrize(("rise", "verdict"), [(1.09, F), (1.11, V)])
def test_a_rise_counts_from_ten_per_cent(rise, verdict):
    strength = {10: 1e4, 100: 1e6, 1000: 1e6 / rise}  # the mutual information is near 1 / (4·strength)
    report = lt.audit_learner(lambda c, rng: lt.Dirichlet([strength[c.sum()]] * 2), sizes=list(strength))
    assert report.shrinks.verdict == verdict


@pytest.mark.parametrize(("left", "verdict"), [(0.59, F), (0.61, U), (0.98, U), (0.995, V)])
def test_a_variance_must_fall_to_six_tenths_over_a_decade(left, verdict):
    total = {1000: 100, 10_000: 101 / left - 1}  # the total variance of Dir(α0/2, α0/2) is 1 / (2·(α0 + 1))
    report = lt.audit_learner(
        lambda c, rng: lt.Dirichlet([total[c.sum()] / 2] * 2), thetas=[0.5, 0.5], sizes=list(total)
    )
    assert report.concentrates.verdict == verdict


@pytest.mark.parametrize(
    ("weights", "cause"), [([9, 9], "too narrow"), ([0.1, 0.1], "too wide"), ([1, 2], "off centre")]
)
def test_the_reason_says_why_an_interval_misses(weights, cause):
    assert cause in lt.audit_learner(lambda c, rng: lt.Dirichlet(1 + c * weights), **SMALL).covers.reason


def test_an_interval_that_stands_still_is_not_judged_from_few_data_sets():
    (curve,) = lt.audit_learner(
        lambda c, rng: lt.Dirichlet([5e3, 5e3]), thetas=[0.5, 0.5], sizes=[1e4]
    ).curves
    assert curve.coverage[0][0] == 1 and curve.data_sets > 32


def test_a_theta_without_coverage_is_named():
    report = lt.audit_learner(LEARNERS["posterior"][0], thetas=[[0.7, 0.3], [0.99999, 0.00001]])
    assert "not judged at θ* = (0.99999, 1e-05)" in report.covers.reason


def test_calls_are_counted_and_repeatable():
    seen = []

    def learn(counts, rng):
        seen.append(counts.copy())
        members = rng.dirichlet(1 + counts, 500).astype(np.float32)
        counts[:] = 0
        return members

    report = lt.audit_learner(learn, classes=3, sizes=[10, 10_000])
    assert report.passed and report.calls == len(seen) and f"{len(seen):,} times" in report.method
    assert {(c.dtype.kind, c.shape, c.sum()) for c in seen} == {("i", (3,), 10), ("i", (3,), 10_000)}
    assert report == lt.audit_learner(learn, classes=3, sizes=[10, 10_000])
    assert lt.audit_learner(LEARNERS["posterior"][0]).calls == 594


@pytest.mark.parametrize(
    ("learn", "cause"),
    [
        (lambda c, rng: 1 / 0, "raised ZeroDivisionError"),
        (lambda c, rng: f(c), r"shape \(2,\)"),
        (lambda c, rng: rng.dirichlet(1 + c, 5).T, r"shape \(2, 5\)"),
        (lambda c, rng: np.empty((0, 2)), r"shape \(0, 2\)"),
        (lambda c, rng: [1 + c, 2 + c], "must sum to 1"),
        (lambda c, rng: [[np.nan, 1]], "is nan"),
        (lambda c, rng: lt.Dirichlet([1, 1, 1]), r"shape \(3,\)"),
        (lambda c, rng: lt.Dirichlet([1 + c]), r"shape \(1, 2\)"),
        (lambda c, rng: None, "type NoneType"),
    ],
)
def test_a_faulty_learner_is_named_with_its_counts(learn, cause):
    with pytest.raises(ValueError, match=cause) as caught:
        lt.audit_learner(learn)
    assert "counts [7, 3]" in str(caught.value)


@pytest.mark.parametrize(
    ("prior", "classes", "sizes"), [(20, 2, [10, 30, 100]), (1, 50, [10, 50, 200]), (1000, 2, [10, 100])]
)
def test_exact_bayes_is_not_convicted_at_small_sizes(prior, classes, sizes):
    report = lt.audit_learner(lambda counts, rng: lt.Dirichlet(prior + counts), classes=classes, sizes=sizes)
    assert report.concentrates.verdict == U and "larger sizes" in report.concentrates.reason


def test_scipys_dirichlet_is_a_dirichlet():
    from scipy.stats import dirichlet

    small = {"thetas": [0.7, 0.3], "sizes": [10, 1000]}
    theirs, ours = (
        lt.audit_learner(lambda c, rng, d=d: d(1 + c), **small) for d in (dirichlet, lt.Dirichlet)
    )
    assert theirs.curves == ours.curves
