"""The cells of a delimited file, as pandas reads them, with the line that each row came from."""

import io
import re
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from tqdm import tqdm

from leveltwo import names
from leveltwo.files import listing, numbers
from leveltwo.files.column import Column
from leveltwo.files.header import Top, read_top
from leveltwo.files.numbered import is_the_header_again
from leveltwo.files.source import Reading
from leveltwo.files.text import Text, read_text
from leveltwo.measures.blocks import CORES
from leveltwo.simplex import Array

_PIECE_BYTES = 1 << 22
_HEADROOM = 24  # times a piece's size is more memory than pandas needs for it
_SLOW_BYTES = 1 << 25  # from here on, progress is shown
_WIDE = 100  # columns, from which on short rows could be padded to far more than the file's size


@dataclass(frozen=True)
class Cells:
    columns: list[Column]
    lines: NDArray[np.intp]
    has_header: bool
    decimal: str
    gaps: list[int]  # for each blank row that was skipped, how many rows of data lie above it

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    def numbers(self, columns: list[Column]) -> Array:
        """The columns side by side, or an error at the first cell that is not a number."""
        values = np.stack([column.values for column in columns], dtype=float).T
        if (bad := np.isnan(values)).any():
            row, k = np.argwhere(bad)[0]
            cell, advice = columns[k].cell(row), ""
            fault = "is NaN" if cell.lower() == "nan" else f"holds {cell[:40]!r}, not a number"
            if not cell and row == len(values) - 1:
                advice = " The file may be cut off."
            if bad[:, k].all() and len(values) > 1:
                advice = (
                    " The column has no number at all. If it is no class, name those that are in --columns."
                )
            place = f"line {self.lines[row]}, column {columns[k].name}"
            raise ValueError(f"{place}: the cell {fault if cell else 'is empty'}.{advice}")
        self._check_decimal_marks(columns)
        return values

    def _check_decimal_marks(self, columns: list[Column]) -> None:
        """Commas are decimal marks only if no number has a point, and one cannot be a group of thousands."""
        written = [(text, column) for column in columns for text in column.texts or ()]
        commas = [(text, column) for text, column in written if "," in text]
        points = [(text, column) for text, column in written if "." in text]
        if self.decimal == ",":
            doubtful = points
        else:
            mixed = points or (commas and any(c.holds_fractions for c in columns if c.texts is None))
            grouped = all(numbers.GROUPED.fullmatch(text) for text, _ in commas)
            doubtful = commas if mixed or grouped else []
        if doubtful:
            text, column = doubtful[0]
            raise _ambiguous(self.lines[np.argmax(column.text() == text)], text)


def read_cells(path: Path, reading: Reading, notices: list[str]) -> Cells:
    text = read_text(path, notices)
    top = read_top(text, reading, notices)
    decimal = _decimal_mark(top)
    if reading.kind == "evidence" and text.separator == ";":
        _refuse_grouped_counts(top)
    *columns, spare = _columns(text, top, decimal, reading, notices)
    lines = top.first_line + np.arange(len(spare.cells))
    if b'"' in text.data:
        lines += _lines_in_quotes(columns, top.first_line, notices)
    for column in (*columns[len(top.names) :], spare):
        if not column.empty.all():
            raise _too_many_cells(int(lines[column.empty.argmin()]), top)
    columns = columns[: len(top.names)]
    blank = np.ones(len(lines), bool)
    for column in columns:
        if blank.any():
            blank &= column.empty
    if blank.all():
        raise ValueError("There are no rows below the header.")
    if blank.any():
        notices.append(
            f"Skipped {listing.lines(lines[blank].tolist())}, with no values. The results have no row for a "
            "prediction that is missing there, and points without names are numbered without it."
        )
        columns, lines = [replace(column, cells=column.cells[~blank]) for column in columns], lines[~blank]
    return Cells(columns, lines, top.header is not None, decimal, np.cumsum(~blank)[blank].tolist())


def _decimal_mark(top: Top) -> str:
    found = [cell for row in top.rows for cell in row.cells if "," in cell and numbers.is_number(cell)]
    return "." if all(map(numbers.GROUPED.fullmatch, found)) else ","


def _refuse_grouped_counts(top: Top) -> None:
    """Where semicolons separate cells, 1.200 among whole numbers is likely to be twelve hundred."""
    cells = [(row.line, cell) for row in top.rows for cell in row.cells if numbers.is_number(cell)]
    dotted = [(line, cell) for line, cell in cells if not numbers.is_whole(cell)]
    if 0 < len(dotted) < len(cells) and all(
        numbers.GROUPED.fullmatch(cell.replace(".", ",")) for _, cell in dotted
    ):
        raise _ambiguous(*dotted[0])


def _ambiguous(line: int, cell: str) -> ValueError:
    return ValueError(
        f"line {line}: the {'comma' if ',' in cell else 'point'} in {cell!r} could mark decimals or "
        "thousands. Save with commas between cells, decimal points, and no thousands separators."
    )


def _columns(text: Text, top: Top, decimal: str, reading: Reading, notices: list[str]) -> list[Column]:
    """With a cell for each line below the header. The last is a spare, which shows a row that is too long."""
    width = max(len(top.names), *(row.width for row in top.rows)) + 1
    data = _without_comments(_without_repeated_headers(text, top, reading, notices), text, top)
    if width > _WIDE and width * data.count(b"\n") > _WIDE * len(data):
        raise ValueError(f"One line has {width - 1:,} cells, far more than the others.")
    header = [*top.names, *[""] * (width - len(top.names))]
    as_text = [k for k in range(len(top.names)) if _holds_names(top, k)]
    frame = _parse(data, text, top, names=range(width), decimal=decimal, dtype=dict.fromkeys(as_text, object))
    columns = []
    for k, (name, (_, series)) in enumerate(zip(header, frame.items(), strict=True)):
        first_cells = (row.cells[k] for row in top.rows if k < len(row.cells) and row.cells[k] != name)
        column = Column(name, np.asarray(series), no_decimals=all(map(numbers.is_whole, first_cells)))
        columns.append(column if column.cells.dtype.kind in "fiu" else column.as_text(decimal))
    return columns


def _holds_names(top: Top, k: int) -> bool:
    """A name such as 007 or 1.10 must not become a number. A running number may, which is faster."""
    name = top.names[k]
    first_cells = (row.cells[k] for row in top.rows if k < len(row.cells))
    if names.key(name) == "member":
        return not all(cell.isdecimal() and cell == str(int(cell)) for cell in first_cells)
    if names.is_index(name) and "point" not in map(names.key, top.names):
        return not numbers.counts_up(list(first_cells), 0)
    return names.key(name) == "point" or names.is_of_points(name)


def _without_repeated_headers(text: Text, top: Top, reading: Reading, notices: list[str]) -> bytes:
    """Those of joined files become blank lines."""
    data = text.data
    if top.header is None:
        return data
    header = data[text.offset(top.header.line) : text.offset(top.header.end + 1)]
    start = text.offset(top.first_line) - 1
    has_marks = not data.isascii() and "\ufeff".encode() in data
    if not has_marks and data.find(b"\n" + header, start) < 0:  # far quicker than the pattern below
        return data
    repeat = re.compile(b"(?m)^(?:\xef\xbb\xbf)?" + re.escape(header))
    found = repeat.search(data, start)
    if found is None:
        return data
    line = data.count(b"\n", 0, found.start()) + 1
    if not is_the_header_again(top.header, top.rows, text, line, reading, notices):
        return data
    return data[:start] + repeat.sub(b"\n", data[start:])


def _without_comments(data: bytes, text: Text, top: Top) -> bytes:
    """They become blank lines."""
    if b"#" not in data:
        return data
    start, separator = text.offset(top.first_line), re.escape(text.separator).encode()
    words = rb"#[^\n\d]*" if text.separator == " " else b"#[^\n" + separator + b"]*" + separator + b"*"
    return data[:start] + re.sub(b"(?m)^" + words + b"$", b"", data[start:])


def _parse(data: bytes, text: Text, top: Top, **options: Any) -> pd.DataFrame:
    """In pieces, on all cores, with progress."""

    def read(piece: slice) -> pd.DataFrame:
        np.empty(
            _HEADROOM * (piece.stop - piece.start), np.uint8
        )  # this raises MemoryError where pandas would crash
        frame: pd.DataFrame = pd.read_csv(
            io.BytesIO(data[piece]),
            sep=text.separator,
            header=None,
            index_col=False,
            skipinitialspace=spaced,
            skip_blank_lines=False,
            keep_default_na=False,
            na_values=[""],
            low_memory=False,
            **options,
        )
        return frame

    start = text.offset(top.first_line)
    spaced = data.find(b" ", start) >= 0  # to look for spaces slows pandas down
    pieces = list(_pieces(data, start, _PIECE_BYTES * (1 + len(options["names"]) // _WIDE)))
    try:
        with ThreadPoolExecutor(CORES) as pool:
            frames = tqdm(pool.map(read, pieces), "reading", len(pieces), disable=len(data) < _SLOW_BYTES)
            return pd.concat(list(frames), ignore_index=True)
    except pd.errors.ParserError as error:
        if "out of memory" in str(error):
            raise MemoryError from None
        # pandas counts rows from where it began, so the place is looked up again.
        for row in text.rows():
            if row.line >= top.first_line and row.width > len(options["names"]):
                raise _too_many_cells(row.line, top) from None
        raise ValueError(f"line {row.line} has a quote that is never closed.") from None


def _pieces(data: bytes, start: int, size: int) -> Iterator[slice]:
    """Runs of whole lines. None ends within quotes."""
    quoted = b'"' in data
    while start < len(data):
        stop = data.find(b"\n", start + size) + 1
        if not stop or (quoted and data.count(b'"', start, stop) % 2):
            stop = len(data)
        yield slice(start, stop)
        start = stop


def _too_many_cells(line: int, top: Top) -> ValueError:
    than = "the header has names" if top.header else "the rows above it"
    return ValueError(
        f"line {line} has more cells than {than}. Name every column, and with decimal commas separate cells "
        "by ';'."
    )


def _lines_in_quotes(columns: list[Column], first_line: int, notices: list[str]) -> NDArray[np.intp]:
    """For each row, how many line ends lie within the quoted cells above it."""
    within = np.zeros(len(columns[0].cells), np.intp)
    for column in columns:
        if column.texts:
            within += np.array([text.count("\n") for text in column.texts])[column.cells]
    if within.any():
        line = first_line + int(np.argmax(within > 0))
        notices.append(f"A quoted cell on line {line} runs over several lines. Check that none is a row.")
    return np.cumsum(within) - within
