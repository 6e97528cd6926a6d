"""The actions that take back a run's items, given all that has happened since. It blocks."""

import os
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace

from typing_extensions import TypedDict

from vault_runner.runs import stored_items as stored
from vault_runner.runs.finish.lost_text import overwritten_notes
from vault_runner.runs.ledger import Ledger
from vault_runner.runs.ledger.landings import Landing
from vault_runner.runs.ledger.values import HostKey
from vault_runner.runs.outputs import forget_outputs
from vault_runner.runs.services import Services
from vault_runner.vault.changes.actions import Action, Change, Packer, Patch, walk
from vault_runner.vault.changes.change_set import ChangeSet
from vault_runner.vault.changes.items import Item
from vault_runner.vault.changes.merge import merge

Landed = Mapping[Landing, list[Item]]


class _Undo(TypedDict):
    landing: int
    items: list[int]
    paths: list[str]
    latest: int
    """The last landing at the time. Those up to it were made on texts that held these items."""


_UNDOS = HostKey[list[_Undo]]("undos")


def actions_back(services: Services, run_id: str, landed: Landed, wanted: set[int]) -> ChangeSet:
    """The reverse of the items `wanted`, for the notes where they now are."""
    actions = [
        action
        for landing, items in reversed(list(landed.items()))
        if (mine := wanted & stored.numbers(stored.having(items, "landed")))
        for action in _as_they_stand(services.ledger, landing, items, mine)
        .inverse()
        .only(mine)
        .actions
    ]
    actions = at_new_paths(actions, _renamed(services, actions))
    # Where sync has taken away what the run moved, there is nothing left to take out.
    emptied = overwritten_notes(services, run_id) - {path for path, _ in added_lines(actions)}
    return ChangeSet.of(action for action in actions if not emptied.issuperset(action.paths))


def remember_undo(ledger: Ledger, run_id: str, landed: Landed, wanted: set[int]) -> None:
    """Call it in the transaction that marks the items as undone."""
    kept = {landing.seq for landing in ledger.landings.finished()}
    undos = [undo for undo in ledger.values.get(_UNDOS) or () if undo["landing"] in kept]
    for landing, items in landed.items():
        taken = [item for item in stored.having(items, "landed") if item["number"] in wanted]
        paths = sorted({path for item in taken for path in item["paths"]})
        forget_outputs(ledger, run_id, wanted, paths)
        if taken and landing.seq < max(kept):
            numbers = sorted(stored.numbers(taken))
            undos.append(_Undo(landing=landing.seq, items=numbers, paths=paths, latest=max(kept)))
    ledger.values.set(_UNDOS, undos or None)


def _as_they_stand(
    ledger: Ledger, landing: Landing, items: list[Item], mine: set[int]
) -> ChangeSet:
    """A landing's changes, without the equal lines that other undos have taken out since."""
    changes = ChangeSet.loads(ledger.landings.changes(landing.seq))
    own = added_lines(action for action in changes.actions if action.item in mine)
    paths, undone = set(changes.paths), stored.numbers(stored.having(items, "undone"))
    by_landing: dict[int, set[int]] = {}
    for undo in ledger.values.get(_UNDOS) or ():
        if undo["landing"] < landing.seq <= undo["latest"] and paths.intersection(undo["paths"]):
            by_landing.setdefault(undo["landing"], set()).update(undo["items"])
    texts = ((ledger.landings.changes(seq), numbers) for seq, numbers in sorted(by_landing.items()))
    others = [(ChangeSet.loads(text), numbers) for text, numbers in texts if text]
    earlier = [
        change
        for other, numbers in others
        if own & added_lines(action for action in other.actions if action.item in numbers)
        for change in _net(other, numbers)
    ]
    if earlier or own & added_lines(action for action in changes.actions if action.item in undone):
        return ChangeSet.of(as_if_undone(changes.actions, undone, earlier))
    return changes


def _net(changes: ChangeSet, items: set[int]) -> ChangeSet:
    """What these items did, apart from the others."""
    return ChangeSet.of(as_if_undone(changes.actions, set(changes.items) - items, ()))


def _renamed(services: Services, actions: Sequence[Action]) -> dict[str, str]:
    """The new paths of the notes that the actions expect, and that are no longer there."""
    patches = [patch for action in actions for patch in action.patches]
    moving = {path for p in patches if p.target and p.source != p.target for path in p[:2]}
    expected = {patch.source for patch in patches if patch.source} - moving
    if not (missing := {p for p in expected if not os.path.lexists(services.vault.root / p)}):
        return {}
    return {old: now for old, now in services.index.history.renamed() if old in missing}


def added_lines(actions: Iterable[Action]) -> set[tuple[str | None, str]]:
    """Each line that the actions put in a note, with the note."""
    return {
        (patch.target, line)
        for action in actions
        for patch in action.own
        for line in patch.splice.new.splitlines()
        if line.strip()
    }


def as_if_undone(
    actions: Sequence[Action], undone: Collection[int], earlier: Sequence[Change]
) -> list[Action]:
    """`actions` as they would be, had neither the items `undone` nor the `earlier` changes landed.

    Of two equal lines, a text cannot tell which is whose, so a note that has lost the other one
    would look as if these actions were undone already. `earlier` has the oldest first.
    """
    packer, texts = Packer(), dict[str | None, str]()
    for action, changes in walk(actions):
        made = []
        for change in changes:
            before = texts.pop(change.source, None) if change.source else ""
            if before is None:
                before = _without(earlier, change)
            if action.item in undone:
                texts[change.source] = before
                continue
            after = merge(change.before, change.after, before) if change.target else None
            made.append(change if after is None else replace(change, before=before, after=after))
            texts[change.target] = made[-1].after
        if made:
            packer.add(action, made)
    return packer.actions


def at_new_paths(actions: Iterable[Action], paths: Mapping[str, str]) -> list[Action]:
    """`actions`, for notes that are now at other `paths`."""

    def moved(patch: Patch) -> Patch:
        source, target = (path and paths.get(path, path) for path in patch[:2])
        return patch._replace(source=source, target=target)

    return [replace(action, patches=tuple(map(moved, action.patches))) for action in actions]


def _without(earlier: Sequence[Change], change: Change) -> str:
    text = change.before
    for each in reversed(earlier):
        if each.target == change.source:
            merged = merge(each.after, each.before, text)
            text = text if merged is None else merged
    return text
