"""Finding the runs that no live process is working on, and taking them over."""

from vault_runner.runs.finish.commit import commit
from vault_runner.runs.ledger.runs import Run
from vault_runner.runs.request import ABORTED, Outcome
from vault_runner.runs.services import Services


def is_abandoned(services: Services, run: Run) -> bool:
    """Whether an open run that this process is not working on is left to no one.

    One of this process's own was dropped when the ledger failed.
    """
    if run.status == "waiting":
        return False
    if run.ended_at and not (run.owner or run.to_land or run.to_note):
        return run.to_announce and services.extensions.are_loaded
    owner = services.owner
    return run.owner is None or owner.is_mine(run.owner) or not owner.is_alive(run.owner)


def take_over(services: Services, run_id: str) -> Run | None:
    """Make an abandoned run ours to finalize, aborting it if it had not reached its commit."""
    runs = services.ledger.runs
    if not (runs.exists(run_id) and is_abandoned(services, run := runs.get(run_id))):
        return None  # it has moved on
    if not run.ended_at:
        return abort(services, run)
    return run if runs.take_over(run, services.owner.id) else None


def abort(services: Services, run: Run) -> Run | None:
    """End a run with no note. None if it has ended or changed hands."""
    return commit(services, run, Outcome(status="aborted", error=ABORTED))
