"""Writing results: whole or not at all, and safe to open in a spreadsheet."""

import os
import re
import secrets
import shutil
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TextIO

import numpy as np
import orjson
import pandas as pd

_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")
_FORMULA, _QUOTED = ("=", "+", "-", "@"), (",", '"', "\n")
_STARTS_A_FORMULA = re.compile(rf"\0\s*[{re.escape(''.join(_FORMULA))}]")
_ROWS = 1 << 15  # written at a time
_WRITABLE = stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH


def check_target(target: Path, *sources: Path) -> None:
    """Refuse an output path before the work starts."""
    if target.exists() and any(source.exists() and target.samefile(source) for source in sources):
        raise ValueError(f"{target} is the input; choose another name for the output.")
    if target.exists() and not target.is_file():
        raise ValueError(f"{target} is not a regular file; give the name of a file to write.")
    # A rename would replace it all the same, and so would anything that root does.
    if target.exists() and not (os.access(target, os.W_OK) and target.stat().st_mode & _WRITABLE):
        raise ValueError(f"{target} is read-only; choose another name for the output, or make it writable.")
    if not target.resolve().parent.is_dir():
        raise ValueError(f"The folder {target.parent} does not exist; create it first.")
    if not os.access(target.resolve().parent, os.W_OK):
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
    """The columns of floats, which come last, get the fewest digits that read back as the same number."""
    labels = [name for name in table if table[name].dtype.kind != "f"]
    stream.write(",".join(table.columns) + "\n")
    for start in range(0, len(table), _ROWS):
        part = table.iloc[start : start + _ROWS]
        figures = np.ascontiguousarray(part.drop(columns=labels))
        # Ten times as fast as to_csv, which would take longer than all the rest.
        rows = orjson.dumps(figures, option=orjson.OPT_SERIALIZE_NUMPY).decode()[2:-2].split("],[")
        cells = [_as_cells(part[name]) for name in labels]
        stream.write("\n".join(map(",".join, zip(*cells, rows, strict=True))) + "\n")


def _as_cells(column: "pd.Series[Any]") -> list[str]:
    cells = list(map(str, np.asarray(column).tolist()))
    joined = "\0".join(["", *cells])  # one search of the lot is far faster than one of each cell
    needs_care = any(mark in joined for mark in _QUOTED) or _STARTS_A_FORMULA.search(joined)
    return list(map(_as_text, cells)) if needs_care else cells


def _as_text(name: str) -> str:
    """An apostrophe keeps a spreadsheet from running the name as a formula."""
    if name.lstrip().startswith(_FORMULA) and not _NUMBER.fullmatch(name):
        name = f"'{name}"
    if any(mark in name for mark in _QUOTED):
        name = '"' + name.replace('"', '""') + '"'
    return name
