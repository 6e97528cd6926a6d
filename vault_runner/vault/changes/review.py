"""What the user decides about a change set: which items, and which other folders and values."""

import posixpath
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from vault_runner.errors import Invalid, Refused
from vault_runner.vault.changes import checks
from vault_runner.vault.changes.actions import MOVE, Action, Change, packed, walk
from vault_runner.vault.changes.items import (
    Correction,
    Item,
    ItemChoice,
    Selection,
    as_text,
    choice_of,
)
from vault_runner.vault.changes.overlay import Overlay
from vault_runner.vault.paths import is_inside, path_key
from vault_runner.vault.syntax.lines import plain, restyle
from vault_runner.vault.syntax.property_types import typed

_MOST_LISTED = 20


class Place(NamedTuple):
    """Where a choice stands in a change set."""

    item: int
    note: str
    property: str


class Sorted(NamedTuple):
    """Items by number. An unsure one that is in neither goes on waiting."""

    wanted: set[int]
    denied: set[int]


def selected(items: Sequence[Item], only: Selection | None, but: Selection | None) -> list[Item]:
    """The items that `only` names (with None, all), without those that `but` names."""
    names = _Names(items)
    wanted = names.numbers if only is None else names.all_of(only)
    if items and not (wanted := wanted - names.all_of(but or ())):
        raise Invalid(f"That leaves no item, so nothing was done. {_listing(items)}")
    return [item for item in items if item["number"] in wanted]


def sorted_out(
    items: Sequence[Item], only: Selection | None, but: Selection | None, picked: Collection[int]
) -> Sorted:
    """What an approval takes and denies. `picked` are the items that it corrects.

    An unsure item is taken only if it is picked, or if `only` names it alone, by number or note.
    """
    names, sure = _Names(items), {item["number"] for item in items if item["is_sure"]}
    refused = names.all_of(but or ())
    if both := refused.intersection(picked):
        raise Invalid(f"Item {min(both)} is both corrected and left out, so nothing was done.")
    wanted = set(sure if only is None else ())
    for given in only or ():
        named = names.one(given)
        wanted |= named if len(named) == 1 and not names.is_folder(given) else named & sure
    if not (wanted := wanted.union(picked) - refused):
        why = "That leaves no item, so nothing was done."
        if names.numbers - sure - refused:
            why += " An unsure choice is made only if you name its item, or correct it."
        raise Invalid(f"{why} {_listing(items)}")
    return Sorted(wanted, sure - wanted | refused)


def placed(items: Sequence[Item], corrections: Sequence[Correction]) -> dict[Place, list[str]]:
    """The values that the corrections give, by the choice that each is for."""
    names, found = _Names(items), dict[Place, list[str]]()
    by_number = {item["number"]: item for item in items}
    for each in corrections:
        name, given = each.get("property", "").strip(), each["item"]
        if each.keys() - {"item", "note"} != ({"property", "value"} if name else {"folder"}):
            raise Invalid('A correction has either a "folder", or a "property" and its "value".')
        note = _key(each.get("note", ""))
        fitting = [
            (Place(number, choice["note"], choice["property"]), choice)
            for number in sorted(names.one(given))
            for choice in by_number[number]["choices"]
            if choice["property"].casefold() == name.casefold()
            and note in ("", _key(choice["note"]))
        ]
        fitting = [pair for pair in fitting if _key(pair[0].note) == _key(str(given))] or fitting
        what = f'a value for "{name}"' if name else "a folder"
        if len(fitting) != 1:
            why = f'No item for "{given}" proposes {what}.'
            if fitting:
                why = f'"{given}" proposes {what} more than once. Name one, by its number or note.'
            raise Invalid(f"{why} {_listing(items)}")
        place, choice = fitting[0]
        if place in found:
            raise Invalid(f'"{given}" is given {what} twice, so nothing was done.')
        found[place] = read_values(choice, each["value"] if name else each["folder"])
    return found


class _Names:
    def __init__(self, items: Sequence[Item]) -> None:
        self._items, self._by_note = items, dict[str, set[int]]()
        self.numbers = {item["number"] for item in items}
        for item in items:
            for path in (*item["paths"], *item["about"]):
                self._by_note.setdefault(_key(path), set()).add(item["number"])

    def all_of(self, selection: Selection) -> set[int]:
        return {number for each in selection for number in self.one(each)}

    def one(self, given: int | str) -> set[int]:
        named = {given} & self.numbers if isinstance(given, int) else self._at(given)
        if not named and re.fullmatch("[0-9]{1,9}", str(given)):
            named = {int(given)} & self.numbers
        if not named:
            raise Invalid(f'No item is "{given}" or changes it. {_listing(self._items)}')
        return named

    def is_folder(self, given: int | str) -> bool:
        inside = f"{_key(given)}/" if isinstance(given, str) else None
        return bool(inside and any(path.startswith(inside) for path in self._by_note))

    def _at(self, given: str) -> set[int]:
        """The items for a path, else a folder, else one note's name, else a repaired note."""
        if not (key := _key(given)):
            return set()
        by_note = self._by_note
        if key in by_note and not given.endswith("/"):
            return by_note[key]
        if inside := [numbers for path, numbers in by_note.items() if is_inside(path, [key])]:
            return set().union(*inside)
        alike = [numbers for path, numbers in by_note.items() if posixpath.basename(path) == key]
        if alike and all(numbers <= max(alike, key=len) for numbers in alike):
            return max(alike, key=len)
        return {item["number"] for item in self._items if key in map(_key, item["repaired"])}


def _key(path: str) -> str:
    path = path.strip().replace("\\", "/").removeprefix("./").strip("/")
    return path_key(path).removesuffix(".md")


def _listing(items: Sequence[Item]) -> str:
    lines = [
        f"{item['number']}. {'' if item['is_sure'] else 'Unsure: '}{item['words']}"
        for item in items[:_MOST_LISTED]
    ]
    return "\n".join(["The items are:", *lines, *(["…"] if items[_MOST_LISTED:] else [])])


def read_values(choice: ItemChoice, given: Any) -> list[str]:
    """What the user gave for a choice, in the form of its `values`. None of them is []."""
    name, many = choice["property"], given if isinstance(given, list) else [given]
    values = [text for each in many if each is not None and (text := as_text(each).strip())]
    if choice["is_list"] or name.casefold() == "tags":
        words = values if isinstance(given, list) else "".join(values)
        listed = typed(name, words, choice["values"], {})
        values = [as_text(each) for each in listed or ()]
    elif values[1:]:
        what = f'"{name}" takes one value' if name else "A note goes in one folder"
        raise Invalid(f'{what}, and {len(values)} were given for "{choice["note"]}".')
    return list(dict.fromkeys(values))


def corrected(
    notes: Overlay, actions: Sequence[Action], values: Mapping[Place, list[str]]
) -> list[Action]:
    """`actions` with other values at these places. With no value, the action is left out."""
    last_of_item = {action.item: index for index, action in enumerate(actions)}
    places = {
        Place(action.item, choice["note"], choice["property"]): index
        for index, action in enumerate(actions)
        if (choice := choice_of(action))
    }
    wanted = {places[place]: each for place, each in values.items()}
    made: list[tuple[Action, list[Change]]] = []
    afterwards: list[tuple[Action, list[Change]]] = []
    for index, (action, changes) in enumerate(walk(actions)):
        own = changes[0]
        if index not in wanted:
            made.append((action, changes))
        elif action.kind != MOVE:
            made += [_with_values(notes, action, own, wanted[index])] if wanted[index] else []
        else:
            target = _target(notes, action, own, wanted[index])
            move = replace(action, arguments={**action.arguments, "links": 0})
            if index < last_of_item[action.item]:
                # Later actions need the note where it was to go, so it goes there first.
                made.append((action, changes))
                afterwards.append((move, [Change(own.target, target, own.after, own.after)]))
            elif target != own.source:
                made.append((move, [Change(own.source, target, own.before, own.before)]))
    return packed([*made, *afterwards])


def followed(actions: Sequence[Action], moves: Mapping[str, str]) -> list[Action]:
    """`actions`, with each edit of a note that has moved since made where the note now is."""

    def follow(action: Action, changes: list[Change]) -> list[Change]:
        own = changes[0]
        if changes[1:] or own.verb != "edited" or own.path not in moves:
            return changes
        return [replace(own, source=moves[own.path], target=moves[own.path])]

    return packed((action, follow(action, changes)) for action, changes in walk(actions))


def _with_values(
    notes: Overlay, action: Action, own: Change, values: list[str]
) -> tuple[Action, list[Change]]:
    name, old = action.arguments["name"], action.arguments["value"]
    is_list = isinstance(old, list) or action.kind == "add_to_property"
    value = values if is_list else typed(name, values[0], old, {})
    action = replace(action, arguments={**action.arguments, "value": value})
    before = own.before if own.source else action.if_missing or ""
    change = replace(own, after=restyle(before, notes.edited(action, own.path, plain(before))))
    checks.check_content(change)
    return action, [change]


def _target(notes: Overlay, action: Action, own: Change, folders: list[str]) -> str:
    source, name = own.source or "", posixpath.basename(own.path)
    if not folders:
        return source
    folder = "" if folders[0] == "/" else folders[0].strip("/\\")
    target = posixpath.join(notes.vault.locate(folder), name)
    if is_inside(target, action.arguments.get("spared", ())):
        raise Refused(f'"{folder}" is a folder of run notes. Choose another for "{source}".')
    if target not in (source, own.target):
        checks.check_new_path(notes, target, posixpath.basename(source))
    return target
