"""A run's private view of the vault. Its writes are staged here, and nothing touches the disk."""

import json
import os
import posixpath
import re
import secrets
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from copy import copy
from dataclasses import replace
from typing import Any

from vault_runner.errors import Invalid, NotFound, Refused
from vault_runner.vault.changes import checks
from vault_runner.vault.changes.actions import (
    CREATE,
    DELETE,
    MOVE,
    Action,
    Change,
    Message,
    Suggestion,
)
from vault_runner.vault.changes.approval_rules import Held, Holds, Split, WriteRules
from vault_runner.vault.changes.change_set import ChangeSet
from vault_runner.vault.changes.grouping import numbered
from vault_runner.vault.changes.labelling import labelling_for
from vault_runner.vault.changes.overlay import Disk, LinkingTo, Overlay, look_of
from vault_runner.vault.changes.replay import Clash, replay
from vault_runner.vault.file_kinds import check_names_a_note, kind_of
from vault_runner.vault.paths import is_inside, is_note, link_name
from vault_runner.vault.plugin_settings import read_settings
from vault_runner.vault.privacy.rule import Privacy
from vault_runner.vault.privacy.visibility import Visibility, Withheld
from vault_runner.vault.syntax.active_content import active_content
from vault_runner.vault.syntax.file_links import holds_links
from vault_runner.vault.syntax.lines import plain, restyle
from vault_runner.vault.syntax.properties import is_run_note
from vault_runner.vault.syntax.property_types import typed
from vault_runner.vault.vault import Vault

__all__ = ["Held", "Split", "Staging", "WriteRules"]

_LINK = re.compile(r"!?\[\[([^#|]*)(?:[#|].*)?\]\]")
_NAMES_SHOWN = 10


class Staging:
    """Collects a run's writes in memory, and answers its reads with them applied.

    Each write is kept as an action, which is made again if the note changes before it lands.
    Write methods take paths as a model gives them, and return the located path.
    """

    def __init__(
        self,
        vault: Vault,
        rules: WriteRules,
        linking_to: LinkingTo,
        visibility: Visibility | None = None,
    ) -> None:
        self.rules = rules
        self.visibility = visibility or Visibility(Privacy(vault), has_model=False)
        self.messages: list[Message] = []
        self._vault = vault
        self._holds = Holds(vault, rules)
        self._notes = Overlay(Disk(vault, linking_to))
        self._blank = Action("")  # what each new action starts from
        self._adopting = threading.Lock()

    def locate(self, path: str) -> str:
        return self._in_view(self._vault.locate(path))

    def locate_note(self, path: str) -> str:
        try:
            if (kind := kind_of(path)) and kind.name != "note":
                located = self._notes.respelt(self._vault.locate(path))
                if self._notes.has_written(located):  # an attachment that the run has moved
                    return self._in_view(located)
            return self._in_view(self._vault.locate_note(path))
        except OSError as error:
            raise Invalid(f'"{path}" is not a usable path: {error.strerror}.') from error

    def find(self, name: str, may_be_new: bool = False) -> str:
        """The file that a path, a bare name or a `[[link]]` means, as Obsidian would find it.

        With no such file, it is where the note would be. If it `may_be_new`, a path with a folder
        is taken as it is. Raises Invalid if there are several.
        """
        if link := _LINK.fullmatch(name.strip()):
            name = link[1]
        path = self._notes.respelt(self._vault.locate_note(name))
        if self.rules.in_scope(path) and (
            self._notes.is_taken(path) or self._notes.has_written(path)
        ):
            return self.locate_note(name)
        wanted = {look_of(path), look_of(self._vault.locate(name))}
        named = {each for one in wanted for each in self._notes.named(link_name(one))}
        found = sorted(each for each in named if self.rules.in_scope(each))
        same = [each for each in found if look_of(each) in wanted]
        if not same and (link or not (may_be_new and "/" in path)):
            same = [each for each in found if look_of(each).endswith((*(f"/{w}" for w in wanted),))]
        if same and not (same := [each for each in same if self.visibility.may_see(each)]):
            raise Withheld(f'"{name.strip()}" is private or excluded, so this run may not use it.')
        if same[1:]:
            names = " or ".join(f'"{each}"' for each in same[:_NAMES_SHOWN])
            raise Invalid(f'"{name.strip()}" could be {names}. Give the whole path.')
        return same[0] if same else self.locate_note(name)

    def exists(self, located: str) -> bool:
        """Whether the run's view has a file there."""
        if self._notes.has_written(located):
            return self._notes.text(located) is not None
        return os.path.isfile(self._vault.root / located)

    def read_text(self, located: str) -> str:
        """The note as this run has it: no BOM, and LF line ends."""
        text = self._text(located, pin=True)
        self.count_as_read(located, text)
        return plain(text) if holds_links(located) else self._vault.read_text(self.on_disk(located))

    def count_as_read(self, located: str, text: str | None = None, called: str = "") -> None:
        """Raises Withheld if the run may not see this file. It may see what it has created."""
        if origin := self._notes.origin(located):
            self.visibility.read(origin, text, called or located)
        elif text is not None:
            self.visibility.take(self.visibility.privacy.quoted_in(text))

    def on_disk(self, located: str) -> str:
        """Where a file still is, if the run has moved it to `located`."""
        return self._notes.origin(located) or located

    def staged(self) -> dict[str, str | None]:
        """The text of each path that the run has written. None if the note is gone from there.

        A moved attachment has the text "".
        """
        return {path: text and plain(text) for path, text in self._notes.all_written().items()}

    def changes(self) -> ChangeSet:
        return ChangeSet.of(numbered(self._notes.actions))

    def split(self) -> Split:
        return self._holds.split(self.changes())

    def reply(self, words: str, done: str = "") -> str:
        """A write tool's answer: `done`, unless the write waits. `words` are in the imperative."""
        if reason := self._holds.reason_so_far(self._notes):
            if self._blank.about:  # one item of many; the proposal gives the reason once
                return f"Proposed: {words}."
            return f"Proposed: {words}. All of this run's changes wait for approval. {reason}"
        return done or f"Done: {words}."

    def create(self, path: str, content: str, template: str = "") -> str:
        """Code that `content` has unchanged from `template`, the user's own text, is not held."""
        note = self._free(self._note(path))
        self._stage(self._action(CREATE), [Change(None, note, after=plain(content))], template)
        return note

    def apply(
        self,
        name: str,
        path: str,
        arguments: Mapping[str, Any],
        if_missing: str | None = None,
        template: str = "",
    ) -> str:
        """Make an edit of EDIT_KINDS. With `if_missing`, a missing note starts as that text.

        That is for notes that code chooses, which the run need not be allowed to see.
        """
        note = self._note(self._found(path) if if_missing is None else path)
        is_new = if_missing is not None and self._notes.text(note) is None
        text = plain(if_missing or "") if is_new else self._editable(note, if_missing is None)
        action = self._action(name, json.loads(json.dumps(dict(arguments))), if_missing)
        after = restyle(text, self._notes.edited(action, note, plain(text)))
        change = Change(None, self._free(note), "", after) if is_new else None
        self._stage(action, [change or Change(note, note, text, after)], template)
        return note

    def append(
        self, path: str, content: str, heading: str | None = None, adds_heading: bool = False
    ) -> str:
        more = {"adds_heading": True} if heading and adds_heading else {}
        return self.apply("append", path, {"content": plain(content), "heading": heading, **more})

    def edit(self, path: str, old: str, new: str) -> str:
        return self.apply("replace_once", path, {"old": plain(old), "new": plain(new)})

    def replace_section(self, path: str, heading: str, content: str) -> str:
        return self.apply("replace_section", path, {"heading": heading, "content": plain(content)})

    def set_property(self, path: str, name: str, value: Any) -> str:
        return self._put_value("set_property", path, name, value)

    def suggest(self, path: str, suggestion: Suggestion) -> None:
        """Move the note or give it a value, in an action that keeps the reason and candidates."""
        name, values, blank = suggestion.property, suggestion.values, self._blank
        self._blank = replace(blank, grounds=suggestion.grounds())
        try:
            if not name:
                self.move(path, f"{values[0].strip('/') or '.'}/")
            elif suggestion.is_list:
                self._put_value("add_to_property", path, name, list(values))
            else:
                self.set_property(path, name, typed(name, values[0], suggestion.example, {}))
        finally:
            self._blank = blank

    def remove_property(self, path: str, name: str) -> str:
        return self.apply("remove_property", path, {"name": name})

    def delete(self, path: str) -> str:
        note = self._note(self._found(path))
        action = replace(self._action(DELETE), is_proposal=self._notes.origin(note) is not None)
        self._stage(action, [Change(note, None, self._editable(note))])
        return note

    def move(self, path: str, to: str) -> tuple[str, list[str], list[str]]:
        """Move a note or an attachment, and repair the links to it.

        Returns the new path, the notes whose links were repaired, and those that cannot be.
        """
        source = self._writable(self.find(path))
        text, target = self._editable(source), self._destination(source, to)
        checks.check_no_swap(self._notes, source, target)
        spared = sorted(set(self._holds.run_folders))
        move, repairs, left, links = self._notes.relinking(source, target, text, spared)
        if not all(self.rules.in_scope(repair.path) for repair in repairs):
            raise Refused(
                "The move would break links in notes outside this job's folders. Leave the "
                "note where it is."
            )
        moved = Change(source, target, text, move.repair(source, text))
        self._stage(self._action(MOVE, {"spared": spared, "links": links}), [moved, *repairs])
        repaired = [
            each.path for each in repairs if self.visibility.may_see(each.path, each.before)
        ]
        return (
            target,
            repaired,
            [p for p in left if self.rules.in_scope(p) and self.visibility.may_see(p)],
        )

    @contextmanager
    def together(self, words: str, is_proposal: bool = False) -> Iterator[None]:
        """Make the writes inside one item, called `words`. If it raises, none of them is staged.

        A proposal waits for approval by itself, while the run's other changes land.
        """
        notes, blank = self._notes, self._blank
        self._notes = inner = Overlay(notes)
        group = blank.group or secrets.token_hex(4)
        self._blank = replace(blank, group=group, words=blank.words or words)
        self._blank = replace(self._blank, is_proposal=is_proposal or blank.is_proposal)
        try:
            yield
            notes.absorb(inner)
        finally:
            self._notes, self._blank = notes, blank

    def branch(self, about: str = "") -> "Staging":
        """A view for the work on the note `about`, whose writes count only once it is adopted."""
        branch = copy(self)
        branch._notes, branch._blank = Overlay(self._notes), Action("", about=about)
        branch.visibility, branch.messages = self.visibility.branch(), []
        branch.visibility.take(self.visibility.listed.get(about, ()))
        return branch

    def adopt(self, branch: "Staging") -> None:
        """Make a branch's actions here, after those adopted before: all of them, or raise Clash."""
        with self._adopting:
            notes, clashes = replay(self._notes, branch._notes.actions)
            if clashes:
                raise Clash.joining(clashes.values(), "Run the job on this note again.")
            self._notes.absorb(notes)
            self.messages += branch.messages

    def _action(
        self, kind: str, arguments: Mapping[str, Any] | None = None, if_missing: str | None = None
    ) -> Action:
        return replace(self._blank, kind=kind, arguments=arguments or {}, if_missing=if_missing)

    def _put_value(self, edit: str, path: str, name: str, value: Any) -> str:
        declared = read_settings(self._vault, "types.json").part("types").values
        types = {key: kind for key, kind in declared.items() if key.lower() == name.strip().lower()}
        return self.apply(edit, path, {"name": name, "value": value, "types": types})

    def _in_view(self, located: str) -> str:
        """Check that `located` is in scope, and spell it as the run spelt what it created."""
        if not self.rules.in_scope(located):
            folders = ", ".join(self.rules.scope)
            raise Refused(f'"{located or "/"}" is outside this job\'s folders: {folders}.')
        return self._notes.respelt(located)

    def _text(self, path: str, pin: bool = False) -> str:
        """The note with its BOM and its own line ends."""
        if (text := self._notes.text(path, pin)) is None:
            raise NotFound(f'There is no note "{path}".')
        return text

    def _writable(self, located: str) -> str:
        if is_inside(located, self._holds.run_folders):
            raise Refused(f'"{located}" is in a folder of run notes, where runs may not write.')
        if self._holds.is_jobs_note(located):
            raise Refused(f'"{located}" is the jobs note, which runs may not write.')
        return located

    def _found(self, name: str) -> str:
        """As `find`, but a name that means no file stays as it was given, for the error."""
        path = self.find(name)
        return path if self._notes.is_taken(path) or _LINK.fullmatch(name.strip()) else name

    def _note(self, path: str) -> str:
        note = self.locate_note(path)
        if not is_note(note):
            raise Invalid(f'"{note}" is not a Markdown note, and only those can be changed.')
        if kind_of(path) and not is_note(path.strip()) and self._notes.text(note) is None:
            check_names_a_note(path)
        return self._writable(note)

    def _editable(self, note: str, is_seen: bool = True) -> str:
        text = self._text(note)
        if is_seen:
            self.count_as_read(note, text)
        if is_run_note(text):
            raise Refused(f'"{note}" is a run note, which runs may not change.')
        return text

    def _destination(self, source: str, to: str) -> str:
        located, name = self._notes.respelt(self._vault.locate(to)), posixpath.basename(source)
        is_folder = os.path.isdir(self._vault.root / located) or self._notes.is_folder(located)
        if is_folder or to.strip().endswith("/"):
            to = posixpath.join(located, name)
        if is_note(source):
            return self._free(self._note(to), name)
        ending = posixpath.splitext(source)[1]
        if not to.strip().lower().endswith(ending.lower()):
            if kind_of(to):
                raise Invalid(f'"{source}" has to keep its ending, {ending}.')
            to = to.strip() + ending
        return self._free(self._writable(self.locate(to)), name)

    def _free(self, path: str, old_name: str = "") -> str:
        checks.check_new_path(self._notes, path, old_name)
        return path

    def _stage(self, action: Action, changes: list[Change], template: str = "") -> None:
        for change in changes:
            checks.check_content(change)
        if changes[0].does_nothing:
            return
        labelling = labelling_for(changes[0], self.visibility)
        if own := active_content(plain(template)):
            copied = set(own).intersection(active_content(changes[0].after))
            action = replace(action, trusted=tuple(sorted(copied)))
        self._notes.record(
            replace(action, hold=self._holds.of(action, changes, self._notes)), changes
        )
        if labelling:
            arguments, change = labelling
            self._notes.record(self._action("add_to_property", arguments), [change])
