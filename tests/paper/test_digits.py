import numpy as np
import pytest
from joblib import parallel_config
from pytest import approx
from scipy import optimize, stats
from scipy.special import digamma
from sklearn import datasets

import leveltwo as lt
from leveltwo.paper import digits_experiment
from leveltwo.paper.experiments import digits

KNOWN_TEST_IMAGES = 9 * 50


@pytest.fixture(autouse=True)
def in_this_process():
    with parallel_config(backend="sequential"):
        yield


def test_no_model_sees_its_test_images(monkeypatch):
    # The images say nothing of the labels, so only a model that has seen one can beat chance on it.
    noise = np.random.default_rng(0).normal(scale=16, size=(1800, 64))
    monkeypatch.setattr(datasets, "load_digits", lambda **_: (noise, np.arange(1800) % 10))
    rows = digits_experiment(seeds=1, per_class=[10], lams=[0.01])
    least, most = np.array(stats.binom.interval(0.9999, KNOWN_TEST_IMAGES, 1 / 9)) / KNOWN_TEST_IMAGES
    assert rows["n"].tolist() == [90, 90]
    assert rows["accuracy"].between(least, most).all()


def test_auroc_is_the_chance_that_an_unseen_digit_is_the_more_uncertain(monkeypatch):
    measured = []

    def decompose(*args, **options):
        measured.append(lt.decompose(*args, **options))
        return measured[-1]

    monkeypatch.setattr(digits, "decompose", decompose)
    (row,) = digits_experiment(seeds=1, held_out=4, per_class=[10], lams=[]).itertuples()
    known, unseen = np.split(measured[0].epistemic, [KNOWN_TEST_IMAGES])
    assert len(unseen) == np.count_nonzero(datasets.load_digits().target == 4)
    assert row.auroc == approx(np.mean(unseen[:, None] > known))
    assert [row.known, row.unseen] == approx([known.mean(), unseen.mean()])
    assert row.auroc > 0.6 and row.accuracy > 0.8 and row.converged


def test_each_seed_draws_its_own_images():
    rows = digits_experiment(seeds=2, per_class=[2], lams=[0.01])
    assert rows.groupby("model")["known"].nunique().tolist() == [2, 2]


def test_the_unseen_digit_has_no_part_in_training(monkeypatch):
    images, labels = datasets.load_digits(return_X_y=True)
    before = digits_experiment(seeds=1, per_class=[2], lams=[0.01])
    images[labels == 9] *= 100
    monkeypatch.setattr(datasets, "load_digits", lambda **_: (images, labels))
    after = digits_experiment(seeds=1, per_class=[2], lams=[0.01])
    assert after["known"].tolist() == approx(before["known"].tolist(), rel=1e-9)


def test_on_blank_images_the_evidential_model_is_the_best_single_dirichlet(monkeypatch):
    monkeypatch.setattr(datasets, "load_digits", lambda **_: (np.zeros((1800, 64)), np.arange(1800) % 10))
    row = digits_experiment(seeds=1, per_class=[2], lams=[0.1]).iloc[0]

    def loss(a):  # of one example under Dir(a, …, a), since the nine classes are equally frequent
        return digamma(9 * a) - digamma(a) - 0.1 * stats.dirichlet.entropy([a] * 9)

    a = optimize.minimize_scalar(loss, bounds=(1, 100)).x
    assert row["known"] == approx(np.log(9) - digamma(9 * a + 1) + digamma(a + 1), rel=1e-3)
