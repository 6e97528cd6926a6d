"""Landing, approving and undoing change sets, journalled in the ledger. All of it blocks."""

from collections.abc import Callable
from functools import partial

from vault_runner.errors import Refused
from vault_runner.runs.approval_requests import ApprovalRequest
from vault_runner.runs.ledger import Ledger
from vault_runner.runs.ledger.approvals import Approval, Landing, LandingState
from vault_runner.runs.ledger.memos import MarkerKind, Markers
from vault_runner.runs.ledger.runs import Run
from vault_runner.runs.services import Services
from vault_runner.vault.changes.change_set import ChangeSet
from vault_runner.vault.changes.landing import Clash, land, resume


def finish_interrupted(services: Services) -> None:
    """Finish the landings that were cut short: those with a plan, once the lock is free."""
    if services.ledger.landings.under_way():
        with services.landing_lock:
            for landing in services.ledger.landings.under_way():
                _landed(services, landing, resume(services.vault, landing.plan or ""))


def land_staged(services: Services, run: Run) -> None:
    """Land what a committed run staged. On a clash, all of it waits for approval instead."""
    ledger = services.ledger
    if not ledger.landings.of_run(run.id):
        return
    with services.landing_lock:
        finish_interrupted(services)
        for staged in ledger.landings.of_run(run.id):
            if staged.state != "staged":
                continue
            changes = ChangeSet.loads(staged.changes)
            try:
                _land(
                    services,
                    run.id,
                    "landing",
                    changes,
                    partial(ledger.landings.remove, staged.seq),
                )
            except Clash as clash:
                names = ", ".join(f'"{path}"' for path in clash.paths)
                reason = f"It clashes with what was saved in {names} during the run."
                with ledger.transaction(durable=True):
                    ledger.landings.remove(staged.seq)
                    ask = ApprovalRequest.for_changes(changes, reason)
                    ledger.approvals.add(run.request, ask, services.clock())


def land_approved(services: Services, approval: Approval, decide: Callable[[], None]) -> ChangeSet:
    """Land an approved set. `decide` runs in the transaction that records the plan."""
    with services.landing_lock:
        finish_interrupted(services)
        return _land(
            services, approval.run_id, "landing", ChangeSet.loads(approval.payload), decide
        )


def undo(services: Services, run: Run) -> ChangeSet:
    ledger = services.ledger
    with services.landing_lock:
        finish_interrupted(services)
        landings = ledger.landings.of_run(run.id)
        landed = [landing for landing in landings if landing.state == "landed"]
        if not landed:
            why = (
                "it was undone already"
                if any(landing.state == "undone" for landing in landings)
                else "no changes of its have landed, or they are older than `retentionDays`"
            )
            raise Refused(f"There is nothing to undo in run {run.id}: {why}.")

        def mark_undone() -> None:
            for landing in landed:
                ledger.landings.save(landing._replace(state="undone"))

        steps = (step for each in landed for step in ChangeSet.loads(each.changes).steps)
        changes = ChangeSet.of(steps).inverse()
        return _land(services, run.id, "undoing", changes, mark_undone)


def changes_of(ledger: Ledger, run_id: str, state: LandingState = "landed") -> list[ChangeSet]:
    landings = ledger.landings.of_run(run_id)
    return [ChangeSet.loads(landing.changes) for landing in landings if landing.state == state]


def _land(
    services: Services,
    run_id: str,
    state: LandingState,
    changes: ChangeSet,
    also: Callable[[], None],
) -> ChangeSet:
    ledger = services.ledger

    def record(plan: str) -> None:
        with ledger.transaction(durable=True):
            also()
            ledger.landings.add(run_id, state, "", plan)

    applied = land(services.vault, changes, record, services.index.link_lookup())
    recorded = ledger.landings.under_way()
    if not recorded:  # the notes were as wanted already
        with ledger.transaction():
            also()
    for landing in recorded:
        _landed(services, landing, applied)
    return applied


def _landed(services: Services, landing: Landing, applied: ChangeSet) -> None:
    ledger = services.ledger
    with ledger.transaction(durable=True):
        if landing.state == "undoing":
            ledger.landings.remove(landing.seq)
        else:
            ledger.landings.save(
                landing._replace(state="landed", changes=applied.dumps(), plan=None)
            )
        for job, event in services.settings.event_jobs:
            if event.path:
                _mark_own_writes_seen(ledger.markers, job.id, "event", applied)
        own = services.settings.jobs.get(ledger.runs.get(landing.run_id).job_id or "")
        if own and own.watch:
            _mark_own_writes_seen(ledger.markers, own.id, "watch", applied)
    services.index.touch(applied.paths)
    services.index.history.landed(applied, ledger.runs.get(landing.run_id).title)


def _mark_own_writes_seen(
    markers: Markers, job_id: str, kind: MarkerKind, applied: ChangeSet
) -> None:
    """Keep a run's writes from triggering a job, unless unseen typing was merged into them."""
    known, digests = markers.get(job_id, kind), applied.digests()
    moves = {path: after for path, (before, after) in digests.items() if known.get(path) == before}
    markers.move(job_id, kind, moves)
