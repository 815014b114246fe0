"""Fits to a reader's loss against SciPy's `dblquad`, and against the last release, in CPU seconds."""

import json
import os
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Callable
from itertools import product
from pathlib import Path
from time import process_time

import numpy as np
from scipy.integrate import IntegrationWarning, dblquad
from scipy.special import gammaln, logsumexp
from threadpoolctl import threadpool_limits

import leveltwo as lt
from leveltwo.simplex import Array

F = np.array([0.7, 0.2, 0.1])
BASELINE_TOLERANCE = 1e-8
REPOSITORY, RELEASE = Path(__file__).parents[1], "3d46072"
ROUNDS = 3
FAMILIES = ("mixture", "dirichlet", "any")


def log_loss(theta: Array) -> Array:
    """A copy, which `minimise` does not recognise and has to integrate."""
    return -np.log(theta)


def linear(theta: Array) -> Array:
    return 1 - theta


def zero_one(theta: Array) -> Array:
    return (theta < theta.max(axis=-1, keepdims=True)) * 1.0


KINDS = {
    "smooth": (log_loss, linear, lambda t: 1 - t / np.sqrt((t**2).sum(axis=-1, keepdims=True))),
    "kinks": (lambda t: np.maximum(0.6 - t, 0), lambda t: abs(t - 0.45)),
    "jumps": (zero_one, lambda t: (t < 0.4) + np.maximum(0.6 - t, 0)),
}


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


def against_dblquad() -> list[dict[str, object]]:
    results = []
    with threadpool_limits(1):
        for name, (loss, exact, best) in CASES.items():
            for n in (10, 1000):
                counts, row = n * F, {"peer": "dblquad", "loss": name, "n": n}
                for family in FAMILIES:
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


def timed_fits(kind: str, classes: int) -> list[list[tuple[float, float]]]:
    """For each family, the seconds and the objective of each loss of one kind, at N = 10 and N = 1000."""
    f = F if classes == 3 else np.array([0.7, 0.3])

    def timed(loss: Callable[[Array], Array], n: int, family: str) -> tuple[float, float]:
        began = process_time()
        fit = lt.minimise(n * f, loss, lam=1, reduction="sum", family=family)
        return process_time() - began, fit.objective

    timed(linear, 10, "mixture")  # loads what is imported on first use
    return [[timed(*case, family) for case in product(KINDS[kind], (10, 1000))] for family in FAMILIES]


def in_version(folder: Path, kind: str, classes: int) -> object:
    """`timed_fits` in a process of its own, with the package of that folder."""
    environment = os.environ | {"PYTHONPATH": str(folder / "src")}
    return json.loads(
        subprocess.check_output([sys.executable, __file__, kind, str(classes)], env=environment)
    )


def against_release() -> list[dict[str, object]]:
    """The two versions take turns, and each fit counts with its least time."""
    results = []
    with tempfile.TemporaryDirectory() as folder:
        archive = subprocess.check_output(["git", "archive", RELEASE, "src"], cwd=REPOSITORY)
        subprocess.run(["tar", "-x"], input=archive, cwd=folder, check=True)
        for kind, classes in product(KINDS, (2, 3)):
            versions = (REPOSITORY, Path(folder))
            rounds = [[in_version(version, kind, classes) for version in versions] for _ in range(ROUNDS)]
            for family, ours, theirs in zip(FAMILIES, *np.min(rounds, axis=0), strict=True):
                results.append(
                    {
                        "peer": RELEASE,
                        "loss": kind,
                        "classes": classes,
                        "family": family,
                        "seconds": ours[:, 0].mean(),
                        "ratio": ours[:, 0].sum() / theirs[:, 0].sum(),
                        "worst_ratio": (ours[:, 0] / theirs[:, 0]).max(),
                        "difference": max(ours[:, 1] - theirs[:, 1], key=abs),
                    }
                )
    return results


def run() -> list[dict[str, object]]:
    return against_dblquad() + against_release()


if __name__ == "__main__":
    with threadpool_limits(1):
        print(json.dumps(timed_fits(sys.argv[1], int(sys.argv[2]))))
