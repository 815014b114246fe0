"""Total, aleatoric and epistemic uncertainty."""

import warnings
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import xlog1py

from leveltwo import simplex, special
from leveltwo.distributions import Distribution
from leveltwo.measures import axes as layout
from leveltwo.measures.ensemble import measure_pieces
from leveltwo.simplex import Array


@dataclass(frozen=True, eq=False)
class Uncertainty:
    """The result of `decompose`, with one figure for each point.

    Attributes
    ----------
    total
        The entropy of the mean prediction.
    aleatoric
        The mean entropy of the predictions.
    epistemic
        Their difference, which is the mutual information between θ and the label.
    total_variance
        Σ_k Var θ_k. It has no unit, and does not depend on ``base``.
    """

    total: Array
    aleatoric: Array
    epistemic: Array
    total_variance: Array


def decompose(
    predictions: ArrayLike | Distribution,
    *,
    axes: str | None = None,
    logits: bool = False,
    base: float | None = None,
) -> Uncertainty:
    """Split predictive uncertainty into its aleatoric and epistemic parts.

    Rows that miss a sum of 1 by more than their type's precision are renormalised with a warning if
    rounding explains it (up to 0.02; with two decimals, 0.005 a class up to 0.1), and are an error if not.

    Parameters
    ----------
    predictions
        An ensemble's predictions as an array, or a level-2 distribution.
    axes
        What the array's axes are, in any order, such as ``"points,members,classes"``. Leave out
        ``points`` for one point, or ``members`` for one model.
    logits
        The array holds logits, with −inf for a masked class.
    base
        2 for bits. The default is nats.

    Examples
    --------
    >>> import leveltwo as lt
    >>> u = lt.decompose([[1, 0], [0, 1]], axes="members,classes", base=2)
    >>> print(u.total, u.aleatoric, u.epistemic)
    1.0 0.0 1.0
    """
    unit = simplex.nats_per_unit(base)
    if isinstance(predictions, Distribution):
        if axes is not None or logits:
            raise ValueError("axes and logits describe an array; leave them out for a distribution.")
        mean = predictions.mean
        total = xlog1py(mean, special.others(mean) / np.maximum(mean, np.finfo(float).tiny)).sum(axis=-1)
        aleatoric, epistemic = predictions._split()
        return Uncertainty(
            total / unit, aleatoric / unit, epistemic / unit, predictions.variance.sum(axis=-1)
        )
    try:
        array = np.asarray(predictions)
    except ValueError as error:
        raise ValueError(f"predictions must be a rectangular array of numbers ({error})") from None
    if array.dtype.kind not in "fiub":
        raise ValueError(f"predictions has type {array.dtype}; give real numbers.")
    names = layout.parse(axes, array.shape, "axes")
    figures, notices = measure_pieces([layout.arrange(array, names)], logits)
    for notice in notices:
        warnings.warn(notice, stacklevel=2)
    figures[:3] /= unit
    return Uncertainty(*(figures if "points" in names else figures[:, 0]))
