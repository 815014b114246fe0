"""Several files as one ensemble."""

from collections import ChainMap
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from leveltwo.files.source import Source, Values
from leveltwo.measures.axes import Layout

_WAYS_OUT = (
    "If the files hold the same points, name the column of points alike in each and give it in --point, or "
    "match by position with --by-row."
)


def joined(paths: list[Path], sources: list[Source], by_row: bool) -> Source:
    """Points and classes come in the order of the first file that names them."""
    first, names = sources[0].layout, dict(ChainMap(*(source.names for source in sources)))
    matched = {
        axis: "name" if all(axis in source.names for source in sources) else "position"
        for axis in ("points", "classes")
    }
    members = []
    for path, source in zip(paths, sources, strict=True):
        for axis, own in source.names.items():
            if (by_row and axis == "points") or np.array_equal(own, names[axis]):
                continue
            if odd := {*own} ^ {*names[axis]}:
                raise ValueError(
                    f"{path}: Its {axis} are not those of the files before it: see {min(odd)!r}. "
                    f"{_WAYS_OUT if axis == 'points' else ''}"
                )
            if matched[axis] == "position" and not by_row:
                raise ValueError(
                    f"{path}: Its {axis} are in another order, and another file lacks their names. Add them."
                )
            source = _reordered(source, axis, pd.Index(own).get_indexer(pd.Index(names[axis])))
        if _outline(source.layout) != _outline(first):
            raise ValueError(
                f"{path}: This has {_outline(source.layout)}, but {paths[0]} has {_outline(first)}."
            )
        members.append(source)
    if by_row:
        matched["points"] = "position"
    else:
        by_position = matched["points"] == "position" or all(map(_counts_rows, sources))
        _check_signs(paths, members, by_position)
    sizes = [size for size in zip(first.names, first.shape, strict=True) if size[0] != "members"]
    axes, shape = zip(*sizes, ("members", len(paths)), strict=True)
    how = "Each file is a member. Points were matched by {points}, and classes by {classes}.".format_map(
        matched
    )
    return Source(
        layout=Layout(axes, shape, first.binary),
        read=lambda run: np.concatenate([member.read(run) for member in members], axis=-2),
        locate=lambda point, member: members[member].locate(point, 0),
        names=names,
        notices=[*(notice for source in sources for notice in source.notices), how],
    )


def _outline(layout: Layout) -> str:
    return f"points of shape {layout.result_shape or (1,)} and {layout.size('classes')} classes"


def _reordered(source: Source, axis: str, order: Values) -> Source:
    """Only a table has names, and it is in memory whole."""
    array = source.read(slice(None))
    if axis == "classes":  # which come before the members if each is a label of its own
        return replace(source, read=array.take(order, axis=-3 if source.layout.binary else -1).__getitem__)
    labels = array[0, ..., 0, 0].size
    return replace(
        source,
        read=array[order].__getitem__,
        locate=lambda i, j: source.locate(order[i // labels] * labels, j),
        signs={what: cells[order] for what, cells in source.signs.items() if len(cells)},
    )


def _counts_rows(source: Source) -> bool:
    """Such names, as pandas and R write them, say no more than the position does."""
    names = source.names["points"]
    return any(all(name == str(i) for i, name in enumerate(names, start)) for start in (0, 1))


def _check_signs(paths: list[Path], sources: list[Source], by_position: bool) -> None:
    """A column that differs shows other points. One that only some tables have may be their names."""
    tables = {path: source.signs for path, source in zip(paths, sources, strict=True) if source.signs}
    shared: dict[str, Values] = {}
    for path, signs in tables.items():
        for what, cells in signs.items():
            if len(cells) and not np.array_equal(shared.setdefault(what, cells), cells):
                raise ValueError(
                    f"{path}: The files differ in {what}, so their rows may be other points. {_WAYS_OUT}"
                )
    for path, signs in tables.items():
        if by_position and (missing := shared.keys() - signs):
            raise ValueError(
                f"{path}: This lacks {min(missing)}, which another file has, so their rows may be the same "
                f"points in the same order, or not. {_WAYS_OUT}"
            )
