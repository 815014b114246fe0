"""One job of a build, as a script: ``worker.py chapter NOTEBOOK`` or ``worker.py pages FOLDER``.

Each job imports its own library, which takes seconds.
"""

import os
import signal
import sys
import threading
import time
from pathlib import Path
from typing import Any

IN_A_CELL = " in code cell "  # begins the report of a failure, after whatever the kernel has logged
_WATCH_SECONDS = 0.2
_LINES_SHOWN = 8  # of a cell that failed


def run_chapter(path: Path) -> None:
    """Run the notebook in place. Papermill is never given the path, which it would read as a template."""
    import nbformat
    import papermill
    from jupyter_client.kernelspec import KernelSpecManager
    from jupyter_client.manager import AsyncKernelManager
    from nbclient.exceptions import DeadKernelError

    class OwnKernel(AsyncKernelManager):
        """This interpreter, since the reader's "python3" may belong to another environment."""

        def __init__(self, **options: Any) -> None:
            super().__init__(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]), **options)

    started: list[str] = []
    try:
        executed = papermill.execute_notebook(
            nbformat.read(path, as_version=4),
            None,
            progress_bar=False,
            kernel_manager_class=OwnKernel,
            on_cell_execute=lambda cell, cell_index: started.append(cell.source),
        )
    except papermill.PapermillExecutionError as error:
        sys.exit(_failure(started, f"{error.ename}: {error.evalue}"))
    except DeadKernelError:
        sys.exit(_failure(started, "The kernel died."))
    del executed.metadata["papermill"]
    for cell in executed.cells:
        cell.metadata.pop("papermill", None)
        cell.metadata.pop("execution", None)
    nbformat.write(executed, path)


def _failure(started: list[str], cause: str) -> str:
    source = "".join(f"\n    {line}" for line in started[-1].splitlines()[:_LINES_SHOWN])
    return f"{IN_A_CELL}{len(started)}:{source}\n{cause}"


def write_pages(folder: Path) -> None:
    from jupyter_book.cli.main import main

    main(["build", str(folder), "--warningiserror", "--nitpick", "--keep-going", "--quiet"])


def _stop_with(parent: int) -> None:
    """A build that is killed outright cannot stop its jobs, so they watch for it."""
    while os.getppid() == parent:
        time.sleep(_WATCH_SECONDS)
    os.kill(os.getpid(), signal.SIGTERM)


if __name__ == "__main__":
    # Interrupted, papermill shuts down its kernel and the kernel's workers.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    threading.Thread(target=_stop_with, args=[os.getppid()], daemon=True).start()
    {"chapter": run_chapter, "pages": write_pages}[sys.argv[1]](Path(sys.argv[2]))
