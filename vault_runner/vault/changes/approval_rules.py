"""Which of a run's actions may land at once, and which wait for approval.

A held write holds the whole set. Only proposals (deletions, memories, skills) and unsure choices
wait by themselves.
"""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from vault_runner.errors import Invalid
from vault_runner.vault.changes.actions import DELETE, Action, Change
from vault_runner.vault.changes.change_set import ChangeSet
from vault_runner.vault.changes.grouping import moved_text
from vault_runner.vault.changes.overlay import Overlay
from vault_runner.vault.paths import is_inside, is_note
from vault_runner.vault.syntax.active_content import added_active_content
from vault_runner.vault.syntax.lines import around_difference
from vault_runner.vault.vault import Vault

_REVIEW = "The job's changes are set to review."
_UNSURE = "The job is not sure, so it leaves the choice to you."
_GLANCE = 20_000  # characters each side of a change


@dataclass(frozen=True)
class WriteRules:
    run_folders: tuple[str, ...] = ()
    """Never written."""
    steering: Callable[[], tuple[str, ...]] = tuple
    """Gives the files or folders whose change needs approval. A run that only reads never asks."""
    scope: tuple[str, ...] = ()
    """If there are any, the only folders that tools may read or write."""
    max_notes: int = 50
    review: bool = False
    """Whether every change waits for approval."""
    jobs_note: str | None = None
    """Never written, even before the host has made it."""

    def in_scope(self, path: str) -> bool:
        return not self.scope or is_inside(path, self.scope)


class Held(NamedTuple):
    changes: ChangeSet
    reason: str


class Split(NamedTuple):
    safe: ChangeSet
    held: list[Held]
    """Once `safe` has landed, each of these can land without the others."""


class Holds:
    """The rules, as they apply in one vault: its symbolic links are followed."""

    def __init__(self, vault: Vault, rules: WriteRules) -> None:
        self._vault, self._rules = vault, rules
        self._glanced: dict[str, tuple[Change, list[str]]] = {}

    @cached_property
    def run_folders(self) -> list[str]:
        return self._with_real_paths(self._rules.run_folders)

    def is_jobs_note(self, path: str) -> bool:
        return is_inside(path, self._jobs_note)

    @cached_property
    def _jobs_note(self) -> list[str]:
        return self._with_real_paths((self._rules.jobs_note,) if self._rules.jobs_note else ())

    @cached_property
    def _steering(self) -> list[str]:
        paths, root = self._with_real_paths(self._rules.steering()), self._vault.root
        inside = (
            Path(folder, name)
            for path in filter(None, set(paths))
            for folder, folders, files in os.walk(root / path)
            for name in (*folders, *files)
        )
        links = (each for each in inside if each.is_symlink() and each.is_relative_to(root))
        return paths + self._with_real_paths(link.relative_to(root).as_posix() for link in links)

    def of(self, action: Action, changes: Sequence[Change], notes: Overlay) -> str:
        """Why this action needs approval, whatever follows it, or ""."""
        first = changes[0]
        if action.kind == DELETE and action.is_proposal:
            return f'deletes "{first.path}"'
        for path in (path for change in changes for path in change.paths):
            if is_inside(path, self._steering):
                return f'changes "{path}", which steers later runs'
        if first.target != first.source and notes.is_deleted(first.target or ""):
            return f'puts another note in the place of "{first.target}"'
        return f'proposes a change to "{first.path}"' if action.is_proposal else ""

    def reason_so_far(self, notes: Overlay) -> str:
        """Why the whole set would wait, or "". In a long note it looks only near the change."""
        if self._rules.review:
            return _REVIEW
        actions = [action for layer in notes.layers() for action in layer.notable]
        changes = notes.net()
        reasons = [*self._too_many(len(changes)), *(s.hold for s in actions if not s.is_proposal)]
        if not any(reasons):
            proposed = {path for action in actions if action.is_proposal for path in action.paths}
            found = ((c.path, self._glance(c)) for c in changes if c.path not in proposed)
            reasons += _active(found, actions)
        return _sentence(reasons)

    def split(self, whole: ChangeSet) -> Split:
        """Divide a run's changes into those that land now and those that need approval."""
        doubted = {action.item for action in whole.actions if action.is_unsure}
        sure, unsure = whole.parted(lambda action: action.item in doubted)
        if not unsure:
            return self._split(whole)
        safe, held = self._split(sure)
        if len(held) == 1 and held[0].changes is sure:
            return Split(safe, [Held(whole, held[0].reason)])
        found = ((change.path, _added(change)) for change in unsure[0])
        also = _sentence([*(s.hold for s in unsure[0].actions), *_active(found, whole.actions)])
        return Split(safe, [*held, Held(unsure[0], f"{_UNSURE} {also}".strip())])

    def _split(self, whole: ChangeSet) -> Split:
        actions = whole.actions
        if not whole:
            return Split(ChangeSet(), [])
        found = [(change.path, _added(change)) for change in whole]
        proposed = {path for action in actions if action.is_proposal for path in action.paths}
        holds_all = (
            self._rules.review
            or len(whole) > self._rules.max_notes
            or any(action.hold and not action.is_proposal for action in actions)
            or any(_active((each for each in found if each[0] not in proposed), actions))
            or _proposes_moved_text(actions)
        )
        if holds_all:
            reasons = [*self._too_many(len(whole)), *(action.hold for action in actions)]
            reason = _sentence([*reasons, *_active(found, actions)])
            reason = f"{_REVIEW} {reason}".strip() if self._rules.review else reason
            return Split(ChangeSet(), [Held(whole, reason)])
        safe, parts = whole.parted(lambda action: action.paths[0] if action.is_proposal else "")
        held = []
        for part in filter(None, parts):
            active = _active((each for each in found if each[0] in part.paths), actions)
            held.append(Held(part, _sentence([*(action.hold for action in part.actions), *active])))
        return Split(safe, held)

    def _too_many(self, count: int) -> Iterator[str]:
        if count > self._rules.max_notes:
            yield f"changes {count} notes, more than the limit of {self._rules.max_notes}"

    def _glance(self, change: Change) -> list[str]:
        if (known := self._glanced.get(change.path)) is None or known[0] != change:
            before, after = around_difference(change.before, change.after, _GLANCE)
            known = change, _added(Change(change.source, change.target, before, after))
            self._glanced[change.path] = known
        return known[1]

    def _with_real_paths(self, paths: Iterable[str]) -> list[str]:
        found = []
        for path in paths:
            found.append(path)
            with suppress(Invalid):  # no tool can reach it either
                found.append(self._vault.locate(path))
        return found


def _added(change: Change) -> list[str]:
    return added_active_content(change.before, change.after) if is_note(change.path) else []


def _active(found: Iterable[tuple[str, list[str]]], actions: Sequence[Action]) -> Iterator[str]:
    trusted = {source for action in actions for source in action.trusted}
    for path, added in found:
        if kinds := dict.fromkeys(each.partition(":")[0] for each in added if each not in trusted):
            yield f'adds content to "{path}" that Obsidian would run or load ({", ".join(kinds)})'


def _proposes_moved_text(actions: Sequence[Action]) -> bool:
    """Whether a memory or a skill is made of text that another action takes out of a note."""
    return any(action.is_proposal and action.kind != DELETE for action in actions) and any(
        actions[adding].is_proposal and not actions[removing].is_proposal
        for removing, adding in moved_text(actions)
    )


def _sentence(reasons: Iterable[str], shown: int = 5) -> str:
    reasons = list(dict.fromkeys(filter(None, reasons)))
    more = f"; and {len(reasons) - shown} more" if len(reasons) > shown else ""
    return "It " + "; ".join(reasons[:shown]) + more + "." if reasons else ""
