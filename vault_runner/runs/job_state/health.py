"""Health, by rule and with no model: stuck runs, overdue jobs and stale notes."""

from __future__ import annotations

from datetime import datetime, timedelta
from typing import TYPE_CHECKING

from vault_runner.runs.ledger.runs import Run
from vault_runner.runs.request import Outcome
from vault_runner.runs.services import Services
from vault_runner.scheduling.describe import moment
from vault_runner.settings.jobs import Job
from vault_runner.settings.schedules import Heartbeat

if TYPE_CHECKING:
    from vault_runner.runs.execute.active_run import ActiveRun

OVERDUE_AFTER = timedelta(minutes=5)
_PAST_DEADLINE = timedelta(minutes=4)  # a goal is judged after the run's own time limit
_SILENCE = timedelta(minutes=10)
_FINDING = "finding"


def stuck_runs(services: Services) -> list[Run]:
    """Those that outlived their time limit, as when their process is frozen or a tool hangs."""
    now = services.clock()
    return [
        run
        for run in services.ledger.runs.open()
        if run.status == "running" and run.deadline and now > run.deadline + _PAST_DEADLINE
    ]


def overdue_jobs(services: Services) -> dict[str, datetime]:
    """Each job whose slot is well past with nothing done about it, and that slot."""
    before, jobs = services.clock() - OVERDUE_AFTER, services.settings.jobs
    return {
        state.id: state.check_at
        for state in services.ledger.jobs.needing_a_look(before)
        if state.id in jobs and state.check_at and state.check_at <= before
    }


def heartbeat(run: ActiveRun, job: Job) -> Outcome:
    """Quiet unless the finding differs from the last one. Blocks."""
    services = run.services
    found = [
        *_silent_runs(services, run.id),
        *_late_jobs(services, job),
        *_stale_notes(services, job),
    ]
    answer = "\n".join(f"- {line}" for line in found) or "All is well."
    changed = found != (run.recall(_FINDING) or [])
    run.remember(_FINDING, found)
    return Outcome(
        status="ok", answer=answer, quiet=not changed, alerts=tuple(found) if changed else ()
    )


def _silent_runs(services: Services, own_id: str) -> list[str]:
    found = []
    for run in services.ledger.runs.open():
        last = max(
            (event.at for event in services.ledger.events.of_run(run.id)), default=run.started_at
        )
        if run.status == "running" and run.id != own_id and services.clock() - last > _SILENCE:
            since = moment(last, services.settings.zone)
            found.append(f'Run {run.id} of "{run.title}" has made no progress since {since}.')
    return found


def _late_jobs(services: Services, own: Job) -> list[str]:
    settings = services.settings
    return [
        f'Job "{settings.jobs[id].name}" is overdue since {moment(slot, settings.zone)}.'
        for id, slot in sorted(overdue_jobs(services).items())
        if id != own.id
    ]


def _stale_notes(services: Services, job: Job) -> list[str]:
    from vault_runner.vault.globs import matching

    assert isinstance(job.schedule, Heartbeat)
    limit = services.clock() - timedelta(minutes=job.schedule.stale_minutes or job.schedule.minutes)
    found, zone = [], services.settings.zone_of(job)
    for glob in job.watch:
        newest = max((entry.mtime_ns for entry in matching(services.vault, glob)), default=None)
        if newest is None:
            found.append(f"Nothing in the vault matches {glob}.")
        elif (changed := datetime.fromtimestamp(newest / 1e9, zone)) < limit:
            found.append(f"{glob} has not changed since {moment(changed, zone)}.")
    return found
