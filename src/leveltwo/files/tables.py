"""The rule for tables: which columns are the classes, and which rows are one point."""

import textwrap
from pathlib import Path

import numpy as np
import pandas as pd

from leveltwo.files import members
from leveltwo.files.cells import Cells
from leveltwo.files.source import KEYS, Reading, Source, Values
from leveltwo.measures.axes import ORDER, Layout

_FORM = "--columns A,B,C or --columns FIRST..LAST"
_ASK = f"Name the classes, as in {_FORM}. For other values, add --logits, --alphas, --evidence or --binary."
_SHOWN = 300  # characters of a list of names
_SINGLE_PRECISION = 1e-5  # of a row's sum
_SAMPLE = 10_000  # values that show how many digits a table has


def read_table(path: Path, reading: Reading) -> Source:
    cells = Cells(path, reading)
    try:
        return _source(path, cells, reading)
    except ValueError as error:
        raise ValueError(f"{error} (The file's columns: {_some(cells.names).lstrip(', ')}.)") from None


def _source(path: Path, cells: Cells, reading: Reading) -> Source:
    names = cells.names
    classes = [j for run in reading.columns for j in _run(names, run)]
    point, member = ([j for j in _find(names, key, key in KEYS) if j not in classes] for key in reading.keys)
    free = [j for j in range(len(names)) if j not in point + member]
    classes = classes or _probabilities(cells, free, reading)
    headings, others = [names[j] for j in classes], sorted({*free} - {*classes})
    if len({*headings}) < len(classes):
        raise ValueError("A name comes twice among the classes.")
    reading.notices.append(
        f"Read the columns {_some(headings)}, in {len(cells.frame):,} rows on {cells.lines:,} lines."
    )
    values, own = _values(cells, classes), {}
    if not reading.columns:
        _check_sums(cells, values, headings)

    rows = np.arange(len(values))[:, None]  # for each point and member
    if point:
        rows, own["points"] = _grid(cells, *point, *member)
    elif member and len({*cells.text(*member)}) > 1 and not reading.axes:
        raise ValueError("There are several members. Name the column that tells the points apart in --point.")
    elif 0 in others and pd.Index(first := cells.text(0)).is_unique:
        own["points"] = first
    layout = _layout((*rows.shape, len(classes)), bool(point and member), reading)
    if "points" in layout.names[1:] and (reading.several or layout.names[0] == "points"):
        raise ValueError("Here each row must be a point. Check --axes.")

    if layout.names[-1] == "classes" and cells.header:
        own["classes"] = np.array(headings, object)
        values = values[:, members.order("classes", own["classes"], reading)]
    if "points" in own and layout.names[0] == "points":
        rows = rows[members.order("points", own["points"], reading)]
    elif len(cells.gaps):
        members.must_agree("their blank rows", cells.gaps, reading)
    for j in others if reading.several and not point else ():
        members.must_agree(f"the column {names[j].casefold()!r}", cells.text(j)[rows], reading)

    array = layout.arrange(values[rows].reshape(layout.shape))
    places = layout.arrange(rows.repeat(len(classes)).reshape(layout.shape))
    return Source(
        layout, array.__getitem__, lambda i, j: f"{path}: {cells.place(places[..., j, 0].flat[i])}", own
    )


def _layout(shape: tuple[int, ...], has_members: bool, reading: Reading) -> Layout:
    """With columns for the point and the member, a table is an array of three axes, and else of two."""
    axes: tuple[str, ...] = ORDER
    if has_members:
        reading = reading._replace(axes=None)
    else:
        shape, axes = shape[::2], axes[::2]
    if reading.binary and shape[-1] == 1 and not reading.axes:
        shape, axes = shape[:-1], axes[:-1]
    elif reading.binary and not has_members:
        return reading.layout(shape)  # the columns may be models or labels
    return reading.layout(shape, ",".join(axes))


def _some(names: list[str]) -> str:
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


def _probabilities(cells: Cells, free: list[int], reading: Reading) -> list[int]:
    if reading.kind != "probabilities" or reading.binary:
        raise ValueError(
            f"These values have no sum to check, so name their columns, as in {_FORM}. If the first line is "
            "no header, they are V1, V2 and so on."
        )
    numbers = ((j, cells.numbers(j)) for j in free if cells.names[j])
    classes = [j for j, own in numbers if 0 <= np.fmin.reduce(own) <= np.fmax.reduce(own) <= 1]
    if len(classes) < 2:
        raise ValueError(f"Fewer than two columns hold only numbers from 0 to 1. {_ASK}")
    if {cells.names[j] for j in classes} <= {"0", "1"} and len(free) == len(cells.names) and cells.names[0]:
        raise ValueError(
            f"The first line may be a header or data. Name the classes, as in {_FORM}: by the names in that "
            "line, or as V1, V2 and so on if it is data."
        )
    return classes


def _check_sums(cells: Cells, values: Values, classes: list[str]) -> None:
    """Nothing else shows that these are the classes, so a row may miss 1 only by what its digits explain."""
    digits = max(len(f"{value:.9e}"[:11].rstrip("0")) - 1 for value in values.flat[:_SAMPLE])
    sums = values.sum(axis=1)
    if (bad := abs(sums - 1) > len(classes) * 0.5 / 10**digits + _SINGLE_PRECISION).any():
        raise ValueError(
            f"{cells.place(bad.argmax())}: the columns with values from 0 to 1 ({_some(classes)}) "
            f"sum to {sums[bad][0]:.6g}, not 1. {_ASK}"
        )


def _values(cells: Cells, classes: list[int]) -> Values:
    values = np.column_stack([cells.numbers(j) for j in classes])
    for row, k in np.argwhere(np.isnan(values))[:1]:
        raise ValueError(
            f"{cells.place(row)}, column {cells.names[classes[k]]}: the cell is "
            f"{cells.text(classes[k])[row] or 'empty'}. Give a plain number, with no mark for thousands "
            "or percent. If this is no class, or a title was taken for the header, set --columns."
        )
    return values


def _grid(cells: Cells, point: int, member: int | None = None) -> tuple[Values, Values]:
    """The row of each point and member, both in order of first appearance, and the points' names."""
    i, points = pd.factorize(cells.text(point))
    j, names = pd.factorize(cells.text(member) if member is not None else 0 * i)
    place = pd.Index(i * len(names) + j)
    faults = {
        "has an empty name for itself or its member.": (points == "")[i] | (names == "")[j],
        "is repeated. --point and --member name the columns that tell rows apart.": place.duplicated(),
        "lacks a member that other points have.": np.bincount(i)[i] < len(names),
    }
    for fault, rows in faults.items():
        if rows.any():
            raise ValueError(f"{cells.place(rows.argmax())}: the point {points[i[rows][0]]!r} {fault}")
    return place.argsort().reshape(len(points), -1), points
