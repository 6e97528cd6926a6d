"""Tuning of the Python process itself. Each function gives its reason."""

import gc
import io
import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

_M_TRIM_THRESHOLD = -1
_freeze_once = cache(gc.freeze)


@contextmanager
def importing_quickly() -> Iterator[None]:
    """Pause the garbage collector inside, and exempt all that exists afterwards.

    Imports make many objects that never die, and searching them takes a tenth of a quick command.
    """
    gc.disable()
    try:
        yield
    finally:
        _freeze_once()
        gc.enable()


@contextmanager
def collecting_no_garbage() -> Iterator[None]:
    """For a second's work that makes a row of every note. Searching those takes a fifth of it."""
    gc.disable()
    try:
        yield
    finally:
        gc.enable()


def pipe_as_utf8() -> None:
    """Windows gives a pipe or a file its old code page, which lacks most characters."""
    if sys.platform == "win32" and "PYTHONIOENCODING" not in os.environ:
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper) and stream.encoding != "utf-8":
                stream.reconfigure(encoding="utf-8", errors=stream.errors)


def return_freed_memory() -> None:
    """Hand freed memory back to the system. glibc keeps what each thread frees, so a host grows."""
    import ctypes

    if sys.platform == "linux" and hasattr(libc := ctypes.CDLL(None), "malloc_trim"):
        # A trim misses the end of each thread's heap. Unless it is set, glibc spares more and more.
        libc.mallopt(_M_TRIM_THRESHOLD, 128 * 1024)
        libc.malloc_trim(0)


def supervised(command: list[str]) -> list[str]:
    """The command under `supervisor.py`, to be started in a session of its own."""
    if sys.platform == "win32":
        return command
    script = os.path.join(os.path.dirname(__file__), "supervisor.py")
    return [sys.executable, "-I", "-S", script, str(os.getpid()), *command]


def exit_within(seconds: float, status: int) -> None:
    """End the process by then. Python would wait for a thread that is stuck in a tool."""
    timer = threading.Timer(seconds, os._exit, [status])
    timer.daemon = True
    timer.start()
