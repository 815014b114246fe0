"""Which losses are refused as not being for classes."""

import numpy as np
import pytest
from scipy import stats
from scipy.special import digamma, softmax

import leveltwo as lt
from leveltwo.auditing.loss.blackbox import BlackBox
from leveltwo.auditing.loss.conditioning import examine, require_classes

from .published import PUBLISHED, expected_log, h, kl


def evidential_regression(out, y, weight=0.01):
    gamma, (nu, a, beta) = out[0], np.logaddexp(0, out[1:]) + np.array([0, 1, 0])
    scale = np.sqrt(beta * (1 + nu) / (nu * a))
    return weight * abs(y - gamma) * (2 * nu + a) - stats.t.logpdf(y, 2 * a, gamma, scale)


def mean(a):
    return a / a.sum()


def distance(a, y):
    return abs(np.arange(len(a)) - y)


def prior(a):
    return kl(a, np.linspace(10, 1, len(a)))


OTHERS = {
    "evidential regression": (evidential_regression, 4),
    "of the evidence": (lambda a, y: evidential_regression(a - 1, y), 4),
    "of logits, with no regulariser": (lambda a, y: evidential_regression(np.log(a), y, 0), 4),
    "normal": (lambda a, y: np.log(a[1]) + ((y - a[0]) / a[1]) ** 2 / 2, 2),
    "normal, with the mean last": (lambda a, y: np.log(a[0]) + ((y - a[1]) / a[0]) ** 2 / 2, 2),
    "Poisson": (lambda a, y: a[0] - y * np.log(a[0]), 3),
    "the label as a number": (lambda a, y: (a.sum() - y) ** 2, 3),
    "no label": (lambda a, y: -h(a), 10),
    "always one label": (lambda a, y: expected_log(a, 0), 3),
    "labels from 1": (lambda a, y: expected_log(a, y - 1), 3),
    "the wrong sign": (lambda a, y: -expected_log(a, y), 2),
}
FOR_CLASSES = {name: loss for name, (loss, _) in PUBLISHED.items()} | {
    "class weights": lambda a, y: 100.0 ** (y % 3) * expected_log(a, y),
    "a weight of 0": lambda a, y: (y > 0) * expected_log(a, y) - 0.01 * h(a),
    "costs": lambda a, y: (distance(a, y) * np.linspace(1, 50, len(a))) @ mean(a),
    "merged classes": lambda a, y: -np.log(mean(a)[distance(a, y) % 2 == 0].sum()),
    "ordinal": lambda a, y: (np.arange(len(a)) @ mean(a) - y) ** 2,
    "smoothed": lambda a, y: softmax(-distance(a, y) / 4) @ (digamma(a.sum()) - digamma(a)),
    "focal": lambda a, y: (1 - mean(a)[y]) ** 5 * expected_log(a, y),
    "hinge": lambda a, y: max(0, 0.6 - mean(a)[y]),
    "a lopsided prior": lambda a, y: expected_log(a, y) + prior(a),
    "weights beside it": lambda a, y: (1 + 9 * y) * expected_log(a, y) + prior(a),
    "weights on it": lambda a, y: (1 + 9 * y) * (expected_log(a, y) + prior(a)),
}


@pytest.mark.parametrize("name", OTHERS)
@pytest.mark.parametrize("alpha_min", [None, 1])
def test_a_loss_that_is_not_for_classes_is_refused(name, alpha_min):
    loss, classes = OTHERS[name]
    with pytest.raises(ValueError, match=r"not one for classes.* not regression"):
        lt.audit(loss, classes=classes, alpha_min=alpha_min)


def test_the_refusal_gives_a_witness():
    # The mass goes to α = (600, 3) and to (3, 600).
    with pytest.raises(
        ValueError, match="At y=0 it is 600 with the mass on that class, and 3 with it on another"
    ):
        lt.audit(lambda a, y: abs(a[0] - y))


@pytest.mark.parametrize("name", FOR_CLASSES)
@pytest.mark.parametrize(
    "change", [np.asarray, np.float32, lambda a: a.clip(1, 10)], ids=["plain", "float32", "clamped"]
)
def test_no_loss_for_classes_is_refused(name, change):
    for classes in (2, 3, 10):
        box = BlackBox(lambda a, y: FOR_CLASSES[name](change(a), y), None, np.linspace(2, 3, classes))
        with np.errstate(all="ignore"):
            require_classes(box, examine(box, (1, np.inf)))
