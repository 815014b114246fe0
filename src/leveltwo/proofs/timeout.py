"""A limit on the time of a check. A signal would work neither on Windows nor outside the main thread."""

import ctypes
import threading
from collections.abc import Iterator
from contextlib import contextmanager


class OutOfTime(BaseException):
    """Not an `Exception`, which SymPy would catch and carry on from."""


@contextmanager
def within(seconds: float | None) -> Iterator[None]:
    arguments = ctypes.c_ulong(threading.get_ident()), ctypes.py_object(OutOfTime)
    timer = threading.Timer(seconds or 0, ctypes.pythonapi.PyThreadState_SetAsyncExc, arguments)
    if seconds:
        timer.start()
    try:
        yield
    finally:
        timer.cancel()
