"""A PyTorch loss as the audit takes it. PyTorch itself is imported only when one is made."""

import math
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from leveltwo import simplex
from leveltwo.simplex import Array

if TYPE_CHECKING:
    from leveltwo.auditing.loss.torch_batches import Batches

_FAR = 27.0  # in log α: about the ends of the search
_PROBES = 30  # values of α that are tried in turn, until one has an input
_HALVINGS = 56  # enough to find an edge in that span to twelve digits


class TorchLoss:
    """The result of `from_torch`: a function ``loss(alpha, y)`` that the audit can also run in batches."""

    def __init__(self, function: Callable[..., Any], inputs: str | Callable[[Any], Any], labels: str) -> None:
        self.function, self.inputs, self.labels = function, inputs, labels
        self._by_classes: dict[int, Batches] = {}

    def __call__(self, alpha: ArrayLike, y: int) -> float:
        point = simplex.as_vectors(alpha, "alpha")
        if len(point) not in self._by_classes:
            self.batches(point)
        return self._by_classes[len(point)].one(point, y)

    @np.errstate(all="ignore")
    def bounds(self) -> tuple[float, float]:
        """The α_k for which there is an input. The inverse of a bounded activation is NaN beyond them."""
        import torch

        if not callable(inverse := self.inputs):
            return 1.0 if self.inputs == "evidence" else 0.0, math.inf

        def defined(log_alpha: float) -> bool:
            try:
                return not inverse(torch.full((2, 2), math.exp(log_alpha), dtype=torch.float64)).isnan().any()
            except Exception:  # it may not work on each entry alone. A real fault shows at the first call
                return True

        def edge(inside: float, outside: float) -> float:
            for _ in range(_HALVINGS):
                middle = (inside + outside) / 2
                inside, outside = (middle, outside) if defined(middle) else (inside, middle)
            return float(f"{math.exp(inside):.12g}")

        inside = next(filter(defined, np.linspace(1, _FAR, _PROBES)), 1.0)
        return (
            0.0 if defined(-_FAR) else edge(inside, -_FAR),
            math.inf if defined(_FAR) else edge(inside, _FAR),
        )

    def batches(self, alpha: Array) -> "Batches":
        """Find out, near ``alpha``, how the function treats a batch."""
        from leveltwo.auditing.loss.torch_batches import Batches

        self._by_classes[len(alpha)] = Batches(self.function, self.inputs, self.labels, np.asarray(alpha))
        return self._by_classes[len(alpha)]


def from_torch(
    fn: Callable[..., Any], *, inputs: str | Callable[[Any], Any] = "alpha", labels: str = "index"
) -> TorchLoss:
    """Make a batched PyTorch loss ready for `audit`, which runs it in float64 and uses its gradients.

    Parameters
    ----------
    fn
        ``fn(batch, targets)``, as its author wrote it, with a batch of shape (B, K). It returns each
        example's loss, or their mean or sum. Bind any other arguments with ``functools.partial``.
    inputs
        What the batch holds: ``"alpha"``; ``"evidence"``, which is α − 1 and sets ``alpha_min`` to 1; or
        the result of your function of the tensor α, such as ``torch.log`` where α = exp(logits). The search
        keeps to where that is not NaN.
    labels
        ``"index"`` for targets of shape (B,), or ``"onehot"`` for (B, K).

    Examples
    --------
    >>> import torch
    >>> import leveltwo as lt
    >>> def my_loss(evidence, y):
    ...     alpha = torch.relu(evidence) + 1
    ...     log_theta = alpha.digamma() - alpha.sum(1, keepdim=True).digamma()
    ...     return -(y * log_theta).sum(1).mean()
    ...
    >>> loss = lt.from_torch(my_loss, inputs="evidence", labels="onehot")
    >>> lt.audit(loss, thetas=[0.7, 0.3]).passed
    False
    """
    if not callable(fn):
        raise ValueError(f"fn is {fn!r}; give a function fn(batch, targets).")
    if isinstance(fn, type):
        raise ValueError(f"fn is the class {fn.__name__}; give an instance, such as {fn.__name__}().")
    if not callable(inputs) and not (isinstance(inputs, str) and inputs in ("alpha", "evidence")):
        raise ValueError(
            f"inputs is {inputs!r}; choose 'alpha' or 'evidence', or give a function from α to what fn takes."
        )
    simplex.one_of(labels, "labels", ("index", "onehot"))
    try:
        import torch  # noqa: F401
    except ModuleNotFoundError:
        raise ValueError("from_torch needs PyTorch, which is not installed: pip install torch") from None
    return TorchLoss(fn, inputs, labels)
