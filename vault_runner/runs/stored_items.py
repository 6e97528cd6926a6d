"""The items of a run's approvals and landings, as the ledger holds them. It blocks."""

import json
from collections.abc import Callable, Collection, Iterable, Mapping
from functools import partial
from typing import cast

from vault_runner.runs.approval_requests import ApprovalRequest
from vault_runner.runs.ledger import Ledger
from vault_runner.runs.ledger.approvals import Approval
from vault_runner.runs.ledger.landings import Landing
from vault_runner.runs.memory.decisions import follow_proposals, remember_declined
from vault_runner.vault.changes.change_set import ChangeSet
from vault_runner.vault.changes.items import Item, ItemState, is_move, list_items
from vault_runner.vault.changes.replay import Clash


def proposal_of(
    changes: ChangeSet, reason: str, clashes: Mapping[int, Clash] | None = None
) -> ApprovalRequest:
    """The request to approve `changes`. It makes their diffs."""
    items = list_items(changes.actions, "waiting")
    for item in items:
        if clashes and item["number"] in clashes:
            item["clash"] = clashes[item["number"]].lines
    summary = changes.proposal() if items[1:] else items[0]["words"]
    return ApprovalRequest("changes", summary, reason, changes.dumps(), json.dumps(items))


def proposed_items(ledger: Ledger, approval: Approval) -> list[Item]:
    if approval.kind != "changes":
        return []
    items = _read(
        ledger.approvals.items(approval.id), partial(ledger.approvals.changes, approval.id)
    )
    state = "approved" if approval.state == "reverted" else approval.state
    return marked(items, numbers(having(items, "waiting")), state)


def landed_items(ledger: Ledger, landing: Landing) -> list[Item]:
    changes = partial(ledger.landings.changes, landing.seq)
    state: ItemState = "undone" if landing.state == "undone" else "landed"
    return _read(ledger.landings.items(landing.seq), changes, state)


def _read(stored: str, changes: Callable[[], str], state: ItemState = "waiting") -> list[Item]:
    """Version 0.1 stored no items, and 0.2 none of their choices. The actions have all of that."""
    items = cast(list[Item], json.loads(stored or "[]"))
    if items and "choices" in items[0]:
        return items
    old = {item["number"]: item for item in items}
    items = list_items(ChangeSet.loads(changes()).actions, state)
    for item in items:
        if kept := old.get(item["number"]):
            item["state"], item["clash"] = kept["state"], kept["clash"]
    return items


def moves_made(ledger: Ledger, run_id: str, without: Collection[int] = ()) -> dict[str, str]:
    """Where the notes now are that the run's other items have moved, or moved and put back."""
    now: dict[str, str] = {}
    for landing in (each for each in ledger.landings.of_run(run_id) if each.is_finished):
        items = landed_items(ledger, landing)
        moving = [item for item in items if item["number"] not in without and is_move(item)]
        states = {item["number"]: item["state"] for item in moving}
        if states:
            changes = ChangeSet.loads(ledger.landings.changes(landing.seq))
            for state in ("landed", "undone"):
                moves = changes.only({n for n in states if states[n] == state}).moves()
                now |= moves if state == "landed" else {to: at for at, to in moves.items()}
    return now


def items_of_run(ledger: Ledger, run_id: str) -> list[Item]:
    """What the run has landed, whether or not it was undone since."""
    landings = (each for each in ledger.landings.of_run(run_id) if each.is_finished)
    return [item for landing in landings for item in landed_items(ledger, landing)]


def having(items: Iterable[Item], state: ItemState) -> list[Item]:
    return [item for item in items if item["state"] == state]


def numbers(items: Iterable[Item]) -> set[int]:
    return {item["number"] for item in items}


def marked(items: Iterable[Item], which: Collection[int], state: ItemState) -> list[Item]:
    """`items`, with those whose numbers are given in a new state."""
    return [
        {**item, "state": state, "clash": ""}
        if item["number"] in which and item["state"] != state
        else item
        for item in items
    ]


def save_proposed(ledger: Ledger, approval: Approval, items: list[Item]) -> None:
    """An approval waits while any of its items does, and is approved if any was."""
    states = {item["state"] for item in items}
    with ledger.transaction():
        ledger.approvals.set_items(approval.id, json.dumps(items))
        for state in ("waiting", "approved", "denied", "withdrawn"):
            if state in states:
                ledger.approvals.decide(approval.id, state)
                break
        if approval.job_id:
            tell_memory(ledger, approval.job_id, approval.run_id)
            remember_declined(ledger, approval, items)


def proposed_by_run(ledger: Ledger, run_id: str) -> list[Item]:
    return [i for each in ledger.approvals.of_run(run_id) for i in proposed_items(ledger, each)]


def tell_memory(ledger: Ledger, job_id: str, run_id: str) -> None:
    """Have the notes and rows that a run was given follow what has become of its proposals."""
    follow_proposals(ledger, job_id, run_id, proposed_by_run(ledger, run_id))


def save_landed(ledger: Ledger, landing: Landing, items: list[Item]) -> None:
    is_undone = not having(items, "landed")
    ledger.landings.set_items(landing.seq, "undone" if is_undone else "landed", json.dumps(items))


def withdraw(ledger: Ledger, run_id: str, which: Collection[int] | None) -> list[Approval]:
    """Withdraw these waiting items of a run, or all that waits. Returns the approvals changed."""
    changed = []
    for approval in ledger.approvals.of_run(run_id):
        if approval.state != "waiting":
            continue
        items = proposed_items(ledger, approval)
        waiting = numbers(having(items, "waiting"))
        if gone := waiting if which is None else waiting.intersection(which):
            save_proposed(ledger, approval, marked(items, gone, "withdrawn"))
        elif which is None:
            ledger.approvals.decide(approval.id, "withdrawn")
        else:
            continue
        ledger.events.step(run_id, "withdrawn", f"Withdrawn: {approval.summary}")
        changed.append(ledger.approvals.get(approval.id))
    return changed
