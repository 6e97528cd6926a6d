"""What is kept from one run to the next: values, and events not yet run."""

import json
from typing import Any, Generic, NamedTuple, TypeVar, cast

from vault_runner.runs.ledger.database import LedgerTable

T = TypeVar("T")


class ValueKey(Generic[T]):
    """Where one JSON value of type T is kept."""

    def __init__(self, scope: str, key: str) -> None:
        self.scope, self.key = scope, key


class HostKey(ValueKey[T]):
    def __init__(self, key: str) -> None:
        super().__init__("host", key)


class JobKey(str, Generic[T]):
    """A key under which each job keeps a value of type T."""

    def of(self, job_id: str) -> ValueKey[T]:
        return ValueKey(job_scope(job_id), self)


class RunKey(str, Generic[T]):
    def of(self, run_id: str) -> ValueKey[T]:
        return ValueKey(f"run:{run_id}", self)


def job_scope(job_id: str) -> str:
    return f"job:{job_id}"


class StoredValues(LedgerTable):
    """Small JSON values, under the host, a job, a run or a plugin. Setting None removes one."""

    def get(self, where: ValueKey[T]) -> T | None:
        sql = "SELECT value FROM memos WHERE scope = ? AND key = ?"
        stored = self._db.value(sql, where.scope, where.key)
        return None if stored is None else cast(T, json.loads(stored))

    def set(self, where: ValueKey[T], value: T | None) -> None:
        if value is None:
            self._db.change("DELETE FROM memos WHERE scope = ? AND key = ?", where.scope, where.key)
        else:
            sql = "INSERT OR REPLACE INTO memos VALUES (?, ?, ?)"
            self._db.change(sql, where.scope, where.key, json.dumps(value))

    def set_if_new(self, where: ValueKey[T], value: T | None) -> bool:
        """Set it only if `value` differs from what is there, and return whether it did."""
        if self.get(where) == value:
            return False
        self.set(where, value)
        return True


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
