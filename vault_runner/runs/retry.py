"""Trying an unattended run again later, after a fault that should pass by itself."""

from datetime import datetime, timedelta

from vault_runner.agent.faults import RunFailed
from vault_runner.runs.ledger import Ledger
from vault_runner.runs.ledger.runs import Run
from vault_runner.scheduling.describe import moment

RETRY_MINUTES = (5, 15, 30)
LONGEST_WAIT = timedelta(hours=24)
_QUICK_WAIT = timedelta(seconds=15)


def may_retry(run: Run, failure: RunFailed) -> bool:
    unattended = run.rights.moves_job and run.trigger != "manual"
    return unattended and failure.fault == "passing" and run.tries < len(RETRY_MINUTES)


def schedule_retry(ledger: Ledger, run: Run, failure: RunFailed, now: datetime) -> None:
    # A short Retry-After was heeded by the quick retries, and did not help.
    asked = timedelta(seconds=failure.retry_after or 0)
    wait = asked if asked > _QUICK_WAIT else timedelta(minutes=RETRY_MINUTES[run.tries])
    retry_at = now + min(wait, LONGEST_WAIT)
    with ledger.transaction():
        if ledger.runs.wait_for_retry(run, retry_at, failure.cause):
            again = f"{failure.cause} Trying again at {moment(retry_at, run.request.zone)}."
            ledger.events.decided(run.job_id, "waiting", again, run.id)


def is_retry_due(retry_at: datetime, now: datetime) -> bool:
    """It is also due if the clock has been set back so far that it would wait too long."""
    return not now < retry_at <= now + LONGEST_WAIT
