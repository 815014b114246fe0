"""Runs a reader's own level-2 loss through A1, A2 and coverage."""

import html
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from leveltwo import simplex
from leveltwo.auditing import verdicts
from leveltwo.auditing.objective import Level2Loss, Penalty
from leveltwo.auditing.sampling import DATA_SETS, Curve, measure
from leveltwo.auditing.verdicts import Finding
from leveltwo.simplex import Array, Seed


@dataclass(frozen=True)
class Report:
    """The result of `audit`. It prints as text, and shows as a table in a notebook.

    Attributes
    ----------
    shrinks
        A1: does expected mutual information fall with N, by 10% or more, and never rise by as much?
    concentrates
        A2: does the minimiser approach the Dirac measure at θ*, as far as the largest N shows?
    covers
        Do 90% intervals hold θ* between 85% and 95% of the time? This test is ours, not the paper's.
    curves
        The figures behind the verdicts: one `Curve` for each θ* and N.
    """

    shrinks: Finding
    concentrates: Finding
    covers: Finding
    curves: tuple[Curve, ...]

    def _rows(self) -> list[tuple[str, Finding]]:
        names = ("shrinks (A1)", "concentrates (A2)", "covers (our addition)")
        return list(zip(names, (self.shrinks, self.concentrates, self.covers), strict=True))

    def _searched(self) -> str:
        thetas = ", ".join(map(verdicts.vector, dict.fromkeys(curve.theta for curve in self.curves)))
        return f"Searched: α0 from 0.01 to 1e12, on {DATA_SETS} data sets for each N, at θ* = {thetas}."

    def __str__(self) -> str:
        blocks = [
            f"{name}: {finding.verdict}\n{textwrap.indent(textwrap.fill(finding.reason, 76), '    ')}"
            for name, finding in self._rows()
        ]
        return "\n\n".join([*blocks, textwrap.fill(self._searched(), 80)])

    def _repr_html_(self) -> str:
        rows = "".join(
            f"<dt>{name}: {finding.verdict}</dt><dd>{html.escape(finding.reason)}</dd>"
            for name, finding in self._rows()
        )
        return f'<div class="audit"><dl>{rows}</dl><p><small>{self._searched()}</small></p></div>'


def audit(
    loss: Level2Loss,
    *,
    penalty: Penalty | None = None,
    classes: int = 2,
    thetas: ArrayLike | None = None,
    sizes: Sequence[int] | None = None,
    rng: Seed = 0,
) -> Report:
    """Find the minimiser of a level-2 loss over Dirichlets, and ask whether its uncertainty is faithful.

    Parameters
    ----------
    loss
        ``loss(alpha, y)`` is one example's loss, for α of shape (K,) and a label from 0.
        Compute it in float64.
    penalty
        ``penalty(alpha)`` is added once to the sum over the examples.
    classes
        K, from 2 to 10.
    thetas
        True class probabilities inside the simplex, one a row. The default is three, from even to lopsided.
    sizes
        Values of N up to 1e9. The default is each power of ten from 10 to 1e6.
    rng
        Seeds the data sets.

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
    if (classes := simplex.as_whole(classes, "classes", 2)) > 10:
        raise ValueError(f"classes is {classes}; the audit takes 2 to 10.")
    ns = simplex.as_sizes([10**power for power in range(1, 7)] if sizes is None else sizes)
    if not ns or ns[-1] > 1e9:
        raise ValueError(f"sizes is {sizes!r}; give one or more sizes, up to 1e9.")
    generator, truths = simplex.as_generator(rng), _truths(thetas, classes)
    with np.errstate(all="ignore"):  # a loss that overflows gets our message, not NumPy's warning
        curves = tuple(measure(loss, penalty, theta, n, generator) for theta in truths for n in ns)
    return Report(verdicts.shrinks(curves), verdicts.concentrates(curves), verdicts.covers(curves), curves)


def _truths(thetas: ArrayLike | None, classes: int) -> Array:
    if thetas is None:
        falling, rising = np.linspace(7, 3, classes), np.geomspace(1, 9, classes)
        return np.array([falling / falling.sum(), np.full(classes, 1 / classes), rising / rising.sum()])
    truths = np.atleast_2d(simplex.as_probabilities(thetas, "thetas"))
    if truths.ndim > 2 or truths.shape[1] != classes or not len(truths):
        raise ValueError(
            f"thetas has shape {truths.shape}, but classes is {classes}; give rows of that length."
        )
    simplex.refuse(truths, truths == 0, "thetas", "the audit needs θ* inside the simplex")
    return np.array(list(dict.fromkeys(map(tuple, truths))))
