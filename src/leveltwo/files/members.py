"""Several files as one ensemble."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from leveltwo.files.source import Reading, Source, Values
from leveltwo.measures.axes import Layout

_WAYS_OUT = "If the files hold the same points, name their column in --point, or match with --by-row."


def order(axis: str, names: Values, reading: Reading) -> Any:
    """What brings a file's points or classes into the order of the first file that names them."""
    if reading.seen.setdefault(axis, names) is names or (reading.by_row and axis == "points"):
        return ...
    own, wanted = pd.Index(names), pd.Index(reading.seen[axis])
    if len(odd := wanted.symmetric_difference(own)):
        raise ValueError(
            f"Its {axis} are not those of the files before it: see {odd[0]!r}. "
            f"{_WAYS_OUT if axis == 'points' else ''}"
        )
    return own.get_indexer(wanted)


def must_agree(what: str, cells: Any, reading: Reading) -> None:
    if not (reading.by_row or np.array_equal(reading.seen.setdefault(what, cells), cells)):
        raise ValueError(f"The files differ in {what}, so their rows may be other points. {_WAYS_OUT}")


def joined(paths: list[Path], sources: list[Source], reading: Reading) -> Source:
    first = sources[0].layout
    reading.notices.append("Each file is a member. Points with no names are matched by position.")
    for path, source in zip(paths, sources, strict=True):
        if _outline(source.layout) != _outline(first):
            raise ValueError(
                f"{path}: This has {_outline(source.layout)}, but {paths[0]} has {_outline(first)}."
            )
        for axis, names in source.names.items():
            moved = not (reading.by_row or np.array_equal(names, reading.seen.get(axis, names)))
            if moved and any(axis not in each.names for each in sources):
                raise ValueError(
                    f"{path}: Its {axis} are in another order, and another file lacks their names. Add them."
                )
    sizes = [size for size in zip(first.names, first.shape, strict=True) if size[0] != "members"]
    axes, shape = zip(*sizes, ("members", len(paths)), strict=True)
    return Source(
        Layout(axes, shape, first.binary),
        lambda run: np.concatenate([source.read(run) for source in sources], axis=-2),
        lambda point, member: sources[member].locate(point, 0),
    )


def _outline(layout: Layout) -> str:
    return f"points of shape {layout.result_shape or (1,)} and {layout.size('classes')} classes"
