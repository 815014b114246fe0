"""Calling a reader's loss and penalty, and checking what they return."""

import functools
import inspect
import math
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from leveltwo.auditing.loss.faults import Unusable
from leveltwo.auditing.loss.pytorch import TorchLoss
from leveltwo.simplex import Array

Level2Loss: TypeAlias = Callable[[Array, int], Any]
Penalty: TypeAlias = Callable[[Array], Any]
Labels: TypeAlias = NDArray[np.intp]

_REMEDIES = (
    "The audit is for classification, not regression, and runs on the CPU, so leave out .cuda(). A PyTorch "
    "loss needs from_torch (--torch), and a learner audit_learner (--learner)."
)
_LONGEST_ARGUMENT = 24  # characters of a bound argument that a name shows


class BlackBox:
    """A loss and its penalty, evaluated at many α at once. ``inside`` is any α that both accept."""

    def __init__(self, loss: Level2Loss, penalty: Penalty | None, inside: Array) -> None:
        self.loss, self.penalty, self.classes = loss, penalty, len(inside)
        self.calls = 0
        try:
            _call("loss", loss, inside, 0)
        except ValueError as error:
            if error.__cause__ is None:
                raise
            raise ValueError(f"{error} {_REMEDIES}") from error.__cause__
        self.batches = loss.batches(inside) if isinstance(loss, TorchLoss) else None
        self._probe = inside[None], np.arange(self.classes)
        self._first = self.terms(*self._probe)
        self.require_unchanged()

    def require_unchanged(self) -> None:
        if (self.terms(*self._probe) != self._first).any():
            raise ValueError(
                "The loss or its penalty changed between calls at the same alpha. Fix an annealed weight at "
                "one value, replace sampling by a formula, or audit the whole training with audit_learner."
            )

    def terms(self, alphas: Array, labels: Labels) -> Array:
        """For each row of ``alphas``, the loss at each label and then the penalty, which is 0 if absent."""
        terms = np.zeros((len(alphas), len(labels) + 1))
        terms[:, :-1] = self._losses(*_pairs(alphas, labels)).reshape(len(alphas), -1)
        if self.penalty is not None:
            self.calls += len(alphas)
            terms[:, -1] = [_call("penalty", self.penalty, alpha) for alpha in alphas]
        return terms

    def gradients(self, alphas: Array, labels: Labels) -> Array:
        """The loss's derivatives by α, of shape (rows, labels, K). For a PyTorch loss only."""
        assert self.batches is not None
        self.calls += len(alphas) * len(labels)
        return self.batches.gradients(*_pairs(alphas, labels)).reshape(len(alphas), len(labels), -1)

    def _losses(self, alphas: Array, labels: Labels) -> Array:
        self.calls += len(labels)
        if self.batches is not None and np.isfinite(values := self.batches.values(alphas, labels)).all():
            return values
        # One at a time, which also names the example at which a batch failed.
        return np.array(
            [_call("loss", self.loss, *pair) for pair in zip(alphas, labels.tolist(), strict=True)]
        )


def _pairs(alphas: Array, labels: Labels) -> tuple[Array, Labels]:
    return np.repeat(alphas, len(labels), axis=0), np.tile(labels, len(alphas))


def _call(name: str, function: Callable[..., Any], alpha: Array, *label: int) -> float:
    try:
        result = function(alpha.copy(), *label)  # a copy, since some losses overwrite alpha[y]
    except Unusable:
        raise
    except (Exception, SystemExit) as error:
        raise _fault(name, f"raised {type(error).__name__} ({error})", alpha, label) from error
    if not isinstance(result, float):
        if isinstance(result, list | tuple) or getattr(result, "ndim", False):
            shape = tuple(getattr(result, "shape", None) or [len(result)])
            raise _fault(name, f"returned an array of shape {shape}", alpha, label)
        if isinstance(result, complex | str) or not hasattr(result, "__float__"):
            raise _fault(name, f"returned {result!r}", alpha, label)
    if not math.isfinite(value := float(result)):
        raise _fault(name, f"returned {'NaN' if math.isnan(value) else value}", alpha, label)
    return value


def _fault(name: str, what: str, alpha: Array, label: tuple[int, ...]) -> ValueError:
    at = f"alpha={alpha.tolist()}" + (f", y={label[0]}" if label else "")
    hint = " If your network cannot output so small an alpha, set alpha_min." if alpha.min() < 1 else ""
    return ValueError(f"The {name} {what} at {at}. It must return one finite number there.{hint}")


def name_of(function: Any) -> str:
    """What a report calls a function, with the arguments that are bound to it."""
    if isinstance(function, TorchLoss):
        return name_of(function.function)
    if isinstance(function, functools.partial):
        bound = [_brief(value) for value in function.args]
        bound += [f"{key}={_brief(value)}" for key, value in function.keywords.items()]
        return f"{name_of(function.func)}({', '.join(bound)})"
    return str(getattr(function, "__name__", type(function).__name__))


def input_of(loss: Level2Loss) -> str:
    """What the loss's first parameter gets."""
    inputs = loss.inputs if isinstance(loss, TorchLoss) else "alpha"
    return f"{name_of(inputs)}(α)" if callable(inputs) else {"alpha": "α", "evidence": "α − 1"}[inputs]


def arguments_of(loss: Level2Loss) -> str:
    """Which parameters got α and the label. Nothing else can show that they are the wrong way round."""
    with suppress(ValueError, TypeError):  # a built-in function may have no signature
        function = loss.function if isinstance(loss, TorchLoss) else loss
        first, second, *_ = inspect.signature(getattr(function, "forward", function)).parameters
        return f"({first}={input_of(loss)}, {second}=label)"
    return ""


def _brief(value: Any) -> str:
    text = name_of(value) if callable(value) else repr(value)
    return text if len(text) <= _LONGEST_ARGUMENT and "\n" not in text else "…"
