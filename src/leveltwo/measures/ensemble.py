"""The four figures for one block of an ensemble's predictions.

The difference of entropies, in float64, is right to about 1e-14. That is enough where the total variance,
a lower bound on the mutual information, is at least `_SMALL`. Other points are computed as a mean of KL
divergences from the members' deviations, which does not cancel.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from leveltwo import special
from leveltwo.measures import faults
from leveltwo.simplex import Array

_SMALL = 1e-7  # a total variance
_SIGN_IN_DOUBT = 1e-26  # in nats; rounding could make a smaller mutual information negative
_LONG = 2048  # BLAS adds in sequence, so longer axes go to NumPy's pairwise sums
_LEAST_RATIO = 2e-16 - 1  # of deviation to mean. Just above −1, so that p·log1p(r) is 0 and not NaN at p = 0
_TINY = float(np.finfo(float).tiny)


def measure(
    block: NDArray[Any], buffers: Array, out: Array, first: int, kind: str, tolerance: float
) -> float:
    """Fill ``out`` for a block (points, members, classes) of probabilities or logits.

    A block with one class holds yes/no predictions. Return the largest error in a row's sum, or 0 if it
    is within ``tolerance``.
    """
    p, scratch = buffers
    if block.shape[-1] == 1:
        _two_classes(block.astype(float), p, first, kind)
    else:
        p[...] = block
    if kind == "logits":
        top = p.max(axis=-1, keepdims=True)
        if not np.isfinite(top).all():
            raise faults.diagnose(p, ~np.isfinite(top[..., 0]), first, kind)
        np.exp(np.subtract(p, top, out=p), out=p)
    sums, lowest = p @ np.ones(p.shape[-1]), p.min()
    error = 0.0 if kind == "logits" else float(abs(sums - 1).max())
    if error <= tolerance and lowest >= 0:
        error = 0.0
    elif (bad := faults.not_probabilities(p)).any():
        raise faults.diagnose(p, bad, first, kind)
    _measure(p, sums, scratch, lowest == 0, out)
    return error


def _two_classes(yes: Array, p: Array, first: int, kind: str) -> None:
    """Write each yes/no prediction into ``p`` as the probabilities, or the logits, of yes and of no."""
    bad = np.isnan(yes) if kind == "logits" else ~((yes >= 0) & (yes <= 1))
    if bad.any():
        raise faults.diagnose(yes, bad[..., 0], first, "probabilities")
    if kind == "logits":
        # These differ by the logit, as (z, 0) do, and neither is +inf when z is infinite.
        p[..., :1], p[..., 1:] = np.minimum(yes, 0), np.minimum(-yes, 0)
    else:
        p[..., :1], p[..., 1:] = yes, 1 - yes


def _measure(p: Array, sums: Array, scratch: Array, zeros: bool, out: Array) -> None:
    """Rows are not divided by their sums: the division is folded into each row's weight."""
    weights = 1 / (sums * p.shape[1])
    mean = (weights[:, None] @ p)[:, 0]
    variance = np.vecdot(np.vecdot(p, p), weights / sums) - np.vecdot(mean, mean)
    small = variance < _SMALL
    if small.all() or max(p.shape[1:]) > _LONG:
        out[...] = _from_deviations(p, scratch)
        return
    np.log(np.maximum(p, _TINY, out=scratch) if zeros else p, out=scratch)
    aleatoric = np.log(sums).sum(axis=-1) / p.shape[1] - np.vecdot(np.vecdot(p, scratch), weights)
    aleatoric = np.maximum(aleatoric, 0)  # one-hot rows that needed renormalising leave ±1e-17
    total = -np.vecdot(mean, np.log(np.maximum(mean, _TINY)))
    out[...] = total, aleatoric, total - aleatoric, variance
    if small.any():
        out[:, small] = _from_deviations(p[small], scratch[: small.sum()])


def _from_deviations(p: Array, deviation: Array) -> tuple[Array, Array, Array, Array]:
    """Overwrites both arguments."""
    members = p.shape[1]
    p /= p.sum(axis=-1, keepdims=True)
    # Measured from the first member, identical members differ by exactly 0.
    np.subtract(p, p[:, :1], out=deviation)
    shift = (deviation.mT.copy() if members > _LONG else deviation.mT).mean(axis=-1)[:, None]
    deviation -= shift
    mean = p[:, :1] + shift
    floored = np.maximum(mean, _TINY)
    ratio = deviation / floored
    # p·log1p(r) − d errs by 1e-16·|d|, which is 1e-16·√I in all.
    p *= np.log1p(np.maximum(ratio, _LEAST_RATIO, out=ratio), out=ratio)
    p -= deviation
    epistemic = p.sum(axis=(1, 2)) / members
    variance = np.vecdot(deviation, deviation).sum(axis=-1) / members
    # Where even that error could decide the sign, use a slower form in which no term is negative.
    if (tiny := epistemic < _SIGN_IN_DOUBT).any():
        epistemic[tiny] = 0
        tiny &= deviation.any(axis=(1, 2))
        d, m = deviation[tiny], mean[tiny]
        epistemic[tiny] = special.divergence(np.maximum(m + d, 0), m, d).sum(axis=(1, 2)) / members
    total = 0.0 - (mean * np.log(floored)).sum(axis=(1, 2))
    total = np.maximum(total, epistemic)  # near a vertex, rounding 1 − 1e-17 to 1 costs the total a term
    return total, total - epistemic, epistemic, variance
