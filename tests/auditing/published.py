"""Published losses in their textbook form, and a plain bounded search to hold the audit against."""

from functools import partial

import numpy as np
from scipy.optimize import minimize
from scipy.special import digamma, gammaln, zeta

V, F, U = "violated", "no violation found", "inconclusive"


def verdicts(report):
    return report.shrinks.verdict, report.concentrates.verdict, report.covers.verdict


def expected_log(alpha, y):
    return digamma(alpha.sum()) - digamma(alpha[y])


def expected_brier(alpha, y):
    m = alpha / alpha.sum()
    return 1 - 2 * m[y] + m @ m + (1 - m @ m) / (alpha.sum() + 1)


def log_of_mean(alpha, y):
    return np.log(alpha.sum()) - np.log(alpha[y])


def brier_of_mean(alpha, y):
    m = alpha / alpha.sum()
    return 1 - 2 * m[y] + m @ m


def kl(a, b):
    normalisers = gammaln(a.sum()) - gammaln(a).sum() - gammaln(b.sum()) + gammaln(b).sum()
    return normalisers + (a - b) @ (digamma(a) - digamma(a.sum()))


def h(alpha):
    return -kl(alpha, np.ones_like(alpha)) - float(gammaln(len(alpha)))


def sensoy(alpha, y, fit=expected_brier, weight=1.0, prior=1.0):
    misleading = alpha.copy()
    misleading[y] = prior
    return fit(alpha, y) + weight * kl(misleading, np.full_like(alpha, prior))


def fisher(alpha, y):
    m, trigamma = alpha / alpha.sum(), zeta(2, alpha)
    errors = ((np.arange(len(m)) == y) - m) ** 2 + m * (1 - m) / (alpha.sum() + 1)
    determinant = np.log(trigamma).sum() + np.log(1 - (zeta(2, alpha.sum()) / trigamma).sum())
    return errors @ trigamma - 0.05 * determinant


def target(alpha, y):
    return 1 + 100.0 * (np.arange(len(alpha)) == y)


# The loss and the least α of its network.
PUBLISHED = {
    "Sensoy, Brier": (sensoy, 1),
    "Sensoy, log": (partial(sensoy, fit=log_of_mean), 1),
    "Sensoy, digamma": (partial(sensoy, fit=expected_log), 1),
    "Sensoy, w = 0.2": (partial(sensoy, weight=0.2), 1),
    "Sensoy, w = 0": (expected_brier, 1),
    "Charpentier": (lambda a, y: expected_log(a, y) - 1e-5 * h(a), 1),
    "forward KL": (lambda a, y: kl(target(a, y), a), 0),
    "reverse KL": (lambda a, y: kl(a, target(a, y)), 0),
    "I-EDL": (partial(sensoy, fit=fisher), 1),
    "R-EDL": (partial(sensoy, fit=brier_of_mean, prior=0.1), 0.1),
    "Re-EDL": (brier_of_mean, 0.8),
    "inner": (log_of_mean, 0),
    "inner with KL": (lambda a, y: log_of_mean(a, y) + 0.01 * kl(a, np.ones_like(a)), 0),
}


def risk(loss, counts, alpha):
    alpha = np.array(alpha, dtype=float)
    return sum(count * loss(alpha.copy(), y) for y, count in enumerate(counts) if count) / sum(counts)


def least_risk(loss, counts, alpha_min):
    """The lowest value that L-BFGS-B reaches from starts of several sizes, and where."""
    f, low = np.array(counts) / sum(counts), max(alpha_min, 1e-3)
    fits = [
        minimize(
            lambda x: risk(loss, counts, np.exp(x)),
            np.log(low + size * (f + 0.01)),
            method="L-BFGS-B",
            jac="3-point",
            bounds=[(np.log(low), np.log(1e7))] * len(f),
            options={"ftol": 1e-15, "gtol": 1e-11},
        )
        for size in (1, 30, 1e3, 1e5)
    ]
    best = min(fits, key=lambda fit: fit.fun)
    return best.fun, np.exp(best.x)
