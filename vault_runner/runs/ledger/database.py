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
from vault_runner.files import flush_file
from vault_runner.runs.ledger.schema import MIGRATIONS

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MILLISECOND = timedelta(milliseconds=1)
_SETTINGS = """
    PRAGMA fullfsync = ON;       -- see files.flush_to_disk
    PRAGMA synchronous = NORMAL; -- see Database.flush
    PRAGMA temp_store = MEMORY;  -- or each savepoint and subquery prepares for a file"""


def instant(milliseconds: int) -> datetime:
    return _EPOCH + milliseconds * _MILLISECOND


def instant_or_none(milliseconds: int | None) -> datetime | None:
    return None if milliseconds is None else instant(milliseconds)


def is_damage(error: BaseException) -> bool:
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    return code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


def is_busy(error: BaseException) -> bool:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF == sqlite3.SQLITE_BUSY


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


class _Writing(threading.local):
    connection: _Connection | None = None
    """The one on which this thread has begun a transaction."""


class Database:
    """The file, shared by threads. A datetime may be passed wherever an instant goes.

    The event loop has a connection that waits for no lock. Threads have one for reads and one for
    writes, so a read never waits for a write. In a transaction, a read sees what that has written.
    """

    def __init__(self, file: Path) -> None:
        self.file = file
        self._connections = [_Connection(file) for _ in range(3)]
        self._of_loop, self._for_reads, self._for_writes = self._connections
        self._writing = _Writing()
        try:
            for connection in self._connections:
                connection.sqlite.executescript(_SETTINGS)
            if self._version() < len(MIGRATIONS):
                self._migrate()
            self._of_loop.all("PRAGMA busy_timeout = 0")
        except BaseException:
            self.close()
            raise

    @property
    def in_transaction(self) -> bool:
        """Whether this thread is in one."""
        connection = self._writing.connection
        return connection is not None and connection.sqlite.in_transaction

    def data_version(self) -> tuple[int, int]:
        """What differs after any change, by this process or another."""
        return self._read_on_loop("PRAGMA data_version")[0][0], self._of_loop.sqlite.total_changes

    def all(self, sql: str, *values: Any) -> list[sqlite3.Row]:
        """The rows of a read. A write that returns rows must be inside a `transaction`."""
        if connection := self._writing.connection:
            return connection.all(sql, *values)
        return (self._read_on_loop if is_on_event_loop() else self._for_reads.all)(sql, *values)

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
        with (connection := self._writing.connection or self._for_writes).lock:
            return connection.sqlite.execute(sql, _bound(values)).rowcount > 0

    def change_many(self, sql: str, each: Iterable[Sequence[Any]]) -> None:
        """Run a write once for each set of plain values. Blocks."""
        with self.transaction():
            (self._writing.connection or self._for_writes).sqlite.executemany(sql, each)

    @contextmanager
    def transaction(self, durable: bool = False, waits: bool = True) -> Iterator[None]:
        """One transaction, which survives a kill, and with `durable` a power cut too.

        It waits for the write lock, or without `waits` raises an error that `is_busy`.
        """
        if self.in_transaction:
            yield
            return
        with (connection := self._for_writes if waits else self._of_loop).lock:
            try:
                connection.all("BEGIN IMMEDIATE")
                self._writing.connection = connection
                yield
                connection.sqlite.commit()
            finally:
                self._writing.connection = None
                connection.sqlite.rollback()
        if durable:
            self.flush()

    def flush(self) -> None:
        """Make every commit so far outlast a power cut. Blocks, but holds no lock.

        SQLite's `synchronous = FULL` flushes the same file, but keeps other writers waiting.
        """
        try:
            flush_file(f"{self.file}-wal")
        except OSError as error:
            raise sqlite3.OperationalError(f"it could not be flushed ({error.strerror})") from error

    def close(self) -> None:
        for connection in self._connections:
            with connection.lock:
                connection.sqlite.close()

    def _read_on_loop(self, sql: str, *values: Any) -> list[sqlite3.Row]:
        try:
            return self._of_loop.all(sql, *values)
        except sqlite3.OperationalError as error:
            if not is_busy(error):
                raise
            return self._for_reads.all(sql, *values)  # SQLite is recovering from a killed process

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
            self._for_writes.all("PRAGMA journal_mode = WAL")
            steps, newest = "".join(MIGRATIONS[self._version() :]), len(MIGRATIONS)
            script = f"BEGIN; {steps} PRAGMA user_version = {newest}; COMMIT"
            self._for_writes.sqlite.executescript(script)


class LedgerTable:
    def __init__(self, database: Database) -> None:
        self._db = database


def _bound(values: tuple[Any, ...]) -> list[Any]:
    return [(v - _EPOCH) // _MILLISECOND if isinstance(v, datetime) else v for v in values]
