"""Making steps again on the notes as they now are. A place is never guessed.

An edit is first made afresh, then merged by lines, and failing both it is a clash.
"""

import os
import posixpath
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from vault_runner.errors import Invalid, VaultRunnerError
from vault_runner.vault.changes.clash import Clash
from vault_runner.vault.changes.edit_kinds import EDIT_KINDS
from vault_runner.vault.changes.merge import added_since, merge, merge_moved
from vault_runner.vault.changes.overlay import Disk, Overlay, link_name
from vault_runner.vault.changes.relink import Move
from vault_runner.vault.changes.steps import CREATE, DELETE, MOVE, TEXTS, UNDO, Change, Step, walk
from vault_runner.vault.paths import path_key
from vault_runner.vault.syntax.file_links import holds_links, links_in
from vault_runner.vault.syntax.lines import difference, plain, restyle, splice
from vault_runner.vault.syntax.properties import has_broken_properties, is_run_note
from vault_runner.vault.vault import Unreadable


def replay(
    below: Disk | Overlay, steps: Sequence[Step], items: Collection[int] | None = None
) -> tuple[Overlay, dict[int, Clash]]:
    """Make the steps of `items`, or all. An item that clashes is left out whole."""
    clashes: dict[int, Clash] = {}
    while True:
        notes, found, stuck = Overlay(below), dict[int, Clash](), set[str]()
        for step, changes in walk(steps):
            if step.item in clashes or not (items is None or step.item in items):
                continue
            try:
                _make(notes, step, changes)
            except Clash as clash:
                if stuck.isdisjoint(step.paths) or step.item not in found:  # else it only follows
                    found[step.item] = Clash.joining(filter(None, (found.get(step.item), clash)))
                stuck.update(step.paths)
        if not found:
            return notes, clashes
        clashes |= found


def _make(notes: Overlay, step: Step, changes: list[Change]) -> None:
    if step.kind in (TEXTS, UNDO):
        _make_from_texts(notes, step, changes)
    elif step.kind == CREATE:
        _create(notes, step, changes[0])
    elif step.kind == DELETE:
        _delete(notes, step, changes[0])
    elif step.kind == MOVE:
        _move(notes, step, changes[0], {})
    else:
        _edit(notes, step, changes[0])


def _make_from_texts(notes: Overlay, step: Step, changes: list[Change]) -> None:
    """With no edit to make again, links typed since are repaired, and the rest is merged."""
    for change in changes:
        if change.verb == "deleted":
            _delete(notes, step, change)
    kept = [change for change in changes if change.source and change.target]
    bases = {change.source or "": change.before for change in kept}
    for change in kept:
        if change.verb == "moved":
            _move(notes, step, change, bases)
    for change in kept:
        base = bases[change.path]
        if base == change.after:
            continue
        try:
            path, current = _existing(notes, change.path)
            after = merge(base, change.after, current)
            if after in (None, current):  # the lines may still be there, in another place
                after = merge_moved(base, change.after, current) or after
            _put(notes, step, Change(path, path, base, change.after), current, after)
        except Clash:
            if "spared" not in step.arguments:  # after a move, only the links' old spelling is lost
                raise
    for change in changes:
        if change.verb == "created":
            _create(notes, step, change)


def _create(notes: Overlay, step: Step, change: Change) -> None:
    path = _respelt(notes, change.path)
    if step.kind in EDIT_KINDS or _text(notes, path) != change.after:
        _check_free(notes, path)
        notes.record(step, [replace(change, target=path)])


def _delete(notes: Overlay, step: Step, change: Change) -> None:
    path = _respelt(notes, change.path)
    if (current := _text(notes, path)) is None:
        return
    if current == change.before or _unlinked(path, current) == _unlinked(path, change.before):
        notes.record(step, [Change(path, None, current)])
        return
    theirs = added_since(change.before, current) if step.kind == UNDO else None
    if theirs is None:
        raise Clash.of_texts(path, change.before, "", current)
    left = Change(path, path, current, theirs) if theirs.strip() else Change(path, None, current)
    notes.record(step, [left])


def _move(notes: Overlay, step: Step, change: Change, bases: dict[str, str]) -> None:
    """Move a note and repair the links that now lead to it, in `bases` too."""
    source, text = _existing(notes, change.source or "")
    target = _respelt(notes, change.path)
    _check_free(notes, target)
    spared = step.arguments.get("spared", ())
    move, repairs, _, links = notes.relinking(source, target, text, spared)
    if step.kind == MOVE:
        step = replace(step, arguments={**step.arguments, "links": links})
        repairs += _linked_already(notes, source, target, {each.path for each in repairs})
    notes.record(step, [Change(source, target, text, move.repair(source, text)), *repairs])
    for path in bases.keys() - {change.source}:
        bases[path] = move.repair(path, bases[path])
    if change.source in bases:
        bases[change.path] = move.repair(source, bases.pop(change.source))


def _linked_already(
    notes: Overlay, source: str, target: str, repaired: set[str]
) -> Iterator[Change]:
    """Unchanged notes whose dead links a move brings to life. Kept, so that undo leaves them."""
    back = Move({*notes.named(link_name(target)), target} - {source}, target, source)
    for path in sorted(filter(holds_links, notes.linking_to(target) - {source, *repaired})):
        with suppress(Unreadable):
            if (text := notes.text(path)) and back.repair(path, text) != text:
                yield Change(path, path, text, text)


def _edit(notes: Overlay, step: Step, change: Change) -> None:
    if not change.source:
        if _text(notes, _respelt(notes, change.path)) is None:
            _create(notes, step, change)
            return
        change = replace(change, before=step.if_missing or "")
    path, current = _existing(notes, change.path)
    is_block = step.kind == "put_block"  # only the edit itself knows which lines it may remove
    is_unchanged = current == change.before and not is_block
    after = change.after if is_unchanged else _afresh(notes, step, change, current)
    if after is None and not is_block:
        after = merge(change.before, change.after, current)
    _put(notes, step, replace(change, source=path, target=path), current, after)


def _afresh(notes: Overlay, step: Step, first: Change, current: str) -> str | None:
    """The edit made on `current`. None if it has no place, or would remove other lines now."""
    if step.kind not in EDIT_KINDS:
        return None
    try:
        after = notes.edited(step, first.path, plain(current))
    except VaultRunnerError:
        return None
    if step.kind not in ("put_block", "append") and (
        _removed(plain(current), after) - _removed(plain(first.before), plain(first.after))
    ):
        return None
    if has_broken_properties(after) and not has_broken_properties(current):
        return None
    return restyle(current, after)


def _removed(before: str, after: str) -> Counter[str]:
    _, old, new = difference(before, after)
    return Counter(filter(str.strip, old.split("\n"))) - Counter(new.split("\n"))


def _put(notes: Overlay, step: Step, meant: Change, current: str, after: str | None) -> None:
    if after is None or is_run_note(after):
        raise Clash.of_texts(meant.path, meant.before, meant.after, current)
    if after != current:
        notes.record(step, [Change(meant.path, meant.path, current, after)])


def _unlinked(path: str, text: str) -> str:
    """A note's text, such that neither a link repair nor other line ends count as a change."""
    text = plain(text)
    return splice(text, [(link.start, link.end, "") for link in links_in(path, text)])


def _text(notes: Overlay, path: str) -> str | None:
    try:
        return notes.text(path, pin=True)
    except Unreadable as error:
        raise Clash({path: str(error).removeprefix(f'"{path}" ')}) from error


def _existing(notes: Overlay, path: str) -> tuple[str, str]:
    path = _respelt(notes, path)
    if (text := _text(notes, path)) is None:
        raise Clash({path: "has been moved or deleted."})
    if is_run_note(text):
        raise Clash({path: "is a run note now."})
    return path, text


def _respelt(notes: Overlay, path: str) -> str:
    """`path` as the disk now spells it. A symbolic link that has appeared is not followed."""
    if notes.has_written(path):
        return path
    try:
        located = notes.vault.locate(path)
    except Invalid as error:
        raise Clash({path: f"cannot be reached: {error}"}) from error
    if path_key(located) != path_key(path):
        raise Clash({path: "leads through a symbolic link now."})
    return notes.respelt(located)


def _check_free(notes: Overlay, path: str) -> None:
    root = notes.vault.root
    if notes.is_taken(path):
        raise Clash({path: "exists already."})
    if not (root / nearest_folder(notes.vault.root, path)).is_dir():
        raise Clash({path: "has a file where its folder should be."})


def nearest_folder(root: Path, path: str) -> str:
    """The nearest ancestor of `path` that exists."""
    folder = posixpath.dirname(path)
    while folder and not os.path.lexists(root / folder):
        folder = posixpath.dirname(folder)
    return folder
