"""What is refused before an action is staged, and again before it lands."""

import errno
import os
import posixpath
from collections.abc import Collection
from dataclasses import replace

from vault_runner.errors import Invalid, Refused
from vault_runner.vault.changes.actions import Change, Patch
from vault_runner.vault.changes.change_set import ChangeSet
from vault_runner.vault.changes.journal import TRASH, free_trash_paths
from vault_runner.vault.changes.overlay import Disk, LinkingTo, Overlay
from vault_runner.vault.changes.replay import Clash, nearest_folder, replay
from vault_runner.vault.paths import is_note, is_portable_name
from vault_runner.vault.syntax import properties
from vault_runner.vault.vault import MAX_NOTE_BYTES, Vault

_MAX_NAME_BYTES = 255
_MAX_PATH_BYTES = 800  # macOS takes 1,024, which includes the vault's own path
_IN_USE = (32, 33)  # Windows: a sharing violation, and a lock
_LASTING = {
    *(errno.EACCES, errno.EPERM, errno.EXDEV, errno.ENAMETOOLONG, errno.EINVAL, errno.EILSEQ),
    *(errno.ENOTDIR, errno.EISDIR, errno.EEXIST, errno.ELOOP),
}


def check_new_path(notes: Overlay, path: str, old_name: str = "") -> None:
    """Raise if `path` is taken or not portable. A file that moves may keep its `old_name`."""
    if len(_encoded(path)) > _MAX_PATH_BYTES:
        raise Invalid(
            f'The path "{path[:60]}…" is too long: the limit is {_MAX_PATH_BYTES} bytes. Use '
            "fewer folders, or shorter names."
        )
    root, parts = notes.vault.root, path.split("/")
    for depth, name in enumerate(parts, 1):
        start = "/".join(parts[:depth])
        if start != path and (notes.has_written(start) or os.path.isfile(root / start)):
            raise Invalid(f'"{start}" is a file, so it cannot hold "{path}".')
        usable = is_portable_name(name) and len(name.encode()) <= _MAX_NAME_BYTES
        if not (usable or (start == path and name == old_name) or os.path.lexists(root / start)):
            raise Invalid(
                f'"{name}" is not a name that works on every device and in links. Keep it '
                'short, with none of # | ^ : [ ] * ? " < > and no dot or space at the end.'
            )
    if notes.is_taken(path):
        raise Refused(
            f'"{path}" already exists (names compare without case). Change that note, or '
            "choose another name."
        )
    if twin := next((t for t in notes.twins(path) if posixpath.basename(t) != old_name), None):
        raise Refused(
            f'"{twin}" already exists, and its name differs only in the style of a quote, dash or '
            "space. Change that note, or choose another name."
        )


def check_no_swap(notes: Overlay, source: str, target: str) -> None:
    """Raise if the move would close a circle of notes that each take the next one's place."""
    place = notes.origin(source)
    while place and place not in (source, target) and notes.text(place) is not None:
        place = notes.origin(place)
        if place == target:
            raise Refused(
                f'"{posixpath.basename(source)}" and "{target}" cannot swap places in one run. '
                "Choose another name."
            )


def check_content(change: Change) -> None:
    if len(_encoded(change.after)) > MAX_NOTE_BYTES:
        raise Refused(f'"{change.path}" would be over the size limit of 16 MB.')
    if properties.is_run_note(change.after):
        raise Refused("Only run notes and the jobs note carry `curtis`. Leave that property out.")
    if is_note(change.source or "") and not properties.has_broken_properties(change.before):
        try:
            properties.read_properties(change.after)
        except properties.BrokenProperties as error:
            raise Refused(
                f'That would break the properties of "{change.path}", so it was not done. {error}'
            ) from error


def _encoded(text: str) -> bytes:
    try:
        return text.encode()
    except UnicodeEncodeError as error:
        raise Invalid("The text holds half of a Unicode surrogate pair. Leave it out.") from error


def recheck(
    vault: Vault, changes: ChangeSet, linking_to: LinkingTo, items: Collection[int] | None = None
) -> tuple[ChangeSet, dict[int, Clash]]:
    """The actions of `items`, or all, made on the notes as they now are. Nothing is written.

    An item that clashes is left out, and returned by its number.
    """
    vault.check_present()
    notes, clashes = replay(Disk(vault, linking_to), changes.actions, items)
    free = free_trash_paths(vault)

    def with_trash(patch: Patch) -> Patch:
        return patch if patch.target else patch._replace(trash=free(patch.source or ""))

    actions = (
        replace(action, patches=tuple(map(with_trash, action.patches))) for action in notes.actions
    )
    return ChangeSet.of(actions), clashes


def check_writable(vault: Vault, changes: ChangeSet) -> None:
    """Raise OSError for what the file system is sure to refuse."""
    paths = [*changes.paths, *(f"{TRASH}/{each.path}" for each in changes if not each.target)]
    one_per_folder = {posixpath.dirname(path): path for path in paths}.values()
    folders = [vault.root / nearest_folder(vault.root, path) for path in one_per_folder]
    for place in (*folders, *(vault.root / each.source for each in changes if each.source)):
        if not os.access(place, os.W_OK) and os.path.exists(place):
            raise PermissionError(errno.EACCES, "It is read-only", str(place))
    for folder in folders:
        if not folder.is_dir():
            raise NotADirectoryError(errno.ENOTDIR, "It is not a folder", str(folder))
        if folder.stat().st_dev != vault.root.stat().st_dev:
            raise OSError(errno.EXDEV, "It is on another drive than the vault", str(folder))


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
