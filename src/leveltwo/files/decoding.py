"""From a file on disk to its text."""

import bz2
import codecs
import gzip
import lzma
import zlib
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import charset_normalizer
import numpy as np

LIMIT = 1 << 30  # the text is held in memory beside its numbers
_PIECE = 1 << 27  # `read` reserves all that it is asked for, however short the file
_OPEN: dict[str, Any] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}


def decoded(path: Path, encoding: str | None) -> tuple[bytes, list[str]]:
    """The text in UTF-8, with a line feed at the end of each line, and notices about it."""
    with _OPEN.get(path.suffix.lower(), open)(path, "rb") as file:
        try:
            data = b"".join(islice(iter(partial(file.read, _PIECE), b""), LIMIT // _PIECE + 1))
        except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
            raise ValueError(f"The file is damaged or cut off ({error}).") from None
    if len(data) > LIMIT:
        raise ValueError("A text file may take 1 GiB. Use np.save: a .npy is read in pieces.")
    notices = []
    if not encoding and (b"\0" in data or not data.isascii()):
        candidates = ["utf_16", "utf_16_le", "utf_16_be"] if b"\0" in data else ["utf_8", "cp1252"]
        found = charset_normalizer.from_bytes(data, cp_isolation=candidates, threshold=np.inf)
        # A table is no prose, so how natural it reads must not count against UTF-8.
        match = next((match for match in found if match.encoding == "utf_8"), found.best())
        if match is None:
            raise ValueError("This is not text in UTF-8, UTF-16 or Windows-1252. Give its --encoding.")
        if (encoding := match.encoding) == "cp1252":
            notices.append(
                "Read as Windows-1252, since it is not UTF-8. If names look wrong, set --encoding."
            )
    text = data.decode(encoding).encode() if encoding else data
    if not text.isascii():
        text = text.replace(codecs.BOM_UTF8, b"")  # files that were joined each bring their own
    if b"\r" in text:
        text = text.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    # A stray zero byte makes other text pass for UTF-16, but without its lines.
    if b"\0" in text or not text or text.isspace() or (b"\n" not in text and b"\n" in data):
        raise ValueError("The file is empty, binary or damaged; give .npy, .npz, CSV or TSV.")
    if not text.endswith(b"\n"):
        text += b"\n"
        notices.append("The last line has no line end. If the file was cut off, its last value is wrong.")
    return text, notices
