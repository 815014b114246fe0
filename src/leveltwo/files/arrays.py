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
from numpy.typing import NDArray

from leveltwo.files.source import Reading, Source
from leveltwo.measures.axes import Layout

PIECE_BYTES = 64 << 20
NPZ_LIMIT = 2 << 30  # an array inside an archive is loaded whole
POINT_LIMIT = 1 << 25  # values for one point, which is never split
EXPORT = (
    "This holds pickled objects, which can run code and are never loaded. Export plain numbers: "
    "np.save('predictions.npy', tensor.detach().cpu().float().numpy()) in PyTorch, "
    "or np.save('predictions.npy', np.stack(arrays).astype(float))."
)


def read_npy(path: Path, reading: Reading) -> Source:
    with path.open("rb") as file:
        shape, fortran, dtype = _header(file, path.stat().st_size)
        offset = file.tell()
    layout = _layout(shape, reading)
    if not layout.kept or (fortran and len(layout.kept) > 1):  # no run of points lies together in the file
        return _source(layout, layout.arrange(np.load(path, mmap_mode="r")).__getitem__, dtype)
    stored, axis = (shape[::-1], len(shape) - 1 - layout.kept[0]) if fortran else (shape, layout.kept[0])
    outer, length, inner = (
        math.prod(stored[:axis]),
        stored[axis],
        math.prod(stored[axis + 1 :]) * dtype.itemsize,
    )

    def read(run: slice) -> NDArray[Any]:
        """A memory map would touch the whole file for each piece, in some orders of the axes."""
        first, stop, _ = run.indices(length)
        parts = np.empty((outer, (stop - first) * inner), np.uint8)
        with path.open("rb") as file:
            for i, part in enumerate(parts):
                file.seek(offset + (i * length + first) * inner)
                if file.readinto(part.data) != len(part):
                    raise ValueError(f"{path} was cut off at byte {file.tell():,} while it was being read.")
        piece = parts.view(dtype).reshape(*stored[:axis], stop - first, *stored[axis + 1 :])
        return layout.arrange(piece.T if fortran else piece)

    return _source(layout, read, dtype)


def _source(layout: Layout, read: Callable[[slice], NDArray[Any]], dtype: np.dtype[Any]) -> Source:
    def locate(point: int, member: int) -> str:
        return f"point {layout.place(point)}, member {member}"

    return Source(layout, read, dtype.itemsize, locate)


def read_npz(path: Path, reading: Reading) -> Source:
    try:
        with zipfile.ZipFile(path) as archive:
            entry = _choose(archive, reading.key)
            with archive.open(entry) as file:
                # Deflate cannot expand by more than 1032 to 1, whatever the directory claims.
                shape, _, dtype = _header(file, min(entry.file_size, 1032 * path.stat().st_size))
                if entry.file_size > NPZ_LIMIT:
                    raise ValueError(
                        "An array in an .npz may take 2 GiB. Use np.save: a .npy is read in pieces."
                    )
                layout = _layout(shape, reading)
                file.seek(0)
                array = layout.arrange(npy.read_array(file, allow_pickle=False))
                return _source(layout, array.__getitem__, dtype)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        size = path.stat().st_size
        raise ValueError(f"The archive is damaged, or cut off at byte {size:,} ({error}).") from None


def _choose(archive: zipfile.ZipFile, key: str | None) -> zipfile.ZipInfo:
    entries = {item.filename[:-4]: item for item in archive.infolist() if item.filename.endswith(".npy")}
    if not entries:
        pickled = any(name.endswith(".pkl") for name in archive.namelist())
        raise ValueError(
            EXPORT if pickled else "The archive holds no array. If it holds a CSV file, unpack it."
        )
    if key is None and len(entries) == 1:
        return next(iter(entries.values()))
    if key not in entries:
        cause = "The archive holds several arrays" if key is None else f"The archive has no array {key!r}"
        raise ValueError(
            f"{cause}. If each is a member, save them as one, with np.stack. To measure one of them, set "
            f"--key to one of: {', '.join(entries)}"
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
    if dtype.kind not in "fiub" or min(shape, default=0) < 0:
        raise ValueError(f"The array has type {dtype} and shape {shape}; save an array of real numbers.")
    needed, held = math.prod(shape) * dtype.itemsize, size - file.tell()
    if needed > held:
        raise ValueError(
            f"The file is cut off at byte {size:,}: its header claims shape {shape} of {dtype}, "
            f"which takes {needed:,} bytes, but only {held:,} follow."
        )
    if needed < held:
        raise ValueError(
            f"{held - needed:,} more bytes follow the array of shape {shape}. If np.save was called "
            "several times on one open file, join the arrays and save once."
        )
    return shape, fortran, dtype


def _layout(shape: tuple[int, ...], reading: Reading) -> Layout:
    layout = reading.layout(shape)
    if (values := math.prod(shape) // math.prod(layout.result_shape)) > POINT_LIMIT:
        raise ValueError(f"One point has {values:,} values; the limit is {POINT_LIMIT:,}.")
    return layout
