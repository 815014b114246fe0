"""The names of an array's axes. They are never guessed: a wrong order gives plausible, wrong figures."""

from dataclasses import dataclass
from itertools import permutations
from typing import Any

import numpy as np
from numpy.typing import NDArray

from leveltwo.measures.faults import Spelling

ORDER = ("points", "members", "classes")


@dataclass(frozen=True)
class Layout:
    """An array's shape with a name for each axis.

    With ``binary`` every entry is a prediction of its own, so the results keep an axis of classes just as
    they keep those of points.
    """

    names: tuple[str, ...]
    shape: tuple[int, ...]
    binary: bool

    @property
    def kept(self) -> list[int]:
        """The axes that the results have."""
        kept = ("points", "classes") if self.binary else ("points",)
        return [axis for axis, name in enumerate(self.names) if name in kept]

    @property
    def result_shape(self) -> tuple[int, ...]:
        return tuple(self.shape[axis] for axis in self.kept)

    def size(self, name: str) -> int:
        return self.shape[self.names.index(name)] if name in self.names else 1

    def place(self, point: int) -> int | tuple[int, ...]:
        """Where the results have the point with this running number."""
        return tuple(map(int, np.unravel_index(point, self.result_shape))) if len(self.kept) > 1 else point

    def arrange(self, array: NDArray[Any]) -> NDArray[Any]:
        """A view with the kept axes, then members, then classes. An axis that is absent gets length 1."""
        members = [self.names.index("members")] if "members" in self.names else []
        classes = [] if self.binary else [self.names.index("classes")]
        view = array.transpose([*self.kept, *members, *classes])
        if not classes:
            view = view[..., None]
        if not members:
            view = np.expand_dims(view, -2)
        return view if self.kept else view[None]


def split(axes: object) -> tuple[str, ...]:
    return tuple(name.strip().lower() for name in str(axes).split(","))


def parse(
    axes: str | None, shape: tuple[int, ...], binary: bool, spelling: Spelling, *, members: bool = True
) -> Layout:
    """Check ``axes`` against the shape. Without ``members``, a message suggests no axis of that name."""
    names = split(axes)
    if not shape:
        raise ValueError("The array is a single number; give it an axis of members or classes.")
    once = names.count("members") <= 1 and names.count("classes") <= 1
    if len(names) != len(shape) or not set(names) <= set(ORDER) or not once:
        cause = "its axes are not named" if axes is None else f"{axes!r} does not name its axes"
        choices = _choices(len(shape), binary, members)
        raise ValueError(f"The array has shape {shape}, and {cause}. Set {spelling.axes} {choices}")
    layout = Layout(names, shape, binary)
    described = f"The array has shape {shape} as {','.join(names)}"
    if 0 in shape:
        raise ValueError(f"{described}, and holds no prediction.")
    if layout.size("classes") < 2 and not binary:
        raise ValueError(
            f"{described}; it needs an axis of two or more classes. If each entry is a yes/no prediction, "
            f"as from a sigmoid, add {spelling.binary}."
        )
    return layout


def _choices(dimensions: int, binary: bool, members: bool) -> str:
    usual = ["members", "points", "classes"] if members else ["points", "classes"]
    if dimensions > len(usual):
        example = ",".join(usual + ["points"] * (dimensions - len(usual)))
        return f"to a name for each axis, in the array's order, such as {example}. Only points may repeat."
    choices = (names for names in permutations(usual, dimensions) if binary or "classes" in names)
    return "to one of:" + "".join(f"\n  {','.join(choice)}" for choice in choices)
