"""The vault with actions laid over it in memory. Staging and landing both work on one."""

import os
import posixpath
import threading
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from vault_runner.vault.changes import own_lines, text_edits
from vault_runner.vault.changes.actions import Action, Change, Packer, walk
from vault_runner.vault.changes.relink import Move
from vault_runner.vault.paths import is_inside, link_name, path_key
from vault_runner.vault.syntax import properties
from vault_runner.vault.syntax.file_links import holds_links, links_in
from vault_runner.vault.syntax.lines import splice
from vault_runner.vault.syntax.properties import is_run_note
from vault_runner.vault.syntax.typography import simplified
from vault_runner.vault.vault import Unreadable, Vault, note_text

LinkingTo = Callable[[str], Iterable[str]]
"""The files on disk that have a link to this name."""


class EditKind(NamedTuple):
    edit: Callable[..., str]
    """A pure function of a note's plain text and JSON arguments. With no place, raises Invalid."""
    words: str
    """What it does, in the imperative. `{path}` and the arguments' names are filled in."""


# Stored change sets hold these names and their arguments, so neither may be renamed.
EDIT_KINDS: dict[str, EditKind] = {
    "append": EditKind(text_edits.append, "Add to {path}"),
    "replace_once": EditKind(text_edits.replace_once, "Edit {path}"),
    "replace_section": EditKind(text_edits.replace_section, 'Replace "{heading}" in {path}'),
    "put_block": EditKind(own_lines.put_block, "Write the answer in {path}"),
    "put_section": EditKind(text_edits.put_section, "Write the answer in {path}"),
    "set_property": EditKind(properties.set_property, "Set {name} in {path}"),
    "add_to_property": EditKind(properties.add_to_property, "Add to {name} in {path}"),
    "remove_property": EditKind(properties.remove_property, "Remove {name} from {path}"),
    "ensure_note": EditKind(lambda text: text, "Create {path}"),
    "replace_task": EditKind(text_edits.replace_task, "Update a task in {path}"),
    "add_tasks": EditKind(text_edits.add_tasks, "Add tasks to {path}"),
    "remove_tasks": EditKind(text_edits.remove_tasks, "Take tasks out of {path}"),
}


class Relinking(NamedTuple):
    move: Move
    repairs: list[Change]
    left: list[str]
    """The run notes and unreadable notes, whose links are not repaired."""
    links: int


def look_of(path: str) -> str:
    """Equal for paths that differ only in case, or in the style of quotes, dashes and spaces."""
    return path_key(simplified(path))


class Disk:
    """The bottom layer: the vault's files, listed at most once."""

    def __init__(self, vault: Vault, linking_to: LinkingTo) -> None:
        self.vault = vault
        self.linking_to = linking_to
        self._named: dict[str, list[str]] | None = None

    def text(self, path: str) -> str | None:
        """An attachment is only ever moved, so it is not read: its text is empty."""
        if not holds_links(path):
            return "" if os.path.isfile(self.vault.root / path) else None
        data = self.vault.read_bytes(path)
        if data is not None:
            note_text(path, data)  # refuses, by name, what is not UTF-8
        return None if data is None else data.decode()

    def named(self, name: str) -> list[str]:
        if self._named is None:
            named: dict[str, list[str]] = {}
            for entry in self.vault.walk():
                named.setdefault(look_of(link_name(entry.path)), []).append(entry.path)
            self._named = named
        return self._named.get(look_of(name), [])


class Overlay:
    """Texts here keep their BOM and line ends. Overlays on one parent may be used by threads."""

    def __init__(self, below: "Disk | Overlay") -> None:
        self.vault: Vault = below.vault
        self._packer = Packer()
        self.actions, self._written = self._packer.actions, self._packer.texts
        self.notable: list[Action] = []
        """The actions that bear on approval. They are few, however many others there are."""
        self._below = below
        self._lock = threading.RLock()
        self._pinned: dict[str, str] = {}
        self._net: dict[str, Change] = {}  # by where each note now is
        self._deleted: dict[str, Change] = {}
        self._spellings: dict[str, str] = {}
        self._named: dict[str, set[str]] = {}
        self._links: dict[str, set[str]] = {}
        self._links_unread: set[str] = set()

    def text(self, path: str, pin: bool = False) -> str | None:
        """The note, or None. With `pin`, later reads give this text whatever is saved meanwhile."""
        if path in self._written:
            return self._written[path]
        text = self._pinned[path] if path in self._pinned else self._below.text(path)
        if pin and text is not None:
            self._pinned[path] = text
        return text

    def layers(self) -> list["Overlay"]:
        """This overlay and those below it, the lowest first."""
        return [*self._below.layers(), self] if isinstance(self._below, Overlay) else [self]

    def has_written(self, path: str) -> bool:
        return any(path in layer._written for layer in self.layers())

    def all_written(self) -> dict[str, str | None]:
        """The text at each path that an action has touched. None where a note has gone from."""
        return {path: text for each in self.layers() for path, text in each._written.copy().items()}

    def net(self) -> list[Change]:
        """What the actions of all layers do to each note, in no set order."""
        notes: dict[str, Change] = {}
        deleted = []
        for layer in self.layers():
            with layer._lock:
                own = [*layer._deleted.values(), *layer._net.values()]
            pairs = [(notes.pop(change.source or "", None), change) for change in own]
            own = [earlier.followed_by(change) if earlier else change for earlier, change in pairs]
            notes |= {change.target: change for change in own if change.target}
            deleted += [change for change in own if not change.target]
        return [change for change in (*deleted, *notes.values()) if not change.does_nothing]

    def is_deleted(self, path: str) -> bool:
        """Whether an action has deleted a note of the user's from there."""
        return any(path in layer._deleted for layer in self.layers())

    def is_folder(self, path: str) -> bool:
        """Whether an action has put a note inside `path`."""
        return bool(self._spelling(path)) and not self.has_written(path)

    def is_taken(self, path: str) -> bool:
        if self.has_written(path):
            return self.text(path) is not None
        return self.is_folder(path) or os.path.lexists(self.vault.root / path)

    def respelt(self, located: str) -> str:
        """`located`, with the file or folders that actions have made spelt as they spelt them."""
        start = located
        while start and not os.path.lexists(self.vault.root / start):
            if spelling := self._spelling(start):
                return spelling + located[len(start) :]
            start = posixpath.dirname(start)
        return located

    def origin(self, path: str) -> str | None:
        """Where the note now at `path` is on disk. None if an action created it."""
        found: str | None = path
        for layer in reversed(self.layers()):
            if found and (change := layer._net.get(found)):
                found = change.source
        return found

    def edited(self, action: Action, path: str, text: str) -> str:
        """What the action's edit makes of the plain `text` at `path`. Nothing is recorded."""
        return EDIT_KINDS[action.kind].edit(text, **action.arguments)

    def record(self, action: Action, changes: Sequence[Change]) -> None:
        with self._lock:
            self._packer.add(action, changes)
            if action.hold or action.is_proposal or action.trusted:
                self.notable.append(self.actions[-1])
            for change in changes:
                earlier = self._net.pop(change.source or "", None)
                net = earlier.followed_by(change) if earlier else change
                if change.target:
                    self._put(change.target, net)
                elif net.source:
                    self._deleted[change.path] = net

    def absorb(self, above: "Overlay") -> None:
        """Take over the actions of an overlay that was laid on this one as it now is."""
        with self._lock:
            self._pinned |= above._pinned
            for action, changes in walk(above.actions):
                self.record(action, changes)

    def named(self, name: str) -> list[str]:
        """The files, in any folder, whose name is or looks like `name`."""
        with self._lock:
            paths = {*self._below.named(name), *self._named.get(look_of(name), ())}
            return sorted(path for path in paths if self._written.get(path, "") is not None)

    def twins(self, path: str) -> list[str]:
        """The files beside `path` whose names look like its own."""
        folder, name = posixpath.split(path)
        listed = os.listdir(place) if os.path.isdir(place := self.vault.root / folder) else []
        paths = {posixpath.join(folder, n) for n in listed if not (n + name).isascii()}
        for layer in self.layers():
            with layer._lock:
                paths.update(layer._named.get(look_of(link_name(path)), ()))
        look = look_of(path)
        return sorted(each for each in paths if look_of(each) == look and self.is_taken(each))

    def linking_to(self, path: str) -> set[str]:
        with self._lock:
            while self._links_unread:
                note = self._links_unread.pop()
                for target in {link.target for link in links_in(note, self._written[note] or "")}:
                    self._links.setdefault(link_name(target), set()).add(note)
            return {*self._below.linking_to(path), *self._links.get(link_name(path), ())}

    def relinking(self, source: str, target: str, text: str, spared: Sequence[str]) -> Relinking:
        """The repairs that files outside the folders `spared` need if the note `text` moves."""
        names = {source, target, *(link.target for link in links_in(source, text))}
        paths = {path for name in set(map(link_name, names)) for path in self.named(name)}
        move = Move(paths | {source}, source, target)
        linking = {note for path in move.affected for note in self.linking_to(path)}
        repairs, left, links = [], [], 0
        for note in sorted(filter(holds_links, linking - {source})):
            try:
                before = self.text(note)
            except Unreadable:
                left.append(note)
                continue
            if before is None or not (edits := move.edits(note, before)):
                continue
            if is_inside(note, spared) or is_run_note(before):
                left.append(note)
            else:
                repairs.append(Change(note, note, before, splice(before, edits)))
                links += len(edits)
        return Relinking(move, repairs, left, links)

    def _spelling(self, path: str) -> str | None:
        key = path_key(path)
        return next(filter(None, (layer._spellings.get(key) for layer in self.layers())), None)

    def _put(self, path: str, net: Change) -> None:
        self._net[path] = net
        self._named.setdefault(look_of(link_name(path)), set()).add(path)
        self._links_unread.add(path)
        while path:
            self._spellings.setdefault(path_key(path), path)
            path = posixpath.dirname(path)
