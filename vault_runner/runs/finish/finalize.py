"""After the commit: land the changes, stop the job if it should, write the note. Safe to repeat."""

import asyncio
import logging
from collections.abc import Callable
from contextlib import suppress

from vault_runner.errors import VaultRunnerError
from vault_runner.runs.finish.land_changes import land_staged
from vault_runner.runs.finish.run_note import replace_checkboxes, write_note
from vault_runner.runs.finish.run_note_text import callout
from vault_runner.runs.job_state import goals
from vault_runner.runs.job_state.auto_stop import stop
from vault_runner.runs.ledger.runs import Run
from vault_runner.runs.services import Services
from vault_runner.runs.value_keys import REPLACED
from vault_runner.scheduling.due import completion
from vault_runner.settings.jobs import Job, StoppedAs
from vault_runner.vault.changes.checks import why_not_written

_log = logging.getLogger(__name__)


def skip_landing(services: Services, run: Run) -> Run:
    """In the commit's transaction: mark a run as landed if no file has to change for it."""
    with suppress(VaultRunnerError):  # `finalize` meets it again, and reports it
        if not services.ledger.landings.of_run(run.id) and not _ending(services, run):
            return _mark_landed(services, run, None)
    return run


async def finalize(
    services: Services, run: Run, when_landed: Callable[[], None]
) -> tuple[Run, bool]:
    """Finish a committed run. What cannot be written now is left for a later try.

    Also returns whether this caller is the one to tell the plugins.
    """
    ledger, what, note, trouble = services.ledger, "changes", None, None
    try:
        if run.to_land:
            run, stopped = await asyncio.to_thread(_land, services, run)
            run = await ledger.write(_mark_landed, services, run, stopped)
        when_landed()
        what = "note"
        note = await asyncio.to_thread(_write_notes, services, run)
    except Exception as error:
        if not isinstance(error, OSError | VaultRunnerError):
            _log.exception("Run %s could not be finalized", run.id)
        cause = why_not_written(services.vault, error) if isinstance(error, OSError) else error
        trouble = (
            f"The {what} of run {run.id} could not be written: {cause} The answer is kept in "
            f"the ledger (`vault-runner log {run.id}`), and will be written once it can be."
        )

    def release() -> tuple[Run, bool]:
        if note:
            ledger.runs.mark_noted(run.id, note)
        announces = services.extensions.are_loaded and ledger.runs.mark_announced(run.id)
        return ledger.runs.release(run, trouble), announces

    return await ledger.write(release)


def _land(services: Services, run: Run) -> tuple[Run, str | None]:
    """Land the changes, and stop the job if this run ends it. Gives the alert for that. Blocks."""
    land_staged(services, run)
    run = services.ledger.runs.get(run.id)  # it has failed if its changes can never land
    if not (ending := _ending(services, run)):
        return run, None
    job, how, reason = ending
    stop(services, job, how, reason)
    is_expected = how == "completed" and (job.schedule.kind == "one_shot" or run.outcome.messages)
    return run, None if is_expected else f'Job "{job.name}" is {how}. {reason}'


def _write_notes(services: Services, run: Run) -> str | None:
    _show_replaced(services, run)
    return write_note(services, run) if run.to_note else None


def _show_replaced(services: Services, run: Run) -> None:
    """Say in the notes of earlier runs which of their proposals this one has replaced."""
    values, why = services.ledger.values, f"Run {run.id} has worked on the same again."
    if not (replaced := values.get(REPLACED.of(run.id))):
        return
    for id in replaced:
        is_partly = services.ledger.approvals.get(id).state == "waiting"
        replace_checkboxes(services, id, callout("note", "Replaced" + " in part" * is_partly, why))
    values.set(REPLACED.of(run.id), None)


def _mark_landed(services: Services, run: Run, stop_alert: str | None) -> Run:
    """Record the alerts that follow from the run, and its report in the job's chat."""
    ledger, outcome = services.ledger, run.outcome
    alerts = [
        f"Waiting for approval {approval.id}: {approval.summary}"
        for approval in ledger.approvals.of_run(run.id)
        if run.rights.announces_approvals and approval.state == "waiting"
    ]
    if outcome.question and run.rights.moves_job:
        alerts.append(f"Question: {outcome.question.text}")
    if stop_alert:
        alerts.append(stop_alert)
    outcome = outcome.alerting(*alerts) if alerts else outcome
    if (job := _job_of(services, run)) and not outcome.quiet:
        ledger.messages.add(job.id, "report", "", run.id, unread=True)
    return ledger.runs.mark_landed(run, outcome)


def _job_of(services: Services, run: Run) -> Job | None:
    return services.settings.jobs.get(run.job_id or "") if run.rights.moves_job else None


def _ending(services: Services, run: Run) -> tuple[Job, StoppedAs, str] | None:
    if not ((job := _job_of(services, run)) and job.enabled):
        return None
    state, outcome = services.ledger.jobs.get(job.id), run.outcome
    if state is None or run.seq <= state.cleared:
        return None
    if reason := (
        outcome.completes
        or goals.bound_reached(services.ledger.values, job, services.clock())
        or completion(job, services.settings.zone_of(job), state.anchor, services.clock())
    ):
        return job, "completed", reason
    if outcome.fault in ("own", "quota"):
        faults = services.ledger.runs.streak(job.id, state.cleared).own_faults
        if faults >= job.on_failure.pause_after:
            times = "It failed" if faults == 1 else f"It failed {faults} times in a row"
            how: StoppedAs = "archived" if job.on_failure.archive else "paused"
            return job, how, f"{times}: {outcome.error}"
    return None
