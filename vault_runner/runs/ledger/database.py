"""The ledger's SQLite file: opening it, transactions, and instants as it stores them."""

import sqlite3
import threading
from collections.abc import Iterator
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


class Database:
    """One connection, shared by threads. A datetime may be passed wherever an instant goes."""

    def __init__(self, file: Path) -> None:
        self.file = file
        self._lock = threading.RLock()
        self._connection = sqlite3.connect(
            file, timeout=30, isolation_level=None, check_same_thread=False
        )
        self._connection.row_factory = sqlite3.Row
        try:
            if self._version() < len(MIGRATIONS):
                self._migrate()
            self.all("PRAGMA synchronous = NORMAL")
        except BaseException:
            self.close()
            raise

    def all(self, sql: str, *values: Any) -> list[sqlite3.Row]:
        with self._lock:
            return self._connection.execute(sql, _bound(values)).fetchall()

    def one(self, sql: str, *values: Any) -> sqlite3.Row | None:
        return next(iter(self.all(sql, *values)), None)

    def value(self, sql: str, *values: Any) -> Any:
        row = self.one(sql, *values)
        return row[0] if row else None

    def pairs(self, sql: str, *values: Any) -> dict[Any, Any]:
        """The second column by the first."""
        return {row[0]: row[1] for row in self.all(sql, *values)}

    def change(self, sql: str, *values: Any) -> bool:
        """Run a write, and return whether any row changed."""
        with self._lock:
            return self._connection.execute(sql, _bound(values)).rowcount > 0

    @contextmanager
    def transaction(self, durable: bool = False) -> Iterator[None]:
        """One transaction. It survives a killed process, and with `durable` a power cut too."""
        with self._lock:
            if self._connection.in_transaction:
                yield
                return
            if durable:
                self.all("PRAGMA synchronous = FULL")
            try:
                self.all("BEGIN IMMEDIATE")
                yield
                self._connection.commit()
            finally:
                self._connection.rollback()
                if durable:
                    self.all("PRAGMA synchronous = NORMAL")

    def close(self) -> None:
        with self._lock:
            self._connection.close()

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
            self.all("PRAGMA journal_mode = WAL")
            for number in range(self._version(), len(MIGRATIONS)):
                script = f"BEGIN; {MIGRATIONS[number]} PRAGMA user_version = {number + 1}; COMMIT"
                self._connection.executescript(script)


class LedgerTable:
    def __init__(self, database: Database) -> None:
        self._db = database


def _bound(values: tuple[Any, ...]) -> list[Any]:
    return [(v - _EPOCH) // _MILLISECOND if isinstance(v, datetime) else v for v in values]
