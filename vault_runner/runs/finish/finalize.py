"""After the commit: land the changes, stop the job if it should, write the note. Safe to repeat."""

import logging

from vault_runner.errors import VaultRunnerError
from vault_runner.runs.finish.land_changes import land_staged
from vault_runner.runs.finish.run_note import replace_checkboxes, write_note
from vault_runner.runs.finish.run_note_text import callout
from vault_runner.runs.job_state import goals
from vault_runner.runs.job_state.auto_stop import stop
from vault_runner.runs.ledger.runs import Run
from vault_runner.runs.memo_keys import REPLACED
from vault_runner.runs.services import Services
from vault_runner.scheduling.due import completion
from vault_runner.settings.jobs import Job, StoppedAs
from vault_runner.vault.changes.checks import why_not_written

_log = logging.getLogger(__name__)


def finalize(services: Services, run_id: str) -> Run:
    """Finish a committed run. What cannot be written now is left for a later try. Blocks."""
    runs = services.ledger.runs
    run, what, trouble = runs.get(run_id), "changes", None
    try:
        if run.to_land:
            land_staged(services, run)
            _update_job(services, runs.get(run_id))
            run = runs.get(run_id)
        what = "note"
        _show_replaced(services, run)
        if run.to_note:
            runs.mark_noted(run_id, write_note(services, run))
    except Exception as error:
        if not isinstance(error, OSError | VaultRunnerError):
            _log.exception("Run %s could not be finalized", run_id)
        cause = why_not_written(services.vault, error) if isinstance(error, OSError) else error
        trouble = (
            f"The {what} of run {run_id} could not be written: {cause} The answer is kept in "
            f"the ledger (`vault-runner log {run_id}`), and will be written once it can be."
        )
    runs.release(run_id, trouble)
    return runs.get(run_id)


def _show_replaced(services: Services, run: Run) -> None:
    """Say in the notes of earlier runs which of their proposals this one has replaced."""
    memos, why = services.ledger.memos, f"Run {run.id} has worked on the same again."
    for id in memos.get(REPLACED.of(run.id)) or ():
        is_partly = services.ledger.approvals.get(id).state == "waiting"
        replace_checkboxes(services, id, callout("note", "Replaced" + " in part" * is_partly, why))
    memos.set_if_new(REPLACED.of(run.id), None)


def _update_job(services: Services, run: Run) -> None:
    """Stop the job if this run ends it, and work out the run's alerts."""
    ledger, outcome = services.ledger, run.outcome
    alerts = [
        f"Waiting for approval {approval.id}: {approval.summary}"
        for approval in ledger.approvals.of_run(run.id)
        if run.rights.announces_approvals and approval.state == "waiting"
    ]
    if outcome.question and run.rights.moves_job:
        alerts.append(f"Question: {outcome.question.text}")
    job = services.settings.jobs.get(run.job_id or "") if run.rights.moves_job else None
    if job and job.enabled and (ending := _ending(services, job, run)):
        stop(services, job, *ending)
        is_expected = job.schedule.kind == "one_shot" or bool(outcome.messages)
        if not is_expected or ending[0] != "completed":
            alerts.append(f'Job "{job.name}" is {ending[0]}. {ending[1]}')
    outcome = outcome.alerting(*alerts) if alerts else outcome
    with ledger.transaction():
        ledger.runs.mark_landed(run, outcome)
        if job and not outcome.quiet:
            ledger.messages.add(job.id, "report", "", run.id, unread=True)


def _ending(services: Services, job: Job, run: Run) -> tuple[StoppedAs, str] | None:
    state, outcome = services.ledger.jobs.get(job.id), run.outcome
    if state is None or run.seq <= state.cleared:
        return None
    if reason := (
        outcome.completes
        or goals.bound_reached(services.ledger.memos, job, services.clock())
        or completion(job, services.settings.zone_of(job), state.anchor, services.clock())
    ):
        return "completed", reason
    if outcome.fault in ("own", "quota"):
        faults = services.ledger.runs.streak(job.id, state.cleared).own_faults
        if faults >= job.on_failure.pause_after:
            times = "It failed" if faults == 1 else f"It failed {faults} times in a row"
            return "archived" if job.on_failure.archive else "paused", f"{times}: {outcome.error}"
    return None
