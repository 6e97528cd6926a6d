"""Each job's place in its schedule, and the slots that have been claimed."""

import sqlite3
from datetime import datetime
from typing import NamedTuple

from vault_runner.runs.ledger.database import LedgerTable, instant, instant_or_none


class JobState(NamedTuple):
    id: str
    fingerprint: str
    enabled: bool
    anchor: datetime
    check_at: datetime | None
    cleared: int = 0


class JobStates(LedgerTable):
    def all(self) -> dict[str, JobState]:
        return {row["id"]: _state(row) for row in self._db.all("SELECT * FROM jobs")}

    def get(self, job_id: str) -> JobState | None:
        row = self._db.one("SELECT * FROM jobs WHERE id = ?", job_id)
        return _state(row) if row else None

    def possibly_due(self, now: datetime) -> list[JobState]:
        """The jobs that may be due, and those whose anchor is ahead of the clock."""
        sql = "SELECT * FROM jobs WHERE check_at <= ? UNION SELECT * FROM jobs WHERE anchor > ?"
        states = map(_state, self._db.all(sql, now, now))
        return sorted(states, key=lambda state: -(state.check_at or now).timestamp())

    def save(self, state: JobState) -> None:
        self._db.change("INSERT OR REPLACE INTO jobs VALUES (?, ?, ?, ?, ?, ?)", *state)

    def claim(self, job_id: str, slot: datetime) -> bool:
        """Claim a slot. False if it was claimed before."""
        return self._db.change("INSERT OR IGNORE INTO claims VALUES (?, ?)", job_id, slot)

    def release(self, job_id: str, slot: datetime) -> None:
        self._db.change("DELETE FROM claims WHERE job_id = ? AND slot = ?", job_id, slot)

    def is_claimed(self, job_id: str, slot: datetime) -> bool:
        sql = "SELECT 1 FROM claims WHERE job_id = ? AND slot = ?"
        return self._db.one(sql, job_id, slot) is not None


def _state(row: sqlite3.Row) -> JobState:
    id, fingerprint, enabled, anchor, check_at, cleared = row
    return JobState(
        id, fingerprint, bool(enabled), instant(anchor), instant_or_none(check_at), cleared
    )
