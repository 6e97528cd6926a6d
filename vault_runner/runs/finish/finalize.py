"""After the commit: land the changes, draw the consequences, write the note. Safe to repeat."""

import logging

from vault_runner.errors import VaultRunnerError
from vault_runner.runs.finish.land_changes import land_staged
from vault_runner.runs.finish.run_note import write_note
from vault_runner.runs.job_state import goals
from vault_runner.runs.job_state.auto_stop import stop
from vault_runner.runs.ledger.runs import Run
from vault_runner.runs.services import Services
from vault_runner.scheduling.due import completion
from vault_runner.settings.jobs import Job, StoppedAs

_log = logging.getLogger(__name__)


def finalize(services: Services, run_id: str) -> Run:
    """What cannot be written now stays in the ledger, with the reason, for a later try. Blocks."""
    runs = services.ledger.runs
    run, what, trouble = runs.get(run_id), "changes", None
    try:
        if run.to_land:
            land_staged(services, run)
            _conclude(services, run)
            run = runs.get(run_id)
        what = "note"
        if run.to_note:
            runs.update(run_id, note=write_note(services, run), to_note=False)
    except Exception as error:
        if not isinstance(error, OSError | VaultRunnerError):
            _log.exception("Run %s could not be settled", run_id)
        cause = f"{error.strerror}." if isinstance(error, OSError) and error.strerror else error
        trouble = (
            f"The {what} of run {run_id} could not be written: {cause} The answer is kept in "
            f"the ledger (`vault-runner log {run_id}`), and will be written once it can be."
        )
    runs.update(run_id, trouble=trouble, owner=None)
    return runs.get(run_id)


def _conclude(services: Services, run: Run) -> None:
    ledger, outcome = services.ledger, run.outcome
    alerts = [
        f"Waiting for approval {approval.id}: {approval.summary}"
        for approval in ledger.approvals.of_run(run.id)
        if run.purpose
        in ("job", "agent", "write")  # in a conversation, the user is there to see it
    ]
    if outcome.question and run.purpose == "job":
        alerts.append(f"Question: {outcome.question.text}")
    job = services.settings.jobs.get(run.job_id or "") if run.purpose == "job" else None
    if job and job.enabled and (ending := _ending(services, job, run)):
        stop(services, job, *ending)
        if job.schedule.kind != "one_shot" or ending[0] != "completed":
            alerts.append(f'Job "{job.name}" is {ending[0]}. {ending[1]}')
    outcome = outcome.alerting(*alerts) if alerts else outcome
    with ledger.transaction():
        ledger.runs.update(
            run.id, outcome=outcome, to_land=False, to_note=run.to_note and not outcome.quiet
        )
        if job and not outcome.quiet:
            ledger.messages.add(job.id, "report", "", run.id, unread=True)


def _ending(services: Services, job: Job, run: Run) -> tuple[StoppedAs, str] | None:
    state, outcome = services.ledger.jobs.get(job.id), run.outcome
    if state is None or run.seq <= state.cleared:
        return None
    if reason := (
        outcome.completes
        or goals.bound_reached(services, job)
        or completion(job, services.settings.zone_of(job), state.anchor, services.clock())
    ):
        return "completed", reason
    if outcome.fault in ("own", "quota"):
        faults = services.ledger.runs.streak(job.id, state.cleared).own_faults
        if faults >= job.on_failure.pause_after:
            times = "It failed" if faults == 1 else f"It failed {faults} times in a row"
            return "archived" if job.on_failure.archive else "paused", f"{times}: {outcome.error}"
    return None
