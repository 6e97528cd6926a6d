"""A vault's history of changes. Unlike the search index, it cannot be rebuilt."""

import logging
import math
import sqlite3
import threading
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import TypeVar

from vault_runner.clock import Clock
from vault_runner.errors import Refused, VaultRunnerError
from vault_runner.vault.changes.change_set import ChangeSet
from vault_runner.vault.history import database
from vault_runner.vault.history.period import Period, read_period
from vault_runner.vault.history.recorder import Recorder
from vault_runner.vault.paths import is_note
from vault_runner.vault.privacy.visibility import Visibility
from vault_runner.vault.vault import Vault

T = TypeVar("T")

_log = logging.getLogger(__name__)
_BUSY = ("SQLITE_BUSY", "SQLITE_LOCKED")
_DAMAGED = ("SQLITE_CORRUPT", "SQLITE_NOTADB")
_MAX_TRIES = 1000  # about a minute
_LOOK_SECONDS = 300


class History:
    """Methods block, and are thread-safe. Processes may share `file`.

    A *look* compares the notes with the texts that are kept, and records what differs. What a note
    went through between two looks is one change.
    """

    def __init__(self, vault: Vault, file: Path, clock: Clock) -> None:
        self._vault = vault
        self._file = file
        self._clock = clock
        self._closed = threading.Event()
        self._is_touched = True
        self._looked_at = self._quiet_at = -math.inf

    def period(
        self,
        since: float,
        until: float = math.inf,
        wanted: Callable[[str], bool] = bool,
        visibility: Visibility | None = None,
    ) -> Period:
        """Look, and give what changed from `since` up to `until` in, into or out of `wanted`.

        A note is left out if `visibility` withholds it as it is now, or as at any time since.
        """
        return self._after_a_look(lambda db: read_period(db, since, until, wanted, visibility))

    def last_changed(self) -> dict[str, float]:
        """Look, and give the time at which each note's text last changed."""
        query = "SELECT path, changed FROM notes WHERE id IN (SELECT id FROM texts)"
        return self._after_a_look(lambda db: dict(db.execute(query)))

    def renamed(self) -> list[tuple[str, str]]:
        """Look, and pair each path that a note has left with its path now, the oldest first."""
        query = """SELECT source, path FROM changes JOIN notes ON notes.id = note
            WHERE source IS NOT target AND source != path ORDER BY changes.id"""
        return self._after_a_look(lambda db: db.execute(query).fetchall())

    def keep_up(self, is_watched: bool = False) -> None:
        """Look, if the last look was some minutes ago. A failure is only logged.

        In a vault that `is_watched`, there is no need to until `touch` has been called.
        """

        def look_if_due(db: sqlite3.Connection) -> None:
            [looked] = db.execute("SELECT looked FROM state").fetchone()
            if looked is None or not is_recent(looked):
                self._look(db)

        def is_recent(time: float) -> bool:
            return 0 <= self._clock().timestamp() - time < _LOOK_SECONDS

        if is_watched and not self._is_touched:
            self._quiet_at = self._clock().timestamp()
        elif not is_recent(self._looked_at):
            self._try(look_if_due)

    def touch(self) -> None:
        """Some file may have changed."""
        self._is_touched = True

    def landed(self, changes: ChangeSet, job: str) -> None:
        """Record changes as a job's own. A failure is only logged, and leaves them unmarked."""

        def record(db: sqlite3.Connection) -> None:
            recorder = self._recorder(db)
            for change in changes:
                if is_note(change.path):
                    recorder.landed(change, job)

        if changes:
            self._try(record)

    def close(self) -> None:
        self._closed.set()

    def _after_a_look(self, read: Callable[[sqlite3.Connection], T]) -> T:
        def work(db: sqlite3.Connection) -> T:
            self._look(db)
            return read(db)

        return self._transact(work)

    def _look(self, db: sqlite3.Connection) -> None:
        started = self._clock().timestamp()
        self._is_touched = False
        try:
            self._recorder(db).look(self._check_open)
        except BaseException:
            self.touch()
            raise
        self._looked_at = self._quiet_at = started

    def _recorder(self, db: sqlite3.Connection) -> Recorder:
        return Recorder(self._vault, db, self._clock().timestamp(), self._quiet_at)

    def _try(self, work: Callable[[sqlite3.Connection], None]) -> None:
        try:
            self._transact(work)
        except VaultRunnerError as error:
            if not self._closed.is_set():
                _log.warning("%s", error)

    def _transact(self, work: Callable[[sqlite3.Connection], T]) -> T:
        """Do `work` under the write lock. A damaged file is set aside, and a new one begun."""
        tries = 0
        while True:
            self._check_open()
            self._vault.check_present()
            try:
                with closing(database.begin(self._file)) as db, db:
                    return work(db)
            except (sqlite3.Error, OSError) as error:
                tries += 1
                name = getattr(error, "sqlite_errorname", "") if tries < _MAX_TRIES else ""
                if name.startswith(_DAMAGED):
                    _log.warning("The history at %s is damaged, and begins anew.", self._file)
                    self._file.replace(self._file.with_suffix(".damaged"))
                elif not name.startswith(_BUSY):
                    raise Refused(
                        f"The history of changes at {self._file} cannot be used: {error}. Check "
                        "that its folder can be written and that the disk has room."
                    ) from error

    def _check_open(self) -> None:
        if self._closed.is_set():
            raise Refused("The history is closed, because Vault Runner is stopping.")
