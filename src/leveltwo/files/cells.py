"""From a table's text to its header and its cells."""

import csv
import io
import re
import warnings
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from leveltwo.files.decoding import LIMIT, decoded
from leveltwo.files.numerals import is_number, number
from leveltwo.files.source import Reading, Values

HEAD = 100  # rows among which the header is, and which show what a column holds
_SAMPLE, _LINE_END = 1 << 13, 500  # characters that show the separator: in all, and at each end of a line
# A probability, or a number as np.savetxt writes it. A line that has one is data, unless --columns names it.
_FRACTION = re.compile(r"(?i)(0?[.,]\d+|1[.,]0+|\d([.,]\d+)?(e[-+]\d+))")


class Cells:
    """A table's ``names``, and the ``frame`` of its filled rows, whose index is their lines in the file.

    A column is known by its position. ``decimal`` is the mark with which the frame's numbers were read.
    """

    def __init__(self, path: Path, reading: Reading) -> None:
        self._data, self.notices = decoded(path, reading.encoding)
        self.lines, self._reading = self._data.count(b"\n"), reading
        self.separator = reading.sep or _separator(self._lines(), reading.decimal)
        self._quoting: Any = csv.QUOTE_MINIMAL
        self._first = 0  # the rows above the data
        csv.field_size_limit(LIMIT)
        starts, rows = zip(*islice(self.rows(), HEAD), strict=True)
        keys = {*map(str.casefold, reading.keys)}
        wanted = {name for run in reading.columns for name in run.casefold().split("..")}
        self._first, header = _header([*map(_filled, rows)], keys, wanted)
        self.appended = False  # whether the header comes again
        if not all(map(is_number, header)):  # a header such as 0,1,2 is also a likely row of votes
            *above, line = islice(self._lines(), starts[self._first - 1])
            while self._data.find(repeated := f"\n{line}".encode(), len("".join(above).encode())) >= 0:
                self._data, self.appended = self._data.replace(repeated, b"\n\n"), True
        head = [cells for _, row in islice(self.rows(), HEAD) if (cells := _filled(row))]
        if not head:
            raise ValueError("The table is empty, or has no row below its header.")
        # R's write.table has no cell above its row names. The last name may as well be the missing one,
        # unless R's quotes show otherwise, or the classes are found by their values.
        if (
            header
            and {*map(len, head)} == {len(header) + 1}
            and rows[self._first - 1][-1]
            and (self._data.startswith(b'"') or not wanted)
        ):
            header.insert(0, "")
        self.header = header
        self.names = header or [f"V{j + 1}" for j in range(len(rows[self._first]))]
        numerals = "".join(filter(is_number, islice(chain(*head), _SAMPLE)))
        self.decimal = reading.decimal or max(".,", key=numerals.count)
        # A name such as 007 must stay text, and the first column may hold names unless it holds a class.
        self._as_text = [j for j, name in enumerate(self.names) if name.casefold() in keys]
        if self.names[0].casefold() not in wanted and (
            wanted or not all(_FRACTION.fullmatch(row[0]) for row in head)
        ):
            self._as_text.append(0)

        frame = self._numbered(max(len(self.names), *map(len, rows)))
        without_numbers = frame[frame.select_dtypes("number").isna().all(axis=1)]
        self.blank_lines = without_numbers.index[without_numbers.isna().all(axis=1)].to_numpy()
        self.frame = frame.drop(self.blank_lines) if len(self.blank_lines) else frame
        if (long := self.frame.iloc[:, len(self.names) :].notna().any(axis=1)).any():
            raise ValueError(
                f"{self.place(long.argmax())} has more cells than the header, if {self.separator!r} "
                "separates them. Set --sep, or give every column a name, or if a title was taken for the "
                "header, name the classes in --columns. One column with decimal commas needs --decimal, and "
                "a quote inside quotes must be doubled."
            )

    def _lines(self) -> Iterator[str]:
        return io.TextIOWrapper(io.BytesIO(self._data), "utf-8")

    def _split(self, lines: Iterable[str], quoting: Any) -> Any:
        return csv.reader(lines, delimiter=self.separator, quoting=quoting, skipinitialspace=True)

    def rows(self) -> Iterator[tuple[int, list[str]]]:
        """Each row of data as it is written, with the line on which it starts."""
        reader = self._split(self._lines(), self._quoting)
        next(islice(reader, self._first, self._first), None)
        start = reader.line_num + 1
        for row in reader:
            yield start, row
            start = reader.line_num + 1

    def _parsed(self, width: int) -> pd.DataFrame:
        with warnings.catch_warnings(action="ignore"):  # about mixed types, and float_precision
            return pd.read_csv(
                io.BytesIO(self._data),
                sep=self.separator,
                decimal=self.decimal,
                quoting=self._quoting,
                skiprows=self._first,
                names=range(width),
                dtype=dict.fromkeys(self._as_text, object),
                float_precision="round_trip",  # pandas 2 would drop the digits after the 17th place
                keep_default_na=False,
                na_values=[""],
                skipinitialspace=True,
                skip_blank_lines=False,
            )

    def _numbered(self, width: int) -> pd.DataFrame:
        """The rows by their lines. Only where those are not one for one must Python go through them."""
        with suppress(pd.errors.ParserError):
            frame = self._parsed(width)
            if len(frame) == self.lines - self._first:
                return frame.set_axis(frame.index + self._first + 1)
        starts = []
        for start, row in self.rows():
            if self._joins_rows(row):
                # Prose has commas and numbers, but no cell of text has tabs just where a row has them.
                if self.separator != "\t" and not self._reading.by_row:
                    raise ValueError(
                        f"line {start}: a quote may open a cell of several lines, or be text, since those "
                        "lines each look like a row. Add --by-row if each line is a row, or else take the "
                        "line breaks out of that cell."
                    )
                self._quoting = csv.QUOTE_NONE
                self.notices.append(
                    f"Quotes were read as text, since one on line {start} would join whole rows."
                )
                return self._numbered(width)
            starts.append(start)
            width = max(width, len(row))
        return self._parsed(width).set_axis(starts)

    def _joins_rows(self, row: list[str]) -> bool:
        """Whether it runs over lines that each have the header's cells, and a number in the same one."""
        if "\n" not in (text := self.separator.join(row)):
            return False
        lines = [line for line in self._split(text.split("\n"), csv.QUOTE_NONE) if any(line)]
        if len(lines) < 2 or not all(len(_filled(line)) <= len(self.names) <= len(line) for line in lines):
            return False
        return any(all(map(is_number, column)) for column in zip(*lines, strict=False))

    def place(self, row: Any) -> str:
        return f"line {self.frame.index[row]}"

    def text(self, column: int, rows: Any = slice(None)) -> Values:
        codes, distinct = self.distinct(column, rows)
        return distinct[codes]

    def distinct(self, column: int, rows: Any = slice(None)) -> tuple[Values, Values]:
        """A code for each row, and the texts that they stand for, in order of first appearance."""
        codes, cells = pd.factorize(self.frame[column].to_numpy()[rows])
        written = cells.tolist()
        if column not in self._as_text:  # pandas may have read some of them as numbers
            written = [
                cell if type(cell) is str else str(cell).replace(".", self.decimal) for cell in written
            ]
        texts = [*map(str.strip, written)]
        if texts != cells.tolist() or codes.min() < 0:  # which is the code of an empty cell
            codes, cells = pd.factorize(np.array([*texts, ""], object)[codes])
        return codes, cells

    def numbers(self, column: int, rows: Any = slice(None)) -> Values:
        """NaN where a cell holds none."""
        if self.frame[column].dtype.kind in "fi":
            return np.asarray(self.frame[column].to_numpy()[rows], float)
        codes, cells = self.distinct(column, rows)
        return np.take([number(cell, self._reading.decimal) for cell in cells], codes)


def _separator(lines: Iterable[str], decimal: str | None) -> str:
    """Long lines lose their middles, or one header or one cell could fill the sample."""
    shortened = (line[:_LINE_END] + line[_LINE_END:][-_LINE_END:] for line in islice(lines, _SAMPLE))
    sample = "".join(shortened)[:_SAMPLE]
    candidates = ";\t| " if decimal == "," and '"' not in sample else ",;\t| "
    present = [mark for mark in candidates if mark in sample]
    if len(present) == 1 and present != [" "]:
        return present[0]
    import clevercsv  # which takes as long as pandas needs for 50 MB

    dialect = clevercsv.Sniffer().sniff(sample, delimiters=candidates)
    return (dialect and dialect.delimiter) or candidates[0]


def _filled(row: list[str]) -> list[str]:
    """Without padding, the mark that np.savetxt puts before a header, or empty cells at the end."""
    cells = [cell.strip() for cell in row]
    if cells and cells[0].partition(" ")[0] == "#":
        cells[0] = cells[0][1:].strip()
        cells = cells if cells[0] else cells[1:]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _header(rows: list[list[str]], keys: set[str], wanted: set[str]) -> tuple[int, list[str]]:
    """Where the data start, and the names in the header, if there is one."""

    def rank(row: list[str]) -> tuple[bool, ...]:
        names = {*map(str.casefold, row)}
        named = wanted <= names if wanted else bool(keys & names) and not any(map(_FRACTION.fullmatch, row))
        return named, sum(map(bool, row)) > 1, bool(row)

    names = max(rows, key=rank)
    first = rows.index(names)
    if not rank(names)[0] and (
        all(re.fullmatch(r"v\d+", name) for name in wanted)
        if wanted
        else any(map(_FRACTION.fullmatch, names))
    ):
        return first, []
    return first + 1, names
