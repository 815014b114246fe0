"""A limit on the processor time of a check, which a busy machine does not use up.

A signal would work neither on Windows nor outside the main thread.
"""

import ctypes
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial


class OutOfTime(BaseException):
    """Not an `Exception`, which SymPy would catch and carry on from."""


@contextmanager
def within(seconds: float) -> Iterator[None]:
    checking, done = threading.get_ident(), threading.Event()
    clock = time.process_time  # on macOS and Windows, one thread cannot read the clock of another
    if hasattr(time, "pthread_getcpuclockid"):
        clock = partial(time.clock_gettime, time.pthread_getcpuclockid(checking))
    deadline = clock() + seconds

    def watch() -> None:
        while not done.wait(0.05):  # seconds
            if clock() > deadline:
                ctypes.pythonapi.PyThreadState_SetAsyncExc(
                    ctypes.c_ulong(checking), ctypes.py_object(OutOfTime)
                )
                return

    threading.Thread(target=watch).start()
    try:
        yield
    finally:
        done.set()
