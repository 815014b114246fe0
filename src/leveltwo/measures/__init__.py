"""Total, aleatoric and epistemic uncertainty."""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from leveltwo import arrays, simplex
from leveltwo.distributions import Dirichlet, Distribution, as_distribution
from leveltwo.measures import axes as layouts
from leveltwo.measures import blocks
from leveltwo.measures.exact import of_distribution
from leveltwo.measures.faults import PYTHON, BadRow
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
    binary: bool = False,
    base: float | None = None,
) -> Uncertainty:
    """Split predictive uncertainty into its aleatoric and epistemic parts.

    Rows that miss a sum of 1 by more than their type's precision are renormalised with a warning if
    rounding explains it (up to 0.02; with two decimals, 0.005 a class up to 0.1), and are an error if not.

    Parameters
    ----------
    predictions
        An ensemble's predictions as an array, a PyTorch tensor or a list of either; or a level-2
        distribution, which may be a ``torch.distributions.Dirichlet``. Data frames in a list are matched
        by their labels. A masked entry is an error.
    axes
        What the array's axes are, in any order, such as ``"points,members,classes"``. Leave out
        ``points`` for one point, or ``members`` for one model. ``points`` may repeat, as for the batch,
        height and width of a map, and the results keep those axes.
    logits
        The array holds logits, with −inf for a masked class. Values that look like probabilities get a
        warning, here and as the α of a Dirichlet.
    binary
        Each entry is a yes/no probability or logit of its own, as from a sigmoid. ``classes`` may then be
        left out. If it is there, it names the labels of a multi-label model, and the results keep it.
    base
        2 for bits. The default is nats.

    Examples
    --------
    >>> import leveltwo as lt
    >>> u = lt.decompose([[1, 0], [0, 1]], axes="members,classes", base=2)
    >>> print(u.total, u.aleatoric, u.epistemic)
    1.0 0.0 1.0
    >>> lt.decompose([[0.9, 0.8], [0.7, 0.6]], axes="members,classes", binary=True).epistemic.round(4)
    array([0.0324, 0.0242])
    """
    unit = simplex.nats_per_unit(base)
    if isinstance(predictions, Distribution) or arrays.dirichlet_parameters(predictions) is not None:
        if axes is not None or logits or binary:
            raise ValueError("axes, logits and binary describe an array; leave them out for a distribution.")
        q = as_distribution(predictions)
        if isinstance(q, Dirichlet) and _may_be_probabilities(q.alpha):
            warnings.warn(blocks.mistaken_for("alphas"), stacklevel=2)
        total, aleatoric, epistemic, variance = of_distribution(q)
        return Uncertainty(total / unit, aleatoric / unit, epistemic / unit, variance)
    array = _as_array(predictions, axes)
    layout = layouts.parse(axes, array.shape, binary, PYTHON)
    kind, tolerance = "logits" if logits else "probabilities", arrays.sum_tolerance(predictions)
    try:
        figures, notices = blocks.measure_pieces([layout.arrange(array)], kind, tolerance)
    except BadRow as bad:
        if len(layout.kept) < 2:
            raise
        place = f"predictions at point {layout.place(bad.point)}, member {bad.member}"
        raise ValueError(bad.told(place, PYTHON)) from None
    for notice in notices:
        warnings.warn(notice, stacklevel=2)
    figures[:3] /= unit
    return Uncertainty(*figures.reshape(-1, *layout.result_shape))


def _may_be_probabilities(alpha: Array) -> bool:
    """A symmetric α that sums to 1 is a usual prior, such as Jeffreys's Dir(1/2, 1/2)."""
    return bool(alpha.size and blocks.like_probabilities(alpha) and np.diff(alpha).any())


def _as_array(predictions: object, axes: str | None) -> NDArray[Any]:
    values = arrays.unwrap(predictions, "predictions")
    try:
        array = np.asarray(values)
    except ValueError as error:
        cause = arrays.odd_one_out(values, "predictions", layouts.split(axes)) or error
        raise ValueError(f"predictions must be a rectangular array of numbers: {cause}.") from None
    if array.dtype == object and array.ndim:  # as from pandas' nullable types
        return simplex.as_numbers(array, "predictions")
    if array.dtype.kind not in "fiub":
        raise ValueError(
            f"predictions is a {type(predictions).__name__} with entries of type {array.dtype}; "
            "give real numbers, or a Dirichlet."
        )
    return array
