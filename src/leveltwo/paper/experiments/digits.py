"""A linear evidential classifier and a bootstrap ensemble on scikit-learn's handwritten digits."""

from collections.abc import Sequence
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import digamma

from leveltwo import simplex, special
from leveltwo.distributions import Dirichlet
from leveltwo.measures import decompose
from leveltwo.simplex import Array

_CLASSES = 9  # one of the ten digits is held out
_TEST, _TRAIN = 50, 120  # images of each known digit: for testing, and the most for training
_BRIGHTEST = 16  # of a pixel
_MEMBERS = 20  # of the bootstrap ensemble
_MEMBER_STEPS, _EVIDENTIAL_STEPS = 1000, 3000  # of L-BFGS; a fit that needs more has not converged
_CEILING = 40.0  # on log evidence; only a line search's wildest trial comes near it


def evidence(weights: Array, x: Array) -> Array:
    """α − 1 = exp(x·W + b), with b as the last row of the weights."""
    return np.asarray(np.exp(np.minimum(x @ weights[:-1] + weights[-1], _CEILING)))


def evidential_loss(flat: Array, x: Array, y: NDArray[np.intp], lam: float) -> tuple[float, Array]:
    """Σ_n [ψ(α_0) − ψ(α_y) − λ·h(Dir α)] + ‖W‖²/2, and its gradient.

    The weight decay is that of scikit-learn's logistic regression, so the two models share a prior.
    """
    weights = flat.reshape(x.shape[1] + 1, -1)
    amount, rows = evidence(weights, x), np.arange(len(y))
    alpha = 1 + amount
    total = alpha.sum(axis=-1, keepdims=True)
    value = (digamma(total[:, 0]) - digamma(alpha[rows, y]) - lam * special.dirichlet_entropy(alpha)).sum()
    trigamma, whole = special.trigamma(alpha), special.trigamma(total)
    slope = whole - lam * ((total - alpha.shape[1]) * whole - amount * trigamma)
    slope[rows, y] -= trigamma[rows, y]
    slope *= amount
    gradient = np.vstack([x.T @ slope + weights[:-1], slope.sum(axis=0)])
    return float(value + (weights[:-1] ** 2).sum() / 2), gradient.ravel()


def digits_experiment(
    *, seed: int = 0, seeds: int = 5, held_out: int = 9, per_class: Sequence[int], lams: Sequence[float]
) -> pd.DataFrame:
    """Train both models on growing sets of nine digits, and test them on those and on the tenth.

    One row for each ``model``, ``n`` and ``seed``, with ``accuracy``, mean mutual information on
    ``known`` and ``unseen`` digits, the ``auroc`` with which it tells them apart, and ``converged``.
    """
    # scikit-learn is slow to import, and no other chapter of the appendix needs it.
    from sklearn.datasets import load_digits

    if simplex.as_whole(held_out, "held_out", 0) > 9:
        raise ValueError(f"held_out is {held_out}; give a digit.")
    if max(simplex.as_whole(size, "an entry of per_class", 2) for size in per_class) > _TRAIN:
        raise ValueError(f"per_class is {per_class}; the data has {_TRAIN} training images of each digit.")
    weights = [simplex.as_real(lam, "an entry of lams", zero=True) for lam in lams]
    cases = product(range(simplex.as_whole(seeds, "seeds", 1)), per_class, [*weights, None])
    images, digits = load_digits(return_X_y=True)
    jobs = (
        delayed(_run)(images, digits, simplex.as_whole(seed, "seed", 0), held_out, *case) for case in cases
    )
    return pd.DataFrame(Parallel(n_jobs=-1)(jobs))


def _run(
    images: Array,
    digits: NDArray[np.intp],
    seed: int,
    held_out: int,
    repeat: int,
    per_class: int,
    lam: float | None,
) -> dict[str, Any]:
    from sklearn.linear_model import LogisticRegression
    from sklearn.metrics import roc_auc_score

    rng = np.random.default_rng([seed, repeat])
    shuffled = [rng.permutation(np.flatnonzero(digits == d)) for d in range(10) if d != held_out]
    known = np.array([indices[: _TEST + _TRAIN] for indices in shuffled])  # a row a digit, test images first
    train, y = known[:, _TEST : _TEST + per_class].ravel(), np.repeat(np.arange(_CLASSES), per_class)
    images = (images - images[train].mean(axis=0)) / _BRIGHTEST
    x, test = images[train], np.vstack([images[known[:, :_TEST].ravel()], images[digits == held_out]])
    if lam is None:
        members = np.zeros((_MEMBERS, len(test), _CLASSES))
        converged = True
        for member in members:
            drawn = rng.integers(len(y), size=len(y))
            model = LogisticRegression(max_iter=_MEMBER_STEPS).fit(x[drawn], y[drawn])
            member[:, model.classes_] = model.predict_proba(test)
            converged &= bool(model.n_iter_.max() < _MEMBER_STEPS)
        mean, u = members.mean(axis=0), decompose(members, axes="members,points,classes")
    else:
        start = np.zeros((x.shape[1] + 1) * _CLASSES)
        options = {"maxiter": _EVIDENTIAL_STEPS}
        fit = minimize(evidential_loss, start, (x, y, lam), jac=True, method="L-BFGS-B", options=options)
        q = Dirichlet(1 + evidence(fit.x.reshape(-1, _CLASSES), test))
        mean, u, converged = q.mean, decompose(q), bool(fit.success)
    unseen = np.arange(len(test)) >= _CLASSES * _TEST
    return {
        "model": "bootstrap ensemble" if lam is None else f"evidential, λ = {lam:g}",
        "n": len(y),
        "seed": repeat,
        "accuracy": np.mean(mean[~unseen].argmax(axis=-1) == np.repeat(np.arange(_CLASSES), _TEST)),
        "known": u.epistemic[~unseen].mean(),
        "unseen": u.epistemic[unseen].mean(),
        "auroc": roc_auc_score(unseen, u.epistemic),
        "converged": converged,
    }
