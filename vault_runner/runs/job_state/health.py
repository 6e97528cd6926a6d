"""Health, by rule and with no model: stuck runs and overdue jobs."""

from datetime import datetime, timedelta

from vault_runner.runs.ledger import Ledger
from vault_runner.runs.ledger.runs import Run, Runs
from vault_runner.settings.settings import Settings

_OVERDUE_AFTER = timedelta(minutes=5)
_PAST_DEADLINE = timedelta(minutes=4)  # a goal is judged after the run's own time limit


def stuck_runs(runs: Runs, now: datetime) -> list[Run]:
    """Those that outlived their time limit, as when their process is frozen or a tool hangs."""
    return [
        run
        for run in runs.open()
        if run.status == "running" and run.deadline and now > run.deadline + _PAST_DEADLINE
    ]


def overdue_jobs(ledger: Ledger, settings: Settings, now: datetime) -> dict[str, datetime]:
    """Each job whose slot is well past with nothing done about it, and that slot."""
    before = now - _OVERDUE_AFTER
    return {
        state.id: state.check_at
        for state in ledger.jobs.possibly_due(before)
        if state.id in settings.jobs and state.check_at and state.check_at <= before
    }


def is_held_up(slot: datetime | None, active: Run | None, now: datetime) -> bool:
    """Whether a slot is overdue because the job's previous run is still running.

    A slot that is late after a sleep, or with no host serving, is not: it will be caught up.
    """
    if not (slot and active and active.status == "running"):
        return False
    return active.started_at < slot <= now - _OVERDUE_AFTER
