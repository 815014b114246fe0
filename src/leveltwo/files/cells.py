"""From a delimited file to its header and its cells."""

import bz2
import csv
import gzip
import io
import lzma
import re
import warnings
import zlib
from itertools import islice
from pathlib import Path
from typing import Any

import charset_normalizer
import clevercsv
import numpy as np
import pandas as pd

from leveltwo.files.source import Reading, Values

LIMIT = 1 << 30  # the text is held in memory beside its numbers
_OPEN: dict[str, Any] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
_SAMPLE, _HEAD = 1 << 13, 100  # characters that show the separator, and rows among which the header is
_DECIMAL_COMMA = re.compile(r"\b0,|\d{4},|,(?!\d{3}\b)\d")  # one that cannot separate thousands
# A probability, or a number as np.savetxt writes it. A line that has one is data, unless --columns names it.
_FRACTION = re.compile(r"(?i)(0?[.,]\d+|1[.,]0+|\d([.,]\d+)?(e[-+]\d+))")


class Cells:
    """A table's ``names``, and the ``frame`` of its filled rows. A column is known by its position."""

    def __init__(self, path: Path, reading: Reading) -> None:
        data = _decoded(path, reading)
        self.lines, self._text = data.count(b"\n"), io.TextIOWrapper(io.BytesIO(data), "utf-8")
        sample = self._text.read(_SAMPLE)
        dialect = clevercsv.Sniffer().sniff(sample, delimiters=",;\t| ")
        self.separator = (dialect and dialect.delimiter) or ","
        rows = list(islice(self._rows(), _HEAD))
        keys = {*map(str.casefold, reading.keys)}
        self._first, header = _header([*map(_filled, rows)], keys, reading.columns)
        # R's write.table has no cell above its row names. The last name may as well be the missing one,
        # unless R's quotes show otherwise, or the classes are found by their values.
        widths = {len(_filled(row)) for row in rows[self._first :]} - {0}
        if (
            header
            and widths == {len(header) + 1}
            and rows[self._first - 1][-1]
            and (sample[0] == '"' or not reading.columns)
        ):
            header.insert(0, "")
        self.header = header
        self.names = header or [f"V{j + 1}" for j in range(len(rows[self._first]))]
        as_text = {j: object for j, name in enumerate(self.names) if j == 0 or name.casefold() in keys}
        self._text.seek(0)
        with warnings.catch_warnings(action="ignore"):  # about a column of mixed types
            frame = pd.read_csv(
                self._text,
                sep=self.separator,
                skiprows=self._first,
                names=range(max(len(self.names), *map(len, rows))),
                dtype=as_text,
                keep_default_na=False,
                na_values=[""],
                skipinitialspace=True,
                skip_blank_lines=False,
            )
        self.frame = frame.dropna(how="all")
        self.gaps = frame.index.drop(self.frame.index)
        if self.frame.empty:
            raise ValueError("The table is empty, or has no row below its header.")
        if (long := self.frame.iloc[:, len(self.names) :].notna().any(axis=1)).any():
            raise ValueError(
                f"{self.place(long.argmax())} has more cells than the header. Give every column a name, or "
                "if a title was taken for the header, name the classes in --columns. A single column takes "
                "no decimal commas, and a quote inside quotes must be doubled."
            )

    def _rows(self) -> Any:
        self._text.seek(0)
        return csv.reader(self._text, delimiter=self.separator, skipinitialspace=True)

    def place(self, row: Any) -> str:
        """The rows before it are read again, since a quoted cell may run over several lines."""
        rows = self._rows()
        sum(map(len, islice(rows, self._first + self.frame.index[row])))
        return f"line {rows.line_num + 1}"

    def text(self, column: int) -> Values:
        cells = self.frame[column].to_numpy(object, na_value="")
        return np.fromiter(map(str.strip, map(str, cells)), object)

    def numbers(self, column: int) -> Values:
        """NaN where a cell holds none."""
        if self.frame[column].dtype.kind in "fi":
            return self.frame[column].to_numpy(float)
        cells = "\0".join(self.text(column)).replace("−", "-")
        if _DECIMAL_COMMA.search(cells) and not re.search(r"\d\.\d", cells):
            cells = cells.replace(",", ".")
        return np.asarray(pd.to_numeric(cells.split("\0"), errors="coerce"), float)


def _decoded(path: Path, reading: Reading) -> bytes:
    with _OPEN.get(path.suffix.lower(), open)(path, "rb") as file:
        try:
            data = file.read(LIMIT + 1)
        except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
            raise ValueError(f"The file is damaged or cut off ({error}).") from None
    if len(data) > LIMIT:
        raise ValueError("A text file may take 1 GiB. Use np.save: a .npy is read in pieces.")
    encoding = reading.encoding
    if not encoding:
        candidates = ["utf_16", "utf_16_le", "utf_16_be"] if b"\0" in data else ["utf_8", "cp1252"]
        found = charset_normalizer.from_bytes(data, cp_isolation=candidates, threshold=np.inf)
        # A table is no prose, so how natural it reads must not count against UTF-8.
        match = next((match for match in found if match.encoding == "utf_8"), found.best())
        if match is None:
            raise ValueError("This is not text in UTF-8, UTF-16 or Windows-1252. Give its --encoding.")
        if (encoding := match.encoding) == "cp1252":
            reading.notices.append(
                "Read as Windows-1252, since it is not UTF-8. If names look wrong, set --encoding."
            )
    text: str = data.decode(encoding).removeprefix("\ufeff")
    if "\0" in text or not text.strip():
        raise ValueError("The file is empty, binary or damaged; give .npy, .npz, CSV or TSV.")
    if text[-1] not in "\r\n":
        reading.notices.append(
            "The last line has no line end. If the file was cut off, its last value is wrong."
        )
    return text.encode()


def _filled(row: list[str]) -> list[str]:
    """Without padding, empty cells at the end, or the mark that np.savetxt puts before a header."""
    cells = re.sub(r"\A#[ \0]+", "", "\0".join(map(str.strip, row))).rstrip("\0")
    return cells.split("\0") if cells else []


def _header(rows: list[list[str]], keys: set[str], columns: list[str]) -> tuple[int, list[str]]:
    """Where the data start, and the names in the header, if there is one."""
    wanted = {name for run in columns for name in run.casefold().split("..")}

    def rank(row: list[str]) -> tuple[bool, ...]:
        names = {*map(str.casefold, row)}
        named = wanted <= names if wanted else bool(keys & names) and not any(map(_FRACTION.fullmatch, row))
        return named, sum(map(bool, row)) > 1, bool(row)

    names = max(rows, key=rank)
    first = rows.index(names)
    if not rank(names)[0] and (
        re.match(r"V\d+\b", columns[0]) if wanted else any(map(_FRACTION.fullmatch, names))
    ):
        return first, []
    return first + 1, names
