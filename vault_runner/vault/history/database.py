"""The history's file: its tables, its limits, and how an earlier text is stored.

It holds each note's latest text, and for each change the lines that turn the text back. Times are
in seconds since the epoch.
"""

import json
import sqlite3
from pathlib import Path

from vault_runner.errors import Refused
from vault_runner.vault.syntax.lines import hunks, split_lines

VERSION = 1
KEPT_DAYS = 400
KEPT_BYTES = 64_000_000
_ROW_BYTES = 200  # what a change takes besides its lines

# state.began: the first look, or later once changes have been dropped. Null before the first look.
# notes.changed: when the text last changed. For a note found at the first look, its file's time.
# notes.copied: whether that time is only the time of a clone or a sync.
# A deleted note has no row in `notes`. A run note, or one never yet read, has none in `texts`.
# changes.earliest: the last time that the note is known to have had its earlier text.
# changes.source, target: its path before and after, null for a creation and for a deletion.
_SCHEMA = """
CREATE TABLE state (began REAL, looked REAL);
INSERT INTO state VALUES (NULL, NULL);
CREATE TABLE notes (id INTEGER PRIMARY KEY AUTOINCREMENT, path TEXT UNIQUE, size INT, mtime_ns INT,
                    ctime_ns INT, changed REAL, copied INT DEFAULT 0);
CREATE TABLE texts (id INTEGER PRIMARY KEY, text TEXT);
CREATE TABLE changes (id INTEGER PRIMARY KEY, note INT, at REAL, earliest REAL, job TEXT,
                      source TEXT, target TEXT, bytes INT, undo TEXT);
CREATE INDEX changes_by_note ON changes (note);
CREATE INDEX changes_by_time ON changes (at, bytes)
"""


def begin(file: Path) -> sqlite3.Connection:
    """Open the history, creating it if need be, in a transaction that holds the write lock."""
    file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    db = sqlite3.connect(file, timeout=0.05, isolation_level=None)
    try:
        db.execute("PRAGMA page_size = 16384")  # notes would leave smaller pages a third empty
        db.execute("BEGIN IMMEDIATE")
        [version] = db.execute("PRAGMA user_version").fetchone()
        if version > VERSION:
            raise Refused(
                f"The history of changes at {file} was written by a newer Vault Runner (format "
                f"{version}), and is left as it is. Upgrade to use it."
            )
        if not version:
            for statement in _SCHEMA.split(";"):
                db.execute(statement)
            db.execute(f"PRAGMA user_version = {VERSION}")
        db.execute("PRAGMA busy_timeout = 5000")  # for the commit, while others try for the lock
    except BaseException:
        db.close()
        raise
    return db


def text_of(db: sqlite3.Connection, note: int) -> str | None:
    found = db.execute("SELECT text FROM texts WHERE id = ?", (note,)).fetchone()
    return found[0] if found else None


def undo_of(before: str, after: str) -> str:
    return json.dumps(hunks(split_lines(after), split_lines(before)), ensure_ascii=False)


def undone(after: str, undo: str) -> str:
    lines = split_lines(after)
    for start, end, earlier in reversed(json.loads(undo)):
        lines[start:end] = earlier
    return "".join(lines)


def weight(undo: str) -> int:
    return len(undo.encode()) + _ROW_BYTES


def prune(db: sqlite3.Connection, now: float) -> None:
    """Drop the oldest changes that are past the limits, and move the history's beginning up."""
    [last] = db.execute(
        "SELECT max(at) FROM (SELECT at, sum(bytes) OVER (ORDER BY at DESC) AS total FROM changes) "
        "WHERE total > ? OR at < ?",
        (KEPT_BYTES, now - KEPT_DAYS * 86_400),
    ).fetchone()
    if last is not None:
        db.execute("DELETE FROM changes WHERE at <= ?", (last,))
        db.execute("UPDATE state SET began = max(began, ?)", (last + 0.001,))
