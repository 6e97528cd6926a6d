"""Updating the index to match the disk, in batches that several processes can share."""

import json
import os
import re
import sqlite3
import stat
import time
from collections.abc import Callable, Collection
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain

from vault_runner.errors import Invalid, NotFound
from vault_runner.vault.index import database
from vault_runner.vault.index.pdfs import forget_gone_pdfs
from vault_runner.vault.index.storing import FileText, Prepared, prepare, remove, store
from vault_runner.vault.paths import path_key
from vault_runner.vault.syntax.file_links import holds_links
from vault_runner.vault.vault import Entry, Unreadable, Vault

Progress = Callable[[int, int], None]

_BATCH = 4000
_PART = 250
_ENTRIES = "SELECT path, size, mtime_ns, ctime_ns FROM files"
_COARSEST_TIMESTAMP_NS = 2_000_000_000  # FAT's
_READ_AGAIN = -1  # a ctime that matches no file, so the next scan reads the file again


@dataclass
class Reconciler:
    vault: Vault
    db: sqlite3.Connection
    check_open: Callable[[], None]
    """Raises once the index is closed."""

    def everything(self, progress: Progress | None) -> None:
        """Scan the whole vault: index new and changed files, and drop those that are gone."""
        known = {row[0]: row for row in self.db.execute(_ENTRIES)}
        changed = []
        for entry in self.vault.walk():
            self.check_open()
            if not entry.path.isascii():
                entry = entry._replace(path=_storable(entry.path))
            if known.pop(entry.path, None) != entry:
                changed.append(entry)
        self._forget(known)
        changed.sort()
        for done in range(0, len(changed), _BATCH):
            if progress:
                progress(done, len(changed))
            self._add(changed[done : done + _BATCH])
        if progress and changed:
            progress(len(changed), len(changed))

    def only(self, paths: set[str]) -> bool:
        """Read `paths` again. False if one is a folder or oddly named, which takes `everything`."""
        entries, suspects = [], set()
        for path in paths:
            self.check_open()
            if any(part.startswith(".") for part in path.split("/")):
                continue
            if (
                _storable(path) != path
                or (self.vault.root / path).is_dir()
                or self._has_files_under(path)
            ):
                return False
            if entry := self._entry(path):
                entries.append(entry)
            # Where case is ignored, a file still answers to the name that it was renamed from.
            twins = self.db.execute("SELECT path FROM files WHERE key = ?", (path_key(path),))
            spellings = {path, *(twin for [twin] in twins)}
            if not entry or len(spellings) > 1:
                suspects |= spellings
        for at in range(0, len(entries), _BATCH):
            self._add(entries[at : at + _BATCH], touched=True)
        self._forget(suspects)
        return True

    def _add(self, entries: list[Entry], touched: bool = False) -> None:
        # Notes are read under the write lock, so an older text never replaces a newer one.
        while self._pending(entries, touched):
            if self._begin():
                with self.db:
                    pending = self._pending(entries, touched)
                    remove(self.db, [entry.path for entry in pending])
                    self._store(pending)
                    self.vault.check_present()
                return

    def _store(self, entries: list[Entry]) -> None:
        """While SQLite takes in one part, a thread reads the next."""
        first, *others = (entries[at : at + _PART] for at in range(0, len(entries) or 1, _PART))
        with ThreadPoolExecutor(1, "index") as reader:
            for files in chain([self._prepare(first)], reader.map(self._prepare, others)):
                store(self.db, files)

    def _prepare(self, entries: list[Entry]) -> list[Prepared]:
        return [prepare(file) for file in map(self._read, entries) if file]

    def _pending(self, entries: list[Entry], touched: bool) -> list[Entry]:
        """The entries that no other process has indexed meanwhile."""
        if touched:
            return entries
        query = f"{_ENTRIES} WHERE path IN (SELECT value FROM json_each(?))"
        paths = json.dumps([entry.path for entry in entries], ensure_ascii=False)
        done = set(self.db.execute(query, (paths,)))
        return [entry for entry in entries if entry not in done]

    def _forget(self, paths: Collection[str]) -> None:
        if not paths:
            return
        while not self._begin():
            continue
        with self.db:
            # One may be back, and indexed by another process.
            remove(self.db, [path for path in paths if not self._is_there(path)])
            forget_gone_pdfs(self.db)
            self.vault.check_present()

    def _read(self, entry: Entry) -> FileText | None:
        """None for a file that has gone."""
        self.check_open()
        # A save within the same tick of the file system's clock would leave the times as they are.
        if abs(time.time_ns() - entry.mtime_ns) < _COARSEST_TIMESTAMP_NS:
            entry = entry._replace(ctime_ns=_READ_AGAIN)
        try:
            if holds_links(entry.path):
                return FileText(entry, self.vault.read_text(entry.path))
            return FileText(entry) if self._entry(entry.path) else None
        except Unreadable as error:
            if isinstance(error.__cause__, OSError):  # it may be locked or offline only for now
                entry = entry._replace(ctime_ns=_READ_AGAIN)
            return FileText(entry, unreadable=str(error))
        except NotFound:
            if "\ufffd" in entry.path:
                return FileText(entry, unreadable=f'"{entry.path}" has a name that is not UTF-8.')
            return None

    def _begin(self) -> bool:
        """Try to take the write lock. Returns False if another process still holds it."""
        self.check_open()
        try:
            self.db.execute("BEGIN IMMEDIATE")
        except sqlite3.OperationalError as error:
            if database.is_busy(error):
                return False
            raise
        return True

    def _entry(self, path: str) -> Entry | None:
        try:
            found = os.lstat(self.vault.root / path)
        except (OSError, ValueError):
            return None
        entry = Entry(path, found.st_size, found.st_mtime_ns, found.st_ctime_ns)
        return entry if stat.S_ISREG(found.st_mode) else None

    def _is_there(self, path: str) -> bool:
        self.check_open()
        with suppress(Invalid):
            return self._entry(path) is not None and self.vault.locate(path) == path
        return False

    def _has_files_under(self, folder: str) -> bool:
        inside = "SELECT 1 FROM files WHERE path > ? AND path < ?"
        return self.db.execute(inside, (folder + "/", folder + "0")).fetchone() is not None


def _storable(path: str) -> str:
    """`path` with its lone surrogates replaced, since SQLite refuses them.

    A file name that is not UTF-8 reaches Python with such characters.
    """
    return re.sub("[\ud800-\udfff]", "\ufffd", path)
