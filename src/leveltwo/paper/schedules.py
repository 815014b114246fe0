"""What the exact minimiser reports for the coin, on average, when λ changes with N."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd
from scipy.stats import binom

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
    rows, record = {}, as_loss(loss)
    for n in sizes:
        counts, repeats = np.unique(binom.ppf(_QUANTILES, n, heads), return_counts=True)
        fits = [minimise([c, n - c], record, lam=schedule(n), reduction="mean").distribution for c in counts]
        figures = [(decompose(q).epistemic, 2 * ((q.mean[0] - heads) ** 2 + q.variance[0])) for q in fits]
        rows[n] = np.average(figures, axis=0, weights=repeats)
    return pd.DataFrame.from_dict(rows, orient="index", columns=["information", "distance"])
