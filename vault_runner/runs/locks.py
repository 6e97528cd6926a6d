"""The OS locks that tell a live process from a dead one."""

import secrets
import threading
from contextlib import suppress
from pathlib import Path

from filelock import FileLock, Timeout


def is_held(lock_file: Path) -> bool:
    try:
        with FileLock(lock_file, blocking=False):
            return False
    except Timeout:
        return True


class Ownership:
    """The lock that shows a process's runs to be alive. The OS frees it when the process ends."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._id = secrets.token_hex(8)
        self._lock = FileLock(self._file(self._id), thread_local=False)
        self._taking = threading.Lock()

    @property
    def id(self) -> str:
        """This process's id. Reading it takes the lock, so no owner in the ledger seems dead."""
        with self._taking:
            if not self._lock.is_locked:
                self._lock.acquire()
        return self._id

    def is_mine(self, owner: str | None) -> bool:
        return owner == self._id

    def is_alive(self, owner: str) -> bool:
        if self.is_mine(owner) or is_held(self._file(owner)):
            return True
        self._remove(owner)
        return False

    def release(self) -> None:
        if self._lock.is_locked:
            self._lock.release(force=True)
            self._remove(self._id)

    def _file(self, owner: str) -> Path:
        return self._folder / f"{owner}.lock"

    def _remove(self, owner: str) -> None:
        with suppress(OSError):  # on Windows, another process may be looking at it
            self._file(owner).unlink()
