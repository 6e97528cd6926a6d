"""What is carried from one run to the next: memos, file markers, and events not yet run."""

import json
from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

from vault_runner.runs.ledger.database import LedgerTable

MarkerKind = Literal["watch", "event"]
HOST = "host"


def job_scope(job_id: str) -> str:
    return f"job:{job_id}"


def run_scope(run_id: str) -> str:
    return f"run:{run_id}"


class Memos(LedgerTable):
    """Small JSON values, under the host, a job, a run or a plugin. None is no value."""

    def get(self, scope: str, key: str) -> Any:
        stored = self._db.value("SELECT value FROM memos WHERE scope = ? AND key = ?", scope, key)
        return None if stored is None else json.loads(stored)

    def set(self, scope: str, key: str, value: Any) -> None:
        if value is None:
            self._db.change("DELETE FROM memos WHERE scope = ? AND key = ?", scope, key)
        else:
            sql = "INSERT OR REPLACE INTO memos VALUES (?, ?, ?)"
            self._db.change(sql, scope, key, json.dumps(value))

    def set_if_new(self, scope: str, key: str, value: Any) -> bool:
        """Whether `value` differs from what was there. When it does not, nothing is written."""
        if self.get(scope, key) == value:
            return False
        self.set(scope, key, value)
        return True


class Markers(LedgerTable):
    """The content of each file as a job last dealt with it."""

    def get(self, job_id: str, kind: MarkerKind) -> dict[str, str]:
        sql = "SELECT path, digest FROM markers WHERE job_id = ? AND kind = ?"
        return self._db.pairs(sql, job_id, kind)

    def move(self, job_id: str, kind: MarkerKind, digests: Mapping[str, str | None]) -> None:
        with self._db.transaction():
            for path, digest in digests.items():
                if digest is None:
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
        row = self._db.one(
            """DELETE FROM inbox WHERE seq = (SELECT min(seq) FROM inbox WHERE job_id = ?)
            RETURNING event, depth""",
            job_id,
        )
        return QueuedEvent(json.loads(row["event"]), row["depth"]) if row else None

    def clear(self, job_id: str) -> None:
        self._db.change("DELETE FROM inbox WHERE job_id = ?", job_id)
