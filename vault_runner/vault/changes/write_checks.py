"""What staging refuses, so that a step that could never land is not staged."""

import os
import posixpath

from vault_runner.errors import Invalid, Refused
from vault_runner.vault.changes.overlay import Overlay
from vault_runner.vault.changes.steps import Change
from vault_runner.vault.paths import is_note, is_portable_name
from vault_runner.vault.syntax import properties
from vault_runner.vault.vault import MAX_NOTE_BYTES

_MAX_NAME_BYTES = 255
_MAX_PATH_BYTES = 800  # macOS takes 1,024, which includes the vault's own path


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
