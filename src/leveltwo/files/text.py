"""From a delimited file to UTF-8 text with plain line ends, and its separator."""

import bz2
import csv
import gzip
import io
import lzma
import math
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import charset_normalizer

from leveltwo.files.numbers import is_number

LIMIT = 1 << 30  # the text is held in memory beside its numbers
PADDING = " \t\xa0\ufeff\u200b"
_NARROW, _WIDE = ["utf_8", "cp1252"], ["utf_16", "utf_16_le", "utf_16_be", "utf_32"]
_SEPARATORS = [",", ";", "\t", "|", " "]
_COMPRESSED: dict[str, Callable[[Path], Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
_WIDE_START = 64  # bytes, within which text in a wide encoding has a zero
_CHUNK = 1 << 24
_SAMPLE_BYTES, _SAMPLE_LINES = 1 << 15, 60


class Row(NamedTuple):
    line: int
    cells: list[str]  # without padding, or empty cells at the end
    end: int  # the number of its last line
    width: int  # with the empty cells

    @property
    def numbers(self) -> list[str]:
        return list(filter(is_number, self.cells))


@dataclass(frozen=True)
class Text:
    data: bytes
    separator: str

    def rows(self) -> Iterator[Row]:
        """The rows that are not blank. This is for looking at a few: pandas reads the lot."""
        lines = (line.decode() for line in io.BytesIO(self.data))
        reader = csv.reader(lines, delimiter=self.separator, skipinitialspace=True)
        start = 1
        try:
            for row in reader:
                cells = [cell.strip(PADDING) for cell in row]
                while cells and not cells[-1]:
                    cells.pop()
                if cells:
                    yield Row(start, cells, reader.line_num, len(row))
                start = reader.line_num + 1
        except csv.Error as error:
            raise ValueError(f"line {start}: {error}. Look for a quote that is never closed.") from None

    def line(self, number: int) -> str:
        return next(islice(io.BytesIO(self.data), number - 1, None)).decode()

    def offset(self, line: int) -> int:
        """Where a line starts."""
        return sum(map(len, islice(io.BytesIO(self.data), line - 1)))


def read_text(path: Path, notices: list[str]) -> Text:
    data = _read_bytes(path)
    sample = data[:_SAMPLE_BYTES] if data.isascii() else data  # of ASCII, the start says as much as the whole
    encodings = _WIDE if b"\0" in data[:_WIDE_START] else _NARROW
    matches = charset_normalizer.from_bytes(sample, cp_isolation=encodings, threshold=math.inf)
    # A table is no prose, so how natural it reads must not count against UTF-8.
    match = next((match for match in matches if match.encoding == "utf_8"), matches.best())
    if match is None:
        raise ValueError("This is not text in UTF-8, UTF-16 or Windows-1252, or it is cut off or damaged.")
    if match.encoding != "utf_8":
        data = data.decode(match.encoding).encode()
    if match.encoding == "cp1252":
        notices.append("The file is not UTF-8, and was read as Windows-1252.")
    if b"\0" in data:
        raise ValueError(
            "This is a binary file of an unknown kind, or damaged text; give .npy, .npz, CSV or TSV."
        )
    data = data.removeprefix("\ufeff".encode()).rstrip(b"\x1a")  # an old end-of-file mark
    if b"\r" in data:  # Python's csv module on Windows can end a line with two
        data = data.replace(b"\r\r\n", b"\n").replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    if data and not data.endswith(b"\n"):
        last = data.count(b"\n") + 1
        notices.append(f"Line {last} has no line end. If the file was cut off, its last value is wrong.")
    return Text(data, _separator(data))


def _read_bytes(path: Path) -> bytes:
    too_large = ValueError("A text file may take 1 GiB. Use np.save: a .npy is read in pieces.")
    if path.stat().st_size > LIMIT:
        raise too_large
    if path.suffix.lower() not in _COMPRESSED:
        return path.read_bytes()
    unpacked = io.BytesIO()
    try:
        with _COMPRESSED[path.suffix.lower()](path) as file:
            while unpacked.write(file.read(_CHUNK)):
                if unpacked.tell() > LIMIT:
                    raise too_large
    except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
        raise ValueError(f"The compressed file is damaged or cut off ({error}).") from None
    return unpacked.getvalue()


def _separator(data: bytes) -> str:
    """Titles and comments have a say only among the separators that a row of numbers has."""
    lines = data[:_SAMPLE_BYTES].decode(errors="ignore").splitlines()[:_SAMPLE_LINES]
    lines = [line for line in lines if not line.startswith("# ")]
    row = max(reversed(lines), key=lambda line: sum(map(str.isdigit, line)), default="")
    present = [separator for separator in _SEPARATORS if separator in row]
    if len(present) == 1:
        return present[0]
    import clevercsv  # which takes a quarter of a second

    dialect = clevercsv.Sniffer().sniff("\n".join(lines), delimiters=present or _SEPARATORS)
    return (dialect and dialect.delimiter) or (present or _SEPARATORS)[0]
