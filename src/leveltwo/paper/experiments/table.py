"""The experiment of Appendix G, by a reconstructed protocol, and its comparison with the published table.

``published.csv`` holds the figures of Bengs, Hüllermeier and Waegeman (2022), Appendix G. The second λ is
unreadable in our copy, and is entered as 1e-5.
"""

import warnings
from collections.abc import Mapping, Sequence
from itertools import chain, product
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from scipy.special import fdtri, ndtr
from tqdm import tqdm

from leveltwo import simplex
from leveltwo.distributions import Dirichlet, quantised_entropy
from leveltwo.losses import Loss, as_loss, brier
from leveltwo.measures import decompose
from leveltwo.minimiser import minimise_each
from leveltwo.simplex import Array

SCENARIOS: Mapping[str, Sequence[float]] = {
    "uniform": (1 / 3, 1 / 3, 1 / 3),
    "imbalanced": (7 / 8, 1 / 16, 1 / 16),
}
SIZES = (10, 100, 1_000, 10_000, 100_000)
LAMS = (0, 1e-5, 10)
MOST_RUNS, LARGEST_SIZE = 10_000, 10**12
MOST_FITS = 1_000_000  # each keeps its distribution in memory
_CELL = ["scenario", "quantity", "lam", "n"]
_RANGE = {"entropy": float(np.log2(1326)), "theta1": 1.0}
_PUBLISHED_RUNS, _ROUNDING = 10, 0.0005
_ERRORS = 3  # standard errors allowed to a mean; a deviation is tested at the same level, 0.27%
_CLOSE = 0.01  # of a quantity's range
_BATCH = 10  # data sets of a cell that are fitted together
_STEPS_A_CLASS = 3  # with fewer, the interior nodes all lie near the centre


def sweep(
    *,
    seed: int = 0,
    runs: int = 10,
    sizes: Sequence[int] = SIZES,
    lams: Sequence[float] = LAMS,
    scenarios: Mapping[str, Sequence[float]] = SCENARIOS,
    loss: Loss | str = brier,
    reduction: str = "sum",
    family: str = "mixture",
    prior: Dirichlet | None = None,
    rule: str = "nodes",
    steps: int | None = 50,
    progress: bool = False,
) -> pd.DataFrame:
    """One fit for each scenario, λ, N and run, on all cores. The defaults are the table's protocol.

    Each data set has its own stream of random numbers, so it depends on neither the number of workers nor
    the other arguments. The columns are ``scenario``, ``theta_star``, ``steps``, ``lam``, ``n``, ``run``,
    ``counts``, ``entropy`` (quantised, in bits), ``information`` (in nats), ``total_variance``, ``theta1``,
    ``gap``, ``converged`` and ``distribution``.

    ``steps`` sets the lattice of the entropy. With None there is no entropy, and any number of classes works
    that `minimise` can fit. A warning says that the lattice is too coarse if it has under three steps a
    class, or if the node nearest θ* is on the boundary, where no node has weight.

    ``loss``, ``reduction``, ``family`` and ``prior`` go to `minimise`, so the loss may be your own. One
    `RuntimeWarning` counts the fits that gave a warning, and quotes the first.

    There may be up to 10,000 runs, sizes up to 1e12, and a million fits in all.
    """
    seed, runs = simplex.as_whole(seed, "seed", 0), simplex.as_whole(runs, "runs", 1, MOST_RUNS)
    ns = simplex.as_sizes(sizes, LARGEST_SIZE)
    weights = sorted({simplex.as_real(lam, "an entry of lams", zero=True) for lam in np.ravel(lams).tolist()})
    if not (ns and weights and scenarios):
        raise ValueError("sizes, lams or scenarios is empty; give at least one of each.")
    if (total := runs * len(ns) * len(weights) * len(scenarios)) > MOST_FITS:
        raise ValueError(
            f"runs × sizes × lams × scenarios is {runs:,} × {len(ns):,} × {len(weights):,} × "
            f"{len(scenarios):,} = {total:,} fits; ask for at most {MOST_FITS:,}."
        )
    truths = {name: simplex.as_probabilities(theta, "a scenario") for name, theta in scenarios.items()}
    for theta in truths.values() if steps is not None else ():
        _check_lattice(theta, simplex.as_whole(steps, "steps", len(theta)))
    rows: list[dict[str, Any]] = []
    batches = []
    cells = list(product(enumerate(truths.items()), weights, ns))
    for (j, (name, theta)), lam, n in tqdm(cells, "Drawing data", delay=1, disable=not progress):
        cell = {"scenario": name, "theta_star": tuple(theta.tolist()), "steps": steps, "lam": lam, "n": n}
        streams = (np.random.default_rng([seed, j, n, run]) for run in range(runs))
        draws = [tuple(stream.multinomial(n, theta).tolist()) for stream in streams]
        rows += [cell | {"run": run, "counts": counts} for run, counts in enumerate(draws)]
        distinct = list(dict.fromkeys(draws))  # small samples often repeat
        batches += [(distinct[first : first + _BATCH], lam) for first in range(0, len(distinct), _BATCH)]
    protocol = {"loss": as_loss(loss), "reduction": reduction, "family": family, "prior": prior}
    jobs = (delayed(_fit)(*batch, protocol, steps, rule) for batch in batches)
    fits = chain.from_iterable(Parallel(n_jobs=-1, return_as="generator")(jobs))
    cases = [(counts, lam) for batch, lam in batches for counts in batch]
    found = dict(zip(cases, tqdm(fits, total=len(cases), unit=" fits", disable=not progress), strict=True))
    frame = pd.DataFrame([row | found[row["counts"], row["lam"]] for row in rows])
    if len(warned := frame[frame["warning"] != ""]):
        first = warned.iloc[0]
        warnings.warn(
            f"{len(warned)} of {len(frame)} fits gave a warning, first for counts {first['counts']} and "
            f"lam={first['lam']:g}: {first['warning']}",
            RuntimeWarning,
            stacklevel=2,
        )
    return frame.drop(columns="warning")


def _check_lattice(theta: Array, steps: int) -> None:
    try:
        simplex.require_lattice_fits(len(theta), steps)
    except ValueError as error:
        raise ValueError(f"{error} Or set steps to None, for no entropy.") from None
    if steps < _STEPS_A_CLASS * len(theta) or steps * theta.min() < 0.5:
        warnings.warn(
            f"A lattice of {steps} steps is too coarse for these {len(theta)} probabilities, so its entropy "
            "may tell nothing. Read the mutual information instead.",
            RuntimeWarning,
            stacklevel=3,
        )


def _fit(
    batch: list[tuple[int, ...]], lam: float, protocol: dict[str, Any], steps: int | None, rule: str
) -> list[dict[str, Any]]:
    """Each data set's figures, and its warnings, which a worker process could not show in a notebook."""
    fits, found = minimise_each(batch, lam=lam, **protocol), []
    for _ in batch:
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", RuntimeWarning)
            fit = next(fits)
            uncertainty = decompose(q := fit.distribution)
        figures = {
            "entropy": float(quantised_entropy(q, steps=steps, rule=rule, base=2)) if steps else np.nan,
            "information": float(uncertainty.epistemic),
            "total_variance": float(uncertainty.total_variance),
            "theta1": float(q.mean[0]),
            "gap": fit.gap,
            "converged": fit.converged,
            "distribution": q,
            "warning": " ".join(str(warning.message) for warning in caught),
        }
        found.append(figures)
    return found


def published() -> pd.DataFrame:
    """The 40 cells of Appendix G: ``scenario``, ``quantity``, ``lam``, ``n``, ``mean`` and ``sd``."""
    return pd.read_csv(Path(__file__).with_name("published.csv"))


def compare(fits: pd.DataFrame) -> pd.DataFrame:
    """The mean and deviation of each cell of a `sweep`, beside the published ones, with a verdict on each.

    ``verdict`` is on the mean. It is "reproduced" within three standard errors of the difference plus the
    printed rounding, else "close" within 1% of the quantity's range, else "not reproduced".

    ``sd_verdict`` is on the deviation. It is "reproduced" if a two-sided F-test at the same level, 0.27%,
    accepts some deviation that rounds to the published one, else "not reproduced". The test assumes
    independent, normally distributed runs. One run has no deviation, and is "inconclusive".

    A cell that the paper does not have is "not published" in both, as is one with another θ* or lattice. The
    row θ̂1 averages each run over the values of λ, which is a guess. The paper does not have that cell if any
    of them is not one of its own.
    """
    entropy = fits.assign(quantity="entropy", value=fits["entropy"])
    pooled = fits.groupby(["scenario", "n", "run"], sort=False).agg(value=("theta1", "mean")).reset_index()
    values = pd.concat([entropy[[*_CELL, "value"]], pooled.assign(quantity="theta1", lam=np.nan)])
    cells = values.groupby(_CELL, sort=False, dropna=False)["value"].agg(mean="mean", sd="std").reset_index()
    theirs = published().rename(columns={"mean": "published_mean", "sd": "published_sd"})
    if not fits["lam"].isin(LAMS).all():
        theirs = theirs[theirs["quantity"] != "theta1"]
    if "theta_star" in fits:  # as from `sweep`
        is_theirs = [_is_published(*row) for row in fits[["scenario", "theta_star", "steps"]].to_numpy()]
        theirs = theirs[~theirs["scenario"].isin(fits["scenario"][np.logical_not(is_theirs)])]
    cells = cells.merge(theirs, on=_CELL, how="left")
    cells["difference"] = cells["mean"] - cells["published_mean"]
    runs = fits["run"].nunique()
    error = np.sqrt(cells["sd"].fillna(0) ** 2 / runs + cells["published_sd"] ** 2 / _PUBLISHED_RUNS)
    miss = cells["difference"].abs()
    cells["verdict"] = np.select(
        [miss.isna(), miss <= _ERRORS * error + _ROUNDING, miss <= _CLOSE * cells["quantity"].map(_RANGE)],
        ["not published", "reproduced", "close"],
        "not reproduced",
    )
    least, most = _deviations_accepted(cells["published_sd"].to_numpy(), runs)
    cells["sd_verdict"] = np.select(
        [miss.isna(), cells["sd"].isna(), (least <= cells["sd"]) & (cells["sd"] <= most)],
        ["not published", "inconclusive", "reproduced"],
        "not reproduced",
    )
    return pd.concat([part for _, part in cells.groupby("scenario", sort=False)], ignore_index=True)


def _is_published(scenario: str, theta: Sequence[float], steps: int | None) -> bool:
    theirs = SCENARIOS.get(scenario, ())
    return steps == 50 and len(theta) == len(theirs) and np.allclose(theta, theirs)


def _deviations_accepted(printed: Array, runs: int) -> tuple[Array, Array]:
    """The least and greatest deviation of ours that pass. Nothing is divided, so either may be zero."""
    low, high = np.sqrt(fdtri(runs - 1, _PUBLISHED_RUNS - 1, ndtr([-_ERRORS, _ERRORS])))
    return low * np.maximum(printed - _ROUNDING, 0), high * (printed + _ROUNDING)


def figure_id(scenario: str, lam: float, n: int) -> str:
    """The id of a cell's claim. The row of θ̂₁ has no λ."""
    return f"table-{scenario}-{'theta1' if pd.isna(lam) else f'{lam:g}'}-{n}"
