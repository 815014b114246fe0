"""Exact minimisers of a reader's loss against SciPy's `dblquad`, for three classes, in CPU seconds."""

import warnings
from collections.abc import Callable
from time import process_time

import numpy as np
from scipy.integrate import IntegrationWarning, dblquad
from scipy.special import gammaln, logsumexp
from threadpoolctl import threadpool_limits

import leveltwo as lt
from leveltwo.simplex import Array

F = np.array([0.7, 0.2, 0.1])
BASELINE_TOLERANCE = 1e-8


def log_loss(theta: Array) -> Array:
    """A copy, which `minimise` does not recognise and has to integrate."""
    return -np.log(theta)


def linear(theta: Array) -> Array:
    return 1 - theta


def zero_one(theta: Array) -> Array:
    return (theta < theta.max(axis=-1, keepdims=True)) * 1.0


def exact_log_loss(counts: Array) -> float:
    return float(gammaln(counts.sum() + 3) - gammaln(counts + 1).sum())


def exact_linear(counts: Array) -> float:
    """∫ exp(c·θ) dθ is a divided difference of exp."""
    products = (counts[:, None] - counts + np.eye(3)).prod(axis=1)
    return float(counts.sum() - logsumexp(counts, b=1 / products))


def exact_zero_one(counts: Array) -> float:
    """The loss is constant on three parts of area 1/6."""
    return float(counts.sum() - logsumexp(counts, b=1 / 6))


CASES = {
    "log-loss": (log_loss, exact_log_loss, F),
    "linear": (linear, exact_linear, np.array([1.0, 0, 0])),
    "0–1": (zero_one, exact_zero_one, F),
}


def baseline(loss: Callable[[Array], Array], counts: Array, best: Array) -> float:
    """−log Z, given the loss's least value so that the integrand does not underflow."""
    least = loss(best) @ counts

    def density(second: float, first: float) -> float:
        return float(np.exp(least - loss(np.array([first, second, 1 - first - second])) @ counts))

    with warnings.catch_warnings(), np.errstate(all="ignore"):
        warnings.simplefilter("ignore", IntegrationWarning)
        total, _ = dblquad(density, 0, 1, 0, lambda first: 1 - first, epsabs=0, epsrel=BASELINE_TOLERANCE)
        return float(least - np.log(total))


def run() -> list[dict[str, object]]:
    results = []
    with threadpool_limits(1):
        for name, (loss, exact, best) in CASES.items():
            for n in (10, 1000):
                counts, row = n * F, {"loss": name, "n": n}
                for family in ("mixture", "dirichlet", "any"):
                    began = process_time()
                    fit = lt.minimise(counts, loss, lam=1, reduction="sum", family=family)
                    row[f"{family}_seconds"] = process_time() - began
                began = process_time()
                theirs = baseline(loss, counts, best)
                row["baseline_seconds"] = process_time() - began
                row["error"] = abs(fit.objective - exact(counts))
                row["baseline_error"] = abs(theirs - exact(counts))
                results.append(row)
    return results
