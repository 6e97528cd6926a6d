"""What happened, in order: scheduler decisions, the steps of each run, and each job's chat."""

import sqlite3
from datetime import datetime
from typing import Literal, NamedTuple

from vault_runner.clock import Clock
from vault_runner.errors import masked
from vault_runner.runs.ledger.database import Database, instant

Role = Literal["user", "agent", "report"]
_LAST_SEQ = 2**63 - 1
_MAX_MESSAGE = 500
_MAX_DETAIL = 20_000


class LogEntry(NamedTuple):
    seq: int
    at: datetime
    job_id: str | None
    run_id: str | None
    kind: str
    message: str
    detail: str


class Events:
    def __init__(self, database: Database, clock: Clock) -> None:
        self._db = database
        self._clock = clock

    def decided(
        self, job_id: str | None, kind: str, message: str, run_id: str | None = None
    ) -> None:
        self._add(job_id, run_id, True, kind, message, "")

    def step(self, run_id: str, kind: str, message: str, detail: str = "") -> None:
        message = masked(message)  # it may quote a tool's arguments
        short = message if len(message) <= _MAX_MESSAGE else message[:_MAX_MESSAGE] + "…"
        self._add(None, run_id, False, kind, short, detail[:_MAX_DETAIL])

    def of_run(self, run_id: str, after: int = 0) -> list[LogEntry]:
        sql = "SELECT * FROM events WHERE run_id = ? AND seq > ? ORDER BY seq"
        return [_event(row) for row in self._db.all(sql, run_id, after)]

    def decisions(
        self, job_id: str | None, limit: int, before: int | None = None
    ) -> list[LogEntry]:
        """Newest first."""
        where, values = ("AND job_id = ?", [job_id]) if job_id else ("", [])
        sql = f"SELECT * FROM events WHERE decision {where} AND seq < ? ORDER BY seq DESC LIMIT ?"
        return [_event(row) for row in self._db.all(sql, *values, before or _LAST_SEQ, limit)]

    def _add(self, *values: object) -> None:
        sql = "INSERT INTO events VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)"
        self._db.change(sql, self._clock(), *values)


def _event(row: sqlite3.Row) -> LogEntry:
    seq, at, job_id, run_id, _, kind, message, detail = row
    return LogEntry(seq, instant(at), job_id, run_id, kind, message, detail)


class ChatEntry(NamedTuple):
    seq: int
    at: datetime
    role: Role
    text: str
    run_id: str | None
    unread: bool


class Messages:
    def __init__(self, database: Database, clock: Clock) -> None:
        self._db = database
        self._clock = clock

    def add(
        self, job_id: str, role: Role, text: str, run_id: str | None = None, unread: bool = False
    ) -> None:
        sql = "INSERT INTO messages VALUES (NULL, ?, ?, ?, ?, ?, ?)"
        self._db.change(sql, job_id, self._clock(), role, text, run_id, unread)

    def latest(self, job_id: str, limit: int) -> list[ChatEntry]:
        """Oldest first."""
        sql = "SELECT * FROM messages WHERE job_id = ? ORDER BY seq DESC LIMIT ?"
        return [
            ChatEntry(seq, instant(at), role, text, run_id, bool(unread))
            for seq, _, at, role, text, run_id, unread in self._db.all(sql, job_id, limit)[::-1]
        ]

    def has_unread(self, job_id: str) -> bool:
        return bool(
            self._db.one("SELECT 1 FROM messages WHERE job_id = ? AND unread LIMIT 1", job_id)
        )

    def mark_read(self, job_id: str) -> None:
        self._db.change("UPDATE messages SET unread = 0 WHERE job_id = ? AND unread", job_id)
