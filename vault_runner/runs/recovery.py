"""Finding the runs that no live process is working on, and taking them over."""

from collections.abc import Callable, Iterator

from vault_runner.runs.finish.commit import commit
from vault_runner.runs.ledger.runs import Run
from vault_runner.runs.request import ABORTED, Outcome
from vault_runner.runs.services import Services


def take_over_abandoned(services: Services, is_in_hand: Callable[[str], bool]) -> Iterator[str]:
    """Yield the id of each abandoned run once it has ended and is ours, for finalizing.

    A run that had not reached its commit is aborted. `is_in_hand` says which runs this process is
    working on: any other of its own was dropped when the ledger failed.
    """
    runs = services.ledger.runs

    def is_abandoned(run: Run) -> bool:
        if run.status == "waiting" or is_in_hand(run.id):
            return False
        if run.ended_at and not (run.owner or run.to_land or run.to_note):
            return run.to_announce and services.extensions.are_loaded
        owner = services.owner
        return run.owner is None or owner.is_mine(run.owner) or not owner.is_alive(run.owner)

    for run_id in [run.id for run in runs.open() if is_abandoned(run)]:
        run = runs.get(run_id)  # it may have moved on while the caller finalized others
        if is_abandoned(run) and (
            runs.take_over(run, services.owner.id) if run.ended_at else abort(services, run)
        ):
            yield run_id


def abort(services: Services, run: Run) -> bool:
    """End a run with no note. False if it has ended or changed hands."""
    return commit(services, run, Outcome(status="aborted", error=ABORTED))
