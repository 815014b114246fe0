"""Reads predictions from the files people have, and writes the results."""

import math
import os
import warnings
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from tqdm import tqdm

from leveltwo import simplex
from leveltwo.files import arrays, listing, members, tables
from leveltwo.files.source import Reading, Source
from leveltwo.measures.blocks import PARAMETERS, measure_pieces
from leveltwo.measures.faults import COMMAND, BadRow

_PICKLED = (".pt", ".pth", ".ckpt", ".pkl", ".pickle", ".joblib")
_FIGURES = ("total", "aleatoric", "epistemic", "total_variance", "vacuity")


def measure_file(
    path: str | Path | Sequence[str | Path],
    *,
    axes: str | None = None,
    key: str | None = None,
    columns: str | Sequence[str] | None = None,
    logits: bool = False,
    alphas: bool = False,
    evidence: bool = False,
    binary: bool = False,
    base: float | None = None,
    notify: Callable[[str], None] = warnings.warn,
) -> pd.DataFrame:
    """What ``leveltwo measure`` writes: the columns point, total, aleatoric, epistemic and total_variance.

    ``path`` is a file, or a list with one for each member. The keywords are the command's options, and a
    message names them as the command does: ``--logits`` is ``logits=True``. ``notify`` gets each notice
    about how the file was read.

    Several axes of points add the columns index_0, index_1 and so on, the labels of a multi-label model
    add class, and evidence adds vacuity.

    Examples
    --------
    >>> import tempfile
    >>> import numpy as np
    >>> from leveltwo.files import measure_file
    >>> folder = tempfile.TemporaryDirectory()
    >>> np.save(f"{folder.name}/two.npy", [[[1.0, 0.0]], [[0.0, 1.0]]])
    >>> measure_file(f"{folder.name}/two.npy", axes="members,points,classes", base=2)["epistemic"].tolist()
    [1.0]
    >>> folder.cleanup()
    """
    paths = [Path(each).expanduser() for each in ([path] if isinstance(path, str | os.PathLike) else path)]
    unit = simplex.nats_per_unit(base)
    kind = _kind(logits=logits, alphas=alphas, evidence=evidence)
    if not paths:
        raise ValueError("path is empty; give a file, or one for each member.")
    if kind in PARAMETERS and (binary or len(paths) > 1):
        clash = "--binary" if binary else "several files"
        raise ValueError(f"--{kind} takes one Dirichlet for each point, and does not go with {clash}.")
    reading = Reading(kind, binary, axes, key, _listed(columns), several=len(paths) > 1)
    sources = [_open(each, reading) for each in paths]
    source = members.joined(paths, sources, reading) if reading.several else sources[0]
    try:
        figures, notices = measure_pieces(_pieces(source), kind)
    except BadRow as bad:
        place = source.locate(bad.point, bad.member)
        raise ValueError(bad.told(place if reading.several else f"{paths[0]}: {place}", COMMAND)) from None
    for notice in (*source.notices, *notices):
        notify(notice)
    figures[:3] /= unit
    return pd.DataFrame(_labels(source) | dict(zip(_FIGURES, figures, strict=False)), copy=False)


def _kind(**options: bool) -> str:
    chosen = [name for name, value in options.items() if value]
    if len(chosen) > 1:
        raise ValueError(f"{chosen[0]} and {chosen[1]} are both true; set the one that the file holds.")
    return chosen[0] if chosen else "probabilities"


def _listed(columns: str | Sequence[str] | None) -> list[str] | None:
    if columns is None:
        return None
    listed = listing.split(columns) if isinstance(columns, str) else [str(name) for name in columns]
    if not any(listed):
        raise ValueError(f"--columns is {columns!r}; give the names of the classes, such as cat,dog.")
    return listed


def _open(path: Path, reading: Reading) -> Source:
    try:
        source = _reader(path, reading)(path, reading)
        if reading.kind in PARAMETERS and source.layout.size("members") > 1:
            raise ValueError(f"--{reading.kind} takes one row for each point, with no members.")
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None
    return source


def _reader(path: Path, reading: Reading) -> Callable[[Path, Reading], Source]:
    if path.exists() and not path.is_file():
        raise ValueError("This is not a regular file; give a .npy, .npz, CSV or TSV file.")
    with path.open("rb") as file:
        start = file.read(8)
    suffix = path.suffix.lower()
    if suffix in _PICKLED or start[:1] == b"\x80":
        raise ValueError(arrays.EXPORT)
    if suffix in (".xlsx", ".xls", ".ods"):
        raise ValueError("This is a spreadsheet's own format; save the sheet as CSV.")
    is_npz = start.startswith(b"PK\x03\x04") or suffix == ".npz"
    is_npy = start.startswith(b"\x93NUMPY") or suffix == ".npy"
    if reading.key is not None and not is_npz:
        raise ValueError("--key picks an array from an .npz file, and this is not one.")
    if not (is_npz or is_npy):
        return tables.read_table
    if reading.columns is not None:
        raise ValueError("--columns picks the columns of a CSV or TSV file, and this is an array.")
    return arrays.read_npz if is_npz else arrays.read_npy


def _pieces(source: Source) -> Iterator[NDArray[Any]]:
    shape = source.layout.result_shape or (1,)
    step = max(arrays.PIECE_BYTES * shape[0] // (math.prod(source.layout.shape) * source.itemsize), 1)
    with tqdm(total=math.prod(shape), unit=" points", unit_scale=True, delay=0.5, mininterval=0.5) as bar:
        for first in range(0, shape[0], step):
            piece = source.read(slice(first, first + step))
            yield piece
            bar.update(math.prod(piece.shape[:-2]))


def _labels(source: Source) -> dict[str, NDArray[Any]]:
    """The columns that say which prediction each row of the results is for."""
    layout, shape = source.layout, source.layout.result_shape
    if not shape:
        return {"point": np.zeros(1, int)}
    indices = np.indices(shape).reshape(len(shape), -1)
    of_points = [i for i, axis in enumerate(layout.kept) if layout.names[axis] == "points"]
    point = np.zeros(indices.shape[1], int)
    for i in of_points:
        point = point * shape[i] + indices[i]
    labels = {"point": point if source.points is None else source.points[point]}
    if len(of_points) > 1:
        labels |= {f"index_{n}": indices[i] for n, i in enumerate(of_points)}
    for i in set(range(len(shape))) - set(of_points):
        labels["class"] = (
            indices[i] if source.classes is None else np.array(source.classes, object)[indices[i]]
        )
    return labels
