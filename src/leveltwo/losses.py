"""Level-1 losses, with one record for each, and their expectations under a level-2 distribution."""

import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from leveltwo import special
from leveltwo.distributions import Dirac, Distribution, as_distribution
from leveltwo.simplex import Array, as_probabilities

Loss: TypeAlias = Callable[[Array], ArrayLike]

# `expected_loss` warns beyond these errors, relative to 1 + the value: up to three classes, and with more.
_DOUBTFUL, _DOUBTFUL_WITH_MANY = 1e-6, 1e-2
_SAME = 1e-5  # a loss in single precision may round differently in a batch and alone
_EACH_LABEL = "It must give a loss for each label, at any point (..., K)"
_LEVEL_2 = (
    "A level-1 loss takes θ alone, and gives a loss for each label. For a level-2 loss(alpha, y), use "
    "`audit` or `leveltwo audit`"
)
_BATCHES = (
    "It must map shape (..., K) to (..., K): index with theta[..., k], and sum with axis=-1, keepdims=True"
)


def brier(theta: ArrayLike) -> Array:
    """The Brier loss Σ_k (θ_k − [y = k])² for each label y. Maps shape (..., K) to (..., K).

    Examples
    --------
    >>> import leveltwo as lt
    >>> lt.brier([0.7, 0.3])
    array([0.18, 0.98])
    """
    points = as_probabilities(theta)
    return special.others(points) ** 2 + special.others(points**2)


def log_loss(theta: ArrayLike) -> Array:
    """The log-loss −log θ_y, in nats, for each label y. Maps shape (..., K) to (..., K).

    Examples
    --------
    >>> import leveltwo as lt
    >>> lt.log_loss([1, 0])
    array([ 0., inf])
    """
    return Dirac(theta).expected_log_loss()


def spherical(theta: ArrayLike) -> Array:
    """The spherical score 1 − θ_y / ‖θ‖₂ for each label y. Maps shape (..., K) to (..., K).

    Examples
    --------
    >>> import leveltwo as lt
    >>> lt.spherical([3 / 7, 4 / 7])
    array([0.4, 0.2])
    """
    points = as_probabilities(theta)
    return np.asarray(1 - points / np.sqrt((points**2).sum(axis=-1, keepdims=True)))


@dataclass(frozen=True, eq=False)
class Record:
    """What the package knows of a level-1 loss. Calling it gives the function's values, checked.

    Attributes
    ----------
    function
        The plain function, from (..., K) to (..., K).
    title
        Its name in prose, to follow "the".
    name
        Its key in `BUILT_IN`, or None for a reader's function.
    strictly_proper
        Whether Σ_y f_y·L(θ, y) is known to be least at θ = f alone.
    expectation
        E_q L for each label, if it has a closed form.
    lipschitz
        For points (n, K), a constant c with |L(θ, y) − L(θ′, y)| ≤ c·‖θ − θ′‖₁ on their convex hull.
    gibbs
        The form of exp(−D/λ), if `minimise` has a fast path for it: a "dirichlet", or a "gaussian" cut to
        the simplex.
    """

    function: Loss
    title: str
    name: str | None = None
    strictly_proper: bool = False
    expectation: Callable[[Distribution], Array] | None = None
    lipschitz: Callable[[Array], float] | None = None
    gibbs: Literal["dirichlet", "gaussian"] | None = None
    _tried_classes: set[int] = field(default_factory=set, init=False, repr=False)

    def __call__(self, points: ArrayLike) -> Array:
        """The loss for each label at ``points`` of the simplex, of shape (..., K). It may be +inf."""
        array = np.asarray(points, dtype=float)
        rows = array.reshape(-1, array.shape[-1])
        if not len(rows):
            return np.empty(array.shape)
        values = self._call(rows)
        if not (values > -np.inf).all():
            row, label = np.argwhere(~(values > -np.inf))[0]
            remedy = "It must be a number or +inf; for 0·log 0, use scipy.special.xlogy"
            raise self._fault(f"returned {values[row, label]} for label {label}", rows[row], remedy)
        if self.name is None and rows.shape[1] not in self._tried_classes:
            self._try_batch(rows.shape[1])
        return values.reshape(array.shape)

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle a built-in by its name, and a reader's function by value, since it may be a lambda."""
        from joblib import wrap_non_picklable_objects  # `import leveltwo` loads NumPy and SciPy alone

        return as_loss, (self.name or wrap_non_picklable_objects(self.function, keep_wrapper=False),)

    def _fault(self, what: str, theta: Array, remedy: str) -> ValueError:
        return ValueError(f"loss, the {self.title}, {what} at θ = {theta.tolist()}. {remedy}.")

    def _attempt(self, points: Array) -> Array | str:
        """The function's values, or what went wrong."""
        try:
            with np.errstate(all="ignore"):  # −log 0 is a legal loss
                result = self.function(points.copy(order="K"))
                values = np.ma.filled(result, np.nan) if np.ma.is_masked(result) else np.asarray(result)
        except Exception as error:
            return f"raised {type(error).__name__} ({error})"
        if values.dtype.kind not in "fiub":
            return f"returned {'None' if result is None else values.dtype.name} in place of real numbers"
        if values.shape != points.shape:
            return f"returned shape {values.shape} for shape {points.shape}"
        return values.astype(float)

    def _call(self, rows: Array) -> Array:
        """The values at ``rows``, or an error at the first row to blame, which halving finds."""
        outcome = self._attempt(rows)
        if not isinstance(outcome, str):
            return outcome
        if len(rows) > 1:
            for half in np.array_split(rows, 2):
                self._call(half)
        elif isinstance(self._attempt(rows[0]), str):
            raise self._fault(outcome, rows[0], _LEVEL_2 if "positional argument" in outcome else _EACH_LABEL)
        raise self._fault(f"works for one point but not for a batch: it {outcome}", rows[0], _BATCHES)

    def _try_batch(self, classes: int) -> None:
        """Refuse a function whose value at a point depends on the rest of the batch."""
        rows = np.random.default_rng(0).dirichlet(np.full(classes, 2.0), size=5)
        for row, together in zip(rows, self._call(rows), strict=True):
            alone = self._call(row[None])[0]
            size = abs(alone[np.isfinite(alone)]).max(initial=0)
            if not np.allclose(alone, together, rtol=0, atol=_SAME * size, equal_nan=True):
                what = f"gave {alone.tolist()} for one point but {together.tolist()} in a batch"
                raise self._fault(what, row, f"{_BATCHES}. It must not be random")
        self._tried_classes.add(classes)


_RECORDS = (
    Record(
        brier,
        "Brier loss",
        "brier",
        strictly_proper=True,
        expectation=lambda q: brier(q.mean) + q.variance.sum(axis=-1, keepdims=True),
        lipschitz=lambda points: 2.0,
        gibbs="gaussian",
    ),
    Record(
        log_loss,
        "log-loss",
        "log_loss",
        strictly_proper=True,
        expectation=lambda q: q.expected_log_loss(),
        lipschitz=lambda points: 1 / points.min() if points.min() > 0 else np.inf,
        gibbs="dirichlet",
    ),
    Record(
        spherical,
        "spherical score",
        "spherical",
        strictly_proper=True,
        # The gradient is at most 1/‖θ‖₂ ≤ √K long, and a step in the simplex has ‖·‖₂ ≤ ‖·‖₁/√2.
        lipschitz=lambda points: float(np.sqrt(points.shape[-1] / 2)),
    ),
)
BUILT_IN: Mapping[str, Record] = {record.name: record for record in _RECORDS if record.name}


def as_loss(loss: object) -> Record:
    """The record of a built-in loss, given as its function or its name, or a new one for another function."""
    if isinstance(loss, Record):
        return loss
    for name, record in BUILT_IN.items():
        if loss is record.function or (isinstance(loss, str) and loss == name):
            return record
    if not callable(loss):
        raise ValueError(
            f"loss is {loss!r}; give a function from shape (..., K) to (..., K), or one of "
            f"{', '.join(map(repr, BUILT_IN))}."
        )
    called = getattr(loss, "__name__", "<lambda>")
    return Record(loss, "given loss" if called == "<lambda>" else f"given loss {called}")


def expectation(q: Distribution, record: Record) -> tuple[Array, Array]:
    """E_q L for each label, and an estimate of its absolute error. Both have shape (..., K).

    The error of a closed form is given as 0, and so is that of an infinite expectation.
    """
    if record.expectation is None:
        return q.average(record)
    values = record.expectation(q)
    return values, np.zeros(values.shape)


def expected_loss(q: Distribution, loss: Loss | str) -> Array:
    """E[loss(θ, y)] over θ ~ ``q`` for each label y, of shape (..., K).

    For `brier` it is the loss at the mean plus Σ_k Var θ_k. For `log_loss` under a Dirichlet it is
    ψ(α_0) − ψ(α_y). Any other loss is integrated numerically, for one member of a batch at a time:

    - With two or three classes the rule is adaptive, and holds about 1e-9 (relative, or absolute below 1).
      The loss may have kinks, jumps, and logarithms at the boundary. A spike that is narrower than about a
      fifth of a standard deviation of ``q`` can be missed.
    - With more, it is quasi-Monte Carlo on fixed points. That is exact for Σ_k θ_k², θ_y, log θ_y and the
      like, and holds about 1e-4 for another smooth loss and 1e-2 for one that jumps.

    An expectation is infinite if the loss is +inf on a region, or grows too fast toward the boundary or
    toward a pole that the rule finds. A `RuntimeWarning` says where doubles cannot tell: if much depends on
    θ_k under 1e-100, or within 1e-16 of 1 or of a pole, or if the loss is too rough.

    Parameters
    ----------
    q
        A level-2 distribution, or a batch of them.
    loss
        `brier`, `log_loss`, `spherical`, or any function from points (..., K) to each label's loss (..., K).
        It may return +inf. NaN, −inf, a wrong shape or an exception gives a `ValueError` with the θ.

    Examples
    --------
    >>> import leveltwo as lt
    >>> lt.expected_loss(lt.Dirichlet([1, 1]), lt.log_loss)
    array([1., 1.])
    >>> lt.expected_loss(lt.Dirichlet([3, 1]), lambda theta: 1 / theta)
    array([1.5, inf])
    """
    record = as_loss(loss)
    values, error = expectation(as_distribution(q), record)
    limit = _DOUBTFUL if values.shape[-1] <= 3 else _DOUBTFUL_WITH_MANY
    if (error > limit * (1 + abs(values))).any():
        warnings.warn(
            f"The expectation of the {record.title} did not settle: its error may be {error.max():.1g} or "
            "more. We cannot tell whether it diverges, depends on θ too near the boundary or a pole for "
            "double precision, or is too rough to integrate.",
            RuntimeWarning,
            stacklevel=2,
        )
    return values
