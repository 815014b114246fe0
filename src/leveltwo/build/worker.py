"""One job of a build: ``worker.py PID chapters FOLDER NOTEBOOK...`` or ``worker.py PID pages CUE FOLDER``.

PID is the build's. Each job imports its own library, which takes seconds.
"""

import gc
import importlib
import os
import signal
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil

IN_A_CELL = " in code cell "  # begins the report of a failure, after whatever the kernel has logged
_WATCH_SECONDS = 0.2
_REPLY_SECONDS = 0.02
_NEEDED_BY_SPHINX = ("jupyter_book.sphinx", "myst_nb.sphinx_ext", "leveltwo.display")  # the slowest imports
_LINES_SHOWN = 8  # of a cell that failed


class _Exited(Exception):
    """A cell asked its kernel to stop."""


def run_chapters(folder: Path, *chapters: Path) -> None:
    """Run the notebooks in turn, and write each into ``folder`` when it has finished.

    They share a kernel, so that each library is imported once, and each claim is checked once. None sees
    the variables of another.
    """
    import nbformat
    from jupyter_client.kernelspec import KernelSpecManager
    from jupyter_client.manager import AsyncKernelManager
    from nbclient.util import run_sync

    # With no folder of kernels it takes this interpreter. The reader's "python3" may be another.
    kernel = AsyncKernelManager(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))
    try:
        for path in chapters:
            nbformat.write(_executed(nbformat.read(path, as_version=4), kernel), path)
            _forget_variables(kernel)
            path.rename(folder / path.name)
    finally:
        if kernel.has_kernel:
            run_sync(kernel.shutdown_kernel)()


def _forget_variables(kernel: Any) -> None:
    """This also numbers the next chapter's cells from 1."""
    from nbclient.util import run_sync

    client = kernel.blocking_client()
    client.start_channels()
    # What survives is in the proofs' caches, which Python would search for garbage again and again.
    client.execute("get_ipython().reset(); __import__('gc').freeze()", silent=True)
    while not client.shell_channel.msg_ready():
        if not run_sync(kernel.is_alive)():
            sys.exit("The kernel died after the last cell.")
        time.sleep(_REPLY_SECONDS)
    client.stop_channels()


def _executed(notebook: Any, kernel: Any) -> Any:
    """Papermill is never given a path, which it would read as a template."""
    import papermill
    from nbclient.exceptions import DeadKernelError

    started: list[str] = []

    def refuse_an_exit(execute_reply: dict[str, Any], **_: Any) -> None:
        """Papermill takes sys.exit(0) for a success. IPython's exit() even lets the next cells start."""
        reply = execute_reply["content"]
        asked = any(payload["source"] == "ask_exit" for payload in reply.get("payload", []))
        if asked or reply.get("ename") == "SystemExit":
            raise _Exited

    try:
        executed = papermill.execute_notebook(
            notebook,
            None,
            progress_bar=False,
            km=kernel,
            on_cell_execute=lambda cell, cell_index: started.append(cell.source),
            on_cell_executed=refuse_an_exit,
        )
    except _Exited:
        sys.exit(_failure(started, "It called sys.exit or exit, so the chapter did not finish."))
    except papermill.PapermillExecutionError as error:
        sys.exit(_failure(started, f"{error.ename}: {error.evalue}"))
    except DeadKernelError:
        sys.exit(_failure(started, "The kernel died."))
    del executed.metadata["papermill"]
    for cell in executed.cells:
        cell.metadata.pop("papermill", None)
        cell.metadata.pop("execution", None)
    return executed


def _failure(started: list[str], cause: str) -> str:
    source = "".join(f"\n    {line}" for line in started[-1].splitlines()[:_LINES_SHOWN])
    return f"{IN_A_CELL}{len(started)}:{source}\n{cause}"


def write_pages(cue: Path, folder: Path) -> None:
    """Import what Sphinx will need once ``cue`` exists, and begin once ``folder`` does."""
    _wait_for(cue)
    gc.disable()  # Sphinx keeps nearly all that it makes, so a search for garbage only costs time
    from jupyter_book.cli.main import main

    for module in _NEEDED_BY_SPHINX:
        importlib.import_module(module)
    _wait_for(folder)
    main(
        ["build", str(folder), "--warningiserror", "--nitpick", "--keep-going", "--quiet"],
        standalone_mode=False,
    )
    os._exit(0)  # the pages are written, and freeing the memory would take seconds


def _wait_for(path: Path) -> None:
    while not path.exists():
        time.sleep(_WATCH_SECONDS)


def _stop_with(pid: int) -> None:
    """A build that is killed outright cannot stop its jobs, so they watch for it."""
    with suppress(psutil.NoSuchProcess):
        build = psutil.Process(pid)
        while build.is_running() and build.status() != psutil.STATUS_ZOMBIE:
            time.sleep(_WATCH_SECONDS)
    signal.raise_signal(signal.SIGTERM)  # on Windows, os.kill would skip the handler


if __name__ == "__main__":
    pid, job, *arguments = sys.argv[1:]
    # An interrupt lets `run_chapters` shut down its kernel and the kernel's workers.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    threading.Thread(target=_stop_with, args=[int(pid)], daemon=True).start()
    if job == "chapters":
        run_chapters(*map(Path, arguments))
    else:
        write_pages(*map(Path, arguments))
