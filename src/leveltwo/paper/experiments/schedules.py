"""What the exact minimiser reports for the coin, on average, when λ changes with N."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np
import pandas as pd

from leveltwo import simplex
from leveltwo.losses import Loss, as_loss
from leveltwo.measures import decompose
from leveltwo.minimiser import minimise

_QUANTILES = (np.arange(40) + 0.5) / 40


def along_schedule(
    schedule: Callable[[int], float], loss: Loss | str, *, sizes: Sequence[int], heads: float = 0.7
) -> pd.DataFrame:
    """Expected ``information`` (nats) and squared ``distance`` from θ*, by N, for the averaged loss.

    ``schedule(n)`` gives λ. The expectation is over 40 evenly spaced quantiles of the number of heads.
    ``loss`` is any level-1 loss that `minimise` takes.
    """
    from scipy.stats import binom  # slow to import, and the rest of `paper` does without it

    if not callable(schedule):
        raise ValueError(f"schedule is {schedule!r}; give a function from N to λ, such as lambda n: 1 / n.")
    if (heads := simplex.as_real(heads, "heads", zero=True)) > 1:
        raise ValueError(f"heads is {heads:g}; give the probability of heads, from 0 to 1.")
    if not isinstance(sizes, Iterable):
        raise ValueError(f"sizes is {sizes!r}; give a list of sample sizes.")
    rows, record = {}, as_loss(loss)
    for n in [simplex.as_whole(size, "an entry of sizes", 1) for size in sizes]:
        lam = simplex.as_real(schedule(n), f"schedule({n})", zero=True)
        counts, repeats = np.unique(binom.ppf(_QUANTILES, n, heads), return_counts=True)
        fits = [minimise([c, n - c], record, lam=lam, reduction="mean").distribution for c in counts]
        figures = [(decompose(q).epistemic, 2 * ((q.mean[0] - heads) ** 2 + q.variance[0])) for q in fits]
        rows[n] = np.average(figures, axis=0, weights=repeats)
    return pd.DataFrame.from_dict(rows, orient="index", columns=["information", "distance"])
