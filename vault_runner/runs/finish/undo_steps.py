"""The steps that take back a run's items, given all that has happened since. It blocks."""

import os
from collections.abc import Mapping, Sequence

from typing_extensions import TypedDict

from vault_runner.runs import stored_items as stored
from vault_runner.runs.finish.lost_text import overwritten_notes
from vault_runner.runs.ledger import Ledger
from vault_runner.runs.ledger.landings import Landing
from vault_runner.runs.ledger.memos import HostMemo
from vault_runner.runs.outputs import forget_outputs
from vault_runner.runs.services import Services
from vault_runner.vault.changes.change_set import ChangeSet
from vault_runner.vault.changes.item import Item
from vault_runner.vault.changes.rebase import added_lines, as_if_undone, at_new_paths
from vault_runner.vault.changes.steps import Step

Landed = Mapping[Landing, list[Item]]


class _Undo(TypedDict):
    landing: int
    items: list[int]
    paths: list[str]
    latest: int
    """The last landing at the time. Those up to it were made on texts that held these items."""


_UNDOS = HostMemo[list[_Undo]]("undos")


def steps_back(services: Services, run_id: str, landed: Landed, wanted: set[int]) -> ChangeSet:
    """The reverse of the items `wanted`, for the notes where they now are."""
    steps = [
        step
        for landing, items in reversed(list(landed.items()))
        if (mine := wanted & stored.numbers(stored.having(items, "landed")))
        for step in _as_they_stand(services.ledger, landing, items, mine).inverse().only(mine).steps
    ]
    steps = at_new_paths(steps, _renamed(services, steps))
    # Where sync has taken away what the run moved, there is nothing left to take out.
    emptied = overwritten_notes(services, run_id) - {path for path, _ in added_lines(steps)}
    return ChangeSet.of(step for step in steps if not emptied.issuperset(step.paths))


def remember_undo(ledger: Ledger, run_id: str, landed: Landed, wanted: set[int]) -> None:
    """Call it in the transaction that marks the items as undone."""
    kept = {landing.seq for landing in ledger.landings.finished()}
    undos = [undo for undo in ledger.memos.get(_UNDOS) or () if undo["landing"] in kept]
    for landing, items in landed.items():
        taken = [item for item in stored.having(items, "landed") if item["number"] in wanted]
        paths = sorted({path for item in taken for path in item["paths"]})
        forget_outputs(ledger, run_id, wanted, paths)
        if taken and landing.seq < max(kept):
            numbers = sorted(stored.numbers(taken))
            undos.append(_Undo(landing=landing.seq, items=numbers, paths=paths, latest=max(kept)))
    ledger.memos.set(_UNDOS, undos or None)


def _as_they_stand(
    ledger: Ledger, landing: Landing, items: list[Item], mine: set[int]
) -> ChangeSet:
    """A landing's changes, without the equal lines that other undos have taken out since."""
    changes = ChangeSet.loads(ledger.landings.changes(landing.seq))
    own = added_lines(step for step in changes.steps if step.item in mine)
    paths, undone = set(changes.paths), stored.numbers(stored.having(items, "undone"))
    by_landing: dict[int, set[int]] = {}
    for undo in ledger.memos.get(_UNDOS) or ():
        if undo["landing"] < landing.seq <= undo["latest"] and paths.intersection(undo["paths"]):
            by_landing.setdefault(undo["landing"], set()).update(undo["items"])
    texts = ((ledger.landings.changes(seq), numbers) for seq, numbers in sorted(by_landing.items()))
    others = [(ChangeSet.loads(text), numbers) for text, numbers in texts if text]
    earlier = [
        change
        for other, numbers in others
        if own & added_lines(step for step in other.steps if step.item in numbers)
        for change in _net(other, numbers)
    ]
    if earlier or own & added_lines(step for step in changes.steps if step.item in undone):
        return ChangeSet.of(as_if_undone(changes.steps, undone, earlier))
    return changes


def _net(changes: ChangeSet, items: set[int]) -> ChangeSet:
    """What these items did, apart from the others."""
    return ChangeSet.of(as_if_undone(changes.steps, set(changes.items) - items, ()))


def _renamed(services: Services, steps: Sequence[Step]) -> dict[str, str]:
    """The new paths of the notes that the steps expect, and that are no longer there."""
    patches = [patch for step in steps for patch in step.patches]
    moving = {path for p in patches if p.target and p.source != p.target for path in p[:2]}
    expected = {patch.source for patch in patches if patch.source} - moving
    if not (missing := {p for p in expected if not os.path.lexists(services.vault.root / p)}):
        return {}
    return {old: now for old, now in services.index.history.renamed() if old in missing}
