"""Reads predictions from the files people have, and writes the results."""

import warnings
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from tqdm import tqdm

from leveltwo import simplex
from leveltwo.distributions import Dirichlet
from leveltwo.files import arrays, tables
from leveltwo.files.source import Source
from leveltwo.measures import decompose
from leveltwo.measures.ensemble import BadRow, measure_pieces
from leveltwo.simplex import Array

_PICKLED = (".pt", ".pth", ".ckpt", ".pkl", ".pickle", ".joblib")
_HINTS = {
    "logits": " If these are logits, add --logits.",
    "alphas": " If these are logits, add --logits; if Dirichlet parameters, add --alphas.",
    "axes": " Check the order given in --axes.",
}


def measure_file(
    path: str | Path,
    *,
    axes: str | None = None,
    key: str | None = None,
    logits: bool = False,
    alphas: bool = False,
    base: float | None = None,
    notify: Callable[[str], None] = warnings.warn,
) -> pd.DataFrame:
    """What ``leveltwo measure`` writes: the columns point, total, aleatoric, epistemic and total_variance.

    The keywords are the command's options, and a message names them as the command does: ``--logits`` is
    ``logits=True``. ``notify`` gets each notice about how the file was read.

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
    path, unit = Path(path), simplex.nats_per_unit(base)
    if logits and alphas:
        raise ValueError("logits and alphas are both true; set the one that the file holds.")
    try:
        source = _open(path, axes, key, alphas)
        if alphas and source.shape[1] > 1:
            raise ValueError("--alphas takes one row of parameters for each point, with no members.")
        pieces = _with_progress(source)
        try:
            figures, notices = (_dirichlets(pieces), []) if alphas else measure_pieces(pieces, logits)
        except BadRow as bad:
            place = source.locate(bad.point, bad.member)
            raise ValueError(f"{place}: {bad.fault}.{_HINTS.get(bad.hint, '')}") from None
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None
    for notice in (*source.notices, *notices):
        notify(notice)
    figures[:3] /= unit
    table = pd.DataFrame(figures.T, columns=["total", "aleatoric", "epistemic", "total_variance"])
    table.insert(0, "point", source.names or range(len(table)))
    return table


def _open(path: Path, axes: str | None, key: str | None, alphas: bool) -> Source:
    if path.exists() and not path.is_file():
        raise ValueError("This is not a regular file; give one .npy, .npz, CSV or TSV file.")
    with path.open("rb") as file:
        start = file.read(8)
    if path.suffix.lower() in _PICKLED or start[:1] == b"\x80":
        raise ValueError(arrays.EXPORT)
    if path.suffix.lower() in (".xlsx", ".xls", ".ods"):
        raise ValueError("This is a spreadsheet's own format; save the sheet as CSV.")
    if start.startswith(b"PK\x03\x04") or path.suffix.lower() == ".npz":
        return arrays.read_npz(path, axes, key, alphas)
    if key is not None:
        raise ValueError("--key picks an array from an .npz file, and this is not one.")
    if start.startswith(b"\x93NUMPY") or path.suffix.lower() == ".npy":
        return arrays.read_npy(path, axes, alphas)
    return tables.read_table(path, axes, alphas)


def _with_progress(source: Source) -> Iterator[NDArray[Any]]:
    with tqdm(total=source.shape[0], unit=" points", unit_scale=True, delay=0.5, mininterval=0.5) as bar:
        for piece in source.pieces:
            yield piece
            bar.update(len(piece))


def _dirichlets(pieces: Iterator[NDArray[Any]]) -> Array:
    results, first = [], 0
    for piece in pieces:
        for block in np.array_split(piece[:, 0], min(piece.size // 50_000 + 1, len(piece))):
            alpha = block.astype(float)
            if (bad := ~((alpha >= 1e-150) & (alpha <= 1e150))).any():
                point, k = np.argwhere(bad)[0]
                fault = f"class {k} is {alpha[point, k]:.6g}, but α must be positive (1e-150 to 1e150)"
                raise BadRow(first + int(point), 0, fault.replace("nan", "NaN"))
            u = decompose(Dirichlet(alpha))
            results.append(np.stack([u.total, u.aleatoric, u.epistemic, u.total_variance]))
            first += len(block)
    return np.concatenate(results, axis=1)
