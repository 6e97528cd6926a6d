"""Landing (applying) a change set: all of it or none, and never over what the user has typed."""

import errno
import os
import posixpath
from collections.abc import Callable
from dataclasses import replace

from vault_runner.errors import Invalid, Refused
from vault_runner.vault.changes.change_set import Change, ChangeSet
from vault_runner.vault.changes.journal import TRASH, Journal, current_text, free_trash_path
from vault_runner.vault.changes.merge import merge
from vault_runner.vault.paths import path_key
from vault_runner.vault.syntax.properties import is_run_note
from vault_runner.vault.vault import Vault


class Clash(Refused):
    """Notes have changed in ways that a change set cannot be merged with."""

    def __init__(self, paths: list[str]) -> None:
        names = ", ".join(f'"{path}"' for path in paths)
        super().__init__(
            f"The changes clash with what was saved since in {names}. Nothing was changed. "
            "Take back the overlapping edit and try again, or make the change by hand."
        )
        self.paths = paths


def land(vault: Vault, changes: ChangeSet, record: Callable[[str], None]) -> ChangeSet:
    """Apply `changes` to the notes as they now are, and return what was really done.

    `record` must store the plan durably. Until it is called no note has changed, whatever is
    raised; from then on, `resume` finishes the work. It is not called if there is nothing to do.
    """
    checked = recheck(vault, changes)
    if not checked:
        return checked
    for change in checked:
        _check_writable(vault, change)
    journal = Journal.begin(vault, checked, name=changes.dumps())
    record(journal.plan)
    return journal.finish()


def resume(vault: Vault, plan: str) -> ChangeSet:
    """Finish a landing that was cut short. Safe to repeat, and never raises Clash.

    If the user has since edited the very lines that were still to change, their note stays, and
    the run's version is put beside it as a conflict copy.
    """
    vault.check_present()
    return Journal(vault, plan).finish()


def recheck(vault: Vault, changes: ChangeSet) -> ChangeSet:
    """`changes`, merged with the notes as they now are. Writes nothing. Raises Clash."""
    vault.check_present()
    merged: list[Change] = []
    clashes: list[str] = []
    for change in changes:
        try:
            merged.append(_rebased(vault, change, merged))
        except Clash as clash:
            clashes += clash.paths
            merged.append(change)  # so a change that reuses its path does not clash too
    if clashes:
        raise Clash(clashes)
    return ChangeSet(tuple(change for change in merged if not change.does_nothing))


def _rebased(vault: Vault, change: Change, earlier: list[Change]) -> Change:
    """`change`, adjusted to apply to the note as it now is. Raises Clash if it cannot be."""
    source = change.source and _respelt(vault, change.source)
    target = change.target and _respelt(vault, change.target)
    if target and target != source and _is_taken(vault, target, earlier):
        if not source and current_text(vault, target) == change.after:
            return Change(None, None)
        raise Clash([target])
    if not source:
        return replace(change, target=target)
    if not target and not os.path.lexists(vault.root / source):
        return Change(None, None)
    current = current_text(vault, source)
    if not target and current == change.before:
        trash = free_trash_path(vault, source, [other.trash for other in earlier])
        return Change(source, None, change.before, trash=trash)
    if not target or current is None or is_run_note(current):
        raise Clash([source])
    after = merge(change.before, change.after, current)
    if after is None or is_run_note(after):
        raise Clash([source])
    return Change(source, target, current, after)


def _respelt(vault: Vault, path: str) -> str:
    """`path` as the disk now spells it. A symbolic link that has appeared is not followed."""
    try:
        located = vault.locate(path)
    except Invalid as error:
        raise Clash([path]) from error
    if path_key(located) != path_key(path):
        raise Clash([path])
    return located


def _is_taken(vault: Vault, path: str, earlier: list[Change]) -> bool:
    if any(change.source == path for change in earlier):
        return False
    return os.path.lexists(vault.root / path) or not (vault.root / _folder(vault, path)).is_dir()


def _folder(vault: Vault, path: str) -> str:
    """The nearest ancestor of `path` that exists."""
    folder = posixpath.dirname(path)
    while folder and not os.path.lexists(vault.root / folder):
        folder = posixpath.dirname(folder)
    return folder


def _check_writable(vault: Vault, change: Change) -> None:
    paths = [*change.paths, *([] if change.target else [f"{TRASH}/{change.path}"])]
    folders = [vault.root / _folder(vault, path) for path in paths]
    for place in (*folders, *([vault.root / change.source] if change.source else [])):
        if not os.access(place, os.W_OK):
            raise PermissionError(errno.EACCES, "It is read-only", str(place))
    for folder in folders:
        if not folder.is_dir():
            raise NotADirectoryError(errno.ENOTDIR, "It is not a folder", str(folder))
        if folder.stat().st_dev != vault.root.stat().st_dev:
            raise OSError(errno.EXDEV, "It is on another drive than the vault", str(folder))
