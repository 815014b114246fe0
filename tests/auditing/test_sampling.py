import numpy as np
from pytest import approx
from scipy import stats
from scipy.special import digamma

from leveltwo.auditing.judging.learner import Learner
from leveltwo.auditing.judging.sampling import Experiment
from leveltwo.distributions import Dirac, Dirichlet


def test_an_estimate_is_the_mean_over_the_data_sets_with_its_standard_error():
    variances = []

    def learn(counts, rng):
        alpha = counts + rng.uniform(1, 5)
        variances.append(stats.dirichlet.var(alpha).sum())
        return Dirichlet(alpha)

    rng = np.random.default_rng(0)
    experiment = Experiment(Learner(learn, rng), np.array([0.7, 0.3]), 20, rng)
    for data_sets in (32, 64):
        seen = variances[1:]  # the first call is for the witness
        assert experiment.curve.data_sets == len(seen) == data_sets
        assert experiment.curve.variance == approx((np.mean(seen), stats.sem(seen)))
        experiment.grow()


def test_the_frequencies_miss_by_their_variance_and_the_posterior_is_the_flat_priors():
    seen = []

    def learn(counts, rng):
        seen.append(counts)
        return Dirac(counts / counts.sum())

    theta, rng = np.array([0.7, 0.2, 0.1]), np.random.default_rng(0)
    curve = Experiment(Learner(learn, rng), theta, 20, rng).curve
    assert curve.miss[0] == approx(np.trace(stats.multinomial.cov(20, theta)) / 20**2)
    alpha = 1 + np.array(seen[1:])
    information = (alpha / 23 * (digamma(alpha + 1) - digamma(24) - np.log(alpha / 23))).sum(axis=1)
    assert curve.bayes_information[0] == approx(information.mean())


def test_a_small_ensemble_gets_students_prediction_interval():
    heads = np.array([0.62, 0.7, 0.71, 0.77])
    learner = Learner(lambda counts, rng: np.column_stack([heads, 1 - heads]), np.random.default_rng(0))
    counts = np.array([7, 3])
    (ends,) = learner.predict(counts[None], counts / 10, learner.witness(counts)).ends
    # One more member differs from the mean of four by its own variance plus that of the mean.
    scale = np.hypot(heads.std(ddof=1), stats.sem(heads))
    assert ends[:, 0] == approx(stats.t.interval(0.9, 3, heads.mean(), scale))
