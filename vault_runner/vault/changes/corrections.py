"""The folders and values in a change set, and its steps again with others in their place."""

import json
import posixpath
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from vault_runner.errors import Invalid, Refused
from vault_runner.vault.changes import write_checks
from vault_runner.vault.changes.item import ItemChoice
from vault_runner.vault.changes.overlay import Overlay
from vault_runner.vault.changes.steps import MOVE, Change, Step, packed, walk
from vault_runner.vault.paths import is_inside
from vault_runner.vault.syntax.lines import plain, restyle
from vault_runner.vault.syntax.property_types import typed

_SETTING = ("set_property", "add_to_property")


class Place(NamedTuple):
    """Where a choice stands in a change set."""

    item: int
    note: str
    property: str


def choice_of(step: Step) -> ItemChoice | None:
    """None unless the step puts a note in another folder, or gives a property plain values."""
    source, target = step.patches[0].source or "", step.patches[0].target or ""
    if step.kind == MOVE and posixpath.dirname(source) != posixpath.dirname(target):
        name, values, is_list = "", [posixpath.dirname(target)], False
    elif step.kind in _SETTING and not step.is_label:
        name, value = step.arguments["name"].strip(), step.arguments["value"]
        is_list = isinstance(value, list) or step.kind == "add_to_property"
        given = value if isinstance(value, list) else [value]
        if not given or any(each == "" or isinstance(each, list | dict | None) for each in given):
            return None
        values = [_as_text(each) for each in given]
        if any(len(each.splitlines()) > 1 for each in values):
            return None
    else:
        return None
    return ItemChoice(
        note=source or target,
        property=name,
        values=values,
        is_list=is_list,
        adds=step.kind == "add_to_property",
        candidates=step.grounds["candidates"] if step.grounds else [],
        reason=step.grounds["reason"] if step.grounds else "",
    )


def read_values(choice: ItemChoice, given: Any) -> list[str]:
    """What the user gave for a choice, in the form of its `values`. None of them is []."""
    name, many = choice["property"], given if isinstance(given, list) else [given]
    values = [text for each in many if each is not None and (text := _as_text(each).strip())]
    if choice["is_list"] or name.casefold() == "tags":
        words = values if isinstance(given, list) else "".join(values)
        listed = typed(name, words, choice["values"], {})
        values = [_as_text(each) for each in listed or ()]
    elif values[1:]:
        what = f'"{name}" takes one value' if name else "A note goes in one folder"
        raise Invalid(f'{what}, and {len(values)} were given for "{choice["note"]}".')
    return list(dict.fromkeys(values))


def corrected(
    notes: Overlay, steps: Sequence[Step], values: Mapping[Place, list[str]]
) -> list[Step]:
    """`steps` with other values at these places. With no value, the step is left out."""
    last_of_item = {step.item: index for index, step in enumerate(steps)}
    places = {
        Place(step.item, choice["note"], choice["property"]): index
        for index, step in enumerate(steps)
        if (choice := choice_of(step))
    }
    wanted = {places[place]: each for place, each in values.items()}
    made: list[tuple[Step, list[Change]]] = []
    afterwards: list[tuple[Step, list[Change]]] = []
    for index, (step, changes) in enumerate(walk(steps)):
        own = changes[0]
        if index not in wanted:
            made.append((step, changes))
        elif step.kind != MOVE:
            made += [_with_values(notes, step, own, wanted[index])] if wanted[index] else []
        else:
            target = _target(notes, step, own, wanted[index])
            move = replace(step, arguments={**step.arguments, "links": 0})
            if index < last_of_item[step.item]:
                # Later steps need the note where it was to go, so it goes there first.
                made.append((step, changes))
                afterwards.append((move, [Change(own.target, target, own.after, own.after)]))
            elif target != own.source:
                made.append((move, [Change(own.source, target, own.before, own.before)]))
    return packed([*made, *afterwards])


def followed(steps: Sequence[Step], moves: Mapping[str, str]) -> list[Step]:
    """`steps`, with each edit of a note that has moved since made where the note now is."""

    def follow(step: Step, changes: list[Change]) -> list[Change]:
        own = changes[0]
        if changes[1:] or own.verb != "edited" or own.path not in moves:
            return changes
        return [replace(own, source=moves[own.path], target=moves[own.path])]

    return packed((step, follow(step, changes)) for step, changes in walk(steps))


def _with_values(
    notes: Overlay, step: Step, own: Change, values: list[str]
) -> tuple[Step, list[Change]]:
    name, old = step.arguments["name"], step.arguments["value"]
    is_list = isinstance(old, list) or step.kind == "add_to_property"
    value = values if is_list else typed(name, values[0], old, {})
    step = replace(step, arguments={**step.arguments, "value": value})
    before = own.before if own.source else step.if_missing or ""
    change = replace(own, after=restyle(before, notes.edited(step, own.path, plain(before))))
    write_checks.check_content(change)
    return step, [change]


def _target(notes: Overlay, step: Step, own: Change, folders: list[str]) -> str:
    source, name = own.source or "", posixpath.basename(own.path)
    if not folders:
        return source
    folder = "" if folders[0] == "/" else folders[0].strip("/\\")
    target = posixpath.join(notes.vault.locate(folder), name)
    if is_inside(target, step.arguments.get("spared", ())):
        raise Refused(f'"{folder}" is a folder of run notes. Choose another for "{source}".')
    if target not in (source, own.target):
        write_checks.check_new_path(notes, target, posixpath.basename(source))
    return target


def _as_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value)
