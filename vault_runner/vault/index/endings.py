"""Which kinds of file a vault has, told without waiting for the index."""

import posixpath
import threading
from collections.abc import Iterable
from datetime import datetime, timedelta
from itertools import islice

from vault_runner.clock import Clock
from vault_runner.vault.vault import Vault

_MOST_FILES = 10_000
_TRUSTED = timedelta(minutes=1)


class Endings:
    def __init__(self, vault: Vault, clock: Clock) -> None:
        self._vault, self._clock = vault, clock
        self._walking = threading.Lock()
        self._found: set[str] = set()
        self._is_whole = False
        self._walked_at: datetime | None = None

    def may_have(self, endings: Iterable[str], is_watched: bool) -> bool:
        """False only if no file has such an ending. A very large vault may have any."""
        with self._walking:
            now, last = self._clock(), self._walked_at
            if last is None or not (is_watched or last <= now < last + _TRUSTED):
                self._found, self._walked_at = set(), now
                paths = [entry.path for entry in islice(self._vault.walk(), _MOST_FILES)]
                self._found.update(set(map(_ending, paths)))
                self._is_whole = len(paths) < _MOST_FILES
            return not (self._is_whole and self._found.isdisjoint(endings))

    def touch(self, paths: Iterable[str] | None) -> None:
        """Take in files that have changed. None, or a folder's path, stands for any."""
        endings = {""} if paths is None else set(map(_ending, paths))
        if "" in endings:
            self._walked_at = None
        self._found.update(endings)


def _ending(path: str) -> str:
    return posixpath.splitext(path)[1].lower()
