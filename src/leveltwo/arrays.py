"""Other libraries' arrays: PyTorch tensors, pandas frames and masked arrays.

Neither PyTorch nor pandas is imported here. Whoever holds one of their objects has imported it already.
"""

import sys
import warnings
from collections import deque
from collections.abc import Sequence
from typing import Any

import numpy as np

# How far rounding to a type can move a row's sum from 1, with room for the arithmetic of a softmax.
_SUM_TOLERANCES = {"bfloat16": 1e-2, "float16": 2e-3}
_SUM_TOLERANCE = 1e-5
_LISTS = (list, tuple, deque)


def _is_a(value: object, module: str, name: str) -> bool:
    return isinstance(value, getattr(sys.modules.get(module), name, ()))


def dirichlet_parameters(value: Any) -> Any:
    """The α of PyTorch's or SciPy's Dirichlet distribution, and None for anything else."""
    if _is_a(value, "torch.distributions", "Dirichlet"):
        return value.concentration
    return value.alpha if type(value).__name__ == "dirichlet_frozen" else None


def sum_tolerance(values: Any) -> float:
    """How far probabilities of this type may miss a sum of 1 without a word."""
    while isinstance(values, _LISTS) and values:
        values = values[0]
    dtype = values.dtype if _is_a(values, "torch", "Tensor") else np.asarray(values).dtype.name
    return _SUM_TOLERANCES.get(str(dtype).removeprefix("torch."), _SUM_TOLERANCE)


def unwrap(values: Any, name: str) -> Any:
    """The same numbers, in a form that NumPy converts with no loss of a mask or of labels."""
    return _unwrap(values, name, [])


def _unwrap(values: Any, name: str, labelled: list[Any]) -> Any:
    """``labelled`` collects the frames and series. Each is put in the order of the first."""
    if isinstance(values, np.ndarray) and values.dtype == object and values.ndim == 1:
        values = list(values)
    if isinstance(values, _LISTS):
        if all(issubclass(kind, float | int | np.generic) for kind in set(map(type, values))):
            return values
        return [_unwrap(item, f"{name}[{i}]", labelled) for i, item in enumerate(values)]
    if np.ma.is_masked(values):
        raise ValueError(
            f"{name} has masked entries, which would be read as numbers. Drop the masked points or members. "
            "Among an ensemble's predictions, a masked class is a probability of 0 or a logit of -inf."
        )
    if _is_a(values, "torch", "Tensor"):
        if str(values.dtype) == "torch.bfloat16":  # NumPy has no such type
            values = values.detach().float()
        try:
            return values.numpy(force=True)
        except (TypeError, RuntimeError) as error:
            raise ValueError(f"{name} is a tensor that NumPy cannot read ({error}).") from None
    if _is_a(values, "pandas", "DataFrame") or _is_a(values, "pandas", "Series"):
        labelled.append(values)
        return _aligned(values, labelled[0], name)
    return values


def _aligned(item: Any, first: Any, name: str) -> Any:
    if item.shape != first.shape:
        return item  # the conversion names it
    for axis, (found, wanted) in enumerate(zip(item.axes, first.axes, strict=True)):
        if found.equals(wanted):
            continue
        part = ("rows", "columns")[axis]
        row_numbers = axis == 0 and found.dtype.kind in "iu" and found.name is None
        if not found.isin(wanted).any() and not row_numbers:
            found, wanted = (labels.map(lambda label: str(label).casefold()) for labels in (found, wanted))
        shared = found.isin(wanted)
        if not shared.any():
            # Row numbers a fixed distance apart come from slicing or grouping one table that is in order.
            if not row_numbers or wanted.dtype != found.dtype or (found - wanted).nunique() > 1:
                warnings.warn(f"Frames whose {part} share no label were matched by position.", stacklevel=2)
        elif not (shared.all() and found.is_unique and wanted.is_unique):
            raise ValueError(
                f"The {part} of {name} do not have the labels of the first, each once (see "
                f"{found[(~shared | found.duplicated()).argmax()]}). Give all members the same labels."
            )
        elif row_numbers:
            raise ValueError(
                f"The rows of {name} are numbered in another order than those of the first. If a number "
                "stands for a point, call sort_index() on each; if the rows are in line already, to_numpy()."
            )
        else:
            item = item.take(found.get_indexer(wanted), axis=axis)
    return item


def odd_one_out(values: Any, name: str, axes: Sequence[str] = ()) -> str | None:
    """Which entry of a ragged list has another shape than the first. ``axes`` says what each level holds."""
    if not isinstance(values, _LISTS):
        return None
    shapes: list[tuple[int, ...]] = []
    for i, item in enumerate(values):
        try:
            shapes.append(np.shape(item))
        except ValueError:
            return odd_one_out(item, f"{name}[{i}]", axes[1:])
        if shapes[i] != shapes[0]:
            noun = {"members": "member", "points": "point"}.get(axes[0] if axes else "", "entry")
            return f"{noun} {i} of {name} has shape {shapes[i]}, and {noun} 0 has shape {shapes[0]}"
    return None
