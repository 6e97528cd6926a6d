"""The work of a heartbeat job: it reports silent runs, overdue jobs and stale notes."""

from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from vault_runner.runs.execute.active_run import ActiveRun
from vault_runner.runs.job_state.health import overdue_jobs
from vault_runner.runs.ledger import Ledger
from vault_runner.runs.request import Outcome
from vault_runner.runs.value_keys import HEALTH_FINDINGS
from vault_runner.scheduling.describe import moment
from vault_runner.settings.jobs import Job
from vault_runner.settings.schedules import Heartbeat
from vault_runner.settings.settings import Settings
from vault_runner.vault.globs import matching
from vault_runner.vault.vault import Vault

_SILENCE = timedelta(minutes=10)


def check(run: ActiveRun, job: Job) -> Outcome:
    """Look for trouble. The outcome is quiet unless it differs from the last one. Blocks."""
    ledger, settings, now = run.services.ledger, run.services.settings, run.services.clock()
    found = [
        *_silent_runs(ledger, run.id, now, settings.zone),
        *_late_jobs(ledger, settings, job, now),
        *_stale_notes(run.services.vault, job, now, settings.zone_of(job)),
    ]
    answer = "\n".join(f"- {line}" for line in found) or "All is well."
    changed = found != (run.recall(HEALTH_FINDINGS) or [])
    run.remember(HEALTH_FINDINGS, found)
    return Outcome(
        status="ok", answer=answer, quiet=not changed, alerts=tuple(found) if changed else ()
    )


def _silent_runs(ledger: Ledger, own_id: str, now: datetime, zone: ZoneInfo) -> list[str]:
    found = []
    for run in ledger.runs.open():
        last = max((event.at for event in ledger.events.of_run(run.id)), default=run.started_at)
        if run.status == "running" and run.id != own_id and now - last > _SILENCE:
            since = moment(last, zone)
            found.append(f'Run {run.id} of "{run.title}" has made no progress since {since}.')
    return found


def _late_jobs(ledger: Ledger, settings: Settings, own: Job, now: datetime) -> list[str]:
    return [
        f'Job "{settings.jobs[id].name}" is overdue since {moment(slot, settings.zone)}.'
        for id, slot in sorted(overdue_jobs(ledger, settings, now).items())
        if id != own.id
    ]


def _stale_notes(vault: Vault, job: Job, now: datetime, zone: ZoneInfo) -> list[str]:
    assert isinstance(job.schedule, Heartbeat)
    limit = now - timedelta(minutes=job.schedule.stale_minutes or job.schedule.minutes)
    found = []
    for glob in job.watch:
        newest = max((entry.mtime_ns for entry in matching(vault, glob)), default=None)
        if newest is None:
            found.append(f"Nothing in the vault matches {glob}.")
        elif (changed := datetime.fromtimestamp(newest / 1e9, zone)) < limit:
            found.append(f"{glob} has not changed since {moment(changed, zone)}.")
    return found
