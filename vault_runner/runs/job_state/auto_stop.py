"""A job stopping by itself: paused, archived or completed."""

from contextlib import suppress

from vault_runner.errors import VaultRunnerError
from vault_runner.runs.services import Services
from vault_runner.settings.edits import stop_job
from vault_runner.settings.jobs import Job, StoppedAs

UNSAVED_STOP = "unsaved_stop"


def stop(services: Services, job: Job, how: StoppedAs, reason: str) -> bool:
    """False if this was decided before.

    While data.json cannot be saved, the ledger holds the job back, and it is tried again.
    """
    ledger = services.ledger
    if is_news := services.recall(job.id, UNSAVED_STOP) is None:
        services.remember(job.id, UNSAVED_STOP, [how, reason])
        ledger.events.decided(job.id, how, f"{how.capitalize()}. {reason}")
    with suppress(VaultRunnerError):
        stop_job(services.store, job.id, how, reason)
        with ledger.transaction():
            services.remember(job.id, UNSAVED_STOP, None)
            if state := ledger.jobs.get(job.id):
                ledger.jobs.save(state._replace(enabled=False, check_at=None))
    return is_news
