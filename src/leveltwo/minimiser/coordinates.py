"""The coordinates in which Dirichlets are fitted, and starting points in them.

Classes are sorted by rising frequency. A Dirichlet has coordinates x = (z_1, …, z_{K−1}, s), with
log α = (z, 0) + s. The mean depends on z alone, so a stiff term such as ‖mean − f‖²/T never enters the
derivative by s, where its rounding would swamp everything else at large N. A mixture of two has the
parameters (x_1, x_2, logit w_1).
"""

import numpy as np

from leveltwo import special
from leveltwo.simplex import Array

_LEAST_ALPHA = 0.7  # of a start, under a flat prior

# Where `split_in_two` cuts. Distances are in standard deviations from the mean.
_TILTS = (0.1, -0.9)  # how much of a neighbouring class is mixed into each direction, for three classes
_SLIVER, _SLIVER_BEND = 2.5, 0.25  # the distance of the cut that leaves a sliver, and how much it curves
_TAIL_CUT = 1.5  # the distance of the cuts that take off either tail, for two classes
_STEEPNESS = 2  # of the logistic curve that shares a point between the two sides of a cut


def to_coordinates(alpha: Array) -> Array:
    """x for α of shape (..., K): z_k = log(α_k / α_K), and s = log α_K."""
    return np.asarray(np.log(np.concatenate([alpha[..., :-1] / alpha[..., -1:], alpha[..., -1:]], axis=-1)))


def mean_and_total(x: Array) -> tuple[Array, Array]:
    """The mean (..., K) and α_0 (..., 1) of the Dirichlets with coordinates x."""
    ratios = np.exp(x)
    scale = ratios[..., -1:].copy()
    ratios[..., -1] = 1
    total = ratios.sum(axis=-1, keepdims=True)
    return ratios / total, total * scale


def to_alpha(x: Array) -> Array:
    """The inverse of `to_coordinates`."""
    mean, total = mean_and_total(x)
    return mean * total


def components(parameters: Array) -> Array:
    """The coordinates of a mixture's two Dirichlets, of shape (..., 2, K)."""
    return parameters[..., :-1].reshape(*parameters.shape[:-1], 2, -1)


def chain_rule(gradient: Array) -> Array:
    """α is exponential in x, which adds first derivatives to a Hessian: these, for a gradient (..., K)."""
    terms = gradient[..., None] * np.eye(gradient.shape[-1])
    terms[..., -1] = terms[..., -1, :] = gradient
    return terms


def matched(mean: Array, variance: Array, sparsest: float = 1.0) -> Array:
    """Dirichlets with this mean and the sum of these variances, both of shape (..., K).

    ``sparsest`` is the least α of the prior, if that is below 1.
    """
    total = np.maximum(np.vecdot(mean, special.others(mean)) / variance.sum(axis=-1) - 1, sparsest)
    return to_coordinates(np.maximum(mean * total[..., None], _LEAST_ALPHA * sparsest))


def split_in_two(origin: Array, offsets: Array, mass: Array, sparsest: float = 1.0) -> Array:
    """Cut a distribution on origin + offsets softly in two, several ways, and match a mixture to each."""
    centred = offsets - mass @ offsets
    sides = centred[:, :1]
    if len(origin) == 3:  # slightly askew, since a start that shares the data's symmetry can end on a saddle
        sides = np.column_stack([centred + tilt * np.roll(centred, 1, axis=1) for tilt in _TILTS])
    sides = sides / np.sqrt(mass @ sides**2)
    radius = (sides**2).mean(axis=-1, keepdims=True)
    # Halves; a core and its shell; and a sliver, which is how a nearly exact fit corrects its skew.
    cuts = [sides, radius - 1, -_SLIVER - sides[:, :1] - _SLIVER_BEND * radius]
    if len(origin) == 2:
        cuts += [sides - _TAIL_CUT, -sides - _TAIL_CUT]
    side = 1 / (1 + np.exp(-_STEEPNESS * np.column_stack(cuts).T))
    parts = mass * np.stack([side, 1 - side], axis=1)
    weights = parts.sum(axis=-1)
    shift, squares = (parts @ moment / weights[..., None] for moment in (offsets, offsets**2))
    x = matched(origin + shift, squares - shift**2, sparsest)
    return np.column_stack([x.reshape(len(x), -1), np.log(weights[:, 0] / weights[:, 1])])
