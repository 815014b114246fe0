"""Reads predictions from the files people have, and writes the results."""

import csv
import math
import os
import re
import warnings
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from tqdm import tqdm

from leveltwo.files import arrays, members, tables
from leveltwo.files.source import KEYS, Reading, Source, Values
from leveltwo.measures.axes import Layout
from leveltwo.measures.blocks import PARAMETERS, measure_pieces
from leveltwo.measures.faults import COMMAND, BadRow
from leveltwo.simplex import nats_per_unit

_FIGURES = ("total", "aleatoric", "epistemic", "total_variance", "vacuity")


def measure_file(
    path: str | Path | Sequence[str | Path],
    *,
    axes: str | None = None,
    key: str | None = None,
    columns: str | Sequence[str] | None = None,
    point: str | None = None,
    member: str | None = None,
    by_row: bool = False,
    encoding: str | None = None,
    sep: str | None = None,
    decimal: str | None = None,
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
    about how the file was read. ``sep`` and ``decimal`` are as in pandas, and are found if they are None.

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
    unit = nats_per_unit(base)
    kinds = [name for name, on in {"logits": logits, "alphas": alphas, "evidence": evidence}.items() if on]
    kind, several = kinds[0] if kinds else "probabilities", len(paths) > 1
    if not paths or kinds[1:]:
        raise ValueError("Give at least one file, and at most one of logits, alphas and evidence.")
    if kind in PARAMETERS and (binary or several):
        raise ValueError(
            f"--{kind} takes one Dirichlet for each point, so no --binary and not several files."
        )
    if isinstance(columns, str):
        columns = next(csv.reader([columns], skipinitialspace=True))
    sep = "\t" if sep in (r"\t", "tab") else sep
    if sep is not None and not (
        isinstance(sep, str) and sep.isascii() and re.fullmatch(r'[^\w".+\r\n-]', sep)
    ):
        raise ValueError(
            f"--sep is {sep!r}; give the one character between the cells, such as ';', or 'tab'."
        )
    if decimal not in (None, ".", ","):
        raise ValueError(f"--decimal is {decimal!r}; give '.' or ','.")
    reading = Reading(
        kind=kind,
        binary=binary,
        axes=axes,
        key=key,
        columns=[] if columns is None else [*map(str, columns)],
        keys=(point or "point", member or "member"),
        by_row=by_row,
        encoding=encoding,
        sep=sep,
        decimal=decimal,
        several=several,
    )
    sources = [_open(each, reading) for each in paths]
    source = members.joined(paths, sources, by_row) if several else sources[0]
    try:
        figures, remarks = measure_pieces(_pieces(source), kind)
    except BadRow as bad:
        raise ValueError(bad.told(source.locate(bad.point, bad.member), COMMAND)) from None
    for notice in dict.fromkeys([*source.notices, *remarks]):
        notify(notice)
    figures[:3] /= unit
    return pd.DataFrame(_labels(source.layout, source.names) | dict(zip(_FIGURES, figures, strict=False)))


def _open(path: Path, reading: Reading) -> Source:
    try:
        source = _reader(path, reading)(path, reading)
        if reading.one_member and source.layout.size("members") > 1:
            raise ValueError(
                "This has several members. As one of several files, or as Dirichlets, it may not."
            )
    except (ValueError, LookupError, csv.Error) as error:  # the second is for an unknown encoding
        raise ValueError(f"{path}: {error}") from None
    return source


def _reader(path: Path, reading: Reading) -> Callable[[Path, Reading], Source]:
    if not path.is_file():
        raise ValueError("No such file, or not a regular one; give a .npy, .npz, CSV or TSV file.")
    with path.open("rb") as file:
        start = file.read(8)
    if start.startswith(b"\x80"):
        raise ValueError(arrays.EXPORT)
    is_npz = start.startswith(b"PK\x03\x04")
    is_npy = start.startswith(b"\x93NUMPY")
    if (reading.key and not is_npz) or ((is_npz or is_npy) and (reading.columns or reading.keys != KEYS)):
        raise ValueError("--key is only for an .npz, and --columns, --point and --member only for a table.")
    return arrays.read_npz if is_npz else arrays.read_npy if is_npy else tables.read_table


def _pieces(source: Source) -> Iterator[Values]:
    shape = source.layout.result_shape or (1,)
    step = max(arrays.PIECE_VALUES * shape[0] // math.prod(source.layout.shape), 1)
    with tqdm(total=math.prod(shape), unit=" points", delay=0.5) as bar:
        for first in range(0, shape[0], step):
            yield (piece := source.read(slice(first, first + step)))
            bar.update(math.prod(piece.shape[:-2]))


def _labels(layout: Layout, names: dict[str, Values]) -> dict[str, Values]:
    """The columns that say which prediction each row of the results is for."""
    point, index, labels = np.zeros(math.prod(layout.result_shape), int), [], {}
    for axis, grid in zip(layout.kept, np.indices(layout.result_shape), strict=True):
        if layout.names[axis] == "points":
            index.append(grid.ravel())
            point = point * layout.shape[axis] + index[-1]
        else:
            labels["class"] = names.get("classes", np.arange(layout.shape[axis]))[grid.ravel()]
    places = {f"index_{n}": own for n, own in enumerate(index) if index[1:]}
    return {"point": names["points"][point] if "points" in names else point} | places | labels
