import pickle

import mpmath as mp
import numpy as np
import pytest
from pytest import approx
from scipy import integrate, optimize, stats
from scipy.special import betainc, betaln, digamma, entr, gammaln, logsumexp

import leveltwo as lt
from leveltwo.display import coin_density, panels, simplex_density
from leveltwo.minimiser import multistart, penalty

FAMILIES = ["any", "dirichlet", "mixture"]


def fit(counts, loss, lam, family="any", reduction="sum", prior=None):
    prior = prior and lt.Dirichlet(prior)
    return lt.minimise(counts, loss, lam=lam, reduction=reduction, family=family, prior=prior)


def linear(theta):
    return 1 - theta


def zero_one(theta):
    """A tie counts as right for both labels, so the loss dips on a set of no volume."""
    return theta < theta.max(axis=-1, keepdims=True)


def stepped(theta):
    return (theta < 0.4) + np.maximum(0.6 - theta, 0)


def log_beta(alpha):
    return gammaln(alpha).sum() - gammaln(np.sum(alpha))


def kl(alpha, beta):
    return log_beta(beta) - log_beta(alpha) + (alpha - beta) @ (digamma(alpha) - digamma(alpha.sum()))


def coin_integral(function):
    return integrate.quad(function, 0, 1, points=[0.4, 0.5, 0.6], epsabs=1e-12, epsrel=1e-12, limit=200)[0]


@pytest.mark.parametrize(
    ("counts", "lam", "reduction", "expected"),  # objective, and θ_1's mean and variance, by mpmath
    [
        ([7, 3], 0.1, "mean", [0.310556378335, 0.686488336954, 0.032930155661]),
        ([70, 30], 1, "sum", [25.612968118956, 0.709755951293, 0.004870479439]),
    ],
)
def test_spherical_score(counts, lam, reduction, expected):
    result = fit(counts, lt.spherical, lam, reduction=reduction)
    q = result.distribution
    assert [result.objective, q.mean[0], q.variance[0]] == approx(expected, abs=1e-9)
    assert (result.converged, result.unique, result.gap) == (True, True, 0)


@pytest.mark.parametrize(
    "loss", [linear, stepped, zero_one, lambda t: 1 / t, lambda t: np.cos(20 * t), np.ones_like]
)
@pytest.mark.slow
def test_two_classes_match_quadrature(loss):
    def cost(t):
        return loss(np.array([t, 1 - t])) @ [7.0, 3.0]

    def objective(q):
        def term(t):
            log_q = q.logpdf([t, 1 - t])
            return np.exp(log_q) * (cost(t) + 2 * (log_q - stats.beta.logpdf(t, 2, 5)))

        return coin_integral(term)

    least = -2 * np.log(coin_integral(lambda t: stats.beta.pdf(t, 2, 5) * np.exp(-cost(t) / 2)))
    exact, one, two = (fit([7, 3], loss, 2, family, prior=[2, 5]) for family in FAMILIES)
    for result in (exact, one, two):
        assert result.objective == approx(objective(result.distribution), abs=1e-7)
        assert result.objective - result.gap == approx(least, abs=1e-7)
    assert two.gap <= one.gap + 1e-9


@pytest.mark.parametrize("lam", [1e-6, 1, 1e4])
def test_zero_one_loss_is_constant_on_three_equal_parts(lam):
    counts = np.array([6e5, 4e5, 0])
    assert fit(counts, zero_one, lam).objective == approx(
        -lam * logsumexp((counts - counts.sum()) / lam, b=1 / 6), abs=1e-6 * max(lam, 1e-2)
    )


@pytest.mark.parametrize(("counts", "beta"), [([50, 30, 20], [1, 1, 1]), ([9, 0, 4], [0.3, 4, 2])])
def test_best_dirichlet_for_a_jump_and_a_kink(counts, beta):
    def objective(logs):
        a = np.exp(logs)
        b = a.sum() - a
        each = betainc(a, b, 0.4) + 0.6 * betainc(a, b, 0.6) - a / a.sum() * betainc(a + 1, b, 0.6)
        return each @ counts + kl(a, np.array(beta))

    options = {"xatol": 1e-9, "fatol": 1e-13, "maxfev": 2000}
    starts = np.log([np.add(beta, counts), [100, 30, 100]])  # there are several minima
    runs = [optimize.minimize(objective, x, method="Nelder-Mead", options=options) for x in starts]
    plain = min(runs, key=lambda run: run.fun)
    ours = fit(counts, stepped, 1, "dirichlet", prior=beta)
    assert ours.objective == approx(plain.fun, abs=1e-7)
    assert ours.distribution.alpha == approx(np.exp(plain.x), rel=1e-4)


@pytest.mark.parametrize(
    ("counts", "minimum", "reached"),  # the Brier loss's references in test_minimise.py
    [((9, 1, 0), 14.408693, 0.00064), ((8760, 615, 625), 2312.485190, 0.05698)],
)
def test_a_copy_of_the_brier_loss_reaches_its_references(counts, minimum, reached):
    result = fit(counts, lambda t: (t**2).sum(axis=-1, keepdims=True) - 2 * t + 1, 10, "mixture")
    assert result.objective - result.gap == approx(minimum, abs=1e-6)
    assert result.gap / 10 == approx(reached, abs=1e-5)


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("loss", [lt.log_loss, lambda t: -np.log(t)])
@pytest.mark.parametrize(("counts", "beta"), [([7, 3], [2, 5]), ([6e5, 0, 4e5], [0.5, 0.1, 30])])
def test_log_loss_updates_a_prior(family, loss, counts, beta):
    result, alpha = fit(counts, loss, 2, family, prior=beta), beta + np.array(counts) / 2
    assert result.objective == approx(2 * (log_beta(beta) - log_beta(alpha)), abs=1e-6)
    assert result.distribution.mean == approx(stats.dirichlet.mean(alpha), abs=1e-7)
    assert result.distribution.variance == approx(stats.dirichlet.var(alpha), rel=1e-5)


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("loss", [lt.brier, lt.log_loss])
def test_a_flat_prior_is_the_entropy_and_a_constant(family, loss):
    plain, flat = (fit([7, 2, 1], loss, 0.1, family, "mean", prior) for prior in (None, [1, 1, 1]))
    assert flat.objective == approx(plain.objective - 0.1 * np.log(2), abs=1e-7)


def test_brier_loss_with_a_prior_and_many_classes():
    counts, beta = np.array([20, 5, 0, 1, 9]), np.array([1, 8, 0.2, 3, 2])

    def objective(logs):
        q = stats.dirichlet(np.exp(logs))
        return (((q.mean() - np.eye(5)) ** 2).sum(axis=1) + q.var().sum()) @ counts + 2 * kl(q.alpha, beta)

    ours = fit(counts, lt.brier, 2, "dirichlet", prior=list(beta))
    assert ours.converged
    assert ours.objective == approx(optimize.minimize(objective, np.ones(5)).fun, abs=1e-7)


def test_a_mixture_takes_both_wells_and_a_dirichlet_one():
    one, two = (fit([5, 5], lambda t: ((t - 0.2) * (t - 0.8)) ** 2, 1e-6, family) for family in FAMILIES[1:])
    assert [one.gap / 1e-6, two.gap / 1e-6] == approx([np.log(2), 0], abs=1e-4)
    assert sorted(part.mean[0] for part in two.distribution.components) == approx([0.2, 0.8], abs=1e-5)


@pytest.mark.parametrize(
    (
        "height",
        "frequency",
        "counts",
        "lam",
        "weight",
        "first",
        "second",
    ),  # by L-BFGS-B from 100 random starts
    [
        (0.13, 33, [5, 5], 0.1, 0.2712, (213.2, 213.2), (3.647, 3.647)),
        (0.05, 44, [6, 4], 0.05, 0.272, (509.4, 285.0), (9.2, 6.3)),
        (0.2, 49, [9, 1], 0.1, 0.501, (370.9, 75.0), (121.7, 5.5)),
        (0.3, 17, [6, 4], 0.02, 0.0007, (259.7, 41.0), (357.1, 327.8)),
    ],
)
def test_a_mixture_finds_the_best_ripple(height, frequency, counts, lam, weight, first, second):
    def loss(theta):
        return lt.brier(theta) + height * np.cos(frequency * theta)

    t = (np.arange(4000) + 0.5) / 4000
    density = weight * stats.beta.pdf(t, *first) + (1 - weight) * stats.beta.pdf(t, *second)
    expected = np.mean(density * loss(np.column_stack([t, 1 - t])).dot(counts) / 10 - lam * entr(density))
    result = fit(counts, loss, lam, "mixture", "mean")
    assert result.converged
    assert result.objective == approx(expected, abs=3e-6)


@pytest.mark.parametrize("family", FAMILIES)
def test_scaling_the_loss_scales_lambda(family):
    plain = fit([7, 3], stepped, 1, family)
    for scale in (1e-30, 1e12):
        scaled = fit([7, 3], lambda t, scale=scale: scale * stepped(t), scale, family)
        assert scaled.objective / scale == approx(plain.objective, abs=1e-8)


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("lam", [1e9, 1e300])
@pytest.mark.parametrize(("loss", "flat"), [(linear, 1 / 2), (lt.brier, 2 / 3), (lt.log_loss, 1)])
def test_huge_lambda_gives_the_loss_under_the_flat_density(family, lam, loss, flat):
    assert fit([7, 3], loss, lam, family, "mean").objective == approx(flat, abs=1e-8)


@pytest.mark.parametrize("family", FAMILIES)
def test_tiny_lambda_says_that_it_stopped(family):
    with pytest.warns(RuntimeWarning, match="rounding in the loss"):
        result = fit([7, 3], lt.spherical, 1e-30, family, "mean")
    assert (result.converged, result.gap) == (False, None)
    assert [result.objective, *result.distribution.mean] == approx([1 - np.hypot(0.7, 0.3), 0.7, 0.3])


@pytest.mark.filterwarnings("ignore:The fit for")
@pytest.mark.parametrize(("family", "lam"), [("any", 1e-6), ("any", 1e-7), ("mixture", 1.2e-11)])
def test_both_of_two_cusps_count(family, lam):
    # Each side of each cusp adds ∫ exp(−√x / 2λ) dx = 8λ² to Z. At the last λ, doubles cannot resolve that.
    result = fit([5, 5], lambda t: np.sqrt(abs(t - 0.37)), lam, family, "mean")
    assert result.objective == approx(np.sqrt(0.26) / 2 - lam * np.log(32 * lam**2), abs=1e-8)


def test_a_rough_loss_says_so():
    with pytest.warns(RuntimeWarning, match="integrals may be off"):
        assert not fit([7, 3], lambda t: lt.spherical(t).astype(np.float16), 1).converged


def test_a_search_cut_short_says_so(monkeypatch):
    monkeypatch.setattr(multistart, "_LAST_STEPS", multistart.POLISH._replace(rounds=0))
    with pytest.warns(RuntimeWarning, match="stopped short"):
        assert not fit([7, 3], linear, 1, "dirichlet").converged


@pytest.mark.parametrize(
    ("counts", "loss", "best"),
    [
        ([6, 3, 1], linear, [1, 0, 0]),
        ([6, 3, 1], lambda t: 1 - np.sqrt(t), np.array([36, 9, 1]) / 46),
        ([9, 4, 1, 0], lambda t: 1 / t, np.array([3, 2, 1, 0]) / 6),
        ([6, 3, 1], lambda t: abs(t - 0.45), [0.45, 0.45, 0.1]),
    ],
)
def test_improper_losses_at_lambda_zero(counts, loss, best):
    result = fit(counts, loss, 0)
    assert result.converged and result.unique
    assert result.distribution.theta == approx(best, abs=1e-6)


@pytest.mark.parametrize("loss", [linear, np.ones_like, lambda t: -(t**2), lambda t: t < 0.3])
def test_a_tie_at_lambda_zero_says_so(loss):
    with pytest.warns(RuntimeWarning, match="not unique"):
        assert not fit([5, 5], loss, 0).unique


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: fit([1, 2, 3, 4], linear, 1, "dirichlet"), "two or three classes"),
        (lambda: fit([7, 3], np.log, 5), "no minimum"),
        (lambda: fit([7, 3], lambda t: np.where(t < 0.1, np.inf, t), 1, "mixture"), "use family='any'"),
        (lambda: fit([7, 3], lambda t: t + np.inf, 1), "infinite at every θ"),
        (lambda: fit([7, 3], lt.brier, 1, prior=[1, 1, 1]), "prior is .* with 2 classes"),
        (lambda: lt.minimise([7, 3], lt.brier, lam=1, reduction="sum", prior=[1, 1]), "give one Dirichlet"),
    ],
)
def test_what_cannot_be_done_is_refused(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()


def test_the_exact_minimiser_is_a_distribution_like_any_other():
    q = pickle.loads(pickle.dumps(fit([4, 2, 0], lambda t: -np.log(t), 1).distribution))
    twin, heads = stats.dirichlet([5, 3, 1]), stats.beta(5, 4)
    assert q.logpdf([0.5, 0.3, 0.2]) == approx(twin.logpdf([0.5, 0.3, 0.2]))
    assert q.differential_entropy() == approx(twin.entropy())
    assert stats.kstest(q.sample(2000, rng=0)[:, 0], heads.cdf).pvalue > 0.01
    assert lt.expected_loss(q, np.sqrt)[0] == approx(np.exp(betaln(5.5, 4) - betaln(5, 4)))
    assert lt.decompose(q).total == approx(stats.entropy(twin.mean()))
    assert lt.quantised_entropy(q) == approx(lt.quantised_entropy(lt.Dirichlet([5, 3, 1])))
    simplex_density(q)
    coin_density(panels()[1], {"linear": fit([7, 3], linear, 1).distribution})


@pytest.mark.parametrize("temperature", [1e-6, 1e-10, 5e-11])
@pytest.mark.slow
def test_a_corner_of_three_kinks_keeps_its_shape_however_narrow(temperature):
    def hinge(theta):
        rival = np.stack([np.delete(theta, k, -1).max(-1) for k in range(3)], -1)
        return np.maximum(0, 0.5 - theta + rival)

    # Near θ = (2/3, 1/6 + Tu, 1/6 + Tv) the averaged loss over T is this function of u and v.
    u, v = np.meshgrid(*[np.linspace(-150, 150, 1501)] * 2)
    cost = 0.7 * np.maximum(0, u + v + np.maximum(u, v)) - 0.2 * (2 * u + v) - 0.1 * (u + 2 * v)
    expected = np.cov([(u + v).ravel(), u.ravel(), v.ravel()], aweights=np.exp(-cost).ravel()).diagonal()
    result = fit([7, 2, 1], hinge, temperature, reduction="mean")
    assert result.converged
    assert result.distribution.variance / temperature**2 == approx(expected, rel=1e-3)


def test_a_loss_that_changes_after_the_fit_is_reported():
    power = [0]
    q = fit([7, 3], lambda t: -((1 - t) ** power[0]) * np.log(t), 1).distribution
    power[0] = 5
    assert q.mean == approx([8 / 12, 4 / 12])
    for use in (lambda: q.logpdf([0.5, 0.5]), lambda: q.sample(5), lambda: lt.expected_loss(q, np.sqrt)):
        with pytest.raises(ValueError, match="has changed since"):
            use()


def test_best_dirichlet_beside_a_pole():
    f, beta = np.array([7, 3]), np.array([0.5, 0.5])

    def objective(log_excess):
        alpha = 0.5 + np.exp(log_excess)
        losses = np.exp(betaln(alpha - 0.5, alpha[::-1] + 0.5) - betaln(*alpha))
        return f @ losses + 1e4 * kl(alpha, beta)

    best = optimize.minimize(objective, [-3, -3], method="Nelder-Mead", options={"xatol": 1e-9})
    with pytest.warns(RuntimeWarning, match="integrals may be off"):  # they converge too slowly for doubles
        result = fit(f, lambda t: np.sqrt((1 - t) / t), 1e4, "dirichlet", prior=list(beta))
    assert not result.converged and result.objective == approx(best.fun, rel=1e-3)


def test_best_dirichlet_across_an_integrable_pole():
    def objective(logs):
        q = stats.beta(*np.exp(logs))
        sides = (0, 0.5, (0, -0.5)), (0.5, 1, (-0.5, 0))
        return (
            sum(integrate.quad(q.pdf, a, b, weight="alg", wvar=w)[0] for a, b, w in sides) - 3 * q.entropy()
        )

    result = fit([7, 3], lambda t: abs(t - 0.5) ** -0.5, 3, "dirichlet", "mean")
    assert result.converged
    assert result.objective == approx(objective(np.log(result.distribution.alpha)), abs=1e-6)


def test_averages_of_powers_diverge_where_they_should():
    assert lt.expected_loss(lt.Dirichlet([6, 7]), lambda t: t**-6.0) == approx([np.inf, 924])
    assert np.isinf(lt.expected_loss(fit([7, 3], lt.brier, 1).distribution, lambda t: 1 / t)).all()
    assert lt.expected_loss(lt.Dirichlet([1.1, 2]), lambda t: 1 / t) == approx([21, 2.1])
    with pytest.warns(RuntimeWarning, match="did not settle"):
        assert lt.expected_loss(lt.Dirichlet([1.01, 2]), lambda t: 1 / t)[1] == approx(2.01)


@pytest.mark.parametrize(
    ("counts", "loss", "best"),
    [([10, 0, 0], lambda t: (1 - t) ** 8, [1, 0, 0]), ([7, 3], lambda t: lt.brier(t) + 1e8, [0.7, 0.3])],
)
def test_a_flat_minimum_is_not_a_tie(counts, loss, best):
    result = fit(counts, loss, 0)
    assert result.unique and result.distribution.theta == approx(best)


def test_the_density_vanishes_where_the_loss_is_infinite():
    assert fit([7, 3], lambda t: -np.log(t), 1).distribution.logpdf([0, 1]) == -np.inf


def test_binary_cross_entropy_is_twice_the_log_loss():
    def entropy(theta):
        labels, p = np.eye(2), theta[..., None, :]
        return -(labels * np.log(p) + (1 - labels) * np.log(1 - p)).sum(axis=-1)

    assert fit([7, 3], entropy, 1, "dirichlet").distribution.alpha == approx([15, 7])


def test_the_log_loss_and_the_entropies_under_an_exact_minimiser():
    def average(function):
        # exp(−D) is e^(4·θ_1) up to a factor, and the prior's density is θ_1 up to a factor.
        weighted = coin_integral(lambda t: function(t) * t * np.exp(4 * t))
        return weighted / coin_integral(lambda t: t * np.exp(4 * t))

    q = fit([7, 3], linear, 1, prior=[2, 1]).distribution
    assert lt.expected_loss(q, lt.log_loss) == approx([-average(np.log), -average(lambda t: np.log1p(-t))])
    u, total = lt.decompose(q), stats.bernoulli.entropy(average(lambda t: t))
    aleatoric = average(lambda t: -t * np.log(t) - (1 - t) * np.log1p(-t))
    assert [u.aleatoric, u.epistemic] == approx([aleatoric, total - aleatoric])


@pytest.mark.parametrize("step", [1e-12, 1e-5, 1e-3])
def test_the_penalty_keeps_its_digits_beside_the_prior(step):
    alpha = np.array([2 + 0.7 * step, 5 + 0.3 * step])
    a, b = map(mp.mpf, alpha)
    slopes = (a - 2) * mp.digamma(a) + (b - 5) * mp.digamma(b) - (a + b - 7) * mp.digamma(a + b)
    exact = float(mp.log(mp.beta(2, 5) / mp.beta(a, b)) + slopes)
    assert penalty.kl(alpha, lt.Dirichlet([2, 5])) == approx(exact, rel=1e-6, abs=0)
