"""Runs in the ledger. Work is claimed, and ended, by a conditional update."""

import json
import sqlite3
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Any

from vault_runner.agent.limits import Usage
from vault_runner.errors import NotFound
from vault_runner.runs.ledger.database import LedgerTable, instant, instant_or_none
from vault_runner.runs.request import Outcome, RunRequest

_OPEN = "(ended_at IS NULL OR to_land OR to_note OR to_announce)"
_OPEN_RUNS = f"runs INDEXED BY runs_open WHERE {_OPEN}"


class Run:
    """One row, as it was when it was read."""

    def __init__(self, row: sqlite3.Row) -> None:
        self._row = row
        self.seq: int = row["seq"]
        self.id: str = row["id"]
        self.purpose: str = row["purpose"]
        self.job_id: str | None = row["job_id"]
        self.caller_id: str | None = row["caller_id"]
        self.title: str = row["title"]
        self.agent: str = row["agent"]
        self.trigger: str = row["trigger"]
        self.slot = instant_or_none(row["slot"])
        self.status: str = row["status"]
        self.summary: str = row["summary"]
        self.started_at = instant(row["started_at"])
        self.ended_at = instant_or_none(row["ended_at"])
        self.deadline = instant_or_none(row["deadline"])
        self.retry_at = instant_or_none(row["retry_at"])
        self.tries: int = row["tries"]
        self.owner: str | None = row["owner"]
        self.model: str | None = row["model"]
        self.note: str | None = row["note"]
        self.trouble: str | None = row["trouble"]
        self.to_land = bool(row["to_land"])
        self.to_note = bool(row["to_note"])
        self.to_announce = bool(row["to_announce"])

    @cached_property
    def request(self) -> RunRequest:
        return RunRequest.model_validate_json(self._row["request"])

    @cached_property
    def outcome(self) -> Outcome:
        """Blank until the run has ended."""
        stored = self._row["outcome"]
        return Outcome.model_validate_json(stored) if stored else Outcome(status="ok")

    @cached_property
    def usage(self) -> Usage:
        return Usage(**json.loads(self._row["usage"]))

    @property
    def duration_ms(self) -> int | None:
        ended = self._row["ended_at"]
        return None if ended is None else max(0, int(ended - self._row["started_at"]))


@dataclass(frozen=True)
class Streak:
    """A job's failures since its last success, or since it was resumed."""

    errors: int = 0
    own_faults: int = 0


class Runs(LedgerTable):
    def get(self, run_id: str) -> Run:
        row = self._db.one("SELECT * FROM runs WHERE id = ?", run_id)
        if row is None:
            raise NotFound(f'There is no run "{run_id}". `vault-runner history` lists them.')
        return Run(row)

    def exists(self, run_id: str) -> bool:
        return self._db.one("SELECT 1 FROM runs WHERE id = ?", run_id) is not None

    def add(self, request: RunRequest, owner: str | None, now: datetime) -> RunRequest:
        """Record a queued run. Short ids do collide over the years, so it may get another."""
        while self.exists(request.id):
            request = RunRequest(**{k: v for k, v in request if k != "id"})
        self._db.change(
            """INSERT INTO runs (id, purpose, job_id, caller_id, title, agent, trigger, slot,
            status, started_at, owner, request)
            VALUES (?, ?, ?, ?, ?, ?, ?, ?, 'queued', ?, ?, ?)""",
            *(request.id, request.purpose, request.job and request.job.id, request.caller_id),
            *(request.title, request.agent, request.trigger, request.slot, now, owner),
            request.model_dump_json(exclude_defaults=True, by_alias=True),
        )
        return request

    def update(self, run_id: str, when: dict[str, Any] | None = None, /, **values: Any) -> bool:
        """Set columns, if those in `when` still hold. Returns whether they did."""
        when = {"id": run_id} | (when or {})
        assignments = ", ".join(f"{column} = ?" for column in values)
        conditions = " AND ".join(f"{column} IS ?" for column in when)
        return self._db.change(
            f"UPDATE runs SET {assignments} WHERE {conditions}",
            *map(_stored, values.values()),
            *when.values(),
        )

    def discard(self, run_id: str) -> None:
        """Forget a run that turned out to have nothing to do."""
        self._db.change("DELETE FROM runs WHERE id = ? AND ended_at IS NULL", run_id)
        self._db.change("DELETE FROM events WHERE run_id = ?", run_id)

    def open(self) -> list[Run]:
        """Those that have not ended, or that have something left to land, write or announce."""
        return [Run(row) for row in self._db.all(f"SELECT * FROM {_OPEN_RUNS} ORDER BY seq")]

    def active(self, job_id: str) -> Run | None:
        """The job's run that is under way or waiting to be tried again."""
        row = self._db.one(
            f"""SELECT * FROM {_OPEN_RUNS} AND job_id = ? AND purpose = 'job'
            AND (ended_at IS NULL OR owner IS NOT NULL)""",
            job_id,
        )
        return Run(row) if row else None

    def unended_ids(self, owner: str) -> set[str]:
        sql = f"SELECT id FROM {_OPEN_RUNS} AND ended_at IS NULL AND owner = ?"
        return {row[0] for row in self._db.all(sql, owner)}

    def workers_busy(self) -> int:
        """A run that was handed its task works in its caller's place, and is not counted."""
        sql = "SELECT count(*) FROM runs WHERE status = 'running' AND caller_id IS NULL"
        return int(self._db.value(sql))

    def reserved_by_others(self, run_id: str) -> float:
        sql = "SELECT total(reserved) FROM runs WHERE status = 'running' AND id != ?"
        return float(self._db.value(sql, run_id))

    def delegated_dollars(self, run: Run) -> float:
        sql = """SELECT total(json_extract(usage, '$.dollars')) FROM runs
            WHERE seq > ? AND caller_id = ?"""
        return float(self._db.value(sql, run.seq, run.id))

    def last_seq(self) -> int:
        return int(self._db.value("SELECT coalesce(max(seq), 0) FROM runs"))

    def ended(self, job_id: str, limit: int, status: str | None = None) -> list[Run]:
        """The job's own ended runs, newest first."""
        rows = self._db.all(
            """SELECT * FROM runs INDEXED BY runs_of_job WHERE job_id = ? AND purpose = 'job'
            AND ended_at IS NOT NULL AND status = coalesce(?, status) ORDER BY seq DESC LIMIT ?""",
            *(job_id, status, limit),
        )
        return [Run(row) for row in rows]

    def recent(self, job_id: str, limit: int) -> list[tuple[str, str]]:
        """The id and status of the same, which is all that a card's strip needs."""
        rows = self._db.all(
            """SELECT id, status FROM runs INDEXED BY runs_of_job WHERE job_id = ?
            AND purpose = 'job' AND ended_at IS NOT NULL ORDER BY seq DESC LIMIT ?""",
            *(job_id, limit),
        )
        return [(id, status) for id, status in rows]

    def streak(self, job_id: str, cleared: int) -> Streak:
        [(errors, own)] = self._db.all(
            """SELECT count(*), total(fault IN ('own', 'quota')) FROM runs INDEXED BY runs_of_job
            WHERE job_id = ?1 AND purpose = 'job' AND ended_at IS NOT NULL AND seq > max(?2,
                coalesce((SELECT seq FROM runs INDEXED BY runs_by_job_status WHERE job_id = ?1
                    AND status = 'ok' AND purpose = 'job' ORDER BY seq DESC LIMIT 1), 0))""",
            *(job_id, cleared),
        )
        return Streak(errors, int(own))

    def page(
        self,
        equal: dict[str, str | None],
        since: datetime | None,
        until: datetime | None,
        before_seq: int | None,
        limit: int,
    ) -> list[Run]:
        """Newest first. A filter that is None is left out."""
        tests_and_values: dict[str, Any] = {
            **{f"{column} = ? {_collation(column)}": value for column, value in equal.items()},
            "started_at >= ?": since,
            "started_at < ?": until,
            "seq < ?": before_seq,
        }
        given = {test: value for test, value in tests_and_values.items() if value is not None}
        tests = " AND ".join(given) or "1"
        sql = f"SELECT * FROM runs WHERE {tests} ORDER BY seq DESC LIMIT ?"
        return [Run(row) for row in self._db.all(sql, *given.values(), limit)]


def _collation(column: str) -> str:
    return "COLLATE NOCASE" if column == "agent" else ""


def _stored(value: Any) -> Any:
    if isinstance(value, Outcome):
        return value.model_dump_json(exclude_defaults=True)
    return json.dumps(vars(value)) if isinstance(value, Usage) else value
