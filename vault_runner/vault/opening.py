"""Opening a file without waiting long for it, since a cloud placeholder can block for good."""

import errno
import os
import stat
import sys
import threading
from concurrent.futures import Future, wait
from functools import cache
from io import BufferedReader
from pathlib import Path
from queue import SimpleQueue
from typing import BinaryIO

PATIENCE_SECONDS = 3.0
_MOST_STUCK = 200
_FIRST_READ_BYTES = 256 * 1024
_REMOTE_KINDS = ("fuse", "nfs", "cifs", "smb", "9p", "ceph", "afs", "coda", "virtiofs", "vboxsf")


@cache
def is_remote(device: int) -> bool:
    """Whether Linux lists the device as a network drive, or one that a program provides."""
    if sys.platform != "linux":
        return False
    try:
        mounts = Path("/proc/self/mountinfo").read_text(encoding="utf-8", errors="replace")
    except OSError:
        return False
    number = f"{os.major(device)}:{os.minor(device)}"
    return any(
        line.split()[2] == number and line.partition(" - ")[2].startswith(_REMOTE_KINDS)
        for line in mounts.splitlines()
    )


class Opener:
    """Opens files for reading. One that might block is opened by a thread that can be left behind.

    Only Linux can tell beforehand that a file will not block, and so spare it the thread.
    """

    def __init__(self) -> None:
        self._stuck: dict[str, Future[BinaryIO]] = {}

    def open(self, file: str) -> BinaryIO:
        """Raises TimeoutError if the file does not come, and at once for as long as it has not."""
        status = os.stat(file)
        if not (stat.S_ISREG(status.st_mode) or stat.S_ISDIR(status.st_mode)):
            raise OSError(errno.EINVAL, "it is not an ordinary file")
        if sys.platform == "linux" and not is_remote(status.st_dev) and file not in self._stuck:
            try:
                return open(file, "rb", _buffer_for(status), opener=_without_waiting)
            except BlockingIOError:  # a file server or a sync program holds a lease on it
                pass
        return self._open_in_thread(file, _buffer_for(status))

    def _open_in_thread(self, file: str, buffer: int) -> BinaryIO:
        if len(self._stuck) >= _MOST_STUCK:
            raise TimeoutError(errno.ETIMEDOUT, f"{_MOST_STUCK} other files have not opened yet")
        if file not in self._stuck:
            opening = _THREADS.open(file, buffer)
            # Files seldom block alone, and a scan must not wait the full time for each.
            if wait([opening], PATIENCE_SECONDS / (10 if self._stuck else 1)).done:
                return opening.result()
            self._stuck[file] = opening
            opening.add_done_callback(lambda _: self._drop(file, opening))
        raise TimeoutError(
            errno.ETIMEDOUT, "it does not open. If it is kept in the cloud, download it"
        )

    def _drop(self, file: str, opening: Future[BinaryIO]) -> None:
        self._stuck.pop(file, None)
        if not opening.exception():
            opening.result().close()


class _Threads:
    """Threads that do not hold up the program's exit, as those of an executor would."""

    def __init__(self) -> None:
        self._asked: SimpleQueue[tuple[str, int, Future[BinaryIO]]] = SimpleQueue()
        self._idle = threading.Semaphore(0)

    def open(self, file: str, buffer: int) -> Future[BinaryIO]:
        if not self._idle.acquire(blocking=False):
            threading.Thread(target=self._work, name="opener", daemon=True).start()
        opening: Future[BinaryIO] = Future()
        self._asked.put((file, buffer, opening))
        return opening

    def _work(self) -> None:
        while True:
            file, buffer, opening = self._asked.get()
            try:
                opening.set_result(_open_and_fetch(file, buffer))
            except OSError as error:
                opening.set_exception(error)
            self._idle.release()


_THREADS = _Threads()


def _buffer_for(status: os.stat_result) -> int:
    return min(status.st_size + 2, _FIRST_READ_BYTES)


def _without_waiting(file: str, flags: int) -> int:
    return os.open(file, flags | os.O_NONBLOCK)


def _open_and_fetch(file: str, buffer: int) -> BinaryIO:
    opened = BufferedReader(open(file, "rb", 0), buffer)  # noqa: SIM115
    try:
        opened.peek()  # some placeholders open at once, and block at the first read
    except OSError:
        opened.close()
        raise
    return opened
