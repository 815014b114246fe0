"""What every reader takes, and what it returns."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from leveltwo.files.column import Column
from leveltwo.measures import axes as layouts
from leveltwo.measures.axes import Layout
from leveltwo.measures.blocks import PARAMETERS
from leveltwo.measures.faults import COMMAND

Order = NDArray[np.intp] | slice


@dataclass(frozen=True)
class Reading:
    """The reader's options. ``kind`` is probabilities, logits, alphas or evidence."""

    kind: str
    binary: bool
    axes: str | None
    key: str | None
    columns: list[str] | None
    several: bool  # the file is one member among others

    @property
    def by_position(self) -> bool:
        """Whether ``--columns`` has the names that we give to columns without a header."""
        return self.columns is not None and all(re.fullmatch(r"V\d+(\.\.V\d+)?", run) for run in self.columns)

    def finds_columns_in(self, cells: list[str]) -> bool:
        """Whether ``--columns`` is given, and each name in it is among these."""
        wanted = [name for run in self.columns or () for name in run.split("..")]
        return bool(wanted) and set(wanted) <= set(cells)

    def names(self, dimensions: int) -> tuple[str, ...] | None:
        """The axes of one file. Among several, the files themselves may be named as the members."""
        if self.axes is None:
            return None
        names = layouts.split(self.axes)
        if self.several and len(names) == dimensions + 1:
            return tuple(name for name in names if name != "members")
        return names

    def layout(self, shape: tuple[int, ...], default: str | None = None) -> Layout:
        """A default stands in only where there is one sensible reading."""
        alone = self.several or self.kind in PARAMETERS
        if len(shape) == 2 and alone:
            default = "points,classes"
        if len(shape) == 1 and (self.several or not self.binary):
            default = "points" if self.binary else "classes"
        if default == "classes" and self.several and self.kind == "logits" and self.axes is None:
            raise ValueError(
                "If this list has one sigmoid's logit for each point, add --binary (and if it has the "
                "classes of one point, --axes classes)."
            )
        if self.kind in PARAMETERS and shape[1:] == (1,) and self.axes is None:
            raise ValueError(f"The array has shape {shape}, and --{self.kind} needs two or more classes.")
        names = self.names(len(shape))
        axes = ",".join(names) if names else self.axes or default
        return layouts.parse(axes, shape, self.binary, COMMAND, members=not alone)


@dataclass(frozen=True)
class Source:
    """Predictions, and the names that the file gives them.

    ``read`` returns a run along the first axis of `Layout.arrange`. ``locate`` says where in the file a
    point and member are. A table also tells which rows follow a blank one, and the columns that were not
    measured: both can show that two files do not hold the same points. ``top_labels`` may say which class
    each score is for.
    """

    layout: Layout
    read: Callable[[slice], NDArray[Any]]
    itemsize: int
    locate: Callable[[int, int], str]
    notices: list[str] = field(default_factory=list)
    points: NDArray[np.object_] | None = None
    named_by: Column | None = None
    classes: list[str] | None = None
    gaps: list[int] = field(default_factory=list)
    header: list[str] = field(default_factory=list)
    left_out: list[Column] = field(default_factory=list)
    top_labels: list[Column] = field(default_factory=list)
