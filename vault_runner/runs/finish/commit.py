"""The commit point: a run's outcome and all that follows from it reach the ledger together."""

from datetime import datetime
from typing import Any

from vault_runner.runs.execute.active_run import ActiveRun
from vault_runner.runs.execute.budget import tightest_allowance
from vault_runner.runs.finish.finalize import skip_landing
from vault_runner.runs.job_state import auto_fix, goals
from vault_runner.runs.job_state.questions import add_question
from vault_runner.runs.ledger import Ledger
from vault_runner.runs.ledger.runs import Run
from vault_runner.runs.ledger.values import JobKey
from vault_runner.runs.memory.by_hand import start_from_now
from vault_runner.runs.memory.recording import record_failures, record_items
from vault_runner.runs.request import Outcome
from vault_runner.runs.services import Services
from vault_runner.runs.triggers.signals import pass_on_outcome
from vault_runner.runs.value_keys import BEFORE_RUN, BUDGET_ANNOUNCED, BeforeRun
from vault_runner.scheduling.describe import counted


def commit(
    services: Services, seen: Run, outcome: Outcome, work: ActiveRun | None = None
) -> Run | None:
    """End the run, and take it over to finalize it. None if it has changed hands since `seen`."""
    ledger, now, request = services.ledger, services.clock(), seen.request
    # A note, and the plan of a landing, are flushed to disk as they are written. Approvals are not.
    with ledger.transaction(durable=bool(work and work.approval_requests)):
        run = ledger.runs.get(seen.id)
        if run.ended_at or run.owner != seen.owner:
            return None
        run.request = request
        if outcome.status != "ok":
            outcome = _with_failure_context(services, run, outcome)
        job = request.job if run.rights.moves_job else None
        if job:
            outcome = auto_fix.note_outcome(ledger, job, run.id, outcome)
        ended = ledger.runs.end(run, outcome, services.owner.id, now)
        if outcome.status == "aborted":
            ledger.events.decided(run.job_id, "aborted", outcome.error, run.id)
        elif outcome.status == "error":
            ledger.events.step(run.id, "error", outcome.error)
        if work and outcome.status == "ok" and not work.is_dry_run:
            _store_results(ledger, work, now)
        elif work and outcome.status == "ok" and request.starts_from_now and run.job_id:
            start_from_now(ledger, work, run.job_id)
        elif work and job:
            record_failures(ledger, work, job.id)
        if job:
            if job.goal:
                goals.count_run(ledger, job.id, job.goal, run, outcome)
            if (outcome.status != "ok" or outcome.cut_short) and request.slot_ahead:
                ledger.jobs.release(job.id, request.slot_ahead)
            if outcome.status != "aborted" and outcome.fault != "stopped" and not outcome.quiet:
                pass_on_outcome(ledger, services.settings, request, job, outcome)
        return skip_landing(services, ended)


def _store_results(ledger: Ledger, work: ActiveRun, now: datetime) -> None:
    """Store a successful run's change set, approvals, items and stored values."""
    if work.to_land:
        ledger.landings.add(work.id, "staged", work.to_land.dumps())
    for ask in work.approval_requests:
        ledger.approvals.add(work.request, ask, now)
    if (job := work.job) and work.request.rights.leaves_note:
        if work.to_land or work.approval_requests:
            values = {
                key: (ledger.values.get(JobKey[Any](key).of(job.id)), new)
                for key, new in work.values.items()
            }
            ledger.values.set(BEFORE_RUN.of(work.id), BeforeRun(memos=values))
        record_items(ledger, work, job.id)
        if work.question:
            add_question(ledger.values, job.id, work.id, work.question)
        for key, value in work.values.items():
            ledger.values.set(JobKey[Any](key).of(job.id), value)


def _with_failure_context(services: Services, run: Run, outcome: Outcome) -> Outcome:
    """Add the task, the notes left for the next run, and whether the error is a repeat."""
    ledger, request = services.ledger, run.request
    earlier = ledger.runs.ended(run.job_id, 1) if run.job_id and run.rights.moves_job else []
    repeated = bool(earlier) and earlier[0].outcome.error_key == outcome.error_key
    if outcome.fault == "budget":
        spent = tightest_allowance(services)
        repeated = not ledger.values.set_if_new(BUDGET_ANNOUNCED, spent.identity)
        outcome = outcome if repeated else outcome.alerting(str(spent.error()))
    remarks = outcome.remarks
    if run.rights.moves_job and run.job_id and (paths := request.event.get("paths")):
        # It names none, since they may be private and the outcome has its labels already.
        remarks = (*remarks, f"The next run is given the same {counted(len(paths), 'note')}.")
    task = outcome.task or request.task or (request.job.prompt if request.job else "")
    return outcome.model_copy(update={"repeated": repeated, "task": task, "remarks": remarks})
