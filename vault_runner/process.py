"""Tuning of the Python process itself. Each function gives its reason."""

import gc
import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def importing_quickly() -> Iterator[None]:
    """Pause the garbage collector inside, and exempt all that exists afterwards.

    Imports make many objects that never die, and searching them takes a tenth of a quick command.
    """
    gc.disable()
    try:
        yield
    finally:
        if not gc.get_freeze_count():
            gc.freeze()
        gc.enable()


def return_freed_memory() -> None:
    """Hand freed memory back to the system. glibc keeps what each thread frees, so a host grows."""
    import ctypes

    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)


def exit_within(seconds: float, status: int) -> None:
    """End the process by then. Python would wait for a thread that is stuck in a tool."""
    timer = threading.Timer(seconds, os._exit, [status])
    timer.daemon = True
    timer.start()
