"""Vault paths as text: relative, with forward slashes, compared in NFC and without case."""

import posixpath
import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

_CONFLICT_COPY = re.compile(r" \(conflicted copy[^/]*\)|\.sync-conflict-\d{8}-\d{6}(-\w+)?", re.I)
_UNSAFE = re.compile(r'[#|^:\[\]/\\*?"<>\x00-\x1f\x7f]|%{2,}')
_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(?=\.|$)", re.I)
_MAX_NAME_BYTES = 180  # of 255, leaving room for a date, a number and the extension


def path_key(path: str) -> str:
    """Two paths name the same note when their keys are equal."""
    return unicodedata.normalize("NFC", path).casefold()


def is_inside(path: str, folders: Iterable[str]) -> bool:
    """Whether `path` is one of `folders`, or lies under one."""
    key = path_key(path) + "/"
    return any(not folder or key.startswith(path_key(folder) + "/") for folder in folders)


def is_note(path: str) -> bool:
    return path.lower().endswith(".md")


def note_title(path: str) -> str:
    """A file's name, without its folder and its ending."""
    return posixpath.splitext(posixpath.basename(path))[0]


def is_conflict_copy(path: str) -> bool:
    """Whether Obsidian Sync or Syncthing made this file to keep the losing side of a conflict."""
    return _CONFLICT_COPY.search(path) is not None


def original_of(path: str) -> str:
    """The file that a conflict copy is a copy of. For any other, the path itself."""
    return _CONFLICT_COPY.sub("", path)


def is_portable_name(name: str) -> bool:
    """Whether one file or folder name is legal on Windows and Android and inside a wikilink."""
    return not (_UNSAFE.search(name) or _DEVICE.match(name) or name.endswith((" ", ".")))


def portable_name(text: str) -> str:
    """The nearest name to `text` that is legal on Windows and Android and inside a wikilink."""
    name = _UNSAFE.sub(" ", unicodedata.normalize("NFC", text))
    name = "".join(char for char in name if not _is_picture_or_control(char))
    name = re.sub(r"\.{2,}", ".", " ".join(name.split()))
    name = name.encode()[:_MAX_NAME_BYTES].decode(errors="ignore").strip(" .")
    return _DEVICE.sub(r"\1_", name, count=1) if _DEVICE.match(name) else name or "Untitled"


def _is_picture_or_control(char: str) -> bool:
    category = unicodedata.category(char)
    return category in ("So", "Sk") or category[0] == "C" or char in "\ufe0e\ufe0f\u20e3"


def link_name(path: str) -> str:
    """The file's name, without case or `.md`: the part that every link to it ends in."""
    return path_key(path).rpartition("/")[2].removesuffix(".md")


@lru_cache(4096)
def name_key(name: str) -> str:
    """The key that property names are compared by: `Wake up` is `wake-up`, as in Dataview."""
    return re.sub(r"\s", "-", path_key(name))
