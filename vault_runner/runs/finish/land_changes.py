"""Landing change sets, journalled in the ledger, and finishing those cut short. It blocks."""

import json
from collections.abc import Callable, Collection
from contextlib import suppress
from functools import cache

from vault_runner.errors import Refused, StorageFault, VaultRunnerError
from vault_runner.runs import stored_items as stored
from vault_runner.runs.execute.divide_changes import UNWRITABLE_ADVICE
from vault_runner.runs.finish.lost_text import watch_moved_text
from vault_runner.runs.ledger.landings import Landing, LandingState
from vault_runner.runs.ledger.runs import Run
from vault_runner.runs.memory.decisions import leave_all_due
from vault_runner.runs.memory.own_writes import follow_landing
from vault_runner.runs.outputs import read_earlier_outputs, remember_outputs, with_known_lines
from vault_runner.runs.services import Services
from vault_runner.runs.stored_items import numbers, proposal_of, proposed_items, tell_memory
from vault_runner.vault.changes import checks
from vault_runner.vault.changes.change_set import ChangeSet
from vault_runner.vault.changes.items import Item, list_items
from vault_runner.vault.changes.journal import Journal
from vault_runner.vault.changes.replay import Clash


class CannotLand(Refused):
    """The file system refuses a write, and would do so again. No note is left changed."""


def finish_interrupted(services: Services, needed: Collection[str] | None = None) -> None:
    """Finish the landings that were cut short: those with a plan, once the lock is free.

    One that cannot be finished yet is an error only if it is to change a path that is `needed`.
    """
    if not services.ledger.landings.under_way():
        return
    with services.landing_lock:
        services.vault.check_present()
        for landing in services.ledger.landings.under_way():
            try:
                with suppress(CannotLand):
                    _finish(services, landing)
            except (OSError, VaultRunnerError):
                if set(needed or ()) & set(_journal(services, landing).changes.paths):
                    raise


def land_staged(services: Services, run: Run) -> None:
    """Land what a committed run staged. On a clash, all of it waits for approval instead."""
    ledger = services.ledger
    if not ledger.landings.of_run(run.id):
        return
    with services.landing_lock:
        for own in ledger.landings.of_run(run.id):
            with suppress(CannotLand):
                if own.is_under_way:
                    _finish(services, own)
                elif own.state == "staged":
                    _land_staged(services, run, own)


def recheck(
    services: Services, changes: ChangeSet, items: Collection[int] | None = None
) -> tuple[ChangeSet, dict[int, Clash]]:
    """Under the landing lock: the items as they would land now, and those that clash."""
    changes = with_known_lines(services, changes, cache(services.index.history.renamed))
    return checks.recheck(services.vault, changes, services.index.link_lookup(), items)


def land(
    services: Services,
    run_id: str,
    state: LandingState,
    checked: ChangeSet,
    also: Callable[[], None],
) -> ChangeSet:
    """Write what `recheck` gave. `also` runs in the transaction that records the plan."""
    ledger = services.ledger
    if not checked:  # the notes are as wanted already
        with ledger.transaction(durable=True):
            also()
        return checked
    try:
        checks.check_writable(services.vault, checked)
        journal = Journal.begin(services.vault, checked, f"{run_id} {state} {checked.items}")
    except OSError as error:
        if checks.is_lasting(error):
            raise CannotLand(checks.why_not_written(services.vault, error)) from error
        raise
    with ledger.transaction(durable=True):
        also()
        landing = ledger.landings.add(run_id, state, "", journal.plan)
    return _finish(services, landing, journal)


def _land_staged(services: Services, run: Run, staged: Landing) -> None:
    ledger = services.ledger
    changes = ChangeSet.loads(ledger.landings.changes(staged.seq))
    finish_interrupted(services, changes.paths)
    checked, clashes = recheck(services, changes)
    if clashes:
        return _hold(services, run, staged, changes, clashes)
    try:
        land(services, run.id, "landing", checked, lambda: ledger.landings.remove(staged.seq))
    except CannotLand as error:
        with ledger.transaction(durable=True):
            ledger.landings.remove(staged.seq)
            unwritable(services, run.id, str(error))


def _hold(
    services: Services, run: Run, staged: Landing, changes: ChangeSet, clashes: dict[int, Clash]
) -> None:
    """A deletion that belongs to one of the items joins them, so it cannot be approved alone."""
    ledger, actions = services.ledger, list(changes.actions)
    tied = [
        approval.id
        for approval in ledger.approvals.of_run(run.id)
        if approval.state == "waiting"
        and numbers(proposed_items(ledger, approval)).intersection(changes.items)
    ]
    for id in tied:
        actions += ChangeSet.loads(ledger.approvals.changes(id)).actions
    names = ", ".join(f'"{path}"' for path in Clash.joining(clashes.values()).paths)
    reason = f"It clashes with what was saved in {names} during the run."
    ask = proposal_of(ChangeSet.of(actions), reason, clashes)
    with ledger.transaction(durable=True):
        ledger.landings.remove(staged.seq)
        for id in tied:
            ledger.approvals.remove(id)
        ledger.approvals.add(run.request, ask, services.clock())
        if run.job_id:
            tell_memory(ledger, run.job_id, run.id)


def _journal(services: Services, landing: Landing) -> Journal:
    return Journal(services.vault, services.ledger.landings.plan(landing.seq))


def _finish(services: Services, landing: Landing, journal: Journal | None = None) -> ChangeSet:
    services.vault.check_present()
    journal = journal or _journal(services, landing)
    try:
        applied = journal.finish()
    except StorageFault:
        raise
    except (OSError, VaultRunnerError) as error:
        if isinstance(error, OSError) and not checks.is_lasting(error):
            raise
        services.vault.check_present()
        why = checks.why_not_written(services.vault, error) if isinstance(error, OSError) else error
        raise CannotLand(_take_back(services, landing, journal, str(why))) from error
    _record(services, landing, applied)
    return applied


def _take_back(services: Services, landing: Landing, journal: Journal, why: str) -> str:
    """End a landing that can never be finished, by reversing its part so far. Returns the error."""
    ledger = services.ledger
    done = ChangeSet() if landing.state == "reverting" else journal.done_so_far()
    back, clashes = recheck(services, done.inverse())
    if clashes:
        names = ", ".join(f'"{path}"' for path in Clash.joining(clashes.values()).paths)
        why += f" The changes to {names} could not be taken back."

    def end() -> None:
        ledger.landings.remove(landing.seq)
        reopen(services, landing, journal.changes, why)

    try:
        land(services, landing.run_id, "reverting", back, end)
    except CannotLand as error:
        why += f" What was done before that could not be taken back: {error}"
        if landing in ledger.landings.under_way():
            with ledger.transaction(durable=True):
                end()
    journal.clear()
    return why


def _record(services: Services, landing: Landing, applied: ChangeSet) -> None:
    ledger, run = services.ledger, services.ledger.runs.get(landing.run_id)
    is_kept = bool(applied) and landing.state == "landing"
    stored = (
        (applied.dumps(), json.dumps(list_items(applied.actions, "landed"))) if is_kept else None
    )
    with ledger.transaction(durable=True):
        if stored:
            read_earlier_outputs(ledger)
            remember_outputs(ledger, run.id, run.job_id or "", applied.actions)
            ledger.landings.finish(landing.seq, *stored)
        else:
            ledger.landings.remove(landing.seq)
        watch_moved_text(services, run.id, applied, is_new=is_kept)
        follow_landing(services, run.job_id, applied)
    services.index.history.landed(applied, run.title)
    services.index.touch(applied.paths)


def unwritable(services: Services, run_id: str, why: str) -> None:
    """Turn a committed run, whose note is still to be written, into a failed one."""
    ledger, run = services.ledger, services.ledger.runs.get(run_id)
    if run.status != "ok":
        return
    changed = {"status": "error", "error": why, "advice": UNWRITABLE_ADVICE, "fault": "own"}
    dropped = {"completes": "", "question": None, "messages": ()}
    outcome = run.outcome.model_copy(update=changed | dropped)
    ledger.runs.replace_outcome(run_id, outcome)
    ledger.events.step(run_id, "error", why)
    stored.withdraw(ledger, run_id, None)
    if run.job_id:
        leave_all_due(ledger, run.job_id, run_id)


def reopen(services: Services, landing: Landing, changes: ChangeSet, why: str) -> None:
    """Take back the approval or undo that began this landing, or fail the run that did."""
    ledger, run_id, paths = services.ledger, landing.run_id, set(changes.paths)

    def among(items: list[Item]) -> set[int]:
        return stored.numbers(i for i in items if paths & set(i["paths"])) & set(changes.items)

    if landing.state == "landing" and ledger.runs.get(run_id).to_land:
        unwritable(services, run_id, why)
        return
    ledger.events.step(run_id, "error", why)
    if landing.state == "landing":
        for approval in ledger.approvals.of_run(run_id):
            items = stored.proposed_items(ledger, approval)
            if again := among(stored.having(items, "approved")):
                stored.save_proposed(ledger, approval, stored.marked(items, again, "waiting"))
    elif landing.state == "undoing":
        for each in (each for each in ledger.landings.of_run(run_id) if each.is_finished):
            items = stored.landed_items(ledger, each)
            if again := among(stored.having(items, "undone")):
                stored.save_landed(ledger, each, stored.marked(items, again, "landed"))
