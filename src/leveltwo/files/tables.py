"""The rule for tables: which columns are the classes, and which rows are one point."""

import textwrap
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from leveltwo.files import ambiguities
from leveltwo.files.ambiguities import COLUMNS
from leveltwo.files.cells import HEAD, Cells
from leveltwo.files.source import KEYS, Reading, Source, Values
from leveltwo.measures.axes import ORDER, Layout, split

_SHOWN = 300  # characters of a list of names
_SINGLE_PRECISION = 1e-5  # of a probability, or a row's sum
_SAMPLE = 10_000  # values that show how many digits a table has


def read_table(path: Path, reading: Reading) -> Source:
    cells = Cells(path, reading)
    try:
        return _source(path, cells, reading)
    except ValueError as error:
        raise ValueError(
            f"{error} (The file's columns: {_some(cells.names).lstrip(', ')}. If they are not, set --sep.)"
        ) from None


def _source(path: Path, cells: Cells, reading: Reading) -> Source:
    names = cells.names
    classes = [j for run in reading.columns for j in _run(names, run)]
    point, member = ([j for j in _find(names, key, key in KEYS) if j not in classes] for key in reading.keys)
    free = [j for j in range(len(names)) if j not in point + member]
    outside = {} if classes else _outside(cells, free, reading)
    classes = classes or [j for j in free if j not in outside]
    headings, others = [names[j] for j in classes], sorted({*free} - {*classes})
    if len({*headings}) < len(classes):
        raise ValueError("A name comes twice among the classes.")
    values = _values(cells, classes, reading)
    if not reading.columns:
        _check_probabilities(cells, classes, values, outside)
    if not reading.by_row:
        ambiguities.point_or_total(cells, values)

    rows, own = np.arange(len(values))[:, None], {}  # for each point and member
    # Sigmoids always need their axes, so for them those say nothing about a grid.
    said_so = reading.axes and len(split(reading.axes)) < len(ORDER) and not reading.binary
    if point:
        rows, own["points"] = _grid(cells, *point, *member)
    elif member and len(cells.distinct(*member)[1]) > 1 and not (reading.axes or reading.by_row):
        raise ValueError("There are several members. Name the column that tells the points apart in --point.")
    elif not (said_so or reading.by_row or reading.one_member):
        ambiguities.points_or_members(cells, others)
    shape = (*rows.shape, len(classes))
    layout = _layout(shape, bool(point and member), reading)
    if "points" in layout.names[1:] and (reading.several or layout.names[0] == "points"):
        raise ValueError("Here each row must be a point. Check --axes.")

    notice = f"Read the columns {_some(headings)}, in {len(cells.frame):,} rows on {cells.lines:,} lines."
    if layout.names[0] != "points":
        own.clear()
    elif not point and 0 in others and len(first := cells.distinct(0)[1]) == len(rows):
        own["points"], others = first, others[1:]
        notice += " The first column names the points."
    if others:
        notice += f" Left out {_some(outside.get(j) or names[j] or 'one with no name' for j in others)}"
        notice += ": a class has only numbers from 0 to 1." if outside else "."
    signs = {"their blank rows": np.array([]) if own else cells.blank_lines - cells.frame.index[0]}
    if own:
        signs["names for the points"] = own["points"]
    if reading.several and not point:
        signs |= {f"the column {names[j].casefold()!r}": cells.text(j) for j in others}
    if layout.names[-1] == "classes" and layout.shape[-1] == len(classes) and cells.header:
        own["classes"] = np.array(headings, object)

    # Each class stays together in memory, where sums over a few classes are fastest.
    array = layout.arrange(values.T.take(rows.ravel(), axis=1).T.reshape(layout.shape))
    places = layout.arrange(np.broadcast_to(rows[..., None], shape).reshape(layout.shape))
    return Source(
        layout=layout,
        read=array.__getitem__,
        locate=lambda i, j: f"{path}: {cells.place(places[..., j, 0].flat[i])}",
        names=own,
        notices=[*cells.notices, notice],
        signs=signs,
    )


def _layout(shape: tuple[int, ...], has_members: bool, reading: Reading) -> Layout:
    """With columns for the point and the member, a table is an array of three axes, and else of two."""
    axes: tuple[str, ...] = ORDER
    if has_members:
        reading = replace(reading, axes=None)
    else:
        shape, axes = shape[::2], axes[::2]
    if reading.binary and shape[-1] == 1 and len(split(reading.axes)) == 1:
        shape, axes = shape[:-1], axes[:-1]
    elif reading.binary and not has_members:
        return reading.layout(shape)  # the columns may be models or labels
    return reading.layout(shape, ",".join(axes))


def _some(names: Iterable[str]) -> str:
    return textwrap.shorten(", ".join(names), _SHOWN)


def _find(names: list[str], name: str, optional: bool = False) -> list[int]:
    """The one column of this name, in other capitals if need be."""
    found = [j for j, own in enumerate(names) if own.casefold() == name.casefold()]
    found = [j for j in found if names[j] == name] or found
    if len(found) > 1 or not (found or optional):
        raise ValueError(f"There are {len(found) or 'no'} columns named {name!r}.")
    return found


def _run(names: list[str], run: str) -> list[int] | range:
    if run in names or ".." not in run:
        return _find(names, run)
    [first], [last] = sorted(_find(names, name) for name in run.split("..", 1))
    return range(first, last + 1)


def _outside(cells: Cells, free: list[int], reading: Reading) -> dict[int, str]:
    """The columns that hold no probabilities, each with its first number outside 0 to 1 if it has one."""
    if reading.kind != "probabilities" or reading.binary:
        raise ValueError(
            f"These values have no sum to check, so name their columns, as in {COLUMNS}. If the first line "
            "is no header, they are V1, V2 and so on."
        )
    outside = {}
    for j in free:
        for rows in (slice(HEAD), slice(None)):  # the first rows nearly always tell, and text is slow to read
            numbers = cells.numbers(j, rows)
            if not cells.names[j] or np.isnan(numbers).all():
                outside[j] = ""
            elif (bad := abs(numbers - 0.5) > 0.5 + _SINGLE_PRECISION).any():
                outside[j] = f"{cells.names[j]} ({cells.place(bad.argmax())} has {numbers[bad][0]:.10g})"
            if j in outside:
                break
    classes = {cells.names[j] for j in free if j not in outside}
    if len(free) - len(outside) < 2:
        raise ValueError(
            f"Fewer than two columns hold only numbers from 0 to 1, with {cells.decimal!r} for decimals and "
            f"no sign for percent. {_advice(cells, outside)}"
        )
    if classes <= {"0", "1"} and len(free) == len(cells.names) and cells.names[0]:
        raise ValueError(
            f"The first line may be a header or data. Name the classes, as in {COLUMNS}: by the names in "
            "that line, or as V1, V2 and so on if it is data."
        )
    return outside


def _advice(cells: Cells, outside: dict[int, str]) -> str:
    advice = f"Name the classes, as in {COLUMNS}. For other values, add "
    if not (beyond := _some(filter(None, outside.values()))):
        return f"{advice}--logits, --alphas, --evidence or --binary."
    if any((cells.numbers(j, slice(HEAD)) < 0).any() for j in outside):
        return f"These go beyond: {beyond}. {advice}--logits."
    return (
        f"These go beyond 1: {beyond}. Divide percentages by 100, and delete a row of totals. "
        f"{advice}--alphas, --evidence or --binary."
    )


def _check_probabilities(cells: Cells, classes: list[int], values: Values, outside: dict[int, str]) -> None:
    """Nothing else shows that these are the classes, so a row may miss 1 only by what its digits explain."""
    digits = max(len(f"{value:.9e}"[:11].rstrip("0")) - 1 for value in values.flat[:_SAMPLE])
    sums = values.sum(axis=1)
    if (bad := abs(sums - 1) > len(classes) * 0.5 / 10**digits + _SINGLE_PRECISION).any():
        raise ValueError(
            f"{cells.place(bad.argmax())}: the columns with values from 0 to 1 "
            f"({_some(cells.names[j] for j in classes)}) sum to {sums[bad][0]:.6g}, not 1. "
            f"{_advice(cells, outside)}"
        )
    ambiguities.class_or_stray(cells, classes, values)


def _values(cells: Cells, classes: list[int], reading: Reading) -> Values:
    if not reading.decimal:
        ambiguities.decimals_or_thousands(cells, classes, reading)
    values = np.array([cells.numbers(j) for j in classes]).T
    if (bad := np.isnan(values)).any():
        row, k = np.argwhere(bad)[0]
        cell = _some(cells.text(classes[k], [row]))
        marks = " --decimal names the mark for decimals, and only the other may stand between thousands."
        raise ValueError(
            f"{cells.place(row)}, column {cells.names[classes[k]]}: the cell is {cell or 'empty'}. Give a "
            f"plain number.{marks if {*cell} & {*'.,'} else ''} If this is no class, or a title was taken "
            "for the header, set --columns."
        )
    if reading.kind == "probabilities" and not 0 <= values.min() <= values.max() <= 1:
        np.clip(values, 0, 1, out=values, where=abs(values - 0.5) <= 0.5 + _SINGLE_PRECISION)
    return values


def _grid(cells: Cells, point: int, member: int | None = None) -> tuple[Values, Values]:
    """The row of each point and member, both in order of first appearance, and the points' names."""
    i, points = cells.distinct(point)
    j, members = (0 * i, np.array([None])) if member is None else cells.distinct(member)
    place = pd.Index(i * len(members) + j)
    faults = {
        "has an empty name for itself or its member.": (points == "")[i] | (members == "")[j],
        "is repeated. --point and --member name the columns that tell rows apart.": place.duplicated(),
        "lacks a member that other points have.": np.bincount(i)[i] < len(members),
    }
    for fault, rows in faults.items():
        if rows.any():
            raise ValueError(f"{cells.place(rows.argmax())}: the point {points[i[rows][0]]!r} {fault}")
    return place.argsort().reshape(len(points), -1), points
