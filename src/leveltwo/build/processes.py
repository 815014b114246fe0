"""Runs jobs side by side, and leaves none running after a failure or an interrupt."""

import os
import signal
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NoReturn

from leveltwo.build import worker

_MOST_AT_ONCE = 4
_POLL_SECONDS = 0.05
_GRACE_SECONDS = 8  # Jupyter gives a kernel five to shut down
# Ctrl-C, `kill` and a closed terminal. Windows has no SIGHUP.
_STOPS = [number for number in signal.Signals if number.name in ("SIGINT", "SIGTERM", "SIGHUP")]


@contextmanager
def running(job: str, paths: list[Path]) -> Iterator[Iterator[tuple[Path, bool, str]]]:
    """Do the worker's job on each path. Gives an iterator over (path, success, output), as they finish."""
    active: dict[Path, subprocess.Popen[bytes]] = {}

    def finished() -> Iterator[tuple[Path, bool, str]]:
        waiting = list(paths)
        while waiting or active:
            while waiting and len(active) < min(os.cpu_count() or 1, _MOST_AT_ONCE):
                path = waiting.pop(0)
                active[path] = _start(job, path)
            for path, process in list(active.items()):
                ended, output = process.poll() is not None, _output_so_far(process)
                if ended:
                    yield path, active.pop(path).returncode == 0, output

    try:
        yield finished()
    finally:
        for process in active.values():
            process.terminate()
        for process in active.values():
            try:
                process.communicate(timeout=_GRACE_SECONDS)
            except subprocess.TimeoutExpired:
                process.kill()
                process.wait()


def _start(job: str, path: Path) -> subprocess.Popen[bytes]:
    return subprocess.Popen(
        [sys.executable, "-P", worker.__file__, job, path],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,  # a log file could not tell of a full disk
        stderr=subprocess.STDOUT,
        env=os.environ | {"NO_COLOR": "1", "PYTHONIOENCODING": "utf-8"},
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
