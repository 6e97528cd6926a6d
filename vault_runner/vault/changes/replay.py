"""Making actions again on the notes as they now are. A place is never guessed.

An edit is first made afresh, then merged by lines, and failing both it is a clash.
"""

import os
import posixpath
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from vault_runner.errors import Invalid, Refused, VaultRunnerError
from vault_runner.vault.changes.actions import (
    CREATE,
    DELETE,
    MOVE,
    TEXTS,
    UNDO,
    Action,
    Change,
    walk,
)
from vault_runner.vault.changes.diffs import changed_lines
from vault_runner.vault.changes.merge import added_since, merge, merge_moved
from vault_runner.vault.changes.overlay import EDIT_KINDS, Disk, Overlay
from vault_runner.vault.changes.relink import Move
from vault_runner.vault.paths import link_name, path_key
from vault_runner.vault.syntax.file_links import holds_links, links_in
from vault_runner.vault.syntax.lines import difference, plain, restyle, splice
from vault_runner.vault.syntax.properties import has_broken_properties, is_run_note
from vault_runner.vault.vault import Unreadable

_MOST_LINES = 20
_MOST_CHARS = 300


class Clash(Refused):
    """Notes have changed in ways that a change set cannot be merged with."""

    def __init__(self, found: Mapping[str, str], advice: str = "") -> None:
        """`found` says, for each path, what has happened there."""
        names = ", ".join(f'"{path}"' for path in found)
        advice = advice or "Take back the overlapping edit and try again, or do it by hand."
        self.paths, self.found = list(found), dict(found)
        self.lines = "\n".join(f'"{path}" {what}' for path, what in found.items())
        super().__init__(
            f"The changes clash with what was saved since in {names}. Nothing was changed. "
            f"{advice}\n{self.lines}"
        )

    @classmethod
    def joining(cls, clashes: Iterable["Clash"], advice: str = "") -> "Clash":
        return cls({path: what for each in clashes for path, what in each.found.items()}, advice)

    @classmethod
    def of_texts(cls, path: str, base: str, ours: str, theirs: str) -> "Clash":
        """Shows the saved edits that lie among the lines that were to change."""
        near = {line[1:] for line in changed_lines(base, ours).split("\n") if line[1:].strip()}
        parts = ("\n" + changed_lines(base, theirs)).split("\n@@")[1:]
        hunks = [part.rstrip("\n").split("\n")[1:] for part in parts]
        close = [hunk for hunk in hunks if any(line[1:] in near for line in hunk)] or hunks
        lines = [line[:_MOST_CHARS] for hunk in close for line in hunk if line[:1] in ("-", "+")]
        more = ["…"] if lines[_MOST_LINES:] else []
        return cls({path: "\n".join(["has changed since:", *lines[:_MOST_LINES], *more])})


def replay(
    below: Disk | Overlay, actions: Sequence[Action], items: Collection[int] | None = None
) -> tuple[Overlay, dict[int, Clash]]:
    """Make the actions of `items`, or all. An item that clashes is left out whole."""
    clashes: dict[int, Clash] = {}
    while True:
        notes, found, stuck = Overlay(below), dict[int, Clash](), set[str]()
        for action, changes in walk(actions):
            if action.item in clashes or not (items is None or action.item in items):
                continue
            try:
                _make(notes, action, changes)
            except Clash as clash:
                if (
                    stuck.isdisjoint(action.paths) or action.item not in found
                ):  # else it only follows
                    found[action.item] = Clash.joining(
                        filter(None, (found.get(action.item), clash))
                    )
                stuck.update(action.paths)
        if not found:
            return notes, clashes
        clashes |= found


def _make(notes: Overlay, action: Action, changes: list[Change]) -> None:
    if action.kind in (TEXTS, UNDO):
        _make_from_texts(notes, action, changes)
    elif action.kind == CREATE:
        _create(notes, action, changes[0])
    elif action.kind == DELETE:
        _delete(notes, action, changes[0])
    elif action.kind == MOVE:
        _move(notes, action, changes[0], {})
    else:
        _edit(notes, action, changes[0])


def _make_from_texts(notes: Overlay, action: Action, changes: list[Change]) -> None:
    """With no edit to make again, links typed since are repaired, and the rest is merged."""
    for change in changes:
        if change.verb == "deleted":
            _delete(notes, action, change)
    kept = [change for change in changes if change.source and change.target]
    bases = {change.source or "": change.before for change in kept}
    for change in kept:
        if change.verb == "moved":
            _move(notes, action, change, bases)
    for change in kept:
        base = bases[change.path]
        if base == change.after:
            continue
        try:
            path, current = _existing(notes, change.path)
            after = merge(base, change.after, current)
            if after in (None, current):  # the lines may still be there, in another place
                after = merge_moved(base, change.after, current) or after
            _put(notes, action, Change(path, path, base, change.after), current, after)
        except Clash:
            if "spared" not in action.arguments:  # after a move, only a link's spelling is lost
                raise
    for change in changes:
        if change.verb == "created":
            _create(notes, action, change)


def _create(notes: Overlay, action: Action, change: Change) -> None:
    path = _respelt(notes, change.path)
    if action.kind in EDIT_KINDS or _text(notes, path) != change.after:
        _check_free(notes, path)
        notes.record(action, [replace(change, target=path)])


def _delete(notes: Overlay, action: Action, change: Change) -> None:
    path = _respelt(notes, change.path)
    if (current := _text(notes, path)) is None:
        return
    if current == change.before or _unlinked(path, current) == _unlinked(path, change.before):
        notes.record(action, [Change(path, None, current)])
        return
    theirs = added_since(change.before, current) if action.kind == UNDO else None
    if theirs is None:
        raise Clash.of_texts(path, change.before, "", current)
    left = Change(path, path, current, theirs) if theirs.strip() else Change(path, None, current)
    notes.record(action, [left])


def _move(notes: Overlay, action: Action, change: Change, bases: dict[str, str]) -> None:
    """Move a note and repair the links that now lead to it, in `bases` too."""
    source, text = _existing(notes, change.source or "")
    target = _respelt(notes, change.path)
    _check_free(notes, target)
    spared = action.arguments.get("spared", ())
    move, repairs, _, links = notes.relinking(source, target, text, spared)
    if action.kind == MOVE:
        action = replace(action, arguments={**action.arguments, "links": links})
        repairs += _linked_already(notes, source, target, {each.path for each in repairs})
    notes.record(action, [Change(source, target, text, move.repair(source, text)), *repairs])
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


def _edit(notes: Overlay, action: Action, change: Change) -> None:
    if not change.source:
        if _text(notes, _respelt(notes, change.path)) is None:
            _create(notes, action, change)
            return
        change = replace(change, before=action.if_missing or "")
    path, current = _existing(notes, change.path)
    is_block = action.kind == "put_block"  # only the edit itself knows which lines it may remove
    is_unchanged = current == change.before and not is_block
    after = change.after if is_unchanged else _afresh(notes, action, change, current)
    if after is None and not is_block:
        after = merge(change.before, change.after, current)
    _put(notes, action, replace(change, source=path, target=path), current, after)


def _afresh(notes: Overlay, action: Action, first: Change, current: str) -> str | None:
    """The edit made on `current`. None if it has no place, or would remove other lines now."""
    if action.kind not in EDIT_KINDS:
        return None
    try:
        after = notes.edited(action, first.path, plain(current))
    except VaultRunnerError:
        return None
    if action.kind not in ("put_block", "append") and (
        _removed(plain(current), after) - _removed(plain(first.before), plain(first.after))
    ):
        return None
    if has_broken_properties(after) and not has_broken_properties(current):
        return None
    return restyle(current, after)


def _removed(before: str, after: str) -> Counter[str]:
    _, old, new = difference(before, after)
    return Counter(filter(str.strip, old.split("\n"))) - Counter(new.split("\n"))


def _put(notes: Overlay, action: Action, meant: Change, current: str, after: str | None) -> None:
    if after is None or is_run_note(after):
        raise Clash.of_texts(meant.path, meant.before, meant.after, current)
    if after != current:
        notes.record(action, [Change(meant.path, meant.path, current, after)])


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
