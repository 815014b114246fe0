"""Runs jobs side by side, and leaves none running after a failure or an interrupt."""

import os
import signal
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple, NoReturn, TypeAlias

import joblib

from leveltwo.build import worker

_ENVIRONMENT = {
    "NO_COLOR": "1",
    "PYTHONIOENCODING": "utf-8",
    # The jobs fill the cores already, and BLAS threads that wait for work would only take time from them.
    "OPENBLAS_NUM_THREADS": "1",
    # Or glibc hands each large temporary array back to the system, and asks for it again a moment later.
    "MALLOC_TOP_PAD_": str(2**28),
}
_POLL_SECONDS = 0.15
_GRACE_SECONDS = 8  # Jupyter gives a kernel five to shut down
# Ctrl-C, `kill` and a closed terminal. Windows has no SIGHUP.
_STOPS = [number for number in signal.Signals if number.name in ("SIGINT", "SIGTERM", "SIGHUP")]


class Failure(NamedTuple):
    paths: list[Path]
    output: str


Active: TypeAlias = dict[subprocess.Popen[bytes], list[Path]]


def wait(active: Active, meanwhile: Callable[[], None] = lambda: None) -> Failure | None:
    """Until the jobs are done, or one fails. ``meanwhile`` is called several times a second."""
    while active:
        for process in list(active):
            ended, output = process.poll() is not None, _output_so_far(process)
            if ended:
                paths = active.pop(process)
                if process.returncode != 0:
                    return Failure(paths, output or f"Its process ended with status {process.returncode}.")
        meanwhile()
    return None


@contextmanager
def started(job: str, tasks: list[list[Path]]) -> Iterator[Active]:
    """Start the worker's job on each list of paths, all at once. None outlives the block."""
    # A job may spread its work over the cores that the others leave.
    cores = max(joblib.cpu_count() - (len(tasks) - 1), 1)
    environment = os.environ | _ENVIRONMENT | {"LOKY_MAX_CPU_COUNT": str(cores)}
    active: Active = {}
    try:
        for paths in tasks:
            active[_start(job, paths, environment)] = paths
        yield active
    finally:
        for process in active:
            process.terminate()
        for process in active:
            try:
                process.communicate(timeout=_GRACE_SECONDS)
            except subprocess.TimeoutExpired:
                process.kill()
                process.wait()


def _start(job: str, paths: list[Path], environment: dict[str, str]) -> subprocess.Popen[bytes]:
    return subprocess.Popen(
        [sys.executable, "-P", worker.__file__, job, *paths],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,  # a log file could not tell of a full disk
        stderr=subprocess.STDOUT,
        env=environment,
        start_new_session=True,  # so that Ctrl-C does not reach it before we do
    )


def _output_so_far(process: subprocess.Popen[bytes]) -> str:
    try:
        output, _ = process.communicate(timeout=_POLL_SECONDS)
    except subprocess.TimeoutExpired as unfinished:
        output = unfinished.output or b""
    return output.decode(errors="replace")


@contextmanager
def interruptible() -> Iterator[None]:
    """The first signal to stop raises KeyboardInterrupt. A closed terminal sends more, while we tidy up."""

    def interrupt(*_: object) -> NoReturn:
        for number in _STOPS:
            signal.signal(number, signal.SIG_IGN)
        raise KeyboardInterrupt

    with _handling_stops(interrupt):
        yield


@contextmanager
def uninterrupted() -> Iterator[None]:
    with _handling_stops(signal.SIG_IGN):
        yield


@contextmanager
def _handling_stops(handler: Any) -> Iterator[None]:
    heeded = [number for number in _STOPS if signal.getsignal(number) != signal.SIG_IGN]  # not under nohup
    before = {number: signal.signal(number, handler) for number in heeded}
    try:
        yield
    finally:
        for number, earlier in before.items():
            signal.signal(number, earlier)
