import pickle

import mpmath as mp
import numpy as np
import pytest
from pytest import approx
from scipy import integrate, stats
from scipy.special import betainc, digamma

import leveltwo as lt
from leveltwo.integration import averages
from leveltwo.losses import BUILT_IN, as_loss

ALPHAS = [(3, 2), (0.05, 0.3), (7e5, 3e5), (5, 3, 2), (0.2, 40, 1), (4e5, 3e5, 3e5)]


@pytest.mark.parametrize("alpha", ALPHAS)
def test_own_losses_match_closed_forms(alpha):
    a = np.array(alpha, dtype=float)
    q, b, m = lt.Dirichlet(a), a.sum() - a, a / a.sum()
    assert lt.expected_loss(q, lambda t: -np.log(t)) == approx(digamma(a.sum()) - digamma(a), rel=1e-8)
    assert lt.expected_loss(q, lambda t: t < 0.4) == approx(betainc(a, b, 0.4), abs=1e-8)
    hinge = 0.3 * betainc(a, b, 0.3) - m * betainc(a + 1, b, 0.3)
    assert lt.expected_loss(q, lambda t: np.maximum(0.3 - t, 0)) == approx(hinge, abs=1e-8)


def test_spherical_score_under_each_kind_of_distribution():
    def score(t):
        return 1 - t / np.hypot(t, 1 - t)

    def average(density):
        return integrate.quad(lambda t: score(t) * density(t), 0, 1)[0] / integrate.quad(density, 0, 1)[0]

    mixture = lt.Mixture([0.2, 0.8], [lt.Dirichlet([9, 1]), lt.Dirichlet([2, 5])])
    cases = [
        (lt.Dirac([0.6, 0.4]), score(0.6)),
        (mixture, average(lambda t: 0.2 * stats.beta.pdf(t, 9, 1) + 0.8 * stats.beta.pdf(t, 2, 5))),
        (lt.Gibbs([0.9, 0.1], temperature=0.2), average(lambda t: np.exp(-10 * (t - 0.9) ** 2))),
    ]
    for q, expected in cases:
        assert lt.expected_loss(q, lt.spherical)[0] == approx(expected, abs=1e-9)


def test_many_classes_and_batches():
    alpha = np.array([[5, 3, 2, 1, 4.0], [1, 1, 1, 1, 1]])
    roots = [[float(mp.beta(a + 0.5, sum(row) - a) / mp.beta(a, sum(row) - a)) for a in row] for row in alpha]
    assert lt.expected_loss(lt.Dirichlet(alpha), np.sqrt) == approx(np.array(roots), abs=1e-4)


FLAT = [
    lt.Dirichlet([1, 1]),
    lt.Mixture([0.3, 0.7], [lt.Dirichlet([1, 1])] * 2),
    lt.Gibbs([0.5, 0.5], temperature=1e12),
]


@pytest.mark.parametrize("q", FLAT)
@pytest.mark.parametrize(
    ("loss", "expected"),
    [
        (lambda t: 1 / np.maximum(t, 1e-12), 1 + 12 * np.log(10)),
        (lambda t: 1 / np.maximum(t, 1e-70), 1 + 70 * np.log(10)),
        (lambda t: np.minimum(t**-2.0, 1e160), 2e80),
        (lambda t: abs(t - 0.37) ** -0.5, 2 * np.sqrt(0.37) + 2 * np.sqrt(0.63)),
        (lambda t: -np.log(abs(t - 0.5)), 1 + np.log(2)),
        (lambda t: t**2 * np.log(t**2), -2 / 9),  # NaN once t² underflows
        (lambda t: 1 + 1e-8 * t**-0.05, 1 + 1e-8 / 0.95),
        (lambda t: -np.log(t) / t, np.inf),
        (lambda t: np.exp(1 / t), np.inf),
        (lambda t: 1 / abs(t - 0.5), np.inf),
        (lambda t: np.where(abs(t - 0.5) < 1e-6, np.inf, abs(t - 0.5) ** -0.5), np.inf),
    ],
)
def test_a_singular_loss_has_its_integral_under_a_flat_density(q, loss, expected, recwarn):
    assert lt.expected_loss(q, loss) == approx([expected] * 2, rel=1e-6)
    assert not recwarn


@pytest.mark.parametrize(
    ("alpha", "loss"),
    [
        ((1, 1), lambda t: 1 / np.maximum(t, 1e-300)),
        ((1, 1), lambda t: 1 / np.maximum(t, np.finfo(float).tiny)),
        ((1, 1), lambda t: -np.log(t) * t**-0.995),
        ((1, 1), lambda t: abs(t - 0.5) ** -0.9),
        ((1, 1, 1, 1), lambda t: 1 + 1e-4 / (t + 1e-70)),
        ((0.001, 1), lambda t: -np.log(np.maximum(t, 1e-200))),
        ((0.02, 1), lambda t: -np.log(t.astype(np.float32))),
        ((0.02, 1, 1, 1), lambda t: -np.log(t.astype(np.float32))),
    ],
)
def test_a_finite_expectation_beyond_doubles_says_that_it_cannot_tell(alpha, loss):
    with pytest.warns(RuntimeWarning, match="cannot tell"):
        assert np.isfinite(lt.expected_loss(lt.Dirichlet(alpha), loss)).all()


def test_a_divergent_expectation_is_infinite():
    assert lt.expected_loss(lt.Dirichlet([3, 1, 0.5]), lambda t: 1 / t) == approx([1.75, np.inf, np.inf])


@pytest.mark.parametrize("alpha", [(3, 2), (5, 3, 2, 1)])
def test_an_integral_across_a_pole_says_that_it_did_not_settle(alpha):
    with pytest.warns(RuntimeWarning, match="did not settle"):
        lt.expected_loss(lt.Dirichlet(alpha), lambda t: 1 / abs(t - 0.4321 + 1e-20))  # between two floats


@pytest.mark.parametrize(("classes", "warns"), [(2, True), (3, True), (4, False)])
def test_an_error_of_a_thousandth_is_allowed_only_beyond_three_classes(monkeypatch, recwarn, classes, warns):
    # The docstring promises about 1e-9 for two or three classes, and as little as 1e-2 for more.
    monkeypatch.setattr(averages, "under_dirichlet", lambda *_: (np.ones(classes), np.full(classes, 1e-3)))
    lt.expected_loss(lt.Dirichlet(np.ones(classes)), np.sqrt)
    assert any("did not settle" in str(warning.message) for warning in recwarn) == warns


def raises_beyond_half(theta):
    if (theta[..., 0] > 0.5).any():
        raise ZeroDivisionError
    return theta


@pytest.mark.parametrize(
    ("loss", "cause"),
    [
        (lambda t: np.where(t[..., :1] > 0.5, np.nan, t), r"returned nan for label 0 at θ = \[(0\.[5-9]|1)"),
        (lambda t: t.sum(axis=-1), r"returned shape \(1,\) for shape \(1, 2\) at θ = \["),
        (raises_beyond_half, r"raised ZeroDivisionError .* at θ = \[(0\.[5-9]|1)"),
        (lambda t: 1 - t / np.linalg.norm(t), r"in a batch at θ = .*axis=-1"),
        (lambda t: None, "returned None"),
    ],
)
@pytest.mark.parametrize(
    "use",
    [
        lambda loss: lt.expected_loss(lt.Dirichlet([2, 2]), loss),
        lambda loss: lt.minimise([7, 3], loss, lam=0, reduction="sum"),
        lambda loss: lt.minimise([7, 3], loss, lam=1, reduction="sum", family="mixture"),
    ],
)
def test_a_faulty_loss_is_named_with_its_theta(loss, cause, use):
    with pytest.raises(ValueError, match=cause):
        use(loss)


def test_a_name_does_not_make_a_function_built_in():
    def brier(theta):
        return 1 - theta

    assert lt.expected_loss(lt.Dirichlet([3, 1]), brier) == approx([0.25, 0.75])
    assert pickle.loads(pickle.dumps(as_loss(brier)))([0.6, 0.4]) == approx([0.4, 0.6])


@pytest.mark.parametrize("record", BUILT_IN.values(), ids=list(BUILT_IN))
@pytest.mark.parametrize("classes", [2, 3, 6])
def test_each_record_tells_the_truth(record, classes):
    generator = np.random.default_rng(0)
    first, second = generator.dirichlet(np.ones(classes), (2, 2000))
    if record.strictly_proper:
        assert ((first * record(second)).sum(axis=1) > (first * record(first)).sum(axis=1)).all()
    if record.lipschitz:
        near = first + 1e-4 * (second - first)
        slopes = abs(record(near) - record(first)).max(axis=1) / abs(near - first).sum(axis=1)
        assert slopes.max() <= record.lipschitz(np.vstack([first, near]))
    q = lt.Dirichlet(np.arange(2.0, 2 + classes))
    assert lt.expected_loss(q, record) == approx(record(q.sample(100_000, rng=0)).mean(axis=0), abs=0.01)
