"""Which columns are the classes: those that the reader names, or those that are in no doubt."""

from collections import Counter

import numpy as np

from leveltwo import names
from leveltwo.files import doubts, listing, numbers, questions, sums
from leveltwo.files.cells import Cells
from leveltwo.files.column import Column
from leveltwo.files.sample import ROWS, Sample
from leveltwo.files.source import Reading
from leveltwo.measures import faults

_FEW_ROWS = 5  # in so few, a class's values may all be whole by chance


def named(cells: Cells, wanted: list[str]) -> list[Column]:
    """The columns that ``--columns`` lists, with FIRST..LAST for a run of them."""
    places: dict[str, list[int]] = {}
    for k, name in enumerate(cells.names):
        places.setdefault(name, []).append(k)

    def find(name: str) -> list[int]:
        alike = name.casefold(), f"v{name}" if not cells.has_header else None
        return places.get(name) or [k for k, other in enumerate(cells.names) if other.casefold() in alike]

    def place(name: str) -> int:
        if len(found := find(name)) > 1:
            raise ValueError(f"The header names the column {name!r} twice.")
        if not found:
            raise ValueError(f"--columns names {name!r}, but the columns are {listing.some(cells.names)}.")
        return found[0]

    chosen: list[int] = []
    for name in wanted:
        first, dots, last = name.partition("..")
        run = range(place(first), place(last) + 1) if dots and not find(name) else [place(name)]
        if not run:
            raise ValueError(f"--columns has {name}, but {last} comes before {first}.")
        chosen += run
    for k, count in Counter(chosen).items():
        if count > 1:
            raise ValueError(f"--columns names {cells.names[k]!r} twice.")
    return [cells.columns[k] for k in chosen]


def check_keys(cells: Cells, keys: list[Column], reading: Reading) -> None:
    """A class can be called point or member too. Then its values are fractions in no order."""
    for column in keys:
        first = [numbers.value_of(column.cell(row)) for row in range(min(len(cells.lines), ROWS))]
        steps = np.diff(first)
        in_order = len(steps) > 1 and (steps >= 0).all()
        if np.isnan(first).any() or in_order or len(set(first)) < len(first) or not np.mod(first, 1).any():
            continue
        others = [key for key in keys if key is not column]
        if not all(key.tells_rows_apart for key in others):  # then it is needed as a key
            continue
        columns = _numeric(cells, others)
        header = [other.name for other in columns if not names.is_known(other.name)]
        if reading.kind == "probabilities" and not reading.binary:
            values = np.stack(
                [other.values[: len(first)] for other in columns if other.name in header], axis=1
            )
            if faults.not_probabilities(values).any():
                continue
        raise ValueError(
            f"The column {column.name} holds fractions. If it is a class, add "
            f"{listing.option(header, cells.names)} (and if it says what each row is, leave it off)."
        )


def inferred(sample: Sample, keys: list[Column]) -> list[Column]:
    """``keys`` are the columns that say what a row is."""
    cells, reading = sample.cells, sample.reading
    numeric = _numeric(cells, keys)
    usual = [column for column in numeric if not _has_a_label_name(column)]
    columns = [column for column in numeric if not _is_a_label(column, usual, cells)]
    last_axis = "classes" if len(keys) > 1 else (reading.names(2) or ["classes"])[-1]
    rows_are_softmaxes = last_axis == "classes" and not reading.binary
    if rows_are_softmaxes and reading.kind == "probabilities":
        if len(usual) < len(numeric):  # a label's name may be a class's
            columns = sums.best_of([usual, columns, numeric], sample) or columns
        if len(columns) > 1:
            sums.check(columns, sample)
    elif len(columns) > 1:
        questions.about_blocks(columns, sample)
        if rows_are_softmaxes:
            questions.about_models(columns, sample)
        questions.about_columns(columns, sample)
    return columns


def _numeric(cells: Cells, keys: list[Column]) -> list[Column]:
    """The columns that are left without the keys, the index, words, and ids."""
    numeric: list[Column] = []
    for column in cells.columns:
        if column in keys or column.holds_words:
            continue
        name = column.name
        if column.is_missing and (names.is_index(name) or names.is_known(name)):
            continue
        if names.is_surely_known(name) and np.isnan(column.values).all():  # such as a confidence of 86%
            continue
        if not cells.has_header and column.empty.all() and column is cells.columns[0]:  # a margin
            continue
        is_id = names.is_id(name) and name.lower() not in names.UNLUCKY
        if (is_id or names.is_index(name)) and not numeric and not column.holds_fractions:
            continue
        if not name and numeric:
            line = cells.lines[column.empty.argmin()]
            raise ValueError(f"line {line} has a number in a column without a name. Name every column.")
        numeric.append(column)
    for name, count in Counter(column.name for column in numeric).items():
        if count > 1:
            raise ValueError(f"The header names the column {name!r} twice.")
    return numeric


def _has_a_label_name(column: Column) -> bool:
    return column.name.lower() in (*names.LABELS, *names.UNLUCKY) or names.is_id(column.name)


def _is_a_label(column: Column, usual: list[Column], cells: Cells) -> bool:
    """Whether a column with the name of a label or an id has the values of one too."""
    name = column.name.lower()
    if not _has_a_label_name(column) or column.holds_fractions or not (usual or column.no_decimals):
        return False
    if name in names.LABELS:
        return True
    if names.has_opposite(name, cells.names) or (name in names.UNLUCKY and (column.values < 0).any()):
        return False
    if name in names.UNLUCKY and doubts.stands_among(column, usual, cells.columns):
        return False
    if any(other.holds_fractions for other in usual):
        return column.no_decimals or len(column.cells) > _FEW_ROWS or name not in names.UNLUCKY
    if not usual:
        return True
    # Among counts, only a first column that tells the rows apart is surely no count.
    return column is cells.columns[0] and name != "target" and column.tells_rows_apart
