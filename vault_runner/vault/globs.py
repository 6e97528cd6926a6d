"""The files under a set of globs, and a digest of each one's content."""

import hashlib
import posixpath
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import takewhile

from vault_runner.errors import Invalid
from vault_runner.vault.paths import is_conflict_copy, is_inside, is_note, path_key
from vault_runner.vault.syntax.properties import is_run_note
from vault_runner.vault.vault import Entry, Vault

_HEAD_BYTES = 4096


def matching(vault: Vault, pattern: str) -> Iterator[Entry]:
    """Yield the files that match a glob.

    A plain folder name matches all that is under it, and a note's name may leave off `.md`.
    """
    from wcmatch import glob

    flags = glob.GLOBSTAR | glob.BRACE | glob.FORCEUNIX
    pattern = pattern.replace("\\", "/").strip("/ ").removeprefix("./")
    *folders, _ = pattern.split("/")
    fixed = takewhile(lambda part: not glob.is_magic(part, flags=flags), folders)
    key = path_key(pattern)
    matcher = glob.compile([key, f"{key}.md", glob.escape(key)], flags=flags, limit=0)
    with suppress(Invalid):
        for entry in vault.walk(vault.locate("/".join(fixed))):
            if matcher.match(path_key(entry.path)) or is_inside(entry.path, [pattern]):
                yield entry


def names_other_files(pattern: str) -> bool:
    """Whether the glob asks for an extension, as `Orders/*.csv` does."""
    return not is_note(pattern) and "." in posixpath.basename(pattern)


class Scanner:
    """Hashes the files under globs, reading one again only if its size or times have changed."""

    def __init__(self, vault: Vault) -> None:
        self._vault = vault
        self._known: dict[str, tuple[Entry, str | None]] = {}

    def scan(
        self, patterns: Iterable[str], run_folders: Iterable[str]
    ) -> dict[str, tuple[Entry, str]]:
        """Each file and its SHA-256. Run notes and conflict copies are left out."""
        self._vault.check_present()
        found = {}
        for pattern in patterns:
            for entry in matching(self._vault, pattern):
                wanted = not (is_conflict_copy(entry.path) or is_inside(entry.path, run_folders))
                if wanted and (digest := self._digest(entry)):
                    found[entry.path] = (entry, digest)
        return found

    def _digest(self, entry: Entry) -> str | None:
        known, digest = self._known.get(entry.path, (None, None))
        if known == entry:
            return digest
        try:
            with open(self._vault.root / entry.path, "rb") as file:
                head = file.read(_HEAD_BYTES).decode("utf-8-sig", errors="replace")
                file.seek(0)
                digest = (
                    None if is_run_note(head) else hashlib.file_digest(file, "sha256").hexdigest()
                )
        except OSError:
            return digest  # a file that is briefly locked keeps its last digest
        self._known[entry.path] = (entry, digest)
        return digest
