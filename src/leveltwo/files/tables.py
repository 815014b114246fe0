"""CSV and TSV files: a row for each point and member, and a column for each class."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from leveltwo import names
from leveltwo.files import agreement, classes, listing
from leveltwo.files.cells import Cells, read_cells
from leveltwo.files.column import Column
from leveltwo.files.sample import Sample
from leveltwo.files.source import Reading, Source
from leveltwo.measures.axes import Layout
from leveltwo.measures.blocks import PARAMETERS

_FOOTER_ROWS = 3  # the last rows, which may sum up the others
# How near such a row is to their sum or mean, relatively. A name such as "total" needs less proof.
_NEAR_IF_NAMED, _NEAR_IF_UNNAMED = 1e-2, 1e-5
_SUMMARIES = {"total", "totals", "grand total", "sum", "mean", "average", "avg", "all"}


def read_table(path: Path, reading: Reading) -> Source:
    notices: list[str] = []
    cells = read_cells(path, reading, notices)
    chosen = classes.named(cells, reading.columns) if reading.columns else []
    _check_last_rows(cells, notices)
    taken = set(chosen)
    free = [column for column in cells.columns if column not in taken]
    point, member = _key(free, "point"), _key(free, "member")
    if member and not point:
        point = _beside_members(free, member)
    keys = [column for column in (point, member) if column]
    if not chosen:
        classes.check_keys(cells, keys, reading)
    rows = _arrange(cells, point, member)
    columns = chosen or classes.inferred(Sample(cells, rows, reading), keys)
    _check_count(cells, columns, reading)
    taken = {*columns, *keys}
    left_out = [column for column in cells.columns if column not in taken and not column.empty.all()]
    if not keys:
        point = _carried(left_out)
    layout = _layout(rows.shape, len(columns), point, keys, reading, notices)
    by_point = layout.names[0] == "points"
    notices.append(_summary(columns, left_out, point if by_point else None, layout))
    values = cells.numbers(columns)
    array = layout.arrange((values[rows] if keys else values).reshape(layout.shape))
    points = None
    if layout.names.count("points") == 1:
        if point and by_point:
            points = point.text(rows[:, 0])
        elif reading.several and cells.has_header and layout.names[-1] == "points" and not by_point:
            points = np.array([column.name for column in columns], object)
    has_members = reading.several or rows.shape[1] > 1
    beside = _beside_scores(cells, left_out, point) if has_members and by_point else []
    top_labels = agreement.top_labels(columns, beside, reading.kind)
    if rows.shape[1] > 1:  # several files are compared once they are matched
        for label in top_labels:
            agreement.check_labels(label.name, label.text()[rows.T])

    def locate(i: int, j: int) -> str:
        places = np.arange(array.size).reshape(layout.shape)
        row, k = divmod(int(layout.arrange(places)[..., j, 0].flat[i]), len(columns))
        row = int(rows.flat[row])
        place = f"line {cells.lines[row]}" + (f", column {columns[k].name}" if reading.binary else "")
        return f"{place} (point {point.cell(row)})" if point and by_point else place

    has_classes = cells.has_header and layout.names[-1] == "classes"
    return Source(
        layout,
        array.__getitem__,
        array.itemsize,
        locate,
        notices,
        points,
        named_by=point,
        classes=[column.name for column in columns] if has_classes else None,
        gaps=cells.gaps,
        header=cells.names,
        left_out=left_out if reading.several else [],
        top_labels=top_labels,
    )


def _check_last_rows(cells: Cells, notices: list[str]) -> None:
    """A row of totals or means would pass for a prediction."""
    numeric = [column.cells for column in cells.columns if column.texts is None]
    count = len(cells.lines)
    for row in range(max(count - _FOOTER_ROWS, 2), count) if numeric else ():
        words = {column.cell(row).lower().rstrip(":") for column in cells.columns if column.texts}
        if words & _SUMMARIES and _sums_up(numeric[-1], row, _NEAR_IF_NAMED):
            raise ValueError(f"line {cells.lines[row]} sums up the rows above it; delete it.")
        if all(_sums_up(values, row, _NEAR_IF_UNNAMED) for values in numeric):
            notices.append(
                f"Line {cells.lines[row]} is the sum or mean of the rows above it. Is it a prediction?"
            )


def _sums_up(values: NDArray[Any], row: int, tolerance: float) -> bool:
    above = values[:row]
    if not np.isfinite(above).all() or not np.ptp(above):
        return False
    return bool(np.isclose(values[row], [above.sum(), above.mean()], rtol=tolerance).any())


def _key(columns: list[Column], key: str) -> Column | None:
    found = [column for column in columns if names.key(column.name) == key]
    if len(found) > 1:
        raise ValueError(f"The header names the column {key!r} twice.")
    return found[0] if found else None


def _names_points(column: Column) -> bool:
    return names.is_of_points(column.name, column.cell(0))


def _beside_members(free: list[Column], member: Column) -> Column | None:
    """Without a column point: the id that has one row for each member. A text must not contradict it."""
    ids = sorted(filter(_names_points, free), key=lambda column: names.is_a_counter(column.name))
    members, distinct = pd.factorize(member.cells)

    def fits(column: Column) -> bool:
        points, own = pd.factorize(column.cells)
        return len(own) * len(distinct) == len(points) == len(pd.unique(points * len(distinct) + members))

    point = next(filter(fits, ids), None)
    if point is None:
        return next(iter(ids), None)
    texts = [column for column in free if column.holds_words and not names.is_known(column.name)]
    for column in (*ids, *texts):
        if column is point or names.is_a_counter(column.name) or not fits(column):
            continue
        if not np.array_equal(pd.factorize(column.cells)[0], pd.factorize(point.cells)[0]):
            raise ValueError(
                f"The columns {point.name} and {column.name} disagree on which rows are one point. "
                "Rename the right one to 'point'."
            )
    return point


def _carried(left_out: list[Column]) -> Column | None:
    """Without a column point: an id, else other words that tell the rows apart, else the index."""
    ids = [column for column in left_out if _names_points(column) and not names.is_a_counter(column.name)]
    words = [
        column
        for column in left_out
        if column.holds_words and not (names.is_known(column.name) or names.is_of_models(column.name))
    ]
    # pandas puts each new index on the left, so the last is the one that outlives a shuffle.
    index = [column for column in reversed(left_out) if names.is_a_counter(column.name)]
    distinct = (column for column in (*ids, *words, *index) if column.tells_rows_apart)
    return next(distinct, None) or next(iter([*ids, *index]), None)


def _beside_scores(cells: Cells, left_out: list[Column], point: Column | None) -> list[Column]:
    """Without the columns that say which row it is. Left of the id, index is the row's and not a class's."""
    up_to_point = cells.columns[: cells.columns.index(point) + 1] if point else []
    return [
        column
        for column in left_out
        if column is not point and not (names.is_a_counter(column.name) and column in up_to_point)
    ]


def _check_count(cells: Cells, columns: list[Column], reading: Reading) -> None:
    if not columns:
        raise ValueError(
            f"Found no column of predictions among {listing.some(cells.names)}. Name them in --columns."
        )
    if len(columns) == 1 and reading.kind in PARAMETERS:
        raise ValueError(f"Found one class column, {columns[0].name}; --{reading.kind} needs two or more.")
    if len(columns) == 1 and not reading.binary:
        raise ValueError(
            f"Found one class column, {columns[0].name}, among {listing.some(cells.names)}. If it holds "
            "yes/no predictions for one fixed class, as from a sigmoid, add --binary. Otherwise name two or "
            "more classes in --columns."
        )


def _layout(
    shape: tuple[int, ...],
    count: int,
    point: Column | None,
    keys: list[Column],
    reading: Reading,
    notices: list[str],
) -> Layout:
    """What the rows and the ``count`` columns are."""
    points, members = shape
    given = reading.names(2)
    one_value = reading.binary and count == 1
    if any(names.key(column.name) == "member" for column in keys):
        if given:
            notices.append("--axes is not used: the columns point and member say what each row is.")
        if one_value:
            return Layout(("points", "members"), shape, binary=True)
        return Layout(("points", "members", "classes"), (points, members, count), reading.binary)
    if keys and given and given not in (("points", "members"), ("points", "classes")):
        notices.append("--axes is not used: the column point says what each row is.")
        reading, given = replace(reading, axes=None), None
    if given is None and reading.binary and count > 1 and not reading.several:
        raise ValueError(
            "With --binary, the columns may be models or labels. If each is a model, add --axes "
            "points,members (and if each is a label, make that points,classes, or members,classes with a row "
            "for each model)."
        )
    are_points = (
        bool(keys) or points == 1 or (point is not None and _names_points(point) and point.tells_rows_apart)
    )
    try:
        if one_value and (given is None or len(given) == 1 or reading.several):
            return reading.layout((points,), "points" if are_points else None)
        return reading.layout((points, count), "points,classes" if are_points else None)
    except ValueError as error:
        if given:
            raise
        raise ValueError(
            f"If a row is one member at one point, name two columns point and member. Otherwise:\n{error}"
        ) from None


def _summary(columns: list[Column], left_out: list[Column], point: Column | None, layout: Layout) -> str:
    what = {"classes": "class", "members": "member", "points": "point"}[layout.names[-1]]
    listed = listing.some([column.name for column in columns])
    text = (
        f"Read {len(columns)} {what} columns: {listed}." if len(columns) > 1 else f"Read the column {listed}."
    )
    if point and names.key(point.name) is None:
        text += f" Points are named by {f'the column {point.name}' if point.name else 'the first column'}."
    if others := [column.name or "an index" for column in left_out if column is not point]:
        text += f" Left out: {listing.some(others)}."
    return text


def _arrange(cells: Cells, point: Column | None, member: Column | None) -> NDArray[np.intp]:
    """The row of each point and member, both in order of first appearance."""
    keys, lines = [column for column in (point, member) if column], cells.lines
    if not keys:
        return np.arange(len(lines))[:, None]
    for column in keys:
        if (empty := column.empty).any():
            raise ValueError(f"line {lines[empty.argmax()]}, column {column.name}: the cell is empty.")
    i, j = (
        pd.factorize(column.cells)[0] if column else np.zeros(len(lines), np.intp)
        for column in (point, member)
    )
    points, members = i.max() + 1, j.max() + 1
    place = i * members + j
    if points * members == len(lines):
        rows = np.full(len(lines), -1)
        rows[place] = np.arange(len(lines))
        if rows.min() >= 0:
            return rows.reshape(points, members)
    if (again := pd.Index(place).duplicated()).any():
        row = int(again.argmax())
        what = ", ".join(f"{names.key(column.name) or column.name} {column.cell(row)}" for column in keys)
        advice = "" if member else " For an ensemble, name one column 'member'."
        advice = advice if point else " For several points, name one column 'point'."
        first = np.argmax(place == place[row])
        raise ValueError(f"line {lines[row]}: {what} is repeated from line {lines[first]}.{advice}")
    assert point and member  # with one key, rows that all differ are complete
    own = i == np.argmax(np.bincount(i) < members)
    absent = np.argmax(~np.isin(j, j[own]))
    raise ValueError(
        f"point {point.cell(int(own.argmax()))} (first on line {lines[own.argmax()]}) is missing member "
        f"{member.cell(int(absent))}, which others have."
    )
