"""Runs in the ledger. Each transition is a conditional update, so processes cannot race."""

import json
import sqlite3
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Any, cast

from vault_runner.agent.limits import Usage
from vault_runner.errors import NotFound
from vault_runner.runs.ledger.database import LedgerTable, instant, instant_or_none
from vault_runner.runs.request import Outcome, RunRequest
from vault_runner.runs.states import RIGHTS, Aftermath, Purpose, Rights, Status, Trigger

_OPEN = "(ended_at IS NULL OR to_land OR to_note OR to_announce)"
_OPEN_RUNS = f"runs INDEXED BY runs_open WHERE {_OPEN}"


class Run:
    """One row, as it was when it was read."""

    def __init__(self, row: sqlite3.Row) -> None:
        self._row = row
        self.seq: int = row["seq"]
        self.id: str = row["id"]
        self.purpose: Purpose = row["purpose"]
        self.job_id: str | None = row["job_id"]
        self.caller_id: str | None = row["caller_id"]
        self.title: str = row["title"]
        self.agent: str = row["agent"]
        self.trigger: Trigger = row["trigger"]
        self.slot = instant_or_none(row["slot"])
        self.status: Status = row["status"]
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

    @property
    def rights(self) -> Rights:
        return RIGHTS[self.purpose]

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

    def end_as_noted(self, run_id: str, ended: datetime, outcome: Outcome, note: str) -> None:
        """Record an end that is known only from the run's note. Nothing is left to do for it."""
        self._update(
            run_id,
            status=outcome.status,
            summary=outcome.summary,
            outcome=outcome,
            ended_at=ended,
            note=note,
            **dict.fromkeys(("retry_at", "owner", "trouble")),
            **dict.fromkeys(("reserved", "to_land", "to_note", "to_announce"), 0),
        )

    def admit(self, run_id: str, now: datetime, deadline: datetime) -> bool:
        """From queued to running."""
        queued = {"status": "queued"}
        return self._update(run_id, queued, status="running", started_at=now, deadline=deadline)

    def wait_for_retry(self, run: Run, retry_at: datetime, cause: str) -> bool:
        """From running to waiting. No process owns it while it waits."""
        return self._update(
            run.id,
            {"status": "running"},
            status="waiting",
            owner=None,
            retry_at=retry_at,
            tries=run.tries + 1,
            summary=cause,
            reserved=0,
        )

    def requeue(self, run: Run, owner: str) -> bool:
        """From waiting to queued. False if another process has taken this retry."""
        waiting = {"status": "waiting", "tries": run.tries}
        return self._update(run.id, waiting, status="queued", owner=owner, retry_at=None)

    def end(self, run: Run, outcome: Outcome, owner: str, now: datetime) -> Run:
        """To ok, error or aborted. `owner` is left to land it, write its note and announce it."""
        return self._changed(
            run,
            status=outcome.status,
            fault=outcome.fault,
            summary=outcome.summary,
            outcome=outcome,
            ended_at=now,
            retry_at=None,
            reserved=0,
            owner=owner,
            to_land=True,
            to_note=run.rights.leaves_note and outcome.status != "aborted",
            to_announce=True,
        )

    def replace_outcome(self, run_id: str, outcome: Outcome) -> None:
        """A committed run has turned out otherwise while its changes landed."""
        shown = {"status": outcome.status, "fault": outcome.fault, "summary": outcome.summary}
        self._update(run_id, outcome=outcome, **shown)

    def take_over(self, run: Run, owner: str) -> bool:
        """Become the owner of an ended run. False if it has changed hands since it was read."""
        return self._update(run.id, {"owner": run.owner}, owner=owner)

    def mark_landed(self, run: Run, outcome: Outcome) -> Run:
        """Its changes are dealt with. `outcome` now has the alerts that followed from them."""
        to_note = run.to_note and not outcome.quiet
        return self._changed(run, outcome=outcome, to_land=False, to_note=to_note)

    def mark_noted(self, run_id: str, note: str) -> None:
        """Its note is at this path, newly written or moved there by the user."""
        self._update(run_id, note=note, to_note=False)

    def mark_announced(self, run_id: str) -> bool:
        """True for the one caller that should tell the plugins."""
        return self._update(run_id, {"to_announce": True}, to_announce=False)

    def release(self, run: Run, trouble: str | None) -> Run:
        """Give up an ended run. `trouble` says why its changes or note are not written yet."""
        return self._changed(run, trouble=trouble, owner=None)

    def reserve(self, run_id: str, owner: str, dollars: float) -> bool:
        """Set money aside for a model call. False if the run was ended meanwhile."""
        return self._update(run_id, {"owner": owner, "ended_at": None}, reserved=dollars)

    def cancel_reservation(self, run_id: str) -> None:
        self._update(run_id, reserved=0)

    def record_usage(self, run_id: str, model: str, total: Usage) -> None:
        """A model call has ended, so its real cost replaces the reservation."""
        self._update(run_id, usage=total, model=model, reserved=0)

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
        """How many runs are running. A delegated one uses its caller's worker."""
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

    def ended(self, job_id: str, limit: int, status: Status | None = None) -> list[Run]:
        """The job's own ended runs, newest first."""
        rows = self._db.all(
            """SELECT * FROM runs INDEXED BY runs_of_job WHERE job_id = ? AND purpose = 'job'
            AND ended_at IS NOT NULL AND status = coalesce(?, status) ORDER BY seq DESC LIMIT ?""",
            *(job_id, status, limit),
        )
        return [Run(row) for row in rows]

    def failures(self, job_id: str, limit: int) -> list[Run]:
        """The job's own runs that failed, newest first. One that was stopped did not fail."""
        rows = self._db.all(
            """SELECT * FROM runs INDEXED BY runs_of_job WHERE job_id = ? AND purpose = 'job'
            AND status IN ('error', 'aborted') AND fault IS NOT 'stopped'
            ORDER BY seq DESC LIMIT ?""",
            *(job_id, limit),
        )
        return [Run(row) for row in rows]

    def job_titles(self) -> dict[str, str]:
        """The name that each job had at its last run, deleted ones too."""
        return self._db.pairs(
            """SELECT job_id, title FROM runs WHERE seq IN (SELECT max(seq) FROM runs
            INDEXED BY runs_of_job WHERE purpose = 'job' GROUP BY job_id)"""
        )

    def last_ended(self, job_id: str) -> Run | None:
        return next(iter(self.ended(job_id, 1)), None)

    def recent(self, job_id: str, limit: int) -> list[tuple[str, str]]:
        """The id and status, or "stopped", of the job's ended runs, newest first."""
        rows = self._db.all(
            """SELECT id, iif(fault = 'stopped' OR json_extract(outcome, '$.cut_short.by') = 'stop',
            'stopped', status) FROM runs INDEXED BY runs_of_job
            WHERE job_id = ? AND purpose = 'job' AND ended_at IS NOT NULL
            ORDER BY seq DESC LIMIT ?""",
            *(job_id, limit),
        )
        return [(id, status) for id, status in rows]

    def aftermath(self, run_id: str) -> Aftermath | None:
        sql = """WITH asked AS (SELECT state, failed FROM approvals WHERE run_id = ?1),
            changed AS (SELECT state FROM landings WHERE run_id = ?1)
            SELECT CASE
            WHEN 'waiting' IN (SELECT state FROM asked) THEN 'waiting'
            WHEN EXISTS (SELECT 1 FROM runs JOIN memos ON scope = 'job:' || job_id
                AND memos.key = 'questions', json_each(memos.value) AS question
                WHERE runs.id = ?1 AND json_extract(question.value, '$.id') = ?1) THEN 'asks'
            WHEN EXISTS (SELECT 1 FROM asked WHERE failed) THEN 'failed'
            WHEN 'undone' IN changed AND 'landed' NOT IN changed
                OR 'reverted' IN (SELECT state FROM asked) THEN 'undone'
            WHEN EXISTS (SELECT 1 FROM asked WHERE state != 'approved') THEN 'denied' END"""
        return cast(Aftermath | None, self._db.value(sql, run_id))

    def streak(self, job_id: str, cleared: int) -> Streak:
        [(errors, own)] = self._db.all(
            """SELECT count(*), total(fault IN ('own', 'quota')) FROM runs INDEXED BY runs_of_job
            WHERE fault IS NOT 'stopped' AND job_id = ?1
            AND purpose = 'job' AND ended_at IS NOT NULL AND seq > max(?2,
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
        changed_notes: bool = False,
    ) -> list[Run]:
        """Newest first. A filter that is None is left out."""
        tests_and_values: dict[str, Any] = {
            **{f"{column} = ? {_collation(column)}": value for column, value in equal.items()},
            "started_at >= ?": since,
            "started_at < ?": until,
            "seq < ?": before_seq,
            "id IN (SELECT run_id FROM landings WHERE state != ?)": (
                "staged" if changed_notes else None
            ),
        }
        given = {test: value for test, value in tests_and_values.items() if value is not None}
        tests = " AND ".join(given) or "1"
        sql = f"SELECT * FROM runs WHERE {tests} ORDER BY seq DESC LIMIT ?"
        return [Run(row) for row in self._db.all(sql, *given.values(), limit)]

    def _changed(self, run: Run, /, **values: Any) -> Run:
        """Set columns, in a transaction, and give the run as it then is."""
        assignments = ", ".join(f"{column} = ?" for column in values)
        sql = f"UPDATE runs SET {assignments} WHERE id = ? RETURNING *"
        [row] = self._db.all(sql, *map(_stored, values.values()), run.id)
        changed = Run(row)
        changed.request = run.request  # it never changes, and is slow to parse
        return changed

    def _update(self, run_id: str, when: dict[str, Any] | None = None, /, **values: Any) -> bool:
        """Set columns, if those in `when` still hold. Returns whether they did."""
        when = {"id": run_id} | (when or {})
        assignments = ", ".join(f"{column} = ?" for column in values)
        conditions = " AND ".join(f"{column} IS ?" for column in when)
        return self._db.change(
            f"UPDATE runs SET {assignments} WHERE {conditions}",
            *map(_stored, values.values()),
            *when.values(),
        )


def _collation(column: str) -> str:
    return "COLLATE NOCASE" if column == "agent" else ""


def _stored(value: Any) -> Any:
    if isinstance(value, Outcome):
        return value.model_dump_json(exclude_defaults=True)
    return json.dumps(vars(value)) if isinstance(value, Usage) else value
