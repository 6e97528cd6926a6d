"""One vault on disk: finding, reading, listing and writing its files, and nothing outside it."""

import codecs
import os
import sys
from collections.abc import Iterator
from pathlib import Path, PureWindowsPath
from typing import BinaryIO, NamedTuple

from vault_runner.errors import Invalid, NotFound, Refused, StorageFault
from vault_runner.files import create_file, replace_file
from vault_runner.vault.file_kinds import kind_of, why_not_text
from vault_runner.vault.opening import Opener
from vault_runner.vault.paths import is_note, path_key

MAX_NOTE_BYTES = 16 * 1024 * 1024
_UTF16_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)


class VaultMissing(StorageFault):
    """The vault's folder is gone, as when its drive is unplugged."""


class Unreadable(Refused):
    """A file exists, but cannot be read."""


class Entry(NamedTuple):
    path: str
    size: int
    mtime_ns: int
    ctime_ns: int


class Vault:
    """A vault's files. Paths from users and models go through `locate` before other methods."""

    def __init__(self, root: Path, config_dir: str = ".obsidian") -> None:
        self.root = root.expanduser().resolve()
        self.config_dir = config_dir
        self._opener = Opener()

    @property
    def name(self) -> str:
        return self.root.name

    def check_present(self) -> None:
        # An unmounted drive can leave an empty folder behind, so the root alone proves nothing.
        if not os.path.isdir(f"{self.root}/{self.config_dir}"):
            raise VaultMissing(
                f"The vault at {self.root} is not there: it has no {self.config_dir} folder. "
                "If it is on a drive or a network share, connect that."
            )

    def locate(self, path: str) -> str:
        """The spelling that `path` has on disk, as far as it exists, with symlinks resolved."""
        parts = [part for part in path.strip().replace("\\", "/").split("/") if part.strip(".")]
        if ".." in path.replace("\\", "/").split("/") or PureWindowsPath(path.strip()).anchor:
            raise Invalid(f'"{path}" is outside the vault. Give a path from the vault\'s root.')
        try:
            if b"\0" in os.fsencode(path):
                raise ValueError("it holds a null character")
            found, inside = str(self.root), list[str]()
            may_lead_elsewhere = sys.platform == "win32"  # it has junctions and short names too
            for part in parts:
                inside.append(_spelling(found, part))
                found = os.path.join(found, inside[-1])
                may_lead_elsewhere |= os.path.islink(found)
            real = Path(found).resolve() if may_lead_elsewhere else None
        except (OSError, ValueError, RuntimeError) as error:
            raise Invalid(f"{path!r} is not a usable path: {error}") from error
        if real:
            if not real.is_relative_to(self.root):
                raise Invalid(f'"{path}" leads outside the vault, through a symbolic link.')
            inside = list(real.relative_to(self.root).parts)
        if any(part.startswith(".") for part in (*parts, *inside)):
            raise Invalid(f'"{path}" is a dot-file or in a dot-folder, which are not notes.')
        return "/".join(inside)

    def locate_note(self, path: str) -> str:
        """As `locate`, where the `.md` may be left off."""
        found = self.locate(path)
        if not found:
            raise Invalid("The path is empty. Name a note.")
        if is_note(found) or os.path.isfile(self.root / found):
            return found
        return self.locate(found + ".md")

    def open(self, path: str) -> BinaryIO:
        """The file, for reading a part of it. Raises OSError, also if opening it blocks."""
        return self._opener.open(f"{self.root}/{path}")

    def read_bytes(self, path: str, max_bytes: int = MAX_NOTE_BYTES) -> bytes | None:
        """The file's bytes, or None if there is no such file."""
        try:
            with self.open(path) as file:
                if os.fstat(file.fileno()).st_size > max_bytes:
                    raise Unreadable(f'"{path}" is over the size limit of {max_bytes >> 20} MB.')
                return file.read()
        except (FileNotFoundError, NotADirectoryError):
            return None
        except OSError as error:
            raise unreadable(path, error) from error

    def read_text(self, path: str) -> str:
        """The note for reading: no BOM, and LF line ends. Edits work on `read_bytes`."""
        if (reason := why_not_text(path)) and os.path.isfile(self.root / path):
            raise Unreadable(reason)
        data = self.read_bytes(path)
        if data is None:
            raise NotFound(f'There is no note "{path}".')
        return note_text(path, data)

    def walk(self, folder: str = "") -> Iterator[Entry]:
        """Every file under `folder`, in no set order. Dot-files and symlinks are passed over."""
        folders = [folder]
        while folders:
            current = folders.pop()
            prefix = f"{current}/" if current else ""
            for item in _listing(self.root / current):
                try:
                    if item.is_dir(follow_symlinks=False):
                        folders.append(prefix + item.name)
                    elif item.is_file(follow_symlinks=False):
                        stat = item.stat()
                        yield Entry(
                            prefix + item.name, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns
                        )
                except OSError:  # it went away while we listed
                    continue

    def create(self, path: str, data: bytes) -> None:
        """Write a new file, whole or not at all. Raises FileExistsError rather than overwrite."""
        create_file(self.make_folder_for(path), data)

    def replace(self, path: str, data: bytes) -> None:
        """Call it under the landing lock."""
        replace_file(self.make_folder_for(path), data, mark="note")

    def file_in_the_way(self, folder: str) -> str | None:
        """The file that has the name of `folder`, or of a folder above it."""
        for each in (Path(folder), *Path(folder).parents):
            if os.path.lexists(self.root / each):  # first, since another run may be making it
                return None if os.path.isdir(self.root / each) else each.as_posix()
        return None

    def make_folder_for(self, path: str) -> Path:
        """Create the folders above `path`, and return its full path.

        A vault that has disappeared is never created again.
        """
        self.check_present()
        target = self.root / path
        if not target.parent.is_dir():
            if file := self.file_in_the_way(Path(path).parent.as_posix()):
                raise Refused(f'"{path}" cannot be written: "{file}" is a file, not a folder.')
            for folder in reversed(Path(path).parents[:-1]):
                (self.root / folder).mkdir(exist_ok=True)
        return target


def unreadable(path: str, error: OSError) -> Unreadable:
    return Unreadable(f'"{path}" cannot be read: {error.strerror}.')


def note_text(path: str, data: bytes) -> str:
    # Text in UTF-16 has zero bytes too, but starts with a mark.
    if not kind_of(path) and b"\0" in data[:8000] and not data.startswith(_UTF16_MARKS):
        raise Unreadable(
            f'"{path}" is a file of {len(data):,} bytes that is not text. It can be moved.'
        )
    try:
        return data.decode("utf-8-sig").replace("\r\n", "\n")
    except UnicodeDecodeError as error:
        raise Unreadable(
            f'"{path}" is not UTF-8 text (byte {error.start}). Save it as UTF-8.'
        ) from error


def _spelling(folder: str, name: str) -> str:
    # On macOS and Windows a file answers to any spelling, so only the listing tells the real one.
    exists = os.path.lexists
    if name.isascii() and exists(f"{folder}/{name}") and not exists(f"{folder}/{name.swapcase()}"):
        return name
    key = path_key(name)
    matches = [item.name for item in _listing(folder) if path_key(item.name) == key]
    return name if not matches or name in matches else min(matches)


def _listing(folder: Path | str) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(folder) as items:
            return [item for item in items if not item.name.startswith(".")]
    except OSError:
        return []
