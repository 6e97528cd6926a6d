"""The ledger's SQLite file: opening it, transactions, and instants as it stores them."""

import asyncio
import sqlite3
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from filelock import FileLock

from vault_runner.errors import Invalid
from vault_runner.runs.ledger.schema import MIGRATIONS

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MILLISECOND = timedelta(milliseconds=1)


def instant(milliseconds: int) -> datetime:
    return _EPOCH + milliseconds * _MILLISECOND


def instant_or_none(milliseconds: int | None) -> datetime | None:
    return None if milliseconds is None else instant(milliseconds)


def is_damage(error: BaseException) -> bool:
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    return code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


def is_on_event_loop() -> bool:
    try:
        return bool(asyncio.get_running_loop())
    except RuntimeError:
        return False


class _Connection:
    """One connection, which threads take turns on."""

    def __init__(self, file: Path) -> None:
        self.lock = threading.RLock()
        self.sqlite = sqlite3.connect(
            file, timeout=30, isolation_level=None, check_same_thread=False
        )
        self.sqlite.row_factory = sqlite3.Row

    def all(self, sql: str, *values: Any) -> list[sqlite3.Row]:
        with self.lock:
            return self.sqlite.execute(sql, _bound(values)).fetchall()


class Database:
    """The file, shared by threads. A datetime may be passed wherever an instant goes.

    Reads have connections of their own, so they never wait for a write, and those of the event
    loop never wait for a thread's. Inside a transaction, a read sees what that has written.
    """

    def __init__(self, file: Path) -> None:
        self.file = file
        self._writing, self._loop_reading, self._reading = (_Connection(file) for _ in range(3))
        self._writing_thread: int | None = None
        try:
            self._writing.all("PRAGMA fullfsync = ON")  # see files.flush_to_disk
            if self._version() < len(MIGRATIONS):
                self._migrate()
            self._writing.all("PRAGMA synchronous = NORMAL")
        except BaseException:
            self.close()
            raise

    @property
    def in_transaction(self) -> bool:
        """Whether this thread is in one."""
        return self._writing_thread == threading.get_ident() and self._writing.sqlite.in_transaction

    def data_version(self) -> int:
        """A number that differs after any commit, by this process or another."""
        return int(self._loop_reading.all("PRAGMA data_version")[0][0])

    def all(self, sql: str, *values: Any) -> list[sqlite3.Row]:
        """The rows of a read. A write that returns rows must be inside a `transaction`."""
        if self.in_transaction:
            return self._writing.all(sql, *values)
        return (self._loop_reading if is_on_event_loop() else self._reading).all(sql, *values)

    def one(self, sql: str, *values: Any) -> sqlite3.Row | None:
        return next(iter(self.all(sql, *values)), None)

    def value(self, sql: str, *values: Any) -> Any:
        row = self.one(sql, *values)
        return row[0] if row else None

    def pairs(self, sql: str, *values: Any) -> dict[Any, Any]:
        """The second column by the first."""
        return {row[0]: row[1] for row in self.all(sql, *values)}

    def change(self, sql: str, *values: Any) -> bool:
        """Run a write, and return whether any row changed. Blocks."""
        with self._writing.lock:
            return self._writing.sqlite.execute(sql, _bound(values)).rowcount > 0

    def change_many(self, sql: str, each: Iterable[Sequence[Any]]) -> None:
        """Run a write once for each set of plain values. Blocks."""
        with self.transaction():
            self._writing.sqlite.executemany(sql, each)

    @contextmanager
    def transaction(self, durable: bool = False) -> Iterator[None]:
        """One transaction, which survives a kill, and with `durable` a power cut too. Blocks."""
        if self.in_transaction:
            yield
            return
        with self._writing.lock:
            if durable:
                self.change("PRAGMA synchronous = FULL")
            try:
                self.change("BEGIN IMMEDIATE")
                self._writing_thread = threading.get_ident()
                yield
                self._writing.sqlite.commit()
            finally:
                self._writing_thread = None
                self._writing.sqlite.rollback()
                if durable:
                    self.change("PRAGMA synchronous = NORMAL")

    def close(self) -> None:
        for connection in (self._reading, self._loop_reading, self._writing):
            with connection.lock:
                connection.sqlite.close()

    def _version(self) -> int:
        version = int(self.value("PRAGMA user_version"))
        if version > len(MIGRATIONS):
            raise Invalid(
                f"The ledger {self.file} has format version {version}, and this Vault Runner "
                f"reads up to {len(MIGRATIONS)}. Upgrade Vault Runner. It was left as it is."
            )
        return version

    def _migrate(self) -> None:
        # Switching to WAL does not wait for other connections, so processes take turns here.
        with FileLock(self.file.with_suffix(".lock")):
            self._writing.all("PRAGMA journal_mode = WAL")
            for number in range(self._version(), len(MIGRATIONS)):
                script = f"BEGIN; {MIGRATIONS[number]} PRAGMA user_version = {number + 1}; COMMIT"
                self._writing.sqlite.executescript(script)


class LedgerTable:
    def __init__(self, database: Database) -> None:
        self._db = database


def _bound(values: tuple[Any, ...]) -> list[Any]:
    return [(v - _EPOCH) // _MILLISECOND if isinstance(v, datetime) else v for v in values]
