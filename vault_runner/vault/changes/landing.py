"""The checks before a change set lands: against the notes as they now are, and the file system."""

import errno
import os
from collections.abc import Collection
from dataclasses import replace

from vault_runner.vault.changes.change_set import ChangeSet
from vault_runner.vault.changes.clash import Clash
from vault_runner.vault.changes.journal import TRASH, free_trash_paths
from vault_runner.vault.changes.overlay import Disk, LinkingTo
from vault_runner.vault.changes.replay import nearest_folder, replay
from vault_runner.vault.changes.steps import Change, Patch
from vault_runner.vault.vault import Vault

_IN_USE = (32, 33)  # Windows: a sharing violation, and a lock
_LASTING = {
    *(errno.EACCES, errno.EPERM, errno.EXDEV, errno.ENAMETOOLONG, errno.EINVAL, errno.EILSEQ),
    *(errno.ENOTDIR, errno.EISDIR, errno.EEXIST, errno.ELOOP),
}


def recheck(
    vault: Vault, changes: ChangeSet, linking_to: LinkingTo, items: Collection[int] | None = None
) -> tuple[ChangeSet, dict[int, Clash]]:
    """The steps of `items`, or all, made on the notes as they now are. Nothing is written.

    An item that clashes is left out, and returned by its number.
    """
    vault.check_present()
    notes, clashes = replay(Disk(vault, linking_to), changes.steps, items)
    free = free_trash_paths(vault)

    def with_trash(patch: Patch) -> Patch:
        return patch if patch.target else patch._replace(trash=free(patch.source or ""))

    steps = (replace(step, patches=tuple(map(with_trash, step.patches))) for step in notes.steps)
    return ChangeSet.of(steps), clashes


def check_writable(vault: Vault, changes: ChangeSet) -> None:
    """Raise OSError for what the file system is sure to refuse."""
    for change in changes:
        _check_writable(vault, change)


def is_lasting(error: OSError) -> bool:
    """Whether trying again cannot help, as it can with a full disk or a file that is in use."""
    return error.errno in _LASTING and getattr(error, "winerror", None) not in _IN_USE


def why_not_written(vault: Vault, error: OSError) -> str:
    """The cause, with the file's name where that is known."""
    names = (os.fsdecode(name) for name in (error.filename2, error.filename) if name)
    path = next((name.removeprefix(f"{vault.root}{os.sep}") for name in names), "")
    path = path.replace(os.sep, "/")
    cause = f"{error.strerror or error}."
    if not path or ".vault-runner-" in path:  # a draft's name would tell the user nothing
        return cause
    return f'"{path[:200]}{"…" * (len(path) > 200)}" could not be written: {cause}'


def _check_writable(vault: Vault, change: Change) -> None:
    paths = [*change.paths, *([] if change.target else [f"{TRASH}/{change.path}"])]
    folders = [vault.root / nearest_folder(vault.root, path) for path in paths]
    for place in (*folders, *([vault.root / change.source] if change.source else [])):
        if os.path.exists(place) and not os.access(place, os.W_OK):
            raise PermissionError(errno.EACCES, "It is read-only", str(place))
    for folder in folders:
        if not folder.is_dir():
            raise NotADirectoryError(errno.ENOTDIR, "It is not a folder", str(folder))
        if folder.stat().st_dev != vault.root.stat().st_dev:
            raise OSError(errno.EXDEV, "It is on another drive than the vault", str(folder))
