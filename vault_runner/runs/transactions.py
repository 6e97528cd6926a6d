"""Landing, approving and undoing change sets, journalled in the ledger. All of it blocks."""

from collections.abc import Callable

from vault_runner.errors import Refused
from vault_runner.runs.ledger.approvals import Approval, Ask, Landing, LandingState
from vault_runner.runs.ledger.carried import MarkerKind
from vault_runner.runs.ledger.runs import Run
from vault_runner.runs.parts import Parts
from vault_runner.vault.changes import ChangeSet
from vault_runner.vault.landing import Clash, land, resume
from vault_runner.vault.undoing import undoing


def finish_interrupted(parts: Parts) -> None:
    """A plan that is in the ledger while the lock is free was cut short."""
    if parts.ledger.landings.under_way():
        with parts.landing_lock:
            for landing in parts.ledger.landings.under_way():
                _landed(parts, landing, resume(parts.vault, landing.plan or ""))


def land_staged(parts: Parts, run: Run) -> None:
    """Land what a committed run staged. On a clash, all of it waits for approval instead."""
    ledger = parts.ledger
    if not ledger.landings.of_run(run.id):
        return
    with parts.landing_lock:
        finish_interrupted(parts)
        for staged in ledger.landings.of_run(run.id):
            if staged.state != "staged":
                continue
            changes = ChangeSet.loads(staged.changes)
            try:
                _land(parts, run.id, "landing", changes, lambda: ledger.landings.remove(staged.seq))  # noqa: B023
            except Clash as clash:
                names = ", ".join(f'"{path}"' for path in clash.paths)
                reason = f"It clashes with what was saved in {names} during the run."
                with ledger.transaction(durable=True):
                    ledger.landings.remove(staged.seq)
                    ask = Ask("changes", changes.proposal(), reason, staged.changes)
                    ledger.approvals.add(run.request, ask, parts.clock())


def land_approved(parts: Parts, approval: Approval, decide: Callable[[], None]) -> ChangeSet:
    """`decide` is called in the transaction that records the plan, and may refuse."""
    with parts.landing_lock:
        finish_interrupted(parts)
        return _land(parts, approval.run_id, "landing", ChangeSet.loads(approval.payload), decide)


def undo(parts: Parts, run: Run) -> ChangeSet:
    ledger = parts.ledger
    with parts.landing_lock:
        finish_interrupted(parts)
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

        changes = undoing([ChangeSet.loads(landing.changes) for landing in landed])
        return _land(parts, run.id, "undoing", changes, mark_undone)


def changes_of(parts: Parts, run_id: str, state: LandingState = "landed") -> list[ChangeSet]:
    landings = parts.ledger.landings.of_run(run_id)
    return [ChangeSet.loads(landing.changes) for landing in landings if landing.state == state]


def _land(
    parts: Parts, run_id: str, state: LandingState, changes: ChangeSet, also: Callable[[], None]
) -> ChangeSet:
    ledger = parts.ledger

    def record(plan: str) -> None:
        with ledger.transaction(durable=True):
            also()
            ledger.landings.add(run_id, state, "", plan)

    applied = land(parts.vault, changes, record)
    recorded = ledger.landings.under_way()
    if not recorded:  # the notes were as wanted already
        with ledger.transaction():
            also()
    for landing in recorded:
        _landed(parts, landing, applied)
    return applied


def _landed(parts: Parts, landing: Landing, applied: ChangeSet) -> None:
    ledger = parts.ledger
    with ledger.transaction(durable=True):
        if landing.state == "undoing":
            ledger.landings.remove(landing.seq)
        else:
            ledger.landings.save(
                landing._replace(state="landed", changes=applied.dumps(), plan=None)
            )
        for job, event in parts.settings.event_jobs:
            if event.path:
                _overlook(parts, job.id, "event", applied)
        own = parts.settings.jobs.get(ledger.runs.get(landing.run_id).job_id or "")
        if own and own.watch:
            _overlook(parts, own.id, "watch", applied)
    parts.index.touch(applied.paths)


def _overlook(parts: Parts, job_id: str, kind: MarkerKind, applied: ChangeSet) -> None:
    """A run's writes are not news, unless the user's unseen typing is merged into them."""
    known, digests = parts.ledger.markers.get(job_id, kind), applied.digests()
    moves = {path: after for path, (before, after) in digests.items() if known.get(path) == before}
    parts.ledger.markers.move(job_id, kind, moves)
