"""The index's file: its tables, opening it, and telling when it must be thrown away."""

import secrets
import sqlite3
from pathlib import Path

VERSION = 7
"""Raise this whenever a table changes, or what is read out of a note does."""

# Marks are word characters, or Hindi and Thai would lose their vowels.
_TOKENIZER = "unicode61 remove_diacritics 0 categories 'L* N* M*'"

# Run notes and conflict copies have negative ids, so that FTS5 leaves them out with no join.
# Titles are kept apart too, since a column filter would read every note that has the word.
_SCHEMA = f"""
CREATE TABLE files (id INTEGER PRIMARY KEY, path TEXT UNIQUE, key TEXT, size INT, mtime_ns INT,
                    ctime_ns INT, unreadable TEXT, excluded INT, labels TEXT);
CREATE INDEX files_by_key ON files (key);
CREATE INDEX unreadable_files ON files (id) WHERE unreadable != '';
CREATE INDEX files_by_exclusion ON files (excluded);
CREATE INDEX files_by_labels ON files (labels);
CREATE INDEX pdf_files ON files (path) WHERE key LIKE '%.pdf';
CREATE TABLE pdf_texts (path TEXT PRIMARY KEY, size INT, mtime_ns INT, problem TEXT, text TEXT);
CREATE TABLE exclusions (rules TEXT, privacy TEXT);
INSERT INTO exclusions VALUES ('', '');
CREATE TABLE facts (id INTEGER PRIMARY KEY, broken INT, properties TEXT, fields TEXT, tags TEXT,
                    links TEXT, tasks TEXT);
CREATE TABLE linked (name TEXT, id INT, PRIMARY KEY (id, name)) WITHOUT ROWID;
CREATE INDEX linked_by_name ON linked (name);
CREATE VIRTUAL TABLE words USING fts5 (text, tokenize = "{_TOKENIZER}");
CREATE VIRTUAL TABLE titles USING fts5 (text, tokenize = "{_TOKENIZER}");
CREATE VIRTUAL TABLE vocabulary USING fts5vocab (words, row);
CREATE TABLE common_words (word TEXT PRIMARY KEY, notes INT, total INT) WITHOUT ROWID;
CREATE TABLE series (id INTEGER PRIMARY KEY, job_id TEXT, job TEXT, status TEXT, agent TEXT,
                     trigger TEXT, UNIQUE (job_id, job, status, agent, trigger));
CREATE TABLE runs (id INTEGER PRIMARY KEY, series INT, run_id TEXT, ran_at REAL, mtime_ns INT);
CREATE INDEX runs_by_time ON runs (ran_at, mtime_ns);
CREATE INDEX runs_by_series ON runs (series, ran_at, mtime_ns);
CREATE INDEX runs_by_run_id ON runs (run_id)
"""


class OtherVersion(sqlite3.DatabaseError):
    """The file was written by another version of Vault Runner."""


def connect(file: Path | None) -> sqlite3.Connection:
    """Open the index in `file`, creating it if need be. With None, an empty one in memory."""
    # The wait is short because callers try again, and must notice when they are told to stop.
    db = sqlite3.connect(file or ":memory:", timeout=0.05, isolation_level=None)
    try:
        db.execute("PRAGMA synchronous = NORMAL")
        db.execute("PRAGMA cache_size = -32000")
        if not db.execute("PRAGMA schema_version").fetchone()[0]:
            _create(db)
        if db.execute("PRAGMA user_version").fetchone()[0] != VERSION:
            raise OtherVersion("it is of another version")
    except BaseException:
        db.close()
        raise
    return db


def generation(db: sqlite3.Connection) -> int:
    """A number that changes whenever any process recreates the index's file."""
    return int(db.execute("PRAGMA application_id").fetchone()[0])


def discard(file: Path) -> None:
    for suffix in ("-wal", "-shm", ""):
        file.with_name(file.name + suffix).unlink(missing_ok=True)


def is_busy(error: sqlite3.Error) -> bool:
    return _code(error) in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED, sqlite3.SQLITE_PROTOCOL)


def is_damage(error: sqlite3.Error) -> bool:
    """Whether recreating the file would cure `error`. A full or read-only disk is not damage."""
    return _code(error) not in (
        sqlite3.SQLITE_FULL,
        sqlite3.SQLITE_CANTOPEN,
        sqlite3.SQLITE_READONLY,
        sqlite3.SQLITE_PERM,
    )


def _code(error: sqlite3.Error) -> int:
    return int(getattr(error, "sqlite_errorcode", 0)) & 0xFF


def _create(db: sqlite3.Connection) -> None:
    db.execute("PRAGMA journal_mode = WAL")
    with db:
        db.execute("BEGIN IMMEDIATE")
        if not db.execute("PRAGMA schema_version").fetchone()[0]:  # or another process won
            for statement in _SCHEMA.split(";"):
                db.execute(statement)
            db.execute(f"PRAGMA application_id = {secrets.randbits(30) + 1}")
            db.execute(f"PRAGMA user_version = {VERSION}")
