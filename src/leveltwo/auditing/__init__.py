"""Runs a reader's own level-2 loss, or any learner, through A1, A2 and coverage."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from leveltwo import simplex
from leveltwo.auditing.judging import verdicts
from leveltwo.auditing.judging.learner import Learn, Learner
from leveltwo.auditing.judging.minimisers import Asymmetric, Minimisers
from leveltwo.auditing.judging.report import Report
from leveltwo.auditing.judging.sampling import Curve
from leveltwo.auditing.judging.sequential import run
from leveltwo.auditing.judging.verdicts import Finding
from leveltwo.auditing.loss.blackbox import BlackBox, Level2Loss, Penalty, arguments_of, name_of
from leveltwo.auditing.loss.conditioning import examine, require_classes, trial_point
from leveltwo.auditing.loss.pytorch import TorchLoss, from_torch
from leveltwo.auditing.loss.symmetry import Symmetry
from leveltwo.simplex import Array, Seed

__all__ = ["Curve", "Finding", "Report", "audit", "audit_learner", "from_torch"]

MOST_CLASSES = 100
_MOST_EXAMPLES = 1e9
_MOST_ALPHA_MIN = 1e3
_LEAST_SPAN = 4  # the most α over the least. The search needs this much room


def audit(
    loss: Level2Loss,
    *,
    penalty: Penalty | None = None,
    alpha_min: float | None = None,
    classes: int = 2,
    thetas: ArrayLike | None = None,
    sizes: Sequence[int] | None = None,
    rng: Seed = 0,
    progress: bool = False,
) -> Report:
    """Find the minimiser of a level-2 loss over Dirichlets, and ask whether its uncertainty is faithful.

    Parameters
    ----------
    loss
        ``loss(alpha, y)`` is one example's loss, for α of shape (K,) and a label from 0. Compute it in
        float64, or pass a PyTorch loss through `from_torch`. It must not change between calls, and is
        refused if it does not prefer mass on the label to mass on other classes.
    penalty
        ``penalty(alpha)``, for a NumPy array, is added once to the sum over the examples.
    alpha_min
        The least α_k that your network can output, such as 1 where α = evidence + 1. The default is 0,
        or the value below which the loss is flat.
    classes
        K, from 2 to 100. At most 20 may differ from each other, in θ* or in how the loss treats them,
        unless it is a PyTorch loss without a penalty.
    thetas
        True class probabilities inside the simplex, one a row. The default gives class 0 the probabilities
        0.7, 1/K and 0.2/K, and the other classes equal shares of the rest.
    sizes
        Values of N up to 1e9. The default is each power of ten from 10 to 1e6.
    rng
        Seeds the data sets.
    progress
        Say on standard error how far it is.

    Examples
    --------
    >>> from scipy.special import digamma
    >>> import leveltwo as lt
    >>> loss = lambda alpha, y: digamma(alpha.sum()) - digamma(alpha[y])
    >>> lt.audit(loss, thetas=[[0.7, 0.3]]).shrinks.verdict
    'violated'
    """
    if not callable(loss):
        raise ValueError(f"loss is {loss!r}; give a function loss(alpha, y).")
    if penalty is not None and not callable(penalty):
        raise ValueError(f"penalty is {penalty!r}; give a function penalty(alpha), or None.")
    bounds, truths, ns = _bounds(alpha_min, loss), _truths(thetas, classes), _sizes(sizes)
    generator = simplex.as_generator(rng)
    with np.errstate(all="ignore"):  # a loss that overflows gets our message, not NumPy's warning
        box = BlackBox(loss, penalty, trial_point(truths.shape[1], bounds, 3.0))
        conditioning = examine(box, bounds)
        symmetry = Symmetry(box, conditioning)
        if conditioning.response:  # else the report says that the loss is constant
            require_classes(box, conditioning)
        while True:
            subject = Minimisers(box, conditioning, symmetry)
            for theta in truths:
                subject.check_size(theta)
            with suppress(Asymmetric):  # start again, with the classes that `symmetry` has now told apart
                report = run(subject, truths, ns, generator, progress)
                report = _without_a_penalty(report, subject, truths) if penalty is None else report
                break
        box.require_unchanged()
    return replace(
        report,
        name=name_of(loss),
        arguments=arguments_of(loss),
        penalty=None if penalty is None else name_of(penalty),
        alpha_range=(conditioning.alpha_min, float(f"{conditioning.high:.6g}")),
        calls=box.calls,
    )


def audit_learner(
    learn: Learn,
    *,
    classes: int = 2,
    thetas: ArrayLike | None = None,
    sizes: Sequence[int] | None = None,
    rng: Seed = 0,
    progress: bool = False,
) -> Report:
    """Ask the three questions of `audit` about any function from counts to a level-2 prediction.

    It makes 33 calls for each θ* and N, so 594 at the defaults. Where sampling error leaves an answer open,
    it doubles the data sets at that θ* and N, up to 2,048. The report's ``calls`` has the total: about
    1,000 for an ensemble of 200, and several thousand for one of 20 or fewer. A distribution that is no
    Dirichlet gets one more call, at N + 1, to see whether it follows Bayes' rule.

    Parameters
    ----------
    learn
        ``learn(counts, rng)`` gets an integer array of shape (K,) and a NumPy ``Generator``. It returns a
        level-2 distribution, which may be PyTorch's or SciPy's Dirichlet, or an ensemble's
        probabilities as an array of shape (members, K).
    classes, thetas, sizes, progress
        As for `audit`.
    rng
        Seeds the data sets and the learner's generator.

    Examples
    --------
    >>> import leveltwo as lt
    >>> def bootstrap(counts, rng):
    ...     n = counts.sum()
    ...     return rng.multinomial(n, counts / n, size=200) / n
    ...
    >>> lt.audit_learner(bootstrap).passed
    True
    """
    if not callable(learn):
        raise ValueError(f"learn is {learn!r}; give a function learn(counts, rng).")
    truths, ns, generator = _truths(thetas, classes), _sizes(sizes), simplex.as_generator(rng)
    subject = Learner(learn, np.random.default_rng(generator.integers(2**63)))
    report = run(subject, truths, ns, generator, progress)
    return replace(report, name=name_of(learn), calls=subject.spent)


def _without_a_penalty(report: Report, subject: Minimisers, truths: Array) -> Report:
    """Then the minimiser depends on the frequencies alone, and its limit is the one for θ* itself."""
    if report.shrinks and report.curves[0].n > 1:
        caveat = "A loss of one example often breaks A1 sooner: add 1 to the sizes."
        report = replace(report, shrinks=Finding(verdicts.FINE, f"{report.shrinks.reason} {caveat}"))
    if report.concentrates.verdict == verdicts.VIOLATED:
        return report
    for theta in truths:
        if (limit := subject.witness(theta)).kind in ("found", "free"):
            reason = (
                f"At θ* = {verdicts.vector(theta.tolist())}, it stays spread out: without a penalty the "
                "minimiser depends on the frequencies alone, and frequencies of θ* give "
                f"α = {verdicts.vector(limit.alpha.tolist(), 4)} at every N."
            )
            return replace(report, concentrates=Finding(verdicts.VIOLATED, reason))
    return report


def _bounds(alpha_min: float | None, loss: Level2Loss) -> tuple[float, float]:
    implied, most = loss.bounds() if isinstance(loss, TorchLoss) else (0.0, math.inf)
    least = implied if alpha_min is None else simplex.as_real(alpha_min, "alpha_min", zero=True)
    if least < implied:
        raise ValueError(
            f"alpha_min is {alpha_min}, but with these inputs α is at least {implied:g}. Where α is the "
            f"evidence plus {alpha_min}, give inputs=lambda alpha: alpha - {alpha_min}."
        )
    if least > (limit := min(_MOST_ALPHA_MIN, most / _LEAST_SPAN)):
        raise ValueError(f"alpha_min is {least:g}; the limit is {limit:,g}.")
    return least, most


def _sizes(sizes: Sequence[int] | None) -> list[int]:
    ns = simplex.as_sizes([10**power for power in range(1, 7)] if sizes is None else sizes)
    if not ns or ns[-1] > _MOST_EXAMPLES:
        raise ValueError(f"sizes is {sizes!r}; give one or more sizes, up to 1e9.")
    return ns


def _truths(thetas: ArrayLike | None, classes: int) -> Array:
    if (classes := simplex.as_whole(classes, "classes", 2)) > MOST_CLASSES:
        raise ValueError(f"classes is {classes}; the audit takes 2 to {MOST_CLASSES}.")
    if thetas is None:
        others = classes - 1
        # Weights of class 0 and of each other class, which give class 0 the shares 0.7, 1/K and 0.2/K.
        weights = [(7 * others, 3), (1, 1), (others, 5 * classes - 1)]
        rows = np.array([[first, *[rest] * others] for first, rest in weights])
        return np.asarray(rows / rows.sum(axis=1, keepdims=True))
    truths = np.atleast_2d(simplex.as_probabilities(thetas, "thetas"))
    if truths.ndim > 2 or truths.shape[1] != classes or not len(truths):
        raise ValueError(
            f"thetas has shape {truths.shape}, but classes is {classes}; give rows of that length."
        )
    simplex.refuse(truths, truths == 0, "thetas", "the audit needs θ* inside the simplex")
    return np.array(list(dict.fromkeys(map(tuple, truths))))
