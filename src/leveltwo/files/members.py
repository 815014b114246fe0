"""Several files as one ensemble, matched by the names of points and classes where they have any."""

import math
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from leveltwo.files import agreement, listing
from leveltwo.files.source import Order, Reading, Source
from leveltwo.measures.axes import Layout
from leveltwo.measures.blocks import like_probabilities, mistaken_for

_AS_IT_IS = slice(None)
_ONE = {"points": "point", "classes": "class"}
_START = 1 << 16  # values of a file that show whether it holds probabilities


def joined(paths: list[Path], sources: list[Source], reading: Reading) -> Source:
    """Points and classes come in the order of the first file that names them."""
    files, kind = list(zip(paths, sources, strict=True)), reading.kind
    for path, source in files:
        if source.layout.size("members") > 1:
            raise ValueError(
                f"{path}: This holds {source.layout.size('members')} members. Among several files, each is "
                "one member: join the arrays or rows in one file, or check --axes."
            )
    notices = _merged_notices(files)
    if kind == "logits" and not sources[0].layout.binary:
        alike = [path for path, source in files if like_probabilities(_start(source))]
        if 0 < len(alike) < len(files):
            notices.append(f"{listing.some(alike)}: {mistaken_for(kind)}")
    points, by_point = _matched(paths, [source.points for source in sources], "point", notices)
    classes, by_class = _matched(paths, [source.classes for source in sources], "class", notices)
    for (path, source), order in zip(files, by_point, strict=True):
        if (own := _outline(source.layout)) != (wanted := _outline(sources[0].layout)):
            raise ValueError(f"{path}: This has {own}, but {paths[0]} has {wanted}.")
        agreement.check_rows((path, source, order), (*files[0], by_point[0]))
    _check_labels(sources, by_point)
    first = sources[0].layout
    axes = [axis for axis, name in enumerate(first.names) if name != "members"]
    layout = Layout(
        (*(first.names[axis] for axis in axes), "members"),
        (*(first.shape[axis] for axis in axes), len(files)),
        first.binary,
    )

    # For each file, the order along each axis of `Layout.arrange`.
    arranged = [*([layout.names[axis] for axis in layout.kept] or ["points"]), "members"]
    arranged += [] if layout.binary else ["classes"]
    orders = [
        [{"points": rows, "classes": columns, "members": _AS_IT_IS}[name] for name in arranged]
        for rows, columns in zip(by_point, by_class, strict=True)
    ]

    def read(run: slice) -> NDArray[Any]:
        parts = []
        for source, (along, *others) in zip(sources, orders, strict=True):
            part = source.read(run) if isinstance(along, slice) else source.read(_AS_IT_IS)[along[run]]
            parts.append(_reordered(part, [_AS_IT_IS, *others]))
        return np.concatenate(parts, axis=-2)

    def locate(point: int, member: int) -> str:
        shape = layout.result_shape or (1,)
        own = _reordered(np.arange(np.prod(shape)).reshape(shape), orders[member][: len(shape)])
        return f"{paths[member]}: {sources[member].locate(int(own.flat[point]), 0)}"

    itemsize = max(source.itemsize for source in sources)
    named = None if points is None else points.to_numpy()
    ensemble = Source(
        layout, read, itemsize, locate, notices, named, classes=None if classes is None else list(classes)
    )
    inferred = sources[0].classes and not reading.columns and layout.names[0] == "points"
    if inferred and (kind == "logits" or layout.binary):
        agreement.check_classes(ensemble, sources[0].header)
    return ensemble


def _check_labels(sources: list[Source], by_point: list[Order]) -> None:
    by_name = [{column.name: column for column in source.top_labels} for source in sources]
    for name in by_name[0]:
        if all(name in own for own in by_name):
            ordered = zip(by_name, by_point, strict=True)
            agreement.check_labels(name, (own[name].text()[order] for own, order in ordered))


def _reordered(array: NDArray[Any], orders: list[Order]) -> NDArray[Any]:
    for axis, order in enumerate(orders):
        array = array[(*[_AS_IT_IS] * axis, order)]
    return array


def _start(source: Source) -> NDArray[Any]:
    length = (source.layout.result_shape or (1,))[0]
    return source.read(slice(max(_START * length // math.prod(source.layout.shape), 1)))


def _outline(layout: Layout) -> str:
    """What two members must have in common."""
    axes = layout.kept if layout.binary else [*layout.kept, layout.names.index("classes")]
    sizes = [(layout.shape[axis], layout.names[axis]) for axis in axes]
    if not layout.kept:
        sizes.insert(0, (1, "points"))
    return " × ".join(f"1 {_ONE[name]}" if size == 1 else f"{size:,} {name}" for size, name in sizes)


def _merged_notices(files: list[tuple[Path, Source]]) -> list[str]:
    """What holds for every file is said once."""
    shared = [
        notice for notice in files[0][1].notices if all(notice in source.notices for _, source in files)
    ]
    own = [f"{path}: {notice}" for path, source in files for notice in source.notices if notice not in shared]
    notices = [
        f"Read {len(files)} files as members, each with {_outline(files[0][1].layout)}.",
        *shared,
        *own,
    ]
    if len({path.resolve() for path, _ in files}) < len(files):
        notices.append("A file is given more than once, and counts as a member each time.")
    return notices


def _matched(
    paths: list[Path], labels: list[Any], noun: str, notices: list[str]
) -> tuple["pd.Index[Any] | None", list[Order]]:
    """The first file's names, and for each file the order that brings its own into line."""
    named = [
        (path, pd.Index(own, dtype=object))
        for path, own in zip(paths, labels, strict=True)
        if own is not None
    ]
    if not named:
        notices.append(f"The files have no {noun} names, so those were matched by position.")
        return None, [_AS_IT_IS] * len(paths)
    reference, wanted = named[0]
    orders = {path: _order(path, own, reference, wanted, noun) for path, own in named}
    if unnamed := [path for path in paths if path not in orders]:
        if not all(isinstance(order, slice) for order in orders.values()):
            raise ValueError(
                f"{unnamed[0]}: This has no {noun} names, and the files that have them differ in order. "
                "Name them in every file."
            )
        notices.append(f"Matched {listing.some(unnamed)} by position, for want of {noun} names.")
    return wanted, [orders.get(path, _AS_IT_IS) for path in paths]


def _order(path: Path, own: "pd.Index[Any]", reference: Path, wanted: "pd.Index[Any]", noun: str) -> Order:
    if noun == "class" and set(own) != set(wanted):
        own, wanted = own.str.casefold(), wanted.str.casefold()
    if own.equals(wanted):
        return _AS_IT_IS
    if len(absent := wanted[~wanted.isin(own)]):
        raise ValueError(f"{path}: This has no {noun} {absent[0]}, which {reference} has.")
    if len(extra := own[~own.isin(wanted)]):
        raise ValueError(f"{path}: This has a {noun} {extra[0]}, which {reference} lacks.")
    if not (own.is_unique and wanted.is_unique):
        raise ValueError(
            f"{path}: Its {noun} names repeat, and differ in order or number from those of {reference}."
        )
    return np.asarray(own.get_indexer(wanted))
