"""The whole of `leveltwo measure` against a program that only reads the same file with pandas."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from time import perf_counter
from typing import Any

import numpy as np

MEGABYTES = (10, 30, 100)
REPEATS = 5
# What each file holds, as members, classes, decimals (None for all) and the command's options.
KINDS = {
    "probabilities, 10 classes": (10, 10, None, []),
    "logits, 3 classes, 4 decimals": (5, 3, 4, ["--logits", "--columns", "c0..c2"]),
    "α, 10 classes": (1, 10, None, ["--alphas", "--columns", "c0..c9"]),
}
_POINTS = 2000  # written at a time


def write(
    path: Path, megabytes: int, members: int, classes: int, decimals: int | None, options: list[str]
) -> None:
    rng, first = np.random.default_rng(0), 0
    with path.open("w") as file:
        print("point", "member", *(f"c{k}" for k in range(classes)), sep=",", file=file)
        while file.tell() < megabytes * 10**6:
            values = rng.gamma(1, size=(_POINTS * members, classes))
            values = np.log(values) if "--logits" in options else values
            values = values if options else values / values.sum(axis=1, keepdims=True)
            for i, row in enumerate((values.round(decimals) if decimals else values).tolist()):
                print(f"img-{first + i // members}", i % members, *row, sep=",", file=file)
            first += _POINTS


def cost(*arguments: str) -> tuple[float, float]:
    """The seconds and the peak resident megabytes of a Python process."""
    began = perf_counter()
    process = subprocess.Popen([sys.executable, *arguments], stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise RuntimeError(f"{arguments} failed")
    return perf_counter() - began, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6


def run() -> Any:
    """In a new, small process, because a child starts with its parent's peak memory on its account."""
    return json.loads(subprocess.check_output([sys.executable, __file__]))


def compare() -> list[dict[str, Any]]:
    results = []
    with tempfile.TemporaryDirectory() as folder:
        path, out = Path(folder, "predictions.csv"), Path(folder, "out.csv")
        for kind, description in KINDS.items():
            for megabytes in MEGABYTES:
                write(path, megabytes, *description)
                methods = {
                    "leveltwo": ["-m", "leveltwo", "measure", str(path), "-o", str(out), *description[-1]],
                    "pandas": ["-c", f"import pandas; pandas.read_csv({str(path)!r})"],
                }
                # In turns, so that a busy spell hits both.
                costs = np.median(
                    [[cost(*call) for call in methods.values()] for _ in range(REPEATS)], axis=0
                )
                for method, (seconds, memory) in zip(methods, costs.tolist(), strict=True):
                    case = {"file": kind, "megabytes": megabytes, "method": method}
                    results.append(case | {"seconds": seconds, "memory": memory})
    return results


if __name__ == "__main__":
    print(json.dumps(compare()))
