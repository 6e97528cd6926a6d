"""A run's private view of the vault. Its writes are staged here, and nothing touches the disk."""

import os
import posixpath
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Any

from vault_runner.errors import Invalid, NotFound, Refused
from vault_runner.vault.changes import text_edits
from vault_runner.vault.changes.approval_rules import Held, Split, Step, WriteRules, split
from vault_runner.vault.changes.change_set import Change, ChangeSet
from vault_runner.vault.changes.relink import Move
from vault_runner.vault.paths import is_inside, is_note, is_portable_name
from vault_runner.vault.syntax import properties
from vault_runner.vault.syntax.lines import plain, restyle
from vault_runner.vault.vault import MAX_NOTE_BYTES, Unreadable, Vault, note_text

__all__ = ["Held", "Split", "Staging", "WriteRules"]

_MAX_NAME_BYTES = 255


class Staging:
    """Collects a run's writes in memory, and answers its reads with them applied.

    Whatever the user saves after that read is merged, or clashes, when the change set lands.
    Write methods take paths as a model gives them, and return the located path.
    """

    def __init__(
        self, vault: Vault, rules: WriteRules, linking_to: Callable[[str], Iterable[str]]
    ) -> None:
        self.rules = rules
        self._vault = vault
        self._linking_to = linking_to
        self._read: dict[str, str] = {}
        self._written: dict[str, str | None] = {}
        self._steps: list[Step] = []

    def locate(self, path: str) -> str:
        return self._in_view(self._vault.locate(path))

    def locate_note(self, path: str) -> str:
        try:
            return self._in_view(self._vault.locate_note(path))
        except OSError as error:
            raise Invalid(f'"{path}" is not a usable path: {error.strerror}.') from error

    def read_text(self, located: str) -> str:
        """The note as this run has it: no BOM, and LF line ends."""
        text = self._text(located)
        if located not in self._written:
            self._read[located] = text
        return plain(text)

    def staged(self) -> dict[str, str | None]:
        """The text of each path that the run has written. None if the note is gone from there."""
        return {path: text and plain(text) for path, text in self._written.items()}

    def changes(self) -> ChangeSet:
        return ChangeSet.combining(change for step in self._steps for change in step)

    def split(self) -> Split:
        return split(self._steps, self.rules)

    def create(self, path: str, content: str) -> str:
        note = self._free(path)
        self._stage(Change(None, note, after=plain(content)))
        return note

    def append(self, path: str, content: str, heading: str | None = None) -> str:
        return self._edit(path, lambda text: text_edits.append(text, plain(content), heading))

    def edit(self, path: str, old: str, new: str) -> str:
        return self._edit(path, lambda text: text_edits.replace_once(text, plain(old), plain(new)))

    def replace_section(self, path: str, heading: str, content: str) -> str:
        return self._edit(
            path, lambda text: text_edits.replace_section(text, heading, plain(content))
        )

    def set_property(self, path: str, name: str, value: Any) -> str:
        return self._edit(path, lambda text: properties.set_property(text, name, value))

    def remove_property(self, path: str, name: str) -> str:
        return self._edit(path, lambda text: properties.remove_property(text, name))

    def delete(self, path: str) -> str:
        note, text = self._existing(path)
        self._stage(Change(note, None, text))
        self._forget_if_scratch(note)
        return note

    def move(self, path: str, to: str) -> tuple[str, list[str], list[str]]:
        """Move a note and repair the links to it.

        Returns the new path, the notes whose links were repaired, and those that cannot be.
        """
        source, text = self._existing(path)
        if to.strip().endswith("/") or os.path.isdir(self._vault.root / self._vault.locate(to)):
            to = posixpath.join(self._vault.locate(to), posixpath.basename(source))
        target = self._free(to)
        present = {path for path, text in self._written.items() if text is not None}
        move = Move(self._on_disk.difference(self._written) | present, source, target)
        repairs, left = self._repairs(move, (present | self._linking(move.affected)) - {source})
        self._stage(Change(source, target, text, move.repair(source, text)), *repairs)
        return target, [change.path for change in repairs], left

    @cached_property
    def _on_disk(self) -> frozenset[str]:
        return frozenset(entry.path for entry in self._vault.walk())

    def _linking(self, paths: list[str]) -> set[str]:
        # The index knows the disk, where a note that this run has moved is still at its old path.
        origins = {change.target: change.source for change in self.changes()}
        on_disk = filter(None, (origins.get(path, path) for path in paths))
        return {note for path in on_disk for note in self._linking_to(path) if is_note(note)}

    def _repairs(self, move: Move, notes: set[str]) -> tuple[list[Change], list[str]]:
        repairs, left = [], []
        for note in sorted(notes):
            try:
                text = self._text(note)
            except NotFound:
                continue
            except Unreadable:
                left.append(note)
                continue
            repaired = move.repair(note, text)
            if repaired == text:
                continue
            if is_inside(note, self.rules.run_folders) or properties.is_run_note(text):
                left.append(note)
            elif self.rules.in_scope(note):
                repairs.append(Change(note, note, text, repaired))
            else:
                raise Refused(
                    "The move would break links in notes outside this job's folders. Leave the "
                    "note where it is."
                )
        return repairs, [note for note in left if self.rules.in_scope(note)]

    def _in_view(self, located: str) -> str:
        """Check that `located` is in scope, and spell it as the run spelt what it created."""
        if not self.rules.in_scope(located):
            folders = ", ".join(self.rules.scope)
            raise Refused(f'"{located or "/"}" is outside this job\'s folders: {folders}.')
        parts = located.split("/")
        for depth in range(len(parts), 0, -1):
            start = "/".join(parts[:depth])
            if os.path.lexists(self._vault.root / start):
                break
            for path in self._written:
                if is_inside(path, [start]):
                    return "/".join(path.split("/")[:depth] + parts[depth:])
        return located

    def _text(self, path: str) -> str:
        """The note with its BOM and its own line ends."""
        text = self._written.get(path, self._read.get(path))
        if text is None and path not in self._written:
            data = self._vault.read_bytes(path)
            if data is not None:
                note_text(path, data)  # refuses, by name, what is not UTF-8
                text = data.decode()
        if text is None:
            raise NotFound(f'There is no note "{path}".')
        return text

    def _writable(self, path: str) -> str:
        note = self.locate_note(path)
        if not is_note(note):
            raise Invalid(f'"{note}" is not a Markdown note, and only those can be changed.')
        if is_inside(note, self.rules.run_folders):
            raise Refused(f'"{note}" is in a folder of run notes, where runs may not write.')
        return note

    def _existing(self, path: str) -> tuple[str, str]:
        note = self._writable(path)
        text = self._text(note)
        if properties.is_run_note(text):
            raise Refused(f'"{note}" is a run note, which runs may not change.')
        return note, text

    def _free(self, path: str) -> str:
        """Locate `path` for a new note. Raises if it is taken, or is not a portable name."""
        note = self._writable(path)
        _check_encodable(note)
        root, parts = self._vault.root, note.split("/")
        for depth, name in enumerate(parts, 1):
            start = "/".join(parts[:depth])
            if start != note and (start in self._written or os.path.isfile(root / start)):
                raise Invalid(f'"{start}" is a file, so it cannot hold "{note}".')
            usable = is_portable_name(name) and len(name.encode()) <= _MAX_NAME_BYTES
            if not usable and not os.path.lexists(root / start):
                raise Invalid(
                    f'"{name}" is not a name that works on every device and in links. Keep it '
                    'short, with none of # | ^ : [ ] * ? " < > and no dot or space at the end.'
                )
        taken = any(
            text is not None and is_inside(other, [note]) for other, text in self._written.items()
        )
        if taken or (note not in self._written and os.path.lexists(root / note)):
            raise Refused(
                f'"{note}" already exists (names compare without case). Change that note, or '
                "choose another name."
            )
        return note

    def _edit(self, path: str, edit: Callable[[str], str]) -> str:
        note, text = self._existing(path)
        self._stage(Change(note, note, text, restyle(text, edit(plain(text)))))
        return note

    def _stage(self, *step: Change) -> None:
        for change in step:
            _check_content(change)
        step = tuple(change for change in step if not change.does_nothing)
        if any(change.verb == "moved" for change in step):  # refuses an order that cannot land
            ChangeSet.combining(change for done in (*self._steps, step) for change in done)
        self._steps.append(step)
        for change in step:
            self._written.update(dict.fromkeys(change.paths))
            if change.target:
                self._written[change.target] = change.after

    def _forget_if_scratch(self, deleted: str) -> None:
        """If the run itself created the deleted note, drop the steps that touched it.

        Such a note never lands, and needs no approval.
        """
        path: str | None = deleted
        *steps, _ = self._steps
        for index in reversed(range(len(steps))):
            own = next((change for change in steps[index] if change.target == path), None)
            if own:
                steps[index] = tuple(change for change in steps[index] if change is not own)
                path = own.source
            if path is None:
                self._steps = steps
                return


def _check_content(change: Change) -> None:
    _check_encodable(change.after)
    if len(change.after.encode()) > MAX_NOTE_BYTES:
        raise Refused(f'"{change.path}" would be over the size limit of 16 MB.')
    if properties.is_run_note(change.after):
        raise Refused("Only run notes carry `curtis: scheduled-run`. Leave that property out.")
    if change.source and not properties.has_broken_properties(change.before):
        try:
            properties.read_properties(change.after)
        except properties.BrokenProperties as error:
            raise Refused(
                f'That would break the properties of "{change.path}", so it was not done. {error}'
            ) from error


def _check_encodable(text: str) -> None:
    try:
        text.encode()
    except UnicodeEncodeError as error:
        raise Invalid("The text holds half of a Unicode surrogate pair. Leave it out.") from error
