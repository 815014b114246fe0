"""The predictions over many data sets of one size, summarised with standard errors."""

import math
from dataclasses import KW_ONLY, dataclass

import numpy as np
from scipy.special import gammaln

from leveltwo import simplex
from leveltwo.auditing.judging.coverage import ENOUGH, coverage
from leveltwo.auditing.judging.learner import Learner
from leveltwo.auditing.judging.minimisers import Minimisers
from leveltwo.auditing.judging.predictions import Predictions
from leveltwo.auditing.search.profile import Kind
from leveltwo.distributions import Dirichlet
from leveltwo.measures import decompose
from leveltwo.simplex import Array

Subject = Minimisers | Learner  # what is audited
Estimate = tuple[float, float]  # a mean and its standard error

MOST_OUTCOMES = 128  # with no more possible counts than this, the expectation is summed
_NEGLIGIBLE = 1e-5  # the chance of an outcome that a sum leaves out, relative to the likeliest
_MOST_DATA_SETS = 2**15  # small ones repeat, and a loss fits each only once
_FEW = 5  # data sets with any uncertainty, below which their spread says little of the error
_TINY = 1e-9  # keeps N·θ* from rounding to just under a limit, and a quantile off 0, which has no count
_MOST_SEARCH_ERROR = 0.05  # of the expected mutual information


@dataclass(frozen=True)
class Curve:
    """What the audit measured at one θ* and one N. An estimate is a pair: its value and standard error.

    Attributes
    ----------
    theta, n
        The true class probabilities, and the size of each data set.
    kind
        ``"found"``, ``"collapse"`` (to a Dirac measure), ``"free"`` (α0 is) or ``"unresolved"``.
    counts, alpha, mean
        A typical data set and its prediction: the witness. ``alpha`` is empty if that is no Dirichlet.
    information, bayes_information
        Expected mutual information in nats, of the prediction and of the posterior Dir(1 + counts).
    variance, miss, bias
        Expected Σ_k Var θ_k, expected ‖mean − θ*‖², and ‖expected mean − θ*‖².
    coverage
        For each class, how often the central 90% interval holds θ*. Empty where N·min θ* < 100.
    data_sets, exact
        How many data sets stand behind the figures, and whether they were summed instead of sampled.
    obstacle
        Why it is unresolved, if it is.
    """

    theta: tuple[float, ...]
    n: int
    kind: Kind
    counts: tuple[int, ...]
    alpha: tuple[float, ...]
    information: Estimate
    bayes_information: Estimate
    variance: Estimate
    miss: Estimate
    coverage: tuple[Estimate, ...]
    _: KW_ONLY
    mean: tuple[float, ...] = ()
    bias: Estimate = (0.0, 0.0)
    data_sets: int = 0
    exact: bool = False
    obstacle: str = ""


class Experiment:
    """One θ* and one N. ``curve`` sums up the data sets so far."""

    def __init__(self, subject: Subject, theta: Array, n: int, rng: np.random.Generator) -> None:
        self._subject, self._theta, self._n, self._rng = subject, theta, n, rng
        self._witness = subject.witness(_typical_counts(theta, n))
        self._chances: Array | None = None
        if isinstance(subject, Minimisers) and math.comb(n + len(theta) - 1, len(theta) - 1) <= MOST_OUTCOMES:
            counts, self._chances = _outcomes(theta, n)
        else:
            counts = _stratified_counts(theta, n, subject.first, rng)
        self._spent = 0
        self._seen = self._predict(counts)
        self.curve = self._curve()

    @property
    def can_grow(self) -> bool:
        affordable = self._spent < self._subject.budget and self.curve.data_sets < _MOST_DATA_SETS
        return self._chances is None and affordable

    def grow(self) -> None:
        """Double the data sets."""
        counts = _stratified_counts(self._theta, self._n, self.curve.data_sets, self._rng)
        self._seen = Predictions.joined([self._seen, self._predict(counts)])
        self.curve = self._curve()

    def _predict(self, counts: Array) -> Predictions:
        before = self._subject.spent
        predictions = self._subject.predict(counts, self._theta, self._witness)
        self._spent += self._subject.spent - before
        return predictions

    def _estimate(self, values: Array) -> Estimate:
        """The standard error is that of independent draws, which overstates that of stratified ones."""
        if self._chances is not None:
            return float(self._chances @ values), 0.0
        return float(values.mean()), float(values.std(ddof=1) / np.sqrt(len(values)))

    def _bias(self) -> Estimate:
        """The frequencies are unbiased, so the bias is the mean's expected offset from them."""
        offsets = self._seen.mean - self._seen.counts / self._n
        offset, error = np.array([self._estimate(column) for column in offsets.T]).T
        return float(offset @ offset - error @ error), float(2 * abs(offset) @ error + 2 * error @ error)

    def _curve(self) -> Curve:
        seen, theta, n, witness = self._seen, self._theta, self._n, self._witness
        information, error = self._estimate(seen.information)
        search_error = self._estimate(np.minimum(seen.search_error, seen.information.max()))[0]
        bayes = self._estimate(decompose(Dirichlet(1 + seen.counts)).epistemic)
        if self._chances is None and np.count_nonzero(seen.information) < _FEW:
            error += bayes[0] / len(seen.counts)  # as if one more data set had the posterior's
        kind = witness.kind
        if kind == "collapse" and information > 0 and isinstance(self._subject, Learner):
            kind = "found"  # the witness is one call, and others had a spread
        if search_error > _MOST_SEARCH_ERROR * information:
            kind = "unresolved"
        miss = ((seen.mean - theta) ** 2).sum(axis=-1)
        # The frequencies' own miss is a control variate: its mean is known, and subtracting it removes most
        # of the sampling error if the predictions follow them.
        adjusted = miss - ((seen.counts / n - theta) ** 2).sum(axis=-1) + (1 - theta @ theta) / n
        return Curve(
            tuple(theta.tolist()),
            n,
            kind,
            tuple(int(count) for count in witness.counts),
            tuple(witness.alpha.tolist()),
            (information, error + search_error),
            bayes,
            self._estimate(seen.variance),
            min(self._estimate(miss), self._estimate(adjusted), key=lambda estimate: estimate[1]),
            coverage(seen, theta, n) if n * theta.min() >= ENOUGH - _TINY else (),
            mean=tuple(witness.mean.tolist()),
            bias=self._bias(),
            data_sets=len(miss),
            exact=self._chances is not None,
            obstacle=self._subject.obstacle(np.inf not in seen.search_error) if kind == "unresolved" else "",
        )


def _typical_counts(theta: Array, n: int) -> Array:
    """N·θ* rounded down, with the examples that are left given to the largest remainders."""
    counts = np.floor(n * theta)
    counts[np.argsort(counts - n * theta, kind="stable")[: round(n - counts.sum())]] += 1
    return counts


def _outcomes(theta: Array, n: int) -> tuple[Array, Array]:
    """All counts that are not negligible, and their multinomial chances."""
    counts = np.round(n * simplex.lattice(len(theta), n))
    logs = counts @ np.log(theta) - gammaln(counts + 1).sum(axis=1)
    chances = np.exp(logs - logs.max())
    kept = chances > _NEGLIGIBLE * min(n * theta.min(), 1)  # a rare class keeps its first example
    return counts[kept], chances[kept] / chances[kept].sum()


def _stratified_counts(theta: Array, n: int, size: int, rng: np.random.Generator) -> Array:
    """Multinomial draws, by a Latin hypercube over the binomial factors (McKay et al., 1979)."""
    from scipy.stats import binom  # slow to import, and `import leveltwo` should be quick

    counts, left = np.zeros((size, len(theta))), np.full(size, float(n))
    for k in range(len(theta) - 1):
        quantiles = (rng.permutation(size) + rng.uniform(_TINY, 1, size)) / size
        counts[:, k] = binom.ppf(quantiles, left, theta[k] / theta[k:].sum())
        left = left - counts[:, k]
    counts[:, -1] = left
    return counts
