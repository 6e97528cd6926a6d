"""Writing down how the notes differ from what the history last held, inside one transaction."""

import os
import posixpath
import sqlite3
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import suppress
from functools import cache

from vault_runner.errors import NotFound
from vault_runner.vault.changes.actions import Change
from vault_runner.vault.history import database
from vault_runner.vault.paths import is_conflict_copy, is_note, path_key
from vault_runner.vault.syntax.lines import plain
from vault_runner.vault.syntax.properties import is_run_note
from vault_runner.vault.vault import Entry, Unreadable, Vault

# This many notes, each saved within moments of the last, were copied and not typed.
_CROWD = 20
_CROWD_GAP_SECONDS = 2
_COMES_BACK_SECONDS = 86_400  # a sync may deliver the two halves of a move apart
_MAX_COMING_BACK = 2_000
_NOT_SEEN = (-1, -1, -1)  # a size and times that match no file, so the next look reads it
_ALIKE = 0.7
_ALIKE_WITH_ONE_NAME = 0.3
_MAX_PAIRS = 100_000


class Recorder:
    def __init__(self, vault: Vault, db: sqlite3.Connection, now: float, quiet_at: float) -> None:
        """`quiet_at` is a time when the vault is known to have been as the history has it."""
        self._vault, self._db, self._now = vault, db, now
        [looked] = db.execute("SELECT looked FROM state").fetchone()
        self._is_first = looked is None
        self._looked = now if looked is None else min(max(looked, quiet_at), now)

    def look(self, check_open: Callable[[], None]) -> None:
        """Compare every note with the history. Only files with a new size or time are read."""
        rows = self._db.execute("SELECT path, size, mtime_ns, ctime_ns FROM notes")
        known = {row[0]: row for row in rows}
        differing, new = [], {}
        for entry in self._vault.walk():
            if (seen := known.pop(entry.path, None)) != entry and _is_followed(entry.path):
                differing.append((entry, seen is not None))
        for entry, is_known in differing:
            check_open()
            with suppress(NotFound):
                entry, text = self._read(entry)
                if is_known:
                    self._update(entry, text)
                elif text is None or (self._is_first and not known):  # else it may have moved
                    self._add(entry, text, self._file_time(entry))
                else:
                    new[entry] = text
        keys = {path_key(entry.path) for entry in new}
        self._arrive_and_leave(new, [path for path in known if self._is_gone(path, keys)])
        if self._is_first:
            self._mark_copied()
        self._vault.check_present()
        self._db.execute("UPDATE state SET began = ifnull(began, ?1), looked = ?1", (self._now,))
        if differing or known:
            database.prune(self._db, self._now)

    def landed(self, change: Change, job: str) -> None:
        """Record a job's change, and before it whatever else had changed the note unseen."""
        before, after = plain(change.before), plain(change.after)
        note, text = self._find(change.source)
        there, text_there = self._find(change.target)
        if text_there == after or (note is None and not change.target):
            # A look came between the landing and this call.
            claimed = self._db.execute(
                "UPDATE changes SET job = ? WHERE id = (SELECT max(id) FROM changes "
                "WHERE source IS ? AND target IS ? AND at >= ?)",
                (job, change.source, change.target, self._looked - 60),
            )
            if claimed.rowcount or change.target:
                return
        if there is not None and there != note:  # it must have gone, for its path to be free
            self._record(there, Change(change.target, None, text_there or ""), self._now)
        if note is None:
            note = self._add(Entry(change.source or change.path, *_NOT_SEEN), None, self._looked)
            if change.source and not self._is_first:
                self._record(note, Change(None, change.source, "", before), self._now)
        elif text is not None and text != before:
            self._record(note, Change(change.source, change.source, text, before), self._now)
        self._record(note, Change(change.source, change.target, before, after), self._now, job)

    def _read(self, entry: Entry) -> tuple[Entry, str | None]:
        """The text is None for a run note, and for a note that cannot be read now."""
        try:
            text = self._vault.read_text(entry.path)
        except Unreadable:
            return Entry(entry.path, *_NOT_SEEN), None
        # A second save within one tick of the file system's clock would leave the times the same.
        if abs(self._now - entry.mtime_ns / 1e9) < 2:
            entry = entry._replace(size=-1)
        return entry, None if is_run_note(text) else text

    def _update(self, entry: Entry, text: str | None) -> None:
        note, before = self._find(entry.path)
        assert note is not None
        if text is not None and before is None:  # it can be read at last
            self._db.execute("DELETE FROM notes WHERE id = ?", (note,))
            self._add(entry, text, self._file_time(entry))
        elif text is not None and before is not None and text != before:
            at = self._when(entry.mtime_ns, entry.ctime_ns)
            self._record(note, Change(entry.path, entry.path, before, text), at)
        self._saw(entry)

    def _arrive_and_leave(self, new: dict[Entry, str], gone: list[str]) -> None:
        """Record the new and the missing notes, as moves where they pair up."""
        missing = {path: (note, text) for note, path, text in self._deleted_lately()} if new else {}
        deleted = missing.keys() - gone
        for path in gone:
            note, text = self._find(path)
            if note is None or text is None:
                self._db.execute("DELETE FROM notes WHERE path = ?", (path,))
                missing.pop(path, None)
            else:
                missing[path] = (note, text)
        moves = find_moves(
            {path: text for path, (_, text) in missing.items()},
            {entry.path: text for entry, text in new.items()},
        )
        for entry, text in new.items():
            if (source := moves.get(entry.path)) is None and self._is_first:
                self._add(entry, text, self._file_time(entry))
                continue
            if source is None:
                at = self._when(entry.mtime_ns, entry.ctime_ns)
                self._record(self._add(entry, None, at), Change(None, entry.path, "", text), at)
                continue
            note, before = missing.pop(source)
            if source in deleted:
                self._add(entry, None, self._file_time(entry), note)
                change = Change(None, entry.path, "", text)
            else:
                change = Change(source, entry.path, before, text)
            self._record(note, change, self._when(entry.ctime_ns))
            self._saw(entry)
        for path in missing.keys() - deleted:
            note, before = missing[path]
            self._record(note, Change(path, None, before), self._when(self._folder_time(path)))

    def _deleted_lately(self) -> Iterator[tuple[int, str, str]]:
        rows = self._db.execute(
            "SELECT note, source, undo FROM changes WHERE id IN (SELECT max(id) FROM changes "
            "WHERE at > ? GROUP BY note) AND target IS NULL ORDER BY id DESC LIMIT ?",
            (self._now - _COMES_BACK_SECONDS, _MAX_COMING_BACK),
        )
        return ((note, path, database.undone("", undo)) for note, path, undo in rows)

    def _record(self, note: int, change: Change, at: float, job: str | None = None) -> None:
        run = self._db.execute
        # A note's changes stay in order of time, even when the clock is set back.
        [last] = run("SELECT ifnull(max(at), 0) FROM changes WHERE note = ?", (note,)).fetchone()
        at, earliest = max(at, last), at if job else self._looked
        undo = database.undo_of(change.before, change.after)
        run(
            "INSERT INTO changes VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)",
            (note, at, earliest, job, change.source, change.target, database.weight(undo), undo),
        )
        if not change.target:
            run("DELETE FROM notes WHERE id = ?", (note,))
            run("DELETE FROM texts WHERE id = ?", (note,))
            return
        run("UPDATE notes SET path = ? WHERE id = ?", (change.target, note))
        run("REPLACE INTO texts VALUES (?, ?)", (note, change.after))
        if change.before != change.after:
            run("UPDATE notes SET changed = ?, copied = 0 WHERE id = ?", (at, note))
        if job:
            self._saw(Entry(change.target, *_NOT_SEEN))

    def _add(self, entry: Entry, text: str | None, changed: float, note: int | None = None) -> int:
        row = (note, *entry, changed)
        note = self._db.execute("INSERT INTO notes VALUES (?, ?, ?, ?, ?, ?, 0)", row).lastrowid
        assert note is not None
        if text is not None:
            self._db.execute("INSERT INTO texts VALUES (?, ?)", (note, text))
        return note

    def _saw(self, entry: Entry) -> None:
        self._db.execute(
            "UPDATE notes SET size = ?2, mtime_ns = ?3, ctime_ns = ?4 WHERE path = ?1", entry
        )

    def _find(self, path: str | None) -> tuple[int | None, str | None]:
        query = "SELECT id, text FROM notes LEFT JOIN texts USING (id) WHERE path = ?"
        return self._db.execute(query, (path,)).fetchone() or (None, None)

    def _when(self, *file_times_ns: int) -> float:
        """The first of a file's times that lies since the last look, or else now.

        A sync keeps the time of an edit made elsewhere, which may be before a look that missed it.
        """
        times = (time / 1e9 for time in file_times_ns)
        return next((time for time in times if self._looked < time <= self._now), self._now)

    def _file_time(self, entry: Entry) -> float:
        return min(entry.mtime_ns / 1e9, self._now)

    def _folder_time(self, path: str) -> int:
        """A deletion changes the time of the nearest folder that is left."""
        for folder in (self._vault.root / path).parents:
            with suppress(OSError):
                return folder.stat().st_mtime_ns
        return 0

    def _is_gone(self, path: str, new_keys: Collection[str]) -> bool:
        """Whether a note that the walk did not find is gone, and not in a locked folder."""
        try:
            os.lstat(self._vault.root / path)
        except OSError as error:
            return isinstance(error, FileNotFoundError | NotADirectoryError)
        # Where case is ignored, a file still answers to the name that it was renamed from.
        return path_key(path) in new_keys or (self._vault.root / path).is_symlink()

    def _mark_copied(self) -> None:
        crowds: list[list[float]] = []
        untouched = "id NOT IN (SELECT note FROM changes)"
        for [time] in self._db.execute(f"SELECT changed FROM notes WHERE {untouched} ORDER BY 1"):
            if not crowds or time - crowds[-1][-1] > _CROWD_GAP_SECONDS:
                crowds.append([])
            crowds[-1].append(time)
        self._db.executemany(
            f"UPDATE notes SET copied = 1 WHERE changed BETWEEN ? AND ? AND {untouched}",
            [(crowd[0], crowd[-1]) for crowd in crowds if len(crowd) >= _CROWD],
        )


def _is_followed(path: str) -> bool:
    # A name that is not UTF-8 reaches Python with lone surrogates, which SQLite refuses.
    storable = path.isascii() or not any("\ud800" <= char <= "\udfff" for char in path)
    return is_note(path) and storable and not is_conflict_copy(path)


def find_moves(missing: Mapping[str, str], new: Mapping[str, str]) -> dict[str, str]:
    """For each new path that is a missing note, the path that it had. Both map paths to texts.

    A note has moved if its text is the same, or most of its lines are. Fewer are enough when it
    keeps its name. An empty note can be told by its name alone.
    """
    moves: dict[str, str] = {}
    left = dict(missing)
    for key in (lambda path, text: (_name(path), text), lambda path, text: text.strip() or path):
        waiting = defaultdict(list)
        for path, text in left.items():
            waiting[key(path, text)].append(path)
        for path, text in new.items():
            if path not in moves and (same := waiting.get(key(path, text))):
                moves[path] = same.pop()
                del left[moves[path]]
    unmatched = [path for path in new if path not in moves]
    named = defaultdict(list)
    for path in left:
        named[_name(path)].append(path)
    try_all = len(unmatched) * len(left) <= _MAX_PAIRS
    lines = cache(lambda text: {line.strip() for line in text.split("\n")})
    pairs = [
        (share, path, old)
        for path in unmatched
        for old in (left if try_all else named[_name(path)][:20])
        if (share := _shared(lines(new[path]), lines(left[old])))
        >= (_ALIKE_WITH_ONE_NAME if _name(path) == _name(old) else _ALIKE)
    ]
    for _, path, old in sorted(pairs, reverse=True):
        if path not in moves and left.pop(old, None) is not None:
            moves[path] = old
    return moves


def _name(path: str) -> str:
    return posixpath.basename(path)


def _shared(one: set[str], other: set[str]) -> float:
    """The share of the two notes' characters that is in lines which both have."""
    return 2 * sum(map(len, one & other)) / (sum(map(len, one)) + sum(map(len, other)) or 1)
