"""Mixture fits against SciPy's BFGS with finite differences, on the table's own counts, one thread each."""

from time import perf_counter

import numpy as np
from scipy.optimize import minimize
from threadpoolctl import threadpool_limits

import leveltwo as lt
from leveltwo.minimiser import closed_form, coordinates, mixture
from leveltwo.minimiser.conditional_entropy import Overlap
from leveltwo.paper import sweep
from leveltwo.simplex import Array


def baseline(counts: Array, lam: float, rng: np.random.Generator) -> tuple[float, float]:
    """Seconds and KL for the best of three random starts. It gets our objective on our cheapest rule."""
    f, temperature = np.sort(counts / counts.sum()), lam / counts.sum()

    def free_energy(rows: Array, nodes: int) -> Array:
        parts = closed_form.free_energy(coordinates.components(rows), f, temperature)
        return mixture.free_energy(parts, Overlap(rows, nodes))

    began, results = perf_counter(), []
    for _ in range(3):
        alpha = (1 + f / temperature) * np.exp(rng.normal(0, 0.5, (2, 3)))
        start = np.append(coordinates.to_coordinates(alpha), rng.normal(0, 0.5))
        with np.errstate(all="ignore"):
            results.append(minimize(lambda p: free_energy(p[None], mixture.SEARCH_NODES[3])[0], start))
    seconds = perf_counter() - began
    # Judged on a fine rule, as ours is, but off the clock.
    with np.errstate(all="ignore"):
        best = np.nanmin(free_energy(np.array([r.x for r in results]), 160))
    return seconds, float(best + lt.Gibbs(f, temperature=temperature).quadrature().log_normaliser)


def run() -> list[dict[str, float]]:
    rng, results = np.random.default_rng(0), []
    table = sweep(lams=[0])
    cases = {
        (lam, n): np.array(part["counts"].tolist()) for lam in (10, 1e-5) for n, part in table.groupby("n")
    }
    cases[10, 10**9] = np.vstack(
        [rng.multinomial(10**9, p, 10) for p in ([1 / 3] * 3, [7 / 8, 1 / 16, 1 / 16])]
    )
    with threadpool_limits(1):
        for (lam, n), data in cases.items():
            rows = []
            for counts in data:
                began = perf_counter()
                fit = lt.minimise(counts, lt.brier, lam=lam, reduction="sum", family="mixture")
                rows.append((perf_counter() - began, fit.gap / lam, *baseline(counts, lam, rng)))
            ours, our_kl, theirs, their_kl = np.array(rows).T
            results.append(
                {
                    "lam": lam,
                    "n": int(n),
                    "fits": len(data),
                    "seconds": ours.mean(),
                    "baseline_seconds": theirs.mean(),
                    "worst_kl_excess": (our_kl - their_kl).max(),
                }
            )
    return results
