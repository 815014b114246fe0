"""Whether a row of numbers is data, or a header whose classes have numbers for names."""

import re
from itertools import pairwise

from leveltwo import names
from leveltwo.files import listing, numbers
from leveltwo.files.source import Reading
from leveltwo.files.text import Row, Text

_FEW_ROWS, _MANY_ROWS = 5, 20  # above fewer, a first row may be unlike the rest by chance


def are_names(first: Row, below: list[Row], text: Text, reading: Reading) -> bool:
    """A `ValueError` asks, if it could well be either."""
    labels = first.numbers
    if not labels or len(set(labels)) < len(labels):
        return False
    if reading.finds_columns_in(first.cells):
        return True
    if reading.by_position:
        return False
    below = [row for row in below if row.cells != first.cells]  # joined files repeat their header
    if not below:
        return False
    if _has_a_key(first, below[0]):
        return True
    if not all(numbers.is_whole(label.removesuffix(".0")) for label in labels):
        return False
    if _quotes_numbers(text, first) and not _quotes_numbers(text, below[0]):
        return True
    if _stands_over_an_index(first, below) or _heads_a_crosstab(first, below):
        return True
    if reading.columns:
        return False
    if _as_pandas_writes(labels) and (_stands_out(first, below) or reading.kind != "evidence"):
        return True
    if _could_be_either(first, below, reading):
        positions = names.positions(len(first.cells))
        as_data = [name for name, cell in zip(positions, first.cells, strict=True) if numbers.is_number(cell)]
        raise ValueError(
            f"line {first.line} could be data or a header. If it names the classes, add "
            f"{listing.option(labels, first.cells)} (and if it is data, list "
            f"{listing.listed(as_data, positions)} there)."
        )
    return False


def is_the_header_again(
    header: Row, rows: list[Row], text: Text, line: int, reading: Reading, notices: list[str]
) -> bool:
    """For a later line that reads as the header does. A header of numbers alone can equal a prediction."""
    is_marked = text.line(header.line).startswith("#") or _quotes_numbers(text, header)
    if header.numbers != header.cells or is_marked:
        return True
    is_no_alpha = reading.kind == "alphas" and "0" in header.cells
    if is_no_alpha or (_as_pandas_writes(header.cells) and reading.kind != "evidence"):
        return True
    others = (cell for row in rows if row.cells != header.cells for cell in row.numbers)
    if any(map(numbers.is_whole, others)):  # so a prediction can be written without decimals
        notices.append(f"Line {line} is the same as the header, and was read as data.")
        return False
    if len(header.cells) > 2:
        return True
    raise ValueError(
        f"line {line} is the same as the header. If files were joined, delete each such line. If it is a "
        "prediction, give the columns names that are not numbers."
    )


def _as_pandas_writes(labels: list[str]) -> bool:
    """It calls columns without names 0, 1, 2 and so on. Only votes are likely to look the same."""
    return numbers.counts_up(labels, 0) and len(labels) > 2


def _quotes_numbers(text: Text, row: Row) -> bool:
    """R quotes names, and not values."""
    quoted = set(text.line(row.line).split('"')[1::2])
    return quoted.issuperset(row.numbers)


def _stands_out(first: Row, below: list[Row]) -> bool:
    """Whether no other row has whole numbers alone, written as the first row has them."""
    is_alike = numbers.is_whole if all(map(numbers.is_whole, first.numbers)) else numbers.is_integer
    return not any(all(map(is_alike, row.numbers)) for row in below)


def _steps(labels: list[str]) -> set[float]:
    return {b - a for a, b in pairwise(map(numbers.value_of, labels))}


def _rise(labels: list[str]) -> bool:
    return all(step > 0 for step in _steps(labels))


def _are_plain(labels: list[str]) -> bool:
    """Such as 3, 1, 2 or 0.0, 1.0. Classes that are floats come sorted, from `classes_` or a crosstab."""
    return all(map(numbers.is_whole, labels)) or (len(labels) > 1 and _rise(labels))


def _has_a_key(first: Row, second: Row) -> bool:
    """Whether a word such as id stands beside numbers that classes could have for names."""
    labels = first.numbers
    words = [cell for cell in set(first.cells) - set(second.cells) - set(labels) if cell.isidentifier()]
    is_keyed = any(names.key(word) or names.is_of_points(word) for word in words)
    if all(map(numbers.is_whole, labels)):
        return is_keyed or any(map(names.is_known, words))
    is_a_scale = len(labels) > 2 and len(_steps(labels)) == 1  # as for half stars
    return is_keyed and _are_plain(labels) and (is_a_scale or all(label.endswith(".0") for label in labels))


def _stands_over_an_index(first: Row, below: list[Row]) -> bool:
    """Its first cell is empty, which in a row of data would be a gap."""
    index, labels = [row.cells[0] for row in below], first.numbers
    if first.cells[0] or not all(index):
        return False
    if all(map(numbers.is_whole, labels)) and _rise(labels):
        return True
    return len(index) > 1 and is_an_index(index) and (_stands_out(first, below) or _rise(labels))


def is_an_index(cells: list[str]) -> bool:
    """Whether they are names or running numbers."""
    return all(map(numbers.is_word, cells)) or numbers.counts_up(cells, 0) or numbers.counts_up(cells, 1)


def _heads_a_crosstab(first: Row, below: list[Row]) -> bool:
    """pandas writes a name and 1.0, 2.0 and 3.0 above counts, which have no decimals."""
    labels = first.numbers
    counts_below = all(numbers.is_whole(cell) for row in below for cell in row.numbers)
    has_a_name = len(labels) < len(first.cells)
    return counts_below and has_a_name and not any(map(numbers.is_whole, labels)) and _rise(labels)


def _could_be_either(first: Row, below: list[Row], reading: Reading) -> bool:
    labels = first.numbers
    if not _are_plain(labels):
        return False
    # A word without digits above names such as q1 and q2.
    is_a_heading = first.cells[0].isalpha() and all(re.search(r"\d", row.cells[0]) for row in below)
    if is_a_heading and len(below) > 1 and _rise(labels):
        return True
    is_a_sure_prediction = labels == ["1", "0"] and reading.kind == "probabilities"
    stands_out = _stands_out(first, below)
    if stands_out and len(below) >= _MANY_ROWS and len(labels) > 1 and not is_a_sure_prediction:
        return True
    if not all(map(numbers.is_whole, labels)):
        return False
    if numbers.counts_up(labels, 0) or (reading.kind == "evidence" and _are_ratings(first)):
        return True
    rising = _rise(labels) and len(below) >= _FEW_ROWS
    return stands_out and (numbers.counts_up(labels, 1) or rising)


def _are_ratings(first: Row) -> bool:
    """As for 1 to 5 stars. A short run is too likely by chance, unless a word stands before it."""
    steps = _steps(first.numbers)
    return (steps <= {1} and len(first.cells) > 2) or (steps == {-1} and len(first.cells) > 3)
