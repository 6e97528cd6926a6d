"""Gathering what is learnt from, out of the files that a job may see. It blocks."""

import os
import posixpath
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from vault_runner.errors import VaultRunnerError
from vault_runner.learning.examples import (
    Example,
    folder_examples,
    holds_attachments,
    is_set_aside,
    property_examples,
)
from vault_runner.vault.index import Record
from vault_runner.vault.index.records import value_key
from vault_runner.vault.paths import is_inside, is_note, name_key
from vault_runner.vault.periodic.settings import ADJECTIVES, PeriodSettings, period_settings
from vault_runner.vault.plugin_settings import read_settings
from vault_runner.vault.vault import Vault

FEW_EXAMPLES = 20
"""With fewer than this, tests on the vault's own notes say little."""
_MOST_CORRECTIONS = 200


class Feedback(NamedTuple):
    """What the user said of a proposal for one note."""

    note: Record
    chosen: list[str]
    rejected: list[str]


class TrainingSet(NamedTuple):
    """All that is learnt from, but for the notes' text."""

    property: str
    """Its name, or "" for the folder."""
    is_list: bool
    examples: list[Example]
    unused: list[str]
    """Values that are on offer though no example has them."""
    corrections: list[Feedback]
    """The oldest first."""
    period_formats: list[str]

    def values(self) -> list[str]:
        return sorted({*self.unused, *(value for each in self.examples for value in each.values)})


@dataclass(frozen=True)
class TrainingNotes:
    vault: Vault
    files: Sequence[Record]
    closed: Sequence[str] = ()
    """Files and folders that are neither learnt from nor offered."""
    verdicts: Sequence[tuple[str, str, list[str], list[str]]] = ()
    """The user's decisions, oldest first: note, property, what was chosen and what was refused."""

    def for_folders(
        self, inboxes: Sequence[str] = (), given: Sequence[str] = (), of_notes: bool = True
    ) -> TrainingSet:
        """`given` folders are learnt from even inside an inbox. Others are not."""
        closed = [*self.closed, *(self._attachment_folders() if of_notes else ())]
        filed = [
            file
            for file in self.files
            if (folder := posixpath.dirname(file.path)) in given
            or not (is_inside(file.path, closed) or _is_in_inbox(folder, inboxes))
        ]
        examples = folder_examples(filed, of_notes)
        unused = [*given]
        if of_notes and not given and len(examples) < FEW_EXAMPLES:
            periodic = [period.folder for period in self._periods]
            unused += self._empty_folders([*filter(None, [*closed, *inboxes, *periodic])])
        return self._training_set("", False, examples, unused)

    def for_property(self, name: str, given: Sequence[str] = ()) -> TrainingSet:
        notes = [n for n in self.files if is_note(n.path) and not is_inside(n.path, self.closed)]
        examples = property_examples(notes, name, given)
        is_list = name_key(name) == "tags" or isinstance(self.example_of(name), list)
        return self._training_set(name, is_list, examples, given)

    def example_of(self, name: str) -> object:
        """A value that some note has, which shows the property's type."""
        pairs = (pair for note in self.files for pair in note.properties().items())
        return next((v for key, v in pairs if v and name_key(key) == name_key(name)), None)

    def _training_set(
        self, name: str, is_list: bool, examples: list[Example], unused: Sequence[str]
    ) -> TrainingSet:
        notes = {file.path: file for file in self.files}
        key = value_key if name else str
        spelling = {key(v): v for values in (unused, *(e.values for e in examples)) for v in values}
        corrections = [
            Feedback(notes[path], *([spelling.get(key(v), v) for v in each] for each in said))
            for path, property, *said in self.verdicts
            if path in notes and name_key(property) == name_key(name)
        ]
        formats = [posixpath.basename(period.format) for period in self._periods]
        latest = corrections[-_MOST_CORRECTIONS:]
        return TrainingSet(name, is_list, examples, sorted(unused), latest, formats)

    @cached_property
    def _periods(self) -> list[PeriodSettings]:
        found = []
        for period in ADJECTIVES:
            with suppress(VaultRunnerError):  # the tools that need these settings report it
                found.append(period_settings(self.vault, period))
        return [each for each in found if each]

    def _attachment_folders(self) -> list[str]:
        with suppress(VaultRunnerError):
            folder = read_settings(self.vault, "app.json").text("attachmentFolderPath").strip("/")
            inside = [is_note(f.path) for f in self.files if is_inside(f.path, [folder])]
            # Some people have attachments put in the folder that holds their notes.
            if folder and not folder.startswith(".") and sum(inside) < FEW_EXAMPLES:
                return [folder]
        return []

    def _empty_folders(self, closed: Sequence[str]) -> Iterator[str]:
        """Those that a new vault has made ready."""
        for at, folders, files in os.walk(self.vault.root):
            folder = os.path.relpath(at, self.vault.root).replace(os.sep, "/")
            folders[:] = [name for name in folders if not name.startswith(".")]
            if is_inside(folder, closed) or is_set_aside(folder) or holds_attachments(folder):
                folders.clear()
            elif folder != "." and not folders and all(name.startswith(".") for name in files):
                yield folder


def _is_in_inbox(folder: str, inboxes: Sequence[str]) -> bool:
    """The top level as an inbox does not take in the folders below it."""
    return is_inside(folder, filter(None, inboxes)) if folder else "" in inboxes
