"""What every reader takes, and what it returns."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from numpy.typing import NDArray

from leveltwo.measures.axes import Layout, parse, split
from leveltwo.measures.blocks import PARAMETERS
from leveltwo.measures.faults import COMMAND

Values = NDArray[Any]
KEYS = "point", "member"


@dataclass(frozen=True, kw_only=True)
class Reading:
    """The reader's options. ``kind`` is probabilities, logits, alphas or evidence."""

    kind: str
    binary: bool
    axes: str | None
    key: str | None
    columns: list[str]
    keys: tuple[str, str]  # the columns of the point and the member
    by_row: bool
    encoding: str | None
    sep: str | None
    decimal: str | None
    several: bool  # the file is one member among others

    @property
    def one_member(self) -> bool:
        return self.several or self.kind in PARAMETERS

    def layout(self, shape: tuple[int, ...], default: str | None = None) -> Layout:
        """A default stands in only where there is one sensible reading."""
        axes, alone = self.axes, self.one_member
        if axes and self.several and len(split(axes)) > len(shape):  # the files themselves are the members
            axes = ",".join(name for name in split(axes) if name != "members")
        if len(shape) == 2 and alone:
            default = "points,classes"
        # In a file for each member, a list of logits may be one point's, or one sigmoid's for each point.
        if len(shape) == 1 and self.binary:
            default = "points" if alone else None
        elif len(shape) == 1 and not (alone and self.kind == "logits"):
            default = "classes"
        return parse(axes or default, shape, self.binary, COMMAND, members=not alone)


@dataclass(frozen=True, kw_only=True)
class Source:
    """Predictions. ``read`` returns a run along the first axis of `Layout.arrange`.

    ``locate`` says where a point and member are. ``names`` has a table's points and classes, in its order.
    ``signs`` has what else shows whether two tables hold the same points: other columns, and blank rows.
    """

    layout: Layout
    read: Callable[[slice], Values]
    locate: Callable[[int, int], str]
    names: dict[str, Values] = field(default_factory=dict)
    notices: Sequence[str] = ()
    signs: dict[str, Values] = field(default_factory=dict)
