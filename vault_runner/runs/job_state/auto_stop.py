"""A job stopping by itself: paused, archived or completed."""

from contextlib import suppress

from vault_runner.errors import VaultRunnerError
from vault_runner.runs.services import Services
from vault_runner.runs.value_keys import UNSAVED_STOP
from vault_runner.settings.edits import stop_job
from vault_runner.settings.jobs import Job, StoppedAs


def stop(services: Services, job: Job, how: StoppedAs, reason: str) -> bool:
    """Switch the job off in data.json. Returns False if it was stopped before.

    While data.json cannot be saved, the ledger keeps it from running, and the save is retried.
    """
    ledger = services.ledger
    if is_news := services.ledger.values.get(UNSAVED_STOP.of(job.id)) is None:
        services.ledger.values.set(UNSAVED_STOP.of(job.id), (how, reason))
        ledger.events.decided(job.id, how, f"{how.capitalize()}. {reason}")
    with suppress(VaultRunnerError):
        stop_job(services.store, job.id, how, reason)
        with ledger.transaction():
            services.ledger.values.set(UNSAVED_STOP.of(job.id), None)
            if state := ledger.jobs.get(job.id):
                ledger.jobs.save(state._replace(enabled=False, check_at=None))
    return is_news
