"""Tables that can be read in two ways. Each check asks, by naming both and the option that settles it."""

from itertools import combinations

import numpy as np
import pandas as pd

from leveltwo.files.cells import Cells
from leveltwo.files.numerals import OTHER_MARK, in_thousands, number
from leveltwo.files.source import Reading, Values

COLUMNS = "--columns A,B,C or --columns FIRST..LAST"
_LOG_ODDS = 15  # by which a stray column must explain the rows' sums better than rounding does
_DOUBLE_PRECISION = 1e-15  # of a row's sum
_MOST_KEYS = 30  # columns whose pairs are tried, since a table of features may have thousands
_FEWER = 10  # times fewer repeats of a pair than chance would give
_ROUNDED_TOTAL = 0.005  # relative


def class_or_stray(cells: Cells, classes: list[int], values: Values) -> None:
    """A small column, such as a deviation, can hide within the rounding that a row's sum is allowed.

    It shows where the rows sum to 1 exactly without it, or, if they are many, much more nearly. The test is
    the likelihood ratio of normal errors with unknown variance.
    """
    excess = values.sum(axis=1) - 1
    gain = 2 * excess @ values - np.einsum("ij,ij->j", values, values)  # in squared error, without each
    for strays in ([gain.argmax()], np.flatnonzero(gain > 0)):
        rest = np.mean((excess - values[:, strays].sum(axis=1)) ** 2) + _DOUBLE_PRECISION**2
        if np.mean(excess**2) > 2 * np.exp(2 * _LOG_ODDS / len(values)) * rest:
            raise ValueError(
                f"The rows sum to 1 without {', '.join(cells.names[classes[k]] for k in strays)}, which may "
                f"be a class or some other figure. Name the classes, with or without it, as in {COLUMNS}."
            )


def points_or_members(cells: Cells, others: list[int]) -> None:
    """Two columns that form a grid, with each pair once, may be the point and the member.

    A large grid may have holes, or a row twice. It then shows by far fewer repeats than unrelated columns
    would have. The parts of a file whose header comes again count as one more column.
    """
    rows = len(cells.frame)
    columns = {f"the column {cells.names[j]!r}": cells.frame[j].to_numpy() for j in others}
    if cells.appended:
        columns["the parts between the headers"] = cells.blank_lines.searchsorted(cells.frame.index)
    codes = {name: pd.factorize(column, use_na_sentinel=False)[0] for name, column in columns.items()}
    repeating = [name for name in codes if 0 < codes[name].max() < rows - 1]
    for first, second in combinations(repeating[:_MOST_KEYS], 2):
        i, j = np.bincount(codes[first]), np.bincount(codes[second])
        repeats = pd.Index(codes[first] * rows + codes[second]).duplicated().sum()
        by_chance = (i @ (i - 1.0)) * (j @ (j - 1.0)) / (2 * rows * (rows - 1))
        if (len(i) * len(j) == rows and not repeats) or _FEWER * (repeats + 1) < min(by_chance, rows):
            raise ValueError(
                f"There is a grid in {first} and {second}, so a row may be a point, or one member's "
                "prediction for a point. Name a column for each in --point and --member, or add --by-row if "
                "each row is a point."
            )


def decimals_or_thousands(cells: Cells, classes: list[int], reading: Reading) -> None:
    """A mark is one of decimals only if some number shows it, as 0.125 and 12.5 do and 1.204 does not."""
    kinds = {cells.frame[j].dtype.kind for j in classes}
    marks = {*OTHER_MARK} if "O" in kinds else {cells.decimal} if "f" in kinds else set()
    if reading.kind == "probabilities" or (cells.separator, cells.decimal) == (",", "."):
        marks -= {"."}
    for mark in sorted(marks):
        marked = (
            (line, j, row[j].strip())
            for line, row in cells.rows()
            for j in classes
            if j < len(row) and mark in row[j]
        )
        line, j, cell = next(marked, (0, 0, ""))
        if in_thousands(cell, mark) and all(in_thousands(other, mark) for _, _, other in marked):
            raise ValueError(
                f"line {line}, column {cells.names[j]}: in {cell}, the {mark!r} may mark decimals or "
                f"thousands. Add --decimal {mark} if it marks decimals, or --decimal {OTHER_MARK[mark]} to "
                f"read {number(cell, OTHER_MARK[mark]):.0f}."
            )


def point_or_total(cells: Cells, values: Values) -> None:
    """The last or the first row may be a total, if it is the sum of three or more others."""
    if len(values) < 4 or not np.isfinite(sums := np.einsum("ij->j", values)).all():
        return
    for row in (-1, 0):
        if values[row].any() and np.allclose(values[row], sums - values[row], _ROUNDED_TOTAL, 0):
            raise ValueError(
                f"{cells.place(row)} is the sum of the other rows, so it may be their total or a point. "
                "Delete a total, or add --by-row if each row is a point."
            )
