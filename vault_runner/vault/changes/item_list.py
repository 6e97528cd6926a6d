"""A change set as people see it: items in words, each with its diff, from which they choose."""

import posixpath
from collections import Counter
from collections.abc import Iterable, Sequence

from vault_runner.vault.changes.corrections import choice_of
from vault_runner.vault.changes.diffs import unified
from vault_runner.vault.changes.edit_kinds import EDIT_KINDS
from vault_runner.vault.changes.item import Item, ItemChoice, ItemState
from vault_runner.vault.changes.steps import MOVE, Change, Step, walk

_MOST_PHRASES = 4
_MOST_VALUE_CHARS = 80
_DECISIONS: tuple[ItemState, ...] = ("approved", "denied", "withdrawn", "undone")
_VERBS = {"created": "Create", "edited": "Edit", "deleted": "Delete"}


def list_items(steps: Sequence[Step], state: ItemState) -> list[Item]:
    """An item whose steps cancel each other out is left out."""
    phrases: dict[int, list[str]] = {}
    besides: dict[int, list[str]] = {}
    own: dict[int, list[Step]] = {}
    shown: dict[int, list[tuple[Change, str]]] = {}
    latest: dict[str, tuple[int, int, Change]] = {}  # by path: item, place among its diffs, change

    def close(item: int, place: int, change: Change) -> None:
        diff = "" if change.does_nothing else unified(change)
        shown[item][place] = Change(change.source, change.target), diff

    for step, changes in walk(steps):
        own.setdefault(step.item, []).append(step)
        said = list(_phrases(step, changes))
        phrases.setdefault(step.item, []).extend(said)
        besides.setdefault(step.item, []).extend(() if _only_chooses(step, changes[0]) else said)
        diffs = shown.setdefault(step.item, [])
        for change in changes:
            earlier = latest.pop(change.source or "", None)
            if earlier and earlier[0] == step.item:
                entry = step.item, earlier[1], earlier[2].followed_by(change)
            else:
                if earlier:
                    close(*earlier)
                entry = step.item, len(diffs), change
                diffs.append((Change(None, None), ""))
            if change.target:
                latest[change.target] = entry
            else:
                close(*entry)
    for entry in latest.values():
        close(*entry)
    items = (_item(own[n], phrases[n], besides[n], shown[n], state) for n in sorted(own))
    return [item for item in items if item["diff"]]


def in_words(items: Sequence[Item]) -> str:
    more = [f"and {len(items) - _MOST_PHRASES} more"] if items[_MOST_PHRASES:] else []
    return "; ".join([*(item["words"] for item in items[:_MOST_PHRASES]), *more])


def counted(items: Sequence[Item]) -> str:
    """Such as "5 moves" or "1 change"."""
    noun = "move" if all(map(is_move, items)) else "change"
    return f"{len(items):,} {noun}{'s' * (len(items) != 1)}"


def tally(items: Sequence[Item]) -> str:
    """Such as "Approved 115 of 120, 5 denied". Empty until something is decided or undone."""
    counts = Counter(item["state"] for item in items)
    if not (first := next((state for state in _DECISIONS if counts[state]), None)):
        return ""
    if counts[first] == len(items):
        return first.capitalize()
    others = [f"{counts[state]:,} {state}" for state in _DECISIONS if counts[state]][1:]
    if waiting := counts["waiting"]:
        others.append(f"{waiting:,} still wait{'s' * (waiting == 1)}")
    return ", ".join([f"{first.capitalize()} {counts[first]:,} of {len(items):,}", *others])


def is_move(item: Item) -> bool:
    return any(verb == "moved" for verb, _ in item["notes"])


def action_of(choice: ItemChoice) -> str:
    """What a choice does, whichever note it is for."""
    name, values = choice["property"], ", ".join(choice["values"])
    if not name:
        return f"Move to {values or 'the top of the vault'}"
    values = values[:_MOST_VALUE_CHARS] + "…" * (len(values) > _MOST_VALUE_CHARS)
    return f"Add {values} to {name}" if choice["adds"] else f"Set {name} to {values}"


def _item(
    steps: list[Step],
    phrases: list[str],
    besides: list[str],
    shown: list[tuple[Change, str]],
    state: ItemState,
) -> Item:
    changed = [change for change, diff in shown if diff]
    paths = dict.fromkeys(path for step in steps for path in step.paths)
    choices = {(each["note"], each["property"]): each for each in map(choice_of, steps) if each}
    return Item(
        number=steps[0].item,
        words=_sentence(phrases),
        paths=list(paths),
        repaired=list(dict.fromkeys(c.path for c in changed if c.path not in paths)),
        notes=list(dict.fromkeys((change.verb, change.path) for change in changed)),
        about=list(dict.fromkeys(step.about for step in steps if step.about)),
        is_sure=not any(step.is_unsure for step in steps),
        choices=list(choices.values()),
        besides=_sentence(besides),
        corrected_from="",
        diff="".join(diff for _, diff in shown),
        state=state,
        clash="",
    )


def _sentence(phrases: list[str]) -> str:
    phrases = list(dict.fromkeys(phrases))
    more = [f"and {len(phrases) - _MOST_PHRASES} more"] if phrases[_MOST_PHRASES:] else []
    words = "; ".join(each[:1].lower() + each[1:] for each in (*phrases[:_MOST_PHRASES], *more))
    return " ".join((words[:1].upper() + words[1:]).split())


def _only_chooses(step: Step, own: Change) -> bool:
    """Whether its choice says all: it neither renames its note nor makes it."""
    return bool(choice_of(step) and own.source) and len(set(map(posixpath.basename, own.paths))) < 2


def _phrases(step: Step, changes: list[Change]) -> Iterable[str]:
    if step.words:
        return [step.words]
    if step.kind == MOVE:
        count = step.arguments["links"]
        repairs = f", and repair {count:,} link{'s' * (count > 1)}" if count else ""
        return [_phrase(changes[0]) + repairs]
    if changes[0].source and (choice := choice_of(step)):
        return [f"{action_of(choice)} in {changes[0].path}"]
    if step.kind in EDIT_KINDS and changes[0].source:
        return [EDIT_KINDS[step.kind].words.format_map({**step.arguments, "path": changes[0].path})]
    return map(_phrase, changes)


def _phrase(change: Change) -> str:
    if change.verb != "moved":
        return f"{_VERBS[change.verb]} {change.path}"
    (old_folder, old_name), (folder, name) = map(posixpath.split, change.paths)
    if name == old_name:
        return f"Move {change.source} to {folder or 'the top of the vault'}"
    if folder == old_folder:
        return f"Rename {change.source} to {name}"
    return f"Move {change.source} to {change.target}"
