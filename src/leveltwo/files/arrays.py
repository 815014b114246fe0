"""NumPy's .npy and .npz files. Headers are checked before anything is allocated; nothing is unpickled."""

import math
import tokenize
import zipfile
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.lib import format as npy

from leveltwo.files.source import Reading, Source, Values
from leveltwo.measures.axes import Layout

PIECE_VALUES = 1 << 23
NPZ_LIMIT = 2 << 30  # an array inside an archive is loaded whole
POINT_LIMIT = 1 << 25  # values for one point, which is never split
EXPORT = (
    "Pickled objects can run code, and are never loaded. Export plain numbers: "
    "np.save('predictions.npy', tensor.detach().cpu().float().numpy()) in PyTorch, "
    "or np.save('predictions.npy', np.stack(arrays).astype(float))."
)


def read_npy(path: Path, reading: Reading) -> Source:
    with path.open("rb") as file:
        shape, fortran, dtype = _header(file, path.stat().st_size)
        offset = file.tell()
    layout = _layout(shape, reading)
    if not layout.kept or (fortran and len(layout.kept) > 1):  # no run of points lies together in the file
        return _source(path, layout, layout.arrange(np.load(path, mmap_mode="r")).__getitem__)
    stored, axis = (shape[::-1], len(shape) - 1 - layout.kept[0]) if fortran else (shape, layout.kept[0])
    inner = math.prod(stored[axis + 1 :])

    def read(run: slice) -> Values:
        """A memory map would touch the whole file for each piece, in some orders of the axes."""
        first, stop, _ = run.indices(stored[axis])
        parts = np.empty((math.prod(stored[:axis]), (stop - first) * inner), dtype)
        with path.open("rb") as file:
            for i, part in enumerate(parts):
                file.seek(offset + (i * stored[axis] + first) * inner * dtype.itemsize)
                if file.readinto(part) != part.nbytes:
                    raise ValueError(f"{path} was cut off while it was being read.")
        piece = parts.reshape(*stored[:axis], -1, *stored[axis + 1 :])
        return layout.arrange(piece.T if fortran else piece)

    return _source(path, layout, read)


def _source(path: Path, layout: Layout, read: Callable[[slice], Values]) -> Source:
    return Source(
        layout=layout, read=read, locate=lambda i, j: f"{path}: point {layout.place(i)}, member {j}"
    )


def read_npz(path: Path, reading: Reading) -> Source:
    try:
        with zipfile.ZipFile(path) as archive:
            entry = _choose(archive, reading.key)
            with archive.open(entry) as file:
                shape, *_ = _header(file, entry.file_size)
                if entry.file_size > NPZ_LIMIT:
                    raise ValueError(
                        "An array in an .npz may take 2 GiB. Use np.save: a .npy is read in pieces."
                    )
                layout = _layout(shape, reading)
                file.seek(0)
                array = layout.arrange(npy.read_array(file, allow_pickle=False))
                return _source(path, layout, array.__getitem__)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise ValueError(f"The archive is damaged or cut off ({error}).") from None


def _choose(archive: zipfile.ZipFile, key: str | None) -> zipfile.ZipInfo:
    entries = {item.filename[:-4]: item for item in archive.filelist if item.filename.endswith(".npy")}
    if not entries:
        raise ValueError(
            f"The archive holds no array. Save a spreadsheet as CSV, and unpack a CSV file. {EXPORT}"
        )
    if key is None and len(entries) == 1:
        [key] = entries
    if key not in entries:
        raise ValueError(
            f"Set --key to one of the archive's arrays: {', '.join(entries)}. If each is a member, save them "
            "as one, with np.stack."
        )
    return entries[key]


def _header(file: IO[bytes], size: int) -> tuple[tuple[int, ...], bool, np.dtype[Any]]:
    try:
        read = npy.read_array_header_1_0 if npy.read_magic(file) == (1, 0) else npy.read_array_header_2_0
        shape, fortran, dtype = read(file)
    except (ValueError, SyntaxError, TypeError, tokenize.TokenError):
        raise ValueError(f"The .npy header is missing, damaged or cut off, by byte {file.tell()}.") from None
    if dtype.hasobject:
        raise ValueError(EXPORT)
    if dtype.kind not in "fiub":
        raise ValueError(f"The array has type {dtype}; save an array of real numbers.")
    needed, held = math.prod(shape) * dtype.itemsize, size - file.tell()
    if needed != held:
        raise ValueError(
            f"The header claims shape {shape} of {dtype}, which takes {needed:,} bytes, but {held:,} follow. "
            "The file is cut off, or np.save was called on it more than once."
        )
    return shape, fortran, dtype


def _layout(shape: tuple[int, ...], reading: Reading) -> Layout:
    layout = reading.layout(shape)
    if math.prod(shape) > POINT_LIMIT * math.prod(layout.result_shape):
        raise ValueError(f"The array has shape {shape}, and one point may have {POINT_LIMIT:,} values.")
    return layout
