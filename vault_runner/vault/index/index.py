"""Queries on the index. Each one first brings the index up to date with the disk."""

import json
import sqlite3
import threading
import time
from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import closing, suppress
from dataclasses import replace
from datetime import datetime
from functools import partial
from pathlib import Path
from types import MappingProxyType
from typing import Any, TypeVar

from vault_runner.clock import Clock, system_clock
from vault_runner.errors import NotFound, Refused, StorageFault
from vault_runner.formats.child import Child
from vault_runner.vault.file_kinds import is_pdf_path
from vault_runner.vault.history import History
from vault_runner.vault.index import database, pdfs
from vault_runner.vault.index.endings import Endings
from vault_runner.vault.index.excluded import Exclusions
from vault_runner.vault.index.labels import label_files, only_visible
from vault_runner.vault.index.query import parse_query
from vault_runner.vault.index.reconcile import Progress, Reconciler
from vault_runner.vault.index.records import Record, View, Where, records
from vault_runner.vault.index.related import rank_related
from vault_runner.vault.index.run_notes import find_run_notes
from vault_runner.vault.index.search import Hit, hit, rank
from vault_runner.vault.index.storing import FileText, prepare, searched_text, store
from vault_runner.vault.paths import is_note, link_name
from vault_runner.vault.vault import Entry, Unreadable, Vault

T = TypeVar("T")

STAGED_MTIME_NS = 2**63 - 1
"""The mtime given to staged notes, which is later than that of any note on disk."""

_WHOLE_VAULT = View()
_NO_TEXTS = MappingProxyType(dict[str, str | None]())
_MAX_TOUCHED = 10_000  # past this, a rescan is quicker
PDF_SECONDS = 15
"""How long one search goes on starting to read PDFs that are not in the index yet."""


class IndexClosed(Refused):
    """The host is stopping."""


class Index:
    """A vault's index. Methods block, and are thread-safe. Processes may share `file`."""

    def __init__(self, vault: Vault, file: Path, clock: Clock = system_clock) -> None:
        self.history = History(vault, file.with_name("history.sqlite"), clock)
        self.endings = Endings(vault, clock, lambda: self._watched)
        self._vault = vault
        self._file = file
        self._in_use = threading.Lock()
        self._closed = threading.Event()
        self._watched = False
        self._generation: int | None = None
        self._touching = threading.Lock()
        self._touched: set[str] | None = None
        self._reading_pdfs = threading.Lock()
        self._pdf_reader = Child()

    def refresh(self, progress: Progress | None = None) -> None:
        """Reconcile with the disk. `progress` gets (done, total) if there is anything to read."""
        with suppress(IndexClosed):
            self._query(lambda db: None, progress)

    def keep_history(self) -> None:
        """Record what has changed in the notes. Call it often: it does the work when it is due."""
        self.history.keep_up(self._watched)

    def keep_current(self, watched: bool = True) -> None:
        """Rely on `touch` to learn of changes, in place of a scan before each query."""
        self._watched = watched
        self.touch(None)

    def touch(self, paths: Iterable[str] | None) -> None:
        """Have `paths` read again before the next answer; with None, rescan the vault."""
        paths = None if paths is None else list(paths)
        self.history.touch()
        self.endings.touch(paths)
        with self._touching:
            if paths is None:
                self._touched = None
            elif self._touched is not None:
                self._touched.update(paths)
                if len(self._touched) > _MAX_TOUCHED:
                    self._touched = None

    def close(self) -> None:
        """Stop a build in progress. What it has done is kept for the next."""
        self._closed.set()
        self._pdf_reader.kill()
        self.history.close()
        if self._in_use.acquire(timeout=0.5):
            self._in_use.release()

    def search(
        self,
        query: str,
        limit: int = 20,
        offset: int = 0,
        view: View = _WHOLE_VAULT,
        among: Collection[str] | None = None,
    ) -> list[Hit]:
        """Notes and PDFs with every word of `query`, best first. `among` names the only ones."""
        terms = parse_query(query)
        if not terms or limit < 1:
            return []
        count = offset + limit + len(view.staged)
        self._read_pdfs(view)
        found = self._query_view(
            view,
            "rowid",
            lambda db, where: list(rank(db, terms, _among(where, among), count).items()),
            reconcile=False,
        )
        found.sort(key=lambda item: item[1])
        texts = ((path, self._text(path, view)) for path, _ in found[offset:][:limit])
        # The text is read anew, and may have become private since it was indexed.
        return [
            hit(*each, terms)
            for each in texts
            if not view.visibility or view.visibility.may_see(*each)
        ]

    def unsearched_pdfs(self, view: View = _WHOLE_VAULT) -> list[str]:
        """A sentence on each PDF whose text the last search could not take in."""
        return [
            f'"{path}" was moved in this run, so only its name is searched.'
            if path in view.staged
            else problem or f'"{path}" is not in the index yet: search again.'
            for path, problem in self._query_view(view, "id", pdfs.pdf_problems, reconcile=False)
        ]

    def run_notes(
        self,
        where: Mapping[str, str] = MappingProxyType({}),
        *,
        job: tuple[str, ...] = (),
        since: datetime | None = None,
        limit: int | None = None,
        offset: int = 0,
    ) -> list[dict[str, Any]]:
        """The properties and `path` of run notes, wherever they are, newest first."""
        return self._query(lambda db: find_run_notes(db, where, job, since, limit, offset))

    def files(
        self, view: View = _WHOLE_VAULT, *, only_unreadable: bool = False, ending: str = ""
    ) -> list[Record]:
        """What is known of each file in `view`, attachments too, by path."""
        only = " AND key LIKE ?" + " AND unreadable != ''" * only_unreadable
        found = self._query_view(
            view, "id", lambda db, at: records(db, (at[0] + only, [*at[1], f"%{ending}"]))
        )
        return sorted(found, key=lambda record: (record.path.casefold(), record.path))

    def related(self, path: str, text: str, limit: int, view: View = _WHOLE_VAULT) -> list[Record]:
        """The notes whose words are most like those of the note `path`, best first.

        Notes that are staged in `view` count as they are on disk, unless they are deleted or moved.
        """

        def best(db: sqlite3.Connection, where: Where) -> list[Record]:
            count = 2 * limit + 10 + len(view.staged)  # some may be canvases
            ranked = rank_related(db, path, text, where, count)
            paths = [p for p in ranked if is_note(p) and view.staged.get(p, True)]
            listed = json.dumps(paths[:limit], ensure_ascii=False)
            found = records(db, ("path IN (SELECT value FROM json_each(?))", [listed]))
            return sorted(found, key=lambda record: paths.index(record.path))

        return self._query_view(replace(view, staged={}), "id", best)

    def linking_to(self, path: str) -> list[str]:
        """Files with a link that ends in this file's name, and so may lead to it."""
        return self._query(lambda db: _linking_to(db, path))

    def link_lookup(self) -> Callable[[str], list[str]]:
        """As `linking_to`, for many paths: only the first call scans the vault."""
        scanned = False

        def lookup(path: str) -> list[str]:
            nonlocal scanned
            if not scanned:
                self.touch(None)
            found = self._query(lambda db: _linking_to(db, path), reconcile=not scanned)
            scanned = True
            return found

        return lookup

    def paths(self, *, reconcile: bool = True) -> list[str]:
        query = "SELECT path FROM files ORDER BY path"
        return self._query(lambda db: [path for [path] in db.execute(query)], reconcile=reconcile)

    def exclusions(self) -> Exclusions:
        """What Obsidian's settings leave out at this moment."""
        return Exclusions(self._vault)

    def _read_pdfs(self, view: View) -> None:
        """Update the index, and add the text of PDFs for a while. Other queries go on meanwhile."""
        if not self._query_view(view, "id", pdfs.unread_pdfs):
            return
        deadline = time.monotonic() + PDF_SECONDS
        with self._reading_pdfs, self._pdf_reader as child:
            for pdf in self._query_view(view, "id", pdfs.unread_pdfs, reconcile=False):
                if time.monotonic() > deadline:
                    return
                if reading := pdfs.read_pdf(self._vault, child, pdf.path):
                    keep = partial(pdfs.keep_pdf, version=pdf, reading=reading)
                    self._query(keep, reconcile=False)

    def _query_view(
        self,
        view: View,
        id_column: str,
        run_query: Callable[[sqlite3.Connection, Where], list[Any]],
        *,
        reconcile: bool = True,
    ) -> list[Any]:
        """Run a query on both the staged notes and the index. Its rows start with a path."""
        exclusions = self.exclusions()
        where = partial(view.sql, exclusions=exclusions)
        privacy = (
            view.visibility.privacy
            if view.visibility and view.visibility.privacy.is_in_use
            else None
        )

        def mark(db: sqlite3.Connection, staged: Mapping[str, str | None] = _NO_TEXTS) -> None:
            exclusions.mark(db)
            if privacy:
                label_files(db, privacy, staged)

        def answer(db: sqlite3.Connection) -> list[Any]:
            return only_visible(db, view, where, id_column, run_query)

        found = self._query(answer, mark=mark, reconcile=reconcile)
        on_disk = [row for row in found if row[0] not in view.staged]
        if not view.staged:
            return on_disk
        with closing(database.connect(None)) as db:
            staged = ((path, text) for path, text in view.staged.items() if text is not None)
            files = (FileText(Entry(path, 0, STAGED_MTIME_NS, 0), text) for path, text in staged)
            store(db, map(prepare, files))
            mark(db, view.staged)
            return answer(db) + on_disk

    def _query(
        self,
        run_query: Callable[[sqlite3.Connection], T],
        progress: Progress | None = None,
        *,
        mark: Callable[[sqlite3.Connection], None] | None = None,
        reconcile: bool = True,
    ) -> T:
        """Update the index and run a query, waiting if it is busy and rebuilding if damaged."""
        # Each query opens the file anew, since another process may have replaced it.
        rebuilds = 2
        with self._in_use:
            try:
                while True:
                    self._check_open()
                    self._vault.check_present()
                    self._file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                    try:
                        with closing(database.connect(self._file)) as db:
                            if reconcile or database.generation(db) != self._generation:
                                self._reconcile(db, progress)
                            if mark:
                                mark(db)
                            db.execute("BEGIN")
                            return run_query(db)
                    except sqlite3.Error as error:
                        if database.is_busy(error):
                            self._closed.wait(0.01)
                            continue
                        if not rebuilds or not database.is_damage(error):
                            raise
                    rebuilds -= 1
                    database.discard(self._file)
            except (sqlite3.Error, OSError) as error:
                raise StorageFault(
                    f"The search index at {self._file} cannot be used: {error}. Check that its "
                    "folder can be written and that the disk has room. The file is safe to delete."
                ) from error

    def _reconcile(self, db: sqlite3.Connection, progress: Progress | None) -> None:
        with self._touching:
            touched, self._touched = self._touched, set()
        # Until this pass is through, the next one must start from a full scan.
        last, self._generation = self._generation, None
        generation = database.generation(db)
        reconciler = Reconciler(self._vault, db, self._check_open)
        trusted = self._watched and generation == last
        if not (trusted and touched is not None and reconciler.only(touched)):
            reconciler.everything(progress)
        self._generation = generation

    def _check_open(self) -> None:
        if self._closed.is_set():
            raise IndexClosed("The search index is closed, because Vault Runner is stopping.")

    def _text(self, path: str, view: View) -> str:
        if path in view.staged:
            return searched_text(path, view.staged[path] or "")
        if is_pdf_path(path):
            return self._query(lambda db: pdfs.text_at(db, path), reconcile=False)
        try:
            return searched_text(path, self._vault.read_text(path))
        except (NotFound, Unreadable):  # found by its title, or gone this instant
            return ""


def _among(where: Where, paths: Collection[str] | None) -> Where:
    if paths is None:
        return where
    ids = "SELECT id FROM files WHERE path IN (SELECT value FROM json_each(?))"
    return f"{where[0]} AND +rowid IN ({ids})", [
        *where[1],
        json.dumps([*paths], ensure_ascii=False),
    ]


def _linking_to(db: sqlite3.Connection, path: str) -> list[str]:
    query = "SELECT path FROM linked JOIN files USING (id) WHERE name = ? ORDER BY path"
    return [found for [found] in db.execute(query, [link_name(path)])]
