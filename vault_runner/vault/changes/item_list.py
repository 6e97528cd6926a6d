"""A change set as people see it: items in words, each with its diff, from which they choose."""

import posixpath
import re
from collections.abc import Iterable, Sequence

from vault_runner.errors import Invalid
from vault_runner.vault.changes.diffs import unified
from vault_runner.vault.changes.edit_kinds import EDIT_KINDS
from vault_runner.vault.changes.item import Choice, Item, ItemState
from vault_runner.vault.changes.steps import MOVE, Change, Step, walk
from vault_runner.vault.paths import is_inside, path_key

_MOST_PHRASES = 4
_MOST_LISTED = 20
_VERBS = {"created": "Create", "edited": "Edit", "deleted": "Delete"}


def list_items(steps: Sequence[Step], state: ItemState) -> list[Item]:
    """An item whose steps cancel each other out is left out."""
    phrases: dict[int, list[str]] = {}
    own: dict[int, list[Step]] = {}
    shown: dict[int, list[tuple[Change, str]]] = {}
    latest: dict[str, tuple[int, int, Change]] = {}  # by path: item, place among its diffs, change

    def close(item: int, place: int, change: Change) -> None:
        diff = "" if change.does_nothing else unified(change)
        shown[item][place] = Change(change.source, change.target), diff

    for step, changes in walk(steps):
        own.setdefault(step.item, []).append(step)
        phrases.setdefault(step.item, []).extend(_phrases(step, changes))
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
    items = (_item(own[n], phrases[n], shown[n], state) for n in sorted(own))
    return [item for item in items if item["diff"]]


def chosen(items: Sequence[Item], only: Choice | None, but: Choice | None) -> list[Item]:
    """The items that `only` names (with None, all), without those that `but` names."""
    wanted = {item["number"] for item in items} if only is None else _named(items, only)
    wanted -= _named(items, but or ())
    if items and not wanted:
        raise Invalid(f"That leaves no item, so nothing was done. {_listing(items)}")
    return [item for item in items if item["number"] in wanted]


def in_words(items: Sequence[Item]) -> str:
    more = [f"and {len(items) - _MOST_PHRASES} more"] if items[_MOST_PHRASES:] else []
    return "; ".join([*(item["words"] for item in items[:_MOST_PHRASES]), *more])


def _item(
    steps: list[Step], phrases: list[str], shown: list[tuple[Change, str]], state: ItemState
) -> Item:
    changed = [change for change, diff in shown if diff]
    paths = dict.fromkeys(path for step in steps for path in step.paths)
    phrases = list(dict.fromkeys(phrases))
    more = [f"and {len(phrases) - _MOST_PHRASES} more"] if phrases[_MOST_PHRASES:] else []
    first, *rest = [*phrases[:_MOST_PHRASES], *more]
    words = "; ".join([first, *(each[:1].lower() + each[1:] for each in rest)])
    return Item(
        number=steps[0].item,
        words=" ".join((words[:1].upper() + words[1:]).split()),
        paths=list(paths),
        repaired=list(dict.fromkeys(c.path for c in changed if c.path not in paths)),
        notes=list(dict.fromkeys((change.verb, change.path) for change in changed)),
        about=list(dict.fromkeys(step.about for step in steps if step.about)),
        diff="".join(diff for _, diff in shown),
        state=state,
        clash="",
    )


def _phrases(step: Step, changes: list[Change]) -> Iterable[str]:
    if step.words:
        return [step.words]
    if step.kind == MOVE:
        count = step.arguments["links"]
        repairs = f", and repair {count:,} link{'s' * (count > 1)}" if count else ""
        return [_phrase(changes[0]) + repairs]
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


def _named(items: Sequence[Item], choice: Choice) -> set[int]:
    numbers, by_note = {item["number"] for item in items}, dict[str, set[int]]()
    for item in items:
        for path in (*item["paths"], *item["about"]):
            by_note.setdefault(_key(path), set()).add(item["number"])
    found: set[int] = set()
    for each in choice:
        named = {each} & numbers if isinstance(each, int) else _at(items, by_note, each)
        if not named and re.fullmatch("[0-9]{1,9}", str(each)):
            named = {int(each)} & numbers
        if not named:
            raise Invalid(f'No item is "{each}" or changes it. {_listing(items)}')
        found |= named
    return found


def _at(items: Sequence[Item], by_note: dict[str, set[int]], given: str) -> set[int]:
    """The items for a path, else a folder, else a name that one note has, else a repaired note."""
    if not (key := _key(given)):
        return set()
    if key in by_note and not given.endswith("/"):
        return by_note[key]
    if inside := [numbers for path, numbers in by_note.items() if is_inside(path, [key])]:
        return set().union(*inside)
    alike = [numbers for path, numbers in by_note.items() if posixpath.basename(path) == key]
    if alike and all(numbers == alike[0] for numbers in alike):
        return alike[0]
    return {item["number"] for item in items if key in map(_key, item["repaired"])}


def _key(path: str) -> str:
    path = path.strip().replace("\\", "/").removeprefix("./").strip("/")
    return path_key(path).removesuffix(".md")


def _listing(items: Sequence[Item]) -> str:
    lines = [f"{item['number']}. {item['words']}" for item in items[:_MOST_LISTED]]
    return "\n".join(["The items are:", *lines, *(["…"] if items[_MOST_LISTED:] else [])])
