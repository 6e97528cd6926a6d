"""Which errors are handed to auto-fix, and whether a fix held."""

from vault_runner.runs.ledger.memos import HOST
from vault_runner.runs.request import Outcome
from vault_runner.runs.services import Services
from vault_runner.settings.jobs import Job

ON_TRIAL = "fix_on_trial"
_TRIED = "fixes_tried"
_AWAITING = "awaiting_repair"


def follow_up(services: Services, job: Job, run_id: str, outcome: Outcome) -> Outcome:
    """Called in the commit of each of a job's runs. A success makes every error new again."""
    if outcome.status != "ok" and outcome.fault != "own":
        return outcome
    on_trial, tried = services.recall(job.id, ON_TRIAL), services.recall(job.id, _TRIED) or []
    if on_trial:
        services.remember(job.id, ON_TRIAL, None)
    if outcome.status == "ok":
        if tried:
            services.remember(job.id, _TRIED, None)
        return outcome
    is_new = job.on_failure.auto_fix and outcome.error_key not in tried
    if is_new:
        services.remember(job.id, _TRIED, [*tried, outcome.error_key][-20:])
    if on_trial:
        return outcome.alerting(f'Job "{job.name}" still fails after its fix: {outcome.error}')
    if is_new:
        set_awaiting(services, run_id, "")
        return outcome.model_copy(update={"repeated": True})
    return outcome


def awaiting_repair(services: Services) -> dict[str, str]:
    """Each failed run that auto-fix has yet to report on, and the process that is at it, if any."""
    return dict(services.ledger.memos.get(HOST, _AWAITING) or {})


def set_awaiting(services: Services, run_id: str, fixer: str | None) -> None:
    with services.ledger.transaction():
        awaiting = awaiting_repair(services) | {run_id: fixer}
        left = {id: owner for id, owner in awaiting.items() if owner is not None}
        services.ledger.memos.set(HOST, _AWAITING, left or None)
