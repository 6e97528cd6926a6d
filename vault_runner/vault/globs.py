"""The files under a set of globs, and a digest of each one's content."""

import codecs
import hashlib
import os
import posixpath
import stat
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from io import BufferedReader
from itertools import takewhile
from typing import NamedTuple, cast

from vault_runner.errors import Invalid
from vault_runner.vault.paths import is_conflict_copy, is_inside, is_note, path_key
from vault_runner.vault.syntax.properties import is_run_note
from vault_runner.vault.vault import MAX_NOTE_BYTES, Entry, Vault, unreadable

_HEAD_BYTES = 4096
_NAMED = 5


def matching(vault: Vault, pattern: str) -> Iterator[Entry]:
    """Yield the files that match a glob.

    A plain folder name matches all that is under it, and a note's name may leave off `.md`.
    """
    from wcmatch import glob

    pattern = _tidied(pattern)
    *folders, _ = pattern.split("/")
    fixed = takewhile(lambda part: not glob.is_magic(part, flags=glob.BRACE), folders)
    matches = matcher_for(pattern)
    with suppress(Invalid):
        for entry in vault.walk(vault.locate("/".join(fixed))):
            if matches(entry.path):
                yield entry


def matcher_for(pattern: str, with_contents: bool = False) -> Callable[[str], bool]:
    """The test that `matching` makes. `with_contents` adds all under a folder that matches."""
    from wcmatch import glob

    key, flags = path_key(pattern), glob.GLOBSTAR | glob.BRACE | glob.FORCEUNIX
    forms = [key, f"{key}.md", glob.escape(key), f"{glob.escape(key)}.md"]
    matcher = glob.compile(forms + [f"{key}/**"] * with_contents, flags=flags, limit=0)
    return lambda path: matcher.match(path_key(path)) or is_inside(path, [pattern])


def matcher_for_any(patterns: Iterable[str]) -> Callable[[str], bool]:
    matchers = [matcher_for(_tidied(pattern)) for pattern in patterns]
    return lambda path: any(matches(path) for matches in matchers)


def _tidied(pattern: str) -> str:
    return pattern.replace("\\", "/").strip("/ ").removeprefix("./")


def digest_of(data: bytes) -> str:
    """The SHA-256 of a file's bytes, with no BOM and with LF line ends."""
    return hashlib.sha256(data.removeprefix(codecs.BOM_UTF8).replace(b"\r\n", b"\n")).hexdigest()


def names_other_files(pattern: str) -> bool:
    """Whether the glob asks for an extension, as `Orders/*.csv` does."""
    return not is_note(pattern) and "." in posixpath.basename(pattern)


class Scanned(NamedTuple):
    entry: Entry
    digest: str
    """As `digest_of` gives it."""
    exact_digest: str
    """That of its bytes as they are, which is what a ledger of version 1 holds."""
    inode: str

    def matches(self, digest: str | None) -> bool:
        return digest in (self.digest, self.exact_digest)


class Scan(NamedTuple):
    found: dict[str, Scanned]
    unread: dict[str, str]
    """The files that cannot be read just now, each with a sentence that says why."""

    @property
    def unread_text(self) -> str:
        causes = sorted(self.unread.values())
        more = [f"Nor can {len(causes) - _NAMED} more."] if causes[_NAMED:] else []
        return " ".join(["Skipped for now:", *causes[:_NAMED], *more]) if causes else ""


class Scanner:
    """Hashes the files under globs, reading one again only if its size or times have changed."""

    def __init__(self, vault: Vault) -> None:
        self._vault = vault
        self._known: dict[str, tuple[Entry, Scanned | None]] = {}

    def scan(self, patterns: Iterable[str], run_folders: Iterable[str]) -> Scan:
        """Run notes and conflict copies are left out."""
        self._vault.check_present()
        scan = Scan({}, {})
        for pattern in patterns:
            for entry in matching(self._vault, pattern):
                if is_conflict_copy(entry.path) or is_inside(entry.path, run_folders):
                    continue
                try:
                    if scanned := self._scanned(entry):
                        scan.found[entry.path] = scanned
                except FileNotFoundError:
                    continue
                except OSError as error:
                    scan.unread[entry.path] = str(unreadable(entry.path, error))
        return scan

    def file(self, path: str) -> Scanned | None:
        """One file. None if it is not there, cannot be read, or is a run note."""
        with suppress(OSError):
            if stat.S_ISREG((found := os.stat(f"{self._vault.root}/{path}")).st_mode):
                entry = Entry(path, found.st_size, found.st_mtime_ns, found.st_ctime_ns)
                return self._scanned(entry)
        return None

    def _scanned(self, entry: Entry) -> Scanned | None:
        known, scanned = self._known.get(entry.path, (None, None))
        if known != entry:
            self._known[entry.path] = (entry, scanned := self._read(entry))
        return scanned

    def _read(self, entry: Entry) -> Scanned | None:
        with self._vault.open(entry.path) as file:
            inode = str(os.fstat(file.fileno()).st_ino)
            if entry.size > MAX_NOTE_BYTES:
                digest = hashlib.file_digest(cast(BufferedReader, file), "sha256").hexdigest()
                return Scanned(entry, digest, digest, inode)
            data = file.read()
        if is_run_note(data[:_HEAD_BYTES].decode("utf-8-sig", errors="replace")):
            return None
        return Scanned(entry, digest_of(data), hashlib.sha256(data).hexdigest(), inode)
