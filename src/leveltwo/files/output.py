"""Writing results: whole or not at all, and safe to open in a spreadsheet."""

import os
import re
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

import numpy as np
import orjson
import pandas as pd

from leveltwo.files.source import Values

# A spreadsheet runs a cell that starts like this, unless it is a number.
_FORMULA = re.compile(r"(?![-+](\d+\.?\d*|\.\d+)([eE][-+]?\d+)?\Z)\s*[=+@-]")
# These spare most runs of names a look at each. The second is for names that each follow a carriage return.
_TO_QUOTE, _SIGN = re.compile(r'[,"\n]'), re.compile(r"\r\s*[=+@-]")
_ROWS = 1 << 15  # written at a time
_WRITABLE = 0o222


def check_target(target: Path, *sources: Path) -> None:
    """Refuse an output path before the work starts."""
    if target.exists() and any(source.exists() and target.samefile(source) for source in sources):
        raise ValueError(f"{target} is the input; choose another name for the output.")
    if target.exists() and not target.is_file():
        raise ValueError(f"{target} is not a regular file; give the name of a file to write.")
    # A rename would replace it all the same, and so would anything that root does.
    if target.exists() and not (os.access(target, os.W_OK) and target.stat().st_mode & _WRITABLE):
        raise ValueError(f"{target} is read-only; choose another name for the output, or make it writable.")
    folder = target.resolve().parent
    if not folder.is_dir():
        raise ValueError(f"The folder {target.parent} does not exist; create it first.")
    if not os.access(folder, os.W_OK):
        raise ValueError(f"The folder {target.parent} is read-only; write the output to another.")


@contextmanager
def replacing(target: Path) -> Iterator[Path]:
    """A path beside the target, which takes its place only if the block finishes."""
    target = target.resolve()
    draft = target.with_name(f".{secrets.token_hex(6)}.part")
    try:
        yield draft
        with draft.open("rb+") as file:
            os.fsync(file.fileno())
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def write_csv(table: pd.DataFrame, stream: TextIO) -> None:
    """Labels, then figures with all their digits. orjson writes those ten times as fast as Python does."""
    labels, figures = table.select_dtypes(exclude=float), table.select_dtypes(float)
    print(*labels, *figures, sep=",", file=stream)
    for start in range(0, len(table), _ROWS):
        rows = slice(start, start + _ROWS)
        columns = [_texts(labels[name].to_numpy()[rows]) for name in labels]
        stream.write(
            "\n".join(map(",".join, zip(*columns, _numerals(figures[rows].to_numpy()), strict=True))) + "\n"
        )


def _numerals(numbers: Values) -> list[str]:
    """The text of each row."""
    rows = np.ascontiguousarray(numbers).reshape(len(numbers), -1)
    return orjson.dumps(rows, option=orjson.OPT_SERIALIZE_NUMPY)[2:-2].decode().split("],[")


def _texts(labels: Values) -> list[str]:
    if labels.dtype.kind == "i":
        return _numerals(labels)
    names: list[str] = labels.tolist()
    run = "\r".join(["", *names])
    return [*map(_as_text, names)] if _TO_QUOTE.search(run) or _SIGN.search(run) else names


def _as_text(name: str) -> str:
    name = f"'{name}" if _FORMULA.match(name) else name
    return '"' + name.replace('"', '""') + '"' if "," in name or '"' in name or "\n" in name else name
