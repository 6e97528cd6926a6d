"""Which errors are handed to auto-fix, and whether a fix worked."""

from vault_runner.runs.ledger import Ledger
from vault_runner.runs.ledger.runs import Run
from vault_runner.runs.locks import Ownership
from vault_runner.runs.request import Outcome
from vault_runner.runs.value_keys import AWAITING_REPAIR, FIX_ON_TRIAL, FIXES_TRIED
from vault_runner.settings.jobs import Job

_UNCLAIMED = ""


def note_outcome(ledger: Ledger, job: Job, run_id: str, outcome: Outcome) -> Outcome:
    """Queue a new error for auto-fix, in the run's commit. A success forgets the earlier errors."""
    if outcome.status != "ok" and outcome.fault != "own":
        return outcome
    values = ledger.values
    was_on_trial = values.set_if_new(FIX_ON_TRIAL.of(job.id), None)
    if outcome.status == "ok":
        values.set_if_new(FIXES_TRIED.of(job.id), None)
        return outcome
    tried = values.get(FIXES_TRIED.of(job.id)) or []
    is_new = job.on_failure.auto_fix and outcome.error_key not in tried
    if is_new:
        values.set(FIXES_TRIED.of(job.id), [*tried, outcome.error_key][-20:])
    if was_on_trial:
        return outcome.alerting(f'Job "{job.name}" still fails after its fix: {outcome.error}')
    if is_new:
        values.set(AWAITING_REPAIR, _awaiting(ledger) | {run_id: _UNCLAIMED})
        return outcome.model_copy(update={"repeated": True})
    return outcome


def has_repairs_waiting(ledger: Ledger) -> bool:
    return bool(_awaiting(ledger))


def claim_repair(ledger: Ledger, owner: Ownership) -> tuple[Run, bool] | None:
    """Take up a failed run. The flag is False if a process that has died was at it before."""
    with ledger.transaction():
        awaiting = _awaiting(ledger)
        for run_id, fixer in awaiting.items():
            if fixer == _UNCLAIMED or not owner.is_alive(fixer):
                ledger.values.set(AWAITING_REPAIR, awaiting | {run_id: owner.id})
                return ledger.runs.get(run_id), fixer == _UNCLAIMED
    return None


def close_repair(ledger: Ledger, run_id: str) -> None:
    with ledger.transaction():
        left = {id: fixer for id, fixer in _awaiting(ledger).items() if id != run_id}
        ledger.values.set(AWAITING_REPAIR, left or None)


def _awaiting(ledger: Ledger) -> dict[str, str]:
    return ledger.values.get(AWAITING_REPAIR) or {}
