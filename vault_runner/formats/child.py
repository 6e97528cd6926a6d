"""A child process for work on files that strangers made, so that none can crash or stall the host.

Run as a module, this file is the child: it answers one call after another until its input ends.
"""

import faulthandler
import json
import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from pkgutil import resolve_name
from typing import Any, Self

from vault_runner.process import importing_quickly

MAX_MEMORY_BYTES = 2 * 1024**3


class ChildFailed(Exception):
    """The call gave no result. The message finishes a sentence that starts with "reading it"."""


class Child:
    """It starts at the first call, and again after a failure. One thread calls at a time."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._end()

    def call(self, function: Callable[..., Any] | str, *arguments: Any, seconds: float) -> Any:
        """What a module's function returns in the child, by way of JSON. This blocks.

        A function given as `module:name` is imported in the child alone.
        """
        process = self._process = self._process or _start()
        assert process.stdin
        assert process.stdout
        overdue = threading.Event()

        def give_up() -> None:
            overdue.set()
            process.kill()

        timer = threading.Timer(seconds, give_up)
        timer.daemon = True
        timer.start()
        line = b""
        name = function if isinstance(function, str) else _name_of(function)
        with suppress(OSError):  # a pipe breaks when the child ends
            pickle.dump((name, arguments, seconds), process.stdin)
            process.stdin.flush()
            line = process.stdout.readline()
        timer.cancel()
        if overdue.is_set() or not line.endswith(b"\n"):
            self._end()
            raise ChildFailed(
                f"took over {seconds:g} seconds"
                if overdue.is_set()
                else "crashed, or needed too much memory"
            )
        result, error = json.loads(line)
        if error:
            raise ChildFailed(f"failed with {error}")
        return result

    def kill(self) -> None:
        """Make a call in progress fail now. Any thread may do this."""
        if process := self._process:
            process.kill()

    def _end(self) -> None:
        process, self._process = self._process, None
        if process:
            with suppress(OSError), process:  # closes the pipes, and waits
                process.kill()


def _name_of(function: Callable[..., Any]) -> str:
    return f"{function.__module__}:{function.__name__}"


def _start() -> subprocess.Popen[bytes]:
    try:
        return subprocess.Popen(
            # -P: the working folder may be the vault, and no file there is to be imported.
            [sys.executable, "-P", "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            # Each further thread of NumPy's would take its share of the memory limit.
            env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
            start_new_session=True,  # Ctrl-C is for the parent
        )
    except OSError as error:
        raise ChildFailed(f"needs a process, and none could start: {error.strerror}") from error


def _serve() -> None:
    if sys.platform == "linux":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        with suppress(ValueError):  # the limit is lower already
            resource.setrlimit(resource.RLIMIT_AS, (MAX_MEMORY_BYTES, MAX_MEMORY_BYTES))
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what a library prints is no reply
    while True:
        try:
            name, arguments, seconds = pickle.load(sys.stdin.buffer)
        except EOFError:
            return
        # If the parent is killed meanwhile, nothing else would end a call that never returns.
        faulthandler.dump_traceback_later(seconds + 1, exit=True, file=2)
        reply: tuple[Any, str | None]
        try:
            with importing_quickly():
                function = resolve_name(name)
            reply = (function(*arguments), None)
        except Exception as error:
            reply = (None, f"{type(error).__name__}: {error}"[:200].rstrip(".: "))
        faulthandler.cancel_dump_traceback_later()
        replies.write(json.dumps(reply).encode() + b"\n")
        replies.flush()


if __name__ == "__main__":
    _serve()
