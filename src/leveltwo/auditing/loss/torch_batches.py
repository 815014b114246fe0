"""Each example's loss and gradient from a PyTorch function of a batch, in float64."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from leveltwo.auditing.loss.faults import Unusable
from leveltwo.simplex import Array

_COPIES = 2  # one example goes in as a batch of two, since `squeeze` breaks many losses on a batch of one
_TRIAL = 7  # examples in the batch that shows how the function reduces
_SAME, _SAME_IN_SINGLE = 1e-11, 1e-5  # relatively: by how much a batch may differ from its examples alone
_NARROW = (torch.float32, torch.float16, torch.bfloat16)
_CONVERSIONS = {
    getattr(torch.Tensor, name) for name in ("float", "double", "half", "bfloat16", "to", "type", "type_as")
}
_STABLE_INVERSE = "a - 1 + (-(1 - a).expm1()).log()"


class _Adapter(torch.overrides.TorchFunctionMode):  # type: ignore[misc]
    """Answers each request for a narrower type, such as ``x.float()``, with float64.

    It also tells ``one_hot`` the number of classes, which a large batch shows and a small one does not.
    """

    def __init__(self, classes: int) -> None:
        super().__init__()
        self._classes = classes

    def __torch_function__(self, func: Any, _: Any, args: Any = (), kwargs: Any = None) -> Any:
        kwargs = kwargs or {}
        if func in _CONVERSIONS:
            # In training the input is float32, so a conversion to any other type makes a copy.
            result = func(*args, **kwargs)
            if (
                _is_narrow(result)
                or func is torch.Tensor.double
                or any(x is torch.float64 for x in (*args, *kwargs.values()))
            ):
                copy = result.dtype != torch.float32 or kwargs.get("copy", False) or args[-1] is True
                return args[0].to(result.device, torch.float64, copy=copy)
            return result
        if func is torch.nn.functional.one_hot and (*args, kwargs.get("num_classes", -1))[1] == -1:
            args, kwargs = (args[0], self._classes), {}
        if kwargs.get("dtype") in _NARROW:
            kwargs = {**kwargs, "dtype": torch.float64}
        try:
            return func(*args, **kwargs)
        except RuntimeError:
            # Some operations refuse to mix float64 with a float32 tensor that was made beforehand.
            # One that works in place must keep its own tensor.
            kept = 1 if func.__name__.endswith("_") and not func.__name__.endswith("matmul__") else 0
            wider = {key: _wider_tensor(value) for key, value in kwargs.items()}
            return func(*args[:kept], *map(_wider_tensor, args[kept:]), **wider)


def _is_narrow(value: Any) -> bool:
    return isinstance(value, torch.Tensor) and value.dtype in _NARROW


def _wider_tensor(value: Any) -> Any:
    return value.double() if _is_narrow(value) else value


@contextmanager
def _in_float64(classes: int) -> Iterator[None]:
    before = torch.get_default_dtype()
    torch.set_default_dtype(torch.float64)
    try:
        with _Adapter(classes):
            yield
    finally:
        torch.set_default_dtype(before)


@contextmanager
def _unvalidated() -> Iterator[None]:
    """``torch.distributions`` checks the values of its arguments, which `vmap` cannot follow."""
    distribution = torch.distributions.Distribution
    before = distribution._validate_args
    distribution.set_default_validate_args(False)
    try:
        yield
    finally:
        distribution.set_default_validate_args(before)


class Batches:
    """Tries the function near ``alpha``, to see whether it returns each loss, their mean or their sum."""

    def __init__(self, function: Callable[..., Any], inputs: Any, labels: str, alpha: Array) -> None:
        self._function, self._inputs, self._onehot = function, inputs, labels == "onehot"
        self._classes = len(alpha)
        size = _TRIAL + 1 if len(alpha) == _TRIAL else _TRIAL  # so that the two axes cannot be confused
        rng = np.random.default_rng(0)
        alphas, ys = alpha * rng.uniform(1, 1.5, (size, len(alpha))), np.arange(size) % len(alpha)
        whole, again = self._numbers(alphas, ys), self._numbers(alphas, ys)
        self.reduction, self._mapped = "each" if len(whole) > 1 else "mean", False
        if self.reduction == "mean":
            once, twice = (self._numbers(alphas[[0] * n], ys[[0] * n])[0] for n in (size, 2 * size))
            self.reduction = "sum" if abs(twice - 2 * once) < abs(twice - once) else "mean"
        alone = np.array([self.one(*example) for example in zip(alphas, ys.tolist(), strict=True)])
        if not np.array_equal(whole, again):  # random or not finite, which the audit will say
            return
        single = (whole.astype(np.float32) == whole).all()
        tolerance = (_SAME_IN_SINGLE if single else _SAME) * abs(alone).sum()
        expected = {"each": alone, "mean": alone.mean(), "sum": alone.sum()}[self.reduction]
        if abs(whole - expected).max() > tolerance:
            raise Unusable(
                "The loss on a batch is neither the sum nor the mean of its values on the examples. If it "
                "divides by the sum of class weights, use reduction='none'. If a term counts once for the "
                "batch, give it as the audit's penalty. Else audit the whole training with audit_learner."
            )
        if self.reduction != "each":
            self._mapped = True
            self._mapped = bool(abs(self.values(alphas, ys) - alone).max() <= tolerance)

    def one(self, alpha: Array, y: int) -> float:
        alphas = np.tile(alpha, (_COPIES, 1))
        value = float(self._numbers(alphas, np.full(_COPIES, y))[0])
        if (
            not np.isfinite(value)
            and callable(self._inputs)
            and self._inputs(torch.tensor(alphas)).isposinf().any()
        ):
            raise Unusable(
                f"inputs overflows at alpha={alpha.tolist()}. For α = softplus(z) + 1, write it as "
                f"lambda a: {_STABLE_INVERSE}."
            )
        return value / _COPIES if self.reduction == "sum" else value

    def values(self, alphas: Array, ys: NDArray[np.intp]) -> Array:
        """Each example's loss in one call, or NaN where the examples must go in one at a time."""
        try:
            if self.reduction == "each" and len(ys) >= _COPIES:
                return self._numbers(alphas, ys)
            if self._mapped:
                return self._map(alphas, ys)
        except (Exception, SystemExit):
            pass
        return np.full(len(ys), np.nan)

    def gradients(self, alphas: Array, ys: NDArray[np.intp]) -> Array:
        """Each example's gradient by α in one call, or NaN where PyTorch has none."""
        try:
            with torch.enable_grad():
                alpha, targets = self._tensors(alphas, ys)
                with _in_float64(self._classes):
                    total = self._run(alpha.requires_grad_(), targets).sum()
                (gradient,) = torch.autograd.grad(total, alpha)
        except (Exception, SystemExit):
            return np.full(alphas.shape, np.nan)
        return np.asarray(gradient.numpy() * (len(ys) if self.reduction == "mean" else 1))

    def _map(self, alphas: Array, ys: NDArray[np.intp]) -> Array:
        """A mean or a sum hides its terms, so `vmap` gives each example a batch of its own."""
        copies = [torch.stack([part] * _COPIES, dim=1) for part in self._tensors(alphas, ys)]
        with (
            warnings.catch_warnings(action="ignore"),
            torch.no_grad(),
            _in_float64(self._classes),
            _unvalidated(),
        ):
            values = torch.vmap(self._run)(*copies)
        return np.asarray(values.cpu().numpy()[:, 0] / (_COPIES if self.reduction == "sum" else 1))

    def _numbers(self, alphas: Array, ys: NDArray[np.intp]) -> Array:
        alpha, targets = self._tensors(alphas, ys)
        with torch.no_grad(), _in_float64(self._classes):
            values = self._run(alpha, targets)
        return np.asarray(values.detach().cpu().numpy())

    def _tensors(self, alphas: Array, ys: NDArray[np.intp]) -> tuple[Any, Any]:
        targets = np.eye(alphas.shape[1])[ys] if self._onehot else ys.astype(np.int64)
        return torch.from_numpy(alphas), torch.from_numpy(targets)

    def _run(self, alpha: Any, targets: Any) -> Any:
        """The function's result as a vector, with one entry or one for each example."""
        batch = alpha - 1 if self._inputs == "evidence" else alpha.clone()
        if callable(self._inputs):
            batch = self._inputs(batch)
        result = self._function(batch, targets)
        if isinstance(result, float):
            result = torch.tensor(result)
        if not isinstance(result, torch.Tensor):
            raise Unusable(
                f"The loss returned a {type(result).__name__}; wrap it in a function that returns the one "
                "tensor that you train on."
            )
        if result.numel() != 1 and (result.numel() != len(alpha) or len(result) != len(alpha)):
            raise Unusable(
                f"The loss returned shape {tuple(result.shape)} for a batch of shape {tuple(alpha.shape)}; "
                "return one loss for each example, or their mean or sum."
            )
        return result.double().reshape(-1)
