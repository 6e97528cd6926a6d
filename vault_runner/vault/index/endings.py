"""Which kinds of file a vault has. It never waits for the index to be built."""

import posixpath
import threading
from collections.abc import Callable, Iterable
from datetime import datetime, timedelta
from itertools import islice

from vault_runner.clock import Clock
from vault_runner.vault.vault import Vault

_MOST_FILES = 10_000
_TRUSTED = timedelta(minutes=1)


class Endings:
    def __init__(self, vault: Vault, clock: Clock, is_watched: Callable[[], bool]) -> None:
        self._vault, self._clock, self._is_watched = vault, clock, is_watched
        self._walking = threading.Lock()
        self._found: set[str] = set()
        self._is_whole = False
        self._walked_at: datetime | None = None

    @property
    def are_known(self) -> bool:
        """If not, call `look`."""
        return self._is_fresh() and not self._walking.locked()

    def look(self) -> None:
        """Blocks."""
        with self._walking:
            if not self._is_fresh():
                self._is_whole, self._found, self._walked_at = False, set(), self._clock()
                paths = [entry.path for entry in islice(self._vault.walk(), _MOST_FILES)]
                self._found.update(set(map(_ending, paths)))
                self._is_whole = len(paths) < _MOST_FILES

    def may_have(self, *endings: str) -> bool:
        """False only if no file had such an ending, as `.csv`. A very large vault may have any."""
        return not (self._is_whole and self._found.isdisjoint(endings))

    def touch(self, paths: Iterable[str] | None) -> None:
        """Take in files that have changed. None, or a folder's path, stands for any."""
        endings = {""} if paths is None else set(map(_ending, paths))
        if "" in endings:
            self._walked_at = None
        self._found.update(endings)

    def _is_fresh(self) -> bool:
        now, last = self._clock(), self._walked_at
        return last is not None and (self._is_watched() or last <= now < last + _TRUSTED)


def _ending(path: str) -> str:
    return posixpath.splitext(path)[1].lower()
