"""The commit point: a run's outcome and all that follows from it reach the ledger together."""

from __future__ import annotations

from typing import TYPE_CHECKING

from vault_runner.runs.execute.budget import spent_allowance
from vault_runner.runs.job_state import auto_fix, goals
from vault_runner.runs.job_state.thread import LEFT_OVER
from vault_runner.runs.ledger.memos import HOST, run_scope
from vault_runner.runs.ledger.runs import Run
from vault_runner.runs.request import Outcome
from vault_runner.runs.services import Services
from vault_runner.runs.triggers.signals import pass_on_outcome

if TYPE_CHECKING:
    from vault_runner.runs.execute.active_run import ActiveRun

_BEFORE = "before"


def commit(services: Services, seen: Run, outcome: Outcome, work: ActiveRun | None = None) -> bool:
    """End the run, and take it over to settle it. False if it has changed hands since `seen`."""
    ledger, now, request = services.ledger, services.clock(), seen.request
    # A note, and the plan of a landing, are flushed to disk as they are written. Approvals are not.
    with ledger.transaction(durable=bool(work and work.approval_requests)):
        run = ledger.runs.get(seen.id)
        if run.ended_at or run.owner != seen.owner:
            return False
        if outcome.status != "ok":
            outcome = _with_failure_context(services, run, outcome)
        if run.purpose == "job" and request.job:
            outcome = auto_fix.follow_up(services, request.job, run.id, outcome)
        ledger.runs.update(
            run.id,
            status=outcome.status,
            fault=outcome.fault,
            summary=outcome.summary,
            outcome=outcome,
            ended_at=now,
            retry_at=None,
            reserved=0,
            owner=services.owner.id,
            to_land=True,
            to_note=run.purpose in ("job", "agent") and outcome.status != "aborted",
            to_announce=True,
        )
        if outcome.status == "aborted":
            ledger.events.decided(run.job_id, "aborted", outcome.error, run.id)
        elif outcome.status == "error":
            ledger.events.step(run.id, "error", outcome.error)
        if work and outcome.status == "ok" and not work.is_dry_run:
            _keep(services, work)
        if run.purpose == "job" and (job := request.job):
            if job.goal:
                goals.count_run(services, job.id, job.goal, run, outcome)
            if outcome.status != "aborted" and not outcome.quiet:
                pass_on_outcome(services, request, job, outcome)
    return True


def restore_watch_markers(services: Services, run: Run) -> None:
    """Once its changes are denied, what the run was handed counts as not dealt with."""
    before = services.ledger.memos.get(run_scope(run.id), _BEFORE)
    if before and run.job_id:
        services.ledger.markers.move(run.job_id, "watch", dict.fromkeys(before["paths"]))
        for key, (old, new) in before["memos"].items():
            if services.recall(run.job_id, key) == new:
                services.remember(run.job_id, key, old)


def _keep(services: Services, work: ActiveRun) -> None:
    ledger = services.ledger
    if work.to_land:
        ledger.landings.add(work.id, "staged", work.to_land.dumps())
    for ask in work.approval_requests:
        ledger.approvals.add(work.request, ask, services.clock())
    if (job := work.job) and work.request.purpose in ("job", "agent"):
        if work.to_land or work.approval_requests:
            memos = {key: (services.recall(job.id, key), new) for key, new in work.memos.items()}
            ledger.memos.set(
                run_scope(work.id), _BEFORE, {"paths": list(work.markers), "memos": memos}
            )
        ledger.markers.move(job.id, "watch", work.markers)
        for key, value in work.memos.items():
            services.remember(job.id, key, value)


def _with_failure_context(services: Services, run: Run, outcome: Outcome) -> Outcome:
    """With its task, the notes that it leaves undone, and whether its error is news."""
    ledger, request = services.ledger, run.request
    earlier = ledger.runs.ended(run.job_id, 1) if run.job_id and run.purpose == "job" else []
    repeated = bool(earlier) and earlier[0].outcome.error_key == outcome.error_key
    if outcome.fault == "budget" and (spent := spent_allowance(services)):
        period = [spent.period, spent.first_day.isoformat(), spent.cap]
        repeated = not ledger.memos.set_if_new(HOST, "budget_announced", period)
        outcome = outcome if repeated else outcome.alerting(str(spent.spent_out()))
    remarks = outcome.remarks
    if run.purpose == "job" and run.job_id and (paths := request.event.get("paths")):
        left = services.recall(run.job_id, LEFT_OVER) or []
        services.remember(run.job_id, LEFT_OVER, list(dict.fromkeys([*left, *paths])))
        named = ", ".join(paths[:20]) + (f" and {len(paths) - 20} more" if paths[20:] else "")
        remarks = (*remarks, f"The next run is given these again: {named}.")
    task = outcome.task or request.task or (request.job.prompt if request.job else "")
    return outcome.model_copy(update={"repeated": repeated, "task": task, "remarks": remarks})
