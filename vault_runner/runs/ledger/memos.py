"""What is kept from one run to the next: memos, file markers, and events not yet run."""

import json
from collections.abc import Mapping
from typing import Any, Generic, Literal, NamedTuple, TypeVar, cast

from vault_runner.runs.ledger.database import LedgerTable

MarkerKind = Literal["watch", "event"]
T = TypeVar("T")


class Memo(Generic[T]):
    """Where one JSON value of type T is kept."""

    def __init__(self, scope: str, key: str) -> None:
        self.scope, self.key = scope, key


class HostMemo(Memo[T]):
    def __init__(self, key: str) -> None:
        super().__init__("host", key)


class JobMemo(str, Generic[T]):
    """A key under which each job keeps a value of type T."""

    def of(self, job_id: str) -> Memo[T]:
        return Memo(job_scope(job_id), self)


class RunMemo(str, Generic[T]):
    def of(self, run_id: str) -> Memo[T]:
        return Memo(f"run:{run_id}", self)


def job_scope(job_id: str) -> str:
    return f"job:{job_id}"


class Memos(LedgerTable):
    """Small JSON values, under the host, a job, a run or a plugin. Setting None removes one."""

    def get(self, memo: Memo[T]) -> T | None:
        sql = "SELECT value FROM memos WHERE scope = ? AND key = ?"
        stored = self._db.value(sql, memo.scope, memo.key)
        return None if stored is None else cast(T, json.loads(stored))

    def set(self, memo: Memo[T], value: T | None) -> None:
        if value is None:
            self._db.change("DELETE FROM memos WHERE scope = ? AND key = ?", memo.scope, memo.key)
        else:
            sql = "INSERT OR REPLACE INTO memos VALUES (?, ?, ?)"
            self._db.change(sql, memo.scope, memo.key, json.dumps(value))

    def set_if_new(self, memo: Memo[T], value: T | None) -> bool:
        """Set it only if `value` differs from what is there, and return whether it did."""
        if self.get(memo) == value:
            return False
        self.set(memo, value)
        return True


class Markers(LedgerTable):
    """A digest of each file's content, as it was when a job last dealt with it."""

    def get(self, job_id: str, kind: MarkerKind) -> dict[str, str]:
        sql = "SELECT path, digest FROM markers WHERE job_id = ? AND kind = ?"
        return self._db.pairs(sql, job_id, kind)

    def gone(self, job_id: str, path: str) -> str | None:
        """The digest that a file had when it last left the glob of an event job."""
        sql = "SELECT digest FROM markers WHERE job_id = ? AND kind = 'gone' AND path = ?"
        return cast(str | None, self._db.value(sql, job_id, path))

    def move(self, job_id: str, kind: MarkerKind, digests: Mapping[str, str | None]) -> None:
        with self._db.transaction():
            for path, digest in digests.items():
                if digest is None and kind == "event":
                    sql = """UPDATE OR REPLACE markers SET kind = 'gone'
                        WHERE job_id = ? AND kind = 'event' AND path = ?"""
                    self._db.change(sql, job_id, path)
                elif digest is None:
                    sql = "DELETE FROM markers WHERE job_id = ? AND kind = ? AND path = ?"
                    self._db.change(sql, job_id, kind, path)
                else:
                    sql = "INSERT OR REPLACE INTO markers VALUES (?, ?, ?, ?)"
                    self._db.change(sql, job_id, kind, path, digest)

    def clear(self, job_id: str, kind: MarkerKind) -> None:
        self._db.change("DELETE FROM markers WHERE job_id = ? AND kind = ?", job_id, kind)


class QueuedEvent(NamedTuple):
    event: dict[str, Any]
    depth: int


class Inbox(LedgerTable):
    """Signals and finished runs that a job has yet to be run for."""

    def add(self, job_id: str, event: dict[str, Any], depth: int) -> None:
        self._db.change(
            "INSERT INTO inbox VALUES (NULL, ?, ?, ?)", job_id, json.dumps(event), depth
        )

    def counts(self) -> dict[str, int]:
        return self._db.pairs("SELECT job_id, count(*) FROM inbox GROUP BY job_id")

    def take(self, job_id: str) -> QueuedEvent | None:
        with self._db.transaction():
            row = self._db.one(
                """DELETE FROM inbox WHERE seq = (SELECT min(seq) FROM inbox WHERE job_id = ?)
                RETURNING event, depth""",
                job_id,
            )
        return QueuedEvent(json.loads(row["event"]), row["depth"]) if row else None

    def clear(self, job_id: str) -> None:
        self._db.change("DELETE FROM inbox WHERE job_id = ?", job_id)
