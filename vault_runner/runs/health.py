"""Health, by rule and with no model: stuck runs, overdue jobs and stale notes."""

from __future__ import annotations

from datetime import datetime, timedelta
from typing import TYPE_CHECKING

from vault_runner.runs.ledger.runs import Run
from vault_runner.runs.parts import Parts
from vault_runner.runs.request import Outcome
from vault_runner.scheduling.words import moment
from vault_runner.settings.jobs import Job
from vault_runner.settings.schedules import Heartbeat

if TYPE_CHECKING:
    from vault_runner.runs.active import ActiveRun

OVERDUE_AFTER = timedelta(minutes=5)
_PAST_DEADLINE = timedelta(minutes=4)  # a goal is judged after the run's own time limit
_SILENCE = timedelta(minutes=10)
_FINDING = "finding"


def stuck_runs(parts: Parts) -> list[Run]:
    """Those that outlived their time limit, as when their process is frozen or a tool hangs."""
    now = parts.clock()
    return [
        run
        for run in parts.ledger.runs.open()
        if run.status == "running" and run.deadline and now > run.deadline + _PAST_DEADLINE
    ]


def overdue_jobs(parts: Parts) -> dict[str, datetime]:
    """Each job whose slot is well past with nothing done about it, and that slot."""
    before, jobs = parts.clock() - OVERDUE_AFTER, parts.settings.jobs
    return {
        state.id: state.check_at
        for state in parts.ledger.jobs.needing_a_look(before)
        if state.id in jobs and state.check_at and state.check_at <= before
    }


def heartbeat(run: ActiveRun, job: Job) -> Outcome:
    """Quiet unless the finding differs from the last one. Blocks."""
    parts = run.parts
    found = [*_silent_runs(parts, run.id), *_late_jobs(parts, job), *_stale_notes(parts, job)]
    answer = "\n".join(f"- {line}" for line in found) or "All is well."
    changed = found != (run.recall(_FINDING) or [])
    run.remember(_FINDING, found)
    return Outcome(
        status="ok", answer=answer, quiet=not changed, alerts=tuple(found) if changed else ()
    )


def _silent_runs(parts: Parts, own_id: str) -> list[str]:
    found = []
    for run in parts.ledger.runs.open():
        last = max(
            (event.at for event in parts.ledger.events.of_run(run.id)), default=run.started_at
        )
        if run.status == "running" and run.id != own_id and parts.clock() - last > _SILENCE:
            since = moment(last, parts.settings.zone)
            found.append(f'Run {run.id} of "{run.title}" has made no progress since {since}.')
    return found


def _late_jobs(parts: Parts, own: Job) -> list[str]:
    settings = parts.settings
    return [
        f'Job "{settings.jobs[id].name}" is overdue since {moment(slot, settings.zone)}.'
        for id, slot in sorted(overdue_jobs(parts).items())
        if id != own.id
    ]


def _stale_notes(parts: Parts, job: Job) -> list[str]:
    from vault_runner.vault.globs import matching

    assert isinstance(job.schedule, Heartbeat)
    limit = parts.clock() - timedelta(minutes=job.schedule.stale_minutes or job.schedule.minutes)
    found, zone = [], parts.settings.zone_of(job)
    for glob in job.watch:
        newest = max((entry.mtime_ns for entry in matching(parts.vault, glob)), default=None)
        if newest is None:
            found.append(f"Nothing in the vault matches {glob}.")
        elif (changed := datetime.fromtimestamp(newest / 1e9, zone)) < limit:
            found.append(f"{glob} has not changed since {moment(changed, zone)}.")
    return found
