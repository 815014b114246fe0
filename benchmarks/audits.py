"""Default audits of Sensoy et al.'s loss, against plain L-BFGS-B on all K parameters."""

from collections.abc import Callable
from time import perf_counter
from typing import Any

import numpy as np
from scipy.optimize import minimize
from scipy.special import digamma, gammaln

import leveltwo as lt
from leveltwo.simplex import Array

WEIGHT = 0.01  # of the KL term. At 1, most α lie on their bound and the search has less to do


def in_numpy(alpha: Array, y: int) -> float:
    mean, wrong = alpha / alpha.sum(), alpha.copy()
    wrong[y] = 1
    brier = 1 - 2 * mean[y] + mean @ mean + (1 - mean @ mean) / (alpha.sum() + 1)
    log_ratio = gammaln(wrong.sum()) - gammaln(wrong).sum() - gammaln(len(alpha))
    return brier + WEIGHT * (log_ratio + (wrong - 1) @ (digamma(wrong) - digamma(wrong.sum())))


def in_torch(evidence: Any, onehot: Any) -> Any:
    alpha = evidence.relu() + 1
    total, wrong = alpha.sum(1, keepdim=True), onehot + (1 - onehot) * alpha
    mean = alpha / total
    brier = ((onehot - mean) ** 2 + mean * (1 - mean) / (total + 1)).sum(1)
    log_ratio = wrong.sum(1).lgamma() - wrong.lgamma().sum(1) - gammaln(alpha.shape[1])
    kl = log_ratio + ((wrong - 1) * (wrong.digamma() - wrong.sum(1, keepdim=True).digamma())).sum(1)
    return (brier + WEIGHT * kl).mean()


def with_an_assertion(evidence: Any, onehot: Any) -> Any:
    """A check on a tensor's value keeps the audit from getting many examples' values in one call."""
    loss = in_torch(evidence, onehot)
    assert loss.isfinite().item()
    return loss


def one_plain_fit(classes: int) -> None:
    frequencies = np.array([0.7, *[0.3 / (classes - 1)] * (classes - 1)])

    def risk(x: Array) -> float:
        return frequencies @ [in_numpy(np.exp(x), y) for y in range(classes)]

    minimize(risk, np.log(1 + 10 * frequencies), method="L-BFGS-B", bounds=[(0, 20)] * classes)


def timed(function: Callable[..., Any], *args: Any, **options: Any) -> tuple[Any, float]:
    began = perf_counter()
    return function(*args, **options), perf_counter() - began


def run() -> list[dict[str, Any]]:
    losses = {
        "NumPy": in_numpy,
        "PyTorch": lt.from_torch(in_torch, inputs="evidence", labels="onehot"),
        "PyTorch, with an assertion": lt.from_torch(with_an_assertion, inputs="evidence", labels="onehot"),
    }
    lt.audit(losses["PyTorch"], sizes=[1000])  # loads the libraries
    rows = []
    for classes in (2, 10, 100):
        _, plain = timed(one_plain_fit, classes)
        for name, loss in losses.items():
            report, seconds = timed(lt.audit, loss, alpha_min=1, classes=classes)
            data_sets = sum(curve.data_sets for curve in report.curves)
            rows.append(
                {
                    "loss": name,
                    "classes": classes,
                    "data_sets": data_sets,
                    "seconds": seconds,
                    "ratio": seconds / (data_sets * plain),
                }
            )
    return rows
