"""Which items of a change set the user means, and what the user wants in place of their choices."""

import posixpath
import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

from vault_runner.errors import Invalid
from vault_runner.vault.changes.corrections import Place, read_values
from vault_runner.vault.changes.item import Correction, Item, Selection
from vault_runner.vault.paths import is_inside, path_key

_MOST_LISTED = 20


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
