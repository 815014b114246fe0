"""Default audits of Sensoy et al.'s loss, against plain L-BFGS-B on all K parameters."""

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


LOSSES = {"NumPy": in_numpy, "PyTorch": in_torch, "PyTorch, with an assertion": with_an_assertion}


def one_plain_fit(classes: int) -> float:
    frequencies = np.array([0.7, *[0.3 / (classes - 1)] * (classes - 1)])

    def risk(x: Array) -> float:
        return frequencies @ [in_numpy(np.exp(x), y) for y in range(classes)]

    began = perf_counter()
    minimize(risk, np.log(1 + 10 * frequencies), method="L-BFGS-B", bounds=[(0, 20)] * classes)
    return perf_counter() - began


def one(name: str, classes: int, plain: float, size: int | None = None) -> dict[str, Any]:
    spent: list[float] = []

    def timed(*args: Any) -> Any:
        began = perf_counter()
        value = LOSSES[name](*args)
        spent.append(perf_counter() - began)
        return value

    loss = timed if name == "NumPy" else lt.from_torch(timed, inputs="evidence", labels="onehot")
    began = perf_counter()
    report = lt.audit(loss, alpha_min=1, classes=classes, sizes=[size] if size else None)
    seconds, data_sets = perf_counter() - began, sum(curve.data_sets for curve in report.curves)
    return {
        "loss": name,
        "classes": classes,
        "sizes": f"{size:,} only" if size else "default",
        "calls": len(spent),
        "seconds": seconds,
        "seconds_in_loss": sum(spent),
        "ratio": seconds / (data_sets * plain),
    }


def run() -> list[dict[str, Any]]:
    one("PyTorch", 2, one_plain_fit(2), 1000)  # loads the libraries
    plain = {classes: one_plain_fit(classes) for classes in (2, 10, 100)}
    rows = [one(name, classes, seconds) for classes, seconds in plain.items() for name in LOSSES]
    return rows + [one("NumPy", 2, plain[2], size) for size in (1_000, 1_000_000)]
