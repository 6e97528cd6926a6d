"""A change set as people see it: items in words, each with its diff, from which they choose."""

import json
import posixpath
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any, Literal, NotRequired

from typing_extensions import TypedDict

from vault_runner.vault.changes.actions import MOVE, Action, Change, ShownCandidate, walk
from vault_runner.vault.changes.diffs import unified
from vault_runner.vault.changes.overlay import EDIT_KINDS

ItemState = Literal["waiting", "approved", "denied", "withdrawn", "landed", "undone"]
Selection = Sequence[int | str]
"""Items, each by its number, or by a note or folder that it changes."""
_Plain = str | bool | int | float
_MOST_PHRASES = 4
_MOST_VALUE_CHARS = 80
_DECISIONS: tuple[ItemState, ...] = ("approved", "denied", "withdrawn", "undone")
_VERBS = {"created": "Create", "edited": "Edit", "deleted": "Delete"}


class ItemChoice(TypedDict):
    """A folder or a property's value in an item, which the user may change."""

    note: str
    property: str
    """Its name, or "" for the note's folder."""
    values: list[str]
    is_list: bool
    adds: bool
    """Whether the values join those that the list has."""
    candidates: list[ShownCandidate]
    """The best first, if the job ranked any."""
    reason: str


class Correction(TypedDict):
    """Another `folder`, or another `value` for a `property`. An empty one leaves that undone."""

    item: int | str
    """Its number, or its note."""
    note: NotRequired[str]
    """Which note is meant, in an item that has several."""
    folder: NotRequired[str | None]
    property: NotRequired[str]
    value: NotRequired[_Plain | list[_Plain] | None]


class Item(TypedDict):
    number: int
    """It is the same wherever the run shows this item."""
    words: str
    paths: list[str]
    """The notes that it changes, both ends of a move included."""
    repaired: list[str]
    """Other notes, in which it only repairs links."""
    notes: list[tuple[str, str]]
    """For each note: created, edited, moved or deleted, and where it then is (or was)."""
    about: list[str]
    """The notes that the run was working on."""
    is_sure: bool
    """One that is not is applied only if the user picks it."""
    choices: list[ItemChoice]
    besides: str
    """In words, what it does that its choices do not say."""
    corrected_from: str
    """The words of what was proposed, if the user has corrected it."""
    diff: str
    state: ItemState
    clash: str
    """The lines that were in the way at the last try to approve or undo it."""


def list_items(actions: Sequence[Action], state: ItemState) -> list[Item]:
    """An item whose actions cancel each other out is left out."""
    phrases: dict[int, list[str]] = {}
    besides: dict[int, list[str]] = {}
    own: dict[int, list[Action]] = {}
    shown: dict[int, list[tuple[Change, str]]] = {}
    latest: dict[str, tuple[int, int, Change]] = {}  # by path: item, place among its diffs, change

    def close(item: int, place: int, change: Change) -> None:
        diff = "" if change.does_nothing else unified(change)
        shown[item][place] = Change(change.source, change.target), diff

    for action, changes in walk(actions):
        own.setdefault(action.item, []).append(action)
        said = list(_phrases(action, changes))
        phrases.setdefault(action.item, []).extend(said)
        besides.setdefault(action.item, []).extend(
            () if _only_chooses(action, changes[0]) else said
        )
        diffs = shown.setdefault(action.item, [])
        for change in changes:
            earlier = latest.pop(change.source or "", None)
            if earlier and earlier[0] == action.item:
                entry = action.item, earlier[1], earlier[2].followed_by(change)
            else:
                if earlier:
                    close(*earlier)
                entry = action.item, len(diffs), change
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


def choice_of(action: Action) -> ItemChoice | None:
    """None unless the action puts a note in another folder, or gives a property plain values."""
    source, target = action.patches[0].source or "", action.patches[0].target or ""
    if action.kind == MOVE and posixpath.dirname(source) != posixpath.dirname(target):
        name, values, is_list = "", [posixpath.dirname(target)], False
    elif action.kind in ("set_property", "add_to_property") and not action.is_label:
        name, value = action.arguments["name"].strip(), action.arguments["value"]
        is_list = isinstance(value, list) or action.kind == "add_to_property"
        given = value if isinstance(value, list) else [value]
        if not given or any(each == "" or isinstance(each, list | dict | None) for each in given):
            return None
        values = [as_text(each) for each in given]
        if any(len(each.splitlines()) > 1 for each in values):
            return None
    else:
        return None
    return ItemChoice(
        note=source or target,
        property=name,
        values=values,
        is_list=is_list,
        adds=action.kind == "add_to_property",
        candidates=action.grounds["candidates"] if action.grounds else [],
        reason=action.grounds["reason"] if action.grounds else "",
    )


def as_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value)


def is_move(item: Item) -> bool:
    return any(verb == "moved" for verb, _ in item["notes"])


def choice_in_words(choice: ItemChoice) -> str:
    """What a choice does, whichever note it is for."""
    name, values = choice["property"], ", ".join(choice["values"])
    if not name:
        return f"Move to {values or 'the top of the vault'}"
    values = values[:_MOST_VALUE_CHARS] + "…" * (len(values) > _MOST_VALUE_CHARS)
    return f"Add {values} to {name}" if choice["adds"] else f"Set {name} to {values}"


def _item(
    actions: list[Action],
    phrases: list[str],
    besides: list[str],
    shown: list[tuple[Change, str]],
    state: ItemState,
) -> Item:
    changed = [change for change, diff in shown if diff]
    paths = dict.fromkeys(path for action in actions for path in action.paths)
    choices = {(each["note"], each["property"]): each for each in map(choice_of, actions) if each}
    return Item(
        number=actions[0].item,
        words=_sentence(phrases),
        paths=list(paths),
        repaired=list(dict.fromkeys(c.path for c in changed if c.path not in paths)),
        notes=list(dict.fromkeys((change.verb, change.path) for change in changed)),
        about=list(dict.fromkeys(action.about for action in actions if action.about)),
        is_sure=not any(action.is_unsure for action in actions),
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


def _only_chooses(action: Action, own: Change) -> bool:
    """Whether its choice says all: it neither renames its note nor makes it."""
    return (
        bool(choice_of(action) and own.source) and len(set(map(posixpath.basename, own.paths))) < 2
    )


def _phrases(action: Action, changes: list[Change]) -> Iterable[str]:
    if action.words:
        return [action.words]
    if action.kind == MOVE:
        count = action.arguments["links"]
        repairs = f", and repair {count:,} link{'s' * (count > 1)}" if count else ""
        return [_phrase(changes[0]) + repairs]
    if changes[0].source and (choice := choice_of(action)):
        return [f"{choice_in_words(choice)} in {changes[0].path}"]
    if action.kind in EDIT_KINDS and changes[0].source:
        return [
            EDIT_KINDS[action.kind].words.format_map({**action.arguments, "path": changes[0].path})
        ]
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
